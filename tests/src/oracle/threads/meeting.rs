//! The forms of meeting, and what each gives to those who came.

use anyhow::{Context, Result};

use crate::generate::barriers::syntax::{Collective, Shuffle, WarpOperation};

/// Threads meet if they wait at equal values of this, wherever in the code they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meeting {
    Barrier,
    Collective(Collective),
    Named { id: u32, count: u32 },
    Warp { form: Form, mask: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Sync,
    /// Stands between the accesses of lanes in lockstep.
    Lockstep,
    Operation(WarpOperation),
    Shuffle(Shuffle),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    pub meeting: Meeting,
    pub operand: u32,
    /// The thread whose operand a shuffle reads.
    pub source: Option<u32>,
}

impl Arrival {
    pub fn new(meeting: Meeting, operand: u32) -> Self {
        Self { meeting, operand, source: None }
    }

    /// What `thread` receives. `present` holds all who came, in order.
    pub fn result(self, thread: u32, present: &[(u32, Self)], warp_size: u32) -> Result<u64> {
        let operands = || present.iter().map(|(_, arrival)| arrival.operand);
        let lanes_where = |holds: &dyn Fn(u32) -> bool| {
            present.iter().filter(|(_, it)| holds(it.operand)).map(|(other, _)| 1u64 << (other % warp_size)).sum()
        };
        let combine = |collective| match collective {
            Collective::Count => operands().filter(|&operand| operand != 0).count() as u32,
            Collective::All => operands().all(|operand| operand != 0).into(),
            Collective::Any => operands().any(|operand| operand != 0).into(),
            Collective::Sum => operands().fold(0, u32::wrapping_add),
            Collective::Minimum => operands().fold(u32::MAX, u32::min),
            Collective::InclusiveSum => {
                let earlier = present.iter().filter(|&&(other, _)| other <= thread);
                earlier.map(|(_, arrival)| arrival.operand).fold(0, u32::wrapping_add)
            }
            Collective::Broadcast => present[0].1.operand,
        };
        Ok(match self.meeting {
            Meeting::Barrier | Meeting::Named { .. } | Meeting::Warp { form: Form::Sync | Form::Lockstep, .. } => 0,
            Meeting::Collective(collective) => combine(collective).into(),
            Meeting::Warp { form: Form::Operation(operation), .. } => match operation {
                WarpOperation::Ballot => lanes_where(&|operand| operand != 0),
                WarpOperation::Match => lanes_where(&|operand| operand == self.operand),
                WarpOperation::Active => lanes_where(&|_| true),
                WarpOperation::All => combine(Collective::All).into(),
                WarpOperation::Any => combine(Collective::Any).into(),
                WarpOperation::Sum => combine(Collective::Sum).into(),
                WarpOperation::Minimum => combine(Collective::Minimum).into(),
                WarpOperation::First => combine(Collective::Broadcast).into(),
                WarpOperation::Xor => operands().fold(0, |all, operand| all ^ operand).into(),
            },
            Meeting::Warp { form: Form::Shuffle(_), .. } => {
                let source = present.iter().find(|&&(other, _)| Some(other) == self.source);
                source.with_context(|| format!("thread {thread} reads a lane that is not there"))?.1.operand.into()
            }
        })
    }
}

/// The thread that `thread` reads. A shuffle that would leave its segment of `width` lanes reads its own.
pub fn source_of(shuffle: Shuffle, thread: u32, amount: u32, width: u32) -> u32 {
    let place = thread % width;
    match shuffle {
        Shuffle::Index => thread - place + amount % width,
        Shuffle::Up if amount <= place => thread - amount,
        Shuffle::Down if place + amount < width => thread + amount,
        Shuffle::Up | Shuffle::Down => thread,
        // The generator keeps these bits below the width.
        Shuffle::Xor => thread ^ amount,
    }
}
