//! The typing rules of vectors of pointers, in a report.
//!
//! An optimiser packs unrelated pointers into one vector, to move or to test them together. So each lane is followed
//! by itself, from where it was loaded or inserted to where it is stored or extracted.

use spv_infer_ir::*;

use super::Generator;
use crate::pointees::constraints::{Node, Priority, Rule, Subject};

/// A lane is followed through so many instructions.
const LONGEST_CHAIN: usize = 32;

impl Generator<'_> {
    /// Applies the rule of an instruction that builds, moves or takes apart a vector of pointers. Tells whether it is one.
    pub(super) fn lanes(&mut self, body: &Body, id: InstId) -> bool {
        let module = self.module;
        let inst = &body[id];
        let count = |value: Value| {
            let ty = module.type_of(body, value);
            (module.types.is_vector(ty) && module.types.has_pointers(ty)).then(|| module.types.lanes(ty))
        };
        match (&inst.op, &inst.args[..]) {
            (Op::Insert(_) | Op::Shuffle(_), &[vector, _]) => return count(vector).is_some(),
            (Op::Load { .. }, _) if let Some(count) = count(id.into()) => {
                for index in 0..count {
                    self.lane_in_memory(body, inst, index);
                }
            }
            (Op::Store { .. }, &[_, vector]) if let Some(count) = count(vector) => {
                for index in 0..count {
                    let from = self.lane(body, vector, index);
                    let to = self.lane_in_memory(body, inst, index);
                    self.flow(from, to);
                }
            }
            (Op::Extract(path), &[vector]) if count(vector).is_some() => {
                let from = self.lane(body, vector, path[0]);
                self.flow(from, self.constraints.node_of(id));
            }
            _ => return false,
        }
        true
    }

    /// What one lane of a vector points to, if that can be told.
    fn lane(&mut self, body: &Body, mut vector: Value, mut index: u32) -> Option<Node> {
        for _ in 0..LONGEST_CHAIN {
            let inst = body.definition(vector)?;
            match &inst.op {
                Op::Load { .. } => return self.lane_in_memory(body, inst, index),
                Op::Insert(path) if path[0] == index => return self.operand(inst.args[1]),
                Op::Insert(_) => vector = inst.args[0],
                Op::Shuffle(mask) => {
                    let count = self.module.types.lanes(self.module.type_of(body, inst.args[0]));
                    let source = mask[index as usize];
                    vector = *inst.args.get((source / count) as usize)?;
                    index = source % count;
                }
                _ => break,
            }
        }
        None
    }

    /// What the pointer that one lane of an access moves points to.
    fn lane_in_memory(&mut self, body: &Body, access: &Inst, index: u32) -> Option<Node> {
        let start = self.operand(access.pointer())?;
        let lane = self.module.types.member(accessed_type(self.module, body, access), index.into());
        let pointer = self.unbound(Subject::Address);
        let held = self.spelled(lane.ty);
        self.constrain(Priority::Normal, Rule::Access { pointer, held });
        let offset = lane.offset as i64;
        self.constrain(Priority::Normal, Rule::Member { holder: start, offset, member: pointer, name: None });
        Some(self.contents(held))
    }
}
