//! What a host must know of a module: its entry points, their resources, and the features that it needs.

#[doc(inline)]
pub use spv_infer_abi::Abi;
pub use spv_infer_abi::{
    Api, Argument, ArgumentKind, Binding, BufferSize, DescriptorType, EntryPoint, Identity, LaunchValue, Member,
    Number, PanicSite, Reflection, RuntimeItem, SpirvVersion, Stage, StageVariable, StructBuffer, Variable,
    VariablePlace,
};
