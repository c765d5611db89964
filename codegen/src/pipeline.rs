//! The order of the passes.

use spv_infer_core::ir::{Module, verify};
use spv_infer_core::report::Report;
use spv_infer_core::solve::{Addressing, Pointees, merge_instances, specialise};
use spv_infer_core::{Result, Timings};

use crate::{Config, builtins, emit, intrinsics, legalise, physical, refusals, vulkan};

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
    fn legalise(&mut self) -> Result<Option<vulkan::Abi>> {
        self.pass("panic messages", |module, _| legalise::drop_panic_messages(module))?;
        self.pass("panics", |module, _| legalise::return_on_panic(module))?;
        self.pass("built-ins", builtins::lower)?;
        self.pass("intrinsics", intrinsics::lower)?;
        let abi = self.config.is_vulkan().then(|| self.pass("Vulkan built-ins", vulkan::lower)).transpose()?;
        self.pass("legalise", legalise::legalise)?;
        self.pass("dead code", |module, config| {
            remove_dead_code(module);
            refusals::check(module, config)
        })?;
        Ok(abi)
    }

    fn solve_pointees(&mut self) -> Result<Pointees> {
        self.pass("solve", |module, _| {
            specialise(module, Addressing::Physical);
            Ok(Pointees::solve(module, Addressing::Physical))
        })
    }

    pub fn report(mut self) -> Result<Report> {
        self.legalise()?;
        let pointees = self.solve_pointees()?;
        Ok(Report::lowered(self.module, pointees, Addressing::Physical))
    }

    pub fn compile(mut self) -> Result<Vec<u32>> {
        let abi = self.legalise()?;
        let pointees = self.solve_pointees()?;
        self.pass("lower pointers", |module, _| {
            physical::lower(module, pointees)?;
            merge_instances(module);
            Ok(())
        })?;
        if let Some(abi) = abi {
            self.pass("reflection", |module, _| vulkan::finish(module, abi))?;
        }
        let words = emit::emit(&self.module, &self.config)?;
        self.timings.end("emit");
        Ok(words)
    }
}

fn remove_dead_code(module: &mut Module) {
    module
        .functions
        .values_mut()
        .filter_map(|function| function.body.as_mut())
        .for_each(|body| body.remove_dead_code());
    module.remove_unreachable();
}
