//! Draws the constraint graph for Graphviz.

use rustc_hash::FxHashSet;
use spv_infer_ir::FuncId;

use super::Report;
use super::chains::Point;
use crate::pointees::constraints::{Constraint, Rule, Subject};

fn quoted(lines: &[&str]) -> String {
    let escaped: Vec<String> =
        lines.iter().map(|line| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")).collect();
    format!("\"{}\"", escaped.join("\\n"))
}

fn id(point: Point) -> String {
    format!("{}_{}", point.function, point.node)
}

impl Report {
    /// Boxes are pointers and ellipses are types that the input names. A flow is an unlabelled arrow. A cast is red.
    pub fn dot(&self) -> String {
        let functions = self.functions();
        let shown: FxHashSet<FuncId> = functions.iter().copied().collect();
        let mut lines = Vec::new();
        let mut calls = Vec::new();
        for function in functions {
            lines.push(format!("subgraph cluster_{function} {{ label={};", quoted(&[&self.function_name(function)])));
            let constraints = self.constraints(function);
            for node in constraints.subjects.keys() {
                let point = Point { function, node };
                lines.extend(self.dot_node(point));
                if let Some(inner) = self.in_callee(point).filter(|inner| shown.contains(&inner.function)) {
                    calls.push(format!("{} -> {} [dir=none];", id(point), id(inner)));
                }
            }
            let casts: FxHashSet<_> = self.casts(function).iter().map(|cast| cast.at).collect();
            for &constraint in &constraints.list {
                let is_cast = constraint.cause.expand().is_some_and(|cause| casts.contains(&cause));
                lines.push(dot_edge(function, constraint, is_cast));
            }
            lines.push("}".into());
        }
        lines.extend(calls);
        format!("digraph pointers {{\n  node [shape=box, fontname=monospace];\n  {}\n}}\n", lines.join("\n  "))
    }

    fn dot_node(&self, point: Point) -> Option<String> {
        let answer = self.answer(point);
        let name = self.point_name(point);
        let pointee = match self.subject(point) {
            Subject::Quantified => return None,
            Subject::Spelled(Some(inst)) => {
                let label = quoted(&[&name, &self.instruction((point.function, inst))]);
                return Some(format!("{} [shape=ellipse, label={label}];", id(point)));
            }
            Subject::Spelled(None) | Subject::Hinted => {
                return Some(format!("{} [shape=ellipse, label={}];", id(point), quoted(&[&name])));
            }
            Subject::Value(inst) => self.pointee_of((point.function, inst)).unwrap_or(answer.ty),
            Subject::Global(global) => self.pointee_of_global(global).unwrap_or(answer.ty),
            _ => answer.ty,
        };
        let style = if answer.is_fallback { ", style=dotted" } else { "" };
        Some(format!("{} [label={}{style}];", id(point), quoted(&[&name, &self.show(pointee)])))
    }
}

fn dot_edge(function: FuncId, constraint: Constraint, is_cast: bool) -> String {
    let attributes = match constraint.rule {
        Rule::Access { .. } => "style=dashed".into(),
        Rule::Member { offset, .. } => format!("label=\"{offset:+}\""),
        Rule::Element { stride, .. } => format!("label=\"+{stride}n\""),
        Rule::Flow { .. } => "style=solid".into(),
        Rule::Peers(..) | Rule::Copy(..) => "style=dotted, dir=none".into(),
    };
    let (from, to) = constraint.rule.ends();
    let colour = if is_cast { ", color=red" } else { "" };
    format!("{} -> {} [{attributes}{colour}];", id(Point { function, node: from }), id(Point { function, node: to }))
}
