//! Turns calls to the functions that a device provides into IR operations and native instructions.
//!
//! Each family looks at a declaration once, and answers with the code that replaces a call to it. A declaration whose
//! name or shape no family knows stays a call. The natives are those of OpenCL; `vulkan` translates them.

mod atomics;
mod barriers;
mod bits;
mod convert;
mod declaration;
mod enqueue;
mod friendly;
mod groups;
mod hlsl;
pub(crate) mod images;
mod libc;
mod maths;
mod memory;
mod modes;
mod printing;
mod relational;
mod signatures;
mod variables;
mod vendors;
pub(crate) mod work_items;

use spv_infer_core::Result;
use spv_infer_core::ir::*;

use crate::{Config, native};
pub(crate) use barriers::control_barrier;
pub(crate) use declaration::Declaration;
pub(crate) use maths::extended;
pub(crate) use variables::relocate;

/// One call to a built-in function.
pub(crate) struct Call {
    pub args: Args,
    pub ty: TypeId,
}

/// Emits the code for a call, and gives its result.
pub(crate) type Lowering = Box<dyn Fn(&mut Builder, &Call) -> Value>;
pub(crate) type Family = fn(&mut Module, &Declaration) -> Option<Lowering>;

/// OpenCL C overloads its functions, so these know only mangled names.
const MANGLED: [Family; 12] = [
    work_items::resolve,
    maths::resolve,
    images::resolve,
    relational::resolve,
    convert::resolve,
    memory::resolve,
    barriers::resolve,
    atomics::resolve,
    groups::resolve,
    enqueue::resolve,
    bits::resolve,
    printing::resolve,
];
const PLAIN: [Family; 7] = [
    images::sampler_literal,
    printing::resolve,
    memory::address_space,
    enqueue::resolve,
    vendors::resolve,
    hlsl::resolve,
    libc::resolve,
];

pub(crate) fn lower(module: &mut Module, config: &Config) -> Result<()> {
    modes::from_attributes(module)?;
    variables::lower(module, config)?;
    hlsl::lower(module)?;
    lower_calls(module, config, |module, declaration| {
        let families: &[Family] = match declaration.name {
            name if name.starts_with("__spirv_") => &[friendly::resolve],
            _ if declaration.mangled => &MANGLED,
            _ => &PLAIN,
        };
        families.iter().find_map(|family| family(module, declaration))
    })
}

/// Replaces the calls to each declaration that `resolve` knows.
pub(crate) fn lower_calls(module: &mut Module, config: &Config, resolve: Family) -> Result<()> {
    let lowerings: Vec<Option<Lowering>> = (module.functions.keys())
        .map(|id| {
            let function = &module.functions[id];
            let function = (function.body.is_none() && !function.removed).then(|| function.clone())?;
            let declaration = Declaration::new(&module.types, &function, config);
            resolve(module, &declaration)
        })
        .collect();
    if lowerings.iter().all(Option::is_none) {
        return Ok(());
    }
    let lowering_of = |inst: &Inst| match inst.op {
        Op::Call(callee) => lowerings.get(callee.as_u32() as usize)?.as_ref(),
        _ => None,
    };
    module.rewrite_where(
        |_, inst| lowering_of(inst).is_some(),
        |b, id| {
            let inst = &b.body[id];
            let Some(lowering) = lowering_of(inst) else { return Ok(Rewrite::Keep) };
            let (call, decorations) = (Call { args: inst.args.clone(), ty: inst.ty }, inst.decorations.clone());
            let first_new = b.body.insts.next_key();
            let result = b.with_flags(Flags(inst.flags.0 & Flags::FAST.0), |b| lowering(b, &call));
            if result.as_inst().is_some_and(|result| result >= first_new) {
                decorations.into_iter().for_each(|decoration| b.decorate(result, decoration));
            }
            Ok(if call.ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(result) })
        },
    )
}

pub(crate) fn lowering(emit: impl Fn(&mut Builder, &Call) -> Value + 'static) -> Option<Lowering> {
    Some(Box::new(emit))
}

/// A lowering to one instruction on the call's own arguments.
pub(crate) fn directly(op: Op) -> Option<Lowering> {
    lowering(move |b, call| b.emit(op.clone(), call.ty, &call.args))
}

pub(crate) fn effect(b: &mut Builder, opcode: spirv::Op, ty: TypeId, args: &[Value]) -> Value {
    b.emit(native::core(opcode, NativeKind::Effect), ty, args)
}

pub(crate) fn pure(b: &mut Builder, opcode: spirv::Op, ty: TypeId, args: &[Value]) -> Value {
    b.emit(native::core(opcode, NativeKind::Pure), ty, args)
}

/// Stands for a value of type `ty` that cannot be compiled.
pub(crate) fn unsupported(b: &mut Builder, ty: TypeId, why: &str) -> Value {
    b.emit(Op::unsupported(why), ty, &[])
}

/// An integer as a condition, as C reads it.
pub(crate) fn truth(b: &mut Builder, value: Value) -> Value {
    if b.types.lane(b.ty(value)) == TypeId::BOOL { value } else { b.icmp_imm(IntPredicate::Ne, value, 0) }
}

/// Combines the lanes of a vector, in order.
pub(crate) fn fold_lanes(b: &mut Builder, op: BinOp, vector: Value) -> Value {
    let lanes = b.split_lanes(vector);
    lanes[1..].iter().fold(lanes[0], |all, &lane| b.binary(op, all, lane))
}

/// The first `count` lanes of a scalar or a vector, padded with zeros.
pub(crate) fn with_lanes(b: &mut Builder, value: Value, count: u32) -> Value {
    let lane = b.types.lane(b.ty(value));
    let ty = b.types.vector(lane, count);
    if ty == b.ty(value) {
        return value;
    }
    let mut lanes = b.split_lanes(value);
    lanes.resize(count as usize, b.zero(lane));
    b.join_lanes(ty, &lanes)
}

/// Follows casts and constant offsets back from a pointer.
pub(crate) fn base_and_offset(module: &Module, body: &Body, mut pointer: Value) -> (Value, i64) {
    let mut total = 0i64;
    loop {
        let (op, args) = match (body.definition(pointer), module.as_const(pointer)) {
            (Some(inst), _) => (&inst.op, &inst.args[..]),
            (_, Some(Const::Expr(op, args))) => (op, &args[..]),
            _ => return (pointer, total),
        };
        match op {
            Op::Offset(offset) if offset.strides.is_empty() => total = total.wrapping_add(offset.constant),
            Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_) => {}
            _ => return (pointer, total),
        }
        pointer = args[0];
    }
}
