//! Computes in 32 bits each 64-bit integer whose high word never matters. A GPU takes two or more instructions for each
//! 64-bit one, and many devices have none at all.
//!
//! This is demanded-bits analysis at the size of a word. A value is *whole* if some use needs more than its low word.
//! Where `ranges` shows that values are only extensions of their low words, a comparison or a division needs no more.
//!
//! ```text
//! %i = phi i64 [0, %entry], [%next, %loop]          %i = phi i32 [0, %entry], [%next, %loop]
//! %next = add i64 %i, 1                       =>    %next = add i32 %i, 1
//! %done = icmp eq i64 %next, (zext %n)              %done = icmp eq i32 %next, %n
//! ```

mod ranges;

use cranelift_entity::SecondaryMap;
use ranges::WordRanges;
use rustc_hash::FxHashMap;
use spv_infer_ir::BinOp::*;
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
    Zero,
}

pub fn narrow_long_integers(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        let recipes = choose(module, module.body(function));
        if !recipes.is_empty() {
            apply(&mut Builder::new(module, function), &recipes)?;
        }
    }
    Ok(())
}

/// The instructions to narrow.
fn choose(module: &Module, body: &Body) -> FxHashMap<InstId, Recipe> {
    let mut recipes = FxHashMap::default();
    let long: Vec<InstId> = body.code().filter(|(_, inst)| inst.ty == TypeId::I64).map(|(id, _)| id).collect();
    if long.is_empty() {
        return recipes;
    }
    let ranges = WordRanges::new(module, body, &long);
    let long_operands = |id: InstId| {
        body[id].args.iter().filter_map(|arg| arg.as_inst()).filter(|&operand| body[operand].ty == TypeId::I64)
    };
    let mut whole = Vec::new();
    for (id, inst) in body.code() {
        if inst.ty == TypeId::I64 || long_operands(id).next().is_some() {
            match recipe(module, body, &ranges, inst) {
                Some(recipe) => _ = recipes.insert(id, recipe),
                None => whole.extend(long_operands(id)),
            }
        }
    }
    // A whole value loses its recipe, and then needs its own operands whole.
    reachable(whole, |id| recipes.remove(&id).is_some(), long_operands);
    recipes
}

fn recipe(module: &Module, body: &Body, ranges: &WordRanges, inst: &Inst) -> Option<Recipe> {
    use CastOp::*;
    let same = || Some(Recipe::As(inst.op.clone()));
    let shift = || module.as_bits(inst.args[1]).filter(|&shift| shift < 64);
    let is_long = |value| module.type_of(body, value) == TypeId::I64;
    let defined_by = |value, op| body.definition(value).filter(|inst| inst.op == Op::Binary(op));
    match (&inst.op, &inst.args[..]) {
        (&Op::Cast(cast @ (ZExt | SExt | Trunc)), &[source]) => Some(Recipe::Resized(source, cast == SExt)),
        (Op::Cast(Bitcast), &[pair]) if module.types.lane(module.type_of(body, pair)) == TypeId::I32 => {
            Some(Recipe::FirstLane(pair))
        }
        (Op::Cast(UiToFp | SiToFp), &[source]) if ranges.of(source).unsigned => Some(Recipe::As(Op::Cast(UiToFp))),
        (Op::Cast(SiToFp), &[source]) if ranges.of(source).signed => same(),
        (&Op::ICmp(predicate), operands) if ranges.of_all(operands).unsigned => {
            Some(Recipe::As(Op::ICmp(predicate.with_sign(false))))
        }
        // Sign extension keeps the unsigned order too.
        (Op::ICmp(_), operands) if ranges.of_all(operands).signed => same(),
        (Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Phi(_) | Op::Select, _) => same(),
        (Op::Binary(UDiv | URem), operands) if ranges.of_all(operands).unsigned => same(),
        (Op::Binary(Shl), _) => Some(if shift()? < 32 { Recipe::As(Op::Binary(Shl)) } else { Recipe::Zero }),
        (Op::Binary(LShr), &[left, _]) if shift()? < 32 && ranges.of(left).unsigned => same(),
        (Op::Binary(AShr), &[left, _]) if shift()? < 32 && ranges.of(left).signed => same(),
        (Op::Binary(LShr), &[left, _]) if shift()? >= 32 => {
            let factors = defined_by(left, Mul)?.operands();
            ranges.of_all(&factors).unsigned.then_some(Recipe::HighProduct(factors, shift()? as i64 - 32))
        }
        // `ashr (shl %x, 32), 32` is how the optimiser writes the sign extension of a low word.
        (Op::Binary(AShr), &[left, _]) if shift()? == 32 => {
            let [source, raised_by] = defined_by(left, Shl)?.operands();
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

fn apply(b: &mut Builder, recipes: &FxHashMap<InstId, Recipe>) -> Result<()> {
    // A recipe names values as they were, and may reach past its instruction's own operands.
    let mut replaced = SecondaryMap::<InstId, Option<Value>>::new();
    let mut phis = Vec::new();
    b.rewrite(|b, id| {
        let Some(recipe) = recipes.get(&id) else { return Ok(Rewrite::Keep) };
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
            Recipe::Zero => b.u32(0),
        };
        replaced[id] = Some(value);
        Ok(Rewrite::Replace(value))
    })?;
    b.convert_incoming(&phis, truncated);
    b.body.remove_dead_code();
    Ok(())
}
