//! Vector loads and stores, asynchronous copies and address space queries.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;
use spv_infer_targets::native;
use spv_infer_targets::native::effect;

use super::convert;
use crate::call::{CallLowering, Declaration, lowering, require};

pub fn by_name(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    match name {
        "async_work_group_copy" | "async_work_group_strided_copy" => {
            d.fits(if d.name.contains("strided") { "h:ppiih" } else { "h:ppih" })?;
            let element = d.pointee(&mut module.types, 0)?;
            lowering(move |b, call| {
                let to = b.view(call.args[0], element);
                let from = b.view(call.args[1], element);
                let &[_, _, count, ref strides @ .., event] = &call.args[..] else {
                    unreachable!("the signature was checked")
                };
                let stride = if let &[stride] = strides { stride } else { b.module.int(b.ty(count), 1) };
                let scope = b.u32(spirv::Scope::Workgroup as u32);
                effect(b, spirv::Op::GroupAsyncCopy, call.ty, &[scope, to, from, count, stride, event])
            })
        }
        "wait_group_events" => {
            d.fits("v:ip")?;
            let event = module.types.opaque("spirv.Event", &[], &[]);
            lowering(move |b, call| {
                let scope = b.u32(spirv::Scope::Workgroup as u32);
                let events = b.view(call.args[1], event);
                effect(b, spirv::Op::GroupWaitEvents, TypeId::VOID, &[scope, call.args[0], events])
            })
        }
        "prefetch" => {
            d.fits("v:pi")?;
            let element = d.pointee(&mut module.types, 0).unwrap_or(TypeId::I8);
            lowering(move |b, call| {
                let pointer = b.view(call.args[0], element);
                b.emit(native::opencl(Std::prefetch, NativeKind::Effect), TypeId::VOID, &[pointer, call.args[1]])
            })
        }
        name => vector_access(module, d, name).or_else(|| address_space(module, d)),
    }
}

/// `vload4`, `vstorea_half3_rtz` and their kin, or the same by their names in `OpenCL.std`.
fn vector_access(module: &Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let stores = name.starts_with("vstore");
    let rest = name.strip_prefix(if stores { "vstore" } else { "vload" })?;
    d.fits(if stores { "v:nip v:nipi" } else { "n:ip n:ipi" })?;
    let ty = if stores { d.params[0] } else { d.result };
    let half = rest.contains("_half");
    let aligned = rest.starts_with('a');
    let lanes = module.types.lanes(ty);
    require(if half { module.types.is_float(ty) } else { lanes > 1 })?;
    let rounding = convert::rounding(name);
    let rounds = rounding.is_some() || (stores && half && d.params.len() == 4);
    let opcode = match (stores, half) {
        (false, false) => Std::vloadn,
        (true, false) => Std::vstoren,
        (false, true) if lanes == 1 => Std::vload_half,
        (false, true) => [Std::vload_halfn, Std::vloada_halfn][usize::from(aligned)],
        (true, true) if lanes == 1 => [Std::vstore_half, Std::vstore_half_r][usize::from(rounds)],
        (true, true) if aligned => [Std::vstorea_halfn, Std::vstorea_halfn_r][usize::from(rounds)],
        (true, true) => [Std::vstore_halfn, Std::vstore_halfn_r][usize::from(rounds)],
    };
    let op = native::opencl(opcode, NativeKind::Effect);
    let pointer = 1 + usize::from(stores);
    let element = if half { TypeId::F16 } else { module.types.lane(ty) };
    lowering(move |b, call| {
        let mut args = Args::from_slice(&call.args[..=pointer]);
        args[pointer] = b.view(args[pointer], element);
        if rounds {
            let passed = call.args.get(3).and_then(|&mode| b.as_bits(mode)).unwrap_or(0) as u32;
            args.push(b.literal(rounding.map_or(passed, |mode| mode as u32)));
        } else if !stores && lanes > 1 {
            args.push(b.literal(lanes));
        }
        b.emit(op.clone(), call.ty, &args)
    })
}

pub fn address_space(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    match d.name.trim_start_matches('_') {
        "to_global" | "to_local" | "to_private"
            if d.mangled || d.name.starts_with("__") || is_spirv_triple(&module.triple) =>
        {
            checked_cast(d)
        }
        "get_fence" if d.mangled => {
            d.fits("i:p")?;
            require(module.types.space(d.params[0]) == Some(Space::GENERIC))?;
            lowering(|b, call| {
                let is_local = is_in_space(b, call.args[0], Space::WORKGROUP);
                let local_fence = b.int(call.ty, 1);
                let global_fence = b.int(call.ty, 2);
                b.select(is_local, local_fence, global_fence)
            })
        }
        _ => None,
    }
}

pub fn checked_cast(declaration: &Declaration) -> Option<CallLowering> {
    declaration.fits("p:p p:pi")?;
    lowering(|b, call| narrow_or_null(b, call.args[0], call.ty))
}

/// The pointer as a `ty`, or null if it is not in that type's space.
fn narrow_or_null(b: &mut Builder, pointer: Value, ty: TypeId) -> Value {
    let generic = b.types.ptr(Space::GENERIC);
    let pointer = b.cast(CastOp::Space, pointer, generic);
    b.cast(CastOp::CheckedSpace, pointer, ty)
}

pub fn is_in_space(b: &mut Builder, pointer: Value, space: Space) -> Value {
    let wanted = b.types.ptr(space);
    let narrowed = narrow_or_null(b, pointer, wanted);
    let null = b.zero(wanted);
    b.icmp(IntPredicate::Ne, narrowed, null)
}
