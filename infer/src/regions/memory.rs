//! Follows pointers through memory, by offset and not by type.
//!
//! Each object has a *slot* for each distinct span and kind of effect on it, with a root for the pointers that pass
//! there. A load's slot is connected to that of each store that it may overlap:
//!
//! | Stored | Loaded as a pointer | Loaded as data |
//! |---|---|---|
//! | a pointer, in the same bytes | that pointer | the stored pointer is exposed |
//! | a pointer, in some of the bytes | unknown, and the stored pointer is exposed | the stored pointer is exposed |
//! | computed data | unknown | |
//! | a constant number | a number | |

use super::propagate::RegionSolver;
use super::root::RootId;
use super::slots::{Effect, EffectKind, Slot};
use super::spans::{Overlap, Span};
use super::{Congruence, ObjectId};

/// An object with this many slots takes every further effect to be at any offset, which bounds the pairs to connect.
const MOST_SLOTS: usize = 512;

impl RegionSolver<'_> {
    pub fn apply_initial(&mut self, object: ObjectId, effect: Effect) {
        self.apply(effect, object, Congruence::ZERO, false);
    }

    /// Applies an effect through a pointer whose root is at `start` in `object`.
    pub fn apply(&mut self, effect: Effect, object: ObjectId, start: Congruence, is_speculative: bool) {
        let slot = self.slot(object, effect.span_in_object(start), effect.kind);
        let Some(value) = effect.value else { return };
        let is_load = effect.kind == EffectKind::LoadPointer;
        let (from, to) = if is_load { (slot, value) } else { (value, slot) };
        if is_speculative {
            self.mark_speculative(to);
        } else if is_load {
            self.memory.surely_loaded.insert(slot);
        }
        // A heap, or a program's own arena, is among the program-scope variables.
        if is_load && !start.is_exact() && self.outlives_launch(object) {
            self.mark_speculative(value);
        }
        if self.memory.attached.insert((slot, value)) {
            self.flow(from, to);
        }
    }

    /// Whether it is a buffer of program-scope variables.
    pub fn outlives_launch(&self, object: ObjectId) -> bool {
        matches!(self.out.objects[object], super::Object::Global(id) if self.module.globals[id].contents.is_some())
    }

    /// The root of a slot, which is made if it is new.
    fn slot(&mut self, object: ObjectId, span: Span, kind: EffectKind) -> RootId {
        if let Some(&known) = self.memory.roots.get(&(object, span, kind)) {
            return known;
        }
        let count = self.memory.slots[object].len();
        if count >= MOST_SLOTS && span != Span::EVERYWHERE {
            return self.slot(object, Span::EVERYWHERE, kind);
        }
        let root = if kind.moves_pointer() { self.new_root() } else { RootId::UNDEFINED };
        let mut new = Slot { span, kind, root, is_mixed: false };
        let is_load = matches!(kind, EffectKind::LoadPointer | EffectKind::LoadData);
        let mut slots = std::mem::take(&mut self.memory.slots[object]);
        for old in &mut slots {
            if is_load { self.connect(&mut new, old) } else { self.connect(old, &mut new) }
        }
        slots.push(new);
        self.memory.slots[object] = slots;
        self.memory.roots.insert((object, span, kind), new.root);
        new.root
    }

    /// Adds the flows of the table above. Two loads, or two stores, have none.
    #[inline]
    fn connect(&mut self, load: &mut Slot, store: &mut Slot) {
        use EffectKind::*;
        // In a heap nearly all slots are mixed, and nearly all pairs overlap.
        let may_add = match (load.kind, store.kind) {
            (LoadPointer, StorePointer) => !load.is_mixed || !store.is_mixed,
            (LoadPointer, StoreData | StoreNumber) => !load.is_mixed,
            (LoadData, StorePointer) => !store.is_mixed,
            _ => false,
        };
        if !may_add {
            return;
        }
        match (load.kind, store.kind, load.span.overlap(store.span)) {
            (_, _, Overlap::Apart) => {}
            // A slot that is everywhere stands for spans of any size, so two of those need not match.
            (LoadPointer, StorePointer, Overlap::Exact) if load.span != Span::EVERYWHERE => {
                self.flow(store.root, load.root)
            }
            (_, StoreNumber, _) => self.flow(RootId::NUMBER, load.root),
            _ => {
                if store.kind == StorePointer && !std::mem::replace(&mut store.is_mixed, true) {
                    self.flow(store.root, RootId::EXPOSED);
                }
                if load.kind == LoadPointer && !std::mem::replace(&mut load.is_mixed, true) {
                    self.flow(RootId::UNKNOWN, load.root);
                }
            }
        }
    }

    /// Applies an effect through a pointer that may lead outside the module's objects. That memory has no slots, so
    /// what is stored there is exposed, and what is loaded from there is unknown.
    pub fn apply_outside(&mut self, effect: Effect) {
        let Some(value) = effect.value else { return };
        if effect.kind == EffectKind::LoadPointer {
            if self.memory.attached.insert((RootId::UNKNOWN, value)) {
                self.flow(RootId::UNKNOWN, value);
            }
        } else if self.memory.attached.insert((RootId::EXPOSED, value)) {
            self.flow(value, RootId::EXPOSED);
        }
    }
}
