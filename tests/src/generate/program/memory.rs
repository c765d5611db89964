//! Objects, and the instructions that read and write them.

use super::Feature::*;
use super::types::{CONSTANT, GENERIC, GLOBAL, LOCAL, PRIVATE, Pointer, Type, Value};
use super::{Choose, Frame, Generator};

impl Generator<'_> {
    pub(super) fn load(&mut self, pointer: &Value) -> Value {
        let ty = pointer.pointee();
        self.assign(ty.clone(), format!("load {ty}, {pointer}, align {}", pointer.pointer().align()))
    }

    pub(super) fn store(&mut self, pointer: &Value, value: &Value) {
        self.emit(format!("store {value}, {pointer}, align {}", pointer.pointer().align()));
    }

    /// An uninitialised private object, where the function may have one.
    pub(super) fn alloca(&mut self, ty: &Type) -> Option<Value> {
        (self.function.frame != Frame::Empty).then(|| {
            let name = self.fresh("%object");
            self.function.allocas.push(format!("  {name} = alloca {ty}, align {}\n", ty.align()));
            Value::new(name, Type::Pointer(Pointer::to(ty, PRIVATE)))
        })
    }

    fn global(&mut self, contents: &Value, space: u32) -> Value {
        let name = self.fresh("@g");
        let kind = if space == CONSTANT { "constant" } else { "global" };
        let align = contents.ty.align();
        self.instructions += 1;
        self.globals.push(format!("{name} = internal addrspace({space}) {kind} {contents}, align {align}"));
        Value::new(name, Type::Pointer(Pointer::to(&contents.ty, space)))
    }

    pub(super) fn initialised_global(&mut self, ty: &Type, space: u32) -> Option<Value> {
        let allowed = space == CONSTANT || space == GLOBAL && self.has(GlobalVariables);
        let contents = if allowed { self.constant(ty) } else { None }?;
        Some(self.global(&contents, space))
    }

    /// A new, initialised object.
    pub(super) fn object(&mut self, ty: &Type, space: u32) -> Option<Value> {
        let object = match space {
            PRIVATE => self.alloca(ty)?,
            LOCAL if self.may_store(ty) => self.global(&Value::new("undef", ty.clone()), LOCAL),
            _ => return self.initialised_global(ty, space),
        };
        self.initialise(&object)?;
        Some(object)
    }

    pub(super) fn initialise(&mut self, pointer: &Value) -> Option<()> {
        let ty = pointer.pointee();
        if ty.is_aggregate() && ty.leaves().len() <= 8 && !self.sometimes(AggregateValues, 2) {
            return (0..ty.parts().len()).try_for_each(|index| {
                let part = self.part(pointer, index);
                self.initialise(&part)
            });
        }
        let value = if ty.has_pointers() || self.one_in(3) { self.value(ty) } else { self.constant(ty) }?;
        self.store(pointer, &value);
        Some(())
    }

    pub(super) fn may_store(&self, ty: &Type) -> bool {
        self.function.frame != Frame::Sealed || !ty.has_pointers()
    }

    pub(super) fn object_statement(&mut self) -> Option<()> {
        let ty = self.object_type(3);
        let space = self.object_space();
        let object = if ty.leaves().len() <= 64 { self.object(&ty, space) } else { None }?;
        self.keep(object)
    }

    pub(super) fn load_statement(&mut self) -> Option<()> {
        let base = self.find_pointer(|_| true)?;
        let pointer = self.accessible_part(base);
        let value = self.load(&pointer);
        self.keep(value)
    }

    pub(super) fn store_statement(&mut self) -> Option<()> {
        let Some(base) = self.find_pointer(|pointer| pointer.writable) else { return self.object_statement() };
        let pointer = self.accessible_part(base);
        let value = if self.may_store(pointer.pointee()) { self.value(pointer.pointee()) } else { None }?;
        self.store(&pointer, &value);
        self.keep(pointer)
    }

    pub(super) fn find_bytes(&mut self, size: usize, write: bool) -> Option<Value> {
        self.find_pointer(|Pointer { pointee, writable, .. }| {
            pointee.size() >= size
                && if write { *writable && pointee.writable_as_bytes() } else { pointee.readable_as_bytes() }
        })
    }

    /// One access at a type that no object has, such as `i200` or `<8 x i1>`.
    pub(super) fn punned_access(&mut self) -> Option<()> {
        let write = self.one_in(2);
        let ty = if write && self.sometimes(Floats, 3) { self.float_type() } else { self.integer_type() };
        let size = Some(ty.bits() / 8).filter(|size| size * 8 == ty.bits())?;
        let base = self.find_bytes(size, write)?;
        let (address, align) = self.window(&base, size, size.next_power_of_two())?;
        if write {
            let value = self.number(&ty);
            self.emit(format!("store {value}, {address}, align {align}"));
        }
        let value = self.assign(ty.clone(), format!("load {ty}, {address}, align {align}"));
        self.keep(value)
    }

    fn transfer(&mut self, to: &Value, from: &Value, length: &Value, disjoint: bool) {
        let spaces = [to, from].map(|pointer| pointer.pointer().space);
        let disjoint = disjoint || spaces[0] != spaces[1] && !spaces.contains(&GENERIC);
        let name = format!("{}.p{}.p{}.i64", if disjoint { "memcpy" } else { "memmove" }, spaces[0], spaces[1]);
        let call = self.intrinsic("void", &name, &[to, from, length, &Value::new("false", Type::Int(1))]);
        let aligned = |pointer: &Value| format!("{} align {} {},", pointer.ty, pointer.pointer().align(), pointer.name);
        let call =
            [to, from].iter().fold(call, |call, pointer| call.replacen(&format!("{pointer},"), &aligned(pointer), 1));
        self.emit(call);
    }

    pub(super) fn copy_object(&mut self) -> Option<()> {
        let from = self.find_pointer(|_| true)?;
        let ty = Some(from.pointee()).filter(|ty| self.may_store(ty))?;
        let known = if self.one_in(2) { self.find_pointer(|to| to.writable && *to.pointee == *ty) } else { None };
        let disjoint = known.is_none();
        let to = known.or_else(|| self.alloca(ty))?;
        self.transfer(&to, &from, &Type::Int(64).splat(ty.size() as u64), disjoint);
        self.keep(to)
    }

    pub(super) fn copy_or_set_bytes(&mut self) -> Option<()> {
        let target = self.find_bytes(1, true)?;
        let most = 1 + self.below(target.pointee().size().min(40));
        let (to, _) = self.window(&target, most, 4)?;
        let dynamic = self.sometimes(DynamicOffsets, 2);
        let length = if dynamic { self.index_below(most + 1) } else { Type::Int(64).splat(most as u64) };
        if self.one_in(3) {
            let byte = self.number(&Type::Int(8));
            let name = format!("memset.{}.i64", to.ty.suffix());
            let call = self.intrinsic("void", &name, &[&to, &byte, &length, &Value::new("false", Type::Int(1))]);
            self.emit(call);
        } else {
            let source = self.find_bytes(most, false)?;
            let (from, _) = self.window(&source, most, 4)?;
            self.transfer(&to, &from, &length, false);
        }
        self.keep(target)
    }

    pub(super) fn atomic(&mut self) -> Option<()> {
        let word = Type::Int(32);
        let space = if self.sometimes(LocalVariables, 2) { LOCAL } else { GLOBAL };
        let pointer = self.pointer_like(&Pointer::to(&word, space))?;
        let operand = self.number(&word);
        let order = self.one_of(&["monotonic", "seq_cst"]);
        self.keep(pointer.clone());
        let instruction = match self.below(5) {
            0 => {
                self.emit(format!("store atomic {operand}, {pointer} {order}, align 4"));
                format!("load atomic i32, {pointer} {order}, align 4")
            }
            1 => {
                let expected = if self.one_in(2) { self.load(&pointer) } else { self.number(&word) };
                return self
                    .keep_pair(&word, |_, _| format!("cmpxchg {pointer}, {expected}, {operand} {order} {order}"));
            }
            _ => {
                let operation =
                    self.one_of(&["add", "sub", "xchg", "and", "or", "xor", "nand", "min", "max", "umin", "umax"]);
                format!("atomicrmw {operation} {pointer}, {operand} {order}")
            }
        };
        let old = self.assign(word, instruction);
        self.keep(old)
    }
}
