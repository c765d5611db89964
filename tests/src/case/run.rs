//! The directives that describe one launch and what it must leave behind.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use spv_infer::run::{ImageFormat, Sampler};

use super::values::{Scalar, Values};
use crate::device::{Address, Argument, Launch, Outcome, Slot};

pub struct Run {
    launch: Launch,
    /// The first type of the last argument, in which its expectation is read.
    scalar: Scalar,
    /// By argument. Each line's values follow those of the line before.
    expected: BTreeMap<usize, Vec<Values>>,
    /// For each variable that the launch reads.
    variables: Vec<Values>,
    printed: Option<String>,
    /// What the error of its panic must hold.
    panic: Vec<String>,
}

impl Run {
    pub const DIRECTIVES: [&str; 9] = ["ARG", "POINTER", "EXPECT", "PRINTS", "PUSH", "SPEC", "SET", "GET", "PANICS"];

    /// Parses the text of `RUN`.
    pub fn new(text: &str) -> Result<Self> {
        let mut launch = Launch::new("", Vec::new());
        for word in text.split_whitespace() {
            match word.split_once('=') {
                None if launch.entry.is_empty() => launch.entry = word.to_owned(),
                Some(("global", sizes)) => launch.global = numbers(sizes)?,
                Some(("local", sizes)) => launch.local = numbers(sizes)?,
                Some(("offset", sizes)) => launch.offset = numbers(sizes)?,
                _ => bail!("unexpected `{word}`"),
            }
        }
        Ok(Self {
            launch,
            scalar: Scalar::WORD,
            expected: BTreeMap::new(),
            variables: Vec::new(),
            printed: None,
            panic: Vec::new(),
        })
    }

    pub fn add(&mut self, directive: &str, text: &str) -> Result<()> {
        let words: Vec<_> = text.split_whitespace().collect();
        match (directive, &words[..]) {
            ("ARG", words) => self.add_argument(words)?,
            ("POINTER", [offset, target]) => {
                let holder = self.launch.arguments.len().checked_sub(1).context("POINTER must follow its ARG")?;
                let offset = offset.parse()?;
                let (target, target_offset) = place(target)?;
                self.launch.addresses.push(Address { holder, offset, target, target_offset });
            }
            ("EXPECT", words) => {
                let argument = self.launch.arguments.len().saturating_sub(1);
                self.expected.entry(argument).or_default().push(Values::parse(words, self.scalar)?);
            }
            ("PRINTS", _) => *self.printed.get_or_insert_default() += &format!("{text}\n"),
            ("SET", [name, words @ ..]) => {
                self.launch.set_variables.push((name.to_string(), Values::parse(words, Scalar::WORD)?.bytes()));
            }
            ("GET", [name, words @ ..]) => {
                self.launch.read_variables.push(name.to_string());
                self.variables.push(Values::parse(words, Scalar::WORD)?);
            }
            ("PANICS", [_, ..]) => {
                self.launch.may_panic = true;
                self.panic.push(text.to_owned());
            }
            ("PUSH", words) => self.launch.push_constants.extend(Values::parse(words, Scalar::WORD)?.bytes()),
            ("SPEC", [id, words @ ..]) => {
                self.launch.spec_constants.push((id.parse()?, Values::parse(words, Scalar::WORD)?.bytes()));
            }
            _ => bail!("{directive} lacks its operands"),
        }
        Ok(())
    }

    fn add_argument(&mut self, mut words: &[&str]) -> Result<()> {
        ensure!(!self.launch.arguments.is_empty() || self.expected.is_empty(), "EXPECT must follow its ARG");
        let mut slot = Slot { binding: self.launch.arguments.len() as u32, ..Slot::default() };
        while let Some((key, number)) = words.first().and_then(|word| word.split_once('=')) {
            *match key {
                "set" => &mut slot.set,
                "binding" => &mut slot.binding,
                "element" => &mut slot.element,
                _ => bail!("unexpected `{key}`"),
            } = number.parse()?;
            words = &words[1..];
        }
        let mut bytes = |words| {
            let values = Values::parse(words, Scalar::WORD)?;
            self.scalar = values.first_type();
            anyhow::Ok(values.bytes())
        };
        let argument = match words {
            ["buffer", values @ ..] => Argument::Buffer(bytes(values)?),
            ["value", values @ ..] => Argument::Value(bytes(values)?),
            ["local", size] => Argument::Local(size.parse()?),
            ["null"] => Argument::Null,
            [target] if target.starts_with('@') => {
                place(target).map(|(argument, offset)| Argument::Within { argument, offset })?
            }
            ["image", shape, size, order, values @ ..] if !values.is_empty() => {
                let format = ImageFormat::new(named(shape)?, numbers(size)?, named(order)?, named(values[0])?);
                Argument::Image(format, bytes(values)?)
            }
            ["sampler", modes @ ..] => Argument::Sampler(sampler(modes)?),
            _ => bail!("an argument is a buffer, a value, local, null, an image or a sampler"),
        };
        self.launch.arguments.push(argument);
        self.launch.slots.push(slot);
        Ok(())
    }

    pub fn expects_something(&self) -> bool {
        !self.expected.is_empty() || !self.variables.is_empty() || self.printed.is_some() || !self.panic.is_empty()
    }

    /// The launch, with defaults for what the case leaves out.
    pub fn launch(&self, default_entry: &str) -> Launch {
        let mut launch = self.launch.clone();
        if launch.entry.is_empty() {
            launch.entry = default_entry.to_owned();
        }
        if launch.arguments.is_empty() {
            launch.arguments = Launch::default_arguments();
        }
        launch
    }

    pub fn check(&self, outcome: &Outcome) -> Result<()> {
        for (&index, lines) in &self.expected {
            let mut actual = outcome.arguments[index].bytes();
            for (line, values) in lines.iter().enumerate() {
                values.check(actual).with_context(|| format!("argument {index}, EXPECT {}", line + 1))?;
                actual = &actual[values.bytes().len()..];
            }
        }
        for (index, values) in self.variables.iter().enumerate() {
            values.check(&outcome.variables[index]).with_context(|| self.launch.read_variables[index].clone())?;
        }
        for wanted in &self.panic {
            let panic = outcome.panic.as_deref().context("it did not panic")?;
            ensure!(panic.contains(wanted), "its panic lacks `{wanted}`: {panic}");
        }
        let wanted = self.printed.as_deref().unwrap_or_default();
        let printed = &outcome.printed;
        ensure!(printed.lines().eq(wanted.lines()), "printed {printed:?}, not {wanted:?}");
        Ok(())
    }
}

fn numbers(text: &str) -> Result<Vec<usize>> {
    text.split(',').map(|number| number.parse().with_context(|| format!("bad size `{text}`"))).collect()
}

fn named<T: DeserializeOwned>(name: &str) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}

/// Reads `@2+16`, which is byte 16 of the buffer of argument 2.
fn place(text: &str) -> Result<(usize, usize)> {
    let text = text.strip_prefix('@').context("a place in a buffer starts with @")?;
    let (argument, offset) = text.split_once('+').unwrap_or((text, "0"));
    Ok((argument.parse()?, offset.parse()?))
}

fn sampler(modes: &[&str]) -> Result<Sampler> {
    let mut sampler = Sampler::default();
    for &mode in modes {
        match mode {
            "normalized" => sampler.normalized = true,
            "nearest" | "linear" => sampler.linear = mode == "linear",
            _ => sampler.addressing = named(mode)?,
        }
    }
    Ok(sampler)
}
