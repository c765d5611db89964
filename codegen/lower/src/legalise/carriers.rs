//! Turns doubles into integers in a module that only moves them, for a device that has none.
//!
//! x86-64 passes any vector of eight bytes as a `double`, so a source with no doubles can have them in its IR.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

pub fn remove_moved_doubles(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    if config.profile.floats.widths.contains(64) {
        return Ok(());
    }
    let computes_on_doubles = |body: &Body, inst: &Inst| {
        let computes = match inst.op {
            Op::Cast(cast) => cast != CastOp::Bitcast,
            Op::Call(callee) => module.functions[callee].body.is_none(),
            _ => matches!(inst.op, Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Atomic(..) | Op::Native(_)),
        };
        let operands = inst.args.iter().map(|&arg| module.type_of(body, arg));
        computes && operands.chain([inst.ty]).any(|ty| module.types.lane(ty) == TypeId::F64)
    };
    if !module.bodies().any(|(_, body)| body.code().any(|(_, inst)| computes_on_doubles(body, inst))) {
        let map = TypeMap::new(&mut module.types, |_, _, ty| (ty == TypeId::F64).then_some(TypeId::I64));
        module.retype(&map);
    }
    Ok(())
}
