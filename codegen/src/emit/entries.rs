//! Entry points: their interfaces, their modes, and a wrapper for one that is also called.
//!
//! An interface is the variables that the entry point and its callees name. Before SPIR-V 1.4 only inputs and outputs
//! are listed.

use spirv::{Capability, ExecutionMode, ExecutionModel, FPFastMathMode, Op as Spv};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::{Config, Contraction, Dialect};

use super::Id;
use super::state::{Arithmetic, Emitter};

fn is_float_default(mode: &Decoration) -> bool {
    mode.kind == ExecutionMode::FPFastMathDefault as u32
}

pub(super) fn have_float_defaults(module: &Module, config: &Config) -> bool {
    let mut modes = module.functions.values().filter_map(|function| function.entry.as_ref()).flat_map(|it| &it.modes);
    modes.any(is_float_default) && config.profile.environment.extensions.allows("SPV_KHR_float_controls2")
}

impl Emitter<'_> {
    pub(super) fn entry_points(&mut self) -> Result<()> {
        let module = self.module;
        let entries = module.entries();
        if entries.is_empty() && !self.profile.environment.can_link {
            let refusal =
                Diagnostic::of(ErrorKind::InvalidOption, "the module has no entry point, and Vulkan has no libraries");
            return Err(refusal.help("name a function with --entry"));
        } else if entries.is_empty() {
            self.require(Capability::Linkage);
        }
        let mut interfaces = Vec::new();
        for &id in &entries {
            let mut globals = Vec::<GlobalId>::new();
            let mut arithmetic = Arithmetic::default();
            for function in reachable([id], |_| true, |function| self.functions[function].callees.iter().copied()) {
                globals.extend(&self.functions[function].globals);
                arithmetic.add(self.functions[function].arithmetic);
            }
            globals.sort_unstable();
            globals.dedup();
            let entry = module.functions[id].entry.as_ref().expect("an entry point has an entry");
            self.check_interface(entry.stage, &globals);
            let target = self.outermost(id);
            self.modes(target, entry, arithmetic.must_not_contract());
            self.check().map_err(|error| error.in_function(module, id))?;
            interfaces.push((id, globals, entry.stage, target));
        }
        // Only now is the version known, and it decides what an interface lists.
        let lists_all = self.needs.version >= (1, 4);
        for (id, variables, stage, target) in interfaces {
            let is_listed =
                |id: &GlobalId| lists_all || matches!(module.globals[*id].space, Space::INPUT | Space::OUTPUT);
            let interface: Vec<Id> =
                variables.iter().copied().filter(is_listed).map(|id| self.globals[id].id).collect();
            let model = match stage {
                Stage::Kernel | Stage::Compute if self.profile.dialect() == Dialect::Shader => {
                    ExecutionModel::GLCompute
                }
                Stage::Kernel | Stage::Compute => ExecutionModel::Kernel,
                _ if self.profile.dialect() == Dialect::Kernel => {
                    let refusal = Diagnostic::new("OpenCL has no vertex or pixel stage").in_function(module, id);
                    return Err(refusal.help("compile with --target vulkan"));
                }
                Stage::Vertex => ExecutionModel::Vertex,
                Stage::Fragment => ExecutionModel::Fragment,
            };
            self.out.entries.put_text(Spv::EntryPoint, &[model as u32, target], &module.functions[id].name, &interface);
        }
        Ok(())
    }

    fn check_interface(&mut self, stage: Stage, globals: &[GlobalId]) {
        let count = |space| globals.iter().filter(|&&id| self.module.globals[id].space == space).count();
        if matches!(stage, Stage::Kernel | Stage::Compute) && count(Space::OUTPUT) > 0 {
            self.fail("a compute stage has no output variables");
        } else if count(Space::PUSH_CONSTANT) > 1 {
            self.fail("an entry point may use only one block of push constants");
        }
    }

    fn modes(&mut self, target: Id, entry: &Entry, must_not_contract: bool) {
        let implied = match entry.stage {
            Stage::Fragment => Some(ExecutionMode::OriginUpperLeft),
            _ if self.has_float_defaults && entry.modes.iter().any(is_float_default) => None,
            _ => match self.profile.floats.contraction {
                Contraction::ByFlags => must_not_contract.then_some(ExecutionMode::ContractionOff),
                Contraction::Never => Some(ExecutionMode::ContractionOff),
                Contraction::Always => None,
            },
        };
        if let Some(mode) = implied.filter(|&mode| entry.modes.iter().all(|given| given.kind != mode as u32)) {
            self.out.modes.put(Spv::ExecutionMode, &[target, mode as u32]);
        }
        for (index, mode) in entry.modes.iter().enumerate() {
            if !entry.modes[..index].contains(mode)
                && let Some(mode) = self.beside_float_defaults(entry, mode)
            {
                self.execution_mode(target, &mode);
            }
        }
    }

    /// `FPFastMathDefault` may not stand beside the modes that it replaces. They are dropped, and take from what it allows.
    fn beside_float_defaults(&self, entry: &Entry, mode: &Decoration) -> Option<Decoration> {
        let special_values = FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF | FPFastMathMode::NSZ;
        let fusing = FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_TRANSFORM;
        let forbidden_by = |mode: &Decoration| match ExecutionMode::from_u32(mode.kind)? {
            ExecutionMode::ContractionOff => Some(fusing.bits()),
            ExecutionMode::SignedZeroInfNanPreserve => Some(special_values.bits()),
            _ => None,
        };
        let mut mode = mode.clone();
        if !self.has_float_defaults || !entry.modes.iter().any(is_float_default) {
            return Some(mode);
        }
        if let (true, [_, Metadata::Int(allowed)]) = (is_float_default(&mode), &mut mode.operands[..]) {
            *allowed = entry.modes.iter().filter_map(forbidden_by).fold(*allowed, |left, bits| left & !u64::from(bits));
        }
        forbidden_by(&mode).is_none().then_some(mode)
    }

    /// The function that the entry point names. Nothing may call it, so a kernel that is called gets a wrapper.
    fn outermost(&mut self, id: FuncId) -> Id {
        let function = &self.module.functions[id];
        let inner = self.function(id);
        if function.result != TypeId::VOID {
            self.fail("an entry point must return void");
        }
        if !self.functions[id].is_called {
            self.name(inner, &function.name);
            return inner;
        }
        let wrapper = self.fresh();
        self.name(inner, &format!("{}.body", function.name));
        self.name(wrapper, &function.name);
        let params: Vec<Id> = function.params.iter().map(|_| self.fresh()).collect();
        let mut code = self.header(function, wrapper, &params);
        code.put(Spv::Label, &[self.fresh()]);
        code.put_parts(Spv::FunctionCall, &[self.ty(TypeId::VOID), self.fresh(), inner], &params);
        code.put(Spv::Return, &[]);
        code.put(Spv::FunctionEnd, &[]);
        self.out.definitions.append(&mut code);
        self.functions[id].wrapper = Some(wrapper);
        wrapper
    }

    pub(super) fn entry_or_function(&mut self, id: FuncId) -> Id {
        self.functions[id].wrapper.unwrap_or_else(|| self.function(id))
    }
}
