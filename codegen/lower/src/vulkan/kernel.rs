//! A kernel whose parameters are becoming resources.

use spv_infer_ir::*;
use spv_infer_targets::requests::ChannelQuery;
use spv_infer_targets::{Profile, Requests};

/// What a kernel and its callees ask of the way in which arguments are passed.
#[derive(Clone, Copy)]
pub(super) struct ArgumentNeeds {
    /// The channel order and data type of each image.
    pub(super) channels: bool,
    /// One work item may read what another has written, which Vulkan promises only for coherent memory.
    pub(super) coherence: bool,
    pub(super) sampler_flags: bool,
    pub(super) device_addresses: bool,
    /// The set of arguments must not be empty.
    pub(super) descriptor: bool,
}

pub(super) struct KernelBinder<'a> {
    pub(super) id: FuncId,
    pub requests: &'a mut Requests,
    pub profile: &'a Profile,
    pub(super) needs: ArgumentNeeds,
    pub(super) set: u32,
    pub(super) next_binding: u32,
    /// The members of the block of plain values.
    pub plain: Vec<Plain>,
}

pub(super) struct Plain {
    pub ty: TypeId,
    pub role: PlainRole,
}

/// A parameter of the kernel.
pub(super) struct KernelParam {
    pub ordinal: u32,
    pub value: InstId,
    pub name: String,
}

/// Each role that has a variable keeps the value there, for the kernel's callees.
pub(super) enum PlainRole {
    Value(KernelParam),
    /// A struct of which the kernel has its own copy.
    Copied(KernelParam),
    DeviceAddress(KernelParam),
    /// One of the channel numbers of the image with this ordinal.
    Channel(u32, ChannelQuery, GlobalId),
    SamplerFlags(u32, GlobalId),
    View(u32, GlobalId),
    /// A value of a split launch. These come first, so that they have the same offsets in every kernel.
    Launch(GlobalId),
    Padding,
}
