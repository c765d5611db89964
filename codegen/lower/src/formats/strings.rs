//! Finds every constant string that a pointer may be at, by a backward walk from it.
//!
//! Both APIs print only strings that are known beforehand. For `printf("%s", names[i])` the walk goes
//! through the load to the table's initialiser, and each name there is a candidate. A pointer that the walk cannot follow,
//! such as a helper's parameter, has the strings of its region.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::regions::{Congruence, Object, Regions};
use spv_infer_core::{Site, gcd};
use spv_infer_ir::edit::addresses::unviewed;
use spv_infer_ir::evaluate::string_at;
use spv_infer_ir::*;
use spv_infer_targets::native::opencl_opcode;

/// Each candidate costs a comparison at run time.
const MOST_CANDIDATES: usize = 256;
const MOST_STEPS: usize = 4096;

pub struct KnownString {
    pub global: GlobalId,
    pub offset: i64,
    pub text: String,
}

impl KnownString {
    pub fn is_at(&self, b: &mut Builder, pointer: Value) -> Value {
        let pointer = unviewed(b, pointer);
        let start = b.address_of(self.global);
        let start = b.cast(CastOp::Space, start, b.ty(pointer));
        let address = b.offset(start, self.offset, &[]);
        b.icmp(IntPredicate::Eq, pointer, address)
    }
}

/// What `value_of` gives for whichever of `strings` the pointer is at. The first needs no test.
pub fn choose_by_address(
    b: &mut Builder,
    pointer: Value,
    strings: &[KnownString],
    mut value_of: impl FnMut(&mut Builder, &KnownString) -> Value,
) -> Value {
    let first = value_of(b, &strings[0]);
    strings[1..].iter().fold(first, |earlier, string| {
        let is_here = string.is_at(b, pointer);
        let value = value_of(b, string);
        b.select(is_here, value, earlier)
    })
}

/// For each `printf`, the strings of each argument, if they are all known and there is at least one.
pub type PrintfStrings = FxHashMap<Site, Vec<Option<Vec<KnownString>>>>;

pub fn find(module: &Module) -> Result<PrintfStrings> {
    let mut found = PrintfStrings::default();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code().filter(|(_, inst)| opencl_opcode(inst) == Some(spirv::OpenclStd100Op::printf)) {
            let mut of_args = Vec::new();
            for &arg in &inst.args {
                let mut places = addresses(module, body, arg, &mut { MOST_STEPS });
                if places.is_none() && module.types.is_pointer(module.type_of(body, arg)) {
                    places = addresses_in_region(module, &*Regions::of(module)?, function, arg);
                }
                of_args.push(places.and_then(|places| candidates(module, places)));
            }
            found.insert((function, id), of_args);
        }
    }
    Ok(found)
}

fn candidates(module: &Module, places: Vec<(GlobalId, i64)>) -> Option<Vec<KnownString>> {
    let read = |(global, offset)| Some(KnownString { global, offset, text: string_at(module, global, offset)? });
    places.into_iter().map(read).collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
}

fn addresses_in_region(
    module: &Module,
    regions: &Regions,
    function: FuncId,
    pointer: Value,
) -> Option<Vec<(GlobalId, i64)>> {
    let form = regions.of_value(module, function, pointer)?;
    let region = Some(regions.region(&form)).filter(|region| !region.may_be_from_integer())?;
    let mut found = Vec::new();
    for &(object, start) in &region.targets {
        let Object::Global(global) = regions.objects[object] else { return None };
        found.extend(places_in(module, global, start.plus(form.shift())));
    }
    (found.len() <= MOST_CANDIDATES).then_some(found)
}

/// It stops once there are too many.
fn places_in(module: &Module, global: GlobalId, offsets: Congruence) -> impl Iterator<Item = (GlobalId, i64)> {
    let Congruence { constant, stride } = offsets;
    let end =
        if stride == 0 { constant.saturating_add(1) } else { module.types.size(module.globals[global].ty) as i64 };
    (constant..end).step_by(stride.max(1) as usize).take(MOST_CANDIDATES + 1).map(move |offset| (global, offset))
}

/// The offsets in globals that a pointer may have.
fn addresses(module: &Module, body: &Body, pointer: Value, steps: &mut usize) -> Option<Vec<(GlobalId, i64)>> {
    let mut found = Vec::new();
    // Each is a pointer, and what is added to it on the way to the one that was asked about.
    let mut pending = vec![(pointer, Congruence::exactly(0))];
    let mut seen = FxHashSet::default();
    while let Some((value, shift)) = pending.pop() {
        *steps = steps.checked_sub(1)?;
        if !seen.insert((value, shift)) {
            continue;
        }
        let Some(inst) = body.definition(value) else {
            let (Base::Global(global), start) = module.constant_address(value)? else { continue };
            found.extend(places_in(module, global, shift.plus(Congruence::exactly(start))));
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
                for (table, offset) in addresses(module, body, inst.pointer(), steps)? {
                    pending.push((pointer_in(module, table, offset)?, shift));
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
        value = part;
        ty = member.ty;
        offset -= member.offset;
    }
    (offset == 0 && module.types.is_pointer(ty)).then_some(value)
}

/// The letter of each conversion that takes an argument.
pub fn conversions(format: &str) -> impl Iterator<Item = char> {
    let mut rest = format.chars();
    let next = move || rest.find(|&c| c == '%').and_then(|_| rest.find(|&c| "%diouxXfFeEgGaAcsp".contains(c)));
    std::iter::from_fn(next).filter(|&letter| letter != '%')
}
