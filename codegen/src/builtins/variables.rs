//! External variables that the device provides: `__spirv_BuiltIn*` values, and shared memory.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::BuiltIn;
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

use super::base_and_offset;
use super::work_items::{Input, lane_or, value_type};
use crate::Config;

/// Every C++ vtable leads to one of these. Only the C++ runtime looks inside, and a device has none.
const TYPE_INFO_VTABLES: &str = "_ZTVN10__cxxabiv1";

pub(super) fn lower(module: &mut Module, config: &Config) -> Result<()> {
    let (mut inputs, mut shared) = (FxHashMap::default(), FxHashMap::default());
    let mut sized_at_launch = Vec::new();
    for id in module.globals.keys() {
        let global = &module.globals[id];
        if global.removed || global.initializer.is_some() {
            continue;
        }
        if let Some(built_in) =
            global.name.strip_prefix("__spirv_BuiltIn").and_then(|name| name.parse::<BuiltIn>().ok())
            && global.linkage == Linkage::External
            && let Some(ty) = value_type(&mut module.types, built_in, config.is_vulkan())
        {
            module.globals[id].decorations.clear();
            inputs.insert(id, Input::new(module, built_in, ty));
        } else if module.globals[id].space == Space::WORKGROUP && module.types.size(module.globals[id].ty) == 0 {
            sized_at_launch.push(module.address_of(id));
        } else if module.globals[id].name.starts_with(TYPE_INFO_VTABLES) {
            let ty = module.types.array(module.types.size_t(), 3);
            let (initializer, linkage) = (Some(module.zero(ty)), Linkage::Internal);
            module.globals[id] = Global { ty, initializer, linkage, is_constant: true, ..module.globals[id].clone() };
        } else if module.globals[id].name.starts_with("spv_shared") {
            let variable = Global {
                space: Space::WORKGROUP,
                linkage: Linkage::Internal,
                is_constant: false,
                ..module.globals[id].clone()
            };
            shared.insert(id, (module.globals.push(variable), 0));
        }
    }
    if !inputs.is_empty() {
        read_inputs(module, &inputs)?;
    }
    if !sized_at_launch.is_empty() {
        pass_as_argument(module, &sized_at_launch)?;
    }
    if !shared.is_empty() {
        relocate(module, &shared);
    }
    Ok(())
}

/// An input variable has a fixed type and cannot be cast, so each load reads all of it and picks lanes.
fn read_inputs(module: &mut Module, inputs: &FxHashMap<GlobalId, Input>) -> Result<()> {
    let input = |module: &Module, value| module.as_global(value).filter(|global| inputs.contains_key(global));
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        b.rewrite(|b, id| {
            let Inst { op: Op::Load { .. }, ty, ref args, .. } = b.body[id] else { return Ok(Rewrite::Keep) };
            let (mut base, mut offset) = base_and_offset(b, &b.body, args[0]);
            let (lane, count, mut index) = (b.types.lane(ty), b.types.lanes(ty), None);
            let size = b.types.size(lane).max(1) as i64;
            if let Some(Inst { op: Op::Offset(step), args, .. }) = b.body.definition(base)
                && step.strides[..] == [size]
            {
                let (inner, before) = base_and_offset(b, &b.body, args[0]);
                (base, offset, index) = (inner, offset.wrapping_add(step.constant).wrapping_add(before), Some(args[1]));
            }
            let Some(global) = input(b, base).filter(|_| b.types.is_int(ty) && offset % size == 0) else {
                return Ok(Rewrite::Keep);
            };
            let (value, index) = (inputs[&global].load(b), index.unwrap_or_else(|| b.u32(0)));
            let pick = |position: u32| {
                let axis = b.binary_imm(BinOp::Add, index, offset / size + i64::from(position));
                let picked = lane_or(b, value, axis, 0);
                b.resize(picked, lane, false)
            };
            let lanes: Vec<Value> = (0..count).map(pick).collect();
            Ok(Rewrite::Replace(b.join_lanes(ty, &lanes)))
        })?;
        b.body.remove_dead_code();
        if let Some((id, _)) = b.body.code().find(|(_, inst)| inst.args.iter().any(|&arg| input(&b, arg).is_some())) {
            let refusal = b.refuse(id, "a built-in variable is used for more than loading its lanes");
            return Err(refusal.help("load the variable, and use the value"));
        }
    }
    Ok(())
}

/// CUDA's `extern __shared__` arrays all start at the same place. It becomes a last, `local` argument of each kernel
/// that uses it, and of each function on the way there.
fn pass_as_argument(module: &mut Module, arrays: &[Value]) -> Result<()> {
    let (graph, ty) = (CallGraph::new(module), module.types.ptr(Space::WORKGROUP));
    let (name, mut takers) = (module.names.add(b"shared"), FxHashSet::default());
    for function in graph.bottom_up() {
        let calls_taker = |inst: &Inst| matches!(inst.op, Op::Call(callee) if takers.contains(&callee));
        let uses = |inst: &Inst| calls_taker(inst) || inst.args.iter().any(|arg| arrays.contains(arg));
        if !module.functions[function].body.iter().flat_map(Body::code).any(|(_, inst)| uses(inst)) {
            continue;
        }
        if graph.is_recursive(function) {
            return Err(Diagnostic::new("a recursive function cannot use shared memory").in_function(module, function));
        }
        let mut b = Builder::new(module, function);
        let shared = b.add_param(Param::new(ty, name));
        b.body.edit_values(|_, inst| {
            inst.args.iter_mut().filter(|arg| arrays.contains(arg)).for_each(|arg| *arg = shared);
            if calls_taker(inst) {
                inst.args.push(shared);
            }
        });
        takers.insert(function);
    }
    Ok(())
}

/// Replaces each key with the place at an offset in another global, which may be in another space.
pub(crate) fn relocate(module: &mut Module, places: &FxHashMap<GlobalId, (GlobalId, i64)>) {
    let mut moved = FxHashMap::<Value, Value>::default();
    // A constant comes after those that it is made of.
    let constants: Vec<ConstId> = module.consts.iter().map(|(id, _)| id).collect();
    for id in constants {
        let ty = module.consts.ty(id);
        let changes = |parts: &[Value]| parts.iter().any(|part| moved.contains_key(part));
        let changed = |parts: &[Value]| parts.iter().map(|part| *moved.get(part).unwrap_or(part)).collect();
        let constant = match &module.consts[id] {
            Const::Composite(parts) if changes(parts) => Const::Composite(changed(parts)),
            Const::Expr(op, parts) if changes(parts) => Const::Expr(op.clone(), changed(parts)),
            Const::Global(global) if let Some(&(host, constant)) = places.get(global) => {
                let (base, pointer) = (module.address_of(host), module.types.ptr(module.globals[host].space));
                let offset = Op::Offset(Box::new(Offset { constant, strides: Default::default(), spelled: None }));
                Const::Expr(
                    Op::Cast(CastOp::Space),
                    [module.constant(pointer, Const::Expr(offset, [base].into()))].into(),
                )
            }
            _ => continue,
        };
        moved.insert(id.into(), module.constant(ty, constant));
    }
    for (id, global) in module.globals.iter_mut() {
        global.removed |= places.contains_key(&id);
        global.initializer = global.initializer.map(|value| *moved.get(&value).unwrap_or(&value));
    }
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        let args = b.body.code().flat_map(|(_, inst)| &inst.args);
        let uses: BTreeSet<Value> = args.copied().filter(|arg| moved.contains_key(arg)).collect();
        let first_new = b.body.insts.next_key();
        let replacements = b.at_entry(|b| uses.into_iter().map(|old| (old, evaluate(b, moved[&old]))).collect());
        b.replace_uses(&replacements, first_new);
    }
}

/// Only initialisers may hold expressions, so an operand's become instructions.
fn evaluate(b: &mut Builder, constant: Value) -> Value {
    let (op, parts) = match b.as_const(constant) {
        Some(Const::Expr(op, parts)) => (op.clone(), parts.clone()),
        Some(Const::Composite(parts)) => (Op::Construct, parts.clone()),
        _ => return constant,
    };
    let args: Args = parts.iter().map(|&part| evaluate(b, part)).collect();
    match op {
        Op::Construct => b.construct(b.ty(constant), &args),
        Op::Cast(cast) => b.cast(cast, args[0], b.ty(constant)),
        op => b.emit(op, b.ty(constant), &args),
    }
}
