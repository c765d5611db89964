//! Reads the expectations in a case's comments. `docs/testing.md` lists them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::run::Run;
use super::text::{self, Check, Subject};

/// What a case asks of one target.
#[derive(Default)]
pub struct Expectations {
    pub builds: Vec<String>,
    pub flags: Vec<String>,
    pub links: Vec<String>,
    pub passes: Vec<String>,
    pub runs: Vec<Run>,
    pub checks: BTreeMap<Subject, Vec<Check>>,
    pub valid: bool,
}

/// A comment line of the form `NAME: text` or `NAME[target]: text`.
struct Directive<'a> {
    line: usize,
    name: &'a str,
    target: &'a str,
    text: &'a str,
}

fn directives<'a>(file: &'a str, comment: &'a str) -> impl Iterator<Item = Directive<'a>> {
    file.lines().zip(1..).filter_map(move |(content, line)| {
        let (head, text) = content.trim_start().strip_prefix(comment)?.trim_start().split_once(':')?;
        let (name, target) = head.strip_suffix(']').and_then(|head| head.split_once('[')).unwrap_or((head, ""));
        let is_name = name.len() > 1 && name.chars().all(|c| c.is_ascii_uppercase() || c == '-');
        is_name.then(|| Directive { line, name, target, text: text.strip_prefix(' ').unwrap_or(text) })
    })
}

pub fn targets<'a>(file: &'a str, comment: &'a str) -> Vec<&'a str> {
    let lines = directives(file, comment).filter(|directive| directive.name == "TARGETS");
    let named: Vec<_> = lines.flat_map(|directive| directive.text.split_whitespace()).collect();
    if named.is_empty() { vec!["opencl", "vulkan"] } else { named }
}

impl Expectations {
    pub fn parse(file: &str, comment: &str, target: &str) -> Result<Self> {
        let mut expectations = Self::default();
        let targets = targets(file, comment);
        for Directive { line, name, target: only, text } in directives(file, comment) {
            ensure!(
                targets.iter().any(|target| target.starts_with(only)),
                "line {line}: `{only}` is not a target here"
            );
            if target.starts_with(only) {
                expectations.add(name, text).with_context(|| format!("line {line}"))?;
            }
        }
        ensure!(expectations.runs.iter().all(Run::expects_something), "a launch has neither EXPECT nor PRINTS");
        ensure!(expectations.needs_module() || !expectations.checks.is_empty(), "the case expects nothing of {target}");
        let refused = expectations.checks.contains_key(&Subject::Refusal);
        ensure!(!(refused && expectations.needs_module()), "the case expects both a refusal and a module");
        let reads_ir = expectations.checks.contains_key(&Subject::Ir);
        ensure!(expectations.passes.is_empty() != reads_ir, "PASSES and IR go together");
        Ok(expectations)
    }

    fn add(&mut self, name: &str, text: &str) -> Result<()> {
        match name {
            "TARGETS" => {}
            "BUILD" => self.builds.push(text.to_owned()),
            "FLAGS" => self.flags.push(text.to_owned()),
            "LINK" => self.links.extend(text.split_whitespace().map(str::to_owned)),
            "PASSES" => self.passes.extend(text.split_whitespace().map(str::to_owned)),
            "VALID" if text.trim().is_empty() => self.valid = true,
            "VALID" => bail!("VALID takes no text"),
            "RUN" => self.runs.push(Run::new(text)?),
            _ if Run::DIRECTIVES.contains(&name) => {
                let mut run = self.runs.pop().map_or_else(|| Run::new(""), Ok)?;
                run.add(name, text)?;
                self.runs.push(run);
            }
            _ => {
                let (subject, check) = text::parse(name, text)?;
                self.checks.entry(subject).or_default().push(check);
            }
        }
        Ok(())
    }

    pub fn needs_module(&self) -> bool {
        let reads_module = |subject: &Subject| {
            matches!(
                subject,
                Subject::Warnings | Subject::Assembly | Subject::Reflection | Subject::ReadBack | Subject::Wgsl
            )
        };
        self.valid || !self.runs.is_empty() || self.checks.keys().any(reads_module)
    }
}

#[test]
fn a_case_that_could_pass_by_mistake_is_an_error() {
    for (file, problem) in [
        ("; Just prose: nothing more.", "expects nothing"),
        ("; EXPECT[opencl]: 1", "expects nothing"),
        ("; EXPECT: 1\n; EXPCET: 2", "unknown directive"),
        ("; EXPECT: 1\n; ASM[vulcan]: OpLoad", "not a target"),
        ("; RUN: test", "neither EXPECT nor PRINTS"),
        ("; IR: load", "go together"),
        ("; EXPECT:", "no values"),
        ("; EXPECT: 1\n; REFUSED: recursion", "both"),
    ] {
        let error = Expectations::parse(file, ";", "vulkan").err().expect(file);
        assert!(format!("{error:#}").contains(problem), "{file}: {error:#}");
    }
}
