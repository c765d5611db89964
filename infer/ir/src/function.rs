//! Functions and their bodies. A body's instructions live in one arena, and each block lists the ids of its own.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;

use crate::*;

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Box<str>,
    pub linkage: Linkage,
    pub params: Vec<Param>,
    pub result: TypeId,
    /// What its result points to, by debug info.
    pub source_pointee: Option<SourceTypeId>,
    /// The size of the object that its result refers to, or 0.
    pub result_dereferenceable: u32,
    pub variadic: bool,
    pub no_return: bool,
    pub inlining: Inlining,
    pub entry: Option<Entry>,
    /// Attached metadata and string attributes that a lowering may need, by name.
    pub metadata: Vec<(&'static str, Metadata)>,
    pub decorations: Vec<Decoration>,
    /// `None` for a declaration.
    pub body: Option<Body>,
    /// The function that this one is a specialised copy of.
    pub instance_of: Option<FuncId>,
    /// Whether its body comes from the compiler's own runtime.
    pub is_runtime: bool,
    /// Whether its own file exported it, if it has since become internal.
    pub was_exported: bool,
    /// Whether it may leave early because of a panic. Only the lowering of panics sets this.
    pub may_panic: bool,
    /// A removed function keeps its id, and nothing refers to it.
    pub removed: bool,
}

/// The metadata of a function that other modules may define too.
pub const LINK_ONCE: &str = "link-once";

/// The metadata of a function that its driver is asked not to optimise.
pub const OPT_NONE: &str = "optnone";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Internal,
    /// Exported if it is defined here, and imported if not.
    External,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: TypeId,
    pub name: Name,
    /// The callee has its own copy of a pointee of this type.
    pub by_value: Option<TypeId>,
    /// The alignment of that copy, or 0 for the type's own.
    pub copy_align: u32,
    /// The pointee that `sret` or `byref` declares.
    pub declared: Option<TypeId>,
    /// The pointee that a mangled name or metadata suggests.
    pub hint: Option<TypeId>,
    /// The pointee that a C++ function's mangled name gives.
    pub source_pointee: Option<SourceTypeId>,
    /// For an entry point, what debug info says that it is, or that it points to.
    pub source_type: Option<SourceTypeId>,
    /// The size of the object that a reference is to, or 0.
    pub dereferenceable: u32,
    pub is_result: bool,
    pub no_alias: bool,
    pub read_only: bool,
    pub sign_extend: bool,
    pub zero_extend: bool,
    pub decorations: Vec<Decoration>,
}

impl Param {
    pub fn new(ty: TypeId, name: Name) -> Self {
        Self { ty, name, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Unspecified,
    Always,
    Never,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub stage: Stage,
    /// The target's execution modes. Lowering fills them in from `Function::metadata`.
    pub modes: Vec<Decoration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A compute kernel, which takes its resources as parameters.
    Kernel,
    Compute,
    Vertex,
    Fragment,
}

impl Function {
    /// An internal function with no body yet.
    pub fn new(name: &str, params: &[TypeId], result: TypeId) -> Self {
        let params = params.iter().map(|&ty| Param::new(ty, Name::NONE)).collect();
        Self { name: name.into(), params, result, ..Self::default() }
    }

    pub fn metadata(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|(name, _)| *name == kind).map(|(_, metadata)| metadata)
    }

    pub fn is_kernel(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.stage == Stage::Kernel)
    }

    /// Whether code outside the module can call it.
    pub fn is_root(&self) -> bool {
        self.body.is_some() && (self.entry.is_some() || self.linkage == Linkage::External)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    /// Also holds instructions that have left their blocks.
    pub insts: PrimaryMap<InstId, Inst>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The blocks in use, the entry first and each after its dominators.
    pub order: Vec<BlockId>,
    pub params: Vec<InstId>,
    /// What the input's metadata says that the pointers here lead to.
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub insts: Vec<InstId>,
    /// The block whose convergence token a call here takes. If it heads a loop, this block counts as inside it.
    pub converges_in: Option<BlockId>,
    /// Set by the structurizer on the header of a construct.
    pub merge: Option<Merge>,
    /// What the source asks for the loop that this block heads.
    pub unrolling: Option<Unrolling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unrolling {
    Full,
    /// The body is to have this many copies.
    Times(u32),
}

impl Unrolling {
    pub const NEVER: Self = Self::Times(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Merge {
    Selection(BlockId),
    Loop { merge: BlockId, continue_target: BlockId },
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id]
    }
}

impl IndexMut<InstId> for Body {
    #[inline]
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id]
    }
}

impl Body {
    /// An instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: TypeId, args: Args, origin: Origin) -> InstId {
        self.insts.push(Inst { op, ty, args, flags: Flags::NONE, origin, decorations: Default::default() })
    }

    /// The instructions of every block, in order. A value comes before its uses, except in phis.
    pub fn code(&self) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> + Clone {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts).map(|&id| (id, &self.insts[id]))
    }

    /// The same instructions, each with its block.
    pub fn placed_code(&self) -> impl Iterator<Item = (BlockId, InstId)> {
        self.order.iter().flat_map(|&block| self.blocks[block].insts.iter().map(move |&id| (block, id)))
    }

    /// The parameters, and then the code.
    pub fn values(&self) -> impl Iterator<Item = (InstId, &Inst)> + Clone {
        self.params.iter().map(|&id| (id, &self.insts[id])).chain(self.code())
    }

    /// Calls `edit` on each parameter and on each instruction that is in a block.
    pub fn edit_values(&mut self, mut edit: impl FnMut(InstId, &mut Inst)) {
        let code = self.order.iter().flat_map(|&block| &self.blocks[block].insts);
        for &id in self.params.iter().chain(code) {
            edit(id, &mut self.insts[id]);
        }
    }

    /// The instruction that computes `value`, unless it is a constant.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<&Inst> {
        value.as_inst().map(|id| &self.insts[id])
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        *self.blocks[block].insts.last().expect("every block ends in a terminator")
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self[self.terminator(block)].op.targets()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.blocks[block].insts.iter().copied().take_while(|&id| matches!(self[id].op, Op::Phi(_)))
    }

    /// The value that a phi has for one predecessor.
    pub fn incoming(&self, phi: InstId, from: BlockId) -> Value {
        let Op::Phi(sources) = &self[phi].op else { unreachable!("only a phi has incoming values") };
        self[phi].args[sources.iter().position(|&source| source == from).expect("a phi lists each predecessor")]
    }

    /// Gives a phi its value for one more predecessor.
    pub fn add_incoming(&mut self, phi: Value, from: BlockId, value: Value) {
        let inst = &mut self.insts[phi.as_inst().expect("a phi is an instruction")];
        let Op::Phi(blocks) = &mut inst.op else { unreachable!("only a phi has incoming values") };
        blocks.push(from);
        inst.args.push(value);
        debug_assert_eq!(blocks.len(), inst.args.len());
    }
}
