//! A shader's ways to read a texture, which HLSL's intrinsics and the external names share.

use spirv::{ImageOperands as Operands, Op as Opcode};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::{effect, pure, unsupported};

use crate::opencl::images::{Image, sampled_type};

/// Which of a texture's levels is sampled.
#[derive(Clone, Copy, Default)]
pub enum Level {
    /// The one that the derivatives of the coordinates choose.
    #[default]
    Implicit,
    Biased(Value),
    Explicit(Value),
    Gradients(Value, Value),
}

pub struct Lookup {
    pub image: Value,
    pub sampler: Value,
    pub at: Value,
    pub level: Level,
    /// The depth that each texel is compared with.
    pub reference: Option<Value>,
    /// In texels.
    pub offset: Option<Value>,
    pub least_level: Option<Value>,
}

impl Lookup {
    pub fn new([image, sampler, at]: [Value; 3]) -> Self {
        Self { image, sampler, at, level: Level::Implicit, reference: None, offset: None, least_level: None }
    }

    pub fn sample(&self, b: &mut Builder, ty: TypeId) -> Value {
        use Opcode::*;
        let (kind, values) = match self.level {
            Level::Implicit => (Operands::NONE, vec![]),
            Level::Biased(bias) => (Operands::BIAS, vec![bias]),
            Level::Explicit(level) => (Operands::LOD, vec![level]),
            Level::Gradients(x, y) => (Operands::GRAD, vec![x, y]),
        };
        let is_explicit = kind.intersects(Operands::LOD | Operands::GRAD);
        let opcode = match self.reference {
            None => {
                if is_explicit {
                    ImageSampleExplicitLod
                } else {
                    ImageSampleImplicitLod
                }
            }
            Some(_) => {
                if is_explicit {
                    ImageSampleDrefExplicitLod
                } else {
                    ImageSampleDrefImplicitLod
                }
            }
        };
        if self.offset.is_some_and(|offset| offset.as_const().is_none()) {
            return unsupported(b, ty, "only a gather may have an offset that is no constant");
        }
        let mut args = self.leading_operands(b, self.reference);
        push_operands(b, &mut args, (kind, &values), self.offset, self.least_level);
        let full = if self.reference.is_some() { TypeId::F32 } else { texel_type(b, self.image) };
        // Derivatives depend on where the instruction stands, so it counts as having an effect.
        let texel = if is_explicit { pure(b, opcode, full, &args) } else { effect(b, opcode, full, &args) };
        narrowed(b, texel, ty)
    }

    /// One component of each of four texels, or else their comparisons.
    pub fn gather(&self, b: &mut Builder, component: Option<Value>, ty: TypeId) -> Value {
        if component.is_some_and(|component| b.as_bits(component).is_none_or(|component| component > 3)) {
            return unsupported(b, ty, "the component of a gather must be a constant from 0 to 3");
        }
        let mut args = self.leading_operands(b, self.reference.or(component));
        push_operands(b, &mut args, (Operands::NONE, &[]), self.offset, None);
        let full = texel_type(b, self.image);
        let texels =
            pure(b, if self.reference.is_some() { Opcode::ImageDrefGather } else { Opcode::ImageGather }, full, &args);
        narrowed(b, texels, ty)
    }

    /// The level that a sample would take: within those of the texture, and then without that limit.
    pub fn levels(&self, b: &mut Builder) -> Value {
        let args = self.leading_operands(b, None);
        let pair = b.types.vector(TypeId::F32, 2);
        effect(b, Opcode::ImageQueryLod, pair, &args)
    }

    fn leading_operands(&self, b: &mut Builder, third: Option<Value>) -> Args {
        let image_type = b.ty(self.image);
        let joined = sampled_type(&mut b.types, image_type).expect("it is an image");
        [pure(b, Opcode::SampledImage, joined, &[self.image, self.sampler]), self.at].into_iter().chain(third).collect()
    }
}

/// One texel. `level` is the sample's number in an image that has several.
pub fn fetch(b: &mut Builder, [image, at, level]: [Value; 3], offset: Option<Value>, ty: TypeId) -> Value {
    let shape = Image::of(&b.types, b.ty(image)).expect("it is an image");
    let at = offset.map_or(at, |offset| {
        let offset = with_lanes(b, offset, shape.coordinates());
        b.binary(BinOp::Add, at, offset)
    });
    let mut args = Args::from_slice(&[image, at]);
    if shape.multisampled || shape.has_levels() && !shape.storage {
        let kind = if shape.multisampled { Operands::SAMPLE } else { Operands::LOD };
        push_operands(b, &mut args, (kind, &[level]), None, None);
    }
    let full = texel_type(b, image);
    let texel = if shape.storage {
        effect(b, Opcode::ImageRead, full, &args)
    } else {
        pure(b, Opcode::ImageFetch, full, &args)
    };
    narrowed(b, texel, ty)
}

/// Its extent along each axis, and then its number of layers if it has any.
pub fn size(b: &mut Builder, image: Value, level: Value) -> Value {
    let shape = Image::of(&b.types, b.ty(image)).expect("it is an image");
    let ty = b.types.vector(TypeId::I32, shape.coordinates());
    if shape.has_levels() && !shape.storage {
        pure(b, Opcode::ImageQuerySizeLod, ty, &[image, level])
    } else {
        pure(b, Opcode::ImageQuerySize, ty, &[image])
    }
}

pub fn texel_type(b: &mut Builder, image: Value) -> TypeId {
    let given = &b.types.as_opaque(b.ty(image)).expect("it is an image").types;
    // An image type that names none is refused when it is emitted.
    let lane = given.first().copied().unwrap_or(TypeId::I32);
    b.types.vector(lane, 4)
}

/// In the order of their bits in the mask.
fn push_operands(
    b: &mut Builder,
    args: &mut Args,
    level: (Operands, &[Value]),
    offset: Option<Value>,
    least_level: Option<Value>,
) {
    let offset = offset.filter(|&offset| offset.as_const().is_none() || !b.is_all_zeros(offset));
    let mut mask = level.0;
    if let Some(offset) = offset {
        mask |= if offset.as_const().is_some() { Operands::CONST_OFFSET } else { Operands::OFFSET };
    }
    mask.set(Operands::MIN_LOD, least_level.is_some());
    if !mask.is_empty() {
        args.push(b.literal(mask.bits()));
        args.extend(level.1.iter().copied().chain(offset).chain(least_level));
    }
}

fn narrowed(b: &mut Builder, texel: Value, ty: TypeId) -> Value {
    let texel = with_lanes(b, texel, b.types.lanes(ty));
    if b.types.is_float(ty) { b.resize_float(texel, ty) } else { b.resize(texel, ty, false) }
}
