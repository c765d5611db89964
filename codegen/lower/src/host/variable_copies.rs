//! OpenCL gives a host no way to a program's variables, so the module gets a kernel that copies them.
//!
//! ```text
//! kernel void __spv_copy_variable(global uchar *bytes, uint index, uint sets) {
//!     if (index == 0) sets ? memcpy(&gain, bytes, sizeof gain) : memcpy(bytes, &gain, sizeof gain);
//!     ...
//! ```

use spv_infer_abi::{Abi, PanicSite, Variable, VariablePlace};
use spv_infer_ir::*;
use spv_infer_targets::requests::{COPY_KERNEL, is_program_variable};
use spv_infer_targets::{Context, Imported};

pub fn add_kernel(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    let is_status = |global: &Global| [PanicSite::VARIABLE, Variable::HEAP_WAS_FULL].contains(&&*global.name);
    let is_wanted = |global: &Global| {
        let is_read = config.profile.host.has(Abi::Variables) || is_status(global);
        is_read && is_program_variable(global) && module.types.size(global.ty) != 0
    };
    let variables: Vec<GlobalId> = module.live_globals().filter(|(_, it)| is_wanted(it)).map(|(id, _)| id).collect();
    if variables.is_empty() || module.kernels().is_empty() {
        return Ok(());
    }
    let params = [module.types.ptr(Space::GLOBAL), TypeId::I32, TypeId::I32];
    let entry = Some(Entry { stage: Stage::Kernel, modes: Vec::new() });
    let kernel = Function { entry, linkage: Linkage::External, ..Function::new(COPY_KERNEL, &params, TypeId::VOID) };
    let kernel = module.functions.push(kernel);
    let mut b = Builder::new(module, kernel);
    let [bytes, wanted, sets] = b.params()[..] else { unreachable!("the kernel has three parameters") };
    let sets = b.icmp_imm(IntPredicate::Ne, sets, 0);
    for (index, id) in (0..).zip(variables) {
        requests.add_variable(&b, &b.globals[id], VariablePlace::copied(COPY_KERNEL.into(), index));
        let size = b.types.size(b.globals[id].ty);
        let variable = b.address_of(id);
        let is_wanted = b.icmp_imm(IntPredicate::Eq, wanted, index.into());
        b.if_then(is_wanted, |b| {
            b.if_else(sets, |b, sets| {
                let (to, from) = if sets { (variable, bytes) } else { (bytes, variable) };
                b.copy_bytes((to, 1), (from, 1), size);
                Vec::new()
            });
        });
    }
    b.ret(None);
    Ok(())
}
