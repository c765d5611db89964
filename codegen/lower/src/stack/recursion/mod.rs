//! Turns each cycle of calls into one loop over explicit frames, since a device has no call stack.
//!
//! The functions of a cycle are cut at their recursive calls, and the pieces become the *states* of one machine:
//!
//! ```text
//! int sum(int n) {                     for (state = START, depth = 0;;) switch (state) {
//!     if (n == 0)                      case START:  n[depth] = argument;
//!         return 0;           =>                    if (n[depth] == 0) { result = 0; RETURN; }
//!     return n + sum(n - 1);                        argument = n[depth] - 1;
//! }                                                 resume[depth++] = AFTER; state = START; continue;
//!                                      case AFTER:  result = n[depth] + result; RETURN;
//!                                      }
//! ```
//!
//! `RETURN` leaves the loop at depth 0, and otherwise goes on at `resume[--depth]`. Each function that the rest of the
//! module calls keeps its signature, and only starts the machine.
//!
//! | File | Step |
//! |---|---|
//! | `machine` | Copies the functions into the machine, and replaces their calls and returns |
//! | `switches` | Numbers the states, and selects among them |
//! | `loops` | Sends each loop that a call has cut through the switch, so that the graph stays reducible |
//! | `frames` | Gives an array to each variable and each value that must outlast a call, so that all keep their types |

mod arrays;
mod frames;
mod loops;
mod machine;
mod switches;

use cranelift_entity::EntitySet;
use machine::StateMachine;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{depends_on_place, meets_by_count};
use spv_infer_targets::{Context, Imported};

pub fn lower(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let graph = module.call_graph();
    let mut cycles: Vec<&[FuncId]> = graph.components.iter().filter(|members| graph.is_recursive(members[0])).collect();
    if cycles.is_empty() {
        return Ok(());
    }
    // SPIR-V forbids only the recursion that an entry point reaches. A library's is left to whoever links it.
    let reached = entity_set(graph.reached_from(&module.entries()));
    cycles.retain(|members| reached.contains(members[0]));
    let entered = entered_functions(module, &graph);
    let by_count = meets_by_count(module);
    let convergent = graph.reaching(module, |inst| depends_on_place(inst, by_count));
    // Invocations that make different calls come to one state in different rounds of the loop, which changes who is
    // present there. Such a cycle stays, to be refused.
    for members in cycles.into_iter().filter(|members| !convergent.contains(members[0])) {
        let mut members = members.to_vec();
        members.sort_unstable();
        let entries: Vec<FuncId> = members.iter().copied().filter(|&member| entered.contains(member)).collect();
        assert!(!entries.is_empty(), "a cycle that is reached is entered somewhere");
        let mut machine = StateMachine::build(module, &members, &entries);
        machine.place_variables();
        machine.reroute_cut_loops();
        machine.spill_values()?;
        machine.size_frames(config.reserves)?;
        machine.finish();
    }
    Ok(())
}

/// The functions that may be called from outside their own cycle.
fn entered_functions(module: &Module, graph: &CallGraph) -> EntitySet<FuncId> {
    let mut entered = EntitySet::new();
    for (caller, function) in module.live_functions() {
        let is_outside = |callee: &FuncId| graph.components.number(*callee) != graph.components.number(caller);
        entered.extend(graph.callees[caller].iter().copied().filter(is_outside));
        entered.extend(function.is_root().then_some(caller));
    }
    // In host IR each address is a number by now.
    if !module.has_flat_pointers {
        entered.extend(module.addressed_functions());
    }
    entered
}
