//! Arithmetic on floats.
//!
//! What rounds to the nearest is the device's own operation. SPIR-V has no arithmetic that rounds in another direction,
//! so that is soft float.

use spirv::{FPRoundingMode as Mode, OpenclStd100Op as Std};
use spv_infer_import::fuse_to_odd;
use spv_infer_ir::BinOp::{And, FAdd, FDiv, FMul, FSub, Xor};
use spv_infer_ir::*;

use super::formats::{flush, lane_from_word, narrow, pack, unpack};
use super::modifiers::{Modifiers, Rounding};
use super::types::{PtxKind, PtxType};
use crate::llvm::ieee;
use crate::opencl::maths::extended;
use crate::tables::look_up;

#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
pub enum Float {
    Add, Sub, Mul, Fma, Div, Reciprocal, Sqrt,
    Abs, Neg,
    /// The sign of the first operand, and the magnitude of the second.
    CopySign,
    /// For these, -0 is below +0.
    Min, Max,
    /// These are always approximate. CUDA promises no more of them than Vulkan's and OpenCL's drivers give.
    Rsqrt, Sin, Cos, Exp2, Log2, Tanh,
}

use Float::*;

impl Float {
    /// Those that IEEE 754 defines in each rounding, by the names that all the vocabularies give them.
    pub const ROUNDED: [(&str, Self); 7] =
        [("add", Add), ("sub", Sub), ("mul", Mul), ("fma", Fma), ("div", Div), ("rcp", Reciprocal), ("sqrt", Sqrt)];
    /// Those that PTX and NVVM name alike, beside `ROUNDED`.
    #[rustfmt::skip]
    const OTHERS: [(&str, Self); 8] = [
        ("abs", Abs), ("neg", Neg), ("rsqrt", Rsqrt), ("sin", Sin), ("cos", Cos), ("ex2", Exp2),
        ("lg2", Log2), ("tanh", Tanh),
    ];

    /// By a name in a vocabulary's `own` table, or by one that PTX and NVVM share.
    pub fn named(name: &str, own: &[(&str, Self)]) -> Option<Self> {
        [own, &Self::ROUNDED, &Self::OTHERS].into_iter().find_map(|table| look_up(table, name))
    }

    pub(super) fn arity(self) -> usize {
        match self {
            Fma => 3,
            Add | Sub | Mul | Div | CopySign | Min | Max => 2,
            Reciprocal | Sqrt | Abs | Neg | Rsqrt | Sin | Cos | Exp2 | Log2 | Tanh => 1,
        }
    }

    pub(super) fn admits(self, ty: PtxType, modifiers: Modifiers) -> bool {
        let is_known = match (self, modifiers.rounding) {
            (Abs | Neg, _) => Modifiers { flushes: false, ..modifiers } == Modifiers::default(),
            (CopySign, _) => modifiers == Modifiers::default() && !ty.is_half(),
            (Min | Max, rounding) => {
                rounding == Rounding::Unnamed && modifiers.takes_magnitudes == modifiers.multiplies_signs
            }
            (Rsqrt | Sin | Cos | Exp2 | Log2 | Tanh, rounding) => {
                rounding == Rounding::Approximate && (ty.bits < 64 || self == Rsqrt)
            }
            (_, Rounding::Unnamed | Rounding::Exact(Mode::RTE)) => true,
            (_, Rounding::Exact(_)) => !ty.is_half(),
            (_, Rounding::Approximate | Rounding::FullRange) => matches!(self, Div | Reciprocal | Sqrt),
            (_, Rounding::Whole(_) | Rounding::TiesAway) => false,
        };
        is_known
            && ty.is_float()
            && !modifiers.stays_finite
            && (!modifiers.is_for_extremes() || matches!(self, Min | Max))
    }

    pub(super) fn emit(self, b: &mut Builder, ty: PtxType, modifiers: Modifiers, args: &[Value]) -> Value {
        // A flush is left out where it cannot change the result.
        let flushes_operands = modifiers.flushes && !matches!(self, Exp2 | Cos);
        let flushes_result = modifiers.flushes && matches!(self, Add | Sub | Mul | Fma | Div | Reciprocal | Exp2);
        let args: Args = args.iter().map(|&arg| if flushes_operands { flush(b, arg, ty) } else { arg }).collect();
        let result = self.on_register(b, ty, modifiers, &args);
        if flushes_result { flush(b, result, ty) } else { result }
    }

    fn on_register(self, b: &mut Builder, ty: PtxType, modifiers: Modifiers, args: &[Value]) -> Value {
        let is_limited = modifiers.saturates || modifiers.rectifies;
        match self {
            Abs | Neg if ty.is_half() => {
                let integer = ty.as_bits().in_ir(&mut b.types);
                let bits = b.bitcast(args[0], integer);
                if self == Neg { b.binary_imm(Xor, bits, 0x8000_8000) } else { b.binary_imm(And, bits, 0x7fff_7fff) }
            }
            // The device's halves serve as they are.
            Add | Sub | Mul if ty.kind == PtxKind::Float && !is_limited => self.on_lane(b, ty, modifiers, args),
            _ => {
                let unpacked: Vec<_> = args.iter().map(|&arg| unpack(b, arg, ty)).collect();
                let each = |lane| {
                    let args: Args = unpacked.iter().map(|arg| arg[lane]).collect();
                    let result = self.on_lane(b, ty, modifiers, &args);
                    limit(b, result, modifiers)
                };
                let lanes: Vec<Value> = (0..ty.lanes as usize).map(each).collect();
                pack(b, &lanes, ty)
            }
        }
    }

    fn on_lane(self, b: &mut Builder, ty: PtxType, modifiers: Modifiers, args: &[Value]) -> Value {
        let flags = match (self, modifiers.rounding) {
            (_, Rounding::Exact(mode)) if mode != Mode::RTE => return soft_float(b, self, args, ty, mode),
            (Fma, _) if ty.is_half() => return fuse_to_odd(b, args[0], args[1], args[2]),
            (Div | Reciprocal | Sqrt | Tanh, Rounding::Approximate) => Flags::APPROXIMATE.when(ty.bits < 64),
            (Div | Reciprocal | Sqrt, Rounding::Unnamed | Rounding::Exact(_)) => Flags::CORRECTLY_ROUNDED,
            (Add | Sub | Mul | Fma, Rounding::Unnamed) => Flags::CONTRACT,
            _ => Flags::NONE,
        };
        b.with_flags(flags, |b| match self {
            Add => b.binary(FAdd, args[0], args[1]),
            Sub => b.binary(FSub, args[0], args[1]),
            Mul => b.binary(FMul, args[0], args[1]),
            Div => b.binary(FDiv, args[0], args[1]),
            Reciprocal => {
                let one = b.module.float(b.ty(args[0]), 1.0);
                b.binary(FDiv, one, args[0])
            }
            Neg => b.emit(Op::FNeg, b.ty(args[0]), args),
            CopySign => extended(b, Std::copysign, &[args[1], args[0]]),
            Min => extreme(b, "minimum", modifiers, [args[0], args[1]]),
            Max => extreme(b, "maximum", modifiers, [args[0], args[1]]),
            Fma => extended(b, Std::fma, args),
            Sqrt => extended(b, Std::sqrt, args),
            Abs => extended(b, Std::fabs, args),
            Rsqrt => extended(b, Std::rsqrt, args),
            Tanh => extended(b, Std::tanh, args),
            Sin => extended(b, Std::native_sin, args),
            Cos => extended(b, Std::native_cos, args),
            Exp2 => extended(b, Std::native_exp2, args),
            Log2 => extended(b, Std::native_log2, args),
        })
    }
}

fn extreme(b: &mut Builder, name: &str, modifiers: Modifiers, operands: [Value; 2]) -> Value {
    let name = format!("{name}{}", if modifiers.keeps_nans { "" } else { "num" });
    if !modifiers.multiplies_signs {
        return ieee::extreme(b, &name, operands[0], operands[1]);
    }
    let ty = b.ty(operands[0]);
    let integer = b.int_lanes(ty, b.types.lane_bits(ty));
    let [left, right] = operands.map(|operand| b.bitcast(operand, integer));
    let signs = b.binary(Xor, left, right);
    let signs = b.bitcast(signs, ty);
    let [left, right] = operands.map(|operand| extended(b, Std::fabs, &[operand]));
    let magnitude = ieee::extreme(b, &name, left, right);
    extended(b, Std::copysign, &[magnitude, signs])
}

/// Saturates or rectifies a result. Saturation makes a NaN 0, and rectification keeps it.
pub fn limit(b: &mut Builder, value: Value, modifiers: Modifiers) -> Value {
    let [zero, one] = [0.0, 1.0].map(|bound| b.module.float(b.ty(value), bound));
    if modifiers.saturates {
        let [is_positive, is_large] = [zero, one].map(|bound| b.fcmp(FloatPredicate::Ogt, value, bound));
        let raised = b.select(is_positive, value, zero);
        b.select(is_large, one, raised)
    } else if modifiers.rectifies {
        let is_negative = b.fcmp(FloatPredicate::Ole, value, zero);
        b.select(is_negative, zero, value)
    } else {
        value
    }
}

/// One of `Float::ROUNDED`, computed with integers. Each of `args` is a float of the type `ty`, or its bits.
pub fn soft_float(b: &mut Builder, op: Float, args: &[Value], ty: PtxType, mode: Mode) -> Value {
    // Adding this zero changes no product's sign.
    let neutral = if mode == Mode::RTN { 0.0 } else { -0.0 };
    let float = ty.in_ir(&mut b.types);
    let [one, minus_one, zero] = [1.0, -1.0, neutral].map(|number| b.float(float, number));
    let (function, numbers): (_, &[Value]) = match op {
        Add => ("fma", &[args[1], one, args[0]]),
        Sub => ("fma", &[args[1], minus_one, args[0]]),
        Mul => ("fma", &[args[0], args[1], zero]),
        Div => ("divide", args),
        Reciprocal => ("divide", &[one, args[0]]),
        Sqrt => ("root", args),
        _ => ("fma", args),
    };
    let word = spv_infer_runtime::soft_float::compute(b, function, numbers, mode);
    lane_from_word(b, word, ty)
}

/// `soft_float` for each lane of any type of float. To round twice in one direction is to round once, so halves go
/// through `float`.
pub fn round_in_software(b: &mut Builder, op: Float, args: &[Value], mode: Mode) -> Value {
    b.map_lanes(b.ty(args[0]), args, |b, lane| match b.ty(lane[0]) {
        TypeId::F16 => {
            let wide: Args = lane.iter().map(|&half| b.cast(CastOp::FpExt, half, TypeId::F32)).collect();
            let result = soft_float(b, op, &wide, PtxType::F32, mode);
            narrow(b, result, PtxType::F16, mode)
        }
        ty => soft_float(b, op, lane, PtxType::new(PtxKind::Float, b.types.lane_bits(ty)), mode),
    })
}
