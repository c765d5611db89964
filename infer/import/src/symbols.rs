//! Declares functions and globals. Their bodies and initialisers are queued.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use crate::kinds::Attributes;
use crate::llvm::LLVMLinkage::*;
use crate::llvm::{AttributeSlot, LLVMOpcode, LlvmModule, Val};
use crate::types::is_bfloat;
use crate::{Importer, text};

/// `ptx_kernel`, `spir_kernel` and `amdgpu_kernel`.
const KERNEL_CONVENTIONS: [u32; 3] = [71, 76, 91];
const TEXT_ATTRIBUTES: &[&str] =
    &["hlsl.shader", "hlsl.numthreads", "hlsl.wavesize", "nvvm.reqntid", "enable-maximal-reconvergence"];

/// The metadata of a function that takes or gives `bfloat`. It lists which: 0 is the result, and 1 the first parameter.
pub const BFLOATS: &str = "bfloats";

/// The metadata of a kernel whose warps do not have 32 lanes.
pub const WARP_LANES: &str = "warp.lanes";

/// The metadata of an undefined function of floats whose calls all say `memory(none)`, as with `-fno-math-errno`.
pub const NEVER_WRITES: &str = "never-writes";

pub(super) fn is_entry(function: Val) -> bool {
    let is_marked =
        KERNEL_CONVENTIONS.contains(&function.calling_convention()) || function.text_attribute("hlsl.shader").is_some();
    (is_marked || named_entry(function.name()).is_some()) && !function.is_declaration()
}

/// The stage and the entry point's own name, in a symbol such as `spv_entry_kernel_blur`.
pub fn named_entry(symbol: &[u8]) -> Option<(Stage, &str)> {
    let (stage, name) = str::from_utf8(symbol.strip_prefix(b"spv_entry_")?).ok()?.split_once('_')?;
    let stages = [("kernel", Stage::Kernel), ("vertex", Stage::Vertex), ("fragment", Stage::Fragment)];
    stages.into_iter().find(|known| known.0 == stage && !name.is_empty()).map(|(_, stage)| (stage, name))
}

/// Every module that uses a `linkonce` or `available_externally` definition has its own, so those are no roots.
pub(super) fn linkage(global: Val) -> Linkage {
    match global.linkage() {
        LLVMInternalLinkage
        | LLVMPrivateLinkage
        | LLVMLinkOnceAnyLinkage
        | LLVMLinkOnceODRLinkage
        | LLVMAppendingLinkage
        | LLVMAvailableExternallyLinkage => Linkage::Internal,
        _ => Linkage::External,
    }
}

fn is_link_once(global: Val) -> bool {
    matches!(global.linkage(), LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage)
}

/// The symbols that are null. SPIR-V has no weak imports, so a weak symbol that no input defines is absent if the
/// module may test for that. If the module only uses it, it is needed, and stays an import.
pub(super) fn absent_symbols(unit: LlvmModule<'_>) -> FxHashSet<Val<'_>> {
    let weak = unit.functions().chain(unit.globals()).filter(|symbol| symbol.linkage() == LLVMExternalWeakLinkage);
    let tested = weak.filter(|&symbol| !symbol.users().all(|user| only_follows(user, symbol)));
    tested.filter(|&symbol| !bounds_a_section(unit, symbol)).collect()
}

/// A linker defines `__start_X` and `__stop_X` if anything is in the section `X`.
fn bounds_a_section(unit: LlvmModule, symbol: Val) -> bool {
    let section = symbol.name().strip_prefix(b"__start_").or(symbol.name().strip_prefix(b"__stop_"));
    section.is_some_and(|section| unit.globals().any(|global| global.section() == section))
}

/// Whether `user` only calls or accesses what is at `address`, and so cannot find out whether that is null.
fn only_follows(user: Val, address: Val) -> bool {
    match user.as_instruction() {
        Some(call) if call.is_call() => call.operands().take(call.argument_count() as usize).all(|arg| arg != address),
        Some(store) if store.opcode() == LLVMOpcode::LLVMStore => store.operand(0) != address,
        _ => matches!(user.operator(), Some(LLVMOpcode::LLVMLoad | LLVMOpcode::LLVMGetElementPtr)),
    }
}

impl<'c> Importer<'c> {
    /// SPIR-V's names are UTF-8. In one that is not, each odd byte is written as LLVM's text would, so that two such
    /// names stay apart.
    pub(super) fn symbol_name(&self, source: Val<'c>) -> Box<str> {
        if let Some(number) = self.unnamed.get(&source) {
            return number.to_string().into();
        }
        if let Ok(name) = str::from_utf8(source.name()) {
            return name.into();
        }
        let mut name = String::new();
        for &byte in source.name() {
            if byte.is_ascii() && byte != b'\\' { name.push(byte.into()) } else { name += &format!("\\{byte:02X}") }
        }
        while self.unit.function(&name).or(self.unit.global(&name)).is_some() {
            name.push('\\');
        }
        name.into()
    }

    pub(super) fn function(&mut self, module: &mut Module, source: Val<'c>) -> Result<FuncId> {
        if let Some(&known) = self.functions.get(&source) {
            return Ok(known);
        }
        let result = self.ty(module, source.value_type().result())?;
        let id = module.functions.push(Function::new(&self.symbol_name(source), &[], result));
        // The function is recorded before its metadata is read, because that may name it.
        self.functions.insert(source, id);
        let is_defined = !source.is_declaration();
        if is_defined {
            self.pending_bodies.push((source, id));
        }
        let params = (0..).zip(source.params()).map(|(position, param)| self.param(module, source, position, param));
        let params = params.collect::<Result<_>>()?;
        let attached = self.attached(module, source)?;
        let has = |kind| source.has_attribute(AttributeSlot::Function, kind);
        let function = &mut module.functions[id];
        function.params = params;
        function.metadata = attached.metadata;
        function.decorations = attached.decorations;
        function.linkage = linkage(source);
        function.variadic = source.value_type().is_variadic();
        function.no_return = has(self.attributes.noreturn);
        if self.is_compiled && source.has_attribute(AttributeSlot::Result, self.attributes.signext) {
            function.metadata.push((SIGNED_RESULT, Metadata::Null));
        }
        let is_pure_call = |user: Val| {
            user.as_instruction()
                .is_some_and(|it| it.is_call() && it.function_number(self.attributes.memory) == Some(0))
        };
        let may_be_libm = module.has_flat_pointers && !is_defined && matches!(result, TypeId::F32 | TypeId::F64);
        if may_be_libm && source.users().all(is_pure_call) {
            function.metadata.push((NEVER_WRITES, Metadata::Null));
        }
        if self.is_compiled {
            let marks = [(LINK_ONCE, is_link_once(source)), (OPT_NONE, has(self.attributes.optnone))];
            function.metadata.extend(marks.into_iter().filter(|mark| mark.1).map(|mark| (mark.0, Metadata::Null)));
        }
        if self.is_compiled && self.has_foreign_types {
            let types = [source.value_type().result()].into_iter().chain(source.params().map(Val::ty));
            let places: Vec<_> = types.zip(0..).filter(|it| is_bfloat(it.0)).map(|it| Metadata::Int(it.1)).collect();
            function.metadata.extend((!places.is_empty()).then_some((BFLOATS, Metadata::Node(places))));
        }
        if has(self.attributes.noinline) {
            function.inlining = Inlining::Never;
        } else if has(self.attributes.alwaysinline) {
            function.inlining = Inlining::Always;
        }
        let listed = function.metadata("spirv.ParameterDecorations").cloned().unwrap_or(Metadata::Null);
        for (param, list) in function.params.iter_mut().zip(listed.items()) {
            param.decorations = list.decorations();
        }
        if is_defined {
            for &key in TEXT_ATTRIBUTES {
                if let Some(value) = source.text_attribute(key) {
                    function.metadata.push((key, Metadata::Text(text(value))));
                }
            }
            if is_entry(source) {
                let named = named_entry(source.name());
                let stage = named.map_or_else(|| stage(function), |(stage, _)| Ok(stage))?;
                function.entry = Some(Entry { stage, modes: Vec::new() });
                if let Some((_, name)) = named.filter(|_| self.is_compiled) {
                    function.name = name.into();
                }
                if module.triple.starts_with("amdgcn") && has_wide_wavefronts(source) {
                    function.metadata.push((WARP_LANES, Metadata::Int(64)));
                }
            }
        }
        module.functions[id].result_dereferenceable = self.dereferenceable(source, AttributeSlot::Result);
        if module.has_flat_pointers && !self.is_library {
            self.hints.read_mangled_name(module, id);
        }
        if module.types.is_pointer(result)
            && let Some(subprogram) = self.debug_node(source)
        {
            module.functions[id].source_pointee = self.hints.read_result(module, subprogram);
        }
        Ok(id)
    }

    fn dereferenceable(&self, function: Val<'c>, slot: AttributeSlot) -> u32 {
        let bytes = function.number_attribute(slot, self.attributes.dereferenceable);
        bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(0)
    }

    pub(super) fn debug_node(&self, symbol: Val<'c>) -> Option<Val<'c>> {
        symbol.attachments().into_iter().find(|&(kind, _)| kind == self.kinds.debug_info).map(|(_, node)| node)
    }

    fn param(&mut self, module: &mut Module, function: Val<'c>, position: u32, source: Val<'c>) -> Result<Param> {
        let slot = AttributeSlot::Param(position);
        let name = match source.name() {
            [] => Name::NONE,
            name => module.names.add(name),
        };
        let mut param = Param::new(self.ty(module, source.ty())?, name);
        let has = |kind| function.has_attribute(slot, kind);
        if !module.types.is_pointer(param.ty) {
            param.sign_extend = has(self.attributes.signext);
            param.zero_extend = has(self.attributes.zeroext);
            return Ok(param);
        }
        param.no_alias = has(self.attributes.noalias);
        param.dereferenceable = self.dereferenceable(function, slot);
        param.read_only = has(self.attributes.readonly);
        let Attributes { byval, byref, sret, .. } = self.attributes;
        let mut pointee = |kind| function.type_attribute(slot, kind).map(|ty| self.ty(module, ty)).transpose();
        param.by_value = pointee(byval)?;
        let by_reference = pointee(byref)?;
        param.declared = pointee(sret)?;
        param.is_result = param.declared.is_some();
        if param.by_value.is_some() {
            param.copy_align = function.number_attribute(slot, self.attributes.align).unwrap_or(0) as u32;
        }
        if is_entry(function) {
            // AMDGPU passes a kernel's struct by reference to the host's copy.
            param.by_value = param.by_value.or(by_reference);
        } else {
            param.declared = param.declared.or(by_reference);
        }
        Ok(param)
    }

    pub(super) fn space_of_global(&self, source: Val<'c>) -> Space {
        match self.numbering.space(source.ty().space()) {
            space @ (Space::INPUT | Space::OUTPUT) => space,
            _ if source.is_thread_local() => Space::PRIVATE,
            // No variable is in the generic space itself. A flat pointer to one is a cast of its global address.
            Space::GENERIC if self.numbering != Numbering::SpirV => Space::GLOBAL,
            space => space,
        }
    }

    pub(super) fn global(&mut self, module: &mut Module, source: Val<'c>) -> Result<GlobalId> {
        let ty = self.ty(module, source.value_type())?;
        let decorations = self.attached(module, source)?.decorations;
        let source_type = self.debug_node(source).and_then(|node| self.hints.read_global(module, node));
        let plain = Global::new(&self.symbol_name(source), self.space_of_global(source), ty);
        let id = module.globals.push(Global {
            linkage: linkage(source),
            is_link_once: is_link_once(source),
            align: source.align(),
            is_constant: source.is_constant_global(),
            decorations,
            source_type,
            ..plain
        });
        self.note_host_variable(module, source, id);
        if let Some(initializer) = source.initializer() {
            self.pending_initializers.push((initializer, id));
        }
        Ok(id)
    }
}

/// AMD's processors before `gfx1000` have wavefronts of 64 lanes. Later ones have 32, unless a feature says otherwise.
fn has_wide_wavefronts(kernel: Val) -> bool {
    let attribute = |key| text(kernel.text_attribute(key).unwrap_or_default());
    let processor = attribute("target-cpu");
    let features = attribute("target-features");
    let is_early = ["gfx6", "gfx7", "gfx8", "gfx9"].iter().any(|family| processor.starts_with(family));
    (is_early || features.contains("+wavefrontsize64")) && !features.contains("+wavefrontsize32")
}

fn stage(function: &Function) -> Result<Stage> {
    match function.metadata("hlsl.shader").and_then(Metadata::as_text) {
        None => Ok(Stage::Kernel),
        Some("compute") => Ok(Stage::Compute),
        Some("vertex") => Ok(Stage::Vertex),
        Some("pixel") => Ok(Stage::Fragment),
        Some(other) => {
            Err(Diagnostic::new(format!("{} is a {other} shader, which is not supported", symbol(&function.name)))
                .help("only compute, vertex and pixel shaders are supported"))
        }
    }
}
