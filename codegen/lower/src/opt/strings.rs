//! Joins the strings of a module that has very many into a few arrays, ahead of the first search for regions.
//!
//! Each string is an object, and a pointer from a table may be in any of them. That search takes time in proportion to
//! the objects of each pointer, and SPIR-V allows only 65,535 variables. A string holds no pointers, so nothing is lost
//! by not telling two apart.
//!
//! ```text
//! @yes = "yes\0", @no = "no\0", @table = [@yes, @no]      =>      @strings = "yes\0no\0", [@strings, @strings + 4]
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::relocate;
use spv_infer_ir::*;
use spv_infer_targets::native::opencl_opcode;
use spv_infer_targets::{Context, Imported};

/// No argument of `printf` may be any of more strings than this, so a longer table is not for that.
const MOST_APART: usize = 256;

/// One instruction can list this many.
const MOST_JOINED_BYTES: usize = 60_000;

pub fn join(module: &mut Imported, _: &mut Context) -> Result<()> {
    if !module.has_flat_pointers || module.globals.len() <= MOST_APART {
        return Ok(());
    }
    let strings = joinable(module);
    if strings.len() <= MOST_APART {
        return Ok(());
    }
    let mut places = FxHashMap::default();
    let mut pending = strings.into_iter().peekable();
    while pending.peek().is_some() {
        let joined = module.globals.next_key();
        let mut bytes = Vec::new();
        let mut widest = 1;
        let zero = module.zero(TypeId::I8);
        while let Some(id) = pending.next_if(|&id| {
            bytes.is_empty() || bytes.len() + module.types.size(module.globals[id].ty) as usize <= MOST_JOINED_BYTES
        }) {
            let align = module.globals[id].align.max(1);
            bytes.resize(bytes.len().next_multiple_of(align as usize), zero);
            places.insert(id, (joined, bytes.len() as i64));
            bytes.extend(characters(module, &module.globals[id]).expect("only strings are joined"));
            widest = widest.max(align);
        }
        let ty = module.types.array(TypeId::I8, bytes.len() as u64);
        let initializer = Some(module.constant(ty, Const::Composite(bytes.into())));
        let plain = Global::new("strings", Space::GLOBAL, ty);
        module.globals.push(Global { initializer, is_constant: true, align: widest, ..plain });
    }
    relocate(module, &places);
    Ok(())
}

/// The contents of a short array of bytes that only this module can see.
fn characters<'m>(module: &'m Module, global: &Global) -> Option<&'m [Value]> {
    let is_plain = global.is_constant && global.linkage == Linkage::Internal && global.space == Space::GLOBAL;
    match (&module.types[global.ty], module.as_const(global.initializer?)?) {
        (Type::Array(TypeId::I8, ..=4096), Const::Composite(bytes)) if is_plain && global.align <= 64 => Some(bytes),
        _ => None,
    }
}

/// All the strings, or in a module that prints, those of its long tables which no code names.
fn joinable(module: &Module) -> Vec<GlobalId> {
    let is_string = |id: &GlobalId| characters(module, &module.globals[*id]).is_some();
    // `printf` must see which string it is given.
    let prints = |inst: &Inst| opencl_opcode(inst) == Some(spirv::OpenclStd100Op::printf);
    if !module.code().any(prints) {
        return module.live_globals().map(|(id, _)| id).filter(is_string).collect();
    }
    let mut strings = EntitySet::new();
    for table in module.live_globals().filter_map(|(_, global)| global.initializer) {
        let mut listed = Vec::new();
        module.walk_constant(table, &mut |part| {
            listed.extend(if let &Const::Global(id) = part { Some(id) } else { None })
        });
        listed.sort_unstable();
        listed.dedup();
        if listed.len() > MOST_APART {
            strings.extend(listed.into_iter().filter(is_string));
        }
    }
    for &arg in module.code().flat_map(|inst| &inst.args) {
        if let Some(named) = module.as_global(arg) {
            strings.remove(named);
        }
    }
    strings.iter().collect()
}
