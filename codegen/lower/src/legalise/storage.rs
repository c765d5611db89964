//! Gives variables, and the other things that describe memory, types that the target has, of the same size.
//!
//! An `i24` that takes four bytes is stored as an `i32`, and a `<5 x float>` as an array. An initialiser is converted
//! bit for bit.

use spv_infer_ir::*;

use super::{Rules, is_empty};

/// A constant array that is longer than this is split into rows, as one instruction cannot list it.
const MAX_LISTED: u64 = 65_000;
const ROW: u64 = 1 << 12;

/// The type that memory holds in place of each type.
pub fn map(types: &mut Types, rules: Rules) -> TypeMap {
    TypeMap::new(types, |types, map, ty| {
        let size = types.size(ty);
        match types[ty].clone() {
            Type::Array(TypeId::VOID, _) | Type::SpecArray(TypeId::VOID, _) => Some(ty),
            Type::Array(element, 0) => Some(map.get(element)),
            _ if is_empty(types, ty) => Some(TypeId::I8),
            Type::Struct(mut fields) => {
                retype_members(types, map, &mut fields);
                Some(types.structure(*fields))
            }
            _ if !rules.is_odd_in_memory(types, ty) => None,
            Type::Vector(lane, _) if !rules.is_odd_in_memory(types, lane) && size.is_multiple_of(types.size(lane)) => {
                Some(types.array(lane, size / types.size(lane)))
            }
            _ => {
                let unit = [TypeId::I32, TypeId::I16].into_iter().find(|&unit| size.is_multiple_of(types.size(unit)));
                let unit = unit.unwrap_or(TypeId::I8);
                Some(if size == types.size(unit) { unit } else { types.array(unit, size / types.size(unit)) })
            }
        }
    })
}

/// Members keep their offsets, so those of size zero can simply go.
fn retype_members(types: &Types, stored: &TypeMap, fields: &mut StructType) {
    fields.members.retain(|member| !is_empty(types, member.ty));
    for member in &mut fields.members {
        member.ty = stored.get(member.ty);
    }
}

pub fn retype(module: &mut Module, rules: Rules) -> Result<()> {
    let stored = map(&mut module.types, rules);
    module.retype_memory(&stored);
    for id in module.live_globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let Global { ty, initializer, .. } = module.globals[id];
        if let Some(value) = initializer {
            let Some(value) = convert(module, &stored, value) else {
                let name = symbol(&module.globals[id].name);
                return Err(Diagnostic::new(format!(
                    "the initialiser of {name} computes an integer or a vector of a width that SPIR-V lacks"
                )));
            };
            let value = in_rows(module, value, true);
            module.globals[id].initializer = Some(value);
            module.globals[id].ty = module.type_of(&Body::default(), value);
        } else {
            module.globals[id].ty = open_ended(&mut module.types, &stored, ty, rules);
        }
    }
    Ok(())
}

/// The type of memory that the host provides, which may end in an array of unknown length.
fn open_ended(types: &mut Types, stored: &TypeMap, ty: TypeId, rules: Rules) -> TypeId {
    match types[ty].clone() {
        Type::Array(element, 0) => types.array(stored.get(element), 0),
        Type::Struct(mut fields) if rules.profile.memory.has_runtime_arrays => {
            let Some(last) = fields.members.pop().filter(|last| matches!(types[last.ty], Type::Array(_, 0))) else {
                return stored.get(ty);
            };
            retype_members(types, stored, &mut fields);
            fields.members.push(Member { ty: open_ended(types, stored, last.ty, rules), ..last });
            types.structure(*fields)
        }
        _ => stored.get(ty),
    }
}

/// The constant of the stored type that has the same bytes.
fn convert(module: &mut Module, stored: &TypeMap, value: Value) -> Option<Value> {
    let id = value.as_const()?;
    let old = module.consts.ty(id);
    let ty = stored.get(module.consts.ty(id));
    if old == ty {
        return Some(value);
    }
    let parts = match module.consts[id].clone() {
        Const::Undef => return Some(module.undef(ty)),
        Const::Zero => return Some(module.zero(ty)),
        _ if is_empty(&module.types, old) => return Some(module.zero(ty)),
        Const::Composite(parts) if module.types.is_aggregate(old) => {
            let kept =
                parts.iter().zip(module.types.members(old)).filter(|(_, member)| !is_empty(&module.types, member.ty));
            let kept: Vec<Value> = kept.map(|(&part, _)| part).collect();
            kept.into_iter().map(|part| convert(module, stored, part)).collect::<Option<_>>()?
        }
        Const::Composite(lanes)
            if module.types.is_aggregate(ty) && module.types.member(ty, 0).ty == module.types.lane(old) =>
        {
            let mut lanes = lanes.into_vec();
            let zero = module.zero(module.types.lane(old));
            lanes.resize(module.types.member_count(ty) as usize, zero);
            lanes
        }
        _ => {
            let mut bits = Vec::new();
            push_bits(module, value, &mut bits)?;
            bits.resize(module.types.size(ty) as usize * 8, false);
            let unit = if module.types.is_aggregate(ty) { module.types.member(ty, 0).ty } else { ty };
            let number = |bits: &[bool]| bits.iter().rev().fold(0, |number, &bit| number << 1 | i64::from(bit));
            let units: Vec<Value> =
                bits.chunks(module.types.bits(unit) as usize).map(|bits| module.int(unit, number(bits))).collect();
            if unit == ty {
                return Some(units[0]);
            }
            units
        }
    };
    Some(module.constant(ty, Const::Composite(parts.into())))
}

fn push_bits(module: &Module, value: Value, bits: &mut Vec<bool>) -> Option<()> {
    let id = value.as_const()?;
    let words = match &module.consts[id] {
        Const::Composite(lanes) => return lanes.iter().try_for_each(|&lane| push_bits(module, lane, bits)),
        Const::Bits(word) => std::slice::from_ref(word),
        Const::Wide(words) => words,
        Const::Zero | Const::Undef => &[],
        _ => return None,
    };
    let bit = |index: u64| words.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 != 0);
    bits.extend((0..module.types.bits(module.consts.ty(id))).map(bit));
    Some(())
}

/// A long array as rows, and likewise any that a struct holds. One that may not grow also gets a remainder.
fn in_rows(module: &mut Module, value: Value, may_grow: bool) -> Value {
    let ty = module.type_of(&Body::default(), value);
    let (Some(Const::Composite(parts)), MAX_LISTED..) = (module.as_const(value), module.types.size(ty)) else {
        return value;
    };
    let mut parts = parts.to_vec();
    let composite = |module: &mut Module, ty, parts: &[Value]| module.constant(ty, Const::Composite(parts.into()));
    match module.types[ty].clone() {
        Type::Array(element, count @ MAX_LISTED..) => {
            let count = if may_grow { count.next_multiple_of(ROW) } else { count };
            parts.resize(count as usize, module.zero(element));
            let row = module.types.array(element, ROW);
            let whole = count / ROW;
            let rows: Vec<Value> =
                parts.chunks_exact(ROW as usize).map(|parts| composite(module, row, parts)).collect();
            let types = [module.types.array(row, whole), module.types.array(element, count % ROW)];
            let rows = composite(module, types[0], &rows);
            if count.is_multiple_of(ROW) {
                return rows;
            }
            let rest = composite(module, types[1], &parts[(whole * ROW) as usize..]);
            let both = module.types.tuple(&types);
            composite(module, both, &[rows, rest])
        }
        Type::Struct(mut fields) => {
            let parts: Vec<Value> = parts.iter().map(|&part| in_rows(module, part, false)).collect();
            for (member, &part) in fields.members.iter_mut().zip(&parts) {
                member.ty = module.type_of(&Body::default(), part);
            }
            let ty = module.types.structure(*fields);
            composite(module, ty, &parts)
        }
        _ => value,
    }
}
