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
use spv_infer_ir::*;

use super::editor::{CfgEdge, Editor};
use super::loops::{MAX_LOOP_DEPTH, TooDeep};

/// How to reach one entry of a cycle by way of its header.
#[derive(Clone)]
struct EntryRoute {
    header: BlockId,
    /// The variable that the header switches on, and the value that leads to this entry.
    selector: Value,
    case: Value,
    /// The entry now has the header as its only predecessor, so each of its phis is a load from one of these.
    phi_variables: Vec<Value>,
}

pub fn add_headers(editor: &mut Editor, cfg: &Cfg) -> Result<(), TooDeep> {
    let mut phi_values = editor.phi_values();
    let mut routes = SecondaryMap::<BlockId, Option<EntryRoute>>::new();
    for entries in entries_of_cycles(&editor.body, cfg)? {
        let header = editor.new_block();
        let selector = editor.new_variable(TypeId::I32);
        let cases: Vec<Value> = (0..entries.len() as u32).map(|case| editor.module.u32(case)).collect();
        for (&entry, &case) in entries.iter().zip(&cases) {
            routes[entry] = Some(EntryRoute { header, selector, case, phi_variables: demote_phis(editor, entry) });
        }
        // The first entry is the default, so it needs no case.
        let args = [&[editor.load(header, selector)], &cases[1..]].concat();
        editor.emit(header, Op::Switch(entries.into()), TypeId::VOID, &args);
    }
    for from in editor.body.order.clone() {
        let mut detours = FxHashMap::<BlockId, BlockId>::default();
        for position in 0..editor.body.successors(from).len() {
            let to = editor.body.successors(from)[position];
            let Some(route) = &routes[to] else { continue };
            let detour = *detours
                .entry(to)
                .or_insert_with(|| detour(editor, route, phi_values.remove(&CfgEdge { from, to }).unwrap_or_default()));
            editor.successors_mut(from)[position] = detour;
        }
    }
    editor.body.reorder();
    Ok(())
}

/// Turns each phi of a block into a load from a new variable, and gives the variables.
fn demote_phis(editor: &mut Editor, block: BlockId) -> Vec<Value> {
    let mut variables = Vec::new();
    for phi in editor.phis(block) {
        let variable = editor.new_variable(editor.body[phi].ty);
        let load = editor.create_load(variable);
        editor.body[phi] = editor.body[load].clone();
        variables.push(variable);
    }
    variables
}

/// A block that stores what an edge would have passed to an entry, and goes to the header instead.
fn detour(editor: &mut Editor, route: &EntryRoute, phi_values: Args) -> BlockId {
    debug_assert_eq!(route.phi_variables.len(), phi_values.len());
    let block = editor.new_block();
    for (&variable, value) in route.phi_variables.iter().zip(phi_values) {
        editor.store(block, variable, value);
    }
    editor.store(block, route.selector, route.case);
    editor.jump(block, route.header);
    block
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
