//! The operation at which invocations wait for one another, and may exchange values.
//!
//! Invocations *meet by count*: each waits until the others of its party wait at some meeting, which need not be the
//! same instruction. SPIR-V has no such operation, so the code generator turns these into ones that meet by place.

use std::fmt;

use crate::*;

/// Its arguments are those of the party, and then those of the exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meeting {
    pub party: Party,
    pub exchange: Exchange,
}

/// Whom an invocation waits for. It never waits for one that has returned or panicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    /// `[]`: its whole workgroup.
    Workgroup,
    /// `[number, count]`: `count` invocations, in whole warps, at the barrier with this number. 0 stands for all.
    Named,
    /// `[number, count]`: only its own warp, which then counts as having come to that barrier.
    Arriving,
    /// `[mask]`: the lanes of its warp that the mask names.
    Masked,
    /// `[]`: the lanes of its warp that come to this same instruction, if the warp runs in lockstep.
    Present,
    /// `[]`: nobody, but every other invocation gets a turn.
    Yield,
}

/// What the party computes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    /// `[]`. The meeting only orders memory.
    Nothing,
    /// `[vote]`: a bit for each lane, which is set if the lane votes true. Lanes of other masks may be among them.
    Ballot,
    /// `[word, lane]`: that lane's word.
    Shuffle,
    /// `[word]`: a bit for each lane of the mask that has the same word. The bit of one that has ended is undefined.
    Match,
    /// `[word]`: the words of the whole party, combined.
    Reduce(AtomicOp),
    /// `[vote]`: true if any of the workgroup votes true. It may also be true, once or twice, when none does.
    Poll,
}

impl Party {
    pub fn argument_count(self) -> usize {
        match self {
            Self::Workgroup | Self::Present | Self::Yield => 0,
            Self::Masked => 1,
            Self::Named | Self::Arriving => 2,
        }
    }
}

impl Meeting {
    pub fn argument_count(self) -> usize {
        let of_exchange = match self.exchange {
            Exchange::Nothing => 0,
            Exchange::Ballot | Exchange::Match | Exchange::Reduce(_) | Exchange::Poll => 1,
            Exchange::Shuffle => 2,
        };
        self.party.argument_count() + of_exchange
    }
}

impl fmt::Display for Meeting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = match self.exchange {
            Exchange::Nothing => format!("{:?}", self.party),
            Exchange::Reduce(op) => format!("{:?} {}", self.party, op.name()),
            exchange => format!("{:?} {exchange:?}", self.party),
        };
        f.write_str(&text.to_lowercase())
    }
}
