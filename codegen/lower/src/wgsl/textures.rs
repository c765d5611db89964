//! Gives each storage texture the access that it needs, refuses the samples that WGSL lacks, and warns of what only the
//! WGSL of a module can do.
//!
//! naga's reader of SPIR-V drops the layers from a texture's size, and mistypes a gather of depths. The writer of WGSL mends both.

use cranelift_entity::EntitySet;
use spirv::{Decoration, Dim, ImageFormat, ImageOperands, Op as Opcode};
use spv_infer_front::opencl::images::Image;
use spv_infer_ir::edit::addresses::variable_of;
use spv_infer_ir::*;
use spv_infer_targets::native::{core_opcode, decoration, find_decoration, literal};

/// The second number of an image's type.
fn holds_depths(types: &Types, ty: TypeId) -> bool {
    types.as_opaque(ty).is_some_and(|image| image.numbers.get(1) == Some(&1))
}

/// WebGPU lets a shader both read and write a texture in only three formats.
pub fn narrow_access(module: &mut Module) {
    const FORMAT: usize = 5;
    let mut read = EntitySet::new();
    let mut written = EntitySet::new();
    for (_, body) in module.bodies() {
        for (_, inst) in body.code() {
            let accessed = match core_opcode(inst) {
                Some(Opcode::ImageRead) => &mut read,
                Some(Opcode::ImageWrite) => &mut written,
                _ => continue,
            };
            // One that is not a variable of its own is in an array, which may then be any of them.
            let Some(variable) = variable_of(module, body, inst.args[0]) else { return };
            accessed.insert(variable);
        }
    }
    let Module { globals, types, warnings, .. } = module;
    for (id, global) in globals.iter_mut().filter(|(_, global)| !global.removed) {
        if !Image::of(types, global.ty).is_some_and(|image| image.storage) {
            continue;
        }
        let lacking = match (read.contains(id), written.contains(id)) {
            (true, false) => Decoration::NonWritable,
            (false, _) => Decoration::NonReadable,
            (true, true) => {
                let format = types.as_opaque(global.ty).and_then(|it| ImageFormat::from_u32(it.numbers[FORMAT]));
                if !matches!(format, Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)) {
                    let message = format!("`{}` is both read and written, and its format is not R32", global.name);
                    warnings.push(Diagnostic::new(message).help("request texture-formats-tier2, or use two textures"));
                }
                continue;
            }
        };
        if find_decoration(&global.decorations, lacking).is_none() {
            global.decorations.push(decoration(lacking, &[]));
        }
    }
}

pub fn check(module: &mut Module) -> Result<()> {
    let mut needs_wgsl = None;
    for (function, body) in module.bodies() {
        for (id, inst) in body.code() {
            let native = if let Op::Extract(_) = inst.op { body.definition(inst.args[0]) } else { Some(inst) };
            let Some((native, opcode)) = native.and_then(|it| Some((it, core_opcode(it)?))) else { continue };
            let Some(&first) = native.args.first() else { continue };
            let image = body
                .definition(first)
                .filter(|it| core_opcode(it) == Some(Opcode::SampledImage))
                .map_or(first, |it| it.args[0]);
            let ty = module.type_of(body, image);
            let Some(shape) = Image::of(&module.types, ty) else { continue };
            let is_depth = holds_depths(&module.types, ty);
            let at = |message: &str| Diagnostic::new(message).at(module, function, body, id);
            match (opcode, &inst.op) {
                (Opcode::ImageSampleImplicitLod | Opcode::ImageSampleExplicitLod, Op::Native(_))
                    if is_depth || shape.dim == Dim::Dim1D =>
                {
                    let operands = inst.args.get(2).and_then(|&mask| literal(module, mask)).unwrap_or(0);
                    if operands & (ImageOperands::BIAS | ImageOperands::GRAD).bits() != 0 {
                        return Err(at("WebGPU cannot sample depths or a row with a bias or with gradients")
                            .help("name the level"));
                    }
                }
                (Opcode::ImageGather, Op::Native(_)) if is_depth => {
                    needs_wgsl = Some(at("wgpu cannot read a gather of depths from SPIR-V"))
                }
                (Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod, Op::Extract(lane))
                    if shape.arrayed && lane[0] == shape.axes() =>
                {
                    needs_wgsl = Some(at("wgpu cannot read a texture's number of layers from SPIR-V"));
                }
                _ => {}
            }
        }
    }
    module
        .warnings
        .extend(needs_wgsl.map(|warning| warning.help("give it the module as WGSL, which --emit wgsl writes")));
    Ok(())
}
