//! Steps that meet at warp operations, and the branches and loops that give them partial masks.

use super::context::{Context, Exits, Uniformity};
use super::control::MAX_REPEATS;
use super::syntax::{Dialect, Expression, HASH, LANE, Mask, Shuffle, Statement, THREAD, WarpOperation};
use super::workgroups::exchange;
use super::{Feature, Generator, Step, allowed, mix};
use crate::generate::bytes::Choose;

/// Each is the same in both halves of a wavefront of 64.
const CONSTANT_MASKS: [u32; 6] = [0x0000_ffff, 0xffff_0000, 0x5555_5555, 0x0ff0_0ff0, 0x8000_0001, 0x7fff_fffe];

impl<'a> Generator<'a> {
    pub(super) fn warp_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let steps: [Step; 5] = [Self::vote, Self::vote, Self::shuffle, Self::shuffle, Self::exchange_in_warp];
        if context.mask.is_some() { steps.to_vec() } else { Vec::new() }
    }

    pub(super) fn masking_steps(&self, context: &Context) -> Vec<Step<'a>> {
        let can_narrow = self.has(Feature::PartialMasks) && context.mask.is_some();
        let is_full = can_narrow && context.mask == Some(Mask::Full);
        let steps: [(bool, Step); 4] = [
            (is_full, Self::constant_masks),
            // Where operations take no mask, a tile is no different from its warp.
            (is_full && !self.has(Feature::Lockstep), Self::tiles),
            (can_narrow, Self::masked_branch),
            (can_narrow && context.repeats <= MAX_REPEATS, Self::masked_loop),
        ];
        allowed(steps)
    }

    /// The size of the aligned runs of lanes in the context's mask, if each run is known to have all its lanes or none.
    pub(super) fn whole_width(&self, context: &Context) -> Option<u32> {
        let width = match context.mask? {
            Mask::Full => self.kernel.warp_size,
            Mask::Tile(width) => width,
            Mask::Constant(_) | Mask::Computed(_) => return None,
        };
        let width = width.min(1 << self.kernel.threads().trailing_zeros());
        (context.exits != Exits::Any && width > 1).then_some(width)
    }

    /// A vote, a match or a reduction.
    fn vote(&mut self, context: &mut Context) -> Vec<Statement> {
        use WarpOperation::*;
        let operations: &[WarpOperation] = match (self.kernel.dialect, self.has(Feature::Lockstep)) {
            (Dialect::Hip, _) => &[Ballot, All, Any, Active, First],
            (_, true) => &[Ballot, Any, Sum, Active, Active],
            (_, false) => &[Ballot, Ballot, All, Any, Match, Sum, Minimum, Xor],
        };
        let operation = self.choices.one_of(operations);
        let operand = match operation {
            Ballot => self.condition(context, Uniformity::Divergent),
            All => !self.very_rare_condition(16),
            Any => self.very_rare_condition(16),
            Match => HASH % 5,
            Sum | Minimum | Xor | Active | First => HASH,
        };
        let result = self.word();
        context.variables.push((result, if operation == Match { Uniformity::Divergent } else { Uniformity::Warp }));
        vec![Statement::Warp { result, operation, mask: mask_of(context), operand }, mix(result)]
    }

    fn shuffle(&mut self, context: &mut Context) -> Vec<Statement> {
        let shuffle = self.choices.one_of(&[Shuffle::Xor, Shuffle::Index, Shuffle::Up, Shuffle::Down]);
        let mask = mask_of(context);
        let result = self.word();
        let mut statements = Vec::new();
        let mut width = self.kernel.warp_size;
        let amount = if let Some(whole) = self.whole_width(context) {
            width = if whole > 2 && self.choices.one_in(4) { whole / 2 } else { whole };
            let distance = 1 + self.below(width - 1);
            if shuffle == Shuffle::Index && self.choices.one_in(2) { HASH % width } else { self.number(distance) }
        } else {
            self.amount_to_present_lane(mask, shuffle, &mut statements)
        };
        statements.extend([Statement::Shuffle { result, shuffle, mask, operand: HASH, amount, width }, mix(result)]);
        statements
    }

    /// An operand for `shuffle` that names a lane which a ballot shows to be there, or else the invocation's own.
    fn amount_to_present_lane(&mut self, mask: Mask, shuffle: Shuffle, statements: &mut Vec<Statement>) -> Expression {
        let result = self.lanes();
        statements.push(Statement::Ballot { result, mask, condition: 1.into() });
        let distance = self.choices.one_of(&[1, 2, 3, 4, 8, 16]);
        let source = match shuffle {
            Shuffle::Index | Shuffle::Xor => LANE ^ distance,
            Shuffle::Up => LANE - distance,
            Shuffle::Down => LANE + distance,
        };
        let amount = Mask::Computed(result).holds(source) * distance;
        if shuffle == Shuffle::Index { LANE ^ amount } else { amount }
    }

    fn exchange_in_warp(&mut self, context: &mut Context) -> Vec<Statement> {
        let mask = mask_of(context);
        let mut statements = Vec::new();
        let distance = match self.whole_width(context) {
            Some(width) => (1 + self.below(width - 1)).into(),
            None => self.amount_to_present_lane(mask, Shuffle::Xor, &mut statements),
        };
        statements.extend(exchange(Statement::SyncWarp(mask), THREAD ^ distance));
        statements
    }

    /// A meeting, and at times another step.
    fn masked_steps(&mut self, context: &mut Context) -> Vec<Statement> {
        let mut statements = self.meeting(context);
        if self.choices.one_in(2) {
            statements.extend(self.step(context));
        }
        statements
    }

    fn constant_masks(&mut self, context: &mut Context) -> Vec<Statement> {
        let half = self.choices.one_of(&CONSTANT_MASKS);
        let halves = if self.kernel.warp_size == 64 { 1 << 32 | 1 } else { 1 };
        let mask = Mask::Constant(u64::from(half) * halves);
        let rest = Mask::Constant(u64::from(!half) * halves);
        let then = self.masked_steps(&mut context.narrowed(mask));
        let otherwise =
            if self.choices.one_in(2) { self.masked_steps(&mut context.narrowed(rest)) } else { Vec::new() };
        vec![Statement::If { condition: mask.holds(LANE), then, otherwise }]
    }

    /// Each tile of a warp goes its own way.
    fn tiles(&mut self, context: &mut Context) -> Vec<Statement> {
        let width = self.choices.one_of(&[16, 8, 4]);
        let tile = self.word();
        let mut inner = context.narrowed(Mask::Tile(width));
        inner.variables.push((tile, Uniformity::Warp));
        let condition = (Expression::from(tile) % 4).less(2 + self.below(3));
        vec![Statement::Let(tile, THREAD / width), Statement::when(condition, self.masked_steps(&mut inner))]
    }

    fn masked_branch(&mut self, context: &mut Context) -> Vec<Statement> {
        let flag = self.word();
        let mut statements = vec![Statement::Let(flag, self.condition(context, Uniformity::Divergent))];
        let mut arm = |generator: &mut Self, condition| {
            let result = generator.lanes();
            statements.push(Statement::Ballot { result, mask: mask_of(context), condition });
            let mut inner = context.narrowed(Mask::Computed(result));
            inner.variables.push((result, Uniformity::Warp));
            generator.masked_steps(&mut inner)
        };
        let then = arm(self, flag.into());
        let otherwise = if self.choices.one_in(2) { arm(self, !Expression::from(flag)) } else { Vec::new() };
        statements.push(Statement::If { condition: flag.into(), then, otherwise });
        statements
    }

    /// Lanes drop out of the loop, and a ballot in each trip finds those that stay.
    fn masked_loop(&mut self, context: &mut Context) -> Vec<Statement> {
        let most = 2 + self.below(2);
        let trips = self.word();
        let counter = self.word();
        let result = self.lanes();
        let bound = Statement::Let(trips, self.trips(context, Uniformity::Divergent, most));
        let mask = Mask::Computed(result);
        let mut inner = context.narrowed(mask).repeated(most, counter, Uniformity::Warp);
        inner.variables.push((result, Uniformity::Warp));
        let mut body = self.masked_steps(&mut inner);
        body.push(Statement::Ballot { result, mask, condition: (Expression::from(counter) + 1).less(trips) });
        vec![
            bound,
            Statement::Ballot { result, mask: mask_of(context), condition: trips.into() },
            Statement::Loop { counter, trips: trips.into(), tests_first: true, body },
        ]
    }
}

fn mask_of(context: &Context) -> Mask {
    context.mask.expect("a warp's step is chosen only where there is a mask")
}
