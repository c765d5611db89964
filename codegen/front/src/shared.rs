//! Finds the memory that a workgroup shares, where no address space says so or no variable stands for it.
//!
//! A variable named `spv_shared*` moves to workgroup memory. Halide has no variable at all, and counts its addresses from
//! null in that space. Memory with no size becomes an argument of the kernel.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::gcd;
use spv_infer_ir::edit::addresses::relocate;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::meetings::meet_workgroup;

use crate::cuda::block::{thread_count, thread_index};

const PREFIX: &str = "spv_shared";

pub(super) fn find(module: &mut Module, profile: &Profile) -> Result<()> {
    move_named_variables(module, profile);
    let has_shared_pointers = module.types.iter().any(|(_, ty)| *ty == Type::Ptr(Space::WORKGROUP));
    if module.has_flat_pointers
        && has_shared_pointers
        && module.bodies().any(|(_, body)| counts_from_null(module, body))
    {
        name_memory_at_null(module)?;
    }
    Ok(())
}

/// A compiler puts the name of a function, a module or a namespace ahead of a static's own, or mangles it.
fn is_named_shared(global: &Global) -> bool {
    let name = &*global.name;
    let starts_part = |(at, _): (usize, &str)| {
        let before = &name[..at];
        let is_mangled = before.starts_with('_') && before.ends_with(|c: char| c.is_ascii_digit());
        before.is_empty() || before.ends_with('.') || is_mangled
    };
    // A constant may be named after the variable that it fills, and so is the guard of C++'s static.
    let is_variable = !global.is_constant || global.initializer.is_none();
    is_variable && !name.starts_with("_ZGV") && name.match_indices(PREFIX).any(starts_part)
}

fn move_named_variables(module: &mut Module, profile: &Profile) {
    let named: Vec<GlobalId> = module.live_globals().filter(|(_, it)| is_named_shared(it)).map(|it| it.0).collect();
    if named.is_empty() {
        return;
    }
    let has_first_value = |id: &GlobalId| {
        let global = &module.globals[*id];
        module.types.size(global.ty) != 0
            && global.initializer.is_some_and(|it| module.as_const(it) != Some(&Const::Undef))
    };
    let defined: Vec<GlobalId> = named.iter().copied().filter(has_first_value).collect();
    for kernel in module.kernels().into_iter().filter(|_| !defined.is_empty()) {
        let mut used = module.globals_reached_from([kernel], []);
        used.retain(|id| defined.contains(id));
        if !used.is_empty() {
            let initialise = initialiser(module, profile, &used);
            Builder::new(module, kernel).at_entry(|b| b.call(initialise, &[]));
        }
    }
    let mut places = FxHashMap::default();
    for id in named {
        let Global { ref name, ty, align, .. } = module.globals[id];
        let variable = Global { align, ..Global::new(name, Space::WORKGROUP, ty) };
        places.insert(id, (module.globals.push(variable), 0));
    }
    relocate(module, &places);
}

/// A function in which a workgroup gives these variables their first values. Neither API can be asked to.
fn initialiser(module: &mut Module, profile: &Profile, variables: &[GlobalId]) -> FuncId {
    let function = module.functions.push(Function::new("shared.initialise", &[], TypeId::VOID));
    let b = &mut Builder::new(module, function);
    let first = thread_index(b, profile);
    let step = thread_count(b, profile);
    for &variable in variables {
        let global = b.globals[variable].clone();
        let size = b.types.size(global.ty);
        let whole_align = b.types.align(global.ty).max(global.align.into());
        // Each invocation takes whole elements, or whole words of an array of bytes.
        let piece = match b.types[global.ty] {
            Type::Array(element, _) if b.types.size(element) >= 4 => b.types.size(element),
            _ => gcd(gcd(size, whole_align), 4),
        };
        let align = gcd(piece, whole_align) as u32;
        let source = global.initializer.filter(|&value| !b.is_all_zeros(value)).map(|value| {
            let plain = Global::new("shared.first", global.space, global.ty);
            b.globals.push(Global { initializer: Some(value), is_constant: true, align: global.align, ..plain })
        });
        let count = b.u32((size / piece) as u32);
        let length = b.module.int(b.module.types.size_t(), piece as i64);
        b.for_range(first, count, step, |b, index| {
            let mut piece_of = |global| {
                let generic = b.types.ptr(Space::GENERIC);
                let start = b.address_of(global);
                let start = b.cast(CastOp::Space, start, generic);
                b.offset(start, 0, &[(index, piece as i64)])
            };
            let to = piece_of(variable);
            let (op, from) = match source.map(piece_of) {
                Some(from) => (Op::MemCopy { align, source_align: align }, from),
                None => (Op::MemSet { align }, b.zero(TypeId::I8)),
            };
            b.emit(op, TypeId::VOID, &[to, from, length]);
        });
    }
    meet_workgroup(b);
    b.ret(None);
    function
}

/// Whether a value is null in shared memory, or another constant address there.
fn constant_address(module: &Module, body: &Body, value: Value) -> Option<i64> {
    if module.types.space(module.type_of(body, value)) != Some(Space::WORKGROUP) {
        return None;
    }
    match body.definition(value) {
        Some(inst) if inst.op == Op::Cast(CastOp::IntToPtr) => module.as_signed(inst.args[0]),
        Some(_) => None,
        None => (module.as_const(value) == Some(&Const::Zero)).then_some(0),
    }
}

/// Whether the pointer of some access comes from constant addresses in shared memory, and from nothing else.
fn counts_from_null(module: &Module, body: &Body) -> bool {
    let is_constant = |value| constant_address(module, body, value).is_some();
    let mut args = body.code().flat_map(|(_, inst)| &inst.args);
    if !args.any(|&arg| is_constant(arg)) {
        return false;
    }
    // The pointers that may come from anything else, found by forward data flow.
    let mut others = FxHashSet::<Value>::default();
    let is_other = |others: &FxHashSet<Value>, value: Value| match value.as_const() {
        Some(_) => !is_constant(value),
        None => others.contains(&value),
    };
    loop {
        let known = others.len();
        for (id, inst) in body.values().filter(|&(id, _)| !is_constant(id.into())) {
            let sources = match inst.op {
                Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) => &inst.args[..1],
                Op::Select => &inst.args[1..],
                Op::Phi(_) => &inst.args[..],
                _ => &[],
            };
            if sources.is_empty() || sources.iter().any(|&source| is_other(&others, source)) {
                others.insert(id.into());
            }
        }
        if others.len() == known {
            return body.code().any(|(_, inst)| inst.op.is_access() && !is_other(&others, inst.pointer()));
        }
    }
}

/// On a GPU, null in shared memory is the start of what the launch provides.
fn name_memory_at_null(module: &mut Module) -> Result<()> {
    let ty = module.types.array(TypeId::I8, 0);
    let memory = module.globals.push(Global::new("shared", Space::WORKGROUP, ty));
    let start = module.address_of(memory);
    for function in module.definitions() {
        Builder::new(module, function).rewrite(|b, id| {
            if let Some(offset) = constant_address(b, &b.body, id.into()) {
                return Ok(Rewrite::Replace(b.offset(start, offset, &[])));
            }
            for position in 0..b.body[id].args.len() {
                let arg = b.body[id].args[position];
                if arg.as_const().is_some() && constant_address(b, &b.body, arg).is_some() {
                    b.body[id].args[position] = start;
                }
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

/// CUDA's `extern __shared__` arrays all start at the same place. It becomes a last, `local` argument of each kernel
/// that uses it, and of each function on the way there.
pub(super) fn pass_as_argument(module: &mut Module) -> Result<()> {
    let is_sized_at_launch = |global: &Global| {
        global.space == Space::WORKGROUP && global.initializer.is_none() && module.types.size(global.ty) == 0
    };
    let arrays: Vec<GlobalId> = module.live_globals().filter(|(_, it)| is_sized_at_launch(it)).map(|it| it.0).collect();
    if arrays.is_empty() {
        return Ok(());
    }
    let arrays: Vec<Value> = arrays.into_iter().map(|array| module.address_of(array)).collect();
    let graph = module.call_graph();
    let ty = module.types.ptr(Space::WORKGROUP);
    let name = module.names.add(b"shared");
    let mut takers = FxHashSet::default();
    for function in graph.bottom_up() {
        let calls_taker = |inst: &Inst| matches!(inst.op, Op::Call(callee) if takers.contains(&callee));
        let uses = |inst: &Inst| calls_taker(inst) || inst.args.iter().any(|arg| arrays.contains(arg));
        if !module.functions[function].body.iter().flat_map(Body::code).any(|(_, inst)| uses(inst)) {
            continue;
        }
        if graph.is_recursive(function) {
            return Err(Diagnostic::new("a recursive function cannot use shared memory").in_function(module, function));
        }
        if module.functions[function].entry.is_none() && module.functions[function].linkage == Linkage::External {
            module.functions[function].linkage = Linkage::Internal;
            let warning =
                Diagnostic::new("it uses shared memory that the launch sizes, so no other module can call it");
            module.warnings.push(warning.in_function(module, function));
        }
        let mut b = Builder::new(module, function);
        let shared = b.add_param(Param::new(ty, name));
        b.body.edit_values(|_, inst| {
            for arg in inst.args.iter_mut().filter(|arg| arrays.contains(arg)) {
                *arg = shared;
            }
            if calls_taker(inst) {
                inst.args.push(shared);
            }
        });
        takers.insert(function);
    }
    Ok(())
}
