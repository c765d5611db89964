//! A kernel may not take a boolean or an array by value. It takes a byte, or a struct that holds the array, and the host
//! passes the same bytes as it would have.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

pub fn retype(module: &mut Module) -> Result<()> {
    let mut changed = Vec::new();
    for kernel in module.entries() {
        let is_illegal = |module: &Module, ty| ty == TypeId::BOOL || matches!(module.types[ty], Type::Array(..));
        if !module.functions[kernel].params.iter().any(|param| is_illegal(module, param.ty)) {
            continue;
        }
        changed.push(kernel);
        let mut b = Builder::new(module, kernel);
        let first_new = b.body.insts.next_key();
        let mut replacements = FxHashMap::default();
        for (position, id) in b.body.params.clone().into_iter().enumerate() {
            let old = b.body[id].ty;
            if !is_illegal(&b, old) {
                continue;
            }
            let new = if old == TypeId::BOOL { TypeId::I8 } else { b.types.tuple(&[old]) };
            b.body[id].ty = new;
            b.functions[kernel].params[position].ty = new;
            let unwrap = |b: &mut Builder| {
                if old == TypeId::BOOL { b.cast(CastOp::Trunc, id.into(), old) } else { b.extract(id.into(), 0) }
            };
            replacements.insert(id.into(), b.at_entry(unwrap));
        }
        b.replace_uses(&replacements, first_new);
    }
    if changed.is_empty() {
        return Ok(());
    }
    changed.sort_unstable();
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Call(callee) if changed.binary_search(&callee).is_ok()),
        |b, id| {
            let Op::Call(kernel) = b.body[id].op else { unreachable!("only calls are wanted") };
            for position in 0..b.functions[kernel].params.len() {
                let arg = b.body[id].args[position];
                let wanted = b.functions[kernel].params[position].ty;
                b.body[id].args[position] = match b.ty(arg) {
                    given if given == wanted => arg,
                    TypeId::BOOL => b.resize(arg, wanted, false),
                    _ => b.construct(wanted, &[arg]),
                };
            }
            Ok(Rewrite::Keep)
        },
    )
}
