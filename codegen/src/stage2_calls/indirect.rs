//! A function's address is a number, and an indirect call is a switch over the functions in its pointer's region.
//!
//! This is defunctionalisation. If `%f` may be `@add` or `@subtract`, then `call %f(%x)` becomes
//! `%f == 16 ? @add(%x) : @subtract(%x)`.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, Regions, fits_call};
use spv_infer_core::{Result, limits};

use super::traps::{declare_trap, panic};
use crate::stage1_builtins::recognise_calls;
use crate::target::Config;

/// It is not null, and is aligned, since C++ keeps a flag in the low bit.
fn number(module: &mut Module, function: FuncId) -> Value {
    module.u32((function.as_u32() + 1) * 16)
}

fn takes_addresses(module: &Module) -> bool {
    module.consts.iter().any(|(_, constant)| matches!(constant, Const::Function(_)))
}

/// A call through a pointer that may come from outside the module stays, to be refused if it is reached.
pub fn lower_calls(module: &mut Module, config: &Config) -> Result<()> {
    let is_indirect = |inst: &Inst| inst.op == Op::CallIndirect;
    if !module.bodies().any(|(_, body)| body.code().any(|(_, inst)| is_indirect(inst))) {
        return Ok(());
    }
    let (regions, is_library) = (Regions::solve(module)?, module.entries().is_empty());
    let (mut callees, mut alternatives) = (FxHashMap::default(), 0);
    let mut strays = FxHashSet::default();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code().filter(|(_, inst)| is_indirect(inst)) {
            let Some(region) = regions.of_value(module, function, inst.args[0]).map(|form| regions.region(&form))
            else {
                continue;
            };
            let objects = region.objects().map(|object| regions.objects[object]);
            let as_callee = |object| {
                if let Object::Function(callee) = object {
                    fits_call(module, body, inst, callee).then_some(callee)
                } else {
                    None
                }
            };
            let found: Vec<FuncId> = objects.clone().filter_map(as_callee).collect();
            alternatives += found.len().saturating_sub(1);
            limits::within(alternatives, limits::ALTERNATIVES, "the number of choices between functions")
                .map_err(|error| error.at(module, function, body, id).help("make these calls through one helper"))?;
            let is_foreign =
                region.may_be_from_host() || objects.clone().any(|object| matches!(object, Object::Param(_)));
            // A pointer that has been through an arena or an integer may be any exposed object, a buffer among them.
            // That is no sign that it comes from the host, and a program has no other code that it could lead to.
            let is_vague = region.may_be_from_integer() && !region.may_be_from_host() && !region.targets.is_empty();
            let is_unknown = found.is_empty() && (is_foreign || region.may_be_from_integer());
            if is_unknown && is_vague && !is_library {
                strays.insert((function, id));
            }
            if strays.contains(&(function, id)) || !(is_foreign && is_library || is_unknown) {
                callees.insert((function, id), found);
            }
        }
    }
    let trap = (!strays.is_empty()).then(|| declare_trap(module, "a call through a pointer to no function"));
    module.rewrite_where(
        |_, inst| is_indirect(inst),
        |b, id| {
            let (ty, args) = (b.body[id].ty, b.body[id].args.clone());
            let results = match callees.get(&(b.function, id)).map(Vec::as_slice) {
                None => return Ok(Rewrite::Keep),
                Some([]) => {
                    if let Some(trap) = trap.filter(|_| strays.contains(&(b.function, id))) {
                        panic(b, trap);
                    }
                    Vec::new()
                }
                Some(&[only]) => vec![b.call(only, &args[1..])],
                Some(callees) => {
                    let selector = b.cast(CastOp::PtrToInt, args[0], TypeId::I32);
                    let cases: Vec<_> = callees.iter().map(|&callee| (number(b, callee), b.new_block())).collect();
                    b.switch(selector, cases[0].1, &cases[1..]);
                    let blocks: Vec<BlockId> = cases.iter().map(|case| case.1).collect();
                    b.join_arms(&blocks, |b, index| {
                        let result = b.call(callees[index], &args[1..]);
                        Result::Ok(if ty == TypeId::VOID { Vec::new() } else { vec![result] })
                    })?
                }
            };
            Ok(Rewrite::Replace(results.first().copied().unwrap_or_else(|| b.undef(ty))))
        },
    )?;
    if callees.values().flatten().any(|&callee| module.functions[callee].body.is_none()) {
        recognise_calls(module, config)?;
    }
    Ok(())
}

/// Replaces each function's address by its number, except where a native instruction names the function itself.
pub fn number_functions(module: &mut Module) -> Result<()> {
    if !takes_addresses(module) {
        return Ok(());
    }
    for id in module.globals.keys() {
        module.globals[id].initializer = module.globals[id].initializer.map(|value| numbered(module, value));
    }
    let is_function = |module: &Module, value| matches!(module.as_const(value), Some(Const::Function(_)));
    module.rewrite_where(
        |module, inst| !matches!(inst.op, Op::Native(_)) && inst.args.iter().any(|&arg| is_function(module, arg)),
        |b, id| {
            for position in 0..b.body[id].args.len() {
                let arg = b.body[id].args[position];
                if let Some(&Const::Function(function)) = b.as_const(arg) {
                    let number = number(b, function);
                    b.body[id].args[position] = b.beside_allocas(Op::Cast(CastOp::IntToPtr), b.ty(arg), &[number]);
                }
            }
            Ok(Rewrite::Keep)
        },
    )?;
    module.remove_unreachable();
    Ok(())
}

fn numbered(module: &mut Module, value: Value) -> Value {
    let Some(id) = value.as_const() else { return value };
    let constant = match module.consts[id].clone() {
        Const::Function(function) => Const::Expr(Op::Cast(CastOp::IntToPtr), [number(module, function)].into()),
        Const::Composite(parts) => Const::Composite(parts.iter().map(|&part| numbered(module, part)).collect()),
        Const::Expr(op, parts) => Const::Expr(op, parts.iter().map(|&part| numbered(module, part)).collect()),
        _ => return value,
    };
    module.constant(module.consts.ty(id), constant)
}
