//! What passes have to tell the host, beyond what `NonSemantic.ClspvReflection` can say.

use spv_infer_core::ir::{Global, Module, Space, demangled};

use crate::reflection::{Argument, PanicSite, RuntimeItem, StructBuffer, Variable, VariablePlace};

/// A kernel goes by its name here, since a later pass may give its place to a wrapper.
#[derive(Default)]
pub struct HostFacts {
    pub arguments: Vec<(Box<str>, Argument)>,
    pub struct_buffers: Vec<(Box<str>, StructBuffer)>,
    pub runtime: Vec<RuntimeItem>,
    pub variables: Vec<Variable>,
    pub panic_sites: Vec<PanicSite>,
}

impl HostFacts {
    pub fn append(&mut self, other: Self) {
        self.arguments.extend(other.arguments);
        self.struct_buffers.extend(other.struct_buffers);
        self.runtime.extend(other.runtime);
        self.variables.extend(other.variables);
        self.panic_sites.extend(other.panic_sites);
    }

    pub fn add_variable(&mut self, module: &Module, variable: &Global, place: VariablePlace) {
        let (name, size) = (variable.name.to_string(), module.types.size(variable.ty));
        self.variables.push(Variable { demangled: demangled(&name), name, size, place });
    }
}

/// Whether a global is one that keeps its value from one launch to the next.
pub fn is_program_variable(global: &Global) -> bool {
    global.space == Space::GLOBAL && !global.is_constant && global.initializer.is_some()
}
