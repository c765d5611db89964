//! Leaves large structures to the system, in a program that compiles once and exits.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static EXITS_SOON: AtomicBool = AtomicBool::new(false);

/// From now on, `release` frees nothing.
pub fn keep_until_exit() {
    EXITS_SOON.store(true, Relaxed);
}

/// Frees a large structure, unless the process is about to exit anyway.
pub fn release<T>(value: T) {
    if EXITS_SOON.load(Relaxed) {
        std::mem::forget(value);
    }
}
