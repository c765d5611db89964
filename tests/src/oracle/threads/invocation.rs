//! Interprets a kernel as one invocation, on a thread that holds the block's lock for as long as its turn lasts.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, MutexGuard};

use anyhow::{Result, bail, ensure};

use super::block::{Block, State};
use super::meeting::{Arrival, Form, Meeting, source_of};
use crate::generate::barriers::syntax::{
    Array, Ending, Expression, Id, Kernel, Mask, Operator, Statement, Variable, WarpOperation,
};

const POISONED: &str = "another thread of the reference panicked";

/// `turns` has a condition variable for each thread of the block.
pub fn run(kernel: &Kernel, thread: u32, block: &Mutex<Block>, turns: &[Condvar]) {
    let block = Some(block.lock().expect(POISONED));
    let mut invocation = Invocation { kernel, thread, block, turns, variables: HashMap::from([(Variable::Side, 0)]) };
    let outcome = invocation.await_turn().and_then(|_| invocation.statements(&kernel.body));
    if let Err(fault) = outcome.and_then(|_| invocation.block().end(thread)) {
        invocation.block().fault.get_or_insert(fault);
    }
    invocation.pass_turn();
}

struct Invocation<'a> {
    kernel: &'a Kernel,
    thread: u32,
    /// It is taken out only while the thread sleeps.
    block: Option<MutexGuard<'a, Block>>,
    turns: &'a [Condvar],
    /// No two functions of a kernel declare the same variable, so a call needs no frame.
    variables: HashMap<Variable, u64>,
}

/// How a statement finished.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    End,
}

impl Invocation<'_> {
    fn block(&mut self) -> &mut Block {
        self.block.as_mut().expect("the thread is awake")
    }

    fn pass_turn(&mut self) {
        let turns = self.turns;
        let block = self.block();
        block.pass_turn();
        if block.fault.is_some() {
            turns.iter().for_each(Condvar::notify_one)
        } else {
            turns[block.running as usize].notify_one()
        }
    }

    /// Returns the result of the meeting that the thread waited at.
    fn await_turn(&mut self) -> Result<u64> {
        let thread = self.thread;
        let block = self.block.take().expect("the thread is awake");
        let block =
            self.turns[thread as usize].wait_while(block, |block| block.running != thread && block.fault.is_none());
        let block = self.block.insert(block.expect(POISONED));
        match block.states[thread as usize] {
            State::Ready(result) if block.fault.is_none() => Ok(result),
            _ => bail!("the block has stopped"),
        }
    }

    fn wait(&mut self, state: State) -> Result<u64> {
        let thread = self.thread;
        let block = self.block();
        block.states[thread as usize] = state;
        match state {
            State::Waiting(Arrival { meeting: meeting @ Meeting::Named { count, .. }, .. }) => {
                block.count_arrival(meeting, count)
            }
            _ => block.try_to_open(thread)?,
        }
        self.pass_turn();
        self.await_turn()
    }

    fn meet(&mut self, meeting: Meeting, operand: u32) -> Result<u64> {
        self.wait(State::Waiting(Arrival::new(meeting, operand)))
    }

    fn warp_meeting(&self, form: Form, mask: Mask) -> Result<Meeting> {
        let mask = self.mask(mask);
        ensure!(mask >> self.lane() & 1 == 1, "thread {} is not in its own mask {mask:#x}", self.thread);
        Ok(Meeting::Warp { form, mask })
    }

    fn meet_warp(&mut self, form: Form, mask: Mask, operand: u32) -> Result<u64> {
        self.meet(self.warp_meeting(form, mask)?, operand)
    }

    fn spin_until(&mut self, array: Array, index: u32, value: u32) -> Result<()> {
        while self.block().load(array, index)? != value {
            self.wait(State::Spinning(array, index))?;
        }
        Ok(())
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Flow> {
        let thread = self.thread;
        match statement {
            Statement::Let(variable, value) | Statement::Set(variable, value) => {
                let value = self.evaluate(value)?;
                self.variables.insert(*variable, value.into());
            }
            Statement::Store { array, index, value } => {
                let index = self.evaluate(index)?;
                let value = self.evaluate(value)?;
                self.block().store(*array, index, value)?;
            }
            Statement::If { condition, then, otherwise } => {
                let arm = if self.evaluate(condition)? != 0 { then } else { otherwise };
                return self.statements(arm);
            }
            Statement::Loop { counter, trips, tests_first, body } => {
                let trips = self.evaluate(trips)?.max(u32::from(!tests_first));
                return self.repeat(*counter, trips, body);
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Call(index) => return self.statements(&self.kernel.helpers[*index].body),
            Statement::End(ending) => {
                self.block().has_panicked |= matches!(ending, Ending::Trap | Ending::Panic);
                return Ok(Flow::End);
            }
            Statement::Barrier => _ = self.meet(Meeting::Barrier, 0)?,
            Statement::Collective { result, collective, operand } => {
                let operand = self.evaluate(operand)?;
                let value = self.meet(Meeting::Collective(*collective), operand)?;
                self.variables.insert(*result, value);
            }
            &Statement::NamedBarrier { ref id, count, waits } => {
                let meeting = Meeting::Named { id: self.evaluate(id)?, count };
                if waits { _ = self.meet(meeting, 0)? } else { self.block().count_arrival(meeting, count) }
            }
            Statement::SyncWarp(mask) => _ = self.meet_warp(Form::Sync, *mask, 0)?,
            Statement::Warp { result, operation, mask, operand } => {
                let operand = self.evaluate(operand)?;
                let value = self.meet_warp(Form::Operation(*operation), *mask, operand)?;
                let folded = (value as u32).wrapping_add(((value >> 32) as u32).wrapping_mul(3));
                self.variables.insert(*result, folded.into());
            }
            Statement::Shuffle { result, shuffle, mask, operand, amount, width } => {
                let meeting = self.warp_meeting(Form::Shuffle(*shuffle), *mask)?;
                let source = Some(source_of(*shuffle, thread, self.evaluate(amount)?, *width));
                let operand = self.evaluate(operand)?;
                let value = self.wait(State::Waiting(Arrival { meeting, operand, source }))?;
                self.variables.insert(*result, value);
            }
            Statement::Ballot { result, mask, condition } => {
                let condition = self.evaluate(condition)?;
                let lanes = self.meet_warp(Form::Operation(WarpOperation::Ballot), *mask, condition)?;
                self.variables.insert(*result, lanes);
            }
            Statement::Lockstep { mask, condition, source } => self.add_in_lockstep(*mask, condition, source)?,
            Statement::Locked { array, index, is_inside_loop: _, body } => {
                let index = self.evaluate(index)?;
                self.spin_until(*array, index, 0)?;
                self.block().store(*array, index, 1)?;
                self.statements(body)?;
                self.block().store(*array, index, 0)?;
            }
            Statement::Signal => self.block().store(Array::Flags, thread, 1)?,
            Statement::Await(other) => {
                let other = self.evaluate(other)?;
                self.spin_until(Array::Flags, other, 1)?;
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, counter: Variable, trips: u32, body: &[Statement]) -> Result<Flow> {
        for trip in 0..trips {
            self.variables.insert(counter, trip.into());
            match self.statements(body)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                Flow::End => return Ok(Flow::End),
            }
        }
        Ok(Flow::Next)
    }

    fn add_in_lockstep(&mut self, mask: Mask, condition: &Expression, source: &Expression) -> Result<()> {
        let thread = self.thread;
        let sum = Array::Slots.at(thread) + Array::Slots.at(source.clone());
        let sum = if self.evaluate(condition)? != 0 { Some(self.evaluate(&sum)?) } else { None };
        self.meet_warp(Form::Lockstep, mask, 0)?;
        if let Some(sum) = sum {
            self.block().store(Array::Slots, thread, sum)?;
        }
        self.meet_warp(Form::Lockstep, mask, 0).map(drop)
    }

    fn lane(&self) -> u32 {
        self.thread % self.kernel.warp_size
    }

    fn mask(&self, mask: Mask) -> u64 {
        let run_of = |lanes: u32| u64::MAX >> (64 - lanes);
        match mask {
            Mask::Full => run_of(self.kernel.warp_size),
            Mask::Constant(lanes) => lanes,
            Mask::Tile(width) => run_of(width) << (self.lane() / width * width),
            Mask::Computed(variable) => self.variables[&variable],
        }
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<u32> {
        Ok(match expression {
            Expression::Constant(number) => *number,
            Expression::Variable(variable) => self.variables[variable] as u32,
            Expression::Id(Id::Thread) => self.thread,
            Expression::Id(Id::Lane) => self.lane(),
            Expression::Id(Id::Warp) => self.thread / self.kernel.warp_size,
            Expression::Id(Id::Block) => self.block().index,
            Expression::Load(array, index) => {
                let index = self.evaluate(index)?;
                self.block().load(*array, index)?
            }
            Expression::Binary(operator, left, right) => apply(*operator, self.evaluate(left)?, self.evaluate(right)?),
            Expression::Holds(mask, lane) => {
                let lane = self.evaluate(lane)?;
                (lane < self.kernel.warp_size && self.mask(*mask) >> lane & 1 == 1).into()
            }
        })
    }
}

fn apply(operator: Operator, left: u32, right: u32) -> u32 {
    match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Divide => left / right,
        Operator::Remainder => left % right,
        Operator::And => left & right,
        Operator::Xor => left ^ right,
        Operator::ShiftLeft => left << right,
        Operator::ShiftRight => left >> right,
        Operator::Less => (left < right).into(),
        Operator::Equal => (left == right).into(),
    }
}
