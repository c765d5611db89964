//! The order of the passes. Each step takes one phase of `phases` and gives the next.

mod passes;
mod phases;

use spv_infer_core::ir::{CallGraph, Module};
use spv_infer_core::report::Report;
use spv_infer_core::solve::storage::Solution;
use spv_infer_core::solve::{Addressing, Goal, Pointees, Solved, assign_spaces, merge_instances, specialise};
use spv_infer_core::{Diagnostic, Result, Timings};

use crate::reflection::Abi::{BufferViews, StructBuffers};
use crate::stage1_builtins as builtins;
use crate::stage2_calls::host::{panic_sites, struct_buffers, variable_copies};
use crate::stage2_calls::{
    self, allocas, formats, guards, heap, indirect, meetings, recursion, relaxed, strings, unsupported, variadics,
};
use crate::stage3_vulkan::{self as vulkan};
use crate::stage4_legalise::{self as legalise, refusals};
use crate::stage5_pointers::{logical, physical};
use crate::stage6_structure as structure;
use crate::stage7_emit as emit;
use crate::stage8_reflect::{clspv, embed, model::Reflection, must_be_embedded, reflect};
use crate::support::host_facts::HostFacts;
use crate::target::{Config, Dialect};
use passes::PassRunner;
pub use passes::{Observer, Pass};
use phases::{Imported, Legal, Requests, Structured, Typed};

pub struct Output {
    pub words: Vec<u32>,
    pub reflection: Reflection,
    pub warnings: Vec<Diagnostic>,
}

pub fn compile(module: Module, config: Config, timings: &mut Timings, observer: Observer) -> Result<Output> {
    let mut passes = PassRunner::after_import(&module, config, timings, observer);
    let (legal, mut requests) = passes.legalise(Imported(module))?;
    let solved = passes.solve(legal, Goal::TypedPointers, &mut requests)?;
    let (typed, facts) = passes.lower_pointers(solved, requests)?;
    let structured = passes.structure(typed)?;
    passes.emit(structured, facts)
}

/// Goes as far as `compile`'s solve, and reports on that.
pub fn report(module: Module, config: Config, timings: &mut Timings) -> Result<Report> {
    let mut unobserved = |_, _: &Module| {};
    let mut passes = PassRunner::after_import(&module, config, timings, &mut unobserved);
    let (legal, mut requests) = passes.legalise(Imported(module))?;
    Ok(Report::lowered(passes.solve(legal, Goal::Report(Addressing::Physical), &mut requests)?))
}

impl PassRunner<'_> {
    fn legalise(&mut self, imported: Imported) -> Result<(Legal, Requests)> {
        self.check(|| imported.verify())?;
        let Imported(mut module) = imported;
        let m = &mut module;
        let host = self.config.profile.host;
        let mut facts = HostFacts::default();
        self.run(Pass::BuiltIns, m, builtins::recognise)?;
        self.run(Pass::Unsupported, m, |m, config| unsupported::turn_into_panics(m, config.panics_on_unsupported))?;
        self.run(Pass::PanicMessages, m, |m, _| stage2_calls::drop_panic_messages(m, host.hears_panics()))?;
        if host.has(StructBuffers) {
            self.run(Pass::StructBuffers, m, |m, _| struct_buffers::lower(m, &mut facts))?;
        }
        self.run(Pass::Strings, m, |m, _| {
            strings::join(m);
            Ok(())
        })?;
        self.run(Pass::IndirectCalls, m, indirect::lower_calls)?;
        // OpenCL's own modules name functions in the built-ins that enqueue them, so theirs are numbered later.
        if m.has_flat_pointers {
            self.run(Pass::FunctionNumbers, m, |m, _| indirect::number_functions(m))?;
            self.run(Pass::UnusedHeap, m, |m, _| {
                heap::drop_if_unused(m);
                Ok(())
            })?;
            self.run(Pass::FullHeap, m, |m, _| heap::check_untested_blocks(m))?;
            self.run(Pass::Formats, m, formats::lower)?;
            self.run(Pass::Spins, m, |m, _| {
                meetings::yield_in_spin_loops(m);
                Ok(())
            })?;
        }
        self.run(Pass::Guards, m, |m, _| guards::lower(m))?;
        if !self.config.profile.memory.orders_accesses || !self.config.profile.memory.has_strong_exchange {
            self.run(Pass::RelaxedAtomics, m, |m, config| relaxed::lower(m, &config.profile))?;
        }
        self.run(Pass::Variadics, m, |m, _| variadics::lower(m))?;
        self.run(Pass::Recursion, m, |m, config| recursion::lower(m, config.reserves.recursion_depth))?;
        self.run(Pass::Allocas, m, |m, config| allocas::lower(m, config.reserves.alloca_bytes))?;
        if host.hears_panics() {
            self.run(Pass::PanicSites, m, |m, config| panic_sites::record(m, &config.profile, &mut facts))?;
        }
        let panicking = self.run(Pass::Panics, m, |m, _| stage2_calls::return_on_panic(m))?;
        if self.config.profile.dialect() == Dialect::Kernel {
            self.run(Pass::VariableCopies, m, |m, _| {
                variable_copies::add_kernel(m, host, &mut facts);
                Ok(())
            })?;
        }
        self.run(Pass::Kernels, m, builtins::complete_kernels)?;
        self.run(Pass::Meetings, m, |m, config| meetings::lower(m, &config.profile, &panicking))?;
        self.run(Pass::LongAtomics, m, legalise::split_long_atomics)?;
        let requests = match self.config.profile.dialect() {
            Dialect::Shader => {
                Requests::Vulkan(self.run(Pass::VulkanBuiltIns, m, |m, config| vulkan::lower(m, config, facts))?.into())
            }
            Dialect::Kernel => Requests::OpenCl(facts),
        };
        self.run(Pass::Legalise, m, legalise::legalise)?;
        if !m.has_flat_pointers {
            self.run(Pass::UnqueuedFunctions, m, |m, _| indirect::number_functions(m))?;
        }
        self.run(Pass::DeadCode, m, |m, _| {
            m.remove_dead_code();
            m.remove_unreachable();
            Ok(())
        })?;
        let calls = CallGraph::new(m);
        let warnings = self.run(Pass::Refusals, m, |m, config| refusals::check(m, &calls, config))?;
        self.warnings.extend(warnings);
        let legal = Legal { module, calls };
        self.check(|| legal.verify(&self.config.profile))?;
        Ok((legal, requests))
    }

    /// `goal` is that of physical addressing. Logical addressing always solves for storage types.
    fn solve(&mut self, Legal { mut module, mut calls }: Legal, goal: Goal, requests: &mut Requests) -> Result<Solved> {
        let m = &mut module;
        let solved = match requests {
            Requests::OpenCl(_) => {
                if m.has_flat_pointers {
                    self.run(Pass::Specialise, m, |m, _| specialise(m, &mut calls, Addressing::Physical))?;
                    self.run(Pass::Spaces, m, |m, _| assign_spaces(m))?;
                }
                self.run(Pass::Strides, m, |m, _| physical::recover_strides(m))?;
                let pointees = self.run(Pass::Solve, m, |m, _| Ok(Pointees::solve(m, &calls, goal)))?;
                Solved { module, pointees, storage: None }
            }
            Requests::Vulkan(abi) => {
                self.run(Pass::Handles, m, |m, _| logical::make_handles_pointers(m))?;
                self.run(Pass::Specialise, m, |m, _| specialise(m, &mut calls, Addressing::Logical))?;
                let pointees = self.run(Pass::Solve, m, |m, _| Ok(Pointees::solve(m, &calls, Goal::Storage)))?;
                self.run(Pass::Transfers, m, |m, _| logical::expand_transfers(m, &pointees))?;
                self.run(Pass::MergeAccesses, m, |m, config| logical::merge_accesses(m, &config.profile))?;
                if self.config.profile.host.has(BufferViews) {
                    self.run(Pass::Views, m, |m, _| vulkan::apply_offsets(m))?;
                }
                let storage =
                    self.run(Pass::Storage, m, |m, config| Solution::solve(m, &pointees, config.profile.freedoms()))?;
                self.run(Pass::Identities, m, |m, config| {
                    logical::assign_identities(m, &storage, config.profile.host, abi)
                })?;
                self.run(Pass::Qualifiers, m, |m, config| {
                    logical::qualify_buffers(m, &storage, &config.profile);
                    Ok(())
                })?;
                self.run(Pass::Fences, m, |m, _| {
                    logical::narrow_barriers(m, &storage);
                    Ok(())
                })?;
                Solved { module, pointees, storage: Some(storage) }
            }
        };
        self.check(|| solved.verify())?;
        Ok(solved)
    }

    fn lower_pointers(&mut self, solved: Solved, requests: Requests) -> Result<(Typed, HostFacts)> {
        let Solved { mut module, pointees, storage } = solved;
        let m = &mut module;
        let facts = match requests {
            Requests::OpenCl(facts) => {
                self.run(Pass::LowerPointers, m, |m, _| physical::lower(m, &pointees))?;
                self.run(Pass::PrivateAtomics, m, |m, _| legalise::place_atomics(m))?;
                facts
            }
            Requests::Vulkan(mut abi) => {
                let storage = storage.expect("logical addressing has solved for storage");
                self.run(Pass::LowerPointers, m, |m, config| {
                    logical::lower(m, &pointees, storage, &config.profile, &mut abi)
                })?;
                self.run(Pass::PanicReports, m, |m, config| vulkan::report_panics(m, &config.profile, &mut abi))?;
                self.run(Pass::PrivateAtomics, m, |m, _| legalise::place_atomics(m))?;
                self.run(Pass::MissingHalves, m, legalise::remove_missing_halves)?;
                self.run(Pass::Texels, m, |m, _| vulkan::type_texels(m, &mut abi))?;
                self.run(Pass::FloatGuarantees, m, |m, config| {
                    vulkan::enforce_float_guarantees(m, config.profile.floats)
                })?;
                let facts = self.run(Pass::Reflection, m, |m, config| {
                    let facts = abi.finish(m);
                    clspv::write(m, &facts, config.profile.host);
                    Ok(facts)
                })?;
                self.run(Pass::UnreadCode, m, |m, _| {
                    m.remove_dead_code();
                    logical::remove_unread_variables(m);
                    Ok(())
                })?;
                self.run(Pass::Trimming, m, |m, _| logical::trim_tables(m))?;
                self.run(Pass::Narrowing, m, |m, _| legalise::narrow_long_integers(m))?;
                facts
            }
        };
        spv_infer_core::release(pointees);
        self.run(Pass::MissingIntegers, m, legalise::remove_missing_integers)?;
        if self.config.profile.environment.keeps_to_wgsl {
            self.run(Pass::Wgsl, m, |m, _| legalise::wgsl::restrict(m))?;
        }
        self.run(Pass::MergeInstances, m, |m, _| {
            merge_instances(m);
            Ok(())
        })?;
        let typed = Typed(module);
        self.check(|| typed.verify(&self.config.profile))?;
        Ok((typed, facts))
    }

    fn structure(&mut self, Typed(mut module): Typed) -> Result<Structured> {
        if self.config.profile.environment.keeps_to_wgsl {
            self.run(Pass::Switches, &mut module, |m, _| structure::remove_switches(m))?;
        }
        if self.config.profile.dialect() == Dialect::Shader {
            self.run(Pass::Structure, &mut module, |m, _| structure::structure(m))?;
            self.run(Pass::Convergence, &mut module, |m, config| {
                structure::keep_subgroups_together(m, config.profile.subgroups)
            })?;
        } else if module.has_flat_pointers {
            self.run(Pass::Reducible, &mut module, |m, _| structure::make_reducible(m))?;
        }
        if self.config.profile.environment.is_read_back {
            self.run(Pass::Readers, &mut module, |m, _| {
                emit::suit_readers(m);
                Ok(())
            })?;
        }
        let structured = Structured(module);
        self.check(|| structured.verify(&self.config.profile))?;
        Ok(structured)
    }

    fn emit(self, Structured(module): Structured, facts: HostFacts) -> Result<Output> {
        let (mut words, declared) = emit::emit(&module, &self.config)?;
        let reflection = reflect(&module, &declared, &self.config.profile, facts);
        if must_be_embedded(&reflection, &self.config.profile) {
            embed(&mut words, &reflection);
        }
        self.timings.end("emit");
        spv_infer_core::release(module);
        Ok(Output { words, reflection, warnings: self.warnings })
    }
}
