//! Spells the signature of each instance of a function, and the scheme that they share.

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, InstId, Op, TypeId, sigiled};

use super::Report;
use crate::first_member;

impl Report {
    /// A polymorphic function's type, such as `∀a. a* -> a*`.
    pub(super) fn scheme(&self, id: FuncId) -> Option<String> {
        let function = &self.module.functions[self.pointees.source(id)];
        // Only the host calls an entry point, and it chooses no types.
        if function.entry.is_some() {
            return None;
        }
        if let Some(input) = &self.input {
            return input.scheme(*self.input_functions.get(&function.name)?);
        }
        let scheme = self.pointees.schemes.get(&self.pointees.source(id))?;
        let mut vars = scheme.signature.iter();
        let mut show = |ty| {
            let var = if self.module.types.has_pointers(ty) { vars.next() } else { None };
            let answer = var.map(|&var| self.pointees.of_var(var));
            match (scheme.rows.iter().find(|(row, _)| Some(row) == var), answer, self.module.types.space(ty)) {
                (Some((_, rest)), Some(row), Some(space)) => {
                    format!("{}{}*", self.show_row(row, rest), self.notation.suffix(space))
                }
                _ => self.show_typed(ty, answer),
            }
        };
        let params: Vec<String> = function.params.iter().map(|param| show(param.ty)).collect();
        let params = if params.len() == 1 { params.concat() } else { format!("({})", params.join(", ")) };
        let text = format!("{params} -> {}", show(function.result));
        // A variable inside a named struct does not show.
        let words: Vec<&str> = text.split([' ', '*', '(', ')', '[', ']', ',']).collect();
        let letters: Vec<&str> = scheme.letters.iter().map(|it| &**it).filter(|it| words.contains(it)).collect();
        (!letters.is_empty()).then(|| format!("∀{}. {text}", letters.join(" ")))
    }

    /// Such as `{ 16: i64 | r }`.
    fn show_row(&self, row: TypeId, rest: &str) -> String {
        let members = match self.module.types.as_struct(row).filter(|fields| fields.name.is_none()) {
            Some(fields) => fields.members.iter().map(|it| format!("{}: {}", it.offset, self.show(it.ty))).collect(),
            None => vec![format!("0: {}", self.show(row))],
        };
        format!("{{ {} | {rest} }}", members.join(", "))
    }

    pub(super) fn result_of(&self, id: FuncId) -> Option<TypeId> {
        if self.storage.is_none() {
            return self.pointees.of_result(id);
        }
        let returned =
            self.module.body(id).code().filter(|(_, inst)| inst.op == Op::Return).flat_map(|(_, it)| &it.args);
        returned.filter_map(|value| self.pointee_of((id, value.as_inst()?))).next()
    }

    pub(super) fn signature(&self, id: FuncId, name: &str) -> String {
        let function = &self.module.functions[id];
        let body = self.module.body(id);
        let params = self.kernel_params(id).unwrap_or_else(|| {
            let show = |&inst| {
                format!(
                    "{} {}",
                    self.show_typed(body[inst].ty, self.pointee_of((id, inst))),
                    self.value_name(id, inst.into())
                )
            };
            body.params.iter().map(show).collect()
        });
        format!("{} {name}({})", self.show_typed(function.result, self.result_of(id)), params.join(", "))
    }

    /// A kernel has no parameters on Vulkan. These are the input's, each pointing to what its buffer holds.
    fn kernel_params(&self, id: FuncId) -> Option<Vec<String>> {
        let input = self.input.as_ref()?;
        let function = &self.module.functions[id];
        if !function.is_kernel() {
            return None;
        }
        let written = *self.input_functions.get(&function.name)?;
        let mut pointees = FxHashMap::default();
        for (inst, _) in self.module.body(id).code() {
            if let Some(pointee) = self.pointee_of((id, inst)) {
                pointees.entry(self.value_name(id, inst.into())).or_insert(pointee);
            }
        }
        for &global in self.constraints(id).globals.keys() {
            let pointee = self.pointee_of_global(global).and_then(|ty| first_member(&self.module.types, ty));
            if let Some((_, element)) = pointee {
                pointees.entry(sigiled('%', &self.module.globals[global].name)).or_insert(element);
            }
        }
        let body = input.module.body(written);
        let show = |&param: &InstId| {
            let name = input.value_name(written, param.into());
            let ty = body[param].ty;
            match input.module.types.space(ty).zip(pointees.get(&name)) {
                Some((space, &pointee)) => format!("{}{}* {name}", self.show(pointee), self.notation.suffix(space)),
                None => format!("{} {name}", input.show(ty)),
            }
        };
        Some(body.params.iter().map(show).collect())
    }
}
