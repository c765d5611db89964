//! The `llvm.spv.resource.*` intrinsics for textures, which LLVM has from release 23 on.

use spirv::Op as Opcode;
use spv_infer_ir::*;
use spv_infer_targets::native::pure;

use crate::call::{CallLowering, Declaration, lowering, require};
use crate::opencl::images::Image;
use crate::textures::{Level, Lookup, fetch, size};

/// `name` follows `resource.`.
pub(super) fn resolve(module: &Module, d: &Declaration, name: &str) -> Option<CallLowering> {
    Image::of(&module.types, *d.params.first()?)?;
    if let Some(query) = name.strip_prefix("getdimensions.") {
        return dimensions(d, query);
    } else if name == "load.level" {
        return d.fits("n:hIiI").and(lowering(|b, call| fetch(b, leading(&call.args), Some(call.args[3]), call.ty)));
    } else if let Some(suffix) = name.strip_prefix("calculate.lod") {
        let lane = u32::from(suffix == ".unclamped");
        return d.fits("f:hhF").and(lowering(move |b, call| {
            let levels = Lookup::new(leading(&call.args)).levels(b);
            b.extract(levels, lane)
        }));
    }
    let (name, is_clamped) = name.strip_suffix(".clamp").map_or((name, false), |name| (name, true));
    // What comes between the coordinates and the offset.
    let middle = match name {
        "sample" => "",
        "samplebias" | "samplelevel" | "samplecmp" | "samplecmplevelzero" | "gather.cmp" => "f",
        "samplegrad" => "FF",
        "gather" => "i",
        _ => return None,
    };
    d.fits(&format!("n:hhF{middle}I{}", if is_clamped { "f" } else { "" }))?;
    let name = name.to_owned();
    lowering(move |b, call| {
        let (given, last) = call.args[3..].split_at(middle.len());
        let mut lookup =
            Lookup { offset: Some(last[0]), least_level: last.get(1).copied(), ..Lookup::new(leading(&call.args)) };
        lookup.reference = name.contains("cmp").then(|| given[0]);
        lookup.level = match &*name {
            "samplebias" => Level::Biased(given[0]),
            "samplelevel" => Level::Explicit(given[0]),
            "samplecmplevelzero" => Level::Explicit(b.float(TypeId::F32, 0.0)),
            "samplegrad" => Level::Gradients(given[0], given[1]),
            _ => Level::Implicit,
        };
        match &*name {
            "gather" => lookup.gather(b, Some(given[0]), call.ty),
            "gather.cmp" => lookup.gather(b, None, call.ty),
            _ => lookup.sample(b, call.ty),
        }
    })
}

/// The size, and then the number of levels or of samples if the name asks for it.
fn dimensions(d: &Declaration, query: &str) -> Option<CallLowering> {
    d.fits("I:h I:hi")?;
    require(query != "x")?;
    let count = match query.split_once('.') {
        Some(("levels", _)) => Some(Opcode::ImageQueryLevels),
        Some(_) => Some(Opcode::ImageQuerySamples),
        None => None,
    };
    lowering(move |b, call| {
        let level = call.args.get(1).copied().unwrap_or_else(|| b.u32(0));
        let extents = size(b, call.args[0], level);
        let mut lanes = b.split_lanes(extents).to_vec();
        lanes.extend(count.map(|opcode| pure(b, opcode, TypeId::I32, &call.args[..1])));
        lanes.resize(b.types.lanes(call.ty) as usize, b.u32(1));
        b.join_lanes(call.ty, &lanes)
    })
}
