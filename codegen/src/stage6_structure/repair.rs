//! SSA repair, by demotion to memory and by rematerialisation.
//!
//! A guard adds a path that skips a definition. No run takes that path and then reaches a use, but the definition no
//! longer dominates the use. So the value goes through a variable, which a driver turns back into phis:
//!
//! ```text
//! if (goal == a) { x = f(); }    =>    if (goal == a) { x = f(); spill = x; }
//! if (goal == b) { g(x); }             if (goal == b) { g(spill); }
//! ```

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

use super::editor::Editor;

/// One argument of one instruction.
#[derive(Clone, Copy)]
struct Use {
    user: InstId,
    position: usize,
}

struct Repair<'a, 'm> {
    editor: &'a mut Editor<'m>,
    dominators: Dominators,
    /// Parameters and variables are in no block, and are available everywhere.
    defined_in: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// The variable of each value that needs one.
    spills: FxHashMap<InstId, Value>,
    /// What stands for a value in the block that is being mended.
    reloaded: FxHashMap<InstId, Value>,
}

pub fn restore_dominance(editor: &mut Editor) {
    let body = &editor.body;
    let (dominators, order) = (Dominators::new(body, &Cfg::new(body)), body.order.clone());
    let mut defined_in = SecondaryMap::with_capacity(body.insts.len());
    // A phi's argument is used at the end of the block that it comes from.
    let mut phi_uses = SecondaryMap::<BlockId, Vec<Use>>::new();
    for &block in &order {
        for &id in &body.blocks[block].insts {
            defined_in[id] = block.into();
            if let Op::Phi(sources) = &body[id].op {
                for (position, &source) in sources.iter().enumerate() {
                    phi_uses[source].push(Use { user: id, position });
                }
            }
        }
    }
    let mut repair =
        Repair { editor, dominators, defined_in, spills: FxHashMap::default(), reloaded: FxHashMap::default() };
    for &block in &order {
        repair.mend_uses(block, &phi_uses[block]);
    }
    if !repair.spills.is_empty() {
        for &block in &order {
            repair.store_spills(block);
        }
    }
}

impl Repair<'_, '_> {
    /// Fills the block again, so that whatever an instruction needs is appended just ahead of it.
    fn mend_uses(&mut self, block: BlockId, phi_uses: &[Use]) {
        self.reloaded.clear();
        for id in std::mem::take(&mut self.editor.body.blocks[block].insts) {
            let inst = &self.editor.body[id];
            let own_uses = if matches!(inst.op, Op::Phi(_)) { 0 } else { inst.args.len() };
            let own_uses = (0..own_uses).map(|position| Use { user: id, position });
            let later_uses = if inst.op.is_terminator() { phi_uses } else { &[] };
            for Use { user, position } in own_uses.chain(later_uses.iter().copied()) {
                self.editor.body[user].args[position] = self.available(block, self.editor.body[user].args[position]);
            }
            self.editor.body.blocks[block].insts.push(id);
        }
    }

    /// The value, or what stands for it at the end of `block` so far.
    fn available(&mut self, block: BlockId, value: Value) -> Value {
        let Some(id) = value.as_inst() else { return value };
        if self.defined_in[id].expand().is_none_or(|definer| self.dominators.dominates(definer, block)) {
            return value;
        }
        if let Some(&known) = self.reloaded.get(&id) {
            return known;
        }
        let mut inst = self.editor.body[id].clone();
        let is_handle = self.editor.module.types.as_opaque(inst.ty).is_some();
        // No variable may hold a logical pointer or a handle, so those are computed again.
        let stand_in = match inst.op {
            Op::Chain { .. } | Op::Load { .. } | Op::Native(_) if is_handle || matches!(inst.op, Op::Chain { .. }) => {
                for arg in &mut inst.args {
                    *arg = self.available(block, *arg);
                }
                let copy = self.editor.body.insts.push(inst);
                self.editor.append(block, copy)
            }
            _ => {
                let variable = *self.spills.entry(id).or_insert_with(|| self.editor.new_variable(inst.ty));
                self.editor.load(block, variable)
            }
        };
        self.reloaded.insert(id, stand_in);
        stand_in
    }

    /// Stores each spilled value right after its definition, or for a phi after the last phi.
    fn store_spills(&mut self, block: BlockId) {
        let mut waiting = Vec::new();
        for id in std::mem::take(&mut self.editor.body.blocks[block].insts) {
            if !matches!(self.editor.body[id].op, Op::Phi(_)) {
                self.editor.body.blocks[block].insts.append(&mut waiting);
            }
            self.editor.body.blocks[block].insts.push(id);
            if let Some(&variable) = self.spills.get(&id) {
                waiting.push(self.editor.create_store(variable, id.into()));
            }
        }
        debug_assert!(waiting.is_empty(), "a terminator has no value");
    }
}
