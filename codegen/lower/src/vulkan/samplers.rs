//! OpenCL's samplers on Vulkan, which samples volumes and arrays only at normalised coordinates.
//!
//! Where the source's sampler is not normalised, one that is takes its place, and the kernel divides by the image's
//! size. For a literal sampler that is decided here. For an argument the host swaps it, and passes the source's flags, as a
//! specialisation constant or in the push constants.

use spirv::Dim;
use spv_infer_abi::{ArgumentKind, RuntimeItem};
use spv_infer_front::opencl::images::Image;
use spv_infer_ir::edit::addresses::{load_variable, variable_of};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::{binding, core_opcode};
use spv_infer_targets::{Requests, native};

/// Two of a sampler's flags.
const NORMALISED: u32 = 1;
pub(super) const NEAREST: u32 = 0x10;

fn is_only_normalised(image: Image) -> bool {
    image.arrayed || image.dim == Dim::Dim3D
}

pub(super) fn needs_normalised_coordinates(module: &Module, body: &Body, inst: &Inst) -> bool {
    core_opcode(inst) == Some(spirv::Op::ImageSampleExplicitLod)
        && Image::of(&module.types, module.type_of(body, inst.args[0])).is_some_and(is_only_normalised)
}

/// The literal sampler with these flags.
pub fn variable_for(requests: &mut Requests, module: &mut Module, flags: u32) -> GlobalId {
    if let Some(&(_, known)) = requests.literal_samplers.iter().find(|&&(known, _)| known == flags) {
        return known;
    }
    let ty = module.types.opaque("spirv.Sampler", &[], &[]);
    let decorations = binding(0, requests.literal_samplers.len() as u32);
    let variable = Global::new(&format!("sampler.{flags:#x}"), Space::CONSTANT, ty);
    let variable = module.globals.push(Global { decorations, ..variable });
    requests.literal_samplers.push((flags, variable));
    variable
}

pub fn describe(requests: &mut Requests) {
    for (binding, &(flags, _)) in (0..).zip(&requests.literal_samplers) {
        requests.runtime.push(RuntimeItem::literal_sampler(0, binding, flags));
    }
}

/// `args` are those of the instruction `id`, and start with the image, the sampler and the coordinates.
pub(super) fn normalise(
    requests: &mut Requests,
    b: &mut Builder,
    id: InstId,
    image: Image,
    args: &mut [Value],
) -> Result<()> {
    let [handle, sampler, coordinates, ..] = args else { unreachable!("sampling has these operands") };
    let Some(variable) = variable_of(b, &b.body, *sampler) else { return Ok(()) };
    let flags = if let Some(&flags) = requests.passed_flags.get(&variable) {
        load_variable(b, flags)
    } else if let Some(&flags) = requests.specialised_flags.get(&variable) {
        flags
    } else if !is_only_normalised(image) {
        return Ok(());
    } else if let Some(&(flags, _)) = requests.literal_samplers.iter().find(|&&(_, literal)| literal == variable) {
        if flags & NORMALISED != 0 {
            return Ok(());
        }
        let normalised = variable_for(requests, b, flags | NORMALISED);
        *sampler = load_variable(b, normalised);
        b.u32(flags)
    } else {
        let refusal = b.refuse(
            id,
            "this sampler argument reads a volume or an array, and the host cannot say if it is normalised",
        );
        return Err(refusal.help("add --abi sampler-flags, or use a literal sampler"));
    };
    let [is_normalised, is_nearest] = [NORMALISED, NEAREST].map(|flag| {
        let bit = b.binary_imm(BinOp::And, flags, flag.into());
        b.icmp_imm(IntPredicate::Ne, bit, 0)
    });
    // At a texel's edge, the rounding of the division could choose its neighbour. From its middle it cannot.
    let middle = middle_of_texel(b, image, *coordinates);
    let position = b.select(is_nearest, middle, *coordinates);
    let size = image.size(b, *handle);
    let mut size = b.cast(CastOp::UiToFp, size, b.ty(position));
    if image.arrayed {
        let one = b.float(TypeId::F32, 1.0);
        size = b.insert(size, image.axes(), one);
    }
    let scaled = b.binary(BinOp::FDiv, position, size);
    *coordinates = b.select(is_normalised, *coordinates, scaled);
    Ok(())
}

/// The host then swaps the sampler, whatever it reads. So this comes before any access is normalised.
pub(super) fn ask_for_sampler_flags(requests: &mut Requests, module: &mut Module) {
    let mut samplers = Vec::new();
    for (_, body) in module.bodies() {
        let accesses = body.code().filter(|(_, inst)| needs_normalised_coordinates(module, body, inst));
        samplers.extend(accesses.filter_map(|(_, inst)| module.as_global(body.definition(inst.args[1])?.pointer())));
    }
    for sampler in samplers {
        let is_known =
            requests.passed_flags.contains_key(&sampler) || requests.specialised_flags.contains_key(&sampler);
        if requests.items.contains_key(&sampler) && !is_known {
            let (flags, spec_id) = requests.new_constant(module, NORMALISED.into());
            requests.specialised_flags.insert(sampler, flags);
            if let ArgumentKind::Sampler { flags_spec_id, .. } = requests.item_of(sampler) {
                *flags_spec_id = Some(spec_id);
            }
        }
    }
}

/// A layer's number stays as it is.
fn middle_of_texel(b: &mut Builder, image: Image, coordinates: Value) -> Value {
    let axes = with_lanes(b, coordinates, image.axes());
    let corner = native::glsl(b, spirv::GlslStd450Op::Floor, &[axes]);
    let middle = b.binary_float(BinOp::FAdd, corner, 0.5);
    let mut lanes = b.split_lanes(middle);
    if image.arrayed {
        lanes.push(b.extract(coordinates, image.axes()));
    }
    b.join_lanes(b.ty(coordinates), &lanes)
}
