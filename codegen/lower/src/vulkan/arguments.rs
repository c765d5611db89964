//! Turns a kernel's parameters into resources, as clspv lays them out.
//!
//! In `kernel void scale(global float *x, float by)`, `x` becomes a storage buffer at binding 0, and `by` is loaded
//! from a block of push constants. The entry point is left with no parameters.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionMode};
use spv_infer_abi::Abi::{BufferViews, SamplerFlags};
use spv_infer_abi::{Argument, ArgumentKind};
use spv_infer_front::opencl::images::Image;
use spv_infer_ir::*;
use spv_infer_targets::native::{binding, core_opcode};
use spv_infer_targets::requests::{BoundKernel, ChannelQuery, is_program_variable};
use spv_infer_targets::{Profile, Requests, native};

use super::kernel::{ArgumentNeeds, KernelBinder, KernelParam, Plain, PlainRole};
use super::{clvk, device_addresses, samplers, views, work_items};

pub(super) fn lower(
    module: &mut Module,
    requests: &mut Requests,
    printf_buffer: Option<GlobalId>,
    profile: &Profile,
) -> Result<()> {
    let kernels = module.kernels();
    if kernels.is_empty() {
        return Ok(());
    }
    let graph = module.call_graph();
    let host = profile.host;
    let functions_with = |wanted: &dyn Fn(&Body, &Inst) -> bool| -> FxHashSet<FuncId> {
        module.bodies().filter(|(_, body)| body.code().any(|(_, inst)| wanted(body, inst))).map(|(id, _)| id).collect()
    };
    let printers = printf_buffer.map_or_else(FxHashSet::default, |buffer| {
        functions_with(&|_, inst| inst.args.first().is_some_and(|&arg| module.as_global(arg) == Some(buffer)))
    });
    let askers = functions_with(&|_, inst| {
        matches!(core_opcode(inst), Some(spirv::Op::ImageQueryOrder | spirv::Op::ImageQueryFormat))
    });
    let orderers = functions_with(&|_, inst| spv_infer_targets::meetings::orders_resources(module, inst));
    let mut normalisers = FxHashSet::default();
    if host.has(SamplerFlags) {
        normalisers = functions_with(&|body, inst| samplers::needs_normalised_coordinates(module, body, inst));
    }
    let called = graph.called();
    let takes_addresses = device_addresses::are_needed(module, profile)?;

    let has_later_sets =
        host.is_clvk && (printf_buffer.is_some() || module.live_globals().any(|(_, it)| is_program_variable(it)));
    let is_passed = |param: &Param| module.types.space(param.ty) != Some(Space::WORKGROUP);
    let skips_set = has_later_sets && !kernels.iter().flat_map(|&id| &module.functions[id].params).any(is_passed);
    let set = if skips_set { 0 } else { requests.new_set() };
    for id in kernels {
        let reaches =
            |any: &FxHashSet<FuncId>| !any.is_empty() && graph.reached_from(&[id]).iter().any(|f| any.contains(f));
        let prints = reaches(&printers) || host.is_clvk && printf_buffer.is_some();
        let needs = ArgumentNeeds {
            channels: reaches(&askers),
            coherence: reaches(&orderers),
            sampler_flags: reaches(&normalisers),
            device_addresses: takes_addresses,
            descriptor: has_later_sets && !skips_set,
        };
        let id = if called.contains(id) { module.wrap(id) } else { id };
        keep_modes_of_vulkan(&mut module.functions[id]);
        requests.kernels.push(BoundKernel { function: id, arguments: Vec::new(), may_print: prints });
        let mut kernel = KernelBinder { id, requests, profile, needs, set, next_binding: 0, plain: Vec::new() };
        kernel.lower(module, id).map_err(|error| error.in_function(module, id))?;
    }
    Ok(())
}

fn keep_modes_of_vulkan(function: &mut Function) {
    let required = work_items::required_size(function);
    if let Some(entry) = &mut function.entry {
        let float_controls = ExecutionMode::DenormPreserve as u32..=ExecutionMode::RoundingModeRTZ as u32;
        entry.modes.retain(|mode| float_controls.contains(&mode.kind));
        entry.modes.extend(required.map(|size| native::mode(ExecutionMode::LocalSize, &size)));
    }
}

impl KernelBinder<'_> {
    fn lower(&mut self, module: &mut Module, id: FuncId) -> Result<()> {
        let mut b = Builder::new(module, id);
        let first_new = b.body.insts.next_key();
        let params = b.take_params();
        let is_buffer = |param: &Param| param.by_value.is_none() && b.types.is_pointer(param.ty);
        let may_alias = params.iter().filter(|(_, param)| is_buffer(param) && !param.no_alias).count() > 1;
        let triple = b.types.array(TypeId::I32, 3);
        for &(_, variable) in &self.requests.launch_values {
            self.plain.push(Plain { ty: triple, role: PlainRole::Launch(variable) });
        }
        let mut resources = Vec::new();
        for (ordinal, (value, param)) in (0..).zip(&params) {
            let parameter = name_parameter(&b, ordinal, *value);
            resources.extend(self.declare(&mut b, parameter, param, may_alias)?.map(|variable| (*value, variable)));
        }
        let values = b.at_entry(|b| {
            let mut values: FxHashMap<Value, Value> =
                self.pass_plain_values(b, !self.needs.descriptor || self.next_binding != 0)?;
            for (param, variable) in resources {
                values.insert(param.into(), read_resource(b, param, variable));
            }
            Ok::<_, Diagnostic>(values)
        })?;
        b.replace_uses(&values, first_new);
        if self.needs.descriptor && self.next_binding == 0 { Err(clvk::refuse_empty_set()) } else { Ok(()) }
    }

    /// Gives the variable of a parameter that is a resource of its own, and saves a plain one for later.
    fn declare(
        &mut self,
        module: &mut Module,
        parameter: KernelParam,
        param: &Param,
        may_alias: bool,
    ) -> Result<Option<GlobalId>> {
        let plain = match (module.types[param.ty].clone(), Image::of(&module.types, param.ty)) {
            (Type::Ptr(_), _) if let Some(ty) = param.by_value => Plain { ty, role: PlainRole::Copied(parameter) },
            (Type::Ptr(Space::WORKGROUP), _) if self.profile.environment.keeps_to_wgsl => {
                return self.fixed_local_array(module, parameter).map(Some);
            }
            (Type::Opaque(image), Some(_))
                if self.profile.environment.keeps_to_wgsl && image.types == [TypeId::VOID] =>
            {
                let message =
                    format!("a kernel on WebGPU cannot take one of OpenCL's images, as `{}` is", parameter.name);
                return Err(Diagnostic::new(message).note("WebGPU's textures have fixed formats, and OpenCL's do not"));
            }
            (Type::Ptr(Space::WORKGROUP), _) => return Ok(Some(self.local_array(module, parameter))),
            (Type::Ptr(_), _) if self.needs.device_addresses => {
                Plain { ty: param.ty, role: PlainRole::DeviceAddress(parameter) }
            }
            (Type::Ptr(_), _) => return Ok(Some(self.buffer(module, parameter, param, may_alias))),
            (_, Some(image)) => return Ok(Some(self.image(module, parameter, param.ty, image))),
            (Type::Opaque(opaque), _) if &*opaque.name == "spirv.Sampler" => {
                return Ok(Some(self.sampler(module, parameter, param.ty)));
            }
            (Type::Opaque(opaque), _) => {
                let message = format!("a kernel on Vulkan cannot take a `{}`, as `{}` is", opaque.name, parameter.name);
                return Err(Diagnostic::new(message));
            }
            _ => Plain {
                ty: if param.ty == TypeId::BOOL { TypeId::I8 } else { param.ty },
                role: PlainRole::Value(parameter),
            },
        };
        self.plain.push(plain);
        Ok(None)
    }

    fn local_array(&mut self, module: &mut Module, parameter: KernelParam) -> GlobalId {
        let (length, spec_id) = self.requests.new_constant(module, 1);
        let ty = module.types.intern(Type::SpecArray(TypeId::VOID, length.as_const().expect("it is a constant")));
        let array = Global::new(&parameter.name, Space::WORKGROUP, ty);
        self.add_resource(module, &parameter, array, ArgumentKind::local(spec_id, 1))
    }

    fn fixed_local_array(&mut self, module: &mut Module, parameter: KernelParam) -> Result<GlobalId> {
        let name = &parameter.name;
        let Some(size) = self.profile.host.local_bytes else {
            let message = format!("WebGPU cannot set the size of `{name}`, which is workgroup memory, at the launch");
            return Err(Diagnostic::new(message).help("give it with --local-bytes"));
        };
        let ty = module.types.array(TypeId::I8, size.into());
        let array = Global::new(name, Space::WORKGROUP, ty);
        Ok(self.add_resource(module, &parameter, array, ArgumentKind::fixed_local(size)))
    }

    fn buffer(&mut self, module: &mut Module, parameter: KernelParam, param: &Param, may_alias: bool) -> GlobalId {
        let ty = module.types.array(TypeId::VOID, 0);
        let (mut buffer, [set, binding]) = self.bind(&parameter, Space::STORAGE, ty);
        buffer.kernel = Some(self.id);
        let mut decorate = |kind| buffer.decorations.push(native::decoration(kind, &[]));
        if module.types.space(param.ty) == Some(Space::CONSTANT) {
            decorate(Decoration::NonWritable);
        } else {
            if may_alias && !param.no_alias {
                decorate(Decoration::Aliased);
            }
            if self.needs.coherence {
                decorate(Decoration::Coherent);
            }
        }
        if self.requests.host.has(BufferViews) {
            let view = views::declare(module, &parameter.name);
            self.plain.push(Plain { ty: module.globals[view].ty, role: PlainRole::View(parameter.ordinal, view) });
            buffer.view = Some(view);
        }
        let may_be_null = buffer.view.is_some() || self.requests.host.answers_requests;
        let kind = ArgumentKind::storage_buffer(set, binding, may_be_null);
        self.add_resource(module, &parameter, buffer, kind)
    }

    fn image(&mut self, module: &mut Module, parameter: KernelParam, ty: TypeId, image: Image) -> GlobalId {
        let (mut variable, [set, binding]) = self.bind(&parameter, Space::CONSTANT, ty);
        let kind = match (image.dim == spirv::Dim::DimBuffer, image.storage) {
            (false, false) => ArgumentKind::sampled_image(set, binding),
            (false, true) => ArgumentKind::storage_image(set, binding),
            (true, false) => ArgumentKind::uniform_texel_buffer(set, binding),
            (true, true) => ArgumentKind::storage_texel_buffer(set, binding),
        };
        if image.storage && self.needs.coherence {
            variable.decorations.push(native::decoration(Decoration::Coherent, &[]));
        }
        let variable = self.add_resource(module, &parameter, variable, kind);
        if self.needs.channels {
            let numbers = ["order", "type"].map(|word| private_word(module, &parameter, word));
            for which in [ChannelQuery::Order, ChannelQuery::DataType] {
                let role = PlainRole::Channel(parameter.ordinal, which, numbers[which as usize]);
                self.plain.push(Plain { ty: TypeId::I32, role });
            }
            self.requests.channels.insert(variable, numbers);
        }
        variable
    }

    fn sampler(&mut self, module: &mut Module, parameter: KernelParam, ty: TypeId) -> GlobalId {
        let (sampler, [set, binding]) = self.bind(&parameter, Space::CONSTANT, ty);
        let kind = ArgumentKind::sampler(set, binding);
        let sampler = self.add_resource(module, &parameter, sampler, kind);
        if self.needs.sampler_flags {
            let flags = private_word(module, &parameter, "flags");
            self.plain.push(Plain { ty: TypeId::I32, role: PlainRole::SamplerFlags(parameter.ordinal, flags) });
            self.requests.passed_flags.insert(sampler, flags);
        }
        sampler
    }

    /// A variable on the next binding, with that set and binding.
    fn bind(&mut self, parameter: &KernelParam, space: Space, ty: TypeId) -> (Global, [u32; 2]) {
        let slot = self.new_binding();
        (Global { decorations: binding(slot[0], slot[1]), ..Global::new(&parameter.name, space, ty) }, slot)
    }

    fn add_resource(
        &mut self,
        module: &mut Module,
        parameter: &KernelParam,
        variable: Global,
        kind: ArgumentKind,
    ) -> GlobalId {
        let id = module.globals.push(variable);
        let positions = self.record(Argument::new(parameter.ordinal, Some(parameter.name.clone()), kind));
        self.requests.items.insert(id, positions);
        id
    }

    /// A set and a binding.
    pub fn new_binding(&mut self) -> [u32; 2] {
        self.next_binding += 1;
        [self.set, self.next_binding - 1]
    }

    /// Adds an item to the reflection. Gives the position of the kernel there, and that of the item.
    pub fn record(&mut self, item: Argument) -> [usize; 2] {
        let kernel = self.requests.kernels.len() - 1;
        let items = &mut self.requests.kernels[kernel].arguments;
        items.push(item);
        [kernel, items.len() - 1]
    }
}

fn name_parameter(b: &Builder, ordinal: u32, value: InstId) -> KernelParam {
    let listed = b.functions[b.function].metadata("kernel_arg_name").and_then(|it| it.items().get(ordinal as usize));
    let name = listed.and_then(Metadata::as_text).map(Into::into).or(b.names.text(b.body[value].origin.name));
    KernelParam { ordinal, value, name: name.map_or(format!("arg{ordinal}"), Into::into) }
}

fn private_word(module: &mut Module, parameter: &KernelParam, suffix: &str) -> GlobalId {
    module.globals.push(Global::new(&format!("{}.{suffix}", parameter.name), Space::PRIVATE, TypeId::I32))
}

/// The value of a parameter that has a variable of its own.
fn read_resource(b: &mut Builder, param: InstId, variable: GlobalId) -> Value {
    let ty = b.body[param].ty;
    let address = b.address_of(variable);
    b.origin = b.body[param].origin;
    match b.globals[variable].space {
        Space::WORKGROUP => address,
        Space::STORAGE => b.emit(Op::Cast(CastOp::Space), ty, &[address]),
        _ => b.load_aligned(ty, address),
    }
}
