//! The addresses of functions that other modules see.
//!
//! A device with `SPV_INTEL_function_pointers` has true addresses, and calls through them. The solver then sees only
//! integers, and calls to imports. On any other device an address is a number that means nothing to another module, so
//! it may not be passed to one.

use rustc_hash::FxHashSet;
use spv_infer_core::regions::{Object, Regions};
use spv_infer_ir::*;
use spv_infer_targets::native::{CALLS_ADDRESS, ONLY_ADDRESSED, is_intrinsic};
use spv_infer_targets::{Context, Imported};

pub const EXTENSION: &str = "SPV_INTEL_function_pointers";

pub fn keep(module: &mut Imported, _: &mut Context) -> Result<()> {
    let mut addressed = Vec::new();
    for initializer in module.live_globals().filter_map(|(_, global)| global.initializer) {
        module.walk_constant(initializer, &mut |part| addressed.extend(part.as_function()));
    }
    let function_of = |module: &Module, value| module.as_const(value)?.as_function();
    let takes_address = |module: &Module, inst: &Inst| {
        !matches!(inst.op, Op::Native(_)) && inst.args.iter().any(|&arg| function_of(module, arg).is_some())
    };
    module.rewrite_where(takes_address, |b, id| {
        for position in 0..b.body[id].args.len() {
            let arg = b.body[id].args[position];
            if let Some(function) = function_of(b, arg) {
                addressed.push(function);
                let size_t = b.types.size_t();
                let address = b.constant(size_t, Const::Expr(Op::Cast(CastOp::PtrToInt), [arg].into()));
                b.body[id].args[position] = b.beside_allocas(Op::Cast(CastOp::IntToPtr), b.ty(arg), &[address]);
            }
        }
        Ok(Rewrite::Keep)
    })?;
    // Like an export, such a function must keep its signature.
    for id in addressed {
        let function = &mut module.functions[id];
        if function.linkage == Linkage::Internal {
            function.linkage = Linkage::External;
            function.metadata.push((ONLY_ADDRESSED, Metadata::Null));
        }
    }
    module.rewrite_where(|_, inst| inst.op == Op::CallIndirect, |b, id| Ok(Rewrite::Replace(call_address(b, id))))
}

/// Each call gets a declaration of its own, so that its pointers have their own types.
fn call_address(b: &mut Builder, id: InstId) -> Value {
    let call = b.body[id].clone();
    let mut args = call.args.clone();
    args[0] = b.cast(CastOp::PtrToInt, args[0], b.types.size_t());
    let types: Vec<TypeId> = args.iter().map(|&arg| b.ty(arg)).collect();
    let mut signature = Function::new(&format!("call.{}", b.functions.len()), &types, call.ty);
    signature.metadata.push((CALLS_ADDRESS, Metadata::Null));
    for (position, param) in signature.params[1..].iter_mut().enumerate() {
        param.by_value = call.by_value_argument(b, position);
        param.sign_extend = call.signed_arguments().contains(&position);
    }
    let signature = b.functions.push(signature);
    b.call(signature, &args)
}

/// Refuses each call that gives an import a function, or memory that holds one.
pub fn refuse_callbacks(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let is_import = |module: &Module, inst: &Inst| {
        inst.callee().map(|callee| &module.functions[callee]).is_some_and(|callee| {
            callee.body.is_none() && !callee.no_return && !is_intrinsic(callee) && callee.linkage == Linkage::External
        })
    };
    if module.addressed_functions().next().is_none() || !module.code().any(|inst| is_import(module, inst)) {
        return Ok(());
    }
    let regions = Regions::of(module)?;
    let holders = holders(module, &regions);
    let advice = config.profile.environment.extensions.advice(EXTENSION);
    for (function, body) in module.bodies() {
        for (id, call) in body.code().filter(|(_, inst)| is_import(module, inst)) {
            let pointer_of = |&arg: &Value| match body.definition(arg) {
                Some(cast @ Inst { op: Op::Cast(CastOp::PtrToInt), .. }) => cast.pointer(),
                _ => arg,
            };
            let mut reached = call.args.iter().flat_map(|arg| objects(module, &regions, function, pointer_of(arg)));
            if reached.any(|object| holders.contains(&object)) {
                let message = "this gives a function to another module, which cannot call it without function pointers";
                let advice = format!("pass the file that defines the callee as one more input, or {advice}");
                return Err(Diagnostic::new(message).at(module, function, body, id).help(advice));
            }
        }
    }
    Ok(())
}

/// What a pointer is known to lead to. One that may lead anywhere has only the objects that it names.
fn objects<'r>(
    module: &Module,
    regions: &'r Regions,
    function: FuncId,
    value: Value,
) -> impl Iterator<Item = Object> + use<'r> {
    let region = regions.of_value(module, function, value).map(|form| regions.region(&form));
    region.into_iter().flat_map(|region| region.objects()).map(|object| regions.objects[object])
}

/// The functions, and each object that may lead to one.
fn holders(module: &Module, regions: &Regions) -> FxHashSet<Object> {
    let mut edges = Vec::new();
    for (id, global) in module.live_globals() {
        let Some(initializer) = global.initializer else { continue };
        module.walk_constant(initializer, &mut |part| match *part {
            Const::Function(function) => edges.push((vec![Object::Function(function)], vec![Object::Global(id)])),
            Const::Global(other) => edges.push((vec![Object::Global(other)], vec![Object::Global(id)])),
            _ => {}
        });
    }
    for (function, body) in module.bodies() {
        for (_, inst) in body.code().filter(|(_, inst)| matches!(inst.op, Op::Store { .. } | Op::MemCopy { .. })) {
            let held: Vec<Object> = objects(module, regions, function, inst.args[1]).collect();
            if !held.is_empty() {
                edges.push((held, objects(module, regions, function, inst.pointer()).collect()));
            }
        }
    }
    let mut found: FxHashSet<Object> = module.addressed_functions().map(Object::Function).collect();
    loop {
        let waiting = edges.len();
        edges.retain(|(held, holders)| {
            let leads_on = held.iter().any(|object| found.contains(object));
            found.extend(holders.iter().filter(|_| leads_on));
            !leads_on
        });
        if edges.len() == waiting {
            return found;
        }
    }
}
