//! Does without compare-and-exchange, on a device where that may fail and not say so.
//!
//! An atomic that the device lacks is otherwise a loop around one. If nothing reads the place until all have added to
//! it, plain exchanges serve: an invocation takes a value out, and puts it back together with its own. Whatever it then
//! displaces, it must put back in turn.

use rustc_hash::FxHashMap;
use spv_infer_ir::AtomicOp::*;
use spv_infer_ir::IntPredicate::Ne;
use spv_infer_ir::edit::atomics::{AtomicPlace, apply};
use spv_infer_ir::*;

use super::accesses::{MemoryUse, MemoryUses};

enum Substitute {
    /// No other invocation reaches the place.
    Plain,
    Exchanges,
}

pub fn lower(module: &mut Module, accesses: &MemoryUses) -> Result<()> {
    let mut forms = FxHashMap::default();
    for (&(function, id), access) in accesses {
        let body = module.body(function);
        if !needs_compare(module, body, &body[id]) {
            continue;
        }
        if access.is_own {
            forms.insert((function, id), Substitute::Plain);
        } else if !access.places.is_empty() && only_accumulates(module, accesses, &body[id], access) {
            forms.insert((function, id), Substitute::Exchanges);
        }
    }
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Atomic(..)),
        |b, id| {
            let Inst { op: Op::Atomic(op, _, scope), ty, args, .. } = b.body[id].clone() else {
                unreachable!("it is wanted")
            };
            Ok(match forms.get(&(b.function, id)) {
                None => Rewrite::Keep,
                Some(Substitute::Plain) => {
                    let stored = b.ty(args[1]);
                    let align = b.types.size(stored) as u32;
                    let old = b.load(stored, args[0], align);
                    let new = apply(b, op, old, &args[1..]);
                    b.store(args[0], new, align);
                    if ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(old) }
                }
                Some(Substitute::Exchanges) => {
                    Word { place: AtomicPlace::relaxed(args[0], scope), ty }.accumulate(b, op, args[1]);
                    Rewrite::Remove
                }
            })
        },
    )
}

/// An atomic of over 32 bits is refused elsewhere.
fn needs_compare(module: &Module, body: &Body, inst: &Inst) -> bool {
    let (Op::Atomic(op, ..), Some(&value)) = (&inst.op, inst.args.get(1)) else { return false };
    match module.types.size(module.type_of(body, value)) {
        ..4 => true,
        4 => !matches!(op, Store | Exchange | Add | Sub | And | Or | Xor | UMax | UMin),
        _ => false,
    }
}

/// The commutative operation that an atomic applies to a whole word, if any.
fn accumulation(inst: &Inst) -> Option<AtomicOp> {
    match (&inst.op, inst.ty) {
        (Op::Atomic(FAdd | FSub, ..), TypeId::F32) => Some(FAdd),
        (&Op::Atomic(op @ (FMax | FMin | FMaximum | FMinimum | SMax | SMin), ..), TypeId::F32 | TypeId::I32) => {
            Some(op)
        }
        _ => None,
    }
}

/// Whether all that may race with this access do the same, and none of them looks at the word.
fn only_accumulates(module: &Module, accesses: &MemoryUses, inst: &Inst, access: &MemoryUse) -> bool {
    let races = |other: &MemoryUse| other.may_race && access.places.iter().any(|place| other.reaches(place));
    let mut rivals = accesses.iter().filter(|(_, other)| races(other));
    accumulation(inst).is_some()
        && rivals
            .all(|(site, other)| !other.observes && accumulation(&module.body(site.0)[site.1]) == accumulation(inst))
}

#[derive(Clone, Copy)]
struct Word {
    place: AtomicPlace,
    ty: TypeId,
}

impl Word {
    fn atomic(self, b: &mut Builder, op: AtomicOp, value: Option<Value>) -> Value {
        let bits = value.map(|value| b.bitcast(value, TypeId::I32));
        let old = self.place.emit(b, op, TypeId::I32, bits.as_slice());
        b.bitcast(old, self.ty)
    }

    fn accumulate(self, b: &mut Builder, op: AtomicOp, value: Value) {
        match op {
            FAdd => self.add(b, value),
            FSub => {
                let negated = b.emit(Op::FNeg, self.ty, &[value]);
                self.add(b, negated);
            }
            _ => self.extend(b, op, value),
        }
    }

    /// The word holds -0 while its value is out, since that adds nothing to any number.
    fn add(self, b: &mut Builder, value: Value) {
        let nothing = b.float(self.ty, -0.0);
        b.do_while(&[value], |b, held| {
            let taken = self.atomic(b, Exchange, Some(nothing));
            let sum = b.binary(BinOp::FAdd, taken, held[0]);
            let displaced = self.atomic(b, Exchange, Some(sum));
            (differ(b, displaced, nothing), vec![displaced])
        });
    }

    /// A minimum or a maximum. Each round holds a more extreme value than the last, so the loop ends.
    fn extend(self, b: &mut Builder, op: AtomicOp, value: Value) {
        let seen = self.atomic(b, Load, None);
        let extreme = apply(b, op, seen, &[value]);
        let would_change = differ(b, extreme, seen);
        b.if_then(would_change, |b| {
            b.do_while(&[extreme], |b, held| {
                let displaced = self.atomic(b, Exchange, Some(held[0]));
                let extreme = apply(b, op, displaced, held);
                (differ(b, extreme, held[0]), vec![extreme])
            });
        });
    }
}

fn differ(b: &mut Builder, one: Value, other: Value) -> Value {
    let [one, other] = [one, other].map(|value| b.bitcast(value, TypeId::I32));
    b.icmp(Ne, one, other)
}
