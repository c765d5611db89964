//! Writes a reducible graph's code into new blocks that form constructs, by recursive descent over its outline.
//!
//! The input's blocks are called *old* here. Each construct is a *sequence* of old blocks, kept as a stack of those
//! that are pending. To write one moves its instructions, and pushes its followers. One flow runs through the sequence,
//! and a block gets a guard only if that flow may have another goal.
//!
//! For `if (c) a(); d();` the sequence starts as `[test]`. To write `test` pushes `d`, and opens a selection whose arm
//! is the sequence `[a]`. Both of its flows have the goal `d`, so `d` is written into the merge block with no guard.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::editor::{CfgEdge, Editor};
use super::flows::{Exit, FlowGoal, Goals, OpenFlow, connect, join};
use super::outline::Outline;

/// What keeps a driver's work in bounds.
#[derive(Clone, Copy)]
pub struct Style {
    /// From this depth of constructs on, the largest arm of a branch follows it under a guard and does not nest in it. Each
    /// arm that still nests is at most half of the whole, so the depth past this one is logarithmic.
    pub deep: u32,
    pub is_in_large_kernel: bool,
}

/// The two ways out of a loop's body that need no guard.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Escape {
    Break,
    Continue,
}

/// A loop whose body is being written.
struct OpenLoop {
    old_header: BlockId,
    /// The greatest depth of constructs from which a flow may break or continue at once.
    deepest_escape: u32,
    breaks: Vec<OpenFlow>,
    continues: Vec<OpenFlow>,
}

struct Nester<'a, 'm> {
    editor: &'a mut Editor<'m>,
    outline: &'a Outline,
    /// Those of the old edges that have not been written yet.
    phi_values: FxHashMap<CfgEdge, Args>,
    /// The innermost is the last.
    open_loops: Vec<OpenLoop>,
    /// How many constructs are open.
    depth: u32,
    style: Style,
    /// The value of each old phi that is not a loop's.
    replacements: SecondaryMap<InstId, Option<Value>>,
}

/// In a large kernel, a flow does not break or continue from inside a selection, but is guarded as far as the loop's own
/// level. A driver would add that guard itself, and would then keep each phi that it passes alive all round the loop.
pub fn rebuild(editor: &mut Editor, outline: &Outline, style: Style) {
    let phi_values = editor.phi_values();
    let old_entry = editor.body.order[0];
    editor.body.order.clear();
    let goal = FlowGoal::Known { block: old_entry, phi_values: Args::new() };
    let start = OpenFlow { block: editor.next_block(), exit: Exit::Open, goal };
    let mut nester = Nester {
        editor,
        outline,
        phi_values,
        open_loops: Vec::new(),
        depth: 0,
        style,
        replacements: SecondaryMap::new(),
    };
    let rest = nester.sequence(Some(start), vec![old_entry]);
    debug_assert!(rest.is_none(), "every path ends in a return or in a loop");
    debug_assert!(nester.phi_values.is_empty(), "every old edge was written");

    let Nester { editor, replacements, .. } = nester;
    editor.body.edit_values(|_, inst| inst.replace_args(|id| replacements[id]));
}

/// Each method that writes something gives the flow out of its end, or `None` if control never gets there.
impl Nester<'_, '_> {
    /// Writes the pending blocks one after another, from the top of the stack.
    fn sequence(&mut self, mut flow: Option<OpenFlow>, mut pending: Vec<BlockId>) -> Option<OpenFlow> {
        while let Some(old) = pending.pop() {
            let OpenFlow { block, goal, .. } = flow.expect("a block's predecessors come before it");
            flow = match goal {
                FlowGoal::Known { block: goal, phi_values } => {
                    debug_assert_eq!(goal, old, "the only flow leads to the next block");
                    self.enter(block, old, phi_values, &mut pending)
                }
                FlowGoal::OneOf(goals) if goals.blocks.len() == 1 => {
                    debug_assert!(goals.blocks.contains(&old), "the only flow leads to the next block");
                    let phi_values = goals.phi_values(self.editor, old);
                    self.enter(block, old, phi_values, &mut pending)
                }
                FlowGoal::OneOf(goals) => self.guarded(block, old, goals, &mut pending),
            };
        }
        flow
    }

    /// Writes `if (goal == old) old`, with `header` as the block that tests.
    fn guarded(
        &mut self,
        header: BlockId,
        old: BlockId,
        mut goals: Goals,
        pending: &mut Vec<BlockId>,
    ) -> Option<OpenFlow> {
        goals.blocks.remove(&old);
        let arm = self.editor.next_block();
        goals.branch_on(self.editor, header, old, [arm, old]);
        let phi_values = goals.phi_values(self.editor, old);
        let skipped = OpenFlow { block: header, exit: Exit::Target(old), goal: FlowGoal::OneOf(goals) };

        let mut inner = Vec::new();
        self.depth += 1;
        let entered = self.enter(arm, old, phi_values, if self.depth < self.style.deep { &mut inner } else { pending });
        let taken = self.sequence(entered, inner);
        self.depth -= 1;
        let taken = taken.and_then(|flow| self.unless_escaping(flow));
        self.close_selection(header, taken.into_iter().chain([skipped]).collect())
    }

    /// Writes an old block, or the whole loop that it heads, and pushes what is to follow.
    fn enter(
        &mut self,
        block: BlockId,
        old: BlockId,
        phi_values: Args,
        pending: &mut Vec<BlockId>,
    ) -> Option<OpenFlow> {
        if self.outline.loops.is_header(old) {
            pending.extend(&self.outline.nodes[old].loop_followers);
            return self.whole_loop(block, old, phi_values);
        }
        for (phi, value) in self.editor.phis(old).into_iter().zip(phi_values) {
            self.replacements[phi] = Some(value);
        }
        self.move_code(block, old, pending)
    }

    /// Writes a header that holds only the phis, then the body, the continue target and the merge block.
    fn whole_loop(&mut self, preheader: BlockId, old_header: BlockId, initial_values: Args) -> Option<OpenFlow> {
        let phis = self.editor.phis(old_header);
        let header = self.editor.next_block();
        let first = self.editor.next_block();
        self.editor.jump(preheader, header);
        self.editor.body.blocks[header].unrolling = self.editor.body.blocks[old_header].unrolling;
        self.editor.body.blocks[header].insts.extend(&phis);
        self.editor.jump(header, first);

        self.depth += 1;
        let deepest_escape = if self.style.is_in_large_kernel { self.depth } else { u32::MAX };
        self.open_loops.push(OpenLoop { old_header, deepest_escape, breaks: Vec::new(), continues: Vec::new() });
        let mut inner = Vec::new();
        let flow = self.move_code(first, old_header, &mut inner);
        let end_of_body = self.sequence(flow, inner);
        self.depth -= 1;
        let mut open = self.open_loops.pop().expect("it was pushed above");
        match end_of_body {
            Some(OpenFlow { block, goal: FlowGoal::OneOf(goals), .. }) => {
                self.leave_body(block, goals, header, &mut open)
            }
            Some(_) => unreachable!("a flow with a known goal escapes as soon as it is made"),
            None => {}
        }

        let latch = join(self.editor, open.continues);
        let Some(OpenFlow { goal: FlowGoal::Known { phi_values: next_values, .. }, .. }) = latch.onward else {
            unreachable!("a loop has a back edge, and every continue has the header as its goal")
        };
        self.editor.jump(latch.block, header);
        for ((phi, initial), next) in phis.into_iter().zip(initial_values).zip(next_values) {
            let inst = &mut self.editor.body[phi];
            inst.op = Op::Phi([preheader, latch.block].into());
            inst.args = Args::from_slice(&[initial, next]);
        }
        let merge = join(self.editor, open.breaks);
        self.editor.body.blocks[header].merge = Some(Merge::Loop { merge: merge.block, continue_target: latch.block });
        self.unless_escaping(merge.onward?)
    }

    /// At the end of a loop's body, a flow continues if its goal is the header, and otherwise breaks.
    fn leave_body(&mut self, block: BlockId, mut goals: Goals, header: BlockId, open: &mut OpenLoop) {
        let old_header = open.old_header;
        let may_continue = goals.blocks.remove(&old_header);
        let may_break = !goals.blocks.is_empty();
        let (continue_exit, break_exit) = if may_continue && may_break {
            // Any two distinct blocks serve as the placeholders.
            goals.branch_on(self.editor, block, old_header, [old_header, header]);
            (Exit::Target(old_header), Exit::Target(header))
        } else {
            (Exit::Open, Exit::Open)
        };
        if may_continue {
            let phi_values = goals.phi_values(self.editor, old_header);
            open.continues.push(OpenFlow {
                block,
                exit: continue_exit,
                goal: FlowGoal::Known { block: old_header, phi_values },
            });
        }
        if may_break {
            open.breaks.push(OpenFlow { block, exit: break_exit, goal: FlowGoal::OneOf(goals) });
        }
    }

    /// How an edge to this old block leaves the body of the innermost loop, if it does.
    fn escape(&self, target: BlockId) -> Option<Escape> {
        let header = self.open_loops.last().filter(|open| self.depth <= open.deepest_escape)?.old_header;
        if target == header {
            Some(Escape::Continue)
        } else if self.outline.loops.holds(header, target) {
            None
        } else {
            Some(Escape::Break)
        }
    }

    /// A loop's header may be an arm too, but not for an edge from inside that loop.
    fn is_arm(&self, target: BlockId) -> bool {
        self.outline.nodes[target].is_arm && self.open_loops.iter().all(|open| open.old_header != target)
    }

    /// Hands a break or a continue to the innermost loop, and gives any other flow back.
    fn unless_escaping(&mut self, flow: OpenFlow) -> Option<OpenFlow> {
        let Some(escape) = flow.known_goal().and_then(|goal| self.escape(goal)) else { return Some(flow) };
        let open = self.open_loops.last_mut().expect("only a loop can be escaped");
        match escape {
            Escape::Break => open.breaks.push(flow),
            Escape::Continue => open.continues.push(flow),
        }
        None
    }

    /// The flow along an old edge. An arm at its end is pushed, to be written next.
    fn follow(&mut self, block: BlockId, exit: Exit, edge: CfgEdge, pending: &mut Vec<BlockId>) -> Option<OpenFlow> {
        let goal = FlowGoal::Known { block: edge.to, phi_values: self.phi_values.remove(&edge).unwrap_or_default() };
        let flow = self.unless_escaping(OpenFlow { block, exit, goal })?;
        if self.is_arm(edge.to) {
            pending.push(edge.to);
        }
        Some(flow)
    }

    /// Moves an old block's instructions to the end of a new one, and builds its branch.
    fn move_code(&mut self, block: BlockId, old: BlockId, pending: &mut Vec<BlockId>) -> Option<OpenFlow> {
        pending.extend(&self.outline.nodes[old].followers);
        for id in self.editor.body.blocks[old].insts.clone() {
            match self.editor.body[id].op {
                Op::Phi(_) => {}
                Op::Alloca { .. } => self.editor.hoist(id),
                _ => self.editor.body.blocks[block].insts.push(id),
            }
        }
        let terminator = &self.editor.body[self.editor.body.terminator(old)].op;
        let is_two_way = matches!(terminator, Op::Branch(_));
        let mut targets = SmallVec::<[BlockId; 4]>::from_slice(terminator.targets());
        targets.sort_unstable();
        targets.dedup();
        match targets[..] {
            [] => None,
            [to] => {
                // Without its terminator, the block stays open for the code that comes next.
                self.editor.body.blocks[block].insts.pop();
                self.follow(block, Exit::Open, CfgEdge { from: old, to }, pending)
            }
            [escaping, other] | [other, escaping] if is_two_way && self.escape(escaping).is_some() => {
                self.conditional_escape(block, old, escaping, other, pending)
            }
            _ => self.selection(block, old, &targets, pending),
        }
    }

    /// A conditional break or continue, which needs no construct.
    fn conditional_escape(
        &mut self,
        block: BlockId,
        from: BlockId,
        escaping: BlockId,
        other: BlockId,
        pending: &mut Vec<BlockId>,
    ) -> Option<OpenFlow> {
        self.follow(block, Exit::Target(escaping), CfgEdge { from, to: escaping }, pending);
        let other_edge = CfgEdge { from, to: other };
        // Two breaks from one block could not be told apart by a phi, so the second gets a block of its own.
        if self.escape(other).is_some_and(|escape| Some(escape) != self.escape(escaping)) {
            return self.follow(block, Exit::Target(other), other_edge, pending);
        }
        let onward = self.editor.next_block();
        connect(self.editor, block, Exit::Target(other), onward);
        self.follow(onward, Exit::Open, other_edge, pending)
    }

    /// An `if` or a `switch`. `targets` are the distinct successors of the old block `from`.
    fn selection(
        &mut self,
        header: BlockId,
        from: BlockId,
        targets: &[BlockId],
        pending: &mut Vec<BlockId>,
    ) -> Option<OpenFlow> {
        let nodes = &self.outline.nodes;
        let staying = || targets.iter().copied().filter(|&target| self.escape(target).is_none());
        let largest = staying().filter(|&target| self.is_arm(target)).max_by_key(|&target| nodes[target].size);
        // One edge may go straight to the merge block. A phi there could not tell a second from the first.
        let mut direct = staying().find(|&target| !self.is_arm(target));

        let mut flows = Vec::new();
        let mut arms = FxHashMap::default();
        for to in targets.iter().copied().filter(|&target| Some(target) != largest).chain(largest) {
            self.depth += 1;
            // If no other arm reaches the merge block, as after `if (c) return;`, the last need not nest.
            let goes_after = Some(to) == largest && (flows.is_empty() || self.depth >= self.style.deep);
            if goes_after {
                direct.get_or_insert(to);
            }
            let (block, exit) = if direct == Some(to) {
                (header, Exit::Target(to))
            } else {
                let arm = self.editor.next_block();
                arms.insert(to, arm);
                (arm, Exit::Open)
            };
            let mut inner = Vec::new();
            let flow = self.follow(block, exit, CfgEdge { from, to }, if goes_after { pending } else { &mut inner });
            let flow = self.sequence(flow, inner);
            self.depth -= 1;
            flows.extend(if targets.len() == 2 { flow.and_then(|flow| self.unless_escaping(flow)) } else { flow });
        }
        for target in self.editor.successors_mut(header) {
            *target = arms.get(target).copied().unwrap_or(*target);
        }
        self.close_selection(header, flows)
    }

    fn close_selection(&mut self, header: BlockId, flows: Vec<OpenFlow>) -> Option<OpenFlow> {
        let merge = join(self.editor, flows);
        self.editor.body.blocks[header].merge = Some(Merge::Selection(merge.block));
        self.unless_escaping(merge.onward?)
    }
}
