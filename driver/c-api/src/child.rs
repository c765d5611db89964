//! Does the work of a call in a child process.
//!
//! LLVM's reader can abort or crash on corrupt input, and any allocation can fail. No handler can make that harmless in the
//! caller's own process. The parent never runs the compiler, so no child inherits a lock of the compiler's.

use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::ptr::{null_mut, without_provenance};

use crate::outcome::{Outcome, Status};

/// The caller's own stack may be too small even for reading the flags.
const STACK_BYTES: usize = 8 << 20;
/// Where the child keeps the file for its answer.
const ANSWER: c_int = 3;

pub fn run(work: impl FnOnce() -> Outcome) -> Outcome {
    fork_and_wait(work)
        .unwrap_or_else(|error| Outcome::failure(Status::Failed, format!("error: cannot run the compiler: {error}")))
}

fn fork_and_wait(work: impl FnOnce() -> Outcome) -> io::Result<Outcome> {
    // Unlike a pipe, a file needs no reader while it is written, and no other thread's child can hold it open.
    let answer = memory_file(c"spv-infer-answer")?;
    let last_words = memory_file(c"spv-infer-errors")?;
    let stack = corosensei::stack::DefaultStack::new(STACK_BYTES)?;
    let parent = std::process::id();
    let child = fork_with_signals_blocked()?;
    if child == 0 {
        leave_caller(parent, &answer, &last_words);
        corosensei::on_stack(stack, || answer_and_exit(work));
    }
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
    Ok(match said.find("error: LLVM") {
        Some(start) => Outcome::failure(Status::Refused, &said[start..]),
        None => {
            let end = ExitStatus::from_raw(status);
            Outcome::failure(Status::Failed, format!("error: the compiler ended with no answer ({end})\n{said}"))
        }
    })
}

/// The child keeps them blocked, so that none of the caller's handlers runs in it.
fn fork_with_signals_blocked() -> io::Result<libc::pid_t> {
    // SAFETY: zeros are a valid set. The child uses only the allocator, which the C library makes safe to use, and this
    // library's own state.
    unsafe {
        let [mut all, mut former]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut former);
        let child = libc::fork();
        let error = io::Error::last_os_error();
        if child != 0 {
            libc::pthread_sigmask(libc::SIG_SETMASK, &former, null_mut());
        }
        if child == -1 { Err(error) } else { Ok(child) }
    }
}

/// Drops the caller's descriptors and its way of rounding, and has the child end when the caller does.
fn leave_caller(parent: u32, answer: &File, last_words: &File) {
    const FE_DFL_ENV: *const c_void = without_provenance(usize::MAX);
    unsafe extern "C" {
        fn fesetenv(environment: *const c_void) -> c_int;
    }
    // SAFETY: only the child's own state changes, and it never returns to the owners of the descriptors.
    unsafe {
        fesetenv(FE_DFL_ENV);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        if std::os::unix::process::parent_id() != parent {
            libc::_exit(1);
        }
        // The two files may have any numbers, those that they move to among them.
        let [answer, last_words] =
            [answer, last_words].map(|file| libc::fcntl(file.as_raw_fd(), libc::F_DUPFD, ANSWER + 1));
        libc::dup2(last_words, libc::STDERR_FILENO);
        libc::dup2(answer, ANSWER);
        libc::syscall(libc::SYS_close_range, 0, libc::STDOUT_FILENO, 0);
        libc::syscall(libc::SYS_close_range, ANSWER + 1, c_int::MAX, 0);
    }
    spv_infer_import::own_process();
}

fn answer_and_exit(work: impl FnOnce() -> Outcome) {
    if let Ok(outcome) = catch_unwind(AssertUnwindSafe(work)) {
        // SAFETY: `leave_caller` made the descriptor, and nothing else owns it.
        let answer = unsafe { File::from_raw_fd(ANSWER) };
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
