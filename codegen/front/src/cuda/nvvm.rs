//! NVVM's intrinsics.
//!
//! Most are named by an operation, its modifiers and a letter for its type, as `llvm.nvvm.fma.rz.ftz.f` is.

use spirv::FPRoundingMode::*;
use spv_infer_ir::evaluate::constant_string;
use spv_infer_ir::*;

use super::operations::memory::{Atomic, SCOPES, SPACES, copy_padded};
use super::operations::types::{PtxKind, PtxType};
use super::operations::{Float, Integer, Minifloat, Modifiers, Operation, Rounding, computed};
use super::unsupported::refusal;
use super::warps::Warp;
use super::{nvvm_collectives, ptx};
use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};
use crate::opencl::barriers::{BUFFERS_AND_SHARED, memory_barrier};
use crate::opencl::memory::is_in_space;
use crate::opencl::work_items;
use crate::tables::look_up;

/// The types that NVVM has names of its own for.
#[rustfmt::skip]
const TYPES: [(&str, &str); 13] = [
    ("s", "s16"), ("us", "u16"), ("i", "s32"), ("ui", "u32"), ("ll", "s64"), ("ull", "u64"), ("h", "f16"),
    ("f", "f32"), ("d", "f64"), ("ff", "f32"), ("v2f16", "f16x2"), ("v2bf16", "bf16x2"), ("i32", "b32"),
];

const FLOATS: [(&str, Float); 3] = [("fmin", Float::Min), ("fmax", Float::Max), ("fabs", Float::Abs)];
const TO_WHOLE: [(&str, spirv::FPRoundingMode); 4] = [("floor", RTN), ("ceil", RTP), ("trunc", RTZ), ("round", RTE)];

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    if let Some((built_in, axis)) = name.strip_prefix("read.ptx.sreg.").and_then(|it| ptx::launch_value(d.profile, it))
    {
        return work_items::query(module, d, built_in, Some(axis));
    } else if let Some(reason) = ptx::reason_to_refuse(name) {
        return refusal(d.name, reason);
    }
    let parts: Vec<&str> = name.split('.').collect();
    match parts[..] {
        ["read", "ptx", "sreg", ref register @ ..] => special_register(d, &register.join("_")),
        ["reflect"] => reflect(d),
        ["ldu" | "ldg", "global", ..] => d.fits("*:pi").and(lowering(load)),
        // The atomics with no scope are LLVM's own instructions.
        ["atomic", op, "gen", _, scope, ..] => atomic(module, d, op, look_up(&SCOPES, scope)?),
        ["membar", scope] => {
            let scope = look_up(&SCOPES, scope)?;
            d.fits("v:").and(lowering(move |b, _| memory_barrier(b, scope, Ordering::Sequential, BUFFERS_AND_SHARED)))
        }
        ["isspacep", space] if space != "const" => test_space(d, look_up(&SPACES, space)?),
        ["cp", "async", _, "shared", "global", size, ..] => copy(d, size.parse().ok()?),
        ["nanosleep" | "prefetch" | "prefetchu", ..] | ["cp", "async", "wait" | "commit", ..] => hint(d),
        ["idp2a", left, right] => {
            let halves = ["lo", "hi"].map(|half| Operation::Runtime(format!("ptx.dp2a.{half}.{left}32.{right}32")));
            d.fits("i:==i=").and(computed(d, move |b, args| {
                halves[usize::from(b.as_bits(args[2])? != 0)].apply(b, &[args[0], args[1], args[3]])
            }))
        }
        [name @ ("fshl" | "fshr"), "clamp", "i32"] => {
            let shift = Operation::Runtime(format!("ptx.shf.{}.clamp.b32", &name[3..]));
            d.fits("i:===").and(computed(d, move |b, args| shift.apply(b, &[args[1], args[0], args[2]])))
        }
        _ => nvvm_collectives::resolve(d, name).or_else(|| operation(&parts)?.lowering(d)),
    }
}

fn special_register(d: &Declaration, register: &str) -> Option<CallLowering> {
    let name = if register == "warpsize" { "WARP_SZ".to_owned() } else { format!("%{register}") };
    let warp = Warp::usual(d.profile);
    d.fits("i:").and(computed(d, move |b, _| ptx::read_special(b, &warp, &name)))
}

fn operation(parts: &[&str]) -> Option<Operation> {
    Some(match *parts {
        ["lohi", "i2d"] => Operation::Integer(Integer::Join, PtxType::U32),
        ["d2i", "lo"] => Operation::Integer(Integer::Move, PtxType::U32),
        ["d2i", "hi"] => Operation::Integer(Integer::High, PtxType::U64),
        ["mulhi", ty] => Operation::Integer(Integer::MulHigh, type_named(ty)?),
        ["sad", ty] => Operation::Integer(Integer::AddDifference, type_named(ty)?),
        ["mul24", "i"] => Operation::Runtime("ptx.mul24.lo.s32".into()),
        ["mul24", "ui"] => Operation::Runtime("ptx.mul24.lo.u32".into()),
        [name @ ("fns" | "prmt")] => Operation::Runtime(format!("ptx.{name}.b32")),
        ["prmt", mode] => Operation::Runtime(format!("ptx.prmt.b32.{mode}")),
        ["idp4a", left, right] => Operation::Runtime(format!("ptx.dp4a.{left}32.{right}32")),
        ["bmsk", mode] => Operation::Runtime(format!("ptx.bmsk.{mode}.b32")),
        ["sext", mode] => Operation::Runtime(format!("ptx.szext.{mode}.s32")),
        ["zext", mode] => Operation::Runtime(format!("ptx.szext.{mode}.u32")),
        [from, "to", to, ref words @ ..] => conversion(from, to, modifiers(words)?)?,
        ["div", "full", ..] => Operation::Float(Float::Div, PtxType::F32, modifiers(&parts[1..])?),
        [name, ref words @ .., ty] if let Some(op) = Float::named(name, &FLOATS) => {
            Operation::Float(op, type_named(ty)?, modifiers(words)?)
        }
        [name, ref words @ .., ty] if name == "saturate" || look_up(&TO_WHOLE, name).is_some() => {
            let rounding = look_up(&TO_WHOLE, name).map_or(Rounding::Unnamed, Rounding::Whole);
            let modifiers = Modifiers { rounding, saturates: name == "saturate", ..modifiers(words)? };
            Operation::Convert(type_named(ty)?, type_named(ty)?, modifiers)
        }
        [name, ref words @ ..] => {
            let (from, to) = name.split_once('2')?;
            conversion(from, to, modifiers(words)?)?
        }
        [] => return None,
    })
}

fn conversion(from: &str, to: &str, modifiers: Modifiers) -> Option<Operation> {
    Some(match (Minifloat::named(from), Minifloat::named(to)) {
        (Some(from), _) => Operation::Widen(from, type_named(to)?, modifiers),
        (_, Some(to)) => Operation::Narrow(type_named(from)?, to, modifiers),
        _ => Operation::Convert(type_named(from)?, type_named(to)?, modifiers),
    })
}

fn type_named(name: &str) -> Option<PtxType> {
    PtxType::parse(look_up(&TYPES, name).unwrap_or(name))
}

fn modifiers(words: &[&str]) -> Option<Modifiers> {
    let mut modifiers = Modifiers::default();
    words.iter().all(|word| modifiers.add(word)).then_some(modifiers)
}

/// libdevice asks how it is being compiled. It gets the precise choice of each, and an architecture that has no more
/// than is supported here.
fn reflect(d: &Declaration) -> Option<CallLowering> {
    d.fits("i:p")?;
    lowering(|b, call| {
        let answer = match constant_string(b, call.args[0]).as_deref() {
            Some("__CUDA_ARCH") => 800,
            Some("__CUDA_PREC_DIV" | "__CUDA_PREC_SQRT") => 1,
            _ => 0,
        };
        b.int(call.ty, answer)
    })
}

/// For a function that changes no result.
pub fn hint(d: &Declaration) -> Option<CallLowering> {
    d.fits("v:+").and(lowering(|b, call| b.undef(call.ty)))
}

pub fn test_space(d: &Declaration, space: Space) -> Option<CallLowering> {
    d.fits("i:p").and(computed(d, move |b, args| Some(is_in_space(b, args[0], space))))
}

fn atomic(module: &Module, d: &Declaration, op: &str, scope: Scope) -> Option<CallLowering> {
    d.fits(if op == "cas" { "i:p==" } else { "i:p= f:p=" })?;
    let kind = if module.types.is_float(d.result) { PtxKind::Float } else { PtxKind::Signed };
    let ty = PtxType::new(kind, module.types.lane_bits(d.result)).on_device(d.profile);
    let op = Atomic::op_named(op, ty).filter(|_| matches!(ty.bits, 16 | 32 | 64))?;
    computed(d, move |b, args| {
        let operands = args[1..].iter().map(|&arg| ty.read(b, arg));
        let args: Args = [Some(args[0])].into_iter().chain(operands).collect::<Option<_>>()?;
        Some(Atomic { op, ty, order: Ordering::Relaxed, scope }.emit(b, &args))
    })
}

/// A third argument says how many of the bytes to read.
fn copy(d: &Declaration, size: u32) -> Option<CallLowering> {
    d.fits("v:pp v:ppi").filter(|()| matches!(size, 4 | 8 | 16))?;
    lowering(move |b, call| {
        let taken = call.args.get(2).copied().unwrap_or_else(|| b.u32(size));
        copy_padded(b, call.args[0], call.args[1], size, taken);
        taken
    })
}

/// The second argument is the alignment.
fn load(b: &mut Builder, call: &BuiltInCall) -> Value {
    b.load(call.ty, call.args[0], b.as_bits(call.args[1]).unwrap_or(1).max(1) as u32)
}
