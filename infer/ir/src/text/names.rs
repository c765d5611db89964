//! How the names in a module are shown.

/// A name as LLVM spells it: quoted and escaped unless it is a plain identifier, so it is safe on a terminal.
pub fn sigiled(sigil: char, name: &str) -> String {
    let mut quoted = String::with_capacity(name.len() + 3);
    quoted.push(sigil);
    if !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'-' | b'$' | b'.' | b'_')) {
        return quoted + name;
    }
    quoted.push('"');
    for c in name.chars() {
        let is_visible = c.is_ascii_graphic() || c == ' ' || c.is_alphanumeric();
        if is_visible && !matches!(c, '"' | '\\') {
            quoted.push(c);
        } else {
            quoted.extend(c.to_string().bytes().map(|byte| format!("\\{byte:02X}")));
        }
    }
    quoted + "\""
}

/// The source-language name behind a Rust or C++ symbol.
pub fn demangled(name: &str) -> Option<String> {
    let readable = match rustc_demangle::try_demangle(name) {
        Ok(rust) => format!("{rust:#}"),
        Err(_) if name.starts_with("_Z") => cpp_demangle::Symbol::new(name).ok()?.demangle().ok()?,
        Err(_) => return None,
    };
    Some(if readable.contains(char::is_control) { readable.replace(char::is_control, "?") } else { readable })
}

pub fn is_rust_symbol(name: &str) -> bool {
    // The older of Rust's two manglings is C++'s, with a hash for the last name.
    let hash = name.split(".llvm.").next().and_then(|name| name.strip_suffix('E')?.rsplit_once("17h"));
    name.starts_with("_R")
        || hash.is_some_and(|(_, hash)| hash.len() == 16 && hash.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// Whether a mangled symbol is `name` as messages print it. The name may leave out the parameters, and for a template's
/// instance also the result and the template's arguments, its class's too.
pub fn has_source_name(symbol: &str, name: &str) -> bool {
    let Some(readable) = demangled(symbol) else { return false };
    let head = readable.split(['<', '(']).next().unwrap_or_default();
    let without_result = &readable[head.rfind(' ').map_or(0, |space| space + 1)..];
    let matches =
        |text: &str| text.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '<']));
    matches(&readable) || matches(without_result) || matches(without_template_arguments(without_result).as_str())
}

fn without_template_arguments(text: &str) -> String {
    let mut depth = 0;
    let is_outside = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    text.chars().filter(is_outside).collect()
}

/// A symbol as a diagnostic names it: in its source language where that can be told.
pub fn symbol(name: &str) -> String {
    demangled(name).map_or_else(|| sigiled('@', name), |readable| format!("`{readable}`"))
}
