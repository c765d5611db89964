//! The video instructions, such as `vadd4`, which work on the bytes or the halves of a word.
//!
//! Each lane is computed in 32 bits, where it cannot overflow. The lanes are then packed again, or with `.add` summed.

use spirv::OpenclStd100Op as Std;
use spv_infer_core::ir::{BinOp::*, *};

use super::comparisons::INTEGER_PREDICATES;
use super::step::Step;
use super::types::Type;
use crate::stage1_builtins::opencl::maths::extended;

pub fn by_lane(s: &mut Step) -> Option<()> {
    let (operation, bits) = s.name.strip_suffix('2').map_or((s.name.trim_end_matches('4'), 8), |name| (name, 16));
    let result_type = if operation == "vset" { Type::U32 } else { s.ty()? };
    let (left_type, right_type, saturates, sums) = (s.ty()?, s.ty()?, s.take("sat"), s.take("add"));
    let predicate = if operation == "vset" { s.choose(&INTEGER_PREDICATES) } else { None };
    let ([left, right, addend], b) = (s.sources([Type::U32; 3])?, &mut *s.b);
    let mut result = if sums { addend } else { b.u32(0) };
    for shift in (0..32).step_by(bits as usize) {
        let [x, y] = [(left, left_type), (right, right_type)].map(|(word, ty)| {
            let raised = b.binary_imm(Shl, word, 32 - bits - shift);
            b.binary_imm(if ty.is_signed() { AShr } else { LShr }, raised, 32 - bits)
        });
        let mut lane = match predicate {
            Some(predicate) => {
                let holds = b.icmp(predicate.with_sign(true), x, y);
                b.resize(holds, TypeId::I32, false)
            }
            None => compute(b, operation, x, y)?,
        };
        if saturates {
            let least = if result_type.is_signed() { -1 << (bits - 1) } else { 0 };
            let [least, most] = [least, least + (1 << bits) - 1].map(|bound| b.int(TypeId::I32, bound));
            lane = extended(b, Std::s_clamp, &[lane, least, most]);
        }
        if !sums {
            let low = b.binary_imm(And, lane, (1 << bits) - 1);
            lane = b.binary_imm(Shl, low, shift);
        }
        result = b.binary(Add, result, lane);
    }
    s.write(result, Type::U32)
}

fn compute(b: &mut Builder, operation: &str, x: Value, y: Value) -> Option<Value> {
    Some(match operation {
        "vadd" => b.binary(Add, x, y),
        "vsub" => b.binary(Sub, x, y),
        "vmin" => extended(b, Std::s_min, &[x, y]),
        "vmax" => extended(b, Std::s_max, &[x, y]),
        "vabsdiff" => {
            let difference = b.binary(Sub, x, y);
            extended(b, Std::s_abs, &[difference])
        }
        // A half rounds away from zero.
        "vavrg" => {
            let sum = b.binary(Add, x, y);
            let is_positive = b.icmp_imm(IntPredicate::Sge, sum, 0);
            let bias = b.resize(is_positive, TypeId::I32, false);
            let biased = b.binary(Add, sum, bias);
            b.binary_imm(AShr, biased, 1)
        }
        _ => return None,
    })
}
