//! One walk over the module gives the constraints, each with the instruction that caused it.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};

use crate::ir::*;
use crate::solve::evidence::{Fact, Site, Strides};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

/// A pointer. A value that only holds pointers counts as a pointer to its own type.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub subject: Subject,
    pub declared: Option<TypeId>,
    /// Wins if nothing explains more: a GEP's result type, a mangled name's or metadata's.
    pub hint: Option<TypeId>,
    /// A parameter's own uses outrank its callers.
    pub is_param: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Value(FuncId, InstId),
    /// Of a declaration.
    Param(FuncId, u32),
    Result(FuncId),
    Global(GlobalId),
    /// An address in an initialiser.
    Constant,
    /// A place in memory, or in an aggregate, that holds a pointer.
    Cell,
}

/// `to` is `from` plus an offset. With no offset this is `Same`, and `to` may have several such sources.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    pub from: NodeId,
    pub to: NodeId,
    pub offset: i64,
    pub strides: Strides,
    pub cause: Option<Site>,
}

impl Flow {
    pub fn same(from: NodeId, to: NodeId, cause: Option<Site>) -> Self {
        Self { from, to, offset: 0, strides: Strides::default(), cause }
    }
}

/// `value` is, or holds what is, at `offset` in what `holder` points to.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub holder: NodeId,
    pub offset: i64,
    pub value: NodeId,
    pub kind: PartKind,
    pub cause: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Loaded,
    Stored,
    Aggregate,
}

#[derive(Default)]
pub struct Constraints {
    pub nodes: PrimaryMap<NodeId, Node>,
    pub flows: Vec<Flow>,
    pub holds: Vec<(NodeId, Fact)>,
    pub parts: Vec<Part>,
    /// Pointers that are compared or copied between. One lends its type to another that has none.
    pub peers: Vec<(NodeId, NodeId, Site)>,
    pub globals: PrimaryMap<GlobalId, NodeId>,
    pub signatures: SecondaryMap<FuncId, Signature>,
    /// The nodes of all bodies' instructions, end to end.
    values: Vec<PackedOption<NodeId>>,
}

#[derive(Clone, Default)]
pub struct Signature {
    pub params: Vec<Option<NodeId>>,
    pub result: Option<NodeId>,
    first_value: usize,
}

/// Whether the solver is to choose a global's element type.
pub fn is_untyped(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(TypeId::VOID, _) | Type::SpecArray(TypeId::VOID, _))
}

/// What a GEP's type says, less the `[0 x T]` that front ends use for a slice.
pub fn spelled_type(types: &Types, ty: TypeId) -> Option<TypeId> {
    match types[ty] {
        Type::Array(element, 0) => spelled_type(types, element),
        _ => (types.size(ty) != 0).then_some(ty),
    }
}

impl Constraints {
    pub fn new(module: &Module) -> Self {
        let mut all = Self::default();
        for (id, global) in &module.globals {
            let node = all.add(Subject::Global(id), Some(global.ty).filter(|&ty| !is_untyped(&module.types, ty)));
            all.globals.push(node);
        }
        module.live_functions().for_each(|(id, function)| all.declare(module, id, function));
        for (id, global) in module.live_globals() {
            global.initializer.into_iter().for_each(|value| all.initializer(module, all.globals[id], 0, value));
        }
        for (function, body) in module.bodies() {
            body.code().for_each(|(id, inst)| all.instruction(module, body, (function, id), inst));
        }
        all
    }

    pub fn add(&mut self, subject: Subject, declared: Option<TypeId>) -> NodeId {
        self.nodes.push(Node { subject, declared, hint: None, is_param: false })
    }

    fn add_value(&mut self, types: &Types, subject: Subject, ty: TypeId) -> Option<NodeId> {
        types.has_pointers(ty).then(|| self.add(subject, (!types.is_pointer(ty)).then_some(ty)))
    }

    fn declare(&mut self, module: &Module, id: FuncId, function: &Function) {
        let (types, first_value) = (&module.types, self.values.len());
        if let Some(body) = &function.body {
            self.values.resize(first_value + body.insts.len(), None.into());
            for (inst, Inst { ty, .. }) in body.values() {
                self.values[first_value + inst.index()] = self.add_value(types, Subject::Value(id, inst), *ty).into();
            }
        }
        let mut params = Vec::with_capacity(function.params.len());
        for (position, param) in function.params.iter().enumerate() {
            let node = match &function.body {
                Some(body) => self.values[first_value + body.params[position].index()].expand(),
                None => self.add_value(types, Subject::Param(id, position as u32), param.ty),
            };
            if let Some(node) = node.map(|node| &mut self.nodes[node]) {
                node.declared = node.declared.or(param.by_value).or(param.declared);
                (node.hint, node.is_param) = (param.hint, true);
            }
            params.push(node);
        }
        self.signatures[id] =
            Signature { params, result: self.add_value(types, Subject::Result(id), function.result), first_value };
    }

    #[inline]
    pub fn of_inst(&self, (function, inst): Site) -> Option<NodeId> {
        self.values[self.signatures[function].first_value + inst.index()].expand()
    }

    pub fn of_value(&self, module: &Module, function: FuncId, value: Value) -> Option<NodeId> {
        match value.as_inst() {
            Some(inst) => self.of_inst((function, inst)),
            None => module.as_global(value).map(|global| self.globals[global]),
        }
    }

    fn initializer(&mut self, module: &Module, holder: NodeId, offset: u64, value: Value) {
        let Some(ty) = value.as_const().map(|id| module.consts.ty(id)).filter(|&ty| module.types.has_pointers(ty))
        else {
            return;
        };
        if let Some(Const::Composite(members)) = module.as_const(value) {
            for (member, &value) in module.types.members(ty).zip(members) {
                self.initializer(module, holder, offset + member.offset, value);
            }
        } else if let Some((Base::Global(global), inside)) = module.constant_address(value) {
            let value = self.add(Subject::Constant, None);
            self.flows.push(Flow { offset: inside, ..Flow::same(self.globals[global], value, None) });
            self.parts.push(Part { holder, offset: offset as i64, value, kind: PartKind::Stored, cause: None });
        }
    }

    fn instruction(&mut self, module: &Module, body: &Body, site: Site, inst: &Inst) {
        let types = &module.types;
        let (result, cause) = (self.of_inst(site), Some(site));
        let node = |all: &Self, position: usize| all.of_value(module, site.0, inst.args[position]);
        let ty = |position: usize| module.type_of(body, inst.args[position]);
        // Each of these does nothing unless both its nodes exist.
        let part = |all: &mut Self, holder: Option<NodeId>, offset: u64, value: Option<NodeId>, ty, kind| {
            let kind = if types.is_pointer(ty) { kind } else { PartKind::Aggregate };
            all.parts.extend(holder.zip(value).map(|(holder, value)| Part {
                holder,
                offset: offset as i64,
                value,
                kind,
                cause,
            }));
        };
        let same = |all: &mut Self, position: usize, to: Option<NodeId>| match node(all, position).zip(to) {
            Some((from, to)) if types.is_pointer(ty(position)) => all.flows.push(Flow::same(from, to, cause)),
            Some((from, to)) => part(all, Some(from), 0, Some(to), ty(position), PartKind::Aggregate),
            None => {}
        };
        let holds = |all: &mut Self, position: usize, ty| {
            all.holds.extend(node(all, position).map(|node| (node, Fact::new(ty, site))))
        };
        let stores = |all: &mut Self, holder, offset, position| {
            part(all, holder, offset, node(all, position), ty(position), PartKind::Stored)
        };
        match &inst.op {
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
                holds(self, 0, if inst.ty == TypeId::VOID { ty(1) } else { inst.ty });
                let pointer = node(self, 0);
                part(self, pointer, 0, result, inst.ty, PartKind::Loaded);
                (1..inst.args.len()).for_each(|position| stores(self, pointer, 0, position));
            }
            Op::Call(callee) => {
                for (position, param) in module.functions[*callee].params.iter().enumerate() {
                    same(self, position, self.signatures[*callee].params[position]);
                    let hint = param.hint.filter(|_| module.functions[*callee].body.is_none());
                    param.by_value.or(param.declared).or(hint).into_iter().for_each(|ty| holds(self, position, ty));
                }
                match self.signatures[*callee].result.zip(result) {
                    Some((from, to)) if types.is_pointer(inst.ty) => self.flows.push(Flow::same(from, to, cause)),
                    _ => part(self, self.signatures[*callee].result, 0, result, inst.ty, PartKind::Aggregate),
                }
            }
            Op::Return if !inst.args.is_empty() => same(self, 0, self.signatures[site.0].result),
            Op::ICmp(_) | Op::MemCopy { .. } => {
                self.peers.extend(node(self, 0).zip(node(self, 1)).map(|(a, b)| (a, b, site)))
            }
            _ if result.is_none() => {}
            &Op::Alloca { ty, .. } | &Op::View(ty) => {
                result.into_iter().for_each(|node| self.nodes[node].declared = Some(ty));
                if matches!(inst.op, Op::View(_)) {
                    holds(self, 0, ty);
                    part(
                        self,
                        node(self, 0).filter(|_| types.has_pointers(ty)),
                        0,
                        result,
                        TypeId::VOID,
                        PartKind::Aggregate,
                    );
                }
            }
            Op::Offset(offset) if types.is_pointer(inst.ty) => {
                let (source, reached) = offset.spelled.unzip();
                source.and_then(|ty| spelled_type(types, ty)).into_iter().for_each(|ty| holds(self, 0, ty));
                result
                    .into_iter()
                    .for_each(|node| self.nodes[node].hint = reached.and_then(|ty| spelled_type(types, ty)));
                let flow = |(from, to)| Flow {
                    from,
                    to,
                    offset: offset.constant,
                    strides: Strides::of(&offset.strides),
                    cause,
                };
                self.flows.extend(node(self, 0).zip(result).map(flow));
            }
            Op::Phi(_) | Op::Select | Op::Shuffle(_) | Op::Binding | Op::Cast(_) => {
                (0..inst.args.len()).for_each(|position| same(self, position, result));
            }
            Op::Extract(path) => {
                part(self, node(self, 0), types.member_at(ty(0), path).offset, result, inst.ty, PartKind::Loaded)
            }
            Op::ExtractLane => part(self, node(self, 0), 0, result, inst.ty, PartKind::Loaded),
            Op::Insert(path) => {
                same(self, 0, result);
                stores(self, result, types.member_at(inst.ty, path).offset, 1);
            }
            Op::InsertLane | Op::Offset(_) => {
                (0..inst.args.len()).for_each(|position| stores(self, result, 0, position))
            }
            Op::Construct => types
                .members(inst.ty)
                .enumerate()
                .for_each(|(position, member)| stores(self, result, member.offset, position)),
            _ => {}
        }
    }
}
