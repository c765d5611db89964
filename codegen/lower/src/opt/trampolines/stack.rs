//! One array of words: the values that are being passed, and then a frame for each shared function.
//!
//! Nothing is recursive, so each frame has a fixed place, above those of all its callers.

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::spill::spill;
use spv_infer_ir::edit::ssa::{broken_uses, recompute_pointers};
use spv_infer_ir::*;

use crate::opt::words::{self, from_words, to_words};

/// A driver keeps an array in memory only if it is this long, and has an index that is not constant.
const FEWEST_WORDS: u64 = 65;
/// The words that such an index chooses between.
const DECOYS: u64 = 2;

pub struct Stack {
    array: InstId,
    /// The first word that has no use yet.
    end: u64,
}

/// The part of the trampoline that came from one function.
pub struct Part {
    pub blocks: Vec<BlockId>,
    /// The positions of the parts that it calls, which are after its own.
    pub callees: Vec<usize>,
}

impl Stack {
    /// Its type is set last.
    pub fn new(b: &mut Builder) -> Self {
        let array = b.alloca_as(TypeId::VOID, TypeId::VOID, 4).as_inst().expect("it is an instruction");
        Self { array, end: DECOYS }
    }

    /// Makes a store whose index depends on `unknown`.
    pub fn keep_in_memory(&self, b: &mut Builder, unknown: Value) {
        let index = b.binary_imm(BinOp::URem, unknown, DECOYS as i64);
        let address = self.word(b, index);
        b.store_aligned(address, unknown);
    }

    /// The next state must take these before it passes any others.
    pub fn pass(&mut self, b: &mut Builder, values: &[Value]) {
        self.end = self.end.max(self.store(b, DECOYS, values));
    }

    pub fn take(&self, b: &mut Builder, types: &[TypeId]) -> Vec<Value> {
        self.load(b, DECOYS, types)
    }

    /// Mends the uses that their definitions no longer dominate.
    pub fn keep_values(self, b: &mut Builder, parts: &[Part]) -> Result<()> {
        b.settle();
        let dominators = Dominators::new(&b.body, &Cfg::new(&b.body));
        recompute_pointers(b.module, &mut b.body, &dominators);
        let broken = broken_uses(&b.body, &dominators);
        let is_broken = entity_set(broken.iter().map(|it| it.value));

        let mut places = FxHashMap::default();
        let mut starts = vec![self.end; parts.len()];
        let mut length = FEWEST_WORDS;
        for (position, part) in parts.iter().enumerate() {
            let mut end = starts[position];
            let insts = part.blocks.iter().flat_map(|&block| &b.body.blocks[block].insts);
            for &value in insts.filter(|&&id| is_broken.contains(id)) {
                places.insert(value, end);
                end += words::count(&b.types, b.body[value].ty).expect("it holds numbers");
            }
            part.callees.iter().for_each(|&callee| starts[callee] = starts[callee].max(end));
            length = length.max(end);
        }
        let ty = b.types.array(TypeId::I32, length);
        b.body[self.array].op = Op::Alloca { ty, align: 4 };
        b.body[self.array].ty = b.types.typed_ptr(Space::FUNCTION, ty);

        let store = |b: &mut Builder, value: InstId| _ = self.store(b, places[&value], &[value.into()]);
        spill(b, &dominators, broken, store, |b, value| self.load(b, places[&value], &[b.body[value].ty])[0])
    }

    /// Gives the word after the last.
    fn store(&self, b: &mut Builder, start: u64, values: &[Value]) -> u64 {
        let mut words = Vec::new();
        values.iter().for_each(|&value| to_words(b, value, &mut words));
        for (&word, position) in words.iter().zip(start..) {
            let index = b.u32(position as u32);
            let address = self.word(b, index);
            b.store_aligned(address, word);
        }
        start + words.len() as u64
    }

    fn load(&self, b: &mut Builder, start: u64, types: &[TypeId]) -> Vec<Value> {
        let count: u64 = types.iter().map(|&ty| words::count(&b.types, ty).expect("it holds numbers")).sum();
        let mut words = Vec::new();
        for position in start..start + count {
            let index = b.u32(position as u32);
            let address = self.word(b, index);
            words.push(b.load_aligned(TypeId::I32, address));
        }
        let words = &mut words.into_iter();
        types.iter().map(|&ty| from_words(b, ty, words)).collect()
    }

    fn word(&self, b: &mut Builder, index: Value) -> Value {
        let to_word = b.types.typed_ptr(Space::FUNCTION, TypeId::I32);
        b.emit(Op::Chain { step: false }, to_word, &[self.array.into(), index])
    }
}
