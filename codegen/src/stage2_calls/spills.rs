//! Restores SSA form after new edges have let control reach a use without passing its definition.
//!
//! Such a value is stored once where it is defined, and loaded in each block that misses it:
//!
//! ```text
//! x = f(); ...; g(x);      =>      x = f(); *slot = x; ...; g(*slot);
//! ```

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

/// How many casts and constant offsets in a row are computed again, and not stored.
const MOST_RECOMPUTED: u32 = 4;

/// Where the values are kept.
pub trait Memory {
    fn new_variable(&mut self, b: &mut Builder, ty: TypeId) -> Value;
    /// The place in a variable that the current block uses.
    fn address(&self, b: &mut Builder, variable: Value) -> Value;
}

/// A plain variable for each value.
pub struct Variables;

impl Memory for Variables {
    fn new_variable(&mut self, b: &mut Builder, ty: TypeId) -> Value {
        b.alloca(ty)
    }

    fn address(&self, _: &mut Builder, variable: Value) -> Value {
        variable
    }
}

struct Spiller<'a> {
    memory: &'a mut dyn Memory,
    dominators: Dominators,
    defined_in: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// The variable of each value that needs one.
    variables: FxHashMap<InstId, Value>,
    /// The operand that each cast or constant offset of a pointer had before any use was mended.
    bases: FxHashMap<InstId, Value>,
    /// What stands for a value in the block that is being mended.
    reloaded: FxHashMap<InstId, Value>,
}

pub fn repair(b: &mut Builder, memory: &mut dyn Memory) {
    b.settle();
    let (body, order) = (&b.body, b.body.order.clone());
    let mut defined_in = SecondaryMap::with_capacity(body.insts.len());
    // A phi's argument is used at the end of the block that it comes from.
    let mut phi_uses = SecondaryMap::<BlockId, Vec<(InstId, usize)>>::new();
    let mut bases = FxHashMap::default();
    for &block in &order {
        for &id in &body.blocks[block].insts {
            defined_in[id] = block.into();
            if let (Op::Cast(_) | Op::Offset(_), &[base]) = (&body[id].op, &body[id].args[..])
                && b.types.is_pointer(body[id].ty)
            {
                bases.insert(id, base);
            }
            if let Op::Phi(sources) = &body[id].op {
                for (position, &source) in sources.iter().enumerate() {
                    phi_uses[source].push((id, position));
                }
            }
        }
    }
    let dominators = Dominators::new(body, &Cfg::new(body));
    let (variables, reloaded) = Default::default();
    let mut spiller = Spiller { memory, dominators, defined_in, variables, bases, reloaded };
    for &block in &order {
        spiller.reload_in(b, block, &phi_uses[block]);
    }
    for &block in &order {
        spiller.store_in(b, block);
    }
}

impl Spiller<'_> {
    /// Fills the block again, so that whatever an instruction needs is appended just ahead of it.
    fn reload_in(&mut self, b: &mut Builder, block: BlockId, phi_uses: &[(InstId, usize)]) {
        self.reloaded = FxHashMap::default();
        b.block = block;
        for id in std::mem::take(&mut b.body.blocks[block].insts) {
            let inst = &b.body[id];
            let own_uses = if matches!(inst.op, Op::Phi(_)) { 0 } else { inst.args.len() };
            let later_uses = if inst.op.is_terminator() { phi_uses } else { &[] };
            for (user, position) in (0..own_uses).map(|position| (id, position)).chain(later_uses.iter().copied()) {
                let value = b.body[user].args[position];
                b.body[user].args[position] = self.available(b, value, MOST_RECOMPUTED);
            }
            b.body.blocks[block].insts.push(id);
        }
    }

    /// The value, or what stands for it at the end of the current block so far.
    fn available(&mut self, b: &mut Builder, value: Value, may_recompute: u32) -> Value {
        let Some(id) = value.as_inst() else { return value };
        if self.defined_in[id].expand().is_none_or(|definer| self.dominators.dominates(definer, b.block)) {
            return value;
        }
        if let Some(&known) = self.reloaded.get(&id) {
            return known;
        }
        let Inst { ty, origin, .. } = b.body[id];
        b.origin = origin;
        // A built-in such as `printf` must still see that its argument is a constant's address.
        let stand_in = if let Some(&base) = self.bases.get(&id)
            && may_recompute > 0
        {
            let base = self.available(b, base, may_recompute - 1);
            b.emit_like(id, ty, &[base])
        } else {
            let variable = *self.variables.entry(id).or_insert_with(|| self.memory.new_variable(b, ty));
            let slot = self.memory.address(b, variable);
            b.load(ty, slot, b.types.align(ty) as u32)
        };
        self.reloaded.insert(id, stand_in);
        stand_in
    }

    /// Stores each spilled value right after its definition, or for a phi after the last phi.
    fn store_in(&self, b: &mut Builder, block: BlockId) {
        b.block = block;
        let mut waiting: Vec<InstId> = Vec::new();
        for id in std::mem::take(&mut b.body.blocks[block].insts) {
            if !matches!(b.body[id].op, Op::Phi(_)) {
                for spilled in waiting.drain(..) {
                    let slot = self.memory.address(b, self.variables[&spilled]);
                    b.store(slot, spilled.into(), b.types.align(b.body[spilled].ty) as u32);
                }
            }
            b.body.blocks[block].insts.push(id);
            waiting.extend(self.variables.contains_key(&id).then_some(id));
        }
        debug_assert!(waiting.is_empty(), "a terminator has no value");
    }
}
