//! What the emitter remembers as it goes. Each of the other files adds the methods for one part of a module.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rspirv::grammar::Instruction;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::Op as Spv;
use spv_infer_ir::*;
use spv_infer_targets::{Config, Profile};

use super::interned;
use super::needs::Requirements;
use super::words::{Id, Section};

pub(super) type Words = SmallVec<[u32; 8]>;

pub(super) struct Emitter<'m> {
    pub(super) module: &'m Module,
    pub(super) config: &'m Config,
    pub(super) profile: &'m Profile,
    pub(super) needs: Requirements,
    /// Whether the workgroup variables are blocks. If one is, all are.
    pub(super) is_workgroup_laid_out: bool,
    /// Whether an entry point has `FPFastMathDefault`, which rules out the older ways to say the same.
    pub(super) has_float_defaults: bool,
    pub(super) next_id: Id,
    /// The first refusal. Encoding goes on to the end of the instruction, which then names itself as the cause.
    pub(super) failure: Option<Diagnostic>,
    pub(super) out: Sections,
    pub(super) types: TypeTable,
    pub(super) interned: interned::Interned,
    pub(super) constants: SecondaryMap<ConstId, Constant>,
    pub(super) strings: FxHashMap<Box<str>, Id>,
    pub(super) imports: BTreeMap<&'static str, Id>,
    pub(super) reflection_set: &'static str,
    pub(super) globals: SecondaryMap<GlobalId, WrittenVariable>,
    pub(super) functions: SecondaryMap<FuncId, WrittenFunction>,
    /// Names that a reader may turn into symbols, and so must differ.
    pub(super) symbols: FxHashSet<&'m str>,
    pub(super) grammar: Grammar,
    /// The decorations and modes whose needs have been met.
    pub(super) admitted: FxHashSet<(Spv, u32, Option<u64>)>,
    pub(super) local: Local,
}

#[derive(Default)]
pub(super) struct Sections {
    pub(super) entries: Section,
    pub(super) modes: Section,
    pub(super) strings: Section,
    pub(super) names: Section,
    pub(super) annotations: Section,
    pub(super) globals: Section,
    pub(super) declarations: Section,
    pub(super) definitions: Section,
    pub(super) trailer: Section,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeForm {
    Plain,
    LaidOut,
}

#[derive(Clone, Default)]
pub struct Known {
    /// By `TypeForm`. Zero until it is written.
    pub(super) ids: [Id; 2],
    pub(super) is_open: [bool; 2],
    pub contents: Scalars,
    pub natural: Natural,
    /// For a struct, how many structs are directly inside one another, itself included.
    pub nesting: u32,
    /// For a struct with added padding, where each of the IR's members went.
    pub positions: Option<Box<[u32]>>,
}

/// What holds of a type because of the scalars in it.
#[derive(Clone, Copy, Default)]
pub struct Scalars {
    /// Their sizes in bytes. Each is a power of two, so the set is their sum.
    pub(super) scalar_sizes: u8,
    /// Whether `OpConstantNull` is refused for it.
    pub lacks_null: bool,
    pub has_bool: bool,
}

#[derive(Default)]
pub struct TypeTable {
    pub known: SecondaryMap<TypeId, Known>,
    pub has_half: bool,
    pub has_padding: bool,
    pub buffer_pointees: Vec<(Space, TypeId)>,
    pub(super) cycles: Option<Components<TypeId>>,
    /// Forward pointers, to be defined once no type is half written.
    pub(super) forward: Vec<(Id, Space, TypeId)>,
    pub(super) depth: usize,
}

/// The size and alignment that OpenCL gives a type as it is written.
#[derive(Clone, Copy, Default)]
pub struct Natural {
    pub(super) size: u64,
    pub(super) align: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Constant {
    pub id: Id,
    /// Whether its value is not known until the module is loaded.
    pub(super) is_late: bool,
    pub has_address: bool,
}

#[derive(Clone, Copy, Default)]
pub struct WrittenVariable {
    pub id: Id,
    pub(super) is_open: bool,
}

#[derive(Clone, Default)]
pub struct WrittenFunction {
    pub(super) id: Id,
    pub wrapper: Option<Id>,
    pub is_called: bool,
    pub arithmetic: Arithmetic,
    pub callees: Vec<FuncId>,
    pub globals: Vec<GlobalId>,
}

/// The state of the function that is being written.
#[derive(Default)]
pub struct Local {
    pub(super) values: Vec<Id>,
    pub(super) labels: Vec<Id>,
    /// The type that it returns, if it returns a value.
    pub result: Option<TypeId>,
    /// What must open the entry block, wherever the IR has it.
    pub variables: Section,
    pub(super) prologue: Section,
    pub code: Section,
    pub non_uniform: FxHashSet<Value>,
    pub(super) null_addresses: FxHashMap<TypeId, Id>,
    pub callees: Vec<FuncId>,
    pub globals: Vec<GlobalId>,
    pub arithmetic: Arithmetic,
}

/// The core instructions seen so far, whose needs have been met. The grammar's own look-up is a linear search.
#[derive(Default)]
pub struct Grammar(pub(super) FxHashMap<u32, &'static Instruction<'static>>);

/// What the instructions of one kind say about fusing, from the weakest to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fusing {
    #[default]
    NoneOfThatKind,
    Allowed,
    Forbidden,
}

/// The products and sums of floats in a function, or in all that an entry point reaches.
#[derive(Clone, Copy, Default)]
pub struct Arithmetic {
    pub(super) products: Fusing,
    pub(super) sums: Fusing,
}

impl Arithmetic {
    pub fn add(&mut self, more: Self) {
        self.products = self.products.max(more.products);
        self.sums = self.sums.max(more.sums);
    }

    /// A driver's optimiser can bring any product to any sum, through memory or a call, so where they are is no matter.
    pub fn must_not_contract(self) -> bool {
        self.products.min(self.sums) != Fusing::NoneOfThatKind && self.products.max(self.sums) == Fusing::Forbidden
    }
}
