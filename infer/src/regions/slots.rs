//! The effects on memory, and the slots in which each object keeps them.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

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
        span
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) span: Span,
    pub(super) kind: EffectKind,
    pub(super) root: RootId,
}

#[derive(Default)]
pub struct SlotMemory {
    pub(super) slots: SecondaryMap<ObjectId, Vec<Slot>>,
    /// The pairs of a slot's root and a value's that have a flow already. An effect is applied each time its pointer's
    /// region grows.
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
