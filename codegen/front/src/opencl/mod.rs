//! OpenCL C's built-in functions, a family to a file. The other vocabularies are defined in terms of these.

pub mod atomics;
pub mod barriers;
pub mod bits;
pub mod convert;
mod enqueue;
pub mod groups;
pub mod images;
pub mod intel;
pub mod maths;
pub mod memory;
pub mod printing;
mod relational;
pub mod work_items;

use spv_infer_ir::{Module, Scope, is_spirv_triple};
use spv_infer_targets::native::effect;

use crate::call::{CallLowering, Declaration, Family, lowering};
use crate::tables::look_up;

/// OpenCL C overloads its functions, so these know only mangled names.
const MANGLED: [Family; 14] = [
    |module, d| work_items::by_name(module, d, d.name.strip_prefix("get_")?),
    |module, d| maths::by_name(module, d, d.name),
    images::resolve,
    relational::resolve,
    convert::resolve,
    |module, d| memory::by_name(module, d, d.name),
    barriers::resolve,
    atomics::resolve,
    groups::resolve,
    enqueue::resolve,
    bits::resolve,
    printing::resolve,
    intel::resolve,
    clock,
];

/// `printf`, and the helpers that clang calls on its own for samplers, address spaces, pipes and blocks.
const UNMANGLED: [Family; 4] = [images::sampler_literal, printing::resolve, memory::address_space, enqueue::resolve];

/// A front end for SPIR-V may leave these unmangled. None has a meaning that depends on a sign.
const WITH_EITHER_NAME: [&str; 5] = ["get_", "intel_", "to_", "atomic_load", "atomic_store"];

pub(super) fn resolve_mangled(module: &mut Module, declaration: &Declaration) -> Option<CallLowering> {
    MANGLED.iter().find_map(|family| family(module, declaration))
}

pub(super) fn resolve_unmangled(module: &mut Module, declaration: &Declaration) -> Option<CallLowering> {
    if is_spirv_triple(&module.triple) && WITH_EITHER_NAME.iter().any(|start| declaration.name.starts_with(start)) {
        return resolve_mangled(module, declaration).or_else(|| memory::address_space(module, declaration));
    }
    UNMANGLED.iter().find_map(|family| family(module, declaration))
}

/// `cl_khr_kernel_clock`.
fn clock(_: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let name = d.name.strip_prefix("clock_read_")?;
    let scopes = [("device", Scope::Device), ("work_group", Scope::Workgroup), ("sub_group", Scope::Subgroup)];
    let scope = look_up(&scopes, name.strip_prefix("hilo_").unwrap_or(name))?;
    d.fits("I:").and(lowering(move |b, call| {
        let scope = barriers::scope_operand(b, scope);
        effect(b, spirv::Op::ReadClockKHR, call.ty, &[scope])
    }))
}
