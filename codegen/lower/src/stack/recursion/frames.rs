//! Gives each call its own copy of what must outlast the calls that it makes: one array for each, indexed by depth.
//!
//! A state is entered from the switch. So a value is live across a call exactly if its definition no longer dominates
//! a use, and no liveness analysis is needed. It is stored once where it is defined, and loaded where it is missed:
//!
//! ```text
//! x = f(); CALL; g(x);      =>      x = f(); xs[depth] = x; CALL; g(xs[depth]);
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::spill::spill;
use spv_infer_ir::edit::ssa::{broken_uses, recompute};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::Reserves;

use super::arrays::{element, element_type, new_array};
use super::machine::StateMachine;
use crate::panics::traps::CAUSE;

/// Unless the user chooses, a cycle gets as many frames as fit in this many bytes, within `DEFAULT_DEPTHS`.
const DEFAULT_BYTES: u64 = 32 << 10;
const DEFAULT_DEPTHS: std::ops::RangeInclusive<u64> = 64..=1024;

/// How many casts and constant offsets in a row are computed again, and not stored.
const MOST_RECOMPUTED: usize = 4;

impl StateMachine<'_> {
    /// Moves the functions' allocas to the machine's entry, each as an array if a call may find it in use.
    pub fn place_variables(&mut self) {
        self.b.settle();
        let in_use = self.variables_used_before_calls();
        let mut variables = Vec::new();
        for block in self.b.body.order.clone().into_iter().skip(1) {
            let Body { blocks, insts, .. } = &mut self.b.body;
            variables.extend(blocks[block].insts.extract_if(.., |id| is_variable(&insts[*id])));
        }
        let first_new = self.b.body.insts.next_key();
        let mut replacements = FxHashMap::default();
        for id in variables {
            let Inst { op: Op::Alloca { ty, align }, ty: pointer, origin, .. } = self.b.body[id] else { continue };
            self.b.origin = origin;
            let address = if in_use.contains(id) && self.b.types.size(ty) > 0 {
                let array = new_array(&mut self.b, ty, align);
                self.arrays.extend(array.as_inst());
                // The dispatch dominates every state, and has the depth.
                let home = self.home(id).unwrap_or(self.dispatch);
                self.b.before_terminator(home, |b| element(b, array, self.depth))
            } else {
                self.b.alloca_as(pointer, ty, align)
            };
            replacements.insert(id.into(), address);
        }
        self.b.replace_uses(&replacements, first_new);
    }

    /// The variables that may be used ahead of a recursive call. Any other, such as the scratch space of a sort's base
    /// case, is in use at one depth at a time.
    fn variables_used_before_calls(&self) -> EntitySet<InstId> {
        let body = &self.b.body;
        let cfg = Cfg::new(&self.b.body);
        let predecessors = |block: BlockId| cfg.predecessors[block].iter().copied();
        let lead_to_call = reachable(self.calling_blocks.clone(), |block| block != self.dispatch, predecessors);
        let code = lead_to_call.iter().flat_map(|&block| &body.blocks[block].insts).map(|&id| &body[id]);
        let operands =
            code.filter(|inst| !is_address(inst)).flat_map(|inst| &inst.args).filter_map(|arg| arg.as_inst());
        let base_of = |id: InstId| if is_address(&body[id]) { body[id].pointer().as_inst() } else { None };
        entity_set(reachable(operands, |_| true, base_of))
    }

    pub fn spill_values(&mut self) -> Result<()> {
        let b = &mut self.b;
        b.settle();
        let dominators = Dominators::new(&b.body, &Cfg::new(&b.body));
        // A built-in such as `printf` must still see that its argument is a constant's address.
        let types = &b.module.types;
        let is_cheap = |inst: &Inst| {
            matches!((&inst.op, inst.args.len()), (Op::Cast(_) | Op::Offset(_), 1)) && types.is_pointer(inst.ty)
        };
        recompute(&mut b.body, &dominators, MOST_RECOMPUTED, is_cheap);

        let mut variables = FxHashMap::<InstId, (Value, Option<Value>)>::default();
        let broken = broken_uses(&b.body, &dominators);
        for value in broken.iter().map(|it| it.value) {
            let home = self.home(value);
            let b = &mut self.b;
            let ty = b.body[value].ty;
            let array = new_array(b, ty, b.types.align(ty) as u32);
            self.arrays.extend(array.as_inst());
            // A large cycle computes each address once, which spares it a tenth of its instructions.
            let address = home.map(|home| b.before_terminator(home, |b| element(b, array, self.depth)));
            variables.insert(value, (array, address));
        }
        let slot_of = |b: &mut Builder, value: InstId| match variables[&value] {
            (_, Some(address)) => address,
            (array, None) => element(b, array, self.depth),
        };
        let store = |b: &mut Builder, value: InstId| {
            let slot = slot_of(b, value);
            b.store_aligned(slot, value.into());
        };
        spill(&mut self.b, &dominators, broken, store, |b, value| {
            let slot = slot_of(b, value);
            b.load_aligned(b.body[value].ty, slot)
        })
    }

    /// Gives the arrays their length, and makes the calls check it.
    pub fn size_frames(&mut self, reserves: Reserves) -> Result<()> {
        let sizes = self.arrays.iter().map(|&array| self.b.types.size(element_type(&self.b, array.into())));
        let frame_bytes: u64 = sizes.sum();
        let fitting = (DEFAULT_BYTES / frame_bytes).clamp(*DEFAULT_DEPTHS.start(), *DEFAULT_DEPTHS.end());
        let depth = reserves.recursion_depth.map_or(fitting, u64::from);
        limits::within(frame_bytes.saturating_mul(depth), limits::STACK_BYTES, "the size of a recursion's frames")
            .map_err(|error| error.in_function(&self.b, self.b.function).help("give a lower --recursion-depth"))?;
        for array in self.arrays.clone() {
            let element = element_type(&self.b, array.into());
            let all = self.b.types.array(element, depth);
            *self.b.body[array].op.types_mut()[0] = all;
        }
        let limit = self.b.u32(depth as u32);
        for &check in &self.depth_checks {
            self.b.body[check].args[1] = limit;
        }
        let cause = format!("its recursion went deeper than {depth} calls, and --recursion-depth allows more");
        self.b.functions[self.trap].metadata = vec![(CAUSE, Metadata::Text(cause.into()))];
        if !reserves.has_private_frames {
            for &id in self.arrays.iter().chain(&self.depth_checks) {
                self.b.body[id].flags = Flags::FRAMES;
            }
        }
        Ok(())
    }
}

fn is_variable(inst: &Inst) -> bool {
    matches!(inst.op, Op::Alloca { .. }) && inst.args.is_empty()
}

/// Whether it only computes an address from its first argument.
fn is_address(inst: &Inst) -> bool {
    matches!(inst.op, Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast))
}
