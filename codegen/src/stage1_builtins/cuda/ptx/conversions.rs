//! `cvt`, between any two of the integers and the floats.

use spirv::{FPRoundingMode as Rounding, OpenclStd100Op as Std};
use spv_infer_core::ir::*;

use super::floats::{rectify, saturate};
use super::formats::{in_software, join, narrow, unpack};
use super::step::Step;
use super::types::{Kind, Type};
use crate::stage1_builtins::llvm;
use crate::stage1_builtins::opencl::{convert, maths::extended};
use crate::support::native;

const TO_WHOLE: [(&str, Std); 4] = [("rni", Std::rint), ("rzi", Std::trunc), ("rmi", Std::floor), ("rpi", Std::ceil)];

pub fn convert(s: &mut Step) -> Option<()> {
    let (to, from) = (s.ty()?, s.ty().filter(|from| from.lanes == 1 && *from != Type::PREDICATE)?);
    s.take("ftz");
    s.expect_operands(1 + to.lanes as usize)?;
    let (mode, to_whole, saturates) = (s.rounding().unwrap_or(Rounding::RTE), s.choose(&TO_WHOLE), s.take("sat"));
    let rectifies = to.is_float() && from.is_float() && s.take("relu");
    let mut lanes = Vec::new();
    // The first source goes to the high half of a pair.
    for position in (1..=to.lanes as usize).rev() {
        let (mut value, b) = (s.read(position, from)?, &mut *s.b);
        if from.is_float() {
            value = unpack(b, value, from)[0];
            value = to_whole.map_or(value, |function| extended(b, function, &[value]));
        }
        let ty = Type { lanes: 1, ..to }.in_ir(&mut b.types);
        lanes.push(match (from.is_float(), to.is_float()) {
            (false, false) if saturates => convert::saturate(b, value, ty, [from.is_signed(), to.is_signed()]),
            (false, false) => b.resize(value, ty, from.is_signed()),
            (true, false) if to.is_integer() => to_integer(b, value, ty, to),
            (false, true) if !saturates => from_integer(b, value, from, to, mode),
            (true, true) => {
                value = if saturates { saturate(b, value) } else { value };
                value = if rectifies { rectify(b, value) } else { value };
                between_floats(b, value, to, mode)
            }
            _ => return None,
        });
    }
    let result = join(s.b, &lanes, to);
    s.write(result, to)
}

/// The result saturates. A NaN gives 0, unless either type has 64 bits, when only the top bit is set.
fn to_integer(b: &mut Builder, value: Value, ty: TypeId, to: Type) -> Value {
    let integer = llvm::saturate(b, value, ty, to.is_signed());
    if b.ty(value) == TypeId::F32 && to.bits < 64 {
        return integer;
    }
    let (is_nan, top_bit) = (b.fcmp(FloatPredicate::Uno, value, value), b.int(ty, 1 << (to.bits - 1)));
    b.select(is_nan, top_bit, integer)
}

fn from_integer(b: &mut Builder, value: Value, from: Type, to: Type, mode: Rounding) -> Value {
    let cast = if from.is_signed() { CastOp::SiToFp } else { CastOp::UiToFp };
    if !to.is_half() {
        let ty = to.in_ir(&mut b.types);
        return rounded(b, cast, value, ty, mode);
    }
    // A `float` holds each integer exactly that is not far too large for a half.
    if from.bits <= 16 || to.kind != Kind::Brain {
        let exact = b.cast(cast, value, TypeId::F32);
        return narrow(b, exact, to, mode);
    }
    let (long, is_signed) = (b.resize(value, TypeId::I64, from.is_signed()), b.u32(from.is_signed().into()));
    in_software(b, "cuda.from.integer", &[long], &[is_signed], to, mode)
}

fn between_floats(b: &mut Builder, value: Value, to: Type, mode: Rounding) -> Value {
    match (b.ty(value), to.bits) {
        (_, 16) => narrow(b, value, to, mode),
        (TypeId::F64, 32) => rounded(b, CastOp::FpTrunc, value, TypeId::F32, mode),
        (_, 32) => value,
        _ => b.cast(CastOp::FpExt, value, TypeId::F64),
    }
}

fn rounded(b: &mut Builder, cast: CastOp, value: Value, ty: TypeId, mode: Rounding) -> Value {
    let result = b.emit(Op::Cast(cast), ty, &[value]);
    if mode != Rounding::RTE {
        b.decorate(result, native::decoration(spirv::Decoration::FPRoundingMode, &[mode as u32]));
    }
    result
}
