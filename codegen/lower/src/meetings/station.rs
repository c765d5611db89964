//! The place where a whole group comes together at the end of a segment, and the values that each brings there.

use spv_infer_ir::*;

use super::sites::{Sites, Wait};

/// A site whose meeting has moved to a station.
pub struct Stop {
    pub block: BlockId,
    pub meeting: Inst,
    pub wait: Wait,
    /// Whether it only marks the end of a round of a loop.
    pub ends_round: bool,
    /// A site that comes earlier in the zone is higher.
    pub height: u32,
    /// The instruction that held the meeting.
    id: InstId,
}

impl Stop {
    pub fn new(body: &Body, sites: &Sites, block: BlockId, height: u32) -> Self {
        let site = sites.at[block].expect("the block is a site");
        let meeting = body[site.inst].clone();
        Self { block, meeting, wait: site.wait, ends_round: site.ends_round, height, id: site.inst }
    }

    /// The instruction becomes a phi with one value in the next block, which is a copy of the station's result. So a
    /// later round does not overwrite it. A stand-in keeps the meeting's operands in use at the site.
    pub fn leave_result_in_landing(&self, b: &mut Builder) {
        let Inst { ty, origin, .. } = self.meeting;
        let stand_in = b.body.create(Op::Construct, TypeId::VOID, self.meeting.args.clone(), origin);
        b.body.blocks[self.block].insts[0] = stand_in;
        if ty != TypeId::VOID {
            let args = Args::from_slice(&[b.undef(ty)]);
            let op = Op::Phi([self.block].into());
            b.body[self.id] = Inst { op, ty, args, flags: Flags::NONE, origin, decorations: Default::default() };
            let landing = b.body.successors(self.block)[0];
            b.body.blocks[landing].insts.insert(0, self.id);
        }
    }

    fn in_block(&self, b: &mut Builder, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        if b.block == self.block { build(b) } else { b.before_terminator(self.block, build) }
    }

    pub fn set_result(&self, b: &mut Builder, result: Value) {
        if self.meeting.ty != TypeId::VOID {
            b.body[self.id].args[0] = result;
        }
    }
}

pub struct Station<'a> {
    /// In the order of their blocks on the row.
    pub stops: &'a [Stop],
    /// For each stop, whether the invocation waits there.
    pub predicates: Vec<Value>,
}

impl Station<'_> {
    /// For each invocation, what `at_stop` gives for the stop that it waits at, and otherwise `absent`. Each choice is
    /// made in its site's block, so that the operand is used where it was before.
    pub fn value(
        &self,
        b: &mut Builder,
        absent: Value,
        mut at_stop: impl FnMut(&mut Builder, &Stop) -> Option<Value>,
    ) -> Value {
        self.stops.iter().zip(&self.predicates).fold(absent, |other, (stop, &is_here)| match at_stop(b, stop) {
            Some(value) => stop.in_block(b, |b| b.select(is_here, value, other)),
            None => other,
        })
    }

    /// Whether the invocation waits at one of the `wanted` stops.
    pub fn is_at(&self, b: &mut Builder, wanted: impl Fn(&Stop) -> bool) -> Value {
        let no = b.bool(false);
        let predicates = self.stops.iter().zip(&self.predicates).filter(|(stop, _)| wanted(stop));
        // Only the answer, and not each predicate, then has to last past the station's barriers.
        predicates.fold(no, |any, (stop, &is_here)| stop.in_block(b, |b| b.binary(BinOp::Or, any, is_here)))
    }

    pub fn has(&self, wanted: impl Fn(Wait) -> bool) -> bool {
        self.stops.iter().any(|stop| wanted(stop.wait))
    }
}
