//! Branches, loops, calls and exits around meetings.

use super::context::{Barriers, Context, Exits, Uniformity};
use super::syntax::{Dialect, Ending, Expression, Helper, Mask, Statement};
use super::{Feature, Generator, Step, allowed, record};
use crate::generate::bytes::Choose;

/// No loop goes inside others that may together make more trips than this.
pub const MAX_REPEATS: u32 = 4;

impl<'a> Generator<'a> {
    pub(super) fn control_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let can_meet = context.barriers != Barriers::Forbidden || context.mask.is_some();
        let can_loop = context.repeats <= MAX_REPEATS;
        let can_copy = can_meet && self.has(Feature::Copies);
        let steps: [(bool, Step); 8] = [
            (true, Self::branch),
            (can_loop, Self::repeat),
            (can_loop && can_meet, Self::repeat),
            (self.has(Feature::Helpers), Self::call),
            (can_meet && self.has(Feature::Threading), Self::threadable),
            (can_copy, Self::both_arms),
            (can_copy, Self::both_arms),
            (can_copy && can_loop, Self::two_loops),
        ];
        allowed(steps)
    }

    pub(super) fn exit_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let can_exit = match context.exits {
            Exits::None => false,
            Exits::WholeWarps => context.mask == Some(Mask::Full),
            Exits::Any => true,
        };
        let can_exit = can_exit && !self.endings(context).is_empty();
        let steps: [(bool, Step); 2] = [(can_exit, Self::exit), (can_exit && context.depth == 0, Self::exit)];
        allowed(steps)
    }

    /// Where barriers are out of step, only a condition that is not uniform adds anything.
    fn uniformity_of_control(&mut self, context: &Context) -> Uniformity {
        match (context.barriers, context.mask) {
            (Barriers::OutOfStep, Some(_)) => Uniformity::Warp,
            (Barriers::OutOfStep, None) => Uniformity::Divergent,
            _ => self.uniformity(context),
        }
    }

    fn branch(&mut self, context: &mut Context) -> Vec<Statement> {
        let uniformity = self.uniformity_of_control(context);
        let condition = self.condition(context, uniformity);
        let then = self.steps(&mut context.under(uniformity));
        let otherwise = if self.choices.one_in(2) { self.steps(&mut context.under(uniformity)) } else { Vec::new() };
        vec![Statement::If { condition, then, otherwise }]
    }

    fn repeat(&mut self, context: &mut Context) -> Vec<Statement> {
        let uniformity = self.uniformity_of_control(context);
        let most = 2 + self.below(3);
        let trips = self.word();
        let counter = self.word();
        let bound = Statement::Let(trips, self.trips(context, uniformity, most));
        let mut inner = context.under(uniformity).repeated(most, counter, uniformity);
        let mut body = if self.choices.one_in(3) { self.inner_loop(&inner) } else { Vec::new() };
        body.extend(self.steps(&mut inner));
        if self.choices.one_in(3) {
            let jump = self.choices.one_of(&[Statement::Break, Statement::Continue]);
            body.push(Statement::when(self.rare_condition(&inner, uniformity), vec![jump]));
            body.extend(self.step(&mut inner));
        }
        vec![bound, Statement::Loop { counter, trips: trips.into(), tests_first: self.tests_first(), body }]
    }

    /// LLVM may merge a loop that has no test ahead of it into the outer one. Nothing then says where lanes rejoin.
    fn tests_first(&mut self) -> bool {
        self.has(Feature::Lockstep) || !self.choices.one_in(2)
    }

    /// A loop that is not uniform, to stand first in another so that LLVM merges the two.
    fn inner_loop(&mut self, context: &Context) -> Vec<Statement> {
        let uniformity = self.uniformity(context).max(Uniformity::Warp);
        let trips = self.word();
        let counter = self.word();
        let bound = Statement::Let(trips, self.trips(context, uniformity, 2) + u32::from(!self.has(Feature::Lockstep)));
        let body = self.meeting(&mut context.under(uniformity).repeated(3, counter, uniformity));
        vec![bound, Statement::Loop { counter, trips: trips.into(), tests_first: self.tests_first(), body }]
    }

    /// A meeting, if the context allows any.
    pub(super) fn meeting(&mut self, context: &mut Context) -> Vec<Statement> {
        let meetings = self.meetings(context);
        self.choices.any_of(&meetings).unwrap_or(Self::compute)(self, context)
    }

    fn call(&mut self, context: &mut Context) -> Vec<Statement> {
        let parameters = context.variables.iter().map(|&(variable, _)| variable).collect();
        let body = self.steps(&mut Context { is_in_helper: true, ..context.under(Uniformity::Block) });
        let is_noinline = self.choices.one_in(2);
        let call = self.add_helper(Helper { parameters, is_noinline, body });
        if context.repeats == 1 && self.choices.one_in(3) { vec![call.clone(), call] } else { vec![call] }
    }

    fn threadable(&mut self, context: &mut Context) -> Vec<Statement> {
        let flag = self.word();
        let mut statements = vec![Statement::Let(flag, self.condition(context, Uniformity::Divergent))];
        let test = |generator: &mut Self, context: &mut Context| {
            let condition = if generator.choices.one_in(4) { !Expression::from(flag) } else { flag.into() };
            Statement::when(condition, [generator.compute(context), vec![record()]].concat())
        };
        statements.push(test(self, context));
        statements.extend(self.meeting(context));
        statements.push(test(self, context));
        statements
    }

    /// Lanes that count on lockstep stay in one copy.
    fn uniformity_of_copies(&mut self) -> Uniformity {
        if self.has(Feature::Lockstep) || self.choices.one_in(4) { Uniformity::Warp } else { Uniformity::Divergent }
    }

    /// Two sequences that have the same meetings, and compute different values.
    fn copies(&mut self, mut context: Context) -> [Vec<Statement>; 2] {
        let mut copies = [Vec::new(), Vec::new()];
        for round in 0..1 + self.choices.below(2) {
            copies[round].extend(self.compute(&mut context));
            let is_nested = self.choices.one_in(2);
            let shared = if is_nested { self.step(&mut context) } else { self.meeting(&mut context) };
            for copy in &mut copies {
                copy.extend(shared.clone());
            }
        }
        copies[1].extend(self.compute(&mut context));
        copies
    }

    fn both_arms(&mut self, context: &mut Context) -> Vec<Statement> {
        let uniformity = self.uniformity_of_copies();
        let condition = self.condition(context, uniformity);
        let [then, otherwise] = self.copies(context.under(Uniformity::Block));
        vec![Statement::If { condition, then, otherwise }]
    }

    /// Each invocation makes some of its trips in one loop, and the rest in another.
    fn two_loops(&mut self, context: &mut Context) -> Vec<Statement> {
        let uniformity = self.uniformity_of_copies();
        let total = 2 + self.below(2);
        let share = self.word();
        let counter = self.word();
        let bound = Statement::Let(share, self.trips(context, uniformity, total));
        let [first, second] =
            self.copies(context.under(Uniformity::Block).repeated(total, counter, Uniformity::Divergent));
        vec![
            bound,
            Statement::Loop { counter, trips: share.into(), tests_first: true, body: first },
            Statement::Loop { counter, trips: Expression::from(total) - share, tests_first: true, body: second },
        ]
    }

    fn endings(&self, context: &Context) -> Vec<Ending> {
        let dialect = self.kernel.dialect;
        allowed([
            (self.has(Feature::Returns) && !context.is_in_helper, Ending::Return),
            (self.has(Feature::Returns) && !context.is_in_helper, Ending::Return),
            (self.has(Feature::Returns) && dialect == Dialect::Cuda, Ending::Exit),
            (self.has(Feature::Traps), Ending::Trap),
            (self.has(Feature::Traps) && matches!(dialect, Dialect::Plain | Dialect::Cuda), Ending::Panic),
        ])
    }

    fn exit(&mut self, context: &mut Context) -> Vec<Statement> {
        let uniformity = if context.exits == Exits::WholeWarps { Uniformity::Warp } else { Uniformity::Divergent };
        let condition = self.rare_condition(context, uniformity);
        let endings = self.endings(context);
        vec![Statement::when(condition, vec![record(), Statement::End(self.choices.one_of(&endings))])]
    }
}
