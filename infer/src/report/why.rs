//! Tells which instructions led to one pointer's type.

use super::Report;
use super::text::{ASIDE, NAME, TYPE, WARNING};
use crate::ir::*;
use crate::solve::Site;
use crate::solve::evidence::Fact;
use crate::solve::pointees::Reason;
use crate::solve::pointees::constraints::{NodeId, Subject};
use crate::{Diagnostic, ErrorKind, Result};

/// The most uses that are listed on each side.
const MOST_USES: usize = 8;

impl Report {
    pub fn why(&self, function: &str, value: &str) -> Result<String> {
        let original = self.function_named(function)?;
        let copies = self.module.definitions().into_iter().filter(|&id| self.module.original(id) == original);
        let mut answers: Vec<String> = Vec::new();
        for copy in copies {
            let answer = self.explain(copy, self.pointer_named(copy, value)?);
            if !answers.contains(&answer) {
                answers.push(answer);
            }
        }
        Ok(answers.join("\n"))
    }

    fn pointer_named(&self, function: FuncId, name: &str) -> Result<NodeId> {
        let constraints = &self.pointees.constraints;
        let is_named = |own: &str, sigil| own == name || sigiled(sigil, own) == name;
        let local = |(_, inst): &(InstId, &Inst)| {
            self.module.names.spelling(inst.origin.name).is_some_and(|own| is_named(&own, '%'))
        };
        let mut matches = self.module.body(function).values().filter(local).peekable();
        let problem = if matches.peek().is_some() { "is not a pointer" } else { "is not defined" };
        let global = || {
            self.module
                .live_globals()
                .find(|(_, global)| is_named(&global.name, '@'))
                .map(|(id, _)| constraints.globals[id])
        };
        matches.find_map(|(inst, _)| constraints.of_inst((function, inst))).or_else(global).ok_or_else(|| {
            let refusal = Diagnostic::of(
                ErrorKind::InvalidOption,
                format!("{} {problem}", sigiled('%', name.trim_start_matches('%'))),
            );
            refusal.in_function(&self.module, function).help("`spv-infer dump` lists the pointers")
        })
    }

    fn explain(&self, function: FuncId, node: NodeId) -> String {
        let name = sigiled('@', &self.module.functions[function].name);
        let mut text = format!(
            "{NAME}{}{NAME:#} in {name} points to {TYPE}{}{TYPE:#}\n",
            self.node_name(node),
            self.pointee(node)
        );
        let lineage = self.lineage(node);
        for &link in &lineage {
            text += &self.step(function, link);
        }
        let root = lineage[lineage.len() - 1];
        let witness = if self.pointees.answers[root].1 == Reason::Used { root } else { node };
        let pointee = self.pointees.erased(self.pointees.answers[witness].0);
        let (agreeing, clashing): (Vec<&Fact>, _) = self
            .pointees
            .facts(witness)
            .iter()
            .partition(|fact| fact.is_explained_by(&self.module.types, pointee, true));
        text += &self.uses(function, &format!("uses that agree with {}:", self.pointee(witness)), &agreeing);
        text += &self.uses(function, &format!("{WARNING}uses that clash:{WARNING:#}"), &clashing);
        let is_ours = |at: Site| self.pointees.constraints.of_inst(at) == Some(node);
        for clash in self.clashes().iter().filter(|clash| clash.pointer == node || is_ours(clash.at)).take(MOST_USES) {
            let (pointer, to) = (self.node_name(clash.pointer), self.module.types.show(clash.wanted));
            text += &format!("  {WARNING}cast:{WARNING:#} {pointer} from {} to {to}\n", self.pointee(clash.pointer));
            text += &self.quote(function, clash.at, "");
        }
        text
    }

    fn step(&self, function: FuncId, node: NodeId) -> String {
        let (name, pointee, subject) =
            (self.node_name(node), self.pointee(node), self.pointees.constraints.nodes[node]);
        let definition =
            if let Subject::Value(function, inst) = subject.subject { Some((function, inst)) } else { None };
        let (reason, site) = match self.pointees.answers[node].1 {
            Reason::Declared => (format!("{name} is declared to hold {pointee}"), definition),
            Reason::Hinted if subject.is_param => {
                (format!("metadata or a mangled name says that {name} points to {pointee}"), None)
            }
            Reason::Hinted => (format!("the GEP that makes {name} names {pointee}"), definition),
            Reason::Used => (format!("{pointee} best explains how {name} is used"), None),
            Reason::Inherited(parent) => {
                let flow = self.pointees.graph.sources.of(node).iter().find(|flow| flow.from == parent);
                (
                    format!("{name} comes from {}, which points to {}", self.node_name(parent), self.pointee(parent)),
                    flow.and_then(|flow| flow.cause),
                )
            }
            Reason::Borrowed(lender) => {
                (format!("{name} has no evidence of its own, and meets {}", self.node_name(lender)), None)
            }
            Reason::Fallback => (format!("{name} gets {pointee} because {}", self.cause(node)), None),
        };
        format!("  {reason}\n{}", site.map(|site| self.quote(function, site, "")).unwrap_or_default())
    }

    fn uses(&self, function: FuncId, heading: &str, facts: &[&Fact]) -> String {
        let line = |fact: &&Fact| {
            let strides: String =
                fact.strides.iter().zip(["i", "j", "k"]).map(|(stride, index)| format!(" + {stride}{index}")).collect();
            self.quote(
                function,
                fact.cause,
                &format!("{} at byte {}{strides}", self.module.types.show(fact.ty), fact.offset),
            )
        };
        let more = (facts.len() > MOST_USES).then(|| format!("    and {} more\n", facts.len() - MOST_USES));
        let lines: String = facts.iter().take(MOST_USES).map(line).chain(more).collect();
        if lines.is_empty() { lines } else { format!("  {heading}\n{lines}") }
    }

    fn quote(&self, function: FuncId, site: Site, remark: &str) -> String {
        let elsewhere =
            (site.0 != function).then(|| format!("in {}", sigiled('@', &self.module.functions[site.0].name)));
        let remarks: Vec<String> =
            [Some(remark.to_owned()).filter(|text| !text.is_empty()), elsewhere, self.position(site)]
                .into_iter()
                .flatten()
                .collect();
        let aside =
            if remarks.is_empty() { String::new() } else { format!("  {ASIDE}; {}{ASIDE:#}", remarks.join(", ")) };
        format!("    | {}{aside}\n", self.instruction(site))
    }
}
