//! Draws the constraint graph for Graphviz.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Report;
use crate::ir::{FuncId, sigiled};
use crate::solve::Site;
use crate::solve::pointees::Reason;

fn quoted(lines: &[&str]) -> String {
    let escaped: Vec<String> =
        lines.iter().map(|line| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")).collect();
    format!("\"{}\"", escaped.join("\\n"))
}

impl Report {
    /// Boxes are pointers and ellipses are uses. `Same` is an unlabelled arrow, and a cast is red.
    pub fn dot(&self) -> String {
        let (solved, functions) = (&self.pointees, self.functions());
        let shown: FxHashSet<FuncId> = functions.iter().copied().collect();
        let is_shown = |cause: Option<Site>| cause.map_or(self.selected.is_none(), |site| shown.contains(&site.0));
        let clashes: FxHashSet<_> = self.clashes().iter().map(|clash| (clash.pointer, Some(clash.at))).collect();
        let colour = |node, cause| if clashes.contains(&(node, cause)) { ", color=red" } else { "" };
        let (mut lines, mut nodes) = (Vec::new(), BTreeSet::new());
        for &function in &functions {
            let inside: Vec<_> = self
                .module
                .body(function)
                .values()
                .filter_map(|(inst, _)| solved.constraints.of_inst((function, inst)))
                .collect();
            let names: String = inside.iter().map(|node| format!(" {node};")).collect();
            let label = quoted(&[&sigiled('@', &self.module.functions[function].name)]);
            lines.push(format!("subgraph cluster_{function} {{ label={label};{names} }}"));
            nodes.extend(inside);
        }
        for flow in
            solved.answers.keys().flat_map(|node| solved.graph.sinks.of(node)).filter(|flow| is_shown(flow.cause))
        {
            let constant = (flow.offset != 0).then(|| format!("{:+}", flow.offset));
            let label: String =
                constant.into_iter().chain(flow.strides.iter().map(|stride| format!("+{stride}n"))).collect();
            lines.push(format!("{} -> {} [label=\"{label}\"{}];", flow.from, flow.to, colour(flow.from, flow.cause)));
            nodes.extend([flow.from, flow.to]);
        }
        for (index, &(node, fact)) in
            solved.constraints.holds.iter().enumerate().filter(|(_, held)| is_shown(Some(held.1.cause)))
        {
            let label = quoted(&[&format!("holds {}", self.module.types.show(fact.ty)), &self.instruction(fact.cause)]);
            lines.push(format!("use{index} [shape=ellipse, label={label}];"));
            lines.push(format!("{node} -> use{index} [style=dashed{}];", colour(node, Some(fact.cause))));
            nodes.insert(node);
        }
        for node in nodes {
            let style = if solved.answers[node].1 == Reason::Fallback { ", style=dotted" } else { "" };
            lines.push(format!("{node} [label={}{style}];", quoted(&[&self.node_name(node), &self.pointee(node)])));
        }
        format!("digraph pointers {{\n  node [shape=box, fontname=monospace];\n  {}\n}}\n", lines.join("\n  "))
    }
}
