//! Control on its way through the new blocks to a block of the input, which is its *goal*.
//!
//! Flows meet at the merge block of a construct. If they have one goal, phis merge the values that they bring to it.
//! If not, a phi also says which goal it is, and a guard later tests that.

use rustc_hash::FxHashSet;
use spv_infer_ir::edit::edges::retarget;
use spv_infer_ir::edit::slots::Slots;
use spv_infer_ir::*;

use super::editor::Editor;

pub struct OpenFlow {
    /// The new block that control has reached.
    pub block: BlockId,
    pub exit: Exit,
    pub goal: FlowGoal,
}

/// How a flow leaves its block.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The block has no terminator yet, so more code may go into it.
    Open,
    /// The block's terminator has this placeholder among its targets.
    Target(BlockId),
}

pub enum FlowGoal {
    Known { block: BlockId, phi_values: Args },
    OneOf(Goals),
}

/// The goals that a flow may have.
pub struct Goals {
    pub blocks: FxHashSet<BlockId>,
    /// The number of the block that is meant, and then the values of its phis.
    slots: Slots,
}

impl Goals {
    pub fn phi_values(&self, editor: &Editor, goal: BlockId) -> Args {
        let types = editor.body.phis(goal).map(|phi| editor.body[phi].ty);
        Args::from_slice(&self.slots.read([TypeId::I32].into_iter().chain(types))[1..])
    }

    /// Ends `block` with a branch, to the first of `targets` if `goal` is meant.
    pub fn branch_on(&self, editor: &mut Editor, block: BlockId, goal: BlockId, targets: [BlockId; 2]) {
        let meant = self.slots.read([TypeId::I32].into_iter())[0];
        let number = editor.module.u32(goal.as_u32());
        let is_goal = editor.emit(block, Op::ICmp(IntPredicate::Eq), TypeId::BOOL, &[meant, number]);
        editor.emit(block, Op::Branch(targets), TypeId::VOID, &[is_goal]);
    }
}

impl OpenFlow {
    pub fn known_goal(&self) -> Option<BlockId> {
        match self.goal {
            FlowGoal::Known { block, .. } => Some(block),
            FlowGoal::OneOf(_) => None,
        }
    }
}

/// Makes an exit of `block` go to `target`.
pub fn connect(editor: &mut Editor, block: BlockId, exit: Exit, target: BlockId) {
    match exit {
        Exit::Open => editor.jump(block, target),
        Exit::Target(placeholder) => {
            debug_assert!(editor.body.successors(block).contains(&placeholder));
            retarget(&mut editor.body, block, placeholder, target);
        }
    }
}

/// The block where some flows meet, and the flow out of it. With no flows into it, it is unreachable and has none.
pub struct Join {
    pub block: BlockId,
    pub onward: Option<OpenFlow>,
}

/// Leads flows to a new block.
pub fn join(editor: &mut Editor, flows: Vec<OpenFlow>) -> Join {
    let block = editor.next_block();
    for flow in &flows {
        connect(editor, flow.block, flow.exit, block);
    }
    let goal = match flows.first().map(OpenFlow::known_goal) {
        None => {
            editor.emit(block, Op::Unreachable, TypeId::VOID, &[]);
            return Join { block, onward: None };
        }
        Some(Some(goal)) if flows.iter().all(|flow| flow.known_goal() == Some(goal)) => {
            FlowGoal::Known { block: goal, phi_values: merge_phi_values(editor, block, &flows, goal) }
        }
        Some(_) => FlowGoal::OneOf(merge_goals(editor, block, flows)),
    };
    Join { block, onward: Some(OpenFlow { block, exit: Exit::Open, goal }) }
}

fn merge_goals(editor: &mut Editor, block: BlockId, flows: Vec<OpenFlow>) -> Goals {
    let mut blocks = FxHashSet::default();
    let mut incoming = Vec::new();
    for flow in flows {
        let slots = match flow.goal {
            FlowGoal::Known { block: goal, mut phi_values } => {
                blocks.insert(goal);
                phi_values.insert(0, editor.module.u32(goal.as_u32()));
                Slots::holding(editor.module, &editor.body, &phi_values)
            }
            FlowGoal::OneOf(mut more) => {
                // To add the smaller set to the larger keeps a long chain of joins from being quadratic.
                if more.blocks.len() > blocks.len() {
                    std::mem::swap(&mut blocks, &mut more.blocks);
                }
                blocks.extend(more.blocks);
                more.slots
            }
        };
        incoming.push((flow.block, slots));
    }
    editor.has_guards = true;
    Goals { blocks, slots: Slots::merge(editor.module, &mut editor.body, block, &incoming) }
}

/// For each phi of their common goal, the one value that the flows bring, or else a new phi in `block`.
fn merge_phi_values(editor: &mut Editor, block: BlockId, flows: &[OpenFlow], goal: BlockId) -> Args {
    let mut merged = Args::new();
    for (position, phi) in editor.phis(goal).into_iter().enumerate() {
        let brought = |flow: &OpenFlow| match &flow.goal {
            FlowGoal::Known { phi_values, .. } => phi_values[position],
            FlowGoal::OneOf(_) => unreachable!("every goal here is known"),
        };
        let values: Args = flows.iter().map(brought).collect();
        if values.iter().all(|&value| value == values[0]) {
            merged.push(values[0]);
        } else {
            let Inst { ty, origin, .. } = editor.body[phi];
            let sources = flows.iter().map(|flow| flow.block).collect();
            let new_phi = editor.body.create(Op::Phi(sources), ty, values, origin);
            merged.push(editor.append(block, new_phi));
        }
    }
    merged
}
