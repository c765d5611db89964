//! Values, conditions and trip counts, each of a given uniformity.

use super::Generator;
use super::context::{Context, Uniformity};
use super::syntax::{Array, Expression, HASH, Id, LANE, THREAD, Variable};
use crate::generate::bytes::Choose;

impl Generator<'_> {
    /// A number from 1 to 64, which the optimiser may not know.
    pub(super) fn number(&mut self, number: u32) -> Expression {
        if self.choices.one_in(2) { Array::In.at(number - 1) } else { number.into() }
    }

    /// A value that is no less uniform than `uniformity`.
    fn operand(&mut self, context: &Context, uniformity: Uniformity) -> Expression {
        let mut operands = match uniformity {
            Uniformity::Block => vec![Array::In.at(self.below(8)), Expression::Id(Id::Block)],
            Uniformity::Warp => vec![Expression::Id(Id::Warp), Expression::Id(Id::Warp) + Expression::Id(Id::Block)],
            Uniformity::Divergent => vec![THREAD, HASH, HASH >> 8, THREAD / 3],
        };
        let words = context.variables.iter().filter(|(variable, _)| matches!(variable, Variable::Word(_)));
        for &(variable, own) in words {
            if own == uniformity {
                operands.push(variable.into());
            } else if own < uniformity {
                operands.push(operands[0].clone() + variable);
            }
        }
        self.choices.one_of(&operands)
    }

    pub(super) fn value(&mut self, context: &Context) -> Expression {
        self.operand(context, Uniformity::Divergent) * (1 + self.below(9)) + self.below(200)
    }

    /// Warps are a level of their own only where the context has them.
    pub(super) fn uniformity(&mut self, context: &Context) -> Uniformity {
        match self.choices.below(4) {
            0 | 1 => Uniformity::Block,
            2 if context.mask.is_some() => Uniformity::Warp,
            _ if context.mask.is_some() && self.choices.one_in(2) => Uniformity::Warp,
            _ => Uniformity::Divergent,
        }
    }

    pub(super) fn condition(&mut self, context: &Context, uniformity: Uniformity) -> Expression {
        match self.choices.below(5) {
            3 if uniformity == Uniformity::Divergent => THREAD.less(1 + self.below(self.kernel.threads())),
            4 if uniformity == Uniformity::Divergent => LANE.less(1 + self.below(self.kernel.warp_size - 1)),
            0 | 3 => self.operand(context, uniformity) & 1,
            _ => ((self.operand(context, uniformity) + self.below(3)) % 3).less(2),
        }
    }

    /// A condition that holds for a minority.
    pub(super) fn rare_condition(&mut self, context: &Context, uniformity: Uniformity) -> Expression {
        let threads = self.kernel.threads();
        if uniformity == Uniformity::Divergent && self.choices.one_in(3) {
            return !THREAD.less(threads - 1 - self.below(threads / 2));
        }
        let period = 3 + self.below(4);
        (self.operand(context, uniformity) % period).equals(self.below(period))
    }

    /// Holds for none of `count` invocations about as often as for some, so that a vote can go either way.
    pub(super) fn very_rare_condition(&mut self, count: u32) -> Expression {
        (HASH % (count + count / 2)).equals(self.below(count))
    }

    /// A number from 0 to `most`.
    pub(super) fn trips(&mut self, context: &Context, uniformity: Uniformity, most: u32) -> Expression {
        if uniformity == Uniformity::Block && !self.choices.one_in(4) {
            return self.number(most);
        }
        (self.operand(context, uniformity) + self.below(most + 1)) % (most + 1)
    }

    /// Another thread of the block.
    pub(super) fn partner(&mut self) -> Expression {
        let threads = self.kernel.threads();
        match self.choices.below(4) {
            0 => Expression::from(threads - 1) - THREAD,
            1 => (THREAD + (1 + self.below(threads - 1))) % threads,
            2 => HASH % threads,
            _ => self.below(threads).into(),
        }
    }
}
