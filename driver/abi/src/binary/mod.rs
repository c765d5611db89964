//! Reads the reflection from a module's words.
//!
//! The compiler takes from here all that the instructions say, and adds what only its passes know. A host that has a
//! `.spv` file and nothing else gets the copy that the module carries as JSON, or else what clspv's instructions say.

mod entry_points;
mod features;
mod images;
mod index;
mod kernels;
mod layout;
mod natural;
mod records;

pub use images::image_accesses;
pub use index::{Instruction, Malformed, ModuleIndex};
use layout::Layouts;
pub use natural::natural_layouts;
use records::Record;
use spirv::{Capability, NonsemanticClspvreflectionOp as Reflect, Op};

use crate::model::FormatVersion;
use crate::{Api, Reflection, SpirvVersion};

pub fn reflect(words: &[u32]) -> Result<Reflection, Malformed> {
    let index = &ModuleIndex::new(words)?;
    if let Some(json) = crate::embedded_json(words) {
        return serde_json::from_slice(&json).map_err(|error| format!("its reflection is of no known form: {error}"));
    }
    let records = records::of(index)?;
    let mut listed = kernels::read(&records);
    if let Some(what) = listed.unknown.first() {
        return Err(format!("its reflection has {what:?}, which is not part of spv-infer's kernel ABI"));
    }
    let mut reflection = describe(index, &[], |kernel| subgroup_size(&records, kernel))?;
    for entry in &mut reflection.entry_points {
        entry.arguments = listed.arguments.remove(&entry.name);
    }
    reflection.runtime = listed.runtime;
    Ok(reflection)
}

/// What SPIR-V's own instructions say. `undeclared` holds capabilities that the module uses and may not declare, and
/// `subgroup_size` gives what a kernel requires, which Vulkan has no instruction for.
pub fn describe(
    index: &ModuleIndex,
    undeclared: &[Capability],
    subgroup_size: impl Fn(&str) -> Option<u32>,
) -> Result<Reflection, Malformed> {
    // A vendor may have one that the grammar lacks.
    let name_of = |number| Capability::from_u32(number).map_or(format!("{number}"), |known| format!("{known:?}"));
    let layouts = Layouts::of_storage(index);
    let mut entry_points = entry_points::read_all(index, &layouts)?;
    for entry in &mut entry_points {
        entry.subgroup_size = entry.subgroup_size.or_else(|| subgroup_size(&entry.name));
    }
    let is_opencl = index.all(Op::MemoryModel).any(|model| model.word(1) == spirv::MemoryModel::OpenCL as u32);
    let (major, minor) = index.version;
    Ok(Reflection {
        version: FormatVersion,
        api: if is_opencl { Api::OpenCl } else { Api::Vulkan },
        spirv_version: SpirvVersion { major, minor },
        capabilities: index.all(Op::Capability).map(|inst| name_of(inst.word(0))).collect(),
        extensions: index.all(Op::Extension).map(|inst| inst.text(0)).collect(),
        features: if is_opencl { Vec::new() } else { features::needed(index, &layouts, &entry_points, undeclared) },
        build_options: Vec::new(),
        entry_points,
        runtime: None,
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
