//! Reports on the solver's answers.
//!
//! | File | Makes |
//! |---|---|
//! | `document` | the report as data, whose serialisation is the JSON |
//! | `text`, `dot`, `why` | what a person reads |
//! | `casts` | the uses that a pointer's type does not fit |
//! | `reasons` | the chain of unifications from each pointer to its evidence |
//! | `storage` | the part that only logical addressing has |
//! | `names`, `signatures` | the spelling of types, values, instructions and schemes |

mod casts;
mod chains;
mod document;
mod dot;
mod names;
mod reasons;
mod signatures;
mod storage;
mod text;
mod why;

use std::sync::OnceLock;

use chains::Reasons;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::storage::Solution;
use crate::{Addressing, Goal, Pointees, Site, Solved, Stored};

pub struct Report {
    /// Its types include those of the answers.
    module: Module,
    pointees: Pointees,
    storage: Option<Solution>,
    addressing: Addressing,
    /// Whether the reader asked for the lowered module, and so is told about objects and encodings.
    is_lowered: bool,
    notation: Notation,
    /// For Vulkan, the report on the input, which also has the functions and the values that the output lacks.
    input: Option<Box<Report>>,
    /// The functions of that input, by name.
    input_functions: FxHashMap<Box<str>, FuncId>,
    /// The only function to report on, with its copies.
    selected: Option<FuncId>,
    reasons: OnceLock<Reasons>,
}

impl Report {
    fn new(module: Module, pointees: Pointees, storage: Option<Solution>, addressing: Addressing) -> Self {
        let (notation, input, input_functions, selected, reasons) = Default::default();
        let mut report = Self {
            module,
            pointees,
            storage,
            addressing,
            is_lowered: true,
            notation,
            input,
            input_functions,
            selected,
            reasons,
        };
        report.name_structs();
        report
    }

    pub fn as_written(module: Module, addressing: Addressing) -> Self {
        let (module, pointees) = Solved::new(module, Goal::Report(addressing)).into_parts();
        Self::new(module, pointees, None, addressing).in_terms_of_input()
    }

    pub fn of_solved(solved: Solved) -> Self {
        let (module, pointees) = solved.into_parts();
        Self::new(module, pointees, None, Addressing::Physical)
    }

    pub fn of_stored(stored: Stored) -> Self {
        let (module, pointees, solution) = stored.into_parts();
        Self::new(module, pointees, Some(solution), Addressing::Logical)
    }

    /// Shows the types that Vulkan's output has, under the signatures and the address spaces of the input.
    pub fn with_input(self, input: Report) -> Self {
        let name_of = |id: FuncId| (input.module.functions[id].name.clone(), input.module.original(id));
        let input_functions = input.module.definitions().into_iter().map(name_of).collect();
        Self { input: Some(Box::new(input)), input_functions, ..self.in_terms_of_input() }
    }

    fn in_terms_of_input(mut self) -> Self {
        self.is_lowered = false;
        for space in [Space::FUNCTION, Space::GLOBAL, Space::CONSTANT, Space::WORKGROUP, Space::GENERIC] {
            self.notation.space_numbers.insert(space, self.module.input_spaces.number_of(space));
        }
        self
    }

    /// Leaves out every other function.
    pub fn select(mut self, name: &str) -> Result<Self> {
        match (self.function_named(name), self.input.take()) {
            (Ok(function), input) => Ok(Self { selected: Some(function), input, ..self }),
            (Err(_), Some(input)) => input.select(name),
            (Err(error), None) => Err(error),
        }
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
        if let Some(id) = defined.iter().copied().find(is_named) {
            return Ok(self.module.original(id));
        }
        let names: Vec<String> = defined.iter().take(12).map(|&id| self.function_name(id)).collect();
        let message = format!("no function {} is defined", sigiled('@', name.trim_start_matches('@')));
        Err(Diagnostic::of(ErrorKind::InvalidOption, message)
            .note(format!("the functions include: {}", names.join(", "))))
    }

    /// The functions to report on, each followed by its copies.
    fn functions(&self) -> Vec<FuncId> {
        let mut functions = self.module.definitions();
        functions.retain(|&id| self.selected.is_none_or(|selected| self.module.original(id) == selected));
        functions.sort_by_key(|&id| self.module.original(id));
        functions
    }

    /// What a value points to in the output. Under logical addressing, a pointer into no object points to nothing.
    fn pointee_of(&self, site: Site) -> Option<TypeId> {
        match &self.storage {
            Some(solution) => self.stored_pointee(solution, site),
            None => self.pointees.of_value(site),
        }
    }
}
