//! The builder's choices and loops, which make the blocks and the phis that SSA form needs.
//!
//! ```text
//! b.if_else(is_negative, |b, taken| vec![if taken { b.binary(Sub, zero, x) } else { x }])     // `|x|`, as a phi
//! ```

use crate::{BinOp, BlockId, Builder, IntPredicate, TypeId, Value};

impl Builder<'_> {
    /// Builds one arm in each of `blocks`, and continues after them with the values that they give, merged.
    pub fn join_arms<E>(
        &mut self,
        blocks: &[BlockId],
        mut arm: impl FnMut(&mut Self, usize) -> Result<Vec<Value>, E>,
    ) -> Result<Vec<Value>, E> {
        let after = self.new_block();
        let mut ends = Vec::new();
        for (index, &block) in blocks.iter().enumerate() {
            self.block = block;
            let values = arm(self, index)?;
            ends.push((self.block, values));
            self.jump(after);
        }
        self.block = after;
        let (_, first_values) = ends.first().expect("there is an arm");
        debug_assert!(ends.iter().all(|(_, values)| values.len() == first_values.len()));
        let mut merged = Vec::new();
        for (position, &first) in first_values.iter().enumerate() {
            let incoming: Vec<_> = ends.iter().map(|(from, values)| (*from, values[position])).collect();
            merged.push(self.phi(self.ty(first), &incoming));
        }
        Ok(merged)
    }

    /// The same for arms that each give one value of type `ty`, or none that counts if `ty` is void.
    pub fn join_results<E>(
        &mut self,
        blocks: &[BlockId],
        ty: TypeId,
        mut arm: impl FnMut(&mut Self, usize) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let kept = |value| Vec::from_iter((ty != TypeId::VOID).then_some(value));
        let merged = self.join_arms(blocks, |b, index| arm(b, index).map(kept))?;
        Ok(merged.first().copied().unwrap_or_else(|| self.undef(ty)))
    }

    /// `arm` is called with `true` and then with `false`. Both calls give as many values.
    pub fn if_else(&mut self, condition: Value, mut arm: impl FnMut(&mut Self, bool) -> Vec<Value>) -> Vec<Value> {
        let blocks = [self.new_block(), self.new_block()];
        self.branch(condition, blocks[0], blocks[1]);
        let Ok(values) = self.join_arms::<std::convert::Infallible>(&blocks, |b, index| Ok(arm(b, index == 0)));
        values
    }

    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let taken = self.new_block();
        let after = self.new_block();
        self.branch(condition, taken, after);
        self.block = taken;
        then(self);
        self.jump(after);
        self.block = after;
    }

    /// A loop that runs at least once. `step` takes the state, and gives whether to go round again and the next
    /// state. The result is the last state.
    pub fn do_while(
        &mut self,
        initial: &[Value],
        step: impl FnOnce(&mut Self, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        let before = self.block;
        let header = self.new_block();
        let after = self.new_block();
        self.jump(header);
        self.block = header;
        let state: Vec<Value> = initial.iter().map(|&value| self.phi(self.ty(value), &[(before, value)])).collect();
        let (again, next) = step(self, &state);
        debug_assert_eq!(state.len(), next.len());
        for (&phi, &value) in state.iter().zip(&next) {
            self.body.add_incoming(phi, self.block, value);
        }
        self.branch(again, header, after);
        self.block = after;
        next
    }

    /// Runs `each` for `start`, `start + step` and so on while that is below `end`, unsigned.
    pub fn for_range(&mut self, start: Value, end: Value, step: Value, each: impl FnOnce(&mut Self, Value)) {
        let before = self.block;
        let header = self.new_block();
        let inside = self.new_block();
        let after = self.new_block();
        self.jump(header);
        self.block = header;
        let index = self.phi(self.ty(start), &[(before, start)]);
        let more = self.icmp(IntPredicate::Ult, index, end);
        self.branch(more, inside, after);
        self.block = inside;
        each(self, index);
        let next = self.binary(BinOp::Add, index, step);
        self.body.add_incoming(index, self.block, next);
        self.jump(header);
        self.block = after;
    }
}
