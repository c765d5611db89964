//! Finds the instructions that one invocation may run before, or after, some others.
//!
//! A call on the way counts as all that its callee reaches. A walk that leaves a function goes on at each of its calls.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::Site;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{native_scope, party_of};
use spv_infer_targets::native::core_opcode;

type InstEdges = FxHashMap<Site, Vec<Site>>;

pub struct Paths<'a> {
    module: &'a Module,
    calls: std::sync::Arc<CallGraph>,
    /// An instruction that has no step is an end of its function.
    forward: InstEdges,
    backward: InstEdges,
    call_sites: FxHashMap<FuncId, Vec<Site>>,
}

impl<'a> Paths<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut forward = InstEdges::default();
        let mut backward = InstEdges::default();
        let mut call_sites = FxHashMap::<_, Vec<_>>::default();
        for (function, body) in module.bodies() {
            for &block in &body.order {
                let within = body.blocks[block].insts.windows(2).map(|pair| (pair[0], pair[1]));
                let onward =
                    body.successors(block).iter().map(|&it| (body.terminator(block), body.blocks[it].insts[0]));
                for (from, to) in within.chain(onward) {
                    forward.entry((function, from)).or_default().push((function, to));
                    backward.entry((function, to)).or_default().push((function, from));
                }
            }
            for (id, inst) in body.code() {
                if let Op::Call(callee) = inst.op {
                    call_sites.entry(callee).or_default().push((function, id));
                }
            }
        }
        Self { module, calls: module.call_graph(), forward, backward, call_sites }
    }

    pub fn before(&self, starts: &[Site], ends_at_barriers: bool) -> FxHashSet<Site> {
        self.walk(&self.backward, starts, ends_at_barriers)
    }

    pub fn after(&self, starts: &[Site], ends_at_barriers: bool) -> FxHashSet<Site> {
        self.walk(&self.forward, starts, ends_at_barriers)
    }

    fn walk(&self, steps: &InstEdges, starts: &[Site], ends_at_barriers: bool) -> FxHashSet<Site> {
        let mut found = FxHashSet::default();
        let mut callees = Vec::new();
        let mut has_left = FxHashSet::default();
        let mut pending = starts.to_vec();
        while let Some(site) = pending.pop() {
            let Some(nexts) = steps.get(&site) else {
                pending.extend(self.call_sites.get(&site.0).filter(|_| has_left.insert(site.0)).into_iter().flatten());
                continue;
            };
            for &next in nexts.iter().filter(|&&next| found.insert(next)) {
                let inst = &self.module.body(next.0)[next.1];
                callees.extend(inst.callee());
                if !ends_at_barriers || !self.is_barrier(inst) {
                    pending.push(next);
                }
            }
        }
        for callee in self.calls.reached_from(&callees) {
            let bodies = self.module.functions[callee].body.iter();
            found.extend(bodies.flat_map(Body::code).map(|(id, _)| (callee, id)));
        }
        found
    }

    fn is_barrier(&self, inst: &Inst) -> bool {
        let is_native = core_opcode(inst) == Some(spirv::Op::ControlBarrier);
        party_of(inst) == Some(Party::Workgroup)
            || is_native && native_scope(self.module, inst) == Some(Scope::Workgroup)
    }
}

pub(super) fn is_fence(inst: &Inst) -> bool {
    matches!(inst.op, Op::Fence(..)) || core_opcode(inst) == Some(spirv::Op::MemoryBarrier)
}
