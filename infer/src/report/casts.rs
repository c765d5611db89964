//! Finds the uses that a pointer's type does not fit, by the same routes that the code generator takes.

use spv_infer_ir::*;

use super::Report;
use super::chains::Point;
use crate::factors::chosen_offsets;
use crate::pointees::constraints::{Node, Rule, Subject};
use crate::{Addressing, MemberPath, Route, first_members};

#[derive(Clone, Copy)]
pub struct Cast {
    pub pointer: Point,
    /// The pointee that the use needs.
    pub wanted: TypeId,
    pub at: InstId,
}

impl Report {
    /// One function's casts, in order of their instructions.
    pub(super) fn casts(&self, function: FuncId) -> Vec<Cast> {
        let mut casts = Vec::new();
        // Logical addressing has no casts: a clash is settled by the object's storage type.
        if self.addressing == Addressing::Logical {
            return casts;
        }
        let body = self.module.body(function);
        let constraints = self.constraints(function);
        for constraint in &constraints.list {
            let Some(at) = constraint.cause.expand() else { continue };
            casts.extend(match constraint.rule {
                Rule::Access { pointer, .. } => self.access_cast(Point { function, node: pointer }, at),
                Rule::Flow { from, to } if !matches!(body[at].op, Op::Offset(_)) => {
                    self.flow_cast(function, from, to, at)
                }
                _ => None,
            });
        }
        for (at, inst) in body.code() {
            if let Op::Offset(offset) = &inst.op
                && self.module.types.is_pointer(inst.ty)
                && let Some(pointer) = self.point_of(function, inst.args[0])
                && let Some(wanted) = self.pointees.of_value((function, at))
                && Route::find(&self.module.types, self.answer(pointer).ty, Some(offset), wanted).casts(wanted)
            {
                casts.push(Cast { pointer, wanted, at });
            }
        }
        if !self.is_lowered {
            casts.retain(|cast| !self.is_only_formal(&body[cast.at], cast));
        }
        casts.sort_by_key(|cast| (cast.at, cast.pointer.node));
        casts.dedup_by_key(|cast| (cast.at, cast.pointer.node));
        casts
    }

    /// Whether a cast is between two spellings of one type, to a pointer of which nothing is known, or for a choice of
    /// two members. Code needs such a cast, but it tells a reader nothing.
    fn is_only_formal(&self, at: &Inst, cast: &Cast) -> bool {
        let from = self.answer(cast.pointer).ty;
        let types = &self.module.types;
        let is_member = |offset| {
            let path = MemberPath::to_offset(types, from, offset, &[]);
            path.and_then(|path| path.descend_to(types, |ty| ty == cast.wanted)).is_some()
        };
        if let Some(offsets) = chosen_offsets(&self.module, self.module.body(cast.pointer.function), at) {
            return offsets.into_iter().all(is_member);
        }
        // A flexible array lies past the end of its struct, where no route leads.
        if let Op::Offset(offset) = &at.op {
            return offset
                .spelled
                .is_some_and(|(source, _)| source == self.pointees.erased(from) && types.as_struct(source).is_some());
        }
        self.pointees.facts.unknown == Some(cast.wanted) || self.show(from) == self.show(cast.wanted)
    }

    fn access_cast(&self, pointer: Point, at: InstId) -> Option<Cast> {
        let body = self.module.body(pointer.function);
        let wanted = match (&body[at].op, &body[at].args[..]) {
            // A hint says what a pointer leads to, which no instruction needs.
            (_, [address, ..]) if self.point_of(pointer.function, *address) != Some(pointer) => return None,
            (&Op::View(ty), _) => ty,
            (Op::Load { .. } | Op::Atomic(..), [_]) => body[at].ty,
            (Op::Store { .. } | Op::Atomic(..), &[_, stored, ..]) => self.module.type_of(body, stored),
            _ => return None,
        };
        let mut reached = first_members(&self.module.types, self.answer(pointer).ty);
        if reached.any(|ty| self.pointees.erased(ty) == wanted) { None } else { Some(Cast { pointer, wanted, at }) }
    }

    fn flow_cast(&self, function: FuncId, from: Node, to: Node, at: InstId) -> Option<Cast> {
        let pointer = self.emitted_point(Point { function, node: from })?;
        let wanted = self.answer(self.emitted_point(Point { function, node: to })?).ty;
        let from = self.answer(pointer).ty;
        let casts = from != wanted && Route::find(&self.module.types, from, None, wanted).casts(wanted);
        casts.then_some(Cast { pointer, wanted, at })
    }

    /// The pointer in the output that one end of a flow is, if it is any.
    fn emitted_point(&self, point: Point) -> Option<Point> {
        match self.subject(point) {
            Subject::Hinted => None,
            Subject::Argument { .. } | Subject::Returned(_) => {
                let in_callee = self.in_callee(point)?;
                // Each call to a built-in function has its own types.
                let is_built_in = !self.is_lowered && self.module.functions[in_callee.function].body.is_none();
                if is_built_in { None } else { Some(in_callee) }
            }
            _ => Some(point),
        }
    }
}
