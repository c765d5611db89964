//! The worklist algorithm that finds the least solution of the constraints.
//!
//! Each constraint hangs on the root whose region it reads. When that region grows, the root is queued, and its
//! constraints are applied again. For `store ptr %a, ptr %p`, each object that `%p` gains gets a slot into which `%a`
//! flows, so solving adds constraints as it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use spv_infer_ir::{FuncId, Module, Result, Value, limits};

use super::answers::Regions;
use super::root::RootId;
use super::slots::{Effect, SlotMemory};
use super::users::Users;
use super::{Congruence, Object, ObjectId, Provenance, Region};
use crate::Site;

/// What follows from a root's region.
#[derive(Clone, Copy)]
pub enum Inclusion {
    /// Another root's region includes it, moved by `shift`.
    Flow { to: RootId, shift: Congruence },
    /// The effect applies to each of its objects.
    Effect(Effect),
    /// This call may be to each of its functions.
    IndirectCall(Site),
}

/// The roots whose constraints may not hold, taken in sweeps.
///
/// Roots are numbered in program order, so a sweep from the lowest up mostly visits each once. A root that the sweep
/// has passed waits for the next. So when thousands of addresses flow back into one root, it passes them on together.
#[derive(Default)]
struct Worklist {
    sweep: BinaryHeap<Reverse<RootId>>,
    next_sweep: Vec<Reverse<RootId>>,
    /// The last root that this sweep gave.
    reached: Option<RootId>,
    is_queued: SecondaryMap<RootId, bool>,
}

impl Worklist {
    fn push(&mut self, root: RootId) {
        let was_queued = std::mem::replace(&mut self.is_queued[root], true);
        if was_queued || root == RootId::EXPOSED {
            return;
        }
        if self.reached < Some(root) { self.sweep.push(Reverse(root)) } else { self.next_sweep.push(Reverse(root)) }
    }

    fn pop(&mut self) -> Option<RootId> {
        if self.sweep.is_empty() {
            self.sweep.extend(self.next_sweep.drain(..));
        }
        self.reached = self.sweep.pop().map(|Reverse(root)| root);
        // The exposed objects wait until last, since they come from all over the module and go all over it.
        let root = self.reached.or(self.is_queued[RootId::EXPOSED].then_some(RootId::EXPOSED))?;
        self.is_queued[root] = false;
        Some(root)
    }
}

pub struct RegionSolver<'m> {
    pub module: &'m Module,
    pub out: Regions,
    pub has_local_arguments: bool,
    /// A root gets no object whose users exclude its own. Most roots have none, and so may get any object.
    pub root_users: SecondaryMap<RootId, Users>,
    pub object_users: SecondaryMap<ObjectId, Users>,
    pub memory: SlotMemory,
    /// Whether an undefined function has been given a pointer.
    pub has_escapes: bool,
    pub integer_casts: Vec<IntegerCast>,
    constraints: SecondaryMap<RootId, SmallVec<[Inclusion; 1]>>,
    worklist: Worklist,
    /// How often an object has been put through a constraint.
    steps: usize,
}

impl<'m> RegionSolver<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut solver = Self {
            module,
            has_local_arguments: false,
            out: Regions::default(),
            root_users: SecondaryMap::new(),
            object_users: SecondaryMap::new(),
            memory: SlotMemory::default(),
            has_escapes: false,
            integer_casts: Vec::new(),
            constraints: SecondaryMap::new(),
            worklist: Worklist::default(),
            steps: 0,
        };
        let built_in: [_; RootId::BUILT_IN_COUNT] = [
            (RootId::UNDEFINED, Provenance::Address),
            (RootId::NUMBER, Provenance::Number),
            (RootId::EXPOSED, Provenance::Address),
            (RootId::ROUND_TRIP, Provenance::Integer),
            (RootId::UNKNOWN, Provenance::Foreign),
        ];
        for (root, provenance) in built_in {
            let made = solver.out.regions.push(Region::of_provenance(provenance));
            debug_assert_eq!(made.index(), root.index());
        }
        solver.constrain(RootId::EXPOSED, Inclusion::Flow { to: RootId::ROUND_TRIP, shift: Congruence::ANY });
        solver.flow(RootId::ROUND_TRIP, RootId::UNKNOWN);
        solver
    }

    /// A root that points nowhere so far.
    pub fn new_root(&mut self) -> RootId {
        self.out.regions.push(Region::default())
    }

    /// A root that points to the start of an object.
    pub fn new_root_at(&mut self, object: ObjectId) -> RootId {
        self.out.regions.push(Region { targets: [(object, Congruence::ZERO)].into(), ..Region::default() })
    }

    pub fn constrain(&mut self, root: RootId, constraint: Inclusion) {
        self.constraints[root].push(constraint);
        self.worklist.push(root);
    }

    pub fn flow(&mut self, from: RootId, to: RootId) {
        self.constrain(from, Inclusion::Flow { to, shift: Congruence::ZERO });
    }

    /// Moves a root's provenance up to at least this.
    pub fn raise(&mut self, root: RootId, provenance: Provenance) {
        if self.out.regions[root].provenance < provenance {
            self.out.regions[root].provenance = provenance;
            self.worklist.push(root);
        }
    }

    pub fn mark_speculative(&mut self, root: RootId) {
        if !self.out.regions[root].is_speculative {
            self.out.regions[root].is_speculative = true;
            self.worklist.push(root);
        }
    }

    pub fn finish(mut self) -> Result<Regions> {
        self.propagate_with_outside()?;
        debug_assert!(self.out.regions.values().all(|region| region.objects().is_sorted_by(|a, b| a < b)));
        Ok(self.out)
    }

    pub fn propagate(&mut self) -> Result<()> {
        self.empty_worklist()?;
        while self.link_loose_callees() {
            self.empty_worklist()?;
        }
        Ok(())
    }

    fn empty_worklist(&mut self) -> Result<()> {
        while let Some(root) = self.worklist.pop() {
            // Applying a constraint may change this very region. The root is then queued again.
            let mut region = self.out.regions[root].clone();
            // One exposed pointer of the host's makes it possible that any integer is one, but does not make it expected.
            if root == RootId::EXPOSED {
                region.provenance = region.provenance.min(Provenance::Foreign);
            }
            self.count_steps(region.targets.len() * self.constraints[root].len())?;
            for position in 0..self.constraints[root].len() {
                self.satisfy(self.constraints[root][position], &region);
            }
        }
        Ok(())
    }

    fn count_steps(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        let what = "the number of steps to find what each pointer may point into";
        match limits::within(self.steps, limits::REGION_STEPS, what) {
            Ok(_) => Ok(()),
            Err(error) => Err(error.note("thousands of pointers may each point into thousands of objects")),
        }
    }

    #[inline]
    fn satisfy(&mut self, constraint: Inclusion, region: &Region) {
        match constraint {
            Inclusion::Flow { to, shift } => {
                let is_visible = |object| !self.root_users[to].excludes(self.object_users[object]);
                if self.out.regions[to].include(region, shift, is_visible) {
                    self.worklist.push(to);
                }
            }
            Inclusion::Effect(effect) => {
                let is_speculative = !region.is_exact();
                for &(object, start) in &region.targets {
                    self.apply(effect, object, start, is_speculative);
                }
                if region.may_be_foreign() {
                    self.apply_outside(effect);
                }
            }
            Inclusion::IndirectCall(site) => {
                for object in region.objects() {
                    if let Object::Function(callee) = self.out.objects[object] {
                        self.find_callee(site, callee);
                    }
                }
            }
        }
    }
}

/// An `inttoptr` of an integer that is not constant.
pub struct IntegerCast {
    pub function: FuncId,
    pub integer: Value,
    pub root: RootId,
}
