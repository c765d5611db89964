//! Unifies the arguments of calls through a pointer with the parameters of the functions that it may hold.
//!
//! ```text
//! store ptr @on_close, ptr %slot         the address of `@on_close` unifies with the slot's pointee
//! call void %handler(ptr %file)          and so does `%handler`, so `@on_close` takes what `%file` points to
//! ```
//!
//! This is a guess, so it comes late. A module that is compiled has only direct calls by the time that it is
//! solved, and needs none of it.

use std::collections::BTreeMap;

use spv_infer_ir::{FuncId, Module};

use super::Solver;
use super::constraints::Node;
use crate::unify::{Ground, Strength, Var};

/// One parameter of all the functions whose addresses are in one class, and that have as many parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CallbackSlot {
    addresses: Var,
    arity: usize,
    position: usize,
}

impl Solver {
    pub(super) fn type_callbacks(&mut self, module: &Module, functions: &[FuncId]) {
        let mut arguments = Vec::new();
        let mut params = Vec::new();
        for &function in functions {
            let constraints = &self.constraints[function];
            let vars = &self.instances[function].vars;
            let address = self.terms.known_address(function);
            let mut list = |slots: &mut Vec<(CallbackSlot, Var)>, address: Var, nodes: &[Option<Node>]| {
                // An address that was also used as data has joined a class that says nothing of functions.
                if self.terms.table.strength(address) != Strength::Unbound {
                    return;
                }
                let addresses = self.terms.table.find(address);
                let arity = nodes.len();
                for (position, node) in nodes.iter().enumerate() {
                    slots.extend(node.map(|node| (CallbackSlot { addresses, arity, position }, vars[node])));
                }
            };
            for &call in &constraints.indirect_calls {
                let operands = module.body(function)[call].args.iter();
                let nodes: Vec<Option<Node>> = operands.map(|value| constraints.node_of(value.as_inst()?)).collect();
                if let [Some(callee), passed @ ..] = &nodes[..] {
                    list(&mut arguments, vars[*callee], passed);
                }
            }
            if let Some(address) = address {
                list(&mut params, address, &constraints.params);
            }
        }
        let mut groups = BTreeMap::<CallbackSlot, Vec<Var>>::new();
        for (slot, var) in params.into_iter().chain(arguments) {
            groups.entry(slot).or_default().push(var);
        }
        for group in groups.into_values() {
            self.terms.table.unify_group(&group, Ground::Place);
        }
    }
}
