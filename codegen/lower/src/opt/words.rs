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
        Type::Int(_) => words.push(b.resize(value, TypeId::I32, false)),
        // A pair of halves needs no 16-bit integers.
        Type::Float(bits) => {
            let word_sized = b.types.vector(ty, 32 / bits);
            let filled = b.splat(value, word_sized);
            words.push(b.bitcast(filled, TypeId::I32));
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
        Type::Int(_) => b.resize(next(), ty, false),
        Type::Float(bits) => {
            let word_sized = b.types.vector(ty, 32 / bits);
            let filled = b.bitcast(next(), word_sized);
            b.split_lanes(filled)[0]
        }
        _ => {
            let types: Vec<TypeId> = b.types.members(ty).map(|member| member.ty).collect();
            let members: Vec<Value> = types.into_iter().map(|ty| from_words(b, ty, words)).collect();
            b.construct(ty, &members)
        }
    }
}
