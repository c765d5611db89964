//! Kernel attributes and `spirv.ExecutionMode` metadata, as execution modes.
//!
//! `reqd_work_group_size(8, 4, 1)` and HLSL's `numthreads(8, 4, 1)` both become `LocalSize 8 4 1`. A mode that the
//! metadata lists wins over an attribute of the same kind.

use spirv::ExecutionMode as Mode;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::native::mode;

const ATTRIBUTES: [(&str, Mode, usize); 5] = [
    ("hlsl.numthreads", Mode::LocalSize, 3),
    ("nvvm.reqntid", Mode::LocalSize, 3),
    ("reqd_work_group_size", Mode::LocalSize, 3),
    ("work_group_size_hint", Mode::LocalSizeHint, 3),
    ("intel_reqd_sub_group_size", Mode::SubgroupSize, 1),
];

pub(super) fn from_attributes(module: &mut Module) -> Result<()> {
    let listed = module.metadata("spirv.ExecutionMode").map_or(Vec::new(), |list| list.items().to_vec());
    for node in &listed {
        let [Metadata::Value(function), Metadata::Int(kind), operands @ ..] = node.items() else { continue };
        let Some(&Const::Function(function)) = module.as_const(*function) else { continue };
        if let Some(entry) = &mut module.functions[function].entry {
            entry.modes.push(Decoration { kind: *kind as u32, operands: operands.to_vec() });
        }
    }
    for id in module.entries() {
        let function = &module.functions[id];
        let mut modes = Vec::new();
        for (attribute, kind, count) in ATTRIBUTES {
            let Some(node) = function.metadata(attribute) else { continue };
            let mut sizes: Vec<u32> = node.items().iter().filter_map(Metadata::as_int).map(|n| n as u32).collect();
            sizes.extend(node.as_text().iter().flat_map(|text| text.split(',')).map(|size| size.parse().unwrap_or(0)));
            sizes.resize(count, 1);
            if sizes.contains(&0) {
                return Err(Diagnostic::new(format!("{attribute} has a size of 0")).in_function(module, id));
            }
            modes.push(mode(kind, &sizes));
        }
        modes.extend(vector_hint(module, function).map(|hint| mode(Mode::VecTypeHint, &[hint])));
        let reconverges = function.metadata("enable-maximal-reconvergence").and_then(Metadata::as_text) == Some("true");
        if reconverges && !function.is_kernel() {
            modes.push(mode(Mode::MaximallyReconvergesKHR, &[]));
        }
        let Some(entry) = &mut module.functions[id].entry else { continue };
        modes.retain(|new| entry.modes.iter().all(|listed| listed.kind != new.kind));
        entry.modes.extend(modes);
    }
    Ok(())
}

/// Gives the user's size of workgroup to each kernel that requires none. Where a launch cannot choose, all need one.
pub(super) fn fix_workgroup_sizes(module: &mut Module, profile: &Profile) {
    let given = profile.host.workgroup_size;
    let Some(size) = given.or((!profile.environment.has_open_workgroup_size).then_some([1; 3])) else { return };
    let mut first_fixed = None;
    let mut kernels = module.kernels();
    kernels.retain(|&id| &*module.functions[id].name != spv_infer_targets::requests::COPY_KERNEL);
    for &id in &kernels {
        let modes = &mut module.functions[id].entry.as_mut().expect("a kernel has an entry").modes;
        if modes.iter().all(|it| it.kind != Mode::LocalSize as u32) {
            modes.push(mode(Mode::LocalSize, &size));
            first_fixed.get_or_insert(id);
        }
    }
    let differs = |&id: &FuncId| {
        let modes = &module.functions[id].entry.as_ref().expect("a kernel has an entry").modes;
        !modes.contains(&mode(Mode::LocalSize, &size))
    };
    if let Some(id) = kernels.iter().copied().find(differs).filter(|_| given.is_some()) {
        let warning = Diagnostic::new("--workgroup-size is ignored for this kernel, which requires another size");
        module.warnings.push(warning.in_function(module, id));
    }
    if let (Some(id), None) = (first_fixed, given) {
        let warning = Diagnostic::new("each workgroup has one invocation, since WebGPU fixes its size when compiling");
        let warning = warning.in_function(module, id).help("choose a size, such as --workgroup-size 64");
        module.warnings.push(warning);
    }
}

fn vector_hint(module: &Module, function: &Function) -> Option<u32> {
    let ty = module.consts.ty(function.metadata("vec_type_hint")?.items().first()?.as_value()?.as_const()?);
    let lanes = [TypeId::I8, TypeId::I16, TypeId::I32, TypeId::I64, TypeId::F16, TypeId::F32, TypeId::F64];
    let code = lanes.iter().position(|&lane| lane == module.types.lane(ty))? as u32;
    Some(if module.types.is_vector(ty) { module.types.lanes(ty) << 16 | code } else { code })
}
