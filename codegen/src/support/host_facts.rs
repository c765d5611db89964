//! The parts of the reflection that only the passes know. They fill these in as they go.

use rustc_hash::FxHashMap;
use spv_infer_core::ir::{FuncId, Global, Module, Space, Type, TypeId, Types, demangled};

use crate::reflection::{
    Argument, ArgumentKind, Identity, Number, PanicSite, RuntimeItem, StructBuffer, Variable, VariablePlace,
};

#[derive(Default)]
pub struct HostFacts {
    /// Only on Vulkan.
    pub kernels: Vec<BoundKernel>,
    /// A kernel goes by its name here, since a later pass may give its place to a wrapper.
    pub struct_buffers: Vec<(Box<str>, StructBuffer)>,
    pub runtime: Vec<RuntimeItem>,
    pub variables: Vec<Variable>,
    /// Each with its number, which counts from 1.
    pub panic_sites: FxHashMap<PanicSite, u32>,
}

/// A kernel whose parameters have become resources.
pub struct BoundKernel {
    pub function: FuncId,
    pub arguments: Vec<Argument>,
    pub may_print: bool,
}

impl HostFacts {
    pub fn add_variable(&mut self, module: &Module, variable: &Global, place: VariablePlace) {
        let name = variable.name.to_string();
        let size = module.types.size(variable.ty);
        let element = only_number(&module.types, variable.ty);
        self.variables.push(Variable { demangled: demangled(&name), name, size, element, place });
    }

    pub fn identities(&mut self) -> impl Iterator<Item = &mut Identity> {
        let arguments = self.kernels.iter_mut().flat_map(|kernel| &mut kernel.arguments);
        arguments.filter_map(|argument| match &mut argument.kind {
            ArgumentKind::StorageBuffer { identity, .. } => identity.as_mut(),
            _ => None,
        })
    }

    pub fn number_of(&mut self, site: PanicSite) -> u32 {
        let next = self.panic_sites.len() as u32 + 1;
        *self.panic_sites.entry(site).or_insert(next)
    }
}

/// Whether a global is one that keeps its value from one launch to the next.
pub fn is_program_variable(global: &Global) -> bool {
    global.space == Space::GLOBAL && !global.is_constant && global.initializer.is_some()
}

/// The one type of number in a type. A struct of integers has none, since an optimiser copies any members as those.
pub fn only_number(types: &Types, ty: TypeId) -> Option<Number> {
    match &types[ty] {
        &Type::Int(bits) => Some(Number::new(false, bits)),
        &Type::Float(bits) => Some(Number::new(true, bits)),
        &Type::Vector(element, _) | &Type::Array(element, _) => only_number(types, element),
        Type::Struct(fields) => {
            let mut numbers = fields.members.iter().map(|member| only_number(types, member.ty));
            let first = numbers.next()?.filter(|number| number.is_float)?;
            numbers.all(|number| number == Some(first)).then_some(first)
        }
        _ => None,
    }
}
