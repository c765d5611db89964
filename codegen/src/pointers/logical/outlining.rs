//! Moves the accesses that take much code into functions, which all accesses of one kind share.
//!
//! An access is long if it chooses among several objects, or joins a number from bytes that may lie anywhere in their
//! words. A decompressor has hundreds, and they differ only in their offsets:
//!
//! ```text
//! %x = load i64, ptr %p, align 1       =>       %x = call @load(%offset, %tag)
//! ```
//!
//! Drivers inline these, so this shortens only the module, and the time to compile it here.

use spv_infer_core::gcd;
use spv_infer_core::regions::Form;
use spv_infer_core::storage::{Bounds, ByteOffset, Encoding, MemoryKind, Plan, Planner};
use spv_infer_ir::*;

use super::accesses::access_flags;
use super::dispatch::CandidateObject;
use super::indices::{RootOffset, divide_unsigned};
use super::state::{AccessKey, KnownOffset, Lowerer, OutlinedAccess, PointerPassing, RootValue, encoded_type};

/// An access that `weight` puts below this is hardly longer than a call with its arguments.
const LEAST_WEIGHT: usize = 6;

/// The access that one function makes, in terms of its parameters.
struct SharedAccess<'a> {
    kind: &'a AccessKey,
    /// These are its first caller's.
    form: &'a Form,
    candidates: &'a [CandidateObject],
    offset: Value,
    site: Option<Value>,
    stored: Option<Value>,
}

/// A rough measure of the code for one arm. A piece inside a word takes shifts and masks.
fn weight(plan: &Plan, has_other_arms: bool) -> usize {
    let mut total = usize::from(has_other_arms);
    plan.pieces(&mut |piece| total += if let Plan::Inside { .. } = piece { 2 } else { has_other_arms.into() });
    total
}

fn plan_at(types: &Types, candidate: &CandidateObject, position: KnownOffset, ty: TypeId) -> Option<Plan> {
    let mut offset = ByteOffset::constant(if let KnownOffset::Exactly(constant) = position { constant } else { 0 });
    if let KnownOffset::MultipleOf(unit) = position {
        offset.add_term(unit as i64, Bounds::Unknown);
    }
    Planner { types, storage: candidate.ty, is_relative: false }.plan(&offset, ty)
}

impl Lowerer<'_> {
    /// The function that does the load or the store `inst`, if that is worth one and it can have one.
    pub fn outlined_access(
        &mut self,
        b: &mut Builder,
        inst: &Inst,
        form: &Form,
        candidates: &[CandidateObject],
        plans: &[&Plan],
        is_checked: bool,
    ) -> Result<Option<OutlinedAccess>> {
        let has_tag = candidates.len() > 1 || is_checked;
        if matches!(inst.op, Op::Atomic(..))
            || plans.iter().map(|plan| weight(plan, has_tag)).sum::<usize>() < LEAST_WEIGHT
        {
            return Ok(None);
        }
        let positions = candidates
            .iter()
            .zip(plans)
            .map(|(it, plan)| Some((it.object, it.alias, self.position(b, inst, form, it, plan)?)));
        let Some(arms) = positions.collect() else { return Ok(None) };
        let passing = match self.root_value(b, form) {
            _ if !has_tag => PointerPassing::Offset,
            RootValue::Encoded(Encoding::Packed, _) if !self.region(form).offset().is_exact() => {
                PointerPassing::OffsetAndRoot
            }
            _ => PointerPassing::OffsetAndTag,
        };
        let kind = AccessKey {
            passing,
            is_store: inst.stored_value().is_some(),
            is_checked,
            ty: accessed_type(b, &b.body, inst),
            flags: access_flags(inst),
            arms,
        };
        let function = match self.shared.outlined.get(&kind) {
            Some(&known) => known,
            None => self.outline(b.module, &kind, form, candidates)?,
        };
        self.shared.outlined.insert(kind, function);
        Ok(Some(OutlinedAccess { function, passing, is_checked }))
    }

    /// `inst` is a copy of `id` with its values packed.
    pub fn call_outlined(
        &mut self,
        b: &mut Builder,
        id: InstId,
        inst: &Inst,
        form: &Form,
        callee: OutlinedAccess,
    ) -> Value {
        let site = callee.is_checked.then(|| self.stray_site(b, id));
        let (offset, object) = match (callee.passing, self.root_value(b, form)) {
            (PointerPassing::OffsetAndRoot, RootValue::Encoded(Encoding::Packed, root)) => {
                let at_root = RootOffset { constant: 0, stride: 0, count: b.u32(0) };
                (self.scaled_offset(b, form, at_root, 1), Some(root))
            }
            // It has the shape of an access whose root is packed.
            (PointerPassing::OffsetAndRoot, _) => (b.u32(0), Some(self.pack(b, form))),
            (PointerPassing::OffsetAndTag, _) => (self.offset_from(b, form, 0, 1), Some(self.tag(b, form))),
            (PointerPassing::Offset, _) => (self.offset_from(b, form, 0, 1), None),
        };
        let args: Args = [offset].into_iter().chain(object).chain(site).chain(inst.stored_value()).collect();
        b.call(callee.function, &args)
    }

    /// The least that a function must know to reach an object as well as `plan` does. `None` if it cannot.
    fn position(
        &self,
        b: &Builder,
        inst: &Inst,
        form: &Form,
        candidate: &CandidateObject,
        plan: &Plan,
    ) -> Option<KnownOffset> {
        let is_named_everywhere = self.context.objects.variables[candidate.object].global.is_some();
        if !is_named_everywhere || candidate.is_typed() || self.context.solution.is_binding_array[candidate.object] {
            return None;
        }
        let ty = accessed_type(b, &b.body, inst);
        let offsets = candidate.start.plus(form.shift());
        let known = gcd(gcd(offsets.stride, offsets.constant.unsigned_abs()), 16);
        let align = known.max(self.context.solution.trusted_align(inst.access_align(&b.types, ty)).into());
        let units = [1, 2, 4, 8, 16].into_iter().filter(|&unit| unit <= align).map(KnownOffset::MultipleOf);
        let mut positions = units.chain(offsets.is_exact().then_some(KnownOffset::Exactly(offsets.constant)));
        positions.find(|&position| {
            plan_at(&b.types, candidate, position, ty).is_some_and(|general| has_same_pieces(&general, plan))
        })
    }

    fn outline(
        &mut self,
        module: &mut Module,
        kind: &AccessKey,
        form: &Form,
        candidates: &[CandidateObject],
    ) -> Result<FuncId> {
        let object = match kind.passing {
            PointerPassing::Offset => None,
            PointerPassing::OffsetAndTag => Some(TypeId::I32),
            PointerPassing::OffsetAndRoot => encoded_type(&mut module.types, Encoding::Packed),
        };
        let params =
            [Some(TypeId::I32), object, kind.is_checked.then_some(TypeId::I32), kind.is_store.then_some(kind.ty)];
        let params: Vec<TypeId> = params.into_iter().flatten().collect();
        let (verb, result) = if kind.is_store { ("store", TypeId::VOID) } else { ("load", kind.ty) };
        let function =
            module.functions.push(Function::new(&format!("{verb}.{}", self.shared.outlined.len()), &params, result));
        let b = &mut Builder::new(module, function);
        let params = b.params();
        let stored = params.last().copied().filter(|_| kind.is_store);
        let site = kind.is_checked.then(|| params[2]);
        let access = SharedAccess { kind, form, candidates, offset: params[0], site, stored };
        let value = match kind.passing {
            PointerPassing::Offset => self.access_arm(b, &access, 0, access.offset),
            PointerPassing::OffsetAndTag => self.choose_arm(b, &access, params[1])?,
            PointerPassing::OffsetAndRoot => {
                let format = self.context.objects.tags.format;
                let tag = format.tag(b, params[1]);
                let start = format.offset(b, params[1]);
                let offset = b.binary(BinOp::Add, start, access.offset);
                self.choose_arm(b, &SharedAccess { offset, ..access }, tag)?
            }
        };
        b.ret((!kind.is_store).then_some(value));
        Ok(function)
    }

    /// A number is loaded from all the private objects at once, and then selected. Drivers take far longer to compile
    /// a branch than a load, and no other invocation can race with these loads.
    fn choose_arm(&mut self, b: &mut Builder, access: &SharedAccess, tag: Value) -> Result<Value> {
        let SharedAccess { kind, candidates, offset, site, .. } = *access;
        let may_load_anyway = |&arm: &usize| {
            let CandidateObject { memory, ty, .. } = candidates[arm];
            let is_number = b.types.is_int(kind.ty) || b.types.is_float(kind.ty) || b.types.is_vector(kind.ty);
            let is_plain_load = !kind.is_store && !kind.flags.has(Flags::VOLATILE) && is_number;
            is_plain_load && memory == MemoryKind::Private && b.types.size(ty) >= b.types.size(kind.ty)
        };
        let (selected, branched): (Vec<usize>, Vec<usize>) = (0..candidates.len()).partition(may_load_anyway);
        let build = |this: &mut Self, b: &mut Builder, position| {
            if let Some(&arm) = branched.get(position) {
                return this.access_arm(b, access, arm, offset);
            }
            match (&selected[..], site) {
                (&[], Some(site)) => return this.note_stray(b, site, kind.ty),
                (&[only], None) => return this.access_arm(b, access, only, offset),
                _ => {}
            }
            let mut chosen = None;
            let mut is_known = b.bool(false);
            for &arm in &selected {
                let own_tag = this.context.objects.tags.of(candidates[arm].object);
                let is_meant = b.icmp_imm(IntPredicate::Eq, tag, own_tag.into());
                let offset = b.select_or_zero(is_meant, offset);
                let value = this.access_arm(b, access, arm, offset);
                let condition_type = b.int_lanes(kind.ty, 1);
                let condition = b.splat(is_meant, condition_type);
                chosen = Some(chosen.map_or(value, |other| b.select(condition, value, other)));
                is_known = b.binary(BinOp::Or, is_known, is_meant);
            }
            if let Some(site) = site {
                this.note_stray_unless(b, is_known, site);
            }
            chosen.expect("this arm is built only if some objects are selected")
        };
        let arms = branched.len() + usize::from(!selected.is_empty() || site.is_some());
        if arms == 1 {
            return Ok(build(self, b, 0));
        }
        let tested: Vec<CandidateObject> = branched.iter().map(|&arm| candidates[arm]).collect();
        let result = if kind.is_store { TypeId::VOID } else { kind.ty };
        self.switch_on_tag(b, tag, &tested, arms, result, |this, b, position| Ok(build(this, b, position)))
    }

    fn access_arm(&mut self, b: &mut Builder, access: &SharedAccess, arm: usize, offset: Value) -> Value {
        let AccessKey { ty, flags, arms, .. } = access.kind;
        let candidate = &access.candidates[arm];
        let position = arms[arm].2;
        let bytes = b.types.store_size(*ty);
        let plan = plan_at(&b.types, candidate, position, *ty).expect("the position was chosen for its plan");
        let mut terms = Args::new();
        if let KnownOffset::MultipleOf(unit) = position {
            terms.push(divide_unsigned(b, offset, unit));
        }
        let mut start = self.chain_start(b, access.form, candidate);
        // Other callers' offsets may not have this one's promise.
        start.flags = Flags::NONE;
        b.with_flags(*flags, |b| match access.stored {
            Some(value) => {
                start.store(b, &plan, &terms, value, bytes);
                value
            }
            None => start.load(b, &plan, &terms, *ty, bytes),
        })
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
