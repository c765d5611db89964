//! What a kernel does with each of its images.

use spirv::{Decoration, Dim, Op};
use spv_infer_abi::binary::{Instruction, ModuleIndex, image_accesses};

use super::Shape;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ImageUse {
    pub(super) shape: Option<Shape>,
    /// The format that a storage image is declared with.
    pub(super) format: Option<spirv::ImageFormat>,
    /// A kernel may choose among several kinds of texel at run time.
    pub(super) texels: Vec<TexelType>,
    pub samplers: Vec<ResourceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TexelType {
    Float,
    /// Only Vulkan's types have a sign.
    Integer {
        is_signed: Option<bool>,
    },
}

/// An image or a sampler, as a launch knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ResourceId {
    Binding(u32, u32),
    /// On OpenCL, by its position.
    Parameter(usize),
}

/// The use of each image that an entry point reads or writes, by where it comes from.
pub(super) fn of(index: &ModuleIndex, entry: &str) -> Vec<(ResourceId, ImageUse)> {
    let function = index.entry_function(entry);
    let parameters: Vec<Instruction> = index.parameters(function).collect();
    let source_of = |id: u32| match index.decoration(id, Decoration::DescriptorSet) {
        Some(set) => Some(ResourceId::Binding(set, index.decoration(id, Decoration::Binding)?)),
        None => parameters.iter().position(|it| it.word(1) == id).map(ResourceId::Parameter),
    };
    let mut uses = Vec::<(ResourceId, ImageUse)>::new();
    for (position, parameter) in parameters.iter().enumerate() {
        let shape = shape_of(index.definition(parameter.word(0)));
        uses.extend(shape.map(|_| (ResourceId::Parameter(position), ImageUse { shape, ..ImageUse::default() })));
    }
    for access in image_accesses(index, function) {
        let Some(source) = source_of(access.image) else { continue };
        let ty = image_type(index, access.image);
        if uses.iter().all(|(known, _)| *known != source) {
            let format = spirv::ImageFormat::from_u32(ty.word(7)).filter(|&it| it != spirv::ImageFormat::Unknown);
            uses.push((source, ImageUse { shape: shape_of(ty), format, ..ImageUse::default() }));
        }
        let (_, found) = uses.iter_mut().find(|(known, _)| *known == source).expect("it has been added");
        let declared = index.definition(ty.word(1));
        found.texels.push(match index.definition(access.channel).op {
            Op::TypeFloat => TexelType::Float,
            _ => TexelType::Integer { is_signed: (declared.op == Op::TypeInt).then(|| declared.word(2) != 0) },
        });
        found.samplers.extend(access.sampler.and_then(source_of));
    }
    uses
}

/// The type of a parameter, or of one descriptor of a variable.
fn image_type<'w>(index: &ModuleIndex<'w>, id: u32) -> Instruction<'w> {
    let ty = index.type_of(id);
    index.descriptor(ty.word(if ty.op == Op::TypePointer { 2 } else { 0 }))
}

fn shape_of(ty: Instruction) -> Option<Shape> {
    let dim = Dim::from_u32(ty.word(2)).filter(|_| ty.op == Op::TypeImage)?;
    Some(match (dim, ty.word(4) != 0) {
        (Dim::Dim1D, false) => Shape::Line,
        (Dim::Dim1D, true) => Shape::LineArray,
        (Dim::Dim2D, false) => Shape::Plane,
        (Dim::Dim2D, true) => Shape::PlaneArray,
        (Dim::Dim3D, _) => Shape::Volume,
        (Dim::DimBuffer, _) => Shape::Buffer,
        _ => return None,
    })
}
