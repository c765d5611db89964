//! Spells the signature of each instance of a function, and the scheme that they share.

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, InstId, Op, sigiled};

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
        let scheme = self.pointees.schemes.get(&self.pointees.source(id))?;
        let mut vars = scheme.signature.iter();
        let mut show = |ty| {
            let var = if self.module.types.has_pointers(ty) { vars.next() } else { None };
            self.show_typed(ty, var.map(|&var| self.pointees.of_var(var)))
        };
        let params: Vec<String> = function.params.iter().map(|param| show(param.ty)).collect();
        let params = if params.len() == 1 { params.concat() } else { format!("({})", params.join(", ")) };
        Some(format!("∀{}. {params} -> {}", scheme.letters.join(" "), show(function.result)))
    }

    pub(super) fn signature(&self, id: FuncId) -> String {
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
        let result = match self.storage {
            Some(_) => {
                let returned = body.code().filter(|(_, inst)| inst.op == Op::Return).flat_map(|(_, it)| &it.args);
                returned.filter_map(|value| self.pointee_of((id, value.as_inst()?))).next()
            }
            None => self.pointees.of_result(id),
        };
        format!("{} {}({})", self.show_typed(function.result, result), self.function_name(id), params.join(", "))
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
