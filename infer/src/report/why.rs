//! Tells which unifications led to one pointer's type, and which of its uses agree with that type.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::Report;
use super::chains::{Link, Point, Reason};
use super::reasons::{NO_EVIDENCE, PART_OF_LARGER};
use super::text::{ASIDE, NAME, TYPE, WARNING};
use crate::adjacency::Adjacency;
use crate::pointees::constraints::{Constraint, Node, Rule, Subject};
use crate::{MemberPath, Site, first_members};

/// The most uses that are listed on each side, and the most casts.
pub(super) const MOST_USES: usize = 8;
/// A longer chain of unifications is shown by its two ends.
const MOST_STEPS: usize = 16;

/// An offset of `constant`, plus any multiples of the strides.
#[derive(Clone, Default)]
struct Distance {
    constant: i64,
    strides: SmallVec<[i64; 3]>,
}

/// An access through a pointer that is made from the one in question.
struct PointerUse {
    site: Site,
    ty: TypeId,
    distance: Distance,
}

impl Report {
    pub fn why(&self, function: &str, value: &str) -> Result<String> {
        if function.starts_with('%') {
            return self.explain_member(function, value);
        }
        match (self.explain_named(function, value), &self.input) {
            (Err(_), Some(input)) => Ok(format!(
                "{}  {ASIDE}the output for Vulkan has no such pointer{ASIDE:#}\n",
                input.why(function, value)?
            )),
            (answer, _) => answer,
        }
    }

    fn explain_named(&self, function: &str, value: &str) -> Result<String> {
        let originals = self.functions_named(function)?;
        let mut answers: Vec<String> = Vec::new();
        let mut refusal = None;
        for copy in self.module.definitions().into_iter().filter(|&id| originals.contains(&self.module.original(id))) {
            match self.explain_value(copy, value) {
                Ok(answer) if answers.contains(&answer) => {}
                Ok(answer) => answers.push(answer),
                Err(error) => refusal = Some(error),
            }
        }
        if let Some(refusal) = refusal.filter(|_| answers.is_empty()) {
            return Err(refusal);
        }
        Ok(answers.join("\n"))
    }

    fn explain_value(&self, function: FuncId, name: &str) -> Result<String> {
        let is_named = |own: &str, sigil| own == name || sigiled(sigil, own) == name;
        let mut problem = "is not defined";
        for (id, inst) in self.module.body(function).values() {
            if self.module.names.spelling(inst.origin.name).is_some_and(|own| is_named(&own, '%')) {
                if let Some(point) = self.point_of(function, id.into()) {
                    return Ok(self.explain(function, point, self.pointee_of((function, id))));
                }
                problem = "is not a pointer";
            }
        }
        if let Some((global, _)) = self.module.live_globals().find(|(_, global)| is_named(&global.name, '@')) {
            let point_in = |function| Some(Point { function, node: *self.constraints(function).globals.get(&global)? });
            let name = sigiled('@', &self.module.globals[global].name);
            return Ok(match [function].into_iter().chain(self.module.definitions()).find_map(point_in) {
                Some(point) => self.explain(function, point, self.pointee_of_global(global)),
                None => {
                    let pointee = self.show(self.pointees.of_global(global));
                    let heading = self.heading(function, &name, &pointee);
                    format!("{heading}  {name} is declared to hold {pointee}\n")
                }
            });
        }
        let message = format!("{} {problem}", sigiled('%', name.trim_start_matches('%')));
        let refusal = Diagnostic::of(ErrorKind::InvalidOption, message).in_function(&self.module, function);
        Err(refusal.help("`spv-infer dump` lists the pointers"))
    }

    fn heading(&self, function: FuncId, name: &str, pointee: &str) -> String {
        format!("{NAME}{name}{NAME:#} in {} points to {TYPE}{pointee}{TYPE:#}\n", self.function_name(function))
    }

    /// `emitted` differs from the point's own type only where an object's storage type has replaced that.
    fn explain(&self, function: FuncId, point: Point, emitted: Option<TypeId>) -> String {
        let inferred = self.answer(point).ty;
        let mut text = self.heading(function, &self.point_name(point), &self.show(emitted.unwrap_or(inferred)));
        if emitted.is_some_and(|ty| ty != inferred) {
            let inferred = self.show(inferred);
            text += &format!(
                "  that is what its object's storage type has there; by itself it would point to {inferred}\n"
            );
        }
        text += &self.chain(function, point);
        let evidence = self.reasons().evidence(point);
        let is_unused = self.uses(point).is_empty() && matches!(self.reasons().of(evidence), Reason::Used(_));
        let witness = if is_unused { evidence } else { point };
        let pointee = self.answer(witness).ty;
        let (agreeing, clashing): (Vec<PointerUse>, _) =
            self.uses(witness).into_iter().partition(|it| self.agrees(pointee, it));
        text += &self.list(function, &format!("uses that agree with {}:", self.show(pointee)), &agreeing);
        text += &self.list(function, &format!("{WARNING}uses that clash:{WARNING:#}"), &clashing);
        let is_defined_at = |at: InstId| self.point_of(point.function, at.into()) == Some(point);
        let casts =
            self.casts(point.function).into_iter().filter(|cast| cast.pointer == point || is_defined_at(cast.at));
        for cast in casts.take(MOST_USES) {
            let from = self.show(self.answer(cast.pointer).ty);
            let to = self.show(cast.wanted);
            text += &format!("  {WARNING}cast:{WARNING:#} {} from {from} to {to}\n", self.point_name(cast.pointer));
            text += &self.quote(function, (point.function, cast.at), None);
        }
        text
    }

    fn chain(&self, function: FuncId, mut point: Point) -> String {
        let mut steps = Vec::new();
        loop {
            steps.extend(self.step(function, point));
            match self.reasons().of(point) {
                // A type that an instruction spells out is told by the step that leads to it.
                Reason::Linked { from, .. } if !matches!(self.subject(from), Subject::Spelled(_) | Subject::Hinted) => {
                    point = from;
                }
                _ => break,
            }
        }
        if steps.len() > MOST_STEPS {
            let skipped = format!("  {ASIDE}and so on, for {} more steps{ASIDE:#}\n", steps.len() - MOST_STEPS);
            steps.splice(MOST_STEPS / 2..steps.len() - MOST_STEPS / 2, [skipped]);
        }
        steps.concat()
    }

    fn step(&self, function: FuncId, point: Point) -> Option<String> {
        let name = self.point_name(point);
        let pointee = self.show(self.answer(point).ty);
        let (text, cause) = match self.reasons().of(point) {
            _ if self.answer(point).is_fallback => (format!("{name} gets {pointee} because {NO_EVIDENCE}"), None),
            Reason::Declared => match self.subject(point) {
                Subject::Value(inst) if matches!(self.module.body(point.function)[inst].op, Op::Offset(_)) => {
                    (format!("the GEP that makes {name} names {pointee}"), Some(inst))
                }
                Subject::Value(inst) => (format!("{name} is declared to hold {pointee}"), Some(inst)),
                _ => (format!("{name} is declared to hold {pointee}"), None),
            },
            Reason::Used(_) => (format!("{pointee} is built from how {name} is used"), None),
            Reason::Linked { link: Link::Same, .. } => return None,
            Reason::Linked { from, link, cause } => (self.link(&name, from, link, cause.expand()), cause.expand()),
            Reason::Unexplained => (format!("{name} points to {pointee} because {PART_OF_LARGER}"), None),
        };
        let quoted = cause.map(|inst| self.quote(function, (point.function, inst), None));
        Some(format!("  {text}\n{}", quoted.unwrap_or_default()))
    }

    fn link(&self, name: &str, from: Point, link: Link, cause: Option<InstId>) -> String {
        let other = self.point_name(from);
        let its_pointee = self.show(self.answer(from).ty);
        match (self.subject(from), link) {
            (Subject::Hinted, Link::Member(offset)) => {
                format!("metadata or a mangled name puts {name} at byte {offset} of {other}")
            }
            (Subject::Hinted, _) => format!("metadata or a mangled name says that {name} points to {other}"),
            (Subject::Spelled(_), _) if cause.is_none() => {
                format!("metadata or a mangled name says that {name} points to {other}")
            }
            (Subject::Spelled(_), Link::Member(offset)) => format!("{name} is at byte {offset} of {other}"),
            (Subject::Spelled(_), _) => format!("{name} is used as {other}"),
            (_, Link::Source | Link::Same) => format!("{name} comes from {other}"),
            (_, Link::Sink) => format!("{name} becomes {other}"),
            (_, Link::Member(offset)) => {
                format!("{name} is at byte {offset} of {other}, which points to {its_pointee}")
            }
            (_, Link::Peer) => format!("{name} has no evidence of its own, and meets {other}"),
        }
    }

    /// Follows a pointer forward, into callees too, and gives the accesses that it reaches, the nearest first.
    fn uses(&self, start: Point) -> Vec<PointerUse> {
        let mut outgoing = FxHashMap::default();
        let mut seen = FxHashSet::from_iter([start]);
        let mut uses = Vec::new();
        let mut queue = VecDeque::from([(start, Distance::default())]);
        while let Some((point, distance)) = queue.pop_front() {
            let function = point.function;
            let mut next: Vec<(Point, Distance)> = Vec::new();
            if let Subject::Argument { .. } = self.subject(point) {
                next.extend(self.in_callee(point).map(|param| (param, distance.clone())));
            }
            for constraint in outgoing.entry(function).or_insert_with(|| self.outgoing(function)).of(point.node) {
                let mut distance = distance.clone();
                let node = match constraint.rule {
                    Rule::Access { held, .. } => {
                        let ty = self.pointees.erased(self.answer(Point { function, node: held }).ty);
                        uses.extend(constraint.cause.map(|inst| PointerUse { site: (function, inst), ty, distance }));
                        continue;
                    }
                    Rule::Member { offset, member, .. } => {
                        distance.constant = distance.constant.wrapping_add(offset);
                        member
                    }
                    Rule::Element { stride, element, .. } => {
                        if !distance.strides.contains(&(stride as i64)) {
                            distance.strides.push(stride as i64);
                        }
                        element
                    }
                    Rule::Flow { to, .. } => to,
                    Rule::Peers(..) | Rule::Copy(..) => continue,
                };
                next.push((Point { function, node }, distance));
            }
            queue.extend(next.into_iter().filter(|(point, _)| seen.insert(*point)));
        }
        uses.sort_by_key(|it| (it.distance.constant.unsigned_abs(), it.site));
        uses
    }

    fn outgoing(&self, function: FuncId) -> Adjacency<Node, Constraint> {
        let constraints = self.constraints(function);
        Adjacency::new(constraints.subjects.len(), constraints.list.iter().map(|&it| (it.rule.ends().0, it)))
    }

    fn agrees(&self, pointee: TypeId, used: &PointerUse) -> bool {
        let types = &self.module.types;
        let path = MemberPath::to_offset(types, pointee, used.distance.constant, &used.distance.strides);
        path.is_some_and(|path| first_members(types, path.end).any(|ty| self.pointees.erased(ty) == used.ty))
    }

    fn list(&self, function: FuncId, heading: &str, uses: &[PointerUse]) -> String {
        if uses.is_empty() {
            return String::new();
        }
        let mut text = format!("  {heading}\n");
        for PointerUse { site, ty, distance } in uses.iter().take(MOST_USES) {
            let mut remark = format!("{} at byte {}", self.show(*ty), distance.constant);
            for (stride, index) in distance.strides.iter().zip('i'..='z') {
                remark += &format!(" + {stride}{index}");
            }
            text += &self.quote(function, *site, Some(remark));
        }
        if uses.len() > MOST_USES {
            text += &format!("    and {} more\n", uses.len() - MOST_USES);
        }
        text
    }

    /// The function is named unless it is `function`.
    pub(super) fn quote(&self, function: impl Into<Option<FuncId>>, site: Site, remark: Option<String>) -> String {
        let elsewhere = (Some(site.0) != function.into()).then(|| format!("in {}", self.function_name(site.0)));
        let remarks: Vec<String> = [remark, elsewhere, self.position(site)].into_iter().flatten().collect();
        let aside =
            if remarks.is_empty() { String::new() } else { format!("  {ASIDE}; {}{ASIDE:#}", remarks.join(", ")) };
        format!("    | {}{aside}\n", self.instruction(site))
    }
}
