//! The typing rules of loads, stores and atomics.

use spv_infer_ir::*;

use super::Generator;
use crate::pointees::constraints::{Node, Priority, Rule};

/// A report takes so many lanes of a misaligned vector as members.
const MOST_LANES: u32 = 8;

/// x86's `long double` is imported as an integer of this width.
const X87_BITS: u64 = 80;

enum AccessStrength {
    /// It is an integer that spans several members.
    None,
    /// It may stand for several members, or for one of another type.
    Weak,
    Full,
}

impl Generator<'_> {
    pub(super) fn find_copies(&mut self, body: &Body) {
        let is_store = |inst: &Inst| matches!(inst.op, Op::Store { .. });
        let stored = body.code().filter(|(_, inst)| is_store(inst)).filter_map(|(_, it)| it.stored_value()?.as_inst());
        self.only_stored.extend(stored);
        for (_, inst) in body.code().filter(|(_, inst)| !is_store(inst)) {
            for operand in inst.args.iter().filter_map(|arg| arg.as_inst()) {
                self.only_stored.remove(operand);
            }
        }
        self.tagged.extend(body.hints.iter().filter(|hint| hint.source == HintSource::Tbaa).map(|hint| hint.cause));
    }

    /// An optimiser turns a small `memcpy` or `memset` into the access of an integer, whatever the bytes are.
    fn only_moves_bytes(&self, body: &Body, id: InstId) -> bool {
        let is_moved = |id: InstId| matches!(body[id].op, Op::Load { .. }) && self.only_stored.contains(id);
        let is_integer = matches!(accessed_type(self.module, body, &body[id]), TypeId::I16 | TypeId::I32 | TypeId::I64);
        let stores_bytes =
            |value: Value| value.as_inst().is_some_and(is_moved) || self.module.as_bits(value) == Some(0);
        // A tag that names a member survives only if the access is of that member alone.
        let may_be_bytes = self.is_for_report && is_integer && !self.tagged.contains(id);
        may_be_bytes && (is_moved(id) || body[id].stored_value().is_some_and(stores_bytes))
    }

    /// How far an access shows the type of what it moves.
    fn strength_of(&self, body: &Body, id: InstId, ty: TypeId) -> AccessStrength {
        let types = &self.module.types;
        let inst = &body[id];
        let align_of = |access: &Inst| u64::from(access.access_align(types, ty));
        // An optimiser makes one vector, or one wide integer, of several members. It cannot raise their alignment.
        // No target aligns an integer to more than 16.
        let most_align = if self.module.has_default_layout { 4 } else { 16 };
        let natural_align = if self.is_for_report { types.align(ty).min(most_align) } else { types.align(ty) };
        let is_misaligned = align_of(inst) < natural_align;
        let is_integer = matches!(types[ty], Type::Int(_));
        if !self.is_for_report || !is_integer {
            let is_merged = types.is_vector(ty) || is_misaligned && is_integer;
            return if is_merged { AccessStrength::Weak } else { AccessStrength::Full };
        }
        let moves_bytes = self.only_moves_bytes(body, id);
        let source = inst.stored_value().and_then(|value| body.definition(value)).filter(|_| moves_bytes);
        let has_odd_width = types.size(ty) != types.store_size(ty) && types.bits(ty) != X87_BITS;
        // A packed struct's member has an alignment of 1, and is computed with.
        let is_of_several = has_odd_width
            || is_misaligned && (moves_bytes || align_of(inst) > 1)
            || source.is_some_and(|load| align_of(load) < natural_align);
        // clang moves an atomic pointer as an integer.
        let may_be_pointer =
            matches!(inst.op, Op::Atomic(AtomicOp::Load | AtomicOp::Store, ..)) && ty == types.size_t();
        if is_of_several {
            AccessStrength::None
        } else if is_misaligned || moves_bytes || may_be_pointer {
            AccessStrength::Weak
        } else {
            AccessStrength::Full
        }
    }

    pub(super) fn access(&mut self, body: &Body, id: InstId, address: Value, stored: &[Value], loaded: Option<Node>) {
        let Some(pointer) = self.operand(address) else { return };
        let inst = &body[id];
        let types = &self.module.types;
        let ty = accessed_type(self.module, body, inst);
        if let Some(load) = stored.first().and_then(|&value| body.definition(value))
            && self.only_moves_bytes(body, id)
            && let Some(source) = self.operand(load.pointer())
        {
            self.constrain(Priority::Normal, Rule::Copy(source, pointer, types.size(ty) as u32));
        }
        let priority = match self.strength_of(body, id, ty) {
            AccessStrength::None => return,
            AccessStrength::Weak => Priority::Weak,
            AccessStrength::Full => Priority::Normal,
        };
        let lane = types.lane(ty);
        let is_misaligned = u64::from(inst.access_align(types, ty)) < types.align(ty);
        let has_whole_lanes = is_misaligned && !types.has_pointers(ty) && types.bits(lane) == 8 * types.size(lane);
        let held = self.spelled(if has_whole_lanes { lane } else { ty });
        self.constrain(priority, Rule::Access { pointer, held });
        if self.is_for_report && has_whole_lanes && types.size(lane) > 1 {
            for index in 0..types.lanes(ty).min(MOST_LANES) {
                let offset = i64::from(index) * types.size(lane) as i64;
                self.constrain(Priority::Weak, Rule::Member { holder: pointer, offset, member: held, name: None });
            }
        }
        if !types.has_pointers(ty) {
            return;
        }
        let contents = self.contents(held);
        if let Some(to) = loaded {
            // Unoptimised code loads a variable at each of its uses, and all of those are evidence for one type.
            let is_variable =
                matches!(body.definition(address), Some(&Inst { op: Op::Alloca { ty: it, .. }, .. }) if it == ty);
            let priority = if is_variable { Priority::Declared } else { Priority::Normal };
            self.constrain(priority, Rule::Flow { from: contents, to });
        }
        for &value in stored {
            self.flow_from(value, Some(contents));
        }
    }
}
