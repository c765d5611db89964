//! Finds the pointers that may lead outside the module's objects, to memory whose address the host supplied.
//!
//! ```text
//! %node = load ptr, ptr %buffer             the host's, if the module stores no address there
//! %next = load ptr, ptr %node               unknown, since no object stands for the memory that it is read from
//! ```
//!
//! The first depends on what the module does *not* store, so it is decided after the other constraints are solved.

use spv_infer_ir::Result;

use super::integers::{Owner, Slice};
use super::propagate::{IntegerCast, RegionSolver};
use super::root::RootId;
use super::spans::Span;
use super::{Object, ObjectId, Provenance};
use crate::Site;

/// A pointer that is made from an integer may store where another integer was taken to be the host's, which then has
/// to be looked at again. After this many rounds, no load is taken to be the host's.
const MOST_ROUNDS: usize = 3;

impl RegionSolver<'_> {
    /// Solves all constraints, with those that depend on whose an address is.
    pub fn propagate_with_outside(&mut self) -> Result<()> {
        self.propagate()?;
        let casts = std::mem::take(&mut self.integer_casts);
        if casts.is_empty() {
            self.add_host_pointers();
            return self.propagate();
        }
        let slice = Slice::new(self.module, casts.iter().map(|cast| (cast.function, cast.integer)));
        let mut owners = vec![None; casts.len()];
        self.resolve_casts(&casts, &slice, &mut owners)?;
        self.add_host_pointers();
        self.propagate()?;
        // Following the host's pointers may have exposed more objects, and stored to more.
        self.resolve_casts(&casts, &slice, &mut owners)
    }

    /// Gives each cast its sources, until `owners`, which holds what each has been given so far, stays as it is.
    fn resolve_casts(&mut self, casts: &[IntegerCast], slice: &Slice, owners: &mut [Option<Owner>]) -> Result<()> {
        for round in 0..=MOST_ROUNDS {
            let found = slice.owners(|load| round < MOST_ROUNDS && self.reads_only_host_data(load));
            let mut has_changed = false;
            for ((cast, known), owner) in casts.iter().zip(owners.iter_mut()).zip(found) {
                if *known == Some(owner) || *known == Some(Owner::Either) {
                    continue;
                }
                *known = Some(owner);
                has_changed = true;
                match owner {
                    Owner::Module => self.flow(RootId::ROUND_TRIP, cast.root),
                    // Not `Provenance::Host`, because Rust keeps plain numbers in pointers that it never follows.
                    Owner::Host => self.raise(cast.root, Provenance::Foreign),
                    Owner::Either => self.flow(RootId::UNKNOWN, cast.root),
                }
            }
            if !has_changed {
                break;
            }
            self.propagate()?;
        }
        Ok(())
    }

    fn is_written_by_host(&self, object: ObjectId) -> bool {
        match self.out.objects[object] {
            Object::Global(global) => self.module.globals[global].is_from_host(),
            Object::Param(_) => true,
            Object::Variable(_) | Object::Function(_) => false,
        }
    }

    fn reads_only_host_data(&self, (function, id): Site) -> bool {
        let load = &self.module.body(function)[id];
        let form = self.form(function, load.pointer()).expect("a load goes through a pointer");
        let region = &self.graph.known(form.root).listed;
        let span = Span::at(0, self.module.types.store_size(load.ty)).moved(form.shift(), form.range());
        !region.may_be_from_integer()
            && !region.targets.is_empty()
            && region.targets.iter().all(|&(object, start)| {
                self.is_written_by_host(object) && !self.memory.may_hold_own_address(object, span.in_object(start))
            })
    }

    /// A variable that may hold the address of a bound buffer may have it from a launch that bound another.
    fn add_stale_pointers(&mut self, variables: ObjectId) {
        let is_argument = |&object: &ObjectId| self.out.bound_argument(self.module, object).is_some();
        let exposed: Vec<ObjectId> = self.graph.known(RootId::EXPOSED).listed.objects().filter(is_argument).collect();
        for load in self.memory.pointer_loads(variables) {
            let known = self.graph.known(load.root);
            if known.listed.objects().any(|it| self.out.bound_argument(self.module, it).is_some())
                || exposed.iter().any(|&it| self.graph.is_implied(it, known.exposed_to))
            {
                self.raise(load.root, Provenance::Foreign);
            }
        }
    }

    /// A pointer that is loaded from memory that the host writes may always be foreign. It is taken to be the host's
    /// if the module cannot have stored it, and the load is really from that object.
    fn add_host_pointers(&mut self) {
        for object in self.out.objects.keys() {
            if self.outlives_launch(object) {
                self.add_stale_pointers(object);
            }
            if !self.is_written_by_host(object) {
                continue;
            }
            for load in self.memory.pointer_loads(object) {
                let is_hosts = load.is_sure && !self.memory.may_hold_own_address(object, load.span);
                self.raise(load.root, if is_hosts { Provenance::Host } else { Provenance::Foreign });
            }
        }
    }
}
