//! The accesses to memory that invocations share, each with the places that it may reach.
//!
//! The heap counts only if a pointer into it passes through other shared memory. The runtime's own atomics do not count,
//! and neither do those on the guard of a static.

use std::collections::BTreeMap;

use spv_infer_core::Site;
use spv_infer_core::regions::{Congruence, Object, Regions};
use spv_infer_ir::*;
use spv_infer_runtime::{GUARD_ACQUIRE, HEAP};

#[derive(Clone, Copy, PartialEq)]
pub struct Footprint {
    object: Object,
    offset: Congruence,
    size: i64,
    pub is_in_workgroup: bool,
}

impl Footprint {
    pub fn overlaps(&self, other: &Self) -> bool {
        let distances = other.offset.minus(self.offset);
        self.object == other.object && (1 - other.size..self.size).any(|distance| distances.contains(distance))
    }

    /// Whether both are always the very same bytes.
    pub fn is(&self, other: &Self) -> bool {
        self == other && self.offset.is_exact()
    }
}

pub struct MemoryUse {
    pub places: Vec<Footprint>,
    pub writes: bool,
    /// Whether it is atomic or volatile, and so may race with another.
    pub may_race: bool,
    /// Whether it may race, and something uses what it reads.
    pub observes: bool,
    /// Whether it is sure that no other invocation has the address. One that has been an integer may have gone anywhere.
    pub is_own: bool,
}

impl MemoryUse {
    pub fn reaches(&self, place: &Footprint) -> bool {
        self.places.iter().any(|own| own.overlaps(place))
    }
}

pub type MemoryUses = BTreeMap<Site, MemoryUse>;

struct SharedMemory<'a> {
    module: &'a Module,
    regions: std::sync::Arc<Regions>,
}

pub fn find(module: &Module) -> Result<MemoryUses> {
    let memory = SharedMemory { module, regions: Regions::of(module)? };
    let guards = memory.guards();
    let is_heap_shared = memory.is_heap_shared();
    let mut accesses = MemoryUses::new();
    for (function, body) in module.bodies() {
        let used = entity_set(body.code().flat_map(|(_, inst)| &inst.args).filter_map(|arg| arg.as_inst()));
        for (id, inst) in body.code() {
            let is_atomic = matches!(inst.op, Op::Atomic(..));
            let mut places = memory.places_of(function, inst);
            let is_guard = |place: &Footprint| guards.iter().any(|guard| guard.overlaps(place));
            if places.is_empty() || is_atomic && (module.functions[function].is_runtime || places.iter().all(is_guard))
            {
                continue;
            }
            let is_own = |place: &Footprint| !is_heap_shared && memory.is_heap(place);
            places.retain(|place| !is_own(place));
            let is_own = places.is_empty() && is_atomic && !memory.may_be_from_integer(function, inst.pointer());
            let may_race = is_atomic || inst.flags.has(Flags::VOLATILE);
            let writes = !matches!(inst.op, Op::Load { .. } | Op::Atomic(AtomicOp::Load, ..));
            let observes = may_race && used.contains(id);
            accesses.insert((function, id), MemoryUse { places, writes, may_race, observes, is_own });
        }
    }
    Ok(accesses)
}

impl SharedMemory<'_> {
    fn places_of(&self, function: FuncId, inst: &Inst) -> Vec<Footprint> {
        match inst.op {
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
                let ty = accessed_type(self.module, self.module.body(function), inst);
                self.places(function, inst.pointer(), Some(self.module.types.size(ty)))
            }
            Op::MemCopy { .. } | Op::MemSet { .. } | Op::Native(_) => {
                inst.args.iter().flat_map(|&arg| self.places(function, arg, None)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// With no size, any byte of each object may be reached.
    fn places(&self, function: FuncId, pointer: Value, size: Option<u64>) -> Vec<Footprint> {
        let Some(form) = self.regions.of_value(self.module, function, pointer) else { return Vec::new() };
        let place = |&(object, offset): &(_, Congruence)| {
            let object = self.regions.objects[object];
            let offset = if size.is_some() { offset.plus(form.shift()) } else { Congruence::new(0, 1) };
            let is_in_workgroup = self.shared_space(object)? == Space::WORKGROUP;
            Some(Footprint { object, offset, size: size.unwrap_or(1) as i64, is_in_workgroup })
        };
        self.regions.region(&form).targets.iter().filter_map(place).collect()
    }

    fn may_be_from_integer(&self, function: FuncId, pointer: Value) -> bool {
        let form = self.regions.of_value(self.module, function, pointer);
        form.is_some_and(|form| self.regions.region(&form).may_be_from_integer())
    }

    fn shared_space(&self, object: Object) -> Option<Space> {
        let space = match object {
            Object::Global(global) if !self.module.globals[global].is_constant => self.module.globals[global].space,
            Object::Param((function, param)) => self.module.types.space(self.module.body(function)[param].ty)?,
            _ => return None,
        };
        (![Space::FUNCTION, Space::PRIVATE, Space::INPUT, Space::OUTPUT].contains(&space)).then_some(space)
    }

    fn is_heap(&self, place: &Footprint) -> bool {
        matches!(place.object, Object::Global(global) if self.module.globals[global].name.starts_with(HEAP))
    }

    fn code(&self) -> impl Iterator<Item = (Site, &Inst)> {
        self.module.bodies().flat_map(|(function, body)| body.code().map(move |(id, inst)| ((function, id), inst)))
    }

    fn guards(&self) -> Vec<Footprint> {
        let takes_one =
            |inst: &Inst| matches!(inst.op, Op::Call(id) if *self.module.functions[id].name == *GUARD_ACQUIRE);
        let calls = self.code().filter(|(_, inst)| takes_one(inst));
        calls.flat_map(|((function, _), inst)| self.places(function, inst.args[0], Some(1))).collect()
    }

    fn is_heap_shared(&self) -> bool {
        let moves_pointer = |((function, id), inst): (Site, &Inst)| {
            let has_heap = |places: &[Footprint]| places.iter().any(|place| self.is_heap(place));
            let holders = self.places_of(function, inst);
            let mut moved = inst.args[1..].iter().copied().chain([id.into()]);
            !holders.is_empty() && !has_heap(&holders) && moved.any(|it| has_heap(&self.places(function, it, None)))
        };
        // Where one end is a load or a store the pointer shows, but two copies may pass it unseen.
        let [copied_to, copied_from] = [0, 1].map(|end| {
            let copies = self.code().filter(|(_, inst)| matches!(inst.op, Op::MemCopy { .. }));
            let ends = copies.map(|((function, _), inst)| self.places(function, inst.args[end], None));
            ends.filter(|places| !places.iter().any(|place| self.is_heap(place))).flatten().collect::<Vec<_>>()
        });
        self.code().filter(|(_, inst)| inst.op.is_access()).any(moves_pointer)
            || copied_to.iter().any(|place| copied_from.contains(place))
    }
}
