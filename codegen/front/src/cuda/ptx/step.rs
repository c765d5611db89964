//! One instruction while it is being lowered: its modifiers, and the reading and writing of its operands.
//!
//! Each method gives `None` if the instruction is not as it expects, and the statement is then refused. A modifier
//! that nothing has taken is such a case too, so none is ever ignored by accident.

use spv_infer_ir::*;

use super::registers::Registers;
use super::syntax::{Atom, Instruction, Operand};
use super::types::{Kind, Type, reinterpret};
use super::{refusals, special};
use crate::cuda::operations::look_up;
use crate::cuda::warps::Warp;

pub struct Step<'a, 'm> {
    pub b: &'a mut Builder<'m>,
    pub warp: &'a Warp,
    pub registers: &'a mut Registers,
    pub instruction: &'a Instruction,
    /// The opcode without its modifiers.
    pub name: &'a str,
    /// Those that have not been taken yet.
    pub modifiers: Vec<&'a str>,
    /// The registers change only once the whole instruction has been read.
    pub results: Vec<(&'a str, Value)>,
    /// Why the instruction is refused, if an operand is to blame.
    pub fault: Option<String>,
}

impl<'a> Step<'a, '_> {
    pub fn take(&mut self, modifier: &str) -> bool {
        self.choose(&[(modifier, ())]).is_some()
    }

    /// Takes the first modifier that is in the table, and gives its meaning.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| look_up(table, modifier))
    }

    pub fn take_with<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let position = self.modifiers.iter().position(|modifier| meaning(modifier).is_some())?;
        meaning(self.modifiers.remove(position))
    }

    /// Takes the next of the instruction's types.
    pub fn ty(&mut self) -> Option<Type> {
        Some(self.take_with(Type::parse)?.on_device(&self.warp.profile))
    }

    /// Gives `None`, and blames an operand for that.
    pub fn fail<T>(&mut self, fault: String) -> Option<T> {
        self.fault.get_or_insert(fault);
        None
    }

    pub fn has_floats(&self) -> bool {
        self.modifiers.iter().any(|modifier| Type::parse(modifier).is_some_and(Type::is_float))
    }

    pub fn expect_operands(&self, count: usize) -> Option<()> {
        (self.instruction.operands.len() == count).then_some(())
    }

    /// The operand's atoms: those of a list, or itself.
    pub fn atoms(&self, position: usize) -> Option<&'a [Atom]> {
        match self.instruction.operands.get(position)? {
            Operand::Atom(atom) => Some(std::slice::from_ref(atom)),
            Operand::List(atoms) => Some(atoms),
            Operand::Address { .. } => None,
        }
    }

    pub fn atom(&self, position: usize) -> Option<&'a Atom> {
        if let [only] = self.atoms(position)? { Some(only) } else { None }
    }

    pub fn read(&mut self, position: usize, ty: Type) -> Option<Value> {
        self.value(self.atom(position)?, ty)
    }

    /// All the operands after the result, if there are just that many.
    pub fn sources<const N: usize>(&mut self, types: [Type; N]) -> Option<[Value; N]> {
        self.expect_operands(N + 1)?;
        let values: Option<Vec<Value>> = (1..).zip(types).map(|(position, ty)| self.read(position, ty)).collect();
        values?.try_into().ok()
    }

    /// What a register holds, as it was written.
    pub fn held(&self, atom: &Atom) -> Option<Value> {
        if let Atom::Register(name) = atom { self.registers.get(name) } else { None }
    }

    pub fn value(&mut self, atom: &Atom, ty: Type) -> Option<Value> {
        let b = &mut *self.b;
        let wanted = ty;
        let ty = ty.in_ir(&mut b.types);
        let is_number = wanted.kind == Kind::Float && wanted.lanes == 1;
        let value = match *atom {
            Atom::Register(ref name) => match self.registers.get(name) {
                Some(value) => value,
                None if self.registers.bits(name).is_some() => b.zero(ty),
                None if let Some(value) = special::read(b, self.warp, name) => value,
                None => return self.fail(refusals::of_register(name)),
            },
            Atom::Negated(ref name) => {
                let value = self.value(&Atom::Register(name.clone()), Type::PREDICATE)?;
                self.b.not(value)
            }
            Atom::Integer(value) if is_number => b.float(ty, value as f64),
            Atom::Double(value) if is_number => b.float(ty, value),
            Atom::Single(bits) if is_number && ty != TypeId::F32 => b.float(ty, f32::from_bits(bits).into()),
            Atom::Integer(value) => b.int(TypeId::I64, value),
            Atom::Double(value) => b.int(TypeId::I64, value.to_bits() as i64),
            Atom::Single(bits) => b.u32(bits),
        };
        reinterpret(self.b, value, ty, wanted.is_signed())
    }

    pub fn values(&mut self, atoms: &[Atom], ty: Type) -> Option<Vec<Value>> {
        atoms.iter().map(|atom| self.value(atom, ty)).collect()
    }

    /// Sets the first operand.
    pub fn write(&mut self, value: Value, ty: Type) -> Option<()> {
        self.assign(self.atom(0)?, value, ty)
    }

    /// A register may be wider than the instruction's type, and the value is then extended as that type says.
    pub fn assign(&mut self, atom: &'a Atom, mut value: Value, ty: Type) -> Option<()> {
        let Atom::Register(name) = atom else { return None };
        if name == "_" {
            return Some(());
        }
        let Some(bits) = self.registers.bits(name) else { return self.fail(refusals::of_register(name)) };
        if self.b.types.bits(self.b.ty(value)) != u64::from(bits) {
            let integer = self.b.types.int(bits);
            value = reinterpret(self.b, value, integer, ty.is_signed())?;
        }
        self.results.push((name, value));
        Some(())
    }

    /// Sets the predicate after the bar, if the instruction has one.
    pub fn write_second(&mut self, compute: impl FnOnce(&mut Builder) -> Value) -> Option<()> {
        let Some(atom) = &self.instruction.second else { return Some(()) };
        let value = compute(self.b);
        self.assign(atom, value, Type::PREDICATE)
    }
}
