//! Makes a graph reducible by giving each cycle with several entries a *dispatch header*, which switches on the entry
//! that was meant. Node splitting would do the same by copying blocks, which is not allowed here.
//!
//! ```text
//! entry -> a, b                entry -> (which = 0 or 1) -> header
//! a -> b               =>      header -> a, b
//! b -> a                       a -> (which = 1) -> header;  b -> (which = 0) -> header
//! ```
//!
//! The cycles are the strongly connected components. Those inside a cycle are the components that remain once its
//! entries are removed.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;
use spv_infer_ir::edit::edges::{retarget, split_incoming};
use spv_infer_ir::edit::slots::Slots;
use spv_infer_ir::edit::ssa::{OldGraph, restore_dominance};
use spv_infer_ir::*;

use super::loops::{MAX_LOOP_DEPTH, TooDeep};

pub fn add_headers(b: &mut Builder, cfg: &Cfg) -> Result<(), TooDeep> {
    let cycles = entries_of_cycles(&b.body, cfg)?;
    // Each edge into an entry gets a block of its own, by which the header's phis tell it from the others.
    let mut detours = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    for &entry in cycles.iter().flatten() {
        detours[entry] = split_incoming(b, &cfg.predecessors[entry], entry);
    }
    b.settle();
    let old = OldGraph { cfg: Cfg::new(&b.body), blocks: detours.values().flatten().copied().collect() };
    for entries in cycles {
        add_header(b, &entries, &detours);
    }
    b.settle();
    restore_dominance(b.module, &mut b.body, Some(&old));
    Ok(())
}

fn add_header(b: &mut Builder, entries: &[BlockId], detours: &SecondaryMap<BlockId, Vec<BlockId>>) {
    let header = b.new_block();
    let mut cases = Vec::new();
    let mut incoming = Vec::new();
    for (&entry, number) in entries.iter().zip(0..) {
        let case = b.u32(number);
        cases.push((case, entry));
        let phis: Vec<InstId> = b.body.phis(entry).collect();
        let mut brought: FxHashMap<BlockId, Args> = detours[entry].iter().map(|&it| (it, smallvec![case])).collect();
        for &phi in &phis {
            let Inst { op: Op::Phi(sources), args, .. } = &b.body[phi] else { unreachable!("it is a phi") };
            for (source, &value) in sources.iter().zip(args) {
                brought.get_mut(source).expect("each edge has a detour").push(value);
            }
        }
        for &detour in &detours[entry] {
            retarget(&mut b.body, detour, entry, header);
            incoming.push((detour, Slots::holding(b, &b.body, &brought[&detour])));
        }
    }
    let slots = Slots::merge(b.module, &mut b.body, header, &incoming);
    for &entry in entries {
        let phis: Vec<InstId> = b.body.phis(entry).collect();
        let values = slots.read([TypeId::I32].into_iter().chain(phis.iter().map(|&phi| b.body[phi].ty)));
        for (phi, &value) in phis.into_iter().zip(&values[1..]) {
            b.body[phi].op = Op::Phi([header].into());
            b.body[phi].args = smallvec![value];
        }
    }
    b.block = header;
    // The first entry is the default, so it needs no case.
    b.switch(slots.read([TypeId::I32].into_iter())[0], entries[0], &cases[1..]);
}

/// The entries of each cycle that has several.
fn entries_of_cycles(body: &Body, cfg: &Cfg) -> Result<Vec<Vec<BlockId>>, TooDeep> {
    let mut found = Vec::new();
    let mut subgraphs = vec![(body.order.clone(), 0)];
    while let Some((blocks, depth)) = subgraphs.pop() {
        if depth > MAX_LOOP_DEPTH {
            return Err(TooDeep);
        }
        // The search wants nodes that count from 0, so a block's node is its position in the subgraph.
        let nodes: FxHashMap<BlockId, BlockId> = blocks.iter().copied().zip((0..).map(BlockId::new)).collect();
        let successors =
            |node: BlockId| body.successors(blocks[node.index()]).iter().filter_map(|next| nodes.get(next).copied());
        for component in Components::new(blocks.len(), successors).iter().filter(|component| component.len() > 1) {
            let cycle = component.iter().map(|node| blocks[node.index()]);
            let inside: FxHashSet<BlockId> = cycle.clone().collect();
            let (entries, rest): (Vec<_>, _) =
                cycle.partition(|&block| cfg.predecessors[block].iter().any(|from| !inside.contains(from)));
            subgraphs.push((rest, depth + 1));
            if entries.len() > 1 {
                found.push(entries);
            }
        }
    }
    Ok(found)
}
