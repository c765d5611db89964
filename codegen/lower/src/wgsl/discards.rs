//! Discards a fragment with `OpKill`, which is all that naga reads.
//!
//! Under wgpu that ends the invocation, whose neighbours then have no derivatives. So it waits until the shader returns, unless
//! the shader writes memory, which it must not do after a discard.

use spirv::Op as Opcode;
use spv_infer_ir::edit::addresses::{load_variable, typed_address};
use spv_infer_ir::*;
use spv_infer_targets::native::core_opcode;

pub fn lower(module: &mut Module) -> Result<()> {
    let is_discard = |inst: &Inst| core_opcode(inst) == Some(Opcode::DemoteToHelperInvocation);
    if !module.code().any(is_discard) {
        return Ok(());
    }
    let graph = module.call_graph();
    let discarding = graph.reaching(module, is_discard);
    let mut entries = module.entries();
    entries.retain(|&entry| discarding.contains(entry));
    let writes = |body: &Body, inst: &Inst| match inst.op {
        Op::Store { .. } | Op::Atomic(..) => {
            module.types.space(module.type_of(body, inst.pointer())) == Some(Space::STORAGE)
        }
        _ => core_opcode(inst) == Some(Opcode::ImageWrite),
    };
    let mut bodies =
        graph.reached_from(&entries).into_iter().filter_map(|function| module.functions[function].body.as_ref());
    let must_end_at_once = bodies.any(|body| body.code().any(|(_, inst)| writes(body, inst)));

    // In a function of its own it leaves the caller's control flow as it is, which a browser goes on following.
    let kill = module.functions.push(Function::new("spv.discard", &[], TypeId::VOID));
    let mut b = Builder::new(module, kill);
    b.emit(Op::Kill, TypeId::VOID, &[]);
    let flag = (!must_end_at_once).then(|| b.add_zeroed_word("spv.is_discarded", Space::PRIVATE));
    drop(b);
    module.rewrite_where(
        |_, inst| is_discard(inst),
        |b, _| {
            match flag {
                Some(flag) => {
                    let [address, one] = [typed_address(b, flag), b.u32(1)];
                    b.store(address, one, 4);
                }
                None => _ = b.call(kill, &[]),
            }
            Ok(Rewrite::Remove)
        },
    )?;
    let Some(flag) = flag else { return Ok(()) };
    for entry in entries {
        Builder::new(module, entry).rewrite(|b, id| {
            if b.body[id].op == Op::Return {
                let word = load_variable(b, flag);
                let is_discarded = b.icmp_imm(IntPredicate::Ne, word, 0);
                b.if_then(is_discarded, |b| _ = b.call(kill, &[]));
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}
