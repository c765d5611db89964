//! Numbers the types that a report shows, and describes each.

use rustc_hash::FxHashMap;
use spv_infer_ir as ir;

use super::Report;
use super::answers::{Evidence, Kind, Member, MemberText, Struct, StructText, Type, TypeId};
use super::uses::UsedMembers;
use crate::pointees::facts::StructFacts;
use crate::unify;

/// A type with its pointers typed, or a value's pointer to one, which the module need not have as a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Type(ir::TypeId),
    Pointer(ir::Space, ir::TypeId),
}

pub struct Graph<'r> {
    report: &'r Report,
    ids: FxHashMap<Node, TypeId>,
    nodes: Vec<(Node, String)>,
    /// Empty unless the reader is told of them.
    pub used: UsedMembers,
}

impl<'r> Graph<'r> {
    pub fn new(report: &'r Report) -> Self {
        Self { report, ids: FxHashMap::default(), nodes: Vec::new(), used: UsedMembers::default() }
    }

    pub fn id(&mut self, ty: ir::TypeId) -> TypeId {
        match self.report.module.types[ty] {
            ir::Type::TypedPtr(space, pointee) => self.node(Node::Pointer(space, pointee)),
            _ => self.node(Node::Type(ty)),
        }
    }

    /// A value's type, with the answer for it filled in.
    pub fn id_of_value(&mut self, ty: ir::TypeId, answer: Option<ir::TypeId>) -> TypeId {
        match (answer, self.report.module.types.space(ty)) {
            (Some(pointee), Some(space)) => self.node(Node::Pointer(space, pointee)),
            _ => self.id(answer.unwrap_or(ty)),
        }
    }

    pub fn text(&mut self, ty: ir::TypeId) -> String {
        let id = self.id(ty);
        self.nodes[id.0].1.clone()
    }

    fn node(&mut self, node: Node) -> TypeId {
        *self.ids.entry(node).or_insert_with(|| {
            let text = match node {
                Node::Type(ty) => self.report.show(ty),
                Node::Pointer(space, to) => format!("{}{}*", self.report.show(to), self.report.notation.suffix(space)),
            };
            self.nodes.push((node, text));
            TypeId(self.nodes.len() - 1)
        })
    }

    /// The types that have ids, and all that they reach. And the structs among those, by name.
    pub fn finish(mut self) -> (Vec<Type>, Vec<StructText>) {
        let report = self.report;
        let types = &report.module.types;
        let mut described = Vec::new();
        let mut structs = Vec::new();
        while let Some((node, text)) = self.nodes.get(described.len()).cloned() {
            let id = TypeId(described.len());
            let (layout, kind) = match node {
                Node::Type(ty) => (types.layout(ty), self.kind(ty)),
                Node::Pointer(space, pointee) => (
                    types.layout(types.size_t()),
                    Kind::Pointer { pointee: Some(self.id(pointee)), space: space.to_string() },
                ),
            };
            // A cast names the type of an access as the input does, whose typed form is the one to define.
            if let (Node::Type(ty), Kind::Struct(_)) = (node, &kind)
                && !(types.has_opaque_pointers(ty) && report.storage.is_none())
            {
                structs.push((id, ty));
            }
            described.push(Type { id, text, size: layout.size, align: layout.align, kind });
        }
        let structs = by_name(report, &described, structs);
        (described, structs)
    }

    fn kind(&mut self, ty: ir::TypeId) -> Kind {
        let facts = &self.report.pointees.facts;
        match self.report.module.types[ty] {
            _ if facts.unknown == Some(ty) => Kind::Unknown,
            ir::Type::Void => Kind::Void,
            ir::Type::Int(bits) => Kind::Integer { bits },
            ir::Type::Float(bits) => Kind::Float { bits },
            ir::Type::Vector(lane, length) => Kind::Vector { element: self.id(lane), length },
            ir::Type::Array(element, length) => Kind::Array { element: self.id(element), length: Some(length) },
            ir::Type::SpecArray(element, _) => Kind::Array { element: self.id(element), length: None },
            ir::Type::Ptr(space) | ir::Type::TypedPtr(space, _) => {
                Kind::Pointer { pointee: None, space: space.to_string() }
            }
            ir::Type::Opaque(_) => Kind::Opaque,
            ir::Type::Struct(_) => {
                let members = self.report.module.types.members(ty).map(|member| self.member(ty, member)).collect();
                let flag = |of: fn(&StructFacts) -> bool| facts.structs.get(&ty).is_some_and(of);
                let union = flag(|it| it.is_union);
                Kind::Struct(Struct {
                    members,
                    union,
                    open: flag(|it| it.may_be_larger),
                    guessed: flag(|it| it.is_guessed),
                })
            }
        }
    }

    pub fn member(&mut self, holder: ir::TypeId, member: ir::Member) -> Member {
        use unify::Evidence as Flags;
        let facts = &self.report.pointees.facts;
        let known = facts.structs.get(&holder).and_then(|it| it.members.get(&member.offset));
        // A struct that the solver never saw is one that the module declares.
        let flags = known.map_or(Flags::DECLARED, |it| it.evidence);
        let inner = facts.structs.get(&member.ty).into_iter().flat_map(|it| it.members.values());
        // A struct's members are the evidence for it.
        let is_only_hinted = flags.has_any(Flags::HINTED) && !flags.has_any(Flags::USED);
        let flags = if is_only_hinted || flags.has_any(Flags::DECLARED | Flags::ACCESSED) {
            flags
        } else {
            inner.fold(flags, |all, it| all | it.evidence)
        };
        let strengths = [
            (Flags::DECLARED, Evidence::Declared),
            (Flags::ACCESSED, Evidence::Accessed),
            (Flags::HINTED, Evidence::Hinted),
        ];
        Member {
            offset: member.offset,
            ty: self.id(member.ty),
            name: known.and_then(|it| it.name).map(|name| facts.names.text(name).into()),
            evidence: strengths.into_iter().find(|&(flag, _)| flags.has_any(flag)).map_or(Evidence::Guessed, |it| it.1),
            used: flags.has_any(Flags::USED) || self.used.has(self.report, holder, member.offset),
            clashed: known.is_some_and(|it| it.evidence.has_any(Flags::CLASHED | Flags::CAST)),
        }
    }
}

/// The uses of one declared struct may differ in their pointees. Its name stands for what they have in common.
fn by_name(report: &Report, types: &[Type], mut structs: Vec<(TypeId, ir::TypeId)>) -> Vec<StructText> {
    // The shorter of two names with one stem has the smaller number.
    structs.sort_by_key(|&(id, _)| {
        let text = &types[id.0].text;
        (text.trim_end_matches(|c: char| c.is_ascii_digit()), text.len(), text)
    });
    let members_of = |id: TypeId| if let Kind::Struct(fields) = &types[id.0].kind { &fields.members[..] } else { &[] };
    let offsets = |id| members_of(id).iter().map(|member| member.offset);
    let is_same =
        |a: &(TypeId, _), b: &(TypeId, _)| types[a.0.0].text == types[b.0.0].text && offsets(a.0).eq(offsets(b.0));
    let describe = |variants: &[(TypeId, ir::TypeId)]| {
        let (id, ty) = variants[0];
        let member = |(position, declared): (usize, ir::Member)| {
            let all = variants.iter().map(|&(id, _)| &members_of(id)[position]);
            let first = &types[members_of(id)[position].ty.0];
            let text = match report.module.types.space(declared.ty) {
                _ if all.clone().all(|it| types[it.ty.0].text == first.text) => first.text.clone(),
                Some(space) => format!("i8{}*", report.notation.suffix(space)),
                None => report.show(report.pointees.erased(declared.ty)),
            };
            let evidence = all.clone().map(|it| it.evidence).max().expect("there is a variant");
            MemberText { offset: declared.offset, ty: text, evidence, clashed: all.clone().any(|it| it.clashed) }
        };
        let members = report.module.types.members(ty).enumerate().map(member).collect();
        StructText { ty: types[id.0].text.clone(), size: types[id.0].size, members }
    };
    structs.chunk_by(is_same).map(describe).collect()
}
