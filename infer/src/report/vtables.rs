//! Finds the functions that a virtual call may reach: those in its slot of each vtable.
//!
//! ```text
//! %table = load ptr, ptr %shape                     C++ keeps the table in the object, and Rust beside it
//! %slot = getelementptr i8, ptr %table, i64 16
//! %method = load ptr, ptr %slot
//! call float %method(ptr %shape)
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

pub struct Vtables<'m> {
    module: &'m Module,
    /// The functions at each offset from where a vtable's pointer leads, each with the `typeinfo` of its table's class.
    methods: FxHashMap<i64, Vec<(FuncId, Option<GlobalId>)>>,
    /// The `typeinfo` of each class, by its name.
    classes: FxHashMap<String, GlobalId>,
    /// Each class with all its bases, if the module has the `typeinfo` of them all.
    ancestors: FxHashMap<GlobalId, Vec<GlobalId>>,
}

impl<'m> Vtables<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (methods, classes, ancestors) = Default::default();
        let mut vtables = Self { module, methods, classes, ancestors };
        for (id, global) in module.live_globals().filter(|(_, global)| global.is_constant) {
            let Some(value) = global.initializer else { continue };
            if global.name.starts_with("_ZTI") {
                vtables.add_class(id);
            } else if global.name.starts_with("_ZTV") {
                // A class has a table for each base that is not at its start.
                members(module, value).for_each(|(_, table)| vtables.add_table(table, true));
            } else if module.is_from_rust() {
                vtables.add_table(value, false);
            }
        }
        vtables
    }

    fn add_class(&mut self, typeinfo: GlobalId) {
        let module = self.module;
        let bases =
            |class: GlobalId| module.globals[class].initializer.into_iter().flat_map(|it| typeinfos(module, it));
        let ancestors = reachable([typeinfo], |_| true, bases);
        if ancestors.iter().all(|&class| module.globals[class].initializer.is_some()) {
            self.ancestors.insert(typeinfo, ancestors);
        }
        let name = demangled(&module.globals[typeinfo].name).unwrap_or_default();
        self.classes.extend(name.strip_prefix("typeinfo for ").map(|class| (class.into(), typeinfo)));
    }

    /// In C++ a table's pointer leads to its first function, after some offsets and the `typeinfo`.
    fn add_table(&mut self, table: Value, is_cxx: bool) {
        let module = self.module;
        let class = typeinfos(module, table).next();
        let mut start = (!is_cxx).then_some(0);
        for (offset, value) in members(module, table) {
            if let Some((Base::Function(function), 0)) = module.constant_address(value) {
                self.methods.entry(offset - *start.get_or_insert(offset)).or_default().push((function, class));
            }
        }
    }

    /// `None` if the call is not virtual. `class_of` names the class that an object is known to have.
    pub fn targets<'n>(
        &self,
        body: &Body,
        call: &Inst,
        class_of: impl Fn(Value) -> Option<&'n str>,
    ) -> Option<Vec<FuncId>> {
        let loaded_from =
            |value| body.definition(value).filter(|it| matches!(it.op, Op::Load { .. })).map(Inst::pointer);
        let (table, offset) = base_and_offset(self.module, body, loaded_from(call.pointer())?);
        // The object comes second if the result is returned in memory.
        let object = loaded_from(table).filter(|object| call.call_arguments().iter().take(2).any(|it| it == object));
        if object.is_none() && !self.module.is_from_rust() {
            return None;
        }
        let known = object.and_then(class_of).and_then(|name| self.classes.get(name).copied());
        let may_derive = |class, base| self.ancestors.get(&class).is_none_or(|all| all.contains(&base));
        let is_related =
            |class: Option<GlobalId>| class.zip(known).is_none_or(|(a, b)| may_derive(a, b) || may_derive(b, a));
        let methods = self.methods.get(&offset)?.iter().filter(|&&(_, class)| is_related(class));
        let mut targets: Vec<FuncId> = methods.map(|&(function, _)| function).collect();
        targets.sort_unstable();
        targets.dedup();
        Some(targets)
    }
}

/// A constant's own members, with their offsets.
fn members(module: &Module, value: Value) -> impl Iterator<Item = (i64, Value)> {
    let composite = match module.as_const(value) {
        Some(Const::Composite(values)) => value.as_const().map(|id| (module.consts.ty(id), values)),
        _ => None,
    };
    let pairs = composite.into_iter().flat_map(|(ty, values)| module.types.members(ty).zip(values));
    pairs.map(|(member, &value)| (member.offset as i64, value))
}

/// Those that a table or another `typeinfo` points to.
fn typeinfos(module: &Module, value: Value) -> impl Iterator<Item = GlobalId> {
    members(module, value).filter_map(|(_, member)| match module.constant_address(member)? {
        (Base::Global(global), 0) if module.globals[global].name.starts_with("_ZTI") => Some(global),
        _ => None,
    })
}
