//! Moves the accesses that take much code into functions, which all accesses of one kind share.
//!
//! An access is long if it chooses among several objects, or joins a number from bytes that may lie anywhere in their
//! words. A decompressor has hundreds, and they differ only in their offsets:
//!
//! ```text
//! %x = load i64, ptr %p, align 1       =>       %x = call @load(%tag, %offset)
//! ```
//!
//! Drivers inline these, so the code that runs is the same.

use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::gcd;
use spv_infer_core::solve::regions::{Form, ObjectId};
use spv_infer_core::solve::storage::{Bounds, ByteOffset, Plan, Planner};

use super::accesses::{access_flags, accessed_type};
use super::bodies::Lowerer;
use super::dispatch::{Arm, Candidate};
use super::indices::divide_unsigned;

/// An access that `weight` puts below this is hardly longer than a call with its arguments.
const LEAST_WEIGHT: usize = 6;

/// What a function knows of the offset in one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    MultipleOf(u64),
    /// The object's type needs this, as a struct does.
    Exactly(i64),
}

/// All that the code of an access depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kind {
    is_store: bool,
    ty: TypeId,
    flags: Flags,
    arms: Vec<(ObjectId, Position)>,
}

pub type Outlined = FxHashMap<Kind, FuncId>;

/// A rough measure of the code for one arm. A piece inside a word takes shifts and masks.
fn weight(plan: &Plan, has_other_arms: bool) -> usize {
    let mut total = usize::from(has_other_arms);
    plan.pieces(&mut |piece| total += if let Plan::Inside { .. } = piece { 2 } else { has_other_arms.into() });
    total
}

fn plan_at(types: &Types, candidate: &Candidate, position: Position, ty: TypeId) -> Option<Plan> {
    let mut offset = ByteOffset::constant(if let Position::Exactly(constant) = position { constant } else { 0 });
    if let Position::MultipleOf(unit) = position {
        offset.add_term(unit as i64, Bounds::Unknown);
    }
    Planner { types, storage: candidate.ty, is_relative: false }.plan(&offset, ty)
}

impl Lowerer<'_> {
    /// A call that does the load or the store `inst`, if that is worth a function and can have one.
    pub fn outlined_access(
        &mut self,
        b: &mut Builder,
        inst: &Inst,
        form: &Form,
        candidates: &[Candidate],
        plans: &[&Plan],
    ) -> Result<Option<Value>> {
        let has_tag = candidates.len() > 1;
        if matches!(inst.op, Op::Atomic(..))
            || plans.iter().map(|plan| weight(plan, has_tag)).sum::<usize>() < LEAST_WEIGHT
        {
            return Ok(None);
        }
        let positions =
            candidates.iter().zip(plans).map(|(it, plan)| Some((it.object, self.position(b, inst, form, it, plan)?)));
        let Some(arms) = positions.collect() else { return Ok(None) };
        let stored = inst.stored_value();
        let kind = Kind { is_store: stored.is_some(), ty: accessed_type(b, inst), flags: access_flags(inst), arms };
        let function = match self.outlined.get(&kind) {
            Some(&known) => known,
            None => self.outline(b.module, &kind, form, candidates)?,
        };
        self.outlined.insert(kind, function);
        let tag = has_tag.then(|| self.tag(b, form));
        let args: Args = [self.offset_from(b, form, 0, 1)].into_iter().chain(tag).chain(stored).collect();
        Ok(Some(b.call(function, &args)))
    }

    /// The least that a function must know to reach an object as well as `plan` does. `None` if it cannot.
    fn position(&self, b: &Builder, inst: &Inst, form: &Form, candidate: &Candidate, plan: &Plan) -> Option<Position> {
        let is_named_everywhere = self.context.objects.variables[candidate.object].global.is_some();
        if !is_named_everywhere || candidate.is_typed() || self.context.solution.is_binding_array[candidate.object] {
            return None;
        }
        let (ty, offsets) = (accessed_type(b, inst), candidate.start.plus(form.shift()));
        let known = gcd(gcd(offsets.stride, offsets.constant.unsigned_abs()), 16);
        let align = known.max(self.context.solution.trusted_align(inst.access_align(&b.types, ty)).into());
        let units = [1, 2, 4, 8, 16].into_iter().filter(|&unit| unit <= align).map(Position::MultipleOf);
        let mut positions = units.chain(offsets.is_exact().then_some(Position::Exactly(offsets.constant)));
        positions.find(|&position| {
            plan_at(&b.types, candidate, position, ty).is_some_and(|general| has_same_pieces(&general, plan))
        })
    }

    fn outline(&mut self, module: &mut Module, kind: &Kind, form: &Form, candidates: &[Candidate]) -> Result<FuncId> {
        let has_tag = candidates.len() > 1;
        let params = [Some(TypeId::I32), has_tag.then_some(TypeId::I32), kind.is_store.then_some(kind.ty)];
        let params: Vec<TypeId> = params.into_iter().flatten().collect();
        let (verb, result) = if kind.is_store { ("store", TypeId::VOID) } else { ("load", kind.ty) };
        let function =
            module.functions.push(Function::new(&format!("{verb}.{}", self.outlined.len()), &params, result));
        let b = &mut Builder::new(module, function);
        let (params, bytes) = (b.params(), b.types.store_size(kind.ty));
        let access = |this: &mut Self, b: &mut Builder, arm| {
            let Arm::Object(index) = arm else { unreachable!("the choice has no device address") };
            let (candidate, (_, position)) = (&candidates[index], kind.arms[index]);
            let plan = plan_at(&b.types, candidate, position, kind.ty).expect("the position was chosen for its plan");
            let mut terms = Args::new();
            if let Position::MultipleOf(unit) = position {
                terms.push(divide_unsigned(b, params[0], unit));
            }
            let mut start = this.chain_start(b, form, candidate);
            // Other callers' offsets may not have this one's promise.
            start.flags = Flags::NONE;
            Ok(b.with_flags(kind.flags, |b| match params.last() {
                Some(&value) if kind.is_store => {
                    start.store(b, &plan, &terms, value, bytes);
                    value
                }
                _ => start.load(b, &plan, &terms, kind.ty, bytes),
            }))
        };
        let value = match has_tag {
            true => self.switch_on_tag(b, params[1], candidates, candidates.len(), result, access)?,
            false => access(self, b, Arm::Object(0))?,
        };
        b.ret((!kind.is_store).then_some(value));
        Ok(function)
    }
}

/// Whether two plans differ only in their indices, so that whatever the solver found true of one holds for the other.
fn has_same_pieces(left: &Plan, right: &Plan) -> bool {
    let all = |left: &[Plan], right: &[Plan]| left.iter().zip(right).all(|(left, right)| has_same_pieces(left, right));
    match (left, right) {
        (Plan::Whole { held: left, .. }, Plan::Whole { held: right, .. })
        | (Plan::Inside { word: left, .. }, Plan::Inside { word: right, .. }) => left == right,
        (Plan::Members(left), Plan::Members(right)) => all(left, right),
        (Plan::Halves(left), Plan::Halves(right)) => all(&left[..], &right[..]),
        _ => false,
    }
}
