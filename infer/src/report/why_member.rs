//! Tells why a struct has a member: what lists it, and which accesses agree or clash with it.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use super::Report;
use super::answers::Evidence;
use super::chains::Point;
use super::graph::Graph;
use super::text::{NAME, TYPE, WARNING};
use super::why::MOST_USES;
use crate::pointees::constraints::{Node, Rule};
use crate::{Site, first_members};

/// An access to some of a member's bytes.
struct MemberUse {
    site: Site,
    ty: TypeId,
    /// From the start of the struct.
    offset: u64,
}

impl Report {
    /// `member` is a name, or the offset of any of its bytes.
    pub(super) fn explain_member(&self, name: &str, member: &str) -> Result<String> {
        let types = &self.module.types;
        let facts = &self.pointees.facts;
        let is_named = |&ty: &TypeId| [name.to_owned(), sigiled('%', &name[1..])].contains(&self.show(ty));
        let mut holders: Vec<TypeId> = facts.structs.keys().copied().filter(is_named).collect();
        holders.sort_unstable();
        let refusal =
            |message| Diagnostic::of(ErrorKind::InvalidOption, message).help("`spv-infer dump` lists the structs");
        let name = sigiled('%', name[1..].trim_matches('"'));
        let Some(&holder) = holders.first() else { return Err(refusal(format!("no struct is called {name}"))) };
        let mut graph = Graph::new(self);
        let is_wanted = |it: &Member| match member.parse::<u64>() {
            Ok(offset) => offset.checked_sub(it.offset).is_some_and(|inside| inside < types.size(it.ty)),
            Err(_) => holders.iter().any(|&holder| graph.member(holder, *it).name.as_deref() == Some(member)),
        };
        let Some(found) = types.members(holder).filter(is_wanted).last() else {
            return Err(refusal(format!(
                "{name} has no known member at or called {}",
                sigiled('%', member)[1..].to_owned()
            )));
        };
        let described = graph.member(holder, found);
        let label = described.name.map(|it| format!(" {}", &sigiled('%', &it)[1..])).unwrap_or_default();
        let ty = self.show(found.ty);
        let mut text = format!("{NAME}{name}{NAME:#} has {TYPE}{ty}{TYPE:#}{label} at byte {}\n", found.offset);
        text += match described.evidence {
            Evidence::Declared => "  it is declared, by a type of the IR or by debug info\n",
            Evidence::Accessed => "  it is accessed\n",
            Evidence::Hinted => "  it is hinted: TBAA lists it, and no access confirms its type\n",
            Evidence::Guessed => "  it is guessed: the code only takes its address, or moves its bytes\n",
        };
        if facts.structs[&holder].is_guessed {
            text += "  some uses of the struct are taken to be one only because their names are alike\n";
        }
        let agrees = |it: &MemberUse| {
            let inside = innermost_at(types, found.ty, it.offset - found.offset).filter(|&(_, rest)| rest == 0);
            inside.is_some_and(|(ty, _)| first_members(types, ty).any(|ty| self.pointees.erased(ty) == it.ty))
        };
        let (agreeing, clashing): (Vec<_>, _) = self.member_uses(&holders, found).into_iter().partition(agrees);
        let clash_heading = format!("{WARNING}uses that clash:{WARNING:#}");
        for (heading, uses) in [("uses that agree:", &agreeing), (&clash_heading, &clashing)] {
            if !uses.is_empty() {
                text += &format!("  {heading}\n");
            }
            for it in uses.iter().take(MOST_USES) {
                text += &self.quote(None, it.site, Some(format!("{} at byte {}", self.show(it.ty), it.offset)));
            }
            if uses.len() > MOST_USES {
                text += &format!("    and {} more\n", uses.len() - MOST_USES);
            }
        }
        if described.clashed && clashing.is_empty() {
            text += &format!(
                "  {WARNING}clash:{WARNING:#} a struct that was unified with this one has another type or name there\n"
            );
        }
        Ok(text)
    }

    fn member_uses(&self, holders: &[TypeId], member: Member) -> Vec<MemberUse> {
        let types = &self.module.types;
        let bytes = member.offset..member.offset + types.size(member.ty);
        let mut uses = Vec::new();
        let mut seen = FxHashSet::default();
        for function in self.module.definitions() {
            let constraints = &self.constraints(function).list;
            let ty = |node| self.answer(Point { function, node }).ty;
            let mut places = SecondaryMap::<Node, Vec<(Node, u64)>>::new();
            for constraint in constraints {
                if let Rule::Member { holder, offset: offset @ 0.., member, .. } = constraint.rule {
                    places[member].push((holder, offset as u64));
                }
            }
            for constraint in constraints {
                let (Rule::Access { pointer, held }, Some(inst)) = (constraint.rule, constraint.cause.expand()) else {
                    continue;
                };
                // A hint has the same rule, but is no access.
                if !self.module.body(function)[inst].op.is_access() {
                    continue;
                }
                let mut bases = [(pointer, 0)].into_iter().chain(places[pointer].iter().copied());
                let offset = bases.find_map(|(base, offset)| {
                    offset_in(types, ty(base), offset, holders).filter(|it| bytes.contains(it))
                });
                if let Some(offset) = offset.filter(|_| seen.insert((self.module.original(function), inst))) {
                    uses.push(MemberUse { site: (function, inst), ty: self.pointees.erased(ty(held)), offset });
                }
            }
        }
        uses
    }
}

/// The member or the element that has the byte at `offset`, and that byte's offset in it.
fn part_at(types: &Types, ty: TypeId, offset: u64) -> Option<(TypeId, u64)> {
    match &types[ty] {
        Type::Struct(fields) => {
            fields.members.iter().rfind(|it| it.offset <= offset).map(|it| (it.ty, offset - it.offset))
        }
        &Type::Array(element, _) | &Type::Vector(element, _) => {
            Some((element, offset.checked_rem(types.size(element))?))
        }
        _ => None,
    }
}

/// The outermost part that starts at `offset`, or else the scalar that has that byte.
fn innermost_at(types: &Types, ty: TypeId, offset: u64) -> Option<(TypeId, u64)> {
    std::iter::successors(Some((ty, offset)), |&(ty, offset)| part_at(types, ty, offset).filter(|_| offset != 0)).last()
}

/// Where the byte at `offset` in `outer` lies in one of `holders`, if it is in any.
fn offset_in(types: &Types, outer: TypeId, offset: u64, holders: &[TypeId]) -> Option<u64> {
    let mut parts = std::iter::successors(Some((outer, offset)), |&(ty, offset)| part_at(types, ty, offset));
    parts.find(|(ty, _)| holders.contains(ty)).map(|(_, offset)| offset)
}
