//! The steps of import in order, and the choice of the roots from which it starts.

use std::mem::replace;

use spv_infer_ir::*;

use crate::Importer;
use crate::dialect::{generic_spaces, numbering, triple};
use crate::entries::{choose_entries, find_entries};
use crate::link::{default_layout, read_and_link};
use crate::llvm::{LlvmContext, LlvmModule, Val};
use crate::promote::promote_variables;
use crate::read::Input;
use crate::symbols::{absent_symbols, is_entry, linkage};

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Every definition, as it was written.
    Report,
    /// What will be executed. The function is given the module's triple.
    Compile(&'a dyn Fn(&str) -> Result<ImportPlan>),
}

/// What to read of a module that will be executed, and in what form.
#[derive(Clone, Copy)]
pub struct ImportPlan {
    /// Whether exported definitions are of use. If not, only what an entry point reaches is.
    pub keeps_exports: bool,
    /// Whether to keep pointers out of variables. Flat pointers always are.
    pub promotes_variables: bool,
    /// Whether the spaces that only mark a pointer, such as Julia's, become the generic space.
    pub merges_marker_spaces: bool,
    /// Whether an `externally_initialized` variable becomes an ordinary one.
    pub host_sets_variables: bool,
    /// Whether all arithmetic on floats is read as if it had every fast-math flag.
    pub is_fast_math: bool,
    /// Whether an imported function may take or give `bfloat`.
    pub links_bfloats: bool,
    /// The exported functions that are read even if nothing calls them, since a library that is linked later may.
    pub also_reads: &'static [&'static str],
}

/// The definitions that import starts from. What they do not reach is never read, and so is never refused.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ImportRoots {
    /// The module is a whole program. Nothing but its entry points is visible from outside.
    Entries,
    /// The module is a library, and another may use whatever it exports.
    Exports,
    Everything,
}

/// clang gives each kernel a callable twin with this prefix, for its own module's use.
const KERNEL_TWIN: &[u8] = b"__clang_ocl_kern_imp_";

/// If `entries` names any function, no other is an entry point. `done` is told of each step as it ends.
pub fn load(
    inputs: &[Input],
    entries: &[String],
    purpose: Purpose,
    done: &mut dyn FnMut(&'static str),
) -> Result<Module> {
    let context = LlvmContext::new();
    let mut source = read_and_link(&context, inputs)?;
    done("parse and verify");

    let mut module = empty_module(source.unit())?;
    let numbering = numbering(source.unit(), &module.triple, &find_entries(source.unit(), entries)?);
    module.has_flat_pointers = numbering != Numbering::SpirV;
    module.input_spaces = InputSpaces::new(numbering);
    let plan = match purpose {
        Purpose::Report => None,
        Purpose::Compile(plan) => Some(plan(&module.triple)?),
    };
    if plan.is_some_and(|plan| plan.promotes_variables || module.has_flat_pointers) {
        promote_variables(&mut source, numbering);
        done("prepare");
    }

    let unit = source.unit();
    let roots = ImportRoots::choose(unit, &module, entries, plan);
    let mut importer = Importer::new(unit, numbering, &module);
    if let Some(plan) = plan {
        importer.is_compiled = true;
        importer.host_sets_variables = plan.host_sets_variables;
        importer.is_fast_math = plan.is_fast_math;
        importer.links_bfloats = plan.links_bfloats;
        importer.absent = absent_symbols(unit);
        if plan.merges_marker_spaces {
            importer.generic_spaces = generic_spaces(unit, &module.triple);
        }
    } else {
        importer.unnamed = unit.unnamed_symbols();
    }
    let mut named = importer.import_roots(&mut module, roots, entries)?;
    if let Some(plan) = plan {
        module.constructors = importer.constructors(&mut module)?;
        importer.import_exports(&mut module, plan.also_reads)?;
        if is_x86(&module.triple) {
            importer.mark_missing_features(&mut module, &find_entries(unit, entries)?);
        }
    }
    if !importer.may_unroll_some_loop {
        crate::loop_hints::forget_blanket_hints(&mut module);
    }
    crate::recover::recover(&mut module)?;
    if plan.is_some() {
        importer.restore_arguments(&mut module, entries, &mut named)?;
    }
    for function in module.functions.values_mut() {
        if function.body.is_some() && function.name.as_bytes().starts_with(KERNEL_TWIN) {
            function.linkage = Linkage::Internal;
        }
    }
    // A report shows the module's own kernels with the parameters that they were written with.
    if plan.is_some() || !named.is_empty() {
        choose_entries(&mut module, entries, &named)?;
    }
    if roots == ImportRoots::Entries {
        internalise(&mut module)?;
    }
    Ok(module)
}

/// Every definition of a module that a test has written.
pub fn import_text(text: &str) -> Module {
    let input = Input { name: "test.ll", bytes: text.as_bytes(), triple: None };
    load(&[input], &[], Purpose::Report, &mut |_| {}).unwrap_or_else(|refusal| panic!("{refusal}"))
}

fn empty_module(unit: LlvmModule) -> Result<Module> {
    let text = unit.data_layout();
    let layout = DataLayout::parse(&text);
    if text.starts_with('E') || ![32, 64].contains(&layout.pointer_bits) {
        return Err(Diagnostic::new("the data layout must be little-endian, with 32-bit or 64-bit pointers"));
    }
    let mut module = Module::new(&triple(unit), layout);
    module.has_default_layout = text == default_layout(&unit.triple());
    Ok(module)
}

impl ImportRoots {
    fn choose(unit: LlvmModule, module: &Module, entries: &[String], plan: Option<ImportPlan>) -> Self {
        if !entries.is_empty() {
            return Self::Entries;
        }
        let Some(plan) = plan else { return Self::Everything };
        // CUDA's and HIP's modules export each device function, but nothing links to those.
        let is_foreign =
            module.has_flat_pointers && !is_spirv_triple(&module.triple) || module.triple.ends_with("amdhsa");
        if !plan.keeps_exports || is_foreign && unit.functions().any(is_entry) { Self::Entries } else { Self::Exports }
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
    fn import_roots(&mut self, module: &mut Module, roots: ImportRoots, entries: &[String]) -> Result<Vec<FuncId>> {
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
        if roots == ImportRoots::Exports {
            self.export_aliases(module)?;
        }
        Ok(named)
    }

    /// Gives each kernel its source's parameters. `named` has the functions of `entries`, and gets any that replace those.
    fn restore_arguments(&mut self, module: &mut Module, entries: &[String], named: &mut [FuncId]) -> Result<()> {
        let mut kernels = find_entries(self.unit, entries)?;
        kernels.extend(self.unit.functions().filter(|&it| entries.is_empty() && is_entry(it)));
        for source in kernels {
            let function = self.function(module, source)?;
            if entries.is_empty() || named.contains(&function) {
                let kernel = self.source_params(module, source, function).restore(module)?;
                named.iter_mut().filter(|it| **it == function).for_each(|it| *it = kernel);
            }
        }
        Ok(())
    }

    fn import_exports(&mut self, module: &mut Module, names: &[&str]) -> Result<()> {
        for name in names {
            if let Some(source) = self.unit.function(name).filter(|&source| ImportRoots::Exports.include(source)) {
                self.function(module, source)?;
            }
        }
        self.finish(module)
    }

    /// SPIR-V has no aliases, so an exported alias of a function becomes a function that calls it.
    fn export_aliases(&mut self, module: &mut Module) -> Result<()> {
        for alias in self.unit.aliases().filter(|&alias| linkage(alias) == Linkage::External) {
            let Some(target) = alias.as_function() else { continue };
            let target = self.function(module, target)?;
            let outer = module.add_wrapper(target, &self.symbol_name(alias));
            module.functions[outer].linkage = Linkage::External;
        }
        self.finish(module)
    }
}

/// Hides every definition but the entry points, so that later passes may assume that they see all of its uses.
fn internalise(module: &mut Module) -> Result<()> {
    if module.entries().is_empty() {
        let refusal = Diagnostic::of(ErrorKind::InvalidOption, "the module has no kernel and no shader");
        return Err(refusal.help("name a function with --entry"));
    }
    module.is_whole_program = true;
    for function in module.functions.values_mut().filter(|it| it.body.is_some() && it.entry.is_none()) {
        function.was_exported = replace(&mut function.linkage, Linkage::Internal) == Linkage::External;
    }
    for global in module.globals.values_mut().filter(|it| it.initializer.is_some()) {
        global.was_exported = replace(&mut global.linkage, Linkage::Internal) == Linkage::External;
    }
    Ok(())
}
