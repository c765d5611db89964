//! Why an input was refused, where, and what to do about it.

use std::fmt;

use crate::ir::{Body, CallGraph, FuncId, InstId, Module, Printer, demangled, sigiled};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Boxed, because most functions of the compiler return a `Result`.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    message: String,
    place: Option<String>,
    function: Option<String>,
    instruction: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
}

/// A symbol as a diagnostic names it: in its source language where that can be told.
pub fn symbol(name: &str) -> String {
    demangled(name).map_or_else(|| sigiled('@', name), |readable| format!("`{readable}`"))
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Names the file, or the `file:line:column`, unless a place is known already.
    pub fn in_file(mut self, place: impl Into<String>) -> Self {
        self.0.place.get_or_insert(place.into());
        self
    }

    pub fn in_function(mut self, module: &Module, function: FuncId) -> Self {
        self.0.function.get_or_insert_with(|| symbol(&module.functions[function].name));
        self
    }

    pub fn at(self, module: &Module, function: FuncId, body: &Body, inst: InstId) -> Self {
        let text = match &body[inst].op {
            crate::ir::Op::Unsupported(_) => None,
            _ => Some(Printer::new(module, body).inst(inst)),
        };
        let mut named = self.in_function(module, function);
        named.0.instruction = named.0.instruction.or(text);
        named.0.place = named.0.place.or_else(|| module.source_position(body[inst].origin));
        named
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Notes the calls that lead from an entry point to the trouble.
    pub fn call_chain(self, module: &Module, chain: &[FuncId]) -> Self {
        let names: Vec<String> = chain.iter().map(|&function| symbol(&module.functions[function].name)).collect();
        self.note(format!("call chain: {}", names.join(" -> ")))
    }

    /// Notes how an entry point comes to call `function`, unless it is one.
    pub fn reached(self, module: &Module, function: FuncId) -> Self {
        let chain = CallGraph::new(module).chain(&module.entries(), |reached| reached == function);
        chain.iter().filter(|chain| chain.len() > 1).fold(self, |refusal, chain| refusal.call_chain(module, chain))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { message, place, function, instruction, notes, help } = &*self.0;
        // Messages quote the input, which must not reach a terminal as control codes.
        let printable = |text: &str| text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "?");
        f.write_str(&printable(message))?;
        let lines = [("--> ", place), ("in function ", function), ("| ", instruction)];
        let lines = lines.into_iter().filter_map(|(label, text)| Some((label, text.as_ref()?)));
        let remarks = notes.iter().map(|note| ("note: ", note)).chain(help.iter().map(|help| ("help: ", help)));
        lines.chain(remarks).try_for_each(|(label, text)| write!(f, "\n  {label}{}", printable(text)))
    }
}

impl std::error::Error for Diagnostic {}

impl Module {
    /// `file:line:column`, if the IR has debug info for this origin.
    pub fn source_position(&self, origin: crate::ir::Origin) -> Option<String> {
        let location = self.locations[origin.location.expand()?];
        Some(format!(
            "{}:{}:{}",
            self.names.text(location.file)?.replace(char::is_control, "?"),
            location.line,
            location.column
        ))
    }
}
