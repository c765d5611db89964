//! The report for a person. It is always styled; whoever prints it strips the colours where they do not belong.

use anstyle::{AnsiColor, Style};

use super::Report;
use super::document::{Function, Pointer, Struct};

pub const NAME: Style = Style::new().bold();
pub const TYPE: Style = AnsiColor::Cyan.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ASIDE: Style = Style::new().dimmed();

/// Longer names do not push the other lines' types out.
const WIDEST_COLUMN: usize = 24;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Report {
    pub fn text(&self) -> String {
        let document = self.document();
        let mut sections: Vec<String> =
            vec![document.structs.iter().map(definition).collect(), pointers(&document.globals, "")];
        sections.extend(document.functions.iter().map(function));
        let summary = &document.summary;
        let counts = [
            counted(summary.pointers, "pointer"),
            counted(summary.casts, "cast"),
            counted(summary.fallbacks, "fallback"),
        ];
        sections.push(format!("{NAME}{}{NAME:#}\n", counts.join(", ")));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }
}

fn definition(fields: &Struct) -> String {
    let list = |items: Vec<String>| items.join(", ");
    let members = list(fields.members.iter().map(|member| member.ty.clone()).collect());
    let offsets = list(fields.members.iter().map(|member| member.offset.to_string()).collect());
    let name = if fields.ty.starts_with('%') { format!("{NAME}{}{NAME:#} = ", fields.ty) } else { String::new() };
    format!("{name}{TYPE}{{ {members} }}{TYPE:#}  {ASIDE}{} bytes, members at {offsets}{ASIDE:#}\n", fields.size)
}

fn pointers(pointers: &[Pointer], indent: &str) -> String {
    let width = pointers
        .iter()
        .map(|pointer| pointer.label.chars().count())
        .filter(|&width| width <= WIDEST_COLUMN)
        .max()
        .unwrap_or(0);
    let line = |pointer: &Pointer| {
        let fallback = pointer.fallback.as_ref().map(|cause| format!("  {WARNING}fallback:{WARNING:#} {cause}"));
        format!("{indent}{:width$}  {TYPE}{}{TYPE:#}{}\n", pointer.label, pointer.ty, fallback.unwrap_or_default())
    };
    pointers.iter().map(line).collect()
}

fn function(function: &Function) -> String {
    let mut text = function.demangled.iter().map(|name| format!("{ASIDE}; {name}{ASIDE:#}\n")).collect::<String>();
    text += &format!("{NAME}{}{NAME:#}\n{}", function.signature, pointers(&function.pointers, "  "));
    for cast in &function.casts {
        let source = cast.source.as_ref().map(|source| format!("    --> {source}\n")).unwrap_or_default();
        text += &format!(
            "  {WARNING}cast:{WARNING:#} {} from {TYPE}{}{TYPE:#} to {TYPE}{}{TYPE:#}\n",
            cast.pointer, cast.from, cast.to
        );
        text += &format!(
            "{source}    | {}\n    {ASIDE}it points to {} because {}{ASIDE:#}\n",
            cast.instruction, cast.from, cast.cause
        );
    }
    text
}
