//! The entry points of a binary module, and the descriptors that each uses.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::index::{Instruction, Malformed, ModuleIndex};
use super::layout::Layouts;
use super::natural::natural_layouts;
use crate::{Binding, DescriptorType, EntryPoint, Number, Stage, StageVariable};

type NaturalLayouts = FxHashMap<u32, (usize, usize)>;

/// Describes each `OpEntryPoint`, but for what only the kernel ABI says.
pub fn read_all(index: &ModuleIndex, layouts: &Layouts) -> Result<Vec<EntryPoint>, Malformed> {
    let sizes = natural_layouts(index);
    let modes = index.all(Op::ExecutionMode).chain(index.all(Op::ExecutionModeId));
    let modes: FxHashMap<_, _> = modes.map(|mode| ((mode.word(0), mode.word(1)), mode)).collect();
    let read = |entry: Instruction| {
        let mode = |kind: ExecutionMode| modes.get(&(entry.word(1), kind as u32)).copied();
        read(index, layouts, &sizes, entry, &mode)
    };
    index.all(Op::EntryPoint).map(read).collect()
}

fn read<'w>(
    index: &ModuleIndex,
    layouts: &Layouts,
    sizes: &NaturalLayouts,
    entry: Instruction,
    mode: &dyn Fn(ExecutionMode) -> Option<Instruction<'w>>,
) -> Result<EntryPoint, Malformed> {
    let name = entry.text(2);
    let stage = match ExecutionModel::from_u32(entry.word(0)) {
        Some(ExecutionModel::Kernel | ExecutionModel::GLCompute) => Stage::Compute,
        Some(ExecutionModel::Vertex) => Stage::Vertex,
        Some(ExecutionModel::Fragment) => Stage::Fragment,
        _ => return Err(format!("`{name}` is neither a kernel nor a compute, vertex or fragment shader")),
    };
    let size = |kind| mode(kind).map(|mode| [2, 3, 4].map(|position| mode.word(position)));
    let size_by_id = || Some(size(ExecutionMode::LocalSizeId)?.map(|id| index.number(id).unwrap_or(1)));

    let mut bindings = Vec::new();
    let mut push_constant_bytes = 0;
    let used = index.variables_of(entry);
    for &variable in &used {
        let pointer = index.type_of(variable);
        if pointer.word(1) == StorageClass::PushConstant as u32 {
            push_constant_bytes = layouts.extent(pointer.word(2)).try_into().unwrap_or(u32::MAX);
        }
        bindings.extend(binding(index, variable));
    }
    // Where several variables view one binding, the first describes it.
    bindings.sort_by_key(|it| (it.set, it.binding));
    bindings.dedup_by_key(|it| (it.set, it.binding));
    Ok(EntryPoint {
        name,
        stage,
        workgroup_size: size(ExecutionMode::LocalSize).or_else(size_by_id),
        subgroup_size: mode(ExecutionMode::SubgroupSize).map(|mode| mode.word(2)),
        workgroup_bytes: workgroup_bytes(index, sizes, &used),
        push_constant_bytes,
        bindings,
        arguments: None,
        struct_buffers: Vec::new(),
        buffer_sizes: Vec::new(),
        inputs: stage_variables(index, &used, StorageClass::Input),
        outputs: stage_variables(index, &used, StorageClass::Output),
    })
}

/// Those that have locations, and so are not built in.
fn stage_variables(index: &ModuleIndex, used: &BTreeSet<u32>, class: StorageClass) -> Vec<StageVariable> {
    let describe = |&variable: &u32| {
        let pointer = index.type_of(variable);
        let location = index.decoration(variable, Decoration::Location).filter(|_| pointer.word(1) == class as u32)?;
        let mut ty = index.definition(pointer.word(2));
        let mut count = 1u32;
        while ty.op == Op::TypeArray {
            count = count.saturating_mul(index.number(ty.word(2)).unwrap_or(1));
            ty = index.definition(ty.word(1));
        }
        let (lane, components) =
            if ty.op == Op::TypeVector { (index.definition(ty.word(1)), ty.word(2)) } else { (ty, 1) };
        Some(StageVariable {
            name: index.name(variable),
            location,
            number: matches!(lane.op, Op::TypeInt | Op::TypeFloat)
                .then(|| Number::new(lane.op == Op::TypeFloat, lane.word(1))),
            is_signed: lane.op == Op::TypeInt && lane.word(2) == 1,
            components,
            count,
            is_flat: index.decoration(variable, Decoration::Flat).is_some(),
        })
    };
    let mut variables: Vec<StageVariable> = used.iter().filter_map(describe).collect();
    variables.sort_by_key(|variable| variable.location);
    variables
}

/// The array of a `local` argument is left out, since the host gives its length.
fn workgroup_bytes(index: &ModuleIndex, sizes: &NaturalLayouts, variables: &BTreeSet<u32>) -> Option<u64> {
    let pointers = variables.iter().map(|&variable| index.type_of(variable));
    let shared = pointers.filter(|pointer| pointer.word(1) == StorageClass::Workgroup as u32);
    let is_argument = |ty: &Instruction| ty.op == Op::TypeArray && index.definition(ty.word(2)).op != Op::Constant;
    let declared = shared.map(|pointer| index.definition(pointer.word(2))).filter(|ty| !is_argument(ty));
    let size = |ty: u32| sizes.get(&ty).map_or(0, |&(size, _)| size as u64);
    // Blocks all start at one address, and each has one member.
    if declared.clone().any(|ty| index.is_block(ty.word(0))) {
        let offset = |block| u64::from(index.member_decoration(block, 0, Decoration::Offset).unwrap_or(0));
        return declared.map(|ty| offset(ty.word(0)) + size(ty.word(1))).max();
    }
    declared.map(|ty| size(ty.word(0))).reduce(u64::saturating_add)
}

fn binding(index: &ModuleIndex, variable: u32) -> Option<Binding> {
    let held = index.definition(index.type_of(variable).word(2));
    Some(Binding {
        set: index.decoration(variable, Decoration::DescriptorSet)?,
        binding: index.decoration(variable, Decoration::Binding)?,
        descriptor_type: descriptor_type(index, variable)?,
        count: match held.op {
            Op::TypeArray => index.number(held.word(2)),
            Op::TypeRuntimeArray => None,
            _ => Some(1),
        },
        name: index.name(variable),
        members: Vec::new(),
    })
}

pub fn descriptor_type(index: &ModuleIndex, variable: u32) -> Option<DescriptorType> {
    const WITHOUT_SAMPLER: u32 = 2;
    let pointer = index.type_of(variable);
    let held = index.descriptor(pointer.word(2));
    Some(match (held.op, StorageClass::from_u32(pointer.word(1))?) {
        (Op::TypeSampler, _) => DescriptorType::Sampler,
        (Op::TypeSampledImage, _) => DescriptorType::CombinedImageSampler,
        (Op::TypeImage, _) => match (held.word(2) == Dim::DimBuffer as u32, held.word(6) == WITHOUT_SAMPLER) {
            (false, false) => DescriptorType::SampledImage,
            (false, true) => DescriptorType::StorageImage,
            (true, false) => DescriptorType::UniformTexelBuffer,
            (true, true) => DescriptorType::StorageTexelBuffer,
        },
        (_, StorageClass::Uniform) if index.is_block(held.word(0)) => DescriptorType::UniformBuffer,
        (_, StorageClass::Uniform | StorageClass::StorageBuffer) => DescriptorType::StorageBuffer,
        _ => return None,
    })
}
