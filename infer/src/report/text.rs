//! The report for a person. It is always styled; whoever prints it strips the colours where they do not belong.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use spv_infer_ir::{is_rust_symbol, release, sigiled};

use super::Report;
use super::answers::*;
use super::document::Reader;

pub const NAME: Style = Style::new().bold();
pub const TYPE: Style = AnsiColor::Cyan.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ASIDE: Style = Style::new().dimmed();

/// Longer names do not push the other lines' types out.
const WIDEST_COLUMN: usize = 24;
/// The summary lists this many causes of casts.
const RANKED_CAUSES: usize = 10;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

macro_rules! append {
    ($text:expr, $($format:tt)*) => { write!($text, $($format)*).expect("a string takes any write") };
}

impl Report {
    pub fn text(&self) -> String {
        let document = self.document(Reader::Person);
        let mut text: String = document.structs.iter().map(definition).collect();
        end_paragraph(&mut text);
        pointers(&mut text, &document.globals, '@', "");
        end_paragraph(&mut text);
        text.extend(document.objects.iter().flatten().map(object));
        end_paragraph(&mut text);
        for instances in by_function(&document) {
            function(&mut text, instances, Detail::Full);
            end_paragraph(&mut text);
        }
        text += &totals(&document);
        release(document);
        text
    }

    /// Only the signatures, and the commonest causes of casts.
    pub fn summary(&self) -> String {
        let document = self.document(Reader::Person);
        let mut text = String::new();
        for instances in by_function(&document) {
            function(&mut text, instances, Detail::Signatures);
        }
        end_paragraph(&mut text);
        text += &ranked_casts(&document);
        end_paragraph(&mut text);
        text + &totals(&document)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Signatures,
    Full,
}

/// A paragraph that has no lines leaves no gap.
fn end_paragraph(text: &mut String) {
    if !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
}

fn readable_name(function: &Function) -> String {
    sigiled('@', function.demangled.as_deref().filter(|_| is_rust_symbol(&function.name)).unwrap_or(&function.name))
}

fn by_function(document: &Answers) -> impl Iterator<Item = &[Function]> {
    document.functions.chunk_by(|a, b| a.name == b.name)
}

fn totals(document: &Answers) -> String {
    let mut text = String::new();
    if let Some(objects) = &document.objects {
        let flat = objects.iter().filter(|object| object.flattened_by.is_some()).count();
        text = format!(
            "{}: {} with their own type, {flat} flat\n",
            counted(objects.len(), "object"),
            objects.len() - flat
        );
    }
    let Summary { pointers, casts, fallbacks } = document.summary;
    let counts = [counted(pointers, "pointer"), counted(casts, "cast"), counted(fallbacks, "fallback")];
    let caps: Vec<String> = document.caps.iter().map(|cap| format!("{} ({})", cap.name, cap.count)).collect();
    let caps = if caps.is_empty() {
        String::new()
    } else {
        format!("{WARNING}caps reached:{WARNING:#} {}\n", caps.join(", "))
    };
    format!("{caps}{NAME}{text}{}{NAME:#}\n", counts.join(", "))
}

/// Casts between the same two types have one cause, as a rule: a union, or a `void *` that holds several types.
fn ranked_casts(document: &Answers) -> String {
    let mut causes = BTreeMap::<(&str, &str), Vec<(&Function, &Cast)>>::new();
    for function in &document.functions {
        for cast in &function.casts {
            causes.entry((&cast.from, &cast.to)).or_default().push((function, cast));
        }
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.sort_by_key(|casts| Reverse(casts.len()));
    let mut text = String::new();
    for casts in causes.iter().take(RANKED_CAUSES) {
        let (function, cast) = casts[0];
        let count = counted(casts.len(), "cast");
        let name = readable_name(function);
        text += &format!("{WARNING}{count}{WARNING:#} from {TYPE}{}{TYPE:#} to {TYPE}{}{TYPE:#}", cast.from, cast.to);
        text += &format!(", first of {} in {name}\n", cast.pointer);
        cast_site(&mut text, cast, "");
    }
    if let Some(rest) = causes.get(RANKED_CAUSES..).filter(|rest| !rest.is_empty()) {
        let casts = counted(rest.iter().map(Vec::len).sum(), "cast");
        text += &format!("and {casts} between {} of types\n", counted(rest.len(), "other pair"));
    }
    text
}

fn definition(fields: &StructText) -> String {
    let list = |items: Vec<String>| items.join(", ");
    let members = list(fields.members.iter().map(|member| member.ty.clone()).collect());
    let offsets = list(fields.members.iter().map(|member| member.offset.to_string()).collect());
    let name = if fields.ty.starts_with('%') { format!("{NAME}{}{NAME:#} = ", fields.ty) } else { String::new() };
    let mut remarks = if offsets.is_empty() { "no known member".into() } else { format!("members at {offsets}") };
    let mut remark_on = |remark: &str, applies: fn(&MemberText) -> bool| {
        let offsets = list(fields.members.iter().filter(|it| applies(it)).map(|it| it.offset.to_string()).collect());
        if !offsets.is_empty() {
            remarks += &format!("; {remark} at {offsets}");
        }
    };
    remark_on("only hinted", |member| member.evidence == Evidence::Hinted);
    remark_on("guessed", |member| member.evidence == Evidence::Guessed);
    remark_on("clashed", |member| member.clashed);
    format!("{name}{TYPE}{{ {members} }}{TYPE:#}  {ASIDE}{} bytes, {remarks}{ASIDE:#}\n", fields.size)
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
        [std::slice::from_ref(&object.storage), &object.aliases[..]].concat().join(", also "),
        flat.unwrap_or_default()
    )
}

fn form(form: &Form) -> String {
    let cause = form.tagged_by.as_ref().map(|cause| format!(", from `{cause}`")).unwrap_or_default();
    let style = if cause.is_empty() { ASIDE } else { WARNING };
    let objects = form.objects.join(", ");
    format!("  {style}{}{style:#} into {}{cause}", form.kind, if objects.is_empty() { "no object" } else { &objects })
}

fn pointers(text: &mut String, pointers: &[Pointer], sigil: char, indent: &str) {
    let labels: Vec<String> = pointers.iter().map(|pointer| sigiled(sigil, &pointer.name)).collect();
    let width =
        labels.iter().map(|label| label.chars().count()).filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    for (pointer, label) in pointers.iter().zip(&labels) {
        append!(text, "{indent}{label:width$}  {TYPE}{}{TYPE:#}", pointer.ty);
        if let Some(cause) = &pointer.fallback {
            append!(text, "  {WARNING}fallback:{WARNING:#} {cause}");
        } else {
            text.extend(pointer.form.as_ref().map(form));
        }
        text.push('\n');
    }
}

/// A function appears once: its scheme if it has one, and under that its instances.
fn function(text: &mut String, instances: &[Function], detail: Detail) {
    let first = &instances[0];
    // A signature has whichever of the two names is the shorter to read.
    let other_name =
        if is_rust_symbol(&first.name) { Some(sigiled('@', &first.name)) } else { first.demangled.clone() };
    if let Some(name) = other_name {
        append!(text, "{ASIDE}; {name}{ASIDE:#}\n");
    }
    let heading = first.scheme.clone().or_else(|| (instances.len() > 1).then(|| counted(instances.len(), "instance")));
    let indent = if heading.is_some() { "  " } else { "" };
    let inner = &format!("{indent}  ");
    if let Some(heading) = heading {
        append!(text, "{NAME}{} : {heading}{NAME:#}\n", readable_name(first));
    }
    for instance in instances {
        append!(text, "{indent}{NAME}{}{NAME:#}\n", instance.signature);
        if detail == Detail::Signatures {
            continue;
        }
        pointers(text, &instance.pointers, '%', inner);
        for cast @ Cast { pointer, from, to, .. } in &instance.casts {
            append!(
                text,
                "{inner}{WARNING}cast:{WARNING:#} {pointer} from {TYPE}{from}{TYPE:#} to {TYPE}{to}{TYPE:#}\n"
            );
            cast_site(text, cast, inner);
        }
    }
}

fn cast_site(text: &mut String, cast: &Cast, indent: &str) {
    if let Some(source) = &cast.source {
        append!(text, "{indent}  --> {source}\n");
    }
    append!(text, "{indent}  | {}\n", cast.instruction);
    append!(text, "{indent}  {ASIDE}it points to {} because {}{ASIDE:#}\n", cast.from, cast.cause);
}
