//! Finds the members that code uses, by following each GEP, access and flow through its pointer's type.
//!
//! The solver notes the uses that shaped a struct. It has no note of one that only descends to a first member, nor of
//! those that another instance of the same struct had.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use super::Report;
use super::chains::Point;
use crate::factors::chosen_offsets;
use crate::pointees::constraints::Rule;
use crate::unify::Evidence;
use crate::{MemberPath, Site, first_member};

/// Each is a struct with its pointers erased, and an offset in it.
#[derive(Default)]
pub struct UsedMembers(FxHashSet<(TypeId, u64)>);

impl UsedMembers {
    pub fn find(report: &Report) -> Self {
        let mut used = Self::default();
        for (&holder, facts) in &report.pointees.facts.structs {
            let members = facts.members.iter().filter(|(_, it)| it.evidence.has_any(Evidence::USED));
            used.0.extend(members.map(|(&offset, _)| (report.pointees.erased(holder), offset)));
        }
        for (function, body) in report.module.bodies() {
            let pointee = |node| report.answer(Point { function, node }).ty;
            for constraint in &report.constraints(function).list {
                let Some(cause) = constraint.cause.expand() else { continue };
                match (constraint.rule, &body[cause].op) {
                    (Rule::Access { pointer, held }, op) if op.is_access() => {
                        used.descend(report, pointee(pointer), pointee(held));
                    }
                    (Rule::Flow { from, to }, Op::Phi(_) | Op::Select) => {
                        used.descend(report, pointee(from), pointee(to))
                    }
                    _ => {}
                }
            }
            for (id, _) in body.code() {
                used.add_gep(report, (function, id));
            }
        }
        used
    }

    pub fn has(&self, report: &Report, holder: TypeId, offset: u64) -> bool {
        self.0.contains(&(report.pointees.erased(holder), offset))
    }

    fn add_gep(&mut self, report: &Report, site: Site) -> Option<()> {
        let module = &report.module;
        let body = module.body(site.0);
        let gep = &body[site.1];
        let Op::Offset(offset) = &gep.op else { return None };
        let wanted = report.pointees.of_value(site)?;
        let pointee = |pointer| report.pointees.known_pointee(module, site.0, pointer);
        // An optimiser may add the index of `s->array[i]` first, and then the array's offset.
        if let Some(base @ Inst { op: Op::Offset(step), .. }) = body.definition(gep.pointer())
            && !base.flags.has(Flags::IN_BOUNDS)
            && let Some(start) = pointee(base.pointer())
        {
            self.add_path(report, start, offset.constant.wrapping_add(step.constant), &step.strides, wanted);
        }
        for constant in chosen_offsets(module, body, gep).unwrap_or([offset.constant; 2]) {
            self.add_path(report, pointee(gep.pointer())?, constant, &offset.strides, wanted);
        }
        Some(())
    }

    fn add_path(&mut self, report: &Report, mut holder: TypeId, constant: i64, strides: &[i64], wanted: TypeId) {
        let types = &report.module.types;
        let indexed = MemberPath::to_offset(types, holder, constant, strides);
        let Some(path) = indexed.or_else(|| MemberPath::to_offset(types, holder, constant, &[])) else { return };
        for index in &path.indices {
            let position = if types.as_struct(holder).is_some() { index.constant as u64 } else { 0 };
            let member = types.member(holder, position);
            self.0.insert((report.pointees.erased(holder), member.offset));
            holder = member.ty;
        }
        self.descend(report, path.end, wanted);
    }

    /// Adds the first members that lead from one type to another, if any do.
    fn descend(&mut self, report: &Report, mut from: TypeId, to: TypeId) {
        let erased = |ty| report.pointees.erased(ty);
        let mut holders = Vec::new();
        while erased(from) != erased(to) {
            let Some((_, first)) = first_member(&report.module.types, from) else { return };
            holders.push((erased(from), 0));
            from = first;
        }
        self.0.extend(holders);
    }
}
