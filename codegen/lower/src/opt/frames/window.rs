//! The window is a ring of frames. Those from the `oldest` on are in it, and those before are in the invocation's slot.

use spv_infer_ir::edit::addresses::{load_variable, typed_address};
use spv_infer_ir::*;

use super::backing::Section;

#[derive(Clone, Copy)]
pub struct Window {
    /// One array of words, since a driver would make a long choice among registers of each short array. It is a global,
    /// since each inlined copy of a function would get its own variable.
    ring: GlobalId,
    /// A private variable. The invocation has a slot exactly if this is not 0.
    pub oldest: GlobalId,
    pub frames: u64,
    frame_words: u64,
    pub section: Section,
}

/// Where a frame is.
#[derive(Clone, Copy)]
pub enum Home {
    Window,
    Slot,
}

impl Window {
    pub fn new(module: &mut Module, frames: u64, frame_words: u64, section: Section) -> Self {
        let ty = module.types.array(TypeId::I32, frames * frame_words);
        let ring = module.globals.push(Global::new("spv.window", Space::PRIVATE, ty));
        let oldest = module.add_zeroed_word("spv.oldest_frame", Space::PRIVATE);
        Self { ring, oldest, frames, frame_words, section }
    }

    pub fn holds(self, b: &mut Builder, frame: Value) -> Value {
        let oldest = load_variable(b, self.oldest);
        b.icmp(IntPredicate::Uge, frame, oldest)
    }

    /// The address of a word of a frame.
    pub fn word(self, b: &mut Builder, home: Home, frame: Value, word: Value) -> Value {
        let frames_ahead = match home {
            Home::Window => b.binary_imm(BinOp::URem, frame, self.frames as i64),
            Home::Slot => frame,
        };
        let start = b.binary_imm(BinOp::Mul, frames_ahead, self.frame_words as i64);
        let position = b.binary(BinOp::Add, start, word);
        if let Home::Slot = home {
            return self.section.slot_word(b, position);
        }
        let args = [typed_address(b, self.ring), position];
        let to_word = b.types.typed_ptr(Space::PRIVATE, TypeId::I32);
        b.emit(Op::Chain { step: false }, to_word, &args)
    }

    pub fn copy(self, b: &mut Builder, frame: Value, from: Home, to: Home) {
        let zero = b.u32(0);
        b.do_while(&[zero], |b, word| {
            let [source, destination] = [from, to].map(|home| self.word(b, home, frame, word[0]));
            let value = b.load_aligned(TypeId::I32, source);
            b.store_aligned(destination, value);
            let next = b.binary_imm(BinOp::Add, word[0], 1);
            (b.icmp_imm(IntPredicate::Ult, next, self.frame_words as i64), vec![next])
        });
    }
}
