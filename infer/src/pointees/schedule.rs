//! Applies one function's constraints, the strongest evidence first.
//!
//! A unification that would clash is not made, so the order decides which use gets the cast:
//!
//! 1. accesses, the commonest type of each pointer first;
//! 2. members, from the innermost outward;
//! 3. flows from members to phis, and then those to the types that GEPs and hints name;
//! 4. elements, now that a struct which starts with an array cannot be mistaken for that array's element;
//! 5. the other flows, in waves that spread from the classes of which most is known;
//! 6. weak evidence, once the callers have had their say.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::constraints::{Constraint, Constraints, IndexedMember, Node, Priority, Rule, Subject};
use super::generate::Vars;
use crate::unify::{Closed, Coercion, Evidence, Label, Member, Open, Parts, Shape, Strength, Table, Var};

/// Each wave carries types one flow further. What is further away than this is unified in any order, so that a long
/// chain of phis costs no more than its length.
const WAVES: usize = 6;

pub fn apply(table: &mut Table, constraints: &mut Constraints, vars: &Vars) {
    apply_accesses(table, &constraints.list, vars);
    for constraint in constraints.list.iter().rev() {
        if let Rule::Member { holder, offset, member, name } = constraint.rule {
            let evidence = match constraint.priority {
                Priority::Declared => Evidence::DECLARED,
                Priority::Named => Evidence::HINTED,
                Priority::Weak => continue,
                Priority::Normal => Evidence::ADDRESSED,
            };
            let _ = table.select(vars[holder], offset, Member { name, ..Member::new(vars[member], evidence) });
        }
    }
    let mut to_named_types = Vec::new();
    let mut flows = Vec::new();
    for constraint in &constraints.list {
        let Rule::Flow { from, to } = constraint.rule else { continue };
        let flow =
            Flow { from: vars[from], to: vars[to], is_to_value: matches!(constraints.subjects[to], Subject::Value(_)) };
        match constraint.priority {
            Priority::Declared if constraints.subjects[to] == Subject::Hinted => _ = table.coerce(flow.from, flow.to),
            Priority::Declared if table.strength(flow.from).min(table.strength(flow.to)) == Strength::Unbound => {
                _ = table.unify(flow.from, flow.to);
            }
            Priority::Named => to_named_types.push(flow),
            _ => flows.push(flow),
        }
    }
    meet_members(table, &flows);
    wave(table, &mut to_named_types, Strength::Unbound);
    apply_elements(table, &mut constraints.list, vars);
    for least in [Strength::Row, Strength::FirstMember, Strength::Unbound] {
        for _ in 0..WAVES {
            if !wave(table, &mut flows, least) {
                break;
            }
        }
    }
    debug_assert!(flows.is_empty(), "the last wave takes every flow");
    apply_copies(table, constraints, vars);
}

/// A copy of the whole of a struct makes one at the other end. So does a copy of any bytes, if they fit at both ends.
pub fn apply_copies(table: &mut Table, constraints: &Constraints, vars: &Vars) {
    for constraint in &constraints.list {
        let Rule::Copy(from, to, size) = constraint.rule else { continue };
        let ends = [vars[from], vars[to]];
        let mut whole = None;
        for end in ends {
            for inner in table.first_members(end) {
                let has_size = (0..8).contains(&(i64::from(size) - table.extent(inner)));
                if whole.is_none() && has_size && table.shape(inner).is_bounded() {
                    whole = Some(inner);
                }
            }
        }
        if let Some(whole) = whole {
            for end in ends {
                let _ = table.select(end, 0, Member::single(whole));
            }
        } else if size > 1 {
            let bytes = table.add(Shape::Open(Open { size, ..Open::default() }));
            for end in ends {
                let _ = table.select_if_free(end, 0, Member::single(bytes));
            }
        }
    }
}

/// What decides between two types that one pointer is accessed as equally often. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TypeRank {
    size: u64,
    is_pointer: bool,
    label: Label,
}

impl TypeRank {
    fn of(table: &mut Table, var: Var) -> Self {
        match table.shape(var) {
            Shape::Closed(Closed { size, parts, label, .. }) => {
                Self { size, is_pointer: matches!(parts, Parts::Pointee(_)), label }
            }
            Shape::Open(union) => {
                Self { size: union.size.into(), is_pointer: false, label: Label::Built(union.hint.map(|it| it.name)) }
            }
        }
    }
}

fn apply_accesses(table: &mut Table, list: &[Constraint], vars: &Vars) {
    struct Access {
        pointer: Node,
        rank: TypeRank,
        held: Var,
        /// How many of the pointer's accesses have this type.
        count: usize,
    }
    let mut accesses = Vec::new();
    for constraint in list {
        if let Rule::Access { pointer, held } = constraint.rule
            && constraint.priority != Priority::Weak
        {
            accesses.push(Access { pointer, rank: TypeRank::of(table, vars[held]), held: vars[held], count: 1 });
        }
    }
    accesses.sort_by_key(|access| access.pointer);
    for of_pointer in accesses.chunk_by_mut(|a, b| a.pointer == b.pointer) {
        if of_pointer.iter().any(|access| access.rank != of_pointer[0].rank) {
            of_pointer.sort_by_key(|access| access.rank);
            for of_type in of_pointer.chunk_by_mut(|a, b| a.rank == b.rank) {
                let count = of_type.len();
                for access in of_type {
                    access.count = count;
                }
            }
            of_pointer.sort_by_key(|access| Reverse((access.count, access.rank)));
        }
        let pointee = vars[of_pointer[0].pointer];
        let commonest = of_pointer[0].held;
        let mut previous = None;
        for access in of_pointer.iter().filter(|access| previous.replace(access.held) != Some(access.held)) {
            let fits = table.select(pointee, 0, Member::new(access.held, Evidence::ACCESSED)).is_ok();
            // An access that clashes is cast, and leaves only a mark.
            if !fits && access.held != commonest {
                let _ = table.select(pointee, 0, Member::new(commonest, Evidence::CAST));
            }
        }
    }
}

fn apply_elements(table: &mut Table, list: &mut [Constraint], vars: &Vars) {
    for constraint in list.iter_mut().rev() {
        let Rule::Element { base, stride, element } = constraint.rule else { continue };
        // Any address is some number of bytes from any other, so that alone does not make an array.
        let says_nothing = stride == 1 && table.strength(vars[element]) == Strength::Unbound;
        if says_nothing
            || table.index(vars[base], stride, Member::new(vars[element], Evidence::ADDRESSED)) == Coercion::Cast
        {
            constraint.priority = Priority::Weak;
        }
    }
}

#[derive(Clone, Copy)]
struct Flow {
    from: Var,
    to: Var,
    /// An array decays to its element when it is passed or stored, as in C. A phi or a load keeps it whole.
    is_to_value: bool,
}

/// Lets a phi that is only loaded and stored be the member that flows to it, before a whole struct can flow to it. That
/// struct then gives its first member, as in `link = &list->head; link = &(*link)->next`.
fn meet_members(table: &mut Table, flows: &[Flow]) {
    for flow in flows.iter().filter(|flow| flow.is_to_value) {
        let is_scalar_member = table.is_member(flow.from) && table.strength(flow.from) <= Strength::FirstMember;
        if is_scalar_member && table.strength(flow.to) == Strength::FirstMember {
            table.coerce(flow.from, flow.to);
        }
    }
}

/// A flow, seen from the end of which less is known.
#[derive(Clone, Copy)]
struct Offer {
    flow: Flow,
    class: Var,
    strength: Strength,
    /// How many of the class's flows would need no cast if it took the type at the other end of this one.
    support: u32,
}

impl Offer {
    fn is_incoming(&self) -> bool {
        self.flow.to == self.class
    }

    fn other_end(&self) -> Var {
        if self.is_incoming() { self.flow.from } else { self.flow.to }
    }
}

/// Applies and removes the flows that have an end of at least this strength. Tells whether there were any.
fn wave(table: &mut Table, flows: &mut Vec<Flow>, least: Strength) -> bool {
    let mut offers = Vec::new();
    flows.retain(|flow| {
        let from = table.find(flow.from);
        let to = table.find(flow.to);
        if from == to {
            return false;
        }
        let from_strength = table.strength(from);
        let to_strength = table.strength(to);
        // An array cannot tell whether it is wanted whole or by element, so it waits for what can.
        let is_array = |shape| matches!(shape, Shape::Closed(Closed { parts: Parts::Elements(_), .. }));
        let is_undecided = to_strength == Strength::Unbound && !flow.is_to_value && is_array(table.shape(from));
        if from_strength.max(to_strength) < least || is_undecided && least != Strength::Unbound {
            return true;
        }
        let (class, strength) = if from_strength < to_strength { (from, from_strength) } else { (to, to_strength) };
        offers.push(Offer { flow: Flow { from, to, ..*flow }, class, strength, support: 0 });
        false
    });
    offers.sort_by_key(|offer| (Reverse(offer.strength), offer.class));
    for to_class in offers.chunk_by_mut(|a, b| a.class == b.class) {
        let first = to_class[0].flow;
        let has_choice = to_class.iter().any(|offer| (offer.flow.from, offer.flow.to) != (first.from, first.to));
        if has_choice && to_class[0].strength != Strength::Closed {
            choose(table, to_class);
        }
        for Offer { flow, .. } in to_class {
            if flow.is_to_value && table.strength(flow.to) == Strength::Unbound && !table.shape(flow.from).is_bounded()
            {
                _ = table.unify(flow.from, flow.to);
            } else {
                table.coerce(flow.from, flow.to);
            }
        }
    }
    !offers.is_empty()
}

/// A type that a class may take. The uses of one declared struct count as one, since a flow will unify them.
#[derive(PartialEq, Eq, Hash)]
enum Candidate {
    Declared(Label),
    Class(Var),
}

impl Candidate {
    fn of(table: &mut Table, var: Var) -> Self {
        match table.shape(var) {
            shape @ Shape::Closed(Closed { label, is_instance: true, .. }) if shape.is_composite() => {
                Self::Declared(label)
            }
            _ => Self::Class(table.find(var)),
        }
    }
}

/// Puts first the offer that spares the most casts. A flow is free if it only descends to a first member, so
/// `select(s, s + 4)` takes the type of the member.
fn choose(table: &mut Table, offers: &mut [Offer]) {
    let mut reachable = FxHashMap::<Candidate, u32>::default();
    let mut wanted = FxHashMap::<Candidate, u32>::default();
    for offer in offers.iter() {
        if offer.is_incoming() {
            for inner in table.first_members(offer.flow.from) {
                *reachable.entry(Candidate::of(table, inner)).or_default() += 1;
            }
        } else {
            *wanted.entry(Candidate::of(table, offer.flow.to)).or_default() += 1;
        }
    }
    let support = |table: &mut Table, candidate: Var| {
        let mut count = reachable.get(&Candidate::of(table, candidate)).copied().unwrap_or(0);
        for inner in table.first_members(candidate) {
            count += wanted.get(&Candidate::of(table, inner)).copied().unwrap_or(0);
        }
        count
    };
    for offer in offers.iter_mut() {
        offer.support = support(table, offer.other_end());
    }
    // On a tie, a pointer's own uses outrank where it comes from.
    offers.sort_by_key(|offer| (Reverse(offer.support), offer.is_incoming()));
    // Pointers to two structs that start alike can both descend to that first member.
    let best = offers[0];
    if best.is_incoming() {
        let mut inner_members = table.first_members(best.flow.from).into_iter();
        if let Some(common) = inner_members.find(|&inner| support(table, inner) > best.support) {
            let _ = table.unify(common, best.class);
        }
    }
}

/// Gives a type to the bytes that have none yet, from the accesses that would suit other types too.
pub fn apply_weak_accesses(table: &mut Table, constraints: &Constraints, vars: &Vars) {
    for &IndexedMember { holder, offset, element } in &constraints.arrays {
        let stride = table.extent(vars[element]) as u32;
        let _ = table.select_if_free(
            vars[holder],
            offset,
            Member { stride, ..Member::new(vars[element], Evidence::ACCESSED) },
        );
    }
    for constraint in constraints.list.iter().filter(|it| it.priority == Priority::Weak) {
        if let Rule::Access { pointer, held } = constraint.rule {
            let innermost = *table.first_members(vars[pointer]).last().expect("a type is its own outermost");
            // Where a member is known, the access only shows that it is used.
            let member = match table.shape(innermost) {
                Shape::Open(_) => Member::new(vars[held], Evidence::GUESSED),
                Shape::Closed(_) if table.are_equal(innermost, vars[pointer]) => continue,
                Shape::Closed(_) => Member::new(innermost, Evidence::GUESSED),
            };
            let _ = table.select_if_free(vars[pointer], 0, member);
        } else if let Rule::Member { holder, offset, member, .. } = constraint.rule {
            let _ = table.select_if_free(vars[holder], offset, Member::new(vars[member], Evidence::ACCESSED));
        }
    }
}

/// Gives a type to the pointers that have none yet, from copies, comparisons and steps of an unknown size.
pub fn apply_weak_flows(table: &mut Table, constraints: &Constraints, vars: &Vars) {
    for constraint in constraints.list.iter().filter(|it| it.priority == Priority::Weak) {
        let (Rule::Peers(a, b) | Rule::Element { base: a, element: b, .. }) = constraint.rule else { continue };
        if table.strength(vars[b]) == Strength::Unbound {
            table.coerce(vars[a], vars[b]);
        } else if table.strength(vars[a]) == Strength::Unbound {
            table.coerce(vars[b], vars[a]);
        }
    }
}
