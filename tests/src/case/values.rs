//! Lists of typed numbers, as arguments and expectations spell them.

use anyhow::{Context, Result, bail, ensure};
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    class: Class,
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy)]
struct Value {
    scalar: Scalar,
    /// `None` stands for any value.
    bits: Option<u64>,
    ulps: u64,
}

pub struct Values(Vec<Value>);

impl Scalar {
    pub const WORD: Self = Self { class: Class::Unsigned, bytes: 4 };

    /// A normalised image channel is written as the integer that it stores.
    fn named(name: &str) -> Option<Self> {
        let (class, width) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let bytes = ["8", "16", "32", "64"].iter().position(|known| *known == width).map(|index| 1 << index)?;
        let class = match class {
            "i" | "snorm" => Class::Signed,
            "u" | "unorm" => Class::Unsigned,
            "f" if bytes > 1 => Class::Float,
            _ => return None,
        };
        Some(Self { class, bytes })
    }

    fn width(self) -> u32 {
        8 * self.bytes as u32
    }

    /// Hexadecimal gives the bits of a float. An integer may be signed or unsigned whatever its type.
    fn parse(self, text: &str) -> Result<u64> {
        if self.class == Class::Float && !text.starts_with("0x") {
            return Ok(match self.bytes {
                2 => f16::from_f64(text.parse()?).to_bits().into(),
                4 => text.parse::<f32>()?.to_bits().into(),
                _ => text.parse::<f64>()?.to_bits(),
            });
        }
        let value = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16)?,
            None => text.parse()?,
        };
        ensure!((-(1 << (self.width() - 1))..1 << self.width()).contains(&value), "out of range");
        Ok(value as u64 & u64::MAX >> (64 - self.width()))
    }

    fn float(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn show(self, bits: u64) -> String {
        let spare = 64 - self.width();
        match self.class {
            Class::Signed => ((bits << spare) as i64 >> spare).to_string(),
            Class::Unsigned => bits.to_string(),
            Class::Float if self.bytes == 8 => self.float(bits).to_string(),
            Class::Float => (self.float(bits) as f32).to_string(),
        }
    }
}

impl Value {
    fn admits(self, actual: u64) -> bool {
        let Some(expected) = self.bits else { return true };
        if self.scalar.class != Class::Float {
            return expected == actual;
        }
        let wanted = self.scalar.float(expected);
        let got = self.scalar.float(actual);
        if self.ulps == 0 || !wanted.is_finite() || !got.is_finite() {
            return expected == actual || (wanted.is_nan() && got.is_nan());
        }
        let sign = 1 << (self.scalar.width() - 1);
        let rank = |bits: u64| if bits & sign == 0 { bits as i64 } else { -((bits ^ sign) as i64) };
        rank(expected).abs_diff(rank(actual)) <= self.ulps
    }
}

impl Values {
    /// Parses words that start out as `scalar`s.
    pub fn parse(words: &[&str], mut scalar: Scalar) -> Result<Self> {
        let mut values = Vec::new();
        let mut ulps = 0;
        for word in words {
            if let Some(named) = Scalar::named(word) {
                scalar = named;
            } else if let Some(count) = word.strip_prefix("ulp=") {
                ulps = count.parse()?;
            } else {
                let run = expand(word, scalar).with_context(|| format!("bad value `{word}`"))?;
                values.extend(run.into_iter().map(|bits| Value { scalar, bits, ulps }));
            }
        }
        ensure!(!values.is_empty(), "no values are given");
        Ok(Self(values))
    }

    pub fn first_type(&self) -> Scalar {
        self.0[0].scalar
    }

    pub fn bytes(&self) -> Vec<u8> {
        let bytes = |value: &Value| value.bits.unwrap_or(0).to_le_bytes().into_iter().take(value.scalar.bytes);
        self.0.iter().flat_map(bytes).collect()
    }

    /// Checks that `actual` starts with these values.
    pub fn check(&self, mut actual: &[u8]) -> Result<()> {
        let mut found = Vec::new();
        for value in &self.0 {
            let bytes = actual.split_off(..value.scalar.bytes).context("more is expected than the argument holds")?;
            found.push(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        }
        let pairs = || self.0.iter().zip(found.iter().copied());
        if let Some((index, (value, bits))) = pairs().enumerate().find(|(_, (value, bits))| !value.admits(*bits)) {
            let wanted = value.scalar.show(value.bits.unwrap_or(0));
            let got = value.scalar.show(bits);
            let all: Vec<_> = pairs().take(256).map(|(value, bits)| value.scalar.show(bits)).collect();
            bail!("value {index} is {got}, not {wanted}\nfound: {}", all.join(" "));
        }
        Ok(())
    }
}

/// One word: a number, `_`, or `start..end` with an optional `:step`, and then an optional `*count`.
fn expand(word: &str, scalar: Scalar) -> Result<Vec<Option<u64>>> {
    let (item, count) = word.split_once('*').unwrap_or((word, "1"));
    let once = if item == "_" {
        vec![None]
    } else if let Some((start, rest)) = item.split_once("..") {
        let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let start: i64 = start.parse()?;
        let end: i64 = end.parse()?;
        let step: i64 = step.parse()?;
        ensure!(step != 0 && (end - start).signum() == step.signum(), "the range is empty");
        let numbers = (0..).map(|index| start + index * step).take_while(|at| (end - at).signum() == step.signum());
        numbers.map(|number| scalar.parse(&number.to_string()).map(Some)).collect::<Result<_>>()?
    } else {
        vec![Some(scalar.parse(item)?)]
    };
    Ok(once.repeat(count.parse()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Values {
        Values::parse(&text.split(' ').collect::<Vec<_>>(), Scalar::WORD).unwrap()
    }

    #[test]
    fn shorthand_expands() {
        assert_eq!(values("258 u8 -1 7*2 0..2*2 5..0:-2").bytes(), [2, 1, 0, 0, 255, 7, 7, 0, 1, 0, 1, 5, 3, 1]);
    }

    #[test]
    fn comparison_is_as_strict_as_stated() {
        for (expected, actual, passes) in [
            ("1 _ 3", "1 2 3 4", true),
            ("1 2", "1 3", false),
            ("1 2", "1", false),
            ("f32 1", "0x3f800001", false),
            ("f32 ulp=1 1", "0x3f800001", true),
            ("f32 ulp=1 1", "0x3f800002", false),
            ("f32 0", "f32 -0", false),
            ("f32 nan", "0xffc00001", true),
            ("f32 ulp=9 inf", "0x7f7fffff", false),
        ] {
            assert_eq!(values(expected).check(&values(actual).bytes()).is_ok(), passes, "{expected} / {actual}");
        }
    }
}
