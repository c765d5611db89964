//! Runs kernels and shaders on the CPU, for tests.
//!
//! A function that is simply called is the only invocation of its launch. [`Invocation::run`] calls it as any other, and a
//! kernel's `run_on_cpu` runs a whole launch. A subgroup has one lane, and every derivative is zero.

use std::cell::Cell;
use std::ptr::NonNull;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use crate::Size;

/// Only the pages that are used take memory.
const STACK_BYTES: usize = 1 << 20;

/// All that a kernel or a shader can ask about itself.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is what the function of its name gives")]
pub struct Invocation {
    pub local_id: [usize; 3],
    pub workgroup_id: [usize; 3],
    pub workgroup_size: [usize; 3],
    pub workgroup_count: [usize; 3],
    pub vertex_index: u32,
    pub instance_index: u32,
    pub fragment_position: [f32; 4],
    pub is_front_facing: bool,
}

impl Default for Invocation {
    fn default() -> Self {
        Self {
            local_id: [0; 3],
            workgroup_id: [0; 3],
            workgroup_size: [1; 3],
            workgroup_count: [1; 3],
            vertex_index: 0,
            instance_index: 0,
            fragment_position: [0.5, 0.5, 0.0, 1.0],
            is_front_facing: true,
        }
    }
}

/// What a shader did beside returning its result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects {
    /// Whether it called [`discard`](crate::discard).
    pub is_discarded: bool,
    /// What it gave to [`set_depth`](crate::set_depth).
    pub depth: Option<f32>,
    /// What it gave to [`set_point_size`](crate::set_point_size).
    pub point_size: Option<f32>,
}

#[derive(Clone, Copy, Default)]
struct State {
    invocation: Invocation,
    effects: Effects,
    /// In a launch, the way to let the rest of the workgroup run.
    yielder: Option<NonNull<Yielder<(), ()>>>,
}

thread_local!(static CURRENT: Cell<State> = Cell::default());

/// Puts the thread's state back when it is dropped, even by a panic.
struct Saved(State);

impl Drop for Saved {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

impl Invocation {
    /// Calls a function as this invocation.
    pub fn run<R>(self, function: impl FnOnce() -> R) -> (R, Effects) {
        let _saved = Saved(CURRENT.replace(State { invocation: self, ..State::default() }));
        (function(), CURRENT.get().effects)
    }
}

/// One workgroup of a launch.
#[doc(hidden)]
pub struct Workgroup {
    first: Invocation,
    spare_stacks: Vec<DefaultStack>,
}

/// Calls `run` for each workgroup in turn.
#[doc(hidden)]
#[track_caller]
pub fn launch(size: impl Size, workgroup_size: [usize; 3], mut run: impl FnMut(&mut Workgroup)) {
    let size = size.of_launch(workgroup_size);
    let is_whole = (0..3).all(|axis| size[axis].is_multiple_of(workgroup_size[axis]));
    assert!(is_whole, "workgroups of {workgroup_size:?} do not divide the size {size:?}");
    assert!(crate::size::is_countable(size), "a launch of {size:?} has 2^32 invocations or more");
    let workgroup_count = std::array::from_fn(|axis| size[axis] / workgroup_size[axis]);
    let first = Invocation { workgroup_size, workgroup_count, ..Invocation::default() };
    let mut workgroup = Workgroup { first, spare_stacks: Vec::new() };
    for id in places(workgroup_count) {
        workgroup.first.workgroup_id = id;
        run(&mut workgroup);
    }
}

fn places([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

impl Workgroup {
    /// Each invocation is a coroutine, which runs up to its next barrier in each round.
    pub fn run(&mut self, kernel: &dyn Fn()) {
        let _saved = Saved(CURRENT.get());
        let mut waiting = Vec::new();
        for local_id in places(self.first.workgroup_size) {
            let invocation = Invocation { local_id, ..self.first };
            let body = move |yielder: &Yielder<(), ()>, ()| {
                CURRENT.set(State { invocation, yielder: Some(yielder.into()), ..State::default() });
                kernel();
            };
            let stack = self
                .spare_stacks
                .pop()
                .unwrap_or_else(|| DefaultStack::new(STACK_BYTES).expect("there is memory for a stack"));
            // SAFETY: the coroutine ends or is dropped before this function returns, and so before `kernel` is.
            self.advance(unsafe { Coroutine::with_stack_unchecked(stack, body) }, &mut waiting);
        }
        while !waiting.is_empty() {
            for coroutine in std::mem::take(&mut waiting) {
                self.advance(coroutine, &mut waiting);
            }
        }
    }

    fn advance(&mut self, mut coroutine: Coroutine<(), (), ()>, waiting: &mut Vec<Coroutine<(), (), ()>>) {
        coroutine.resume(());
        if coroutine.done() { self.spare_stacks.push(coroutine.into_stack()) } else { waiting.push(coroutine) }
    }
}

pub(crate) fn barrier() {
    let saved = Saved(CURRENT.get());
    // A destructor that runs while its coroutine unwinds must not suspend it.
    if let Some(yielder) = saved.0.yielder.filter(|_| !std::thread::panicking()) {
        // SAFETY: a state with a yielder is current only while that yielder's coroutine runs.
        unsafe { yielder.as_ref() }.suspend(());
    }
}

fn current() -> Invocation {
    CURRENT.get().invocation
}

fn record(effect: impl FnOnce(&mut Effects)) {
    let mut state = CURRENT.get();
    effect(&mut state.effects);
    CURRENT.set(state);
}

pub(crate) fn local_id(axis: u32) -> u32 {
    current().local_id[axis as usize] as u32
}

pub(crate) fn group_id(axis: u32) -> u32 {
    current().workgroup_id[axis as usize] as u32
}

pub(crate) fn local_size(axis: u32) -> u32 {
    current().workgroup_size[axis as usize] as u32
}

pub(crate) fn num_groups(axis: u32) -> u32 {
    current().workgroup_count[axis as usize] as u32
}

pub(crate) fn global_id(axis: u32) -> u32 {
    group_id(axis) * local_size(axis) + local_id(axis)
}

pub(crate) fn global_size(axis: u32) -> u32 {
    num_groups(axis) * local_size(axis)
}

pub(crate) fn vertex_index() -> u32 {
    current().vertex_index
}

pub(crate) fn instance_index() -> u32 {
    current().instance_index
}

pub(crate) fn fragment_position(position: &mut [f32; 4]) {
    *position = current().fragment_position;
}

pub(crate) fn front_facing() -> u32 {
    current().is_front_facing.into()
}

pub(crate) fn set_point_size(pixels: f32) {
    record(|effects| effects.point_size = Some(pixels));
}

pub(crate) fn set_depth(depth: f32) {
    record(|effects| effects.depth = Some(depth));
}

pub(crate) fn discard() {
    record(|effects| effects.is_discarded = true);
}

pub(crate) fn dx(_: f32) -> f32 {
    0.0
}

pub(crate) use dx as dy;
