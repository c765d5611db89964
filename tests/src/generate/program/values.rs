//! Choosing types, and coming by a value of a given type.

use std::rc::Rc;

use super::Feature::*;
use super::types::{CONSTANT, GENERIC, GLOBAL, LOCAL, PRIVATE, Pointer, Struct, Type, Value};
use super::{Choose, Generator, WORDS, comma_separated};

impl Generator<'_> {
    fn plain_integer_type(&mut self) -> Type {
        Type::Int(if self.has(NarrowAndLongIntegers) { self.one_of(&[32, 8, 16, 64]) } else { 32 })
    }

    pub(super) fn float_type(&mut self) -> Type {
        Type::Float(if self.sometimes(Doubles, 2) { 64 } else { 32 })
    }

    pub(super) fn lane_count(&mut self) -> usize {
        if self.sometimes(OddVectors, 2) { self.one_of(&[1, 5, 6, 7, 8, 16]) } else { self.one_of(&[2, 3, 4, 4]) }
    }

    pub(super) fn maybe_vector(&mut self, scalar: Type) -> Type {
        if self.sometimes(Vectors, 3) { Type::Vector(self.lane_count(), Rc::new(scalar)) } else { scalar }
    }

    /// An integer or a vector of integers, for use in registers.
    pub(super) fn integer_type(&mut self) -> Type {
        let odd = self.sometimes(OddIntegers, 2);
        let scalar =
            if odd { Type::Int(self.one_of(&[1, 2, 7, 24, 33, 48, 65, 128, 200])) } else { self.plain_integer_type() };
        if scalar.bits() > 64 { scalar } else { self.maybe_vector(scalar) }
    }

    /// A type for an object, with at most `depth` levels of aggregates and pointers.
    pub(super) fn object_type(&mut self, depth: usize) -> Type {
        if depth > 0 && self.sometimes(PointersInMemory, 4) {
            let known = if self.one_in(3) { None } else { self.find_pointer(|_| true) };
            return known.map(|value| value.ty).unwrap_or_else(|| {
                let pointee = self.object_type(depth - 1);
                Type::Pointer(Pointer::to(&pointee, self.object_space()))
            });
        }
        let ty = match if depth == 0 { 0 } else { self.below(6) } {
            0 => return self.number_type(),
            1 if !self.aggregates.is_empty() => return self.one_of(&self.aggregates.clone()),
            2..=4 if self.has(Structs) => {
                let packed = self.sometimes(PackedStructs, 2);
                // Only a struct with no padding can be read as bytes, and only that shows where its members lie.
                let is_dense = packed && self.one_in(2);
                let count = 1 + self.below(4);
                let field =
                    |_| if is_dense { Type::Int(self.one_of(&[8, 32, 16, 8, 64])) } else { self.member_type(depth) };
                let fields = (0..count).map(field).collect();
                let body = Struct { name: self.fresh("%struct.s"), packed, fields };
                self.globals.push(body.definition());
                Type::Struct(Rc::new(body))
            }
            _ => Type::Array(self.one_of(&[2, 4, 3, 1, 5]), Rc::new(self.member_type(depth))),
        };
        if ty.leaves().len() <= 12 {
            self.aggregates.push(ty.clone());
        }
        ty
    }

    fn member_type(&mut self, depth: usize) -> Type {
        let depth = if self.one_in(2) { depth - 1 } else { 0 };
        if self.sometimes(PointersInMemory, 6)
            && let Some(pointer) = self.find_pointer(|_| true)
        {
            return pointer.ty;
        }
        self.object_type(depth)
    }

    fn number_type(&mut self) -> Type {
        if self.sometimes(OddIntegers, 8) {
            return Type::Int(self.one_of(&[1, 24, 33]));
        }
        let scalar = if self.sometimes(Floats, 4) { self.float_type() } else { self.plain_integer_type() };
        self.maybe_vector(scalar)
    }

    pub(super) fn object_space(&mut self) -> u32 {
        let optional = [(GlobalVariables, GLOBAL), (ConstantVariables, CONSTANT), (LocalVariables, LOCAL)];
        let mut spaces = vec![PRIVATE, PRIVATE];
        spaces.extend(optional.iter().filter(|(feature, _)| self.has(*feature)).map(|(_, space)| space));
        self.one_of(&spaces)
    }

    /// A constant, unless `ty` holds a pointer to something that only instructions can initialise.
    pub(super) fn constant(&mut self, ty: &Type) -> Option<Value> {
        let parts: Option<Vec<_>> = ty.parts().iter().map(|(_, part)| self.constant(part)).collect();
        let parts = comma_separated(parts?);
        let name = match ty {
            Type::Int(bits) => match self.below(8) {
                0..=2 => ty.splat(self.below(256) as u64).name,
                3 => "-1".into(),
                4 => ty.splat(1 << (bits.min(&64) - 1)).name,
                _ => ty.splat((1 + self.below(256) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)).name,
            },
            Type::Float(_) => ty.splat(self.below(256) as u64).name,
            Type::Pointer(pointer) => self.constant_address(pointer)?,
            Type::Vector(..) => format!("<{parts}>"),
            Type::Array(..) => format!("[{parts}]"),
            Type::Struct(body) => body.braced(&parts),
        };
        Some(Value::new(name, ty.clone()))
    }

    fn constant_address(&mut self, pointer: &Pointer) -> Option<String> {
        if pointer.space == GENERIC {
            let global = self.constant(&Type::Pointer(Pointer { space: GLOBAL, ..pointer.clone() }))?;
            return Some(format!("addrspacecast ({global} to ptr addrspace({GENERIC}))"));
        }
        if !self.one_in(2) {
            return Some(self.initialised_global(&pointer.pointee, pointer.space)?.name);
        }
        let pair = self.initialised_global(&Type::Array(2, pointer.pointee.clone()), pointer.space)?;
        Some(format!("getelementptr inbounds ({}, {pair}, i64 0, i64 1)", pair.pointee()))
    }

    /// A number or a vector of numbers, which can always be had.
    pub(super) fn number(&mut self, ty: &Type) -> Value {
        let value = if self.one_in(5) { self.constant(ty) } else { self.value(ty) };
        value.expect("numbers need no object")
    }

    pub(super) fn value(&mut self, ty: &Type) -> Option<Value> {
        if let Type::Pointer(pointer) = ty {
            return self.pointer_like(pointer);
        }
        if !self.one_in(4)
            && let Some(value) = self.find(|found| found == ty)
        {
            return Some(value);
        }
        Some(match ty {
            Type::Int(_) => {
                let source = if self.one_in(3) { None } else { self.find(|found| matches!(found, Type::Int(2..))) };
                let source = source.unwrap_or_else(|| self.input_word(ty.bits()));
                let signed = self.one_in(2);
                self.resize(&source, ty, signed)
            }
            Type::Float(_) => {
                let source = self.number(&Type::Int(32));
                self.small_float(&source, ty)
            }
            _ => match self.constant(ty) {
                Some(constant) => {
                    let index = self.below(ty.parts().len());
                    self.replace_part(&constant, index).unwrap_or(constant)
                }
                None => (0..ty.parts().len())
                    .try_fold(Value::new("poison", ty.clone()), |whole, index| self.replace_part(&whole, index))?,
            },
        })
    }

    /// A number that no optimiser knows, spread over at least `bits` bits.
    fn input_word(&mut self, bits: usize) -> Value {
        let index = self.below(WORDS);
        let word = Type::Pointer(Pointer::to(&Type::Int(32), GLOBAL));
        let address = self.assign(word, format!("getelementptr inbounds i32, ptr addrspace(1) %in, i64 {index}"));
        let word = self.load(&address);
        let wide = self.resize(&word, &Type::Int(bits.max(32)), false);
        // As many digits as fill the type.
        let factor = &"1618033988749894848204586834365638117720309179805762862135449"[..wide.ty.bits() * 3 / 10];
        self.assign(wide.ty.clone(), format!("mul {wide}, {factor}"))
    }

    pub(super) fn condition(&mut self) -> Value {
        let a = self.value(&Type::Int(32)).expect("numbers need no object");
        let b = self.number(&Type::Int(32));
        self.compare(&a, &b)
    }

    /// An `i64` that is known only at run time and is less than `bound`.
    pub(super) fn index_below(&mut self, bound: usize) -> Value {
        let word = self.value(&Type::Int(32)).expect("numbers need no object");
        let index = self.reduce_below(&word, bound);
        self.resize(&index, &Type::Int(64), false)
    }

    pub(super) fn reduce_below(&mut self, value: &Value, bound: usize) -> Value {
        let (operation, operand) = if bound.is_power_of_two() { ("and", bound - 1) } else { ("urem", bound) };
        self.binary(operation, value, &value.ty.splat(operand as u64))
    }

    pub(super) fn replace_part(&mut self, whole: &Value, index: usize) -> Option<Value> {
        let part = self.value(&whole.ty.parts()[index].1)?;
        let (operation, index_type) =
            if whole.ty.is_aggregate() { ("insertvalue", "") } else { ("insertelement", "i32 ") };
        Some(self.assign(whole.ty.clone(), format!("{operation} {whole}, {part}, {index_type}{index}")))
    }

    pub(super) fn extract_part(&mut self, whole: &Value, index: usize) -> Value {
        let (operation, index_type) =
            if whole.ty.is_aggregate() { ("extractvalue", "") } else { ("extractelement", "i32 ") };
        self.assign(whole.ty.parts().swap_remove(index).1, format!("{operation} {whole}, {index_type}{index}"))
    }

    pub(super) fn aggregate_operation(&mut self) -> Option<()> {
        let whole = self.find(Type::is_aggregate).or_else(|| {
            let ty = self.object_type(2);
            if ty.is_aggregate() { self.value(&ty) } else { None }
        })?;
        let index = self.below(whole.ty.parts().len());
        let result = if self.one_in(2) { self.replace_part(&whole, index)? } else { self.extract_part(&whole, index) };
        self.keep(result)
    }

    /// A value in scope that a phi or select may take.
    pub(super) fn mergeable(&mut self) -> Value {
        let pointers = self.has(PointerMerges);
        let pointer = if pointers && self.one_in(2) { self.find_pointer(|_| true) } else { None };
        pointer
            .or_else(|| self.find(|ty| pointers || !ty.has_pointers()))
            .unwrap_or_else(|| self.number(&Type::Int(32)))
    }

    pub(super) fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.assign(a.ty.clone(), format!("select {condition}, {a}, {b}"))
    }

    pub(super) fn select_statement(&mut self) -> Option<()> {
        let a = self.mergeable();
        let b = self.value(&a.ty)?;
        let by_lane = a.ty.lanes() > 1 && self.one_in(2);
        let condition = if by_lane { self.number(&a.ty.with_scalar(Type::Int(1))) } else { self.condition() };
        let result = self.select(&condition, &a, &b);
        self.keep(result)
    }
}
