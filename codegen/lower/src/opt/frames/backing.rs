//! The backing store is an array of words, with an equal *section* for each recursion:
//!
//! ```text
//! tickets, releases, each slot's lock, each slot's first word, each slot's second word, ...
//! ```
//!
//! The slots are interleaved, so that neighbouring invocations at one depth touch neighbouring words.

use spirv::Decoration;
use spv_infer_abi::Abi;
use spv_infer_ir::edit::addresses::{load_variable, store_variable, typed_address};
use spv_infer_ir::edit::atomics::AtomicPlace;
use spv_infer_ir::*;
use spv_infer_targets::{Requests, native};

pub const WORDS: u64 = 4 << 20;
/// With fewer, most invocations of a launch would only wait.
const FEWEST_SLOTS: u64 = 32;
/// After this many tries in a row during which no slot was released, an invocation gives up. That ends the wait on a driver
/// that does not run a subgroup's other lanes meanwhile.
const MOST_IDLE_TRIES: i64 = 1 << 22;

/// The words at the start of a section.
#[derive(Clone, Copy)]
enum Counter {
    /// How many times an invocation has tried to claim a slot. It says which slot to try next.
    Tickets,
    /// How many times a slot has been released.
    Releases,
}
const COUNTERS: u64 = 2;

#[derive(Clone, Copy)]
pub struct Section {
    buffer: GlobalId,
    /// In words.
    start: u64,
    slots: u64,
    /// A private variable, with the position in the backing store of the lock that the invocation last tried.
    lock: GlobalId,
    /// Two more: the count of releases that it last saw, and how many tries ago that changed.
    seen_releases: GlobalId,
    idle_tries: GlobalId,
}

/// How many slots a section of this size has, if it has enough.
pub fn slots_in(section_words: u64, slot_words: u64) -> Option<u64> {
    Some(section_words.saturating_sub(COUNTERS) / (1 + slot_words)).filter(|&slots| slots >= FEWEST_SLOTS)
}

pub fn declare(module: &mut Module, requests: &mut Requests) -> GlobalId {
    let words = module.types.array(TypeId::I32, WORDS);
    let members = vec![Member { ty: words, offset: 0 }];
    let layout = module.types.layout(words);
    let ty = module.types.structure(StructType { name: None, members, layout, block: true });
    let buffer = module.globals.push(Global {
        // A slot passes from one invocation to another.
        decorations: vec![native::decoration(Decoration::Coherent, &[])],
        contents: Some(Vec::new()),
        ..Global::new("spv.frames", Space::STORAGE, ty)
    });
    // clspv's reflection would have to spell out every byte.
    requests.host.add(Abi::Variables);
    requests.bind_variables(module, buffer);
    buffer
}

impl Section {
    pub fn new(module: &mut Module, buffer: GlobalId, start: u64, slots: u64) -> Self {
        let names = ["spv.lock", "spv.seen_releases", "spv.idle_tries"];
        let [lock, seen_releases, idle_tries] = names.map(|name| module.add_zeroed_word(name, Space::PRIVATE));
        Self { buffer, start, slots, lock, seen_releases, idle_tries }
    }

    /// The address of the word with this number in the invocation's slot.
    pub fn slot_word(self, b: &mut Builder, number: Value) -> Value {
        let lock = load_variable(b, self.lock);
        let rows = b.binary_imm(BinOp::Add, number, 1);
        let distance = b.binary_imm(BinOp::Mul, rows, self.slots as i64);
        let position = b.binary(BinOp::Add, lock, distance);
        self.word(b, position)
    }

    /// Gives whether the invocation now has a slot.
    pub fn try_to_claim(self, b: &mut Builder) -> Value {
        let one = b.u32(1);
        let ticket = self.counter(b, Counter::Tickets).emit(b, AtomicOp::Add, TypeId::I32, &[one]);
        let slot = b.binary_imm(BinOp::URem, ticket, self.slots as i64);
        let lock = b.binary_imm(BinOp::Add, slot, (self.start + COUNTERS) as i64);
        store_variable(b, self.lock, lock);
        let was_held = self.own_lock(b, Ordering::Acquire).emit(b, AtomicOp::Exchange, TypeId::I32, &[one]);
        b.icmp_imm(IntPredicate::Eq, was_held, 0)
    }

    /// Counts a try that failed, and gives whether the invocation should give up.
    pub fn count_failure(self, b: &mut Builder) -> Value {
        let [seen, tries] = [self.seen_releases, self.idle_tries].map(|variable| load_variable(b, variable));
        let releases = self.counter(b, Counter::Releases).emit(b, AtomicOp::Load, TypeId::I32, &[]);
        let is_idle = b.icmp(IntPredicate::Eq, releases, seen);
        let tries = b.binary_imm(BinOp::Add, tries, 1);
        let tries = b.select_or_zero(is_idle, tries);
        store_variable(b, self.seen_releases, releases);
        store_variable(b, self.idle_tries, tries);
        b.icmp_imm(IntPredicate::Ugt, tries, MOST_IDLE_TRIES)
    }

    pub fn release(self, b: &mut Builder) {
        let [zero, one] = [0, 1].map(|number| b.u32(number));
        self.own_lock(b, Ordering::Release).emit(b, AtomicOp::Store, TypeId::I32, &[zero]);
        self.counter(b, Counter::Releases).emit(b, AtomicOp::Add, TypeId::I32, &[one]);
    }

    fn own_lock(self, b: &mut Builder, ordering: Ordering) -> AtomicPlace {
        let position = load_variable(b, self.lock);
        AtomicPlace { pointer: self.word(b, position), ordering, scope: Scope::Device }
    }

    fn counter(self, b: &mut Builder, counter: Counter) -> AtomicPlace {
        let position = b.u32((self.start + counter as u64) as u32);
        AtomicPlace::relaxed(self.word(b, position), Scope::Device)
    }

    fn word(self, b: &mut Builder, position: Value) -> Value {
        let args = [typed_address(b, self.buffer), b.u32(0), position];
        let to_word = b.types.typed_ptr(Space::STORAGE, TypeId::I32);
        b.emit(Op::Chain { step: false }, to_word, &args)
    }
}
