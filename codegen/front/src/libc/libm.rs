//! libm, as the OpenCL functions of the same meaning.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;

use crate::call::{CallLowering, Declaration, lowering};
use crate::llvm::is_class;
use crate::opencl::maths;

/// Those that OpenCL has under the same name.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 \
    fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf nextafter pow \
    remainder remquo rint round sin sinh sqrt tan tanh tgamma trunc sinpi cospi rsqrt";

/// As `llvm.is.fpclass` numbers them.
const ZERO_CLASSES: u64 = 0b110_0000;
const NAN_CLASSES: u64 = 0b11;

/// `FP_ILOGB0` and `FP_ILOGBNAN`, where the target's headers differ from OpenCL's.
fn logarithms_of_zero_and_nan(triple: &str) -> Option<[i32; 2]> {
    let has_any = |parts: &[&str]| parts.iter().any(|part| triple.contains(part));
    if has_any(&["spir", "amdgcn", "windows"]) {
        None
    } else if has_any(&["86", "nvptx", "wasm", "apple", "musl"]) {
        Some([i32::MIN, i32::MIN])
    } else {
        has_any(&["gnu", "android"]).then_some([-i32::MAX, i32::MAX])
    }
}

pub fn by_name(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let first = *d.params.first()?;
    let name = if first == TypeId::F32 { name.strip_suffix('f').unwrap_or(name) } else { name };
    match name {
        "nearbyint" | "roundeven" => maths::by_name(module, d, "rint"),
        // C's square root is correctly rounded, and OpenCL's need not be.
        "sqrt" => d.fits("f:=").and(lowering(|b, call| {
            let flags = b.flags | Flags::CORRECTLY_ROUNDED.when(!b.flags.has(Flags::APPROXIMATE));
            b.with_flags(flags, |b| maths::extended(b, Std::sqrt, &call.args))
        })),
        "ilogb" if let Some(values) = logarithms_of_zero_and_nan(&module.triple) => {
            let ordinary = maths::by_name(module, d, name)?;
            lowering(move |b, call| {
                let logarithm = ordinary(b, call);
                [ZERO_CLASSES, NAN_CLASSES].into_iter().zip(values).fold(logarithm, |rest, (classes, value)| {
                    let is_special = is_class(b, call.args[0], classes);
                    let value = b.int(call.ty, value.into());
                    b.select(is_special, value, rest)
                })
            })
        }
        "scalbn" => maths::by_name(module, d, "ldexp"),
        "lround" | "llround" | "lrint" | "llrint" => {
            d.fits("i:f")?;
            let op = if name.ends_with("rint") { Std::rint } else { Std::round };
            lowering(move |b, call| {
                let rounded = maths::extended(b, op, &call.args);
                b.cast(CastOp::FpToSi, rounded, call.ty)
            })
        }
        "sincos" => maths::store_sine_and_cosine(d, [Std::sin, Std::cos]),
        _ if LIBM.split(' ').any(|known| known == name) => maths::by_name(module, d, name),
        _ => maths::by_name(module, d, &format!("native_{}", name.strip_prefix("fast_")?)),
    }
}
