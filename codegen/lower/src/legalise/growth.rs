//! The limits on how much code legalisation may make.

use spv_infer_ir::*;

/// No function may grow past this many instructions, which is more than SPIR-V has ids for.
pub(super) const MAX_INSTRUCTIONS: usize = 1 << 22;

/// The whole module may not make more than this many, which bounds the compiler's memory.
pub(super) const MAX_BUILT: usize = 1 << 23;

pub(super) fn check_growth(b: &Builder) -> Result<()> {
    let message = if b.body.insts.len() > MAX_INSTRUCTIONS {
        format!("legalisation takes a function past the limit of {MAX_INSTRUCTIONS} instructions")
    } else if b.instructions_built() > MAX_BUILT {
        format!("legalisation takes the module past the limit of {MAX_BUILT} instructions")
    } else {
        return Ok(());
    };
    Err(Diagnostic::of(ErrorKind::Limit, message).in_function(b, b.function))
}
