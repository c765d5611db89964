//! Runs what each integer intrinsic becomes, beside its definition in arithmetic that cannot overflow.

use spv_infer_ir::*;
use spv_infer_targets::testing::{Random, call, config, define, empty_module, mask, signed};

use super::call::IntrinsicCall;
use super::expand;

const WIDTHS: [u32; 9] = [2, 3, 8, 13, 16, 24, 32, 48, 63];

/// `expected` may give any number that is right in its low bits. With `member`, the result is a pair.
fn check(name: &str, bits: u32, count: usize, member: Option<u32>, expected: impl Fn(&[u128]) -> Option<i128>) {
    let module = &mut empty_module(64);
    let profile = &config().profile;
    let int = module.types.int(bits);
    let function = define(module, &vec![int; count], |b, args| {
        let ty = if member.is_some() { b.types.tuple(&[int, TypeId::BOOL]) } else { int };
        let result = expand(b, &IntrinsicCall { name, ty, args, profile }, &[]).expect("it is lowered");
        member.map_or(result, |member| b.extract(result, member))
    });
    let mut random = Random::new(10);
    let result_bits = module.types.lane_bits(module.functions[function].result);
    for _ in 0..100 {
        let args: Vec<u128> = (0..count).map(|_| random.bits(bits)).collect();
        if let Some(expected) = expected(&args) {
            assert_eq!(
                call(module, function, &args),
                expected as u128 & mask(result_bits),
                "{name}.i{bits} of {args:#x?}"
            );
        }
    }
}

#[test]
fn overflow_and_saturation_follow_the_exact_result() {
    for (bits, sign) in WIDTHS.into_iter().flat_map(|bits| [(bits, 's'), (bits, 'u')]) {
        let read = |arg: u128| if sign == 's' { signed(arg, bits) } else { arg as i128 };
        let (least, greatest) =
            if sign == 's' { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
        for op in ["add", "sub", "mul", "shl"] {
            let exact = |args: &[u128]| match op {
                "add" => Some(read(args[0]) + read(args[1])),
                "sub" => Some(read(args[0]) - read(args[1])),
                "mul" => Some(read(args[0]) * read(args[1])),
                _ => (args[1] < bits.into()).then(|| read(args[0]) << args[1]),
            };
            if op != "mul" {
                check(&format!("{sign}{op}.sat"), bits, 2, None, |args| Some(exact(args)?.clamp(least, greatest)));
            }
            if op != "shl" {
                let name = format!("{sign}{op}.with.overflow");
                check(&name, bits, 2, Some(0), exact);
                check(&name, bits, 2, Some(1), |args| Some((!(least..=greatest).contains(&exact(args)?)).into()));
            }
        }
        check(&format!("{sign}cmp"), bits, 2, None, |args| Some(read(args[0]).cmp(&read(args[1])) as i128));
    }
}

#[test]
fn bit_operations_follow_their_definitions() {
    for bits in WIDTHS.into_iter().chain([64, 65, 80, 127, 128]) {
        let spare = 128 - bits;
        check("ctpop", bits, 1, None, |args| Some(args[0].count_ones().into()));
        check("ctlz", bits, 1, None, |args| Some((args[0].leading_zeros() - spare).into()));
        check("cttz", bits, 1, None, |args| Some(args[0].trailing_zeros().min(bits).into()));
        check("bitreverse", bits, 1, None, |args| Some((args[0].reverse_bits() >> spare) as i128));
        if bits % 16 == 0 {
            check("bswap", bits, 1, None, |args| Some((args[0].swap_bytes() >> spare) as i128));
        }
        let funnel =
            |high: u128, low: u128, left_by: u32| high.unbounded_shl(left_by) | low.unbounded_shr(bits - left_by);
        let amount = |args: &[u128]| (args[2] % u128::from(bits)) as u32;
        check("fshl", bits, 3, None, |args| Some(funnel(args[0], args[1], amount(args)) as i128));
        check("fshr", bits, 3, None, |args| Some(funnel(args[0], args[1], bits - amount(args)) as i128));
        let terms = |x: u128, y: u128| (0..bits).filter(move |bit| y >> bit & 1 == 1).map(move |bit| x << bit);
        check("clmul", bits, 2, None, |args| Some(terms(args[0], args[1]).fold(0, |all, term| all ^ term) as i128));
    }
}

/// The interpreter panics on a conversion that is out of range.
#[test]
fn a_saturating_conversion_never_converts_what_does_not_fit() {
    let module = &mut empty_module(64);
    let profile = &config().profile;
    let mut random = Random::new(11);
    for (bits, is_signed) in [1, 8, 24, 32, 64].into_iter().flat_map(|bits| [(bits, false), (bits, true)]) {
        let name = if is_signed { "fptosi.sat" } else { "fptoui.sat" };
        let ty = module.types.int(bits);
        let convert = define(module, &[TypeId::F32], |b, args| {
            expand(b, &IntrinsicCall { name, ty, args, profile }, &[]).unwrap()
        });
        let (least, greatest) =
            if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
        let edges =
            [least as f32, greatest as f32].into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        for number in edges.chain([(); 300].map(|()| f32::from_bits(random.bits(32) as u32))) {
            let expected = (number as i128).clamp(least, greatest) as u128 & mask(bits);
            assert_eq!(call(module, convert, &[number.to_bits().into()]), expected, "{name}.i{bits} of {number}");
        }
    }
}
