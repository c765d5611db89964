//! Stands in for the few requests to the operating system that standard libraries make behind plain data structures.

mod futexes;
mod hash_keys;

use spv_infer_ir::Result;
use spv_infer_targets::{Context, Imported};

pub fn lower(module: &mut Imported, _: &mut Context) -> Result<()> {
    hash_keys::fix(module);
    futexes::lower(module)
}
