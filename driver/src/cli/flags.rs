//! `spv-compile`'s flags without its files, for a caller that has the inputs in memory.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use super::Common;
use super::job::Form;
use super::lowering::LoweringOptions;
use super::peers::Peer;
use crate::Options;

#[derive(Parser)]
#[command(name = "spv-compile", no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    lowering: LoweringOptions,

    /// Emit the source's lines and names, and any text that the debug info embeds
    #[arg(short = 'g')]
    line_info: bool,

    /// Check the compiler's own invariants after each pass
    #[arg(long)]
    verify: bool,
}

/// The error is a whole message.
pub fn options(words: &[OsString]) -> Result<Options, String> {
    match Peer::named_by_flag(words) {
        Some((Peer::Clspv, _)) => Err("error: --as clspv runs clang on files, so only the program takes it".into()),
        Some((peer, words)) => {
            let job = peer.job(words).map_err(|error| error.to_string())?;
            let names_file = job.inputs != [Path::new("-")] || job.output != Path::new("-");
            if names_file || peer == Peer::LlvmSpirv && job.form != Form::Binary {
                return Err("error: the flags may name no file, and no form of output".into());
            }
            Ok(job.options)
        }
        None => {
            let flags = Flags::try_parse_from(words).map_err(|error| error.to_string())?;
            let options = flags.common.checked_options().map_err(|error| format!("error: {error}"))?;
            let mut options = flags.lowering.added_to(options);
            options.line_info = flags.line_info;
            options.verify = flags.verify;
            Ok(options)
        }
    }
}
