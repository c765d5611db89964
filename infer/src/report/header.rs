//! Writes the structs and the prototypes as a header of C, which asserts each offset.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::printable;

use super::Report;
use super::answers::*;
use crate::pointees::without_clangs_prefix;

const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double else enum \
    extern false float for goto if inline int linux long main nullptr offsetof register restrict return short signed sizeof \
    static static_assert struct switch thread_local true typedef typeof typeof_unqual union unix unreachable unsigned void \
    volatile while";

/// The identifiers of one scope.
#[derive(Default)]
struct Scope(FxHashMap<String, usize>);

impl Scope {
    /// An identifier that is like `name`, and that is neither taken nor reserved.
    fn add(&mut self, name: &str) -> String {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let mut plain = words.collect::<Vec<_>>().join("_");
        plain.truncate(80);
        if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
            plain.insert(0, 'v');
        }
        // Headers define macros in capitals, and types that end so.
        let is_reserved = KEYWORDS.split(' ').any(|it| it == plain) || plain.ends_with("_t");
        if is_reserved || plain.len() > 3 && !plain.contains(|c: char| c.is_ascii_lowercase()) {
            plain.push('_');
        }
        let mut unique = plain.clone();
        while self.0.contains_key(&unique) {
            let count = self.0.get_mut(&plain).expect("the plain name was taken first");
            *count += 1;
            unique = format!("{plain}_{count}");
        }
        self.0.insert(unique.clone(), 1);
        unique
    }
}

/// Text that a `//` comment can end in.
fn comment(text: &str) -> String {
    printable(text).replace(['\\', '\n'], "/").replace("??", "?")
}

struct Header<'a> {
    answers: &'a Answers,
    tags: FxHashMap<TypeId, String>,
    defined: FxHashSet<TypeId>,
    text: String,
}

impl Report {
    pub fn header(&self) -> String {
        let answers = &self.answers();
        let mut header =
            Header { answers, tags: FxHashMap::default(), defined: FxHashSet::default(), text: String::new() };
        let triple = comment(&self.module.triple);
        let pointer_bytes = self.module.types.data_layout.pointer_bits / 8;
        header.text = format!(
            "// The types that spv-infer recovered from a module for {triple}.\n#pragma once\n\n\
             #include <stddef.h>\n#include <stdint.h>\n\n\
             _Static_assert(sizeof(void *) == {pointer_bytes}, \"compile this for a target with the module's pointers\");\n\n"
        );
        let mut scope = Scope::default();
        let structs = answers.types.iter().filter(|ty| matches!(ty.kind, Kind::Struct(_)));
        for ty in structs.clone() {
            let name = ty.text.strip_prefix('%').map_or("literal", |name| name.trim_start_matches('"'));
            let tag = scope.add(without_clangs_prefix(name).unwrap_or(name));
            let _ = writeln!(header.text, "struct {tag};");
            header.tags.insert(ty.id, tag);
        }
        for ty in structs {
            header.define(ty.id);
        }
        let mut scope = Scope::default();
        for function in &answers.functions {
            header.prototype(function, &mut scope);
        }
        header.text
    }
}

impl Header<'_> {
    /// Defines the structs that a type holds, or has an array of, and then the type itself.
    fn define(&mut self, id: TypeId) {
        let ty = &self.answers[id];
        match &ty.kind {
            &Kind::Array { element, .. } => self.define(element),
            Kind::Struct(fields) if self.defined.insert(id) => {
                for member in &fields.members {
                    self.define(member.ty);
                }
                self.write_struct(ty, fields);
            }
            _ => {}
        }
    }

    fn write_struct(&mut self, ty: &Type, fields: &Struct) {
        let size_of = |member: &Member| self.answers[member.ty].size;
        let members: Vec<&Member> =
            fields.members.iter().filter(|it| size_of(it) != 0 && it.offset + size_of(it) <= ty.size).collect();
        // C has no member in another's padding. Such a struct is a union, each of whose members has its own padding before it.
        let overlaps = members.array_windows().any(|[first, next]| first.offset + size_of(first) > next.offset);
        let tag = &self.tags[&ty.id];
        let mut scope = Scope::default();
        let mut lines = Vec::new();
        let mut assertions = format!("_Static_assert(sizeof(struct {tag}) == {}, \"\");\n", ty.size);
        let mut end = 0;
        for member in members {
            let Member { offset, evidence, clashed, .. } = *member;
            let name = scope.add(&member.name.clone().unwrap_or_else(|| format!("at{offset}")));
            let padding = if offset > end { format!("char _{offset}[{}]; ", offset - end) } else { String::new() };
            let declaration = format!("{padding}{};", self.declare(member.ty, &name));
            let declaration =
                if overlaps { format!("struct __attribute__((packed)) {{ {declaration} }};") } else { declaration };
            lines.push(format!("{declaration} // {}{}", evidence.name(), if clashed { ", clashed" } else { "" }));
            end = if overlaps { 0 } else { offset + size_of(member) };
            let _ = writeln!(assertions, "_Static_assert(offsetof(struct {tag}, {name}) == {offset}, \"\");");
        }
        if ty.size > end {
            lines.push(format!("char _end[{}];", ty.size - end));
        }
        let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        let body = if overlaps { format!("  union __attribute__((packed)) {{\n{body}  }};\n") } else { body };
        let align = if ty.size.is_multiple_of(ty.align) { ty.align } else { 1 };
        let remarks =
            [(fields.union, ", a union"), (fields.open, ", perhaps longer"), (fields.guessed, ", joined by a guess")];
        let remarks: String = remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect();
        let heading = comment(&ty.text);
        let _ = write!(
            self.text,
            "\n// {heading}{remarks}\nstruct __attribute__((packed, aligned({align}))) {tag} {{\n{body}}};\n{assertions}"
        );
    }

    /// A declaration of `name`, which may itself be a declarator.
    fn declare(&self, id: TypeId, name: &str) -> String {
        let ty = &self.answers[id];
        match &ty.kind {
            Kind::Integer { bits: ..=8 } | Kind::Unknown => format!("char {name}"),
            Kind::Integer { .. } if ty.size <= 8 => format!("int{}_t {name}", 8 * ty.size),
            Kind::Integer { bits: 128 } if ty.size == 16 => format!("__int128 {name}"),
            Kind::Float { bits: 16 } => format!("_Float16 {name}"),
            Kind::Float { bits: 32 } => format!("float {name}"),
            Kind::Float { .. } => format!("double {name}"),
            Kind::Struct(_) => format!("struct {} {name}", self.tags[&id]),
            Kind::Void => format!("void {name}"),
            Kind::Opaque | Kind::Pointer { pointee: None, .. } => format!("void *{name}"),
            &Kind::Pointer { pointee: Some(mut pointee), .. } => {
                // A pointer to an array would need its element's definition first.
                while let Kind::Array { element, .. } = self.answers[pointee].kind {
                    pointee = element;
                }
                match self.answers[pointee].kind {
                    Kind::Unknown => format!("void *{name}"),
                    _ => self.declare(pointee, &format!("*{name}")),
                }
            }
            &Kind::Array { element, length } => {
                self.declare(element, &format!("{}[{}]", parenthesised(name), length.unwrap_or(0)))
            }
            &Kind::Vector { element, .. } if self.is_c_vector(ty, element) => {
                let lane = self.declare(element, "");
                format!("{lane}__attribute__((vector_size({}))) {name}", ty.size)
            }
            _ => format!("struct {{ char bytes[{}]; }} {name}", ty.size),
        }
    }

    fn is_c_vector(&self, vector: &Type, lane: TypeId) -> bool {
        let is_number =
            matches!(self.answers[lane].kind, Kind::Integer { bits: 8 | 16 | 32 | 64 } | Kind::Float { .. });
        is_number && vector.size.is_power_of_two()
    }

    /// Each instance of a function gets its own name in C, for the same symbol.
    fn prototype(&mut self, function: &Function, scope: &mut Scope) {
        let mut names = Scope::default();
        let mut parameters: Vec<String> =
            function.parameters.iter().map(|it| self.declare_value(it.ty, &names.add(&it.name))).collect();
        match (parameters.is_empty(), function.variadic) {
            (true, _) => parameters.push("void".into()),
            (false, true) => parameters.push("...".into()),
            (false, false) => {}
        }
        let readable = function.demangled.as_deref().unwrap_or(&function.name);
        let name = scope.add(readable.split('(').next().filter(|it| !it.is_empty()).unwrap_or(readable));
        let declarator = format!("{name}({})", parameters.join(", "));
        let prototype = function.result.map_or(format!("void {declarator}"), |ty| self.declare_value(ty, &declarator));
        let escape = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"_.$".contains(&byte) {
                char::from(byte).to_string()
            } else {
                format!("\\{byte:03o}")
            }
        };
        let symbol: String = function.name.bytes().map(escape).collect();
        let label =
            if name == function.name || symbol.is_empty() { String::new() } else { format!(" __asm__(\"{symbol}\")") };
        let heading = function.demangled.as_deref().map(|it| format!("// {}\n", comment(it))).unwrap_or_default();
        let _ = write!(self.text, "\n{heading}{prototype}{label};\n");
    }

    /// C passes an array by value only inside a struct.
    fn declare_value(&self, id: TypeId, name: &str) -> String {
        match self.answers[id].kind {
            Kind::Array { .. } => format!("struct {{ {}; }} {name}", self.declare(id, "elements")),
            _ => self.declare(id, name),
        }
    }
}

fn parenthesised(declarator: &str) -> String {
    if declarator.starts_with('*') { format!("({declarator})") } else { declarator.into() }
}
