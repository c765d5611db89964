//! Makes one loop again of the nest that LLVM makes of a loop with a `continue`.
//!
//! LLVM gives each loop one back edge. Where some variable does not change along one of several, it makes an inner loop
//! of that edge. On a GPU each loop costs a mask and its own copies of the variables, and lanes wait at the end of each.
//!
//! ```text
//! outer: %a = phi [%x, %entry], [%y, %end]              head: %b = phi [%x, %entry], [%y, %end], [%z, %continue]
//! inner: %b = phi [%a, %outer], [%z, %continue]    =>
//! ```

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::edges::{join_blocks, retarget, split_incoming};
use spv_infer_ir::edit::ssa::for_each_use;
use spv_infer_ir::*;
use spv_infer_targets::meetings::is_meeting;
use spv_infer_targets::{Context, Legal};

/// The outer header's instructions will run in every round, so it may have only this many.
const MOST_HOISTED: usize = 4;
/// Each sweep of a function removes one level of every nest.
const MOST_LEVELS: usize = 16;

/// The headers of a loop, and of one that starts straight after it.
#[derive(Clone, Copy)]
struct Nest {
    outer: BlockId,
    inner: BlockId,
}

pub fn flatten(module: &mut Legal, _: &mut Context) -> Result<()> {
    let mut sensitive = None;
    for function in crate::opt::worth_improving(module) {
        for _ in 0..MOST_LEVELS {
            let body = module.body(function);
            let mut nests: Vec<Nest> = body.order.iter().filter_map(|&block| Nest::at(body, block)).collect();
            if nests.is_empty() {
                break;
            }
            let sensitive = sensitive.get_or_insert_with(|| module.call_graph().reaching(module, minds_other_lanes));
            keep_those_split_by_llvm(module, body, sensitive, &mut nests);
            if nests.is_empty() {
                break;
            }
            let b = &mut Builder::new(module, function);
            let mut replacements = SecondaryMap::new();
            for nest in nests {
                nest.flatten(b, &mut replacements);
            }
            b.settle();
            b.body.edit_values(|_, inst| inst.replace_args(|id| replacements[id]));
            b.body.remove_dead_code();
            join_blocks(b);
        }
    }
    Ok(())
}

/// Which lanes run together changes, and with it the result of a meeting or a derivative, and whether a lock is released.
fn minds_other_lanes(inst: &Inst) -> bool {
    let is_lanewise = |native: &Native| native.kind == NativeKind::Lanewise;
    is_meeting(inst)
        || matches!(&inst.op, Op::Native(native) if !is_lanewise(native))
        || matches!(inst.op, Op::Atomic(..))
        || inst.flags.has(Flags::VOLATILE)
}

fn keep_those_split_by_llvm(module: &Module, body: &Body, sensitive: &EntitySet<FuncId>, nests: &mut Vec<Nest>) {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    let heads_loop = |block| cfg.predecessors[block].iter().any(|&from| dominators.dominates(block, from));
    nests.retain(|&Nest { outer, inner }| {
        let is_only_way_in = cfg.predecessors[inner].iter().all(|&it| it == outer || dominators.dominates(inner, it));
        heads_loop(outer) && heads_loop(inner) && is_only_way_in
    });
    if nests.is_empty() || body.blocks.values().any(|block| block.converges_in.is_some()) {
        return nests.clear();
    }
    let cycles = Cycles::among(body, &body.order);
    let loops: FxHashMap<BlockId, &[BlockId]> = cycles.iter().map(|cycle| (cycle[0], cycle)).collect();
    let mut uses = SecondaryMap::<InstId, Vec<(InstId, BlockId)>>::new();
    for_each_use(body, |value, used| uses[value].push((used.user, used.block)));
    let mut taken = EntitySet::new();
    nests.retain(|&nest| {
        let (Some(&outer), Some(&inner)) = (loops.get(&nest.outer), loops.get(&nest.inner)) else { return false };
        let is_sensitive =
            |inst: &Inst| minds_other_lanes(inst) || inst.callee().is_some_and(|it| sensitive.contains(it));
        let is_used_within = |value: InstId, except: InstId| {
            uses[value].iter().any(|&(user, block)| user != except && inner.contains(&block))
        };
        // A loop of the source's own starts some variable afresh. LLVM may add a counter too, but only for use afterwards.
        let goes_on = |phi: InstId| {
            nest.is_outer_phi(body, nest.start_of(body, phi))
                || Induction::of(module, body, phi)
                    .and_then(|induction| induction.next.as_inst())
                    .is_some_and(|next| !is_used_within(phi, next) && !is_used_within(next, phi))
        };
        !taken.contains(nest.outer)
            && body.phis(nest.inner).all(goes_on)
            && !outer.iter().flat_map(|&block| &body.blocks[block].insts).any(|&id| is_sensitive(&body[id]))
            && taken.insert(nest.inner)
    });
}

impl Nest {
    /// Looks only at the two blocks.
    fn at(body: &Body, outer: BlockId) -> Option<Self> {
        let Op::Jump(inner) = body[body.terminator(outer)].op else { return None };
        let nest = Self { outer, inner };
        let is_cheap = |&id: &InstId| {
            matches!(body[id].op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::Offset(_))
        };
        let continues = |phi| nest.is_outer_phi(body, nest.start_of(body, phi));
        let phi_count = body.phis(outer).count();
        let hoisted = &body.blocks[outer].insts[phi_count..body.blocks[outer].insts.len() - 1];
        let are_hinted_alike = body.blocks[outer].unrolling == body.blocks[inner].unrolling;
        let fits = are_hinted_alike
            && phi_count > 0
            && inner != outer
            && hoisted.len() <= MOST_HOISTED
            && hoisted.iter().all(is_cheap);
        (fits && body.phis(inner).any(continues)).then_some(nest)
    }

    fn is_outer_phi(self, body: &Body, value: Value) -> bool {
        body.phis(self.outer).any(|phi| value == phi.into())
    }

    fn start_of(self, body: &Body, inner_phi: InstId) -> Value {
        body.incoming(inner_phi, self.outer)
    }

    /// The outer header takes the inner one's back edges and its phis.
    fn flatten(self, b: &mut Builder, replacements: &mut SecondaryMap<InstId, Option<Value>>) {
        let Self { outer, inner } = self;
        let sources_of = |b: &Builder, block| match b.body.phis(block).next().map(|phi| &b.body[phi].op) {
            Some(Op::Phi(sources)) => sources.to_vec(),
            _ => unreachable!("both headers have phis"),
        };
        let entering = split_incoming(b, &sources_of(b, outer), outer);
        let mut latches = sources_of(b, inner);
        latches.retain(|&from| from != outer);
        let outer_phis: Vec<InstId> = b.body.phis(outer).collect();
        let inner_phis: Vec<InstId> = b.body.phis(inner).collect();
        let mut merged = Vec::new();
        for &phi in &inner_phis {
            let start = self.start_of(&b.body, phi);
            let mut values: Args = entering.iter().map(|&from| self.on_edge(b, start, from)).collect();
            values.extend(latches.iter().map(|&from| b.body.incoming(phi, from)));
            let sources = entering.iter().chain(&latches).copied().collect();
            let id = b.body.insts.push(Inst { op: Op::Phi(sources), args: values, ..b.body[phi].clone() });
            replacements[phi] = Some(id.into());
            merged.push(id);
        }
        for &latch in &latches {
            retarget(&mut b.body, latch, inner, outer);
            for &phi in &outer_phis {
                b.body.add_incoming(phi.into(), latch, phi.into());
            }
        }
        b.body.blocks[inner].insts.drain(..inner_phis.len());
        b.body.blocks[outer].insts.splice(..0, merged);
    }

    /// What a value of the outer header is, if that is entered from the end of `from`.
    fn on_edge(self, b: &mut Builder, value: Value, from: BlockId) -> Value {
        let Some(id) = value.as_inst().filter(|id| b.body.blocks[self.outer].insts.contains(id)) else { return value };
        if let Op::Phi(_) = b.body[id].op {
            return b.body.incoming(id, from);
        }
        let operands: Args = b.body[id].args.clone().into_iter().map(|arg| self.on_edge(b, arg, from)).collect();
        b.before_terminator(from, |b| b.emit_like(id, b.body[id].ty, &operands))
    }
}
