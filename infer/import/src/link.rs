//! Links the inputs into one module, under one data layout.
//!
//! Layouts that are spelled differently often agree on all that a module uses. NVIDIA's libdevice, for example, is
//! older than the entries for `i128` and `i256` that clang writes now. So the first layout that an input states is
//! given to the others, provided that it moves nothing in them.

use rustc_hash::FxHashSet;
use spv_infer_ir::{DataLayout, Diagnostic, ErrorKind, Result};

use crate::llvm::LLVMOpcode::*;
use crate::llvm::LLVMTypeKind::*;
use crate::llvm::{Blame, LlvmContext, LlvmModule, OwnedModule, Ty};
use crate::read::{Input, invalid, read, verify};

/// The alignments that SPIR gives to `i64` and to vectors.
const SPIR_LAYOUT: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

pub(super) fn read_and_link<'c>(context: &'c LlvmContext, inputs: &[Input]) -> Result<OwnedModule<'c>> {
    let _reading = Blame::input();
    let mut parsed = Vec::new();
    for input in inputs {
        let mut module = read(context, input).map_err(|error| error.in_file(input.name))?;
        if let Some(triple) = input.triple {
            module.set_triple(triple);
        }
        // LLVM turns the missing layout of SPIR's bitcode into one that only names the space of globals.
        if input.triple.is_some() || module.unit().data_layout() == "G1" {
            module.set_data_layout("");
        }
        parsed.push(module);
    }
    let Some(first) = parsed.first() else { return Err(Diagnostic::of(ErrorKind::InvalidOption, "there is no input")) };
    let stated = parsed.iter().map(|module| module.unit().data_layout()).find(|layout| !layout.is_empty());
    let layout = stated.unwrap_or_else(|| default_layout(&first.unit().triple()));

    let mut linked: Option<OwnedModule> = None;
    for (input, mut module) in inputs.iter().zip(parsed) {
        prepare(&mut module, input, &layout).map_err(|error| error.in_file(input.name))?;
        match &mut linked {
            None => linked = Some(module),
            Some(linked) => linked.link(module).map_err(|message| invalid(message).in_file(input.name))?,
        }
    }
    Ok(linked.expect("there is an input"))
}

/// The inputs as one module of bitcode.
pub fn link_to_bitcode(inputs: &[Input]) -> Result<Vec<u8>> {
    let context = LlvmContext::new();
    Ok(read_and_link(&context, inputs)?.bitcode())
}

/// The layout of a module that states none.
pub(super) fn default_layout(triple: &str) -> String {
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_narrow = matches!(architecture, "spir" | "nvptx") || architecture.starts_with("spirv32");
    format!("e-{}{SPIR_LAYOUT}", if is_narrow { "p:32:32-" } else { "" })
}

/// Verifies a module, and gives it `layout`.
fn prepare(module: &mut OwnedModule, input: &Input, layout: &str) -> Result<()> {
    let own = module.unit().data_layout();
    let pointer_bits = |layout: &str| DataLayout::parse(layout).pointer_bits;
    let triple = module.unit().triple();
    let implied = if own.is_empty() && fixes_pointer_width(&triple) { default_layout(&triple) } else { own.clone() };
    let mut agrees = implied.is_empty()
        || pointer_bits(&implied) == pointer_bits(layout) && implied.starts_with('E') == layout.starts_with('E');
    if own.is_empty() {
        module.set_data_layout(layout);
    }
    verify(module, input)?;
    if agrees && !own.is_empty() && own != layout {
        let before = measure(module.unit());
        module.set_data_layout(layout);
        agrees = measure(module.unit()) == before;
    }
    if !agrees {
        let refusal = invalid("inputs with different data layouts cannot be linked");
        return Err(refusal.note(format!("this one has `{implied}`, and the first has `{layout}`")));
    }
    Ok(())
}

/// Whether the triple says how wide a pointer is, even in a module that states no layout.
fn fixes_pointer_width(triple: &str) -> bool {
    triple.starts_with("spir") || triple.starts_with("nvptx")
}

/// The size of each type that a module keeps in memory or steps through, and the offsets of its members.
fn measure(unit: LlvmModule) -> Vec<u64> {
    let mut pending: Vec<Ty> = unit.globals().map(|global| global.value_type()).collect();
    for inst in unit.functions().flat_map(|function| function.code()) {
        match inst.opcode() {
            LLVMAlloca => pending.push(inst.allocated_type()),
            LLVMGetElementPtr => pending.push(inst.source_type()),
            _ => pending.extend(inst.accessed_type()),
        }
        let constants = inst.operands().filter(|operand| operand.is_constant());
        pending.extend(constants.filter(|it| it.operator() == Some(LLVMGetElementPtr)).map(|gep| gep.source_type()));
    }
    let mut seen = FxHashSet::default();
    let mut numbers = Vec::new();
    while let Some(ty) = pending.pop() {
        // Import refuses a scalable type, which has no size to ask for.
        if !seen.insert(ty) || ty.is_scalable() {
            continue;
        }
        numbers.push(unit.layout(ty).size);
        match ty.kind() {
            LLVMArrayTypeKind => pending.push(ty.element()),
            LLVMStructTypeKind => {
                numbers.extend((0..ty.member_count()).map(|index| unit.member_offset(ty, index)));
                pending.extend((0..ty.member_count()).map(|index| ty.member(index)));
            }
            _ => {}
        }
    }
    numbers
}
