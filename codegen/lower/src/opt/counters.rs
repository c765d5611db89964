//! Has a loop count elements again, where LLVM has turned an iterator into a count of bytes.
//!
//! ```text
//! %i = phi [0, %entry], [%i + 12, %loop]             %j = phi [0, %entry], [%j + 1, %loop]
//! %p + %i bytes                                =>    %p + %j × 12 bytes
//! ```
//!
//! The solver then sees which member of which element is meant, and the access needs no division.

use rustc_hash::FxHashMap;
use spv_infer_core::gcd;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Legal};

/// A 64-bit counter with a smaller step and start never wraps.
const LARGEST_STEP: u64 = 1 << 12;

pub fn count_elements(module: &mut Legal, _: &mut Context) -> Result<()> {
    // The size of a `local` argument's elements is part of the ABI, and follows from the strides.
    if module.live_globals().any(|(_, global)| matches!(module.types[global.ty], Type::SpecArray(..))) {
        return Ok(());
    }
    for function in module.definitions() {
        let body = module.body(function);
        let mut counters: Vec<ByteCounter> =
            body.code().filter_map(|(_, inst)| ByteCounter::indexing(module, body, inst)).collect();
        counters.sort_by_key(|counter| counter.phi);
        counters.dedup_by_key(|counter| counter.phi);
        if !counters.is_empty() {
            rescale(&mut Builder::new(module, function), &counters)?;
        }
    }
    Ok(())
}

struct ByteCounter {
    phi: InstId,
    next: InstId,
    /// It divides the start and the step.
    unit: i64,
}

impl ByteCounter {
    fn indexing(module: &Module, body: &Body, inst: &Inst) -> Option<Self> {
        let (Op::Offset(offset), &[_, index]) = (&inst.op, &inst.args[..]) else { return None };
        let phi = index.as_inst().filter(|&it| offset.strides[0] == 1 && body[it].ty == TypeId::I64)?;
        let Induction { start, next, step, .. } = Induction::of(module, body, phi)?;
        let [start, step] = [module.as_signed(start)?, step].map(i64::unsigned_abs);
        let unit = gcd(start, step);
        (unit > 1 && start.max(step) <= LARGEST_STEP).then_some(Self { phi, next: next.as_inst()?, unit: unit as i64 })
    }
}

/// The phi and the addition keep their ids, and all their other users get a product.
fn rescale(b: &mut Builder, counters: &[ByteCounter]) -> Result<()> {
    let mut units = FxHashMap::default();
    for &ByteCounter { phi, next, unit } in counters {
        for id in [phi, next] {
            units.insert(id, unit);
            divide_constants(b, id, unit);
        }
    }
    let unit_of = |value: Value| units.get(&value.as_inst()?).copied();
    let mut phis = Vec::new();
    b.rewrite(|b, id| {
        let inst = b.body[id].clone();
        match (&inst.op, &inst.args[..]) {
            _ if units.contains_key(&id) => {}
            (Op::ICmp(_), &[counter, bound])
                if let Some(unit) = unit_of(counter)
                    && b.as_signed(bound).is_some_and(|bound| bound >= 0 && bound % unit == 0) =>
            {
                divide_constants(b, id, unit);
            }
            (Op::Phi(_), _) => phis.push(id),
            _ => b.body[id].args = inst.args.iter().map(|&arg| in_bytes(b, arg, unit_of(arg))).collect(),
        }
        Ok(Rewrite::Keep)
    })?;
    for phi in phis {
        let Inst { op: Op::Phi(sources), args, .. } = b.body[phi].clone() else { unreachable!("it is a phi") };
        for (position, (from, value)) in sources.into_iter().zip(args).enumerate() {
            b.body[phi].args[position] = b.before_terminator(from, |b| in_bytes(b, value, unit_of(value)));
        }
    }
    Ok(())
}

fn divide_constants(b: &mut Builder, id: InstId, unit: i64) {
    let divided = |b: &mut Builder, arg| b.as_signed(arg).map_or(arg, |number| b.int(TypeId::I64, number / unit));
    b.body[id].args = b.body[id].args.clone().into_iter().map(|arg| divided(b, arg)).collect();
    // A count that goes down wraps as an unsigned number.
    b.body[id].flags = Flags::NONE;
}

fn in_bytes(b: &mut Builder, value: Value, unit: Option<i64>) -> Value {
    unit.map_or(value, |unit| b.with_flags(Flags::NO_SIGNED_WRAP, |b| b.binary_imm(BinOp::Mul, value, unit)))
}
