//! What every vocabulary is written in: a declaration to recognise, and the code that replaces a call to it.
//!
//! A family is a function from a declaration to an optional lowering. It gives `None` as soon as the name or the shape
//! is not its own, so `"strlen" => d.fits("i:p").and(lowering(string_length))` is a whole built-in.

mod declaration;

pub use declaration::{Declaration, require};
use spv_infer_ir::*;
use spv_infer_targets::Config;

/// One call to a built-in function.
pub struct BuiltInCall {
    pub args: Args,
    pub ty: TypeId,
}

/// Emits the code for a call, and gives its result.
pub type CallLowering = Box<dyn Fn(&mut Builder, &BuiltInCall) -> Value>;

pub type Family = fn(&mut Module, &Declaration) -> Option<CallLowering>;

/// Replaces the calls to each declaration that `resolve` knows.
pub fn lower_calls(module: &mut Module, config: &Config, resolve: Family) -> Result<()> {
    let lowerings: Vec<Option<CallLowering>> = (module.functions.keys())
        .map(|id| {
            let function = &module.functions[id];
            let function = (function.body.is_none() && !function.removed).then(|| function.clone())?;
            let declaration = Declaration::new(&module.types, &function, config);
            resolve(module, &declaration)
        })
        .collect();
    if lowerings.iter().all(Option::is_none) {
        return Ok(());
    }
    let lowering_of = |inst: &Inst| match inst.op {
        Op::Call(callee) => lowerings.get(callee.as_u32() as usize)?.as_ref(),
        _ => None,
    };
    module.rewrite_where(
        |_, inst| lowering_of(inst).is_some(),
        |b, id| {
            let inst = &b.body[id];
            let Some(lowering) = lowering_of(inst) else { return Ok(Rewrite::Keep) };
            let call = BuiltInCall { args: inst.args.clone(), ty: inst.ty };
            let decorations = inst.decorations.clone();
            let first_new = b.body.insts.next_key();
            let result = b.with_flags(Flags(inst.flags.0 & Flags::FAST.0), |b| lowering(b, &call));
            if result.as_inst().is_some_and(|result| result >= first_new) {
                for decoration in decorations {
                    b.decorate(result, decoration);
                }
            }
            Ok(if call.ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(result) })
        },
    )
}

pub fn lowering(emit: impl Fn(&mut Builder, &BuiltInCall) -> Value + 'static) -> Option<CallLowering> {
    Some(Box::new(emit))
}

/// A lowering to one instruction on the call's own arguments.
pub fn directly(op: Op) -> Option<CallLowering> {
    lowering(move |b, call| b.emit(op.clone(), call.ty, &call.args))
}
