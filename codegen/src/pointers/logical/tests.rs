//! Runs the code that these lowerings build, and compares it with plain arithmetic on integers and bytes.

use spv_infer_core::storage::{Bounds, ByteOffset, MemoryKind, Planner};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::testing::{Random, call, define, empty_module, mask};

use super::indices::{divide_exactly, low_word};
use super::packing;
use super::packing::{HighWord, PointerFormat};
use super::pieces::ChainStart;
use super::state::LowWords;

const I32: TypeId = TypeId::I32;

#[test]
fn a_packed_pointer_gives_back_its_tag_and_offset_and_keeps_their_order() {
    let mut random = Random::new(6);
    for highest_tag in [1, 2, 3, 4, 15, 16, 255, 1000, 65_535, u32::MAX] {
        let is_wide = highest_tag == u32::MAX;
        let format = if is_wide { PointerFormat::WIDE } else { PointerFormat::narrow(highest_tag) };
        let module = &mut empty_module(if is_wide { 64 } else { 32 });
        let pack = define(module, &[I32, I32], |b, args| format.pack(b, args[0], args[1]));
        let packed = module.functions[pack].result;
        let tag_of = define(module, &[packed], |b, args| format.tag(b, args[0]));
        let offset_of = define(module, &[packed], |b, args| format.offset(b, args[0]));
        let capacity = format.capacity() as i64;
        let mut pointer = || {
            let tag = 1 + random.below(highest_tag.into()) as u32;
            let inside = random.below(capacity as u64) as i64;
            (random.one_of(&[1, tag, highest_tag]), random.one_of(&[-16, -1, 0, inside, capacity]))
        };
        for _ in 0..200 {
            let [first, second] = [pointer(), pointer()];
            let [bits, other_bits] =
                [first, second].map(|(tag, offset)| call(module, pack, &[tag.into(), offset as u128]));
            let (tag, offset) = first;
            assert_eq!(bits, format.constant(tag, offset).into());
            assert_eq!(
                (call(module, tag_of, &[bits]), call(module, offset_of, &[bits])),
                (tag.into(), offset as u128 & mask(32))
            );
            assert_eq!(bits.cmp(&other_bits), first.cmp(&second));
            assert_ne!(bits, 0, "no pointer into an object is null");
        }
    }
}

#[test]
fn packed_pointers_add_compare_and_convert_as_integers() {
    let module = &mut empty_module(64);
    let mut random = Random::new(7);
    let packed = module.types.vector(I32, 2);
    let add = define(module, &[packed, I32], |b, args| packing::add(b, args[0], args[1], HighWord::MayChange));
    let add_low = define(module, &[packed, I32], |b, args| packing::add(b, args[0], args[1], HighWord::Fixed));
    for _ in 0..500 {
        let number = random.bits(64) as u64;
        let bytes = random.bits(32) as i32;
        let args = [number.into(), bytes as u128];
        let sum = number.wrapping_add_signed(bytes.into());
        assert_eq!(call(module, add, &args), sum.into());
        assert_eq!(call(module, add_low, &args), (number >> 32 << 32 | sum & 0xffff_ffff).into());
    }
    for predicate in [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge] {
        let compare = define(module, &[packed; 2], |b, args| packing::compare(b, predicate, args[0], args[1]));
        let plain = define(module, &[TypeId::I64; 2], |b, args| b.icmp(predicate, args[0], args[1]));
        for _ in 0..200 {
            let first = random.bits(64);
            let width = random.one_of(&[1, 32, 64]);
            let args = [first, first ^ random.bits(width)];
            assert_eq!(call(module, compare, &args), call(module, plain, &args), "{predicate:?} of {args:#x?}");
        }
    }
    for (pointer_bits, from, to) in
        [32, 64].into_iter().flat_map(|it| [(it, 16, 64), (it, 64, 64), (it, 64, 8), (it, 32, 32)])
    {
        let module = &mut empty_module(pointer_bits);
        let [from_type, to_type] = [from, to].map(|bits| module.types.int(bits));
        let round_trip = define(module, &[from_type], |b, args| {
            let pointer = packing::from_integer(b, args[0]);
            packing::to_integer(b, pointer, to_type)
        });
        for number in [(); 50].map(|()| random.bits(from)) {
            assert_eq!(call(module, round_trip, &[number]), number & mask(pointer_bits.min(to)));
        }
    }
}

#[test]
fn an_exact_division_is_right_before_an_object_and_past_2_gib() {
    let module = &mut empty_module(64);
    for by in 1..=40i64 {
        let divide = define(module, &[I32], |b, args| divide_exactly(b, args[0], 7, by as u64));
        for quotient in (-50..50).chain([0xefff_ff00 / by, -0x1000_0000 / by]) {
            assert_eq!(call(module, divide, &[((quotient * by + 7) as u32).into()]) as u32, quotient as u32);
        }
    }
}

/// A random expression of type `i64`.
fn expression(b: &mut Builder, random: &mut Random, leaves: &[Value], depth: u32) -> Value {
    if depth == 0 {
        let leaf = random.one_of(leaves);
        return b.resize(leaf, TypeId::I64, random.below(2) == 0);
    }
    let left = expression(b, random, leaves, depth - 1);
    match random.one_of(&[Add, Sub, Mul, And, Or, Xor, Shl, Shl, AShr, AShr, LShr]) {
        shift @ (Shl | AShr | LShr) => b.binary_imm(shift, left, random.one_of(&[1, 31, 32, 32, 32, 33])),
        op => {
            let right_depth = random.below(depth.into()) as u32;
            let right = expression(b, random, leaves, right_depth);
            b.binary(op, left, right)
        }
    }
}

#[test]
fn a_narrowed_index_is_the_low_word_of_the_original() {
    let mut random = Random::new(8);
    for round in 0..1000 {
        let module = &mut empty_module(64);
        let differs = define(module, &[TypeId::I64, I32, TypeId::I8], |b, args| {
            let index = expression(b, &mut random, args, round % 6);
            let narrowed = low_word(b, index, 4, &mut LowWords::default());
            let truncated = b.resize(index, I32, true);
            b.binary(Xor, narrowed, truncated)
        });
        for _ in 0..4 {
            assert_eq!(call(module, differs, &[64, 32, 8].map(|width| random.bits(width))), 0, "in round {round}");
        }
    }
}

/// Each storage type has 16 bytes and no padding.
#[test]
fn a_planned_access_moves_exactly_its_own_bytes() {
    let module = &mut empty_module(64);
    let mut random = Random::new(9);
    let mut planned = 0;
    let types = &mut module.types;
    let [short_pair, word_pair, float_pair] = [TypeId::I16, I32, TypeId::F32].map(|lane| types.vector(lane, 2));
    let row = types.array(I32, 2);
    let mixed = types.tuple(&[TypeId::I16, TypeId::I8, TypeId::I8, TypeId::F32]);
    let elements = [TypeId::I8, TypeId::I16, I32, TypeId::F32, TypeId::I64, word_pair, row, mixed];
    let storages = elements.map(|element| types.array(element, 16 / types.size(element)));
    let accessed = [TypeId::I8, TypeId::I16, I32, TypeId::F32, TypeId::I64, TypeId::F64, short_pair, float_pair, mixed];
    for (storage, ty) in storages.into_iter().flat_map(|storage| accessed.map(|ty| (storage, ty))) {
        let bytes = module.types.size(ty);
        let starts =
            (0..=16 - bytes as i64).flat_map(|constant| [0, 1, 2, 3, 4, 8, -2, -4].map(|stride| (constant, stride)));
        for (constant, stride) in starts {
            let mut offset = ByteOffset::constant(constant);
            offset.add_term(stride, Bounds::Unknown);
            let Some(plan) = Planner { types: &module.types, storage, is_relative: false }.plan(&offset, ty) else {
                assert_ne!(storage, storages[2], "every access to words has a plan");
                continue;
            };
            let variable_holding = |b: &mut Builder, contents| {
                let pointer = b.types.typed_ptr(Space::FUNCTION, storage);
                let pointer = b.alloca_as(pointer, storage, 16);
                b.store(pointer, contents, 16);
                let memory = MemoryKind::Function;
                ChainStart {
                    pointer,
                    binding_index: None,
                    is_relative: false,
                    memory,
                    flags: Flags::NONE,
                    non_uniform: None,
                }
            };
            let load = define(module, &[storage, I32], |b, args| {
                variable_holding(b, args[0]).load(b, &plan, &Args::from_slice(&args[1..]), ty, bytes)
            });
            let store = define(module, &[storage, I32, ty], |b, args| {
                let start = variable_holding(b, args[0]);
                start.store(b, &plan, &Args::from_slice(&args[1..2]), args[2], bytes);
                b.load(storage, start.pointer, 16)
            });
            for index in [-3, -1, 0, 1, 2, 5] {
                let Some(at) = u32::try_from(constant + stride * index).ok().filter(|&at| u64::from(at) + bytes <= 16)
                else {
                    continue;
                };
                let old = u128::from(random.word()) << 64 | u128::from(random.word());
                let own = mask(8 * bytes as u32);
                let value = u128::from(random.word()) & own;
                assert_eq!(call(module, load, &[old, index as u128]), old >> (8 * at) & own, "{plan:?}");
                let new = call(module, store, &[old, index as u128, value]);
                assert_eq!(new, old & !(own << (8 * at)) | value << (8 * at), "{plan:?}");
            }
            planned += 1;
        }
    }
    assert!(planned > 3000, "only {planned} accesses had a plan");
}
