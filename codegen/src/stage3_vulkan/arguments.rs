//! Turns a kernel's parameters into resources, as clspv lays them out.
//!
//! In `kernel void scale(global float *x, float by)`, `x` becomes a storage buffer at binding 0, and `by` is loaded
//! from a block of push constants. The entry point is left with no parameters.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, NonsemanticClspvreflectionOp as Reflect};
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

use super::abi::{Abi, Channel, Operand, numbers};
use super::{memory, work_items};
use crate::stage2_builtins::opencl::images::Image;
use crate::support::native;
use crate::support::native::{binding, core_opcode};
use crate::target::Profile;

const MAY_PRINT: u32 = 1;

pub(super) fn lower(
    module: &mut Module,
    abi: &mut Abi,
    printf_buffer: Option<GlobalId>,
    profile: &Profile,
) -> Result<()> {
    let kernels = work_items::kernels(module);
    if kernels.is_empty() {
        return Ok(());
    }
    let (graph, set) = (CallGraph::new(module), abi.new_set());
    let functions_with = |wanted: &dyn Fn(&Inst) -> bool| -> FxHashSet<FuncId> {
        module.bodies().filter(|(_, body)| body.code().any(|(_, inst)| wanted(inst))).map(|(id, _)| id).collect()
    };
    let printers = printf_buffer.map_or_else(FxHashSet::default, |buffer| {
        functions_with(&|inst| inst.args.first().is_some_and(|&arg| module.as_global(arg) == Some(buffer)))
    });
    let askers = functions_with(&|inst| {
        matches!(core_opcode(inst), Some(spirv::Op::ImageQueryOrder | spirv::Op::ImageQueryFormat))
    });
    let orderers = functions_with(&|inst| memory::orders_resources(module, inst));
    let called: FxHashSet<FuncId> = graph.callees.values().flatten().copied().collect();
    for id in kernels {
        let reaches =
            |any: &FxHashSet<FuncId>| !any.is_empty() && graph.reached_from(&[id]).iter().any(|f| any.contains(f));
        let (prints, asks_channels, synchronises) = (reaches(&printers), reaches(&askers), reaches(&orderers));
        let id = if called.contains(&id) { wrap(module, id) } else { id };
        let fact = describe(module, abi, id, prints);
        let mut kernel =
            Kernel { abi, profile, fact, set, next_binding: 0, plain: Vec::new(), asks_channels, synchronises };
        kernel.lower(module, id).map_err(|error| error.in_function(module, id))?;
    }
    Ok(())
}

/// A kernel that is also called keeps its parameters, and a new function becomes the entry point.
fn wrap(module: &mut Module, id: FuncId) -> FuncId {
    let inner = &mut module.functions[id];
    let (params, metadata) = (inner.params.clone(), inner.metadata.clone());
    let outer =
        Function { params, metadata, entry: inner.entry.take(), ..Function::new(&inner.name, &[], TypeId::VOID) };
    (inner.name, inner.linkage) = (format!("{}.body", inner.name).into(), Linkage::Internal);
    let wrapper = module.functions.push(outer);
    let mut b = Builder::new(module, wrapper);
    b.call(id, &b.params());
    b.ret(None);
    wrapper
}

/// Records the kernel and its attributes, and keeps only those of its modes that Vulkan has.
fn describe(module: &mut Module, abi: &mut Abi, id: FuncId, prints: bool) -> Operand {
    let function = &mut module.functions[id];
    let required = work_items::required_size(function);
    let attribute = |name: &str| {
        let sizes = function.metadata(name)?.items().iter().filter_map(Metadata::as_int);
        Some(format!("{name}({})", sizes.map(|size| size.to_string()).collect::<Vec<_>>().join(",")))
    };
    let attributes = ["reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"].map(attribute);
    let attributes = Operand::Text(attributes.into_iter().flatten().collect::<Vec<_>>().join(" "));
    let [count, flags] = numbers([function.params.len() as u32, if prints { MAY_PRINT } else { 0 }]);
    let name = Operand::Text(function.name.to_string());
    let kernel = abi.record(Reflect::Kernel, [Operand::Function(id), name, count, flags, attributes]);
    if let Some(size) = required {
        abi.record(Reflect::PropertyRequiredWorkgroupSize, [kernel.clone()].into_iter().chain(numbers(size)));
    }
    if let Some(entry) = &mut function.entry {
        let float_controls = ExecutionMode::DenormPreserve as u32..=ExecutionMode::RoundingModeRTZ as u32;
        entry.modes.retain(|mode| float_controls.contains(&mode.kind));
        entry.modes.extend(required.map(|size| native::mode(ExecutionMode::LocalSize, &size)));
    }
    kernel
}

struct Kernel<'a> {
    abi: &'a mut Abi,
    profile: &'a Profile,
    fact: Operand,
    set: u32,
    next_binding: u32,
    /// The members of the block of plain values.
    plain: Vec<Plain>,
    asks_channels: bool,
    /// Whether one work item may read what another has written, which Vulkan promises only for coherent memory.
    synchronises: bool,
}

struct Plain {
    ordinal: u32,
    ty: TypeId,
    role: Role,
}

enum Role {
    Value(InstId, Operand),
    /// A struct of which the kernel has its own copy.
    Copied(InstId, Operand),
    /// One of an image's channel numbers, and the variable that keeps it.
    Channels(Channel, GlobalId),
}

impl Kernel<'_> {
    fn lower(&mut self, module: &mut Module, id: FuncId) -> Result<()> {
        let mut b = Builder::new(module, id);
        let (first_new, mut replacements) = (b.body.insts.next_key(), FxHashMap::default());
        let params = b.take_params();
        let is_buffer = |param: &Param| param.by_value.is_none() && b.types.is_pointer(param.ty);
        let may_alias = params.iter().filter(|(_, param)| is_buffer(param) && !param.no_alias).count() > 1;
        b.at_entry(|b| {
            for (ordinal, (value, param)) in (0..).zip(&params) {
                b.origin = b.body[*value].origin;
                let resource = self.parameter(b, ordinal, *value, param, may_alias)?;
                replacements.extend(resource.map(|resource| (Value::from(*value), resource)));
            }
            self.plain_values(b, &mut replacements);
            Ok::<_, Diagnostic>(())
        })?;
        b.replace_uses(&replacements, first_new);
        Ok(())
    }

    /// Gives the value of a parameter that is a resource of its own, and saves a plain one for later.
    fn parameter(
        &mut self,
        b: &mut Builder,
        ordinal: u32,
        value: InstId,
        param: &Param,
        may_alias: bool,
    ) -> Result<Option<Value>> {
        let listed =
            b.functions[b.function].metadata("kernel_arg_name").and_then(|it| it.items().get(ordinal as usize));
        let name = listed.and_then(Metadata::as_text).map(Into::into).or(b.names.text(param.name));
        let name = name.map_or(format!("arg{ordinal}"), Into::into);
        let info = self.abi.record(Reflect::ArgumentInfo, [Operand::Text(name.clone())]);
        let (space, ty, what) = match (b.types[param.ty].clone(), Image::of(&b.types, param.ty)) {
            (Type::Ptr(_), _) if let Some(ty) = param.by_value => {
                self.plain.push(Plain { ordinal, ty, role: Role::Copied(value, info) });
                return Ok(None);
            }
            (Type::Ptr(Space::WORKGROUP), _) => {
                let (length, spec_id) = self.abi.new_constant(b, 1);
                let ty = b.types.intern(Type::SpecArray(TypeId::VOID, length.as_const().expect("it is a constant")));
                let array = b.globals.push(Global::new(&name, Space::WORKGROUP, ty));
                self.record(
                    Reflect::ArgumentWorkgroup,
                    ordinal,
                    [Operand::Number(spec_id), Operand::ElementSize(array), info],
                );
                return Ok(Some(b.address_of(array)));
            }
            (Type::Ptr(_), _) => (Space::STORAGE, b.types.array(TypeId::VOID, 0), Reflect::ArgumentStorageBuffer),
            (_, Some(image)) => (
                Space::CONSTANT,
                param.ty,
                match (image.dim == spirv::Dim::DimBuffer, image.storage) {
                    (false, false) => Reflect::ArgumentSampledImage,
                    (false, true) => Reflect::ArgumentStorageImage,
                    (true, false) => Reflect::ArgumentUniformTexelBuffer,
                    (true, true) => Reflect::ArgumentStorageTexelBuffer,
                },
            ),
            (Type::Opaque(opaque), _) if &*opaque.name == "spirv.Sampler" => {
                (Space::CONSTANT, param.ty, Reflect::ArgumentSampler)
            }
            (Type::Opaque(opaque), _) => {
                return Err(Diagnostic::new(format!(
                    "a kernel on Vulkan cannot take a `{}`, as `{name}` is",
                    opaque.name
                )));
            }
            _ => {
                let ty = if param.ty == TypeId::BOOL { TypeId::I8 } else { param.ty };
                self.plain.push(Plain { ordinal, ty, role: Role::Value(value, info) });
                return Ok(None);
            }
        };
        let slot = [self.set, self.next_binding];
        self.next_binding += 1;
        self.record(what, ordinal, numbers(slot).into_iter().chain([info]));
        let mut decorations = binding(slot[0], slot[1]);
        if b.types.space(param.ty) == Some(Space::CONSTANT) {
            decorations.push(native::decoration(spirv::Decoration::NonWritable, &[]));
        } else if space == Space::STORAGE && may_alias && !param.no_alias {
            decorations.push(native::decoration(spirv::Decoration::Aliased, &[]));
        }
        let is_written = match Image::of(&b.types, param.ty) {
            Some(image) => image.storage,
            None => space == Space::STORAGE && b.types.space(param.ty) != Some(Space::CONSTANT),
        };
        if is_written && self.synchronises {
            decorations.push(native::decoration(spirv::Decoration::Coherent, &[]));
        }
        let global = b.globals.push(Global { decorations, ..Global::new(&name, space, ty) });
        let address = b.address_of(global);
        if space == Space::STORAGE {
            return Ok(Some(b.cast(CastOp::Space, address, param.ty)));
        }
        if self.asks_channels && what != Reflect::ArgumentSampler {
            let variables = ["order", "type"]
                .map(|word| b.globals.push(Global::new(&format!("{name}.{word}"), Space::PRIVATE, TypeId::I32)));
            let member =
                |which| Plain { ordinal, ty: TypeId::I32, role: Role::Channels(which, variables[which as usize]) };
            self.plain.extend([Channel::Order, Channel::DataType].map(member));
            self.abi.channels.insert(global, variables);
        }
        Ok(Some(b.load(ty, address, b.types.align(ty) as u32)))
    }

    fn record(&mut self, what: Reflect, ordinal: u32, operands: impl IntoIterator<Item = Operand>) {
        self.abi.record(what, [self.fact.clone(), Operand::Number(ordinal)].into_iter().chain(operands));
    }

    /// Plain values are push constants if they fit, and else a buffer. Channel numbers are always push constants.
    fn plain_values(&mut self, b: &mut Builder, replacements: &mut FxHashMap<Value, Value>) {
        let all = std::mem::take(&mut self.plain);
        let block = b.types.tuple(&all.iter().map(|plain| plain.ty).collect::<Vec<_>>());
        let fits = b.types.size(block) <= self.profile.limits.push_constant_bytes;
        let (pushed, buffered) = all.into_iter().partition(|plain| fits || matches!(plain.role, Role::Channels(..)));
        for (space, members) in [(Space::PUSH_CONSTANT, pushed), (Space::STORAGE, buffered)] {
            self.block(b, space, members, replacements);
        }
    }

    fn block(
        &mut self,
        b: &mut Builder,
        space: Space,
        members: Vec<Plain>,
        replacements: &mut FxHashMap<Value, Value>,
    ) {
        if members.is_empty() {
            return;
        }
        let ty = b.types.tuple(&members.iter().map(|plain| plain.ty).collect::<Vec<_>>());
        let mut global = Global::new(&format!("{}.arguments", b.functions[b.function].name), space, ty);
        let (mut what, mut slot) = (Reflect::ArgumentPodPushConstant, Vec::new());
        if space == Space::STORAGE {
            global.decorations = binding(self.set, self.next_binding);
            global.decorations.push(native::decoration(spirv::Decoration::NonWritable, &[]));
            (what, slot) = (Reflect::ArgumentPodStorageBuffer, numbers([self.set, self.next_binding]).into());
        }
        let global = b.globals.push(global);
        for (index, Plain { ordinal, ty: member, role }) in (0..).zip(members) {
            let (offset, Layout { size, align }) = (b.types.member(ty, index).offset, b.types.layout(member));
            let (base, align) = (b.address_of(global), align as u32);
            let place = slot.iter().cloned().chain(numbers([offset as u32, size as u32]));
            b.origin = Origin::default();
            let at = b.offset(base, offset as i64, &[]);
            match role {
                Role::Value(param, info) => {
                    b.origin = b.body[param].origin;
                    let value = b.load(member, at, align);
                    replacements.insert(param.into(), b.cast(CastOp::Trunc, value, b.body[param].ty));
                    self.record(what, ordinal, place.chain([info]));
                }
                Role::Copied(param, info) => {
                    b.origin = b.body[param].origin;
                    let (copy, length) = (b.alloca(member), b.u32(size as u32));
                    b.emit(Op::MemCopy { align, source_align: align }, TypeId::VOID, &[copy, at, length]);
                    replacements.insert(param.into(), b.cast(CastOp::Space, copy, b.body[param].ty));
                    self.record(what, ordinal, place.chain([info]));
                }
                Role::Channels(which, variable) => {
                    let (value, variable) = (b.load(member, at, align), b.address_of(variable));
                    b.store(variable, value, align);
                    let fact = match which {
                        Channel::Order => Reflect::ImageArgumentInfoChannelOrderPushConstant,
                        Channel::DataType => Reflect::ImageArgumentInfoChannelDataTypePushConstant,
                    };
                    self.record(fact, ordinal, place);
                }
            }
        }
    }
}
