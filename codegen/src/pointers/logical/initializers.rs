//! Restates an initialiser at its object's storage type, by way of its bytes.
//!
//! `{ i8 1, i8 2, ptr @x }`, stored as words, becomes `[0x0201, 0, offset, tag]`. Only the bytes that are not zero are
//! kept on the way, so a large variable that is mostly zeros costs little.

use std::collections::BTreeMap;

use spv_infer_core::regions::Object;
use spv_infer_core::storage::Solution;
use spv_infer_ir::*;

use super::tags::Tags;
use crate::pointers::physical::unrepresentable;

/// The most members that one instruction can list.
const MAX_LISTED: u64 = 65_532;

/// The reflection spells out a buffer up to its last byte that is not zero, and the compiler holds several copies of that.
const MAX_CONTENTS: u64 = 1 << 27;

/// The bytes that are not zero, by offset.
type Bytes = BTreeMap<u64, u8>;

pub fn convert(
    module: &mut Module,
    solution: &Solution,
    tags: &Tags,
    global: GlobalId,
    value: Value,
    ty: TypeId,
) -> Result<Value> {
    if module.as_const(value) == Some(&Const::Undef) {
        return Ok(module.undef(ty));
    }
    let is_computed = |part: &Const| matches!(part, Const::Expr(Op::Cast(_) | Op::Binary(_) | Op::Offset(_), _));
    if !module.any_part(value, is_computed) && module.globals[global].ty == ty {
        return Ok(value);
    }
    let bits_of = |scalar| scalar_bits(module, solution, tags, scalar);
    let mut bytes = Bytes::new();
    write(module, value, 0, &bits_of, &mut |at, byte| _ = bytes.insert(at, byte))
        .ok_or_else(|| unrepresentable(module, global))?;
    read(module, &bytes, 0, ty).ok_or_else(|| {
        let name = symbol(&module.globals[global].name);
        let message =
            format!("{name} needs an array of more than {MAX_LISTED} elements, which SPIR-V cannot initialise");
        Diagnostic::of(ErrorKind::Limit, message)
            .help("add --abi variables, or pass it as a buffer")
            .lifted_by(Remedy::BindVariables)
    })
}

/// The bytes of a buffer's initialiser, up to the last that is not zero.
pub fn contents(module: &Module, solution: &Solution, tags: &Tags, buffer: GlobalId) -> Result<Vec<u8>> {
    let value = module.globals[buffer].initializer.expect("contents come from an initialiser");
    let mut bytes = Vec::new();
    let mut end = 0;
    let mut put = |at: u64, byte| {
        end = end.max(at + 1);
        if end <= MAX_CONTENTS {
            bytes.resize(end as usize, 0);
            bytes[at as usize] = byte;
        }
    };
    let bits_of = |scalar| scalar_bits(module, solution, tags, scalar);
    write(module, value, 0, &bits_of, &mut put).ok_or_else(|| unrepresentable(module, buffer))?;
    limits::within(end, MAX_CONTENTS, "the size of the variables, up to their last byte that is not zero,")
        .map_err(|error| error.help("pass the large ones as buffers"))?;
    Ok(bytes)
}

/// The bits of a scalar constant, in which each address is packed as it is at run time.
fn scalar_bits(module: &Module, solution: &Solution, tags: &Tags, value: Value) -> Option<u64> {
    if let Some((base, offset)) = module.constant_address(value) {
        let Some(named) = Object::at(base) else { return Some(offset as u64) };
        let (object, start) = solution.regions.place_of(named)?;
        return Some(tags.format.constant(tags.of(object), start.wrapping_add(offset)));
    }
    // The distance between two objects is mostly that of their tags, so no cast may cut it short.
    let Const::Expr(Op::Binary(op), operands) = module.as_const(value)? else { return None };
    let &[left, right] = &operands[..] else { return None };
    let left = scalar_bits(module, solution, tags, left)?;
    let right = scalar_bits(module, solution, tags, right)?;
    match op {
        BinOp::Add => Some(left.wrapping_add(right)),
        BinOp::Sub => Some(left.wrapping_sub(right)),
        BinOp::Xor => Some(left ^ right),
        _ => None,
    }
}

/// Puts those of a constant's bytes that are not zero, from `offset` on. Gives `None` if `bits_of` does not know one of its scalars.
fn write(
    module: &Module,
    value: Value,
    offset: u64,
    bits_of: &impl Fn(Value) -> Option<u64>,
    put: &mut impl FnMut(u64, u8),
) -> Option<()> {
    let ty = module.consts.ty(value.as_const()?);
    if let Const::Composite(parts) = module.as_const(value)? {
        for (member, &part) in module.types.members(ty).zip(parts) {
            write(module, part, offset + member.offset, bits_of, put)?;
        }
    } else {
        let size = module.types.store_size(ty) as usize;
        for (at, byte) in (offset..).zip(bits_of(value)?.to_le_bytes()).take(size) {
            if byte != 0 {
                put(at, byte);
            }
        }
    }
    Some(())
}

/// The constant of type `ty` that is at `offset`. Gives `None` if it needs to list too many members.
fn read(module: &mut Module, bytes: &Bytes, offset: u64, ty: TypeId) -> Option<Value> {
    let mut own = bytes.range(offset..offset + module.types.store_size(ty)).peekable();
    if own.peek().is_none() {
        return Some(module.zero(ty));
    }
    let constant = match module.types.member_count(ty) {
        0 => Const::Bits(own.map(|(at, &byte)| u64::from(byte) << (8 * (at - offset))).sum()),
        count if count > MAX_LISTED => return None,
        count => {
            let part = |index| {
                let member = module.types.member(ty, index);
                read(module, bytes, offset + member.offset, member.ty)
            };
            Const::Composite((0..count).map(part).collect::<Option<_>>()?)
        }
    };
    Some(module.constant(ty, constant))
}
