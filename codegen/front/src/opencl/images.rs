//! Images and samplers.
//!
//! `read_imagef(image, sampler, at)` becomes `OpSampledImage` and then `OpImageSampleExplicitLod` at level 0. Each of
//! `get_image_width`, `get_image_dim` and their kin picks lanes from one query of the size.

use spirv::{Dim, ImageOperands as Operands};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::{effect, pure, unsupported};
use spv_infer_targets::{Dialect, native};

use crate::call::{BuiltInCall, CallLowering, Declaration, lowering, require};

/// OpenCL's first numbers for channel orders and data types. SPIR-V counts both from 0.
pub const FIRST_CHANNEL_ORDER: i64 = 0x10b0;
pub const FIRST_CHANNEL_TYPE: i64 = 0x10d0;

/// What an image type says of its images.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether it can be written, and so cannot be sampled.
    pub storage: bool,
}

impl Image {
    pub fn of(types: &Types, ty: TypeId) -> Option<Self> {
        let opaque =
            types.as_opaque(ty).filter(|opaque| matches!(&*opaque.name, "spirv.Image" | "spirv.SignedImage"))?;
        let &[dim, _, arrayed, multisampled, sampled, _, ref access @ ..] = &opaque.numbers[..] else { return None };
        let storage = sampled == 2 || access.first().is_some_and(|&access| access != 0);
        Some(Self { dim: Dim::from_u32(dim)?, arrayed: arrayed != 0, multisampled: multisampled != 0, storage })
    }

    /// Its axes, not counting that of an array's layers.
    pub fn axes(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }

    pub fn coordinates(self) -> u32 {
        self.axes() + u32::from(self.arrayed)
    }

    pub fn has_levels(self) -> bool {
        self.dim != Dim::DimBuffer && !self.multisampled
    }

    /// The size along each coordinate, at the finest level.
    pub fn size(self, b: &mut Builder, image: Value) -> Value {
        self.query_size(b, image, NativeKind::Pure)
    }

    fn query_size(self, b: &mut Builder, image: Value, kind: NativeKind) -> Value {
        let ty = b.types.vector(TypeId::I32, self.coordinates());
        let level = b.u32(0);
        if self.has_levels() {
            b.emit(native::core(spirv::Op::ImageQuerySizeLod, kind), ty, &[image, level])
        } else {
            b.emit(native::core(spirv::Op::ImageQuerySize, kind), ty, &[image])
        }
    }
}

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let image = Image::of(&module.types, *d.params.first()?)?;
    if let Some(query) = d.name.strip_prefix("get_image_") {
        d.fits("I:h")?;
        // To count as an effect keeps a query whose result is unused, so that a reader gives the call back.
        let kind = if d.profile.environment.is_read_back { NativeKind::Effect } else { NativeKind::Pure };
        return self::query(image, query, kind);
    }
    // Only a shader must state the texels' sign. A kernel takes it from the image's format.
    let sign = match d.name.split_once("_image")?.1 {
        "i" if d.profile.dialect() == Dialect::Shader => Operands::SIGN_EXTEND,
        "f" | "h" | "i" | "ui" => Operands::empty(),
        _ => return None,
    };
    if d.name.starts_with("write_") {
        d.fits("v:hIn v:hIin")?;
        return lowering(move |b, call| {
            let (&texel, place) = call.args.split_last().expect("it has a texel");
            let mut args = vec![place[0], place[1], texel];
            let level = place.get(2).filter(|&&level| b.as_bits(level) != Some(0)).copied();
            push_operands(b, &mut args, sign, Operands::LOD, level.as_slice());
            effect(b, spirv::Op::ImageWrite, TypeId::VOID, &args)
        });
    }
    require(d.name.starts_with("read_"))?;
    if d.fits(if image.multisampled { "n:hIi" } else { "n:hI" }).is_some() {
        return lowering(move |b, call| {
            let mut args = call.args[..2].to_vec();
            push_operands(b, &mut args, sign, Operands::SAMPLE, &call.args[2..]);
            effect(b, spirv::Op::ImageRead, call.ty, &args)
        });
    }
    d.fits("n:hhn n:hhnf n:hhnFF")?;
    let sampled = sampled_type(&mut module.types, d.params[0])?;
    lowering(move |b, call| sample(b, call, image, sampled, sign))
}

/// The type of an image of this type together with a sampler.
pub fn sampled_type(types: &mut Types, image: TypeId) -> Option<TypeId> {
    let image = types.as_opaque(image)?.clone();
    Some(types.opaque(&image.name.replace("Image", "SampledImage"), &image.types, &image.numbers))
}

pub fn sample(b: &mut Builder, call: &BuiltInCall, image: Image, sampled: TypeId, sign: Operands) -> Value {
    let [handle, sampler, coordinates] = leading(&call.args);
    let mut args = vec![pure(b, spirv::Op::SampledImage, sampled, &[handle, sampler]), coordinates];
    let finest = [b.float(TypeId::F32, 0.0)];
    match &call.args[3..] {
        [] => push_operands(b, &mut args, sign, Operands::LOD, &finest),
        level @ [_] => push_operands(b, &mut args, sign, Operands::LOD, level),
        gradients => {
            let gradients: Args = gradients.iter().map(|&gradient| with_lanes(b, gradient, image.axes())).collect();
            push_operands(b, &mut args, sign, Operands::GRAD, &gradients);
        }
    }
    // A depth image gives one number, but the instruction always gives four.
    let texel = b.module.types.vector(b.module.types.lane(call.ty), 4);
    let texel = pure(b, spirv::Op::ImageSampleExplicitLod, texel, &args);
    with_lanes(b, texel, b.types.lanes(call.ty))
}

/// Adds the image operands: `always`, and `kind` if it has any `values`.
fn push_operands(b: &mut Builder, args: &mut Vec<Value>, always: Operands, kind: Operands, values: &[Value]) {
    let mask = if values.is_empty() { always } else { always | kind };
    if !mask.is_empty() {
        args.push(b.literal(mask.bits()));
        args.extend(values);
    }
}

fn query(image: Image, name: &str, kind: NativeKind) -> Option<CallLowering> {
    let number = |opcode, first| {
        lowering(move |b, call| {
            let number = b.emit(native::core(opcode, kind), call.ty, &call.args);
            b.binary_imm(BinOp::Add, number, first)
        })
    };
    let (first, count) = match name {
        "channel_order" => return number(spirv::Op::ImageQueryOrder, FIRST_CHANNEL_ORDER),
        "channel_data_type" => return number(spirv::Op::ImageQueryFormat, FIRST_CHANNEL_TYPE),
        "num_samples" if image.multisampled => return number(spirv::Op::ImageQuerySamples, 0),
        "num_mip_levels" => return number(spirv::Op::ImageQueryLevels, 0),
        "width" => (0, 1),
        "height" => (1, 1),
        "depth" => (2, 1),
        "array_size" => (image.axes() as usize, 1),
        "dim" => (0, image.axes() as usize),
        _ => return None,
    };
    lowering(move |b, call| {
        let size = image.query_size(b, call.args[0], kind);
        let mut lanes: Vec<Value> = b.split_lanes(size).into_iter().skip(first).take(count).collect();
        lanes.resize(b.types.lanes(call.ty) as usize, b.u32(0));
        let ty = b.types.with_lane(call.ty, TypeId::I32);
        let answer = b.join_lanes(ty, &lanes);
        b.resize(answer, call.ty, false)
    })
}

/// clang's call for a sampler that the source spells as flags.
pub fn sampler_literal(_: &mut Module, d: &Declaration) -> Option<CallLowering> {
    d.fits("h:i")?;
    require(d.name == "__translate_sampler_initializer")?;
    let op = native::core(spirv::Op::ConstantSampler, NativeKind::Pure);
    let dialect = d.profile.dialect();
    lowering(move |b, call| {
        let Some(flags) = b.as_bits(call.args[0]).map(|flags| flags as u32).filter(|flags| flags & 0xe <= 8) else {
            return unsupported(b, call.ty, "a sampler's flags must be a constant with a known addressing mode");
        };
        let args = [flags >> 1 & 7, flags & 1, flags >> 5 & 1].map(|word| b.literal(word));
        match dialect {
            // It will become a load from a binding, and so must stand in a block.
            Dialect::Shader => b.emit(op.clone(), call.ty, &args),
            Dialect::Kernel => b.constant(call.ty, Const::Expr(op.clone(), args.into())),
        }
    })
}
