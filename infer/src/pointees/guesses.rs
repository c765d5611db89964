//! Unifies the classes that no flow joins, but that are likely to be one struct. Each group is tried as a whole.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::member_names::MemberNames;
use super::order::SolveOrder;
use super::{Solver, schedule};
use crate::unify::{Closed, Ground, Label, Parts, Shape, Strength, Table, Var};

/// Two rows that share two named members, each with its type, are one struct even if a third with those names is not.
const AGREEMENTS_OF_NAMESAKES: u32 = 4;

impl Solver {
    pub(super) fn guess(&mut self, module: &Module, order: &SolveOrder) {
        let is_instance =
            |ty| module.types.has_pointers(ty) && module.types.as_struct(ty).is_some_and(|it| it.name.is_some());
        let is_named: Vec<bool> = self.terms.declared_types().map(is_instance).collect();
        if is_named.contains(&true) {
            unify_declared_members(&mut self.terms.table, &self.in_schemes, &self.free_results, |label| {
                is_named[label as usize]
            });
        }
        // What is left would only give code fewer casts between structs, at the cost of its time.
        if !self.goal.is_report() {
            return;
        }
        unify_by_member_names(&mut self.terms.table, &self.in_schemes, &self.sources.names);
        self.type_callbacks(module, &order.functions);
        let table = &mut self.terms.table;
        table.update_unions();
        unify_union_members(table);
        let params = module.bodies().filter(|&(id, _)| module.original(id) == id).flat_map(|(id, _)| {
            let vars = &self.instances[id].vars;
            let nodes = self.constraints[id].params.iter().enumerate();
            nodes.filter_map(move |(position, node)| Some((id, position, vars[(*node)?])))
        });
        unify_rust_receivers(table, module, params);
        unify_by_member_names(table, &self.in_schemes, &self.sources.names);
        for step in [schedule::apply_copies, schedule::apply_weak_accesses] {
            for instance in self.instances.values() {
                if let Some(source) = instance.source.expand() {
                    step(table, &self.constraints[source], &instance.vars);
                }
            }
            table.update_unions();
        }
    }
}

/// The classes of a table, each once. A scheme's copy of a class is no evidence, and is left out.
fn classes(table: &Table, in_schemes: &EntitySet<Var>) -> Vec<Var> {
    table.roots().into_iter().filter(|&var| !in_schemes.contains(var)).collect()
}

/// Each use of a declared struct has its own pointees. A member whose uses all agree gets one for the whole module.
/// A use whose pointee is only handed back, out of the module, may be of another struct with that shape, and keeps it.
fn unify_declared_members(
    table: &mut Table,
    in_schemes: &EntitySet<Var>,
    free_results: &[Var],
    is_named: impl Fn(u32) -> bool,
) {
    let mut free = EntitySet::new();
    for &var in free_results {
        if table.strength(var) == Strength::Unbound && !table.is_shared(var) {
            free.insert(table.find(var));
        }
    }
    let mut uses = BTreeMap::<u32, Vec<Var>>::new();
    for var in classes(table, in_schemes) {
        if let Shape::Closed(Closed { label: Label::Declared(label), parts: Parts::Members(_), .. }) = table.shape(var)
            && is_named(label)
            && !leads_to_any(table, var, &free)
        {
            uses.entry(label).or_default().push(var);
        }
    }
    for uses in uses.into_values().filter(|uses| uses.len() > 1) {
        let pointers: Vec<Vec<Var>> = uses.iter().map(|&var| pointers_in(table, var)).collect();
        for member in 0..pointers[0].len() {
            let group: Vec<Var> = pointers.iter().map(|all| pointee(table, all[member])).collect();
            if let Some(common) = table.unify_group(&group, Ground::Place) {
                for all in &pointers {
                    table.redirect(all[member], common);
                }
            }
        }
        let mut variants = FxHashMap::default();
        for (&var, pointers) in uses.iter().zip(&pointers) {
            let mut known_pointee = |&pointer| {
                let pointee = pointee(table, pointer);
                let pointee = table.core(pointee);
                (table.strength(pointee) != Strength::Unbound).then(|| table.find(pointee))
            };
            let key: Vec<Option<Var>> = pointers.iter().map(&mut known_pointee).collect();
            let _ = table.unify(*variants.entry(key).or_insert(var), var);
        }
    }
}

fn leads_to_any(table: &mut Table, holder: Var, classes: &EntitySet<Var>) -> bool {
    pointers_in(table, holder).into_iter().any(|pointer| {
        let pointee = pointee(table, pointer);
        classes.contains(table.find(pointee))
    })
}

fn pointee(table: &mut Table, pointer: Var) -> Var {
    let Shape::Closed(Closed { parts: Parts::Pointee(pointee), .. }) = table.shape(pointer) else {
        unreachable!("a pointer stays one")
    };
    pointee
}

/// The pointers in a declared struct, in an order that depends only on its layout.
fn pointers_in(table: &mut Table, var: Var) -> Vec<Var> {
    let mut pointers = Vec::new();
    let mut pending = vec![var];
    while let Some(var) = pending.pop() {
        match table.shape(var) {
            Shape::Closed(Closed { parts: Parts::Pointee(_), .. }) => pointers.push(var),
            shape @ Shape::Closed(_) => pending.extend(table.parts(shape)),
            Shape::Open(_) => {}
        }
    }
    pointers
}

/// A pointer in a union gets a pointee if all its uses agree on one.
fn unify_union_members(table: &mut Table) {
    let mut groups = BTreeMap::<Var, Vec<Var>>::new();
    for (own, used) in std::mem::take(&mut table.union_pointees) {
        groups.entry(table.find(own)).or_insert_with(|| vec![own]).push(used);
    }
    for group in groups.into_values() {
        table.unify_group(&group, Ground::Place);
    }
}

/// The structs that have a member of each name, with its offset in each.
fn holders_by_name(table: &mut Table, in_schemes: &EntitySet<Var>) -> BTreeMap<NonZeroU32, Vec<(i64, Var)>> {
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for var in classes(table, in_schemes) {
        for (offset, member) in table.struct_members(var) {
            if let Some(name) = member.name {
                holders.entry(name).or_default().push((offset, var));
            }
        }
    }
    for list in holders.values_mut() {
        list.sort_unstable();
    }
    holders
}

/// Rows that have a member of one name at one offset are likely to be one struct.
fn unify_by_member_names(table: &mut Table, in_schemes: &EntitySet<Var>, names: &MemberNames) {
    if names.is_empty() {
        return;
    }
    // The surer guesses go first, since a longer row is the likelier to show that a later guess is wrong.
    for is_strict in [true, false] {
        let mut lists: Vec<_> = holders_by_name(table, in_schemes).into_iter().collect();
        lists.retain(|&(name, _)| !names.is_of_template(name));
        lists.sort_by_key(|(_, list)| std::cmp::Reverse(list.len()));
        for (_, list) in lists {
            for same in list.chunk_by(|a, b| a.0 == b.0) {
                let group: Vec<Var> = same.iter().map(|&(_, var)| var).collect();
                if is_strict {
                    table.unify_alike(&group, AGREEMENTS_OF_NAMESAKES, Ground::Names);
                } else {
                    table.unify_group(&group, Ground::Names);
                }
            }
        }
    }
}

/// What a parameter of a Rust function is known by: its type's path, if it is `self`. Generic types have one path for
/// all their instances, and so tell nothing.
fn rust_role(module: &Module, function: &Function, position: usize) -> Option<String> {
    let param = &function.params[position];
    let name = module.names.text(param.name).filter(|_| module.types.is_pointer(param.ty))?;
    let is_destructor = position == 0 && function.name.contains("drop_in_place");
    if !(is_destructor || name == "self" || name == "f") || !is_rust_symbol(&function.name) {
        return None;
    }
    let path = demangled(&function.name)?;
    if let Some(ty) = path.strip_prefix("core::ptr::drop_in_place") {
        return Some(ty.trim_start_matches("::").strip_prefix('<')?.strip_suffix('>')?.into());
    }
    let (owner, method) = path.rsplit_once("::")?;
    let bracketed = owner.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')).unwrap_or(owner);
    let (ty, implemented) = bracketed.rsplit_once(" as ").unwrap_or((bracketed, ""));
    match &*name {
        "self" if !ty.contains(['<', '&']) && ty.contains("::") => Some(ty.into()),
        "f" if method == "fmt" && implemented.starts_with("core::fmt::") => Some("core::fmt::Formatter".into()),
        _ => None,
    }
}

/// The methods of one Rust type take the same `self`.
fn unify_rust_receivers(table: &mut Table, module: &Module, params: impl Iterator<Item = (FuncId, usize, Var)>) {
    let mut groups = BTreeMap::<String, Vec<Var>>::new();
    for (function, position, var) in params {
        if let Some(role) = rust_role(module, &module.functions[function], position) {
            groups.entry(role).or_default().push(var);
        }
    }
    for group in groups.into_values() {
        table.unify_group(&group, Ground::Names);
    }
}
