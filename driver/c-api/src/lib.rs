//! spv-infer for C. `include/spv_infer.h` is generated from this file, and `docs/c-api.md` is its manual.

#![allow(unsafe_code)]

mod child;
mod outcome;

use std::ffi::{CStr, CString, OsStr, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::panic::catch_unwind;
use std::ptr::null;

use outcome::{Outcome, Status, Task};
use spv_infer::Source;

/// One LLVM module, as bitcode or text.
#[repr(C)]
pub struct SpvInferInput {
    /// What messages call it. It may be null.
    pub name: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

/// How a call ended.
#[repr(C)]
pub enum SpvInferStatus {
    Ok,
    /// The input cannot be compiled, or is not LLVM IR.
    Refused,
    /// The flags are wrong, or a pointer is null.
    WrongArguments,
    /// The system lacked a resource, or the compiler has a fault.
    Failed,
}

/// What a call gives. It owns all that its accessors return, until `spv_infer_free`.
pub struct SpvInferResult {
    status: Status,
    words: Vec<u32>,
    json: CString,
    message: CString,
}

/// Links the inputs and compiles them to SPIR-V. `flags` are `spv-compile`'s, one word each, without those that name
/// files. They may start with `--as` and `llvm-spirv` or `llc`. The result is never null.
///
/// # Safety
/// Each pointer must lead to as much as its count says, or else to a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv_infer_compile(
    inputs: *const SpvInferInput,
    input_count: usize,
    flags: *const *const c_char,
    flag_count: usize,
) -> *mut SpvInferResult {
    // SAFETY: the caller promises it.
    unsafe { perform(Task::Compile, slice(inputs, input_count), slice(flags, flag_count)) }
}

/// Infers the type of each pointer in the inputs. The result's JSON is that of `spv-infer dump --format json`.
///
/// # Safety
/// As for `spv_infer_compile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv_infer_report(
    inputs: *const SpvInferInput,
    input_count: usize,
    flags: *const *const c_char,
    flag_count: usize,
) -> *mut SpvInferResult {
    // SAFETY: the caller promises it.
    unsafe { perform(Task::Report, slice(inputs, input_count), slice(flags, flag_count)) }
}

/// Whether the call succeeded. A null result has wrong arguments.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_status(result: Option<&SpvInferResult>) -> SpvInferStatus {
    match result.map_or(Status::WrongArguments, |result| result.status) {
        Status::Ok => SpvInferStatus::Ok,
        Status::Refused => SpvInferStatus::Refused,
        Status::WrongArguments => SpvInferStatus::WrongArguments,
        Status::Failed => SpvInferStatus::Failed,
    }
}

/// The module, or null if there is none. Its number of words goes to `count`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_words(result: Option<&SpvInferResult>, count: Option<&mut usize>) -> *const u32 {
    let words = result.map_or(&[][..], |result| &result.words);
    if let Some(count) = count {
        *count = words.len();
    }
    if words.is_empty() { null() } else { words.as_ptr() }
}

/// The reflection of a compile, or the report. It is empty after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_json(result: Option<&SpvInferResult>) -> *const c_char {
    result.map_or(c"".as_ptr(), |result| result.json.as_ptr())
}

/// Why the call failed, or else its warnings. It is UTF-8, and may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_message(result: Option<&SpvInferResult>) -> *const c_char {
    result.map_or(c"".as_ptr(), |result| result.message.as_ptr())
}

/// Frees a result. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_free(result: Option<Box<SpvInferResult>>) {
    drop(result);
}

/// The major version of the newest LLVM whose IR it reads.
#[unsafe(no_mangle)]
pub extern "C" fn spv_infer_llvm_release() -> u32 {
    spv_infer_import::LLVM_RELEASE
}

/// `None` for a null pointer that should lead to something.
///
/// # Safety
/// Any other pointer must lead to `count` items that last for `'a`.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the caller promises it.
    if count == 0 { Some(&[]) } else { (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }) }
}

/// # Safety
/// `start` must be null, or a C string.
unsafe fn word(start: *const c_char) -> Option<OsString> {
    // SAFETY: the caller promises it.
    (!start.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(start) }.to_bytes()).into())
}

/// # Safety
/// The pointers in the lists must be as `spv_infer_compile` asks.
unsafe fn perform(
    task: Task,
    inputs: Option<&[SpvInferInput]>,
    flags: Option<&[*const c_char]>,
) -> *mut SpvInferResult {
    let source = |input: &SpvInferInput| {
        // SAFETY: the caller promises it.
        let (name, bytes) = unsafe { (word(input.name), slice(input.bytes, input.size)?) };
        Some(Source::new(name.as_deref().map_or("<input>".into(), OsStr::to_string_lossy), bytes))
    };
    let work = || {
        let sources: Vec<Source> = inputs?.iter().map(source).collect::<Option<_>>()?;
        // SAFETY: the caller promises it.
        let flags: Vec<OsString> = flags?.iter().map(|&flag| unsafe { word(flag) }).collect::<Option<_>>()?;
        Some(task.perform(&sources, &flags))
    };
    let in_child =
        || child::run(|| work().unwrap_or_else(|| Outcome::failure(Status::WrongArguments, "a pointer is null")));
    let outcome = catch_unwind(in_child).unwrap_or_else(|_| Outcome::failure(Status::Failed, "internal error"));
    let text = |text: String| CString::new(text.replace('\0', "\\0")).unwrap_or_default();
    let Outcome { status, words, json, message } = outcome;
    Box::into_raw(Box::new(SpvInferResult { status, words, json: text(json), message: text(message) }))
}
