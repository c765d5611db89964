//! Types the parameters that a callback leaves unused, from the calls through the pointers that may hold it.
//!
//! ```text
//! store ptr @on_close, ptr %slot         the address of `@on_close` unifies with the slot's pointee
//! call void %handler(ptr %file)          and so does `%handler`, so `@on_close` takes what `%file` points to
//! ```
//!
//! This is weak evidence, so it comes last. A module that is compiled has only direct calls by the time that it is
//! solved, and needs none of it.

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, Module};

use super::Solver;
use super::constraints::Node;
use crate::unify::{Strength, Var};

/// One parameter of all the functions whose addresses are in one class, and that have as many parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
        // What a call passes outranks what another callback makes of it, which may be a derived type.
        let table = &mut self.terms.table;
        let mut lenders = FxHashMap::default();
        for &(slot, var) in arguments.iter().chain(&params) {
            if table.strength(var) != Strength::Unbound {
                lenders.entry(slot).or_insert(var);
            }
        }
        for (slot, param) in params {
            if let Some(&lender) = lenders.get(&slot)
                && table.strength(param) == Strength::Unbound
            {
                table.coerce(lender, param);
            }
        }
    }
}
