//! Control on its way through the new blocks to a block of the input, which is its *goal*.
//!
//! Flows meet at the merge block of a construct. If they have one goal, phis merge the values that they bring to it.
//! If not, each stores its goal and those values in variables, and a guard later tests the goal and loads them.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::edit::edges::retarget;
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
    Known {
        block: BlockId,
        phi_values: Args,
    },
    /// One of these. Which one, and the values of its phis, are in `GoalVariables`.
    Stored(FxHashSet<BlockId>),
}

impl OpenFlow {
    pub fn known_goal(&self) -> Option<BlockId> {
        match self.goal {
            FlowGoal::Known { block, .. } => Some(block),
            FlowGoal::Stored(_) => None,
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

/// The variables in which a flow keeps its goal. They are made when first needed.
#[derive(Default)]
pub struct GoalVariables {
    /// It holds the number of the goal's block.
    goal: Option<Value>,
    of_phis: FxHashMap<InstId, Value>,
}

impl GoalVariables {
    /// Leads flows to a new block.
    pub fn join(&mut self, editor: &mut Editor, flows: Vec<OpenFlow>) -> Join {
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
            Some(_) => FlowGoal::Stored(self.store_goals(editor, flows)),
        };
        Join { block, onward: Some(OpenFlow { block, exit: Exit::Open, goal }) }
    }

    /// Has each flow store its goal, unless it has already. Gives all their goals.
    fn store_goals(&mut self, editor: &mut Editor, flows: Vec<OpenFlow>) -> FxHashSet<BlockId> {
        let mut goals = FxHashSet::default();
        for flow in flows {
            match flow.goal {
                FlowGoal::Known { block: goal, phi_values } => {
                    self.store(editor, flow.block, goal, phi_values);
                    goals.insert(goal);
                }
                FlowGoal::Stored(mut more) => {
                    // To add the smaller set to the larger keeps a long chain of joins from being quadratic.
                    if more.len() > goals.len() {
                        std::mem::swap(&mut goals, &mut more);
                    }
                    goals.extend(more);
                }
            }
        }
        goals
    }

    fn store(&mut self, editor: &mut Editor, block: BlockId, goal: BlockId, phi_values: Args) {
        let goal_variable = *self.goal.get_or_insert_with(|| editor.new_variable(TypeId::I32));
        for (phi, value) in editor.phis(goal).into_iter().zip(phi_values) {
            let variable = *self.of_phis.entry(phi).or_insert_with(|| editor.new_variable(editor.body[phi].ty));
            editor.store(block, variable, value);
        }
        let number = editor.module.u32(goal.as_u32());
        editor.store(block, goal_variable, number);
    }

    /// Loads, in `block`, the values that were stored for the phis of `goal`.
    pub fn load_phi_values(&self, editor: &mut Editor, block: BlockId, goal: BlockId) -> Args {
        editor.phis(goal).into_iter().map(|phi| editor.load(block, self.of_phis[&phi])).collect()
    }

    /// Ends `block` with a branch, to the first of `targets` if the stored goal is `goal`.
    pub fn branch_on(&self, editor: &mut Editor, block: BlockId, goal: BlockId, targets: [BlockId; 2]) {
        let stored = editor.load(block, self.goal.expect("a goal was stored"));
        let number = editor.module.u32(goal.as_u32());
        let is_goal = editor.emit(block, Op::ICmp(IntPredicate::Eq), TypeId::BOOL, &[stored, number]);
        editor.emit(block, Op::Branch(targets), TypeId::VOID, &[is_goal]);
    }
}

/// For each phi of their common goal, the one value that the flows bring, or else a new phi in `block`.
fn merge_phi_values(editor: &mut Editor, block: BlockId, flows: &[OpenFlow], goal: BlockId) -> Args {
    let mut merged = Args::new();
    for (position, phi) in editor.phis(goal).into_iter().enumerate() {
        let brought = |flow: &OpenFlow| match &flow.goal {
            FlowGoal::Known { phi_values, .. } => phi_values[position],
            FlowGoal::Stored(_) => unreachable!("every goal here is known"),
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
