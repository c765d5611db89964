//! The generator's types. They say more than LLVM's, and what they say is what keeps a program well defined.

use std::fmt;
use std::rc::Rc;

use crate::generate::{comma_separated, pointer_text};

pub const PRIVATE: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const CONSTANT: u32 = 2;
pub const LOCAL: u32 = 3;
pub const GENERIC: u32 = 4;

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(usize),
    /// Always holds a whole number below 256, so that arithmetic is exact.
    Float(usize),
    Pointer(Pointer),
    Vector(usize, Rc<Type>),
    Array(usize, Rc<Type>),
    Struct(Rc<Struct>),
}

/// Always points to a live, initialised `pointee`.
#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub space: u32,
    pub pointee: Rc<Type>,
    pub writable: bool,
    /// Whether the address has the pointee's natural alignment.
    pub aligned: bool,
}

#[derive(PartialEq)]
pub struct Struct {
    pub name: String,
    pub packed: bool,
    pub fields: Vec<Type>,
}

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub ty: Type,
}

impl Pointer {
    pub fn to(pointee: &Type, space: u32) -> Self {
        Self { space, pointee: Rc::new(pointee.clone()), writable: space != CONSTANT, aligned: true }
    }

    pub fn align(&self) -> usize {
        if self.aligned { self.pointee.align() } else { 1 }
    }

    /// The pointer to a `part` that lies some multiple of `offset` bytes further on.
    pub fn inner(&self, part: &Type, offset: usize) -> Self {
        let aligned = self.align() >= part.align() && offset.is_multiple_of(part.align());
        Self { pointee: Rc::new(part.clone()), aligned, ..*self }
    }

    pub fn can_stand_for(&self, wanted: &Self) -> bool {
        (self.space, &self.pointee) == (wanted.space, &wanted.pointee)
            && self.writable >= wanted.writable
            && self.aligned >= wanted.aligned
    }
}

impl Type {
    pub fn lanes(&self) -> usize {
        if let Self::Vector(lanes, _) = self { *lanes } else { 1 }
    }

    pub fn scalar(&self) -> &Self {
        if let Self::Vector(_, lane) = self { lane } else { self }
    }

    /// This scalar or vector shape, made of `scalar`.
    pub fn with_scalar(&self, scalar: Self) -> Self {
        if let Self::Vector(lanes, _) = self { Self::Vector(*lanes, Rc::new(scalar)) } else { scalar }
    }

    /// The width of a number or of a vector of numbers, and 0 for anything else.
    pub fn bits(&self) -> usize {
        match self.scalar() {
            Self::Int(bits) | Self::Float(bits) => bits * self.lanes(),
            _ => 0,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.scalar(), Self::Int(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Int(_) | Self::Float(_) => self.bits().div_ceil(8).next_power_of_two(),
            Self::Pointer(_) => 8,
            Self::Vector(lanes, lane) => (lanes * lane.size()).next_power_of_two(),
            Self::Array(length, element) => length * element.size(),
            Self::Struct(_) => {
                self.parts().last().map_or(0, |(offset, last)| offset + last.size()).next_multiple_of(self.align())
            }
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array(_, element) => element.align(),
            Self::Struct(body) if body.packed => 1,
            Self::Struct(body) => body.fields.iter().map(Self::align).max().unwrap_or(1),
            _ => self.size(),
        }
    }

    /// The fields, elements or lanes, each with its offset.
    pub fn parts(&self) -> Vec<(usize, Self)> {
        match self {
            Self::Vector(count, part) | Self::Array(count, part) => {
                (0..*count).map(|index| (index * part.size(), (**part).clone())).collect()
            }
            Self::Struct(body) => {
                let mut end = 0usize;
                let place = |field: &Self| {
                    let offset = if body.packed { end } else { end.next_multiple_of(field.align()) };
                    end = offset + field.size();
                    (offset, field.clone())
                };
                body.fields.iter().map(place).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn leaves(&self) -> Vec<Self> {
        let parts = self.parts();
        if parts.is_empty() { vec![self.clone()] } else { parts.iter().flat_map(|(_, part)| part.leaves()).collect() }
    }

    pub fn has_pointers(&self) -> bool {
        self.leaves().iter().any(|leaf| matches!(leaf, Self::Pointer(_)))
    }

    /// Whether every bit is data: there is no padding and no address.
    pub fn readable_as_bytes(&self) -> bool {
        self.leaves().iter().map(Self::bits).sum::<usize>() == 8 * self.size()
    }

    /// Whether any bytes make a valid value.
    pub fn writable_as_bytes(&self) -> bool {
        self.readable_as_bytes() && self.leaves().iter().all(Self::is_integer)
    }

    /// The type's spelling in the name of an intrinsic.
    pub fn suffix(&self) -> String {
        match self {
            Self::Vector(lanes, lane) => format!("v{lanes}{}", lane.suffix()),
            Self::Float(bits) => format!("f{bits}"),
            Self::Pointer(pointer) => format!("p{}", pointer.space),
            _ => self.to_string(),
        }
    }

    /// A constant with `number`, truncated, in every lane.
    pub fn splat(&self, number: u64) -> Value {
        let name = match self {
            Self::Vector(_, lane) => format!("splat ({})", lane.splat(number)),
            Self::Float(_) => format!("{}.0", number % 256),
            _ => (number & (u64::MAX >> 64usize.saturating_sub(self.bits()))).to_string(),
        };
        Value { name, ty: self.clone() }
    }
}

impl Value {
    pub fn new(name: impl ToString, ty: Type) -> Self {
        Self { name: name.to_string(), ty }
    }

    pub fn pointer(&self) -> &Pointer {
        let Type::Pointer(pointer) = &self.ty else { panic!("{self} is not a pointer") };
        pointer
    }

    pub fn pointee(&self) -> &Type {
        &self.pointer().pointee
    }
}

impl Struct {
    pub fn braced(&self, contents: &str) -> String {
        if self.packed { format!("<{{ {contents} }}>") } else { format!("{{ {contents} }}") }
    }

    pub fn definition(&self) -> String {
        format!("{} = type {}", self.name, self.braced(&comma_separated(&self.fields)))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(bits) => f.write_str(if *bits == 32 { "float" } else { "double" }),
            Self::Pointer(pointer) => f.write_str(&pointer_text(pointer.space)),
            Self::Vector(lanes, lane) => write!(f, "<{lanes} x {lane}>"),
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Struct(body) => f.write_str(&body.name),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}
