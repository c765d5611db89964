//! Links the runtime: the parts of C's, C++'s and Rust's libraries, and the instructions of x86, that the compiler
//! carries as bitcode. Its source is in `codegen/runtime`.
//!
//! A symbol that the program uses and leaves undefined takes the runtime's definition, if the two have one type. Only
//! the bodies that those reach are read, and the bitcode is not opened at all unless it has one of the names.

mod counts;
mod errno;
mod heap;

pub(super) use counts::count_printed;
pub use heap::ARENA as HEAP;

use super::Importer;
use super::symbols::linkage;
use crate::ir::*;
use crate::llvm::{Context, Val};
use crate::{Diagnostic, Result};

#[derive(Clone, Copy)]
pub struct Runtime {
    /// Of all that it defines, in order.
    pub names: &'static [&'static str],
    /// For pointers of 64 bits, and of 32.
    pub bitcode: [&'static [u8]; 2],
    pub heap_bytes: u32,
}

/// The variables that hold the streams which a device can write to, in glibc and on Apple's systems.
pub const STANDARD_STREAMS: [&str; 4] = ["stdout", "stderr", "__stdoutp", "__stderrp"];

/// A program may define these itself. Its own then serve the runtime too, as in `strdup` and `operator new`.
const REPLACEABLE: [&str; 4] = ["malloc", "aligned_alloc", "realloc", "free"];

/// The rows of the runtime's tables of instructions start with this.
const INSTRUCTION_PREFIX: &str = "x86.";

/// What a module leaves undefined and the runtime has, with its names there.
struct Wanted {
    functions: Vec<(FuncId, &'static str)>,
    globals: Vec<(GlobalId, &'static str)>,
}

impl Runtime {
    fn name_of(&self, symbol: &str) -> Option<&'static str> {
        let mut name = symbol.strip_prefix("llvm.").unwrap_or(symbol);
        // rustc puts the allocator's functions in a crate of its own, whose hash changes with each release.
        // The default allocator, `__rdl_alloc` and its kin, has the signatures of the global one.
        let allocator;
        if symbol.starts_with("_RNvC")
            && symbol.contains("_7___rustc")
            && let Some((_, operation)) = symbol.split_once("__rust_").or_else(|| symbol.split_once("__rdl_"))
        {
            allocator = format!("__rust_{operation}");
            name = &allocator;
        }
        let is_intrinsic = symbol.starts_with("llvm.");
        let found = self.names[self.names.binary_search(&name).ok()?];
        (is_intrinsic == found.starts_with(INSTRUCTION_PREFIX)).then_some(found)
    }

    /// A library leaves all but the instructions to whoever links it, since each would otherwise have its own heap.
    fn wanted(&self, module: &Module, is_program: bool) -> Wanted {
        let find = |symbol| self.name_of(symbol).filter(|name| is_program || name.starts_with(INSTRUCTION_PREFIX));
        let functions = module.functions.iter().filter(|(_, function)| function.body.is_none());
        let globals = module.globals.iter().filter(|(_, it)| it.initializer.is_none() && it.space == Space::GLOBAL);
        Wanted {
            functions: functions.filter_map(|(id, function)| Some((id, find(&function.name)?))).collect(),
            globals: globals.filter_map(|(id, global)| Some((id, find(&global.name)?))).collect(),
        }
    }
}

impl Importer<'_> {
    pub(super) fn link_runtime(&mut self, module: &mut Module, runtime: &Runtime, is_program: bool) -> Result<()> {
        let wanted = runtime.wanted(module, is_program);
        if wanted.functions.is_empty() && wanted.globals.is_empty() {
            return Ok(());
        }
        let mut replaced = Vec::new();
        for name in REPLACEABLE {
            if let Some(own) = self.unit.function(name)
                && !own.is_declaration()
                && linkage(own) == Linkage::External
            {
                replaced.push((self.function(module, own)?, name));
            }
        }
        self.finish(module)?;
        let wanted = runtime.wanted(module, is_program);

        let context = Context::new();
        let bitcode = runtime.bitcode[usize::from(module.types.data_layout.pointer_bits == 32)];
        let library = context.parse_lazily(bitcode).map_err(Diagnostic::internal)?;
        let mut linker = Importer { is_library: true, ..Importer::new(library.unit(), Numbering::Flat, module) };
        let (first_function, first_global) = (module.functions.len(), module.globals.len());
        for (id, name) in replaced {
            if let Some(source) = linker.function_like(module, name, id)? {
                linker.functions.insert(source, id);
            }
        }
        for (id, name) in wanted.functions {
            linker.define_function(module, name, id)?;
        }
        for (id, name) in wanted.globals {
            linker.define_global(module, name, id)?;
        }
        linker.finish(module)?;
        heap::define(module, runtime.heap_bytes);
        for function in module.functions.values_mut().skip(first_function).filter(|it| it.body.is_some()) {
            function.linkage = Linkage::Internal;
        }
        for global in module.globals.values_mut().skip(first_global) {
            global.linkage = Linkage::Internal;
        }
        Ok(())
    }
}

/// These are for the importer of the runtime.
impl<'c> Importer<'c> {
    /// The function of this name, if it has the signature of the program's `id`.
    fn function_like(&mut self, module: &mut Module, name: &str, id: FuncId) -> Result<Option<Val<'c>>> {
        let Some(source) = self.unit.function(name) else { return Ok(None) };
        let params = source.params().map(|param| self.ty(module, param.ty())).collect::<Result<Vec<_>>>()?;
        let (result, own) = (self.ty(module, source.value_type().result())?, &module.functions[id]);
        let is_alike = own.params.iter().map(|param| param.ty).eq(params)
            && own.result == result
            && own.variadic == source.value_type().is_variadic();
        Ok(is_alike.then_some(source))
    }

    fn define_function(&mut self, module: &mut Module, name: &str, id: FuncId) -> Result<()> {
        if let Some(source) = self.function_like(module, name, id)? {
            self.functions.insert(source, id);
            self.pending_bodies.push((source, id));
            (module.functions[id].name, module.functions[id].linkage) = (name.into(), Linkage::Internal);
        }
        Ok(())
    }

    /// The runtime's own code names none of these, so each needs only its contents.
    fn define_global(&mut self, module: &mut Module, name: &str, id: GlobalId) -> Result<()> {
        let Some(source) = self.unit.global(name) else { return Ok(()) };
        assert!(source.is_constant_global(), "the runtime exports no variable");
        self.pending_initializers.extend(source.initializer().map(|contents| (contents, id)));
        let ty = self.ty(module, source.value_type())?;
        let global = &mut module.globals[id];
        (global.ty, global.is_constant, global.linkage) = (ty, true, Linkage::Internal);
        Ok(())
    }
}
