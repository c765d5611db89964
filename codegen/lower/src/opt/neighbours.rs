//! Joins the accesses to neighbouring numbers into one access to a vector or an array.
//!
//! ```text
//! %x = load float, ptr %p                   %v = load <2 x float>, ptr %p
//! %y = load float, ptr (%p + 4)      =>     %x = extract %v, 0, and so on
//! ```
//!
//! This is load and store vectorisation, within a block. Loads move up to the first of them and stores down to the
//! last, and never past an access that could overlap. `vectors` and `runs` say which accesses are worth joining.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

/// What a load or a store has to do with the others.
pub enum AccessRole<B> {
    /// It may be joined with those of the same base, which all have one size. It is at this offset from that base.
    Member(B, i64),
    /// It may overlap any other.
    Barrier,
    /// It can overlap no member.
    Apart,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    /// Its position in the function's code.
    pub position: usize,
    pub id: InstId,
}

/// The loads, or the stores, of one base that may be reordered, by their offsets.
pub type Neighbours = BTreeMap<i64, Neighbour>;

/// Accesses that become one, in the order of their addresses.
pub struct Joined {
    pub members: Vec<Neighbour>,
    /// A vector or an array. If the members are narrower than its elements, each of those holds several.
    pub ty: TypeId,
    pub align: u32,
    pub flags: Flags,
}

pub fn find<B: Eq + Hash>(module: &Module, body: &Body, role: impl Fn(&Inst) -> AccessRole<B>) -> Vec<Neighbours> {
    let mut loads = FxHashMap::<B, Neighbours>::default();
    let mut stores = FxHashMap::<B, Neighbours>::default();
    let mut found = Vec::new();
    // A terminator has an effect, so each group ends with its block.
    for (position, (id, inst)) in body.code().enumerate() {
        let mut end = |open: &mut FxHashMap<B, Neighbours>| {
            found.extend(std::mem::take(open).into_values().filter(|group| group.len() > 1));
        };
        if !matches!(inst.op, Op::Load { .. } | Op::Store { .. }) || inst.flags.has(Flags::VOLATILE) {
            if inst.has_effect() {
                end(&mut loads);
                end(&mut stores);
            }
            continue;
        }
        let member = match role(inst) {
            AccessRole::Member(base, offset) => Some((base, offset)),
            AccessRole::Barrier => None,
            AccessRole::Apart => continue,
        };
        let is_store = inst.stored_value().is_some();
        let size = module.types.size(accessed_type(module, body, inst)) as i64;
        let is_apart = member.as_ref().is_some_and(|(base, offset)| {
            let overlapping = offset.saturating_sub(size - 1)..=offset.saturating_add(size - 1);
            stores.get(base).is_some_and(|group| group.range(overlapping).next().is_none())
        });
        if !is_store || !is_apart {
            end(&mut stores);
        }
        if is_store {
            end(&mut loads);
        }
        if let Some((base, offset)) = member {
            let open = if is_store { &mut stores } else { &mut loads };
            open.entry(base).or_default().entry(offset).or_insert(Neighbour { position, id });
        }
    }
    found
}

/// A joined load is made where its earliest member was, and a joined store where its latest was.
pub fn join(b: &mut Builder, groups: &[Joined]) -> Result<()> {
    let mut places = FxHashMap::default();
    for (group, joined) in groups.iter().enumerate() {
        let positions = joined.members.iter().map(|member| member.position);
        let is_store = b.body[joined.members[0].id].stored_value().is_some();
        let site = if is_store { positions.max() } else { positions.min() };
        for (index, member) in (0..).zip(&joined.members) {
            places.insert(member.id, (group, index, site == Some(member.position)));
        }
    }
    let mut loaded = vec![None; groups.len()];
    b.rewrite(|b, id| {
        let Some(&(group, index, is_site)) = places.get(&id) else { return Ok(Rewrite::Keep) };
        if is_site {
            loaded[group] = b.with_flags(groups[group].flags, |b| access(b, &groups[group], index));
        }
        let Some(whole) = loaded[group] else { return Ok(Rewrite::Remove) };
        let Inst { ty, origin, .. } = b.body[id];
        let element = b.types.member(groups[group].ty, 0).ty;
        let (op, source) = if element == ty {
            (Op::Extract([index].into()), whole)
        } else {
            let bytes = b.types.size(ty);
            let offset = u64::from(index) * bytes;
            let word = b.extract(whole, (offset / b.types.size(element)) as u32);
            match b.types.size(element) {
                size if size == bytes => (Op::Cast(CastOp::Bitcast), word),
                size => (Op::Cast(CastOp::Trunc), b.binary_imm(BinOp::LShr, word, (offset % size * 8) as i64)),
            }
        };
        // The solver's forms may name this load as an index, so it keeps its id.
        let args = Args::from_slice(&[source]);
        b.body[id] = Inst { op, ty, args, flags: Flags::NONE, origin, decorations: Default::default() };
        Ok(Rewrite::Keep)
    })
}

/// Emits the load or the store at the member `site`, and gives what a load gives.
fn access(b: &mut Builder, &Joined { ref members, ty, align, .. }: &Joined, site: u32) -> Option<Value> {
    let element = b.types.member(ty, 0).ty;
    let member_bytes = b.types.size(accessed_type(b, &b.body, &b.body[members[0].id]));
    let offset = member_bytes * u64::from(site);
    let first = if members[0].position <= members[site as usize].position {
        b.body[members[0].id].pointer()
    } else {
        let own = b.body[members[site as usize].id].pointer();
        b.with_flags(Flags::IN_BOUNDS, |b| b.offset(own, -(offset as i64), &[]))
    };
    let stored: Option<Vec<Value>> = members.iter().map(|member| b.body[member.id].stored_value()).collect();
    let Some(stored) = stored else { return Some(b.load(ty, first, align)) };
    let per_element = (b.types.size(element) / member_bytes) as usize;
    let values: Vec<Value> = stored.chunks(per_element).map(|parts| element_of(b, parts, element)).collect();
    let whole = b.construct(ty, &values);
    b.store(first, whole, align);
    None
}

/// The element that holds these numbers, the lowest first.
fn element_of(b: &mut Builder, parts: &[Value], element: TypeId) -> Value {
    if let [only] = *parts {
        return b.bitcast(only, element);
    }
    let bits = b.types.bits(b.ty(parts[0]));
    let source_of = |(&part, position): (&Value, u64)| {
        let shifted = b.body.definition(part).filter(|it| it.op == Op::Cast(CastOp::Trunc))?.args[0];
        if position == 0 {
            return Some(shifted);
        }
        let [word, amount] = b.body.definition(shifted).filter(|it| it.op == Op::Binary(BinOp::LShr))?.operands();
        (b.as_bits(amount) == Some(position * bits)).then_some(word)
    };
    let sources: Option<Vec<Value>> = parts.iter().zip(0..).map(source_of).collect();
    // Each part of a joined load extracts its word for itself.
    let is_same = |left: Value, right: Value| {
        let [left_inst, right_inst] =
            [left, right].map(|it| b.body.definition(it).filter(|it| matches!(it.op, Op::Extract(_))));
        left == right
            || left_inst.zip(right_inst).is_some_and(|(left, right)| left.op == right.op && left.args == right.args)
    };
    if let Some([word, others @ ..]) = sources.as_deref()
        && b.ty(*word) == element
        && others.iter().all(|&other| is_same(*word, other))
    {
        return *word;
    }
    let mut joined = b.int(element, 0);
    for (&part, position) in parts.iter().zip(0..) {
        let wide = b.resize(part, element, false);
        joined = b.or_shifted(joined, wide, position * bits as i64);
    }
    joined
}
