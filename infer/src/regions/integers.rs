//! Tells whose address an integer may be, by a data-flow analysis of the backward slice of each `inttoptr`.
//!
//! ```text
//! %bits = ptrtoint ptr %in to i64           ours
//! %next = add i64 %bits, %argument          ours: an address plus an offset stays in its object
//! %low = and i64 %bits, 3                   a number: the address is gone
//! %sum = add i64 %argument, %low            the host's
//! ```
//!
//! An operation that no rule covers gives `UNKNOWN`, which allows both, so a missing rule costs only precision.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::Site;

/// A mask below this keeps only an address's alignment.
const LOW_BITS: u64 = 1 << 16;

/// What a pointer that is made from an integer may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// Only exposed objects.
    Module,
    /// Only memory outside the module's objects.
    Host,
    Either,
}

/// A set of the things that an integer is on some path.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Origins(u8);

impl Origins {
    const NONE: Self = Self(0);
    /// It is computed from constants, and from the alignment of addresses.
    const NUMBER: Self = Self(1);
    /// It is computed from those and from the host's data, and so holds no address of ours.
    const HOST: Self = Self(2);
    /// It is an address in one of the module's objects, perhaps with a tag in its spare bits.
    const OURS: Self = Self(4);
    const UNKNOWN: Self = Self(8);

    fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn members(self) -> impl Iterator<Item = Self> {
        [Self::NUMBER, Self::HOST, Self::OURS, Self::UNKNOWN].into_iter().filter(move |one| self.0 & one.0 != 0)
    }

    /// Applies a rule to each pair of members.
    fn combine(self, other: Self, rule: impl Fn(Self, Self) -> Self) -> Self {
        let results = self.members().flat_map(|left| other.members().map(move |right| (left, right)));
        results.fold(Self::NONE, |all, (left, right)| all.join(rule(left, right)))
    }

    /// The rule of an operation that does not keep an address whole.
    fn mixed(left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::NUMBER, Self::NUMBER) => Self::NUMBER,
            (Self::NUMBER | Self::HOST, Self::NUMBER | Self::HOST) => Self::HOST,
            _ => Self::UNKNOWN,
        }
    }

    fn owner(self) -> Owner {
        if self == Self::OURS {
            Owner::Module
        } else if self.join(Self::NUMBER) == Self::HOST.join(Self::NUMBER) {
            Owner::Host
        } else {
            Owner::Either
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct NodeId(u32);
entity_impl!(NodeId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IntegerSubject {
    Value(FuncId, Value),
    /// What a function returns.
    Result(FuncId),
}

/// How a node's origins follow from those of others.
enum IntegerRule {
    Fixed(Origins),
    /// A load is the host's if it can only read what the host wrote, and is unknown otherwise.
    Load(Site),
    AnyOf(Vec<NodeId>),
    /// `mask` is the right operand's value, if that is a constant.
    Binary {
        op: BinOp,
        operands: [NodeId; 2],
        mask: Option<u64>,
    },
    /// The operands are only computed with, as in a comparison or a change of width.
    Mixed(Vec<NodeId>),
}

impl IntegerRule {
    fn inputs(&self) -> &[NodeId] {
        match self {
            Self::Fixed(_) | Self::Load(_) => &[],
            Self::AnyOf(inputs) | Self::Mixed(inputs) => inputs,
            Self::Binary { operands, .. } => operands,
        }
    }
}

/// The integers from which some others are computed, across calls.
pub struct Slice {
    rules: PrimaryMap<NodeId, IntegerRule>,
    users: SecondaryMap<NodeId, Vec<NodeId>>,
    /// The node of each integer that the slice was made for.
    sinks: Vec<NodeId>,
}

impl Slice {
    pub fn new(module: &Module, integers: impl Iterator<Item = (FuncId, Value)>) -> Self {
        let mut slicer = Slicer::new(module);
        let sinks = integers.map(|(function, value)| slicer.node(IntegerSubject::Value(function, value))).collect();
        let mut slice = Self { rules: PrimaryMap::new(), users: SecondaryMap::new(), sinks };
        // Making a rule may number more nodes, each of which then needs its own.
        while let Some(&subject) = slicer.subjects.get(slice.rules.next_key()) {
            let node = slice.rules.push(slicer.rule(subject));
            for &input in slice.rules[node].inputs() {
                slice.users[input].push(node);
            }
        }
        slice
    }

    /// The owner of each integer that the slice was made for, from the least fixed point of the rules.
    pub fn owners(&self, reads_only_host_data: impl Fn(Site) -> bool) -> Vec<Owner> {
        let mut origins = SecondaryMap::<NodeId, Origins>::new();
        // Each change is passed on by itself, so that a node with thousands of inputs does not read them all each time.
        let mut changed = Vec::new();
        for (node, rule) in &self.rules {
            origins[node] = match *rule {
                IntegerRule::Fixed(fixed) => fixed,
                IntegerRule::Load(site) if reads_only_host_data(site) => Origins::HOST,
                IntegerRule::Load(_) => Origins::UNKNOWN,
                _ => continue,
            };
            changed.push(node);
        }
        while let Some(input) = changed.pop() {
            for &node in &self.users[input] {
                let found = match self.rules[node] {
                    IntegerRule::AnyOf(_) => origins[input],
                    IntegerRule::Binary { op, operands: [left, right], mask } => {
                        origins[left].combine(origins[right], |left, right| binary(op, left, right, mask))
                    }
                    IntegerRule::Mixed(ref inputs) => {
                        inputs.iter().fold(Origins::NUMBER, |all, &it| all.combine(origins[it], Origins::mixed))
                    }
                    IntegerRule::Fixed(_) | IntegerRule::Load(_) => unreachable!("a node with no inputs uses none"),
                };
                if origins[node].join(found) != origins[node] {
                    origins[node] = origins[node].join(found);
                    changed.push(node);
                }
            }
        }
        self.sinks.iter().map(|&sink| origins[sink].owner()).collect()
    }
}

fn binary(op: BinOp, left: Origins, right: Origins, mask: Option<u64>) -> Origins {
    use Origins as O;
    match (op, left, right) {
        // LLVM lets such a pointer reach only what the addresses in its computation could.
        (BinOp::Add | BinOp::Or | BinOp::Sub, O::OURS, O::NUMBER | O::HOST) => O::OURS,
        (BinOp::Add | BinOp::Or, O::NUMBER | O::HOST, O::OURS) => O::OURS,
        (BinOp::And | BinOp::URem, O::OURS, _) if mask.is_some_and(|mask| mask < LOW_BITS) => O::NUMBER,
        // These round an address down, or change its tag.
        (BinOp::And, O::OURS, _) if mask.is_some_and(keeps_address) => O::OURS,
        (BinOp::Xor, O::OURS, _) if mask.is_some_and(|mask| mask < LOW_BITS) => O::OURS,
        _ => Origins::mixed(left, right),
    }
}

/// Whether a mask has every bit from the low ones up to bit 47, above which an address may have a tag.
fn keeps_address(mask: u64) -> bool {
    const ADDRESS_BITS: u64 = (1 << 48) - LOW_BITS;
    mask & ADDRESS_BITS == ADDRESS_BITS
}

/// Numbers the nodes of a slice, and finds their rules.
struct Slicer<'m> {
    module: &'m Module,
    subjects: PrimaryMap<NodeId, IntegerSubject>,
    nodes: FxHashMap<IntegerSubject, NodeId>,
    /// The direct calls of each function, with their callers.
    calls: SecondaryMap<FuncId, Vec<(FuncId, &'m Inst)>>,
    addressed: EntitySet<FuncId>,
}

impl<'m> Slicer<'m> {
    fn new(module: &'m Module) -> Self {
        let mut calls = SecondaryMap::<_, Vec<_>>::new();
        for (caller, body) in module.bodies() {
            for (_, inst) in body.code() {
                if let Op::Call(callee) = inst.op {
                    calls[callee].push((caller, inst));
                }
            }
        }
        let mut addressed = EntitySet::new();
        addressed.extend(module.addressed_functions());
        Self { module, subjects: PrimaryMap::new(), nodes: FxHashMap::default(), calls, addressed }
    }

    fn node(&mut self, subject: IntegerSubject) -> NodeId {
        *self.nodes.entry(subject).or_insert_with(|| self.subjects.push(subject))
    }

    fn nodes(&mut self, function: FuncId, values: &[Value]) -> Vec<NodeId> {
        values.iter().map(|&value| self.node(IntegerSubject::Value(function, value))).collect()
    }

    fn rule(&mut self, subject: IntegerSubject) -> IntegerRule {
        let module = self.module;
        match subject {
            IntegerSubject::Value(function, value) if let Some(id) = value.as_inst() => {
                self.rule_of_inst((function, id))
            }
            IntegerSubject::Value(_, constant) => IntegerRule::Fixed(match module.as_const(constant) {
                Some(Const::Bits(_) | Const::Undef) => Origins::NUMBER,
                Some(Const::Specialised { .. }) => Origins::HOST,
                _ => Origins::UNKNOWN,
            }),
            IntegerSubject::Result(function) => {
                let Some(body) = &module.functions[function].body else { return IntegerRule::Fixed(Origins::UNKNOWN) };
                let returns = body.code().filter(|(_, inst)| inst.op == Op::Return);
                IntegerRule::AnyOf(returns.flat_map(|(_, inst)| self.nodes(function, &inst.args)).collect())
            }
        }
    }

    fn rule_of_inst(&mut self, site @ (function, id): Site) -> IntegerRule {
        let module = self.module;
        let inst = &module.body(function)[id];
        let Type::Int(bits) = module.types[inst.ty] else { return IntegerRule::Fixed(Origins::UNKNOWN) };
        match inst.op {
            Op::Cast(CastOp::PtrToInt) if bits >= module.types.data_layout.pointer_bits => {
                IntegerRule::Fixed(Origins::OURS)
            }
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) | Op::ICmp(_) => {
                IntegerRule::Mixed(self.nodes(function, &inst.args))
            }
            Op::Binary(op) => {
                let [_, right] = inst.operands();
                let operands = inst.operands().map(|value| self.node(IntegerSubject::Value(function, value)));
                // Sign extension makes a narrow pointer's mask read as a wide one's does.
                IntegerRule::Binary { op, operands, mask: module.as_signed(right).map(i64::cast_unsigned) }
            }
            Op::Phi(_) => IntegerRule::AnyOf(self.nodes(function, &inst.args)),
            Op::Select => {
                let [_, if_true, if_false] = inst.operands();
                IntegerRule::AnyOf(self.nodes(function, &[if_true, if_false]))
            }
            Op::Load { .. } => IntegerRule::Load(site),
            Op::Call(callee) => IntegerRule::AnyOf(vec![self.node(IntegerSubject::Result(callee))]),
            Op::Param => self.rule_of_param(site),
            _ => IntegerRule::Fixed(Origins::UNKNOWN),
        }
    }

    fn rule_of_param(&mut self, (id, param): Site) -> IntegerRule {
        let function = &self.module.functions[id];
        let calls = self.calls[id].clone();
        if function.entry.is_some() && calls.is_empty() && !self.addressed.contains(id) {
            return IntegerRule::Fixed(Origins::HOST);
        }
        // It has callers that are not in the list.
        if function.is_root() || self.addressed.contains(id) {
            return IntegerRule::Fixed(Origins::UNKNOWN);
        }
        let position = self.module.body(id).params.iter().position(|&it| it == param).expect("it is a parameter");
        IntegerRule::AnyOf(
            calls.iter().map(|&(caller, call)| self.node(IntegerSubject::Value(caller, call.args[position]))).collect(),
        )
    }
}
