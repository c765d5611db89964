//! The report for a person. It is always styled; whoever prints it strips the colours where they do not belong.

use anstyle::{AnsiColor, Style};

use super::Report;
use super::document::{Function, Pointer, Struct};
use super::storage::{Form, Object};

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
        sections.extend(document.objects.iter().map(|objects| objects.iter().map(object).collect()));
        sections.extend(document.functions.iter().map(function));
        let summary = &document.summary;
        let counts = [
            counted(summary.pointers, "pointer"),
            counted(summary.casts, "cast"),
            counted(summary.fallbacks, "fallback"),
        ];
        let objects = document.objects.as_ref().map(|objects| {
            let flat = objects.iter().filter(|object| object.flattened_by.is_some()).count();
            format!("{}: {} with their own type, {flat} flat\n", counted(objects.len(), "object"), objects.len() - flat)
        });
        sections.push(format!("{NAME}{}{}{NAME:#}\n", objects.unwrap_or_default(), counts.join(", ")));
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

fn object(object: &Object) -> String {
    let flat = object
        .flattened_by
        .as_ref()
        .map(|cause| format!("  {WARNING}flat:{WARNING:#} its own type does not fit {cause}"));
    format!(
        "{} object {NAME}{}{NAME:#}  {TYPE}{}{TYPE:#}{}\n",
        object.space,
        object.name,
        object.storage,
        flat.unwrap_or_default()
    )
}

fn form(form: &Form) -> String {
    let cause = form.tagged_by.as_ref().map(|cause| format!(", from `{cause}`")).unwrap_or_default();
    let (style, objects) = (if cause.is_empty() { ASIDE } else { WARNING }, form.objects.join(", "));
    format!("  {style}{}{style:#} into {}{cause}", form.kind, if objects.is_empty() { "no object" } else { &objects })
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
        format!(
            "{indent}{:width$}  {TYPE}{}{TYPE:#}{}\n",
            pointer.label,
            pointer.ty,
            fallback.or(pointer.form.as_ref().map(form)).unwrap_or_default()
        )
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
