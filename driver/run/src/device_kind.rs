//! The kinds of device, which both APIs report.

/// What a device is. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// An accelerator, or a GPU in a virtual machine.
    Other,
    /// The host's processor.
    Cpu,
}
