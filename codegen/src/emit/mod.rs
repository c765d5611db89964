//! Encodes a module whose pointers are all typed as SPIR-V words.
//!
//! Types, constants and variables are written when first needed, so each comes after what it refers to.

mod code;
mod constants;
mod decorations;
mod entries;
mod function_pointers;
mod functions;
mod images;
mod interned;
mod kernel_arguments;
mod memory;
mod natives;
mod needs;
mod readers;
mod signs;
mod source;
mod state;
mod structs;
mod types;
mod variables;
mod words;

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use needs::{Refusal, Requirements};
pub use readers::suit_readers;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, Capability, MemoryModel, Op as Spv};
use spv_infer_ir::{Const, Diagnostic, ErrorKind, Linkage, NativeSet, Op, Result, TypeId};
use spv_infer_targets::{Config, Dialect};
use state::{Emitter, Grammar, Local, Sections, TypeTable};
use words::{Id, Section, written_name};

use crate::structure::Structured;

pub struct Emitted {
    pub words: Vec<u32>,
    /// The capabilities whose features the module needs, though its environment does not let it declare them.
    pub undeclared: Vec<Capability>,
}

pub fn emit(module: &Structured, config: &Config) -> Result<Emitted> {
    let mut emitter = Emitter {
        module,
        config,
        profile: &config.profile,
        needs: Requirements::new(config),
        is_workgroup_laid_out: module.live_globals().any(|(_, it)| it.is_workgroup_block(&module.types)),
        has_float_defaults: entries::have_float_defaults(module, config),
        next_id: 1,
        failure: None,
        out: Sections::default(),
        types: TypeTable::default(),
        interned: interned::Interned::default(),
        constants: SecondaryMap::new(),
        strings: FxHashMap::default(),
        imports: BTreeMap::new(),
        reflection_set: natives::reflection_set(module),
        globals: SecondaryMap::new(),
        functions: SecondaryMap::new(),
        symbols: FxHashSet::default(),
        grammar: Grammar::default(),
        admitted: FxHashSet::default(),
        local: Local::default(),
    };
    emitter.contents()?;
    Ok(Emitted { undeclared: emitter.needs.undeclared.iter().copied().collect(), words: emitter.assemble()? })
}

impl Emitter<'_> {
    fn contents(&mut self) -> Result<()> {
        let module = self.module;
        let linked = module.live_functions().filter(|(_, f)| f.entry.is_some() || f.linkage == Linkage::External);
        self.symbols.extend(linked.map(|(_, function)| &*function.name));
        for (id, global) in module.live_globals() {
            let is_exported = global.initializer.is_some() && global.linkage == Linkage::External;
            if is_exported || !global.decorations.is_empty() && global.alias_of.is_none() {
                self.variable(id);
                self.check().map_err(|error| error.note(format!("in {}", spv_infer_ir::symbol(&global.name))))?;
            }
        }
        for (id, body) in module.bodies() {
            self.definition(id, body).map_err(|error| error.in_function(module, id))?;
        }
        self.entry_points()?;
        self.sources();
        for &item in &module.trailer {
            let is_reflection = matches!(module.as_const(item), Some(Const::Expr(Op::Native(it), _)) if it.set == NativeSet::Reflection);
            if !is_reflection || self.profile.environment.has_non_semantic_sets {
                self.constant(item);
            }
        }
        let count = self.globals.values().filter(|it| it.id != 0).count();
        let limit = self.profile.limits.global_variables;
        if count > limit {
            self.exceed(format!("the module has {count} global variables, and SPIR-V allows {limit}"));
        }
        if self.types.has_half && !self.needs.has(Capability::Float16) {
            self.require(match self.profile.dialect() {
                Dialect::Shader => Capability::Float16,
                Dialect::Kernel => Capability::Float16Buffer,
            });
        }
        self.check()
    }

    fn assemble(self) -> Result<Vec<u32>> {
        let (major, minor) = self.needs.version;
        let version = u32::from(major) << 16 | u32::from(minor) << 8;
        let mut all = Section { words: vec![spirv::MAGIC_NUMBER, version, 0, self.next_id, 0], overflowed: false };
        for capability in self.needs.declared_capabilities() {
            all.put(Spv::Capability, &[capability]);
        }
        for name in self.needs.declared_extensions() {
            all.put_text(Spv::Extension, &[], name, &[]);
        }
        for (name, &id) in &self.imports {
            all.put_text(Spv::ExtInstImport, &[id], name, &[]);
        }
        let addressing = match self.module.types.size_t() {
            _ if self.needs.has(Capability::PhysicalStorageBufferAddresses) => AddressingModel::PhysicalStorageBuffer64,
            _ if self.profile.has_logical_pointers() => AddressingModel::Logical,
            TypeId::I64 => AddressingModel::Physical64,
            _ => AddressingModel::Physical32,
        };
        let memory = match self.profile.dialect() {
            Dialect::Shader => MemoryModel::GLSL450,
            Dialect::Kernel => MemoryModel::OpenCL,
        };
        all.put(Spv::MemoryModel, &[addressing as u32, memory as u32]);
        let Sections { entries, modes, strings, names, annotations, globals, declarations, definitions, trailer } =
            self.out;
        let sections = [entries, modes, strings, names, annotations, globals, declarations, definitions, trailer];
        all.words.reserve(sections.iter().map(|section| section.words.len()).sum());
        for mut section in sections {
            all.append(&mut section);
        }
        if all.overflowed {
            return Err(Diagnostic::of(
                ErrorKind::Limit,
                "an instruction needs more than the 65,535 words that SPIR-V can encode",
            ));
        }
        let bound = self.profile.limits.id_bound;
        if self.next_id > bound {
            let message = format!("the module needs {} ids, and SPIR-V allows {bound}", self.next_id);
            return Err(Diagnostic::of(ErrorKind::Limit, message).help("split it into several modules"));
        }
        Ok(all.words)
    }

    #[inline]
    fn fresh(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Records a refusal, and gives an id to go on with.
    #[cold]
    fn fail(&mut self, message: impl Into<String>) -> Id {
        self.failure.get_or_insert_with(|| Diagnostic::new(message));
        self.fresh()
    }

    /// Like `fail`, for a module that is past one of SPIR-V's limits.
    #[cold]
    fn exceed(&mut self, message: impl Into<String>) -> Id {
        self.failure.get_or_insert_with(|| Diagnostic::of(ErrorKind::Limit, message));
        self.fresh()
    }

    /// Like `fail`, for what an earlier pass should have ruled out.
    #[cold]
    fn internal_error(&mut self, problem: &str) -> Id {
        self.failure.get_or_insert_with(|| Diagnostic::internal(problem));
        self.fresh()
    }

    #[inline]
    fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn need(&mut self, ask: impl FnOnce(&mut Requirements) -> Result<(), Refusal>) {
        let refusal = match ask(&mut self.needs) {
            Ok(()) => return,
            Err(Refusal::NotInTarget(what)) if self.config.target.version.is_some() => {
                Diagnostic::new(format!("this needs {what}")).help("choose a later target, or one with no version")
            }
            Err(Refusal::Version((major, minor), what)) => {
                let (_, highest) = self.profile.environment.highest_version.expect("a version was too high");
                Diagnostic::new(format!("this needs SPIR-V {major}.{minor} for {what}, and the limit is 1.{highest}"))
                    .help("the target, the device and the IR's triple may each set that limit")
            }
            Err(Refusal::Extension(name)) => Diagnostic::new(format!("this needs the extension {name}"))
                .help(self.profile.environment.extensions.advice(name)),
            Err(Refusal::NotOnDevice(capability)) => {
                Diagnostic::new(format!("this needs the {capability:?} capability, which the device lacks"))
                    .help(format!("if your device has it, add --with shader{capability:?}"))
            }
            Err(Refusal::NotInTarget(what) | Refusal::InNoTarget(what)) => {
                Diagnostic::new(format!("this needs {what}"))
            }
        };
        self.failure.get_or_insert(refusal);
    }

    fn require(&mut self, capability: Capability) {
        self.need(|needs| needs.capability(capability));
    }

    /// A type or a constant, and whether it is new. Those with different `variant`s stay apart.
    fn intern(&mut self, op: Spv, ty: Option<Id>, operands: &[u32], variant: u32) -> (Id, bool) {
        let id = self.interned.id([op as u32, ty.unwrap_or(0), variant], operands, self.next_id);
        let is_new = id == self.next_id;
        if is_new {
            self.next_id += 1;
            match ty {
                Some(ty) => self.out.globals.put_parts(op, &[ty, id], operands),
                None => self.out.globals.put_parts(op, &[id], operands),
            }
        }
        (id, is_new)
    }

    fn string(&mut self, text: &str) -> Id {
        if let Some(&id) = self.strings.get(text) {
            return id;
        }
        let id = self.fresh();
        self.out.strings.put_text(Spv::String, &[id], text, &[]);
        self.strings.insert(text.into(), id);
        id
    }

    fn name(&mut self, id: Id, name: &str) {
        if let Some(name) = written_name(name) {
            self.out.names.put_text(Spv::Name, &[id], name, &[]);
        }
    }
}
