//! What the command lines of LLVM's programs have in common.

use std::ffi::OsString;

use spv_infer_targets::extensions;

use crate::cli::usage;
use crate::{Error, Host, Options, Profile};
use spv_infer_options::profile::Language;

/// LLVM's programs take a long flag with one dash or two, and a flag may be repeated.
pub fn parse<A: clap::Parser>(words: Vec<OsString>) -> Result<A, clap::Error> {
    let with_two_dashes = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix('-')) {
        Some(name) if name.starts_with("-o") && name[2..].split('=').next() == Some("") => name.into(),
        Some(name) if name.split('=').next().is_some_and(|it| it.len() > 1) && !name.starts_with(['-', 'O']) => {
            format!("--{name}").into()
        }
        _ => word,
    };
    let version =
        format!("of spv-infer {}\n  LLVM version {}", env!("CARGO_PKG_VERSION"), spv_infer_import::llvm_version());
    let command = A::command().version(version).no_binary_name(true).args_override_self(true).mut_args(as_switch);
    A::from_arg_matches(&command.try_get_matches_from(words.into_iter().map(with_two_dashes))?)
}

/// Lets a flag whose value is a `bool` stand alone, or take `=true` or `=false`.
fn as_switch(flag: clap::Arg) -> clap::Arg {
    if flag.get_value_parser().type_id() != std::any::TypeId::of::<bool>() || !flag.get_action().takes_values() {
        return flag;
    }
    let values = clap::builder::BoolishValueParser::new();
    flag.value_parser(values).num_args(0..=1).require_equals(true).default_missing_value("true")
}

/// The options for a driver that has only the extensions in a list such as `-all,+SPV_EXT_optnone`, and for a host that
/// knows nothing of this compiler.
pub fn options_for(listed: &[String], version: Option<&str>) -> Result<Options, clap::Error> {
    let mut present: Vec<&'static str> = Vec::new();
    for item in listed.iter().filter(|item| !item.is_empty()) {
        let name = item.strip_prefix(['+', '-']).unwrap_or(item);
        let prefix = match name {
            "all" => Some("SPV_"),
            "khr" | "KHR" => Some("SPV_KHR_"),
            _ if name.starts_with("SPV_") && name != item => None,
            _ => return Err(usage(format!("--spirv-ext takes +NAME, -NAME, +all or -all, and not `{item}`"))),
        };
        // An extension that the grammar lacks matches nothing. No output needs it, so it cannot matter.
        let is_meant = |known: &&str| prefix.map_or(*known == name, |prefix| known.starts_with(prefix));
        present.retain(|known| !is_meant(known));
        if !item.starts_with('-') {
            present.extend(extensions::names().filter(is_meant));
        }
    }
    let extensions = present.into_iter().map(|name| (name, true)).collect();
    let mut profile = Profile::ANY;
    profile.language = Language { version: None, extensions, is_closed: true };
    if let Some(version) = version {
        profile.language.set_version(version).map_err(|error| usage(Error(error)))?;
    }
    let mut options = Options::default();
    options.profile = Some(profile);
    options.host = Host::Plain;
    Ok(options)
}
