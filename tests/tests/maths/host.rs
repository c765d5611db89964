//! The functions that the host's library lacks, in doubles.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI};

use crate::operands::{Float, Operands};

pub fn sinpi(x: f64) -> f64 {
    let nearest = x.round_ties_even();
    let rest = x - nearest;
    let sign = if nearest % 2.0 == 0.0 { 1.0 } else { -1.0 };
    if rest == 0.0 { 0f64.copysign(x) } else { sign * (PI * rest).sin() }
}

pub fn cospi(x: f64) -> f64 {
    let turn = (x % 2.0).abs();
    let folded = turn.min(2.0 - turn);
    if folded < 0.25 { (PI * folded).cos() } else { sinpi(0.5 - folded) }
}

pub fn fused(x: Operands, ty: Float) -> f64 {
    match ty {
        Float::Single => (x.a as f32).mul_add(x.b as f32, x.c as f32).into(),
        Float::Double => x.a.mul_add(x.b, x.c),
    }
}

pub fn next_after(x: Operands, ty: Float) -> f64 {
    match ty {
        Float::Single => libm::nextafterf(x.a as f32, x.b as f32).into(),
        Float::Double => libm::nextafter(x.a, x.b),
    }
}

/// Either of two zeros may count as the greater.
pub fn unless_zeros(x: Operands) -> Option<Operands> {
    (x.a != 0.0 || x.b != 0.0).then_some(x)
}

pub fn by_magnitude(x: Operands, choose: fn(f64, f64) -> f64) -> Option<f64> {
    let magnitude = choose(x.a.abs(), x.b.abs());
    let [a, b] = [x.a, x.b].map(|it| if it.abs() == magnitude { it } else { f64::NAN });
    unless_zeros(x).map(|_| choose(a, b))
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().ln() } else { libm::ilogb(x).into() }
}

/// The rounded quotient, modulo a power of two and with its sign.
pub fn quotient(x: Operands, modulus: i32) -> Option<f64> {
    let (rest, quotient) = libm::remquo(x.a, x.b);
    (!rest.is_nan()).then(|| (quotient % modulus).into())
}

pub fn fraction(x: f64, ty: Float) -> f64 {
    if x == 0.0 || x.is_infinite() {
        return 0f64.copysign(x);
    }
    (x - x.floor()).clamp(0.0, 1.0 - ty.last_place(0.5))
}

pub fn sign_of_gamma(x: f64) -> Option<f64> {
    (x > 0.0 || x < x.ceil()).then(|| libm::lgamma_r(x).1.into())
}

/// The library's has the wrong sign for some zeros.
pub fn gamma(x: f64) -> f64 {
    libm::tgamma(x).copysign(sign_of_gamma(x).unwrap_or(x))
}

pub fn length(lanes: &[f64]) -> f64 {
    let is_nan = lanes.iter().any(|it| it.is_nan()) && !lanes.iter().any(|it| it.is_infinite());
    if is_nan { f64::NAN } else { lanes.iter().copied().fold(0.0, f64::hypot) }
}

pub fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { x.abs().powf(y) }
}

pub fn root(x: f64, n: i32) -> f64 {
    if n == 0 || x < 0.0 && n % 2 == 0 {
        return f64::NAN;
    }
    let inverse = 1.0 / f64::from(n);
    let mut size = x.abs().powf(inverse);
    if size.is_normal() && n.unsigned_abs() > 1 {
        // The power magnifies the error of its exponent.
        size += size * x.abs().ln() * inverse * inverse.mul_add(-f64::from(n), 1.0);
    }
    if n % 2 == 0 { size } else { size.copysign(x) }
}

/// The first lane of a unit vector.
pub fn direction(x: f64, y: f64) -> Option<f64> {
    let larger = x.abs().max(y.abs());
    (x.is_finite() && y.is_finite())
        .then(|| if larger == 0.0 { x } else { x / larger / (x / larger).hypot(y / larger) })
}

/// The least number from 0 to 30 that is not `is_below` the one sought.
fn bisect(is_below: impl Fn(f64) -> bool) -> f64 {
    let mut range = 0..30f64.to_bits();
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if is_below(f64::from_bits(middle)) { middle + 1..range.end } else { range.start..middle };
    }
    f64::from_bits(range.start)
}

pub fn erfinv(y: f64) -> f64 {
    let size = if y.abs() <= 0.5 { bisect(|x| libm::erf(x) < y.abs()) } else { erfcinv(1.0 - y.abs()) };
    size.copysign(y)
}

pub fn erfcinv(y: f64) -> f64 {
    match y {
        0.0 => f64::INFINITY,
        0.0..0.5 => bisect(|x| libm::erfc(x) > y),
        0.5..=2.0 => erfinv(1.0 - y),
        _ => f64::NAN,
    }
}

pub fn erfcx(x: f64) -> f64 {
    if x > 3.0 {
        // Laplace's continued fraction.
        return FRAC_2_SQRT_PI / 2.0 / (1..200).rfold(x, |rest, k| x + f64::from(k) / 2.0 / rest);
    }
    let scaled = (x * x).exp() * libm::erfc(x);
    if scaled.is_finite() { scaled + scaled * x.mul_add(x, -(x * x)) } else { scaled }
}

pub fn normcdf(x: f64) -> f64 {
    if !(-40.0..-1.0).contains(&x) {
        return libm::erfc(-x * FRAC_1_SQRT_2) / 2.0;
    }
    let density = (-x * x / 2.0).exp() * (1.0 - x.mul_add(x, -(x * x)) / 2.0);
    density * erfcx(-x * FRAC_1_SQRT_2) / 2.0
}

/// By its power series, which past 12 has too many terms to judge a double by.
pub fn modified_bessel(order: i32, x: f64, ty: Float) -> Option<f64> {
    let sum = (1..400).rfold(1.0, |rest, k| 1.0 + rest * (x * x / 4.0) / f64::from(k * (k + order)));
    let result = if x.abs() > 720.0 { f64::INFINITY } else { sum } * (x / 2.0).powi(order);
    (ty == Float::Single || !(12.0..720.0).contains(&x.abs())).then_some(result)
}
