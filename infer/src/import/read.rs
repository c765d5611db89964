//! From bytes to one verified LLVM module: parses each input, repairs what older versions allowed, and links them.

use crate::diagnostic::SourcePosition;
use crate::limits::{self, within};
use crate::llvm::{Context, OwnedModule, Reading};
use crate::{Diagnostic, ErrorKind, Result};

pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// The alignments that SPIR gives to `i64` and to vectors.
const SPIR_LAYOUT: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
/// How much of LLVM's own messages is quoted. One line of IR may be megabytes long.
const QUOTED_LINES: usize = 8;
const QUOTED_COLUMNS: usize = 200;

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::of(ErrorKind::InvalidInput, message)
}

pub(super) fn read_and_link<'c>(context: &'c Context, inputs: &[Input]) -> Result<OwnedModule<'c>> {
    let _reading = Reading::start();
    let Some((first, others)) = inputs.split_first() else {
        return Err(Diagnostic::of(ErrorKind::InvalidOption, "there is no input"));
    };
    let mut linked = read(context, first).map_err(|error| error.in_file(first.name))?;
    for input in others {
        link(context, &mut linked, input).map_err(|error| error.in_file(input.name))?;
    }
    Ok(linked)
}

fn link<'c>(context: &'c Context, linked: &mut OwnedModule<'c>, input: &Input) -> Result<()> {
    let added = read(context, input)?;
    if added.unit().data_layout() != linked.unit().data_layout() {
        return Err(invalid("inputs with different data layouts cannot be linked"));
    }
    linked.link(added).map_err(invalid)
}

fn read<'c>(context: &'c Context, input: &Input) -> Result<OwnedModule<'c>> {
    within(input.bytes.len(), limits::INPUT_BYTES, "the input's size in bytes")?;
    let bytes = match input.bytes {
        [] => return Err(invalid("the input is empty")),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(invalid("the input is UTF-16 text").help("save it as UTF-8")),
        // LLVM's parser does not skip UTF-8's byte order mark.
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest,
    };
    let mut parsed = context.parse(input.name, bytes).map_err(|message| syntax_error(input.name, bytes, &message))?;
    if parsed.unit().data_layout().is_empty() {
        parsed.set_data_layout(&default_layout(&parsed.unit().triple()));
    }
    verify(&mut parsed)?;
    Ok(parsed)
}

/// The C API gives the parser's error only as text: `name:line:column: error: what`. Bitcode has no lines.
fn syntax_error(name: &str, bytes: &[u8], message: &str) -> Diagnostic {
    let (position, message) = message.split_once(": error: ").unwrap_or((name, message));
    let numbers = position.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')?.split_once(':'));
    let line_and_column = numbers.and_then(|(line, column)| Some((line.parse().ok()?, column.parse().ok()?)));
    let excerpt: Vec<String> = message.lines().map(|line| line.chars().take(QUOTED_COLUMNS).collect()).collect();
    let what = if bytes.starts_with(BITCODE_MAGIC) {
        "the bitcode is truncated, corrupt or too new"
    } else {
        "this is not valid LLVM IR"
    };
    invalid(format!("{what}: {}", excerpt.join("\n")))
        .at_position(SourcePosition { file: name.into(), line_and_column })
}

/// The layout of a module that states none.
fn default_layout(triple: &str) -> String {
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_narrow = matches!(architecture, "spir" | "nvptx") || architecture.starts_with("spirv32");
    format!("e-{}{SPIR_LAYOUT}", if is_narrow { "p:32:32-" } else { "" })
}

fn verify(parsed: &mut OwnedModule) -> Result<()> {
    let mut verdict = parsed.verify();
    // Older versions of LLVM let one kernel call another.
    if verdict.is_err() && parsed.allow_kernel_calls() {
        verdict = parsed.verify();
    }
    // Broken debug info is no reason to refuse a module.
    if verdict.is_err() && parsed.strip_debug_info() {
        verdict = parsed.verify();
    }
    verdict.map_err(|message| {
        let excerpt: Vec<&str> = message.lines().take(QUOTED_LINES).collect();
        invalid(format!("the IR fails LLVM's verifier: {}", excerpt.join("\n")))
    })
}
