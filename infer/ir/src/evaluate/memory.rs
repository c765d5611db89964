//! The interpreter's values and memory. An address is never a number: it is an allocation and an offset, and memory
//! keeps the addresses that it holds apart from its bytes, as an object file keeps its relocations.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::*;

/// Why a function cannot be run. The text completes "it cannot be run at compile time, because it".
#[derive(Clone, Debug, PartialEq)]
pub struct Stuck(pub String);

impl Stuck {
    pub fn out_of_steps() -> Self {
        Self(format!("takes more than {} steps", limits::CONSTRUCTOR_STEPS))
    }
}

pub type Evaluated<T> = Result<T, Stuck>;

pub fn stuck<T>(reason: impl Into<String>) -> Evaluated<T> {
    Err(Stuck(reason.into()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allocation {
    Global(GlobalId),
    Function(FuncId),
    /// An alloca. Each execution of one has a new number.
    Variable(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub allocation: Allocation,
    pub offset: i64,
}

impl Address {
    pub fn moved(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    /// An integer, zero-extended, or the bits of a float or of a pointer that is no address.
    Bits(u128),
    /// In a pointer, or in an integer as wide as one.
    Address(Address),
    Composite(Rc<[Datum]>),
}

impl Datum {
    pub fn bits(&self) -> Evaluated<u128> {
        match *self {
            Self::Bits(bits) => Ok(bits),
            _ => stuck("computes with the bits of an address"),
        }
    }

    pub fn address(&self) -> Evaluated<Address> {
        match *self {
            Self::Address(address) => Ok(address),
            _ => stuck("follows a pointer that is not the address of anything"),
        }
    }

    /// A member, element or lane.
    pub fn member(&self, index: u128) -> Evaluated<&Self> {
        match self {
            Self::Composite(members) if index < members.len() as u128 => Ok(&members[index as usize]),
            _ => stuck("takes a lane that a vector does not have"),
        }
    }

    /// A lane of a vector, or a scalar itself.
    pub fn lane(&self, index: usize) -> &Self {
        if let Self::Composite(lanes) = self { &lanes[index] } else { self }
    }
}

/// The low `bits` bits.
pub fn truncated(number: u128, bits: u64) -> u128 {
    number & (u128::MAX >> (128 - bits))
}

/// A scalar constant. `undef` is zero, as it is in compiled code.
pub fn scalar_constant(module: &Module, value: Value) -> Evaluated<Datum> {
    if let Some(Const::Wide(words)) = module.as_const(value) {
        let &[low, high] = &words[..] else { return stuck(TOO_WIDE) };
        return Ok(Datum::Bits(u128::from(high) << 64 | u128::from(low)));
    }
    Ok(match module.constant_address(value) {
        Some((Base::Zero, number)) => Datum::Bits(number.cast_unsigned().into()),
        Some((Base::Global(id), offset)) => Datum::Address(Address { allocation: Allocation::Global(id), offset }),
        Some((Base::Function(id), offset)) => Datum::Address(Address { allocation: Allocation::Function(id), offset }),
        None => return stuck("computes with the bits of an address"),
    })
}

pub const TOO_WIDE: &str = "computes with an integer of more than 128 bits";

fn is_composite(types: &Types, ty: TypeId) -> bool {
    types.is_aggregate(ty) || types.is_vector(ty)
}

/// The bytes of one allocation. Those that hold an address are zeros.
#[derive(Clone, PartialEq)]
pub struct Contents {
    bytes: Vec<u8>,
    addresses: BTreeMap<u64, Address>,
    pointer_bytes: u64,
}

impl Contents {
    pub fn zeros(types: &Types, size: u64) -> Self {
        let pointer_bytes = (types.data_layout.pointer_bits / 8).into();
        Self { bytes: vec![0; size as usize], addresses: BTreeMap::new(), pointer_bytes }
    }

    pub fn of_constant(module: &Module, ty: TypeId, value: Value) -> Evaluated<Self> {
        let mut contents = Self::zeros(&module.types, module.types.size(ty));
        contents.write_constant(module, 0, ty, value)?;
        Ok(contents)
    }

    pub fn into_bytes(self) -> Option<Vec<u8>> {
        self.addresses.is_empty().then_some(self.bytes)
    }

    fn write_constant(&mut self, module: &Module, at: u64, ty: TypeId, value: Value) -> Evaluated<()> {
        match module.as_const(value) {
            Some(Const::Zero | Const::Undef) => Ok(()),
            Some(Const::Composite(parts)) if module.types.is_aggregate(ty) => {
                for (member, &part) in module.types.members(ty).zip(parts) {
                    self.write_constant(module, at + member.offset, member.ty, part)?;
                }
                Ok(())
            }
            Some(Const::Composite(lanes)) => {
                let lanes = lanes.iter().map(|&lane| scalar_constant(module, lane)).collect::<Evaluated<_>>()?;
                self.write(&module.types, at, ty, &Datum::Composite(lanes))
            }
            _ => self.write(&module.types, at, ty, &scalar_constant(module, value)?),
        }
    }

    /// The offset, if that many bytes there are inside the allocation.
    pub fn check(&self, offset: i64, size: u64) -> Evaluated<u64> {
        match u64::try_from(offset) {
            Ok(at) if at.saturating_add(size) <= self.bytes.len() as u64 => Ok(at),
            _ => stuck("accesses memory outside a variable"),
        }
    }

    /// The addresses in some bytes, which must hold each of them whole.
    fn addresses_in(&self, at: u64, size: u64) -> Evaluated<Vec<(u64, Address)>> {
        let mut found = Vec::new();
        if size == 0 {
            return Ok(found);
        }
        for (&start, &address) in self.addresses.range((at + 1).saturating_sub(self.pointer_bytes)..at + size) {
            if start < at || start + self.pointer_bytes > at + size {
                return stuck("accesses only a part of an address");
            }
            found.push((start, address));
        }
        Ok(found)
    }

    /// The bytes, about to be overwritten.
    pub fn clear(&mut self, at: u64, size: u64) -> Evaluated<&mut [u8]> {
        for (start, _) in self.addresses_in(at, size)? {
            self.addresses.remove(&start);
        }
        Ok(&mut self.bytes[at as usize..(at + size) as usize])
    }

    pub fn copy_out(&self, at: u64, size: u64) -> Evaluated<Self> {
        let addresses = self.addresses_in(at, size)?.into_iter().map(|(start, it)| (start - at, it)).collect();
        let bytes = self.bytes[at as usize..(at + size) as usize].to_vec();
        Ok(Self { bytes, addresses, pointer_bytes: self.pointer_bytes })
    }

    pub fn copy_in(&mut self, at: u64, piece: &Self) -> Evaluated<()> {
        self.clear(at, piece.bytes.len() as u64)?.copy_from_slice(&piece.bytes);
        self.addresses.extend(piece.addresses.iter().map(|(start, &address)| (at + start, address)));
        Ok(())
    }

    pub fn read(&self, types: &Types, at: u64, ty: TypeId) -> Evaluated<Datum> {
        let size = types.store_size(ty);
        if is_composite(types, ty) {
            check_lanes(types, ty)?;
            let members = types.members(ty).map(|member| self.read(types, at + member.offset, member.ty));
            return Ok(Datum::Composite(members.collect::<Evaluated<_>>()?));
        }
        match self.addresses_in(at, size)?[..] {
            [] if size > 16 => stuck(TOO_WIDE),
            [] if size == 0 => Ok(Datum::Bits(0)),
            [] => {
                let bytes = &self.bytes[at as usize..(at + size) as usize];
                let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte));
                Ok(Datum::Bits(truncated(number, types.bits(ty))))
            }
            [(_, address)] if size == self.pointer_bytes && !types.is_float(ty) => Ok(Datum::Address(address)),
            _ => stuck("reads an address as other data"),
        }
    }

    pub fn write(&mut self, types: &Types, at: u64, ty: TypeId, datum: &Datum) -> Evaluated<()> {
        let size = types.store_size(ty);
        match datum {
            Datum::Composite(parts) => {
                check_lanes(types, ty)?;
                for (member, part) in types.members(ty).zip(parts.iter()) {
                    self.write(types, at + member.offset, member.ty, part)?;
                }
            }
            Datum::Address(address) if size == self.pointer_bytes => {
                self.clear(at, size)?.fill(0);
                self.addresses.insert(at, *address);
            }
            Datum::Address(_) => return stuck("keeps an address in an integer of another width"),
            Datum::Bits(_) if size > 16 => return stuck(TOO_WIDE),
            Datum::Bits(number) => self.clear(at, size)?.copy_from_slice(&number.to_le_bytes()[..size as usize]),
        }
        Ok(())
    }

    /// A constant of type `ty` that has exactly these contents.
    pub fn to_constant(&self, module: &mut Module, ty: TypeId) -> Evaluated<Value> {
        let value = self.constant_at(module, 0, ty)?;
        if Self::of_constant(module, ty, value)? != *self {
            return stuck("leaves data in a variable's padding");
        }
        Ok(value)
    }

    fn constant_at(&self, module: &mut Module, at: u64, ty: TypeId) -> Evaluated<Value> {
        let size = module.types.store_size(ty);
        let is_zero = self.bytes[at as usize..(at + size) as usize].iter().all(|&byte| byte == 0);
        if is_zero && self.addresses.range(at..at + size).next().is_none() {
            return Ok(module.zero(ty));
        }
        if is_composite(&module.types, ty) {
            check_lanes(&module.types, ty)?;
            let members: Vec<Member> = module.types.members(ty).collect();
            let parts = members.iter().map(|member| self.constant_at(module, at + member.offset, member.ty));
            let parts = parts.collect::<Evaluated<_>>()?;
            return Ok(module.constant(ty, Const::Composite(parts)));
        }
        let is_pointer = module.types.is_pointer(ty);
        let (value, cast) = match self.read(&module.types, at, ty)? {
            Datum::Address(address) => {
                (address_constant(module, address)?, if is_pointer { CastOp::Space } else { CastOp::PtrToInt })
            }
            datum if is_pointer => (module.int(module.types.size_t(), datum.bits()? as i64), CastOp::IntToPtr),
            _ if module.types.as_opaque(ty).is_some() => return stuck("stores a handle"),
            datum => {
                let low = datum.bits()? as u64;
                let high = (datum.bits()? >> 64) as u64;
                let is_wide = module.types.bits(ty) > 64;
                return Ok(
                    module.constant(ty, if is_wide { Const::Wide([low, high].into()) } else { Const::Bits(low) })
                );
            }
        };
        Ok(module.cast_constant(cast, value, ty))
    }
}

/// The lanes of a vector such as `<8 x i1>` share bytes.
fn check_lanes(types: &Types, ty: TypeId) -> Evaluated<()> {
    if types.is_vector(ty) && !types.lane_bits(ty).is_multiple_of(8) {
        return stuck("keeps a vector of bits in memory");
    }
    Ok(())
}

fn address_constant(module: &mut Module, address: Address) -> Evaluated<Value> {
    let start = match address.allocation {
        Allocation::Global(global) => module.address_of(global),
        // The constructor got the address from such a constant.
        Allocation::Function(function) => {
            match module.consts.iter().find(|(_, it)| **it == Const::Function(function)) {
                Some((id, _)) => id.into(),
                None => unreachable!("a function's address comes from a constant"),
            }
        }
        Allocation::Variable(_) => return stuck("leaves the address of a local variable behind"),
    };
    if address.offset == 0 {
        return Ok(start);
    }
    let ty = module.consts.ty(start.as_const().expect("an address is a constant"));
    let offset = Offset { constant: address.offset, strides: Default::default(), spelled: None };
    Ok(module.constant(ty, Const::Expr(Op::Offset(Box::new(offset)), [start].into())))
}
