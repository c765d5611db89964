//! The calls by which a kernel says more of itself than its signature can.
//!
//! ```text
//! void blur(void *picture, float *x) {                   kernel void blur(Image picture, float *x, uint x_bytes)
//!   spv_workgroup_size(8, 8, 1);                 =>        with LocalSize 8 8 1
//!   spv_texture_argument(picture, kind);
//!   ... spv_buffer_size(x) ...
//! ```

use rustc_hash::FxHashMap;
use spirv::ExecutionMode;
use spv_infer_abi::BufferSize;
use spv_infer_ir::edit::addresses::{base_and_offset, may_be_written, underlying_object};
use spv_infer_ir::*;
use spv_infer_targets::members::{of_source_type, of_type};
use spv_infer_targets::native::mode;
use spv_infer_targets::{Config, Context, Dialect, Imported, Requests};

use super::resources::{WRONG_KIND, describe_buffers, image_type, sampler_type};

/// Each with its number of arguments.
const MARKERS: [(&str, usize); 5] = [
    ("spv_workgroup_size", 3),
    ("spv_buffer_size", 1),
    ("spv_value_argument", 3),
    ("spv_texture_argument", 2),
    ("spv_sampler_argument", 1),
];

pub fn apply(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    describe_buffers(module, requests);
    let marker = |function: &Function| {
        let found = MARKERS.iter().find(|&&(name, count)| &*function.name == name && function.params.len() == count);
        found.filter(|_| function.body.is_none()).map(|&(name, _)| name)
    };
    let markers: FxHashMap<FuncId, &str> =
        module.live_functions().filter_map(|(id, it)| Some((id, marker(it)?))).collect();
    for kernel in module.kernels() {
        if !markers.is_empty() {
            apply_to(&mut Builder::new(module, kernel), &markers, config, requests)?;
        }
        describe(module, kernel, requests);
    }
    if markers.is_empty() {
        return Ok(());
    }
    // Import leaves the first form of a kernel whose parameters it changed.
    module.remove_unreachable();
    let is_misplaced =
        |inst: &Inst| inst.callee().and_then(|it| markers.get(&it)).is_some_and(|&it| it != "spv_buffer_size");
    for (function, body) in module.bodies() {
        if let Some((id, _)) = body.code().find(|(_, inst)| is_misplaced(inst)) {
            return Err(Diagnostic::new("this call must be in a kernel's own body").at(module, function, body, id));
        }
    }
    Ok(())
}

fn apply_to(
    b: &mut Builder,
    markers: &FxHashMap<FuncId, &str>,
    config: &Config,
    requests: &mut Requests,
) -> Result<()> {
    let kernel = b.function;
    let mut handles = Vec::new();
    b.rewrite(|b, id| {
        let Some(&marker) = b.body[id].callee().and_then(|callee| markers.get(&callee)) else {
            return Ok(Rewrite::Keep);
        };
        let Inst { ty, args, .. } = b.body[id].clone();
        if marker == "spv_workgroup_size" {
            return set_workgroup_size(b, id).map(|()| Rewrite::Remove);
        }
        let param = underlying_object(&b.body, args[0]);
        let position = b.params().iter().position(|&it| it == param).filter(|_| b.types.is_pointer(b.ty(param)));
        let Some(position) = position.filter(|_| base_and_offset(b, &b.body, args[0]) == (param, 0)) else {
            return Err(b.refuse(id, format!("{marker} must be given one of the kernel's own pointer parameters")));
        };
        match marker {
            "spv_buffer_size" => {
                let size = size_of_buffer(b, position, false, config, requests);
                return Ok(Rewrite::Replace(b.resize(size, ty, false)));
            }
            "spv_value_argument" => pass_by_value(b, id, position)?,
            _ if config.profile.dialect() == Dialect::Kernel => {
                return Err(b.refuse(id, "these textures and samplers are Vulkan's").help("add --target vulkan"));
            }
            "spv_sampler_argument" => handles.push((position, sampler_type(&mut b.types))),
            _ => handles.push((position, image_type(b, args[1]).ok_or_else(|| b.refuse(id, WRONG_KIND))?)),
        }
        Ok(Rewrite::Remove)
    })?;
    for (position, handle) in handles {
        retype(b, position, handle, CastOp::Bitcast);
    }
    for position in 0..b.body.params.len() {
        let param = &b.functions[kernel].params[position];
        if param.by_value.is_some() && b.types.space(param.ty) == Some(Space::GLOBAL) {
            let private = b.types.ptr(Space::FUNCTION);
            retype(b, position, private, CastOp::Space);
        }
    }
    Ok(())
}

fn set_workgroup_size(b: &mut Builder, id: InstId) -> Result<()> {
    let size = |&arg: &Value| b.as_bits(arg)?.try_into().ok().filter(|&size| size != 0);
    let sizes: Option<Vec<u32>> = b.body[id].args.iter().map(size).collect();
    let wanted = mode(
        ExecutionMode::LocalSize,
        &sizes.ok_or_else(|| b.refuse(id, "a workgroup's sizes must be constants above 0"))?,
    );
    let kernel = b.function;
    let modes = &mut b.functions[kernel].entry.as_mut().expect("it is a kernel").modes;
    match modes.iter().find(|it| it.kind == wanted.kind).map(|earlier| *earlier == wanted) {
        None => modes.push(wanted),
        Some(true) => {}
        Some(false) => return Err(b.refuse(id, "the kernel has already been given another size of workgroup")),
    }
    Ok(())
}

/// The parameter that has the bytes from the buffer argument at this position on, or else those before it. It is added
/// on its first use.
pub fn size_of_buffer(
    b: &mut Builder,
    buffer: usize,
    is_before: bool,
    config: &Config,
    requests: &mut Requests,
) -> Value {
    let sizes = requests.buffer_sizes.entry(b.functions[b.function].name.clone()).or_default();
    if let Some(known) = sizes.iter().find(|size| size.argument as usize == buffer && size.is_before == is_before) {
        return b.body.params[known.index as usize].into();
    }
    sizes.push(BufferSize::new(b.body.params.len() as u32, buffer as u32, is_before));
    let ty = if config.profile.integers.has_pointer_sized_ids { b.types.size_t() } else { TypeId::I32 };
    let name = b.names.text(b.functions[b.function].params[buffer].name).map_or(format!("arg{buffer}"), String::from);
    let name = b.names.add(format!("{name}.{}", if is_before { "start" } else { "bytes" }).as_bytes());
    b.add_param(Param::new(ty, name))
}

fn pass_by_value(b: &mut Builder, id: InstId, position: usize) -> Result<()> {
    let [_, size, align] = b.body[id].operands().map(|arg| b.as_bits(arg));
    let is_layout = |&(size, align): &(u64, u64)| {
        align.is_power_of_two() && align <= 16 && (1..=limits::STACK_BYTES).contains(&size) && size % align == 0
    };
    let (size, align) = size
        .zip(align)
        .filter(is_layout)
        .ok_or_else(|| b.refuse(id, "a value's size and alignment must be constants that agree"))?;
    let kernel = b.function;
    let known = b.functions[kernel].params[position].source_type;
    let ty = b.value_type(known, Layout { size, align });
    let param = &mut b.functions[kernel].params[position];
    *param =
        Param { by_value: Some(ty), copy_align: align as u32, source_type: known, ..Param::new(param.ty, param.name) };
    Ok(())
}

/// Gives a pointer parameter another type. Import made the kernel use it only through a cast, or else it was of no use.
fn retype(b: &mut Builder, position: usize, ty: TypeId, cast: CastOp) {
    let kernel = b.function;
    let param = b.body.params[position];
    b.body[param].ty = ty;
    b.functions[kernel].params[position].ty = ty;
    b.body.edit_values(|_, inst| {
        if inst.op == Op::Cast(CastOp::Space) && inst.args[0] == param.into() {
            inst.op = Op::Cast(cast);
        }
    });
}

/// Lists the members of each argument for the reflection.
fn describe(module: &Module, kernel: FuncId, requests: &mut Requests) {
    let function = &module.functions[kernel];
    for (param, position) in function.params.iter().zip(0..) {
        let members = match (param.source_type, param.by_value.filter(|&ty| module.types.as_struct(ty).is_some())) {
            (Some(ty), _) => of_source_type(module, ty),
            (None, Some(ty)) => of_type(&module.types, ty, 0, None),
            (None, None) => continue,
        };
        requests.argument_members.insert((function.name.clone(), position), members);
    }
}

/// Copies each struct that a kernel may write. PoCL gives all the invocations of a workgroup the same one.
pub(crate) fn copy_written_structs(module: &mut Module) {
    for kernel in module.kernels() {
        let b = &mut Builder::new(module, kernel);
        for (param, given) in b.functions[kernel].params.clone().into_iter().zip(b.body.params.clone()) {
            let Some(ty) = param.by_value.filter(|_| may_be_written(&b.body, given)) else { continue };
            let first_new = b.body.insts.next_key();
            let align = b.types.align(ty) as u32;
            let own_align = align.max(param.copy_align);
            let copy = b.alloca_as(param.ty, ty, own_align);
            b.at_entry(|b| b.copy_bytes((copy, own_align), (given.into(), align), b.types.size(ty)));
            b.replace_uses(&FxHashMap::from_iter([(given.into(), copy)]), first_new);
        }
    }
}
