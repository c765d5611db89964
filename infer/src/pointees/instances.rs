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
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::constraints::{Node, PolymorphicCall};
use super::generate::Vars;
use super::{Instance, Solver, schedule};
use crate::unify::{Closed, Evidence, Ground, Member, Open, Parts, Shape, Strength, Table, Var};

/// Types that differ only behind more pointers than this share an instance.
const DEEPEST_KEY: usize = 16;

/// A report shows a helper that is called with more structs than this only at its own row.
const MOST_ROW_INSTANCES: usize = 16;

/// What the calls to a function make of one variable of its scheme.
#[derive(Clone, Copy)]
enum Binding {
    /// The function knows the struct itself. A call may pass a larger one that starts with it.
    Own,
    /// All the calls have this struct.
    Common(Var),
    /// The calls have structs that conflict.
    Polymorphic,
    /// It is no row, so the calls' types are only compared.
    ByKey,
    /// The function only copies or clears it, as this integer. That is the guess unless the calls agree on a type.
    Bytes(Var),
}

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
            let sites = std::mem::take(&mut calls_to[function]);
            let bindings = self.unify_calls(function, &sites);
            if self.goal.keeps_schemes() {
                self.keep_scheme(module, function, &bindings);
            }
            if sites.is_empty() && self.goal.is_report() {
                let result = self.constraints[function].result.map(|node| self.instances[function].vars[node]);
                self.free_results.extend(result);
            }
            let groups = self.group(module, function, sites, &bindings, &mut budget);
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
                self.bind(instance, group, &bindings);
            }
            for caller in instances {
                let constraints = &self.constraints[function];
                let vars = &self.instances[caller].vars;
                if !self.goal.is_report() {
                    schedule::apply_weak_accesses(&mut self.terms.table, constraints, vars);
                }
                schedule::apply_weak_flows(&mut self.terms.table, constraints, vars);
                for &PolymorphicCall { inst, callee, first_quantified } in &constraints.calls {
                    let nodes = (0..self.constraints[callee].quantified.len()).map(|it| first_quantified.index() + it);
                    let vars = nodes.map(|node| vars[Node::new(node)]).collect();
                    calls_to[callee].push(CallSite { caller, inst, vars, keys: SmallVec::new() });
                }
            }
        }
    }

    /// Most functions that take a struct take the same one at each call. This gives it for each row of a scheme, if the
    /// calls' types unify.
    fn unify_calls(&mut self, function: FuncId, sites: &[CallSite]) -> Vec<Binding> {
        let table = &mut self.terms.table;
        let mut bindings = Vec::new();
        let constraints = &self.constraints[function];
        let vars = &self.instances[function].vars;
        let weak_accesses = if self.goal.is_report() { constraints.weak_accesses().collect() } else { Vec::new() };
        for (position, &node) in constraints.quantified.iter().enumerate() {
            let own = vars[node];
            let is_row = table.strength(own) >= Strength::Row;
            let moved = weak_accesses.iter().find(|&&(pointer, _)| !is_row && table.are_equal(vars[pointer], own));
            bindings.push(match table.bounded_core(own) {
                Some(core) if !table.are_equal(core, own) => Binding::Own,
                _ if let Some(&(_, held)) = moved => Binding::Bytes(vars[held]),
                _ if !is_row => Binding::ByKey,
                _ if sites.is_empty() => Binding::Own,
                _ => {
                    let group: Vec<Var> = sites.iter().map(|site| site.vars[position]).collect();
                    table.unify_group(&group, Ground::Place).map_or(Binding::Polymorphic, Binding::Common)
                }
            });
        }
        bindings
    }

    /// Sorts the calls to a function by the instance that they need.
    fn group(
        &mut self,
        module: &Module,
        id: FuncId,
        mut sites: Vec<CallSite>,
        bindings: &[Binding],
        budget: &mut usize,
    ) -> Vec<Vec<CallSite>> {
        let table = &mut self.terms.table;
        for site in &mut sites {
            site.keys = site.vars.iter().map(|&var| key(table, var)).collect();
        }
        let Some(body) = &module.functions[id].body else { return vec![sites] };
        if sites.len() < 2 {
            return vec![sites];
        }
        // A variable that is known at offset 0 needs no copy, since a caller can descend to that member.
        let mut deciding = SmallVec::<[usize; 4]>::new();
        for (position, &node) in self.constraints[id].quantified.iter().enumerate() {
            let is_open = match bindings[position] {
                Binding::ByKey => table.strength(self.instances[id].vars[node]) == Strength::Unbound,
                // Code casts a struct to the row that its callee needs, which costs less than a copy.
                Binding::Polymorphic => {
                    let keys: FxHashSet<InstanceKey> = sites.iter().map(|site| site.keys[position]).collect();
                    self.merged_instances += usize::from(self.goal.is_report() && keys.len() > MOST_ROW_INSTANCES);
                    self.goal.is_report() && keys.len() <= MOST_ROW_INSTANCES
                }
                Binding::Own | Binding::Common(_) | Binding::Bytes(_) => false,
            };
            if is_open && !agree(&sites, position) {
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
                } else {
                    self.merged_instances += 1;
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
    fn bind(&mut self, instance: FuncId, sites: &[CallSite], bindings: &[Binding]) {
        let Instance { source, vars } = &self.instances[instance];
        let source = source.expect("every live function is an instance");
        let table = &mut self.terms.table;
        for (position, &node) in self.constraints[source].quantified.iter().enumerate() {
            let own = vars[node];
            // A call whose types do not fit after all is cast.
            match bindings[position] {
                Binding::Common(common) => _ = table.unify(own, common),
                Binding::Polymorphic | Binding::ByKey | Binding::Bytes(_) if agree(sites, position) => {
                    let known = sites.iter().find(|site| site.keys[position].is_some());
                    for site in known.into_iter().chain(sites.iter().filter(|site| site.keys[position].is_none())) {
                        let _ = table.unify(own, site.vars[position]);
                    }
                }
                Binding::Bytes(integer) => {
                    for site in sites {
                        let _ = table.select_if_free(site.vars[position], 0, Member::new(integer, Evidence::GUESSED));
                    }
                }
                _ => {}
            }
        }
    }

    /// Copies a signature whose variables are still free, and binds each to a type that is only its letter.
    fn keep_scheme(&mut self, module: &mut Module, function: FuncId, bindings: &[Binding]) {
        let table = &mut self.terms.table;
        let constraints = &self.constraints[function];
        let own = &self.instances[function].vars;
        let mut signature: Vec<Var> =
            constraints.params.iter().chain([&constraints.result]).flatten().map(|&it| own[it]).collect();
        let mut unbound = Vec::new();
        let mut rows = Vec::new();
        for (&node, binding) in constraints.quantified.iter().zip(bindings) {
            let var = own[node];
            match binding {
                // A caller has since stored it where all functions see it.
                _ if table.is_shared(var) => {}
                Binding::Polymorphic if signature.iter().any(|&it| table.are_equal(it, var)) => rows.push(var),
                Binding::ByKey if table.strength(var) == Strength::Unbound && !table.is_member(var) => {
                    unbound.push(var)
                }
                _ => {}
            }
        }
        if unbound.is_empty() && rows.is_empty() {
            return;
        }
        let mut copies = [&unbound[..], &rows, &signature].concat();
        let first_copy = table.vars().len();
        table.instantiate(&mut copies);
        self.in_schemes.extend((first_copy..table.vars().len()).map(Var::new));
        signature = copies.split_off(unbound.len() + rows.len());
        let rows = copies.split_off(unbound.len());
        let mut letters: Vec<String> =
            (0..copies.len()).map(|position| letter(b"abcdefghijklmnopq", position)).collect();
        for (&var, letter) in copies.iter().zip(&letters) {
            let ty = module.types.opaque(letter, &[], &[]);
            let term = self.terms.of(&module.types, ty);
            self.terms.table.unify(var, term).expect("an unbound variable that is no member takes any type");
        }
        let rows: Vec<_> = rows.into_iter().zip((0..).map(|position| letter(b"rstuvw", position))).collect();
        letters.extend(rows.iter().map(|(_, letter)| letter.clone()));
        self.schemes.insert(function, super::SignatureScheme { letters, signature, rows });
    }
}

fn letter(alphabet: &[u8], position: usize) -> String {
    let letter = char::from(alphabet[position % alphabet.len()]);
    match position / alphabet.len() {
        0 => letter.into(),
        round => format!("{letter}{round}"),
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
            Shape::Open(Open { first: Some(first), others: None, hint: None, size: 0, .. }) => var = first.var,
            Shape::Open(Open { first: None, others: None, hint: None, .. }) => break,
            Shape::Closed(Closed { label, parts: Parts::Members(_), .. }) => {
                label.hash(&mut hasher);
                break;
            }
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
