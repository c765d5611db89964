//! An interpreter of the IR. It works on copies of the variables, so a run that gets stuck leaves no trace.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use super::memory::{
    Address, Allocation, Contents, Datum, Evaluated, Stuck, TOO_WIDE, scalar_constant, stuck, truncated,
};
use super::numbers::{sign_extended, to_float};
use super::{intrinsics, numbers};
use crate::{symbol, *};

/// The interpreter recurses as the program does.
const MOST_FRAMES: usize = 256;

/// What the module alone does not say.
pub trait Environment {
    /// The result of a call, if it is not to come from the function's body or from `intrinsics`.
    fn call(&self, _: &mut Machine, _: &Function, _args: &[(TypeId, Datum)]) -> Option<Evaluated<Datum>> {
        None
    }

    /// An instruction of the target, on one lane if it works lane by lane. `from` is the type of its first operand.
    fn native(&self, _: &Types, native: Native, _from: TypeId, _args: &[&Datum]) -> Evaluated<Datum> {
        stuck(format!("uses {}", native.name))
    }

    /// Whether a variable still has its initial value.
    fn is_known(&self, _: GlobalId) -> bool {
        true
    }

    /// The bits of poison, of `undef` and of fresh memory, if they are not to be what a processor would give.
    fn garbage(&self) -> Option<u128> {
        None
    }
}

pub struct Machine<'a> {
    module: &'a Module,
    environment: &'a dyn Environment,
    steps_left: &'a mut u64,
    /// Each global that has been accessed, and the variables of the calls in progress.
    memory: BTreeMap<Allocation, Contents>,
    variables_made: u64,
    frames: usize,
}

/// One call in progress.
struct Frame<'a> {
    body: &'a Body,
    values: SecondaryMap<InstId, Option<Datum>>,
}

impl<'a> Machine<'a> {
    pub fn new(module: &'a Module, environment: &'a dyn Environment, steps_left: &'a mut u64) -> Self {
        Self { module, environment, steps_left, memory: BTreeMap::new(), variables_made: 0, frames: 0 }
    }

    pub fn types(&self) -> &Types {
        &self.module.types
    }

    /// The mutable globals that were accessed, as they were left.
    pub fn into_variables(self) -> Vec<(GlobalId, Contents)> {
        let variables = self.memory.into_iter().filter_map(|(allocation, contents)| match allocation {
            Allocation::Global(id) if !self.module.globals[id].is_constant => Some((id, contents)),
            _ => None,
        });
        variables.collect()
    }

    /// Every instruction, and every word or member that one handles, is paid for, which bounds both time and memory.
    fn spend(&mut self, steps: u64) -> Evaluated<()> {
        let Some(left) = self.steps_left.checked_sub(steps) else {
            return Err(Stuck::out_of_steps());
        };
        *self.steps_left = left;
        Ok(())
    }

    fn spend_on_bytes(&mut self, size: u64) -> Evaluated<()> {
        self.spend(size.div_ceil(4))
    }

    /// Pays for making a value of this type.
    fn spend_on(&mut self, ty: TypeId) -> Evaluated<()> {
        let types = &self.module.types;
        if types.is_int(ty) && types.lane_bits(ty) > 128 {
            return stuck(TOO_WIDE);
        }
        self.spend(1)?;
        types.members(ty).try_for_each(|member| self.spend_on(member.ty))
    }

    pub fn call(&mut self, function: FuncId, args: Vec<(TypeId, Datum)>) -> Evaluated<Datum> {
        let called = &self.module.functions[function];
        if let Some(outcome) = self.environment.call(self, called, &args) {
            return outcome;
        }
        let Some(body) = &called.body else {
            return intrinsics::call(&self.module.types, &called.name, called.result, &args);
        };
        if !called.params.iter().map(|param| param.ty).eq(args.iter().map(|&(ty, _)| ty)) {
            return stuck(format!("calls {} with other arguments than its own", symbol(&called.name)));
        }
        if self.frames == MOST_FRAMES {
            return stuck(format!("nests calls more than {MOST_FRAMES} deep"));
        }
        self.spend(body.insts.len() as u64 / 8)?;
        self.frames += 1;
        let first_variable = Allocation::Variable(self.variables_made);
        let mut frame = Frame { body, values: SecondaryMap::new() };
        for ((param, &id), (_, mut arg)) in called.params.iter().zip(&body.params).zip(args) {
            if let Some(ty) = param.by_value {
                let size = self.module.types.size(ty);
                let copy = self.new_variable(size)?;
                self.copy(copy, arg.address()?, size)?;
                arg = Datum::Address(copy);
            }
            frame.values[id] = Some(arg);
        }
        let result = self.run_body(&mut frame)?;
        // Variables sort after all other allocations, and this call's after its callers'.
        self.memory.split_off(&first_variable);
        self.frames -= 1;
        Ok(result)
    }

    fn run_body(&mut self, frame: &mut Frame<'a>) -> Evaluated<Datum> {
        let body = frame.body;
        let mut block = body.order[0];
        loop {
            let (&terminator, code) = body.blocks[block].insts.split_last().expect("a block has a terminator");
            for &id in code.iter().skip_while(|&&id| matches!(body[id].op, Op::Phi(_))) {
                frame.values[id] = Some(self.execute(frame, &body[id])?);
            }
            let args = self.arguments(frame, &body[terminator])?;
            let next = match (&body[terminator].op, &args[..]) {
                (Op::Return, _) => return Ok(args.into_iter().next().unwrap_or(Datum::Bits(0))),
                (&Op::Jump(target), _) => target,
                (&Op::Branch([if_true, if_false]), [condition]) => {
                    if condition.bits()? == 1 {
                        if_true
                    } else {
                        if_false
                    }
                }
                (Op::Switch(targets), [selector, cases @ ..]) => {
                    let selector = Datum::Bits(selector.bits()?);
                    targets[cases.iter().position(|case| *case == selector).map_or(0, |case| case + 1)]
                }
                _ => return stuck("panics, or has undefined behaviour"),
            };
            self.enter(frame, block, next)?;
            block = next;
        }
    }

    /// A block's phis all take their values at once, since one may be the next value of another.
    fn enter(&mut self, frame: &mut Frame, from: BlockId, to: BlockId) -> Evaluated<()> {
        let body = frame.body;
        let mut taken = Vec::new();
        for id in body.phis(to) {
            let Op::Phi(blocks) = &body[id].op else { unreachable!("it is a phi") };
            self.spend(blocks.len() as u64)?;
            let position = blocks.iter().position(|&block| block == from).expect("a phi lists each predecessor");
            taken.push((id, self.value(frame, body[id].args[position])?));
        }
        for (id, datum) in taken {
            frame.values[id] = Some(datum);
        }
        Ok(())
    }

    fn value(&mut self, frame: &Frame, value: Value) -> Evaluated<Datum> {
        match value.as_inst() {
            Some(id) => Ok(frame.values[id].clone().expect("a value is defined before it is used")),
            None => {
                self.spend_on(self.module.type_of(frame.body, value))?;
                self.constant(value)
            }
        }
    }

    fn constant(&self, value: Value) -> Evaluated<Datum> {
        let id = value.as_const().expect("a constant's parts are constants");
        match &self.module.consts[id] {
            Const::Composite(parts) => {
                Ok(Datum::Composite(parts.iter().map(|&it| self.constant(it)).collect::<Evaluated<_>>()?))
            }
            Const::Zero => Ok(self.filled(self.module.consts.ty(id), 0)),
            Const::Undef => Ok(self.filled(self.module.consts.ty(id), self.environment.garbage().unwrap_or(0))),
            _ => scalar_constant(self.module, value),
        }
    }

    /// A value whose every number has the low bits of `bits`.
    fn filled(&self, ty: TypeId, bits: u128) -> Datum {
        let types = &self.module.types;
        if types.is_aggregate(ty) || types.is_vector(ty) {
            return Datum::Composite(types.members(ty).map(|member| self.filled(member.ty, bits)).collect());
        }
        Datum::Bits(truncated(bits, types.bits(ty).clamp(1, 128)))
    }

    fn arguments(&mut self, frame: &Frame, inst: &Inst) -> Evaluated<Vec<Datum>> {
        self.spend_on(inst.ty)?;
        inst.args.iter().map(|&arg| self.value(frame, arg)).collect()
    }

    fn execute(&mut self, frame: &Frame, inst: &Inst) -> Evaluated<Datum> {
        let module = self.module;
        let types = &self.module.types;
        let args = self.arguments(frame, inst)?;
        let arg_type = |position: usize| module.type_of(frame.body, inst.args[position]);
        let typed_from = |first: usize| (first..args.len()).map(|it| (arg_type(it), args[it].clone())).collect();
        let nothing = Datum::Bits(0);
        match (&inst.op, &args[..]) {
            (&Op::Call(callee), _) => self.call(callee, typed_from(0)),
            (Op::CallIndirect, [callee, ..]) => match callee.address()? {
                Address { allocation: Allocation::Function(id), offset: 0 }
                    if module.functions[id].result == inst.ty =>
                {
                    self.call(id, typed_from(1))
                }
                _ => stuck("calls something that is not a function of that type"),
            },
            (&Op::Alloca { ty, .. }, count) => {
                let count = count.first().map_or(Ok(1), Datum::bits)?;
                Ok(Datum::Address(self.new_variable(types.size(ty).saturating_mul(as_size(count)))?))
            }
            // Nothing else runs meanwhile, so an atomic access is a plain one.
            (Op::Load { .. } | Op::Atomic(AtomicOp::Load, ..), [pointer]) => self.load(pointer.address()?, inst.ty),
            (Op::Store { .. } | Op::Atomic(AtomicOp::Store, ..), [pointer, value]) => {
                self.spend_on(arg_type(1))?;
                self.store(pointer.address()?, arg_type(1), value).map(|()| nothing)
            }
            (Op::Chain { step: false }, [base, indices @ ..]) => {
                let mut member =
                    Member { ty: types.pointee(arg_type(0)).expect("a chain has a typed base"), offset: 0 };
                for index in indices {
                    if index.bits()? >= types.member_count(member.ty).into() {
                        return stuck("indexes past the end of an array");
                    }
                    let inner = types.member(member.ty, index.bits()? as u64);
                    member = Member { ty: inner.ty, offset: member.offset + inner.offset };
                }
                Ok(Datum::Address(base.address()?.moved(member.offset as i64)))
            }
            (Op::Fence(..), _) | (Op::MemCopy { .. } | Op::MemSet { .. }, [_, _, Datum::Bits(0)]) => Ok(nothing),
            (Op::MemCopy { .. }, [to, from, length]) => {
                self.copy(to.address()?, from.address()?, as_size(length.bits()?)).map(|()| nothing)
            }
            (Op::MemSet { .. }, [to, byte, length]) => {
                let size = as_size(length.bits()?);
                self.spend_on_bytes(size)?;
                let (contents, at) = self.writable(to.address()?, size)?;
                contents.clear(at, size)?.fill(byte.bits()? as u8);
                Ok(nothing)
            }
            (Op::Select, [Datum::Bits(condition), if_true, if_false]) => {
                Ok(if *condition == 1 { if_true } else { if_false }.clone())
            }
            (Op::Construct, _) => Ok(Datum::Composite(args.into())),
            (Op::Extract(path), [composite]) => {
                path.iter().try_fold(composite, |outer, &index| outer.member(index.into())).cloned()
            }
            (Op::Insert(path), [composite, member]) => inserted(composite, path, member),
            (Op::ExtractLane, [vector, index]) => vector.member(index.bits()?).cloned(),
            (Op::InsertLane, [vector, lane, index]) => {
                inserted(vector, &[u32::try_from(index.bits()?).unwrap_or(u32::MAX)], lane)
            }
            (Op::Shuffle(mask), [Datum::Composite(first), Datum::Composite(second)]) => {
                let lane =
                    |&index: &u32| first.iter().chain(second.iter()).nth(index as usize).unwrap_or(&nothing).clone();
                Ok(Datum::Composite(mask.iter().map(lane).collect()))
            }
            // A bitcast that changes the lanes is a store and a load.
            (Op::Cast(CastOp::Bitcast), [value]) if types.is_vector(inst.ty) || types.is_vector(arg_type(0)) => {
                let mut contents = Contents::zeros(types, types.store_size(inst.ty));
                contents.write(types, 0, arg_type(0), value)?;
                contents.read(types, 0, inst.ty)
            }
            (Op::Unsupported(why), _) => stuck(format!("does what a device cannot: {why}")),
            _ => {
                let lane_types: Vec<TypeId> = (0..args.len()).map(|position| types.lane(arg_type(position))).collect();
                let lane = |index| {
                    let scalars: Vec<&Datum> = args.iter().map(|arg| arg.lane(index)).collect();
                    let ty = types.lane(inst.ty);
                    match (&inst.op, self.environment.garbage()) {
                        (&Op::Native(native), _) => self.environment.native(types, native, lane_types[0], &scalars),
                        (op, Some(garbage)) if numbers::is_poison(types, op, lane_types[0], ty, &scalars) => {
                            Ok(self.filled(ty, garbage))
                        }
                        (op, _) => compute(types, op, ty, &lane_types, &scalars),
                    }
                };
                if !types.is_vector(inst.ty) {
                    return lane(0);
                }
                Ok(Datum::Composite((0..types.lanes(inst.ty) as usize).map(lane).collect::<Evaluated<_>>()?))
            }
        }
    }
}

/// Memory.
impl Machine<'_> {
    fn new_variable(&mut self, size: u64) -> Evaluated<Address> {
        self.spend_on_bytes(size)?;
        let allocation = Allocation::Variable(self.variables_made);
        self.variables_made += 1;
        let mut contents = Contents::zeros(&self.module.types, size);
        contents.clear(0, size)?.fill(self.environment.garbage().unwrap_or(0) as u8);
        self.memory.insert(allocation, contents);
        Ok(Address { allocation, offset: 0 })
    }

    /// The allocation that has `size` bytes at `address`, and their offset in it.
    fn readable(&mut self, address: Address, size: u64) -> Evaluated<(&mut Contents, u64)> {
        if let Allocation::Global(id) = address.allocation
            && !self.memory.contains_key(&address.allocation)
        {
            let contents = self.first_contents(id)?;
            self.memory.insert(address.allocation, contents);
        }
        let Some(contents) = self.memory.get_mut(&address.allocation) else {
            return stuck("accesses a function, or a variable of a call that has returned");
        };
        let at = contents.check(address.offset, size)?;
        Ok((contents, at))
    }

    fn first_contents(&mut self, id: GlobalId) -> Evaluated<Contents> {
        let global = &self.module.globals[id];
        // Memory of a workgroup or of an invocation does not exist until a launch.
        let is_static = [Space::GLOBAL, Space::CONSTANT].contains(&global.space) || global.is_constant;
        match global.initializer {
            Some(value) if is_static && self.environment.is_known(id) => {
                self.spend_on_bytes(self.module.types.size(global.ty))?;
                Contents::of_constant(self.module, global.ty, value)
            }
            _ => stuck(format!("accesses {}, whose value is not known", symbol(&global.name))),
        }
    }

    fn writable(&mut self, address: Address, size: u64) -> Evaluated<(&mut Contents, u64)> {
        if let Allocation::Global(id) = address.allocation
            && self.module.globals[id].is_constant
        {
            return stuck(format!("writes to {}, which is constant", symbol(&self.module.globals[id].name)));
        }
        self.readable(address, size)
    }

    pub fn load(&mut self, address: Address, ty: TypeId) -> Evaluated<Datum> {
        let types = &self.module.types;
        let (contents, at) = self.readable(address, types.store_size(ty))?;
        contents.read(types, at, ty)
    }

    pub fn store(&mut self, address: Address, ty: TypeId, value: &Datum) -> Evaluated<()> {
        let types = &self.module.types;
        let (contents, at) = self.writable(address, types.store_size(ty))?;
        contents.write(types, at, ty, value)
    }

    fn copy(&mut self, to: Address, from: Address, size: u64) -> Evaluated<()> {
        self.spend_on_bytes(size)?;
        let (source, at) = self.readable(from, size)?;
        let piece = source.copy_out(at, size)?;
        let (destination, at) = self.writable(to, size)?;
        destination.copy_in(at, &piece)
    }
}

fn as_size(number: u128) -> u64 {
    u64::try_from(number).unwrap_or(u64::MAX)
}

fn inserted(composite: &Datum, path: &[u32], member: &Datum) -> Evaluated<Datum> {
    let (Some((&index, rest)), Datum::Composite(members)) = (path.split_first(), composite) else {
        return Ok(member.clone());
    };
    let replaced = inserted(composite.member(index.into())?, rest, member)?;
    let mut members = members.to_vec();
    members[index as usize] = replaced;
    Ok(Datum::Composite(Rc::from(members)))
}

/// One lane of an operation that works lane by lane.
fn compute(types: &Types, op: &Op, ty: TypeId, arg_types: &[TypeId], args: &[&Datum]) -> Evaluated<Datum> {
    let truth = |holds: bool| Datum::Bits(holds.into());
    match (op, args, arg_types) {
        (&Op::Binary(op), [left, right], _) => numbers::binary(types, op, ty, left, right),
        (Op::FNeg, [value], _) => Ok(Datum::Bits(value.bits()? ^ 1 << (types.bits(ty) - 1))),
        (&Op::ICmp(predicate), [left, right], &[compared, _]) => {
            numbers::compare_integers(predicate, types.bits(compared), left, right).map(truth)
        }
        (&Op::FCmp(predicate), [left, right], &[compared, _]) => {
            let left = to_float(left.bits()?, compared);
            let right = to_float(right.bits()?, compared);
            Ok(truth(numbers::compare_floats(predicate, left, right)))
        }
        (&Op::Cast(op), [value], &[from]) => numbers::cast(types, op, from, ty, value),
        (Op::Select, &[condition, if_true, if_false], _) => {
            Ok(if condition.bits()? == 1 { if_true } else { if_false }.clone())
        }
        (Op::Offset(offset), [base, indices @ ..], [_, index_types @ ..]) => {
            let mut bytes = offset.constant;
            for ((index, &index_type), stride) in indices.iter().zip(index_types).zip(&offset.strides) {
                let index = sign_extended(index.bits()?, types.bits(index_type)) as i64;
                bytes = bytes.wrapping_add(index.wrapping_mul(*stride));
            }
            let step = truncated(bytes as u128, types.bits(ty));
            numbers::binary(types, BinOp::Add, ty, base, &Datum::Bits(step))
        }
        _ => stuck("uses an atomic operation"),
    }
}
