//! The typing rule of each instruction, apart from GEPs, accesses and calls.

use spv_infer_ir::*;

use super::Generator;
use super::addresses::Spelled;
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
                let var =
                    self.terms.of_size(if self.is_for_report && inst.args.is_empty() { types.size(ty) } else { 0 });
                let node = self.bind_value(id, var);
                return self.constraints.byte_objects.push((node, ty));
            }
            &Op::Alloca { ty, .. } | &Op::View(ty) => Some(ty),
            Op::Offset(_) if self.in_debug_info.contains(id) => None,
            Op::Offset(offset) => {
                // Debug info may spell a struct's members otherwise than the IR does.
                let is_described = |it: &Spelled| {
                    it.source != it.reached && types.is_aggregate(it.reached) && self.terms.is_described(it.source)
                };
                self.spelled_types(id, offset).filter(|it| !is_described(it)).map(|spelled| spelled.reached)
            }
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
                self.access(body, id, *pointer, stored, result);
            }
            (Op::View(_), &[pointer]) => {
                if let (Some(pointer), Some(held)) = (self.operand(pointer), result) {
                    self.constrain(Priority::Normal, Rule::Access { pointer, held });
                }
            }
            (Op::ICmp(_), &[first, second]) if self.sentinels.tests(first, second) => {}
            (Op::ICmp(_) | Op::MemCopy { .. }, &[first, second, ..]) => {
                if let (Some(first), Some(second)) = (self.operand(first), self.operand(second)) {
                    self.constrain(Priority::Weak, Rule::Peers(first, second));
                    if let Some(bytes) = inst.args.get(2).and_then(|&length| module.as_bits(length)?.try_into().ok())
                        && self.is_for_report
                    {
                        self.constrain(Priority::Normal, Rule::Copy(second, first, bytes));
                    }
                }
            }
            (Op::Return, &[value]) => self.flow_from(value, self.constraints.result),
            (Op::Cast(CastOp::IntToPtr), &[integer]) => {
                if let Some(Inst { op: Op::Cast(CastOp::PtrToInt), args, .. }) = body.definition(integer) {
                    self.flow_from(args[0], result);
                }
                // clang loads an atomic pointer as an integer.
                if let Some(load @ Inst { op: Op::Atomic(AtomicOp::Load, ..), .. }) = body.definition(integer)
                    && let Some(pointer) =
                        self.operand(load.pointer()).filter(|_| self.is_for_report && types.is_pointer(inst.ty))
                {
                    let contents = self.member(pointer, 0, inst.ty);
                    self.flow(Some(contents), result);
                }
            }
            (Op::Phi(_) | Op::Select | Op::Shuffle(_) | Op::Binding | Op::Cast(_), operands) => {
                for &operand in operands {
                    if !self.sentinels.has(id.into(), operand) {
                        self.flow_from(operand, result);
                    }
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

    pub(super) fn flow_from(&mut self, value: Value, to: Option<Node>) {
        let from = self.operand(value);
        self.flow(from, to);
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
