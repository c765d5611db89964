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
use spv_infer_ir::*;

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
    /// The predicate of each way.
    values: Vec<Value>,
    /// The ways that lead to it. A predicate that is not derived from any has none.
    before: Option<BTreeSet<Way>>,
}

#[derive(Default)]
pub struct Predicates {
    forks: Vec<Fork>,
    known: FxHashMap<BTreeSet<Way>, Value>,
}

impl Predicates {
    /// One that is derived from no other.
    pub fn given(&mut self, value: Value) -> Predicate {
        self.forks.push(Fork { values: vec![value], before: None });
        Predicate { value, ways: BTreeSet::from([Way { fork: self.forks.len() - 1, position: 0 }]) }
    }

    /// Exactly one of `values` is true where `before` is, and none elsewhere.
    pub fn fork(&mut self, before: &Predicate, values: &[Value]) -> Vec<Predicate> {
        self.known.insert(before.ways.clone(), before.value);
        self.forks.push(Fork { values: values.to_vec(), before: Some(before.ways.clone()) });
        let fork = self.forks.len() - 1;
        let way = |(position, &value)| Predicate { value, ways: BTreeSet::from([Way { fork, position }]) };
        values.iter().enumerate().map(way).collect()
    }

    /// No two of `parts` are true at once.
    pub fn union<'a>(&self, b: &mut Builder, parts: impl Iterator<Item = &'a Predicate> + Clone) -> Predicate {
        let ways = self.simplified(parts.clone().flat_map(|part| &part.ways).copied().collect());
        let known = self.known.get(&ways).copied();
        let derived = known.or_else(|| if parts.clone().count() > 1 { self.as_difference(b, &ways) } else { None });
        let no = b.bool(false);
        Predicate {
            value: derived.unwrap_or_else(|| parts.fold(no, |any, part| b.binary(BinOp::Or, any, part.value))),
            ways,
        }
    }

    /// Replaces all the ways of a fork by those that lead to it.
    fn simplified(&self, mut ways: BTreeSet<Way>) -> BTreeSet<Way> {
        // A fork is newer than those that lead to it, so one pass from the newest is enough.
        let mut next = ways.last().copied();
        while let Some(Way { fork, .. }) = next {
            let all = || (0..self.forks[fork].values.len()).map(|position| Way { fork, position });
            if let Some(before) = &self.forks[fork].before
                && all().all(|way| ways.contains(&way))
            {
                all().for_each(|way| _ = ways.remove(&way));
                ways.extend(before);
            }
            next = ways.range(..Way { fork, position: 0 }).next_back().copied();
        }
        ways
    }

    /// `whole && !rest`, if the other way of the newest fork is all that `ways` lack to be a known predicate. An unrolled
    /// loop that an optimiser has threaded then needs no chain of `or`s for the invocations that have dropped out.
    fn as_difference(&self, b: &mut Builder, ways: &BTreeSet<Way>) -> Option<Value> {
        let &Way { fork, position } = ways.last()?;
        let &[first, second] = &self.forks[fork].values[..] else { return None };
        let mut with_rest = ways.clone();
        with_rest.insert(Way { fork, position: 1 - position });
        let whole = *self.known.get(&self.simplified(with_rest))?;
        Some(b.binary(BinOp::Xor, whole, if position == 0 { second } else { first }))
    }
}
