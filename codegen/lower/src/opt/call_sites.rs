//! Has a function's calls of one large callee share a single call, in a kernel that a driver could not otherwise build.
//!
//! A driver inlines every call, so a function that is called from ten places, each called from ten, is compiled a hundred
//! times. Here each call jumps to one place, and says where to come back to:
//!
//! ```text
//! a = f(x);                      site = 0, argument = x;
//! b = f(a);          =>          for (;;) {
//!                                    result = f(argument);
//!                                    if (site == 1) break;
//!                                    a = result, site = 1, argument = a;
//!                                }
//! ```
//!
//! The new cycle may have several entries, which the structurizer mends.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::inline::{inline_calls, large_kernels};
use spv_infer_ir::edit::slots::Slots;
use spv_infer_ir::edit::ssa::{OldGraph, restore_dominance};
use spv_infer_ir::*;
use spv_infer_targets::meetings::is_meeting;
use spv_infer_targets::{Context, Typed};

/// A kernel with no more instructions than this, once all is inlined, stays as it is.
const BUDGET: usize = 16_000;
/// What a shared call costs at each site, in instructions. The values that must outlast it add to that, and a larger
/// caller has more of them.
const SITE_COST: usize = 48;
const CALLER_SIZE_PER_COST: usize = 32;
/// A function this small is inlined, so that its own calls can be shared with its caller's.
const LARGEST_WRAPPER: usize = 64;
/// The phis of a shared call grow with the number of its sites, and a switch has only so many cases.
const MOST_SITES: usize = 1024;

/// A function, and the variables that are passed to it. No phi may choose among those.
type Callee = (FuncId, Vec<Value>);

pub fn share(module: &mut Typed, _: &mut Context) -> Result<()> {
    let graph = module.call_graph();
    let mut kernels = large_kernels(module, &graph, BUDGET);
    kernels.retain(|&kernel| module.functions[kernel].is_kernel());
    if kernels.is_empty() {
        return Ok(());
    }
    let reached = entity_set(graph.reached_from(&kernels));
    // Invocations that are at different sites would seem to be at one meeting, and those at one site in different rounds.
    let meeting = graph.reaching(module, is_meeting);
    let mut sizes = SecondaryMap::<FuncId, usize>::new();
    let mut wrappers = EntitySet::new();
    for function in graph.bottom_up().filter(|&it| reached.contains(it) && !meeting.contains(it)) {
        if module.functions[function].body.is_none() {
            continue;
        }
        let b = &mut Builder::new(module, function);
        inline_calls(b, &wrappers)?;
        let own_size = b.body.code().count();
        let calls = worth_sharing(b, &sizes, SITE_COST + own_size / CALLER_SIZE_PER_COST);
        if !calls.is_empty() {
            share_calls(b, &calls)?;
        }
        let size_of = |inst: &Inst| inst.callee().map_or(1, |callee| sizes[callee]);
        let size = b.body.code().map(|(_, inst)| size_of(inst)).fold(0, usize::saturating_add);
        sizes[function] = size;
        let calls_large = b.body.code().any(|(_, inst)| inst.callee().is_some_and(|it| sizes[it] > 2 * SITE_COST));
        wrappers.extend((calls_large && calls.is_empty() && own_size <= LARGEST_WRAPPER).then_some(function));
    }
    module.remove_unreachable();
    Ok(())
}

fn is_variable(b: &Builder, argument: Value) -> bool {
    b.types.is_pointer(b.ty(argument)) || b.types.as_opaque(b.ty(argument)).is_some()
}

fn worth_sharing(b: &Builder, sizes: &SecondaryMap<FuncId, usize>, site_cost: usize) -> BTreeMap<Callee, Vec<InstId>> {
    let mut calls = BTreeMap::<Callee, Vec<InstId>>::new();
    let is_whole =
        |variable: &Value| b.body.definition(*variable).is_none_or(|it| matches!(it.op, Op::Alloca { .. } | Op::Param));
    for (id, inst) in b.body.code() {
        let Some(callee) = inst.callee().filter(|&callee| sizes[callee] > site_cost) else { continue };
        let variables: Vec<Value> = inst.args.iter().copied().filter(|&arg| is_variable(b, arg)).collect();
        if variables.iter().all(is_whole) && !b.types.is_pointer(inst.ty) {
            calls.entry((callee, variables)).or_default().push(id);
        }
    }
    let mut total = 0;
    calls.retain(|&(callee, _), sites| {
        let pays = sizes[callee].saturating_mul(sites.len() - 1) > site_cost * sites.len();
        total += if pays { sites.len() } else { 0 };
        pays && total <= MOST_SITES
    });
    calls
}

/// A call that has been cut out of its block.
struct Site {
    /// The position of its callee.
    callee: usize,
    before: BlockId,
    after: BlockId,
    call: InstId,
}

fn share_calls(b: &mut Builder, calls: &BTreeMap<Callee, Vec<InstId>>) -> Result<()> {
    let sites = cut_out(b, calls)?;
    let old = OldGraph { cfg: Cfg::new(&b.body), blocks: sites.iter().map(|site| site.before).collect() };
    let entry = b.new_block();
    let mut incoming = Vec::new();
    let mut returns = Vec::new();
    for (site, number) in sites.iter().zip(0..) {
        let mut passed = vec![b.u32(number), b.u32(site.callee as u32)];
        passed.extend(b.body[site.call].args.iter().filter(|&&arg| !is_variable(b, arg)));
        returns.push((passed[0], site.after));
        incoming.push((site.before, Slots::holding(b, &b.body, &passed)));
        let jump = b.body.terminator(site.before);
        b.body[jump].op = Op::Jump(entry);
    }
    let passed = Slots::merge(b.module, &mut b.body, entry, &incoming);
    let [site_number, callee_number] = leading(&passed.read([TypeId::I32; 2].into_iter()));

    let exit = b.new_block();
    let mut arms = Vec::new();
    let mut results = Vec::new();
    for ((_, variables), model) in calls.iter().map(|(callee, sites)| (callee, sites[0])) {
        b.block = b.new_block();
        arms.push((b.u32(arms.len() as u32), b.block));
        let result = call_from_slots(b, model, variables, &passed);
        results.push((b.block, Slots::holding(b, &b.body, result.as_slice())));
        b.jump(exit);
    }
    b.block = entry;
    b.switch(callee_number, arms[0].1, &arms[1..]);
    let results = Slots::merge(b.module, &mut b.body, exit, &results);
    b.block = exit;
    b.switch(site_number, returns[0].1, &returns[1..]);

    // Each call becomes the value that it had, so that its uses need no change.
    for Site { after, call, .. } in sites {
        let ty = b.body[call].ty;
        if ty != TypeId::VOID {
            b.body[call] =
                Inst { op: Op::Phi([exit].into()), args: results.read([ty].into_iter()), ..b.body[call].clone() };
            b.body.blocks[after].insts.insert(0, call);
        }
    }
    b.settle();
    restore_dominance(b.module, &mut b.body, Some(&old));
    Ok(())
}

/// Ends a block at each call, and leaves the call in neither.
fn cut_out(b: &mut Builder, calls: &BTreeMap<Callee, Vec<InstId>>) -> Result<Vec<Site>> {
    let positions =
        calls.values().enumerate().flat_map(|(position, sites)| sites.iter().map(move |&id| (id, position)));
    let callees: FxHashMap<InstId, usize> = positions.collect();
    let mut sites = Vec::new();
    b.rewrite(|b, call| {
        let Some(&callee) = callees.get(&call) else { return Ok(Rewrite::Keep) };
        let site = Site { callee, before: b.block, after: b.new_block(), call };
        b.jump(site.after);
        b.block = site.after;
        sites.push(site);
        Ok(Rewrite::Remove)
    })?;
    Ok(sites)
}

/// Gives the result, if there is one.
fn call_from_slots(b: &mut Builder, model: InstId, variables: &[Value], passed: &Slots) -> Option<Value> {
    let Inst { ty, args, .. } = b.body[model].clone();
    let types = args.iter().filter(|&&arg| !is_variable(b, arg)).map(|&arg| b.ty(arg));
    let mut numbers = passed.read([TypeId::I32; 2].into_iter().chain(types)).into_iter().skip(2);
    let mut variables = variables.iter().copied();
    let args: Args =
        args.iter().filter_map(|&arg| if is_variable(b, arg) { variables.next() } else { numbers.next() }).collect();
    let result = b.emit_like(model, ty, &args);
    (ty != TypeId::VOID).then_some(result)
}
