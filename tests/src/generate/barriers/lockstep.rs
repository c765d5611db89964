//! Steps in which a warp shares volatile memory with no barrier.

use super::context::{Barriers, Context, Exits};
use super::control::MAX_REPEATS;
use super::syntax::{Array, Expression, HASH, LANE, Mask, Statement, THREAD, Variable};
use super::{Feature, Generator, Step, allowed, mix};

impl<'a> Generator<'a> {
    pub(super) fn lockstep_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let is_allowed = self.has(Feature::Lockstep) && context.exits != Exits::Any && context.repeats <= MAX_REPEATS;
        let is_in_step = context.barriers == Barriers::InStep;
        let steps: [(bool, Step); 2] = [
            (is_allowed && is_in_step, Self::last_warp_reduction),
            (is_allowed && (is_in_step || context.mask == Some(Mask::Full)), Self::warp_scan),
        ];
        allowed(steps)
    }

    /// The end of a tree reduction, which the first warp does alone.
    fn last_warp_reduction(&mut self, _: &mut Context) -> Vec<Statement> {
        self.arrays.push(Array::Slots);
        let lanes = self.kernel.warp_size.min(1 << (self.kernel.threads().ilog2() - 1));
        let mask = Mask::Constant(u64::MAX >> (64 - lanes));
        let counter = self.word();
        let add =
            Statement::Lockstep { mask, condition: 1.into(), source: THREAD + (Expression::from(lanes) >> counter) };
        vec![
            Statement::store_own(Array::Slots, HASH),
            Statement::Barrier,
            Statement::when(THREAD.less(lanes), self.rounds(counter, lanes.ilog2() + 1, add)),
            Statement::Barrier,
        ]
    }

    /// The meetings at its ends keep the optimiser from copying a volatile access into an earlier or later branch.
    fn warp_scan(&mut self, context: &mut Context) -> Vec<Statement> {
        let meeting =
            if context.barriers == Barriers::InStep { Statement::Barrier } else { Statement::SyncWarp(Mask::Full) };
        let counter = self.word();
        let distance = Expression::from(1) << counter;
        let add = Statement::Lockstep {
            mask: Mask::Full,
            condition: !LANE.less(distance.clone()),
            source: THREAD - distance,
        };
        let rounds = self.rounds(counter, self.kernel.warp_size.ilog2(), add);
        [vec![Statement::store_own(Array::Slots, HASH), meeting.clone()], rounds, vec![meeting]].concat()
    }

    fn rounds(&mut self, counter: Variable, count: u32, add: Statement) -> Vec<Statement> {
        let trips = self.number(count);
        vec![Statement::Loop { counter, trips, tests_first: true, body: vec![add] }, mix(Array::Slots.at(THREAD))]
    }
}
