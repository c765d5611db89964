//! The operands that each function is tried on: edges in every combination, and then seeded numbers.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use spv_infer_tests::generate::bytes_from_seed;

use crate::functions::Function;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Float {
    Single,
    Double,
}

impl Float {
    pub fn rounded(self, x: f64) -> f64 {
        if self == Self::Single { (x as f32).into() } else { x }
    }

    pub fn least_normal(self) -> f64 {
        if self == Self::Single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
    }

    pub fn flushed(self, x: f64) -> f64 {
        if x.abs() < self.least_normal() { 0f64.copysign(x) } else { x }
    }

    pub fn largest(self) -> f64 {
        if self == Self::Single { f32::MAX.into() } else { f64::MAX }
    }

    fn epsilon(self) -> f64 {
        if self == Self::Single { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub fn last_place(self, x: f64) -> f64 {
        libm::ldexp(self.epsilon(), libm::ilogb(x.abs().clamp(self.least_normal(), self.largest())))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Operands {
    pub a: f64,
    pub b: f64,
    pub c: f64,
    pub d: f64,
    pub n: i32,
}

#[rustfmt::skip]
const INTEGERS: [i32; 23] = [
    0, 1, -1, 2, -2, 3, -3, 7, 24, 127, 128, -126, -150, 254, -277, 1023, 1024, -1022, -1075, 2046, (1 << 24) + 1,
    i32::MAX, i32::MIN,
];

fn with_negatives(ty: Float, sizes: &[f64]) -> Vec<f64> {
    sizes.iter().flat_map(|&size| [size, -size]).map(|it| ty.rounded(it)).collect()
}

fn few_edges(ty: Float) -> Vec<f64> {
    with_negatives(ty, &[0.0, ty.least_normal(), 1.0 + ty.epsilon(), ty.largest(), f64::INFINITY, f64::NAN])
}

fn edges(ty: Float) -> Vec<f64> {
    let whole = 1.0 / ty.epsilon();
    let ordinary = [0.1, 0.5, 0.9, 1.0 - ty.epsilon() / 2.0, 1.0, 1.5, 2.0, 2.5, 3.0, 23.8, 127.0, 1000.0];
    let subnormal = [ty.least_normal() * ty.epsilon(), ty.least_normal() * 0.75];
    let small = [ty.least_normal() * 1.5, ty.least_normal() * whole, ty.least_normal().sqrt(), 1e-21, ty.epsilon()];
    let large = [whole - 0.5, whole + 1.0, 2.0 * whole, 2f64.powi(31), 2f64.powi(63), 4e37, ty.largest().sqrt() * 2.0];
    let largest = [ty.largest() / 3.0, ty.largest() / 1.5];
    [few_edges(ty), with_negatives(ty, &[&ordinary[..], &subnormal, &small, &large, &largest].concat())].concat()
}

/// Where functions overflow, underflow or change their methods, each with its neighbours.
fn boundaries(ty: Float) -> Vec<f64> {
    let limits = [ty.largest(), ty.least_normal(), ty.least_normal() * ty.epsilon()];
    let logarithms = limits.into_iter().flat_map(|it| [it.ln(), it.log2(), it.log10(), it.ln().abs().sqrt()]);
    let others =
        [FRAC_PI_4, FRAC_PI_2, PI, 100.0 * PI, E, SQRT_2, ty.largest().ln() + 2f64.ln(), 35.04, 171.624, 170.5];
    let powers = (-70..70).step_by(3).map(|exponent| 2f64.powi(exponent));
    let quarters = (1..48).map(|it| f64::from(it) / 4.0).chain((12..42).map(|it| f64::from(it) + 0.5));
    let centres = logarithms.chain(others).chain(powers).chain(quarters).map(|it| ty.rounded(it));
    let sizes: Vec<f64> = centres.flat_map(|it| [it - ty.last_place(it), it, it + ty.last_place(it)]).collect();
    [edges(ty), with_negatives(ty, &sizes)].concat()
}

/// Most are from 2^-8 to 2^8, and the rest of any normal size.
fn seeded(ty: Float, count: usize) -> Vec<Operands> {
    let bytes: Vec<u8> = (0..).flat_map(bytes_from_seed).take(count * 48).collect();
    let number = |bytes: &[u8]| {
        let bits = bytemuck::pod_read_unaligned::<u64>(&bytes[..8]);
        let most = if bytes[8] < 192 { 8 } else { libm::ilogb(ty.largest()) - 1 };
        let exponent = i32::from(u16::from_le_bytes([bytes[9], bytes[10]])) % (2 * most) - most;
        ty.rounded(libm::ldexp(f64::from_bits(bits & !(0x7ff << 52) | 1023 << 52), exponent))
    };
    let operands = |bytes: &[u8]| {
        let [a, b, c, d] = [0, 11, 22, 33].map(|start| number(&bytes[start..]));
        Operands { a, b, c, d, n: i32::from(bytes[44] as i8) >> (bytes[45] % 6) }
    };
    bytes.chunks(48).map(operands).collect()
}

pub fn operands_of(function: &Function, ty: Float) -> Vec<Operands> {
    let values = match () {
        () if function.takes("c") => few_edges(ty),
        () if function.takes("b") || function.takes("n") => edges(ty),
        () => boundaries(ty),
    };
    let mut all: Vec<Operands> = values.iter().map(|&a| Operands { a, ..Operands::default() }).collect();
    if function.takes("b") {
        all = all.iter().flat_map(|&rest| values.iter().map(move |&b| Operands { b, ..rest })).collect();
    }
    if function.takes("c") {
        all = all.iter().flat_map(|&rest| values.iter().map(move |&c| Operands { c, d: rest.a, ..rest })).collect();
    }
    if function.takes("n") {
        all = all.iter().flat_map(|&rest| INTEGERS.map(|n| Operands { n, ..rest })).collect();
    }
    [all, seeded(ty, 512)].concat()
}
