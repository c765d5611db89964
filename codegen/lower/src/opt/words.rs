//! A value as a row of words. A scalar of 64 bits takes two, and any other takes one, so no store shares a word.

use spv_infer_ir::*;

/// How many words a type takes, if it is made of numbers.
pub fn count(types: &Types, ty: TypeId) -> Option<u64> {
    match &types[ty] {
        &Type::Int(bits) | &Type::Float(bits) => Some(bits.div_ceil(32).into()),
        &Type::Vector(element, _) | &Type::Array(element, _) => Some(types.member_count(ty) * count(types, element)?),
        Type::Struct(fields) => fields.members.iter().map(|member| count(types, member.ty)).sum(),
        _ => None,
    }
}

pub fn to_words(b: &mut Builder, value: Value, words: &mut Vec<Value>) {
    let ty = b.ty(value);
    match b.types[ty] {
        Type::Int(64) | Type::Float(64) => words.extend(b.split_words(value)),
        Type::Int(bits) | Type::Float(bits) => {
            let integer = b.types.int(bits);
            let bits = b.bitcast(value, integer);
            words.push(b.resize(bits, TypeId::I32, false));
        }
        _ => {
            for index in 0..b.types.member_count(ty) as u32 {
                let member = b.extract(value, index);
                to_words(b, member, words);
            }
        }
    }
}

pub fn from_words(b: &mut Builder, ty: TypeId, words: &mut impl Iterator<Item = Value>) -> Value {
    let mut next = || words.next().expect("there are as many words as the type takes");
    match b.types[ty] {
        Type::Int(64) | Type::Float(64) => b.join_words([next(), next()], ty),
        Type::Int(bits) | Type::Float(bits) => {
            let integer = b.types.int(bits);
            let bits = b.resize(next(), integer, false);
            b.bitcast(bits, ty)
        }
        _ => {
            let types: Vec<TypeId> = b.types.members(ty).map(|member| member.ty).collect();
            let members: Vec<Value> = types.into_iter().map(|ty| from_words(b, ty, words)).collect();
            b.construct(ty, &members)
        }
    }
}
