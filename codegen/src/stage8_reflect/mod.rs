//! Stage 8: describes a module to the host that will run it. `docs/vulkan.md` has the JSON.
//!
//! There is one typed `Reflection`. The passes give the facts that only they know, and the rest is read from the final IR
//! and from what the emitter declared. The JSON, its copy in the module and clspv's instructions are all written from it.

pub mod binary;
mod bindings;
pub mod clspv;
mod embedded;
mod features;
mod layout;
pub mod model;
mod optional;

use rustc_hash::FxHashMap;
use spirv::{ExecutionMode, OpenclStd100Op};
use spv_infer_core::ir::{self, BinOp, Decoration, Flags, Metadata, Module, Op, Space, TypeId};

use crate::stage2_calls::host::variable_copies;
use crate::stage7_emit::{Declarations, Interface, literal_text};
use crate::support::host_facts::HostFacts;
use crate::support::native::opencl_opcode;
use crate::target::{Dialect, MemoryLayout, Profile};
pub use embedded::{embed, embedded_json};
use model::{Abi, Api, EntryPoint, FormatVersion, Reflection, SpirvVersion, Stage};

pub fn reflect(module: &Module, declared: &Declarations, profile: &Profile, facts: HostFacts) -> Reflection {
    let (api, features) = match profile.dialect() {
        Dialect::Kernel => (Api::OpenCl, Vec::new()),
        Dialect::Shader => (Api::Vulkan, features::needed(module, declared)),
    };
    let asks_to_round = api == Api::OpenCl && profile.host.answers_requests && has_exact_division(module);
    let (major, minor) = declared.version;
    let has_runtime = !facts.kernels.is_empty() || !facts.runtime.is_empty();
    let mut items = facts.kernels.iter().flat_map(|kernel| &kernel.arguments);
    let takes_addresses = items.any(|item| matches!(item.kind, model::ArgumentKind::DeviceAddress { .. }));
    let mut arguments: FxHashMap<_, _> = facts.kernels.into_iter().map(|it| (it.function, it.arguments)).collect();
    let mut struct_buffers = FxHashMap::<_, Vec<_>>::default();
    for (kernel, pointer) in facts.struct_buffers {
        struct_buffers.entry(kernel).or_default().push(pointer);
    }
    let name_of = |interface: &Interface| &module.functions[interface.function].name;
    // The variables say how to use this kernel, which is none of the user's.
    let interfaces = declared.interfaces.iter().filter(|it| &**name_of(it) != variable_copies::KERNEL);
    let entry_point = |interface: &Interface| EntryPoint {
        arguments: arguments.remove(&interface.function),
        struct_buffers: struct_buffers.remove(name_of(interface)).unwrap_or_default(),
        ..entry_point(module, interface, profile)
    };
    // Every site may have been dead code.
    let can_panic = facts.variables.iter().any(|variable| variable.name == model::PanicSite::VARIABLE);
    let mut panic_sites = Vec::from_iter(facts.panic_sites.into_iter().filter(|_| can_panic));
    panic_sites.sort_unstable_by_key(|&(_, number)| number);
    let is_used = |&part: &Abi| match part {
        _ if profile.host.has(part) => true,
        Abi::Panics => can_panic,
        Abi::LastingAddresses => takes_addresses,
        _ => false,
    };
    Reflection {
        version: FormatVersion,
        api,
        spirv_version: SpirvVersion { major, minor },
        capabilities: declared.capabilities.iter().map(|capability| format!("{capability:?}")).collect(),
        extensions: declared.extensions.iter().map(|&name| name.to_owned()).collect(),
        features,
        build_options: Vec::from_iter(asks_to_round.then(|| Reflection::EXACT_DIVISION.to_owned())),
        entry_points: interfaces.map(entry_point).collect(),
        runtime: has_runtime.then_some(facts.runtime),
        abi: Abi::ALL.iter().copied().filter(is_used).collect(),
        variables: facts.variables,
        panic_sites: panic_sites.into_iter().map(|(site, _)| site).collect(),
    }
}

/// Whether a division or a square root of `float` must be correctly rounded.
fn has_exact_division(module: &Module) -> bool {
    module.bodies().flat_map(|(_, body)| body.code()).any(|(_, inst)| {
        inst.flags.has(Flags::CORRECTLY_ROUNDED)
            && module.types.lane(inst.ty) == TypeId::F32
            && (inst.op == Op::Binary(BinOp::FDiv) || opencl_opcode(inst) == Some(OpenclStd100Op::sqrt))
    })
}

/// Whether the host would miss something if it read only the module's instructions.
pub fn must_be_embedded(reflection: &Reflection, profile: &Profile) -> bool {
    // A library's copy would be joined to that of the program that links it.
    let has_build_options = !reflection.build_options.is_empty() && !reflection.entry_points.is_empty();
    let has_requests = reflection.runtime.is_some() || !reflection.variables.is_empty() || has_build_options;
    !reflection.abi.is_empty()
        || !profile.environment.has_non_semantic_sets
        || profile.host.answers_requests && has_requests
}

fn entry_point(module: &Module, interface: &Interface, profile: &Profile) -> EntryPoint {
    let function = &module.functions[interface.function];
    let entry = function.entry.as_ref().expect("only an entry point has an interface");
    let required_size = entry.modes.iter().find(|mode| mode.kind == ExecutionMode::LocalSize as u32);
    let variables = interface.variables.iter().map(|&id| &module.globals[id]);
    let push_constants = variables.clone().find(|variable| variable.space == Space::PUSH_CONSTANT);
    // The host chooses the length of a `local` argument.
    let is_fixed = |ty| !matches!(module.types[ty], ir::Type::SpecArray(..));
    let shared = variables.clone().filter(|variable| variable.space == Space::WORKGROUP && is_fixed(variable.ty));
    let overlap = shared.clone().any(|variable| variable.is_workgroup_block(&module.types));
    let combine = if overlap { u64::max } else { u64::saturating_add };
    let mut layouts = FxHashMap::default();
    let keeps_offsets = overlap || profile.memory.layout == MemoryLayout::Natural;
    let size =
        |ty| if keeps_offsets { module.types.size(ty) } else { layout::implicit_layout(module, ty, &mut layouts).size };
    EntryPoint {
        name: literal_text(&function.name).to_owned(),
        stage: match entry.stage {
            ir::Stage::Kernel | ir::Stage::Compute => Stage::Compute,
            ir::Stage::Vertex => Stage::Vertex,
            ir::Stage::Fragment => Stage::Fragment,
        },
        workgroup_size: required_size.map(|mode| [0, 1, 2].map(|axis| operand(mode, axis))),
        subgroup_size: required_subgroup_size(function),
        workgroup_bytes: shared.map(|variable| variable.ty).map(size).reduce(combine),
        push_constant_bytes: push_constants.map_or(0, |block| layout::extent(module, block.ty) as u32),
        bindings: bindings::of(module, variables),
        arguments: None,
        struct_buffers: Vec::new(),
    }
}

fn required_subgroup_size(function: &ir::Function) -> Option<u32> {
    Some(function.metadata("intel_reqd_sub_group_size")?.items().first()?.as_int()? as u32)
}

/// A number in a decoration or an execution mode. The emitter has checked that it is there.
fn operand(decoration: &Decoration, position: usize) -> u32 {
    decoration.operands.get(position).and_then(Metadata::as_int).unwrap_or(0) as u32
}
