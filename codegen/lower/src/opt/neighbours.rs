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
    /// A vector or an array.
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
        // The solver's forms may name this load as an index, so it keeps its id.
        if b.types.member(groups[group].ty, index.into()).ty == b.body[id].ty {
            let Inst { ty, origin, .. } = b.body[id];
            let op = Op::Extract([index].into());
            let args = Args::from_slice(&[whole]);
            b.body[id] = Inst { op, ty, args, flags: Flags::NONE, origin, decorations: Default::default() };
            return Ok(Rewrite::Keep);
        }
        let value = b.extract(whole, index);
        Ok(Rewrite::Replace(b.bitcast(value, b.body[id].ty)))
    })
}

/// Emits the load or the store at the member `site`, and gives what a load gives.
fn access(b: &mut Builder, &Joined { ref members, ty, align, .. }: &Joined, site: u32) -> Option<Value> {
    let Member { ty: element, offset } = b.types.member(ty, site.into());
    let first = if members[0].position <= members[site as usize].position {
        b.body[members[0].id].pointer()
    } else {
        let own = b.body[members[site as usize].id].pointer();
        b.with_flags(Flags::IN_BOUNDS, |b| b.offset(own, -(offset as i64), &[]))
    };
    let stored: Option<Vec<Value>> = members.iter().map(|member| b.body[member.id].stored_value()).collect();
    let Some(stored) = stored else { return Some(b.load(ty, first, align)) };
    let values: Vec<Value> = stored.into_iter().map(|value| b.bitcast(value, element)).collect();
    let whole = b.construct(ty, &values);
    b.store(first, whole, align);
    None
}
