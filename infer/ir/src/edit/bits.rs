//! The builder's short idioms: operations with a constant operand, and steps on the bits of a number.

use crate::BinOp::*;
use crate::*;

impl Builder<'_> {
    /// A binary operation whose left operand is an integer constant, in every lane.
    pub fn imm_binary(&mut self, op: BinOp, left: i64, right: Value) -> Value {
        let left = self.module.int(self.ty(right), left);
        self.binary(op, left, right)
    }

    /// `condition ? constant : otherwise`, for an integer constant.
    pub fn select_imm(&mut self, condition: Value, constant: i64, otherwise: Value) -> Value {
        let constant = self.module.int(self.ty(otherwise), constant);
        self.select(condition, constant, otherwise)
    }

    /// `condition ? value : 0`
    pub fn select_or_zero(&mut self, condition: Value, value: Value) -> Value {
        let zero = self.module.zero(self.ty(value));
        self.select(condition, value, zero)
    }

    /// A binary operation whose right operand is a float constant, in every lane.
    pub fn binary_float(&mut self, op: BinOp, left: Value, right: f64) -> Value {
        let right = self.module.float(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn fcmp_imm(&mut self, predicate: FloatPredicate, left: Value, right: f64) -> Value {
        let right = self.module.float(self.ty(left), right);
        self.fcmp(predicate, left, right)
    }

    /// `condition ? constant : otherwise`, for a float constant.
    pub fn select_float(&mut self, condition: Value, constant: f64, otherwise: Value) -> Value {
        let constant = self.module.float(self.ty(otherwise), constant);
        self.select(condition, constant, otherwise)
    }

    /// `left × right + addend`, of integers.
    pub fn multiply_add(&mut self, left: Value, right: Value, addend: Value) -> Value {
        let product = self.binary(Mul, left, right);
        self.binary(Add, product, addend)
    }

    /// `low | high << shift`
    pub fn or_shifted(&mut self, low: Value, high: Value, shift: i64) -> Value {
        let raised = self.binary_imm(Shl, high, shift);
        self.binary(Or, low, raised)
    }

    /// The integer, or the vector of integers, that has a float's bits.
    pub fn float_bits(&mut self, value: Value) -> Value {
        let ty = self.int_lanes(self.ty(value), self.types.lane_bits(self.ty(value)));
        self.bitcast(value, ty)
    }

    /// A vector of two words.
    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        let ty = self.types.vector(TypeId::I32, 2);
        self.construct(ty, &[low, high])
    }

    /// The low and the high word of a value of 64 bits. It needs no 64-bit integers.
    pub fn split_words(&mut self, value: Value) -> [Value; 2] {
        let ty = self.types.vector(TypeId::I32, 2);
        let pair = self.bitcast(value, ty);
        [0, 1].map(|lane| self.extract(pair, lane))
    }

    /// The inverse of `split_words`.
    pub fn join_words(&mut self, [low, high]: [Value; 2], ty: TypeId) -> Value {
        let pair = self.pair(low, high);
        self.bitcast(pair, ty)
    }
}
