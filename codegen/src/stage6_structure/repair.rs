//! Mends each use that its definition still precedes at run time, but no longer dominates.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

use super::Editor;

struct Repair<'a, 'm> {
    editor: &'a mut Editor<'m>,
    dominators: Dominators,
    homes: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// The variable that carries each value that needs one.
    carriers: FxHashMap<InstId, Value>,
    /// What stands for a value in the block that is being mended.
    local: FxHashMap<InstId, Value>,
}

pub fn restore_dominance(editor: &mut Editor) {
    let cfg = Cfg::new(&editor.body);
    let (dominators, order) = (Dominators::new(&editor.body, &cfg), editor.body.order.clone());
    let mut homes = SecondaryMap::with_capacity(editor.body.insts.len());
    for &block in &order {
        editor.body.blocks[block].insts.iter().for_each(|&id| homes[id] = block.into());
    }
    // A phi's operand is used at the end of the block that it comes from.
    let mut outgoing = SecondaryMap::<BlockId, Vec<(InstId, usize)>>::new();
    for (id, inst) in editor.body.code() {
        if let Op::Phi(from) = &inst.op {
            from.iter().enumerate().for_each(|(index, &from)| outgoing[from].push((id, index)));
        }
    }
    let mut repair = Repair { editor, dominators, homes, carriers: FxHashMap::default(), local: FxHashMap::default() };
    for &block in &order {
        repair.local.clear();
        for id in std::mem::take(&mut repair.editor.body.blocks[block].insts) {
            let inst = &repair.editor.body[id];
            let own = if matches!(inst.op, Op::Phi(_)) { 0 } else { inst.args.len() };
            let later = if inst.op.is_terminator() { &outgoing[block][..] } else { &[] };
            for (user, index) in (0..own).map(|index| (id, index)).chain(later.iter().copied()) {
                repair.editor.body[user].args[index] = repair.available(block, repair.editor.body[user].args[index]);
            }
            repair.editor.body.blocks[block].insts.push(id);
        }
    }
    let Repair { editor, carriers, .. } = repair;
    for &block in order.iter().filter(|_| !carriers.is_empty()) {
        let mut stores = Vec::new();
        for id in std::mem::take(&mut editor.body.blocks[block].insts) {
            if !matches!(editor.body[id].op, Op::Phi(_)) {
                editor.body.blocks[block].insts.append(&mut stores);
            }
            editor.body.blocks[block].insts.push(id);
            stores.extend(carriers.get(&id).map(|&variable| editor.store(variable, id.into())));
        }
    }
}

impl Repair<'_, '_> {
    /// The value, or what stands for it at the end of `block` so far.
    fn available(&mut self, block: BlockId, value: Value) -> Value {
        let is_lost =
            |id: &InstId| self.homes[*id].expand().is_some_and(|home| !self.dominators.dominates(home, block));
        let Some(id) = value.as_inst().filter(is_lost) else { return value };
        if let Some(&known) = self.local.get(&id) {
            return known;
        }
        let mut inst = self.editor.body[id].clone();
        // No variable may hold a logical pointer or a handle, so those are computed again.
        let copy = if matches!(inst.op, Op::Chain { .. })
            || matches!(inst.op, Op::Load { .. } | Op::Native(_))
                && self.editor.module.types.as_opaque(inst.ty).is_some()
        {
            inst.args.iter_mut().for_each(|arg| *arg = self.available(block, *arg));
            self.editor.body.insts.push(inst)
        } else {
            let variable = *self.carriers.entry(id).or_insert_with(|| self.editor.variable(inst.ty));
            self.editor.load(variable)
        };
        self.local.insert(id, copy.into());
        self.editor.put(block, copy)
    }
}
