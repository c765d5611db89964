//! The switches that select a state. A small cycle has one, and a large cycle selects a function first:
//!
//! ```text
//! switch (state >> 16) {
//! case PARSE: switch (state) { case PARSE << 16: ...  case PARSE << 16 | 1: ... }
//! ```
//!
//! Each function's blocks then nest in one case, so structuring puts only its own guards on a path through it. No
//! switch then nears SPIR-V's limit on cases either.

use spv_infer_ir::*;

/// A cycle that makes more recursive calls than this is large.
const MOST_CALLS: usize = 128;
/// The bits of a state that count within its function. A switch cannot have so many cases.
const LOCAL_BITS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateSwitch {
    pub block: BlockId,
    /// The number of its first case.
    first: u32,
}

impl StateSwitch {
    /// Ends the current block, and gives the switch for each of `members`, which are in order.
    pub fn for_members(b: &mut Builder, state: Value, members: &[FuncId], bodies: &[Body]) -> Vec<Self> {
        let callees = bodies.iter().flat_map(Body::code).filter_map(|(_, inst)| inst.callee());
        let calls = callees.filter(|callee| members.binary_search(callee).is_ok()).count();
        if calls <= MOST_CALLS || members.len() == 1 {
            return vec![Self::emit(b, state, 0); members.len()];
        }
        let function = b.binary_imm(BinOp::LShr, state, LOCAL_BITS.into());
        let outer = Self::emit(b, function, 0);
        let inner = |position| {
            b.block = b.new_block();
            outer.add_case(b, b.block);
            Self::emit(b, state, position << LOCAL_BITS)
        };
        (0..members.len() as u32).map(inner).collect()
    }

    fn emit(b: &mut Builder, selector: Value, first: u32) -> Self {
        b.emit(Op::Switch(Default::default()), TypeId::VOID, &[selector]);
        Self { block: b.block, first }
    }

    /// Gives the number that selects `target`.
    pub fn add_case(self, b: &mut Builder, target: BlockId) -> Value {
        let switch = b.body.terminator(self.block);
        let Op::Switch(targets) = &mut b.body[switch].op else { unreachable!("the block ends in a switch") };
        let position = targets.len();
        targets.push(target);
        let number = b.u32(self.first + position as u32);
        // The first target is the default, and has no case.
        if position > 0 {
            b.body[switch].args.push(number);
        }
        number
    }
}
