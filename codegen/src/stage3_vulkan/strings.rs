//! Finds every constant string that a pointer may be at, by a backward walk from it.
//!
//! The host does the printing, so it must be told each string beforehand. For `printf("%s", names[i])` the walk goes
//! through the load to the table's initialiser, and each name there is a candidate.

use rustc_hash::FxHashSet;
use spv_infer_core::ir::*;
use spv_infer_core::solve::gcd;
use spv_infer_core::solve::regions::Congruence;

use crate::support::addresses::unviewed;
use crate::support::constants::string_at;

/// Each candidate costs a comparison at run time.
const MOST_CANDIDATES: usize = 256;
const MOST_STEPS: usize = 4096;

pub struct Candidate {
    global: GlobalId,
    offset: i64,
    pub text: String,
}

impl Candidate {
    pub fn is_at(&self, b: &mut Builder, pointer: Value) -> Value {
        let (pointer, start) = (unviewed(b, pointer), b.address_of(self.global));
        let start = b.cast(CastOp::Space, start, b.ty(pointer));
        let address = b.offset(start, self.offset, &[]);
        b.icmp(IntPredicate::Eq, pointer, address)
    }
}

/// `None` unless they are all known, and there is at least one.
pub fn candidates(b: &Builder, pointer: Value) -> Option<Vec<Candidate>> {
    let mut found = Vec::new();
    for (global, offset) in addresses(b, pointer, &mut { MOST_STEPS })? {
        found.push(Candidate { global, offset, text: string_at(b, global, offset)? });
    }
    (!found.is_empty()).then_some(found)
}

/// The offsets in globals that a pointer may have.
fn addresses(b: &Builder, pointer: Value, steps: &mut usize) -> Option<Vec<(GlobalId, i64)>> {
    let mut found = Vec::new();
    // Each is a pointer, and what is added to it on the way to the one that was asked about.
    let (mut pending, mut seen) = (vec![(pointer, Congruence::exactly(0))], FxHashSet::default());
    while let Some((value, shift)) = pending.pop() {
        *steps = steps.checked_sub(1)?;
        if !seen.insert((value, shift)) {
            continue;
        }
        let Some(inst) = b.body.definition(value) else {
            let (Base::Global(global), start) = b.constant_address(value)? else { continue };
            let Congruence { constant, stride } = shift.plus(Congruence::exactly(start));
            let end = if stride == 0 { constant.saturating_add(1) } else { b.types.size(b.globals[global].ty) as i64 };
            let offsets = (constant..end).step_by(stride.max(1) as usize).take(MOST_CANDIDATES + 1);
            found.extend(offsets.map(|offset| (global, offset)));
            continue;
        };
        match &inst.op {
            Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) => pending.push((inst.pointer(), shift)),
            Op::Phi(_) => pending.extend(inst.args.iter().map(|&arg| (arg, shift))),
            Op::Select => pending.extend(inst.args[1..].iter().map(|&arg| (arg, shift))),
            Op::Offset(offset) => {
                let stride = offset.strides.iter().fold(0, |all, stride| gcd(all, stride.unsigned_abs()));
                pending.push((inst.pointer(), shift.plus(Congruence::new(offset.constant, stride))));
            }
            Op::Load { .. } => {
                for (table, offset) in addresses(b, inst.pointer(), steps)? {
                    pending.push((pointer_in(b, table, offset)?, shift));
                }
            }
            _ => return None,
        }
    }
    found.sort_unstable();
    found.dedup();
    (found.len() <= MOST_CANDIDATES).then_some(found)
}

/// The pointer that a constant table holds at an offset.
fn pointer_in(module: &Module, table: GlobalId, offset: i64) -> Option<Value> {
    let Global { is_constant: true, initializer: Some(mut value), mut ty, .. } = module.globals[table] else {
        return None;
    };
    let mut offset = u64::try_from(offset).ok()?;
    while let Some(Const::Composite(parts)) = module.as_const(value) {
        let (member, &part) = module.types.members(ty).zip(parts).take_while(|(it, _)| it.offset <= offset).last()?;
        (value, ty, offset) = (part, member.ty, offset - member.offset);
    }
    (offset == 0 && module.types.is_pointer(ty)).then_some(value)
}
