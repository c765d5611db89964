//! From one input's bytes to a verified LLVM module. What is not LLVM IR is refused by what it is instead.

use spv_infer_ir::limits::within;
use spv_infer_ir::{Diagnostic, ErrorKind, Result, SourcePosition, limits};

use crate::llvm::{LLVM_RELEASE, LlvmContext, OwnedModule};

pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// A triple of SPIR-V that replaces the module's own, and brings its data layout.
    pub triple: Option<&'a str>,
}

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
/// How much of LLVM's own messages is quoted. One line of IR may be megabytes long.
const QUOTED_LINES: usize = 8;
const QUOTED_COLUMNS: usize = 200;

pub(super) fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::of(ErrorKind::InvalidInput, message)
}

pub(super) fn read<'c>(context: &'c LlvmContext, input: &Input) -> Result<OwnedModule<'c>> {
    within(input.bytes.len(), limits::INPUT_BYTES, "the input's size in bytes")?;
    if let Some(refusal) = other_format(input.bytes) {
        return Err(refusal);
    }
    // LLVM's parser does not skip UTF-8's byte order mark.
    let bytes = input.bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input.bytes);
    context.parse(input.name, bytes).map_err(|message| syntax_error(input.name, bytes, &message))
}

/// A refusal of the files that are most often passed by mistake, told by their first bytes.
fn other_format(bytes: &[u8]) -> Option<Diagnostic> {
    const EMIT_IR: &str = "make LLVM IR with clang's -emit-llvm, or with rustc's --emit llvm-bc";
    let (what, help) = match bytes {
        [] => return Some(invalid("the input is empty")),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("UTF-16 text", "save it as UTF-8"),
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => ("SPIR-V already", "pass the LLVM IR instead"),
        // ELF, Mach-O, COFF for x86-64 and for AArch64, and WebAssembly.
        [0x7f, b'E', b'L', b'F', ..]
        | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0x64, 0x86 | 0xaa, ..]
        | [0, b'a', b's', b'm', ..] => ("an object file", EMIT_IR),
        _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => {
            ("an archive", "if it holds bitcode, extract that with `ar x`, and pass each file")
        }
        _ => return None,
    };
    Some(invalid(format!("the input is {what}")).help(help))
}

/// The C API gives the parser's error only as text: `name:line:column: error: what`. Bitcode has no lines.
fn syntax_error(name: &str, bytes: &[u8], message: &str) -> Diagnostic {
    let (position, message) = message.split_once(": error: ").unwrap_or((name, message));
    let numbers = position.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')?.split_once(':'));
    let line_and_column = numbers.and_then(|(line, column)| Some((line.parse().ok()?, column.parse().ok()?)));
    let lines: Vec<String> = message.lines().map(|line| line.chars().take(QUOTED_COLUMNS).collect()).collect();
    let excerpt = lines.join("\n");
    let refusal = match bytes.strip_prefix(BITCODE_MAGIC).map(count_modules) {
        _ if let Some(refusal) = too_new(bytes, &excerpt) => refusal,
        Some(count @ 2..) => invalid(format!("the bitcode holds {count} modules"))
            .help("take each out with `llvm-modextract -b -n NUMBER`, and pass them all"),
        Some(_) => invalid(format!("the bitcode is truncated, corrupt or too new: {excerpt}")),
        None => {
            let refusal = invalid(format!("this is not valid LLVM IR: {excerpt}"));
            if bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"define ")) {
                refusal.help(format!(
                    "this build reads LLVM {LLVM_RELEASE}: if an older LLVM wrote this text, pass its bitcode, \
                     and if a newer one did, {}",
                    advice_for_newer(LLVM_RELEASE + 1)
                ))
            } else {
                refusal
            }
        }
    };
    refusal.at_position(SourcePosition { file: name.into(), line_and_column })
}

/// The refusal of an input that LLVM found fault with, if it is from a newer LLVM.
fn too_new(bytes: &[u8], fault: &str) -> Option<Diagnostic> {
    let release = writer_release(bytes, fault).filter(|&release| release > LLVM_RELEASE)?;
    let refusal =
        invalid(format!("this IR is from LLVM {release}, and this build reads LLVM {LLVM_RELEASE} and older"));
    Some(refusal.note(fault).help(advice_for_newer(release)))
}

/// The release of LLVM that wrote an input, if LLVM's message about its bitcode says, or if its own strings do.
fn writer_release(bytes: &[u8], message: &str) -> Option<u32> {
    const SYNTAX_SINCE_23: [&str; 3] = [" f0x", "denormal_fpenv(", "target_mem:"];
    let number_after = |text: &str, start| text.split_once(start)?.1.split('.').next()?.trim().parse().ok();
    number_after(message, "Producer: 'LLVM").or_else(|| {
        let text = String::from_utf8_lossy(bytes);
        number_after(&text, "clang version ").or(SYNTAX_SINCE_23.iter().any(|it| text.contains(it)).then_some(23))
    })
}

fn advice_for_newer(release: u32) -> String {
    let older_front_end = format!("use a front end that has LLVM {LLVM_RELEASE}, such as clang-{LLVM_RELEASE}");
    match release {
        23 => format!("build spv-infer from its source against LLVM 23, or {older_front_end}"),
        _ => older_front_end,
    }
}

/// Walks the outermost blocks of a bitstream, after its magic number. Each starts with a word whose low two bits are 1
/// and whose next eight are the block's id, and then a word that gives its length in words.
fn count_modules(bitstream: &[u8]) -> usize {
    const MODULE_BLOCK: u32 = 8;
    let (mut words, _) = bitstream.as_chunks::<4>();
    let mut count = 0;
    while let [header, length, rest @ ..] = words {
        // Files that were joined by `cat` each keep their magic number.
        if header == BITCODE_MAGIC {
            words = &words[1..];
            continue;
        }
        let header = u32::from_le_bytes(*header);
        match rest.get(u32::from_le_bytes(*length) as usize..) {
            Some(after) if header & 3 == 1 => words = after,
            _ => break,
        }
        count += usize::from(header >> 2 & 0xff == MODULE_BLOCK);
    }
    count
}

/// Runs LLVM's verifier, and repairs what is no reason to refuse a module.
pub(super) fn verify(parsed: &mut OwnedModule, input: &Input) -> Result<()> {
    let mut verdict = parsed.verify();
    // Older versions of LLVM let one kernel call another.
    if verdict.is_err() && parsed.allow_kernel_calls() {
        verdict = parsed.verify();
    }
    // LLVM 23 asks for tokens that clang 22 does not write.
    if verdict.is_err() && parsed.allow_resources_without_tokens() {
        verdict = parsed.verify();
    }
    if verdict.is_err() && parsed.strip_debug_info() {
        verdict = parsed.verify();
    }
    verdict.map_err(|message| {
        let excerpt: Vec<&str> = message.lines().take(QUOTED_LINES).collect();
        let fault = format!("the IR fails LLVM's verifier: {}", excerpt.join("\n"));
        too_new(input.bytes, &fault).unwrap_or_else(|| invalid(fault))
    })
}
