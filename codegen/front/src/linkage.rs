//! Decides what a library shares with the modules that it will be linked to, beyond its plain exports.

use spirv::Capability;
use spv_infer_import::BFLOATS;
use spv_infer_ir::*;
use spv_infer_targets::extensions::LINK_ONCE_ODR;
use spv_infer_targets::{Context, Imported, Profile};

pub fn share(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let profile = &config.profile;
    if !module.is_whole_program {
        export_link_once(module, profile);
    }
    let links_bfloats = profile.has_kernel_extension_for(Capability::BFloat16TypeKHR);
    let marked = module.live_functions().filter(|(_, it)| it.metadata(BFLOATS).is_some() && it.entry.is_none());
    for id in marked.map(|(id, _)| id).collect::<Vec<_>>() {
        let function = &module.functions[id];
        if function.body.is_none() && !function.name.starts_with("llvm.") {
            import_with_bfloats(module, id)?;
        } else if links_bfloats && function.is_root() {
            export_with_bfloats(module, id);
        }
    }
    Ok(())
}

/// Each module has a definition of a `linkonce` symbol. A copy is as good as the original, unless it can be written.
fn export_link_once(module: &mut Module, profile: &Profile) {
    let is_merged = profile.environment.extensions.has(LINK_ONCE_ODR) && !module.has_flat_pointers;
    for id in module.globals.keys() {
        let global = &module.globals[id];
        let is_shared = if global.is_constant { is_merged } else { global.space == Space::GLOBAL };
        if global.is_link_once && is_shared && !global.name.is_empty() {
            module.globals[id].linkage = Linkage::External;
        }
    }
    if is_merged {
        for function in module.functions.values_mut().filter(|it| it.metadata(LINK_ONCE).is_some()) {
            function.linkage = Linkage::External;
        }
    }
}

/// Gives the signature its `bfloat`s back, which import made integers.
fn restore_bfloats(module: &mut Module, id: FuncId) {
    let places = module.functions[id].metadata(BFLOATS).expect("it is marked").items().to_vec();
    let function = &mut module.functions[id];
    for place in places.iter().filter_map(Metadata::as_int) {
        let ty = match place.checked_sub(1) {
            Some(position) => &mut function.params[position as usize].ty,
            None => &mut function.result,
        };
        *ty = module.types.bfloat(module.types.lanes(*ty));
    }
}

fn import_with_bfloats(module: &mut Module, id: FuncId) -> Result<()> {
    restore_bfloats(module, id);
    module.rewrite_where(
        |_, inst| inst.callee() == Some(id),
        |b, call| {
            let Inst { ty, args, .. } = b.body[call].clone();
            Ok(Rewrite::Replace(call_with_bitcasts(b, id, &args, ty)))
        },
    )
}

fn export_with_bfloats(module: &mut Module, id: FuncId) {
    let outer = module.wrap(id);
    module.functions[outer].body = None;
    restore_bfloats(module, outer);
    let result = module.functions[outer].result;
    let b = &mut Builder::new(module, outer);
    let value = call_with_bitcasts(b, id, &b.params(), result);
    b.ret((result != TypeId::VOID).then_some(value));
}

fn call_with_bitcasts(b: &mut Builder, callee: FuncId, args: &[Value], result: TypeId) -> Value {
    let mut passed = Args::from_slice(args);
    for position in 0..b.functions[callee].params.len() {
        passed[position] = b.bitcast(args[position], b.functions[callee].params[position].ty);
    }
    let value = b.call(callee, &passed);
    b.bitcast(value, result)
}
