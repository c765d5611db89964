//! C's `printf` gives the number of characters that it wrote, and a device's gives 0. So where a program may use that
//! number, the runtime counts them:
//!
//! ```text
//! n = printf("%d", x);     =>     n = printf("%d", x) < 0 ? -1 : snprintf(NULL, 0, "%d", x);
//! ```
//!
//! `snprintf` is long, so a result that is only tested for failure, or returned to callers that ignore it, is left.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

pub fn count_printed(module: &mut Module) -> Result<()> {
    if !module.live_functions().any(|(_, function)| format_position(function).is_some()) {
        return Ok(());
    }
    let needed = needed_results(module);
    let mut counter = None;
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if format_position(&module.functions[callee]).is_some()),
        |b, id| {
            let Inst { op: Op::Call(callee), args, .. } = b.body[id].clone() else { unreachable!("it is a call") };
            if !needed.contains(&(b.function, id)) {
                return Ok(Rewrite::Keep);
            }
            let pointer = b.types.ptr(Space::GENERIC);
            let size = b.types.size_t();
            let counter = *counter.get_or_insert_with(|| declare_snprintf(b, pointer, size));
            let format = format_position(&b.functions[callee]).expect("it prints");
            let mut passed = vec![b.zero(pointer), b.int(size, 0), b.cast(CastOp::Space, args[format], pointer)];
            passed.extend(&args[format + 1..]);
            let status = b.emit_like(id, TypeId::I32, &args);
            let count = b.call(counter, &passed);
            let has_failed = b.icmp_imm(IntPredicate::Slt, status, 0);
            Ok(Rewrite::Replace(b.select(has_failed, status, count)))
        },
    )
}

fn format_position(function: &Function) -> Option<usize> {
    let position = ["printf", "fprintf"].iter().position(|name| **name == *function.name)?;
    let is_libc = function.body.is_none() && function.result == TypeId::I32 && function.params.len() > position;
    is_libc.then_some(position)
}

fn declare_snprintf(module: &mut Module, pointer: TypeId, size: TypeId) -> FuncId {
    let declared = module.live_functions().find(|(_, it)| &*it.name == "snprintf" && it.body.is_none()).map(|it| it.0);
    declared.unwrap_or_else(|| {
        let plain = Function::new("snprintf", &[pointer, size, pointer], TypeId::I32);
        module.functions.push(Function { variadic: true, linkage: Linkage::External, ..plain })
    })
}

/// The calls and phis of whose value more than the sign may matter.
fn needed_results(module: &Module) -> FxHashSet<(FuncId, InstId)> {
    let mut values = Vec::new();
    let mut functions: Vec<FuncId> = module.live_functions().filter(|it| it.1.is_root()).map(|it| it.0).collect();
    functions.extend(module.addressed_functions());
    for (function, body) in module.bodies() {
        for (_, inst) in body.code() {
            if !matches!(inst.op, Op::Return | Op::Phi(_)) && !tests_sign(module, inst) {
                values.extend(inst.args.iter().map(|&arg| (function, arg)));
            }
        }
    }
    let mut needed = FxHashSet::default();
    let mut followed = FxHashSet::default();
    loop {
        if let Some((function, value)) = values.pop() {
            let Some(id) = value.as_inst() else { continue };
            let inst = &module.body(function)[id];
            match inst.op {
                Op::Call(callee) if needed.insert((function, id)) => functions.push(callee),
                Op::Phi(_) if needed.insert((function, id)) => {
                    values.extend(inst.args.iter().map(|&arg| (function, arg)));
                }
                _ => {}
            }
        } else if let Some(function) = functions.pop() {
            let Some(body) = module.functions[function].body.as_ref().filter(|_| followed.insert(function)) else {
                continue;
            };
            let returns = body.code().filter(|(_, inst)| inst.op == Op::Return);
            values.extend(returns.flat_map(|(_, inst)| &inst.args).map(|&arg| (function, arg)));
        } else {
            return needed;
        }
    }
}

fn tests_sign(module: &Module, inst: &Inst) -> bool {
    use IntPredicate::*;
    let operand = inst.args.get(1).and_then(|&arg| module.as_signed(arg));
    matches!(
        (&inst.op, operand),
        (Op::ICmp(Slt | Sge), Some(0))
            | (Op::ICmp(Sgt | Sle | Eq | Ne), Some(-1))
            | (Op::Binary(BinOp::LShr | BinOp::AShr), Some(31))
    )
}
