//! The syntax tree of a kernel. `source` prints it, and the oracle's reference runs it.

use std::ops;

/// The number of locks in a block, each with a total that it guards.
pub const LOCKS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// C for the host, with `spv_barrier`
    Plain,
    Cuda,
    Hip,
    Opencl,
}

pub struct Kernel {
    pub dialect: Dialect,
    /// The size of a block along each of its one to three axes.
    pub block: Vec<u32>,
    /// The number of blocks along those axes.
    pub grid: Vec<u32>,
    pub warp_size: u32,
    /// Whether its result depends on which lanes are at one instruction, so that it needs the `convergent` attribute.
    pub needs_convergence: bool,
    /// Each calls only earlier ones.
    pub helpers: Vec<Helper>,
    pub body: Vec<Statement>,
}

impl Kernel {
    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    pub fn blocks(&self) -> u32 {
        self.grid.iter().product()
    }

    /// The number of words in an array. Each block has its own part of `Out`.
    pub fn length(&self, array: Array) -> u32 {
        match array {
            Array::In => crate::generate::WORDS as u32,
            Array::Out => self.threads() + 2 * LOCKS,
            Array::Sides => 2 * self.threads(),
            Array::Slots | Array::Flags => self.threads(),
            Array::Locks => LOCKS,
        }
    }
}

/// It may change `Hash` and `Side`, and only reads its parameters.
pub struct Helper {
    pub parameters: Vec<Variable>,
    pub is_noinline: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// Every value that an invocation computes or receives is mixed into this.
    Hash,
    /// The half of `Array::Sides` that the invocation writes next.
    Side,
    Word(usize),
    /// A set of lanes, which only a [`Mask`] reads.
    Lanes(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Array {
    In,
    /// A word for each thread, then the totals, then the locks that are in global memory.
    Out,
    /// Shared, as the rest are. A double buffer, for threads that may be at different barriers.
    Sides,
    /// Each thread writes only its own slot, and others read that between two meetings with it.
    Slots,
    Flags,
    Locks,
}

/// Each is linear, with x changing fastest.
#[derive(Clone, Copy, Debug)]
pub enum Id {
    Thread,
    Lane,
    Warp,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    Full,
    Constant(u64),
    /// The aligned run of this many lanes that the invocation is in.
    Tile(u32),
    Computed(Variable),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Xor,
    ShiftLeft,
    ShiftRight,
    Less,
    Equal,
}

/// An unsigned 32-bit number, with no effects.
#[derive(Clone, Debug)]
pub enum Expression {
    Constant(u32),
    Variable(Variable),
    Id(Id),
    Load(Array, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// Whether the mask holds this lane. A number past the warp's end is in no mask.
    Holds(Mask, Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Return,
    Trap,
    /// A call to the language's function for a failed check.
    Panic,
    /// PTX's `exit`, which is no panic.
    Exit,
}

/// A workgroup barrier that also combines a value of each invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    Count,
    All,
    Any,
    Sum,
    Minimum,
    InclusiveSum,
    /// The value of the first invocation that has not ended.
    Broadcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

/// Those that give a set of lanes fold it into one word: the low half, plus three times the high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpOperation {
    Ballot,
    All,
    Any,
    Match,
    Sum,
    Minimum,
    Xor,
    /// The lanes that are at this instruction.
    Active,
    /// The value of the first such lane.
    First,
}

/// A `result` is declared by its statement. Where a dialect's operation takes no mask, `mask` holds the lanes that the
/// control flow brings to it.
#[derive(Clone, Debug)]
pub enum Statement {
    Let(Variable, Expression),
    Set(Variable, Expression),
    Store {
        array: Array,
        index: Expression,
        value: Expression,
    },
    If {
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Counts from zero. Unless it `tests_first`, it makes at least one trip.
    Loop {
        counter: Variable,
        trips: Expression,
        tests_first: bool,
        body: Vec<Statement>,
    },
    Break,
    Continue,
    /// By index in `Kernel::helpers`.
    Call(usize),
    End(Ending),
    Barrier,
    Collective {
        result: Variable,
        collective: Collective,
        operand: Expression,
    },
    /// `bar.sync` if it `waits`, and else `bar.arrive`.
    NamedBarrier {
        id: Expression,
        count: u32,
        waits: bool,
    },
    SyncWarp(Mask),
    Warp {
        result: Variable,
        operation: WarpOperation,
        mask: Mask,
        operand: Expression,
    },
    Shuffle {
        result: Variable,
        shuffle: Shuffle,
        mask: Mask,
        operand: Expression,
        amount: Expression,
        width: u32,
    },
    /// A ballot that is kept as a mask. If `mask` is `result` itself, this narrows it and declares nothing.
    Ballot {
        result: Variable,
        mask: Mask,
        condition: Expression,
    },
    /// `if (condition) slots[thread] += slots[source]`, through a volatile pointer. All lanes read before any writes.
    Lockstep {
        mask: Mask,
        condition: Expression,
        source: Expression,
    },
    /// Runs `body` under a spin lock: after the loop that takes the lock, or `is_inside_loop`.
    Locked {
        array: Array,
        index: Expression,
        is_inside_loop: bool,
        body: Vec<Statement>,
    },
    /// Sets the thread's own flag.
    Signal,
    /// Spins until this thread's flag is set.
    Await(Expression),
}

impl Statement {
    pub fn when(condition: Expression, then: Vec<Self>) -> Self {
        Self::If { condition, then, otherwise: Vec::new() }
    }

    /// Writes the thread's own word of an array.
    pub fn store_own(array: Array, value: impl Into<Expression>) -> Self {
        Self::Store { array, index: THREAD, value: value.into() }
    }
}

pub const HASH: Expression = Expression::Variable(Variable::Hash);
pub const THREAD: Expression = Expression::Id(Id::Thread);
pub const LANE: Expression = Expression::Id(Id::Lane);

impl Array {
    pub fn at(self, index: impl Into<Expression>) -> Expression {
        Expression::Load(self, Box::new(index.into()))
    }
}

impl Mask {
    pub fn holds(self, lane: Expression) -> Expression {
        Expression::Holds(self, Box::new(lane))
    }
}

impl Expression {
    fn binary(self, operator: Operator, right: impl Into<Self>) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(right.into()))
    }

    pub fn less(self, right: impl Into<Self>) -> Self {
        self.binary(Operator::Less, right)
    }

    pub fn equals(self, right: impl Into<Self>) -> Self {
        self.binary(Operator::Equal, right)
    }
}

impl From<u32> for Expression {
    fn from(number: u32) -> Self {
        Self::Constant(number)
    }
}

impl From<Variable> for Expression {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

/// As C's `!`.
impl ops::Not for Expression {
    type Output = Self;

    fn not(self) -> Self {
        self.equals(0)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl<T: Into<Expression>> ops::$name<T> for Expression {
            type Output = Self;

            fn $method(self, right: T) -> Self {
                self.binary(Operator::$operator, right)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder, BitAnd bitand And,
    BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight
);
