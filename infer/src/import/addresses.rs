//! Brings every GEP into one form: base + constant + the sum of index × stride.

use smallvec::smallvec;

use super::Importer;
use crate::Result;
use crate::ir::{Args, BinOp, Builder, Const, Flags, Module, Offset, Op, Type, TypeId, Value};
use crate::llvm::Val;

/// How many additions and multiplications of one index are looked through.
const FACTORING_STEPS: u32 = 8;

impl<'c> Importer<'c> {
    pub(super) fn address(&mut self, module: &mut Module, gep: Val<'c>, operands: &[Value]) -> Result<(Offset, Args)> {
        let source = self.ty(module, gep.source_type())?;
        let (mut offset, mut args) =
            (Offset { constant: 0, strides: smallvec![], spelled: None }, smallvec![operands[0]]);
        let mut reached = source;
        for (position, &index) in operands[1..].iter().enumerate() {
            let known = match module.as_const(index) {
                Some(Const::Zero) => Some(0),
                Some(Const::Composite(lanes)) if lanes.iter().all(|&lane| lane == lanes[0]) => {
                    module.as_signed(lanes[0])
                }
                _ => module.as_signed(index),
            };
            if position > 0 {
                let is_struct = matches!(module.types[reached], Type::Struct(_));
                let member = module.types.member(reached, if is_struct { known.unwrap_or(0) as u64 } else { 0 });
                (reached, offset.constant) = (member.ty, offset.constant.wrapping_add(member.offset as i64));
                if is_struct {
                    continue;
                }
            }
            // A vector index makes a vector of pointers, even where it is the same in each lane.
            let is_vector = index.as_const().is_some_and(|id| module.types.is_vector(module.consts.ty(id)));
            let stride = module.types.size(reached) as i64;
            match known {
                Some(index) if !is_vector => offset.constant = offset.constant.wrapping_add(index.wrapping_mul(stride)),
                _ => push_term(&mut offset, &mut args, index, stride),
            }
        }
        let unused = 64 - module.types.data_layout.pointer_bits;
        offset.constant = offset.constant << unused >> unused;
        offset.spelled = (source != TypeId::I8).then_some((source, reached));
        Ok((offset, args))
    }
}

fn push_term(offset: &mut Offset, args: &mut Args, index: Value, stride: i64) {
    args.push(index);
    offset.strides.push(stride);
}

/// Moves constant factors and addends out of a byte offset's indices, so that it reads like the typed GEP would.
pub(super) fn factor(b: &Builder, offset: &mut Offset, args: &mut Args) {
    let mut pending: smallvec::SmallVec<[_; 4]> = args.drain(1..).zip(offset.strides.drain(..)).rev().collect();
    let mut steps = 0;
    while let Some((index, stride)) = pending.pop() {
        let is_exact = |flags: Flags| {
            let is_wide = b.types.bits(b.ty(index)) >= b.types.data_layout.pointer_bits.into();
            !b.types.is_vector(b.ty(index))
                && (is_wide || flags.has(Flags::NO_SIGNED_WRAP) || flags.has(Flags::DISJOINT))
        };
        steps += 1;
        let definition = b.body.definition(index).filter(|inst| steps <= FACTORING_STEPS && is_exact(inst.flags));
        let parts = definition.and_then(|inst| match inst.op {
            Op::Binary(BinOp::Or) if inst.flags.has(Flags::DISJOINT) => Some((BinOp::Add, inst.args[0], inst.args[1])),
            Op::Binary(op) => Some((op, inst.args[0], inst.args[1])),
            _ => None,
        });
        let is_scaled =
            |value| b.body.definition(value).is_some_and(|inst| matches!(inst.op, Op::Binary(BinOp::Shl | BinOp::Mul)));
        match parts.map(|(op, left, right)| (op, left, right, b.as_signed(right))) {
            Some((BinOp::Shl, left, _, Some(shift @ 0..32))) => pending.push((left, stride.wrapping_mul(1 << shift))),
            Some((BinOp::Mul, left, _, Some(factor))) => pending.push((left, stride.wrapping_mul(factor))),
            Some((BinOp::Add, left, _, Some(addend))) => {
                offset.constant = offset.constant.wrapping_add(addend.wrapping_mul(stride));
                pending.push((left, stride));
            }
            Some((BinOp::Add, left, right, None)) if is_scaled(left) && is_scaled(right) => {
                pending.extend([(right, stride), (left, stride)])
            }
            _ => push_term(offset, args, index, stride),
        }
    }
}
