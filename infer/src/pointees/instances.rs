//! Monomorphisation, after solving: a function is copied once for each further type that its calls need.
//!
//! ```text
//! id : ∀a. a* -> a*       called with float*, float* and i32*       id(float*), and one copy id(i32*)
//! ```
//!
//! Callers go before their callees, so a call's types are final by the time that its instance is chosen. Nothing is
//! solved again: a copy of the function gets a copy of its solved variables.

use std::hash::{Hash, Hasher};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::constraints::{Node, PolymorphicCall};
use super::generate::Vars;
use super::{Goal, Instance, Solver, schedule};
use crate::unify::{Closed, Open, Parts, Shape, Strength, Table, Var};

/// Types that differ only behind more pointers than this share an instance.
const DEEPEST_KEY: usize = 16;

/// Equal for classes that will close to the same type. An unbound class has none.
type InstanceKey = Option<u64>;

/// One call, from one instance of its caller.
#[derive(Clone)]
struct CallSite {
    caller: FuncId,
    inst: InstId,
    /// The call's copy of each variable of the callee's scheme.
    vars: SmallVec<[Var; 4]>,
    keys: SmallVec<[InstanceKey; 4]>,
}

impl Solver {
    pub(super) fn monomorphise(&mut self, module: &mut Module, bottom_up: &[FuncId]) {
        let mut budget = limits::growth_budget(module);
        let mut calls_to = SecondaryMap::<FuncId, Vec<CallSite>>::new();
        for &function in bottom_up.iter().rev() {
            if matches!(self.goal, Goal::Report(_)) {
                self.keep_scheme(module, function);
            }
            let groups = self.group(module, function, std::mem::take(&mut calls_to[function]), &mut budget);
            // The copies are made first, while the function's own variables are still free.
            let mut instances = SmallVec::<[FuncId; 2]>::from_elem(function, 1);
            for group in groups.iter().skip(1) {
                let copy = self.copy(module, function);
                for site in group {
                    module.body_mut(site.caller)[site.inst].op = Op::Call(copy);
                }
                instances.push(copy);
            }
            for (&instance, group) in instances.iter().zip(&groups) {
                self.bind(instance, group);
            }
            for caller in instances {
                let constraints = &self.constraints[function];
                let vars = &self.instances[caller].vars;
                schedule::apply_weak(&mut self.terms.table, constraints, vars);
                for &PolymorphicCall { inst, callee, first_quantified } in &constraints.calls {
                    let nodes = (0..self.constraints[callee].quantified.len()).map(|it| first_quantified.index() + it);
                    let vars = nodes.map(|node| vars[Node::new(node)]).collect();
                    calls_to[callee].push(CallSite { caller, inst, vars, keys: SmallVec::new() });
                }
            }
        }
    }

    /// Sorts the calls to a function by the instance that they need.
    fn group(
        &mut self,
        module: &Module,
        id: FuncId,
        mut sites: Vec<CallSite>,
        budget: &mut usize,
    ) -> Vec<Vec<CallSite>> {
        let table = &mut self.terms.table;
        for site in &mut sites {
            site.keys = site.vars.iter().map(|&var| key(table, var)).collect();
        }
        let Some(body) = &module.functions[id].body else { return vec![sites] };
        // Vulkan has its copies already, one for each set of objects.
        if sites.len() < 2 || self.goal == Goal::Storage {
            return vec![sites];
        }
        // A variable that is known at offset 0 needs no copy, since a caller can descend to that member.
        let mut deciding = SmallVec::<[usize; 4]>::new();
        for (position, &node) in self.constraints[id].quantified.iter().enumerate() {
            if table.strength(self.instances[id].vars[node]) == Strength::Unbound && !agree(&sites, position) {
                deciding.push(position);
            }
        }
        let mut groups: Vec<Vec<CallSite>> = Vec::new();
        let mut group_with = FxHashMap::<SmallVec<[InstanceKey; 4]>, usize>::default();
        for site in sites {
            let keys = deciding.iter().map(|&position| site.keys[position]).collect();
            let group = *group_with.entry(keys).or_insert_with(|| {
                // Past the growth limit, calls share the last instance and are cast.
                if groups.is_empty() || *budget >= body.insts.len() {
                    *budget -= if groups.is_empty() { 0 } else { body.insts.len() };
                    groups.push(Vec::new());
                }
                groups.len() - 1
            });
            groups[group].push(site);
        }
        groups
    }

    fn copy(&mut self, module: &mut Module, function: FuncId) -> FuncId {
        let copy = module.copy_function(function);
        module.body_mut(copy).edit_values(|_, inst| {
            if inst.op == Op::Call(function) {
                inst.op = Op::Call(copy);
            }
        });
        let mut vars: Vec<Var> = self.instances[function].vars.values().copied().collect();
        self.terms.table.instantiate(&mut vars);
        self.instances[copy] = Instance { source: function.into(), vars: Vars::from(vars) };
        copy
    }

    /// Binds each variable of an instance to the type that its calls agree on, if they do.
    fn bind(&mut self, instance: FuncId, sites: &[CallSite]) {
        let Instance { source, vars } = &self.instances[instance];
        let source = source.expect("every live function is an instance");
        for (position, &node) in self.constraints[source].quantified.iter().enumerate() {
            if agree(sites, position) {
                for site in sites {
                    // A call whose types do not fit after all is cast.
                    let _ = self.terms.table.unify(vars[node], site.vars[position]);
                }
            }
        }
    }

    /// Copies a signature whose variables are still free, and binds each to a type that is only its letter.
    fn keep_scheme(&mut self, module: &mut Module, function: FuncId) {
        let constraints = &self.constraints[function];
        let own = &self.instances[function].vars;
        let signature = constraints.params.iter().chain([&constraints.result]).flatten();
        let mut vars: Vec<Var> = constraints.quantified.iter().chain(signature).map(|&node| own[node]).collect();
        if constraints.quantified.iter().all(|&node| self.terms.table.strength(own[node]) != Strength::Unbound) {
            return;
        }
        self.terms.table.instantiate(&mut vars);
        let signature = vars.split_off(constraints.quantified.len());
        let mut letters = Vec::new();
        for var in vars {
            if self.terms.table.strength(var) == Strength::Unbound {
                let letter = char::from(b'a' + (letters.len() % 26) as u8);
                let round = letters.len() / 26;
                let name = if round == 0 { letter.to_string() } else { format!("{letter}{round}") };
                let ty = module.types.opaque(&name, &[], &[]);
                let term = self.terms.of(&module.types, ty);
                self.terms.table.unify(var, term).expect("an unbound variable takes any type");
                letters.push(name);
            }
        }
        self.schemes.insert(function, super::SignatureScheme { letters, signature });
    }
}

/// Whether all the calls that know one of the variables know it as the same type.
fn agree(sites: &[CallSite], position: usize) -> bool {
    let mut known = sites.iter().filter_map(|site| site.keys[position]);
    known.next().is_none_or(|first| known.all(|key| key == first))
}

fn key(table: &mut Table, mut var: Var) -> InstanceKey {
    if table.strength(var) == Strength::Unbound {
        return None;
    }
    let mut hasher = FxHasher::default();
    for _ in 0..DEEPEST_KEY {
        match table.shape(var) {
            // This row will close to its only member.
            Shape::Open(Open { first: Some(first), others: None, hint: None, .. }) => var = first.var,
            Shape::Open(Open { first: None, others: None, hint: None, .. }) => break,
            Shape::Closed(Closed { label, parts: Parts::Pointee(inner) | Parts::Elements(inner), .. }) => {
                label.hash(&mut hasher);
                var = inner;
            }
            _ => {
                table.find(var).hash(&mut hasher);
                break;
            }
        }
    }
    Some(hasher.finish())
}
