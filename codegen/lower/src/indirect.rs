//! A function's address is a number, and an indirect call is a switch over the functions in its pointer's region.
//!
//! This is defunctionalisation. If `%f` may be `@add` or `@subtract`, then `call %f(%x)` becomes
//! `%f == 16 ? @add(%x) : @subtract(%x)`. A callee with another signature gets its values converted. If the pointer may
//! hold a function that is no callee, the switch's default is a panic.

use rustc_hash::FxHashMap;
use spv_infer_core::Site;
use spv_infer_core::regions::{Object, Regions};
use spv_infer_front::recognise_calls;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::{declare_trap, end_in_trap, panic};

/// It is not null, and is aligned, since C++ keeps a flag in the low bit.
fn number(module: &mut Module, function: FuncId) -> Value {
    module.u32((function.as_u32() + 1) * 16)
}

/// Where an indirect call may go.
struct CallTargets {
    callees: Vec<FuncId>,
    /// Whether its pointer may hold something else, which is then a panic.
    may_stray: bool,
}

/// A call through a pointer that may come from outside the module stays, to be refused if it is reached.
pub fn lower_calls(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let is_indirect = |inst: &Inst| inst.op == Op::CallIndirect;
    if !module.code().any(is_indirect) {
        return Ok(());
    }
    let regions = Regions::of(module)?;
    let is_library = module.entries().is_empty();
    let mut calls = FxHashMap::default();
    let mut alternatives = 0;
    for (function, body) in module.bodies() {
        for (id, _) in body.code().filter(|(_, inst)| is_indirect(inst)) {
            let Some(targets) = CallTargets::of(module, &regions, (function, id), is_library) else { continue };
            alternatives += targets.callees.len().saturating_sub(1);
            limits::within(alternatives, limits::ALTERNATIVES, "the number of choices between functions")
                .map_err(|error| error.at(module, function, body, id).help("make these calls through one helper"))?;
            calls.insert((function, id), targets);
        }
    }
    let may_stray = calls.values().any(|targets| targets.may_stray);
    let trap = may_stray.then(|| declare_trap(module, "a call through a pointer to no function of its type"));
    module.rewrite_where(
        |_, inst| is_indirect(inst),
        |b, id| match calls.get(&(b.function, id)) {
            Some(targets) => {
                dispatch(b, id, &targets.callees, trap.filter(|_| targets.may_stray)).map(Rewrite::Replace)
            }
            None => Ok(Rewrite::Keep),
        },
    )?;
    if calls.values().flat_map(|targets| &targets.callees).any(|&callee| module.functions[callee].body.is_none()) {
        recognise_calls(module, config)?;
    }
    Ok(())
}

impl CallTargets {
    /// `None` if the pointer may come from outside the module.
    fn of(module: &Module, regions: &Regions, site @ (function, id): Site, is_library: bool) -> Option<Self> {
        let pointer = regions.of_value(module, function, module.body(function)[id].pointer())?;
        let region = regions.region(&pointer);
        let objects = region.objects().map(|object| regions.objects[object]);
        let functions = objects.clone().filter_map(|object| match object {
            Object::Function(function) => Some(function),
            _ => None,
        });
        let callees: Vec<FuncId> = functions.clone().filter(|&it| regions.callees.is_callee(site, it)).collect();
        let has_misfits = functions.clone().any(|it| regions.callees.is_misfit(site, it));
        let is_foreign = region.may_be_from_host() || objects.clone().any(|object| matches!(object, Object::Param(_)));
        // A pointer that has been through an arena or an integer may be any exposed object, a buffer among them.
        // That is no sign that it comes from the host, and a program has no other code that it could lead to.
        let is_vague = region.may_be_from_integer() && !region.may_be_from_host() && !region.targets.is_empty();
        let is_unknown = callees.is_empty() && (is_foreign || region.may_be_from_integer());
        let is_outside = if is_library { is_foreign || is_unknown } else { is_unknown && !is_vague };
        (!is_outside).then_some(Self { callees, may_stray: has_misfits || is_unknown })
    }
}

/// Emits a direct call of whichever of `callees` the call `id` leads to, and gives its result.
fn dispatch(b: &mut Builder, id: InstId, callees: &[FuncId], trap: Option<FuncId>) -> Result<Value> {
    let Inst { ty, args, .. } = b.body[id].clone();
    let signed = b.body[id].signed_arguments();
    match (callees, trap) {
        ([], _) => {
            if let Some(trap) = trap {
                panic(b, trap);
            }
            return Ok(b.undef(ty));
        }
        (&[only], None) => return Ok(b.adapted_call(only, &args[1..], &signed, ty)),
        _ => {}
    }
    let selector = b.cast(CastOp::PtrToInt, args[0], TypeId::I32);
    let cases: Vec<_> = callees.iter().map(|&callee| (number(b, callee), b.new_block())).collect();
    if let Some(trap) = trap {
        let stray = b.new_block();
        b.switch(selector, stray, &cases);
        b.block = stray;
        end_in_trap(b, trap);
    } else {
        b.switch(selector, cases[0].1, &cases[1..]);
    }
    let blocks: Vec<BlockId> = cases.iter().map(|case| case.1).collect();
    b.join_results(&blocks, ty, |b, index| Ok(b.adapted_call(callees[index], &args[1..], &signed, ty)))
}

/// Replaces each function's address by its number, except where a native instruction names the function itself.
pub fn number_functions(module: &mut Imported, _: &mut Context) -> Result<()> {
    if module.addressed_functions().next().is_none() {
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
