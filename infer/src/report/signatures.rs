//! Spells the signature of each instance of a function, and the scheme that they share.

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, InstId, Op, TypeId, sigiled};

use super::Report;
use crate::{Site, first_member};

pub(super) struct TypedParam {
    pub name: String,
    shown_name: String,
    pub ty: TypeId,
    pub answer: Option<TypeId>,
}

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
        let show = |param: &TypedParam| format!("{} {}", self.show_typed(param.ty, param.answer), param.shown_name);
        let params: Vec<String> = self.params(id).iter().map(show).collect();
        let result = self.show_typed(self.module.functions[id].result, self.result_of(id));
        format!("{result} {name}({})", params.join(", "))
    }

    pub(super) fn params(&self, id: FuncId) -> Vec<TypedParam> {
        self.kernel_params(id).unwrap_or_else(|| {
            let params = self.module.body(id).params.iter();
            params
                .map(|&param| TypedParam { answer: self.pointee_of((id, param)), ..self.param((id, param)) })
                .collect()
        })
    }

    fn param(&self, (function, param): Site) -> TypedParam {
        let inst = &self.module.body(function)[param];
        let name = self.module.names.spelling(inst.origin.name).unwrap_or_default();
        TypedParam { name, shown_name: self.value_name(function, param.into()), ty: inst.ty, answer: None }
    }

    /// A kernel has no parameters on Vulkan. These are the input's, each pointing to what its buffer holds.
    fn kernel_params(&self, id: FuncId) -> Option<Vec<TypedParam>> {
        let input = self.input.as_ref()?;
        let function = &self.module.functions[id];
        if !function.is_kernel() {
            return None;
        }
        let written = self.input_functions.get(&function.name).copied();
        let written = written.filter(|&written| input.module.functions[written].is_kernel())?;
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
        let typed = |&param: &InstId| {
            let param = input.param((written, param));
            let answer = pointees.get(&param.shown_name).copied().filter(|_| input.module.types.is_pointer(param.ty));
            TypedParam { ty: self.input_types[&param.ty], answer, ..param }
        };
        Some(input.module.body(written).params.iter().map(typed).collect())
    }
}
