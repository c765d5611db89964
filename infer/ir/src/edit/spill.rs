//! Mends broken uses through memory, and not with phis. A value is stored where it is defined, and loaded where it is missed.
//!
//! It suits a graph in which every path that passes a definition by starts again from one dispatch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ssa::{Broken, ValueUse};
use crate::*;

/// How many of a value's loads are looked at, to find one that a use can share.
const MOST_LOADS_TRIED: usize = 16;

pub fn spill(
    b: &mut Builder,
    dominators: &Dominators,
    broken: Vec<Broken>,
    store: impl Fn(&mut Builder, InstId),
    load: impl Fn(&mut Builder, InstId) -> Value,
) -> Result<()> {
    let spilled: FxHashSet<InstId> = broken.iter().map(|it| it.value).collect();
    let mut loads_before = FxHashMap::<InstId, Vec<(InstId, ValueUse)>>::default();
    for Broken { value, uses, .. } in broken {
        for missing in uses {
            loads_before.entry(missing.place(&b.body)).or_default().push((value, missing));
        }
    }
    let mut loaded = FxHashMap::<InstId, Vec<(BlockId, Value)>>::default();
    let mut unstored = Vec::new();
    b.rewrite(|b, id| {
        // A phi is stored after the last phi.
        if !matches!(b.body[id].op, Op::Phi(_)) {
            unstored.drain(..).for_each(|value| store(b, value));
        }
        for (value, ValueUse { user, position, block }) in loads_before.remove(&id).unwrap_or_default() {
            // The dispatch does not lie between a use and a load that dominates it, so that load serves.
            let loads = loaded.entry(value).or_default();
            let mut latest = loads.iter().rev().take(MOST_LOADS_TRIED);
            let earlier = latest.find(|&&(home, _)| dominators.dominates(home, block)).map(|&(_, load)| load);
            let stand_in = earlier.unwrap_or_else(|| {
                let fresh = load(b, value);
                loads.push((block, fresh));
                fresh
            });
            b.body[user].args[position] = stand_in;
        }
        unstored.extend(spilled.contains(&id).then_some(id));
        Ok(Rewrite::Keep)
    })
}
