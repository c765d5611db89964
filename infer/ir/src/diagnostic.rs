//! Why an input was refused, where, and what to do about it.
//!
//! A diagnostic starts from its kind and message, and gains its location as it passes up through the callers that
//! know more. The first to name a function, an instruction or a file wins, because it is the nearest to the cause.
//!
//! ```text
//! an alloca must have a constant size
//!   --> sum.c:4:3
//!   in function @sum
//!   | %values = alloca i32, i64 %count
//!   help: allocate the most that it can need
//! ```

use std::fmt;

use crate::symbol;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What sort of trouble an error is. Code should decide by this, because the wording of messages may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option or an argument is wrong, or names something that the module lacks.
    InvalidOption,
    /// A source is not valid LLVM IR, or the sources cannot be linked.
    InvalidInput,
    /// The IR is valid, but does something that the target cannot.
    Unsupported,
    /// A function or a variable is defined in none of the sources, and the target cannot import it.
    Undefined,
    /// The module is past a limit of the compiler or of SPIR-V.
    Limit,
    /// The operating system refused something, such as a file or a thread.
    System,
    /// The compiler failed one of its own checks. That is a bug, whatever the input was.
    Internal,
}

/// Something that a host can do, and that would lift a refusal. The driver compiles again if its host can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// It binds buffers for the module's variables and tables, and sets them by name.
    BindVariables,
    /// It passes the pointers that it wrote as buffers, or as device addresses.
    PassPointers,
    /// It binds no buffer that the module could do without.
    FewerBuffers,
}

/// Boxed, because most functions of the compiler return a `Result`.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<SourcePosition>,
    /// The name that the function has in the IR.
    function: Option<String>,
    instruction: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
    remedy: Option<Remedy>,
    /// The other causes of the same refusal.
    others: Vec<Diagnostic>,
}

/// A file, and the line and column in it where they are known.
#[derive(Clone, Debug)]
pub struct SourcePosition {
    pub file: String,
    pub line_and_column: Option<(u32, u32)>,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line_and_column {
            Some((line, column)) => write!(f, "{}:{line}:{column}", self.file),
            None => f.write_str(&self.file),
        }
    }
}

impl Diagnostic {
    /// A refusal of valid IR that the target cannot express, which is the usual kind.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Unsupported, message)
    }

    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let details = Details {
            kind,
            message,
            position: None,
            function: None,
            instruction: None,
            notes: Vec::new(),
            help: None,
            remedy: None,
            others: Vec::new(),
        };
        Self(Box::new(details))
    }

    /// A failure of the compiler's own checks. The message says that it is one.
    pub fn internal(problem: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Internal, format!("internal error: {problem}"))
    }

    pub fn lifted_by(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// Adds another cause of the same refusal. The kind and the location stay those of the first.
    pub fn and(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        self.at_position(SourcePosition { file: file.into(), line_and_column: None })
    }

    pub fn at_position(mut self, position: SourcePosition) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    /// The first to name the function wins, and so does the first to name the instruction.
    pub(crate) fn in_code(mut self, function: &str, instruction: Option<String>) -> Self {
        self.0.function.get_or_insert_with(|| function.into());
        self.0.instruction = self.0.instruction.or(instruction);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn position(&self) -> Option<&SourcePosition> {
        self.0.position.as_ref()
    }

    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { message, position, function, instruction, notes, help, others, .. } = &*self.0;
        f.write_str(&printable(message))?;
        let mut line = |label: &str, text: &str| write!(f, "\n  {label}{}", printable(text));
        if let Some(position) = position {
            line("--> ", &position.to_string())?;
        }
        if let Some(function) = function {
            line("in function ", &symbol(function))?;
        }
        if let Some(instruction) = instruction {
            line("| ", instruction)?;
        }
        for note in notes {
            line("note: ", note)?;
        }
        if let Some(help) = help {
            line("help: ", help)?;
        }
        for other in others {
            write!(f, "\nerror: {other}")?;
        }
        Ok(())
    }
}

/// Messages quote the input, which must not reach a terminal as control codes.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "?")
}

impl std::error::Error for Diagnostic {}
