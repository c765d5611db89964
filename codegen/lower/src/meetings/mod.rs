//! Makes invocations that meet by count meet by place, which is all that SPIR-V allows.
//!
//! In the source, an invocation waits at a barrier until all that have not ended wait at *some* barrier. An optimiser
//! may therefore copy one into the arms of a branch, and a thread may return early. Here they all come to the same one:
//!
//! ```text
//! if (c) { a(); barrier(); b(); }             if (c) a(); else x();
//! else   { x(); barrier(); y(); }      =>     barrier();
//!                                             if (c) b(); else y();
//! ```
//!
//! A kernel whose meetings are all in uniform control flow stays as it is. The steps for each kernel, with its helpers
//! inlined, are taken for the workgroup's meetings, and then again for those of warps and subgroups between them.
//!
//! | File | Step |
//! |---|---|
//! | `spins`, `polls`, `volatile` | Add the meetings that the source leaves unsaid |
//! | `waits` | Removes the yields that a large kernel cannot afford, and does not need |
//! | `sites` | Gives each meeting a block of its own |
//! | `variance`, `divergence` | Find the branches at which invocations may part |
//! | `zones` | Finds the parts of the kernel in which they would miss one another |
//! | `copies` | Replaces the asynchronous copies in those |
//! | `segments` | Decides which of a zone's meetings become one station |
//! | `rounds` | Keeps lanes that run in lockstep in the same round of a loop |
//! | `schedule`, `units` | Plan one path through the stations, for the whole group |
//! | `layout`, `loops`, `predicates` | Emit that path, on which each invocation skips the code that is not its own |
//! | `station`, `forms` | Make one meeting for all the sites of a station |
//! | `release`, `named` | Decide who may leave a station |
//! | `exchange` | Turns the meetings, which are now uniform, into barriers and subgroup operations |
//! | `subgroups` | Makes each warp a subgroup, where the device allows it |

mod copies;
mod divergence;
mod exchange;
mod forms;
mod layout;
mod loops;
mod named;
mod polls;
mod predicates;
mod release;
mod rounds;
mod row;
mod schedule;
mod segments;
mod sites;
mod spins;
mod station;
mod subgroups;
mod units;
mod variance;
mod volatile;
mod waits;
mod zones;

use std::sync::Arc;

use cranelift_entity::EntitySet;
use exchange::Medium;
use row::Convergence;
use sites::{Level, Sites, Wait};
pub use spins::yield_in_spin_loops;
use spv_infer_front::cuda::warps::{USUAL_LANES, Warp};
use spv_infer_ir::edit::edges::join_blocks;
use spv_infer_ir::edit::inline::{inline_calls, inlined_sizes};
use spv_infer_ir::edit::ssa::Repair;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{is_meeting, meets_by_count, party_of};
use spv_infer_targets::{Context, Imported};
use variance::Sources;

pub fn lower(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let warp = Warp::of(module, &config.profile);
    let by_count = meets_by_count(module);
    let counts_on_lockstep = volatile::is_cuda_with_shared_memory(module);
    let matters = |inst: &Inst| is_meeting(inst) || counts_on_lockstep && volatile::is_volatile_access(inst);
    waits::drop_unaffordable_yields(module)?;
    // A panic breaks even OpenCL C's promise that barriers are uniform, and WGSL does not take that promise.
    let may_diverge =
        |function: &Function| by_count || function.may_panic || config.profile.environment.checks_uniformity;
    if module.functions.values().any(may_diverge) && module.code().any(matters) {
        let graph = module.call_graph();
        let with_meetings = graph.reaching(module, matters);
        let called = graph.called();
        let is_wanted = |&id: &FuncId| has_workgroup(&module.functions[id]) && may_diverge(&module.functions[id]);
        let mut roots: Vec<FuncId> = with_meetings.iter().filter(is_wanted).collect();
        // A later pass refuses recursion.
        roots.retain(|&root| {
            !graph.reached_from(&[root]).iter().any(|&it| with_meetings.contains(it) && graph.is_recursive(it))
        });
        for root in roots.iter_mut().filter(|root| called.contains(**root)) {
            if module.functions[*root].entry.is_some() {
                *root = module.wrap(*root);
            }
        }
        let graph = module.call_graph();
        let uniform_functions = variance::uniform_functions(module, &graph);
        let pass = MeetingsPass { warp, by_count, counts_on_lockstep, with_meetings, graph, uniform_functions };
        pass.run(module, &roots)?;
    }
    let functions = if module.has(InstKind::Native) { module.definitions() } else { Vec::new() };
    for function in functions {
        exchange::lower(&mut Builder::new(module, function), &warp, Medium::Memory)?;
    }
    Ok(())
}

/// Whether it is a compute kernel, or a function that another module's kernels may call.
fn has_workgroup(function: &Function) -> bool {
    let is_compute = |entry: &Entry| matches!(entry.stage, Stage::Kernel | Stage::Compute);
    function.is_root() && function.entry.as_ref().is_none_or(is_compute)
}

fn is_of_warp(inst: &Inst) -> bool {
    matches!(party_of(inst), Some(Party::Masked | Party::Present))
}

/// The callers of an exported function are together only if it has a barrier of its own, so it gets no others.
fn restrict_to_barriers(b: &mut Builder) -> Result<()> {
    b.rewrite(|b, id| match party_of(&b.body[id]) {
        None | Some(Party::Workgroup) => Ok(Rewrite::Keep),
        Some(Party::Yield) => Ok(Rewrite::Remove),
        Some(_) => {
            let message = "an exported function cannot use a warp operation, since its kernel must be rewritten too";
            Err(Diagnostic::new(message).in_function(b, b.function).help("pass the kernel's file as one more input"))
        }
    })
}

struct MeetingsPass {
    warp: Warp,
    by_count: bool,
    counts_on_lockstep: bool,
    with_meetings: EntitySet<FuncId>,
    graph: Arc<CallGraph>,
    uniform_functions: EntitySet<FuncId>,
}

impl MeetingsPass {
    fn run(&self, module: &mut Module, roots: &[FuncId]) -> Result<()> {
        let budget = limits::inlining_budget(module);
        let sizes = inlined_sizes(module, &self.graph, &self.with_meetings);
        // An exported function that a kernel calls is inlined as it was written.
        let mut bodies = Vec::new();
        for &root in roots {
            limits::within(
                sizes[root],
                budget,
                "the size of this kernel, with every function that leads to a barrier inlined,",
            )
            .map_err(|error| error.in_function(module, root))?;
            let original = module.body(root).clone();
            let has_changed = self.transform(module, root)?;
            let new = std::mem::replace(module.body_mut(root), original);
            bodies.extend(has_changed.then_some((root, new)));
        }
        if !bodies.is_empty() {
            for (root, body) in bodies {
                *module.body_mut(root) = body;
                join_blocks(&mut Builder::new(module, root));
            }
            module.remove_unreachable();
        }
        Ok(())
    }

    /// Gives whether the new body is needed.
    fn transform(&self, module: &mut Module, root: FuncId) -> Result<bool> {
        let mut b = Builder::new(module, root);
        inline_calls(&mut b, &self.with_meetings)?;
        named::simplify(&mut b);
        let is_exported = b.functions[root].entry.is_none();
        if is_exported {
            restrict_to_barriers(&mut b)?;
        }
        let has_added = self.counts_on_lockstep && !is_exported && volatile::add_meetings(&mut b)?;
        let mut repair = Repair::default();
        let has_zones = self.schedule(&mut b, Level::Outer, Medium::Memory, &mut repair)?;
        let finish = |b: &mut Builder, medium| {
            let mut repair = repair.clone();
            let has_zones = self.schedule(b, Level::Inner, medium, &mut repair)?;
            repair.finish(b);
            b.body.remove_dead_code();
            Ok(has_zones)
        };
        let may_be_subgroups = self.warp.profile.subgroups.has_32_lanes && self.warp.lanes == USUAL_LANES;
        if may_be_subgroups && b.body.code().any(|(_, inst)| is_of_warp(inst)) {
            subgroups::make_warps(&mut b, &self.warp, |b, medium| finish(b, medium).map(drop))?;
            return Ok(true);
        }
        Ok(finish(&mut b, Medium::Memory)? || has_zones || has_added)
    }

    /// Makes the meetings of one level uniform. Gives whether any was not.
    fn schedule(&self, b: &mut Builder, level: Level, medium: Medium, repair: &mut Repair) -> Result<bool> {
        let mut sites = Sites::isolate(b, level, self.by_count)?;
        if sites.iter().next().is_none() {
            return Ok(false);
        }
        // Only Vulkan promises that a subgroup's lanes come together again after a branch. OpenCL's CPU drivers run the
        // operations of a subgroup well only where they could run a barrier.
        let reconverges = self.warp.profile.subgroups.reconverge;
        let is_in_subgroup = |wait| match wait {
            Wait::For(Party::Masked | Party::Present) => medium == Medium::Subgroup,
            Wait::For(_) => false,
            Wait::ForSubgroup => true,
        };
        let stays_in_subgroup = reconverges && sites.iter().all(|(_, site)| is_in_subgroup(site.wait));
        let group = if stays_in_subgroup { Scope::Subgroup } else { Scope::Workgroup };
        let has_spins = b.body.code().any(|(_, inst)| party_of(inst) == Some(Party::Yield));
        let sources = Sources { module: b, group, has_spins, uniform_functions: &self.uniform_functions };
        let variance = sources.of_function(&b.functions[b.function], &b.body);
        let zones = zones::find(b, &b.body, &sites, group == Scope::Subgroup, variance);
        if zones.is_empty() {
            return Ok(false);
        }
        if copies::replace(b, &sites, &zones, &self.warp)? {
            return self.schedule(b, level, medium, repair).map(|_| true);
        }
        schedule::schedule(b, &mut sites, zones, Convergence { group, warp: &self.warp }, repair);
        named::clear_on_entry(b, &sites, &self.warp);
        Ok(true)
    }
}
