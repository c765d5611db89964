//! Stage 8: describes a module to the host that will run it. `docs/vulkan.md` has the JSON.
//!
//! Everything is read from the final IR, and from what the emitter declared on the way. For
//! `kernel void scale(global float *x, float by)` on Vulkan, the variable for `x` gives the entry point a storage buffer
//! at set 0, binding 0, and the kernel ABI's record of `by` gives it a push constant of 4 bytes at offset 0.

pub mod binary;
mod bindings;
mod embedded;
mod features;
mod kernels;
mod layout;
pub mod model;
mod optional;
mod records;

use rustc_hash::FxHashMap;
use spirv::ExecutionMode;
use spv_infer_core::ir::{self, Decoration, Metadata, Module, Space};

use crate::stage2_calls::host::variable_copies;
use crate::stage7_emit::{Declarations, Interface, literal_text};
use crate::support::host_facts::HostFacts;
use crate::target::{Dialect, MemoryLayout, Profile};
pub use embedded::{embed, embedded_json};
use model::{Api, EntryPoint, FormatVersion, Reflection, SpirvVersion, Stage};

pub fn reflect(module: &Module, declared: &Declarations, profile: &Profile, facts: HostFacts) -> Reflection {
    let (api, features) = match profile.dialect() {
        Dialect::Kernel => (Api::OpenCl, Vec::new()),
        Dialect::Shader => (Api::Vulkan, features::needed(module, declared)),
    };
    let (major, minor) = declared.version;
    let mut abi = kernels::read(&records::of(module));
    let entry_point = |interface: &Interface| EntryPoint {
        arguments: abi.arguments.remove(literal_text(&module.functions[interface.function].name)),
        ..entry_point(module, interface, profile)
    };
    let mut reflection = Reflection {
        version: FormatVersion,
        api,
        spirv_version: SpirvVersion { major, minor },
        capabilities: declared.capabilities.iter().map(|capability| format!("{capability:?}")).collect(),
        extensions: declared.extensions.iter().map(|&name| name.to_owned()).collect(),
        features,
        entry_points: declared.interfaces.iter().map(entry_point).collect(),
        runtime: abi.runtime,
        abi: profile.host.parts().collect(),
        variables: Vec::new(),
        panic_sites: Vec::new(),
    };
    add_facts(&mut reflection, facts);
    reflection
}

fn add_facts(reflection: &mut Reflection, facts: HostFacts) {
    let entry_points = &mut reflection.entry_points;
    // The variables say how to use this kernel, which is none of the user's.
    entry_points.retain(|entry| entry.name != variable_copies::KERNEL);
    let positions: FxHashMap<String, usize> = entry_points.iter().map(|entry| entry.name.clone()).zip(0..).collect();
    for (kernel, argument) in facts.arguments {
        let arguments = entry_points[positions[literal_text(&kernel)]].arguments.get_or_insert_default();
        arguments.insert(arguments.partition_point(|earlier| earlier.index <= argument.index), argument);
    }
    for (kernel, pointer) in facts.struct_buffers {
        entry_points[positions[literal_text(&kernel)]].struct_buffers.push(pointer);
    }
    if !facts.runtime.is_empty() {
        reflection.runtime.get_or_insert_default().extend(facts.runtime);
    }
    (reflection.variables, reflection.panic_sites) = (facts.variables, facts.panic_sites);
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
