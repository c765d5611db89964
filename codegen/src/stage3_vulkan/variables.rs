//! Program-scope variables outlive a launch, so they share one buffer, which the runtime fills once.
//!
//! `global int a; global float b;` become the members at 0 and 4 of one struct, and each use becomes an offset into it.

use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, ErrorKind, Result};

use super::abi::{Abi, Operand};
use crate::support::addresses::relocate;
use crate::support::constants::bytes_of;
use crate::support::native;
use crate::support::native::binding;

/// The reflection holds the contents as one string of hexadecimal digits, which is one instruction.
const MAX_BYTES: u64 = 131_000;

pub(super) fn merge(module: &mut Module, abi: &mut Abi) -> Result<()> {
    let is_variable = |global: &Global| global.space == Space::GLOBAL && !global.is_constant;
    let variables = module.live_globals().filter(|(_, global)| is_variable(global));
    let variables: Vec<_> = variables.filter_map(|(id, global)| Some((id, global.initializer?))).collect();
    if variables.is_empty() {
        return Ok(());
    }
    let (mut members, mut end, mut widest) = (Vec::new(), 0u64, 4);
    for &(id, _) in &variables {
        let Global { ty, align, .. } = module.globals[id];
        let align = module.types.align(ty).max(align.into());
        members.push(Member { ty, offset: end.next_multiple_of(align) });
        (end, widest) = (end.next_multiple_of(align) + module.types.size(ty), widest.max(align));
    }
    if end > MAX_BYTES {
        let message = format!("program-scope variables take {end} bytes, and reflection can describe {MAX_BYTES}");
        return Err(
            Diagnostic::of(ErrorKind::Limit, message).help("make them constant, or pass the large ones as buffers")
        );
    }
    let layout = Layout { size: end.next_multiple_of(widest), align: widest };
    let ty = module.types.structure(StructType { name: None, members: members.clone(), layout, block: false });
    let contents = module.constant(ty, Const::Composite(variables.iter().map(|variable| variable.1).collect()));
    let set = abi.new_set();
    let decorations = [binding(set, 0), vec![native::decoration(spirv::Decoration::Coherent, &[])]].concat();
    let buffer = Global::new("program_variables", Space::STORAGE, ty);
    let buffer = module.globals.push(Global { initializer: Some(contents), decorations, ..buffer });
    let places = variables.iter().zip(members).map(|(&(id, _), member)| (id, (buffer, member.offset as i64)));
    relocate(module, &places.collect::<FxHashMap<_, _>>());
    let operands = [Operand::Number(set), Operand::Number(0), Operand::Contents(buffer)];
    abi.record(Reflect::ProgramScopeVariablesStorageBuffer, operands);
    Ok(())
}

/// A buffer's initialiser in hexadecimal. The buffer is left without one.
pub(super) fn take_contents(module: &mut Module, buffer: GlobalId) -> Result<String> {
    let contents = module.globals[buffer].initializer.take().and_then(|contents| bytes_of(module, contents));
    let mut bytes =
        contents.ok_or_else(|| Diagnostic::new("a program-scope variable's first value is not constant"))?;
    bytes.resize(bytes.len().max(1).next_multiple_of(4), 0);
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
