//! The report as data. Its JSON is a stored format, which `docs/reports.md` describes: fields may only be added.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Report;
use super::casts::Clash;
use super::storage::{Form, Object};
use crate::ir::{self, FuncId, Type, TypeId, demangled};
use crate::solve::Addressing;
use crate::solve::pointees::Reason;
use crate::solve::pointees::constraints::NodeId;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Document {
    format: &'static str,
    version: u32,
    addressing: &'static str,
    lowered: bool,
    pub structs: Vec<Struct>,
    pub objects: Option<Vec<Object>>,
    pub globals: Vec<Pointer>,
    pub functions: Vec<Function>,
    pub summary: Summary,
}

#[derive(Serialize)]
pub struct Struct {
    #[serde(rename = "type")]
    pub ty: String,
    pub size: u64,
    pub members: Vec<Member>,
}

#[derive(Serialize)]
pub struct Member {
    pub offset: u64,
    #[serde(rename = "type")]
    pub ty: String,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    pub demangled: Option<String>,
    pub signature: String,
    pub pointers: Vec<Pointer>,
    pub casts: Vec<Cast>,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct Pointer {
    name: String,
    /// With its sigil, and escaped.
    #[serde(skip)]
    pub label: String,
    #[serde(rename = "type")]
    pub ty: String,
    pointee: String,
    space: String,
    /// The cause, if the pointee is a fallback.
    pub fallback: Option<String>,
    pub form: Option<Form>,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct Cast {
    pub pointer: String,
    pub from: String,
    pub to: String,
    pub instruction: String,
    pub source: Option<String>,
    pub cause: String,
}

#[derive(Serialize)]
pub struct Summary {
    pub pointers: usize,
    pub casts: usize,
    pub fallbacks: usize,
}

impl Report {
    pub(super) fn document(&self) -> Document {
        let mut clashes = FxHashMap::<FuncId, Vec<Clash>>::default();
        self.clashes().into_iter().for_each(|clash| clashes.entry(clash.at.0).or_default().push(clash));
        let mut pointees = Vec::new();
        let global = |(id, global): (_, &ir::Global)| {
            let (node, ty) = (self.pointees.constraints.globals[id], global.space);
            pointees.push(self.pointees.answers[node].0);
            self.pointer(node, &global.name, ty)
        };
        let globals: Vec<Pointer> = self
            .module
            .live_globals()
            .filter(|_| self.selected.is_none() && self.storage.is_none())
            .map(global)
            .collect();
        let mut seen = FxHashSet::default();
        let function = |id| self.function(id, clashes.get(&id).map_or(&[], Vec::as_slice), &mut pointees);
        let functions: Vec<Function> =
            self.functions().into_iter().map(function).filter(|function| seen.insert(function.clone())).collect();
        let pointers = || globals.iter().chain(functions.iter().flat_map(|function| &function.pointers));
        let summary = Summary {
            pointers: pointers().count(),
            casts: functions.iter().map(|function| function.casts.len()).sum(),
            fallbacks: pointers().filter(|pointer| pointer.fallback.is_some()).count(),
        };
        let addressing = if self.addressing == Addressing::Logical { "logical" } else { "physical" };
        let structs = self.structs(pointees);
        Document {
            format: "spv-infer-report",
            version: VERSION,
            addressing,
            lowered: self.is_lowered,
            structs,
            objects: self.objects(),
            globals,
            functions,
            summary,
        }
    }

    fn pointer(&self, node: NodeId, name: &str, space: ir::Space) -> Pointer {
        let is_fallback = self.addressing == Addressing::Physical && self.pointees.answers[node].1 == Reason::Fallback;
        let (pointee, fallback) = (self.pointee(node), is_fallback.then(|| self.cause(node)));
        let (label, ty) = (self.node_name(node), format!("{pointee}{}*", space.suffix()));
        Pointer { name: name.into(), label, ty, pointee, space: space.to_string(), fallback, form: None }
    }

    fn function(&self, id: FuncId, clashes: &[Clash], pointees: &mut Vec<TypeId>) -> Function {
        let (function, body, printer) = (&self.module.functions[id], self.module.body(id), self.printer(id));
        let param = |&inst: &ir::InstId| {
            format!("{} {}", self.typed(body[inst].ty, self.pointees.of_value((id, inst))), printer.value(inst.into()))
        };
        let params: Vec<String> = body.params.iter().map(param).collect();
        let result = self.typed(function.result, self.pointees.of_result(id));
        let pointer = |(inst, value): (_, &ir::Inst)| {
            let (node, space) = (self.pointees.constraints.of_inst((id, inst))?, self.module.types.space(value.ty)?);
            pointees.push(self.pointees.answers[node].0);
            let pointer = self.pointer(node, &self.module.names.spelling(value.origin.name)?, space);
            Some(Pointer { form: self.form((id, inst)), ..pointer })
        };
        let cast = |clash: &Clash| Cast {
            pointer: self.node_name(clash.pointer),
            from: self.pointee(clash.pointer),
            to: self.module.types.show(clash.wanted),
            instruction: self.instruction(clash.at),
            source: self.position(clash.at),
            cause: self.cause(clash.pointer),
        };
        Function {
            name: function.name.to_string(),
            demangled: demangled(&function.name),
            signature: format!("{result} {}({})", ir::sigiled('@', &function.name), params.join(", ")),
            pointers: body.values().filter_map(pointer).collect(),
            casts: clashes.iter().map(cast).collect(),
        }
    }

    /// The structs that these types reach.
    fn structs(&self, mut pending: Vec<TypeId>) -> Vec<Struct> {
        let types = &self.module.types;
        let (mut seen, mut structs) = (FxHashSet::default(), Vec::new());
        while let Some(ty) = pending.pop() {
            match &types[ty] {
                _ if !seen.insert(ty) => {}
                &Type::Array(inner, _) | &Type::SpecArray(inner, _) | &Type::TypedPtr(_, inner) => pending.push(inner),
                Type::Struct(fields) => {
                    pending.extend(fields.members.iter().map(|member| member.ty));
                    let members =
                        fields.members.iter().map(|member| Member { offset: member.offset, ty: types.show(member.ty) });
                    structs.push(Struct { ty: types.show(ty), size: fields.layout.size, members: members.collect() });
                }
                _ => {}
            }
        }
        structs.sort_by(|a, b| (&a.ty, a.size).cmp(&(&b.ty, b.size)));
        structs.dedup_by(|a, b| {
            a.ty == b.ty
                && a.size == b.size
                && a.members.iter().map(|it| it.offset).eq(b.members.iter().map(|it| it.offset))
        });
        structs
    }
}
