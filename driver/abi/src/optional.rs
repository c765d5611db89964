//! The types that describe the optional parts of the ABI. Like those of `model`, they are a stable interface.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something more that a host does for its kernels, so that it can say what the plain ABI has no room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abi {
    /// `buffer-views`: a buffer argument may be null, start at any byte, or share its buffer with another.
    BufferViews,
    /// `lasting-addresses`: a buffer's address stays valid after its launch. A module that needs this takes its buffers
    /// as device addresses, or is refused.
    LastingAddresses,
    /// `struct-buffers`: each pointer in a struct argument is passed as a buffer.
    StructBuffers,
    /// `any-size`: the host splits a launch that has too many workgroups, or a last one that is smaller.
    AnySize,
    /// `variables`: the host can set and read variables by name, and keeps large ones and large tables in buffers.
    Variables,
    /// `panics`: a kernel says where it panicked. To ask for this implies `variables`.
    Panics,
    /// `sampler-flags`: a sampler argument that reads a volume or an array need not be normalised.
    SamplerFlags,
}

impl Abi {
    /// Every part.
    pub const ALL: &[Self] = &[
        Self::BufferViews,
        Self::LastingAddresses,
        Self::StructBuffers,
        Self::AnySize,
        Self::Variables,
        Self::Panics,
        Self::SamplerFlags,
    ];
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a kernel must be told of a launch that the host has split into regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LaunchValue {
    /// The global id of the launch's first work item.
    GlobalOffset,
    /// The size of a workgroup that is not cut short.
    EnqueuedLocalSize,
    /// The work items of the whole launch.
    GlobalSize,
    /// The global id of the region's first work item.
    RegionOffset,
    /// The workgroups of the whole launch.
    NumWorkgroups,
    /// The id of the region's first workgroup.
    RegionGroupOffset,
}

impl LaunchValue {
    /// Its name in the reflection's JSON.
    pub fn name(self) -> &'static str {
        match self {
            LaunchValue::GlobalOffset => "global_offset",
            LaunchValue::EnqueuedLocalSize => "enqueued_local_size",
            LaunchValue::GlobalSize => "global_size",
            LaunchValue::RegionOffset => "region_offset",
            LaunchValue::NumWorkgroups => "num_workgroups",
            LaunchValue::RegionGroupOffset => "region_group_offset",
        }
    }
}

/// Two specialisation constants, by which a host says that a buffer argument is null or shares its buffer with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The constant for the buffer's number: 0 for null, and otherwise the same for the same buffer.
    pub number_spec_id: u32,
    /// The constant for the offset at which the buffer is bound, in bytes. Its default is 0.
    pub start_spec_id: u32,
    /// The default number, which no other argument of the module has.
    pub number: u32,
    /// The highest number that a buffer may have.
    pub highest_number: u32,
    /// Whether the module may keep the address for a later launch. A buffer's number must then last as long as it does.
    pub is_kept: bool,
}

/// A pointer in a struct argument. Its own bytes in the struct are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StructBuffer {
    /// The index of the argument that stands for it.
    pub index: u32,
    /// The index of the struct.
    pub argument: u32,
    /// Where it is in the struct, in bytes.
    pub offset: u32,
}

/// A type of number. The IR does not say whether an integer has a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Number {
    /// Whether it is a float, and not an integer.
    pub is_float: bool,
    /// Its width.
    pub bits: u32,
}

impl Number {
    /// See the fields.
    pub fn new(is_float: bool, bits: u32) -> Self {
        Self { is_float, bits }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bits = self.bits;
        if self.is_float { write!(f, "f{bits}") } else { write!(f, "i{bits} or u{bits}") }
    }
}

/// A program-scope variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the IR.
    pub name: String,
    /// Its name in the source, if that in the IR is mangled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub demangled: Option<String>,
    /// In bytes.
    pub size: u64,
    /// The one type of number that it is declared to hold, if there is only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<Number>,
    /// How the host reaches it.
    #[serde(flatten)]
    pub place: VariablePlace,
}

impl Variable {
    /// The name of the 32-bit variable that becomes 1 when the heap has no room for a block. The host may clear it.
    pub const HEAP_WAS_FULL: &str = "__spv_heap_was_full";
}

/// How the host reaches a variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum VariablePlace {
    /// On Vulkan it is in a storage buffer, at an offset in bytes.
    #[non_exhaustive]
    InBuffer { set: u32, binding: u32, offset: u64 },
    /// On OpenCL one work item of `kernel(global uchar *bytes, uint index, uint sets)` copies all of it.
    #[non_exhaustive]
    Copied { kernel: String, index: u32 },
}

/// A place that may panic.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PanicSite {
    /// The function that it is in, demangled.
    pub function: String,
    /// What went wrong, as far as the IR says.
    pub cause: String,
    /// The source file, from debug info or from the panic's own arguments.
    pub file: Option<String>,
    /// The line in that file, counted from 1.
    pub line: Option<u32>,
}

impl PanicSite {
    /// The name of the 32-bit variable that says which site was reached. It stays so until the host clears it.
    pub const VARIABLE: &str = "spv.panic";
}

impl fmt::Display for PanicSite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "in `{}`", self.function)?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, " at {file}:{line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}
