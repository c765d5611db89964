//! Gives each cycle with several entries one header, which switches on the entry that was meant.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

use super::{Editor, MAX_LOOP_DEPTH};

/// Whether an edge goes back to a block that does not dominate its source.
pub fn is_irreducible(body: &Body, dominators: &Dominators) -> bool {
    let mut seen = EntitySet::with_capacity(body.blocks.len());
    body.order.iter().any(|&block| {
        seen.insert(block);
        body.successors(block).iter().any(|&next| seen.contains(next) && !dominators.dominates(next, block))
    })
}

/// Gives `None` if loops nest too deeply.
pub fn add_headers(editor: &mut Editor, cfg: &Cfg) -> Option<()> {
    let (entry_sets, mut edges) = (entry_sets(&editor.body, cfg)?, editor.edge_values());
    // For each entry: its header, the header's selector and the entry's case in it, and a variable for each phi.
    let mut routes = SecondaryMap::<BlockId, Option<(BlockId, [Value; 2], Vec<Value>)>>::new();
    for entries in entry_sets {
        let (header, selector) = (editor.new_block(), editor.variable(TypeId::I32));
        let mut args: Vec<Value> = (0..entries.len() as u32).map(|case| editor.module.u32(case)).collect();
        for (&entry, &case) in entries.iter().zip(&args) {
            let phis: Vec<InstId> = editor.body.phis(entry).collect();
            let demote = |phi: InstId| {
                let variable = editor.variable(editor.body[phi].ty);
                let load = editor.load(variable);
                editor.body[phi] = editor.body[load].clone();
                variable
            };
            routes[entry] = Some((header, [selector, case], phis.into_iter().map(demote).collect()));
        }
        let load = editor.load(selector);
        args[0] = editor.put(header, load);
        editor.emit(header, Op::Switch(entries.into()), TypeId::VOID, &args);
    }
    for block in editor.body.order.clone() {
        let (terminator, mut detours) = (editor.body.terminator(block), FxHashMap::default());
        for slot in 0..editor.body.successors(block).len() {
            let target = editor.body.successors(block)[slot];
            let Some((header, [selector, case], variables)) = &routes[target] else { continue };
            editor.body[terminator].op.targets_mut()[slot] = *detours.entry(target).or_insert_with(|| {
                let (detour, values) = (editor.new_block(), edges.remove(&(block, target)).unwrap_or_default());
                for (&variable, value) in variables.iter().zip(values).chain([(selector, *case)]) {
                    let store = editor.store(variable, value);
                    editor.put(detour, store);
                }
                editor.jump(detour, *header);
                detour
            });
        }
    }
    editor.body.reorder();
    Some(())
}

/// The entries of each cycle that has several. Within a cycle, the search goes on without its entries.
fn entry_sets(body: &Body, cfg: &Cfg) -> Option<Vec<Vec<BlockId>>> {
    let (mut found, mut regions) = (Vec::new(), vec![(body.order.clone(), 0)]);
    while let Some((region, depth)) = regions.pop() {
        if depth > MAX_LOOP_DEPTH {
            return None;
        }
        let nodes: FxHashMap<BlockId, BlockId> =
            (0..).map(BlockId::new).zip(&region).map(|(node, &block)| (block, node)).collect();
        let successors =
            |node: BlockId| body.successors(region[node.index()]).iter().filter_map(|next| nodes.get(next).copied());
        for cycle in Components::new(region.len(), successors).iter().filter(|cycle| cycle.len() > 1) {
            let blocks = cycle.iter().map(|node| region[node.index()]);
            let inside: FxHashSet<BlockId> = blocks.clone().collect();
            let (entries, rest): (Vec<_>, _) =
                blocks.partition(|&block| cfg.predecessors[block].iter().any(|from| !inside.contains(from)));
            regions.push((rest, depth + 1));
            found.extend((entries.len() > 1).then_some(entries));
        }
    }
    Some(found)
}
