//! A shader's buffers, textures and samplers. The program holds each as a pointer to its binding.

use spirv::{Decoration as Kind, Dim, ImageFormat, Op as Opcode};
use spv_infer_ir::*;
use spv_infer_targets::members::of_source_type;
use spv_infer_targets::native::{binding, decoration, effect, unsupported};
use spv_infer_targets::{Dialect, Requests};

use super::stages::{load_lanes, store_lanes};
use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};
use crate::opencl::images::Image;
use crate::textures::{self, Level, Lookup};

/// The bits of a texture's kind, after two for its shape.
const ARRAYED: u32 = 4;
const MULTISAMPLED: u32 = 8;
const DEPTH: u32 = 16;
const SIGNED: u32 = 32;
const UNSIGNED: u32 = 64;
const STORAGE: u32 = 128;
const FORMAT_SHIFT: u32 = 8;

pub(super) const WRONG_KIND: &str = "a texture's kind must be a constant that describes one";

/// No device binds a larger uniform buffer.
const MOST_UNIFORM_BYTES: u64 = 1 << 16;

pub(super) fn image_type(module: &mut Module, kind: Value) -> Option<TypeId> {
    let kind = u32::try_from(module.as_bits(kind)?).ok()?;
    let has = |bit| kind & bit != 0;
    let dim = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::DimCube][kind as usize & 3];
    let format =
        ImageFormat::from_u32(kind >> FORMAT_SHIFT).filter(|&it| has(STORAGE) || it == ImageFormat::Unknown)?;
    let is_impossible =
        has(SIGNED) && has(UNSIGNED) || has(ARRAYED) && dim == Dim::Dim3D || has(MULTISAMPLED) && dim != Dim::Dim2D;
    let lane = if has(SIGNED | UNSIGNED) { TypeId::I32 } else { TypeId::F32 };
    let [depth, arrayed, multisampled, storage] =
        [DEPTH, ARRAYED, MULTISAMPLED, STORAGE].map(|bit| u32::from(has(bit)));
    let numbers = [dim as u32, depth, arrayed, multisampled, 1 + storage, format as u32];
    let name = if has(SIGNED) { "spirv.SignedImage" } else { "spirv.Image" };
    (!is_impossible).then(|| module.types.opaque(name, &[lane], &numbers))
}

pub(super) fn sampler_type(types: &mut Types) -> TypeId {
    types.opaque("spirv.Sampler", &[], &[])
}

/// It is given the function's name, and gives `None` if the call's numbers are wrong.
type Emit = fn(&mut Builder, &BuiltInCall, &str) -> Option<Value>;

pub(super) fn resolve(d: &Declaration, name: &str) -> Option<CallLowering> {
    let (pattern, emit): (_, Emit) = match name {
        "uniform_buffer" => ("p:iii", bind),
        "storage_buffer" | "read_only_buffer" | "sampler" => ("p:ii", bind),
        "texture" => ("p:iii", bind),
        "push_constants" => ("p:i", push_constants),
        "buffer_size" => ("i:p", buffer_size),
        "sample" => ("v:ipppp", look_up),
        "sample_bias" | "sample_level" | "gather_compare" => ("v:ipppfp", look_up),
        "sample_gradients" => ("v:ipppppp", look_up),
        "sample_compare" | "sample_compare_finest" => ("f:ipppf", look_up),
        "gather" => ("v:ipppip", look_up),
        "fetch" => ("v:ippip", access),
        "store" => ("v:ippp", access),
        "texture_size" => ("v:ipip", access),
        "texture_levels" => ("i:ip", access),
        _ => return None,
    };
    d.fits(pattern)?;
    let name = name.to_owned();
    if d.profile.dialect() == Dialect::Kernel {
        return lowering(move |b, call| {
            unsupported(b, call.ty, &format!("OpenCL has no spv_{name} here; add --target vulkan"))
        });
    }
    lowering(move |b, call| {
        let why =
            format!("the numbers that spv_{name} is given must be constants, and must describe what a device has");
        emit(b, call, &name).unwrap_or_else(|| unsupported(b, call.ty, &why))
    })
}

/// The last two arguments are a set and a binding.
fn bind(b: &mut Builder, call: &BuiltInCall, name: &str) -> Option<Value> {
    let (_, &[set, number]) = call.args.split_last_chunk()?;
    let [set, number] = [b.as_bits(set)? as u32, b.as_bits(number)? as u32];
    let mut decorations = binding(set, number);
    let (space, ty) = match name {
        "texture" => (Space::CONSTANT, image_type(b, call.args[0])?),
        "sampler" => (Space::CONSTANT, sampler_type(&mut b.types)),
        "uniform_buffer" => {
            // An array in such a buffer has a stride of 16 bytes.
            let bytes = b.as_bits(call.args[0]).filter(|bytes| (1..=MOST_UNIFORM_BYTES).contains(bytes))?;
            let row = b.types.vector(TypeId::I32, 4);
            (Space::UNIFORM, b.types.array(row, bytes.div_ceil(16)))
        }
        _ => (Space::STORAGE, b.types.array(TypeId::VOID, 0)),
    };
    decorations.extend((name == "read_only_buffer").then(|| decoration(Kind::NonWritable, &[])));
    let variable = Global { decorations, ..Global::new(&format!("{name}_{set}_{number}"), space, ty) };
    Some(address_of_one(b, variable, call.ty))
}

/// Lists the members of each buffer for the reflection, by the largest struct that debug info has its pointer lead to.
pub(super) fn describe_buffers(module: &Module, requests: &mut Requests) {
    let is_binder =
        |it: &Function| matches!(&*it.name, "spv_uniform_buffer" | "spv_storage_buffer" | "spv_read_only_buffer");
    if !module.functions.values().any(is_binder) {
        return;
    }
    for (_, body) in module.bodies() {
        let mut hints: Vec<&Hint> =
            body.hints.iter().filter(|it| it.source == HintSource::DebugInfo && it.offset == 0).collect();
        hints.sort_by_key(|hint| module.source_types[hint.pointee].as_struct().map(|it| it.size));
        for hint in hints {
            let call = &body[hint.pointer];
            if call.callee().is_some_and(|callee| is_binder(&module.functions[callee]))
                && let [.., set, number] = call.args[..]
                && let Some((set, number)) = module.as_bits(set).zip(module.as_bits(number))
            {
                requests.binding_members.insert([set as u32, number as u32], of_source_type(module, hint.pointee));
            }
        }
    }
}

fn push_constants(b: &mut Builder, call: &BuiltInCall, name: &str) -> Option<Value> {
    let bytes = b.as_bits(call.args[0]).filter(|bytes| (1..=MOST_UNIFORM_BYTES).contains(bytes))?;
    let ty = b.types.array(TypeId::I32, bytes.div_ceil(4));
    Some(address_of_one(b, Global::new(name, Space::PUSH_CONSTANT, ty), call.ty))
}

/// The address of this variable, or of one like it that the module already has.
fn address_of_one(b: &mut Builder, variable: Global, pointer: TypeId) -> Value {
    let is_same = |it: &Global| (&it.name, it.space, it.ty) == (&variable.name, variable.space, variable.ty);
    let known = b.live_globals().find(|(_, it)| is_same(it)).map(|(id, _)| id);
    let id = known.unwrap_or_else(|| b.globals.push(variable));
    let address = b.address_of(id);
    b.cast(CastOp::Space, address, pointer)
}

fn buffer_size(b: &mut Builder, call: &BuiltInCall, _: &str) -> Option<Value> {
    let bytes = b.emit(Op::BufferSize, TypeId::I32, &call.args);
    Some(b.resize(bytes, call.ty, false))
}

/// The first two arguments are a kind and a texture.
fn image(b: &mut Builder, call: &BuiltInCall) -> Option<(Value, Image)> {
    let ty = image_type(b, call.args[0])?;
    Some((b.emit(Op::Cast(CastOp::Bitcast), ty, &call.args[1..2]), Image::of(&b.types, ty)?))
}

fn look_up(b: &mut Builder, call: &BuiltInCall, name: &str) -> Option<Value> {
    let (image, shape) = image(b, call)?;
    let is_gathered = name.starts_with("gather");
    if shape.storage || shape.multisampled || is_gathered && !matches!(shape.dim, Dim::Dim2D | Dim::DimCube) {
        return None;
    }
    let sampler = sampler_type(&mut b.types);
    let sampler = b.emit(Op::Cast(CastOp::Bitcast), sampler, &call.args[2..3]);
    // A direction has one more number than a cube's face has axes.
    let axes = shape.axes() + u32::from(shape.dim == Dim::DimCube);
    let at = load_lanes(b, call.args[3], TypeId::F32, axes + u32::from(shape.arrayed));
    let mut lookup = Lookup::new([image, sampler, at]);
    let given = call.args[4];
    lookup.reference = name.contains("compare").then_some(given);
    lookup.level = match name {
        "sample_bias" => Level::Biased(given),
        "sample_level" => Level::Explicit(given),
        "sample_compare_finest" => Level::Explicit(b.float(TypeId::F32, 0.0)),
        "sample_gradients" => {
            let [x, y] = [given, call.args[5]].map(|gradient| load_lanes(b, gradient, TypeId::F32, axes));
            Level::Gradients(x, y)
        }
        _ => Level::Implicit,
    };
    if call.ty != TypeId::VOID {
        return Some(lookup.sample(b, call.ty));
    }
    let ty = textures::texel_type(b, image);
    let texel =
        if is_gathered { lookup.gather(b, (name == "gather").then_some(given), ty) } else { lookup.sample(b, ty) };
    Some(store_lanes(b, *call.args.last()?, texel))
}

/// What needs no sampler.
fn access(b: &mut Builder, call: &BuiltInCall, name: &str) -> Option<Value> {
    let (image, shape) = image(b, call)?;
    if name == "texture_levels" {
        let has_levels = shape.has_levels() && !shape.storage;
        let levels = if has_levels { effect(b, Opcode::ImageQueryLevels, TypeId::I32, &[image]) } else { b.u32(1) };
        return Some(b.resize(levels, call.ty, false));
    } else if name == "texture_size" {
        let size = textures::size(b, image, call.args[2]);
        return Some(store_lanes(b, call.args[3], size));
    } else if shape.dim == Dim::DimCube {
        return None;
    }
    let at = load_lanes(b, call.args[2], TypeId::I32, shape.coordinates());
    let ty = textures::texel_type(b, image);
    if name == "fetch" {
        let texel = textures::fetch(b, [image, at, call.args[3]], None, ty);
        return Some(store_lanes(b, call.args[4], texel));
    }
    let texel = load_lanes(b, call.args[3], b.types.lane(ty), 4);
    shape.storage.then(|| effect(b, Opcode::ImageWrite, TypeId::VOID, &[image, at, texel]))
}
