//! Checks on the text that the compiler writes.

use anyhow::{Context, Result, bail, ensure};

/// The text that a check reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Inferred,
    Lowered,
    Why { function: String, value: String },
    Ir,
    After { pass: String },
    Refusal,
    Warnings,
    Assembly,
    Reflection,
    ReadBack,
    Wgsl,
}

pub struct Check {
    pattern: String,
    /// How often the pattern occurs in the whole text. Without a count, it occurs after the check before it.
    count: Option<usize>,
}

/// Parses a directive such as `ASM`, `INFER-NOT` or `WHY-COUNT`.
pub fn parse(directive: &str, text: &str) -> Result<(Subject, Check)> {
    let mut words = text.split_whitespace();
    let mut operand = |what| words.next().with_context(|| format!("{directive} needs {what}"));
    let (name, suffix) = directive.split_at(directive.find('-').unwrap_or(directive.len()));
    let subject = match name {
        "INFER" => Subject::Inferred,
        "LOWERED" => Subject::Lowered,
        "WHY" => Subject::Why { function: operand("a function")?.to_owned(), value: operand("a value")?.to_owned() },
        "IR" => Subject::Ir,
        "AFTER" => Subject::After { pass: operand("a pass")?.to_owned() },
        "REFUSED" => Subject::Refusal,
        "WARNING" => Subject::Warnings,
        "ASM" => Subject::Assembly,
        "REFLECTION" => Subject::Reflection,
        "WGSL" => Subject::Wgsl,
        "READBACK" => Subject::ReadBack,
        _ => bail!("unknown directive {directive}"),
    };
    let count = match suffix {
        "" => None,
        "-NOT" => Some(0),
        "-COUNT" => Some(operand("a count")?.parse()?),
        _ => bail!("unknown directive {directive}"),
    };
    let pattern = words.collect::<Vec<_>>().join(" ");
    ensure!(!pattern.replace("...", "").trim().is_empty(), "{directive} needs text to look for");
    Ok((subject, Check { pattern, count }))
}

pub fn check(checks: &[Check], text: &str) -> Result<()> {
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let squeezed = lines.join("\n");
    let mut rest = squeezed.as_str();
    for Check { pattern, count } in checks {
        if let Some(count) = *count {
            let found = std::iter::successors(after(&squeezed, pattern), |rest| after(rest, pattern)).count();
            ensure!(found == count, "`{pattern}` occurs {found} times, not {count}, in:\n{text}");
        } else {
            let problem = if after(&squeezed, pattern).is_some() { "is out of order" } else { "is missing" };
            rest = after(rest, pattern).with_context(|| format!("`{pattern}` {problem} in:\n{text}"))?;
        }
    }
    Ok(())
}

/// What follows the first match of `pattern`, in which `...` stands for any text within the line.
fn after<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    let mut line_end = 0;
    text.split_inclusive('\n').find_map(|line| {
        line_end += line.len();
        let tail = pattern.split("...").try_fold(line, |rest, part| Some(rest.split_once(part)?.1))?;
        Some(&text[line_end - tail.len()..])
    })
}

#[test]
fn checks_follow_order_absence_and_counts() {
    let passes = |directives: &[(&str, &str)]| {
        let checks: Vec<_> = directives.iter().map(|(name, text)| parse(name, text).unwrap().1).collect();
        check(&checks, "a  = load x\nb = load y\nstore b").is_ok()
    };
    assert!(passes(&[("ASM", "a = ... x"), ("ASM", "store"), ("ASM-NOT", "call"), ("ASM-COUNT", "2 load")]));
    assert!(!passes(&[("ASM", "store"), ("ASM", "load")]));
    assert!(!passes(&[("ASM", "a = ... y")]));
    assert!(!passes(&[("ASM", "store"), ("ASM-NOT", "load")]));
    assert!(!passes(&[("ASM-COUNT", "1 load")]));
}
