//! Turns texture and surface objects, which are 64-bit integers in CUDA, into images and samplers.
//!
//! An instruction asks for "the image of this integer" by calling a placeholder. Each such call moves up the call graph,
//! until the integer is an argument of the kernel:
//!
//! ```text
//! kernel void blur(long t, float *out)      =>      kernel void blur(image2d_t t, float *out, sampler_t t.sampler)
//! ```
//!
//! A surface moves bytes, where an image converts its texels. So its image must have the unsigned channels that the
//! accesses move, and its name says which those are, as in `picture.r32ui`.

use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, ImageFormat};
use spv_infer_ir::*;
use spv_infer_runtime::call_declared;
use spv_infer_targets::Dialect;

use crate::opencl::images::Image;

const PLACEHOLDER: &str = "handle of ";
const SAMPLER: &str = "spirv.Sampler";

pub fn image(b: &mut Builder, object: Value, image: Image, format: ImageFormat, dialect: Dialect) -> Value {
    let access = if image.storage { AccessQualifier::ReadWrite } else { AccessQualifier::ReadOnly };
    // OpenCL allows no format in a type.
    let stated = if dialect == Dialect::Shader { format } else { ImageFormat::Unknown };
    let numbers = [image.dim as u32, 0, image.arrayed.into(), 0, 0, stated as u32, access as u32];
    let ty = b.types.opaque("spirv.Image", &[TypeId::VOID], &numbers);
    handle(b, object, ty, format)
}

pub fn sampler(b: &mut Builder, object: Value) -> Value {
    let ty = b.types.opaque(SAMPLER, &[], &[]);
    handle(b, object, ty, ImageFormat::Unknown)
}

fn handle(b: &mut Builder, object: Value, ty: TypeId, format: ImageFormat) -> Value {
    let format = b.u32(format as u32);
    call_declared(b, &format!("{PLACEHOLDER}{ty:?}"), &[object, format], ty)
}

pub fn is_placeholder(module: &Module, inst: &Inst) -> bool {
    matches!(inst.op, Op::Call(callee) if module.functions[callee].name.starts_with(PLACEHOLDER))
}

/// A handle that a function takes: the position of the object among its parameters, the handle's type, and
/// a surface's format.
type HandleParam = (usize, TypeId, ImageFormat);

pub fn pass_as_arguments(module: &mut Module) -> Result<()> {
    if !module.live_functions().any(|(_, function)| function.name.starts_with(PLACEHOLDER)) {
        return Ok(());
    }
    let graph = module.call_graph();
    let mut needs = FxHashMap::<FuncId, Vec<HandleParam>>::default();
    for function in graph.bottom_up().filter(|&id| module.functions[id].body.is_some()).collect::<Vec<_>>() {
        let mut b = Builder::new(module, function);
        let mut own = Vec::new();
        let mut handles = FxHashMap::<HandleParam, Value>::default();
        let mut handle_of = |b: &mut Builder, user: InstId, object: Value, ty: TypeId, format: ImageFormat| {
            let position = b.body.params.iter().position(|&param| Value::from(param) == object);
            let position =
                position.filter(|_| !graph.is_recursive(function)).ok_or_else(|| not_an_argument(b, user))?;
            if let Some(&known) = handles.get(&(position, ty, format)) {
                return Ok(known);
            }
            if b.functions[b.function].is_kernel()
                && !is_sampler(b, ty)
                && own.iter().any(|need: &HandleParam| need.0 == position && !is_sampler(b, need.1))
            {
                return Err(b.refuse(user, "this object is used as two kinds of image; pass one object for each"));
            }
            let handle = add_handle(b, (position, ty, format));
            own.push((position, ty, format));
            handles.insert((position, ty, format), handle);
            Ok::<_, Diagnostic>(handle)
        };
        b.rewrite(|b, id| {
            let Inst { op: Op::Call(callee), ty, ref args, .. } = b.body[id] else { return Ok(Rewrite::Keep) };
            let args = args.clone();
            if is_placeholder(b, &b.body[id]) {
                let format = b.as_bits(args[1]).and_then(|number| ImageFormat::from_u32(number as u32));
                return handle_of(b, id, args[0], ty, format.expect("`handle` passed it")).map(Rewrite::Replace);
            }
            for &(position, ty, format) in needs.get(&callee).into_iter().flatten() {
                let handle = handle_of(b, id, args[position], ty, format)?;
                b.body[id].args.push(handle);
            }
            Ok(Rewrite::Keep)
        })?;
        if b.functions[function].is_kernel() {
            put_images_in_place(&mut b, &own);
        } else {
            needs.insert(function, own);
        }
    }
    Ok(())
}

fn not_an_argument(b: &Builder, user: InstId) -> Diagnostic {
    let refusal = b.refuse(user, "this texture or surface object is not an argument of the kernel");
    refusal.help("pass each object as an argument of its own, and neither store it nor choose between two")
}

/// Adds a last parameter for a handle.
fn add_handle(b: &mut Builder, (position, ty, format): HandleParam) -> Value {
    let function = &b.functions[b.function];
    let mut name = b.names.text(function.params[position].name).map_or(format!("arg{position}"), String::from);
    if is_sampler(b, ty) {
        name += ".sampler";
    } else if format != ImageFormat::Unknown {
        name += &format!(".{format:?}").to_lowercase();
    }
    let name = b.names.add(name.as_bytes());
    b.add_param(Param::new(ty, name))
}

fn is_sampler(module: &Module, ty: TypeId) -> bool {
    module.types.as_opaque(ty).is_some_and(|opaque| &*opaque.name == SAMPLER)
}

/// Moves each image from the end of a kernel's parameters to where its object was. Any other use of the object gets
/// a number that is its own and is not 0.
fn put_images_in_place(b: &mut Builder, added: &[HandleParam]) {
    let function = b.function;
    let mut numbers = FxHashMap::default();
    let first_added = b.body.params.len() - added.len();
    for (index, &(position, ty, _)) in added.iter().enumerate().rev() {
        if !is_sampler(b, ty) {
            let image = b.body.params.remove(first_added + index);
            let param = b.functions[function].params.remove(first_added + index);
            let object = std::mem::replace(&mut b.body.params[position], image);
            b.functions[function].params[position] = param;
            numbers.insert(object.into(), b.int(TypeId::I64, position as i64 + 1));
        }
    }
    let end = b.body.insts.next_key();
    b.replace_uses(&numbers, end);
}
