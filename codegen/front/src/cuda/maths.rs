//! The functions of floats that libdevice and OCML share, by CUDA's names for `double`.
//!
//! Most are C's. Those that OpenCL lacks too are in `codegen/runtime/maths`. They are computed as `double`s, which
//! is more precise, if the device has those.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;
use spv_infer_runtime::Library;
use spv_infer_targets::native::pure;

use crate::call::{CallLowering, Declaration, lowering};
use crate::libc::libm;
use crate::opencl::maths;

pub fn by_name(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let test = |opcode| {
        d.fits("I:F").filter(|()| module.types.lanes(d.result) == module.types.lanes(d.params[0]))?;
        lowering(move |b, call| {
            // A half has the same class as the float that it widens to, and not every driver can test one.
            let ty = b.ty(call.args[0]);
            let truths = b.types.with_lane(call.ty, TypeId::BOOL);
            let wide = if b.types.lane(ty) == TypeId::F16 { b.types.with_lane(ty, TypeId::F32) } else { ty };
            let value = b.resize_float(call.args[0], wide);
            let holds = pure(b, opcode, truths, &[value]);
            b.resize(holds, call.ty, b.types.is_vector(call.ty))
        })
    };
    match name {
        "isnan" => test(spirv::Op::IsNan),
        "isinf" => test(spirv::Op::IsInf),
        "isfinite" => test(spirv::Op::IsFinite),
        "signbit" => test(spirv::Op::SignBitSet),
        "powi" => maths::by_name(module, d, "pown"),
        "sincospi" => maths::store_sine_and_cosine(d, [Std::sinpi, Std::cospi]),
        "norm" | "rnorm" => {
            d.fits("f:ip")?;
            special(module, d, name, d.result)
        }
        _ => {
            let suffix = if d.params.first() == Some(&TypeId::F32) { "f" } else { "" };
            let computed =
                if d.result == TypeId::F64 || d.profile.floats.widths.contains(64) { TypeId::F64 } else { TypeId::F32 };
            special(module, d, name, computed).or_else(|| libm::by_name(module, d, &format!("{name}{suffix}")))
        }
    }
}

fn special(module: &mut Module, d: &Declaration, name: &str, computed: TypeId) -> Option<CallLowering> {
    d.fits("f:+")?;
    let function =
        Library::runtime(module).function(module, &format!("maths.{name}.f{}", module.types.bits(computed)))?;
    let types: Vec<TypeId> = module.functions[function].params.iter().map(|param| param.ty).collect();
    let takes = |(&own, &given): (&TypeId, &TypeId)| own == given || own == computed && given == d.result;
    if types.len() != d.params.len() || !types.iter().zip(&d.params).all(takes) {
        return None;
    }
    lowering(move |b, call| {
        let args: Args = call.args.iter().zip(&types).map(|(&arg, &ty)| b.cast(CastOp::FpExt, arg, ty)).collect();
        let result = b.call(function, &args);
        b.resize_float(result, call.ty)
    })
}
