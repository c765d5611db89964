//! How a report spells types, values and instructions.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;

use super::Report;
use super::chains::Point;
use crate::Site;
use crate::pointees::constraints::Subject;

impl Report {
    /// Calls the structs that the solver built `%s1`, `%s2` and so on, passing over names that the input has. So too
    /// those that are too long to spell out. Of two structs with one name, the second gets a number after it.
    pub(super) fn name_structs(&mut self) {
        let mut shown: Vec<TypeId> =
            self.module.live_globals().filter_map(|(id, _)| self.pointee_of_global(id)).collect();
        for (function, body) in self.module.bodies() {
            shown.extend(body.values().filter_map(|(inst, _)| self.pointee_of((function, inst))));
            shown.extend(self.pointees.of_result(function));
        }
        shown.extend(self.storage.iter().flat_map(|solution| solution.storage.values().map(|storage| storage.ty)));
        let types = &self.module.types;
        let mut shown = structs_reached(types, shown);
        shown.sort_unstable();
        let name_of = |ty| types.as_struct(ty).and_then(|fields| fields.name.as_deref());
        let taken: FxHashSet<&str> = types.iter().filter_map(|(ty, _)| name_of(ty)).collect();
        let mut free_names = (1..).map(|number| format!("s{number}")).filter(|name| !taken.contains(&**name));
        let built = self.pointees.unnamed_structs().iter().filter(|ty| shown.binary_search(ty).is_ok());
        let is_long = |&&ty: &&TypeId| name_of(ty).is_none() && spelled_members(types, ty, 0) > SHOWN_MEMBERS;
        for &ty in built.chain(shown.iter().filter(is_long)) {
            self.notation.struct_names.entry(ty).or_insert_with(|| free_names.next().expect("numbers do not end"));
        }
        let mut namesakes = FxHashMap::<&str, Vec<TypeId>>::default();
        for &ty in &shown {
            let Some(name) = name_of(ty) else { continue };
            let layouts = namesakes.entry(name).or_default();
            let erased = self.pointees.erased(ty);
            let position = layouts.iter().position(|&it| it == erased).unwrap_or_else(|| {
                layouts.push(erased);
                layouts.len() - 1
            });
            if position > 0 && !self.is_lowered {
                self.notation.struct_names.insert(ty, format!("{name}#{}", position + 1));
            }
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
        self.printer(function).inst(self.written_instruction((function, inst)))
    }

    /// Import spells out constant expressions and casts of space as instructions. The input has only their users.
    pub(super) fn written_instruction(&self, (function, mut id): Site) -> InstId {
        let body = self.module.body(function);
        while self.notation.is_of_input && body[id].origin.name == Name::NONE && body[id].ty != TypeId::VOID {
            let Some((user, _)) = body.code().find(|(_, inst)| inst.args.contains(&id.into())) else { break };
            id = user;
        }
        id
    }

    pub(super) fn value_name(&self, function: FuncId, value: Value) -> String {
        self.printer(function).value(value)
    }

    pub(super) fn function_name(&self, function: FuncId) -> String {
        self.notation.symbol(&self.module.functions[function].name)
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

/// How many members the text of a type has, or else more than are ever shown.
fn spelled_members(types: &Types, ty: TypeId, depth: usize) -> usize {
    match &types[ty] {
        _ if depth > SHOWN_MEMBERS => depth,
        &Type::Array(inner, _) | &Type::TypedPtr(_, inner) => spelled_members(types, inner, depth + 1),
        Type::Struct(fields) if fields.name.is_none() => {
            let mut count = 0;
            for member in &fields.members {
                count += spelled_members(types, member.ty, depth + 1 + count).max(1);
                if count > SHOWN_MEMBERS {
                    break;
                }
            }
            count
        }
        _ => 0,
    }
}

/// The structs that these types hold or point to, at any depth.
pub(super) fn structs_reached(types: &Types, mut pending: Vec<TypeId>) -> Vec<TypeId> {
    let mut seen = EntitySet::new();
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
