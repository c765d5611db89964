//! Points a diagnostic at a function, an instruction or a chain of calls.

use crate::*;

/// With its label, a line of a call chain then fits 100 columns.
const WIDEST_NAME: usize = 76;
/// A longer call chain is shown by its two ends.
const LONGEST_CHAIN: usize = 12;

impl Diagnostic {
    pub fn in_function(self, module: &Module, function: FuncId) -> Self {
        self.in_code(&module.functions[function].name, None)
    }

    /// Names an instruction, its function, and its source line if the IR has debug info.
    pub fn at(self, module: &Module, function: FuncId, body: &Body, inst: InstId) -> Self {
        // An unsupported instruction prints as the message itself, which would add nothing.
        let text = (!matches!(body[inst].op, Op::Unsupported(_))).then(|| Printer::new(module, body).inst(inst));
        let named = self.in_code(&module.functions[function].name, text);
        module.position_of(body[inst].origin).into_iter().fold(named, Self::at_position)
    }

    /// Notes the calls that lead from an entry point to the trouble.
    pub fn call_chain(self, module: &Module, chain: &[FuncId]) -> Self {
        let mut names: Vec<String> = chain.iter().map(|&it| shortened(symbol(&module.functions[it].name))).collect();
        if names.len() > LONGEST_CHAIN {
            let skipped = LONGEST_CHAIN / 2..names.len() - LONGEST_CHAIN / 2;
            names.splice(skipped.clone(), [format!("({} more)", skipped.len())]);
        }
        let fits_one_line = names.iter().map(|name| name.chars().count() + " -> ".len()).sum::<usize>() <= WIDEST_NAME;
        self.note(format!("call chain: {}", names.join(if fits_one_line { " -> " } else { "\n    -> " })))
    }

    /// Notes how an entry point comes to call `function`, unless it is one.
    pub fn reached(self, module: &Module, function: FuncId) -> Self {
        match module.call_graph().chain(&module.entries(), |reached| reached == function) {
            Some(chain) if chain.len() > 1 => self.call_chain(module, &chain),
            _ => self,
        }
    }
}

/// C++ and Rust spell out every template argument. The start of such a name says which function it is.
fn shortened(name: String) -> String {
    match name.char_indices().nth(WIDEST_NAME) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name,
    }
}

impl Module {
    /// `file:line:column`, if the IR has debug info for this origin.
    pub fn source_position(&self, origin: Origin) -> Option<String> {
        self.position_of(origin).map(|position| position.to_string())
    }

    fn position_of(&self, origin: Origin) -> Option<SourcePosition> {
        let location = self.locations[origin.location.expand()?];
        let file = self.names.text(location.file)?.replace(char::is_control, "?");
        Some(SourcePosition { file, line_and_column: Some((location.line, location.column)) })
    }
}
