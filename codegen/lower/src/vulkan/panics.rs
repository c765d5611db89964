//! Passes an invocation's panic on to the host, as its kernel returns, or at once if that has only one site.
//!
//! ```text
//! return;      =>      if (site != 0) compare_exchange(&panic, 0, site); return;
//! ```
//!
//! This comes after pointers are lowered, since their checks are sites too. So the word has a buffer of its own, which only
//! the kernels that can panic use.

use cranelift_entity::EntitySet;
use spv_infer_abi::{PanicSite, VariablePlace};
use spv_infer_ir::edit::addresses::{load_variable, typed_address};
use spv_infer_ir::edit::atomics::AtomicPlace;
use spv_infer_ir::*;
use spv_infer_targets::panic_sites::find_own_site;
use spv_infer_targets::{Context, Profile, Requests, Typed};

pub fn report(module: &mut Typed, Context { config, requests }: &mut Context) -> Result<()> {
    let Some(own_site) = find_own_site(module).filter(|_| requests.host.hears_panics()) else { return Ok(()) };
    let panicking = module.call_graph().reaching(module, |inst| is_site(module, inst, own_site));
    let mut buffer = None;
    for kernel in module.kernels().into_iter().filter(|&kernel| panicking.contains(kernel)) {
        let buffer = *buffer.get_or_insert_with(|| declare(module, requests));
        let only = only_site(module, module.body(kernel), own_site, &panicking);
        Builder::new(module, kernel).rewrite(|b, id| {
            match only {
                Some((store, number)) if id == store => {
                    word_in(b, buffer).emit(b, AtomicOp::Store, TypeId::I32, &[number]);
                }
                None if b.body[id].op == Op::Return => {
                    let site = load_variable(b, own_site);
                    let has_panicked = b.icmp_imm(IntPredicate::Ne, site, 0);
                    b.if_then(has_panicked, |b| publish(b, &config.profile, buffer, site));
                }
                _ => {}
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

fn is_site(module: &Module, inst: &Inst, own_site: GlobalId) -> bool {
    matches!(inst.op, Op::Store { .. }) && module.as_global(inst.pointer()) == Some(own_site)
}

/// The store and the number of a kernel's one site. To report there spares every other invocation the test.
fn only_site(
    module: &Module,
    body: &Body,
    own_site: GlobalId,
    panicking: &EntitySet<FuncId>,
) -> Option<(InstId, Value)> {
    let mut sources = body.code().filter(|(_, inst)| match inst.op {
        Op::Call(callee) => panicking.contains(callee),
        _ => is_site(module, inst, own_site),
    });
    let (id, inst) = sources.next()?;
    if sources.next().is_some() || !is_site(module, inst, own_site) {
        return None;
    }
    // A site that stores no constant is one that all invocations pass.
    let number = inst.stored_value().filter(|number| number.as_const().is_some())?;
    Some((id, number))
}

fn declare(module: &mut Module, requests: &mut Requests) -> GlobalId {
    let word = Global::new(PanicSite::VARIABLE, Space::STORAGE, TypeId::I32);
    let members = vec![Member { ty: word.ty, offset: 0 }];
    let layout = module.types.layout(word.ty);
    let ty = module.types.structure(StructType { name: None, members, layout, block: true });
    let buffer = module.globals.push(Global { ty, contents: Some(Vec::new()), ..word.clone() });
    let [set, binding] = requests.bind_variables(module, buffer);
    requests.add_variable(module, &word, VariablePlace::in_buffer(set, binding, 0));
    buffer
}

fn word_in(b: &mut Builder, buffer: GlobalId) -> AtomicPlace {
    let args = [typed_address(b, buffer), b.u32(0)];
    let to_word = b.types.typed_ptr(Space::STORAGE, TypeId::I32);
    AtomicPlace::relaxed(b.emit(Op::Chain { step: false }, to_word, &args), Scope::Device)
}

/// Keeps the first of several sites, since the others may only follow from it.
fn publish(b: &mut Builder, profile: &Profile, buffer: GlobalId, site: Value) {
    let word = word_in(b, buffer);
    let zero = b.u32(0);
    // WebGPU's compare-exchange may fail for no reason, so there the last site wins, and not the first panic.
    match profile.environment.keeps_to_wgsl {
        true => word.emit(b, AtomicOp::UMax, TypeId::I32, &[site]),
        false => word.emit(b, AtomicOp::CompareExchange, TypeId::I32, &[zero, site]),
    };
}
