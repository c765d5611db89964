//! Finds the objects that each pointer may point into, by Andersen's inclusion-based points-to analysis.
//!
//! ```text
//! %p = select i1 %c, ptr @a, ptr @b              {@a + 0, @b + 0}
//! %q = getelementptr [4 x i32], ptr %p, i64 %i   {@a + 16n, @b + 16n}
//! %r = getelementptr i8, ptr @a, i64 4           {@a + 4}: `@a` and `@b` meet in `%p`, and still stay apart
//! ```
//!
//! A pointee need only be a good choice, but a [`Region`] must be sound: code is generated for its objects alone.
//! The analysis is insensitive to control flow and to calling context, and sensitive to offsets.
//!
//! 1. `forms` writes each pointer as an offset from a *root*, a pointer that no GEP computes. Only roots are solved
//!    for, so a GEP costs nothing later.
//! 2. `constraints` and `effects` state how each root's region includes others, directly and through memory.
//! 3. `propagate` grows the regions with a worklist until all constraints hold. As a pointer gains objects, `memory`
//!    connects the loads through it to the stores that they may see, and `callees` the calls through it to their functions.
//!
//! Integers have no regions. An object whose address may become an integer is *exposed*, and a pointer that is made
//! from an integer may point anywhere in any exposed object. `outside` finds the pointers that may lead
//! elsewhere.
//!
//! Soundness rests on one rule: whatever is not understood moves up the lattice of `region`. Its pointers are exposed,
//! and what it gives is unknown. It also assumes that the program has no undefined behaviour, and that an offset which
//! ends up inside its object did not wrap on the way.

mod aggregates;
mod callees;
mod congruence;
mod constraints;
mod effects;
mod forms;
mod integers;
mod interval;
mod memory;
mod outside;
mod pooling;
mod propagate;
mod ranges;
mod region;
mod spans;
#[cfg(test)]
mod tests;
mod users;

use std::borrow::Cow;
use std::sync::Arc;

pub use callees::Callees;
pub use congruence::Congruence;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use forms::FormId;
pub use forms::{Form, Term};
pub use interval::Interval;
pub use pooling::Place;
pub use region::{Object, ObjectId, Provenance, Region};
use rustc_hash::FxHashMap;
use spv_infer_ir::{Const, FuncId, GlobalId, Module, Result, TypeId, Value};

use crate::Site;

/// A variable of the analysis, whose value is a region. Most stand for a root pointer of the module, and the rest for
/// what some bytes of memory hold, or for one of the constants below.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RootId(u32);
entity_impl!(RootId, "root");

impl RootId {
    /// `undef`, which points nowhere.
    const UNDEFINED: Self = Self(0);
    /// Null, or another constant number.
    const NUMBER: Self = Self(1);
    /// Gathers the exposed objects.
    const EXPOSED: Self = Self(2);
    /// An address of ours that has been an integer: anywhere in any exposed object.
    const ROUND_TRIP: Self = Self(3);
    /// A pointer of which nothing is known: anywhere in any exposed object, or outside the module's objects.
    const UNKNOWN: Self = Self(4);
    const BUILT_IN_COUNT: usize = 5;

    fn is_built_in(self) -> bool {
        self.index() < Self::BUILT_IN_COUNT
    }
}

/// A global or a function, and the root that points to its start.
#[derive(Clone, Copy)]
struct Symbol {
    object: ObjectId,
    start: RootId,
}

#[derive(Default)]
pub struct Regions {
    pub objects: PrimaryMap<ObjectId, Object>,
    pub regions: PrimaryMap<RootId, Region>,
    /// The first root of what each function returns, if that holds pointers.
    pub results: SecondaryMap<FuncId, PackedOption<RootId>>,
    /// A GEP whose form would have too many terms is a root itself. This is how it comes from the root before.
    pub long_offsets: FxHashMap<Site, Form>,
    pub callees: Callees,
    forms: PrimaryMap<FormId, Form>,
    /// The form of each instruction, with all bodies end to end, and where each body starts.
    inst_forms: Vec<PackedOption<FormId>>,
    body_starts: SecondaryMap<FuncId, usize>,
    symbols: FxHashMap<Object, Symbol>,
    /// How many pointers each aggregate type has.
    pointer_counts: FxHashMap<TypeId, u32>,
}

impl Regions {
    pub fn of(module: &Module) -> Result<Arc<Self>> {
        module.analysis(Self::solve)
    }

    /// For a caller that adds to them.
    pub(crate) fn take(module: &Module) -> Result<Self> {
        module.take_analysis(Self::solve)
    }

    fn solve(module: &Module) -> Result<Self> {
        let mut solver = propagate::Solver::new(module);
        let users = users::of_functions(module);
        solver.assign_forms(&users);
        solver.add_constraints(&users);
        solver.finish()
    }

    /// `None` for an instruction whose result holds no pointer.
    #[inline]
    pub fn of_inst(&self, (function, inst): Site) -> Option<&Form> {
        let form = self.inst_forms.get(self.body_starts[function] + inst.index())?.expand()?;
        Some(&self.forms[form])
    }

    /// `None` for a value that holds no pointer. The value must be one that the solver saw.
    pub fn of_value(&self, module: &Module, function: FuncId, value: Value) -> Option<Cow<'_, Form>> {
        let Some(constant) = value.as_const() else {
            return self.of_inst((function, value.as_inst()?)).map(Cow::Borrowed);
        };
        if !module.types.has_pointers(module.consts.ty(constant)) {
            return None;
        }
        let root = match module.consts[constant] {
            Const::Global(global) => self.symbols[&Object::Global(global)].start,
            Const::Function(function) => self.symbols[&Object::Function(function)].start,
            Const::Undef => RootId::UNDEFINED,
            // Import spells out every other constant that holds an address as instructions.
            _ => RootId::NUMBER,
        };
        Some(Cow::Owned(Form::of_root(value, root)))
    }

    /// The regions of the module's own pointers.
    pub fn of_module(&self) -> impl Iterator<Item = &Region> {
        self.regions.values().skip(RootId::BUILT_IN_COUNT)
    }

    /// The region of a form's root. The form's own offset is not in it.
    pub fn region(&self, form: &Form) -> &Region {
        &self.regions[form.root]
    }

    /// The objects whose addresses may become integers.
    pub fn exposed(&self) -> &Region {
        &self.regions[RootId::EXPOSED]
    }

    /// The variable of an object that is a kernel's argument on Vulkan.
    pub fn bound_argument(&self, module: &Module, object: ObjectId) -> Option<GlobalId> {
        let Object::Global(id) = self.objects[object] else { return None };
        module.globals[id].kernel.map(|_| id)
    }

    /// The id of a global, or of a function whose address is taken.
    pub fn object(&self, named: Object) -> Option<ObjectId> {
        self.symbols.get(&named).map(|symbol| symbol.object)
    }
}
