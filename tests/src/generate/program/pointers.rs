//! Pointers made from other pointers. All stay within the pointee that they start from.

use std::rc::Rc;

use super::Feature::*;
use super::types::{CONSTANT, GENERIC, GLOBAL, Pointer, Type, Value};
use super::{Choose, Generator, comma_separated};

/// The indices that lead from `from` to some part of it that can stand for `wanted`.
fn paths(from: &Pointer, wanted: &Pointer) -> Vec<Vec<usize>> {
    if from.can_stand_for(wanted) {
        return vec![Vec::new()];
    }
    let parts = from.pointee.parts().into_iter().enumerate().take(8);
    parts
        .flat_map(|(index, (offset, part))| {
            paths(&from.inner(&part, offset), wanted).into_iter().map(move |rest| [vec![index], rest].concat())
        })
        .collect()
}

impl Generator<'_> {
    fn gep(&mut self, result: Pointer, source: &Type, base: &Value, indices: &str) -> Value {
        let flags = self.one_of(&["inbounds ", "inbounds ", ""]);
        self.assign(Type::Pointer(result), format!("getelementptr {flags}{source}, {base}, {indices}"))
    }

    /// `base` moved by `offset` bytes, an `i64`.
    pub(super) fn offset(&mut self, base: &Value, offset: &Value, result: Pointer) -> Value {
        if !self.sometimes(PointerIntegers, 3) {
            return self.gep(result, &Type::Int(8), base, &offset.to_string());
        }
        let address = self.cast("ptrtoint", base, &Type::Int(64));
        let moved = self.binary("add", &address, offset);
        self.cast("inttoptr", &moved, &Type::Pointer(result))
    }

    fn wants_bytes(&mut self) -> bool {
        self.sometimes(ByteOffsets, 2) || self.sometimes(PointerIntegers, 6)
    }

    /// The address of the pointee's part number `index`.
    pub(super) fn part(&mut self, base: &Value, index: usize) -> Value {
        let parts = base.pointee().parts();
        let (offset, part) = &parts[index];
        let result = base.pointer().inner(part, *offset);
        if self.sometimes(NegativeOffsets, 4) {
            let (further, beyond) = self.one_of(&parts[index..]);
            let detour =
                self.offset(base, &Type::Int(64).splat(further as u64), base.pointer().inner(&beyond, further));
            let back = *offset as i64 - further as i64;
            return match base.pointee() {
                Type::Struct(_) => self.offset(&detour, &Value::new(back, Type::Int(64)), result),
                _ => self.gep(result, part, &detour, &format!("i32 {}", back / part.size() as i64)),
            };
        }
        match (self.wants_bytes(), base.pointee()) {
            (true, _) if *offset == 0 => Value::new(&base.name, Type::Pointer(result)),
            (true, _) => self.offset(base, &Type::Int(64).splat(*offset as u64), result),
            (_, Type::Struct(_)) => self.gep(result, base.pointee(), base, &format!("i32 0, i32 {index}")),
            _ => self.element(base, &Type::Int(64).splat(index as u64), result),
        }
    }

    fn element(&mut self, base: &Value, index: &Value, result: Pointer) -> Value {
        if base.pointee().is_aggregate() && self.one_in(2) {
            self.gep(result, base.pointee(), base, &format!("i64 0, {index}"))
        } else {
            self.gep(result.clone(), &result.pointee, base, &index.to_string())
        }
    }

    /// The address of any one part of the pointee, if it has parts.
    pub(super) fn any_part(&mut self, base: &Value) -> Option<Value> {
        let parts = base.pointee().parts();
        let (_, first) = parts.first()?;
        if matches!(base.pointee(), Type::Struct(_)) || !self.sometimes(DynamicOffsets, 2) {
            let index = self.below(parts.len());
            return Some(self.part(base, index));
        }
        let index = self.index_below(parts.len());
        let result = base.pointer().inner(first, first.size());
        Some(if self.sometimes(NegativeOffsets, 3) {
            let end = self.element(base, &index.ty.splat(parts.len() as u64), result.clone());
            let back = self.binary("xor", &index, &Value::new(-1, Type::Int(64)));
            self.gep(result, first, &end, &back.to_string())
        } else if self.wants_bytes() {
            let offset = self.binary("mul", &index, &index.ty.splat(first.size() as u64));
            self.offset(base, &offset, result)
        } else {
            self.element(base, &index, result)
        })
    }

    /// Descends to something that one instruction may load or store.
    pub(super) fn accessible_part(&mut self, mut pointer: Value) -> Value {
        loop {
            let pointee = pointer.pointee();
            let whole = match pointee {
                Type::Vector(..) => !self.one_in(4),
                _ => pointee.is_aggregate() && pointee.leaves().len() <= 12 && self.sometimes(AggregateValues, 2),
            };
            match if whole { None } else { self.any_part(&pointer) } {
                Some(part) => pointer = part,
                None => return pointer,
            }
        }
    }

    /// A pointer of the type `wanted`, into an object in scope or a new one.
    pub(super) fn pointer_like(&mut self, wanted: &Pointer) -> Option<Value> {
        let known = self.find_pointer(|pointer| !paths(pointer, wanted).is_empty());
        let new = if known.is_none() || self.one_in(3) { self.new_pointer_like(wanted) } else { None };
        let found = new.or_else(|| {
            let base = known?;
            let path = self.one_of(&paths(base.pointer(), wanted));
            Some(path.into_iter().fold(base, |base, index| self.part(&base, index)))
        })?;
        Some(Value::new(found.name, Type::Pointer(wanted.clone())))
    }

    fn new_pointer_like(&mut self, wanted: &Pointer) -> Option<Value> {
        match wanted.space {
            GENERIC => {
                let space = Some(self.object_space()).filter(|&space| space != CONSTANT).unwrap_or(GLOBAL);
                let specific = self.pointer_like(&Pointer { space, ..wanted.clone() })?;
                Some(self.cast("addrspacecast", &specific, &Type::Pointer(wanted.clone())))
            }
            GLOBAL if !self.has(GlobalVariables) => None,
            space => self.object(&wanted.pointee, space),
        }
    }

    pub(super) fn part_statement(&mut self) -> Option<()> {
        let base = self.find_pointer(|pointer| !pointer.pointee.parts().is_empty())?;
        let part = self.any_part(&base)?;
        self.keep(part)
    }

    /// An address with room for `size` bytes within the pointee, and its alignment, which is `align` where possible.
    pub(super) fn window(&mut self, base: &Value, size: usize, align: usize) -> Option<(Value, usize)> {
        let slack = base.pointee().size().checked_sub(size)?;
        let step = if self.sometimes(Unaligned, 2) { 1 } else { align.min(base.pointer().align()) };
        let offset = if self.sometimes(DynamicOffsets, 3) {
            let index = self.index_below(slack / step + 1);
            self.binary("mul", &index, &index.ty.splat(step as u64))
        } else {
            Type::Int(64).splat((self.below(slack / step + 1) * step) as u64)
        };
        Some((self.offset(base, &offset, base.pointer().inner(&Type::Int(8), 1)), step))
    }

    /// Treats some of an object's bytes as another type from here on, as a union does.
    pub(super) fn view(&mut self) -> Option<()> {
        let ty = Some(self.object_type(2)).filter(Type::writable_as_bytes)?;
        let base = self.find_pointer(|base| base.pointee.readable_as_bytes() && base.pointee.size() >= ty.size())?;
        let (address, align) = self.window(&base, ty.size(), ty.align())?;
        let writable = base.pointer().writable && base.pointee().writable_as_bytes();
        let view = Pointer { writable, aligned: align == ty.align(), ..Pointer::to(&ty, base.pointer().space) };
        self.keep(Value::new(address.name, Type::Pointer(view)))
    }

    pub(super) fn compare_pointers(&mut self) -> Option<()> {
        let base = self.find_pointer(|pointer| pointer.pointee.is_aggregate())?;
        let a = self.any_part(&base)?;
        let b = self.any_part(&base)?;
        let result = if self.sometimes(PointerIntegers, 2) {
            let [a, b] = [a, b].map(|pointer| self.cast("ptrtoint", &pointer, &Type::Int(64)));
            self.binary("sub", &a, &b)
        } else {
            let predicate = self.one_of(&["eq", "ne", "ult", "ule", "ugt", "uge"]);
            self.test(&format!("icmp {predicate}"), &a, &b)
        };
        self.keep(result)
    }

    pub(super) fn null_test(&mut self) -> Option<()> {
        let pointer = self.find_pointer(|_| true)?;
        let other = self.value(&pointer.ty)?;
        let condition = self.condition();
        let null = Value::new("null", pointer.ty.clone());
        let mut nullable = self.select(&condition, &pointer, &null);
        if self.sometimes(PointersInMemory, 2)
            && let Some(slot) = self.alloca(&pointer.ty)
        {
            self.store(&slot, &nullable);
            nullable = self.load(&slot);
        }
        let is_null = self.test("icmp eq", &nullable, &null);
        let valid = self.select(&is_null, &other, &nullable);
        self.keep(is_null);
        self.keep(valid)
    }

    pub(super) fn generic_cast(&mut self) -> Option<()> {
        let specific = self.find_pointer(|pointer| !matches!(pointer.space, CONSTANT | GENERIC))?;
        let generic = Type::Pointer(Pointer { space: GENERIC, ..specific.pointer().clone() });
        let mut result = self.cast("addrspacecast", &specific, &generic);
        if self.one_in(4) {
            let part = self.any_part(&result).unwrap_or(result);
            let back = Pointer { space: specific.pointer().space, ..part.pointer().clone() };
            result = self.cast("addrspacecast", &part, &Type::Pointer(back));
        }
        self.keep(result)
    }

    pub(super) fn pointer_vector(&mut self) -> Option<()> {
        let base = self.find_pointer(|_| true)?;
        let lanes = self.one_of(&[2, 3, 4]);
        let vector = match base.pointee() {
            Type::Array(length, element) if self.one_in(2) => {
                let lane = Type::Pointer(base.pointer().inner(element, element.size()));
                let indices = comma_separated((0..lanes).map(|_| format!("i64 {}", self.below(*length))));
                let gep = format!("getelementptr {element}, {base}, <{lanes} x i64> <{indices}>");
                self.assign(Type::Vector(lanes, Rc::new(lane)), gep)
            }
            _ => self.value(&Type::Vector(lanes, Rc::new(base.ty)))?,
        };
        let index = self.index_below(lanes);
        let lane = self.assign(vector.ty.scalar().clone(), format!("extractelement {vector}, {index}"));
        self.keep(vector);
        self.keep(lane)
    }
}
