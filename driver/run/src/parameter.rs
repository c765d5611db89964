//! What a kernel takes, in terms that are the same for both APIs and for shaders.

use std::fmt;

use spirv::{Decoration, FunctionParameterAttribute, Op, StorageClass};
use spv_infer_abi::binary::{ModuleIndex, natural_layouts};

use super::image_uses::{self, ImageUse, ResourceId};
use crate::reflection::{Api, Argument, ArgumentKind, DescriptorType, EntryPoint, Number};

/// One parameter of a kernel.
///
/// A shader's parameters are the bindings that it uses, in order of set and binding, and then its push constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the source, if the module has that.
    pub name: Option<String>,
    /// What it takes.
    pub kind: ParameterKind,
    /// The type of a number, of a vector's lanes or of a buffer's elements, if the module shows it.
    #[doc(hidden)]
    pub number: Option<Number>,
    pub(super) image: Option<ImageUse>,
}

/// The one type of number in a type, by the rule of the reflection's `element`.
fn number_of(index: &ModuleIndex, ty: u32) -> Option<Number> {
    let mut ty = index.definition(ty);
    let mut is_in_struct = false;
    while matches!(ty.op, Op::TypeVector | Op::TypeArray)
        || ty.op == Op::TypeStruct && ty.words_from(1).iter().all(|&member| member == ty.word(1))
    {
        is_in_struct |= ty.op == Op::TypeStruct;
        ty = index.definition(ty.word(1));
    }
    let is_float = ty.op == Op::TypeFloat;
    (is_float || ty.op == Op::TypeInt && !is_in_struct).then(|| Number::new(is_float, ty.word(1)))
}

/// Which [`Argument`](super::Argument) a parameter takes. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum ParameterKind {
    /// A buffer, or null.
    Buffer,
    /// Local memory.
    Local,
    /// A value or a struct of exactly this size.
    #[non_exhaustive]
    Value { size: usize },
    /// A shader's push constants: a value or a struct of this size, which may have padding after it.
    #[non_exhaustive]
    PushConstants { size: usize },
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// A shader's array of resources. Without a length, the host chooses one.
    #[non_exhaustive]
    Array { element: Box<ParameterKind>, length: Option<usize> },
    /// Something that no argument stands for, such as a pipe.
    Other,
}

impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Buffer => f.write_str("a buffer"),
            Self::Local => f.write_str("local memory"),
            Self::Value { size } => write!(f, "a value of {size} bytes"),
            Self::PushConstants { size } => write!(f, "push constants of {size} bytes"),
            Self::Image => f.write_str("an image"),
            Self::Sampler => f.write_str("a sampler"),
            Self::Array { element, length: Some(length) } => write!(f, "an array of {length}, each {element}"),
            Self::Array { element, length: None } => write!(f, "an array, each element {element}"),
            Self::Other => f.write_str("an object that this runtime cannot make"),
        }
    }
}

pub(super) fn of(index: &ModuleIndex, api: Api, entry: &EntryPoint) -> Vec<Parameter> {
    let uses = image_uses::of(index, &entry.name);
    let image = |source: ResourceId| uses.iter().find(|(known, _)| *known == source).map(|(_, found)| found.clone());
    match &entry.arguments {
        _ if api == Api::OpenCl => of_opencl_kernel(index, &entry.name, image),
        Some(arguments) => arguments.iter().filter_map(|it| of_vulkan_argument(index, entry, it, image)).collect(),
        None => of_shader(entry, image),
    }
}

/// Gives `None` for an item that only says more of an earlier parameter.
fn of_vulkan_argument(
    index: &ModuleIndex,
    entry: &EntryPoint,
    argument: &Argument,
    image: impl Fn(ResourceId) -> Option<ImageUse>,
) -> Option<Parameter> {
    use ArgumentKind::*;
    let kind = match argument.kind {
        StorageBuffer { .. } | DeviceAddress { .. } => ParameterKind::Buffer,
        SampledImage { .. } | StorageImage { .. } => ParameterKind::Image,
        UniformTexelBuffer { .. } | StorageTexelBuffer { .. } => ParameterKind::Image,
        Sampler { .. } => ParameterKind::Sampler,
        PushConstant { size, .. } | ValueInBuffer { size, .. } | ValueInUniformBuffer { size, .. } => {
            ParameterKind::Value { size: size as usize }
        }
        Local { .. } | FixedLocal { .. } => ParameterKind::Local,
        _ => return None,
    };
    let mut parameter = Parameter { name: argument.name.clone(), kind, number: None, image: None };
    match argument.kind {
        PushConstant { offset, size, .. } => parameter.number = pushed_lane(index, &entry.name, offset, size),
        StorageBuffer { element, .. } => parameter.number = element,
        SampledImage { set, binding, .. }
        | StorageImage { set, binding, .. }
        | UniformTexelBuffer { set, binding, .. }
        | StorageTexelBuffer { set, binding, .. } => parameter.image = image(ResourceId::Binding(set, binding)),
        _ => {}
    }
    Some(parameter)
}

/// The lane of the member of a kernel's push constants that has exactly this place.
fn pushed_lane(index: &ModuleIndex, kernel: &str, offset: u32, size: u32) -> Option<Number> {
    let name = Some(format!("{kernel}.arguments"));
    let mut pushed = index.all(Op::Variable).filter(|it| it.word(2) == StorageClass::PushConstant as u32);
    let variable = pushed.find(|it| index.name(it.word(1)) == name)?;
    let mut ty = index.type_of(variable.word(1)).word(2);
    let mut offset = offset;
    while index.definition(ty).op == Op::TypeStruct {
        let members = (0..).zip(index.definition(ty).words_from(1));
        let placed =
            members.filter_map(|(at, &member)| Some((index.member_decoration(ty, at, Decoration::Offset)?, member)));
        let (start, member) = placed.filter(|&(start, _)| start <= offset).max()?;
        ty = member;
        offset -= start;
    }
    let is_whole = offset == 0 && natural_layouts(index).get(&ty)?.0 == size as usize;
    if is_whole && index.definition(ty).op != Op::TypeArray { number_of(index, ty) } else { None }
}

fn of_shader(entry: &EntryPoint, image: impl Fn(ResourceId) -> Option<ImageUse>) -> Vec<Parameter> {
    use DescriptorType::*;
    let mut parameters = Vec::new();
    for binding in &entry.bindings {
        let mut kind = match binding.descriptor_type {
            UniformBuffer | StorageBuffer => ParameterKind::Buffer,
            SampledImage | StorageImage | UniformTexelBuffer | StorageTexelBuffer => ParameterKind::Image,
            Sampler => ParameterKind::Sampler,
            _ => ParameterKind::Other,
        };
        if binding.count != Some(1) {
            kind = ParameterKind::Array { element: kind.into(), length: binding.count.map(|count| count as usize) };
        }
        let image = image(ResourceId::Binding(binding.set, binding.binding));
        parameters.push(Parameter { name: binding.name.clone(), kind, number: None, image });
    }
    if entry.push_constant_bytes != 0 {
        let kind = ParameterKind::PushConstants { size: entry.push_constant_bytes as usize };
        parameters.push(Parameter { name: None, kind, number: None, image: None });
    }
    parameters
}

/// An OpenCL driver takes any 8 bytes for a buffer's handle, so a launch must know the parameters' types itself.
fn of_opencl_kernel(index: &ModuleIndex, name: &str, image: impl Fn(ResourceId) -> Option<ImageUse>) -> Vec<Parameter> {
    let function = index.entry_function(name);
    let layouts = natural_layouts(index);
    let value = |ty| layouts.get(&ty).map_or(ParameterKind::Other, |&(size, _)| ParameterKind::Value { size });
    let mut parameters = Vec::new();
    for parameter in index.parameters(function) {
        let id = parameter.word(1);
        let ty = index.definition(parameter.word(0));
        let by_value = [id, Decoration::FuncParamAttr as u32, FunctionParameterAttribute::ByVal as u32];
        let kind = match ty.op {
            Op::TypePointer if index.all(Op::Decorate).any(|it| it.operands == by_value) => value(ty.word(2)),
            Op::TypePointer if ty.word(1) == StorageClass::Workgroup as u32 => ParameterKind::Local,
            Op::TypePointer => ParameterKind::Buffer,
            Op::TypeImage => ParameterKind::Image,
            Op::TypeSampler => ParameterKind::Sampler,
            _ => value(ty.word(0)),
        };
        let number = number_of(index, if kind == ParameterKind::Buffer { ty.word(2) } else { ty.word(0) });
        parameters.push(Parameter {
            name: index.name(id),
            kind,
            number,
            image: image(ResourceId::Parameter(parameters.len())),
        });
    }
    parameters
}

#[doc(hidden)]
pub fn argument_title(kernel: &str, index: usize, parameter: &Parameter) -> String {
    let name = parameter.name.as_ref().map(|name| format!(" (`{name}`)")).unwrap_or_default();
    format!("argument {index}{name} of `{kernel}`")
}

/// Whether the module has this parameter, and its source does not.
pub(super) fn is_added(entry: &EntryPoint, index: usize) -> bool {
    let mut added = entry.struct_buffers.iter().map(|it| it.index).chain(entry.buffer_sizes.iter().map(|it| it.index));
    added.any(|added| added as usize == index)
}
