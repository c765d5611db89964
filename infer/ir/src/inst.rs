//! Instructions.

use std::slice;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::*;

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub ty: TypeId,
    pub args: Args,
    pub flags: Flags,
    pub origin: Origin,
    pub decorations: ThinVec<Decoration>,
}

// Most passes only scan the instructions, so their speed follows this size.
const _: () = assert!(size_of::<Inst>() <= 64);

/// Each variant's comment gives its arguments. Unless it says otherwise, an operation means what LLVM's does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A function's parameter. It is in no block.
    Param,
    Binary(BinOp),
    FNeg,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Cast(CastOp),
    /// `[condition, if true, if false]`
    Select,
    /// One argument for each of these predecessors, which are distinct.
    Phi(ThinVec<BlockId>),
    /// `[composite]`, of a struct, an array or a vector.
    Extract(Path),
    /// `[composite, member]`
    Insert(Path),
    /// `[each member, element or lane]`
    Construct,
    /// `[vector, index]`, where the index is not constant.
    ExtractLane,
    /// `[vector, lane, index]`, where the index is not constant.
    InsertLane,
    /// `[first, second]`. A lane of `u32::MAX` is undefined.
    Shuffle(ThinVec<u32>),
    /// `[]`, or `[count]` where the count is not constant.
    Alloca {
        ty: TypeId,
        align: u32,
    },
    /// `[pointer]`
    Load {
        align: u32,
    },
    /// `[pointer, value]`
    Store {
        align: u32,
    },
    /// `[pointer]`, `[pointer, value]` or `[pointer, expected, new]`. All but a store give the old value.
    Atomic(AtomicOp, Ordering, Scope),
    Fence(Ordering, Scope),
    /// Waits for other invocations. `Meeting` gives the arguments.
    Meet(Meeting),
    /// `[]`: the invocation's position in its warp, as an `i32`.
    Lane,
    /// `[base, an index for each stride]`
    Offset(Box<Offset>),
    /// `[destination, source, length]`. With `Flags::OVERLAP` it is a memmove.
    MemCopy {
        align: u32,
        source_align: u32,
    },
    /// `[destination, byte, length]`
    MemSet {
        align: u32,
    },
    /// `[pointer]`: the same pointer, for a native instruction that needs exactly this pointee.
    View(TypeId),
    /// `[global, index]`: the address of one binding in an array of bindings.
    Binding,
    /// `[pointer]`: the size in bytes, as an `i32`, of the buffer that the pointer is in.
    BufferSize,
    /// `[base, indices]`: a typed access chain. With `step`, the first index counts whole pointees.
    Chain {
        step: bool,
    },
    /// `[arguments]`. Until they are recognised, intrinsics and built-in functions are calls to declarations.
    Call(FuncId),
    /// `[callee, arguments]`
    CallIndirect,
    /// An instruction of the target, with its operands in order.
    Native(Native),
    /// Something that cannot be compiled, and why. It is refused only if it is still there when dead code is gone.
    Unsupported(Box<String>),
    Jump(BlockId),
    /// `[condition]`, to the first block if it is true.
    Branch([BlockId; 2]),
    /// `[selector, a constant for each case]`. The first block is the default; one for each case follows.
    Switch(ThinVec<BlockId>),
    /// `[]` or `[value]`
    Return,
    Unreachable,
    /// Ends a fragment's invocation.
    Kill,
}

pub type Path = ThinVec<u32>;

/// Every GEP in one form: base + constant + the sum of index × stride, in bytes. Indices are signed, of any width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Offset {
    pub constant: i64,
    pub strides: SmallVec<[i64; 2]>,
    /// What the GEP said that its base and its result point to. It is evidence, and never changes the address.
    pub spelled: Option<(TypeId, TypeId)>,
}

/// The code generator gives these numbers their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Native {
    pub set: NativeSet,
    pub opcode: u32,
    /// For the printer.
    pub name: &'static &'static str,
    pub kind: NativeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NativeSet {
    Core,
    OpenCl,
    Glsl,
    Reflection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NativeKind {
    /// Has no effect, and works on each lane of its vector operands alone, so it may be split.
    Lanewise,
    /// Has no effect.
    Pure,
    Effect,
    /// Has an effect, and a group of invocations executes it together. Its first operand is that group's scope.
    Meeting,
}

impl Op {
    pub fn unsupported(why: impl Into<String>) -> Self {
        Self::Unsupported(Box::new(why.into()))
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(self, Op::Jump(_) | Op::Branch(_) | Op::Switch(_) | Op::Return | Op::Unreachable | Op::Kill)
    }

    /// Whether it converts a number to a float that may not hold it exactly.
    pub fn converts_with_rounding(&self) -> bool {
        matches!(self, Op::Cast(CastOp::FpTrunc | CastOp::SiToFp | CastOp::UiToFp))
    }

    /// Whether it loads or stores one value.
    #[inline]
    pub fn is_access(&self) -> bool {
        matches!(self, Op::Load { .. } | Op::Store { .. } | Op::Atomic(..))
    }

    /// Where a terminator may go, with repeats.
    #[inline]
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Op::Jump(target) => slice::from_ref(target),
            Op::Branch(targets) => targets,
            Op::Switch(targets) => targets,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Op::Jump(target) => slice::from_mut(target),
            Op::Branch(targets) => targets,
            Op::Switch(targets) => targets,
            _ => &mut [],
        }
    }

    /// The types that the operation itself names, apart from those of its result and arguments.
    pub fn types_mut(&mut self) -> SmallVec<[&mut TypeId; 2]> {
        match self {
            Op::Alloca { ty, .. } | Op::View(ty) => smallvec::smallvec![ty],
            Op::Offset(offset) => offset.spelled.iter_mut().flat_map(|(base, result)| [base, result]).collect(),
            _ => SmallVec::new(),
        }
    }
}

impl Inst {
    /// The arguments of an operation that has exactly `N`, as in `let [condition, if_true, if_false] = ...`.
    #[inline]
    pub fn operands<const N: usize>(&self) -> [Value; N] {
        self.args[..].try_into().expect("the operation has this many arguments")
    }

    /// The first argument of an operation that goes through a pointer, offsets one or casts one.
    #[inline]
    pub fn pointer(&self) -> Value {
        self.args[0]
    }

    /// What a store or an atomic writes, or combines with the old value. A load has none.
    #[inline]
    pub fn stored_value(&self) -> Option<Value> {
        debug_assert!(self.op.is_access());
        self.args[1..].last().copied()
    }

    /// The function of a direct call.
    #[inline]
    pub fn callee(&self) -> Option<FuncId> {
        if let Op::Call(callee) = self.op { Some(callee) } else { None }
    }

    /// What a direct or an indirect call passes to its callee.
    #[inline]
    pub fn call_arguments(&self) -> &[Value] {
        debug_assert!(matches!(self.op, Op::Call(_) | Op::CallIndirect));
        if matches!(self.op, Op::CallIndirect) { &self.args[1..] } else { &self.args }
    }

    /// The alignment of this access to a `ty`. An atomic is aligned to its size.
    pub fn access_align(&self, types: &Types, ty: TypeId) -> u32 {
        if let Op::Load { align } | Op::Store { align } = self.op { align } else { types.size(ty) as u32 }
    }

    /// Whether the instruction must stay even if nothing uses its result.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match &self.op {
            Op::Load { .. } => self.flags.has(Flags::VOLATILE),
            Op::Native(native) => matches!(native.kind, NativeKind::Effect | NativeKind::Meeting),
            Op::Store { .. } | Op::Atomic(..) | Op::Fence(..) | Op::MemCopy { .. } | Op::MemSet { .. } => true,
            Op::Call(_) | Op::CallIndirect | Op::Meet(_) | Op::Unsupported(_) => true,
            op => op.is_terminator(),
        }
    }
}
