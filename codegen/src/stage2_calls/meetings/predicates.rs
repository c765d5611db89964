//! Predicates, which say whether an invocation's own path leads through some block or edge.
//!
//! A predicate also lists the branch edges that it is made of. Where all the edges of a branch have come together, it is
//! that branch's own predicate again, and costs no instruction:
//!
//! ```text
//! (p && c) || (p && !c)      =>      p
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

/// One way out of a fork, by the fork's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Way {
    fork: usize,
    position: usize,
}

#[derive(Clone)]
pub struct Predicate {
    pub value: Value,
    ways: BTreeSet<Way>,
}

struct Fork {
    way_count: usize,
    /// The ways that lead to it. A predicate that is not derived from any has none.
    before: Option<BTreeSet<Way>>,
}

#[derive(Default)]
pub struct Predicates {
    forks: Vec<Fork>,
    known: FxHashMap<BTreeSet<Way>, Value>,
}

/// `left && right`. The right may be poison where the left is false, so this is no `and`.
pub fn both(b: &mut Builder, left: Value, right: Value) -> Value {
    let no = b.bool(false);
    if b.as_bits(right) == Some(1) { left } else { b.select(left, right, no) }
}

impl Predicates {
    /// One that is derived from no other.
    pub fn given(&mut self, value: Value) -> Predicate {
        self.forks.push(Fork { way_count: 1, before: None });
        Predicate { value, ways: BTreeSet::from([Way { fork: self.forks.len() - 1, position: 0 }]) }
    }

    /// Exactly one of `values` is true where `before` is, and none elsewhere.
    pub fn fork(&mut self, before: &Predicate, values: &[Value]) -> Vec<Predicate> {
        self.known.insert(before.ways.clone(), before.value);
        self.forks.push(Fork { way_count: values.len(), before: Some(before.ways.clone()) });
        let fork = self.forks.len() - 1;
        let way = |(position, &value)| Predicate { value, ways: BTreeSet::from([Way { fork, position }]) };
        values.iter().enumerate().map(way).collect()
    }

    /// No two of `parts` are true at once.
    pub fn union<'a>(&self, b: &mut Builder, parts: impl Iterator<Item = &'a Predicate> + Clone) -> Predicate {
        let mut ways: BTreeSet<Way> = parts.clone().flat_map(|part| &part.ways).copied().collect();
        // A fork is newer than those that lead to it, so one pass from the newest is enough.
        let mut next = ways.last().copied();
        while let Some(Way { fork, .. }) = next {
            let first = Way { fork, position: 0 };
            let Fork { way_count, before } = &self.forks[fork];
            if let Some(before) = before
                && ways.range(first..Way { fork: fork + 1, position: 0 }).count() == *way_count
            {
                (0..*way_count).for_each(|position| _ = ways.remove(&Way { fork, position }));
                ways.extend(before);
            }
            next = ways.range(..first).next_back().copied();
        }
        let no = b.bool(false);
        let known = self.known.get(&ways).copied();
        Predicate {
            value: known.unwrap_or_else(|| parts.fold(no, |any, part| b.binary(BinOp::Or, any, part.value))),
            ways,
        }
    }
}
