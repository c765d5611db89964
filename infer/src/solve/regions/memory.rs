//! Follows pointers through memory. Each object has a slot for each distinct way in which it is touched, and slots
//! that may overlap are connected. A pointer that is read as data is exposed; data that is read as a pointer is forged.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::propagate::Solver;
use super::*;

/// An object with more slots puts every further touch at any offset, which bounds the pairs to connect.
const MOST_SLOTS: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    LoadPointer,
    StorePointer,
    LoadData,
    StoreData,
    /// Of zeros, or of another constant, which is no address.
    StorePlain,
}

/// `size` bytes at an offset, from a root or from an object's start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub offset: Congruence,
    /// The least and the greatest offset.
    pub range: Option<Range>,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Touch {
    pub span: Span,
    pub align: u32,
    pub kind: Kind,
    /// The pointers that are loaded or stored.
    pub value: Option<RootId>,
}

#[derive(Clone, Copy)]
struct Slot {
    span: Span,
    kind: Kind,
    root: RootId,
}

#[derive(Default)]
pub struct Memory {
    slots: SecondaryMap<ObjectId, Vec<Slot>>,
    attached: FxHashSet<(RootId, RootId)>,
    /// The slots that are reached other than by a guess, such as that a forged pointer is in each exposed object.
    certain: FxHashSet<RootId>,
}

impl Span {
    pub const EVERYWHERE: Self = Self { offset: Congruence::ANY, range: None, size: 1 };

    pub fn exact(offset: u64, size: u64) -> Self {
        Self { offset: Congruence::new(offset as i64, 0), range: Some((offset as i64, offset as i64)), size }
    }

    pub fn after(self, offset: Congruence, range: Option<Range>) -> Self {
        let range = self.range.zip(range).map(|(a, b)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)));
        Self { offset: self.offset.plus(offset), range, ..self }
    }

    /// `Some(true)` if the two can overlap only by being the same bytes.
    fn overlap(self, other: Self) -> Option<bool> {
        let ends_before = |a: Self, b: Self| {
            a.range.zip(b.range).is_some_and(|(first, second)| first.1.saturating_add(a.size as i64) <= second.0)
        };
        let Congruence { constant: distance, stride } =
            other.offset.plus(Congruence { constant: self.offset.constant.wrapping_neg(), ..self.offset });
        let interleaves = stride != 0 && distance as u64 >= self.size && stride - distance as u64 >= other.size;
        let is_apart = interleaves || ends_before(self, other) || ends_before(other, self);
        (!is_apart).then_some(distance == 0 && (stride == 0 || stride >= self.size) && self.size == other.size)
    }
}

impl Solver<'_> {
    pub fn touch(&mut self, object: ObjectId, start: Congruence, touch: Touch, is_guess: bool) {
        let mut span = touch.span.after(start, (start.stride == 0).then_some((start.constant, start.constant)));
        if span.offset.stride != 0 && u64::from(touch.align) % span.offset.stride == 0 {
            span.offset = Congruence::new(0, touch.align.into());
        }
        let find = |slots: &[Slot], span| {
            slots.iter().find(|slot| slot.span == span && slot.kind == touch.kind).map(|slot| slot.root)
        };
        let slots = &self.memory.slots[object];
        let span = if slots.len() < MOST_SLOTS || find(slots, span).is_some() { span } else { Span::EVERYWHERE };
        let slot = find(slots, span).unwrap_or_else(|| self.add_slot(object, span, touch.kind));
        if touch.kind == Kind::LoadPointer && !is_guess {
            self.memory.certain.insert(slot);
        }
        let Some(value) = touch.value else { return };
        let (from, to) = if touch.kind == Kind::LoadPointer { (slot, value) } else { (value, slot) };
        if is_guess {
            self.mark_guessed(to);
        }
        if self.memory.attached.insert((slot, value)) {
            self.flow(from, to);
        }
    }

    fn add_slot(&mut self, object: ObjectId, span: Span, kind: Kind) -> RootId {
        let slot = Slot { span, kind, root: self.root() };
        for position in 0..self.memory.slots[object].len() {
            let other = self.memory.slots[object][position];
            let (load, store) =
                if matches!(kind, Kind::LoadPointer | Kind::LoadData) { (slot, other) } else { (other, slot) };
            let Some(is_exact) = load.span.overlap(store.span) else { continue };
            match (load.kind, store.kind) {
                (Kind::LoadPointer, Kind::StorePointer) if is_exact && load.span != Span::EVERYWHERE => {
                    self.flow(store.root, load.root)
                }
                (Kind::LoadPointer, Kind::StorePointer) => {
                    self.flow(store.root, RootId::EXPOSED);
                    self.flow(RootId::FORGED, load.root);
                }
                (Kind::LoadPointer, Kind::StoreData) => self.flow(RootId::FORGED, load.root),
                (Kind::LoadPointer, Kind::StorePlain) => self.flow(RootId::NULL, load.root),
                (Kind::LoadData, Kind::StorePointer) => self.flow(store.root, RootId::EXPOSED),
                _ => {}
            }
        }
        self.memory.slots[object].push(slot);
        slot.root
    }

    /// A pointer that is loaded from the host's memory is the host's, unless the module may have stored it there.
    pub fn read_host_pointers(&mut self) {
        for object in self.out.objects.keys() {
            let is_shared = match self.out.objects[object] {
                Object::Global(global) => self.module.globals[global].is_from_host(),
                other => matches!(other, Object::Param(_)),
            };
            let slots = if is_shared { std::mem::take(&mut self.memory.slots[object]) } else { continue };
            for load in slots.iter().filter(|slot| slot.kind == Kind::LoadPointer) {
                let writes = |slot: &Slot| {
                    matches!(slot.kind, Kind::StorePointer | Kind::StoreData) && slot.span.overlap(load.span).is_some()
                };
                if slots.iter().any(writes) || !self.memory.certain.contains(&load.root) {
                    (self.out.regions[load.root].is_from_integer, self.out.regions[load.root].is_foreign) =
                        (true, true);
                    self.flow(RootId::NULL, load.root);
                } else {
                    self.flow(RootId::HOST, load.root);
                }
            }
            self.memory.slots[object] = slots;
        }
    }
}
