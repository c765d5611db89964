//! The values that place a work item in its launch, from the few that Vulkan has.
//!
//! `get_global_size` is the number of workgroups times their size. `get_global_id` is Vulkan's id plus an offset, which
//! the host sets as a specialisation constant.
//!
//! A host that splits a launch into regions passes what Vulkan's own values then no longer say, as push constants.

use rustc_hash::FxHashMap;
use spirv::BuiltIn::{self, *};
use spirv::ExecutionMode;
use spv_infer_abi::Abi::AnySize;
use spv_infer_abi::{LaunchValue, RuntimeItem};
use spv_infer_front::opencl::work_items::{BuiltInInput, built_in_of, value_type};
use spv_infer_ir::*;
use spv_infer_targets::lanes::fold_lanes;
use spv_infer_targets::native::glsl;
use spv_infer_targets::{Profile, Requests};

const TRIPLE_BYTES: u32 = 12;

pub(crate) fn required_size(function: &Function) -> Option<[u32; 3]> {
    let mode = function.entry.as_ref()?.modes.iter().find(|mode| mode.kind == ExecutionMode::LocalSize as u32)?;
    Some(std::array::from_fn(|axis| mode.operands.get(axis).and_then(Metadata::as_int).unwrap_or(1) as u32))
}

/// Loads a built-in value as OpenCL defines it. `lower` then translates the load.
pub(crate) fn load(b: &mut Builder, built_in: BuiltIn) -> Value {
    declare(b, built_in).load(b)
}

fn declare(b: &mut Builder, built_in: BuiltIn) -> BuiltInInput {
    let ty = value_type(&mut b.types, built_in, TypeId::I32).expect("compute stages have this value");
    BuiltInInput::new(b, built_in, ty)
}

/// A work item's index in its workgroup, and how many work items that has.
pub(super) fn index_and_count(b: &mut Builder) -> (Value, Value) {
    let size = load(b, WorkgroupSize);
    (load(b, LocalInvocationIndex), fold_lanes(b, BinOp::Mul, size))
}

/// The position of an id among all those up to `size`, with x changing fastest.
fn linear_id(b: &mut Builder, id: Value, size: Value) -> Value {
    let mut position = b.extract(id, 2);
    for axis in [1, 0] {
        let id = b.extract(id, axis);
        let size = b.extract(size, axis);
        position = b.multiply_add(position, size, id);
    }
    position
}

enum GroupSize {
    Known(Value),
    /// Each entry point has its own required size, and stores it here.
    Stored(GlobalId),
}

struct LaunchValues<'a> {
    requests: &'a mut Requests,
    has_kernels: bool,
    /// Whether the host can give a launch an offset.
    has_offset: bool,
    group_size: GroupSize,
    offset: Option<Value>,
    dimensions: Option<Value>,
    inputs: FxHashMap<BuiltIn, BuiltInInput>,
}

pub(super) fn lower(module: &mut Module, requests: &mut Requests, profile: &Profile) -> Result<()> {
    let has_offset = !profile.environment.keeps_to_wgsl;
    let group_size = group_size(module, requests);
    let has_kernels = !module.kernels().is_empty();
    let mut launch = LaunchValues {
        requests,
        has_kernels,
        has_offset,
        group_size,
        offset: None,
        dimensions: None,
        inputs: FxHashMap::default(),
    };
    let loaded = |module: &Module, inst: &Inst| match inst.op {
        Op::Load { .. } => built_in_of(&module.globals[module.as_global(inst.args[0])?]),
        _ => None,
    };
    module.rewrite_where(
        |module, inst| loaded(module, inst).is_some() || inst.op == Op::Cast(CastOp::Trunc),
        |b, id| {
            let value = loaded(b, &b.body[id]).map_or(before_widening(b, id), |built_in| launch.derive(b, built_in));
            Ok(value.map_or(Rewrite::Keep, Rewrite::Replace))
        },
    )
}

/// `uint id = get_global_id(0)` widens an id and narrows it again, which alone would need `Int64` of the device.
fn before_widening(b: &Builder, narrowing: InstId) -> Option<Value> {
    let widening = b.body.definition(b.body[narrowing].args[0]).filter(|inst| inst.op == Op::Cast(CastOp::ZExt))?;
    Some(widening.args[0]).filter(|&value| b.ty(value) == b.body[narrowing].ty)
}

fn vector(module: &mut Module, lanes: [Value; 3]) -> Value {
    let ty = module.types.vector(TypeId::I32, 3);
    module.constant(ty, Const::Composite(lanes.into()))
}

fn specialised_vector(
    module: &mut Module,
    requests: &mut Requests,
    default: u64,
    item: fn([u32; 3]) -> RuntimeItem,
) -> Value {
    let constants = [(); 3].map(|()| requests.new_constant(module, default));
    requests.runtime.push(item(constants.map(|(_, id)| id)));
    vector(module, constants.map(|(value, _)| value))
}

fn group_size(module: &mut Module, requests: &mut Requests) -> GroupSize {
    let entries = module.entries();
    // The last workgroups of a split launch are smaller than a kernel requires.
    let is_split = requests.host.has(AnySize);
    if module.kernels().iter().any(|&id| is_split || required_size(&module.functions[id]).is_none()) {
        let size = specialised_vector(module, requests, 1, RuntimeItem::workgroup_size);
        requests.workgroup_size = Some(size);
        return GroupSize::Known(size);
    }
    let size_of = |&id: &FuncId| {
        let lanes = required_size(&module.functions[id]).unwrap_or([1; 3]).map(|size| module.u32(size));
        vector(module, lanes)
    };
    let sizes: Vec<Value> = entries.iter().map(size_of).collect();
    let ty = module.types.vector(TypeId::I32, 3);
    if sizes.iter().all(|&size| size == sizes[0]) {
        return GroupSize::Known(sizes.first().copied().unwrap_or_else(|| module.int(ty, 1)));
    }
    let variable = module.globals.push(Global::new("workgroup_size", Space::PRIVATE, ty));
    let address = module.address_of(variable);
    for (id, size) in entries.into_iter().zip(sizes) {
        Builder::new(module, id).at_entry(|b| b.store_aligned(address, size));
    }
    GroupSize::Stored(variable)
}

impl LaunchValues<'_> {
    fn input(&mut self, b: &mut Builder, built_in: BuiltIn) -> Value {
        self.inputs.entry(built_in).or_insert_with(|| declare(b, built_in)).load(b)
    }

    fn value(&mut self, b: &mut Builder, built_in: BuiltIn) -> Value {
        self.derive(b, built_in).unwrap_or_else(|| self.input(b, built_in))
    }

    /// A value that the host pushes, and that each kernel copies to a variable.
    fn pushed(&mut self, b: &mut Builder, value: LaunchValue) -> Value {
        let ty = b.types.vector(TypeId::I32, 3);
        let known =
            self.requests.launch_values.iter().find(|&&(known, _)| known == value).map(|&(_, variable)| variable);
        let variable = known.unwrap_or_else(|| {
            let name = value.name();
            let offset = TRIPLE_BYTES * self.requests.launch_values.len() as u32;
            self.requests.runtime.push(RuntimeItem::launch_value(value, offset));
            let variable = b.globals.push(Global::new(name, Space::PRIVATE, ty));
            self.requests.launch_values.push((value, variable));
            variable
        });
        b.load_global(variable)
    }

    /// `None` if splitting a launch does not change how the value is found.
    fn derive_in_region(&mut self, b: &mut Builder, built_in: BuiltIn) -> Option<Value> {
        Some(match built_in {
            GlobalOffset => self.pushed(b, LaunchValue::GlobalOffset),
            EnqueuedWorkgroupSize => self.pushed(b, LaunchValue::EnqueuedLocalSize),
            GlobalSize => self.pushed(b, LaunchValue::GlobalSize),
            NumWorkgroups => self.pushed(b, LaunchValue::NumWorkgroups),
            GlobalInvocationId | WorkgroupId => {
                let start =
                    if built_in == WorkgroupId { LaunchValue::RegionGroupOffset } else { LaunchValue::RegionOffset };
                let start = self.pushed(b, start);
                let in_region = self.input(b, built_in);
                b.binary(BinOp::Add, start, in_region)
            }
            GlobalLinearId => {
                let id = self.value(b, GlobalInvocationId);
                let offset = self.value(b, GlobalOffset);
                let id = b.binary(BinOp::Sub, id, offset);
                let size = self.value(b, GlobalSize);
                linear_id(b, id, size)
            }
            NumEnqueuedSubgroups => {
                let size = self.value(b, EnqueuedWorkgroupSize);
                let each = self.input(b, SubgroupSize);
                let all = fold_lanes(b, BinOp::Mul, size);
                let last = b.binary_imm(BinOp::Sub, all, 1);
                let before_last = b.binary(BinOp::UDiv, last, each);
                b.binary_imm(BinOp::Add, before_last, 1)
            }
            _ => return None,
        })
    }

    /// `None` if Vulkan's own variable has the same meaning.
    fn derive(&mut self, b: &mut Builder, built_in: BuiltIn) -> Option<Value> {
        if self.has_kernels
            && self.requests.host.has(AnySize)
            && let Some(value) = self.derive_in_region(b, built_in)
        {
            return Some(value);
        }
        Some(match built_in {
            WorkgroupSize | EnqueuedWorkgroupSize => match self.group_size {
                GroupSize::Known(size) => size,
                GroupSize::Stored(variable) => b.load_global(variable),
            },
            GlobalOffset if !self.has_offset => {
                let ty = b.types.vector(TypeId::I32, 3);
                b.zero(ty)
            }
            GlobalOffset => {
                *self.offset.get_or_insert_with(|| specialised_vector(b, self.requests, 0, RuntimeItem::global_offset))
            }
            WorkDim => *self.dimensions.get_or_insert_with(|| {
                let (value, id) = self.requests.new_constant(b, 3);
                self.requests.runtime.push(RuntimeItem::work_dim([id]));
                value
            }),
            GlobalInvocationId if self.has_kernels && self.has_offset => {
                let id = self.input(b, GlobalInvocationId);
                let offset = self.value(b, GlobalOffset);
                b.binary(BinOp::Add, id, offset)
            }
            GlobalSize => {
                let groups = self.input(b, NumWorkgroups);
                let size = self.value(b, WorkgroupSize);
                b.binary(BinOp::Mul, groups, size)
            }
            GlobalLinearId => {
                let id = self.input(b, GlobalInvocationId);
                let size = self.value(b, GlobalSize);
                linear_id(b, id, size)
            }
            SubgroupMaxSize => self.input(b, SubgroupSize),
            NumEnqueuedSubgroups => self.input(b, NumSubgroups),
            // OpenCL counts only the work items that a sub-group really has, and the last may be short.
            SubgroupSize => {
                let most = self.input(b, SubgroupSize);
                let id = self.input(b, SubgroupId);
                let size = self.value(b, WorkgroupSize);
                let all = fold_lanes(b, BinOp::Mul, size);
                let before = b.binary(BinOp::Mul, most, id);
                let rest = b.binary(BinOp::Sub, all, before);
                glsl(b, spirv::GlslStd450Op::UMin, &[most, rest])
            }
            _ => return None,
        })
    }
}
