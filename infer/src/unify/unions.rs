//! The members of a union are the scalars of all its variants.
//!
//! A struct that is placed in a union keeps its own class, since another variant may have another struct at that offset.
//! Only its scalars are copied, to the bytes that have none yet.

use super::nesting::{Nesting, Unions};
use super::table::Clash;
use super::{Member, Parts, Shape, Table, Var};

/// So many scalars of one struct are copied.
const MOST_SCALARS: usize = 256;

impl Table {
    /// Whether a member of a union is copied into it, and not kept. An array is kept.
    pub(super) fn is_variant(&mut self, member: Member) -> bool {
        match self.shape(member.var) {
            Shape::Open(open) => open.stride == 0 && member.stride == 0,
            Shape::Closed(closed) => matches!(closed.parts, Parts::Members(_)) && member.stride == 0,
        }
    }

    pub(super) fn add_variant(
        &mut self,
        union: Var,
        offset: i64,
        variant: Member,
        nesting: Nesting,
    ) -> Result<(), Clash> {
        if matches!(self.shape(variant.var), Shape::Open(_)) {
            self.variants.push((union, offset, variant));
        }
        self.copy_scalars(union, offset, variant, nesting)
    }

    fn copy_scalars(&mut self, union: Var, offset: i64, variant: Member, nesting: Nesting) -> Result<(), Clash> {
        let nesting = self.deeper(nesting, true)?;
        let mut pending = vec![(offset, variant)];
        for _ in 0..MOST_SCALARS {
            let Some((start, member)) = pending.pop() else { break };
            if self.are_equal(member.var, union) {
                continue;
            }
            if !self.is_variant(member) {
                let _ = self.or_undo(|table| table.place(union, start, member, Unions::Allowed, nesting));
                continue;
            }
            let members = self.struct_members(member.var);
            let name_at = |offset| member.name.filter(|_| offset == 0);
            let inner = members.into_iter().rev().filter(|&(offset, _)| offset >= 0);
            pending.extend(
                inner.map(|(at, it)| (start.saturating_add(at), Member { name: name_at(at).or(it.name), ..it })),
            );
        }
        Ok(())
    }

    /// Copies the scalars that the variants have gained since they were placed.
    pub fn update_unions(&mut self) {
        let mut variants = std::mem::take(&mut self.variants);
        for (union, _, variant) in &mut variants {
            *union = self.find(*union);
            variant.var = self.find(variant.var);
        }
        variants.sort_by_key(|&(union, offset, variant)| (union, offset, variant.var));
        variants.dedup_by_key(|&mut (union, offset, variant)| (union, offset, variant.var));
        for (union, offset, variant) in variants {
            let _ = self.select(union, offset, variant);
        }
    }
}
