//! What only a program that owns its process may do: catch LLVM's crashes, and leave its memory to the system.

use std::ffi::{CStr, c_char, c_int};
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use inkwell::llvm_sys::core::LLVMGetVersion;
use inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

/// What to say if the process crashes, or null.
static BLAME: AtomicPtr<c_char> = AtomicPtr::new(null_mut());
static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

pub fn llvm_version() -> String {
    let mut major = 0;
    let mut minor = 0;
    let mut patch = 0;
    // SAFETY: the call only writes the three numbers.
    unsafe { LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    format!("{major}.{minor}.{patch}")
}

/// The most bytes that the process has had resident.
pub fn peak_memory() -> u64 {
    // SAFETY: the struct holds only numbers, so zeros are a valid value of it, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * 1024
}

/// For a program that compiles once and exits. LLVM's reader can abort on corrupt bitcode; after this call that
/// ends the process with a message and status 1. LLVM's modules are not freed either, which saves time.
pub fn own_process() {
    spv_infer_ir::keep_until_exit();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    use_huge_pages();
    OWNS_PROCESS.store(true, Relaxed);
    catch_crashes(libc::SIGFPE);
    // SAFETY: the handler has the signature that LLVM expects.
    unsafe { LLVMInstallFatalErrorHandler(Some(on_fatal_error)) };
}

fn catch_crashes(signal: c_int) {
    // SAFETY: the handler calls only what a signal handler may. Zeros are a valid `sigaction`, with an empty mask.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigaction(signal, &action, null_mut());
        let mut only: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&mut only, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, null_mut());
    }
}

/// Page faults are a third of a short compile's time. This gives all threads one heap, which starts in huge pages
/// where the system allows that, and never shrinks.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn use_huge_pages() {
    const PAGE: usize = 2 << 20;
    const RESERVE: usize = 256 * PAGE;
    let options = [
        (libc::M_ARENA_MAX, 1),
        (libc::M_TOP_PAD, RESERVE as c_int),
        (libc::M_MMAP_THRESHOLD, 32 << 20),
        (libc::M_TRIM_THRESHOLD, c_int::MAX),
    ];
    // SAFETY: the options and the advice change only how memory is obtained, and never what it holds. The block comes
    // from `malloc`, is shrunk once, and is never used.
    unsafe {
        for (option, value) in options {
            libc::mallopt(option, value);
        }
        // This block makes the heap grow by the reserve. It is kept up to a page boundary, where the rest then starts.
        let start = libc::malloc(2 * PAGE);
        let gap = (start.addr() + 64).next_multiple_of(PAGE) - start.addr();
        libc::madvise(start.wrapping_byte_add(gap), RESERVE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::realloc(start, gap));
    }
}

/// Holds a value, and `release`s it when dropped.
pub(super) struct KeptForExit<T>(Option<T>);

impl<T> KeptForExit<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for KeptForExit<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `drop` takes the value")
    }
}

impl<T> Drop for KeptForExit<T> {
    fn drop(&mut self) {
        spv_infer_ir::release(self.0.take());
    }
}

/// While this lives, a crash ends the process with a message and status 1, if `own_process` has been called.
pub struct Blame(());

impl Blame {
    pub fn crashes_on(message: &'static CStr) -> Self {
        if OWNS_PROCESS.load(Relaxed) {
            BLAME.store(message.as_ptr().cast_mut(), Relaxed);
            // A driver may have taken these since. It keeps SIGFPE, by which it lets a kernel divide by zero.
            [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGTRAP]
                .into_iter()
                .for_each(catch_crashes);
        }
        Self(())
    }

    pub(crate) fn input() -> Self {
        Self::crashes_on(c"error: LLVM crashed while reading the input, which is corrupt or nested too deeply\n")
    }
}

impl Drop for Blame {
    fn drop(&mut self) {
        BLAME.store(null_mut(), Relaxed);
    }
}

/// Writes a message and exits, without allocating or locking, since the process may be in any state.
fn give_up(parts: &[&[u8]]) -> ! {
    for part in parts {
        // SAFETY: the bytes are passed with their length.
        unsafe { libc::write(2, part.as_ptr().cast(), part.len()) };
    }
    // SAFETY: the call assumes nothing.
    unsafe { libc::_exit(1) }
}

/// Only LLVM may call this.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { std::ffi::CStr::from_ptr(reason) };
    give_up(&[b"error: LLVM cannot read the input: ", reason.to_bytes(), b"\n"]);
}

extern "C" fn on_signal(signal: c_int) {
    let message = BLAME.load(Relaxed);
    // SAFETY: a message is a static C string, and the other two calls assume nothing.
    unsafe {
        if !message.is_null() {
            give_up(&[CStr::from_ptr(message).to_bytes()]);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
