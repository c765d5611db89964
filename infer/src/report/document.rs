//! The report as data. Its JSON is a stored format, which `docs/reports.md` describes: fields may only be added.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use spv_infer_ir::{FuncId, Space, TypeId, demangled, sigiled};

use super::Report;
use super::names::structs_reached;
use super::reasons::NO_EVIDENCE;
use super::storage::{FormEntry, ObjectEntry};
use crate::Addressing;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Document {
    format: &'static str,
    version: u32,
    addressing: &'static str,
    lowered: bool,
    pub structs: Vec<Struct>,
    pub objects: Option<Vec<ObjectEntry>>,
    pub globals: Vec<Pointer>,
    pub functions: Vec<FunctionEntry>,
    pub summary: Summary,
}

#[derive(Serialize, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Struct {
    #[serde(rename = "type")]
    pub ty: String,
    pub size: u64,
    pub members: Vec<MemberEntry>,
}

#[derive(Serialize, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberEntry {
    pub offset: u64,
    #[serde(rename = "type")]
    pub ty: String,
}

/// One instance of a function.
#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct FunctionEntry {
    pub name: String,
    pub demangled: Option<String>,
    /// The same for all the instances of a polymorphic function.
    pub scheme: Option<String>,
    pub signature: String,
    pub pointers: Vec<Pointer>,
    pub casts: Vec<CastEntry>,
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
    pub form: Option<FormEntry>,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct CastEntry {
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

/// Writes the document, and remembers the types that it has shown.
struct DocumentWriter<'r> {
    report: &'r Report,
    spellings: FxHashMap<TypeId, String>,
}

impl Report {
    pub(super) fn document(&self) -> Document {
        let mut writer = DocumentWriter { report: self, spellings: FxHashMap::default() };
        let objects = self.objects();
        let globals = if self.selected.is_none() && objects.is_none() { writer.globals() } else { Vec::new() };
        let mut functions = Vec::new();
        for copies in self.functions().chunk_by(|&a, &b| self.module.original(a) == self.module.original(b)) {
            let instances: Vec<FunctionEntry> = copies.iter().map(|&id| writer.function(id)).collect();
            // Copies that differ only in their objects read the same.
            let mut seen = FxHashSet::default();
            let is_new: Vec<bool> = instances.iter().map(|it| copies.len() == 1 || seen.insert(it)).collect();
            functions.extend(instances.into_iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(it, _)| it));
        }
        let pointers = || globals.iter().chain(functions.iter().flat_map(|function| &function.pointers));
        let summary = Summary {
            pointers: pointers().count(),
            casts: functions.iter().map(|function| function.casts.len()).sum(),
            fallbacks: pointers().filter(|pointer| pointer.fallback.is_some()).count(),
        };
        Document {
            format: "spv-infer-report",
            version: VERSION,
            addressing: if self.addressing == Addressing::Logical { "logical" } else { "physical" },
            lowered: self.is_lowered,
            structs: writer.structs(),
            objects,
            globals,
            functions,
            summary,
        }
    }
}

impl DocumentWriter<'_> {
    fn show(&mut self, ty: TypeId) -> String {
        self.spellings.entry(ty).or_insert_with(|| self.report.show(ty)).clone()
    }

    fn globals(&mut self) -> Vec<Pointer> {
        let report = self.report;
        let mut globals = Vec::new();
        for (id, global) in report.module.live_globals() {
            if let Some(pointee) = report.pointee_of_global(id) {
                let is_unbound = report.pointees.answer_for_global(id).is_fallback;
                globals.push(self.pointer('@', global.name.to_string(), global.space, pointee, is_unbound));
            }
        }
        globals
    }

    fn pointer(&mut self, sigil: char, name: String, space: Space, pointee: TypeId, is_unbound: bool) -> Pointer {
        let pointee = self.show(pointee);
        let is_fallback = is_unbound && self.report.addressing == Addressing::Physical;
        Pointer {
            label: sigiled(sigil, &name),
            name,
            ty: format!("{pointee}{}*", self.report.notation.suffix(space)),
            pointee,
            space: space.to_string(),
            fallback: is_fallback.then(|| NO_EVIDENCE.into()),
            form: None,
        }
    }

    fn function(&mut self, id: FuncId) -> FunctionEntry {
        let report = self.report;
        let module = &self.report.module;
        let mut pointers = Vec::new();
        for (inst, value) in module.body(id).values() {
            if let Some(space) = module.types.space(value.ty)
                && let Some(name) = module.names.spelling(value.origin.name)
                && let Some(pointee) = report.pointee_of((id, inst))
            {
                let is_unbound = report.pointees.answer_for((id, inst)).is_some_and(|answer| answer.is_fallback);
                pointers.push(Pointer {
                    form: report.form((id, inst)),
                    ..self.pointer('%', name, space, pointee, is_unbound)
                });
            }
        }
        let mut casts = Vec::new();
        for cast in report.casts(id) {
            casts.push(CastEntry {
                pointer: report.point_name(cast.pointer),
                from: self.show(report.answer(cast.pointer).ty),
                to: self.show(cast.wanted),
                instruction: report.instruction((id, cast.at)),
                source: report.position((id, cast.at)),
                cause: report.cause(cast.pointer),
            });
        }
        let name = &module.functions[id].name;
        let scheme = report.scheme(id);
        let signature = report.signature(id);
        FunctionEntry { name: name.to_string(), demangled: demangled(name), scheme, signature, pointers, casts }
    }

    /// The structs that the types shown so far reach.
    fn structs(&mut self) -> Vec<Struct> {
        let report = self.report;
        let types = &self.report.module.types;
        let mut shown: Vec<TypeId> = self.spellings.keys().copied().collect();
        if let Some(solution) = report.shown_storage() {
            shown.extend(solution.storage.values().map(|storage| storage.ty));
        }
        let mut structs = Vec::new();
        for ty in structs_reached(types, shown) {
            // A cast names the type of an access as the input does, whose typed form is the one to define.
            if types.has_pointers(ty) && report.storage.is_none() && report.pointees.erased(ty) == ty {
                continue;
            }
            let members = types.members(ty).map(|it| MemberEntry { offset: it.offset, ty: self.show(it.ty) }).collect();
            structs.push(Struct { ty: self.show(ty), size: types.size(ty), members });
        }
        // The shorter of two names with one stem has the smaller number.
        let key =
            |it: &Struct| (it.ty.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), it.ty.len(), it.clone());
        structs.sort_by_cached_key(key);
        structs.dedup();
        structs
    }
}
