//! Describes a module to the host that will run it. `docs/vulkan.md` has the JSON.
//!
//! There is one typed `Reflection`. Most of it is read from the words, and the passes' requests give the rest.

use rustc_hash::FxHashMap;
use spirv::{Capability, OpenclStd100Op};
use spv_infer_abi::binary::{self, ModuleIndex};
use spv_infer_abi::{Abi, ArgumentKind, PanicSite, Reflection, embed};
use spv_infer_ir::*;
use spv_infer_targets::native::opencl_opcode;
use spv_infer_targets::requests::COPY_KERNEL;
use spv_infer_targets::{Context, Profile, Requests};

use crate::emit::Emitted;

/// Adds a copy of the reflection to the words, if a host would otherwise miss something.
pub fn reflect(module: &Module, emitted: &mut Emitted, Context { config, requests }: Context) -> Result<Reflection> {
    let profile = &config.profile;
    let mut reflection = describe(module, &emitted.words, &emitted.undeclared).map_err(Diagnostic::internal)?;
    if profile.host.answers_requests && has_exact_division(module, reflection.api) {
        reflection.build_options.push(Reflection::EXACT_DIVISION.into());
    }
    add_requests(module, &mut reflection, requests);
    if must_be_embedded(&reflection, profile) {
        embed(&mut emitted.words, &reflection);
    }
    Ok(reflection)
}

fn describe(module: &Module, words: &[u32], undeclared: &[Capability]) -> Result<Reflection, binary::Malformed> {
    let subgroup_size = |id: FuncId| {
        let kernel = &module.functions[id];
        Some((&*kernel.name, kernel.metadata("intel_reqd_sub_group_size")?.items().first()?.as_int()? as u32))
    };
    let subgroup_sizes: FxHashMap<&str, u32> = module.entries().into_iter().filter_map(subgroup_size).collect();
    binary::describe(&ModuleIndex::new(words)?, undeclared, |kernel| subgroup_sizes.get(kernel).copied())
}

fn add_requests(module: &Module, reflection: &mut Reflection, requests: Requests) {
    let Requests { host, kernels, struct_buffers, runtime, variables, panic_sites, .. } = requests;
    let Requests { mut buffer_sizes, mut argument_members, binding_members, .. } = requests;
    let mut items = kernels.iter().flat_map(|kernel| &kernel.arguments);
    let takes_addresses = items.any(|item| matches!(item.kind, ArgumentKind::DeviceAddress { .. }));
    // Every site may have been dead code.
    let can_panic = variables.iter().any(|variable| variable.name == PanicSite::VARIABLE);
    let is_used = |&part: &Abi| match part {
        _ if host.has(part) => true,
        Abi::Panics => can_panic,
        Abi::LastingAddresses => takes_addresses,
        _ => false,
    };
    reflection.abi = Abi::ALL.iter().copied().filter(is_used).collect();
    reflection.runtime = (!kernels.is_empty() || !runtime.is_empty()).then_some(runtime);
    reflection.variables = variables;
    let mut sites = Vec::from_iter(panic_sites.into_iter().filter(|_| can_panic));
    sites.sort_unstable_by_key(|&(_, number)| number);
    reflection.panic_sites = sites.into_iter().map(|(site, _)| site).collect();

    let mut arguments: FxHashMap<_, _> = kernels.into_iter().map(|it| (it.function, it.arguments)).collect();
    let mut pointers = FxHashMap::<_, Vec<_>>::default();
    for (kernel, pointer) in struct_buffers {
        pointers.entry(kernel).or_default().push(pointer);
    }
    for (entry, function) in reflection.entry_points.iter_mut().zip(module.entries()) {
        entry.arguments = arguments.remove(&function);
        entry.struct_buffers = pointers.remove(&module.functions[function].name).unwrap_or_default();
        entry.buffer_sizes = buffer_sizes.remove(&*entry.name).unwrap_or_default();
        for argument in entry.arguments.iter_mut().flatten() {
            argument.members =
                argument_members.remove(&(entry.name.as_str().into(), argument.index)).unwrap_or_default();
        }
        for binding in entry.bindings.iter_mut().filter(|_| entry.arguments.is_none()) {
            binding.members = binding_members.get(&[binding.set, binding.binding]).cloned().unwrap_or_default();
        }
    }
    // The variables say how to use this kernel, which is none of the user's.
    reflection.entry_points.retain(|entry| entry.name != COPY_KERNEL);
}

/// Whether a division or a square root of `float` must be correctly rounded, and only a build option can say so.
fn has_exact_division(module: &Module, api: spv_infer_abi::Api) -> bool {
    let is_exact = |inst: &Inst| {
        inst.flags.has(Flags::CORRECTLY_ROUNDED)
            && module.types.lane(inst.ty) == TypeId::F32
            && (inst.op == Op::Binary(BinOp::FDiv) || opencl_opcode(inst) == Some(OpenclStd100Op::sqrt))
    };
    api == spv_infer_abi::Api::OpenCl && module.code().any(is_exact)
}

fn must_be_embedded(reflection: &Reflection, profile: &Profile) -> bool {
    // A library's copy would be joined to that of the program that links it.
    let has_build_options = !reflection.build_options.is_empty() && !reflection.entry_points.is_empty();
    let has_requests = reflection.runtime.is_some() || !reflection.variables.is_empty() || has_build_options;
    !reflection.abi.is_empty()
        || reflection.entry_points.iter().any(|entry| !entry.buffer_sizes.is_empty())
        || !profile.environment.has_non_semantic_sets
        || profile.host.answers_requests && has_requests
}
