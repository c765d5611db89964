//! The answers for logical addressing, where a pointer is an object and an offset: each object's storage type, and
//! each pointer's encoding. None of them is a fallback.
//!
//! | File | Answers |
//! |---|---|
//! | `access` | at which offset in its object each load or store is |
//! | `pools` | which objects become parts of one |
//! | `shapes` | which accesses are planned alike |
//! | `plan` | which access chain, bitcasts and shifts serve one access from one storage type |
//! | `choose` | which storage type each object gets |
//! | `aliases` | which accesses go through another variable on the same memory, of their own type |
//! | `encodings` | what stands for each pointer at run time |

mod access;
mod aliases;
mod choose;
mod encodings;
mod freedoms;
mod kinds;
mod offsets;
mod plan;
mod pools;
mod shapes;

use std::borrow::Cow;

pub use access::Access;
use access::ObjectAccess;
use cranelift_entity::{PrimaryMap, SecondaryMap};
pub use encodings::Encoding;
pub use freedoms::Freedoms;
pub use kinds::{MemoryKind, Storage};
pub use offsets::Realigned;
pub use plan::{Bounds, ByteOffset, Plan, Planner, Step, is_unbounded};
use rustc_hash::FxHashMap;
pub use shapes::Shape;
use spv_infer_ir::edit::inline::has_large_kernel;
use spv_infer_ir::*;

use crate::adjacency::Adjacency;
use crate::regions::{Congruence, Form, Object, ObjectId, Region, Regions, RootId};
use crate::{Misalignments, Pointees, Site};

pub struct Solution {
    pub regions: Regions,
    pub storage: PrimaryMap<ObjectId, Storage>,
    pub is_binding_array: SecondaryMap<ObjectId, bool>,
    /// Whether any store or atomic may reach it.
    pub is_written: SecondaryMap<ObjectId, bool>,
    /// The types of its aliases, each an array.
    pub aliases: SecondaryMap<ObjectId, Vec<TypeId>>,
    /// The alias by which a representative access reaches an object, unless it does so by the storage type.
    pub alias_of: FxHashMap<(Site, ObjectId), TypeId>,
    representatives: FxHashMap<Site, Site>,
    /// The roots that are compared or packed.
    pub inspected: Vec<RootId>,
    is_pool: SecondaryMap<ObjectId, bool>,
    /// Such an object is part of a pool, and has no memory of its own.
    pub is_pooled: SecondaryMap<ObjectId, bool>,
    typed: SecondaryMap<RootId, Option<(Space, TypeId)>>,
    is_variable: SecondaryMap<RootId, bool>,
    packed: FxHashMap<TypeId, TypeId>,
    is_shader: bool,
    has_large_kernel: bool,
    freedoms: Freedoms,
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
    /// Adds the types of the answers to the module, and lowers the alignments that it cannot prove. Every call in it must be to a definition.
    pub fn solve(module: &mut Module, pointees: &Pointees, freedoms: Freedoms) -> Result<Self> {
        let mut solution = Self {
            regions: Regions::take(module)?,
            storage: PrimaryMap::new(),
            is_binding_array: SecondaryMap::new(),
            is_written: SecondaryMap::new(),
            aliases: SecondaryMap::new(),
            alias_of: FxHashMap::default(),
            representatives: FxHashMap::default(),
            inspected: Vec::new(),
            is_pool: SecondaryMap::new(),
            is_pooled: SecondaryMap::new(),
            typed: SecondaryMap::new(),
            is_variable: SecondaryMap::new(),
            packed: FxHashMap::default(),
            is_shader: module.entries().iter().all(|&entry| !module.functions[entry].is_kernel()),
            has_large_kernel: has_large_kernel(module),
            freedoms,
        };
        Misalignments::find(module).lower_claims(module, &solution.regions);
        let accesses = Access::all(module);
        solution.make_pools(module, &accesses);
        let representatives = solution.choose_representatives(module, &accesses);
        let by_object = solution.by_object(module, &representatives)?;
        for object in solution.regions.objects.keys() {
            let storage = solution.choose(module, pointees, object, by_object.of(object));
            solution.storage.push(storage);
            solution.is_written[object] = by_object.of(object).iter().any(|it| it.access.writes);
            solution.is_binding_array[object] =
                matches!(solution.regions.objects[object], Object::Global(id) if module.globals[id].bindings.is_some());
        }
        solution.choose_encodings(module, &accesses, freedoms.variable_pointers);
        solution.choose_aliases(module, &by_object);
        Ok(solution)
    }

    /// The one variable that a pointer is certain to be in, if there is one, and its offsets there.
    pub fn only_target(&self, region: &Region) -> Option<(ObjectId, Congruence)> {
        let [target @ (object, _)] = region.targets[..] else { return None };
        (!region.may_be_number() && !self.is_binding_array[object]).then_some(target)
    }

    /// For each object, the accesses that may reach it.
    fn by_object(&self, module: &Module, accesses: &[Access]) -> Result<Adjacency<ObjectId, ObjectAccess>> {
        let mut by_object = Vec::new();
        for (&access, count) in accesses.iter().zip(1..) {
            for &(object, start) in &self.regions.region(&self.form(module, &access)).targets {
                by_object.push((object, ObjectAccess { access, start }));
            }
            // An access that may reach several objects becomes a switch, with an arm for each.
            let alternatives = by_object.len().saturating_sub(count);
            let (function, id) = access.site;
            limits::within(alternatives, limits::ALTERNATIVES, "the number of choices between objects").map_err(
                |error| error.at(module, function, module.body(function), id).help("keep the objects in one array"),
            )?;
        }
        Ok(Adjacency::new(self.regions.objects.len(), by_object.iter().copied()))
    }

    fn packed(&mut self, types: &mut Types, ty: TypeId) -> TypeId {
        packed(types, &mut self.packed, ty)
    }

    fn form(&self, module: &Module, access: &Access) -> Cow<'_, Form> {
        self.regions.of_value(module, access.site.0, access.pointer).expect("an access goes through a pointer")
    }
}
