//! OCML, AMD's maths library. A name is a function and a type, as in `__ocml_exp_f32`.

use spirv::OpenclStd100Op as Std;
use spv_infer_core::ir::*;

use super::super::nvvm::{conversion, with_operands};
use super::super::{maths, ptx};
use crate::stage1_builtins::call::{Declaration, Lowering, lowering};
use crate::stage1_builtins::opencl::maths::{self as opencl, extended};

/// Those that CUDA has under another name.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 9] = [
    ("ncdf", "normcdf"), ("ncdfinv", "normcdfinv"), ("i0", "cyl_bessel_i0"), ("i1", "cyl_bessel_i1"),
    ("len3", "norm3d"), ("len4", "norm4d"), ("rlen3", "rnorm3d"), ("rlen4", "rnorm4d"), ("pown", "powi"),
];

const MODES: [(&str, &str); 4] = [("rte", "rn"), ("rtz", "rz"), ("rtp", "rp"), ("rtn", "rm")];

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<Lowering> {
    let (name, ty) = name.rsplit_once('_')?;
    let mode = |name| MODES.iter().find(|mode| mode.0 == name).map(|mode| mode.1);
    if let Some((first, second)) = name.split_once('_') {
        let opcode = match (first.strip_prefix("cvt").and_then(mode), mode(second)) {
            (Some(mode), _) => conversion(ty, second, mode),
            (_, Some(mode)) => format!("{first}.{mode}.{ty}"),
            _ => return opencl::by_name(module, d, name),
        };
        return ptx::translation(d, &with_operands(d, &opcode));
    }
    match name {
        "sincos" => with_cosine(d, Std::sin, Std::cos),
        "sincospi" => with_cosine(d, Std::sinpi, Std::cospi),
        _ => {
            let name = RENAMED.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1);
            maths::by_name(module, d, name).or_else(|| opencl::by_name(module, d, name))
        }
    }
}

/// Gives the sine, and stores the cosine.
fn with_cosine(d: &Declaration, sine: Std, cosine: Std) -> Option<Lowering> {
    d.fits("f:=p")?;
    lowering(move |b, call| {
        let value = extended(b, cosine, &call.args[..1]);
        b.store(call.args[1], value, b.types.align(call.ty) as u32);
        extended(b, sine, &call.args[..1])
    })
}
