//! Reports on the solver's answers.
//!
//! | File | Makes |
//! |---|---|
//! | `answers` | the report as data, whose serialisation is the JSON |
//! | `document`, `graph`, `calls`, `vtables`, `uses` | the steps that fill it in |
//! | `text`, `dot`, `why`, `why_member` | what a person reads |
//! | `header` | the structs and the prototypes in C |
//! | `casts` | the uses that a pointer's type does not fit |
//! | `reasons` | the chain of unifications from each pointer to its evidence |
//! | `storage` | the part that only logical addressing has |
//! | `names`, `signatures` | the spelling of types, values, instructions and schemes |

pub mod answers;
mod calls;
mod casts;
mod chains;
mod document;
mod dot;
mod graph;
mod header;
mod names;
mod reasons;
mod signatures;
mod storage;
mod text;
mod uses;
mod vtables;
mod why;
mod why_member;

use std::collections::BTreeSet;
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
    /// The types of its kernels' parameters, as types of `module`.
    input_types: FxHashMap<TypeId, TypeId>,
    /// The only functions to report on, with their copies.
    selected: Option<Vec<FuncId>>,
    reasons: OnceLock<Reasons>,
}

impl Report {
    fn new(
        module: Module,
        pointees: Pointees,
        storage: Option<Solution>,
        addressing: Addressing,
        is_lowered: bool,
    ) -> Self {
        let notation = Notation { is_of_input: !is_lowered, demangles_rust: true, ..Notation::default() };
        let (input, input_functions, input_types, selected, reasons) = Default::default();
        let mut report = Self {
            module,
            pointees,
            storage,
            addressing,
            is_lowered,
            notation,
            input,
            input_functions,
            input_types,
            selected,
            reasons,
        };
        report.name_structs();
        report
    }

    pub fn as_written(module: Module, addressing: Addressing) -> Self {
        let (module, pointees) = Solved::new(module, Goal::Report(addressing)).into_parts();
        Self::new(module, pointees, None, addressing, false).in_terms_of_input()
    }

    pub fn of_solved(solved: Solved) -> Self {
        let (module, pointees) = solved.into_parts();
        Self::new(module, pointees, None, Addressing::Physical, true)
    }

    pub fn of_stored(stored: Stored) -> Self {
        let (module, pointees, solution) = stored.into_parts();
        Self::new(module, pointees, Some(solution), Addressing::Logical, true)
    }

    /// Shows the types that Vulkan's output has, under the signatures and the address spaces of the input.
    pub fn with_input(mut self, input: Report) -> Self {
        let name_of = |id: FuncId| (input.module.functions[id].name.clone(), input.module.original(id));
        let input_functions = input.module.definitions().into_iter().map(name_of).collect();
        let kernels = input.module.live_functions().filter(|(_, function)| function.is_kernel());
        for param in kernels.flat_map(|(_, kernel)| &kernel.params) {
            self.input_types.insert(param.ty, self.module.types.copy_from(&input.module.types, param.ty));
        }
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
        match (self.functions_named(name), self.input.take()) {
            (Ok(functions), input) => Ok(Self { selected: Some(functions), input, ..self }),
            (Err(_), Some(input)) => input.select(name),
            (Err(error), None) => Err(error),
        }
    }

    pub fn json(&self) -> String {
        let answers = self.answers();
        let json = serde_json::to_string_pretty(&answers).expect("the document has only text and numbers");
        release(answers);
        json + "\n"
    }

    /// The function with this name in the IR, or else all those that have it in the source.
    fn functions_named(&self, name: &str) -> Result<Vec<FuncId>> {
        let mut defined = self.module.definitions();
        let is_symbol = |own: &str| own == name || sigiled('@', own) == name;
        let unquoted = name.trim_start_matches('@').trim_matches('"');
        let is_whole_name = |own: &str| demangled(own).is_some_and(|readable| readable == unquoted);
        let is_source_name = |own: &str| has_source_name(own, unquoted);
        let is_last_part = |own: &str| demangled(own).is_some_and(|readable| is_last_part_of(&readable, unquoted));
        for matches in [&is_symbol as &dyn Fn(&str) -> bool, &is_whole_name, &is_source_name, &is_last_part] {
            let found = defined.iter().filter(|&&id| matches(&self.module.functions[id].name));
            let found: BTreeSet<FuncId> = found.map(|&id| self.module.original(id)).collect();
            if !found.is_empty() {
                return Ok(found.into_iter().collect());
            }
        }
        defined.retain(|&id| self.module.original(id) == id);
        let names: Vec<String> = defined.iter().take(12).map(|&id| self.function_name(id)).collect();
        let message = format!("no function {} is defined", sigiled('@', name.trim_start_matches('@')));
        Err(Diagnostic::of(ErrorKind::InvalidOption, message)
            .note(format!("the functions include: {}", names.join(", "))))
    }

    /// The functions to report on, each followed by its copies.
    fn functions(&self) -> Vec<FuncId> {
        let mut functions = self.module.definitions();
        functions
            .retain(|&id| self.selected.as_ref().is_none_or(|selected| selected.contains(&self.module.original(id))));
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

/// Whether `name` is a function's path without its first parts, as `Parser::bump` is of `regex::Parser::bump`.
fn is_last_part_of(readable: &str, name: &str) -> bool {
    let path = readable.rsplit_once('(').filter(|_| readable.contains(')')).map_or(readable, |(path, _)| path);
    [readable, path].iter().any(|it| it.strip_suffix(name).is_some_and(|rest| rest.ends_with("::")))
}
