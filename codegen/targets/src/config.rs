//! All that a pass is given besides its module.

use crate::{Profile, Requests, Target};

pub struct Context {
    pub config: Config,
    pub requests: Requests,
}

impl Context {
    pub fn new(config: Config) -> Self {
        Self { config, requests: Requests::new(config.profile.host) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// For messages, which name it.
    pub target: Target,
    pub profile: Profile,
    pub reserves: Reserves,
    /// Whether what a device cannot do is a panic, and not a refusal.
    pub panics_on_unsupported: bool,
    /// Whether an access outside a buffer is a panic.
    pub checks_bounds: bool,
    /// Whether to run the passes that only improve the output.
    pub optimises: bool,
    /// Whether to emit `OpLine`.
    pub line_info: bool,
    /// Whether to run the IR verifier after each pass.
    pub verify: bool,
}

/// The memory that stands in for a stack and a heap, which a device lacks.
#[derive(Clone, Copy, Debug)]
pub struct Reserves {
    /// The most calls of one recursion that may be under way. Without it, the size of a frame decides.
    pub recursion_depth: Option<u32>,
    /// Whether all of a recursion's frames must be in private memory.
    pub has_private_frames: bool,
    /// For the allocas of run-time size in each function that has any.
    pub alloca_bytes: u32,
    pub heap_bytes: u32,
}

impl Config {
    /// What a target has when no option says more.
    pub fn new(target: Target) -> Self {
        // The heap leaves room for other variables in the 131,000 bytes that clspv's reflection can describe.
        let reserves =
            Reserves { recursion_depth: None, has_private_frames: false, alloca_bytes: 8 << 10, heap_bytes: 96 << 10 };
        let profile = Profile::of(target);
        Self {
            target,
            profile,
            reserves,
            panics_on_unsupported: false,
            checks_bounds: false,
            optimises: true,
            line_info: false,
            verify: false,
        }
    }
}
