//! The reference for kernels of many invocations: a host thread interprets the kernel for each.
//!
//! One thread of a block runs at a time, until it must wait. So a deadlock is seen at once, and a race shows as a
//! result that depends on the [`Order`].

mod block;
mod invocation;
mod meeting;

use std::sync::{Condvar, Mutex};
use std::thread;

use anyhow::{Context, Result};
use block::Block;

use crate::generate::barriers::syntax::{Array, Kernel};

/// Which thread runs next, of those that can.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    LowestFirst,
    HighestFirst,
}

/// What a launch must do.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Expected {
    pub out: Vec<u32>,
    pub panics: bool,
}

/// Fails if the kernel has no defined result: it deadlocks, mixes kinds of barrier, or reads a lane that is not there
/// or memory that has no value.
pub fn run(kernel: &Kernel, order: Order) -> Result<Expected> {
    let mut expected = Expected::default();
    for index in 0..kernel.blocks() {
        let block = run_block(kernel, index, order);
        if let Some(fault) = block.fault {
            return Err(fault).with_context(|| format!("block {index}"));
        }
        expected.out.extend(block.memory[&Array::Out].iter().flatten());
        expected.panics |= block.has_panicked;
    }
    Ok(expected)
}

fn run_block(kernel: &Kernel, index: u32, order: Order) -> Block {
    let block = Mutex::new(Block::new(kernel, index, order));
    let turns: Vec<_> = (0..kernel.threads()).map(|_| Condvar::new()).collect();
    thread::scope(|scope| {
        for thread in 0..kernel.threads() {
            let block = &block;
            let turns = &turns;
            scope.spawn(move || invocation::run(kernel, thread, block, turns));
        }
    });
    block.into_inner().expect("the scope passes on a thread's panic")
}
