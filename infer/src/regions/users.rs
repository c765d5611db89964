//! Which entry points use each function and each object.
//!
//! Two kernels never run as one invocation, so a pointer that one of them loads cannot lead to the other's variables
//! or arguments. Without this, an address that one kernel exposes would be a target in every kernel of the module.

use cranelift_entity::SecondaryMap;
use spv_infer_ir::{FuncId, Module};

/// A flat lattice over the entry points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Users {
    #[default]
    None,
    One(FuncId),
    /// Several entry points, or code that the module does not hold.
    Many,
}

impl Users {
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Many,
        }
    }

    /// Whether it is certain that no one launch has both.
    pub fn excludes(self, other: Self) -> bool {
        matches!((self, other), (Self::One(first), Self::One(second)) if first != second)
    }
}

pub fn of_functions(module: &Module) -> SecondaryMap<FuncId, Users> {
    let calls = module.call_graph();
    let mut users = SecondaryMap::<FuncId, Users>::new();
    for function in module.addressed_functions() {
        users[function] = Users::Many;
    }
    // Callers come first, so one sweep is enough, except in a cycle. That is given up on.
    for id in calls.bottom_up().rev() {
        let function = &module.functions[id];
        if function.is_root() || calls.is_recursive(id) {
            users[id] = users[id].join(if function.entry.is_some() { Users::One(id) } else { Users::Many });
        }
        for &callee in &calls.callees[id] {
            users[callee] = users[callee].join(users[id]);
        }
    }
    users
}
