//! What the solver knows of its answers, beside their types.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, TypeId};

use super::member_names::MemberNames;
use crate::unify::{Evidence, Var};

#[derive(Clone, Default)]
pub struct StructFacts {
    pub members: FxHashMap<u64, MemberFacts>,
    pub is_union: bool,
    /// Whether only names make some of its uses one struct.
    pub is_guessed: bool,
    /// Whether it may be larger than the members that were found.
    pub may_be_larger: bool,
}

#[derive(Clone, Copy, Default)]
pub struct MemberFacts {
    pub evidence: Evidence,
    pub name: Option<NonZeroU32>,
}

#[derive(Default)]
pub struct Facts {
    pub structs: FxHashMap<TypeId, StructFacts>,
    pub names: MemberNames,
    /// In a report, the fallback is a type of its own, which is spelled as the number that stands in for it.
    pub unknown: Option<TypeId>,
    /// The functions whose addresses are in each class.
    pub functions: FxHashMap<Var, Vec<FuncId>>,
    /// Each limit that has cost precision, and how often.
    pub caps: Vec<(&'static str, usize)>,
}
