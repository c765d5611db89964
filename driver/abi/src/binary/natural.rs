//! The sizes of a binary module's types where no decoration gives a layout: on OpenCL, and in workgroup memory.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::index::{Instruction, ModuleIndex};

/// The size and the alignment of each type that has them, by its id.
pub fn natural_layouts(index: &ModuleIndex) -> FxHashMap<u32, (usize, usize)> {
    let pointer_bytes = index.pointer_bits() as usize / 8;
    let mut layouts = FxHashMap::default();
    // The parts of a type come before it.
    for &ty in index.preamble() {
        if let Some(layout) = natural_layout(index, ty, &layouts, pointer_bytes) {
            layouts.insert(ty.word(0), layout);
        }
    }
    layouts
}

fn natural_layout(
    index: &ModuleIndex,
    ty: Instruction,
    known: &FxHashMap<u32, (usize, usize)>,
    pointer_bytes: usize,
) -> Option<(usize, usize)> {
    let size = match ty.op {
        Op::TypeBool => 1,
        Op::TypeInt | Op::TypeFloat => ty.word(1) as usize / 8,
        Op::TypePointer | Op::TypeForwardPointer => pointer_bytes,
        Op::TypeVector => known.get(&ty.word(1))?.0.checked_mul(ty.word(2).checked_next_power_of_two()? as usize)?,
        Op::TypeArray => {
            let &(size, align) = known.get(&ty.word(1))?;
            return Some((size.checked_mul(index.number(ty.word(2))? as usize)?, align));
        }
        Op::TypeStruct => {
            let is_packed = index.decoration(ty.word(0), Decoration::CPacked).is_some();
            let mut end = 0usize;
            let mut widest = 1;
            for member in ty.words_from(1) {
                let &(size, align) = known.get(member)?;
                let align = if is_packed { 1 } else { align };
                end = end.checked_next_multiple_of(align)?.checked_add(size)?;
                widest = widest.max(align);
            }
            return Some((end.checked_next_multiple_of(widest)?, widest));
        }
        _ => return None,
    };
    Some((size, size))
}
