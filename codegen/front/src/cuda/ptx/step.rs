//! One instruction while it is being lowered: its modifiers, and the reading and writing of its operands.
//!
//! Each method gives `None` if the instruction is not as it expects, and the statement is then refused. A modifier
//! that nothing has taken is such a case too, so none is ever ignored by accident.

use spv_infer_ir::*;

use super::registers::RegisterFile;
use super::syntax::{Atom, PtxInstruction, PtxOperand};
use super::types::{PtxKind, PtxType, reinterpret};
use super::{refusals, special};
use crate::cuda::warps::Warp;
use crate::tables::look_up;

pub struct PtxStep<'a, 'm> {
    pub b: &'a mut Builder<'m>,
    pub warp: &'a Warp,
    pub registers: &'a mut RegisterFile,
    pub instruction: &'a PtxInstruction,
    /// The opcode without its modifiers.
    pub name: &'a str,
    /// Those that have not been taken yet.
    pub modifiers: Vec<&'a str>,
    /// The registers change only once the whole instruction has been read.
    pub results: Vec<(&'a str, Value)>,
    /// Why the instruction is refused, if an operand is to blame.
    pub fault: Option<String>,
}

impl<'a> PtxStep<'a, '_> {
    pub fn take(&mut self, modifier: &str) -> bool {
        self.choose(&[(modifier, ())]).is_some()
    }

    /// Takes the first modifier that is in the table, and gives its meaning.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| look_up(table, modifier))
    }

    /// The same, for a modifier that the instruction cannot do without.
    pub fn expect_one<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.choose(table).or_else(|| {
            let names: Vec<String> = table.iter().map(|(name, _)| format!("`.{name}`")).collect();
            self.needs(&format!("one of {}", names.join(", ")))
        })
    }

    pub fn take_with<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let position = self.modifiers.iter().position(|modifier| meaning(modifier).is_some())?;
        meaning(self.modifiers.remove(position))
    }

    /// Takes the next of the instruction's types.
    pub fn ty(&mut self) -> Option<PtxType> {
        let ty = self.take_with(PtxType::parse).or_else(|| self.needs("a supported type, such as `.u32` or `.f32`"))?;
        Some(ty.on_device(&self.warp.profile))
    }

    /// How many elements `.v2` or `.v4` asks for.
    pub fn vector_length(&mut self) -> u32 {
        self.choose(&[("v2", 2), ("v4", 4)]).unwrap_or(1)
    }

    /// Gives `None`, and blames an operand for that.
    pub fn fail<T>(&mut self, fault: String) -> Option<T> {
        self.fault.get_or_insert(fault);
        None
    }

    /// Gives `None`, and says what the instruction lacks, unless its whole family is refused.
    pub fn needs<T>(&mut self, what: &str) -> Option<T> {
        let opcode = &self.instruction.opcode;
        let fault = || format!("the PTX instruction `{opcode}` needs {what}");
        self.fail(refusals::reason_to_refuse(opcode).map_or_else(fault, str::to_owned))
    }

    /// The same, for what one operand must be. Messages count operands from 1.
    pub fn needs_at<T>(&mut self, position: usize, what: &str) -> Option<T> {
        self.needs(&format!("{what} as operand {}", position + 1))
    }

    pub fn has_floats(&self) -> bool {
        self.modifiers.iter().any(|modifier| PtxType::parse(modifier).is_some_and(PtxType::is_float))
    }

    pub fn has_operands(&self, count: usize) -> bool {
        self.instruction.operands.len() == count
    }

    pub fn expect_operands(&mut self, count: usize) -> Option<()> {
        let given = self.instruction.operands.len();
        if given == count { Some(()) } else { self.needs(&format!("{count} operands, but has {given}")) }
    }

    /// The operand's atoms: those of a list, or itself.
    pub fn atoms(&self, position: usize) -> Option<&'a [Atom]> {
        match self.instruction.operands.get(position)? {
            PtxOperand::Atom(atom) => Some(std::slice::from_ref(atom)),
            PtxOperand::List(atoms) => Some(atoms),
            PtxOperand::Address { .. } => None,
        }
    }

    /// The atoms of an operand that must have just this many.
    pub fn list(&mut self, position: usize, count: u32) -> Option<&'a [Atom]> {
        match self.atoms(position) {
            Some(atoms) if atoms.len() == count as usize => Some(atoms),
            _ if count == 1 => self.needs_at(position, "one register or number"),
            _ => self.needs_at(position, &format!("a list of {count} registers in braces")),
        }
    }

    pub fn read(&mut self, position: usize, ty: PtxType) -> Option<Value> {
        let atom = &self.list(position, 1)?[0];
        self.value(atom, ty)
    }

    /// All the operands after the result, if there are just that many.
    pub fn read_sources(&mut self, types: &[PtxType]) -> Option<Vec<Value>> {
        self.expect_operands(1 + types.len())?;
        (1..).zip(types).map(|(position, &ty)| self.read(position, ty)).collect()
    }

    pub fn sources<const N: usize>(&mut self, types: [PtxType; N]) -> Option<[Value; N]> {
        self.read_sources(&types)?.try_into().ok()
    }

    /// What a register holds, as it was written.
    pub fn held(&self, atom: &Atom) -> Option<Value> {
        if let Atom::Register(name) = atom { self.registers.get(name) } else { None }
    }

    pub fn value(&mut self, atom: &Atom, ty: PtxType) -> Option<Value> {
        let b = &mut *self.b;
        let wanted = ty;
        let ty = ty.in_ir(&mut b.types);
        let is_number = wanted.kind == PtxKind::Float && wanted.lanes == 1;
        let value = match *atom {
            Atom::Register(ref name) => match self.registers.get(name) {
                Some(value) => value,
                None if self.registers.bits(name).is_some() => b.zero(ty),
                None if let Some(value) = special::read(b, self.warp, name) => value,
                None => return self.fail(refusals::of_register(name)),
            },
            Atom::Negated(ref name) => {
                let value = self.value(&Atom::Register(name.clone()), PtxType::PREDICATE)?;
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

    pub fn values(&mut self, atoms: &[Atom], ty: PtxType) -> Option<Vec<Value>> {
        atoms.iter().map(|atom| self.value(atom, ty)).collect()
    }

    /// Sets the first operand.
    pub fn write(&mut self, value: Value, ty: PtxType) -> Option<()> {
        let target = &self.list(0, 1)?[0];
        self.assign(target, value, ty)
    }

    /// Sets each register of a list.
    pub fn assign_all(&mut self, targets: &'a [Atom], values: Vec<Value>, ty: PtxType) -> Option<()> {
        targets.iter().zip(values).try_for_each(|(target, value)| self.assign(target, value, ty))
    }

    /// A register may be wider than the instruction's type, and the value is then extended as that type says.
    pub fn assign(&mut self, atom: &'a Atom, mut value: Value, ty: PtxType) -> Option<()> {
        let Atom::Register(name) = atom else { return self.needs("a register for each result") };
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
    pub fn write_second(&mut self, value: Value) -> Option<()> {
        let Some(atom) = &self.instruction.second else { return Some(()) };
        self.assign(atom, value, PtxType::PREDICATE)
    }
}
