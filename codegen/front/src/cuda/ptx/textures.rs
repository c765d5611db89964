//! Reading textures, and reading and writing surfaces, as images.

use spirv::{Dim, ImageFormat, ImageOperands, Op as Opcode, OpenclStd100Op as Std};
use spv_infer_ir::*;
use spv_infer_targets::Dialect;
use spv_infer_targets::lanes::{fold_lanes, with_lanes};
use spv_infer_targets::native::effect;

use super::step::PtxStep;
use super::syntax::PtxOperand;
use super::types::PtxType;
use crate::call::BuiltInCall;
use crate::cuda::objects;
use crate::idioms::vector_of;
use crate::opencl::images;
use crate::opencl::images::Image;
use crate::opencl::maths::extended;

/// Each with whether it has layers.
const SHAPES: [(&str, (Dim, bool)); 5] = [
    ("1d", (Dim::Dim1D, false)),
    ("2d", (Dim::Dim2D, false)),
    ("3d", (Dim::Dim3D, false)),
    ("a1d", (Dim::Dim1D, true)),
    ("a2d", (Dim::Dim2D, true)),
];

/// For channels of 8, 16 and 32 bits, the formats with one, two and four of them.
const RAW_FORMATS: [[ImageFormat; 3]; 3] = {
    use ImageFormat::*;
    [[R8ui, Rg8ui, Rgba8ui], [R16ui, Rg16ui, Rgba16ui], [R32ui, Rg32ui, Rgba32ui]]
};

/// The object and the coordinates of an operand such as `[object, {layer, x, y}]`. The layer moves to the end.
fn place(s: &mut PtxStep, position: usize, image: Image, ty: PtxType) -> Option<(Value, Vec<Value>)> {
    let PtxOperand::Address { base, offset: None, coordinates } = s.instruction.operands.get(position)? else {
        return s.needs_at(position, "`[object, {coordinates}]`");
    };
    let object = s.held(base).filter(|&object| s.b.ty(object) == TypeId::I64);
    let object = object.or_else(|| s.needs_at(position, "an object in a 64-bit integer register"))?;
    let (layer, axes) = coordinates.split_at_checked(image.arrayed.into())?;
    let mut values = s.values(axes.get(..image.axes() as usize)?, ty)?;
    if let [layer] = layer {
        let layer = s.value(layer, PtxType::U32)?;
        values.push(if ty.is_float() { s.b.cast(CastOp::UiToFp, layer, TypeId::F32) } else { layer });
    }
    Some((object, values))
}

/// OpenCL takes four coordinates where there are three.
fn coordinate_vector(s: &mut PtxStep, lanes: &[Value]) -> Value {
    let whole = vector_of(s.b, lanes);
    let is_kernel = s.warp.profile.dialect() == Dialect::Kernel;
    if lanes.len() == 3 && is_kernel { with_lanes(s.b, whole, 4) } else { whole }
}

/// `tex`. With an integer for its one coordinate it is `tex1Dfetch`, which reads linear memory without a sampler.
pub fn sample(s: &mut PtxStep) -> Option<()> {
    let (mut dim, arrayed) = s.expect_one(&SHAPES)?;
    let texel = s.ty().filter(|ty| ty.bits == 32)?;
    let coordinate = s.ty().filter(|ty| ty.bits == 32)?;
    if !coordinate.is_float() {
        dim = (dim == Dim::Dim1D && !arrayed).then_some(Dim::DimBuffer)?;
    }
    let image = Image { dim, arrayed, multisampled: false, storage: false };
    let (object, coordinates) = place(s, 1, image, coordinate)?;
    let extras = s.choose(&[("base", 0), ("level", 1), ("grad", 2)]).unwrap_or(0);
    s.expect_operands(2 + extras).filter(|()| s.take("v4") && (extras == 0 || coordinate.is_float()))?;
    let handle = objects::image(s.b, object, image, ImageFormat::Unknown, s.warp.profile.dialect());
    let lane = texel.in_ir(&mut s.b.types);
    let ty = s.b.types.vector(lane, 4);
    let is_signed = texel.is_signed() && s.warp.profile.dialect() == Dialect::Shader;
    let sign = if is_signed { ImageOperands::SIGN_EXTEND } else { ImageOperands::empty() };
    let result = if dim == Dim::DimBuffer {
        read_or_zero(s, image, handle, &coordinates, ty, sign)
    } else {
        let mut args = Args::from_slice(&[handle, objects::sampler(s.b, object), coordinate_vector(s, &coordinates)]);
        for position in 2..2 + extras {
            let count = if extras == 1 { 1 } else { image.axes() as usize };
            let lanes = s.values(s.atoms(position)?.get(..count)?, PtxType::F32)?;
            args.push(vector_of(s.b, &lanes));
        }
        let image_type = s.b.ty(handle);
        let sampled = images::sampled_type(&mut s.b.types, image_type)?;
        images::sample(s.b, &BuiltInCall { args, ty }, image, sampled, sign)
    };
    let targets = s.list(0, 4)?;
    let lanes = s.b.split_lanes(result);
    s.assign_all(targets, lanes, texel)
}

fn is_inside(b: &mut Builder, image: Image, handle: Value, coordinates: &[Value]) -> Value {
    let size = image.size(b, handle);
    let coordinates = vector_of(b, coordinates);
    let each = b.icmp(IntPredicate::Ult, coordinates, size);
    fold_lanes(b, BinOp::And, each)
}

fn read_or_zero(s: &mut PtxStep, image: Image, handle: Value, at: &[Value], ty: TypeId, sign: ImageOperands) -> Value {
    let is_inside = is_inside(s.b, image, handle, at);
    let mut args = vec![handle, coordinate_vector(s, at)];
    args.extend((!sign.is_empty()).then(|| s.b.literal(sign.bits())));
    s.b.if_else(is_inside, |b, is_inside| {
        vec![if is_inside { effect(b, Opcode::ImageRead, ty, &args) } else { b.zero(ty) }]
    })[0]
}

/// `suld.b` and `sust.b`, which move a texel's bits and count x in bytes. The texel is taken to be what one access
/// moves, with unsigned channels. Outside the surface, `.trap` does what `.zero` does.
pub fn access_surface(s: &mut PtxStep) -> Option<()> {
    let (dim, arrayed) = s.expect_one(&SHAPES)?;
    let is_read = s.name == "suld";
    let ty = s.ty().filter(|ty| ty.is_integer() && ty.bits <= 32)?;
    let count = s.vector_length();
    let clamps = s.expect_one(&[("clamp", true), ("zero", false), ("trap", false)])?;
    s.expect_operands(2).filter(|()| s.take("b"))?;
    let image = Image { dim, arrayed, multisampled: false, storage: true };
    let (object, mut coordinates) = place(s, is_read.into(), image, PtxType::S32)?;
    let channels = s.list((!is_read).into(), count)?;
    let format = RAW_FORMATS[(ty.bits / 8).ilog2() as usize][count.ilog2() as usize];
    let handle = objects::image(s.b, object, image, format, s.warp.profile.dialect());
    let texel_type = s.b.types.vector(TypeId::I32, 4);
    coordinates[0] = s.b.binary_imm(BinOp::AShr, coordinates[0], (ty.bits / 8 * count).ilog2().into());
    if clamps {
        let size = image.size(s.b, handle);
        let zero = s.b.u32(0);
        for (coordinate, size) in coordinates.iter_mut().zip(s.b.split_lanes(size)) {
            let last = s.b.binary_imm(BinOp::Sub, size, 1);
            *coordinate = extended(s.b, Std::s_clamp, &[*coordinate, zero, last]);
        }
    }
    if is_read {
        let texel = read_or_zero(s, image, handle, &coordinates, texel_type, ImageOperands::empty());
        let lanes = s.b.split_lanes(texel);
        return s.assign_all(channels, lanes, PtxType::U32);
    }
    let values = s.values(channels, ty)?;
    let mut lanes: Vec<Value> = values.into_iter().map(|value| s.b.resize(value, TypeId::I32, false)).collect();
    lanes.resize(4, s.b.u32(0));
    let args = [handle, coordinate_vector(s, &coordinates), vector_of(s.b, &lanes)];
    let is_inside = is_inside(s.b, image, handle, &coordinates);
    s.b.if_then(is_inside, |b| _ = effect(b, Opcode::ImageWrite, TypeId::VOID, &args));
    Some(())
}
