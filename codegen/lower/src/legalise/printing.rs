//! OpenCL prints only from the constant space, and a host program's pointer to a string may be in any.
//!
//! So each string that the pointer may be at gets a copy there, and `printf` is given the one that it is at:
//!
//! ```text
//! printf("%s", name)      =>      printf("%s", name == @red ? @red.copy : @green.copy)
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::*;
use spv_infer_targets::native::opencl_opcode;
use spv_infer_targets::{Context, Imported};

use crate::formats::strings;
use crate::formats::strings::{KnownString, choose_by_address, conversions};

pub fn choose_constant_strings(module: &mut Imported, _: &mut Context) -> Result<()> {
    let mut found = strings::find(module)?;
    if found.is_empty() {
        return Ok(());
    }
    let mut copies = FxHashMap::default();
    module.rewrite_where(
        |_, inst| opencl_opcode(inst) == Some(spirv::OpenclStd100Op::printf),
        |b, id| {
            let of_args = found.remove(&(b.function, id)).expect("each printf has been looked at");
            let Some(Some(formats)) = of_args.first() else { return Ok(Rewrite::Keep) };
            for (position, candidates) in of_args.iter().enumerate().filter(|it| is_string(formats, it.0)) {
                let pointer = b.body[id].args[position];
                let Some(candidates) =
                    candidates.as_ref().filter(|_| b.types.space(b.ty(pointer)) == Some(Space::GENERIC))
                else {
                    continue;
                };
                let chosen = choose_by_address(b, pointer, candidates, |b, string| copy_of(b, string, &mut copies));
                b.body[id].args[position] = b.view(chosen, TypeId::I8);
            }
            Ok(Rewrite::Keep)
        },
    )
}

/// Whether the argument is the format, or one that the format may print with `%s`.
fn is_string(formats: &[KnownString], position: usize) -> bool {
    let prints_it = |format: &KnownString| conversions(&format.text).nth(position - 1) == Some('s');
    position == 0 || formats.iter().any(prints_it)
}

fn copy_of(b: &mut Builder, string: &KnownString, copies: &mut FxHashMap<GlobalId, GlobalId>) -> Value {
    let copy = *copies.entry(string.global).or_insert_with(|| {
        let original = b.globals[string.global].clone();
        b.globals.push(Global { space: Space::CONSTANT, linkage: Linkage::Internal, ..original })
    });
    let start = b.address_of(copy);
    b.offset(start, string.offset, &[])
}
