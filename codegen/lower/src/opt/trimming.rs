//! Drops the zeros at the end of a constant table, and clamps each index into it.
//!
//! `const int table[65536] = {5, 6}` becomes `{5, 6, 0}`, read at `min(i, 2)`. A driver may copy a private array for each
//! invocation, and takes minutes to compile a long one.

use rustc_hash::FxHashMap;
use spirv::GlslStd450Op::UMin;
use spv_infer_ir::edit::addresses::typed_address;
use spv_infer_ir::*;
use spv_infer_targets::native::glsl;
use spv_infer_targets::{Context, Typed};

/// Fewer zeros than this are not worth an instruction at each access.
const LEAST_BYTES: u64 = 4096;

pub fn trim_tables(module: &mut Typed, _: &mut Context) -> Result<()> {
    // For each table, the index of the one element of zeros that it keeps.
    let mut last_indices: FxHashMap<GlobalId, usize> =
        module.live_globals().filter_map(|(id, global)| Some((id, first_spare_element(module, global)?))).collect();
    if last_indices.is_empty() {
        return Ok(());
    }
    for inst in module.code() {
        let is_indexed = matches!(inst.op, Op::Chain { step: false }) && inst.args.len() > 1;
        for table in inst.args.iter().filter_map(|&arg| module.as_global(arg)).filter(|_| !is_indexed) {
            last_indices.remove(&table);
        }
    }
    for id in module.globals.keys() {
        let Some(&last) = last_indices.get(&id) else { continue };
        let Global { ty, initializer: Some(whole), .. } = module.globals[id] else {
            unreachable!("a table is defined")
        };
        let element = module.types.member(ty, 0).ty;
        let kept =
            (0..=last as u64).map(|index| module.constant_member(whole, index).expect("it is an array")).collect();
        let ty = module.types.array(element, last as u64 + 1);
        module.globals[id].ty = ty;
        module.globals[id].initializer = Some(module.constant(ty, Const::Composite(kept)));
    }
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Chain { .. }),
        |b, id| {
            let table = b.as_global(b.body[id].args[0]);
            if let Some((&table, &last)) = table.and_then(|table| last_indices.get_key_value(&table)) {
                let index = b.body[id].args[1];
                let last = b.module.int(b.ty(index), last as i64);
                b.body[id].args[0] = typed_address(b, table);
                b.body[id].args[1] = glsl(b, UMin, &[index, last]);
            }
            Ok(Rewrite::Keep)
        },
    )
}

fn first_spare_element(module: &Module, global: &Global) -> Option<usize> {
    let (true, Space::PRIVATE, &Type::Array(element, count)) =
        (global.is_constant, global.space, &module.types[global.ty])
    else {
        return None;
    };
    let first = match module.as_const(global.initializer?)? {
        Const::Composite(parts) => {
            parts.iter().rposition(|&part| !module.is_all_zeros(part)).map_or(0, |last| last + 1)
        }
        Const::Zero => 0,
        _ => return None,
    };
    (count.saturating_sub(first as u64 + 1) * module.types.size(element) >= LEAST_BYTES).then_some(first)
}
