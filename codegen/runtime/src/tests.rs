//! Runs the soft float on the evaluator, beside the host's own arithmetic.

use half::f16;
use spirv::FPRoundingMode::{self as Mode, *};
use spv_infer_ir::evaluate::Environment;
use spv_infer_ir::testing::{GARBAGE, Random, call_in, define, empty_module};
use spv_infer_ir::*;

use crate::{Library, soft_float};

const MODES: [Mode; 4] = [RTE, RTZ, RTP, RTN];

struct Strict;

impl Environment for Strict {
    fn garbage(&self) -> Option<u128> {
        Some(GARBAGE)
    }
}

/// How many units in the last place a device's reciprocal and square root are off.
#[derive(Clone, Copy, Default)]
struct Errors {
    division: i64,
    root: i64,
}

type Runnable = Box<dyn Fn(&[u128]) -> u128>;

fn linked(params: &[TypeId], errors: Errors, build: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Runnable {
    let mut module = empty_module(64);
    let function = define(&mut module, params, build);
    soft_float::link(&mut module).unwrap();
    let error_of = |module: &Module, inst: &Inst| match inst.op {
        Op::Binary(BinOp::FDiv) => Some(errors.division),
        Op::Call(callee) if module.functions[callee].name.starts_with("llvm.sqrt") => Some(errors.root),
        _ => None,
    };
    let blur = |b: &mut Builder, id| {
        let inst = b.body[id].clone();
        assert!(inst.flags.has(Flags::APPROXIMATE), "an estimate must not itself be made exact");
        let estimate = b.emit_like(id, inst.ty, &inst.args);
        let bits = b.bitcast(estimate, TypeId::I32);
        let moved = b.binary_imm(BinOp::Add, bits, error_of(b, &inst).unwrap());
        Ok(Rewrite::Replace(b.bitcast(moved, TypeId::F32)))
    };
    module.rewrite_where(|module, inst| error_of(module, inst).is_some(), blur).unwrap();
    Box::new(move |args| call_in(&Strict, &module, function, args))
}

fn operand(random: &mut Random, ty: TypeId) -> u128 {
    let format = FloatFormat::with_bits(if ty == TypeId::F64 { 64 } else { 32 });
    let top = format.top_exponent() as u64;
    let bias = format.bias() as u64;
    let any = random.below(top + 1);
    let field = random.one_of(&[0, 0, 1, bias - 1, bias, bias + 1, top - 1, top, any, any, any, any]);
    u128::from(random.below(2) << (format.bits - 1) | field << format.fraction) | random.bits(format.fraction as u32)
}

fn number(ty: TypeId, bits: u128) -> f64 {
    if ty == TypeId::F64 { f64::from_bits(bits as u64) } else { f32::from_bits(bits as u32).into() }
}

/// `exact` is a double, which has enough digits to be rounded again to a float.
fn assert_same(ty: TypeId, found: u128, exact: f64, what: std::fmt::Arguments) {
    let found = number(ty, found);
    let expected = if ty == TypeId::F64 { exact } else { (exact as f32).into() };
    assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(), "{what} gives {found:e}");
}

/// The float that `mode` makes of a number, which is on the side `rest` of `nearest`.
fn rounded(nearest: f32, rest: std::cmp::Ordering, mode: Mode) -> f64 {
    let below = if rest.is_lt() { nearest.next_down() } else { nearest };
    let above = if rest.is_gt() { nearest.next_up() } else { nearest };
    f64::from(match mode {
        RTE => nearest,
        RTZ if nearest.is_sign_negative() => above,
        RTZ | RTN => below,
        RTP => above,
    })
}

fn narrowed(exact: f64, mode: Mode) -> f64 {
    exact.partial_cmp(&(exact as f32).into()).map_or(f64::NAN, |rest| rounded(exact as f32, rest, mode))
}

#[test]
fn division_is_correctly_rounded_on_the_worst_device() {
    let mut random = Random::new(12);
    for ty in [TypeId::F32, TypeId::F64] {
        for division in [-5, 0, 5] {
            let errors = Errors { division, root: 0 };
            let divide = linked(&[ty; 2], errors, |b, args| soft_float::compute(b, "divide", args, RTE));
            for _ in 0..2000 {
                let args = [(); 2].map(|()| operand(&mut random, ty));
                let [x, y] = args.map(|bits| number(ty, bits));
                assert_same(ty, divide(&args), x / y, format_args!("{x:e} / {y:e}"));
            }
        }
    }
}

#[test]
fn a_square_root_is_correctly_rounded_on_the_worst_device() {
    let mut random = Random::new(13);
    for ty in [TypeId::F32, TypeId::F64] {
        for (root, division) in [(-6, -3), (-6, 3), (0, 0), (6, -3), (6, 3)] {
            let take_root =
                linked(&[ty], Errors { division, root }, |b, args| soft_float::compute(b, "root", args, RTE));
            for _ in 0..1500 {
                let bits = operand(&mut random, ty);
                let x = number(ty, bits);
                assert_same(ty, take_root(&[bits]), x.sqrt(), format_args!("the root of {x:e}"));
            }
        }
    }
}

/// A quotient or a root of floats is a float, or is further from one than a double can be wrong.
#[test]
fn division_and_square_root_round_in_each_direction() {
    let mut random = Random::new(15);
    let ty = TypeId::F32;
    for mode in MODES {
        let divide = linked(&[ty; 2], Errors::default(), |b, args| soft_float::compute(b, "divide", args, mode));
        let take_root = linked(&[ty], Errors::default(), |b, args| soft_float::compute(b, "root", args, mode));
        for _ in 0..1000 {
            let args = [(); 2].map(|()| operand(&mut random, ty));
            let [x, y] = args.map(|bits| number(ty, bits));
            assert_same(ty, divide(&args), narrowed(x / y, mode), format_args!("{x:e} / {y:e} by {mode:?}"));
            assert_same(ty, take_root(&args[..1]), narrowed(x.sqrt(), mode), format_args!("√{x:e} by {mode:?}"));
        }
    }
}

#[test]
fn fma_rounds_once() {
    let mut random = Random::new(16);
    for ty in [TypeId::F32, TypeId::F64] {
        let fuse = linked(&[ty; 3], Errors::default(), |b, args| soft_float::compute(b, "fma", args, RTE));
        for round in 0..6000 {
            let mut args = [(); 3].map(|()| operand(&mut random, ty));
            // A third of the sums cancel all but the product's last digits.
            if round % 3 == 0 {
                let product = -number(ty, args[0]) * number(ty, args[1]);
                args[2] = if ty == TypeId::F64 { product.to_bits().into() } else { (product as f32).to_bits().into() };
            }
            let [x, y, z] = args.map(|bits| number(ty, bits));
            let exact = if ty == TypeId::F64 { x.mul_add(y, z) } else { (x as f32).mul_add(y as f32, z as f32).into() };
            assert_same(ty, fuse(&args), exact, format_args!("{x:e} * {y:e} + {z:e}"));
        }
    }
}

#[test]
fn every_half_widens_exactly_and_narrows_back() {
    let widen = linked(&[TypeId::I32], Errors::default(), |b, args| soft_float::widen_half(b, args[0]));
    let format = FloatFormat::with_bits(16);
    let narrow = linked(&[TypeId::F32], Errors::default(), |b, args| soft_float::narrow(b, args[0], format, RTE));
    for bits in 0..=u16::MAX {
        let half = f16::from_bits(bits);
        let float = widen(&[bits.into()]);
        assert_same(TypeId::F32, float, half.to_f64(), format_args!("{bits:#x}"));
        // This is half way to the next half, among normal numbers.
        let tie = f32::from_bits(float as u32 | 0x1000);
        assert!(tie.is_nan() || narrow(&[tie.to_bits().into()]) == f16::from_f32(tie).to_bits().into(), "{tie:e}");
    }
}

#[test]
fn conversions_round_in_each_direction() {
    let mut random = Random::new(14);
    let format = FloatFormat::with_bits(32);
    let widen = linked(&[TypeId::F32], Errors::default(), |b, args| soft_float::widen_float(b, args[0]));
    for mode in MODES {
        let narrow = linked(&[TypeId::F64], Errors::default(), |b, args| soft_float::narrow(b, args[0], format, mode));
        for _ in 0..1500 {
            let field = 1023 - 160 + random.below(300);
            let x = f64::from_bits(random.below(2) << 63 | field << 52 | random.bits(52) as u64);
            assert_same(
                TypeId::F32,
                narrow(&[x.to_bits().into()]),
                narrowed(x, mode),
                format_args!("{x:e} by {mode:?}"),
            );
            let float = operand(&mut random, TypeId::F32);
            assert_same(TypeId::F64, widen(&[float]), number(TypeId::F32, float), format_args!("{float:#x}"));
        }
        for (ty, bits, is_signed) in [(TypeId::I32, 32, false), (TypeId::I32, 32, true), (TypeId::I64, 64, true)] {
            let convert = linked(&[ty], Errors::default(), |b, args| {
                soft_float::from_integer(b, args[0], is_signed, format, mode)
            });
            for _ in 0..500 {
                let given = random.bits(bits);
                let exact = if is_signed { testing::signed(given, bits) } else { given as i128 };
                let expected = rounded(exact as f32, exact.cmp(&(exact as f32 as i128)), mode);
                assert_same(TypeId::F32, convert(&[given]), expected, format_args!("{exact} by {mode:?}"));
            }
        }
    }
}

/// Each other type is a capability that a device may lack.
#[test]
fn the_functions_of_float_use_only_words() {
    let mut module = empty_module(64);
    define(&mut module, &[TypeId::F32], |b, args| {
        soft_float::compute(b, "divide", &[args[0]; 2], RTE);
        soft_float::compute(b, "root", args, RTE);
        let half = soft_float::narrow(b, args[0], FloatFormat::with_bits(16), RTE);
        soft_float::from_integer(b, half, true, FloatFormat::BFLOAT, RTE);
        soft_float::widen_half(b, half)
    });
    assert_eq!(soft_float::link(&mut module).unwrap().len(), 5);
    for inst in module.code() {
        assert!(matches!(inst.ty, TypeId::VOID | TypeId::BOOL | TypeId::I32 | TypeId::F32), "{inst:?}");
    }
}

/// A driver would copy a table to scratch memory. And a function of `float` must need no wider type.
#[test]
fn the_elementary_functions_use_no_memory() {
    let mut module = empty_module(64);
    let mut link_all = |width: &str| {
        for library in Library::elementary() {
            for name in library.names().iter().filter(|name| name.contains(width)) {
                library.function(&mut module, name).unwrap();
            }
        }
        assert_eq!(module.live_globals().count(), 0);
        assert!(!module.code().any(|inst| matches!(inst.op, Op::Alloca { .. })));
        module.code().map(|inst| module.types.lane(inst.ty)).collect::<Vec<_>>()
    };
    for ty in link_all(".f32") {
        assert!(matches!(ty, TypeId::VOID | TypeId::BOOL | TypeId::I32 | TypeId::F32), "{ty:?}");
    }
    assert!(link_all(".f64").contains(&TypeId::F64));
}
