//! An interpreter for the IR that lowerings make. Every value is at most 128 bits wide, and is kept as its bits, with
//! the first member or lane lowest.

use cranelift_entity::SecondaryMap;
use spirv::{GlslStd450Op as Glsl, OpenclStd100Op as Cl};
use spv_infer_core::ir::*;

use super::{mask, signed};

/// What an operation gives where its result is undefined, so that a lowering which relies on one is caught.
const GARBAGE: u128 = 0x5a5a_a5a5_1234_fedc_9696_6969_c3c3_3c3c;

pub fn call(module: &Module, function: FuncId, args: &[u128]) -> u128 {
    let body = module.body(function);
    let mut frame = Frame { module, body, values: SecondaryMap::new(), variables: SecondaryMap::with_default(GARBAGE) };
    for (&param, &arg) in body.params.iter().zip(args) {
        frame.values[param] = Some(arg & mask(frame.width(body[param].ty)));
    }
    let (mut previous, mut block) = (body.order[0], body.order[0]);
    loop {
        // The phis of a block all read before any writes.
        let incoming: Vec<(InstId, u128)> = body.phis(block).map(|phi| (phi, frame.incoming(phi, previous))).collect();
        for &(phi, value) in &incoming {
            frame.values[phi] = Some(value);
        }
        for &id in &body.blocks[block].insts[incoming.len()..] {
            let inst = &body[id];
            let args: Vec<u128> = inst.args.iter().map(|&arg| frame.value(arg)).collect();
            let next = match &inst.op {
                Op::Return => return args[0],
                Op::Jump(target) => *target,
                Op::Branch(targets) => targets[usize::from(args[0] == 0)],
                Op::Switch(targets) => targets[(1..args.len()).find(|&case| args[case] == args[0]).unwrap_or(0)],
                _ => {
                    frame.values[id] = Some(frame.execute(id, &args) & mask(frame.width(inst.ty)));
                    continue;
                }
            };
            (previous, block) = (block, next);
        }
    }
}

struct Frame<'m> {
    module: &'m Module,
    body: &'m Body,
    values: SecondaryMap<InstId, Option<u128>>,
    /// What each alloca holds. A pointer is the number of its alloca, above the offset in bits.
    variables: SecondaryMap<InstId, u128>,
}

impl Frame<'_> {
    fn width(&self, ty: TypeId) -> u32 {
        let width = self.module.types.bits(ty);
        assert!(width <= 128, "a value has {width} bits");
        width as u32
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.body, value)
    }

    /// The position of a member's lowest bit.
    fn position(&self, ty: TypeId, index: u32) -> u32 {
        let types = &self.module.types;
        if types.is_vector(ty) { index * types.lane_bits(ty) } else { types.member(ty, index.into()).offset as u32 * 8 }
    }

    fn compose(&self, ty: TypeId, members: impl Iterator<Item = u128>) -> u128 {
        members.zip(0..).map(|(member, index)| member << self.position(ty, index)).sum()
    }

    fn value(&self, value: Value) -> u128 {
        match self.module.as_const(value) {
            None => self.values[value.as_inst().unwrap()].expect("a value is defined before it is used"),
            Some(&Const::Bits(bits)) => bits.into(),
            Some(Const::Wide(digits)) => u128::from(digits[1]) << 64 | u128::from(digits[0]),
            Some(Const::Zero) => 0,
            Some(Const::Undef) => GARBAGE & mask(self.width(self.type_of(value))),
            Some(Const::Composite(parts)) => self.compose(self.type_of(value), parts.iter().map(|&it| self.value(it))),
            Some(other) => panic!("the interpreter has no {other:?}"),
        }
    }

    fn incoming(&self, phi: InstId, from: BlockId) -> u128 {
        let Inst { op: Op::Phi(sources), args, .. } = &self.body[phi] else { unreachable!("it is a phi") };
        self.value(args[sources.iter().position(|&source| source == from).expect("a phi lists each predecessor")])
    }

    fn execute(&mut self, id: InstId, args: &[u128]) -> u128 {
        let (inst, types) = (&self.body[id], &self.module.types);
        let first = inst.args.first().map_or(TypeId::VOID, |&arg| self.type_of(arg));
        let variable = |pointer: u128| (InstId::from_u32((pointer >> 8) as u32), pointer as u8);
        match &inst.op {
            Op::Alloca { .. } => u128::from(id.as_u32()) << 8,
            Op::Chain { step: false } => {
                let (mut ty, mut pointer) = (types.pointee(first).unwrap(), args[0]);
                for &index in &args[1..] {
                    assert!(index < types.member_count(ty).into(), "an index is out of bounds");
                    pointer += u128::from(self.position(ty, index as u32));
                    ty = types.member(ty, index as u64).ty;
                }
                pointer
            }
            Op::Load { .. } => self.variables[variable(args[0]).0] >> variable(args[0]).1,
            Op::Store { .. } => {
                let ((alloca, shift), written) = (variable(args[0]), mask(self.width(self.type_of(inst.args[1]))));
                self.variables[alloca] = self.variables[alloca] & !(written << shift) | args[1] << shift;
                0
            }
            Op::Call(callee) => call(self.module, *callee, args),
            Op::Cast(CastOp::Bitcast) => args[0],
            Op::Construct => self.compose(inst.ty, args.iter().copied()),
            Op::Extract(path) if path.len() == 1 => args[0] >> self.position(first, path[0]),
            Op::Select if first == TypeId::BOOL => args[if args[0] == 0 { 2 } else { 1 }],
            Op::Native(native) if *native.name == "UMulExtended" => args[0] * args[1],
            op if types.is_vector(inst.ty) => {
                let lane = |index: u32| {
                    let pick = |(&bits, &arg): (&u128, &Value)| {
                        let width = types.lane_bits(self.type_of(arg));
                        bits >> (index * width) & mask(width)
                    };
                    let lanes: Vec<u128> = args.iter().zip(&inst.args).map(pick).collect();
                    scalar(types, op, types.lane(first), types.lane(inst.ty), &lanes) & mask(types.lane_bits(inst.ty))
                };
                self.compose(inst.ty, (0..types.lanes(inst.ty)).map(lane))
            }
            op => scalar(types, op, first, inst.ty, args),
        }
    }
}

fn to_float(ty: TypeId, bits: u128) -> f64 {
    match ty {
        TypeId::F16 => half::f16::from_bits(bits as u16).to_f64(),
        TypeId::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

/// A double has over twice the digits of a float, so one operation that is rounded to each in turn is rounded rightly.
fn from_float(ty: TypeId, number: f64) -> u128 {
    match ty {
        TypeId::F16 => half::f16::from_f64(number).to_bits().into(),
        TypeId::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    }
}

fn scalar(types: &Types, op: &Op, from: TypeId, to: TypeId, args: &[u128]) -> u128 {
    use {BinOp::*, CastOp::*};
    let width = types.lane_bits(from);
    let (x, y) = (args[0], args.get(1).copied().unwrap_or(0));
    let (signed_x, signed_y) = (signed(x, width), signed(y, width));
    let (float_x, float_y) = (to_float(from, x), to_float(from, y));
    let fits = |low: f64, high: f64| float_x.trunc() >= low && float_x < high;
    let range = 2f64.powi(types.lane_bits(to) as i32);
    match *op {
        Op::Binary(Shl | LShr | AShr) if y >= width.into() => GARBAGE,
        Op::Binary(UDiv | URem | SDiv | SRem) if y == 0 => panic!("a division by zero is undefined behaviour"),
        Op::Binary(Add) => x.wrapping_add(y),
        Op::Binary(Sub) => x.wrapping_sub(y),
        Op::Binary(Mul) => x.wrapping_mul(y),
        Op::Binary(UDiv) => x / y,
        Op::Binary(URem) => x % y,
        Op::Binary(SDiv) => signed_x.wrapping_div(signed_y) as u128,
        Op::Binary(SRem) => signed_x.wrapping_rem(signed_y) as u128,
        Op::Binary(Shl) => x << y,
        Op::Binary(LShr) => x >> y,
        Op::Binary(AShr) => (signed_x >> y) as u128,
        Op::Binary(And) => x & y,
        Op::Binary(Or) => x | y,
        Op::Binary(Xor) => x ^ y,
        Op::Binary(FAdd) => from_float(to, float_x + float_y),
        Op::Binary(FSub) => from_float(to, float_x - float_y),
        Op::Binary(FMul) => from_float(to, float_x * float_y),
        Op::Binary(FDiv) => from_float(to, float_x / float_y),
        Op::FNeg => x ^ 1 << (width - 1),
        Op::Select => args[if x == 0 { 2 } else { 1 }],
        Op::ICmp(predicate) => {
            let order = if predicate.is_signed() { signed_x.cmp(&signed_y) } else { x.cmp(&y) };
            satisfies(predicate.name().trim_start_matches(['u', 's']), order).into()
        }
        Op::FCmp(predicate) => match (predicate, float_x.partial_cmp(&float_y)) {
            (FloatPredicate::Ord, order) => order.is_some(),
            (FloatPredicate::Uno, order) => order.is_none(),
            (_, None) => predicate.name().starts_with('u'),
            (_, Some(order)) => satisfies(&predicate.name()[1..], order),
        }
        .into(),
        Op::Cast(Trunc | ZExt) => x,
        Op::Cast(SExt) => signed_x as u128,
        Op::Cast(FpExt | FpTrunc) => from_float(to, float_x),
        Op::Cast(UiToFp) if to == TypeId::F32 => (x as f32).to_bits().into(),
        Op::Cast(SiToFp) if to == TypeId::F32 => (signed_x as f32).to_bits().into(),
        Op::Cast(UiToFp) => from_float(to, x as f64),
        Op::Cast(SiToFp) => from_float(to, signed_x as f64),
        Op::Cast(FpToUi) if fits(0.0, range) => float_x as u128,
        Op::Cast(FpToSi) if fits(-range / 2.0, range / 2.0) => float_x as i128 as u128,
        Op::Cast(FpToUi | FpToSi) => panic!("a conversion of {float_x} is out of range, which is undefined behaviour"),
        Op::Native(Native { set: NativeSet::Glsl, opcode, .. }) => match Glsl::from_u32(opcode).unwrap() {
            Glsl::FindUMsb => x.checked_ilog2().map_or(u128::MAX, u128::from),
            Glsl::Sqrt => from_float(to, float_x.sqrt()),
            Glsl::UMin => x.min(y),
            Glsl::UMax => x.max(y),
            Glsl::SMin => signed_x.min(signed_y) as u128,
            Glsl::SMax => signed_x.max(signed_y) as u128,
            other => panic!("the interpreter has no {other:?}"),
        },
        Op::Native(Native { set: NativeSet::OpenCl, opcode, .. }) => match Cl::from_u32(opcode).unwrap() {
            Cl::popcount => x.count_ones().into(),
            Cl::clz => (x.leading_zeros() - (128 - width)).into(),
            Cl::u_mul_hi => (x * y) >> width,
            Cl::s_mul_hi => ((signed_x * signed_y) >> width) as u128,
            other => panic!("the interpreter has no {other:?}"),
        },
        _ => panic!("the interpreter has no {op:?}"),
    }
}

fn satisfies(relation: &str, order: std::cmp::Ordering) -> bool {
    match relation {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        "lt" => order.is_lt(),
        _ => order.is_le(),
    }
}
