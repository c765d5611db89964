//! Finds the loads that must have finished by the next barrier, whatever it orders.
//!
//! ```text
//! tile[i] = 2 * in[i];            the barrier waits for the store, and the store for the load
//! barrier();
//! ```
//!
//! If all that is computed from a load ends in workgroup memory ahead of the barrier, then nothing could show that it had
//! been put off until later. So a write after the barrier cannot disturb it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::edit::ssa::{ValueUse, defining_blocks, for_each_use};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

/// `is_sink` holds of an access that a barrier always waits for.
pub fn finished_loads(
    body: &Body,
    is_load: impl Fn(&Inst) -> bool,
    is_sink: impl Fn(&Inst) -> bool,
) -> EntitySet<InstId> {
    let mut uses = SecondaryMap::<InstId, Vec<ValueUse>>::new();
    for_each_use(body, |value, used| uses[value].push(used));
    let loads: Vec<InstId> = body.code().filter(|(_, inst)| is_load(inst)).map(|(id, _)| id).collect();
    let users = |id: InstId| uses[id].iter().map(|used| used.user);
    let derived = entity_set(reachable(loads.clone(), |id| body[id].ty != TypeId::VOID, users));

    let barriers = Barriers::new(body);
    let lingers = |&id: &InstId| {
        let is_harmless = |user: &Inst| !user.has_effect() || is_sink(user);
        uses[id].iter().any(|&used| !is_harmless(&body[used.user]) || barriers.lie_between(id, used))
    };
    let operands = |id: InstId| body[id].args.iter().filter_map(|arg| arg.as_inst());
    let lingering = entity_set(reachable(derived.iter().filter(lingers), |id| derived.contains(id), operands));
    entity_set(loads.into_iter().filter(|&id| !lingering.contains(id)))
}

/// Where the barriers are. Any call may hold one.
struct Barriers<'b> {
    body: &'b Body,
    cfg: Cfg,
    blocks: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// How many come before each instruction in its block.
    before: SecondaryMap<InstId, u32>,
}

impl<'b> Barriers<'b> {
    fn new(body: &'b Body) -> Self {
        let mut before = SecondaryMap::new();
        for &block in &body.order {
            let mut count = 0;
            for &id in &body.blocks[block].insts {
                before[id] = count;
                count += u32::from(matches!(
                    body[id].op,
                    Op::Call(_) | Op::Native(Native { kind: NativeKind::Meeting, .. })
                ));
            }
        }
        Self { body, cfg: Cfg::new(body), blocks: defining_blocks(body), before }
    }

    fn lie_between(&self, value: InstId, used: ValueUse) -> bool {
        let home = self.blocks[value].expect("a value that is derived from a load is in a block");
        let before_use = self.before[used.place(self.body)];
        if used.block == home {
            return before_use != self.before[value];
        }
        let total = |block: BlockId| self.before[self.body.terminator(block)];
        let predecessors = |block: BlockId| self.cfg.predecessors[block].iter().copied();
        before_use != 0
            || total(home) != self.before[value]
            || reachable(predecessors(used.block), |block| block != home, predecessors).iter().any(|&it| total(it) != 0)
    }
}
