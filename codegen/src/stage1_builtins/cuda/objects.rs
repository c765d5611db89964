//! Turns texture and surface objects, which are 64-bit integers in CUDA, into images and samplers.
//!
//! An instruction asks for "the image of this integer" by calling a placeholder. Each such call moves up the call graph,
//! until the integer is an argument of the kernel:
//!
//! ```text
//! kernel void blur(long t, float *out)      =>      kernel void blur(image2d_t t, float *out, sampler_t t.sampler)
//! ```

use rustc_hash::FxHashMap;
use spirv::AccessQualifier;
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

use super::library::call_declared;
use crate::stage1_builtins::opencl::images::Image;

const PLACEHOLDER: &str = "handle of ";
const SAMPLER: &str = "spirv.Sampler";

pub fn image(b: &mut Builder, object: Value, image: Image) -> Value {
    let access = if image.storage { AccessQualifier::ReadWrite } else { AccessQualifier::ReadOnly };
    let numbers = [image.dim as u32, 0, image.arrayed.into(), 0, 0, 0, access as u32];
    let ty = b.types.opaque("spirv.Image", &[TypeId::VOID], &numbers);
    handle(b, object, ty)
}

pub fn sampler(b: &mut Builder, object: Value) -> Value {
    let ty = b.types.opaque(SAMPLER, &[], &[]);
    handle(b, object, ty)
}

fn handle(b: &mut Builder, object: Value, ty: TypeId) -> Value {
    call_declared(b, &format!("{PLACEHOLDER}{ty:?}"), &[object], ty)
}

pub fn is_placeholder(module: &Module, inst: &Inst) -> bool {
    matches!(inst.op, Op::Call(callee) if module.functions[callee].name.starts_with(PLACEHOLDER))
}

/// A handle that a function takes: the position of the object among its parameters, and the handle's type.
type Need = (usize, TypeId);

pub fn pass_as_arguments(module: &mut Module) -> Result<()> {
    if !module.live_functions().any(|(_, function)| function.name.starts_with(PLACEHOLDER)) {
        return Ok(());
    }
    let (graph, mut needs) = (CallGraph::new(module), FxHashMap::<FuncId, Vec<Need>>::default());
    for function in graph.bottom_up().filter(|&id| module.functions[id].body.is_some()).collect::<Vec<_>>() {
        let mut b = Builder::new(module, function);
        let (mut own, mut handles) = (Vec::new(), FxHashMap::<Need, Value>::default());
        let mut handle_of = |b: &mut Builder, user: InstId, object: Value, ty: TypeId| {
            let position = b.body.params.iter().position(|&param| Value::from(param) == object);
            let position =
                position.filter(|_| !graph.is_recursive(function)).ok_or_else(|| not_an_argument(b, user))?;
            if let Some(&known) = handles.get(&(position, ty)) {
                return Ok(known);
            }
            let handle =
                add_handle(b, position, ty).ok_or_else(|| b.refuse(user, "this object is used with two shapes"))?;
            own.push((position, ty));
            handles.insert((position, ty), handle);
            Ok::<_, Diagnostic>(handle)
        };
        b.rewrite(|b, id| {
            let Inst { op: Op::Call(callee), ty, ref args, .. } = b.body[id] else { return Ok(Rewrite::Keep) };
            let args = args.clone();
            if is_placeholder(b, &b.body[id]) {
                return handle_of(b, id, args[0], ty).map(Rewrite::Replace);
            }
            for &(position, ty) in needs.get(&callee).into_iter().flatten() {
                let handle = handle_of(b, id, args[position], ty)?;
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

/// Adds a last parameter for a handle of the object at `position`. `None` if a kernel would need a second image for it.
fn add_handle(b: &mut Builder, position: usize, ty: TypeId) -> Option<Value> {
    let function = &b.functions[b.function];
    let name = b.names.text(function.params[position].name).map_or(format!("arg{position}"), String::from);
    let name = if is_sampler(b, ty) { format!("{name}.sampler") } else { name };
    let is_taken =
        |param: &Param| b.types.as_opaque(param.ty).is_some() && b.names.text(param.name).as_deref() == Some(&*name);
    if function.is_kernel() && function.params.iter().any(is_taken) {
        return None;
    }
    let name = b.names.add(name.as_bytes());
    Some(b.add_param(Param::new(ty, name)))
}

fn is_sampler(module: &Module, ty: TypeId) -> bool {
    module.types.as_opaque(ty).is_some_and(|opaque| &*opaque.name == SAMPLER)
}

/// Moves each image from the end of a kernel's parameters to where its object was. Any other use of the object gets
/// a number that is its own and is not 0.
fn put_images_in_place(b: &mut Builder, added: &[Need]) {
    let (function, mut numbers) = (b.function, FxHashMap::default());
    let first_added = b.body.params.len() - added.len();
    for (index, &(position, ty)) in added.iter().enumerate().rev() {
        if !is_sampler(b, ty) {
            let (image, param) =
                (b.body.params.remove(first_added + index), b.functions[function].params.remove(first_added + index));
            let object = std::mem::replace(&mut b.body.params[position], image);
            b.functions[function].params[position] = param;
            numbers.insert(object.into(), b.int(TypeId::I64, position as i64 + 1));
        }
    }
    let end = b.body.insts.next_key();
    b.replace_uses(&numbers, end);
}
