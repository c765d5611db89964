//! Gives a pointer into a buffer argument the bits of the buffer that the host really bound.
//!
//! Two arguments may be one buffer, and one may be null. While a value is a pointer, it has its *own* bits: its argument's
//! tag, and an offset from where that is bound. Where it is compared, stored or made an integer, it gets its *address*:
//! the host's number for the buffer, and an offset from the buffer's start. A view or an identity gives those.
//!
//! ```text
//! `b` is bound at byte 256 of the buffer of `a`         own bits of b + 8: (b, 8)         address: (a, 264)
//! ```
//!
//! An address becomes a pointer into the argument that starts lowest in its buffer, among those in which the pointer's region
//! allows that offset. That need not be the one that it came from, but it covers all that that one does.

use spv_infer_core::regions::{Congruence, Region};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::addresses::load_variable;
use spv_infer_ir::*;
use spv_infer_targets::native::decoration;

use super::objects::placed_argument;
use super::state::{Conversion, Converting, Lowerer};
use super::tags::Tags;

impl Lowerer<'_> {
    pub fn address_from(&mut self, b: &mut Builder, region: &Region, own_bits: Value) -> Value {
        self.convert(b, region, Converting::ToAddress, own_bits)
    }

    pub fn own_bits_from(&mut self, b: &mut Builder, region: &Region, address: Value) -> Value {
        let Some((object, _)) = self.context.solution.only_target(region) else {
            return self.convert(b, region, Converting::ToOwnBits { may_be_number: region.may_be_number() }, address);
        };
        // The tag is not read, so a driver need not keep it in a private variable.
        let tags = &self.context.objects.tags;
        let mut offset = tags.format.offset(b, address);
        if let Some(buffer) = placed_argument(b, &self.context.solution, object) {
            let shift = place_of(b, tags, buffer).shift;
            offset = b.binary(Sub, offset, shift);
        }
        let tag = b.u32(tags.of(object));
        tags.format.pack(b, tag, offset)
    }

    fn convert(&mut self, b: &mut Builder, region: &Region, direction: Converting, bits: Value) -> Value {
        let tags = &self.context.objects.tags;
        if tags.highest_number == 0 {
            return bits;
        }
        let mut arguments = Vec::new();
        for &(object, offsets) in &region.targets {
            let offsets = if direction == Converting::ToAddress { Congruence::ANY } else { offsets };
            arguments
                .extend(placed_argument(b, &self.context.solution, object).map(|it| (it, tags.of(object), offsets)));
        }
        if arguments.is_empty() {
            return bits;
        }
        // Of two that start at the same place the later is chosen, so those that may be written come last.
        let read_only = decoration(spirv::Decoration::NonWritable, &[]);
        arguments.sort_by_key(|&(buffer, ..)| !b.globals[buffer].decorations.contains(&read_only));
        let ty = b.ty(bits);
        let conversion = self.shared.conversions.entry(Conversion { direction, arguments });
        let function = *conversion.or_insert_with_key(|conversion| define(b.module, tags, conversion, ty));
        b.call(function, &[bits])
    }
}

/// Where the host has put an argument.
struct HostPlace {
    /// The tag of its addresses.
    tag: Value,
    /// What its addresses add to the offsets of its own bits.
    shift: Value,
    is_null: Value,
    /// Whether its addresses differ from its own bits.
    is_moved: Value,
}

fn place_of(b: &mut Builder, tags: &Tags, buffer: GlobalId) -> HostPlace {
    let zero = b.u32(0);
    let (number, start, is_moved) = match b.globals[buffer] {
        Global { identity: Some(IdentityConstants { number, default_number, start }), .. } => {
            let difference = b.binary_imm(Xor, number, default_number.into());
            let differences = b.binary(Or, difference, start);
            (number, start, b.icmp(Ne, differences, zero))
        }
        // The view's offset is in the pointer already.
        Global { view, .. } => {
            let words = load_variable(b, view.expect("the argument has a view or an identity"));
            (b.extract(words, 1), zero, b.bool(true))
        }
    };
    let is_null = b.icmp(Eq, number, zero);
    let tag = b.binary_imm(Add, number, tags.base.into());
    let without_bias = b.u32(-tags.format.bias() as u32);
    HostPlace { tag: b.select(is_null, zero, tag), shift: b.select(is_null, without_bias, start), is_null, is_moved }
}

fn define(module: &mut Module, tags: &Tags, conversion: &Conversion, ty: TypeId) -> FuncId {
    let name = if conversion.direction == Converting::ToAddress { "address" } else { "pointer" };
    let function = module.functions.push(Function::new(name, &[ty], ty));
    let b = &mut Builder::new(module, function);
    let bits = b.params()[0];
    let tag = tags.format.tag(b, bits);
    let offset = tags.format.offset(b, bits);
    let [tag, offset] = match conversion.direction {
        Converting::ToAddress => address(b, tags, conversion, tag, offset),
        Converting::ToOwnBits { may_be_number } => own_bits(b, tags, conversion, may_be_number, tag, offset),
    };
    let converted = tags.format.pack(b, tag, offset);
    b.ret(Some(converted));
    function
}

fn address(b: &mut Builder, tags: &Tags, conversion: &Conversion, tag: Value, offset: Value) -> [Value; 2] {
    let mut new_tag = tag;
    let mut shift = b.u32(0);
    for &(buffer, own_tag, _) in &conversion.arguments {
        let place = place_of(b, tags, buffer);
        let is_here = b.icmp_imm(Eq, tag, own_tag.into());
        let changes = b.binary(And, place.is_moved, is_here);
        new_tag = b.select(changes, place.tag, new_tag);
        shift = b.select(changes, place.shift, shift);
    }
    [new_tag, b.binary(Add, offset, shift)]
}

fn own_bits(
    b: &mut Builder,
    tags: &Tags,
    conversion: &Conversion,
    may_be_number: bool,
    tag: Value,
    offset: Value,
) -> [Value; 2] {
    // The address of a buffer that is not bound now must not pass for an argument's own bits.
    let number_from_zero = b.binary_imm(Sub, tag, i64::from(tags.base) + 1);
    let is_of_buffer = b.icmp_imm(Ult, number_from_zero, tags.highest_number.into());
    let mut new_tag = b.select_imm(is_of_buffer, tags.nowhere().into(), tag);
    let mut new_offset = offset;
    let mut lowest_shift = b.u32(u32::MAX);
    let mut is_any_moved = b.bool(false);
    for &(buffer, own_tag, offsets) in &conversion.arguments {
        let place = place_of(b, tags, buffer);
        let own_offset = b.binary(Sub, offset, place.shift);
        let mut conditions = vec![
            b.icmp(Eq, tag, place.tag),
            b.icmp(Ule, place.shift, lowest_shift),
            is_among(b, own_offset, offsets, tags.format.bias()),
        ];
        conditions.extend(may_be_number.then(|| b.not(place.is_null)));
        let is_chosen = conditions.into_iter().reduce(|all, one| b.binary(And, all, one)).expect("there are several");
        new_tag = b.select_imm(is_chosen, own_tag.into(), new_tag);
        new_offset = b.select(is_chosen, own_offset, new_offset);
        lowest_shift = b.select(is_chosen, place.shift, lowest_shift);
        is_any_moved = b.binary(Or, is_any_moved, place.is_moved);
    }
    [b.select(is_any_moved, new_tag, tag), b.select(is_any_moved, new_offset, offset)]
}

/// The offset may be as low as `-bias`.
fn is_among(b: &mut Builder, offset: Value, offsets: Congruence, bias: i64) -> Value {
    match offsets.stride as i64 {
        0 => b.icmp_imm(Eq, offset, offsets.constant),
        1 => b.bool(true),
        stride => {
            let raised = b.binary_imm(Add, offset, bias - bias % stride);
            let remainder = b.binary_imm(URem, raised, stride);
            b.icmp_imm(Eq, remainder, offsets.constant)
        }
    }
}
