//! Steps that meet at workgroup barriers: plain, counting and named.

use super::context::{Barriers, Context, Exits, Uniformity};
use super::syntax::{Array, Collective, Dialect, Ending, Expression, HASH, Statement, THREAD, Variable};
use super::{Feature, Generator, Step, allowed, mix, record};
use crate::generate::bytes::Choose;

/// PTX has sixteen, of which the first is that of `__syncthreads`.
const NAMED_BARRIERS: u32 = 15;
/// The most that one step takes: one for each warp of the largest block.
const NAMED_BARRIERS_OF_STEP: u32 = 4;

impl<'a> Generator<'a> {
    pub(super) fn workgroup_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let is_in_step = context.barriers == Barriers::InStep;
        // A named barrier counts whole warps, and PTX does not say how it counts one that has ended.
        let can_name = is_in_step
            && self.has(Feature::NamedBarriers)
            && context.exits == Exits::None
            && self.named_barriers + NAMED_BARRIERS_OF_STEP <= NAMED_BARRIERS;
        let steps: [(bool, Step); 11] = [
            (context.barriers != Barriers::Forbidden, Self::exchange_by_sides),
            (context.barriers == Barriers::OutOfStep, Self::exchange_by_sides),
            (context.barriers == Barriers::OutOfStep, Self::exchange_by_sides),
            (is_in_step, Self::exchange_by_slots),
            (is_in_step && context.repeats == 1, Self::prefix_sum),
            (is_in_step && self.has(Feature::Collectives), Self::collective),
            (is_in_step && self.has(Feature::Collectives) && self.kernel.dialect == Dialect::Opencl, Self::collective),
            (can_name && self.whole_warps() >= 1, Self::teams),
            (can_name && self.whole_warps() >= 1, Self::teams),
            (can_name && self.whole_warps() >= 2, Self::producers_and_consumers),
            (can_name && self.whole_warps() >= 2, Self::producers_and_consumers),
        ];
        allowed(steps)
    }

    fn whole_warps(&self) -> u32 {
        self.kernel.threads() / self.kernel.warp_size
    }

    /// Between two barriers, all invocations write one side and read the other, wherever in the code each of them is.
    fn exchange_by_sides(&mut self, _: &mut Context) -> Vec<Statement> {
        self.arrays.push(Array::Sides);
        let side = Expression::from(Variable::Side);
        let start = side.clone() * self.kernel.threads();
        vec![
            Statement::Store { array: Array::Sides, index: start.clone() + THREAD, value: HASH },
            Statement::Barrier,
            mix(Array::Sides.at(start + self.partner())),
            Statement::Set(Variable::Side, side ^ 1),
        ]
    }

    fn exchange_by_slots(&mut self, _: &mut Context) -> Vec<Statement> {
        self.arrays.push(Array::Slots);
        exchange(Statement::Barrier, self.partner())
    }

    /// Hillis and Steele's scan, which tests one condition on both sides of a barrier.
    fn prefix_sum(&mut self, _: &mut Context) -> Vec<Statement> {
        self.arrays.push(Array::Slots);
        let counter = self.word();
        let addend = self.word();
        let distance = Expression::from(1) << counter;
        let has_addend = !THREAD.less(distance.clone());
        let body = vec![
            Statement::Let(addend, 0.into()),
            Statement::when(has_addend.clone(), vec![Statement::Set(addend, Array::Slots.at(THREAD - distance))]),
            Statement::Barrier,
            Statement::when(has_addend, vec![Statement::store_own(Array::Slots, Array::Slots.at(THREAD) + addend)]),
            Statement::Barrier,
        ];
        let rounds = 2 + self.below(3);
        vec![
            Statement::store_own(Array::Slots, HASH),
            Statement::Barrier,
            Statement::Loop { counter, trips: self.number(rounds), tests_first: true, body },
            mix(Array::Slots.at(THREAD)),
        ]
    }

    /// A tree reduction, in each round of which half of the threads return.
    pub(super) fn reduction_with_returns(&mut self) -> Vec<Statement> {
        self.arrays.push(Array::Slots);
        let rounds = self.kernel.threads().ilog2();
        let counter = self.word();
        let half = Expression::from(1 << (rounds - 1)) >> counter;
        let leave = vec![Statement::store_own(Array::Slots, HASH), record(), Statement::End(Ending::Return)];
        let body = vec![
            Statement::when(!THREAD.less(half.clone()), leave),
            Statement::Barrier,
            mix(Array::Slots.at(THREAD + half)),
        ];
        vec![Statement::Loop { counter, trips: self.number(rounds), tests_first: true, body }]
    }

    fn collective(&mut self, context: &mut Context) -> Vec<Statement> {
        use Collective::*;
        let collectives: &[Collective] = match self.kernel.dialect {
            Dialect::Opencl => &[Sum, All, Any, Minimum, InclusiveSum, Broadcast],
            _ => &[Count, Count, All, Any],
        };
        let collective = self.choices.one_of(collectives);
        let operand = match collective {
            Count => self.condition(context, Uniformity::Divergent),
            All => !self.very_rare_condition(self.kernel.threads()),
            Any => self.very_rare_condition(self.kernel.threads()),
            Sum | Minimum | InclusiveSum | Broadcast => HASH,
        };
        let result = self.word();
        context
            .variables
            .push((result, if collective == InclusiveSum { Uniformity::Divergent } else { Uniformity::Block }));
        vec![Statement::Collective { result, collective, operand }, mix(result)]
    }

    /// Each step has its own ids, since a warp that takes no part in one goes straight on to the next.
    fn take_named_barriers(&mut self, count: u32) -> u32 {
        self.named_barriers += count;
        1 + self.named_barriers - count
    }

    /// Each team of warps exchanges values at a barrier of its own.
    fn teams(&mut self, _: &mut Context) -> Vec<Statement> {
        let warps = 1 + self.below(self.whole_warps().min(2));
        let count = warps * self.kernel.warp_size;
        let teams = self.whole_warps() / warps;
        let id = THREAD / count + self.take_named_barriers(teams);
        let partner = THREAD ^ (count - 1 - self.below(8));
        let body = exchange(Statement::NamedBarrier { id, count, waits: true }, partner);
        vec![Statement::when(THREAD.less(teams * count), body)]
    }

    /// One barrier says that the slots are full, and another that they are empty. Each side waits at only one.
    fn producers_and_consumers(&mut self, _: &mut Context) -> Vec<Statement> {
        let warps = 2 + self.below(self.whole_warps() - 1);
        let count = warps * self.kernel.warp_size;
        let producers = (1 + self.below(warps - 1)) * self.kernel.warp_size;
        let first_producer = self.choices.one_of(&[0, count - producers]);
        let full = self.take_named_barriers(2);
        let empty = full + 1;
        let barrier = |id: u32, waits| Statement::NamedBarrier { id: id.into(), count, waits };
        let produce =
            vec![Statement::store_own(Array::Slots, HASH), barrier(full, false), mix(1), barrier(empty, true)];
        let product = Array::Slots.at(HASH % producers + first_producer);
        let consume = vec![barrier(full, true), mix(product), barrier(empty, false)];
        let counter = self.word();
        let rounds = 1 + self.below(2);
        let trips = self.number(rounds);
        let repeat = |body| vec![Statement::Loop { counter, trips: trips.clone(), tests_first: true, body }];
        let condition = (THREAD - first_producer).less(producers);
        let roles = Statement::If { condition, then: repeat(produce), otherwise: repeat(consume) };
        vec![Statement::when(THREAD.less(count), vec![roles])]
    }
}

/// Reads the hash of `partner`, who must come to `meeting` too.
pub fn exchange(meeting: Statement, partner: Expression) -> Vec<Statement> {
    vec![Statement::store_own(Array::Slots, HASH), meeting.clone(), mix(Array::Slots.at(partner)), meeting]
}
