//! Gives each of a recursion's arrays its place in a frame, and rewrites the accesses to it.
//!
//! Most are to the latest frames, which are always in the window. One through a pointer may be to any frame, and asks where that is.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::recursion::Recursion;
use super::window::{Home, Window};
use crate::opt::words::{self, from_words, to_words};

/// An access of more words than this would be a long run of code.
const MOST_ACCESSED_WORDS: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(FuncId, InstId),
    /// Other functions reach it through pointers.
    Global(GlobalId),
}

pub struct FrameArray {
    variable: Variable,
    element: TypeId,
    element_words: u64,
    /// The solver may have made it an array of something smaller than a frame's part.
    elements_per_frame: u64,
    users: BTreeSet<FuncId>,
}

impl FrameArray {
    pub fn frame_words(&self) -> u64 {
        self.elements_per_frame * self.element_words
    }
}

/// The arrays of a recursion that are used only by loads and stores of their parts.
pub fn find(module: &Module, &Recursion { function: recursion, most_frames, .. }: &Recursion) -> Vec<FrameArray> {
    let locals = module.body(recursion).code().filter_map(|(id, inst)| match inst.op {
        Op::Alloca { ty, .. } if inst.flags.has(Flags::FRAMES) => Some((Variable::Local(recursion, id), ty)),
        _ => None,
    });
    let globals = module.live_globals().filter(|(_, global)| global.frames_of == Some(recursion));
    let mut variables: Vec<_> = globals.map(|(id, global)| (Variable::Global(id), global.ty)).collect();
    let functions = if variables.is_empty() { vec![recursion] } else { module.definitions() };
    variables.extend(locals);

    let mut arrays = FxHashMap::default();
    for &(variable, ty) in &variables {
        if let Type::Array(element, length) = module.types[ty]
            && let Some(element_words) = words::count(&module.types, element)
            && length % most_frames == 0
        {
            let elements_per_frame = length / most_frames;
            let users = BTreeSet::new();
            arrays.insert(variable, FrameArray { variable, element, element_words, elements_per_frame, users });
        }
    }
    for function in functions {
        let body = module.body(function);
        for (_, inst) in body.code() {
            for &arg in &inst.args {
                let chain = body.definition(arg).filter(|inst| matches!(inst.op, Op::Chain { .. }));
                let Some(variable) = variable_at(module, function, chain.map_or(arg, Inst::pointer)) else { continue };
                let Some(array) = arrays.get_mut(&variable) else { continue };
                let is_plain = match chain {
                    None => inst.op == Op::Chain { step: false } && inst.args.len() > 1,
                    Some(chain) => matches!(inst.op, Op::Load { .. } | Op::Store { .. }) && is_short(module, chain),
                };
                array.users.insert(function);
                if !is_plain {
                    arrays.remove(&variable);
                }
            }
        }
    }
    variables.iter().filter_map(|(variable, _)| arrays.remove(variable)).collect()
}

fn variable_at(module: &Module, function: FuncId, pointer: Value) -> Option<Variable> {
    let local = pointer.as_inst().map(|id| Variable::Local(function, id));
    local.or_else(|| module.as_global(pointer).map(Variable::Global))
}

fn is_short(module: &Module, chain: &Inst) -> bool {
    let accessed = module.types.pointee(chain.ty).and_then(|ty| words::count(&module.types, ty));
    accessed.is_some_and(|words| words <= MOST_ACCESSED_WORDS)
}

pub fn move_to(module: &mut Module, arrays: &[FrameArray], recursion: &Recursion, window: Window) -> Result<()> {
    let mut places = FxHashMap::default();
    let mut start = 0;
    for array in arrays {
        places.insert(array.variable, (array, start));
        start += array.frame_words();
        if let Variable::Global(old) = array.variable {
            module.globals[old].removed = true;
        }
    }
    for function in BTreeSet::from_iter(arrays.iter().flat_map(|array| array.users.iter().copied())) {
        let b = &mut Builder::new(module, function);
        b.rewrite(|b, id| {
            let chain = b.body[id].op.is_access().then(|| b.body.definition(b.body[id].pointer())).flatten();
            let Some(chain) = chain.filter(|inst| matches!(inst.op, Op::Chain { .. })).cloned() else {
                return Ok(Rewrite::Keep);
            };
            let place = variable_at(b, function, chain.pointer()).and_then(|variable| places.get(&variable));
            let Some(&(array, start)) = place else { return Ok(Rewrite::Keep) };
            let [frame, word] = array.locate(b, &chain.args[1..]);
            let word = b.binary_imm(BinOp::Add, word, start as i64);
            let is_latest = recursion.is_latest(b, frame);
            Ok(access(b, id, window, [frame, word], is_latest))
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

/// Replaces a load or a store with those of the words from `first` on.
fn access(b: &mut Builder, id: InstId, window: Window, [frame, first]: [Value; 2], is_latest: bool) -> Rewrite {
    let ty = b.types.pointee(b.ty(b.body[id].pointer())).expect("a chain has a pointee");
    let mut stored = Vec::new();
    b.body[id].stored_value().inspect(|&value| to_words(b, value, &mut stored));
    let access_in = |b: &mut Builder, home: Home| {
        let mut loaded = Vec::new();
        for number in 0..words_of(b, ty) {
            let word = b.binary_imm(BinOp::Add, first, number);
            let address = window.word(b, home, frame, word);
            match stored.get(number as usize) {
                Some(&value) => b.store_aligned(address, value),
                None => loaded.push(b.load_aligned(TypeId::I32, address)),
            }
        }
        loaded
    };
    let loaded = if is_latest {
        access_in(b, Home::Window)
    } else {
        let is_held = window.holds(b, frame);
        b.if_else(is_held, |b, is_held| access_in(b, if is_held { Home::Window } else { Home::Slot }))
    };
    match b.body[id].op {
        Op::Load { .. } => Rewrite::Replace(from_words(b, ty, &mut loaded.into_iter())),
        _ => Rewrite::Remove,
    }
}

impl FrameArray {
    /// The frame of the part with these indices, and how many of the array's words in that frame are ahead of it.
    fn locate(&self, b: &mut Builder, indices: &[Value]) -> [Value; 2] {
        let element = b.resize(indices[0], TypeId::I32, true);
        let (frame, elements_ahead) = match self.elements_per_frame as i64 {
            1 => (element, b.u32(0)),
            count => (b.binary_imm(BinOp::UDiv, element, count), b.binary_imm(BinOp::URem, element, count)),
        };
        let mut sum = b.binary_imm(BinOp::Mul, elements_ahead, self.element_words as i64);
        let mut ty = self.element;
        for &index in &indices[1..] {
            if b.types.as_struct(ty).is_some() {
                let member = b.as_bits(index).expect("a member's index is constant");
                let ahead = b.types.members(ty).take(member as usize).map(|it| words_of(b, it.ty)).sum();
                sum = b.binary_imm(BinOp::Add, sum, ahead);
                ty = b.types.member(ty, member).ty;
            } else {
                ty = b.types.member(ty, 0).ty;
                let index = b.resize(index, TypeId::I32, true);
                let ahead = b.binary_imm(BinOp::Mul, index, words_of(b, ty));
                sum = b.binary(BinOp::Add, sum, ahead);
            }
        }
        [frame, sum]
    }
}

fn words_of(module: &Module, ty: TypeId) -> i64 {
    words::count(&module.types, ty).expect("a frame holds numbers") as i64
}
