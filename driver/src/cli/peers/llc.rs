//! `llc`'s command line, for its SPIR-V targets.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use super::flags::options_for;
use crate::cli::job::{Form, Job};
use crate::cli::usage;

/// Compiles LLVM IR to SPIR-V, with the flags of llc
#[derive(Parser)]
#[command(name = "llc")]
pub struct Command {
    /// LLVM bitcode or text
    #[arg(default_value = "-")]
    input: PathBuf,

    /// Where to write [default: the input with the extension .s or .o]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The triple, in place of the module's own, as in spirv64v1.4 or spirv1.6-unknown-vulkan1.3
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,

    /// The architecture, in place of the triple's
    #[arg(long, value_parser = ["spirv", "spirv32", "spirv64"])]
    march: Option<String>,

    #[arg(long, default_value = "asm")]
    filetype: FileType,

    /// 0 leaves out the passes that only improve the output
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = 0..=3)]
    level: i64,

    /// The extensions that the output may use, as in +SPV_EXT_optnone, khr or all
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    spirv_ext: Vec<String>,

    /// Import the unknown intrinsics that start with one of these
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',', num_args = 0..=1, require_equals = true, default_missing_value = "llvm.")]
    spv_allow_unknown_intrinsics: Vec<String>,

    /// Emit the source's lines and names
    #[arg(long)]
    spv_emit_nonsemantic_debug_info: Option<bool>,

    /// Emit the source's lines and names
    #[arg(long)]
    spirv_emit_op_names: Option<bool>,

    // A kernel never declares `Shader`, and always avoids what the translator cannot read.
    #[arg(long, hide = true, value_parser = ["Shader"])]
    avoid_spirv_capabilities: Option<String>,
    #[arg(long, hide = true)]
    translator_compatibility_mode: Option<bool>,
    // These are about llc's own workings, or about processors.
    #[arg(long, hide = true)]
    verify_machineinstrs: Option<bool>,
    #[arg(long, hide = true)]
    asm_verbose: Option<bool>,
    #[arg(long, hide = true)]
    disable_verify: Option<bool>,
    #[arg(long, hide = true)]
    mcpu: Option<String>,
    #[arg(long, hide = true)]
    relocation_model: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

impl Command {
    pub fn job(self) -> Result<Job, clap::Error> {
        // To llc, an extension that is taken away stays so, wherever it is in the list.
        let mut extensions = self.spirv_ext;
        extensions.sort_by_key(|item| item.starts_with("-SPV_"));
        let mut options = options_for(&extensions, None)?;
        options.unoptimised = self.level == 0;
        options.line_info = [self.spv_emit_nonsemantic_debug_info, self.spirv_emit_op_names].contains(&Some(true));
        options.peer.imported_intrinsics = self.spv_allow_unknown_intrinsics;
        // llc always leaves Intel's vector intrinsics to the driver.
        options.peer.imported_intrinsics.push("llvm.genx.".into());
        options.peer.needs_spirv_triple = true;
        options.peer.triple = match (self.march, self.mtriple) {
            (Some(arch), triple) => {
                let rest = triple.as_deref().and_then(|triple| triple.split_once('-'));
                Some(format!("{arch}-{}", rest.map_or("unknown-unknown", |(_, rest)| rest)))
            }
            (None, Some(triple)) if !triple.starts_with("spirv") => {
                return Err(usage(format!("-mtriple={triple} is not supported: this llc has only SPIR-V's targets")));
            }
            (None, triple) => triple,
        };
        let (form, extension) = match self.filetype {
            FileType::Asm => (Form::Assembly, Some("s")),
            FileType::Obj => (Form::Binary, Some("o")),
            FileType::Null => (Form::Nothing, None),
        };
        // llc replaces only the endings of IR, and adds to any other.
        let keeps_ending = self.input.extension().is_some_and(|ending| ending != "ll" && ending != "bc");
        let longer_name = extension.filter(|_| keeps_ending).map(|it| self.input.with_added_extension(it));
        Ok(Job::new(vec![self.input], self.output.or(longer_name), extension, form, options))
    }
}
