//! Chooses what stands for a pointer where it passes through a phi, a select, a call or a return, and which variables
//! must move to module scope because another function reaches them.
//!
//! Whatever a root's region fixes need not be passed at run time:
//!
//! | Region | What is passed |
//! |---|---|
//! | `{@a + 8}` | nothing |
//! | `{@a + 8 + 16n}` | `n` |
//! | `{@a + 0, @b + 0}` | the object's tag |
//! | `{@a + 0}`, or null | the pointer's bits |
//!
//! Some roots can stay real, typed pointers. That is an optimistic analysis, which finds a greatest fixed point: each
//! root that could be typed starts out so, and is demoted if a use, or a neighbour that is not typed, rules it out.

use spv_infer_ir::*;

use super::Solution;
use super::access::Access;
use super::kinds::MemoryKind;
use super::plan::Planner;
use crate::adjacency::Adjacency;
use crate::regions::{Congruence, Form, Object, ObjectId, Regions, RootId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// The object's tag unless there is only one object, and how many strides the offset is unless it is exact.
    Parts { has_tag: bool, has_count: bool },
    /// The bits that the pointer has in memory.
    Packed,
    /// A typed pointer to a whole variable, or with variable pointers to an array's element.
    Typed { space: Space, pointee: TypeId },
}

/// A pointer that passes from one root to another, moved by `shift` on the way.
#[derive(Clone, Copy)]
struct PointerFlow {
    from: RootId,
    to: RootId,
    shift: Congruence,
}

/// A root that a typed pointer could stand for.
#[derive(Clone, Copy)]
struct EncodingCandidate {
    root: RootId,
    is_param: bool,
}

/// What the module does with its roots, apart from accesses.
#[derive(Default)]
struct RootUses {
    flows: Vec<PointerFlow>,
    candidates: Vec<EncodingCandidate>,
    /// The roots of allocas.
    variables: Vec<RootId>,
    /// Roots that are compared or packed, so that their tags and offsets must be known.
    inspected: Vec<RootId>,
}

impl Solution {
    pub fn encoding(&self, root: RootId) -> Encoding {
        let region = &self.regions.regions[root];
        if let Some((space, pointee)) = self.typed[root] {
            return Encoding::Typed { space, pointee };
        }
        // A number has no tag and no stride to count.
        if region.may_be_number() {
            return Encoding::Packed;
        }
        let has_tag = region.targets.len() > 1 || region.objects().any(|object| self.is_binding_array[object]);
        Encoding::Parts { has_tag, has_count: !region.offset().is_exact() }
    }

    pub(super) fn choose_encodings(&mut self, module: &mut Module, accesses: &[Access], variable_pointers: bool) {
        let uses = RootUses::collect(module, &self.regions);
        self.inspected.clone_from(&uses.inspected);
        for &root in &uses.variables {
            self.is_variable[root] = true;
        }
        for &candidate in &uses.candidates {
            self.typed[candidate.root] = self.pointer_type(&module.types, candidate, variable_pointers);
        }

        // A typed pointer has no tag and no offset to inspect.
        let mut demoted = uses.inspected;
        for access in accesses {
            if !self.suits_typed_pointer(module, access) {
                demoted.push(self.form(module, access).root);
            }
        }
        self.demote_mismatched(&module.types, &uses.flows, &mut demoted);
        let ends = uses.flows.iter().flat_map(|&flow| [(flow.from, flow), (flow.to, flow)]);
        let flows = Adjacency::new(self.regions.regions.root_count(), ends);
        loop {
            while let Some(root) = demoted.pop() {
                if self.typed[root].take().is_some() {
                    self.demote_mismatched(&module.types, flows.of(root), &mut demoted);
                }
            }
            let moved = self.variables_out_of_reach(module, accesses);
            if moved.is_empty() {
                return;
            }
            for object in moved {
                self.storage[object].memory = MemoryKind::Private;
            }
            // A typed pointer to one of those would now have the wrong storage class.
            for &EncodingCandidate { root, .. } in &uses.candidates {
                if self.regions.regions[root].objects().any(|it| self.storage[it].memory == MemoryKind::Private) {
                    demoted.push(root);
                }
            }
        }
    }

    /// The space and the pointee of a typed pointer that could reach all of a root's targets.
    fn pointer_type(
        &self,
        types: &Types,
        candidate: EncodingCandidate,
        variable_pointers: bool,
    ) -> Option<(Space, TypeId)> {
        let region = &self.regions.regions[candidate.root];
        if region.may_be_number() {
            return None;
        }
        // A function can share its calls only if it takes no pointer.
        if self.has_large_kernel && candidate.is_param && region.targets.len() == 1 {
            return None;
        }
        let type_for = |&(object, offset): &(ObjectId, Congruence)| {
            let storage = self.storage[object];
            let space = match storage.memory {
                // Plain SPIR-V can pass a whole variable to a function, and can do nothing else with a pointer.
                MemoryKind::Function if candidate.is_param && offset == Congruence::ZERO => {
                    return Some((Space::FUNCTION, storage.ty));
                }
                MemoryKind::Buffer(Space::STORAGE) if variable_pointers => Space::STORAGE,
                MemoryKind::Workgroup if variable_pointers => Space::WORKGROUP,
                _ => return None,
            };
            let (Type::Array(element, _) | Type::SpecArray(element, _)) = types[storage.ty] else { return None };
            // Passing nothing is better than passing a pointer.
            let is_constant = self.encoding(candidate.root) == Encoding::Parts { has_tag: false, has_count: false };
            let is_element = !self.is_binding_array[object] && counts_whole_elements(types, offset, element);
            (is_element && !is_constant).then_some((space, element))
        };
        let first = type_for(region.targets.first()?)?;
        region.targets.iter().all(|target| type_for(target) == Some(first)).then_some(first)
    }

    /// An access through a pointer to an element has only that element's type to plan with, and not the whole offset.
    fn suits_typed_pointer(&mut self, module: &mut Module, access: &Access) -> bool {
        let Some((space, pointee)) = self.typed[self.form(module, access).root] else { return true };
        if space == Space::FUNCTION {
            return true;
        }
        let storage = module.types.array(pointee, 0);
        let ty = self.packed(&mut module.types, access.ty);
        let form = self.form(module, access);
        let (offset, realigned) = self.byte_offset(&form, Congruence::ZERO, access.align, MemoryKind::Buffer(space));
        let planner = Planner { types: &module.types, storage, is_relative: true };
        realigned.is_none() && planner.plan(&offset, ty).is_some()
    }

    fn demote_mismatched(&self, types: &Types, flows: &[PointerFlow], demoted: &mut Vec<RootId>) {
        for flow in flows {
            if !self.can_convert(types, flow) {
                demoted.extend([flow.from, flow.to]);
            }
        }
    }

    /// Whether the encoding at the end of a flow can be made from that at its start.
    fn can_convert(&self, types: &Types, &PointerFlow { from, to, shift }: &PointerFlow) -> bool {
        match (self.typed[from], self.typed[to]) {
            (None, None) => true,
            // A typed pointer has no tag or offset to give.
            (Some(_), None) => false,
            (None, Some((Space::FUNCTION, _))) => self.is_variable[from] && shift == Congruence::ZERO,
            // An access chain into a known object makes one.
            (None, Some(_)) => self.regions.regions[from].targets.len() == 1,
            (Some(source), Some(sink @ (Space::FUNCTION, _))) => source == sink && shift == Congruence::ZERO,
            (Some(source), Some(sink @ (_, element))) => source == sink && counts_whole_elements(types, shift, element),
        }
    }

    /// The variables that a function accesses without having either their alloca or a typed pointer to them. Moving
    /// one to module scope is sound because no function is recursive.
    fn variables_out_of_reach(&self, module: &Module, accesses: &[Access]) -> Vec<ObjectId> {
        let mut found = Vec::new();
        for access in accesses {
            let (function, _) = access.site;
            let root = self.form(module, access).root;
            if self.typed[root].is_some() {
                continue;
            }
            for object in self.regions.regions[root].objects() {
                if self.storage[object].memory == MemoryKind::Function && !self.declares(module, function, object) {
                    found.push(object);
                }
            }
        }
        found
    }

    /// Whether `function` has the alloca of `object`. The copies of a helper have theirs under the same id.
    fn declares(&self, module: &Module, function: FuncId, object: ObjectId) -> bool {
        let Object::Variable((_, alloca)) = self.regions.objects[object] else { return false };
        if !matches!(module.body(function).insts.get(alloca), Some(Inst { op: Op::Alloca { .. }, .. })) {
            return false;
        }
        let form = self.regions.of_inst((function, alloca));
        form.is_some_and(|form| self.regions.region(form).objects().next() == Some(object))
    }
}

fn counts_whole_elements(types: &Types, offset: Congruence, element: TypeId) -> bool {
    let size = types.size(element).max(1);
    offset.stride.is_multiple_of(size) && offset.constant % size as i64 == 0
}

impl RootUses {
    fn collect(module: &Module, regions: &Regions) -> Self {
        let mut uses = Self::default();
        for (function, body) in module.bodies() {
            uses.add_function(module, regions, function, body);
        }
        uses
    }

    fn add_flow(&mut self, from: Option<&Form>, to: Option<RootId>) {
        if let (Some(from), Some(to)) = (from, to) {
            self.flows.push(PointerFlow { from: from.root, to, shift: from.shift() });
        }
    }

    fn add_function(&mut self, module: &Module, regions: &Regions, function: FuncId, body: &Body) {
        let form = |value| regions.of_value(module, function, value);
        let returns_pointer = module.types.is_pointer(module.functions[function].result);
        let result = if returns_pointer { regions.results[function].expand() } else { None };
        self.candidates.extend(result.map(|root| EncodingCandidate { root, is_param: false }));
        for (id, inst) in body.values() {
            // The instruction's own root, if it is a lone pointer and not an offset from another.
            let own = match regions.of_inst((function, id)) {
                Some(form) if form.base == id.into() && module.types.is_pointer(inst.ty) => Some(form.root),
                _ => None,
            };
            match &inst.op {
                Op::Alloca { .. } => self.variables.extend(own),
                Op::Param | Op::Phi(_) | Op::Select => {
                    for &arg in &inst.args {
                        self.add_flow(form(arg).as_deref(), own);
                    }
                    self.candidates.extend(own.map(|root| EncodingCandidate { root, is_param: inst.op == Op::Param }));
                }
                Op::Offset(_) => self.add_flow(regions.long_offsets.get(&(function, id)), own),
                Op::Return => {
                    for &arg in &inst.args {
                        self.add_flow(form(arg).as_deref(), result);
                    }
                }
                Op::Call(callee) => {
                    for (&arg, &param) in inst.args.iter().zip(&module.body(*callee).params) {
                        if module.types.is_pointer(module.type_of(body, arg)) {
                            let param_root = regions.of_inst((*callee, param)).map(|form| form.root);
                            self.add_flow(form(arg).as_deref(), param_root);
                        }
                    }
                }
                Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_) => {}
                op => {
                    // An access goes through its first argument. Any other pointer is used as a value.
                    let values = if op.is_access() { &inst.args[1..] } else { &inst.args[..] };
                    self.inspected.extend(values.iter().filter_map(|&value| Some(form(value)?.root)));
                }
            }
        }
    }
}
