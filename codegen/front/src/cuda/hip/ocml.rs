//! OCML, AMD's maths library. A name is a function and a type, as in `__ocml_exp_f32`.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;

use crate::call::{CallLowering, Declaration};
use crate::cuda::maths;
use crate::cuda::operations::types::PtxType;
use crate::cuda::operations::{Float, Modifiers, Operation, Rounding};
use crate::opencl::convert::ROUNDINGS;
use crate::opencl::maths as opencl;
use crate::tables::look_up;

/// Those that CUDA has under another name.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 9] = [
    ("ncdf", "normcdf"), ("ncdfinv", "normcdfinv"), ("i0", "cyl_bessel_i0"), ("i1", "cyl_bessel_i1"),
    ("len3", "norm3d"), ("len4", "norm4d"), ("rlen3", "rnorm3d"), ("rlen4", "rnorm4d"), ("pown", "powi"),
];

fn rounding(name: &str) -> Option<Modifiers> {
    Some(Rounding::Exact(look_up(&ROUNDINGS, name)?).into())
}

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    let (name, ty) = name.rsplit_once('_')?;
    if let Some((first, second)) = name.split_once('_') {
        return match (first.strip_prefix("cvt").and_then(rounding), rounding(second)) {
            (Some(mode), _) => Operation::Convert(PtxType::parse(ty)?, PtxType::parse(second)?, mode).lowering(d),
            (_, Some(mode)) => {
                Operation::Float(look_up(&Float::ROUNDED, first)?, PtxType::parse(ty)?, mode).lowering(d)
            }
            _ => opencl::by_name(module, d, name),
        };
    }
    match name {
        "sincos" => d.fits("f:=p").and(opencl::give_sine_store_cosine([Std::sin, Std::cos])),
        "sincospi" => d.fits("f:=p").and(opencl::give_sine_store_cosine([Std::sinpi, Std::cospi])),
        _ => {
            let name = look_up(&RENAMED, name).unwrap_or(name);
            maths::by_name(module, d, name).or_else(|| opencl::by_name(module, d, name))
        }
    }
}
