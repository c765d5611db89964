//! What the threads of a block share: memory, and who waits for what.

use std::collections::HashMap;

use anyhow::{Context, Error, Result, anyhow};

use super::Order;
use super::meeting::{Arrival, Meeting};
use crate::generate::barriers::syntax::{Array, Kernel};
use crate::generate::input;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// With the result of its last meeting.
    Ready(u64),
    Waiting(Arrival),
    /// It spins on this word, and has nothing new to see until that is written.
    Spinning(Array, u32),
    Ended,
}

pub struct Block {
    pub index: u32,
    /// Shared memory starts with no value.
    pub memory: HashMap<Array, Vec<Option<u32>>>,
    pub states: Vec<State>,
    /// The thread whose turn it is.
    pub running: u32,
    pub has_panicked: bool,
    /// Why the kernel has no defined result. It stops every thread.
    pub fault: Option<Error>,
    warp_size: u32,
    order: Order,
    /// How many threads have arrived at each named barrier since it last opened.
    arrivals: HashMap<Meeting, u32>,
}

impl Block {
    pub fn new(kernel: &Kernel, index: u32, order: Order) -> Self {
        let filled = |array, word| (array, vec![word; kernel.length(array) as usize]);
        let mut memory =
            HashMap::from([Array::Sides, Array::Slots, Array::Flags, Array::Locks].map(|it| filled(it, None)));
        memory.extend([filled(Array::Out, Some(0)), (Array::In, input().into_iter().map(Some).collect())]);
        let mut block = Self {
            index,
            memory,
            states: vec![State::Ready(0); kernel.threads() as usize],
            running: 0,
            has_panicked: false,
            fault: None,
            warp_size: kernel.warp_size,
            order,
            arrivals: HashMap::new(),
        };
        block.pass_turn();
        block
    }

    pub fn load(&self, array: Array, index: u32) -> Result<u32> {
        let word = self.memory[&array].get(index as usize).copied().flatten();
        word.with_context(|| format!("{array}[{index}] has no value"))
    }

    pub fn store(&mut self, array: Array, index: u32, value: u32) -> Result<()> {
        let word = self.memory.get_mut(&array).and_then(|words| words.get_mut(index as usize));
        *word.with_context(|| format!("{array}[{index}] is out of bounds"))? = Some(value);
        for state in self.states.iter_mut().filter(|state| **state == State::Spinning(array, index)) {
            *state = State::Ready(0);
        }
        Ok(())
    }

    /// Gives the turn to a thread that can run, if any has not ended.
    pub fn pass_turn(&mut self) {
        let is_ready = |state: &State| matches!(state, State::Ready(_));
        let next = match self.order {
            Order::LowestFirst => self.states.iter().position(is_ready),
            Order::HighestFirst => self.states.iter().rposition(is_ready),
        };
        if let Some(next) = next {
            self.running = next as u32;
        } else if let Some(stuck) = self.states.iter().position(|&state| state != State::Ended) {
            self.fault.get_or_insert(anyhow!("deadlock: thread {stuck} is {:?}", self.states[stuck]));
        }
    }

    /// Counts the running thread at a named barrier, and opens that if it is the last.
    pub fn count_arrival(&mut self, meeting: Meeting, count: u32) {
        let arrivals = self.arrivals.entry(meeting).or_default();
        *arrivals = (*arrivals + 1) % count;
        if *arrivals == 0 {
            for state in self.states.iter_mut().filter(|it| matches!(it, State::Waiting(at) if at.meeting == meeting)) {
                *state = State::Ready(0);
            }
        }
    }

    /// Opens the meeting at which `thread` waits, if everyone that it waits for is at one of the same form.
    pub fn try_to_open(&mut self, thread: u32) -> Result<()> {
        let State::Waiting(Arrival { meeting, .. }) = self.states[thread as usize] else { return Ok(()) };
        let first_lane = thread / self.warp_size * self.warp_size;
        let mut present = Vec::new();
        for (other, &state) in (0u32..).zip(&self.states) {
            let is_member = match meeting {
                Meeting::Barrier | Meeting::Collective(_) => true,
                Meeting::Warp { mask, .. } => {
                    other.wrapping_sub(first_lane) < self.warp_size && mask >> (other - first_lane) & 1 == 1
                }
                Meeting::Named { .. } => return Ok(()),
            };
            match state {
                _ if !is_member => {}
                State::Ended => {}
                State::Waiting(arrival) if arrival.meeting == meeting => present.push((other, arrival)),
                _ => return Ok(()),
            }
        }
        for &(member, arrival) in &present {
            self.states[member as usize] = State::Ready(arrival.result(member, &present, self.warp_size)?);
        }
        Ok(())
    }

    /// Nobody waits for a thread that has ended, so any meeting may now be complete.
    pub fn end(&mut self, thread: u32) -> Result<()> {
        self.states[thread as usize] = State::Ended;
        (0..self.states.len() as u32).try_for_each(|other| self.try_to_open(other))
    }
}
