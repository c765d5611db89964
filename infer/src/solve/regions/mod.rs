//! Finds the objects that each pointer may point into. Unlike pointees, regions must be sound.
//!
//! Each pointer is a `Form`: an offset from a root, which is a pointer that no GEP computes. Regions are solved for
//! the roots, by inclusion (`propagate`), and through memory by offset (`memory`).

mod aggregates;
mod effects;
mod integers;
mod memory;
mod propagate;
mod ranges;
mod region;
mod walk;

use std::borrow::Cow;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Site, gcd};
use crate::Result;
use crate::ir::*;
pub use ranges::Range;
pub use region::{Congruence, Object, ObjectId, Region};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RootId(u32);
entity_impl!(RootId, "root");

impl RootId {
    const UNDEFINED: Self = Self(0);
    const NULL: Self = Self(1);
    /// Gathers the objects whose addresses become integers.
    const EXPOSED: Self = Self(2);
    /// What an integer may point to: any exposed object, anywhere.
    const ROUND_TRIP: Self = Self(3);
    /// The same, or a device address.
    const FORGED: Self = Self(4);
    const HOST: Self = Self(5);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FormId(u32);
entity_impl!(FormId, "form");

/// `base + constant + Σ index × stride`. A value that only holds pointers has a form too, with no offset.
#[derive(Clone, Debug)]
pub struct Form {
    pub base: Value,
    pub root: RootId,
    pub constant: i64,
    pub terms: SmallVec<[Term; 1]>,
    /// Whether a step on the way was not `inbounds`.
    pub may_wrap: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub index: Value,
    pub stride: i64,
    pub range: Option<Range>,
}

impl Form {
    fn at(base: Value, root: RootId) -> Self {
        Self { base, root, constant: 0, terms: SmallVec::new(), may_wrap: false }
    }

    pub fn is_root(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }

    pub fn shift(&self) -> Congruence {
        Congruence::new(self.constant, self.terms.iter().fold(0, |all, term| gcd(all, term.stride.unsigned_abs())))
    }
}

#[derive(Default)]
pub struct Regions {
    pub objects: PrimaryMap<ObjectId, Object>,
    pub regions: PrimaryMap<RootId, Region>,
    forms: PrimaryMap<FormId, Form>,
    /// The forms of all bodies' instructions, end to end, and where each body's start.
    values: Vec<PackedOption<FormId>>,
    first_values: SecondaryMap<FuncId, usize>,
    pub results: SecondaryMap<FuncId, PackedOption<RootId>>,
    /// The objects that constants name, and the roots that point to their starts.
    named: FxHashMap<Object, (ObjectId, RootId)>,
    /// An offset with too many terms is a root itself. This is how it comes from the root before.
    pub long_offsets: FxHashMap<Site, Form>,
}

impl Regions {
    pub fn solve(module: &Module) -> Result<Self> {
        let mut solver = propagate::Solver::new(module);
        solver.walk();
        solver.finish()
    }

    #[inline]
    pub fn of_inst(&self, (function, inst): Site) -> Option<&Form> {
        Some(&self.forms[self.values.get(self.first_values[function] + inst.index())?.expand()?])
    }

    /// `None` for a value that holds no pointer. The value must be one that the solver saw.
    pub fn of_value(&self, module: &Module, function: FuncId, value: Value) -> Option<Cow<'_, Form>> {
        let Some(constant) = value.as_const() else {
            return self.of_inst((function, value.as_inst()?)).map(Cow::Borrowed);
        };
        let root = match module.consts[constant] {
            _ if !module.types.has_pointers(module.consts.ty(constant)) => return None,
            Const::Global(global) => self.named[&Object::Global(global)].1,
            Const::Function(function) => self.named[&Object::Function(function)].1,
            Const::Undef => RootId::UNDEFINED,
            _ => RootId::NULL,
        };
        Some(Cow::Owned(Form::at(value, root)))
    }

    /// The regions of the module's own pointers.
    pub fn of_module(&self) -> impl Iterator<Item = &Region> {
        self.regions.values().skip(RootId::HOST.index() + 1)
    }

    pub fn region(&self, form: &Form) -> &Region {
        &self.regions[form.root]
    }

    /// The id of a global or a function.
    pub fn object(&self, named: Object) -> Option<ObjectId> {
        self.named.get(&named).map(|ids| ids.0)
    }
}

/// Whether a call with these arguments and this result can be a call to `callee`.
pub fn fits_call(module: &Module, body: &Body, call: &Inst, callee: FuncId) -> bool {
    let callee = &module.functions[callee];
    callee.result == call.ty
        && callee.params.iter().map(|param| param.ty).eq(call.args[1..].iter().map(|&arg| module.type_of(body, arg)))
}
