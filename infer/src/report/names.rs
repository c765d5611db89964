//! How a report spells types, values and instructions.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use super::Report;
use super::chains::Point;
use crate::Site;
use crate::pointees::constraints::Subject;

impl Report {
    /// Calls the structs that the solver built `%s1`, `%s2` and so on, passing over names that the input has.
    pub(super) fn name_structs(&mut self) {
        if self.pointees.unnamed_structs().is_empty() {
            return;
        }
        let mut shown: Vec<TypeId> =
            self.module.live_globals().filter_map(|(id, _)| self.pointee_of_global(id)).collect();
        for (function, body) in self.module.bodies() {
            shown.extend(body.values().filter_map(|(inst, _)| self.pointee_of((function, inst))));
        }
        let types = &self.module.types;
        let shown: FxHashSet<TypeId> = structs_reached(types, shown).into_iter().collect();
        let taken: FxHashSet<&str> = types.iter().filter_map(|(ty, _)| types.as_struct(ty)?.name.as_deref()).collect();
        let mut free_names = (1..).map(|number| format!("s{number}")).filter(|name| !taken.contains(&**name));
        for &ty in self.pointees.unnamed_structs().iter().filter(|ty| shown.contains(ty)) {
            self.notation.struct_names.entry(ty).or_insert_with(|| free_names.next().expect("numbers do not end"));
        }
    }

    pub(super) fn show(&self, ty: TypeId) -> String {
        self.module.types.show_in(&self.notation, ty)
    }

    /// A value's type, with the answer for it filled in.
    pub(super) fn show_typed(&self, ty: TypeId, answer: Option<TypeId>) -> String {
        match (answer, self.module.types.space(ty)) {
            (Some(pointee), Some(space)) => format!("{}{}*", self.show(pointee), self.notation.suffix(space)),
            _ => self.show(answer.unwrap_or(ty)),
        }
    }

    fn printer(&self, function: FuncId) -> Printer<'_> {
        Printer { notation: &self.notation, ..Printer::new(&self.module, self.module.body(function)) }
    }

    pub(super) fn instruction(&self, (function, inst): Site) -> String {
        self.printer(function).inst(inst)
    }

    pub(super) fn value_name(&self, function: FuncId, value: Value) -> String {
        self.printer(function).value(value)
    }

    pub(super) fn function_name(&self, function: FuncId) -> String {
        sigiled('@', &self.module.functions[function].name)
    }

    pub(super) fn position(&self, (function, inst): Site) -> Option<String> {
        self.module.source_position(self.module.body(function)[inst].origin)
    }

    pub(super) fn point_name(&self, point: Point) -> String {
        let function = point.function;
        let callee = |call: InstId| match self.module.body(function)[call].op {
            Op::Call(callee) => self.function_name(callee),
            _ => unreachable!("only a call has arguments"),
        };
        match self.subject(point) {
            Subject::Value(inst) => self.value_name(function, inst.into()),
            Subject::Param(position) => format!("parameter {position} of {}", self.function_name(function)),
            Subject::Result => format!("the result of {}", self.function_name(function)),
            Subject::Global(id) => sigiled('@', &self.module.globals[id].name),
            Subject::Argument { call, position } => format!("parameter {position} of {}", callee(call)),
            Subject::Returned(call) => format!("the result of {}", callee(call)),
            Subject::Quantified => "a type variable".into(),
            Subject::Spelled(_) | Subject::Hinted => self.show(self.answer(point).ty),
            Subject::Stored(_) => "a pointer in memory".into(),
            Subject::Address => "an address".into(),
        }
    }
}

/// The structs that these types hold or point to, at any depth.
pub(super) fn structs_reached(types: &Types, mut pending: Vec<TypeId>) -> Vec<TypeId> {
    let mut seen = FxHashSet::default();
    let mut structs = Vec::new();
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        match &types[ty] {
            &Type::Array(inner, _) | &Type::SpecArray(inner, _) | &Type::TypedPtr(_, inner) => pending.push(inner),
            Type::Struct(fields) => {
                pending.extend(fields.members.iter().map(|member| member.ty));
                structs.push(ty);
            }
            _ => {}
        }
    }
    structs
}
