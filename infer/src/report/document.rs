//! Fills in the answers: for a program in full, and for a person without what only a program reads.

use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, Space, TypeId, demangled};

use super::Report;
use super::answers::{Answers, Cap, Cast, Function, Parameter, Pointer, Summary};
use super::calls::Calls;
use super::chains::Point;
use super::graph::Graph;
use super::reasons::NO_EVIDENCE;
use super::signatures::TypedParam;
use super::uses::UsedMembers;
use crate::Addressing;
use crate::pointees::Answer;
use crate::unify::Var;

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Program,
    Person,
}

struct Writer<'r> {
    report: &'r Report,
    reader: Reader,
    graph: Graph<'r>,
    classes: FxHashMap<Var, usize>,
}

impl Report {
    pub fn answers(&self) -> Answers {
        self.document(Reader::Program)
    }

    pub(super) fn document(&self, reader: Reader) -> Answers {
        let mut writer = Writer { report: self, reader, graph: Graph::new(self), classes: FxHashMap::default() };
        if reader == Reader::Program {
            writer.graph.used = UsedMembers::find(self);
        }
        let objects = self.objects();
        let globals = if self.selected.is_none() && objects.is_none() { writer.globals() } else { Vec::new() };
        let functions = writer.functions();
        let pointers = || globals.iter().chain(functions.iter().flat_map(|function| &function.pointers));
        let summary = Summary {
            pointers: pointers().count(),
            casts: functions.iter().map(|function| function.casts.len()).sum(),
            fallbacks: pointers().filter(|pointer| pointer.fallback.is_some()).count(),
        };
        for storage in self.shown_storage().iter().flat_map(|solution| solution.storage.values()) {
            writer.graph.id(storage.ty);
        }
        let (types, structs) = writer.graph.finish();
        Answers {
            format: "spv-infer-report",
            version: VERSION,
            addressing: if self.addressing == Addressing::Logical { "logical" } else { "physical" },
            lowered: self.is_lowered,
            structs,
            objects,
            globals,
            functions,
            summary,
            types,
            caps: self.pointees.facts.caps.iter().map(|&(name, count)| Cap { name, count }).collect(),
        }
    }
}

/// Copies that differ only in their objects, or in nothing that has a name, read the same.
fn reads_the_same(a: &Function, b: &Function) -> bool {
    let is_same = |(a, b): (&Pointer, &Pointer)| (&a.name, &a.ty, &a.form) == (&b.name, &b.ty, &b.form);
    a.signature == b.signature
        && a.casts == b.casts
        && a.pointers.len() == b.pointers.len()
        && a.pointers.iter().zip(&b.pointers).all(is_same)
}

impl Writer<'_> {
    fn globals(&mut self) -> Vec<Pointer> {
        let report = self.report;
        let mut globals = Vec::new();
        for (id, global) in report.module.live_globals() {
            if let Some(pointee) = report.pointee_of_global(id) {
                let answer = report.pointees.answer_for_global(id);
                globals.push(self.pointer(global.name.to_string(), global.space, pointee, Some(answer)));
            }
        }
        globals
    }

    fn functions(&mut self) -> Vec<Function> {
        let report = self.report;
        let mut functions: Vec<Function> = Vec::new();
        let mut instances = Vec::new();
        let mut positions = FxHashMap::default();
        let ids = report.functions();
        let mut explained = self.explained_functions(&ids).into_iter();
        for copies in ids.chunk_by(|&a, &b| report.module.original(a) == report.module.original(b)) {
            let mut by_signature = FxHashMap::<String, Vec<usize>>::default();
            for (&id, function) in copies.iter().zip(&mut explained) {
                let alike = by_signature
                    .entry(if copies.len() == 1 { String::new() } else { function.signature.clone() })
                    .or_default();
                let position = alike.iter().copied().find(|&it| reads_the_same(&functions[it], &function));
                positions.insert(id, position.unwrap_or(functions.len()));
                if position.is_none() {
                    alike.push(functions.len());
                    instances.push(id);
                    functions.push(function);
                }
            }
        }
        if self.reader == Reader::Program {
            let calls = Calls::new(report, positions);
            for (function, id) in functions.iter_mut().zip(instances) {
                function.calls = calls.of(id);
            }
        }
        functions
    }

    /// The search for the casts' causes takes as long as all the rest, so another thread starts on it, if one can be had.
    fn explained_functions(&mut self, ids: &[FuncId]) -> Vec<Function> {
        let report = self.report;
        let mut cast_pointers = Vec::new();
        let mut functions: Vec<Function> = std::thread::scope(|scope| {
            // Logical addressing has no casts.
            if report.addressing == Addressing::Physical {
                let _ = std::thread::Builder::new().spawn_scoped(scope, || report.reasons());
            }
            ids.iter().map(|&id| self.function(id, &mut cast_pointers)).collect()
        });
        for (cast, pointer) in functions.iter_mut().flat_map(|function| &mut function.casts).zip(cast_pointers) {
            cast.cause = report.cause(pointer);
        }
        functions
    }

    fn pointer(&mut self, name: String, space: Space, pointee: TypeId, answer: Option<Answer>) -> Pointer {
        let text = self.graph.text(pointee);
        let is_fallback = answer.is_some_and(|it| it.is_fallback) && self.report.addressing == Addressing::Physical;
        // A pointer that a pass added after the solve is a class of its own.
        let next = self.classes.len();
        let class = answer.map_or(Var::from_u32(u32::MAX - 1 - next as u32), |it| it.class);
        Pointer {
            name,
            ty: [&text, &self.report.notation.suffix(space), "*"].concat(),
            pointee: text,
            space: space.to_string(),
            fallback: is_fallback.then(|| NO_EVIDENCE.into()),
            form: None,
            pointee_id: self.graph.id(pointee),
            class: *self.classes.entry(class).or_insert(next),
            guessed: answer.is_some_and(|it| it.is_guessed),
        }
    }

    /// Its casts have no causes yet. Their pointers are added to the list.
    fn function(&mut self, id: FuncId, cast_pointers: &mut Vec<Point>) -> Function {
        let report = self.report;
        let module = &report.module;
        let body = module.body(id);
        let mut pointers = Vec::new();
        for (inst, value) in body.values() {
            if let Some(space) = module.types.space(value.ty)
                && let Some(name) = module.names.spelling(value.origin.name)
                && let Some(pointee) = report.pointee_of((id, inst))
            {
                let answer = report.pointees.answer_for((id, inst));
                pointers.push(Pointer { form: report.form((id, inst)), ..self.pointer(name, space, pointee, answer) });
            }
        }
        let mut casts = Vec::new();
        for cast in report.casts(id) {
            casts.push(Cast {
                pointer: report.point_name(cast.pointer),
                from: self.graph.text(report.answer(cast.pointer).ty),
                to: self.graph.text(cast.wanted),
                instruction: report.instruction((id, cast.at)),
                source: report.position((id, cast.at)),
                cause: String::new(),
            });
            cast_pointers.push(cast.pointer);
        }
        let function = &module.functions[id];
        let parameter = |it: TypedParam| Parameter { name: it.name, ty: self.graph.id_of_value(it.ty, it.answer) };
        let parameters = report.params(id).into_iter().map(parameter).collect();
        let result =
            (function.result != TypeId::VOID).then(|| self.graph.id_of_value(function.result, report.result_of(id)));
        let name = match self.reader {
            Reader::Program => spv_infer_ir::sigiled('@', &function.name),
            Reader::Person => report.function_name(id),
        };
        Function {
            name: function.name.to_string(),
            demangled: demangled(&function.name),
            scheme: report.scheme(id),
            signature: report.signature(id, &name),
            pointers,
            casts,
            parameters,
            result,
            variadic: function.variadic,
            calls: Vec::new(),
        }
    }
}
