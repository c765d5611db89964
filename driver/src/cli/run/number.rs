//! The types of number that the command line can spell and print.

use std::fmt;
use std::str::FromStr;

use half::f16;

use crate::reflection::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberClass {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub class: NumberClass,
    pub bytes: usize,
}

const NAMES: &str = "i8, i16, i32, i64, u8, u16, u32, u64, f16, f32 and f64";

impl Scalar {
    pub const BYTE: Self = Self { class: NumberClass::Unsigned, bytes: 1 };

    pub fn new(class: NumberClass, bytes: usize) -> Option<Self> {
        let exists = matches!(bytes, 2 | 4 | 8) || bytes == 1 && class != NumberClass::Float;
        exists.then_some(Self { class, bytes })
    }

    /// The letter that starts its name, here and in NumPy.
    pub fn letter(self) -> char {
        match self.class {
            NumberClass::Signed => 'i',
            NumberClass::Unsigned => 'u',
            NumberClass::Float => 'f',
        }
    }

    pub fn number(self) -> Number {
        Number::new(self.class == NumberClass::Float, self.width())
    }

    fn width(self) -> u32 {
        8 * self.bytes as u32
    }

    /// The bits of a number. Hexadecimal gives them directly, whatever the type.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        let bits = match text.strip_prefix("0x") {
            Some(digits) => {
                u64::from_str_radix(digits, 16).ok().filter(|bits| bits.leading_zeros() >= 64 - self.width())
            }
            // Rounding to a double first would round twice.
            None if self.class == NumberClass::Float && self.bytes == 4 => {
                text.parse().ok().map(|it: f32| it.to_bits().into())
            }
            None if self.class == NumberClass::Float => text.parse().ok().map(|value| self.of_float(value)),
            None => text.parse().ok().and_then(|value| self.of_integer(value)),
        };
        bits.ok_or_else(|| format!("`{text}` is not a number of type {self}"))
    }

    /// `None` if the value is out of range.
    pub fn of_integer(self, value: i128) -> Option<u64> {
        let least = if self.class == NumberClass::Signed { -(1 << (self.width() - 1)) } else { 0 };
        (least..least + (1 << self.width())).contains(&value).then_some(value as u64)
    }

    pub fn of_float(self, value: f64) -> u64 {
        match self.bytes {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The shortest text that reads back as the number in these bytes.
    pub fn show(self, bytes: &[u8]) -> String {
        let mut wide = [0; 8];
        wide[..self.bytes].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(wide);
        let spare = 64 - self.width();
        // `Debug` writes very large and very small floats with an exponent, and whole ones with `.0`.
        let text = match (self.class, self.bytes) {
            (NumberClass::Signed, _) => return ((bits << spare) as i64 >> spare).to_string(),
            (NumberClass::Unsigned, _) => return bits.to_string(),
            (NumberClass::Float, 2) => format!("{:?}", f16::from_bits(bits as u16).to_f32()),
            (NumberClass::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (NumberClass::Float, _) => format!("{:?}", f64::from_bits(bits)),
        };
        text.trim_end_matches(".0").to_owned()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.letter(), self.width())
    }
}

impl FromStr for Scalar {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let classes = [NumberClass::Signed, NumberClass::Unsigned, NumberClass::Float].into_iter();
        let mut all = classes.flat_map(|class| [1, 2, 4, 8].map(|bytes| Self::new(class, bytes))).flatten();
        all.find(|scalar| scalar.to_string() == name).ok_or_else(|| format!("`{name}` is no type: there are {NAMES}"))
    }
}
