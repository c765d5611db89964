//! From bytes to the owned IR: parse, verify, link, prepare, and import from the right roots.

use cranelift_entity::EntitySet;

use super::entries::make_kernel;
use super::promote::promote_variables;
use super::symbols::{is_entry, linkage};
use super::{Importer, text};
use crate::diagnostic::SourcePosition;
use crate::ir::*;
use crate::llvm::{Context, LLVMTypeKind, Reading, Unit, Val};
use crate::solve::Addressing;
use crate::{
    Diagnostic, ErrorKind, Result, Timings,
    limits::{self, within},
    symbol,
};

pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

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
    Compile(&'a dyn Fn(&str) -> Destination),
}

/// What the importer must know of the device.
#[derive(Clone, Copy)]
pub struct Destination {
    /// Whether it links modules. If not, only what an entry point reaches is of use.
    pub can_link: bool,
    pub addressing: Addressing,
}

pub fn is_spirv_triple(triple: &str) -> bool {
    triple.starts_with("spir")
}

pub fn is_vulkan_triple(triple: &str) -> bool {
    triple.contains("vulkan")
}

const SPIR_LAYOUT: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const SPIR_CONVENTIONS: [u32; 2] = [75, 76];
/// clang gives each kernel a callable twin with this prefix, for its own module's use.
const KERNEL_TWIN: &[u8] = b"__clang_ocl_kern_imp_";

pub fn load(inputs: &[Input], options: LoadOptions, timings: &mut Timings) -> Result<Module> {
    let context = Context::new();
    let unit = read_all(&context, inputs)?;
    timings.end("parse and verify");
    let (triple, layout) = (unit.triple(), unit.data_layout());
    let mut module = Module::new(&triple, DataLayout::parse(&layout));
    if layout.starts_with('E') || ![32, 64].contains(&module.types.data_layout.pointer_bits) {
        return Err(Diagnostic::new("the data layout must be little-endian, with 32-bit or 64-bit pointers"));
    }
    let named = options.entries.iter().map(|name| find_entry(unit, name)).collect::<Result<Vec<_>>>()?;
    let numbering = numbering(unit, &triple, &named);
    module.has_flat_pointers = numbering != Numbering::SpirV;
    module.input_spaces = InputSpaces::new(numbering);
    let mut importer = Importer::new(unit, numbering, &module);
    let destination = match options.purpose {
        Purpose::Report => None,
        Purpose::Compile(destination) => Some(destination(&triple)),
    };
    let is_report = destination.is_none();
    if destination.is_some_and(|it| it.addressing == Addressing::Logical || module.has_flat_pointers) {
        promote_variables(&importer);
        timings.end("prepare");
    }
    let is_program = !named.is_empty()
        || destination.is_some_and(|it| {
            !it.can_link || module.has_flat_pointers && !is_spirv_triple(&triple) && unit.functions().any(is_entry)
        });
    let is_root = |source: Val| {
        let is_wanted = is_report || linkage(source) == Linkage::External && !source.name().starts_with(KERNEL_TWIN);
        !is_program && is_wanted && !source.is_declaration() && !source.name().starts_with(b"llvm.")
    };
    for source in unit.functions().filter(|&source| is_root(source) || named.is_empty() && is_entry(source)) {
        importer.function(&mut module, source)?;
    }
    for source in unit.globals().filter(|&source| is_root(source)) {
        importer.constant(&mut module, source)?;
    }
    let named = named.into_iter().map(|source| importer.function(&mut module, source)).collect::<Result<Vec<_>>>()?;
    importer.module_metadata(&mut module)?;
    importer.finish(&mut module)?;
    if !is_program && !is_report {
        export_aliases(&mut importer, &mut module)?;
    }
    crate::recover::recover(&mut module)?;
    choose_entries(&mut module, options.entries, &named)?;
    if is_program {
        keep_only_entries(&mut importer, &mut module)?;
    }
    timings.end("import");
    Ok(module)
}

fn read_all<'c>(context: &'c Context, inputs: &[Input]) -> Result<Unit<'c>> {
    let _reading = Reading::start();
    let mut linked: Option<Unit> = None;
    for input in inputs {
        let unit = read(context, input).map_err(|error| error.in_file(input.name))?;
        match linked {
            None => linked = Some(unit),
            Some(first) if first.data_layout() != unit.data_layout() => {
                return Err(Diagnostic::of(
                    ErrorKind::InvalidInput,
                    "inputs with different data layouts cannot be linked",
                )
                .in_file(input.name));
            }
            Some(first) => {
                first.link(unit).map_err(|error| Diagnostic::of(ErrorKind::InvalidInput, error).in_file(input.name))?
            }
        }
    }
    linked.ok_or_else(|| Diagnostic::of(ErrorKind::InvalidOption, "there is no input"))
}

fn read<'c>(context: &'c Context, input: &Input) -> Result<Unit<'c>> {
    within(input.bytes.len(), limits::INPUT_BYTES, "the input's size in bytes")?;
    let bytes = match input.bytes {
        [] => return Err(Diagnostic::of(ErrorKind::InvalidInput, "the input is empty")),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return Err(Diagnostic::of(ErrorKind::InvalidInput, "the input is UTF-16 text").help("save it as UTF-8"));
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest,
    };
    let unit = context.parse(input.name, bytes).map_err(|message| {
        let (place, message) = message.split_once(": error: ").unwrap_or((input.name, &message));
        let excerpt: Vec<String> = message.lines().map(|line| line.chars().take(200).collect()).collect();
        let is_bitcode = bytes.starts_with(b"BC\xc0\xde");
        let what =
            if is_bitcode { "the bitcode is truncated, corrupt or too new" } else { "this is not valid LLVM IR" };
        Diagnostic::of(ErrorKind::InvalidInput, format!("{what}: {}", excerpt.join("\n")))
            .at_position(parsed_position(place, input.name))
    })?;
    if unit.data_layout().is_empty() {
        let is_narrow = ["spir-", "spirv32", "nvptx-"].iter().any(|prefix| (unit.triple() + "-").starts_with(prefix));
        unit.set_data_layout(&format!("e-{}{SPIR_LAYOUT}", if is_narrow { "p:32:32-" } else { "" }));
    }
    // Older versions let one kernel call another, and broken debug info is no reason to refuse a module.
    let verdict = unit.verify().or_else(|error| if unit.allow_kernel_calls() { unit.verify() } else { Err(error) });
    let verdict = verdict.or_else(|error| if unit.strip_debug_info() { unit.verify() } else { Err(error) });
    verdict.map_err(|message| {
        let excerpt: Vec<&str> = message.lines().take(8).collect();
        Diagnostic::of(ErrorKind::InvalidInput, format!("the IR fails LLVM's verifier: {}", excerpt.join("\n")))
    })?;
    Ok(unit)
}

/// Reads the `name:line:column` that starts a message of LLVM's parser. Bitcode has no lines.
fn parsed_position(text: &str, name: &str) -> SourcePosition {
    let numbers = text.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')?.split_once(':'));
    let line_and_column = numbers.and_then(|(line, column)| Some((line.parse().ok()?, column.parse().ok()?)));
    SourcePosition { file: name.into(), line_and_column }
}

fn find_entry<'c>(unit: Unit<'c>, name: &str) -> Result<Val<'c>> {
    unit.function(name).filter(|function| !function.is_declaration()).ok_or_else(|| {
        let defined =
            unit.functions().filter(|&function| !function.is_declaration() && linkage(function) == Linkage::External);
        let names: Vec<String> = defined.take(12).map(|function| sigiled('@', &text(function.name()))).collect();
        Diagnostic::of(ErrorKind::InvalidOption, format!("the entry point {} is not defined", sigiled('@', name)))
            .note(format!("the exported functions include: {}", names.join(", ")))
    })
}

fn numbering(unit: Unit, triple: &str, named: &[Val]) -> Numbering {
    let uses_spir = || unit.functions().any(|function| SPIR_CONVENTIONS.contains(&function.calling_convention()));
    let takes_plain_pointer = |function: &Val| {
        !is_entry(*function)
            && function
                .params()
                .any(|param| param.ty().kind() == LLVMTypeKind::LLVMPointerTypeKind && param.ty().space() == 0)
    };
    // SPIR-V has no module-scope variable in the private space, so a pointer there may point to global memory.
    let is_plain_global = |global: Val| {
        let is_special = global.name().starts_with(b"llvm.") || global.name().starts_with(b"__spirv_");
        global.ty().space() == 0 && !is_special && !is_vulkan_triple(triple)
    };
    let is_flat = named.iter().any(takes_plain_pointer) || unit.globals().any(is_plain_global);
    if triple.starts_with("nvptx") || triple.starts_with("amdgcn") {
        Numbering::Gpu
    } else if (is_spirv_triple(triple) || triple.is_empty() && uses_spir()) && !is_flat {
        Numbering::SpirV
    } else {
        Numbering::Flat
    }
}

/// SPIR-V has no aliases, so an exported alias of a function becomes a function that calls it.
fn export_aliases(importer: &mut Importer, module: &mut Module) -> Result<()> {
    for alias in importer.unit.aliases().filter(|&alias| linkage(alias) == Linkage::External) {
        let Some(target) = alias.as_function() else { continue };
        let target = importer.function(module, target)?;
        let Function { params, result, .. } = module.functions[target].clone();
        let outer = Function { params, linkage: Linkage::External, ..Function::new(&text(alias.name()), &[], result) };
        let outer = module.functions.push(outer);
        let mut b = Builder::new(module, outer);
        let value = b.call(target, &b.params());
        b.ret((result != TypeId::VOID).then_some(value));
    }
    importer.finish(module)
}

fn choose_entries(module: &mut Module, names: &[String], named: &[FuncId]) -> Result<()> {
    for function in module.functions.values_mut().filter(|function| function.body.is_some()) {
        if function.name.as_bytes().starts_with(KERNEL_TWIN) {
            function.linkage = Linkage::Internal;
        }
    }
    if named.is_empty() && !module.has_flat_pointers {
        return Ok(());
    }
    let mut used = EntitySet::new();
    CallGraph::new(module).callees.values().flatten().for_each(|&callee| _ = used.insert(callee));
    module.consts.iter().for_each(|(_, constant)| {
        if let Const::Function(id) = constant {
            used.insert(*id);
        }
    });
    let mut wanted: Vec<(FuncId, Box<str>)> =
        named.iter().zip(names).map(|(&id, name)| (id, name[..].into())).collect();
    if wanted.is_empty() {
        wanted = module.entries().into_iter().map(|id| (id, module.functions[id].name.clone())).collect();
    }
    wanted.sort();
    wanted.dedup();
    wanted.iter().zip(wanted.iter().skip(1)).filter(|(a, b)| a.0 == b.0).for_each(|(a, _)| _ = used.insert(a.0));
    let mut kernels = EntitySet::new();
    for (id, name) in wanted {
        kernels.insert(make_kernel(module, id, &name, used.contains(id))?);
    }
    module
        .functions
        .iter_mut()
        .filter(|(id, _)| !kernels.contains(*id))
        .for_each(|(_, function)| function.entry = None);
    Ok(())
}

fn keep_only_entries(importer: &mut Importer, module: &mut Module) -> Result<()> {
    if module.entries().is_empty() {
        return Err(Diagnostic::of(ErrorKind::InvalidOption, "the module has no kernel and no shader")
            .help("name a function with --entry"));
    }
    let mut used = EntitySet::new();
    module.live_globals().for_each(|(id, _)| _ = used.insert(id));
    // Nothing runs a constructor on a device, so no entry point may depend on one.
    if let Some(list) =
        importer.unit.globals().find(|global| global.name() == b"llvm.global_ctors").and_then(Val::initializer)
    {
        let list = importer.constant(module, list)?;
        importer.finish(module)?;
        let is_shared = |id: &GlobalId| used.contains(*id) && !module.globals[*id].is_constant;
        if let Some(global) = module.globals_reached_from(list).find(is_shared) {
            let message = format!(
                "{} needs a global constructor, which a device does not run",
                symbol(&module.globals[global].name)
            );
            return Err(Diagnostic::new(message).help("give it a constant initialiser"));
        }
    }
    for function in module.functions.values_mut().filter(|function| function.body.is_some() && function.entry.is_none())
    {
        function.linkage = Linkage::Internal;
    }
    module
        .globals
        .values_mut()
        .filter(|global| global.initializer.is_some())
        .for_each(|global| global.linkage = Linkage::Internal);
    Ok(())
}

/// Adds the functions with these names from an NVPTX library, and all that they reach. Reads no other body.
pub fn link_library(module: &mut Module, bitcode: &'static [u8], names: &[&str]) -> Result<Vec<Option<FuncId>>> {
    let context = Context::new();
    let unit = context.parse_lazily(bitcode).map_err(Diagnostic::internal)?;
    let mut importer = Importer { is_lazy: true, ..Importer::new(unit, Numbering::Gpu, module) };
    let first_global = module.globals.len();
    let found =
        names.iter().map(|name| unit.function(name).map(|source| importer.function(module, source)).transpose());
    let found = found.collect::<Result<_>>()?;
    importer.finish(module)?;
    for (_, &id) in importer.functions.iter().filter(|(source, _)| !source.is_declaration()) {
        module.functions[id].linkage = Linkage::Internal;
    }
    module.globals.values_mut().skip(first_global).for_each(|global| global.linkage = Linkage::Internal);
    Ok(found)
}
