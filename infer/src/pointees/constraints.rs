//! The constraints of one function, each with the instruction that caused it.
//!
//! They are written over *nodes*, and not over type variables, so that all the instances of a function can share
//! them. An instance says which variable each node is.

use std::num::NonZeroU32;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, GlobalId, InstId, TypeId};

/// A pointer's pointee. For a value that only holds pointers, such as a slice, it is the value's own type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "node");

/// What a node is the type of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// A parameter or an instruction's result.
    Value(InstId),
    /// A parameter of a function that is only declared.
    Param(u32),
    Result,
    Global(GlobalId),
    /// The callee's parameter at one call.
    Argument {
        call: InstId,
        position: u32,
    },
    /// The callee's result at one call.
    Returned(InstId),
    /// A variable of a scheme, or its copy at one call.
    Quantified,
    /// A type that an access, a GEP or a mangled name spells out, and the instruction that does.
    Spelled(Option<InstId>),
    /// A type that TBAA, debug info or a mangled name gives.
    Hinted,
    /// The pointee of the pointer in memory whose type is this other node.
    Stored(Node),
    /// An address that has no value of its own: a GEP's, part of the way, a function's, or one in an initialiser.
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// A value of the type `held` is loaded from or stored to `pointer`.
    Access { pointer: Node, held: Node },
    /// `member` lies `offset` bytes into `holder`.
    Member { holder: Node, offset: i64, member: Node, name: Option<NonZeroU32> },
    /// `element` lies some multiple of `stride` bytes from `base`.
    Element { base: Node, stride: u64, element: Node },
    /// One pointer becomes another. They unify if they can, and otherwise this is a coercion.
    Flow { from: Node, to: Node },
    /// Two pointers are compared, or bytes are copied between them. One lends its type if the other has none.
    Peers(Node, Node),
    /// So many bytes are copied from the first to the second, which therefore start alike.
    Copy(Node, Node, u32),
}

impl Rule {
    /// The two nodes that it relates, the one that the program has first coming first.
    pub fn ends(self) -> (Node, Node) {
        match self {
            Self::Access { pointer: first, held: second }
            | Self::Member { holder: first, member: second, .. }
            | Self::Element { base: first, element: second, .. }
            | Self::Flow { from: first, to: second }
            | Self::Peers(first, second)
            | Self::Copy(first, second, _) => (first, second),
        }
    }
}

/// When a constraint is applied, among those with its kind of rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// It restates a declaration of the source program, so it does not wait to be outvoted.
    Declared,
    /// It is a flow to a type that a GEP or a hint names.
    Named,
    Normal,
    /// It counts only where neither the function nor its callers say anything else.
    Weak,
}

#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub rule: Rule,
    pub priority: Priority,
    /// Initialisers and signatures have no instruction.
    pub cause: PackedOption<InstId>,
}

/// A call to a function that has a scheme.
#[derive(Clone, Copy, Debug)]
pub struct PolymorphicCall {
    pub inst: InstId,
    pub callee: FuncId,
    /// This node and those after it are the call's copies of the scheme's variables.
    pub first_quantified: Node,
}

/// An array of scalars that is accessed through a GEP of their type. That type is closed, and so cannot itself note that it is in an array.
#[derive(Clone, Copy)]
pub struct IndexedMember {
    pub holder: Node,
    pub offset: i64,
    pub element: Node,
}

#[derive(Clone, Default)]
pub struct Constraints {
    pub subjects: PrimaryMap<Node, Subject>,
    pub list: Vec<Constraint>,
    pub calls: Vec<PolymorphicCall>,
    pub(super) arrays: Vec<IndexedMember>,
    pub(super) indirect_calls: Vec<InstId>,
    /// The node of each instruction, by its id.
    pub(super) values: Vec<PackedOption<Node>>,
    /// The node of each global that the function names.
    pub globals: FxHashMap<GlobalId, Node>,
    pub params: Vec<Option<Node>>,
    pub result: Option<Node>,
    /// The variables of the function's own scheme.
    pub(super) quantified: Vec<Node>,
    /// The allocas that are declared as mere bytes, each with that declared type.
    pub(super) byte_objects: Vec<(Node, TypeId)>,
}

impl Constraints {
    /// The pointer and the type of each access that would suit other types too.
    pub(super) fn weak_accesses(&self) -> impl Iterator<Item = (Node, Node)> {
        self.list.iter().filter_map(|constraint| match constraint.rule {
            Rule::Access { pointer, held } if constraint.priority == Priority::Weak => Some((pointer, held)),
            _ => None,
        })
    }

    /// An instruction that is newer than the constraints has no node.
    #[inline]
    pub fn node_of(&self, inst: InstId) -> Option<Node> {
        self.values.get(inst.index())?.expand()
    }
}
