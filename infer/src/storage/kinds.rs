//! Where an object lives in a Vulkan module, and with what type.

use spv_infer_ir::*;

use crate::Site;

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    /// It holds pointers packed.
    pub ty: TypeId,
    pub memory: MemoryKind,
    /// The access that did not fit the object's own type, if `ty` is words.
    pub flattened_by: Option<Site>,
}

/// The sort of memory that an object lives in, which decides its storage class and who else may write to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Function,
    Private,
    Workgroup,
    Buffer(Space),
    /// A stage's input or output, whose type is not ours to choose.
    Interface(Space),
    /// An image or a sampler.
    Handle,
    /// It has an address and no memory.
    Nowhere,
}

impl MemoryKind {
    pub(super) fn of(module: &Module, global: &Global) -> Self {
        match global.space {
            _ if global.removed => Self::Nowhere,
            _ if global.holds_handle(&module.types) => Self::Handle,
            Space::WORKGROUP => Self::Workgroup,
            Space::STORAGE | Space::UNIFORM | Space::PUSH_CONSTANT => Self::Buffer(global.space),
            Space::INPUT | Space::OUTPUT => Self::Interface(global.space),
            _ => Self::Private,
        }
    }

    pub fn space(self) -> Space {
        match self {
            Self::Function | Self::Nowhere => Space::FUNCTION,
            Self::Private => Space::PRIVATE,
            Self::Workgroup => Space::WORKGROUP,
            Self::Buffer(space) | Self::Interface(space) => space,
            Self::Handle => Space::CONSTANT,
        }
    }

    /// Whether other invocations may write to it.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Workgroup | Self::Buffer(Space::STORAGE))
    }

    pub fn is_writable(self) -> bool {
        self.is_shared() || matches!(self, Self::Function | Self::Private | Self::Interface(Space::OUTPUT))
    }

    pub fn holds_data(self) -> bool {
        !matches!(self, Self::Handle | Self::Nowhere)
    }
}
