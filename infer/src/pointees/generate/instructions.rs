//! The typing rule of each instruction, apart from GEPs and calls.

use spv_infer_ir::*;

use super::Generator;
use crate::pointees::constraints::{Node, Priority, Rule};
use crate::pointees::terms::is_mere_bytes;

impl Generator<'_> {
    /// Gives a result its variable, which is bound if the instruction declares a type.
    pub(super) fn define(&mut self, id: InstId, inst: &Inst) {
        let types = &self.module.types;
        let declared = match &inst.op {
            _ if !types.is_pointer(inst.ty) => Some(inst.ty),
            &Op::Alloca { ty, .. } if is_mere_bytes(types, ty) => {
                // Its variable stands for what it holds, which only its uses can tell.
                let var = self.terms.table.unbound();
                let node = self.bind_value(id, var);
                return self.constraints.byte_objects.push((node, ty));
            }
            &Op::Alloca { ty, .. } | &Op::View(ty) => Some(ty),
            Op::Offset(offset) => self.spelled_types(id, offset).map(|spelled| spelled.reached),
            _ => None,
        };
        let var = match declared {
            Some(ty) => self.terms.of(types, ty),
            None => self.terms.table.unbound(),
        };
        self.bind_value(id, var);
    }

    pub(super) fn instruction(&mut self, body: &Body, id: InstId) {
        let module = self.module;
        let inst = &body[id];
        let types = &module.types;
        let result = self.constraints.node_of(id);
        match (&inst.op, &inst.args[..]) {
            (Op::Load { .. } | Op::Store { .. } | Op::Atomic(..), [pointer, stored @ ..]) => {
                self.access(body, inst, *pointer, stored, result);
            }
            (Op::View(_), &[pointer]) => {
                if let (Some(pointer), Some(held)) = (self.operand(pointer), result) {
                    self.constrain(Priority::Normal, Rule::Access { pointer, held });
                }
            }
            (Op::ICmp(_) | Op::MemCopy { .. }, &[first, second, ..]) => {
                if let (Some(first), Some(second)) = (self.operand(first), self.operand(second)) {
                    self.constrain(Priority::Weak, Rule::Peers(first, second));
                }
            }
            (Op::Return, &[value]) => self.flow_from(value, self.constraints.result),
            (Op::Cast(CastOp::IntToPtr), &[integer]) => {
                if let Some(Inst { op: Op::Cast(CastOp::PtrToInt), args, .. }) = body.definition(integer) {
                    self.flow_from(args[0], result);
                }
            }
            (Op::Phi(_) | Op::Select | Op::Shuffle(_) | Op::Binding | Op::Cast(_), operands) => {
                for &operand in operands {
                    self.flow_from(operand, result);
                }
            }
            (Op::Extract(path), &[composite]) => {
                let offset = types.member_at(module.type_of(body, composite), path).offset;
                self.extract(composite, offset, inst.ty, result);
            }
            (Op::ExtractLane, &[vector, _]) => self.extract(vector, 0, inst.ty, result),
            (Op::Insert(path), &[composite, value]) => {
                self.flow_from(composite, result);
                self.insert(result, types.member_at(inst.ty, path), value);
            }
            (Op::InsertLane, &[vector, lane, _]) => {
                self.flow_from(vector, result);
                self.insert(result, types.member(inst.ty, 0), lane);
            }
            (Op::Construct, values) => {
                for (member, &value) in types.members(inst.ty).zip(values) {
                    self.insert(result, member, value);
                }
            }
            _ => {}
        }
    }

    fn flow_from(&mut self, value: Value, to: Option<Node>) {
        let from = self.operand(value);
        self.flow(from, to);
    }

    fn access(&mut self, body: &Body, inst: &Inst, address: Value, stored: &[Value], loaded: Option<Node>) {
        let Some(pointer) = self.operand(address) else { return };
        let types = &self.module.types;
        let ty = stored.first().map_or(inst.ty, |&value| self.module.type_of(body, value));
        // An optimiser makes one vector, or one wide integer, of several members. It cannot raise their alignment.
        let is_misaligned = u64::from(inst.access_align(types, ty)) < types.align(ty);
        let is_merged = types.is_vector(ty) || is_misaligned && types.is_int(ty);
        let lane = types.lane(ty);
        let has_whole_lanes = is_misaligned && !types.has_pointers(ty) && types.bits(lane) == 8 * types.size(lane);
        let held = self.spelled(if has_whole_lanes { lane } else { ty });
        self.constrain(if is_merged { Priority::Weak } else { Priority::Normal }, Rule::Access { pointer, held });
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

    fn extract(&mut self, composite: Value, offset: u64, ty: TypeId, result: Option<Node>) {
        if let Some(holder) = self.operand(composite) {
            let contents = self.member(holder, offset, ty);
            self.flow(Some(contents), result);
        }
    }

    fn insert(&mut self, composite: Option<Node>, member: Member, value: Value) {
        if let (Some(holder), Some(from)) = (composite, self.operand(value)) {
            let contents = self.member(holder, member.offset, member.ty);
            self.flow(Some(from), Some(contents));
        }
    }
}
