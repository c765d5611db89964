//! Decides what travels in place of a pointer through a phi, a select, a call or a return, and which variables must
//! move to module scope because another function reaches them.

use super::access::Access;
use super::plan::Planner;
use super::{MemoryKind, Solution};
use crate::ir::*;
use crate::solve::adjacency::Adjacency;
use crate::solve::regions::{Congruence, Form, Object, ObjectId, RootId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// The object's tag unless there is only one object, and how many strides the offset is unless it is exact.
    Parts { has_tag: bool, has_count: bool },
    /// The bits that the pointer has in memory.
    Packed,
    /// A typed pointer to a whole variable, or with variable pointers to an array's element.
    Typed { space: Space, pointee: TypeId },
}

/// What the module does with its roots, apart from accesses.
#[derive(Default)]
struct Uses {
    /// From, to, and how far the pointer moves on the way.
    flows: Vec<(RootId, RootId, Congruence)>,
    /// Roots that a typed pointer could stand for, with whether each is a parameter.
    candidates: Vec<(RootId, bool)>,
    /// Roots that are compared or packed, so that their tags and offsets must be known.
    inspected: Vec<RootId>,
}

impl Solution {
    pub fn encoding(&self, root: RootId) -> Encoding {
        let region = &self.regions.regions[root];
        match self.typed[root] {
            Some((space, pointee)) => Encoding::Typed { space, pointee },
            None if region.is_plain => Encoding::Packed,
            None => {
                let has_tag = region.targets.len() > 1 || region.objects().any(|object| self.is_binding_array[object]);
                Encoding::Parts { has_tag, has_count: region.offset().stride != 0 }
            }
        }
    }

    pub(super) fn choose_encodings(&mut self, module: &Module, accesses: &[Access], variable_pointers: bool) {
        let uses = self.uses(module);
        for &(root, is_param) in &uses.candidates {
            self.typed[root] = self.typed_form(root, is_param, variable_pointers);
        }
        let mut dropped = uses.inspected.clone();
        for access in accesses {
            let root = self.form(module, access).root;
            if let Some((space, pointee)) = self.typed[root].filter(|typed| typed.0 != Space::FUNCTION) {
                let (storage, ty) = (self.types.array(pointee, 0), self.packed(access.ty));
                let (place, realigned) = self.place(
                    &self.form(module, access),
                    Congruence::default(),
                    access.align,
                    MemoryKind::Buffer(space),
                );
                let plan = Planner { types: &self.types, storage, is_relative: true }.plan(&place, ty);
                dropped.extend((plan.is_none() || realigned.is_some()).then_some(root));
            }
        }
        dropped.extend(
            uses.flows
                .iter()
                .filter(|&&(from, to, shift)| !self.converts(from, to, shift))
                .flat_map(|flow| [flow.0, flow.1]),
        );
        let count = self.regions.regions.len();
        let ends =
            uses.flows.iter().flat_map(|&(from, to, shift)| [(from, (from, to, shift)), (to, (from, to, shift))]);
        let flows = Adjacency::new(count, ends);
        loop {
            while let Some(root) = dropped.pop() {
                if self.typed[root].take().is_some() {
                    dropped.extend(
                        flows
                            .of(root)
                            .iter()
                            .filter(|&&(from, to, shift)| !self.converts(from, to, shift))
                            .flat_map(|flow| [flow.0, flow.1]),
                    );
                }
            }
            if !self.promote_variables(module, accesses) {
                return;
            }
            let is_promoted = |root: RootId| {
                self.regions.regions[root].objects().any(|object| self.storage[object].memory == MemoryKind::Private)
            };
            dropped.extend(uses.candidates.iter().map(|candidate| candidate.0).filter(|&root| is_promoted(root)));
        }
    }

    fn typed_form(&self, root: RootId, is_param: bool, variable_pointers: bool) -> Option<(Space, TypeId)> {
        let region = &self.regions.regions[root];
        let typed = |&(object, offset): &(ObjectId, Congruence)| {
            let storage = self.storage[object];
            let space = match storage.memory {
                MemoryKind::Function if is_param && offset == Congruence::default() => {
                    return Some((Space::FUNCTION, storage.ty));
                }
                MemoryKind::Buffer(Space::STORAGE) => Space::STORAGE,
                MemoryKind::Workgroup => Space::WORKGROUP,
                _ => return None,
            };
            let (Type::Array(element, _) | Type::SpecArray(element, _)) = self.types[storage.ty] else { return None };
            let travels = self.encoding(root) != Encoding::Parts { has_tag: false, has_count: false };
            (variable_pointers && travels && !self.is_binding_array[object] && self.is_multiple(offset, element))
                .then_some((space, element))
        };
        let first = typed(region.targets.first()?).filter(|_| !region.is_plain)?;
        region.targets.iter().all(|target| typed(target) == Some(first)).then_some(first)
    }

    fn is_multiple(&self, offset: Congruence, element: TypeId) -> bool {
        let size = self.types.size(element).max(1);
        offset.stride.is_multiple_of(size) && offset.constant % size as i64 == 0
    }

    /// Whether one root's encoding can be made from another's. A typed pointer has no tag or offset to give.
    fn converts(&self, from: RootId, to: RootId, shift: Congruence) -> bool {
        let targets = &self.regions.regions[from].targets;
        match (self.typed[from], self.typed[to]) {
            (source, None) => source.is_none(),
            (None, Some((Space::FUNCTION, _))) => self.is_variable[from] && shift == Congruence::default(),
            (None, Some(_)) => targets.len() == 1,
            (Some(source), Some(sink)) if sink.0 == Space::FUNCTION => source == sink && shift == Congruence::default(),
            (Some(source), Some(sink)) => source == sink && self.is_multiple(shift, sink.1),
        }
    }

    /// Gives whether any variable moved.
    fn promote_variables(&mut self, module: &Module, accesses: &[Access]) -> bool {
        let mut promoted = Vec::new();
        for access in accesses {
            let (function, root) = (access.site.0, self.form(module, access).root);
            for object in self.regions.regions[root].objects().filter(|_| self.typed[root].is_none()) {
                if let (Object::Variable((_, alloca)), MemoryKind::Function) =
                    (self.regions.objects[object], self.storage[object].memory)
                {
                    let here = module
                        .body(function)
                        .insts
                        .get(alloca)
                        .filter(|inst| matches!(inst.op, Op::Alloca { .. }))
                        .and_then(|_| self.regions.of_inst((function, alloca)));
                    promoted.extend(
                        here.is_none_or(|form| self.regions.region(form).targets[0].0 != object).then_some(object),
                    );
                }
            }
        }
        promoted.iter().for_each(|&object| self.storage[object].memory = MemoryKind::Private);
        !promoted.is_empty()
    }

    fn uses(&mut self, module: &Module) -> Uses {
        let (mut uses, regions) = (Uses::default(), &self.regions);
        for (function, body) in module.bodies() {
            let form = |value| regions.of_value(module, function, value);
            let is_pointer = |value| module.types.is_pointer(module.type_of(body, value));
            let result = regions.results[function]
                .expand()
                .filter(|_| module.types.is_pointer(module.functions[function].result));
            uses.candidates.extend(result.map(|root| (root, false)));
            for (id, inst) in body.values() {
                let own = regions
                    .of_inst((function, id))
                    .filter(|form| form.base == id.into() && is_pointer(id.into()))
                    .map(|form| form.root);
                let mut flow = |from: Option<&Form>, to: Option<RootId>| {
                    uses.flows.extend(from.zip(to).map(|(from, to)| (from.root, to, from.shift())))
                };
                match &inst.op {
                    Op::Alloca { .. } => own.into_iter().for_each(|root| self.is_variable[root] = true),
                    Op::Param | Op::Phi(_) | Op::Select => {
                        inst.args.iter().for_each(|&arg| flow(form(arg).as_deref(), own));
                        uses.candidates.extend(own.map(|root| (root, inst.op == Op::Param)));
                    }
                    Op::Offset(_) => flow(regions.long_offsets.get(&(function, id)), own),
                    Op::Return => inst.args.iter().for_each(|&arg| flow(form(arg).as_deref(), result)),
                    Op::Call(callee) => {
                        for (&arg, &param) in
                            inst.args.iter().zip(&module.body(*callee).params).filter(|(arg, _)| is_pointer(**arg))
                        {
                            flow(form(arg).as_deref(), regions.of_inst((*callee, param)).map(|form| form.root));
                        }
                    }
                    Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_) => {}
                    op => {
                        let addresses = usize::from(matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Atomic(..)));
                        uses.inspected.extend(inst.args[addresses..].iter().filter_map(|&arg| Some(form(arg)?.root)));
                    }
                }
            }
        }
        self.inspected.clone_from(&uses.inspected);
        uses
    }
}
