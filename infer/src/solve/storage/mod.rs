//! The answers for logical addressing, where a pointer is an object and an offset: each object's storage type, and
//! what carries each pointer. None of them is a fallback.

mod access;
mod choose;
mod encodings;
mod plan;

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Site;
use super::adjacency::Adjacency;
use super::evidence::{Fact, Strides};
use super::pointees::constraints::spelled_type;
use super::regions::{Form, Object, ObjectId, Regions, RootId};
use crate::ir::*;
use crate::{Result, limits};
pub use access::{Access, Realigned};
pub use encodings::Encoding;
pub use plan::{Bounds, ByteOffset, Plan, Planner, Step, is_unbounded};

/// A GEP that may be in more objects than this says nothing of their types.
const MOST_SPELLED_OBJECTS: usize = 64;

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
    fn of(module: &Module, global: &Global) -> Self {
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

pub struct Solution {
    /// The module's types, and those that the answers add.
    pub types: Types,
    pub regions: Regions,
    pub storage: PrimaryMap<ObjectId, Storage>,
    pub is_binding_array: SecondaryMap<ObjectId, bool>,
    /// The roots that are compared or packed.
    pub inspected: Vec<RootId>,
    typed: SecondaryMap<RootId, Option<(Space, TypeId)>>,
    is_variable: SecondaryMap<RootId, bool>,
    packed: FxHashMap<TypeId, TypeId>,
    is_shader: bool,
}

/// `ty` with each pointer as its bits: an `i32`, or an offset and a tag.
pub fn packed(types: &mut Types, known: &mut FxHashMap<TypeId, TypeId>, ty: TypeId) -> TypeId {
    if !types.has_pointers(ty) {
        return ty;
    }
    if let Some(&packed) = known.get(&ty) {
        return packed;
    }
    let words = types.data_layout.pointer_bits / 32;
    let packed = if types.is_pointer(ty) {
        types.vector(TypeId::I32, words)
    } else {
        types.map_members(ty, |types, member| packed(types, known, member.ty))
    };
    known.insert(ty, packed);
    packed
}

impl Solution {
    /// Every call in the module must be to a definition.
    pub fn solve(module: &Module, variable_pointers: bool) -> Result<Self> {
        let (storage, is_binding_array, inspected, typed, is_variable, packed) = Default::default();
        let is_shader = module.entries().iter().all(|&entry| !module.functions[entry].is_kernel());
        let (types, regions) = (module.types.clone(), Regions::solve(module)?);
        let mut solution =
            Self { types, regions, storage, is_binding_array, inspected, typed, is_variable, packed, is_shader };
        let (mut accesses, mut touches, mut spelled) = (Vec::new(), Vec::new(), Vec::new());
        for (function, body) in module.bodies() {
            for (id, inst) in body.code() {
                if let Some(access) = Access::of(module, body, (function, id)) {
                    let region = solution.regions.region(&solution.form(module, &access));
                    touches.extend(region.targets.iter().map(|&(object, start)| (object, (access, start))));
                    accesses.push(access);
                    let alternatives = touches.len().saturating_sub(accesses.len());
                    limits::within(alternatives, limits::ALTERNATIVES, "the number of choices between objects")
                        .map_err(|error| error.at(module, function, body, id).help("keep the objects in one array"))?;
                } else if let Op::Offset(offset) = &inst.op
                    && let Some(ty) = offset.spelled.and_then(|(source, _)| spelled_type(&module.types, source))
                    && module.types.as_struct(ty).is_some()
                    && let Some(form) = solution.regions.of_value(module, function, inst.args[0])
                    && solution.regions.region(&form).targets.len() <= MOST_SPELLED_OBJECTS
                {
                    for &(object, start) in &solution.regions.region(&form).targets {
                        let at = start.plus(form.shift());
                        spelled.push((
                            object,
                            Fact::new(ty, (function, id)).behind(at.constant, Strides::default().with(at.stride)),
                        ));
                    }
                }
            }
        }
        let count = solution.regions.objects.len();
        let (touches, spelled) =
            (Adjacency::new(count, touches.into_iter()), Adjacency::new(count, spelled.into_iter()));
        for object in solution.regions.objects.keys() {
            let storage = solution.choose(module, object, touches.of(object), spelled.of(object));
            solution.storage.push(storage);
            solution.is_binding_array[object] =
                matches!(solution.regions.objects[object], Object::Global(id) if module.globals[id].bindings.is_some());
        }
        solution.choose_encodings(module, &accesses, variable_pointers);
        Ok(solution)
    }

    fn packed(&mut self, ty: TypeId) -> TypeId {
        packed(&mut self.types, &mut self.packed, ty)
    }

    fn form(&self, module: &Module, access: &Access) -> Cow<'_, Form> {
        self.regions.of_value(module, access.site.0, access.pointer).expect("an access goes through a pointer")
    }
}
