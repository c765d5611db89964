//! Writes a reducible graph's code into new blocks that form constructs.

use std::mem;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_infer_core::ir::*;

use super::{Editor, outline::Outline};

/// From this depth on, the larger arm of a branch follows it under a guard, so that depth stays logarithmic.
const DEEP: u32 = 64;

/// Control on its way from a new block to an old one.
struct Flow {
    block: BlockId,
    /// The target that stands for this flow in the block's terminator. Without one, the block is still open.
    via: Option<BlockId>,
    goal: Goal,
}

enum Goal {
    /// With the values of its phis.
    Known(BlockId, Args),
    /// One of these. Which one, and the values of its phis, are in variables.
    Stored(FxHashSet<BlockId>),
}

struct OpenLoop {
    header: BlockId,
    breaks: Vec<Flow>,
    continues: Vec<Flow>,
}

struct Nester<'a, 'm> {
    editor: &'a mut Editor<'m>,
    outline: &'a Outline,
    edges: FxHashMap<(BlockId, BlockId), Args>,
    loops: Vec<OpenLoop>,
    depth: u32,
    /// The variable that holds a stored goal, and those that hold the values of phis.
    goal: Option<Value>,
    carriers: FxHashMap<InstId, Value>,
    replacements: SecondaryMap<InstId, Option<Value>>,
}

/// Gives whether any goal was stored, which may have parted uses from their definitions.
pub fn rebuild(editor: &mut Editor, outline: &Outline) -> bool {
    let (edges, entry) = (editor.edge_values(), editor.body.order[0]);
    editor.body.order.clear();
    let (carriers, replacements) = Default::default();
    let mut nester = Nester { editor, outline, edges, loops: Vec::new(), depth: 0, goal: None, carriers, replacements };
    let block = nester.begin();
    nester.sequence(Some(Flow { block, via: None, goal: Goal::Known(entry, Args::new()) }), vec![entry]);
    let Nester { editor, replacements, goal, .. } = nester;
    editor.body.edit_values(|_, inst| {
        for arg in &mut inst.args {
            while let Some(value) = arg.as_inst().and_then(|id| replacements[id]) {
                *arg = value;
            }
        }
    });
    goal.is_some()
}

impl Nester<'_, '_> {
    fn begin(&mut self) -> BlockId {
        let block = self.editor.new_block();
        self.editor.body.order.push(block);
        block
    }

    fn phis(&self, block: BlockId) -> SmallVec<[InstId; 8]> {
        self.editor.body.phis(block).collect()
    }

    /// Places old blocks one after another, from the top of the stack. Gives what flows out at the end.
    fn sequence(&mut self, mut flow: Option<Flow>, mut pending: Vec<BlockId>) -> Option<Flow> {
        while let Some(old) = pending.pop() {
            let Flow { block, goal, .. } = flow.expect("a block's predecessors come before it");
            flow = match goal {
                Goal::Known(_, values) => self.place(block, old, values, &mut pending),
                Goal::Stored(goals) if goals.len() == 1 => {
                    let values = self.fetch(block, old);
                    self.place(block, old, values, &mut pending)
                }
                Goal::Stored(mut goals) => {
                    goals.remove(&old);
                    let arm = self.begin();
                    self.test_goal(block, old, [arm, old]);
                    let (values, mut inner) = (self.fetch(arm, old), Vec::new());
                    self.depth += 1;
                    let placed =
                        self.place(arm, old, values, if self.depth < DEEP { &mut inner } else { &mut pending });
                    let taken = self.sequence(placed, inner);
                    self.depth -= 1;
                    let skipped = Flow { block, via: Some(old), goal: Goal::Stored(goals) };
                    self.merge_selection(block, taken.into_iter().chain([skipped]).collect())
                }
            };
        }
        flow
    }

    /// Ends a block with a branch on whether the stored goal is `old`.
    fn test_goal(&mut self, block: BlockId, old: BlockId, targets: [BlockId; 2]) {
        let load = self.editor.load(self.goal.expect("a goal was stored"));
        let args = [self.editor.put(block, load), self.editor.module.u32(old.as_u32())];
        let is_goal = self.editor.emit(block, Op::ICmp(IntPredicate::Eq), TypeId::BOOL, &args);
        self.editor.emit(block, Op::Branch(targets), TypeId::VOID, &[is_goal]);
    }

    /// Loads the values that were stored for an old block's phis.
    fn fetch(&mut self, block: BlockId, old: BlockId) -> Args {
        let phis = self.phis(old);
        let fetch = |phi| {
            let load = self.editor.load(self.carriers[&phi]);
            self.editor.put(block, load)
        };
        phis.into_iter().map(fetch).collect()
    }

    fn store(&mut self, block: BlockId, old: BlockId, values: Args) {
        let phis = self.phis(old);
        let editor = &mut *self.editor;
        let goal = (*self.goal.get_or_insert_with(|| editor.variable(TypeId::I32)), editor.module.u32(old.as_u32()));
        let carrier = |phi: InstId| *self.carriers.entry(phi).or_insert_with(|| editor.variable(editor.body[phi].ty));
        let carriers: Args = phis.into_iter().map(carrier).collect();
        for (variable, value) in carriers.into_iter().zip(values).chain([goal]) {
            let store = editor.store(variable, value);
            editor.put(block, store);
        }
    }

    /// Places an old block, or the whole loop that it heads, and pushes what is to follow.
    fn place(&mut self, block: BlockId, old: BlockId, values: Args, pending: &mut Vec<BlockId>) -> Option<Flow> {
        let phis = self.phis(old);
        if !self.outline.is_header(old) {
            phis.into_iter().zip(values).for_each(|(phi, value)| self.replacements[phi] = Some(value));
            return self.code(block, old, pending);
        }
        pending.extend(&self.outline.places[old].loop_followers);
        let (header, first, mut inner) = (self.begin(), self.begin(), Vec::new());
        self.editor.jump(block, header);
        self.editor.body.blocks[header].insts.extend(&phis);
        self.editor.jump(header, first);
        self.loops.push(OpenLoop { header: old, breaks: Vec::new(), continues: Vec::new() });
        self.depth += 1;
        let flow = self.code(first, old, &mut inner);
        let rest = self.sequence(flow, inner);
        self.depth -= 1;
        let mut open = self.loops.pop().expect("it was pushed above");
        if let Some(Flow { block, goal: Goal::Stored(mut goals), .. }) = rest {
            let (repeats, mut vias) = (goals.remove(&old), [None; 2]);
            if repeats && !goals.is_empty() {
                self.test_goal(block, old, [old, header]);
                vias = [Some(old), Some(header)];
            }
            open.continues.extend(repeats.then(|| Flow {
                block,
                via: vias[0],
                goal: Goal::Known(old, self.fetch(block, old)),
            }));
            open.breaks.extend((!goals.is_empty()).then_some(Flow { block, via: vias[1], goal: Goal::Stored(goals) }));
        }
        let (continue_target, Some(Flow { goal: Goal::Known(_, again), .. })) = self.join(open.continues) else {
            unreachable!("a loop has a back edge")
        };
        self.editor.jump(continue_target, header);
        for ((phi, initial), again) in phis.into_iter().zip(values).zip(again) {
            let inst = &mut self.editor.body[phi];
            (inst.op, inst.args) = (Op::Phi([block, continue_target].into()), Args::from_slice(&[initial, again]));
        }
        let (merge, after) = self.join(open.breaks);
        self.editor.body.blocks[header].merge = Some(Merge::Loop { merge, continue_target });
        self.unless_escaping(after?)
    }

    /// Whether going to this old block continues the innermost loop, or else breaks from it, if it does either.
    fn escape(&self, target: BlockId) -> Option<bool> {
        let header = self.loops.last()?.header;
        (target == header || !self.outline.holds(header, target)).then_some(target == header)
    }

    fn unless_escaping(&mut self, flow: Flow) -> Option<Flow> {
        let Goal::Known(target, _) = flow.goal else { return Some(flow) };
        let (Some(continues), Some(open)) = (self.escape(target), self.loops.last_mut()) else { return Some(flow) };
        if continues { &mut open.continues } else { &mut open.breaks }.push(flow);
        None
    }

    /// The flow along an old edge. An arm at its end is pushed, to be placed next.
    fn edge(
        &mut self,
        block: BlockId,
        via: Option<BlockId>,
        old: (BlockId, BlockId),
        pending: &mut Vec<BlockId>,
    ) -> Option<Flow> {
        let goal = Goal::Known(old.1, self.edges.remove(&old).unwrap_or_default());
        let flow = self.unless_escaping(Flow { block, via, goal })?;
        pending.extend(self.outline.places[old.1].is_arm.then_some(old.1));
        Some(flow)
    }

    /// Moves an old block's instructions to the end of a new one, and builds its branch.
    fn code(&mut self, block: BlockId, old: BlockId, pending: &mut Vec<BlockId>) -> Option<Flow> {
        pending.extend(&self.outline.places[old].followers);
        let Editor { body, variables, .. } = &mut *self.editor;
        let terminator = body.terminator(old);
        for id in body.blocks[old].insts.clone() {
            match body[id].op {
                Op::Phi(_) => {}
                Op::Alloca { .. } => variables.push(id),
                _ => body.blocks[block].insts.push(id),
            }
        }
        let mut targets = SmallVec::<[BlockId; 4]>::from_slice(body[terminator].op.targets());
        targets.sort_unstable();
        targets.dedup();
        let is_two_way = matches!(body[terminator].op, Op::Branch(_));
        match targets[..] {
            [] => None,
            [target] => {
                body.blocks[block].insts.pop();
                self.edge(block, None, (old, target), pending)
            }
            // A conditional break or continue needs no construct.
            [one, other] if is_two_way && self.escape(one).or(self.escape(other)).is_some() => {
                let (leaving, other) = if self.escape(one).is_some() { (one, other) } else { (other, one) };
                self.edge(block, Some(leaving), (old, leaving), pending);
                if self.escape(other).is_some() && self.escape(other) != self.escape(leaving) {
                    return self.edge(block, Some(other), (old, other), pending);
                }
                let onward = self.begin();
                self.lead(block, Some(other), onward);
                self.edge(onward, None, (old, other), pending)
            }
            _ => self.selection(block, old, &targets, pending),
        }
    }

    fn selection(
        &mut self,
        header: BlockId,
        old: BlockId,
        targets: &[BlockId],
        pending: &mut Vec<BlockId>,
    ) -> Option<Flow> {
        let places = &self.outline.places;
        let is_arm = |target: &BlockId| places[*target].is_arm && self.escape(*target).is_none();
        let largest = targets.iter().copied().filter(is_arm).max_by_key(|&target| places[target].size);
        // One flow may go straight to the merge block. A second might store its goal over the first's.
        let mut direct = targets.iter().copied().find(|target| !is_arm(target) && self.escape(*target).is_none());
        let (mut flows, mut arms) = (Vec::new(), FxHashMap::default());
        self.depth += 1;
        for target in targets.iter().copied().filter(|&target| Some(target) != largest).chain(largest) {
            let follows = Some(target) == largest && (flows.is_empty() || self.depth >= DEEP);
            direct = direct.or(follows.then_some(target));
            let via = direct.filter(|&direct| direct == target);
            let (block, mut inner) = (if via.is_some() { header } else { self.begin() }, Vec::new());
            arms.extend(via.is_none().then_some((target, block)));
            let flow = self.edge(block, via, (old, target), if follows { pending } else { &mut inner });
            flows.extend(self.sequence(flow, inner));
        }
        self.depth -= 1;
        let terminator = self.editor.body.terminator(header);
        for target in self.editor.body[terminator].op.targets_mut() {
            *target = arms.get(target).copied().unwrap_or(*target);
        }
        self.merge_selection(header, flows)
    }

    fn merge_selection(&mut self, header: BlockId, flows: Vec<Flow>) -> Option<Flow> {
        let (merge, flow) = self.join(flows);
        self.editor.body.blocks[header].merge = Some(Merge::Selection(merge));
        flow
    }

    fn lead(&mut self, block: BlockId, via: Option<BlockId>, to: BlockId) {
        let Some(via) = via else { return self.editor.jump(block, to) };
        let terminator = self.editor.body.terminator(block);
        self.editor.body[terminator]
            .op
            .targets_mut()
            .iter_mut()
            .filter(|target| **target == via)
            .for_each(|target| *target = to);
    }

    /// Leads flows to a new block. If they have one goal it gets phis, and otherwise they store theirs.
    fn join(&mut self, flows: Vec<Flow>) -> (BlockId, Option<Flow>) {
        let block = self.begin();
        flows.iter().for_each(|flow| self.lead(flow.block, flow.via, block));
        let known = |flow: &Flow| if let Goal::Known(old, _) = flow.goal { Some(old) } else { None };
        let Some(first) = flows.first().map(known) else {
            self.editor.emit(block, Op::Unreachable, TypeId::VOID, &[]);
            return (block, None);
        };
        let goal = match first.filter(|_| flows.iter().all(|flow| known(flow) == first)) {
            Some(old) => {
                let phis = self.phis(old).into_iter().enumerate();
                Goal::Known(old, phis.map(|(index, phi)| self.merge_values(block, &flows, index, phi)).collect())
            }
            None => {
                let mut goals = FxHashSet::default();
                for flow in flows {
                    match flow.goal {
                        Goal::Known(old, values) => {
                            self.store(flow.block, old, values);
                            goals.insert(old);
                        }
                        Goal::Stored(more) if more.len() > goals.len() => {
                            let fewer = mem::replace(&mut goals, more);
                            goals.extend(fewer);
                        }
                        Goal::Stored(more) => goals.extend(more),
                    }
                }
                Goal::Stored(goals)
            }
        };
        (block, Some(Flow { block, via: None, goal }))
    }

    fn merge_values(&mut self, block: BlockId, flows: &[Flow], index: usize, phi: InstId) -> Value {
        let value = |flow: &Flow| if let Goal::Known(_, values) = &flow.goal { Some(values[index]) } else { None };
        let args: Args = flows.iter().filter_map(value).collect();
        if args.iter().all(|&arg| arg == args[0]) {
            return args[0];
        }
        let Inst { ty, origin, .. } = self.editor.body[phi];
        let merged = self.editor.body.create(Op::Phi(flows.iter().map(|flow| flow.block).collect()), ty, args, origin);
        self.editor.put(block, merged)
    }
}
