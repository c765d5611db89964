//! Reports on the solver's answers: text, JSON, a graph, and the reasons behind one pointer.

mod casts;
mod document;
mod dot;
mod storage;
mod text;
mod why;

use crate::ir::*;
use crate::solve::pointees::constraints::{NodeId, Subject};
use crate::solve::storage::Solution;
use crate::solve::{Addressing, Pointees, Site, specialise};
use crate::{Diagnostic, ErrorKind, Result};

pub struct Report {
    /// Its types include those of the answers.
    module: Module,
    pointees: Pointees,
    storage: Option<Solution>,
    addressing: Addressing,
    is_lowered: bool,
    /// The only function to report on, with its copies.
    selected: Option<FuncId>,
}

impl Report {
    pub fn as_written(mut module: Module, addressing: Addressing) -> Result<Self> {
        let calls = CallGraph::new(&module);
        specialise(&mut module, &calls, Addressing::Physical)?;
        let pointees = Pointees::solve(&module, addressing);
        Ok(Self { is_lowered: false, addressing, ..Self::of_pointees(module, pointees) })
    }

    pub fn of_pointees(mut module: Module, mut pointees: Pointees) -> Self {
        std::mem::swap(&mut module.types, &mut pointees.types);
        Self { module, pointees, storage: None, addressing: Addressing::Physical, is_lowered: true, selected: None }
    }

    pub fn of_storage(module: Module, storage: Solution) -> Self {
        let pointees = Pointees::solve(&module, Addressing::Logical);
        Self { storage: Some(storage), addressing: Addressing::Logical, ..Self::of_pointees(module, pointees) }
    }

    pub fn select(&mut self, name: &str) -> Result<()> {
        self.selected = Some(self.function_named(name)?);
        Ok(())
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(&self.document()).expect("the document has only text and numbers") + "\n"
    }

    fn function_named(&self, name: &str) -> Result<FuncId> {
        let is_named = |&id: &FuncId| {
            let own = &*self.module.functions[id].name;
            own == name || sigiled('@', own) == name || demangled(own).is_some_and(|readable| readable == name)
        };
        let defined = self.module.definitions();
        defined.iter().copied().find(is_named).map(|id| self.module.original(id)).ok_or_else(|| {
            let names: Vec<String> =
                defined.iter().take(12).map(|&id| sigiled('@', &self.module.functions[id].name)).collect();
            Diagnostic::of(
                ErrorKind::InvalidOption,
                format!("no function {} is defined", sigiled('@', name.trim_start_matches('@'))),
            )
            .note(format!("the functions include: {}", names.join(", ")))
        })
    }

    /// The functions to report on, each followed by its copies.
    fn functions(&self) -> Vec<FuncId> {
        let mut functions = self.module.definitions();
        functions.retain(|&id| self.selected.is_none_or(|selected| self.module.original(id) == selected));
        functions.sort_by_key(|&id| self.module.original(id));
        functions
    }

    fn printer(&self, function: FuncId) -> Printer<'_> {
        Printer::new(&self.module, self.module.body(function))
    }

    fn instruction(&self, (function, inst): Site) -> String {
        self.printer(function).inst(inst)
    }

    fn position(&self, (function, inst): Site) -> Option<String> {
        self.module.source_position(self.module.body(function)[inst].origin)
    }

    fn pointee(&self, node: NodeId) -> String {
        self.module.types.show(self.pointees.answers[node].0)
    }

    /// A value's type, with the answer for it filled in.
    fn typed(&self, ty: TypeId, answer: Option<TypeId>) -> String {
        let types = &self.module.types;
        match (answer, types.space(ty)) {
            (Some(pointee), Some(space)) => format!("{}{}*", types.show(pointee), space.suffix()),
            _ => types.show(answer.unwrap_or(ty)),
        }
    }

    fn node_name(&self, node: NodeId) -> String {
        let function = |id: FuncId| sigiled('@', &self.module.functions[id].name);
        match self.pointees.constraints.nodes[node].subject {
            Subject::Value(id, inst) => self.printer(id).value(inst.into()),
            Subject::Param(id, position) => format!("parameter {position} of {}", function(id)),
            Subject::Result(id) => format!("the result of {}", function(id)),
            Subject::Global(id) => sigiled('@', &self.module.globals[id].name),
            Subject::Constant => "an address in an initialiser".into(),
            Subject::Cell => "a stored pointer".into(),
        }
    }
}
