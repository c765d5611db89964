//! How an operation on floats rounds and limits its result.

use std::mem::replace;

use spirv::FPRoundingMode::{self as Mode, *};

use crate::tables::look_up;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Rounding {
    /// To the nearest, or fused with another operation.
    #[default]
    Unnamed,
    Exact(Mode),
    /// To the nearest, with ties away from zero.
    TiesAway,
    /// To a whole number.
    Whole(Mode),
    Approximate,
    /// Approximate, but over the full range of operands.
    FullRange,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Modifiers {
    pub rounding: Rounding,
    /// A subnormal operand or result is taken as a zero of its sign.
    pub flushes: bool,
    /// A float is clamped to the range from 0 to 1, and an integer to the range of its type.
    pub saturates: bool,
    /// A negative result becomes 0.
    pub rectifies: bool,
    /// A conversion gives the largest finite number in place of an infinity.
    pub stays_finite: bool,
    /// A minimum or a maximum is a NaN if either operand is.
    pub keeps_nans: bool,
    /// A minimum or a maximum is that of the operands' magnitudes.
    pub takes_magnitudes: bool,
    /// It then gets the sign that their product would have.
    pub multiplies_signs: bool,
}

impl From<Rounding> for Modifiers {
    fn from(rounding: Rounding) -> Self {
        Self { rounding, ..Self::default() }
    }
}

impl Modifiers {
    pub(super) fn is_for_extremes(self) -> bool {
        self.keeps_nans || self.takes_magnitudes || self.multiplies_signs
    }

    pub(super) fn only_rounds_and_bounds(self) -> bool {
        !self.flushes && !self.saturates && !self.is_for_extremes()
    }

    /// Adds the modifier that PTX and NVVM spell as `word`. False if there is none, or if it was already given.
    pub fn add(&mut self, word: &str) -> bool {
        let rounding = match word {
            "ftz" => return !replace(&mut self.flushes, true),
            "sat" => return !replace(&mut self.saturates, true),
            "relu" => return !replace(&mut self.rectifies, true),
            "NaN" | "nan" => return !replace(&mut self.keeps_nans, true),
            "satfinite" => return !replace(&mut self.stays_finite, true),
            "abs" => return !replace(&mut self.takes_magnitudes, true),
            "xorsign" => return !replace(&mut self.multiplies_signs, true),
            "rna" => Rounding::TiesAway,
            "approx" => Rounding::Approximate,
            "full" => Rounding::FullRange,
            _ => {
                let modes = [("rn", RTE), ("rz", RTZ), ("rp", RTP), ("rm", RTN)];
                let Some(mode) = look_up(&modes, word.strip_suffix('i').unwrap_or(word)) else { return false };
                if word.ends_with('i') { Rounding::Whole(mode) } else { Rounding::Exact(mode) }
            }
        };
        replace(&mut self.rounding, rounding) == Rounding::Unnamed
    }
}
