//! Runs one operation before and after legalisation, at many widths, with noise in the bits that promotion adds.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::CastOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::testing::{Random, call, config, define, empty_module, mask, signed};
use spv_infer_targets::{Context, Imported, Sizes, Typed};

use super::reslicing::reslice;
use super::{legalise, remove_missing_integers};

const WIDTHS: [u32; 13] = [2, 7, 8, 16, 24, 31, 33, 48, 64, 65, 96, 127, 128];
const WORDS_ONLY: Sizes = Sizes::of(&[32]);

/// `inputs` gives arguments for which the operation is defined, or `None` to try again.
fn check(
    device_widths: Sizes,
    params: &[Type],
    build: impl FnOnce(&mut Builder, &[Value]) -> Value,
    mut inputs: impl FnMut(&mut Random) -> Option<Vec<u128>>,
) {
    let mut original = empty_module(64);
    let params: Vec<TypeId> = params.iter().map(|ty| original.types.intern(ty.clone())).collect();
    let function = define(&mut original, &params, build);
    let mut context = Context::new(config());
    context.config.profile.integers.widths = device_widths;
    let mut imported = Imported::new(original.clone());
    legalise(&mut imported, &mut context).unwrap();
    let mut legal = Typed::new(imported.into_module());
    remove_missing_integers(&mut legal, &mut context).unwrap();
    verify(&legal).unwrap();
    for (_, inst) in legal.body(function).values() {
        let is_legal = !matches!(legal.types[inst.ty], Type::Int(bits @ 2..) if !device_widths.contains(bits));
        assert!(is_legal, "{inst:?} is left");
    }

    let width = |ty| original.types.bits(ty) as u32;
    let mut random = Random::new(4);
    let mut checked = 0;
    while checked < 16 {
        let Some(args) = inputs(&mut random) else { continue };
        let noisy: Vec<u128> =
            args.iter().zip(&params).map(|(arg, &ty)| arg | random.bits(128) & !mask(width(ty))).collect();
        let found = call(&legal, function, &noisy) & mask(width(original.functions[function].result));
        let operation = || original.body(function).code().next().map(|(_, inst)| &inst.op);
        assert_eq!(found, call(&original, function, &args), "{:?} of {args:#x?} at {}", operation(), width(params[0]));
        checked += 1;
    }
}

#[test]
fn arithmetic_keeps_its_meaning_at_every_width() {
    for (device, bits) in [Sizes::INTEGER_WIDTHS, WORDS_ONLY].into_iter().flat_map(|it| WIDTHS.map(|bits| (it, bits))) {
        let params = [Type::Int(bits), Type::Int(bits)];
        for op in [Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, URem, SDiv, SRem] {
            let inputs = |random: &mut Random| match (op, random.bits(bits), random.bits(bits)) {
                (Shl | LShr | AShr, x, _) => Some(vec![x, random.below(bits.into()).into()]),
                (UDiv | URem | SDiv | SRem, _, 0) => None,
                (SDiv | SRem, x, y) if x == 1 << (bits - 1) && signed(y, bits) == -1 => None,
                (_, x, y) => Some(vec![x, y]),
            };
            check(device, &params, |b, args| b.binary(op, args[0], args[1]), inputs);
        }
        for predicate in [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge] {
            // Half of the pairs differ in one bit at most.
            let inputs = |random: &mut Random| {
                let x = random.bits(bits);
                let y = random.bits(bits);
                let near = x ^ 1 << random.below(bits.into());
                Some(vec![x, random.one_of(&[x, near, y, y])])
            };
            check(device, &params, |b, args| b.icmp(predicate, args[0], args[1]), inputs);
        }
    }
}

#[test]
fn casts_keep_their_meaning_between_all_widths() {
    for device in [Sizes::INTEGER_WIDTHS, WORDS_ONLY] {
        for (from, to) in WIDTHS.into_iter().flat_map(|from| WIDTHS.map(|to| (from, to))) {
            for is_signed in [false, true] {
                let resize = |b: &mut Builder, args: &[Value]| {
                    let ty = b.types.int(to);
                    b.resize(args[0], ty, is_signed)
                };
                check(device, &[Type::Int(from)], resize, |random| Some(vec![random.bits(from)]));
            }
        }
        let any = |random: &mut Random| Some(vec![random.bits(64)]);
        check(device, &[Type::Float(64)], |b, args| b.bitcast(args[0], TypeId::I64), any);
        check(device, &[Type::Int(64)], |b, args| b.bitcast(args[0], TypeId::F64), any);
    }
}

#[test]
fn long_integers_convert_to_and_from_floats_with_one_rounding() {
    for (bits, float) in [65, 96, 128].into_iter().flat_map(|bits| [(bits, TypeId::F32), (bits, TypeId::F64)]) {
        for op in [UiToFp, SiToFp] {
            let inputs = |random: &mut Random| Some(vec![random.bits(bits)]);
            check(Sizes::INTEGER_WIDTHS, &[Type::Int(bits)], |b, args| b.cast(op, args[0], float), inputs);
        }
        for op in [FpToUi, FpToSi] {
            let inputs = |random: &mut Random| {
                let sign = if op == FpToSi { random.one_of(&[1.0, -1.0]) } else { 1.0 };
                let number = sign * random.bits(bits - 2) as f64 / random.one_of(&[1.0, 3.0, 1e9]);
                Some(vec![if float == TypeId::F32 {
                    (number as f32).to_bits().into()
                } else {
                    number.to_bits().into()
                }])
            };
            let convert = |b: &mut Builder, args: &[Value]| {
                let ty = b.types.int(bits);
                b.cast(op, args[0], ty)
            };
            check(Sizes::INTEGER_WIDTHS, &[Type::Float(if float == TypeId::F32 { 32 } else { 64 })], convert, inputs);
        }
    }
}

#[test]
fn reslicing_keeps_each_bit_in_its_position() {
    let mut random = Random::new(5);
    for _ in 0..300 {
        let mut module = empty_module(64);
        let mut widths = || (0..=random.below(4)).map(|_| 1 + random.below(32) as u32).collect::<Vec<u32>>();
        let given = widths();
        let wanted = widths();
        let [params, results] =
            [&given, &wanted].map(|all| all.iter().map(|&it| module.types.int(it)).collect::<Vec<_>>());
        let args: Vec<u128> = given.iter().map(|&bits| random.bits(bits)).collect();
        let mut all_bits = args.iter().zip(&given).rev().fold(0, |higher, (arg, bits)| higher << bits | arg);
        for (position, bits) in wanted.into_iter().enumerate() {
            let function = define(&mut module, &params, |b, args| reslice(b, args, &results)[position]);
            assert_eq!(call(&module, function, &args), all_bits & mask(bits), "{given:?} as {results:?}");
            all_bits >>= bits;
        }
    }
}
