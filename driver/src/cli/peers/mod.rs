//! The command lines of the programs that `spv-compile` can stand in for.
//!
//! A flag that changes the output is obeyed, or is refused by name. One that cannot matter is accepted.

mod clspv;
mod flags;
mod llc;
mod llvm_spirv;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::ValueEnum;
use flags::parse;

use super::job::Job;
use super::usage;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    LlvmSpirv,
    Llc,
    Clspv,
}

impl Peer {
    /// The peer that a program's name or its first flag asks for, and the words that are left for that peer.
    pub fn requested(words: &[OsString]) -> Option<(Self, &[OsString])> {
        let (program, rest) = words.split_first()?;
        // A distribution adds LLVM's version, as in `llc-22`.
        let program = Path::new(program).file_name()?.to_string_lossy();
        let program = program.trim_end_matches(|last: char| last.is_ascii_digit() || "-.".contains(last));
        Self::named(program.as_ref()).map(|peer| (peer, rest)).or_else(|| Self::named_by_flag(rest))
    }

    pub fn named_by_flag(words: &[OsString]) -> Option<(Self, &[OsString])> {
        match words {
            [flag, name, rest @ ..] if flag == "--as" => Some((Self::named(name)?, rest)),
            [flag, rest @ ..] => Some((Self::named(flag.to_str()?.strip_prefix("--as=")?.as_ref())?, rest)),
            [] => None,
        }
    }

    fn named(name: &OsStr) -> Option<Self> {
        Self::from_str(name.to_str()?, false).ok()
    }

    pub fn job(self, words: &[OsString]) -> Result<Job, clap::Error> {
        let words = with_response_files(words)?;
        match self {
            Self::LlvmSpirv => parse::<llvm_spirv::Command>(words)?.job(),
            Self::Llc => parse::<llc::Command>(words)?.job(),
            Self::Clspv => clspv::job(words),
        }
    }
}

/// `@file` stands for the words in that file.
fn with_response_files(words: &[OsString]) -> Result<Vec<OsString>, clap::Error> {
    let mut all = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
            all.push(word.clone());
            continue;
        };
        let text = std::fs::read_to_string(path).map_err(|error| usage(format!("cannot read {path}: {error}")))?;
        let listed = shlex::split(&text).ok_or_else(|| usage(format!("{path} has a quote that is not closed")))?;
        all.extend(listed.into_iter().map(OsString::from));
    }
    Ok(all)
}
