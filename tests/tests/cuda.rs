//! CUDA kernels beside the host's arithmetic, on both targets, with libdevice linked and without it.

use std::path::Path;
use std::time::Duration;

use half::{bf16, f16};
use spv_infer_tests::case::{front_end, options};
use spv_infer_tests::device::{Argument, Device, Launch, Outcome};
use spv_infer_tests::generate::bytes_from_seed;
use spv_infer_tests::validate::validate;

/// A CPU driver takes a minute or more to compile all of the maths functions.
const TIMEOUT: Duration = Duration::from_secs(900);
const WITHOUT_LIBDEVICE: &str = "-O2 -nocudalib -Xclang -target-feature -Xclang +ptx80";

/// Runs the launches for each build of a file in `cases/cuda/inputs`, and shows `check` what each left in its first
/// argument.
fn run(file: &str, launches: &[Launch], check: impl Fn(&str, &Launch, &[u8])) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/cuda/inputs").join(file);
    for build in ["-O2", WITHOUT_LIBDEVICE] {
        let command: Vec<String> = format!("clang-22 {build}").split(' ').map(String::from).collect();
        let source = [front_end::source(&path, &command).unwrap()];
        for (target, device) in [("opencl", Device::OpenCl), ("vulkan", Device::Vulkan)] {
            let options = options(target, "").unwrap();
            let compiled = spv_infer::compile(&source, &options).unwrap_or_else(|error| panic!("{error}"));
            validate(&compiled, &options).unwrap();
            let outcomes: Vec<Outcome> = device.execute_within(TIMEOUT, compiled.words(), launches).unwrap();
            assert_eq!(outcomes.len(), launches.len());
            for (launch, outcome) in launches.iter().zip(&outcomes) {
                check(&format!("{} on {target} with {build}", launch.entry), launch, outcome.arguments[0].bytes());
            }
        }
    }
}

fn launch(entry: &str, global: &[usize], local: &[usize], arguments: Vec<Argument>) -> Launch {
    Launch { global: global.into(), local: local.into(), ..Launch::new(entry, arguments) }
}

fn buffer<T: bytemuck::Pod>(values: &[T]) -> Argument {
    Argument::Buffer(bytemuck::cast_slice(values).into())
}

fn count(value: usize) -> Argument {
    Argument::Value((value as u32).to_le_bytes().into())
}

fn random_bytes(seed: u64, count: usize) -> Vec<u8> {
    (seed << 32..).flat_map(bytes_from_seed).take(count).collect()
}

/// Multiples of 1/16 from -8 to 8, which every format of float holds exactly.
fn numbers(seed: u64, count: usize) -> Vec<f32> {
    random_bytes(seed, count).into_iter().map(|byte| f32::from(byte as i8) / 16.0).collect()
}

const ROWS: usize = 5;
const COLUMNS: usize = 352;

fn softmax() -> (Launch, Vec<f64>) {
    let input = numbers(1, ROWS * COLUMNS);
    let mut wanted = Vec::new();
    for row in input.chunks(COLUMNS) {
        let powers = row.iter().map(|&x| f64::from(x).exp());
        let sum: f64 = powers.clone().sum();
        wanted.extend(powers.map(|power| power / sum));
    }
    let arguments = vec![buffer(&[0f32; ROWS * COLUMNS]), buffer(&input), count(COLUMNS)];
    (launch("softmax", &[ROWS * 96], &[96], arguments), wanted)
}

fn layer_norm() -> (Launch, Vec<f64>) {
    let input = numbers(2, ROWS * COLUMNS);
    let gains = numbers(3, COLUMNS);
    let mut wanted = Vec::new();
    for row in input.chunks(COLUMNS) {
        let mean = row.iter().map(|&x| f64::from(x)).sum::<f64>() / COLUMNS as f64;
        let centred = row.iter().map(|&x| f64::from(x) - mean);
        let variance = centred.clone().map(|x| x * x).sum::<f64>() / COLUMNS as f64;
        wanted.extend(centred.zip(&gains).map(|(x, &gain)| x / (variance + 1e-5).sqrt() * f64::from(gain)));
    }
    let input: Vec<u16> = input.into_iter().map(|x| bf16::from_f32(x).to_bits()).collect();
    let gains: Vec<u16> = gains.into_iter().map(|x| f16::from_f32(x).to_bits()).collect();
    let arguments = vec![buffer(&[0f32; ROWS * COLUMNS]), buffer(&input), buffer(&gains), count(ROWS), count(COLUMNS)];
    (launch("layer_norm", &[64, 3], &[32, 3], arguments), wanted)
}

fn quantised_product() -> (Launch, Vec<f64>) {
    let rows = 6;
    let groups = COLUMNS / 32;
    let nibbles = random_bytes(4, rows * groups * 16);
    let scales = numbers(5, rows * groups);
    let bytes = random_bytes(6, groups * 32);
    let vector_scales = numbers(7, groups);
    let mut matrix = Vec::new();
    let mut vector = Vec::new();
    let mut wanted = vec![0.0; rows];
    for (group, scale) in bytes.chunks(32).zip(&vector_scales) {
        vector.extend([&scale.to_le_bytes(), group].concat());
    }
    for (index, (packed, &scale)) in nibbles.chunks(16).zip(&scales).enumerate() {
        matrix.extend([&f16::from_f32(scale).to_le_bytes(), packed].concat());
        let weights = packed.iter().map(|byte| byte & 15).chain(packed.iter().map(|byte| byte >> 4));
        let activations = bytes[index % groups * 32..].iter().map(|&byte| f64::from(byte as i8));
        let dot: f64 =
            weights.zip(activations).map(|(weight, activation)| (f64::from(weight) - 8.0) * activation).sum();
        wanted[index / groups] += dot * f64::from(scale * vector_scales[index % groups]);
    }
    let arguments = vec![buffer(&vec![0f32; rows]), buffer(&matrix), buffer(&vector), count(groups)];
    (launch("quantised_product", &[96, 2], &[32, 2], arguments), wanted)
}

#[test]
#[ignore = "long"]
fn kernels_of_language_models_agree_with_the_host() {
    let (launches, wanted): (Vec<_>, Vec<_>) = [softmax(), layer_norm(), quantised_product()].into_iter().unzip();
    run("models.cu", &launches, |what, launch, bytes| {
        let wanted = &wanted[launches.iter().position(|it| it.entry == launch.entry).unwrap()];
        let found: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        assert_eq!(found.len(), wanted.len());
        for (index, (&found, wanted)) in found.iter().zip(wanted).enumerate() {
            assert!(
                (f64::from(found) - wanted).abs() <= 2e-5 * wanted.abs(),
                "{what}: {index} is {found}, not {wanted}"
            );
        }
    });
}

/// Rounds to the nearest, toward zero, upward and downward. The number is `near` plus a tiny `error`.
fn each_rounding(near: f64, error: f64) -> [f32; 4] {
    let around = [(near as f32).next_down(), near as f32, (near as f32).next_up()];
    let excess = |candidate: f32| f64::from(candidate) - near - error;
    let down = around.into_iter().rfind(|&it| excess(it) <= 0.0).unwrap();
    let up = around.into_iter().find(|&it| excess(it) >= 0.0).unwrap();
    [near as f32, if near < 0.0 { up } else { down }, up, down]
}

#[test]
#[ignore = "long"]
fn arithmetic_rounds_as_its_name_says() {
    const CASES: usize = 512;
    // The exponents are close enough for a sum, and for the error of a fused one, to be exact as a double.
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&random_bytes(8, CASES * 12));
    let input: Vec<f32> = words.into_iter().map(|word| f32::from_bits((word & 0x87ff_ffff) + 0x3c00_0000)).collect();
    let launches = [launch("rounded", &[CASES], &[32], vec![buffer(&[0f32; CASES * 20]), buffer(&input)])];
    run("maths.cu", &launches, |what, _, bytes| {
        for (found, operands) in bytemuck::pod_collect_to_vec::<u8, f32>(bytes).chunks(20).zip(input.chunks(3)) {
            let [x, y, z] = [0, 1, 2].map(|index| f64::from(operands[index]));
            let product = x * y;
            let sum = x * y + z;
            let error = if product.abs() > z.abs() { product - sum + z } else { z - sum + product };
            let exact = [(x + y, 0.0), (product, 0.0), (x / y, 0.0), (x.abs().sqrt(), 0.0), (sum, error)];
            assert_eq!(found, exact.map(|(near, error)| each_rounding(near, error)).concat(), "{what} of {operands:?}");
        }
    });
}

#[test]
#[ignore = "long"]
fn every_half_converts_both_ways() {
    let launches = [launch("halves", &[1 << 16], &[64], vec![buffer(&vec![0u32; 2 << 16])])];
    run("maths.cu", &launches, |what, _, bytes| {
        for (found, bits) in bytemuck::pod_collect_to_vec::<u8, u32>(bytes).chunks(2).zip(0..=u16::MAX) {
            let wide = f16::from_bits(bits).to_f32();
            if wide.is_nan() {
                assert!(
                    f32::from_bits(found[0]).is_nan() && f16::from_bits(found[1] as u16).is_nan(),
                    "{what}: {bits}"
                );
            } else {
                assert_eq!(found, [wide.to_bits(), f16::from_f32(wide * 1.5).to_bits().into()], "{what}: {bits}");
            }
        }
    });
}

/// The inverse of an increasing function, by bisection.
fn invert(function: fn(f64) -> f64, y: f64) -> f64 {
    (0..64).fold(0.0, |x, round| x + (8.0 * 0.5f64.powi(round)).copysign(y - function(x)))
}

fn normal(x: f64) -> f64 {
    libm::erfc(-x / 2f64.sqrt()) / 2.0
}

fn bessel_i0(x: f64) -> f64 {
    (1..200).rev().fold(1.0, |sum, k| 1.0 + sum * x * x / f64::from(4 * k * k))
}

/// In the order of `FUNCTIONS` in `maths.cu`.
#[rustfmt::skip]
const FUNCTIONS: [fn(f64) -> f64; 20] = [
    f64::exp, f64::ln, f64::sin, f64::tanh, |x| x.powf(1.5), |x| 1.0 / x.sqrt(), libm::erf, |x| libm::lgamma(x + 3.0),
    |x| 1.0 / x.cbrt(), |x| 1.0 / x.hypot(2.0), |x| (x * x + 13.0).sqrt(), |x| invert(libm::erf, x / 64.0),
    |x| -invert(|x| libm::erfc(-x), x / 1024.0), |x| (x * x / 4.0).exp() * libm::erfc(x / 2.0), |x| normal(-x / 16.0),
    |x| invert(normal, x / 128.0), |x| libm::j0(x) + 2.0, |x| libm::y1(x) - 2.0, |x| libm::jn(5, x) + 2.0, bessel_i0,
];

#[test]
#[ignore = "long"]
fn functions_are_as_precise_as_cuda_promises() {
    let input: Vec<f64> = (0..32).map(|step| f64::from(step) + 0.375).collect();
    let arguments = vec![buffer(&vec![0f64; 32 * FUNCTIONS.len()]), buffer(&input)];
    let launches = ["singles", "doubles"].map(|entry| launch(entry, &[32], &[32], arguments.clone()));
    run("maths.cu", &launches, |what, launch, bytes| {
        let tolerance = if launch.entry == "singles" { 10.0 * f64::from(f32::EPSILON) } else { 16.0 * f64::EPSILON };
        for (results, &x) in bytemuck::pod_collect_to_vec::<u8, f64>(bytes).chunks(FUNCTIONS.len()).zip(&input) {
            for (index, (found, wanted)) in results.iter().zip(FUNCTIONS.map(|function| function(x))).enumerate() {
                // Of the Bessel functions that oscillate, CUDA bounds only the absolute error.
                let allowed = if (16..19).contains(&index) { tolerance.max(5e-12) } else { tolerance };
                assert!(
                    (found / wanted - 1.0).abs() <= allowed,
                    "{what}: function {index} of {x} is {found}, not {wanted}"
                );
            }
        }
    });
}
