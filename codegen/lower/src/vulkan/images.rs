//! OpenCL's images on Vulkan.
//!
//! An OpenCL image's type does not say what its texels are, and Vulkan's must. So until the pointer lowering has
//! found the variable behind each access, images keep OpenCL's types, and a sample is one instruction that takes both
//! the image and the sampler. `type_texels` then declares each variable at the types that it is used with.

use rustc_hash::FxHashMap;
use spirv::{ImageOperands as Operands, Op as Opcode};
use spv_infer_front::opencl::images::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE, Image, sampled_type};
use spv_infer_ir::edit::addresses::{load_variable, variable_of};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::{core_opcode, effect, literal, pure, unsupported};
use spv_infer_targets::requests::ChannelQuery;
use spv_infer_targets::{Context, Requests, Typed, native};

use super::samplers::{self, NEAREST};

/// The positions of two of an image type's parameters.
const SAMPLED: usize = 4;
const ACCESS: usize = 6;
const SIGN: Operands = Operands::SIGN_EXTEND.union(Operands::ZERO_EXTEND);

/// The image that `value` is, if it has one of OpenCL's types, which leave the use of samplers open.
fn kernel_image(b: &Builder, value: Value) -> Option<Image> {
    let image = Image::of(&b.types, b.ty(value))?;
    (b.types.as_opaque(b.ty(value))?.numbers[SAMPLED] == 0).then_some(image)
}

fn takes_sampled_image(opcode: Opcode) -> bool {
    use Opcode::*;
    (ImageSampleImplicitLod as u32..=ImageSampleProjDrefExplicitLod as u32).contains(&(opcode as u32))
        || matches!(opcode, ImageGather | ImageDrefGather | ImageQueryLod)
}

/// Joins each image and sampler again that a shader's instruction has taken as two operands.
fn join_samplers(module: &mut Module) -> Result<()> {
    module.rewrite_where(
        |_, inst| core_opcode(inst).is_some_and(takes_sampled_image),
        |b, id| {
            let args = b.body[id].args.clone();
            let image = b.ty(args[0]);
            if let Some(joined) = Image::of(&b.types, image).and_then(|_| sampled_type(&mut b.types, image)) {
                b.body[id].args[1] = pure(b, Opcode::SampledImage, joined, &args[..2]);
                b.body[id].args.remove(0);
            }
            Ok(Rewrite::Keep)
        },
    )
}

pub(super) fn lower(b: &mut Builder, opcode: Opcode, inst: &Inst, requests: &mut Requests) -> Option<Value> {
    let args = &inst.args[..];
    match opcode {
        _ if takes_sampled_image(opcode)
            && let Some(joined) =
                b.body.definition(args[0]).filter(|it| core_opcode(it) == Some(Opcode::SampledImage))
            && kernel_image(b, joined.args[0]).is_none() =>
        {
            let args = [&joined.args[..], &args[1..]].concat();
            Some(b.emit(inst.op.clone(), inst.ty, &args))
        }
        Opcode::ConstantSampler => {
            let [addressing, normalised, linear] = [0, 1, 2].map(|index| literal(b, args[index]));
            let sampler =
                samplers::variable_for(requests, b, addressing? << 1 | normalised? | NEAREST << (linear? & 1));
            let address = b.address_of(sampler);
            Some(b.load_aligned(inst.ty, address))
        }
        Opcode::ImageSampleExplicitLod => {
            let joined = b.body.definition(args[0]).filter(|it| core_opcode(it) == Some(Opcode::SampledImage));
            let Some(&[image, sampler]) = joined.map(|joined| &joined.args[..]) else {
                return Some(unsupported(b, inst.ty, "a sampled image must be used where it is made"));
            };
            let coordinates = float_coordinates(b, kernel_image(b, image)?, args[1]);
            let args = [&[image, sampler, coordinates], &args[2..]].concat();
            Some(read(b, opcode, inst.ty, &args))
        }
        Opcode::ImageRead => {
            let image = kernel_image(b, args[0])?;
            let mut args = args.to_vec();
            let mask = args.get(2).and_then(|&mask| literal(b, mask)).unwrap_or(0);
            if !image.storage && image.has_levels() && mask & Operands::LOD.bits() == 0 {
                args.splice(2.., [b.literal(mask | Operands::LOD.bits()), b.u32(0)]);
            }
            Some(read(b, if image.storage { opcode } else { Opcode::ImageFetch }, inst.ty, &args))
        }
        Opcode::ImageWrite => {
            let [image, coordinates, texel] = leading(args);
            kernel_image(b, image)?;
            let texel = with_lanes(b, texel, 4);
            let ty = texel_type(b, b.ty(texel));
            let texel = if b.types.is_float(ty) { b.resize_float(texel, ty) } else { texel };
            let args = [&[image, coordinates, texel], &args[3..]].concat();
            Some(effect(b, opcode, TypeId::VOID, &args))
        }
        Opcode::ImageQueryLevels => {
            kernel_image(b, args[0]).filter(|image| image.storage)?;
            Some(unsupported(b, inst.ty, "on Vulkan only a read_only image has mipmap levels"))
        }
        Opcode::ImageQuerySizeLod => {
            kernel_image(b, args[0]).filter(|image| image.storage)?;
            Some(pure(b, Opcode::ImageQuerySize, inst.ty, &args[..1]))
        }
        _ => None,
    }
}

fn texel_type(b: &mut Builder, like: TypeId) -> TypeId {
    b.module.types.vector(if b.types.is_float(like) { TypeId::F32 } else { TypeId::I32 }, 4)
}

/// Vulkan always gives four 32-bit channels.
fn read(b: &mut Builder, opcode: Opcode, ty: TypeId, args: &[Value]) -> Value {
    let kind = if opcode == Opcode::ImageRead { NativeKind::Effect } else { NativeKind::Pure };
    let full = texel_type(b, ty);
    let texel = b.emit(native::core(opcode, kind), full, args);
    let texel = with_lanes(b, texel, b.types.lanes(ty));
    if b.types.is_float(ty) { b.resize_float(texel, ty) } else { b.resize(texel, ty, false) }
}

/// An integer coordinate stands for the middle of its texel. A layer's number stays whole.
fn float_coordinates(b: &mut Builder, image: Image, given: Value) -> Value {
    let given = with_lanes(b, given, image.coordinates());
    if b.types.is_float(b.ty(given)) {
        return given;
    }
    let ty = b.types.vector(TypeId::F32, image.coordinates());
    let middle = (0..image.coordinates()).map(|axis| b.float(TypeId::F32, if axis < image.axes() { 0.5 } else { 0.0 }));
    let middle: Vec<Value> = middle.collect();
    let corner = b.cast(CastOp::SiToFp, given, ty);
    let middle = b.join_lanes(ty, &middle);
    b.binary(BinOp::FAdd, corner, middle)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TexelKind {
    Float,
    Signed,
    Unsigned,
}

/// Each image argument, declared again for each kind of texel.
#[derive(Default)]
struct Variants(FxHashMap<GlobalId, Vec<(TexelKind, GlobalId)>>);

/// Gives each image argument the type of its texels, which only its uses tell.
pub fn type_texels(module: &mut Typed, Context { requests, .. }: &mut Context) -> Result<()> {
    use Opcode::*;
    if !module.types.iter().any(|(_, ty)| matches!(ty, Type::Opaque(_))) {
        return Ok(());
    }
    if requests.host.answers_requests && !requests.items.is_empty() {
        samplers::ask_for_sampler_flags(requests, module);
    }
    let mut variants = Variants::default();
    // Queries go second, because any variant will do for them.
    let accesses = [ImageSampleExplicitLod, ImageFetch, ImageRead, ImageWrite];
    let queries =
        [ImageQuerySize, ImageQuerySizeLod, ImageQueryLevels, ImageQuerySamples, ImageQueryOrder, ImageQueryFormat];
    for opcodes in [&accesses[..], &queries] {
        let opcode_of = |inst: &Inst| core_opcode(inst).filter(|opcode| opcodes.contains(opcode));
        module.rewrite_where(
            |_, inst| opcode_of(inst).is_some(),
            |b, id| match (opcode_of(&b.body[id]), kernel_image(b, b.body[id].args[0])) {
                (Some(opcode), Some(image)) => variants.access(b, id, opcode, image, requests),
                _ => Ok(Rewrite::Keep),
            },
        )?;
    }
    if !variants.0.is_empty() || !requests.channels.is_empty() {
        module.remove_dead_code();
        for &original in variants.0.keys().chain(requests.channels.keys()) {
            module.globals[original].removed = true;
        }
    }
    samplers::describe(requests);
    join_samplers(module)
}

impl Variants {
    fn access(
        &mut self,
        b: &mut Builder,
        id: InstId,
        opcode: Opcode,
        image: Image,
        requests: &mut Requests,
    ) -> Result<Rewrite> {
        let ty = b.body[id].ty;
        let mut args = b.body[id].args.clone();
        let original = variable_of(b, &b.body, args[0])
            .ok_or_else(|| b.refuse(id, "this image is not an argument of the kernel"))?;
        let (mask_at, texel) = match opcode {
            Opcode::ImageQueryOrder | Opcode::ImageQueryFormat => {
                let (which, first) = match opcode {
                    Opcode::ImageQueryOrder => (ChannelQuery::Order, FIRST_CHANNEL_ORDER),
                    _ => (ChannelQuery::DataType, FIRST_CHANNEL_TYPE),
                };
                let variables = requests
                    .channels
                    .get(&original)
                    .ok_or_else(|| b.refuse(id, "only a kernel can query an image's channel order or data type"))?;
                let number = load_variable(b, variables[which as usize]);
                return Ok(Rewrite::Replace(b.binary_imm(BinOp::Sub, number, first)));
            }
            Opcode::ImageFetch | Opcode::ImageRead => (2, Some(ty)),
            Opcode::ImageSampleExplicitLod => (3, Some(ty)),
            Opcode::ImageWrite => {
                let [_, _, texel] = leading(&args);
                (3, Some(b.ty(texel)))
            }
            _ => (usize::MAX, None),
        };
        let mask = Operands::from_bits_retain(args.get(mask_at).and_then(|&mask| literal(b, mask)).unwrap_or(0));
        if mask.intersects(SIGN) {
            args[mask_at] = b.literal((mask - SIGN).bits());
            args.truncate(if (mask - SIGN).is_empty() { mask_at } else { args.len() });
        }
        let texel = texel.map(|ty| match b.types.is_float(ty) {
            true => TexelKind::Float,
            false if mask.contains(Operands::SIGN_EXTEND) => TexelKind::Signed,
            false => TexelKind::Unsigned,
        });
        let variant = self.variant(b, original, image, texel);
        args[0] = load_variable(b, variant);
        if opcode == Opcode::ImageSampleExplicitLod {
            samplers::normalise(requests, b, id, image, &mut args)?;
            let joined = sampled_type(&mut b.module.types, b.module.globals[variant].ty).expect("it is an image");
            args[0] = pure(b, Opcode::SampledImage, joined, &args[..2]);
            args.remove(1);
        }
        b.body[id].args = args;
        Ok(Rewrite::Keep)
    }

    fn variant(&mut self, module: &mut Module, original: GlobalId, image: Image, texel: Option<TexelKind>) -> GlobalId {
        let known = self.0.entry(original).or_default();
        if let Some(&(_, variant)) = known.iter().find(|variant| texel.is_none_or(|texel| texel == variant.0)) {
            return variant;
        }
        let mut global = module.globals[original].clone();
        let texel = texel.unwrap_or(TexelKind::Float);
        let mut numbers = module.types.as_opaque(global.ty).expect("it is an image").numbers.clone();
        if numbers.get(ACCESS) == Some(&(spirv::AccessQualifier::WriteOnly as u32)) {
            global.decorations.push(native::decoration(spirv::Decoration::NonReadable, &[]));
        }
        numbers[SAMPLED] = 1 + u32::from(image.storage);
        let name = if texel == TexelKind::Signed { "spirv.SignedImage" } else { "spirv.Image" };
        let lane = if texel == TexelKind::Float { TypeId::F32 } else { TypeId::I32 };
        global.ty = module.types.opaque(name, &[lane], &numbers[..ACCESS]);
        known.push((texel, module.globals.push(global)));
        known[known.len() - 1].1
    }
}
