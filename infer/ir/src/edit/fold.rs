//! The builder's operations on values, with constant folding and algebraic identities.
//!
//! So a lowering can be written for its general case, and still give plain code for the simple one: `index × 1 + 0`
//! emits nothing, and gives `index`. Floats are never folded, since the device's rounding is not ours to choose.

use crate::evaluate::numbers;
use crate::*;

impl Builder<'_> {
    pub fn binary(&mut self, op: BinOp, left: Value, right: Value) -> Value {
        use BinOp::*;
        let ty = self.ty(left);
        if !self.types.is_int(ty) {
            return self.emit(Op::Binary(op), ty, &[left, right]);
        }
        let folded = match (op, self.as_splat_bits(left), self.as_splat_bits(right)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv | SDiv, _, Some(1)) => return left,
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => return right,
            (And, _, Some(_)) if self.as_signed(right) == Some(-1) => return left,
            (Mul | And, _, Some(0)) | (Mul | And | Shl | LShr, Some(0), _) | (URem, _, Some(1)) => Some(0),
            (_, Some(a), Some(b)) => numbers::integer(op, self.types.lane_bits(ty).into(), a.into(), b.into()),
            _ => None,
        };
        match folded {
            Some(bits) => self.int(ty, bits as i64),
            None => self.emit(Op::Binary(op), ty, &[left, right]),
        }
    }

    /// A binary operation whose right operand is an integer constant, in every lane.
    pub fn binary_imm(&mut self, op: BinOp, left: Value, right: i64) -> Value {
        let right = self.module.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_imm(BinOp::Xor, value, -1)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        if let (Some(a), Some(b)) = (self.as_bits(left), self.as_bits(right)) {
            let order =
                if predicate.is_signed() { self.as_signed(left).cmp(&self.as_signed(right)) } else { a.cmp(&b) };
            return self.bool(predicate.holds_for(order));
        }
        let ty = self.module.types.with_lane(self.ty(left), TypeId::BOOL);
        self.emit(Op::ICmp(predicate), ty, &[left, right])
    }

    pub fn icmp_imm(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Value {
        let right = self.module.int(self.ty(left), right);
        self.icmp(predicate, left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let ty = self.module.types.with_lane(self.ty(left), TypeId::BOOL);
        self.emit(Op::FCmp(predicate), ty, &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.as_bits(condition) {
            _ if if_true == if_false => if_true,
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.emit(Op::Select, self.ty(if_true), &[condition, if_true, if_false]),
        }
    }

    /// A cast to the value's own type is no instruction.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: TypeId) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        let is_small_scalar = matches!(self.types[ty], Type::Int(..=64) | Type::Float(_));
        let folded = match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast => self.as_bits(value).map(|bits| bits as i64),
            CastOp::SExt => self.as_signed(value),
            _ => None,
        };
        match folded {
            Some(bits) if is_small_scalar => self.int(ty, bits),
            Some(bits) if op == CastOp::Bitcast && self.types.is_vector(ty) && self.types.lane(ty) == TypeId::I32 => {
                let words = (0..self.types.lanes(ty)).map(|lane| self.u32((bits >> (32 * lane)) as u32)).collect();
                self.constant(ty, Const::Composite(words))
            }
            _ => self.emit(Op::Cast(op), ty, &[value]),
        }
    }

    pub fn bitcast(&mut self, value: Value, ty: TypeId) -> Value {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// Extends or truncates integer lanes to those of `ty`.
    pub fn resize(&mut self, value: Value, ty: TypeId, signed: bool) -> Value {
        let narrows = self.types.lane_bits(self.ty(value)) > self.types.lane_bits(ty);
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if narrows { CastOp::Trunc } else { extend }, value, ty)
    }

    /// Extends or rounds float lanes to those of `ty`.
    pub fn resize_float(&mut self, value: Value, ty: TypeId) -> Value {
        let narrows = self.types.lane_bits(self.ty(value)) > self.types.lane_bits(ty);
        self.cast(if narrows { CastOp::FpTrunc } else { CastOp::FpExt }, value, ty)
    }

    /// A member, element or lane.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        if let Some(member) = self.constant_member(composite, index.into()) {
            return member;
        }
        if let Some(Inst { op: Op::Construct, args, .. }) = self.body.definition(composite) {
            return args[index as usize];
        }
        let ty = self.types.member(self.ty(composite), index.into()).ty;
        self.emit(Op::Extract([index].into()), ty, &[composite])
    }

    pub fn insert(&mut self, composite: Value, index: u32, member: Value) -> Value {
        self.emit(Op::Insert([index].into()), self.ty(composite), &[composite, member])
    }

    pub fn construct(&mut self, ty: TypeId, members: &[Value]) -> Value {
        // A constant that holds an address must stay spelled out, so that the solver sees it.
        let is_data = |&member: &Value| matches!(self.as_const(member), Some(Const::Bits(_) | Const::Composite(_)));
        if members.iter().all(is_data) && !self.types.has_pointers(ty) {
            return self.constant(ty, Const::Composite(members.into()));
        }
        self.emit(Op::Construct, ty, members)
    }

    /// A vector's lanes, or a scalar alone.
    pub fn split_lanes(&mut self, value: Value) -> Vec<Value> {
        match self.types[self.ty(value)] {
            Type::Vector(_, count) => (0..count).map(|lane| self.extract(value, lane)).collect(),
            _ => vec![value],
        }
    }

    /// The inverse of `split_lanes`.
    pub fn join_lanes(&mut self, ty: TypeId, lanes: &[Value]) -> Value {
        if self.types.is_vector(ty) { self.construct(ty, lanes) } else { lanes[0] }
    }

    /// Repeats a scalar to match `shape`'s lanes. A vector stays as it is.
    pub fn splat(&mut self, value: Value, shape: TypeId) -> Value {
        if self.types.is_vector(self.ty(value)) {
            return value;
        }
        let ty = self.module.types.with_lane(shape, self.ty(value));
        self.join_lanes(ty, &vec![value; self.types.lanes(ty) as usize])
    }

    /// Builds a value of type `ty` lane by lane. `each` gets one lane of each vector in `args`, and the scalars.
    pub fn map_lanes(
        &mut self,
        ty: TypeId,
        args: &[Value],
        mut each: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let count = self.types.lanes(ty);
        let lane = |index: u32| {
            let pick = |&arg: &Value| if self.types.is_vector(self.ty(arg)) { self.extract(arg, index) } else { arg };
            let scalars: Args = args.iter().map(pick).collect();
            each(self, &scalars)
        };
        let lanes: Vec<Value> = (0..count).map(lane).collect();
        self.join_lanes(ty, &lanes)
    }
}
