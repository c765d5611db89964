//! Decides whether a device's result is right.

use crate::functions::Function;
use crate::kernels::Language;
use crate::operands::{Float, Operands};

#[derive(Clone, Copy)]
pub struct Judge {
    pub language: Language,
    pub ty: Float,
}

impl Judge {
    /// What is wrong with a result, if anything.
    pub fn fault(self, function: &Function, x: Operands, found: f64) -> Option<String> {
        let ty = self.ty;
        let wanted = (function.host)(x, ty)?;
        if self.is_close(function, wanted, found) || self.is_beyond_libdevice(function, x, wanted) {
            return None;
        }
        // A device may take a subnormal operand for zero, and then pass it on as one.
        let is_right_at = |x| {
            let is_zero = |wanted| wanted == 0.0 && ty.flushed(found) == 0.0;
            (function.host)(x, ty).is_none_or(|wanted| is_zero(wanted) || self.is_close(function, wanted, found))
        };
        let [a, b] = [x.a, x.b].map(|it| ty.flushed(it));
        let has_subnormal = [a, b].map(f64::to_bits) != [x.a, x.b].map(f64::to_bits);
        if has_subnormal
            && [Operands { a, ..x }, Operands { b, ..x }, Operands { a, b, ..x }].into_iter().any(is_right_at)
        {
            return None;
        }
        let named = [("a", x.a), ("b", x.b), ("c", x.c), ("d", x.d), ("n", x.n.into())];
        let taken = named.iter().filter(|(name, _)| function.takes(name));
        let operands: String = taken.map(|(name, value)| format!("{name} = {value:e}, ")).collect();
        Some(format!("{operands}gives {found:e}, not {wanted:e}"))
    }

    fn is_close(self, function: &Function, wanted: f64, found: f64) -> bool {
        let ty = self.ty;
        let nearest = ty.rounded(wanted);
        if nearest.to_bits() == found.to_bits() {
            return true;
        } else if nearest.is_nan() || found.is_nan() {
            return nearest.is_nan() && found.is_nan();
        }
        // A device may flush a subnormal result, and so one that is within the allowed error of being so.
        let is_flushed = found == 0.0 && wanted.abs() < ty.least_normal() + function.error * ty.last_place(0.0);
        if function.error == 0.0 || wanted == 0.0 && found == 0.0 && function.scale == 0.0 {
            return is_flushed && wanted != 0.0;
        }
        let [wanted, found] = [wanted, found].map(|it| it.clamp(-ty.largest(), ty.largest()));
        is_flushed || (found - wanted).abs() <= self.allowed(function) * ty.last_place(wanted.abs().max(function.scale))
    }

    /// In units in the last place.
    fn allowed(self, function: &Function) -> f64 {
        match (self.language, self.ty) {
            // CUDA promises only 5e-12 of Bessel's functions.
            (Language::Libdevice, Float::Double) if function.scale == 1.0 => 5e-12 / f64::EPSILON,
            // libdevice starts from the device's `exp2`, and Vulkan allows that more error than NVIDIA's has.
            (Language::Libdevice, Float::Single) => function.error + 1.0,
            (_, Float::Single) => function.error,
            // The host's own doubles are up to a unit off.
            (_, Float::Double) => function.error + 1.0,
        }
    }

    /// NVIDIA's code needs subnormal numbers for the least normal ones too, and its `jn` overflows near 0.
    fn is_beyond_libdevice(self, function: &Function, x: Operands, wanted: f64) -> bool {
        let is_tiny = |it: &f64| *it != 0.0 && it.abs() < 2.0 * self.ty.least_normal();
        self.language == Language::Libdevice
            && ([x.a, x.b, wanted].iter().any(is_tiny) || function.takes("jn") && x.a.abs() < 1e-6)
    }
}
