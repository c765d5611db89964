//! Gives a kernel that a driver could not otherwise build one copy of each large function.
//!
//! A driver inlines every call, so a function that is called from ten places, each called from ten, is compiled a hundred
//! times. Here such a function is *shared*: it becomes states of a loop in the kernel, the *trampoline*, and a call of it
//! says at which state to go on.
//!
//! ```text
//! a = f(x);                 for (state = 0;;) switch (state) {
//! b = f(a);        =>       case 0: argument = x, back = 1, state = F; continue;
//! return a + b;             case 1: a = argument = result, back = 2, state = F; continue;
//!                           case 2: return a + result;
//!                           case F: result = f(argument), state = back; continue;
//!                           }
//! ```
//!
//! What outlasts such a call is kept in memory, since a driver's time also grows with the number of live values.
//!
//! | File | Job |
//! |---|---|
//! | `stretches` | Divides a function at its meetings, which must stay outside any trampoline |
//! | `choice` | Chooses the functions that one stretch shares |
//! | `states` | Brings them into the stretch, and cuts its code into states |
//! | `stack` | Holds the arguments, the results, and the values that outlast a state |

mod choice;
mod stack;
mod states;
mod stretches;

use spv_infer_ir::edit::inline::large_kernels;
use spv_infer_ir::*;
use spv_infer_targets::meetings::is_meeting;
use spv_infer_targets::{Context, Typed};
use stretches::Stretches;

pub fn share_callees(module: &mut Typed, _: &mut Context) -> Result<()> {
    let graph = module.call_graph();
    let mut kernels = large_kernels(module, &graph, choice::BUDGET);
    kernels.retain(|&kernel| module.functions[kernel].is_kernel());
    if kernels.is_empty() {
        return Ok(());
    }
    let meeting = graph.reaching(module, is_meeting);
    let mut roots = graph.reached_from(&kernels);
    roots.retain(|&function| kernels.contains(&function) || meeting.contains(function));
    for root in roots {
        let Some(mut stretches) = Stretches::divide(module, root, &meeting)? else { continue };
        for head in stretches.heads() {
            if let Some(choice) = choice::for_stretch(module, root, &stretches.blocks_from(module.body(root), head)) {
                states::build(module, root, &mut stretches, head, &choice)?;
            }
        }
    }
    module.remove_unreachable();
    Ok(())
}
