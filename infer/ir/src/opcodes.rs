//! The operators, predicates and flags that instructions carry, under the names that LLVM gives them.

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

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

    /// The comparison that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        self.partner(&[[Eq, Ne], [Ugt, Ule], [Uge, Ult], [Sgt, Sle], [Sge, Slt]])
    }

    /// The same comparison, with its operands the other way round.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        self.partner(&[[Ugt, Ult], [Uge, Ule], [Sgt, Slt], [Sge, Sle]])
    }

    fn partner(self, pairs: &[[Self; 2]]) -> Self {
        pairs.iter().find(|pair| pair.contains(&self)).map_or(self, |pair| pair[usize::from(pair[0] == self)])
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
pub struct Flags(pub u32);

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
    /// An alloca with an element for each depth of a recursion, or the comparison of that depth with their count.
    pub const FRAMES: Self = Self(1 << 16);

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
