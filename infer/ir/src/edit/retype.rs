//! Substitutes types throughout a module.
//!
//! If the map takes `i1` to `i8`, it also takes `{ [4 x i1], float }` to `{ [4 x i8], float }`. A type, like a constant,
//! is newer than its parts, so one pass in order of id maps them all with no recursion.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Const, ConstId, Module, TypeId, Types, Value};

/// What each type becomes. A type that is newer than the map stays as it is.
pub struct TypeMap(Vec<TypeId>);

impl TypeMap {
    /// `replace` is shown each type after its members, and may ask the map so far about those. Where it gives
    /// `None`, the type keeps its shape and takes its members' replacements.
    pub fn new(types: &mut Types, mut replace: impl FnMut(&mut Types, &Self, TypeId) -> Option<TypeId>) -> Self {
        let mut map = Self(Vec::new());
        for ty in (0..types.iter().count()).map(TypeId::new) {
            let mapped =
                replace(types, &map, ty).unwrap_or_else(|| types.map_members(ty, |_, member| map.get(member.ty)));
            map.0.push(mapped);
        }
        map
    }

    #[inline]
    pub fn get(&self, ty: TypeId) -> TypeId {
        self.0.get(ty.index()).copied().unwrap_or(ty)
    }

    #[inline]
    pub fn changes(&self, ty: TypeId) -> bool {
        self.get(ty) != ty
    }
}

/// What each constant becomes.
struct ConstMap(SecondaryMap<ConstId, Option<Value>>);

impl ConstMap {
    fn get(&self, value: Value) -> Value {
        value.as_const().and_then(|id| self.0[id]).unwrap_or(value)
    }
}

impl Module {
    /// Maps the types of values and of memory alike. Instructions keep their operations.
    pub fn retype(&mut self, map: &TypeMap) {
        let constants = self.retype_code(map, |_, _, _| None);
        self.retype_memory(map);
        for global in self.globals.values_mut() {
            global.ty = map.get(global.ty);
            global.initializer = global.initializer.map(|value| constants.get(value));
        }
    }

    /// Maps the types of signatures, results and constant operands, and leaves those of memory. `convert` is shown
    /// each constant whose type changes, with the new type, and gives `None` to keep its contents.
    pub fn retype_values(&mut self, map: &TypeMap, convert: impl FnMut(&mut Self, ConstId, TypeId) -> Option<Value>) {
        self.retype_code(map, convert);
    }

    /// Maps the types that instructions and parameters give to the memory they point to.
    pub fn retype_memory(&mut self, map: &TypeMap) {
        if !self.types.iter().any(|(ty, _)| map.changes(ty)) {
            return;
        }
        for function in self.functions.values_mut() {
            for param in &mut function.params {
                for ty in [&mut param.by_value, &mut param.declared, &mut param.hint].into_iter().flatten() {
                    *ty = map.get(*ty);
                }
            }
            let Some(body) = &mut function.body else { continue };
            body.edit_values(|_, inst| {
                for ty in inst.op.types_mut() {
                    *ty = map.get(*ty);
                }
            });
        }
    }

    fn retype_code(
        &mut self,
        map: &TypeMap,
        convert: impl FnMut(&mut Self, ConstId, TypeId) -> Option<Value>,
    ) -> ConstMap {
        let constants = self.retype_constants(map, convert);
        for function in self.functions.values_mut() {
            function.result = map.get(function.result);
            for param in &mut function.params {
                param.ty = map.get(param.ty);
            }
            let Some(body) = &mut function.body else { continue };
            body.edit_values(|_, inst| {
                inst.ty = map.get(inst.ty);
                for arg in &mut inst.args {
                    *arg = constants.get(*arg);
                }
            });
        }
        constants
    }

    fn retype_constants(
        &mut self,
        map: &TypeMap,
        mut convert: impl FnMut(&mut Self, ConstId, TypeId) -> Option<Value>,
    ) -> ConstMap {
        let mut constants = ConstMap(SecondaryMap::new());
        for id in (0..self.consts.iter().count()).map(ConstId::new) {
            let old_type = self.consts.ty(id);
            let new_type = map.get(self.consts.ty(id));
            let has_new_part = matches!(&self.consts[id], Const::Composite(parts) | Const::Expr(_, parts)
                if parts.iter().any(|&part| constants.get(part) != part));
            if old_type == new_type && !has_new_part {
                continue;
            }
            let converted = if old_type == new_type { None } else { convert(self, id, new_type) };
            let mapped = |parts: &[Value]| parts.iter().map(|&part| constants.get(part)).collect();
            let new = converted.unwrap_or_else(|| match self.consts[id].clone() {
                // A zero that has become a number has another form.
                Const::Zero => self.zero(new_type),
                Const::Composite(parts) => self.constant(new_type, Const::Composite(mapped(&parts))),
                Const::Expr(op, parts) => self.constant(new_type, Const::Expr(op, mapped(&parts))),
                other => self.constant(new_type, other),
            });
            constants.0[id] = Some(new);
        }
        constants
    }
}
