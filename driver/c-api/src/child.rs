//! Does the work of a call in a child process.
//!
//! LLVM's reader can abort or crash on corrupt input, and any allocation can fail. No handler can make that harmless in the
//! caller's own process. The parent never runs the compiler, so no child inherits a lock of the compiler's.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek};
use std::os::fd::{AsRawFd, FromRawFd};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::outcome::{Outcome, Status};

pub fn run(work: impl FnOnce() -> Outcome) -> Outcome {
    fork_and_wait(work)
        .unwrap_or_else(|error| Outcome::failure(Status::Failed, format!("error: cannot run the compiler: {error}")))
}

fn fork_and_wait(work: impl FnOnce() -> Outcome) -> io::Result<Outcome> {
    // Unlike a pipe, a file needs no reader while it is written, and no other thread's child can hold it open.
    let answer = memory_file(c"spv-infer-answer")?;
    let last_words = memory_file(c"spv-infer-errors")?;
    // SAFETY: the child uses only the allocator, which the C library makes safe to use, and this library's own state.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => be_child(work, &answer, &last_words),
        child => child,
    };
    // If the caller reaps its children itself, this fails, but only once the child has ended.
    let mut status = 0;
    // SAFETY: the call writes only the status.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    if let Ok(outcome) = postcard::from_bytes(&contents(answer)?) {
        return Ok(outcome);
    }
    let said = String::from_utf8_lossy(&contents(last_words)?).into_owned();
    // `own_process` blames the input in this way.
    Ok(if said.starts_with("error: LLVM") {
        Outcome::failure(Status::Refused, said)
    } else {
        Outcome::failure(
            Status::Failed,
            format!("error: the compiler ended with no answer (status {status:#x})\n{said}"),
        )
    })
}

fn be_child(work: impl FnOnce() -> Outcome, answer: &File, last_words: &File) -> ! {
    // A process that closed its standard streams may have got one of their numbers for the answer.
    let answer = answer.try_clone();
    // SAFETY: only this process's descriptors change.
    unsafe { libc::dup2(last_words.as_raw_fd(), libc::STDERR_FILENO) };
    spv_infer_import::own_process();
    if let (Ok(outcome), Ok(answer)) = (catch_unwind(AssertUnwindSafe(work)), answer) {
        // The parent takes an answer that is cut short as none.
        drop(postcard::to_io(&outcome, BufWriter::new(answer)));
    }
    // SAFETY: this skips the caller's exit handlers and buffers, which are not the child's to run or to flush.
    unsafe { libc::_exit(0) }
}

fn memory_file(name: &CStr) -> io::Result<File> {
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    unsafe {
        match libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
