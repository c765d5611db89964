//! Operations on numbers and vectors, guarded so that none has undefined behaviour or a rounded result.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Feature::*;
use super::types::{Type, Value};
use super::{Choose, Generator, comma_separated};

impl Generator<'_> {
    pub(super) fn binary(&mut self, operation: &str, a: &Value, b: &Value) -> Value {
        self.assign(a.ty.clone(), format!("{operation} {a}, {}", b.name))
    }

    pub(super) fn test(&mut self, comparison: &str, a: &Value, b: &Value) -> Value {
        self.assign(a.ty.with_scalar(Type::Int(1)), format!("{comparison} {a}, {}", b.name))
    }

    pub(super) fn cast(&mut self, operation: &str, value: &Value, ty: &Type) -> Value {
        self.assign(ty.clone(), format!("{operation} {value} to {ty}"))
    }

    pub(super) fn resize(&mut self, value: &Value, ty: &Type, signed: bool) -> Value {
        match value.ty.bits().cmp(&ty.bits()) {
            Ordering::Less => self.cast(if signed { "sext" } else { "zext" }, value, ty),
            Ordering::Equal => value.clone(),
            Ordering::Greater => self.cast("trunc", value, ty),
        }
    }

    pub(super) fn compare(&mut self, a: &Value, b: &Value) -> Value {
        let predicate = self.one_of(&["ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "eq", "ne"]);
        self.test(&format!("icmp {predicate}"), a, b)
    }

    pub(super) fn small_float(&mut self, integer: &Value, ty: &Type) -> Value {
        let small = self.reduce_below(integer, 256);
        let operation = self.one_of(&["uitofp", "sitofp"]);
        self.cast(operation, &small, ty)
    }

    fn integer(&mut self) -> Value {
        let known = if self.one_in(2) { self.find(Type::is_integer) } else { None };
        known.unwrap_or_else(|| {
            let ty = self.integer_type();
            self.number(&ty)
        })
    }

    /// Calls an intrinsic that is overloaded on its result alone.
    fn overloaded(&mut self, name: &str, arguments: &[&Value]) -> Value {
        let ty = &arguments[0].ty;
        let call = self.intrinsic(ty, &format!("{name}.{}", ty.suffix()), arguments);
        self.assign(ty.clone(), call)
    }

    pub(super) fn comparison(&mut self) -> Option<()> {
        let a = self.integer();
        let b = self.number(&a.ty);
        let result = self.compare(&a, &b);
        self.keep(result)
    }

    pub(super) fn integer_operation(&mut self) -> Option<()> {
        let a = self.integer();
        let ty = &a.ty;
        let bits = a.ty.scalar().bits();
        let operation = self.one_of(&[
            "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem", "zext",
            "sext",
        ]);
        if operation.ends_with("ext") {
            let scalar = self.integer_type().scalar().clone();
            let result = self.resize(&a, &ty.with_scalar(scalar), operation == "sext");
            return self.keep(result);
        }
        let mut b = self.number(ty);
        match operation {
            "shl" | "lshr" | "ashr" => b = self.reduce_below(&b, bits),
            "sdiv" | "srem" if bits == 1 => return None,
            "udiv" | "urem" | "sdiv" | "srem" => {
                // Shortening the divisor makes quotients other than 0 and 1 likely.
                let shift = ty.splat(self.below(bits) as u64);
                b = self.binary("ashr", &b, &shift);
                let next = self.binary("add", &b, &ty.splat(1));
                let zero_or_minus_one = self.test("icmp ule", &next, &ty.splat(1));
                b = self.select(&zero_or_minus_one, &ty.splat(1), &b);
            }
            _ => {}
        }
        let result = self.binary(operation, &a, &b);
        self.keep(result)
    }

    pub(super) fn integer_intrinsic(&mut self) -> Option<()> {
        let a = self.integer();
        let ty = &a.ty;
        let bits = a.ty.scalar().bits();
        let b = self.number(ty);
        let result = match self.below(7) {
            0 | 1 => {
                let name =
                    self.one_of(&["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]);
                self.overloaded(name, &[&a, &b])
            }
            2 => {
                let name =
                    self.one_of(&["ctpop", "bitreverse", "bswap"][..if bits.is_multiple_of(16) { 3 } else { 2 }]);
                self.overloaded(name, &[&a])
            }
            3 => {
                let name = self.one_of(&["ctlz", "cttz", "abs"]);
                self.overloaded(name, &[&a, &Value::new("false", Type::Int(1))])
            }
            4 => {
                let name = self.one_of(&["fshl", "fshr"]);
                let amount = self.number(ty);
                self.overloaded(name, &[&a, &b, &amount])
            }
            5 => {
                let order = ty.with_scalar(Type::Int(self.one_of(&[32, 8])));
                let name = format!("{}.{}.{}", self.one_of(&["ucmp", "scmp"]), order.suffix(), ty.suffix());
                let call = self.intrinsic(&order, &name, &[&a, &b]);
                self.assign(order, call)
            }
            _ => {
                let operation = self.one_of(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]);
                let name = format!("{operation}.with.overflow.{}", ty.suffix());
                return self.keep_pair(ty, |this, pair| this.intrinsic(pair, &name, &[&a, &b]));
            }
        };
        self.keep(result)
    }

    /// Keeps both halves of an instruction that yields a `ty` and a flag.
    pub(super) fn keep_pair(&mut self, ty: &Type, instruction: impl FnOnce(&mut Self, &str) -> String) -> Option<()> {
        let flag = ty.with_scalar(Type::Int(1));
        let pair = format!("{{ {ty}, {flag} }}");
        let name = self.fresh("%v");
        let instruction = instruction(self, &pair);
        self.emit(format!("{name} = {instruction}"));
        [ty.clone(), flag].into_iter().enumerate().try_for_each(|(index, ty)| {
            let half = self.assign(ty, format!("extractvalue {pair} {name}, {index}"));
            self.keep(half)
        })
    }

    pub(super) fn float_operation(&mut self) -> Option<()> {
        let scalar = self.float_type();
        let ty = self.maybe_vector(scalar);
        let a = self.number(&ty);
        let b = self.number(&ty);
        let exact = match self.below(6) {
            0 | 1 => {
                let operation = self.one_of(&["fadd", "fsub", "fmul"]);
                self.binary(operation, &a, &b)
            }
            2 => {
                let name = self.one_of(&["fma", "fmuladd"]);
                let negated = self.assign(ty.clone(), format!("fneg {b}"));
                self.overloaded(name, &[&a, &negated, &a])
            }
            3 => {
                let name = self.one_of(&["minnum", "maxnum"]);
                self.overloaded(name, &[&a, &b])
            }
            4 if self.has(Doubles) => {
                let (operation, bits) = if ty.scalar().bits() == 32 { ("fpext", 64) } else { ("fptrunc", 32) };
                self.cast(operation, &a, &ty.with_scalar(Type::Float(bits)))
            }
            _ => {
                let predicate = self.one_of(&["olt", "ole", "ogt", "oge", "oeq", "one", "ult", "uge", "ueq", "une"]);
                let result = self.test(&format!("fcmp {predicate}"), &a, &b);
                return self.keep(result);
            }
        };
        let integer = self.cast("fptosi", &exact, &ty.with_scalar(Type::Int(32)));
        let small = self.small_float(&integer, &ty);
        self.keep(integer);
        self.keep(small)
    }

    pub(super) fn vector_operation(&mut self) -> Option<()> {
        let a = self.find(|ty| matches!(ty, Type::Vector(..)) && ty.bits() > 0).unwrap_or_else(|| {
            let ty = Type::Vector(self.lane_count(), Rc::new(Type::Int(32)));
            self.number(&ty)
        });
        let lanes = a.ty.lanes();
        let lane = a.ty.scalar().clone();
        let result = match self.below(4) {
            0 => {
                let index = self.index_below(lanes);
                self.assign(lane, format!("extractelement {a}, {index}"))
            }
            1 => {
                let index = self.index_below(lanes);
                let part = self.number(&lane);
                self.assign(a.ty.clone(), format!("insertelement {a}, {part}, {index}"))
            }
            2 if lane.is_integer() && self.has(Intrinsics) => {
                let operation = self.one_of(&["add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"]);
                let call = self.intrinsic(&lane, &format!("vector.reduce.{operation}.{}", a.ty.suffix()), &[&a]);
                self.assign(lane, call)
            }
            _ => {
                let b = self.number(&a.ty);
                let count = self.lane_count();
                let mask = comma_separated((0..count).map(|_| format!("i32 {}", self.below(2 * lanes))));
                self.assign(
                    Type::Vector(count, Rc::new(lane)),
                    format!("shufflevector {a}, {b}, <{count} x i32> <{mask}>"),
                )
            }
        };
        self.keep(result)
    }

    pub(super) fn bitcast(&mut self) -> Option<()> {
        let source = self.find(|ty| (2..=256).contains(&ty.bits()))?;
        let bits = source.ty.bits();
        let usual = |width: usize| matches!(width, 8 | 16 | 32 | 64);
        let allowed = |&lanes: &usize| {
            bits % lanes == 0
                && (usual(bits / lanes) || bits == lanes || lanes == 1 && self.has(OddIntegers))
                && (lanes == 1 || self.has(Vectors) && (lanes <= 4 || self.has(OddVectors)))
        };
        let shapes: Vec<_> = (1..=32).filter(allowed).collect();
        let lanes = self.any_of(&shapes)?;
        let lane = Type::Int(bits / lanes);
        let result = self.cast("bitcast", &source, &if lanes == 1 { lane } else { Type::Vector(lanes, Rc::new(lane)) });
        self.keep(result)
    }
}
