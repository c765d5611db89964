//! The order of the passes.

use spv_infer_core::ir::{CallGraph, Module, verify};
use spv_infer_core::report::Report;
use spv_infer_core::solve::storage::Solution;
use spv_infer_core::solve::{Addressing, Pointees, merge_instances, specialise};
use spv_infer_core::{Result, Timings};

use crate::stage1_calls::{self, indirect};
use crate::stage2_builtins::{self as builtins, llvm as intrinsics};
use crate::stage3_vulkan as vulkan;
use crate::stage4_legalise::{self as legalise, refusals};
use crate::stage5_pointers::{logical, physical};
use crate::stage6_structure as structure;
use crate::stage7_emit as emit;
use crate::stage8_reflect::{model::Reflection, reflect};
use crate::target::{Config, Dialect};

pub struct Pipeline<'a> {
    pub module: Module,
    pub config: Config,
    pub timings: &'a mut Timings,
}

impl Pipeline<'_> {
    fn pass<T>(&mut self, name: &'static str, run: impl FnOnce(&mut Module, &Config) -> Result<T>) -> Result<T> {
        let result = run(&mut self.module, &self.config)?;
        if self.config.verify {
            verify(&self.module).map_err(|error| error.note(format!("after the pass `{name}`")))?;
        }
        self.timings.end(name);
        Ok(result)
    }

    /// Everything that adds an access, a function or an object. The solver runs on the result.
    fn legalise(&mut self) -> Result<(CallGraph, Option<vulkan::Abi>)> {
        self.pass("panic messages", |module, _| stage1_calls::drop_panic_messages(module))?;
        self.pass("indirect calls", |module, _| {
            indirect::lower_calls(module)?;
            // OpenCL's own modules name functions in the built-ins that enqueue them.
            if module.has_flat_pointers { indirect::number_functions(module) } else { Ok(()) }
        })?;
        self.pass("panics", |module, _| stage1_calls::return_on_panic(module))?;
        self.pass("built-ins", builtins::lower)?;
        self.pass("intrinsics", intrinsics::lower)?;
        let abi = match self.config.profile.dialect() {
            Dialect::Shader => Some(self.pass("Vulkan built-ins", vulkan::lower)?),
            Dialect::Kernel => None,
        };
        self.pass("legalise", legalise::legalise)?;
        let calls = self.pass("dead code", |module, config| {
            indirect::number_functions(module)?;
            module.remove_dead_code();
            module.remove_unreachable();
            let calls = CallGraph::new(module);
            refusals::check(module, &calls, config).map(|()| calls)
        })?;
        Ok((calls, abi))
    }

    fn solve_pointees(&mut self, calls: &CallGraph) -> Result<Pointees> {
        self.pass("instantiate", |module, _| {
            specialise(module, calls, Addressing::Physical)?;
            physical::assign_spaces(module)
        })?;
        self.pass("solve", |module, _| Ok(Pointees::solve(module, Addressing::Physical)))
    }

    fn solve_storage(&mut self, calls: &CallGraph) -> Result<Solution> {
        self.pass("instantiate", |module, _| logical::prepare(module, calls))?;
        self.pass("solve", |module, config| Solution::solve(module, config.profile.pointers.has_variable_pointers))
    }

    pub fn report(mut self) -> Result<Report> {
        Ok(match self.legalise()? {
            (calls, Some(_)) => {
                let storage = self.solve_storage(&calls)?;
                Report::of_storage(self.module, storage)
            }
            (calls, None) => {
                let pointees = self.solve_pointees(&calls)?;
                Report::of_pointees(self.module, pointees)
            }
        })
    }

    fn lower_for_opencl(&mut self, calls: &CallGraph) -> Result<()> {
        let pointees = self.solve_pointees(calls)?;
        self.pass("lower pointers", |module, config| {
            physical::lower(module, pointees)?;
            merge_instances(module);
            legalise::remove_missing_integers(module, config)
        })
    }

    fn lower_for_vulkan(&mut self, calls: &CallGraph, abi: vulkan::Abi) -> Result<()> {
        let solution = self.solve_storage(calls)?;
        self.pass("lower pointers", |module, config| {
            logical::lower(module, solution, config)?;
            legalise::private_atomics(module)?;
            legalise::remove_missing_integers(module, config)
        })?;
        self.pass("reflection", |module, _| vulkan::finish(module, abi))?;
        self.pass("tidy", |module, _| {
            module.remove_dead_code();
            logical::remove_unread_variables(module);
            merge_instances(module);
            Ok(())
        })?;
        self.pass("structure", |module, config| {
            structure::structure(module)?;
            if config.verify { structure::verify(module) } else { Ok(()) }
        })
    }

    pub fn compile(mut self) -> Result<(Vec<u32>, Reflection)> {
        match self.legalise()? {
            (calls, Some(abi)) => self.lower_for_vulkan(&calls, abi)?,
            (calls, None) => self.lower_for_opencl(&calls)?,
        }
        let (words, declared) = emit::emit(&self.module, &self.config)?;
        let reflection = reflect(&self.module, &declared, &self.config.profile);
        self.timings.end("emit");
        spv_infer_core::release(self.module);
        Ok((words, reflection))
    }
}
