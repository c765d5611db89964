//! The work of one call, and what it gives.

use std::ffi::OsString;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use spv_infer::{Error, ErrorKind, Source, Warning};

#[derive(Clone, Copy)]
pub enum Task {
    Compile,
    Report,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Status {
    Ok,
    Refused,
    WrongArguments,
    Failed,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub words: Vec<u32>,
    pub json: String,
    pub message: String,
}

impl Outcome {
    pub fn failure(status: Status, message: impl Display) -> Self {
        Self { status, words: Vec::new(), json: String::new(), message: message.to_string().trim_end().into() }
    }

    fn success(words: Vec<u32>, json: String, warnings: &[Warning]) -> Self {
        let warnings: Vec<String> = warnings.iter().map(|warning| format!("warning: {warning}")).collect();
        Self { status: Status::Ok, words, json, message: warnings.join("\n") }
    }

    fn refusal(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidOption => Status::WrongArguments,
            ErrorKind::System | ErrorKind::Internal => Status::Failed,
            _ => Status::Refused,
        };
        Self::failure(status, format!("error: {error}"))
    }
}

impl Task {
    pub fn perform(self, sources: &[Source], flags: &[OsString]) -> Outcome {
        let options = match spv_infer::cli::options(flags) {
            Ok(options) => options,
            Err(message) => return Outcome::failure(Status::WrongArguments, message),
        };
        let outcome = match self {
            Self::Compile => spv_infer::compile(sources, &options)
                .map(|module| Outcome::success(module.words().into(), module.reflection_json(), module.warnings())),
            Self::Report => spv_infer::infer(sources, &options)
                .map(|report| Outcome::success(Vec::new(), report.json(), report.warnings())),
        };
        outcome.unwrap_or_else(Outcome::refusal)
    }
}
