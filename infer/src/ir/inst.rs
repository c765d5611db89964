//! Values and instructions.

use std::{fmt, slice};

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{BlockId, ConstId, Decoration, FuncId, Meeting, Origin, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

/// An instruction's result (parameters are instructions too) or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        (self.0 & Self::CONSTANT == 0).then_some(InstId(self.0))
    }

    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        (self.0 & Self::CONSTANT != 0).then(|| ConstId::from_u32(self.0 ^ Self::CONSTANT))
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Self {
        Self(id.0)
    }
}

impl From<ConstId> for Value {
    #[inline]
    fn from(id: ConstId) -> Self {
        Self(id.as_u32() | Self::CONSTANT)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_const() {
            Some(id) => id.fmt(f),
            None => InstId(self.0).fmt(f),
        }
    }
}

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

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }
    };
}

named_enum!(BinOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
    Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

named_enum!(IntPredicate {
    Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
    Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
});

impl IntPredicate {
    /// Each order, unsigned and signed.
    const ORDERS: [[Self; 2]; 4] =
        [[Self::Ugt, Self::Sgt], [Self::Uge, Self::Sge], [Self::Ult, Self::Slt], [Self::Ule, Self::Sle]];

    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }

    /// Whether the comparison is true of two numbers that are in this order.
    pub fn holds_for(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    /// The same comparison, of signed or of unsigned numbers.
    pub fn with_sign(self, signed: bool) -> Self {
        Self::ORDERS.iter().find(|pair| pair.contains(&self)).map_or(self, |pair| pair[usize::from(signed)])
    }
}

named_enum!(FloatPredicate {
    Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
    Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une",
});

named_enum!(
    /// `CheckedSpace` leaves the generic space, and gives null if the pointer is in another.
    CastOp {
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast",
    Space = "addrspacecast", CheckedSpace = "checkedspacecast",
});

named_enum!(AtomicOp {
    Load = "load", Store = "store", Exchange = "xchg", CompareExchange = "cmpxchg",
    Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
    SMax = "max", SMin = "min", UMax = "umax", UMin = "umin",
    FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
    UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
});

named_enum!(Ordering {
    Relaxed = "monotonic", Acquire = "acquire", Release = "release", AcquireRelease = "acq_rel", Sequential = "seq_cst",
});

named_enum!(Scope {
    Invocation = "singlethread", Subgroup = "subgroup", Workgroup = "workgroup", Device = "device", System = "system",
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    pub const NONE: Self = Self(0);
    // The fast-math flags have LLVM's values.
    pub const REASSOCIATE: Self = Self(1);
    pub const NO_NANS: Self = Self(1 << 1);
    pub const NO_INFINITIES: Self = Self(1 << 2);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 3);
    pub const RECIPROCAL: Self = Self(1 << 4);
    pub const CONTRACT: Self = Self(1 << 5);
    pub const APPROXIMATE: Self = Self(1 << 6);
    pub const FAST: Self = Self(0x7f);
    pub const IN_BOUNDS: Self = Self(1 << 7);
    pub const VOLATILE: Self = Self(1 << 8);
    pub const NON_TEMPORAL: Self = Self(1 << 9);
    pub const OVERLAP: Self = Self(1 << 10);
    pub const NO_SIGNED_WRAP: Self = Self(1 << 11);
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 12);
    /// An `or` that is also an `add`.
    pub const DISJOINT: Self = Self(1 << 13);
    /// A division or a call that must be correctly rounded, since neither `!fpmath` nor a flag excuses it.
    pub const CORRECTLY_ROUNDED: Self = Self(1 << 14);
    /// A load or a store that is part of a `memcpy` or a `memset`.
    pub const BULK: Self = Self(1 << 15);

    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    #[inline]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Op {
    pub fn unsupported(why: impl Into<String>) -> Self {
        Self::Unsupported(Box::new(why.into()))
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(self, Op::Jump(_) | Op::Branch(_) | Op::Switch(_) | Op::Return | Op::Unreachable | Op::Kill)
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
