//! The steps of import in order, and the choice of the roots from which it starts.

use super::assembly::is_x86;
use super::dialect::{generic_spaces, is_spirv_triple, numbering, triple};
use super::entries::{choose_entries, find_entries};
use super::link::read_and_link;
use super::promote::promote_variables;
use super::read::Input;
use super::runtime::count_printed;
use super::symbols::{absent_symbols, is_entry, linkage};
use super::{GUARD_ACQUIRE, GUARD_RELEASE, Importer, Runtime, constructors};
use crate::ir::*;
use crate::llvm::{Context, Unit, Val};
use crate::solve::Addressing;
use crate::{Diagnostic, ErrorKind, Result, Timings};

#[derive(Clone, Copy)]
pub struct LoadOptions<'a> {
    /// The functions to make entry points. If there are any, no other is one.
    pub entries: &'a [String],
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Every definition, as it was written.
    Report,
    /// What a device will run. The function is given the module's triple, which may choose the device.
    Compile(&'a dyn Fn(&str) -> Result<Destination>),
}

/// What the importer must know of the device.
#[derive(Clone, Copy)]
pub struct Destination {
    /// Whether it links modules. If not, only what an entry point reaches is of use.
    pub can_link: bool,
    pub addressing: Addressing,
    /// Whether the host can set a variable by its name.
    pub host_sets_variables: bool,
    pub runtime: Runtime,
}

/// The definitions that import starts from. What they do not reach is never read, and so is never refused.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Roots {
    /// The module is a whole program. Nothing but its entry points is visible from outside.
    Entries,
    /// The module is a library, and another may use whatever it exports.
    Exports,
    Everything,
}

/// clang gives each kernel a callable twin with this prefix, for its own module's use.
const KERNEL_TWIN: &[u8] = b"__clang_ocl_kern_imp_";

pub fn load(inputs: &[Input], options: LoadOptions, timings: &mut Timings) -> Result<Module> {
    let context = Context::new();
    let mut source = read_and_link(&context, inputs)?;
    timings.end("parse and verify");

    let mut module = empty_module(source.unit())?;
    let numbering = numbering(source.unit(), &module.triple, &find_entries(source.unit(), options.entries)?);
    module.has_flat_pointers = numbering != Numbering::SpirV;
    module.input_spaces = InputSpaces::new(numbering);
    let destination = match options.purpose {
        Purpose::Report => None,
        Purpose::Compile(destination) => Some(destination(&module.triple)?),
    };
    if destination.is_some_and(|it| it.addressing == Addressing::Logical || module.has_flat_pointers) {
        promote_variables(&mut source, numbering);
        timings.end("prepare");
    }

    let unit = source.unit();
    let roots = Roots::choose(unit, &module, options.entries, destination);
    let mut importer = Importer::new(unit, numbering, &module);
    if let Some(destination) = destination {
        importer.is_compiled = true;
        importer.host_sets_variables = destination.host_sets_variables;
        importer.absent = absent_symbols(unit);
    }
    if destination.is_some_and(|it| it.addressing == Addressing::Physical) {
        importer.generic_spaces = generic_spaces(unit, &module.triple);
    }
    let named = importer.import_roots(&mut module, roots, options.entries)?;
    let constructors = if destination.is_some() { importer.constructors(&mut module)? } else { Vec::new() };
    // Only a program that was written for a host, or in CUDA, calls the runtime.
    let runtime = destination.filter(|_| module.has_flat_pointers).map(|it| it.runtime);
    if let Some(runtime) = &runtime {
        // OpenCL C may be built for a processor too, and its functions keep their own meanings there.
        if unit.named_metadata("opencl.ocl.version").is_empty() {
            count_printed(&mut module)?;
            importer.set_errno_in_maths(&mut module);
        }
        importer.link_runtime(&mut module, runtime, roots == Roots::Entries)?;
        if is_x86(&module.triple) {
            importer.mark_missing_features(&mut module, &find_entries(unit, options.entries)?);
        }
    }
    crate::recover::recover(&mut module)?;
    for function in module.functions.values_mut() {
        if function.body.is_some() && function.name.as_bytes().starts_with(KERNEL_TWIN) {
            function.linkage = Linkage::Internal;
        }
    }
    // A report shows the module's own kernels with the parameters that they were written with.
    if destination.is_some() || !named.is_empty() {
        choose_entries(&mut module, options.entries, &named)?;
    }
    let is_exported = |global: &Global| global.linkage == Linkage::External && global.initializer.is_some();
    let exported: Vec<GlobalId> = module.live_globals().filter(|(_, it)| is_exported(it)).map(|(id, _)| id).collect();
    if roots == Roots::Entries {
        if module.entries().is_empty() {
            let refusal = Diagnostic::of(ErrorKind::InvalidOption, "the module has no kernel and no shader");
            return Err(refusal.help("name a function with --entry"));
        }
        internalise(&mut module);
    }
    if let Some(destination) = destination {
        let has_deferred_any = constructors::run(&mut module, &constructors, &exported)?;
        if has_deferred_any {
            let guards = Runtime { names: &[GUARD_ACQUIRE, GUARD_RELEASE], ..destination.runtime };
            importer.link_runtime(&mut module, &guards, true)?;
        }
        // A library's variables are exported, so the host's own runtime may fill them.
        if roots == Roots::Entries {
            importer.refuse_host_variables(&module)?;
        }
    }
    timings.end("import");
    Ok(module)
}

fn empty_module(unit: Unit) -> Result<Module> {
    let text = unit.data_layout();
    let layout = DataLayout::parse(&text);
    if text.starts_with('E') || ![32, 64].contains(&layout.pointer_bits) {
        return Err(Diagnostic::new("the data layout must be little-endian, with 32-bit or 64-bit pointers"));
    }
    Ok(Module::new(&triple(unit), layout))
}

impl Roots {
    fn choose(unit: Unit, module: &Module, entries: &[String], destination: Option<Destination>) -> Self {
        if !entries.is_empty() {
            return Self::Entries;
        }
        let Some(destination) = destination else { return Self::Everything };
        // CUDA's and HIP's modules export each device function, but nothing links to those.
        let is_foreign =
            module.has_flat_pointers && !is_spirv_triple(&module.triple) || module.triple.ends_with("amdhsa");
        if !destination.can_link || is_foreign && unit.functions().any(is_entry) {
            Self::Entries
        } else {
            Self::Exports
        }
    }

    /// Whether a function or a variable is a root even if it is no entry point.
    fn include(self, source: Val) -> bool {
        let is_wanted = match self {
            Self::Entries => false,
            Self::Exports => linkage(source) == Linkage::External && !source.name().starts_with(KERNEL_TWIN),
            Self::Everything => true,
        };
        is_wanted && !source.is_declaration() && !source.name().starts_with(b"llvm.")
    }
}

impl Importer<'_> {
    /// Imports the roots and all that they reach. Returns the function that each of `entries` names.
    fn import_roots(&mut self, module: &mut Module, roots: Roots, entries: &[String]) -> Result<Vec<FuncId>> {
        for source in self.unit.functions() {
            if roots.include(source) || entries.is_empty() && is_entry(source) {
                self.function(module, source)?;
            }
        }
        for source in self.unit.globals() {
            if roots.include(source) {
                self.constant(module, source)?;
            }
        }
        let mut named = Vec::new();
        for source in find_entries(self.unit, entries)? {
            named.push(self.function(module, source)?);
        }
        self.module_metadata(module)?;
        self.finish(module)?;
        if roots == Roots::Exports {
            self.export_aliases(module)?;
        }
        Ok(named)
    }

    /// SPIR-V has no aliases, so an exported alias of a function becomes a function that calls it.
    fn export_aliases(&mut self, module: &mut Module) -> Result<()> {
        for alias in self.unit.aliases().filter(|&alias| linkage(alias) == Linkage::External) {
            let Some(target) = alias.as_function() else { continue };
            let target = self.function(module, target)?;
            let (params, result) = (module.functions[target].params.clone(), module.functions[target].result);
            let plain = Function::new(&self.symbol_name(alias), &[], result);
            let outer = module.functions.push(Function { params, linkage: Linkage::External, ..plain });
            let mut b = Builder::new(module, outer);
            let value = b.call(target, &b.params());
            b.ret((result != TypeId::VOID).then_some(value));
        }
        self.finish(module)
    }
}

/// Hides every definition but the entry points, so that later passes may assume that they see all of its uses.
fn internalise(module: &mut Module) {
    for function in module.functions.values_mut() {
        if function.body.is_some() && function.entry.is_none() {
            function.linkage = Linkage::Internal;
        }
    }
    for global in module.globals.values_mut() {
        if global.initializer.is_some() {
            global.linkage = Linkage::Internal;
        }
    }
}

/// Adds the functions with these names from an NVPTX library, and all that they reach. Reads no other body.
pub fn link_library(module: &mut Module, bitcode: &'static [u8], names: &[&str]) -> Result<Vec<Option<FuncId>>> {
    let context = Context::new();
    let library = context.parse_lazily(bitcode).map_err(Diagnostic::internal)?;
    let mut importer = Importer { is_library: true, ..Importer::new(library.unit(), Numbering::Gpu, module) };
    let first_global = module.globals.len();
    let mut found = Vec::new();
    for name in names {
        found.push(library.unit().function(name).map(|source| importer.function(module, source)).transpose()?);
    }
    importer.finish(module)?;
    for (source, &id) in &importer.functions {
        if !source.is_declaration() {
            module.functions[id].linkage = Linkage::Internal;
        }
    }
    for global in module.globals.values_mut().skip(first_global) {
        global.linkage = Linkage::Internal;
    }
    Ok(found)
}
