//! Passes each pointer in a kernel's struct argument as one more buffer argument.
//!
//! ```text
//! kernel void clear(Span s)      =>      kernel void clear({ulong, int} given, global float *data) {
//!                                            Span s = {data, given.size};
//! ```

use rustc_hash::FxHashMap;
use spv_infer_abi::StructBuffer;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported, Requests};

/// With a kernel's own, this many parameters stay within SPIR-V's 255.
const MOST_POINTERS: usize = 128;

pub fn lower(module: &mut Imported, Context { requests, .. }: &mut Context) -> Result<()> {
    let called = module.call_graph().called();
    for kernel in module.kernels() {
        let mut structs = Vec::new();
        for (position, param) in module.functions[kernel].params.iter().enumerate() {
            let ty = param.by_value.unwrap_or(param.ty);
            let mut pointers = Vec::new();
            if module.types.is_aggregate(ty) {
                find_pointers(&module.types, Member { ty, offset: 0 }, &mut pointers);
            }
            if !pointers.is_empty() {
                structs.push((position, pointers));
            }
        }
        if structs.iter().map(|(_, pointers)| pointers.len()).sum::<usize>() > MOST_POINTERS {
            let message = format!("a kernel's struct arguments may hold at most {MOST_POINTERS} buffers");
            let refusal = Diagnostic::of(ErrorKind::Limit, message).in_function(module, kernel);
            return Err(refusal
                .help("pass device addresses: use --feature physical-storage-buffer, and not --abi struct-buffers"));
        }
        if !structs.is_empty() {
            let kernel = if called.contains(kernel) { module.wrap(kernel) } else { kernel };
            let mut b = Builder::new(module, kernel);
            for (position, pointers) in structs {
                rebuild(&mut b, position, &pointers, requests);
            }
        }
    }
    Ok(())
}

/// Lists the pointers in `part` that may lead to a buffer, in order. It stops once there are too many.
fn find_pointers(types: &Types, part: Member, found: &mut Vec<Member>) {
    if let Some(space) = types.space(part.ty) {
        if [Space::GENERIC, Space::GLOBAL, Space::CONSTANT].contains(&space) {
            found.push(part);
        }
    } else if types.has_pointers(part.ty) {
        for member in types.members(part.ty) {
            if found.len() <= MOST_POINTERS {
                find_pointers(types, Member { ty: member.ty, offset: part.offset + member.offset }, found);
            }
        }
    }
}

fn with_integers_for_pointers(types: &mut Types, ty: TypeId) -> TypeId {
    if types.is_pointer(ty) {
        types.size_t()
    } else if types.has_pointers(ty) {
        types.map_members(ty, |types, member| with_integers_for_pointers(types, member.ty))
    } else {
        ty
    }
}

/// Makes the kernel work on its own copy of one parameter, in which each of `pointers` is a new parameter.
fn rebuild(b: &mut Builder, position: usize, pointers: &[Member], requests: &mut Requests) {
    let kernel = b.function;
    let given = b.body.params[position];
    let first_new = b.body.insts.next_key();
    let old = b.functions[kernel].params[position].clone();
    let ty = old.by_value.unwrap_or(old.ty);
    let passed = with_integers_for_pointers(&mut b.types, ty);
    let align = b.types.align(ty) as u32;
    let name = b.names.text(old.name).map_or(format!("arg{position}"), String::from);
    let rebuilt = b.at_entry(|b| {
        let source = if old.by_value.is_some() {
            b.functions[kernel].params[position] = Param { by_value: Some(passed), ..Param::new(old.ty, old.name) };
            given.into()
        } else {
            b.functions[kernel].params[position].ty = passed;
            b.body[given].ty = passed;
            let spilled = b.alloca(passed);
            b.store(spilled, given.into(), align);
            spilled
        };
        // The host's bytes for a pointer are never copied, so that the solver sees only the buffer there.
        let copy = b.alloca(ty);
        let mut done = 0;
        for pointer in pointers {
            copy_bytes(b, copy, source, done..pointer.offset, align);
            let index = b.body.params.len() as u32;
            let buffer = add_buffer(b, &format!("{name}+{}", pointer.offset), pointer.ty);
            let place = b.offset(copy, pointer.offset as i64, &[]);
            b.store(place, buffer, aligned_at(pointer.offset, align));
            done = pointer.offset + b.types.size(pointer.ty);
            let fact = StructBuffer::new(index, position as u32, pointer.offset as u32);
            requests.struct_buffers.push((b.functions[kernel].name.clone(), fact));
        }
        copy_bytes(b, copy, source, done..b.types.size(ty), align);
        if old.by_value.is_some() { b.cast(CastOp::Space, copy, old.ty) } else { b.load(ty, copy, align) }
    });
    b.replace_uses(&FxHashMap::from_iter([(given.into(), rebuilt)]), first_new);
}

/// A new parameter, as a pointer of the type `wanted`.
fn add_buffer(b: &mut Builder, name: &str, wanted: TypeId) -> Value {
    let ty = if b.types.space(wanted) == Some(Space::GENERIC) { b.types.ptr(Space::GLOBAL) } else { wanted };
    let name = b.names.add(name.as_bytes());
    let buffer = b.add_param(Param::new(ty, name));
    b.cast(CastOp::Space, buffer, wanted)
}

fn aligned_at(offset: u64, align: u32) -> u32 {
    spv_infer_core::gcd(align.into(), offset) as u32
}

fn copy_bytes(b: &mut Builder, to: Value, from: Value, range: std::ops::Range<u64>, align: u32) {
    if range.is_empty() {
        return;
    }
    let [to, from] = [to, from].map(|base| b.offset(base, range.start as i64, &[]));
    let align = aligned_at(range.start, align);
    b.copy_bytes((to, align), (from, align), range.end - range.start);
}
