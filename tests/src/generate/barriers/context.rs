//! What is known of the invocations that come to a statement, and so which meetings it may have.

use super::syntax::{Mask, Variable};

/// Which invocations agree on a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uniformity {
    Block,
    /// The lanes of the context's mask.
    Warp,
    Divergent,
}

/// What a statement may do with workgroup barriers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Barriers {
    /// Every invocation that has not ended comes to this statement, or to a copy of it, after as many barriers.
    InStep,
    /// The others may be at any barrier. So each barrier from here to the kernel's end exchanges through `Sides`.
    OutOfStep,
    /// Others are waiting for these invocations elsewhere.
    Forbidden,
}

/// Which invocations may have ended, or may end here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exits {
    None,
    WholeWarps,
    Any,
}

#[derive(Clone)]
pub struct Context {
    pub barriers: Barriers,
    /// The lanes that come to this statement or to a copy of it, unless they have ended.
    pub mask: Option<Mask>,
    pub exits: Exits,
    /// The variables in scope.
    pub variables: Vec<(Variable, Uniformity)>,
    pub depth: u32,
    /// How often the loops around the statement may run it.
    pub repeats: u32,
    pub is_in_helper: bool,
}

impl Context {
    /// The context inside a branch or loop whose condition has this uniformity.
    pub fn under(&self, uniformity: Uniformity) -> Self {
        let splits_warps = uniformity == Uniformity::Divergent && self.mask.is_some();
        let splits_block = uniformity != Uniformity::Block && self.barriers == Barriers::InStep;
        Self {
            barriers: if splits_warps || splits_block { Barriers::Forbidden } else { self.barriers },
            mask: self.mask.filter(|_| !splits_warps),
            depth: self.depth + 1,
            ..self.clone()
        }
    }

    /// The context of code that only the lanes of `mask` run.
    pub fn narrowed(&self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self.under(Uniformity::Divergent) }
    }

    /// The context inside a loop of at most `trips`, once its condition is accounted for.
    pub fn repeated(mut self, trips: u32, counter: Variable, uniformity: Uniformity) -> Self {
        self.repeats *= trips;
        self.variables.push((counter, uniformity));
        self
    }
}
