//! A function's address is a number, and an indirect call is a switch over the functions in its pointer's region.
//!
//! This is defunctionalisation. If `%f` may be `@add` or `@subtract`, then `call %f(%x)` becomes
//! `%f == 16 ? @add(%x) : @subtract(%x)`. A callee with another signature gets its values converted. If the pointer may
//! hold a function that is no callee, the switch's default is a panic.
//!
//! A pointer that has been in a heap may hold hundreds of functions. Calls through such pointers share a function for
//! their switch, so that the output grows with the sum of calls and callees, and not with their product.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spv_infer_core::Site;
use spv_infer_core::regions::{CallTargets, Object, Regions};
use spv_infer_front::recognise_calls;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::{declare_trap, end_in_trap, panic};

/// It is not null, and is aligned, since C++ keeps a flag in the low bit.
fn number(module: &mut Module, function: FuncId) -> Value {
    module.u32((function.as_u32() + 1) * 16)
}

/// Calls share their switch if that saves more arms than this. A shared one mixes the regions of their arguments.
const MOST_REPEATED_ARMS: usize = 256;

/// All that the switch of an indirect call depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Dispatch {
    callees: Arc<[FuncId]>,
    /// Whether its pointer may hold something else, which is then a panic.
    may_stray: bool,
    /// The types of the pointer and of the arguments.
    operands: Vec<TypeId>,
    signed: Vec<usize>,
    result: TypeId,
}

/// A call through a pointer that may come from outside the module stays, to be refused if it is reached.
pub fn lower_calls(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let is_indirect = |inst: &Inst| inst.op == Op::CallIndirect;
    let regions = Regions::of(module)?;
    let imports_pointers = |inst: &Inst| {
        inst.callee().is_some_and(|callee| module.functions[callee].body.is_none())
            && module.types.has_pointers(inst.ty)
    };
    let is_imported = |(_, global): (_, &Global)| global.is_from_host() && module.types.has_pointers(global.ty);
    let is_linked =
        !module.is_whole_program && (module.code().any(imports_pointers) || module.live_globals().any(is_imported));
    let is_library = module.entries().is_empty();
    let mut calls = FxHashMap::default();
    let mut uses = FxHashMap::<Dispatch, usize>::default();
    let mut alternatives = 0;
    for (function, body) in module.bodies() {
        for (id, _) in body.code().filter(|(_, inst)| is_indirect(inst)) {
            let Some(dispatch) = Dispatch::of(module, &regions, (function, id), is_library, is_linked) else {
                continue;
            };
            let count = uses.entry(dispatch.clone()).or_default();
            *count += 1;
            if !dispatch.is_shared(*count) {
                alternatives += dispatch.callees.len().saturating_sub(1);
            }
            limits::within(alternatives, limits::ALTERNATIVES, "the number of choices between functions")
                .map_err(|error| error.at(module, function, body, id).help("make these calls through one helper"))?;
            calls.insert((function, id), dispatch);
        }
    }
    let may_stray = uses.keys().any(|dispatch| dispatch.may_stray);
    let trap = may_stray.then(|| declare_trap(module, "a call through a pointer to no function of its type"));
    let mut helpers = FxHashMap::default();
    module.rewrite_where(
        |_, inst| is_indirect(inst),
        |b, id| {
            let Some(dispatch) = calls.get(&(b.function, id)) else { return Ok(Rewrite::Keep) };
            let args = b.body[id].args.clone();
            if !dispatch.is_shared(uses[dispatch]) {
                return dispatch.emit(b, &args, trap).map(Rewrite::Replace);
            }
            let helper = match helpers.get(dispatch) {
                Some(&known) => known,
                None => dispatch.outline(b.module, helpers.len(), trap)?,
            };
            helpers.insert(dispatch, helper);
            Ok(Rewrite::Replace(b.call(helper, &args)))
        },
    )?;
    if uses.keys().flat_map(|dispatch| dispatch.callees.iter()).any(|&callee| module.functions[callee].body.is_none()) {
        recognise_calls(module, config)?;
    }
    Ok(())
}

impl Dispatch {
    /// `None` if the pointer may come from outside the module. A module `is_linked` if it gets pointers from its imports.
    fn of(
        module: &Module,
        regions: &Regions,
        site @ (function, id): Site,
        is_library: bool,
        is_linked: bool,
    ) -> Option<Self> {
        let body = module.body(function);
        let call = &body[id];
        let pointer = regions.of_value(module, function, call.pointer())?;
        let region = regions.region(&pointer);
        let CallTargets { callees, has_misfits } = regions.callees.of(site)?.clone();
        let is_param = |object| matches!(regions.objects[object], Object::Param(_));
        let is_foreign = || region.may_be_from_host() || region.objects().any(is_param);
        // A pointer that has been through an arena or an integer may be any exposed object, a buffer among them.
        // That is no sign that it comes from the host, and a program has no other code that it could lead to.
        let is_vague = region.may_be_from_integer() && !region.may_be_from_host() && !region.targets.is_empty();
        let is_unknown = callees.is_empty() && (region.may_be_from_integer() || is_foreign());
        let is_outside = if is_library { is_unknown || is_foreign() } else { is_unknown && !is_vague };
        let is_outside = is_outside || is_linked && region.may_be_foreign();
        let operands = call.args.iter().map(|&arg| module.type_of(body, arg)).collect();
        let is_of_export = |object| matches!(regions.objects[object], Object::Param((owner, _)) if module.functions[owner].entry.is_none());
        let may_stray =
            has_misfits || is_unknown || !region.may_be_from_integer() && region.objects().any(is_of_export);
        (!is_outside).then(|| Self { callees, may_stray, operands, signed: call.signed_arguments(), result: call.ty })
    }

    /// Whether this many calls share one function for their switch.
    fn is_shared(&self, uses: usize) -> bool {
        (uses - 1) * self.callees.len().saturating_sub(1) > MOST_REPEATED_ARMS
    }

    fn outline(&self, module: &mut Module, number: usize, trap: Option<FuncId>) -> Result<FuncId> {
        let helper = module.functions.push(Function::new(&format!("call.{number}"), &self.operands, self.result));
        let b = &mut Builder::new(module, helper);
        let params = b.params();
        let result = self.emit(b, &params, trap)?;
        b.ret((self.result != TypeId::VOID).then_some(result));
        Ok(helper)
    }

    /// Emits a direct call of whichever callee `args[0]` is, and gives its result.
    fn emit(&self, b: &mut Builder, args: &[Value], trap: Option<FuncId>) -> Result<Value> {
        let trap = trap.filter(|_| self.may_stray);
        let call = |b: &mut Builder, callee| b.adapted_call(callee, &args[1..], &self.signed, self.result);
        match (&self.callees[..], trap) {
            ([], _) => {
                if let Some(trap) = trap {
                    panic(b, trap);
                }
                return Ok(b.undef(self.result));
            }
            (&[only], None) => return Ok(call(b, only)),
            _ => {}
        }
        let selector = b.cast(CastOp::PtrToInt, args[0], TypeId::I32);
        let cases: Vec<_> = self.callees.iter().map(|&callee| (number(b, callee), b.new_block())).collect();
        if let Some(trap) = trap {
            let stray = b.new_block();
            b.switch(selector, stray, &cases);
            b.block = stray;
            end_in_trap(b, trap);
        } else {
            b.switch(selector, cases[0].1, &cases[1..]);
        }
        let blocks: Vec<BlockId> = cases.iter().map(|case| case.1).collect();
        b.join_results(&blocks, self.result, |b, index| Ok(call(b, self.callees[index])))
    }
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
