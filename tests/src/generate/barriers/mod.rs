//! Kernels of many invocations, which meet at barriers, warp operations, locks and flags.
//!
//! Each is deterministic and free of races and deadlocks by construction: a `Context` says which invocations come
//! to a statement, and only the meetings that are safe there are chosen. Every value is mixed into the output.

mod context;
mod control;
mod expressions;
mod lockstep;
mod source;
mod spinning;
pub mod syntax;
mod warps;
mod workgroups;

use arbitrary::Unstructured;
use clap::ValueEnum;
use context::{Barriers, Context, Exits};
use syntax::{Array, Dialect, Expression, HASH, Helper, Id, Kernel, Mask, Statement, THREAD, Variable};

use super::bytes::Choose;

/// Each kernel uses a random subset of these, so that no feature always hides another's faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Feature {
    Helpers,
    /// One condition before and after a meeting, which tempts LLVM to copy the meeting
    Threading,
    /// The same meetings in both arms of a divergent branch, or in two loops that share out the trips
    Copies,
    /// Invocations pass different numbers of barriers
    OutOfStep,
    Returns,
    Traps,
    /// Barriers that count or reduce
    Collectives,
    NamedBarriers,
    Warps,
    /// Constant masks, tiles, and masks from ballots
    PartialMasks,
    /// Volatile shared memory, the active mask, and all of HIP's warp operations
    Lockstep,
    Locks,
    Flags,
}

const BLOCKS: [&[u32]; 21] = [
    &[16],
    &[13],
    &[4, 4],
    &[32],
    &[64],
    &[64],
    &[96],
    &[128],
    &[7],
    &[33],
    &[48],
    &[80],
    &[8, 8],
    &[16, 6],
    &[32, 2],
    &[12, 5],
    &[1, 40],
    &[64, 2],
    &[4, 8, 2],
    &[5, 3, 3],
    &[2, 2, 24],
];
const MAX_DEPTH: u32 = 3;

/// Generates a kernel that has none of the features in `without`. Fewer bytes, or more zeroes, give a smaller one.
pub fn kernel(bytes: &[u8], dialect: Dialect, without: &[Feature]) -> Kernel {
    let mut choices = Unstructured::new(bytes);
    let features = choose_features(&mut choices, dialect, without);
    let block = choices.one_of(&BLOCKS).to_vec();
    let mut grid = vec![1; block.len()];
    for _ in 0..choices.below(3) {
        grid[choices.below(block.len())] += 1;
    }
    let kernel = Kernel {
        dialect,
        block,
        grid,
        warp_size: if dialect == Dialect::Hip && choices.one_in(3) { 64 } else { 32 },
        needs_convergence: dialect == Dialect::Opencl || features.contains(&Feature::Lockstep),
        helpers: Vec::new(),
        body: Vec::new(),
    };
    let mut generator =
        Generator { choices, features, kernel, budget: 0, variables: 0, named_barriers: 0, arrays: Vec::new() };
    let body = generator.body();
    Kernel { body, ..generator.kernel }
}

fn choose_features(choices: &mut Unstructured, dialect: Dialect, without: &[Feature]) -> Vec<Feature> {
    use Feature::*;
    let lacking: &[Feature] = match dialect {
        Dialect::Plain => &[Collectives, NamedBarriers, Warps, PartialMasks, Lockstep],
        Dialect::Cuda => &[],
        Dialect::Hip => &[NamedBarriers],
        Dialect::Opencl => &[Copies, OutOfStep, Returns, NamedBarriers, Warps, PartialMasks, Lockstep, Locks, Flags],
    };
    let is_chosen = |feature: &Feature| match feature {
        // It rules out much else, and CUDA has warps without it.
        Lockstep if dialect == Dialect::Cuda => choices.one_in(4),
        Warps | PartialMasks => !choices.one_in(6),
        _ => choices.below(5) >= 2,
    };
    let mut features: Vec<_> = Feature::value_variants().iter().copied().filter(is_chosen).collect();
    features.retain(|feature| !lacking.contains(feature) && !without.contains(feature));
    if features.contains(&Lockstep) {
        // Nothing promises that a warp is together again after its lanes have spun.
        features.retain(|feature| ![Locks, Flags].contains(feature));
    } else if dialect == Dialect::Hip {
        features.retain(|&feature| feature != Warps);
    }
    features
}

struct Generator<'a> {
    choices: Unstructured<'a>,
    features: Vec<Feature>,
    kernel: Kernel,
    /// How many more steps the kernel may have.
    budget: usize,
    variables: usize,
    named_barriers: u32,
    /// The shared arrays that need a value before the first step.
    arrays: Vec<Array>,
}

/// Makes a few statements that are safe as a whole, and may add variables to the context.
type Step<'a> = fn(&mut Generator<'a>, &mut Context) -> Vec<Statement>;

impl<'a> Generator<'a> {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.choices.below(bound as usize) as u32
    }

    fn word(&mut self) -> Variable {
        self.variables += 1;
        Variable::Word(self.variables)
    }

    fn lanes(&mut self) -> Variable {
        self.variables += 1;
        Variable::Lanes(self.variables)
    }

    fn body(&mut self) -> Vec<Statement> {
        let mut context = Context {
            barriers: Barriers::InStep,
            mask: self.has(Feature::Warps).then_some(Mask::Full),
            exits: Exits::None,
            variables: Vec::new(),
            depth: 0,
            repeats: 1,
            is_in_helper: false,
        };
        let mut steps = Vec::new();
        self.budget = 3 + self.choices.below(10);
        while self.budget > 0 && !self.choices.is_empty() {
            self.loosen(&mut context);
            steps.extend(self.step(&mut context));
        }
        if self.has(Feature::Returns) && context.barriers == Barriers::InStep && self.choices.one_in(6) {
            steps.extend(self.reduction_with_returns());
        }
        [self.prologue(), steps, vec![record()]].concat()
    }

    /// Gives up a guarantee for the rest of the kernel. Inside a loop, that would reach the statements before it too.
    fn loosen(&mut self, context: &mut Context) {
        if (self.has(Feature::Returns) || self.has(Feature::Traps)) && self.choices.one_in(2) {
            let keeps_warps = context.mask.is_some() && self.choices.one_in(3);
            context.exits = context.exits.max(if keeps_warps { Exits::WholeWarps } else { Exits::Any });
        }
        if self.has(Feature::OutOfStep) && self.choices.one_in(4) {
            context.barriers = Barriers::OutOfStep;
            if !self.has(Feature::Lockstep) && self.choices.one_in(2) {
                context.mask = None;
            }
        }
    }

    fn prologue(&self) -> Vec<Statement> {
        let seed = Array::In.at(THREAD % self.kernel.length(Array::In)) * 0x9e37_79b9 + Expression::Id(Id::Block);
        let mut statements = vec![Statement::Set(Variable::Hash, seed + THREAD)];
        if self.arrays.contains(&Array::Slots) {
            statements.push(Statement::store_own(Array::Slots, HASH));
        }
        if self.arrays.contains(&Array::Sides) {
            statements.push(Statement::store_own(Array::Sides, HASH));
            statements.push(Statement::Store {
                array: Array::Sides,
                index: THREAD + self.kernel.threads(),
                value: THREAD,
            });
        }
        if self.arrays.contains(&Array::Locks) {
            let is_owner = THREAD.less(self.kernel.length(Array::Locks));
            statements.push(Statement::when(is_owner, vec![Statement::store_own(Array::Locks, 0)]));
            statements.push(Statement::Barrier);
        }
        statements
    }

    /// One or two steps.
    fn steps(&mut self, context: &mut Context) -> Vec<Statement> {
        let mut statements = self.step(context);
        if self.budget > 0 && self.choices.one_in(2) {
            statements.extend(self.step(context));
        }
        statements
    }

    fn step(&mut self, context: &mut Context) -> Vec<Statement> {
        self.budget = self.budget.saturating_sub(1);
        let mut steps: Vec<Step> = vec![Self::compute];
        steps.extend(self.meetings(context));
        steps.extend(self.spinning_steps(context));
        steps.extend(self.exit_steps(context));
        if context.depth < MAX_DEPTH && self.budget > 0 {
            steps.extend(self.control_steps(context));
            steps.extend(self.masking_steps(context));
        }
        self.choices.one_of(&steps)(self, context)
    }

    fn meetings(&self, context: &Context) -> Vec<Step<'a>> {
        [self.workgroup_steps(context), self.warp_steps(context), self.lockstep_steps(context)].concat()
    }

    /// Work that involves no other invocation. A store keeps LLVM from turning a branch around it into a select.
    fn compute(&mut self, context: &mut Context) -> Vec<Statement> {
        let mut statements = vec![mix(self.value(context))];
        if self.choices.one_in(2) {
            statements.push(record());
        }
        statements
    }

    fn add_helper(&mut self, helper: Helper) -> Statement {
        self.kernel.helpers.push(helper);
        Statement::Call(self.kernel.helpers.len() - 1)
    }
}

/// Mixes a value into the hash. The shift brings high bits down to where conditions read.
fn mix(value: impl Into<Expression>) -> Statement {
    Statement::Set(Variable::Hash, (HASH ^ (HASH >> 15)) * 0x2c1b_3c6d + value)
}

/// Adds the hash to the invocation's output.
fn record() -> Statement {
    Statement::store_own(Array::Out, Array::Out.at(THREAD) + HASH)
}

/// The options whose conditions hold. One that is listed twice is twice as likely.
fn allowed<T>(options: impl IntoIterator<Item = (bool, T)>) -> Vec<T> {
    options.into_iter().filter_map(|(is_allowed, option)| is_allowed.then_some(option)).collect()
}
