//! Computes in 32 bits each 64-bit integer whose high word never matters. A GPU takes two or more instructions for each
//! 64-bit one, and many devices have none at all.
//!
//! This is demanded-bits analysis at the size of a word. A value is *whole* if some use needs more than its low word.
//! Where `ranges` shows that values are only extensions of their low words, a comparison or a division needs no more, and
//! a whole value is computed as a word and extended.
//!
//! ```text
//! %i = phi i64 [0, %entry], [%next, %loop]          %i = phi i32 [0, %entry], [%next, %loop]
//! %next = add i64 %i, 1                       =>    %next = add i32 %i, 1
//! %done = icmp eq i64 %next, (zext %n)              %done = icmp eq i32 %next, %n
//! ```

mod conditions;
mod ranges;

use conditions::Place;
use cranelift_entity::SecondaryMap;
use ranges::{Ranges, SIGNED_WORDS, UNSIGNED_WORDS};
use rustc_hash::FxHashMap;
use spv_infer_core::regions::Interval;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::ssa::defining_blocks;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed, native};

/// How an instruction is computed from its operands' low words. If it gives an `i64`, this gives its low word.
#[derive(Clone)]
enum Recipe {
    /// This operation, on the same operands.
    As(Op),
    /// The value, cut or extended with this sign.
    Resized(Value, bool),
    /// The first lane of a pair of words.
    FirstLane(Value),
    /// The high word of the product of two unsigned words, shifted right by this much.
    HighProduct([Value; 2], i64),
    /// A word and a constant, where the instruction undoes part of a shift of that word.
    Scaled(BinOp, Value, i64),
    Zero,
}

/// What becomes of one function's instructions.
#[derive(Default)]
struct Narrowing {
    recipes: FxHashMap<InstId, Recipe>,
    /// The narrowed values that some use needs whole, each with whether it is extended with its sign.
    extended: FxHashMap<InstId, bool>,
}

pub fn narrow_long_integers(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in crate::opt::worth_improving(module) {
        let narrowing = choose(module, module.body(function));
        if !narrowing.recipes.is_empty() {
            apply(&mut Builder::new(module, function), &narrowing)?;
        }
    }
    Ok(())
}

fn choose(module: &Module, body: &Body) -> Narrowing {
    let mut chosen = Narrowing::default();
    let long: Vec<InstId> = body.code().filter(|(_, inst)| inst.ty == TypeId::I64).map(|(id, _)| id).collect();
    if long.is_empty() {
        return chosen;
    }
    let ranges = Ranges::new(module, body, &long);
    let long_operands = |id: InstId| {
        body[id].args.iter().filter_map(|arg| arg.as_inst()).filter(|&operand| body[operand].ty == TypeId::I64)
    };
    let mut whole = Vec::new();
    for (block, id) in body.placed_code() {
        if body[id].ty == TypeId::I64 || long_operands(id).next().is_some() {
            match recipe(module, body, &body[id], |value| ranges.at(value, Place::Block(block))) {
                Some(recipe) => _ = chosen.recipes.insert(id, recipe),
                None => whole.extend(long_operands(id)),
            }
        }
    }
    // A whole value that does not fit a word loses its recipe, and then needs its own operands whole.
    let homes = defining_blocks(body);
    let loses_recipe = |id: InstId| {
        let Some(recipe) = chosen.recipes.get(&id) else { return false };
        let range = ranges.at(id.into(), Place::Block(homes[id].expect("it is in a block")));
        let is_extension = matches!(recipe, Recipe::Resized(..)) && matches!(body[id].op, Op::Cast(_));
        if is_extension || !UNSIGNED_WORDS.includes(range) && !SIGNED_WORDS.includes(range) {
            chosen.recipes.remove(&id);
            return true;
        }
        chosen.extended.insert(id, range.low < 0);
        false
    };
    reachable(whole, loses_recipe, long_operands);
    chosen
}

fn recipe(module: &Module, body: &Body, inst: &Inst, range: impl Fn(Value) -> Interval) -> Option<Recipe> {
    use CastOp::*;
    let same = || Some(Recipe::As(inst.op.clone()));
    let shift = || module.as_bits(inst.args[1]).filter(|&shift| shift < 64);
    let is_long = |value| module.type_of(body, value) == TypeId::I64;
    let defined_by = |value, op| body.definition(value).filter(|inst| inst.op == op);
    let are_unsigned = |values: &[Value]| values.iter().all(|&value| UNSIGNED_WORDS.includes(range(value)));
    let are_signed = |values: &[Value]| values.iter().all(|&value| SIGNED_WORDS.includes(range(value)));
    let is_short_shift = |amount| Interval::new(0, 31).includes(range(amount));
    // `differences` writes a distance as a signed word that is shifted left.
    let as_scaled = |value| {
        let [extended, by] = defined_by(value, Op::Binary(Shl))?.operands();
        let word = defined_by(extended, Op::Cast(SExt))?.args[0];
        (module.type_of(body, word) == TypeId::I32).then_some((word, module.as_bits(by).filter(|&by| by < 32)?))
    };
    match (&inst.op, &inst.args[..]) {
        (&Op::Cast(cast @ (ZExt | SExt | Trunc)), &[source]) => Some(Recipe::Resized(source, cast == SExt)),
        (Op::Cast(Bitcast), &[pair]) if module.types.lane(module.type_of(body, pair)) == TypeId::I32 => {
            Some(Recipe::FirstLane(pair))
        }
        (Op::Cast(UiToFp | SiToFp), operands) if are_unsigned(operands) => Some(Recipe::As(Op::Cast(UiToFp))),
        (Op::Cast(SiToFp), operands) if are_signed(operands) => same(),
        (&Op::ICmp(predicate), operands) if are_unsigned(operands) => {
            Some(Recipe::As(Op::ICmp(predicate.with_sign(false))))
        }
        // Sign extension keeps the unsigned order too.
        (Op::ICmp(_), operands) if are_signed(operands) => same(),
        (Op::Switch(_), operands) if are_unsigned(operands) || are_signed(operands) => same(),
        (Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Phi(_) | Op::Select, _) => same(),
        (Op::Binary(UDiv | SDiv), operands) if are_unsigned(operands) => Some(Recipe::As(Op::Binary(UDiv))),
        (Op::Binary(URem | SRem), operands) if are_unsigned(operands) => Some(Recipe::As(Op::Binary(URem))),
        (Op::Binary(SDiv | SRem), operands @ &[_, divisor]) if are_signed(operands) && range(divisor).low >= 0 => {
            same()
        }
        (Op::Binary(SDiv), &[left, right]) => {
            let (word, raised_by) = as_scaled(left)?;
            let divisor =
                module.as_signed(right).filter(|it| (1..1 << 31).contains(it) && it % (1 << raised_by) == 0)?;
            Some(Recipe::Scaled(SDiv, word, divisor >> raised_by))
        }
        (Op::Binary(Shl), &[_, amount]) if is_short_shift(amount) => same(),
        (Op::Binary(Shl), _) => shift().map(|_| Recipe::Zero),
        (Op::Binary(LShr | AShr), &[left, amount]) if is_short_shift(amount) && are_unsigned(&[left]) => {
            Some(Recipe::As(Op::Binary(LShr)))
        }
        // The zeros that a logical shift brings in stay in the high word.
        (Op::Binary(LShr | AShr), &[left, amount]) if is_short_shift(amount) && are_signed(&[left]) => {
            Some(Recipe::As(Op::Binary(AShr)))
        }
        (Op::Binary(LShr | AShr), &[left, _]) if let Some((word, raised_by)) = as_scaled(left) => {
            Some(Recipe::Scaled(Shl, word, raised_by.checked_sub(shift()?)? as i64))
        }
        (Op::Binary(LShr), &[left, _]) if shift()? >= 32 => {
            let factors = defined_by(left, Op::Binary(Mul))?.operands();
            are_unsigned(&factors).then_some(Recipe::HighProduct(factors, shift()? as i64 - 32))
        }
        // `ashr (shl %x, 32), 32` is how the optimiser writes the sign extension of a low word.
        (Op::Binary(AShr), &[left, _]) if shift()? == 32 => {
            let [source, raised_by] = defined_by(left, Op::Binary(Shl))?.operands();
            (is_long(source) && module.as_bits(raised_by) == Some(32)).then_some(Recipe::Resized(source, false))
        }
        _ => None,
    }
}

fn truncated(b: &mut Builder, value: Value, _: TypeId) -> Value {
    match b.as_const(value) {
        _ if b.ty(value) != TypeId::I64 => value,
        Some(Const::Undef) => b.undef(TypeId::I32),
        _ => b.resize(value, TypeId::I32, false),
    }
}

fn apply(b: &mut Builder, Narrowing { recipes, extended }: &Narrowing) -> Result<()> {
    // A recipe names values as they were, and may reach past its instruction's own operands.
    let mut replaced = SecondaryMap::<InstId, Option<Value>>::new();
    let mut phis = Vec::new();
    let mut whole_phis = Vec::new();
    let mut wanted_whole = FxHashMap::default();
    for (id, inst) in b.body.code().filter(|(id, _)| !extended.is_empty() && !recipes.contains_key(id)) {
        for (position, arg) in inst.args.iter().enumerate() {
            wanted_whole.extend(arg.as_inst().and_then(|it| extended.get(&it)).map(|&sign| ((id, position), sign)));
        }
    }
    b.rewrite(|b, id| {
        let Some(recipe) = recipes.get(&id) else {
            if matches!(b.body[id].op, Op::Phi(_)) {
                whole_phis.push(id);
            } else {
                for position in 0..b.body[id].args.len() {
                    let Some(is_signed) = wanted_whole.get(&(id, position)) else { continue };
                    b.body[id].args[position] = b.resize(b.body[id].args[position], TypeId::I64, *is_signed);
                }
            }
            return Ok(Rewrite::Keep);
        };
        let ty = if b.body[id].ty == TypeId::I64 { TypeId::I32 } else { b.body[id].ty };
        let current = |value: Value| value.as_inst().and_then(|id| replaced[id]).unwrap_or(value);
        let value = match *recipe {
            Recipe::As(Op::Phi(_)) => {
                b.body[id].ty = ty;
                phis.push(id);
                return Ok(Rewrite::Keep);
            }
            Recipe::As(ref op) => {
                let args = b.body[id].args.clone().into_iter().map(|arg| truncated(b, arg, ty)).collect();
                let inst = &mut b.body[id];
                // What was promised about wrapping was promised at the old width.
                if matches!(op, Op::Binary(_)) {
                    (inst.flags, inst.decorations) = Default::default();
                }
                inst.op = op.clone();
                inst.ty = ty;
                inst.args = args;
                return Ok(Rewrite::Keep);
            }
            Recipe::Resized(source, is_signed) => b.resize(current(source), ty, is_signed),
            Recipe::FirstLane(pair) => b.extract(current(pair), 0),
            Recipe::HighProduct(factors, shift) => {
                let factors = factors.map(|factor| truncated(b, current(factor), ty));
                let halves = b.types.tuple(&[TypeId::I32; 2]);
                let product = native::pure(b, spirv::Op::UMulExtended, halves, &factors);
                let high = b.extract(product, 1);
                b.binary_imm(LShr, high, shift)
            }
            Recipe::Scaled(op, word, constant) => b.binary_imm(op, current(word), constant),
            Recipe::Zero => b.u32(0),
        };
        replaced[id] = Some(value);
        Ok(Rewrite::Replace(value))
    })?;
    b.convert_incoming(&phis, truncated);
    for phi in whole_phis {
        let Inst { op: Op::Phi(sources), args, .. } = b.body[phi].clone() else { unreachable!("it is a phi") };
        for (position, (from, value)) in sources.into_iter().zip(args).enumerate() {
            if let Some(&is_signed) = wanted_whole.get(&(phi, position)) {
                b.body[phi].args[position] = b.before_terminator(from, |b| b.resize(value, TypeId::I64, is_signed));
            }
        }
    }
    b.body.remove_dead_code();
    Ok(())
}
