//! The worklist algorithm that finds the least solution of the constraints.
//!
//! Each constraint hangs on the root whose region it reads. When that region grows, the root is queued, and its
//! constraints are applied to what is new. For `store ptr %a, ptr %p`, each object that `%p` gains gets a slot into which
//! `%a` flows, so solving adds constraints as it goes.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, Module, Result, Value, limits};

use super::answers::Regions;
use super::calls::Calls;
use super::graph::{Graph, Growth, Inclusion};
use super::root::RootId;
use super::slots::{Effect, SlotMemory};
use super::table::RegionTable;
use super::users::Users;
use super::{Congruence, Object, ObjectId, Provenance, Region};

/// Cycles are looked for after this many steps for each node and edge, so that looking is a small part of the work.
const STEPS_BETWEEN_COLLAPSES: usize = 4;

/// After this many steps for each node and edge, large regions are widened. No graph counts as less than a small one.
const STEPS_BEFORE_WIDENING: usize = 16;
const SMALL_GRAPH: usize = 1 << 17;

pub struct RegionSolver<'m> {
    pub module: &'m Module,
    /// Its regions and callees are filled in last.
    pub out: Regions,
    pub graph: Graph,
    pub has_local_arguments: bool,
    pub has_several_entries: bool,
    pub memory: SlotMemory,
    pub calls: Calls,
    pub exposed_lists: FxHashMap<Users, RootId>,
    /// Whether an undefined function has been given a pointer.
    pub has_escapes: bool,
    pub integer_casts: Vec<IntegerCast>,
    /// How often an object has been put through a constraint.
    steps: usize,
    steps_at_collapse: usize,
}

impl<'m> RegionSolver<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut solver = Self {
            module,
            out: Regions::default(),
            graph: Graph::default(),
            has_local_arguments: false,
            has_several_entries: false,
            memory: SlotMemory::default(),
            calls: Calls::default(),
            exposed_lists: FxHashMap::default(),
            has_escapes: false,
            integer_casts: Vec::new(),
            steps: 0,
            steps_at_collapse: 0,
        };
        let built_in: [_; RootId::BUILT_IN_COUNT] = [
            (RootId::UNDEFINED, Provenance::Address, Users::None),
            (RootId::NUMBER, Provenance::Number, Users::None),
            (RootId::EXPOSED, Provenance::Address, Users::None),
            (RootId::ROUND_TRIP, Provenance::Integer, Users::Many),
            (RootId::UNKNOWN, Provenance::Foreign, Users::Many),
        ];
        for (root, provenance, exposed_to) in built_in {
            let made = solver.graph.add_root(Growth { listed: Region::of_provenance(provenance), exposed_to });
            debug_assert_eq!(made.index(), root.index());
        }
        solver.constrain(RootId::EXPOSED, Inclusion::Flow { to: RootId::ROUND_TRIP, shift: Congruence::ANY });
        solver.flow(RootId::ROUND_TRIP, RootId::UNKNOWN);
        solver
    }

    /// A root that points nowhere so far.
    pub fn new_root(&mut self) -> RootId {
        self.graph.add_root(Growth::default())
    }

    /// A root that points to the start of an object.
    pub fn new_root_at(&mut self, object: ObjectId) -> RootId {
        let listed = Region { targets: [(object, Congruence::ZERO)].into(), ..Region::default() };
        self.graph.add_root(Growth { listed, ..Growth::default() })
    }

    pub fn constrain(&mut self, root: RootId, constraint: Inclusion) {
        self.graph.constrain(root, constraint);
    }

    /// States an effect through the pointer `root`.
    pub fn affect(&mut self, root: RootId, effect: Effect) {
        let id = self.memory.effects.push(effect);
        self.constrain(root, Inclusion::Effect(id));
    }

    pub fn flow(&mut self, from: RootId, to: RootId) {
        self.constrain(from, Inclusion::Flow { to, shift: Congruence::ZERO });
    }

    /// Moves a root's provenance up to at least this.
    pub fn raise(&mut self, root: RootId, provenance: Provenance) {
        let added = Growth { listed: Region::of_provenance(provenance), ..Growth::default() };
        self.graph.include(root, &added, Congruence::ZERO);
    }

    pub fn mark_speculative(&mut self, root: RootId) {
        if !self.graph.known(root).listed.is_speculative {
            let listed = Region { is_speculative: true, ..Region::default() };
            self.graph.include(root, &Growth { listed, ..Growth::default() }, Congruence::ZERO);
        }
    }

    pub fn finish(mut self) -> Result<Regions> {
        self.propagate_with_outside()?;
        self.out.callees = self.list_callees();
        self.out.regions = self.share_regions()?;
        debug_assert!(self.out.regions.values().all(|region| region.objects().is_sorted_by(|a, b| a < b)));
        Ok(self.out)
    }

    /// Makes one copy of each region, with its implicit targets written out.
    fn share_regions(&mut self) -> Result<RegionTable> {
        let exposed: Vec<ObjectId> = self.graph.known(RootId::EXPOSED).listed.objects().collect();
        let mut table = RegionTable::default();
        let mut copies = FxHashMap::default();
        for root in self.graph.roots() {
            let leader = self.graph.leader(root);
            if leader != root {
                table.ids.push(table.ids[leader]);
                continue;
            }
            let known = self.graph.take_known(root);
            let is_shared = !root.is_built_in() && (known.listed.targets.len() > 1 || known.exposed_to != Users::None);
            if is_shared {
                if let Some(&copy) = copies.get(&known) {
                    table.ids.push(copy);
                    continue;
                }
                copies.insert(known.clone(), table.shared.next_key());
            }
            let Growth { mut listed, exposed_to } = known;
            if exposed_to != Users::None {
                self.count_steps(exposed.len())?;
                let visible = exposed.iter().filter(|&&object| !exposed_to.excludes(self.graph.object_users[object]));
                let others = std::mem::replace(&mut listed.targets, visible.map(|&it| (it, Congruence::ANY)).collect());
                listed.add_targets(&others);
            }
            table.ids.push(table.shared.push(listed));
        }
        Ok(table)
    }

    pub fn propagate(&mut self) -> Result<()> {
        self.empty_worklist()?;
        while self.link_loose_callees() {
            self.empty_worklist()?;
        }
        Ok(())
    }

    fn empty_worklist(&mut self) -> Result<()> {
        while let Some(visit) = self.graph.next_visit() {
            if self.steps > STEPS_BEFORE_WIDENING * self.graph.size().max(SMALL_GRAPH) && self.widen(&visit) {
                continue;
            }
            let unsatisfied = visit.constraints - visit.satisfied;
            self.count_steps(visit.news.listed.targets.len() * visit.satisfied)?;
            self.count_steps(visit.all.listed.targets.len() * unsatisfied)?;
            // Applying a constraint may change this very root, which is then queued again.
            let first = if visit.has_news { 0 } else { visit.satisfied };
            for position in first..visit.constraints {
                let growth = if position < visit.satisfied { &visit.news } else { &visit.all };
                self.satisfy(self.graph.constraint(&visit, position), growth);
            }
            if self.steps - self.steps_at_collapse > STEPS_BETWEEN_COLLAPSES * self.graph.size() {
                self.steps_at_collapse = self.steps;
                self.graph.collapse_cycles();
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
    fn satisfy(&mut self, constraint: Inclusion, growth: &Growth) {
        let Growth { listed: ref region, exposed_to } = *growth;
        match constraint {
            Inclusion::Flow { to, shift } => self.graph.include(to, growth, shift),
            Inclusion::Effect(id) => {
                let effect = self.memory.effects[id];
                let is_speculative = !region.is_exact();
                for &(object, start) in &region.targets {
                    self.apply(effect, object, start, is_speculative);
                }
                if exposed_to != Users::None {
                    self.apply_to_exposed(effect, exposed_to);
                }
                if region.may_be_foreign() {
                    self.apply_outside(effect);
                }
            }
            Inclusion::IndirectCall(call) => {
                for object in region.objects() {
                    if let Object::Function(callee) = self.out.objects[object] {
                        self.find_callee(call, callee);
                    }
                }
                if exposed_to != Users::None {
                    self.call_exposed(call, exposed_to);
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
