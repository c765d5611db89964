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
use spv_infer_core::ir::*;
use spv_infer_core::{Result, limits};

use super::machine::Machine;
use crate::stage2_calls::spills;

/// Unless the user chooses, a cycle gets as many frames as fit in this many bytes, within `DEFAULT_DEPTHS`.
const DEFAULT_BYTES: u64 = 32 << 10;
const DEFAULT_DEPTHS: std::ops::RangeInclusive<u64> = 64..=1024;

/// The arrays of one machine, as the place for the values that a call would lose.
struct Frames<'a> {
    arrays: &'a mut Vec<InstId>,
    depth: Value,
}

impl spills::Memory for Frames<'_> {
    fn new_variable(&mut self, b: &mut Builder, ty: TypeId) -> Value {
        let array = new_array(b, ty, b.types.align(ty) as u32);
        self.arrays.extend(array.as_inst());
        array
    }

    fn address(&self, b: &mut Builder, array: Value) -> Value {
        element(b, array, self.depth)
    }
}

/// An array with an element of type `ty` for each depth. Until `size_frames`, it has only one.
pub fn new_array(b: &mut Builder, mut ty: TypeId, align: u32) -> Value {
    let size = b.types.size(ty).next_multiple_of(align.into());
    if let Type::Array(TypeId::I8, _) = b.types[ty] {
        ty = b.types.array(TypeId::I8, size);
    } else if size != b.types.size(ty) {
        let layout = Layout { size, ..b.types.layout(ty) };
        let members = vec![Member { ty, offset: 0 }];
        ty = b.types.structure(StructType { name: None, members, layout, block: false });
    }
    let pointer = b.types.ptr(Space::FUNCTION);
    b.alloca_as(pointer, ty, align)
}

fn element_type(b: &Builder, array: Value) -> TypeId {
    let Some(&Inst { op: Op::Alloca { ty, .. }, .. }) = b.body.definition(array) else {
        unreachable!("an array is a variable")
    };
    ty
}

pub fn element(b: &mut Builder, array: Value, depth: Value) -> Value {
    let stride = b.types.size(element_type(b, array)) as i64;
    b.with_flags(Flags::IN_BOUNDS, |b| b.offset(array, 0, &[(depth, stride)]))
}

impl Machine<'_> {
    /// Moves the functions' allocas to the machine's entry, each as an array if a call may find it in use.
    pub fn place_variables(&mut self) {
        self.b.settle();
        let in_use = self.variables_used_before_calls();
        let mut variables = Vec::new();
        for block in self.b.body.order.clone().into_iter().skip(1) {
            let Body { blocks, insts, .. } = &mut self.b.body;
            variables.extend(blocks[block].insts.extract_if(.., |id| is_variable(&insts[*id])));
        }
        let (first_new, mut replacements) = (self.b.body.insts.next_key(), FxHashMap::default());
        // The dispatch dominates every state, and has the depth.
        self.b.block = self.dispatch;
        let switch = self.b.body.blocks[self.dispatch].insts.pop();
        for id in variables {
            let Inst { op: Op::Alloca { ty, align }, ty: pointer, origin, .. } = self.b.body[id] else { continue };
            self.b.origin = origin;
            let address = if in_use.contains(id) && self.b.types.size(ty) > 0 {
                let array = new_array(&mut self.b, ty, align);
                self.arrays.extend(array.as_inst());
                element(&mut self.b, array, self.depth)
            } else {
                self.b.alloca_as(pointer, ty, align)
            };
            replacements.insert(id.into(), address);
        }
        self.b.body.blocks[self.dispatch].insts.extend(switch);
        self.b.replace_uses(&replacements, first_new);
    }

    /// The variables that may be used ahead of a recursive call. Any other, such as the scratch space of a sort's base
    /// case, is in use at one depth at a time.
    fn variables_used_before_calls(&self) -> EntitySet<InstId> {
        let (body, cfg) = (&self.b.body, Cfg::new(&self.b.body));
        let (mut leads_to_call, mut pending) = (EntitySet::new(), self.calling_blocks.clone());
        while let Some(block) = pending.pop() {
            if block != self.dispatch && leads_to_call.insert(block) {
                pending.extend(&cfg.predecessors[block]);
            }
        }
        let mut pending: Vec<InstId> = Vec::new();
        for block in leads_to_call.iter() {
            for inst in body.blocks[block].insts.iter().map(|&id| &body[id]).filter(|inst| !is_address(inst)) {
                pending.extend(inst.args.iter().filter_map(|arg| arg.as_inst()));
            }
        }
        let mut used = EntitySet::new();
        while let Some(id) = pending.pop() {
            if used.insert(id) && is_address(&body[id]) {
                pending.extend(body[id].pointer().as_inst());
            }
        }
        used
    }

    pub fn spill_values(&mut self) {
        let mut frames = Frames { arrays: &mut self.arrays, depth: self.depth };
        spills::repair(&mut self.b, &mut frames);
    }

    /// Gives the arrays their length, and makes the calls check it.
    pub fn size_frames(&mut self, chosen_depth: Option<u32>) -> Result<()> {
        let sizes = self.arrays.iter().map(|&array| self.b.types.size(element_type(&self.b, array.into())));
        let frame_bytes: u64 = sizes.sum();
        let fitting = (DEFAULT_BYTES / frame_bytes).clamp(*DEFAULT_DEPTHS.start(), *DEFAULT_DEPTHS.end());
        let depth = chosen_depth.map_or(fitting, u64::from);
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
