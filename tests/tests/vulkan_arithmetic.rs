//! The arithmetic that Vulkan lacks and the compiler supplies, beside the host's, on seeded inputs.

use std::process::Command;

use half::f16;
use spv_infer::Source;
use spv_infer_tests::case::options;
use spv_infer_tests::device::{Argument, Device, Launch};
use spv_infer_tests::generate::bytes_from_seed;
use spv_infer_tests::tools;
use spv_infer_tests::validate::validate;

const CASES: usize = 4096;

/// Words whose runs of ones and zeros make ties and carries common.
fn inputs() -> Vec<[u64; 3]> {
    let bytes: Vec<u8> = (0..).flat_map(bytes_from_seed).take(CASES * 3 * 10).collect();
    let word = |bytes: &[u8]| {
        let bits = bytemuck::pod_read_unaligned::<u64>(&bytes[2..]);
        let run = u64::MAX >> (bytes[1] % 64);
        [bits, bits & !run, bits | run, bits & run][usize::from(bytes[0] % 4)]
    };
    bytes.chunks(30).map(|case| [0, 10, 20].map(|start| word(&case[start..start + 10]))).collect()
}

/// Computes an OpenCL C expression of the `ulong`s `x`, `y` and `z`.
fn evaluate(expression: &str, inputs: &[[u64; 3]]) -> Vec<u64> {
    let kernel = format!(
        "#define HIGH(word) as_float((uint)(word >> 32))
         #define HALF(store, value) ({{ ushort bits; store(value, 0, (half *)&bits); bits; }})
         kernel void test(global ulong *all) {{
           all += 3 * get_global_id(0);
           ulong x = all[0], y = all[1], z = all[2];
           *all = {expression};
         }}"
    );
    let clang = "-x cl -target spir64 -cl-std=CL1.2 -O1 -c -emit-llvm - -o -".split(' ');
    let ir = tools::run(Command::new("clang-22").args(clang), kernel.as_bytes(), tools::TIMEOUT).unwrap();
    let options = options("vulkan", "").unwrap();
    let compiled = spv_infer::compile(&[Source::new("kernel", ir)], &options).unwrap();
    validate(&compiled, &options).unwrap();
    let buffer = Argument::Buffer(bytemuck::cast_slice(inputs).to_vec());
    let launch = Launch { global: vec![inputs.len()], ..Launch::new("test", vec![buffer]) };
    let outcome = Device::Vulkan.execute(compiled.words(), &[launch]).unwrap().remove(0);
    outcome.arguments[0].bytes().chunks(24).map(|bytes| bytemuck::pod_read_unaligned(&bytes[..8])).collect()
}

/// The host gives `None` where any result will do.
fn check(expression: &str, inputs: &[[u64; 3]], host: impl Fn([u64; 3]) -> Option<u64>) {
    for (&input, found) in inputs.iter().zip(evaluate(expression, inputs)) {
        assert_eq!(found, host(input).unwrap_or(found), "{expression} of {input:#x?}");
    }
}

fn high(word: u64) -> f32 {
    f32::from_bits((word >> 32) as u32)
}

#[test]
fn fma_is_correctly_rounded() {
    // Every other addend nearly cancels the product.
    let cancelling = |negated_product: fn(u64, u64) -> u64, noise: u64| -> Vec<[u64; 3]> {
        let adjust =
            |([x, y, z], index): ([u64; 3], u32)| [x, y, [z, negated_product(x, y) ^ z & noise][index as usize % 2]];
        inputs().into_iter().zip(0..).map(adjust).collect()
    };
    let singles = cancelling(|x, y| u64::from((-high(x) * high(y)).to_bits()) << 32, 0x0180_0003 << 32);
    check("as_uint(fma(HIGH(x), HIGH(y), HIGH(z)))", &singles, |words| {
        let [x, y, z] = words.map(high);
        let may_flush = [x, y, z].iter().any(|it| it.is_subnormal()) && !(x.is_normal() && y.is_normal());
        Some(x.mul_add(y, z)).filter(|it| !it.is_nan() && !may_flush).map(|it| it.to_bits().into())
    });
    let doubles = cancelling(|x, y| (-f64::from_bits(x) * f64::from_bits(y)).to_bits(), 0x0030_0000_0000_0003);
    check("as_ulong(fma(as_double(x), as_double(y), as_double(z)))", &doubles, |words| {
        let [x, y, z] = words.map(f64::from_bits);
        let may_flush = [x, y, z].iter().any(|it| it.is_subnormal()) && !(x.is_normal() && y.is_normal());
        Some(x.mul_add(y, z)).filter(|it| !it.is_nan() && !may_flush).map(f64::to_bits)
    });
}

/// The floats just below and just above a number, given the nearest and how that compares with the number.
fn neighbours(nearest: f32, order: std::cmp::Ordering) -> u64 {
    let below = if order.is_gt() { nearest.next_down() } else { nearest };
    let above = if order.is_lt() { nearest.next_up() } else { nearest };
    u64::from(below.to_bits()) << 32 | u64::from(above.to_bits())
}

#[test]
fn conversions_round_as_asked() {
    let both = |value| format!("upsample(as_uint(convert_float_rtn({value})), as_uint(convert_float_rtp({value})))");
    check(&both("(long)x"), &inputs(), |[x, ..]| {
        let nearest = x as i64 as f32;
        Some(neighbours(nearest, (nearest as i128).cmp(&(x as i64).into())))
    });
    // Exponents near those of a float, and beyond them on both sides.
    let doubles: Vec<_> =
        inputs().iter().map(|&[x, y, z]| [x & !(0x7ff << 52) | (860 + y % 320) << 52, y, z]).collect();
    check(&both("as_double(x)"), &doubles, |[x, ..]| {
        let exact = f64::from_bits(x);
        Some(neighbours(exact as f32, f64::from(exact as f32).partial_cmp(&exact)?))
    });
    let singles: Vec<_> = inputs().iter().map(|&[x, y, z]| [x & !(0xff << 55) | (98 + y % 48) << 55, y, z]).collect();
    check("HALF(vstore_half_rte, HIGH(x))", &singles, |[x, ..]| Some(f16::from_f32(high(x)).to_bits().into()));
    check("convert_long_sat(HIGH(x)) ^ convert_ushort_sat(HIGH(y))", &inputs(), |[x, y, _]| {
        Some(high(x) as i64 as u64 ^ u64::from(high(y) as u16))
    });
}

#[test]
fn integers_saturate() {
    check("mad_sat((long)x, (long)y, (long)z)", &inputs(), |words| {
        let [x, y, z] = words.map(|word| i128::from(word as i64));
        Some((x * y + z).clamp(i64::MIN.into(), i64::MAX.into()) as u64)
    });
    check("add_sat((long)x, (long)y) ^ sub_sat((long)y, (long)z) ^ add_sat(x, z)", &inputs(), |[x, y, z]| {
        Some(((x as i64).saturating_add(y as i64) ^ (y as i64).saturating_sub(z as i64)) as u64 ^ x.saturating_add(z))
    });
}
