//! The indirect calls, as the solver sees them.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::{Fit, FuncId, TypeId};

use super::Congruence;
use super::root::RootId;
use crate::Site;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(u32);
entity_impl!(CallId);

/// An argument or a result.
#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: TypeId,
    /// The first of its roots, if it holds pointers, and how far it is from there.
    pub root: Option<RootId>,
    pub shift: Congruence,
}

/// One call of the module, or a summary of all those of one signature that may be to any exposed function.
pub struct Call {
    pub pointer: RootId,
    pub args: Vec<Operand>,
    pub result: Operand,
    /// The functions that its arguments have been passed to.
    pub linked: Vec<FuncId>,
    pub misfits: Vec<(FuncId, Fit)>,
    /// The summary through which it reaches the exposed functions.
    pub summary: Option<CallId>,
}

impl Call {
    pub fn new(pointer: RootId, args: Vec<Operand>, result: Operand) -> Self {
        Self { pointer, args, result, linked: Vec::new(), misfits: Vec::new(), summary: None }
    }
}

#[derive(Default)]
pub struct Calls {
    pub all: PrimaryMap<CallId, Call>,
    pub sites: Vec<(Site, CallId)>,
    /// The summaries, by their pointer and the types of their result and arguments.
    pub summaries: FxHashMap<(RootId, Vec<TypeId>), CallId>,
    pub examined: FxHashSet<(CallId, FuncId)>,
    /// The functions whose types have the same bits as those of some call that may reach them.
    pub fitted: FxHashSet<FuncId>,
    pub methods: Option<FxHashSet<FuncId>>,
}
