//! The place where a whole group comes together at the end of a segment, and the values that each brings there.

use spv_infer_core::ir::*;

use super::sites::Wait;

/// A site, once its meeting has been taken out of it.
pub struct Stop {
    pub block: BlockId,
    pub meeting: Inst,
    pub wait: Wait,
    /// Whether it only marks the end of a round of a loop.
    pub ends_round: bool,
}

/// The start of a segment that follows itself, and the blocks that lead there from outside the zone.
pub struct Head {
    pub block: BlockId,
    pub entries: Vec<BlockId>,
}

pub struct Station<'a> {
    /// In the order in which a warp that runs in lockstep would come to them.
    pub stops: &'a [Stop],
    pub join: BlockId,
    /// The blocks by which invocations come that are leaving the zone.
    pub exits: Vec<BlockId>,
    /// The block by which those come that did not run in this segment.
    pub bypass: Option<BlockId>,
    /// It has one if an invocation may have to stay, and so come again by the bypass.
    pub head: Option<Head>,
    /// Each phi of the head, with its value for the next round.
    pub carried: Vec<(Value, Value)>,
}

pub fn prepend_phi(b: &mut Builder, block: BlockId, ty: TypeId, incoming: &[(BlockId, Value)]) -> Value {
    let sources = incoming.iter().map(|&(from, _)| from).collect();
    let args = incoming.iter().map(|&(_, value)| value).collect();
    let phi = b.body.create(Op::Phi(sources), ty, args, b.origin);
    b.body.blocks[block].insts.insert(0, phi);
    phi.into()
}

impl Station<'_> {
    /// For each invocation, what `at_stop` gives for the stop that it waits at, and otherwise the constant `absent`.
    pub fn value(
        &mut self,
        b: &mut Builder,
        absent: Value,
        mut at_stop: impl FnMut(&mut Builder, &Stop) -> Option<Value>,
    ) -> Value {
        let mut incoming: Vec<_> =
            self.stops.iter().map(|stop| (stop.block, at_stop(b, stop).unwrap_or(absent))).collect();
        incoming.extend(self.exits.iter().map(|&exit| (exit, absent)));
        let (_, first) = incoming[0];
        if incoming.iter().all(|&(_, value)| value == first) && (self.bypass.is_none() || first == absent) {
            return first;
        }
        let earlier = self.head.is_some().then(|| self.state(b, absent));
        incoming.extend(self.bypass.map(|bypass| (bypass, earlier.unwrap_or(absent))));
        let value = prepend_phi(b, self.join, b.ty(absent), &incoming);
        self.carried.extend(earlier.map(|earlier| (earlier, value)));
        value
    }

    /// Whether the invocation waits at one of the `wanted` stops.
    pub fn is_at(&mut self, b: &mut Builder, wanted: impl Fn(&Stop) -> bool) -> Value {
        let no = b.bool(false);
        self.value(b, no, |b, stop| Some(b.bool(wanted(stop))))
    }

    /// A value that lasts from one round to the next. The caller lists it in `carried`.
    pub fn state(&self, b: &mut Builder, initial: Value) -> Value {
        let head = self.head.as_ref().expect("only a station that may keep invocations has rounds");
        let incoming: Vec<_> = head.entries.iter().map(|&entry| (entry, initial)).collect();
        prepend_phi(b, head.block, b.ty(initial), &incoming)
    }

    pub fn has(&self, wanted: impl Fn(Wait) -> bool) -> bool {
        self.stops.iter().any(|stop| wanted(stop.wait))
    }
}
