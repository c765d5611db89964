//! Plans the one path by which a whole group goes through a zone.
//!
//! The zone's segments are laid out in a row, each with its station at the end. Those that lead back to themselves are
//! in a loop, which goes round until every invocation has left the zone:
//!
//! ```text
//! for (i = 0; i < n; i++) {           for (starts = true, waited = false;; starts = false) {
//!     a();                                if (waited) { b(); i++; }
//!     barrier();              =>          waited = (starts || waited) && i < n;
//!     b();                                if (waited) a();
//! }                                       if (!barrier_and_any(waited)) break;
//!                                     }
//! ```
//!
//! No code is copied, and a loop without a meeting stays as it is.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::edit::edges::{Cut, cut};
use spv_infer_ir::edit::ssa::{OldGraph, Repair};
use spv_infer_ir::*;

use super::rounds::Heights;
use super::row::{Convergence, RowLayout, RowPart};
use super::segments::Segments;
use super::sites::Sites;
use super::station::Stop;
use super::units::RowUnit;
use super::zones::Zone;
use super::{layout, rounds, units};

/// A zone whose edges in and out have been cut.
struct ZonePlan {
    /// The blocks of each segment, without its sites.
    blocks: Vec<Vec<BlockId>>,
    layout: RowLayout,
}

/// It leaves the function in need of `repair`.
pub fn schedule(
    b: &mut Builder,
    sites: &mut Sites,
    mut zones: Vec<Zone>,
    convergence: Convergence,
    repair: &mut Repair,
) {
    for zone in &mut zones {
        add_landings(&b.body, sites, zone);
        rounds::end_rounds(b, sites, zone);
    }
    let positions = positions_in(&b.body.order);
    zones.iter_mut().for_each(|zone| zone.sort_unstable_by_key(|&block| positions[block]));
    // One zone's exit may be another's entry, so the entries get their blocks first.
    let cfg = Cfg::new(&b.body);
    let entries: Vec<_> = zones.iter().map(|zone| cut_entries(b, &cfg, zone)).collect();
    let mut plans: Vec<ZonePlan> =
        zones.iter().zip(entries).map(|(zone, entries)| ZonePlan::new(b, sites, zone, entries)).collect();
    b.settle();

    let cfg = Cfg::new(&b.body);
    let pauses = entity_set(plans.iter().flat_map(|plan| plan.layout.pauses(&b.body)));
    // A value that an earlier level has left to be repaired may be used in a later round of that level's loop.
    let unrepaired = repair.values();
    let mut lasting = units::lasting_values(&b.body, &cfg, &pauses);
    lasting.extend(unrepaired.iter());
    for (zone, plan) in zones.iter().zip(&plans) {
        if let [only] = plan.layout.entries[..] {
            units::hoist(b, zone, only.from, &lasting, &unrepaired);
        }
    }
    let in_zones = plans.iter().flat_map(|plan| plan.blocks.iter().flatten().chain(&plan.layout.ending));
    let in_zones: FxHashSet<BlockId> = in_zones.chain(zones.iter().flatten()).copied().collect();
    let outside = b.body.order.iter().copied().filter(|block| !in_zones.contains(block)).collect();
    plans.iter_mut().for_each(|plan| plan.divide(b, &cfg, &lasting, &unrepaired));
    b.settle();

    let mut old = OldGraph { cfg: Cfg::new(&b.body), blocks: outside };
    let mut copies = FxHashMap::default();
    for plan in &plans {
        layout::emit(b, &plan.layout, convergence, &mut old, &mut copies);
    }
    b.settle();
    b.body.edit_values(|_, inst| inst.replace_args(|id| copies.get(&id.into()).copied()));
    repair.note(&b.body, &old);
}

/// A site that nothing follows but an endless loop still has its landing.
fn add_landings(body: &Body, sites: &Sites, zone: &mut Zone) {
    let members: FxHashSet<BlockId> = zone.iter().copied().collect();
    let landings = zone.iter().filter(|&&block| sites.at[block].is_some()).map(|&site| body.successors(site)[0]);
    zone.extend(landings.filter(|landing| !members.contains(landing)).collect::<Vec<_>>());
}

fn cut_entries(b: &mut Builder, cfg: &Cfg, zone: &Zone) -> Vec<Cut> {
    let members: FxHashSet<BlockId> = zone.iter().copied().collect();
    let entry_of = |&block: &BlockId| {
        let outside: Vec<BlockId> =
            cfg.predecessors[block].iter().copied().filter(|it| !members.contains(it)).collect();
        (!outside.is_empty()).then(|| cut(b, &outside, block))
    };
    zone.iter().filter_map(entry_of).collect()
}

impl ZonePlan {
    fn new(b: &mut Builder, sites: &Sites, zone: &Zone, entries: Vec<Cut>) -> Self {
        let mut segments = Segments::new(&b.body, sites, zone);
        let may_block = segments.may_block(b, &b.body, sites, zone);
        if may_block {
            segments = Segments::single(&b.body, sites, zone);
        }
        let mut blocks = vec![Vec::new(); segments.list.len()];
        for &block in zone.iter().filter(|&&block| sites.at[block].is_none()) {
            blocks[segments.of_block[&block]].push(block);
        }
        for entry in &entries {
            blocks[segments.of_block[&b.body.successors(entry.to)[0]]].push(entry.to);
        }
        let heights = Heights::new(&b.body, sites, zone);
        let mut by_target = std::collections::BTreeMap::<BlockId, Vec<Cut>>::new();
        for (segment, blocks) in segments.list.iter().zip(&mut blocks) {
            for &(source, target) in &segment.exits {
                let exit = cut(b, &[source], target);
                blocks.push(exit.from);
                by_target.entry(target).or_default().push(exit);
            }
        }
        let mut crossed = None;
        if may_block && rounds::has_subgroup_sites(sites, zone) {
            crossed = Some(rounds::mark_back_edges(b, &heights, &entries, &mut blocks[0]));
        }
        let exits: Vec<BlockId> = by_target.values().flatten().map(|exit| exit.to).collect();
        let to_target =
            |(&target, exits): (&BlockId, &Vec<Cut>)| cut(b, &exits.iter().map(|it| it.to).collect::<Vec<_>>(), target);
        let targets: Vec<Cut> = by_target.iter().map(to_target).collect();
        let ending = exits.iter().copied().chain(targets.iter().map(|target| target.from)).collect();

        let (order, loop_start) = segments.in_order();
        let part_of = |&index: &usize| {
            let segment = &segments.list[index];
            let stop_of = |&block: &BlockId| Stop::new(&b.body, sites, block, heights.of_site(block));
            RowPart {
                units: Vec::new(),
                stops: segment.sites.iter().map(stop_of).collect(),
                has_exits: !segment.exits.is_empty(),
            }
        };
        let parts = order.iter().map(part_of).collect();
        let blocks = order.iter().map(|&index| std::mem::take(&mut blocks[index])).collect();
        let layout = RowLayout { entries, parts, loop_start, may_block, exits, ending, targets, crossed };
        layout.parts.iter().flat_map(|part| &part.stops).for_each(|stop| stop.leave_result_in_landing(b));
        Self { blocks, layout }
    }

    fn divide(&mut self, b: &mut Builder, cfg: &Cfg, lasting: &EntitySet<InstId>, unrepaired: &EntitySet<InstId>) {
        let layout = &mut self.layout;
        for (index, (part, blocks)) in layout.parts.iter_mut().zip(&self.blocks).enumerate() {
            // With several entries, the whole row may be passed again while a value from the first pass is in use.
            let is_repeated = layout.loop_start.is_some_and(|start| start <= index) || layout.entries.len() > 1;
            part.units = units::divide(b, cfg, blocks, if is_repeated { lasting } else { unrepaired });
            part.units.extend(part.stops.iter().map(|stop| RowUnit::Flat(stop.block)));
        }
    }
}
