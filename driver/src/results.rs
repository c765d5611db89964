//! What the compiler gives back.

use std::fmt;

use spv_infer_core::report::answers::Answers;
use spv_infer_ir::Diagnostic;

use crate::timings::Timings;
use crate::{Error, Reflection};

/// Something that compiled rightly, and that the user may not expect, such as an import.
#[derive(Clone, Debug)]
pub struct Warning(pub(crate) Diagnostic);

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A SPIR-V module.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) words: Vec<u32>,
    pub(crate) reflection: Reflection,
    pub(crate) warnings: Vec<Warning>,
    #[cfg_attr(not(feature = "wgsl"), expect(dead_code, reason = "it says whether there can be WGSL"))]
    pub(crate) is_for_webgpu: bool,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the programs print timings"))]
    pub(crate) timings: Timings,
}

impl Compiled {
    /// The module, as a driver takes it.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The module, as a `.spv` file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// What the module leaves for a linker, and the like.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The module as SPIR-V assembly.
    pub fn assembly(&self) -> String {
        crate::assembly::disassemble(&self.words)
    }

    /// The entry points, their resources, and the device features that the module needs.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// The same as versioned JSON.
    pub fn reflection_json(&self) -> String {
        self.reflection.to_json()
    }
}

#[cfg(feature = "run")]
impl From<&Compiled> for spv_infer_run::Module {
    fn from(compiled: &Compiled) -> Self {
        Self::just_compiled(compiled.words(), compiled.reflection())
    }
}

/// The solver's answers for one module.
pub struct Report {
    pub(crate) answers: spv_infer_core::report::Report,
    pub(crate) warnings: Vec<Warning>,
}

impl Report {
    /// For Vulkan, why the types are those of the input, if the sources do not compile.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Leaves out every function but those with this name, in the IR or in the source.
    pub fn only_function(self, name: &str) -> Result<Self, Error> {
        Ok(Self { answers: self.answers.select(name).map_err(Error)?, ..self })
    }

    /// Each signature and each pointer's type, with every cast and fallback and its cause.
    pub fn text(&self) -> String {
        anstream::adapter::strip_str(&self.answers.text()).to_string()
    }

    /// Only the signatures, and the commonest causes of casts.
    pub fn summary(&self) -> String {
        anstream::adapter::strip_str(&self.answers.summary()).to_string()
    }

    /// The answers as typed values: the graph of types, each pointer's pointee, and what each call calls.
    pub fn answers(&self) -> Answers {
        self.answers.answers()
    }

    /// The structs and the prototypes as a header of C, which asserts each offset.
    pub fn header(&self) -> String {
        self.answers.header()
    }

    /// All that [`answers`](Self::answers) has, as versioned JSON.
    pub fn json(&self) -> String {
        self.answers.json()
    }

    /// The constraint graph, for Graphviz.
    pub fn dot(&self) -> String {
        self.answers.dot()
    }

    /// The instructions that led to one pointer's type. The names may have their `@` and `%`.
    ///
    /// In place of a function it takes a struct's name, with its `%`, and then a member's offset or name.
    pub fn why(&self, function: &str, value: &str) -> Result<String, Error> {
        Ok(anstream::adapter::strip_str(&self.answers.why(function, value).map_err(Error)?).to_string())
    }
}
