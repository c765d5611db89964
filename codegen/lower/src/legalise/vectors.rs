//! Turns each vector that the target lacks into an array, and computes it lane by lane. Values of size zero go too.
//!
//! This is scalarisation. `add <5 x i32>` becomes five additions, whose results make a `[5 x i32]`. A lane that is
//! chosen at run time becomes a chain of selects.

use spv_infer_ir::*;

use super::retyping::{Retyped, retype_values, value_map};
use super::{Rules, is_empty};

/// What stands for a value of size zero, so that the members after it keep their numbers.
const NOTHING: TypeId = TypeId::I32;

pub fn split(module: &mut Module, rules: Rules) -> Result<()> {
    let is_odd = |types: &Types, ty| rules.is_odd_vector(types, ty) || is_empty(types, ty);
    if !module.types.iter().any(|(ty, _)| is_odd(&module.types, ty)) {
        return Ok(());
    }
    let map = value_map(&mut module.types, |types, ty| match types[ty] {
        _ if !is_odd(types, ty) => None,
        Type::Vector(lane, count) => Some(types.array(lane, count.into())),
        _ => Some(NOTHING),
    });
    let convert = |module: &mut Module, id, ty| is_empty(&module.types, module.consts.ty(id)).then(|| module.undef(ty));
    retype_values(module, &map, convert, |b, retyped| lower(b, retyped, rules))
}

fn lower(b: &mut Builder, &Retyped { id, ref inst, old, old_args }: &Retyped, rules: Rules) -> Result<Rewrite> {
    let args = &inst.args;
    let ty = inst.ty;
    let count = b.types.lanes(old);
    let lanes: Vec<Value> = match &inst.op {
        Op::Extract(_) | Op::Insert(_) | Op::Construct if is_empty(&b.types, old) => {
            return Ok(Rewrite::Replace(b.undef(ty)));
        }
        Op::Insert(_) if is_empty(&b.types, old_args[1]) => return Ok(Rewrite::Replace(args[0])),
        Op::Extract(path) if path.len() == 1 => return Ok(Rewrite::Replace(b.extract(args[0], path[0]))),
        Op::Insert(path) if rules.is_odd_vector(&b.types, old) && count <= 16 => {
            (0..count).map(|lane| if lane == path[0] { args[1] } else { b.extract(args[0], lane) }).collect()
        }
        Op::ExtractLane => {
            let [vector, index] = inst.operands();
            let mut chosen = b.extract(vector, 0);
            for lane in 1..indexable(b, old_args[0], index) {
                let is_wanted = b.icmp_imm(IntPredicate::Eq, index, lane.into());
                let value = b.extract(vector, lane);
                chosen = b.select(is_wanted, value, chosen);
            }
            return Ok(Rewrite::Replace(chosen));
        }
        Op::InsertLane => {
            let [vector, new, index] = inst.operands();
            let reachable = indexable(b, old, index);
            let lane = |lane: u32| {
                let is_wanted =
                    if lane < reachable { b.icmp_imm(IntPredicate::Eq, index, lane.into()) } else { b.bool(false) };
                let value = b.extract(vector, lane);
                b.select(is_wanted, new, value)
            };
            (0..count).map(lane).collect()
        }
        Op::Shuffle(picks) => {
            let width = b.types.lanes(old_args[0]);
            let pick = |&lane: &u32| match args.get((lane / width) as usize) {
                Some(&source) => b.extract(source, lane % width),
                None => b.module.undef(b.module.types.lane(old)),
            };
            picks.iter().map(pick).collect()
        }
        Op::Binary(_)
        | Op::FNeg
        | Op::ICmp(_)
        | Op::FCmp(_)
        | Op::Cast(_)
        | Op::Select
        | Op::Offset(_)
        | Op::Native(Native { kind: NativeKind::Lanewise, .. }) => {
            let lane = |lane: u32| {
                let pick =
                    |(&arg, &ty): (&Value, &TypeId)| if b.types.is_vector(ty) { b.extract(arg, lane) } else { arg };
                let scalars: Args = args.iter().zip(old_args).map(pick).collect();
                b.emit_like(id, b.types.lane(old), &scalars)
            };
            (0..count).map(lane).collect()
        }
        Op::Native(native) => {
            let message = format!("{} does not take a vector of this type on this target", native.name);
            let odd = old_args.iter().position(|&ty| rules.is_odd_vector(&b.types, ty));
            let which = odd.map_or("the result".into(), |position| format!("operand {}", position + 1));
            return Err(b.refuse(id, format!("{message} ({which})")));
        }
        _ => return Ok(Rewrite::Keep),
    };
    Ok(Rewrite::Replace(if b.types.is_vector(old) { b.construct(ty, &lanes) } else { lanes[0] }))
}

/// How many of a vector's lanes an index is wide enough to name.
fn indexable(b: &Builder, vector: TypeId, index: Value) -> u32 {
    b.types.lanes(vector).min(1 << b.types.lane_bits(b.ty(index)).min(31))
}
