//! What the analysis found, and how to ask about a value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;

use super::affine::{Form, FormId};
use super::region::{Object, ObjectId, Region};
use super::root::RootId;
use super::table::{RegionId, RegionTable};
use crate::Site;

/// A global or a function, and the root that points to its start.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) object: ObjectId,
    pub(super) start: RootId,
}

#[derive(Default)]
pub struct Regions {
    pub objects: PrimaryMap<ObjectId, Object>,
    pub regions: RegionTable,
    /// The first root of what each function returns, if that holds pointers.
    pub results: SecondaryMap<FuncId, PackedOption<RootId>>,
    /// A GEP whose form would have too many terms is a root itself. This is how it comes from the root before.
    pub long_offsets: FxHashMap<Site, Form>,
    pub callees: Callees,
    pub(super) forms: PrimaryMap<FormId, Form>,
    /// The form of each instruction, with all bodies end to end, and where each body starts.
    pub(super) inst_forms: Vec<PackedOption<FormId>>,
    pub(super) body_starts: SecondaryMap<FuncId, usize>,
    pub(super) symbols: FxHashMap<Object, Symbol>,
    /// How many pointers each aggregate type has.
    pub(super) pointer_counts: FxHashMap<TypeId, u32>,
}

impl Regions {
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

    pub fn region_id(&self, form: &Form) -> RegionId {
        self.regions.id(form.root)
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

/// Where an indirect call may go.
#[derive(Clone, Default)]
pub struct CallTargets {
    /// The functions that it calls.
    pub callees: Arc<[FuncId]>,
    /// Whether its pointer may also hold a function whose signature rules it out.
    pub has_misfits: bool,
}

#[derive(Default)]
pub struct Callees(pub(super) BTreeMap<Site, CallTargets>);

impl Callees {
    /// `None` for an instruction that is no indirect call.
    pub fn of(&self, call: Site) -> Option<&CallTargets> {
        self.0.get(&call)
    }
}

/// How C++'s and Rust's vtables are named.
pub(super) const VTABLE_PREFIXES: [&str; 3] = ["_ZTV", "_ZTC", "vtable."];

/// The functions that vtables hold.
pub(super) fn methods(module: &Module) -> FxHashSet<FuncId> {
    let is_vtable = |global: &Global| VTABLE_PREFIXES.iter().any(|prefix| global.name.starts_with(prefix));
    let mut found = FxHashSet::default();
    for table in module.globals.values().filter(|global| is_vtable(global)).filter_map(|global| global.initializer) {
        module.walk_constant(table, &mut |part| {
            if let Const::Function(function) = *part {
                found.insert(function);
            }
        });
    }
    found
}
