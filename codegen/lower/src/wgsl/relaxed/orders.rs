//! Refuses a module whose results may depend on a fence, or on the order of an atomic.
//!
//! An order matters only if one invocation can tell by it that another has got past some access. It can in two ways:
//!
//! ```text
//! data = 1;                                               mine = 1;
//! flag.store(1, release);                                 fence(seq_cst);
//! if (flag.load(acquire)) use(data);                      if (!theirs) enter();
//! ```
//!
//! So a counter may have any order, and so may a flag whose data a barrier orders anyway.

use rustc_hash::FxHashSet;
use spv_infer_core::Site;
use spv_infer_ir::AtomicOp::*;
use spv_infer_ir::Ordering::*;
use spv_infer_ir::*;

use super::accesses::{Footprint, MemoryUse, MemoryUses};
use super::paths::{Paths, is_fence};

struct Search<'a> {
    module: &'a Module,
    accesses: &'a MemoryUses,
    paths: &'a Paths<'a>,
    /// Whether the two invocations are of one workgroup. A barrier then orders them, and they share more memory.
    is_one_workgroup: bool,
}

pub fn check(module: &Module, accesses: &MemoryUses) -> Result<()> {
    if !accesses.values().any(|access| access.observes) {
        return Ok(());
    }
    let paths = Paths::new(module);
    let found = [true, false].into_iter().find_map(|is_one_workgroup| {
        let search = Search { module, accesses, paths: &paths, is_one_workgroup };
        search.flags().iter().find_map(|flag| search.message(flag)).or_else(|| search.mutual_test())
    });
    let Some((function, id)) = found else { return Ok(()) };
    Err(Diagnostic::new("this orders memory for another invocation, and WebGPU has no fences and only relaxed atomics")
        .at(module, function, module.body(function), id)
        .help("pass the data across a barrier, or in a later launch; if none is passed, use the relaxed order, and optimise"))
}

impl Search<'_> {
    fn inst(&self, (function, id): Site) -> &Inst {
        &self.module.body(function)[id]
    }

    fn is_shared(&self, place: &Footprint) -> bool {
        self.is_one_workgroup || !place.is_in_workgroup
    }

    fn spans(&self, scope: Scope) -> bool {
        matches!(scope, Scope::Device | Scope::System) || self.is_one_workgroup && scope != Scope::Invocation
    }

    /// The order of an atomic or a fence, as far as these two invocations go.
    fn order(&self, site: Site) -> Ordering {
        match self.inst(site).op {
            // clang makes CUDA's atomic functions sequential, though they release nothing.
            Op::Atomic(op, Sequential, _) if !matches!(op, Load | Store) && self.module.triple.starts_with("nvptx") => {
                Acquire
            }
            Op::Atomic(_, order, scope) | Op::Fence(order, scope) if self.spans(scope) => order,
            // OpenCL 1.2 has no fence for the device, so programs use the workgroup's.
            Op::Native(_) if is_fence(self.inst(site)) => Sequential,
            _ => Relaxed,
        }
    }

    fn fences_among(&self, sites: &FxHashSet<Site>) -> Vec<Site> {
        let is_ordered_fence = |&site: &Site| is_fence(self.inst(site)) && self.order(site) != Relaxed;
        let mut fences: Vec<Site> = sites.iter().copied().filter(is_ordered_fence).collect();
        fences.sort_unstable();
        fences
    }

    fn sites(&self, is_wanted: impl Fn(Site, &MemoryUse) -> bool) -> Vec<Site> {
        self.accesses.iter().filter(|&(&site, access)| is_wanted(site, access)).map(|(&site, _)| site).collect()
    }

    /// The places at which an invocation may see what another has done.
    fn flags(&self) -> Vec<Footprint> {
        let mut flags = Vec::new();
        for place in self.accesses.values().filter(|access| access.observes).flat_map(|access| &access.places) {
            if self.is_shared(place) && !flags.contains(place) {
                flags.push(*place);
            }
        }
        flags
    }

    /// A release of `flag` that follows an access to some data, which is accessed again after an acquire of it.
    fn message(&self, flag: &Footprint) -> Option<Site> {
        let mut releases = self.sites(|_, access| access.may_race && access.writes && access.reaches(flag));
        let mut acquires = self.sites(|site, it| it.observes && it.reaches(flag) && self.may_race(site, &releases));
        let fences = self.fences_among(&self.paths.before(&releases, self.is_one_workgroup));
        releases.retain(|&site| matches!(self.order(site), Release | AcquireRelease | Sequential));
        releases.splice(..0, fences.iter().copied());
        let &first = releases.first()?;

        // CUDA's and OpenCL's programs often have a fence only on the side that writes.
        if fences.is_empty() && self.fences_among(&self.paths.after(&acquires, self.is_one_workgroup)).is_empty() {
            acquires.retain(|&site| matches!(self.order(site), Acquire | AcquireRelease | Sequential));
        }
        let before = self.paths.before(&releases, self.is_one_workgroup);
        let after = self.paths.after(&acquires, self.is_one_workgroup);
        let later = self.sites(|site, _| after.contains(&site));
        let mut earlier = self.sites(|site, _| before.contains(&site)).into_iter();
        earlier.any(|one| later.iter().any(|&other| self.conflict([one, other], flag))).then_some(first)
    }

    /// False if each of `others` is on only one side of `site`, and always beyond a barrier.
    fn may_race(&self, site: Site, others: &[Site]) -> bool {
        if !self.is_one_workgroup {
            return true;
        }
        let [before, near_before] = [false, true].map(|is_near| self.paths.before(&[site], is_near));
        let [after, near_after] = [false, true].map(|is_near| self.paths.after(&[site], is_near));
        let is_near = |other| near_before.contains(other) || near_after.contains(other);
        others.iter().any(|it| before.contains(it) == after.contains(it) || is_near(it))
    }

    fn conflict(&self, sites: [Site; 2], flag: &Footprint) -> bool {
        let [one, other] = sites.map(|site| &self.accesses[&site]);
        // The accesses to one place have an order anyway.
        let is_of_flag = |access: &MemoryUse| access.may_race && access.reaches(flag);
        let only_adds =
            |site: &Site| matches!(self.inst(*site).op, Op::Atomic(Add | Sub, ..)) && !self.accesses[site].observes;
        (one.writes || other.writes)
            && one.places.iter().any(|place| self.is_shared(place) && other.reaches(place))
            && !(is_of_flag(one) && is_of_flag(other))
            && !sites.iter().all(only_adds)
    }

    /// A load that must not pass a write to another place, where a second such pair has the two places swapped.
    fn mutual_test(&self) -> Option<Site> {
        let is_load = |site| matches!(self.inst(site).op, Op::Load { .. } | Op::Atomic(Load, ..));
        let mut pairs = Vec::new();
        for load in self.sites(|site, access| access.observes && is_load(site)) {
            let before = self.paths.before(&[load], self.is_one_workgroup);
            let mut fences = self.fences_among(&before);
            fences.retain(|&fence| self.order(fence) == Sequential);
            let fenced = self.paths.before(&fences, self.is_one_workgroup);
            let are_sequential = |write| [write, load].iter().all(|&site| self.order(site) == Sequential);
            let is_ordered = |write| fenced.contains(&write) || before.contains(&write) && are_sequential(write);
            for write in self.sites(|site, access| access.may_race && access.writes && is_ordered(site)) {
                for written in self.accesses[&write].places.iter().filter(|place| self.is_shared(place)) {
                    let others = self.accesses[&load].places.iter().filter(|read| !read.is(written));
                    pairs.extend(others.map(|read| (load, written, read)));
                }
            }
        }
        let has_mirror = |written: &Footprint, read: &Footprint| {
            pairs.iter().any(|it| it.1.overlaps(read) && it.2.overlaps(written))
        };
        pairs.iter().find(|(_, written, read)| has_mirror(written, read)).map(|pair| pair.0)
    }
}
