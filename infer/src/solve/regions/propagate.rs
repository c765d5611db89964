//! Grows regions along the flows between roots until nothing changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::aggregates::Run;
use super::integers::Integers;
use super::memory::{Memory, Touch};
use super::*;
use crate::limits;

/// Which entry points use something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Users {
    #[default]
    None,
    One(FuncId),
    Many,
}

impl Users {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Many,
        }
    }
}

/// What follows from a root's region.
#[derive(Clone, Copy)]
pub enum Dependent {
    Flow(RootId, Congruence),
    Touch(Touch),
    IndirectCall(Site),
}

pub struct Solver<'m> {
    pub module: &'m Module,
    pub out: Regions,
    dependents: SecondaryMap<RootId, SmallVec<[Dependent; 1]>>,
    /// A root that is read from memory or made from an integer gets no object that only another entry point has.
    pub root_users: SecondaryMap<RootId, Users>,
    pub object_users: SecondaryMap<ObjectId, Users>,
    pub memory: Memory,
    /// Whether an undefined function has been given a pointer.
    pub has_escapes: bool,
    pub pointer_counts: FxHashMap<TypeId, u32>,
    pub integers: Option<Integers<'m>>,
    linked_calls: FxHashSet<(Site, FuncId)>,
    /// Roots are numbered in program order, so taking the lowest first mostly visits each once. The exposed objects
    /// wait until last, since they come from all over the module and go all over it.
    pending: BinaryHeap<Reverse<(bool, RootId)>>,
    is_pending: SecondaryMap<RootId, bool>,
    steps: usize,
}

impl<'m> Solver<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (out, dependents, root_users, object_users, memory, linked_calls, pending, is_pending) = Default::default();
        let mut solver = Self {
            module,
            out,
            dependents,
            root_users,
            object_users,
            memory,
            has_escapes: false,
            pointer_counts: FxHashMap::default(),
            integers: None,
            linked_calls,
            pending,
            is_pending,
            steps: 0,
        };
        while solver.root() != RootId::HOST {}
        let plain = Region { is_plain: true, ..Region::default() };
        let foreign = Region { is_from_integer: true, is_foreign: true, ..plain.clone() };
        solver.out.regions[RootId::ROUND_TRIP] = Region { is_from_integer: true, ..plain.clone() };
        solver.out.regions[RootId::HOST] = Region { is_from_host: true, ..foreign.clone() };
        solver.out.regions[RootId::FORGED] = foreign;
        solver.out.regions[RootId::NULL] = plain;
        solver.depend(RootId::EXPOSED, Dependent::Flow(RootId::ROUND_TRIP, Congruence::ANY));
        solver.flow(RootId::ROUND_TRIP, RootId::FORGED);
        solver
    }

    pub fn root(&mut self) -> RootId {
        self.out.regions.push(Region::default())
    }

    /// A root that points to the start of an object.
    pub fn start_of(&mut self, object: ObjectId) -> RootId {
        self.out.regions.push(Region { targets: [(object, Congruence::default())].into(), ..Region::default() })
    }

    pub fn depend(&mut self, root: RootId, dependent: Dependent) {
        self.dependents[root].push(dependent);
        self.wake(root);
    }

    pub fn flow(&mut self, from: RootId, to: RootId) {
        self.depend(from, Dependent::Flow(to, Congruence::default()));
    }

    pub fn mark_guessed(&mut self, root: RootId) {
        if !std::mem::replace(&mut self.out.regions[root].is_guessed, true) {
            self.wake(root);
        }
    }

    fn wake(&mut self, root: RootId) {
        if !std::mem::replace(&mut self.is_pending[root], true) {
            self.pending.push(Reverse((root == RootId::EXPOSED, root)));
        }
    }

    pub fn finish(mut self) -> Result<Regions> {
        self.propagate()?;
        // Only now is it known which places the module never writes.
        self.read_host_pointers();
        self.propagate()?;
        Ok(self.out)
    }

    fn propagate(&mut self) -> Result<()> {
        while let Some(Reverse((_, root))) = self.pending.pop() {
            self.is_pending[root] = false;
            let mut region = self.out.regions[root].clone();
            region.is_from_host &= root != RootId::EXPOSED;
            self.steps += region.targets.len() * self.dependents[root].len();
            limits::within(
                self.steps,
                limits::REGION_STEPS,
                "the number of steps to find what each pointer may point into",
            )
            .map_err(|error| error.note("thousands of pointers may each point into thousands of objects"))?;
            for position in 0..self.dependents[root].len() {
                match self.dependents[root][position] {
                    Dependent::Flow(to, shift) => {
                        let (users, object_users) = (self.root_users[to], &self.object_users);
                        let is_visible =
                            |object| !matches!((users, object_users[object]), (Users::One(a), Users::One(b)) if a != b);
                        if self.out.regions[to].absorb(&region, shift, is_visible) {
                            self.wake(to);
                        }
                    }
                    Dependent::Touch(touch) => {
                        let is_guess = region.is_from_integer || region.is_guessed;
                        region.targets.iter().for_each(|&(object, offset)| self.touch(object, offset, touch, is_guess))
                    }
                    Dependent::IndirectCall(site) => region.objects().for_each(|object| self.link_call(site, object)),
                }
            }
        }
        Ok(())
    }

    fn link_call(&mut self, site: Site, object: ObjectId) {
        let (Object::Function(callee), body) = (self.out.objects[object], self.module.body(site.0)) else { return };
        if fits_call(self.module, body, &body[site.1], callee) && self.linked_calls.insert((site, callee)) {
            self.pass_arguments(site, callee, &body[site.1].args[1..]);
            if let (Some(result), Some(call)) = (self.out.results[callee].expand(), self.out.of_inst(site)) {
                let ty = body[site.1].ty;
                self.connect(Run::all(result, ty), Run::all(call.root, ty), ty, Congruence::default());
            }
        }
    }
}
