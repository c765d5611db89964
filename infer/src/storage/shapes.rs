//! Finds the accesses that have the same plan in each object, so that one of them is planned for all.
//!
//! In a program with a heap, most pointers have one region, and most accesses are to a few offsets from a root.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::Solution;
use super::access::Access;
use crate::Site;
use crate::regions::{Form, Interval, RegionId};

/// All that the plans of a load or a store depend on.
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    region: RegionId,
    constant: i64,
    terms: SmallVec<[(i64, Option<Interval>); 1]>,
    ty: TypeId,
    align: u32,
    writes: bool,
}

impl Solution {
    /// `None` for an access that is planned by itself, which any is that has one object.
    pub fn shape(&self, module: &Module, form: &Form, ty: TypeId, align: u32, writes: bool) -> Option<Shape> {
        (module.has_flat_pointers && self.regions.region(form).targets.len() > 1).then(|| Shape {
            region: self.regions.region_id(form),
            constant: form.constant,
            terms: form.terms.iter().map(|term| (term.stride, term.range)).collect(),
            ty,
            align,
            writes,
        })
    }

    /// The access that was planned in place of this one, or else itself.
    pub fn representative(&self, access: Site) -> Site {
        self.representatives.get(&access).copied().unwrap_or(access)
    }

    /// The first access of each shape.
    pub(super) fn choose_representatives(&mut self, module: &Module, accesses: &[Access]) -> Vec<Access> {
        let mut firsts = FxHashMap::default();
        let mut chosen = Vec::new();
        for access in accesses {
            let shape = self.shape(module, &self.form(module, access), access.ty, access.align, access.writes);
            let first = match shape.filter(|_| !access.is_atomic) {
                Some(shape) => *firsts.entry((shape, access.is_bulk, access.clears)).or_insert(access.site),
                None => access.site,
            };
            if first == access.site {
                chosen.push(*access);
            } else {
                self.representatives.insert(access.site, first);
            }
        }
        chosen
    }
}
