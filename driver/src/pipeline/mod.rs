//! Takes a module from each phase to the next. `passes` lists what runs within each phase.

mod passes;

use std::ops::Deref;

use passes::{IMPORTED, LEGAL, OPENCL, Pass, SOLVED, STORED, TYPED};
use spv_infer_abi::Reflection;
use spv_infer_codegen::pointers::{logical, physical};
use spv_infer_codegen::structure::{self, Structured};
use spv_infer_codegen::{emit, reflect};
use spv_infer_core::report::Report;
use spv_infer_core::{Goal, Solved, Stored};
use spv_infer_ir::{Diagnostic, Module, Result, release, verify};
use spv_infer_targets::{Config, Context, Imported, Legal, Typed};

use crate::timings::Timings;
use spv_infer_options::names::invalid_option;

pub struct Output {
    pub words: Vec<u32>,
    pub reflection: Reflection,
    pub warnings: Vec<Diagnostic>,
}

/// Is shown the module after each step, with that step's name.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module);

pub struct Pipeline<'a> {
    context: Context,
    timings: &'a mut Timings,
    observer: Observer<'a>,
    last_step: &'static str,
}

impl<'a> Pipeline<'a> {
    pub fn new(config: Config, timings: &'a mut Timings, observer: Observer<'a>) -> Self {
        Self { context: Context::new(config), timings, observer, last_step: "import" }
    }

    pub fn compile(mut self, module: Module) -> Result<Output> {
        let legal = self.legalise(module)?;
        let mut typed = if OPENCL(&legal, &self.context.config) {
            let solved = self.solve(legal, Goal::TypedPointers)?;
            self.check(|| solved.verify())?;
            physical::lower(solved)?
        } else {
            let stored = self.store(legal)?;
            logical::lower(stored, &mut self.context)?
        };
        self.end("lower-pointers", &typed)?;
        self.check(|| typed.verify())?;
        self.run(TYPED, &mut typed)?;
        let structured = self.structure(typed)?;

        let mut emitted = emit::emit(&structured, &self.context.config)?;
        self.timings.end("emit");
        let reflection = reflect::reflect(&structured, &mut emitted, self.context)?;
        self.timings.end("reflect");
        let warnings = structured.warnings.clone();
        release(structured);
        Ok(Output { words: emitted.words, reflection, warnings })
    }

    /// Goes as far as `compile`'s solve, and reports on that.
    pub fn report(mut self, module: Module) -> Result<Report> {
        let legal = self.legalise(module)?;
        if OPENCL(&legal, &self.context.config) {
            self.solve(legal, Goal::EmittedTypes).map(Report::of_solved)
        } else {
            self.store(legal).map(Report::of_stored)
        }
    }

    fn legalise(&mut self, module: Module) -> Result<Legal> {
        let mut imported = Imported::new(module);
        self.end("import", &imported)?;
        self.check(|| imported.verify())?;
        self.run(IMPORTED, &mut imported)?;
        let mut legal = Legal::new(imported.into_module());
        self.check(|| legal.verify(&self.context.config.profile))?;
        self.run(LEGAL, &mut legal)?;
        Ok(legal)
    }

    fn solve(&mut self, legal: Legal, goal: Goal) -> Result<Solved> {
        let mut solved = Solved::new(legal.into_module(), goal);
        self.end("solve", &solved)?;
        self.run(SOLVED, &mut solved)?;
        Ok(solved)
    }

    fn store(&mut self, legal: Legal) -> Result<Stored> {
        let solved = self.solve(legal, Goal::Storage)?;
        let mut stored = Stored::new(solved, self.context.config.profile.freedoms())?;
        self.end("storage", &stored)?;
        self.check(|| stored.verify())?;
        self.run(STORED, &mut stored)?;
        Ok(stored)
    }

    fn structure(&mut self, typed: Typed) -> Result<Structured> {
        if OPENCL(&typed, &self.context.config) {
            return Ok(Structured::as_it_is(typed));
        }
        let structured = Structured::nested(typed, &self.context.config.profile)?;
        self.end("structure", &structured)?;
        self.check(|| structure::verify(&structured))?;
        Ok(structured)
    }

    fn run<Phase: Deref<Target = Module>>(&mut self, passes: &[Pass<Phase>], module: &mut Phase) -> Result<()> {
        for pass in passes {
            if pass.conditions.iter().all(|holds| holds(module, &self.context.config)) {
                if pass.sought.is_empty() || pass.sought.iter().any(|&kind| module.has(kind)) {
                    (pass.run)(module, &mut self.context)?;
                }
                self.end(pass.name, module)?;
            }
        }
        Ok(())
    }

    fn end(&mut self, step: &'static str, module: &Module) -> Result<()> {
        self.last_step = step;
        (self.observer)(step, module);
        self.check(|| verify(module))?;
        self.timings.end(step);
        Ok(())
    }

    /// Runs a verifier, if the user asked for those.
    fn check(&self, verifier: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.context.config.verify {
            return Ok(());
        }
        verifier().map_err(|error| error.note(format!("after the pass `{}`", self.last_step)))
    }

    /// Runs one pass, if its conditions hold, on a module that a test has written in that pass's phase.
    pub fn run_alone(&mut self, name: &str, module: Module) -> Result<Module> {
        let freedoms = self.context.config.profile.freedoms();
        Ok(if let Some(pass) = named(IMPORTED, name) {
            self.run_on(pass, Imported::new(module))?.into_module()
        } else if let Some(pass) = named(LEGAL, name) {
            self.run_on(pass, Legal::new(module))?.into_module()
        } else if let Some(pass) = named(SOLVED, name) {
            self.run_on(pass, Solved::new(module, Goal::Storage))?.into_parts().0
        } else if let Some(pass) = named(STORED, name) {
            self.run_on(pass, Stored::new(Solved::new(module, Goal::Storage), freedoms)?)?.into_parts().0
        } else if let Some(pass) = named(TYPED, name) {
            self.run_on(pass, Typed::new(module))?.into_module()
        } else if name == "structure" {
            self.structure(Typed::new(module))?.into_module()
        } else {
            return Err(invalid_option(format!("no pass is called `{name}`")));
        })
    }

    fn run_on<Phase: Deref<Target = Module>>(&mut self, pass: &Pass<Phase>, mut module: Phase) -> Result<Phase> {
        self.run(std::slice::from_ref(pass), &mut module)?;
        Ok(module)
    }
}

fn named<Phase>(passes: &'static [Pass<Phase>], name: &str) -> Option<&'static Pass<Phase>> {
    passes.iter().find(|pass| pass.name == name)
}

/// All that an observer may be told of, in order.
#[cfg(feature = "cli")]
pub fn steps() -> Vec<&'static str> {
    fn names<Phase>(first: &'static str, passes: &[Pass<Phase>]) -> Vec<&'static str> {
        [first].into_iter().chain(passes.iter().map(|pass| pass.name)).collect()
    }
    let mut steps = names("import", IMPORTED);
    steps.extend(LEGAL.iter().map(|pass| pass.name));
    steps.extend([names("solve", SOLVED), names("storage", STORED), names("lower-pointers", TYPED)].concat());
    steps.push("structure");
    steps
}
