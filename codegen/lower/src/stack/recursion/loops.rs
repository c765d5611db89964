//! Keeps the machine's graph reducible, since OpenCL leaves irreducible control flow to each implementation.
//!
//! A call in a loop returns into the middle of that loop, which gives the loop a second entry. So its back edges go
//! through the switch instead, to a state of their own, and what is left of it is no cycle:
//!
//! ```text
//! for (i = 0; i < n; i++)          case AGAIN: if (!(i < n)) ...; if (kids[i]) { CALL; }
//!     if (kids[i])           =>    case AFTER: i++; state = AGAIN; continue;
//!         visit(kids[i]);
//! ```

use std::collections::{BTreeMap, BTreeSet};

use spv_infer_ir::edit::edges::retarget;
use spv_infer_ir::*;

use super::machine::StateMachine;
use super::switches::StateSwitch;

impl StateMachine<'_> {
    pub fn reroute_cut_loops(&mut self) {
        self.b.settle();
        let dominators = Dominators::new(&self.b.body, &Cfg::new(&self.b.body));
        let mut latches = BTreeMap::<(BlockId, StateSwitch), BTreeSet<BlockId>>::new();
        for &(latch, header, switch) in &self.back_edges {
            latches.entry((header, switch)).or_default().insert(latch);
        }
        for ((header, switch), latches) in latches {
            if !latches.iter().all(|&latch| dominators.dominates(header, latch)) {
                self.reroute(header, &latches, switch);
            }
        }
    }

    fn reroute(&mut self, header: BlockId, latches: &BTreeSet<BlockId>, switch: StateSwitch) {
        let (again, state) = self.new_state(switch);
        let mut detours = BTreeMap::new();
        for &latch in latches {
            let detour = self.b.new_block();
            retarget(&mut self.b.body, latch, header, detour);
            detours.insert(latch, detour);
        }
        // Each phi's next value crosses the switch in a variable. The entries of the old edges go with those edges.
        for phi in self.b.body.phis(header).collect::<Vec<_>>() {
            let Inst { op: Op::Phi(sources), ty, args, .. } = self.b.body[phi].clone() else { continue };
            let variable = self.b.alloca(ty);
            for (source, value) in sources.iter().zip(args) {
                if let Some(&detour) = detours.get(source) {
                    self.b.block = detour;
                    self.b.store_aligned(variable, value);
                }
            }
            self.b.block = again;
            let next = self.b.load_aligned(ty, variable);
            self.b.body.add_incoming(phi.into(), again, next);
        }
        for detour in detours.into_values() {
            self.b.block = detour;
            self.go_to(state, self.depth);
        }
        self.b.block = again;
        self.b.jump(header);
    }
}
