//! Makes a panic of each access outside its buffer, and of each that is seen to be outside its variable.
//!
//! Beside a pointer go two integers, its *position*: its offset in its object, and that object's size. A kernel takes each
//! buffer's size as one more argument.
//!
//! ```text
//! x[i] = 1;        =>        if (4 * i > x_bytes || 4 > x_bytes - 4 * i) trap();
//!                            x[i] = 1;
//! ```
//!
//! | File | Finds |
//! |---|---|
//! | `extents` | the bytes that each instruction touches |
//! | `positions` | each pointer's position, through offsets, selects and phis |
//! | `table` | the position of one that is loaded, passed or returned, by its address |

mod extents;
mod positions;
mod table;

use extents::Extent;
use positions::Position;
use spv_infer_abi::Abi;
use spv_infer_front::portable::arguments::size_of_buffer;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};
use table::{Buffer, Lookups};

use crate::panics::traps::{declare_trap, panic_if};

pub fn check(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    if !config.profile.host.hears_panics() {
        let refusal = Diagnostic::of(
            ErrorKind::InvalidOption,
            "--check-bounds needs a host that passes sizes and hears of panics",
        );
        return Err(refusal.help("leave out --host"));
    }
    let called = module.call_graph().called();
    for kernel in module.kernels().into_iter().filter(|&kernel| called.contains(kernel)) {
        module.wrap(kernel);
    }
    let functions = module.definitions();
    let lookups = Lookups::plan(module)?;
    let traps = ["it read outside a buffer or an array", "it wrote outside a buffer or an array"]
        .map(|cause| declare_trap(module, cause));
    for function in functions {
        let b = &mut Builder::new(module, function);
        let mut buffers = Vec::new();
        for position in table::buffer_params(b, function) {
            let mut size = |is_before| size_of_buffer(b, position, is_before, config, requests);
            let after = size(false);
            let before = config.profile.host.has(Abi::BufferViews).then(|| size(true));
            buffers.push(Buffer { pointer: b.body.params[position].into(), before, after });
        }
        let positions = positions::find(b, &buffers, &lookups)?;
        b.rewrite(|b, id| {
            for extent in extents::of(b, id) {
                if let Some(&position) = positions.get(&extent.pointer) {
                    let is_stray = is_stray(b, position, &extent);
                    panic_if(b, is_stray, traps[usize::from(extent.is_written)]);
                }
            }
            Ok(Rewrite::Keep)
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

fn is_stray(b: &mut Builder, Position { offset, size }: Position, extent: &Extent) -> Value {
    let (skipped, length) = extent.start_and_length(b);
    let start = b.binary(BinOp::Add, offset, skipped);
    let left = b.binary(BinOp::Sub, size, start);
    let starts_outside = b.icmp(Ugt, start, size);
    let ends_outside = b.icmp(Ugt, length, left);
    let mut is_stray = b.binary(BinOp::Or, starts_outside, ends_outside);
    for (number, harmless) in [(size, Position::UNKNOWN_SIZE), (length, 0)] {
        let matters = b.icmp_imm(Ne, number, harmless);
        is_stray = b.binary(BinOp::And, is_stray, matters);
    }
    is_stray
}
