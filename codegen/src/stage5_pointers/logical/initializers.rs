//! Restates an initialiser at its object's storage type, by way of its bytes.

use std::collections::BTreeMap;

use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::Object;
use spv_infer_core::solve::storage::Solution;
use spv_infer_core::{Diagnostic, ErrorKind, Result, symbol};

use super::objects::Objects;
use crate::stage5_pointers::physical::unrepresentable;

/// The most members that one instruction can list.
const MAX_LISTED: u64 = 65_532;

/// The bytes that are not zero, by offset.
type Bytes = BTreeMap<u64, u8>;

pub fn convert(
    module: &mut Module,
    solution: &Solution,
    objects: &Objects,
    global: GlobalId,
    value: Value,
    ty: TypeId,
) -> Result<Value> {
    let mut is_plain = true;
    module.walk_constant(value, &mut |constant| {
        is_plain &= !matches!(constant, Const::Expr(Op::Cast(_) | Op::Binary(_) | Op::Offset(_), _))
    });
    if module.as_const(value) == Some(&Const::Undef) {
        return Ok(module.undef(ty));
    }
    if is_plain && module.globals[global].ty == ty {
        return Ok(value);
    }
    let number = |value| {
        let (base, offset) = module.constant_address(value)?;
        let Some(named) = Object::at(base) else { return Some(offset as u64) };
        Some(objects.format.constant(objects.variables[solution.regions.object(named)?].tag, offset))
    };
    let mut bytes = Bytes::new();
    write(module, value, 0, &number, &mut bytes).ok_or_else(|| unrepresentable(module, global))?;
    read(module, &bytes, 0, ty).ok_or_else(|| {
        let name = symbol(&module.globals[global].name);
        let message =
            format!("{name} needs an array of more than {MAX_LISTED} elements, which SPIR-V cannot initialise");
        Diagnostic::of(ErrorKind::Limit, message).help("pass it as a buffer")
    })
}

fn write(
    module: &Module,
    value: Value,
    offset: u64,
    number: &impl Fn(Value) -> Option<u64>,
    bytes: &mut Bytes,
) -> Option<()> {
    let ty = module.consts.ty(value.as_const()?);
    if let Const::Composite(members) = module.as_const(value)? {
        return module
            .types
            .members(ty)
            .zip(members)
            .try_for_each(|(member, &value)| write(module, value, offset + member.offset, number, bytes));
    }
    let size = module.types.store_size(ty) as usize;
    bytes.extend((offset..).zip(number(value)?.to_le_bytes()).take(size).filter(|byte| byte.1 != 0));
    Some(())
}

fn read(module: &mut Module, bytes: &Bytes, offset: u64, ty: TypeId) -> Option<Value> {
    let mut own = bytes.range(offset..offset + module.types.store_size(ty)).peekable();
    let constant = match module.types.member_count(ty) {
        _ if own.peek().is_none() => return Some(module.zero(ty)),
        0 => Const::Bits(own.map(|(at, &byte)| u64::from(byte) << (8 * (at - offset))).sum()),
        count if count > MAX_LISTED => return None,
        count => {
            let member = |index| {
                let member = module.types.member(ty, index);
                read(module, bytes, offset + member.offset, member.ty)
            };
            Const::Composite((0..count).map(member).collect::<Option<_>>()?)
        }
    };
    Some(module.constant(ty, constant))
}
