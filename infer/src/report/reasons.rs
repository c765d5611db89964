//! Finds, for each pointer, the shortest chain of unifications that leads to evidence for its type.
//!
//! The solver keeps no proofs. This is a breadth-first search of the constraint graph from all the evidence at once,
//! along only those constraints that the answers satisfy. So a chain never passes through a cast.

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::Report;
use super::chains::{Link, Point, PointId, Reason, ReasonEdge, Reasons};
use crate::adjacency::Adjacency;
use crate::pointees::Answer;
use crate::pointees::constraints::{Constraint, Constraints, Rule, Subject};
use crate::{MemberPath, first_members};

/// Gathers the graph that is searched.
pub(super) struct Graph<'r> {
    pub(super) report: &'r Report,
    pub(super) numbering: &'r Reasons,
    pub(super) edges: Vec<(PointId, ReasonEdge)>,
    /// The points whose own declaration or access gives exactly their type.
    pub(super) exact: Vec<(Point, Reason)>,
    /// The points that only know of a part of their type.
    pub(super) partial: Vec<(Point, Reason)>,
}

impl Graph<'_> {
    pub(super) fn link(&mut self, from: Point, to: Point, link: Link, cause: PackedOption<InstId>) {
        self.edges.push((self.numbering.id(from), ReasonEdge { to: self.numbering.id(to), link, cause }));
    }

    pub(super) fn link_if_equal(&mut self, a: Point, b: Point, link: Link, cause: PackedOption<InstId>) {
        if self.report.answer(a).ty == self.report.answer(b).ty {
            self.link(a, b, link, cause);
            self.link(b, a, if link == Link::Source { Link::Sink } else { link }, cause);
        }
    }

    pub(super) fn constraint(&mut self, function: FuncId, Constraint { rule, cause, .. }: Constraint) {
        let report = self.report;
        let at = |node| Point { function, node };
        let types = &report.module.types;
        let ty = |node| report.answer(at(node)).ty;
        let reaches = |outer, inner| first_members(types, outer).any(|it| it == inner);
        let used = |node| cause.map(|cause| (at(node), Reason::Used(cause)));
        match rule {
            Rule::Access { pointer, held } if ty(pointer) == ty(held) => self.exact.extend(used(pointer)),
            Rule::Access { pointer, held } if reaches(ty(pointer), ty(held)) => self.partial.extend(used(pointer)),
            Rule::Access { .. } => {}
            Rule::Member { holder, offset, member, .. } => {
                if let Some(path) = MemberPath::to_offset(types, ty(holder), offset, &[])
                    && reaches(path.end, ty(member))
                    && let Ok(offset) = offset.try_into()
                {
                    self.link(at(holder), at(member), Link::Member(offset), cause);
                    self.partial.extend(used(holder));
                }
            }
            Rule::Flow { from, to } | Rule::Element { base: from, element: to, .. } => {
                self.link_if_equal(at(from), at(to), Link::Source, cause);
                if ty(from) != ty(to) && reaches(ty(from), ty(to)) {
                    self.link(at(from), at(to), Link::Member(0), cause);
                }
            }
            Rule::Peers(a, b) | Rule::Copy(a, b, _) => self.link_if_equal(at(a), at(b), Link::Peer, cause),
        }
    }
}

impl Report {
    pub(super) fn constraints(&self, function: FuncId) -> &Constraints {
        self.pointees.constraints(function).expect("every live function was solved")
    }

    pub(super) fn subject(&self, point: Point) -> Subject {
        self.constraints(point.function).subjects[point.node]
    }

    pub(super) fn answer(&self, point: Point) -> Answer {
        self.pointees.answer(point.function, point.node)
    }

    pub(super) fn point_of(&self, function: FuncId, value: Value) -> Option<Point> {
        let constraints = self.constraints(function);
        let node = match value.as_inst() {
            Some(inst) => constraints.node_of(inst)?,
            None => *constraints.globals.get(&self.module.as_global(value)?)?,
        };
        Some(Point { function, node })
    }

    /// For an argument or a result at a call, that parameter or result in the instance that is called.
    pub(super) fn in_callee(&self, point: Point) -> Option<Point> {
        let (Subject::Argument { call, .. } | Subject::Returned(call)) = self.subject(point) else { return None };
        let Op::Call(function) = self.module.body(point.function)[call].op else { return None };
        let node = match self.subject(point) {
            Subject::Argument { position, .. } => self.constraints(function).params[position as usize],
            _ => self.constraints(function).result,
        };
        Some(Point { function, node: node? })
    }

    pub(super) fn reasons(&self) -> &Reasons {
        self.reasons.get_or_init(|| {
            let mut reasons = Reasons::default();
            for (function, _) in self.module.live_functions() {
                reasons.first_ids[function] = reasons.points.len() as u32;
                for node in self.constraints(function).subjects.keys() {
                    reasons.points.push(Point { function, node });
                }
            }
            reasons.reasons = vec![Reason::Unexplained; reasons.points.len()];
            reasons.evidence = reasons.points.keys().collect();
            let Graph { edges, exact, partial, .. } = self.graph(&reasons);
            let adjacency = Adjacency::new(reasons.points.len(), edges.iter().copied());
            reasons.spread(&adjacency, &exact);
            reasons.spread(&adjacency, &partial);
            reasons
        })
    }

    pub(super) fn graph<'r>(&'r self, numbering: &'r Reasons) -> Graph<'r> {
        let mut graph = Graph { report: self, numbering, edges: Vec::new(), exact: Vec::new(), partial: Vec::new() };
        // The first point that was seen of each place in memory that holds a pointer, and of each global.
        let mut places = FxHashMap::default();
        let mut globals = FxHashMap::default();
        for &point in numbering.points.values() {
            let same = match self.subject(point) {
                Subject::Quantified => None,
                _ if self.is_declared(point) => {
                    graph.exact.push((point, Reason::Declared));
                    None
                }
                Subject::Stored(held) => {
                    Some(*places.entry(self.answer(Point { node: held, ..point }).class).or_insert(point))
                }
                Subject::Global(global) => Some(*globals.entry(global).or_insert(point)),
                _ => self.in_callee(point),
            };
            if let Some(same) = same {
                graph.link_if_equal(point, same, Link::Same, None.into());
            }
        }
        for (function, _) in self.module.live_functions() {
            for &constraint in &self.constraints(function).list {
                graph.constraint(function, constraint);
            }
        }
        graph
    }

    pub(super) fn is_declared(&self, point: Point) -> bool {
        let function = &self.module.functions[point.function];
        let ty = || self.pointees.erased(self.answer(point).ty);
        match self.subject(point) {
            Subject::Spelled(_) | Subject::Hinted => true,
            Subject::Global(global) => self.module.globals[global].ty == ty(),
            Subject::Value(inst) => {
                let body = self.module.body(point.function);
                match &body[inst].op {
                    &Op::Alloca { ty: declared, .. } | &Op::View(declared) => declared == ty(),
                    Op::Offset(offset) => {
                        offset.spelled.is_some_and(|(source, end)| source != TypeId::I8 && end == ty())
                    }
                    Op::Param => {
                        let mut params = body.params.iter().zip(&function.params);
                        params.any(|(&id, param)| id == inst && param.by_value.or(param.declared).is_some())
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// One line on where a pointer's type comes from.
    pub(super) fn cause(&self, point: Point) -> String {
        if self.answer(point).is_fallback {
            return NO_EVIDENCE.into();
        }
        let reasons = self.reasons();
        let evidence = reasons.evidence(point);
        let quote = |inst| {
            let text = format!("`{}`", self.instruction((evidence.function, inst)));
            let is_here = self.module.original(evidence.function) == self.module.original(point.function);
            if is_here { text } else { format!("{text} in {}", self.function_name(evidence.function)) }
        };
        match (reasons.of(evidence), self.subject(evidence)) {
            (Reason::Used(inst), _) => format!("it is used by {}", quote(inst)),
            (Reason::Declared, Subject::Value(inst)) => format!("it comes from {}", quote(inst)),
            (Reason::Declared, Subject::Hinted) => {
                format!("metadata or a mangled name gives {}", self.point_name(evidence))
            }
            (Reason::Declared, Subject::Spelled(at)) => match at {
                Some(inst) => format!("it is used by {}", quote(inst)),
                None => format!("metadata or a mangled name of {} says so", self.function_name(evidence.function)),
            },
            (Reason::Declared, _) => format!("it comes from {}", self.point_name(evidence)),
            _ => PART_OF_LARGER.into(),
        }
    }
}

pub const NO_EVIDENCE: &str = "no access through it shows a type, and nothing declares one";
pub const PART_OF_LARGER: &str = "it is a part of a type that other pointers share";
