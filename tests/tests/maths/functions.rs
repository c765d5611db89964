//! The maths functions: how each is called, the error that it is allowed, and what the host makes of it.

use std::f64::consts::{PI, SQRT_2};

use crate::host::*;
use crate::operands::{Float, Operands};

/// The languages that have a function.
#[derive(Clone, Copy, PartialEq)]
pub enum In {
    All,
    OpenCl,
    CAndCuda,
    Cuda,
}

pub struct Function {
    pub languages: In,
    /// An expression of the floats `a` to `d` and the integer `n`. `F` gives a function's name in the language, and `t`,
    /// `u` and `k` take further results.
    pub call: &'static str,
    /// In units in the last place. These are OpenCL's bounds, or CUDA's for the functions that only it has.
    pub error: f64,
    /// Near its zeros, a function may have only an absolute bound. Then a last place is at least that of this number.
    pub scale: f64,
    /// `None` where the languages leave the result open.
    pub host: fn(Operands, Float) -> Option<f64>,
}

impl Function {
    pub fn takes(&self, operand: &str) -> bool {
        self.call.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').any(|word| word == operand)
    }
}

macro_rules! functions {
    ($($languages:ident $call:literal $error:literal $(of $scale:literal)? => |$x:ident $(, $ty:ident)?| $host:expr;)*) => {
        &[$(Function {
            languages: In::$languages,
            call: $call,
            error: $error as f64,
            scale: 0.0 $(+ $scale)?,
            host: |$x, _ty| { $(let $ty = _ty;)? $host.into() },
        }),*]
    };
}

pub const FUNCTIONS: &[Function] = functions! {
    All "F(acos)(a)" 4 => |x| x.a.acos();
    All "F(acosh)(a)" 4 => |x| if x.a < 1.0 { f64::NAN } else { libm::acosh(x.a) };
    All "F(asin)(a)" 4 => |x| x.a.asin();
    All "F(asinh)(a)" 4 => |x| libm::asinh(x.a);
    All "F(atan)(a)" 5 => |x| x.a.atan();
    All "F(atan2)(a, b)" 6 => |x| x.a.atan2(x.b);
    All "F(atanh)(a)" 5 => |x| libm::atanh(x.a);
    All "F(cbrt)(a)" 2 => |x| libm::cbrt(x.a);
    All "F(ceil)(a)" 0 => |x| x.a.ceil();
    All "F(copysign)(a, b)" 0 => |x| x.a.copysign(x.b);
    All "F(cos)(a)" 4 => |x| x.a.cos();
    All "F(cosh)(a)" 4 => |x| x.a.cosh();
    All "F(cospi)(a)" 4 => |x| cospi(x.a);
    All "F(erf)(a)" 16 => |x| libm::erf(x.a);
    All "F(erfc)(a)" 16 => |x| libm::erfc(x.a);
    All "F(exp)(a)" 3 => |x| x.a.exp();
    All "F(exp2)(a)" 3 => |x| x.a.exp2();
    All "F(exp10)(a)" 3 => |x| 10f64.powf(x.a);
    All "F(expm1)(a)" 3 => |x| x.a.exp_m1();
    All "F(fabs)(a)" 0 => |x| x.a.abs();
    All "F(fdim)(a, b)" 0 => |x| libm::fdim(x.a, x.b);
    All "F(floor)(a)" 0 => |x| x.a.floor();
    All "F(fma)(a, b, c)" 0 => |x, ty| fused(x, ty);
    All "F(fmax)(a, b)" 0 => |x| unless_zeros(x).map(|x| x.a.max(x.b));
    All "F(fmin)(a, b)" 0 => |x| unless_zeros(x).map(|x| x.a.min(x.b));
    All "F(fmod)(a, b)" 0 => |x| x.a % x.b;
    All "F(frexp)(a, &k)" 0 => |x| libm::frexp(x.a).0;
    All "(F(frexp)(a, &k), k)" 0 => |x| x.a.is_finite().then(|| libm::frexp(x.a).1.into());
    All "F(hypot)(a, b)" 4 => |x| x.a.hypot(x.b);
    All "F(ilogb)(a)" 0 => |x| (!x.a.is_nan()).then(|| libm::ilogb(x.a).into());
    All "F(ilogb)(a) == FP_ILOGBNAN" 0 => |x| x.a.is_nan().then_some(1.0);
    All "F(ldexp)(a, n)" 0 => |x| libm::ldexp(x.a, x.n);
    All "F(lgamma)(a)" 16 => |x| (x.a.is_nan() || x.a > -1.0).then(|| libm::lgamma(x.a));
    All "F(lgamma)(-F(fabs)(a))" 16 of 4.0 => |x| libm::lgamma(-x.a.abs());
    All "F(log)(a)" 3 => |x| x.a.ln();
    All "F(log2)(a)" 3 => |x| x.a.log2();
    All "F(log10)(a)" 3 => |x| x.a.log10();
    All "F(log1p)(a)" 2 => |x| x.a.ln_1p();
    All "F(logb)(a)" 0 => |x| logb(x.a);
    All "F(modf)(a, &t)" 0 => |x| libm::modf(x.a).0;
    All "(F(modf)(a, &t), t)" 0 => |x| x.a.trunc();
    All "F(nextafter)(a, b)" 0 => |x, ty| next_after(x, ty);
    All "F(pow)(a, b)" 16 => |x| x.a.powf(x.b);
    All "F(remainder)(a, b)" 0 => |x| libm::remainder(x.a, x.b);
    All "F(remquo)(a, b, &k)" 0 => |x| libm::remainder(x.a, x.b);
    All "(F(remquo)(a, b, &k), k % 8)" 0 => |x| quotient(x, 8);
    OpenCl "(F(remquo)(a, b, &k), k % 128)" 0 => |x| quotient(x, 128);
    All "F(rint)(a)" 0 => |x| x.a.round_ties_even();
    All "F(round)(a)" 0 => |x| x.a.round();
    All "F(rsqrt)(a)" 2 => |x| 1.0 / x.a.sqrt();
    All "F(sin)(a)" 4 => |x| x.a.sin();
    All "F(sinh)(a)" 4 => |x| x.a.sinh();
    All "F(sinpi)(a)" 4 => |x| sinpi(x.a);
    All "F(tan)(a)" 5 => |x| x.a.tan();
    All "F(tanh)(a)" 5 => |x| x.a.tanh();
    All "F(tgamma)(a)" 16 => |x| gamma(x.a);
    All "F(trunc)(a)" 0 => |x| x.a.trunc();

    OpenCl "a / b" 2.5 => |x| x.a / x.b;
    OpenCl "F(sqrt)(a)" 3 => |x| x.a.sqrt();
    OpenCl "F(acospi)(a)" 5 => |x| x.a.acos() / PI;
    OpenCl "F(asinpi)(a)" 5 => |x| x.a.asin() / PI;
    OpenCl "F(atanpi)(a)" 5 => |x| x.a.atan() / PI;
    OpenCl "F(atan2pi)(a, b)" 6 => |x| x.a.atan2(x.b) / PI;
    OpenCl "F(tanpi)(a)" 6 => |x| sinpi(x.a) / cospi(x.a);
    OpenCl "F(degrees)(a)" 2 => |x| x.a.to_degrees();
    OpenCl "F(radians)(a)" 2 => |x| x.a.to_radians();
    OpenCl "F(sign)(a)" 0 => |x| if x.a.is_nan() { 0.0 } else if x.a == 0.0 { x.a } else { x.a.signum() };
    OpenCl "F(fract)(a, &t)" 0 => |x, ty| fraction(x.a, ty);
    OpenCl "(F(fract)(a, &t), t)" 0 => |x| x.a.floor();
    OpenCl "F(lgamma_r)(a, &k)" 16 of 4.0 => |x| libm::lgamma(x.a);
    OpenCl "(F(lgamma_r)(a, &k), k)" 0 => |x| sign_of_gamma(x.a);
    OpenCl "F(maxmag)(a, b)" 0 => |x| by_magnitude(x, f64::max);
    OpenCl "F(minmag)(a, b)" 0 => |x| by_magnitude(x, f64::min);
    OpenCl "F(pown)(a, n)" 16 => |x| x.a.powf(x.n.into());
    OpenCl "F(powr)(a, b)" 16 => |x| powr(x.a, x.b);
    OpenCl "F(rootn)(a, n)" 16 => |x| root(x.a, x.n);
    OpenCl "F(sincos)(a, &t)" 4 => |x| x.a.sin();
    OpenCl "(F(sincos)(a, &t), t)" 4 => |x| x.a.cos();
    OpenCl "F(length)((T2)(a, b))" 4 => |x| (!x.a.is_nan() && !x.b.is_nan()).then(|| x.a.hypot(x.b));
    OpenCl "F(normalize)((T2)(a, b)).x" 4 => |x| direction(x.a, x.b);

    CAndCuda "a / b" 0 => |x| x.a / x.b;
    CAndCuda "F(sqrt)(a)" 0 => |x| x.a.sqrt();
    CAndCuda "F(nearbyint)(a)" 0 => |x| x.a.round_ties_even();
    CAndCuda "F(scalbn)(a, n)" 0 => |x| libm::ldexp(x.a, x.n);
    CAndCuda "F(llrint)(a) - 1" 0 => |x| (x.a.abs() < 9e18).then(|| (x.a.round_ties_even() as i64 - 1) as f64);
    CAndCuda "F(llround)(a) - 1" 0 => |x| (x.a.abs() < 9e18).then(|| (x.a.round() as i64 - 1) as f64);
    CAndCuda "(F(sincos)(a, &t, &u), t)" 4 => |x| x.a.sin();
    CAndCuda "(F(sincos)(a, &t, &u), u)" 4 => |x| x.a.cos();

    Cuda "(F(sincospi)(a, &t, &u), t)" 4 => |x| sinpi(x.a);
    Cuda "(F(sincospi)(a, &t, &u), u)" 4 => |x| cospi(x.a);
    Cuda "F(powi)(a, n)" 16 => |x| (x.n.unsigned_abs() < 8).then(|| x.a.powf(x.n.into())).filter(|it| it.abs() < 1e37);
    Cuda "F(rcbrt)(a)" 2 => |x| 1.0 / libm::cbrt(x.a);
    Cuda "F(rhypot)(a, b)" 3 => |x| 1.0 / x.a.hypot(x.b);
    Cuda "F(norm3d)(a, b, c)" 3 => |x| length(&[x.a, x.b, x.c]);
    Cuda "F(rnorm3d)(a, b, c)" 3 => |x| 1.0 / length(&[x.a, x.b, x.c]);
    Cuda "F(norm4d)(a, b, c, d)" 3 => |x| length(&[x.a, x.b, x.c, x.d]);
    Cuda "F(rnorm4d)(a, b, c, d)" 3 => |x| 1.0 / length(&[x.a, x.b, x.c, x.d]);
    Cuda "({ T v[] = {a, b, c}; F(norm)(3, v); })" 3 => |x| length(&[x.a, x.b, x.c]);
    Cuda "({ T v[] = {a, b, c}; F(rnorm)(3, v); })" 3 => |x| 1.0 / length(&[x.a, x.b, x.c]);
    Cuda "F(erfinv)(a)" 5 => |x| erfinv(x.a);
    Cuda "F(erfcinv)(a)" 6 => |x| erfcinv(x.a);
    Cuda "F(erfcx)(a)" 6 => |x| erfcx(x.a);
    Cuda "F(normcdf)(a)" 6 => |x| normcdf(x.a);
    Cuda "F(normcdfinv)(a)" 8 => |x| 0.0 - erfcinv(2.0 * x.a) * SQRT_2;
    Cuda "F(j0)(a)" 20 of 1.0 => |x| libm::j0(x.a);
    Cuda "F(j1)(a)" 20 of 1.0 => |x| libm::j1(x.a);
    Cuda "F(jn)(5, a)" 20 of 1.0 => |x| libm::jn(5, x.a);
    Cuda "F(y0)(a)" 20 of 1.0 => |x| libm::y0(x.a);
    Cuda "F(y1)(a)" 20 of 1.0 => |x| libm::y1(x.a);
    Cuda "F(yn)(3, a)" 20 of 1.0 => |x| if x.a == 0.0 { f64::NEG_INFINITY } else { libm::yn(3, x.a) };
    Cuda "F(cyl_bessel_i0)(a)" 8 => |x, ty| modified_bessel(0, x.a, ty);
    Cuda "F(cyl_bessel_i1)(a)" 8 => |x, ty| modified_bessel(1, x.a, ty);
};
