//! Turns a path that the solver found into an access chain.

use spv_infer_core::{Index, MemberPath};
use spv_infer_ir::*;

/// `terms` are the values that the path's indices count in. `width` is the integer type that sums are made in.
pub fn index_value(b: &mut Builder, index: &Index, terms: &[Value], width: TypeId) -> Value {
    match index.terms[..] {
        [] if i32::try_from(index.constant).is_ok() => return b.int(TypeId::I32, index.constant),
        [(term, 1)] if index.constant == 0 && b.types.bits(b.ty(terms[term])) >= 32 => return terms[term],
        _ => {}
    }
    let mut sum = b.int(width, 0);
    for &(term, factor) in &index.terms {
        let wide = b.resize(terms[term], width, true);
        let scaled = b.binary_imm(BinOp::Mul, wide, factor);
        sum = b.binary(BinOp::Add, sum, scaled);
    }
    b.binary_imm(BinOp::Add, sum, index.constant)
}

pub fn follow(b: &mut Builder, base: Value, path: &MemberPath, terms: &[Value], width: TypeId, flags: Flags) -> Value {
    if path.is_empty() {
        return base;
    }
    let step = !path.step.is_zero();
    let mut args: Args = smallvec::smallvec![base];
    for index in step.then_some(&path.step).into_iter().chain(&path.indices) {
        args.push(index_value(b, index, terms, width));
    }
    let space = b.types.space(b.ty(base)).expect("a chain starts at a pointer");
    let ty = b.types.typed_ptr(space, path.end);
    b.with_flags(flags, |b| b.emit(Op::Chain { step }, ty, &args))
}
