//! Lets values that are never needed together share their phis. A GPU keeps a register for each phi, whether or not it
//! holds anything that matters.
//!
//! ```text
//! %x = phi [%a, %left], [undef, %right]
//! %y = phi [undef, %left], [%b, %right]       =>       %x = phi [%a, %left], [%b, %right], which serves as `%y` too
//! ```

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use crate::*;

/// How many of a block's earlier phis are tried as the partner of another.
const MOST_PARTNERS_TRIED: usize = 256;

/// A type, and a position among the values of that type.
type Slot = (TypeId, usize);

/// Values on their way to one of several places. The second `float` for each place is in the same slot.
#[derive(Clone, Default)]
pub struct Slots(BTreeMap<Slot, Value>);

fn slots_for(types: impl Iterator<Item = TypeId>) -> impl Iterator<Item = Slot> {
    let mut counts = BTreeMap::<TypeId, usize>::new();
    types.map(move |ty| {
        let count = counts.entry(ty).or_default();
        *count += 1;
        (ty, *count - 1)
    })
}

impl Slots {
    pub fn holding(module: &Module, body: &Body, values: &[Value]) -> Self {
        let types = values.iter().map(|&value| module.type_of(body, value));
        Self(slots_for(types).zip(values.iter().copied()).collect())
    }

    /// The values for a place that takes these types.
    pub fn read(&self, types: impl Iterator<Item = TypeId>) -> Args {
        slots_for(types).map(|slot| self.0[&slot]).collect()
    }

    /// What the slots hold in `block`, given what each of its predecessors brings. The block must hold only phis so far.
    pub fn merge(module: &mut Module, body: &mut Body, block: BlockId, incoming: &[(BlockId, Self)]) -> Self {
        let used: BTreeSet<Slot> = incoming.iter().flat_map(|(_, slots)| slots.0.keys().copied()).collect();
        let mut merged = Self::default();
        for slot @ (ty, _) in used {
            let undefined = module.undef(ty);
            let values: Args = incoming.iter().map(|(_, slots)| *slots.0.get(&slot).unwrap_or(&undefined)).collect();
            let mut value = values[0];
            if values.iter().any(|&other| other != value) {
                let sources = incoming.iter().map(|&(from, _)| from).collect();
                let phi = body.create(Op::Phi(sources), ty, values, Origin::default());
                body.blocks[block].insts.push(phi);
                value = phi.into();
            }
            merged.0.insert(slot, value);
        }
        merged
    }
}

/// Makes one of any two phis of a block if, on each edge, they agree or one of them is `undef`.
pub fn share_phis(module: &Module, body: &mut Body) {
    let is_undefined = |value: Value| module.as_const(value) == Some(&Const::Undef);
    let mut replacements = SecondaryMap::<InstId, Option<Value>>::new();
    let mut has_shared = false;
    for block in body.order.clone() {
        let partial: Vec<InstId> =
            body.phis(block).filter(|&phi| body[phi].args.iter().any(|&arg| is_undefined(arg))).collect();
        let mut kept: Vec<InstId> = Vec::new();
        for &phi in &partial {
            let fits = |&&other: &&InstId| {
                let mut pairs = body[phi].args.iter().zip(&body[other].args);
                body[phi].ty == body[other].ty
                    && pairs.all(|(&own, &others)| own == others || is_undefined(own) || is_undefined(others))
                    && body[phi].op == body[other].op
            };
            let Some(&partner) = kept.iter().rev().take(MOST_PARTNERS_TRIED).find(fits) else {
                kept.push(phi);
                continue;
            };
            for (position, value) in body[phi].args.clone().into_iter().enumerate() {
                if !is_undefined(value) {
                    body[partner].args[position] = value;
                }
            }
            // What a fast-math flag said of one of them need not hold for the other.
            body[partner].flags = Flags::NONE;
            replacements[phi] = Some(partner.into());
        }
        if kept.len() < partial.len() {
            body.blocks[block].insts.retain(|&id| replacements[id].is_none());
            has_shared = true;
        }
    }
    if has_shared {
        body.edit_values(|_, inst| inst.replace_args(|id| replacements[id]));
    }
}
