//! Decodes the instructions that are an `Operation`.

use spv_infer_ir::BinOp;

use super::comparisons::INTEGER_PREDICATES;
use super::step::PtxStep;
use super::types::PtxType;
use crate::cuda::operations::{Float, Integer, Lane, Minifloat, Modifiers, Operation, Packed};
use crate::tables::look_up;

const FLOATS: [(&str, Float); 4] =
    [("mad", Float::Fma), ("copysign", Float::CopySign), ("min", Float::Min), ("max", Float::Max)];

#[rustfmt::skip]
const INTEGERS: [(&str, Integer); 17] = {
    use Integer::*;
    [
        ("and", Logic(BinOp::And)), ("or", Logic(BinOp::Or)), ("xor", Logic(BinOp::Xor)), ("not", Not), ("cnot", IsZero),
        ("neg", Neg), ("abs", Abs), ("popc", CountOnes), ("clz", LeadingZeros), ("brev", Reverse), ("min", Min),
        ("max", Max), ("div", Div), ("rem", Rem), ("shl", ShiftLeft), ("shr", ShiftRight), ("sad", AddDifference),
    ]
};

/// Without the count of lanes at the end.
#[rustfmt::skip]
const PACKED: [(&str, Lane); 6] = [
    ("vadd", Lane::Add), ("vsub", Lane::Sub), ("vmin", Lane::Min), ("vmax", Lane::Max),
    ("vabsdiff", Lane::Difference), ("vavrg", Lane::Average),
];

pub fn compute(s: &mut PtxStep) -> Option<()> {
    let operation = decode(s)?;
    let (types, result_type) = operation.signature(s.b)?;
    let args = s.read_sources(&types)?;
    let result = operation.apply(s.b, &args)?;
    s.write(result, result_type)
}

fn decode(s: &mut PtxStep) -> Option<Operation> {
    let float = Float::named(s.name, &FLOATS);
    Some(match s.name {
        "cvt" if !s.modifiers.contains(&"pack") => conversion(s)?,
        _ if let Some(op) = float.filter(|_| s.has_floats()) => Operation::Float(op, s.ty()?, modifiers(s)),
        name if let Some(op) = look_up(&INTEGERS, name) => Operation::Integer(op, s.ty()?),
        name if name.starts_with('v') && name.ends_with(['2', '4']) => Operation::Packed(packed(s)?),
        // The runtime names each of its instructions by the whole opcode.
        _ => {
            s.modifiers.clear();
            Operation::Runtime(format!("ptx.{}", s.instruction.opcode))
        }
    })
}

/// The result's type is named first.
fn conversion(s: &mut PtxStep) -> Option<Operation> {
    let first = s.modifiers.iter().find(|word| PtxType::parse(word).is_some() || Minifloat::named(word).is_some());
    let narrows = Minifloat::named(first?).is_some();
    Some(match (s.take_with(Minifloat::named), s.ty()?) {
        (Some(to), from) if narrows => Operation::Narrow(from, to, modifiers(s)),
        (Some(from), to) => Operation::Widen(from, to, modifiers(s)),
        (None, to) => Operation::Convert(s.ty()?, to, modifiers(s)),
    })
}

fn modifiers(s: &mut PtxStep) -> Modifiers {
    let mut modifiers = Modifiers::default();
    s.modifiers.retain(|word| !modifiers.add(word));
    modifiers
}

fn packed(s: &mut PtxStep) -> Option<Packed> {
    let (name, count) = s.name.split_at(s.name.len() - 1);
    let (op, result) = match name {
        "vset" => (Lane::Compare(s.expect_one(&INTEGER_PREDICATES)?), PtxType::U32),
        _ => (look_up(&PACKED, name)?, s.ty()?),
    };
    let is_signed = [result, s.ty()?, s.ty()?].map(PtxType::is_signed);
    let lane_bits = if count == "2" { 16 } else { 8 };
    Some(Packed { op, lane_bits, is_signed, saturates: s.take("sat"), sums: s.take("add") })
}
