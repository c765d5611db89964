//! The effects on memory, and the slots in which each object keeps them.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::root::RootId;
use super::spans::{Overlap, Span};
use super::{Congruence, ObjectId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EffectKind {
    LoadPointer,
    StorePointer,
    LoadData,
    StoreData,
    /// Of zeros, or of another constant, which is no address.
    StoreNumber,
}

impl EffectKind {
    pub fn moves_pointer(self) -> bool {
        matches!(self, Self::LoadPointer | Self::StorePointer)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EffectId(u32);
entity_impl!(EffectId);

/// A read or a write of some bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Effect {
    pub span: Span,
    pub align: u32,
    pub kind: EffectKind,
    /// The pointer that is loaded or stored, if it is one.
    pub value: Option<RootId>,
}

impl Effect {
    pub const fn anywhere(kind: EffectKind) -> Self {
        Self { span: Span::EVERYWHERE, align: 1, kind, value: None }
    }

    /// The bytes of an object that are affected, if the span counts from a root that is at `start` in it.
    pub(super) fn span_in_object(self, start: Congruence) -> Span {
        let mut span = self.span.in_object(start);
        // Where the arithmetic allows every aligned offset and more, the alignment says more than it does.
        if !span.offset.is_exact() && u64::from(self.align).is_multiple_of(span.offset.stride) {
            span.offset = Congruence::new(0, self.align.into());
        }
        // Data that may cover each byte needs one slot, whatever its size.
        let covers_all = span.range.is_none() && (1..=span.size).contains(&span.offset.stride);
        if covers_all && !self.kind.moves_pointer() { Span::EVERYWHERE } else { span }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) span: Span,
    pub(super) kind: EffectKind,
    pub(super) root: RootId,
    /// Whether it has met an effect that it does not match. A store's pointers are then exposed, and a load's unknown.
    pub(super) is_mixed: bool,
}

#[derive(Default)]
pub struct SlotMemory {
    /// Those of the constraints, which are far smaller without them.
    pub(super) effects: PrimaryMap<EffectId, Effect>,
    pub(super) slots: SecondaryMap<ObjectId, Vec<Slot>>,
    pub(super) roots: FxHashMap<(ObjectId, Span, EffectKind), RootId>,
    /// The effects that are applied to a list of exposed objects, each with the root for its pointers.
    pub(super) summaries: FxHashMap<(RootId, Effect), Option<RootId>>,
    /// The pairs of a slot's root and a value's that have a flow already. An effect is applied each time its pointer's
    /// offsets grow.
    pub(super) attached: FxHashSet<(RootId, RootId)>,
    /// The slots from which a pointer is loaded through a pointer that is not speculative.
    pub(super) surely_loaded: FxHashSet<RootId>,
}

/// A slot from which pointers are loaded.
pub struct PointerLoad {
    pub span: Span,
    pub root: RootId,
    /// Whether one of the loads is through a pointer that is not speculative.
    pub is_sure: bool,
}

impl SlotMemory {
    pub fn pointer_loads(&self, object: ObjectId) -> Vec<PointerLoad> {
        let loads = self.slots[object].iter().filter(|slot| slot.kind == EffectKind::LoadPointer);
        loads
            .map(|&Slot { span, root, .. }| PointerLoad { span, root, is_sure: self.surely_loaded.contains(&root) })
            .collect()
    }

    /// Whether the module may put an address into any of these bytes.
    pub fn may_hold_own_address(&self, object: ObjectId, span: Span) -> bool {
        self.slots[object].iter().any(|slot| {
            matches!(slot.kind, EffectKind::StorePointer | EffectKind::StoreData)
                && slot.span.overlap(span) != Overlap::Apart
        })
    }
}
