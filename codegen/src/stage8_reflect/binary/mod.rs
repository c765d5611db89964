//! Recovers the reflection from a module's words, for a host that has a `.spv` file and nothing else.
//!
//! A module that carries its reflection as JSON gives that. Any other has only what its instructions and clspv's say,
//! and the file tests check for each of their modules that this agrees with the compiler.

mod entry_points;
mod features;
mod images;
mod index;
mod kernels;
mod layout;
mod natural;
mod records;

use spirv::{Capability, Decoration, NonsemanticClspvreflectionOp as Reflect, Op};

use super::model::{Api, FormatVersion, Reflection, SpirvVersion};
pub use images::image_accesses;
pub use index::{Index, Instruction, Malformed};
use layout::Layouts;
pub use natural::natural_layouts;
use records::Record;

pub fn reflect(words: &[u32]) -> Result<Reflection, Malformed> {
    let index = &Index::new(words)?;
    if let Some(json) = super::embedded_json(words) {
        return serde_json::from_slice(&json).map_err(|error| format!("its reflection is of no known form: {error}"));
    }
    let capability = |inst: Instruction| {
        Capability::from_u32(inst.word(0)).ok_or_else(|| format!("{} is no capability", inst.word(0)))
    };
    let capabilities = index.all(Op::Capability).map(capability).collect::<Result<Vec<_>, _>>()?;
    let records = records::of(index)?;
    let mut abi = kernels::read(&records);
    if let Some(what) = abi.unknown.first() {
        return Err(format!("its reflection has {what:?}, which is not part of spv-infer's kernel ABI"));
    }
    let (layouts, mut entry_points) = (Layouts::of_storage(index), Vec::new());
    for entry in index.all(Op::EntryPoint) {
        let mut entry = entry_points::read(index, &layouts, entry)?;
        entry.arguments = abi.arguments.remove(&entry.name);
        entry.subgroup_size = entry.subgroup_size.or_else(|| subgroup_size(&records, &entry.name));
        entry_points.push(entry);
    }
    let is_opencl = index.all(Op::MemoryModel).any(|model| model.word(1) == spirv::MemoryModel::OpenCL as u32);
    let (major, minor) = index.version;
    Ok(Reflection {
        version: FormatVersion,
        api: if is_opencl { Api::OpenCl } else { Api::Vulkan },
        spirv_version: SpirvVersion { major, minor },
        capabilities: capabilities.iter().map(|capability| format!("{capability:?}")).collect(),
        extensions: index.all(Op::Extension).map(|inst| inst.text(0)).collect(),
        features: if is_opencl { Vec::new() } else { features::needed(index, &layouts, &entry_points) },
        build_options: Vec::new(),
        entry_points,
        runtime: abi.runtime,
        abi: Vec::new(),
        variables: Vec::new(),
        panic_sites: Vec::new(),
    })
}

/// Vulkan has no execution mode for a size of subgroup, so only the kernel's attributes give it.
fn subgroup_size(records: &[Record], kernel: &str) -> Option<u32> {
    let attributes = records.iter().find(|it| it.what == Reflect::Kernel && it.text(1) == kernel)?.text(4);
    attributes.split_once("intel_reqd_sub_group_size(")?.1.split_once(')')?.0.parse().ok()
}

/// Whether a type, or the element of an array of bindings, is decorated with `Block`.
fn is_block(index: &Index, ty: u32) -> bool {
    let definition = index.definition(ty);
    let is_array = matches!(definition.op, Op::TypeArray | Op::TypeRuntimeArray);
    index.decoration(if is_array { definition.word(1) } else { ty }, Decoration::Block).is_some()
}
