//! Thread ids, barriers, atomics and maths as CUDA (NVVM and libdevice) and HIP (AMDGPU and OCKL) spell them.

mod printing;
mod rounding;

use spirv::{BuiltIn, OpenclStd100Op as Std};
use spv_infer_core::ir::*;

use crate::reflection::Abi;
use crate::stage2_builtins::call::{Declaration, Lowering, directly, lowering, require};
use crate::stage2_builtins::libc::libm;
use crate::stage2_builtins::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier, memory_barrier};
use crate::stage2_builtins::opencl::maths::extended;
use crate::stage2_builtins::opencl::work_items;
use crate::support::lanes::truth;
use crate::support::native::effect;

/// Compilers fold this into CUDA's code, so it cannot follow the size of the device's subgroups.
const WARP_SIZE: u32 = 32;

const IDS: [(&str, BuiltIn); 6] = [
    ("llvm.nvvm.read.ptx.sreg.tid", BuiltIn::LocalInvocationId),
    ("llvm.nvvm.read.ptx.sreg.ntid", BuiltIn::WorkgroupSize),
    ("llvm.nvvm.read.ptx.sreg.ctaid", BuiltIn::WorkgroupId),
    ("llvm.nvvm.read.ptx.sreg.nctaid", BuiltIn::NumWorkgroups),
    ("llvm.amdgcn.workitem.id", BuiltIn::LocalInvocationId),
    ("llvm.amdgcn.workgroup.id", BuiltIn::WorkgroupId),
];

/// NVVM's single-precision functions, by the start of their names.
const NVVM_MATHS: [(&str, Std); 9] = [
    ("sqrt.", Std::sqrt),
    ("rsqrt.approx.", Std::native_rsqrt),
    ("rcp.approx.", Std::native_recip),
    ("sin.approx.", Std::native_sin),
    ("cos.approx.", Std::native_cos),
    ("ex2.approx.", Std::native_exp2),
    ("lg2.approx.", Std::native_log2),
    ("fmin.f", Std::fmin),
    ("fmax.f", Std::fmax),
];

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    let (stem, axis) = match d.name.rsplit_once('.') {
        Some((stem, axis @ ("x" | "y" | "z"))) => (stem, Some(u32::from(axis.as_bytes()[0] - b'x'))),
        _ => (d.name, None),
    };
    if let Some(&(_, built_in)) = IDS.iter().find(|id| id.0 == stem) {
        // `blockIdx * blockDim + threadIdx` must stay right in a last block that is cut short.
        let is_split = built_in == BuiltIn::WorkgroupSize && d.profile.host.has(Abi::AnySize);
        return work_items::query(module, d, if is_split { BuiltIn::EnqueuedWorkgroupSize } else { built_in }, axis);
    }
    let barrier = |group| {
        d.fits("v: v:i")?;
        lowering(move |b, _| control_barrier(b, group, group, BUFFERS_AND_SHARED))
    };
    let fence = |scope| {
        d.fits("v:")?;
        lowering(move |b, _| memory_barrier(b, scope, Ordering::Sequential, BUFFERS_AND_SHARED))
    };
    match d.name {
        "llvm.amdgcn.s.barrier" => barrier(Scope::Workgroup),
        "llvm.nvvm.barrier.cta.sync.aligned.all" | "llvm.nvvm.barrier.cta.sync.all" => barrier(Scope::Workgroup),
        "llvm.nvvm.bar.warp.sync" | "llvm.amdgcn.wave.barrier" => barrier(Scope::Subgroup),
        "llvm.nvvm.membar.cta" => fence(Scope::Workgroup),
        "llvm.nvvm.membar.gl" => fence(Scope::Device),
        "llvm.nvvm.membar.sys" => fence(Scope::System),
        "llvm.nvvm.read.ptx.sreg.warpsize" => {
            d.fits("i:")?;
            lowering(|b, call| b.int(call.ty, WARP_SIZE.into()))
        }
        "llvm.nvvm.read.ptx.sreg.laneid" => lane_id(module, d),
        "vprintf" => printing::resolve(module, d),
        name if let Some(name) = name.strip_prefix("llvm.nvvm.") => {
            nvvm_atomic(d, name).or_else(|| nvvm_vote(d, name)).or_else(|| nvvm_maths(d, name))
        }
        name if let Some(name) = name.strip_prefix("__nv_") => {
            rounding::resolve(module, d, name).or_else(|| libm::by_name(module, d, name))
        }
        name => work_items::by_name(module, d, name.strip_prefix("__ockl_get_")?),
    }
}

/// A block's threads fill its warps in order, with x changing fastest.
fn lane_id(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    d.fits("i:")?;
    let id_type = work_items::id_type(&module.types, d.profile);
    let triple = module.types.vector(id_type, 3);
    let [ids, sizes] = [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupSize]
        .map(|built_in| work_items::Input::new(module, built_in, triple));
    lowering(move |b, call| {
        let (ids, sizes) = (ids.load(b), sizes.load(b));
        let mut index = b.extract(ids, 2);
        for axis in [1, 0] {
            let (id, size) = (b.extract(ids, axis), b.extract(sizes, axis));
            let before = b.binary(BinOp::Mul, index, size);
            index = b.binary(BinOp::Add, before, id);
        }
        let lane = b.binary_imm(BinOp::URem, index, WARP_SIZE.into());
        b.resize(lane, call.ty, false)
    })
}

/// `atomic.add.gen.i.cta` and its kin. The unscoped atomics are LLVM's own instructions.
fn nvvm_atomic(d: &Declaration, name: &str) -> Option<Lowering> {
    let ["atomic", operation, "gen", class, scope, ..] = name.split('.').collect::<Vec<_>>()[..] else { return None };
    let op = match (operation, class) {
        ("add", "f") => AtomicOp::FAdd,
        ("add", _) => AtomicOp::Add,
        ("exch", _) => AtomicOp::Exchange,
        ("max", _) => AtomicOp::SMax,
        ("min", _) => AtomicOp::SMin,
        ("and", _) => AtomicOp::And,
        ("or", _) => AtomicOp::Or,
        ("xor", _) => AtomicOp::Xor,
        ("inc", _) => AtomicOp::UIncWrap,
        ("dec", _) => AtomicOp::UDecWrap,
        ("cas", _) => AtomicOp::CompareExchange,
        _ => return None,
    };
    d.fits(if op == AtomicOp::CompareExchange { "i:pii" } else { "n:pn" })?;
    directly(Op::Atomic(op, Ordering::Relaxed, if scope == "cta" { Scope::Workgroup } else { Scope::System }))
}

/// `__syncthreads_count`, `__syncthreads_and` and `__syncthreads_or`.
fn nvvm_vote(d: &Declaration, name: &str) -> Option<Lowering> {
    let kind = name.strip_prefix("barrier.cta.red.").filter(|kind| kind.ends_with(".all"));
    let kind = kind.or_else(|| name.strip_prefix("barrier0."))?.split('.').next()?;
    let opcode = match kind {
        "popc" => spirv::Op::GroupIAdd,
        "and" => spirv::Op::GroupUMin,
        _ => spirv::Op::GroupUMax,
    };
    d.fits("i:i i:ii")?;
    lowering(move |b, call| {
        control_barrier(b, Scope::Workgroup, Scope::Workgroup, BUFFERS_AND_SHARED);
        let vote = truth(b, call.args[call.args.len() - 1]);
        let (scope, reduce) = (b.u32(spirv::Scope::Workgroup as u32), b.literal(spirv::GroupOperation::Reduce as u32));
        let vote = b.resize(vote, TypeId::I32, false);
        let result = effect(b, opcode, TypeId::I32, &[scope, reduce, vote]);
        b.resize(result, call.ty, false)
    })
}

fn nvvm_maths(d: &Declaration, name: &str) -> Option<Lowering> {
    let &(_, opcode) = NVVM_MATHS.iter().find(|function| name.starts_with(function.0))?;
    let directed = [".rz", ".rm", ".rp"].iter().any(|mode| name.contains(mode));
    d.fits("f:f f:ff")?;
    require(!directed && d.result == TypeId::F32)?;
    let flags = Flags::CORRECTLY_ROUNDED.when(opcode == Std::sqrt && !name.contains("approx"));
    lowering(move |b, call| b.with_flags(b.flags | flags, |b| extended(b, opcode, &call.args)))
}
