//! Steps in which an invocation spins on an atomic: locks and flags.

use super::context::{Barriers, Context, Exits, Uniformity};
use super::control::MAX_REPEATS;
use super::syntax::{Array, Expression, HASH, Id, LOCKS, Statement, THREAD};
use super::{Feature, Generator, Step, allowed, mix};
use crate::generate::bytes::Choose;

/// The longest chain of threads in which each waits for the next.
const CHAIN: u32 = 4;

impl<'a> Generator<'a> {
    pub(super) fn spinning_steps(&self, context: &Context) -> Vec<Step<'a>> {
        // A thread that has ended would never set its flag.
        let is_block_whole = context.barriers == Barriers::InStep && context.exits == Exits::None;
        let is_warp_whole = self.whole_width(context).is_some_and(|width| width >= CHAIN);
        let steps: [(bool, Step); 3] = [
            (self.has(Feature::Locks) && context.repeats < MAX_REPEATS, Self::lock),
            (self.has(Feature::Flags) && is_block_whole, Self::flags_in_block),
            (self.has(Feature::Flags) && is_warp_whole, Self::flags_in_warp),
        ];
        allowed(steps)
    }

    /// Adds to a total with a plain load and store. The sum is the same in any order, and only the host reads it.
    fn lock(&mut self, context: &mut Context) -> Vec<Statement> {
        let threads = self.kernel.threads();
        // Each kind of memory has its own half of the totals, so that a total has one lock.
        let is_shared = self.choices.one_in(2);
        let choice = self.choices.one_of(&[0.into(), Expression::Id(Id::Warp), THREAD]);
        let lock = choice % (LOCKS / 2) + u32::from(is_shared) * (LOCKS / 2);
        let total = lock.clone() + threads;
        let body =
            vec![Statement::Store { array: Array::Out, index: total.clone(), value: Array::Out.at(total) + HASH }];
        let array = if is_shared { Array::Locks } else { Array::Out };
        let index = if is_shared { lock } else { lock + (threads + LOCKS) };
        self.arrays.push(array);
        let locked = Statement::Locked { array, index, is_inside_loop: self.choices.one_in(2), body };
        // Each holder may cost the whole block a trip of a loop.
        if context.repeats == 1 && threads <= 64 && self.choices.one_in(2) {
            return vec![locked];
        }
        vec![Statement::when(self.rare_condition(context, Uniformity::Divergent), vec![locked])]
    }

    fn flags_in_block(&mut self, _: &mut Context) -> Vec<Statement> {
        let stride = self.choices.one_of(&[1, 3, 16, 32]).min(self.kernel.threads() / 2);
        self.flags(Statement::Barrier, stride)
    }

    fn flags_in_warp(&mut self, context: &mut Context) -> Vec<Statement> {
        let (Some(mask), Some(width)) = (context.mask, self.whole_width(context)) else {
            unreachable!("this step is chosen only where no lane is missing")
        };
        let stride = self.choices.one_of(&[1, width / CHAIN]);
        self.flags(Statement::SyncWarp(mask), stride)
    }

    /// Values pass along chains of threads that are `stride` apart, upward or downward.
    fn flags(&mut self, meeting: Statement, stride: u32) -> Vec<Statement> {
        let link = THREAD / stride % CHAIN;
        let is_downward = self.choices.one_in(2);
        let source = if is_downward { THREAD + stride } else { THREAD - stride };
        let has_source = source.clone().less(self.kernel.threads());
        let receive = vec![Statement::Await(source.clone()), mix(Array::Slots.at(source))];
        let send = vec![Statement::store_own(Array::Slots, HASH), Statement::Signal];
        let is_first = link.clone().equals(if is_downward { CHAIN - 1 } else { 0 });
        let passing = match self.choices.below(3) {
            0 => [send, vec![Statement::when(!is_first & has_source, receive)]].concat(),
            1 => [vec![Statement::when(!is_first & has_source, receive)], send].concat(),
            _ => {
                let condition = (link % 2).equals(u32::from(!is_downward)) & has_source;
                vec![Statement::If { condition, then: receive, otherwise: send }]
            }
        };
        [vec![Statement::store_own(Array::Flags, 0), meeting.clone()], passing, vec![meeting]].concat()
    }
}
