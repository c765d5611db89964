//! What a launch passes to a kernel, and the check that it suits the parameter.

use super::{Buffer, Device, Error, Image, Parameter, ParameterKind, Pod, Result, Sampler};

/// One argument of a launch, or the value of a program variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// The sub-buffer that starts at this byte of a buffer. Several arguments may be in one buffer. A module with
    /// [`Abi::BufferViews`](crate::reflection::Abi::BufferViews) can reach the bytes before it too.
    Buffer(&'a Buffer, usize),
    /// A null pointer.
    Null,
    /// A number, a vector or a struct, as its bytes. A vector of three has the size of one of four.
    Value(Vec<u8>),
    /// A struct that holds pointers. Each member is a byte offset with a value, a buffer or null. Other bytes are zero.
    Struct(Vec<(usize, Argument<'a>)>),
    /// Local memory of this many bytes.
    Local(usize),
    /// An image.
    Image(&'a Image),
    /// A sampler.
    Sampler(Sampler),
    /// The elements of a shader's array of resources.
    Array(Vec<Argument<'a>>),
}

impl<'a> Argument<'a> {
    /// A pointer to the start of a buffer.
    pub fn buffer(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer, 0)
    }

    /// A number, an array that stands for a vector, or a `#[repr(C)]` struct.
    pub fn value<T: Pod>(value: T) -> Self {
        Self::Value(bytemuck::bytes_of(&value).to_vec())
    }

    /// Checks that a parameter of this kind, on this device, can take the argument.
    pub(super) fn check(&self, kind: &ParameterKind, device: &Device) -> Result<()> {
        use ParameterKind as Kind;
        match (self, kind) {
            (Self::Buffer(buffer, offset), Kind::Buffer) => {
                device.check_owns(buffer.device())?;
                buffer.check_range(*offset, 0)
            }
            (Self::Null, Kind::Buffer) | (Self::Local(1..), Kind::Local) => Ok(()),
            (Self::Value(bytes), Kind::Value { size }) if bytes.len() == *size => Ok(()),
            (Self::Value(bytes), Kind::PushConstants { size })
                if (*size..=size.next_multiple_of(16)).contains(&bytes.len()) =>
            {
                Ok(())
            }
            (Self::Struct(members), Kind::Value { size } | Kind::PushConstants { size }) => {
                check_members(members, *size, device)
            }
            (Self::Image(image), Kind::Image) => device.check_owns(image.device()),
            (Self::Sampler(sampler), Kind::Sampler) => sampler.check(),
            (Self::Array(elements), Kind::Array { element, length })
                if !elements.is_empty() && length.is_none_or(|length| length == elements.len()) =>
            {
                elements.iter().try_for_each(|each| each.check(element, device))
            }
            _ => Err(Error::invalid(format!("it takes {kind}, and is given {}", self.description()))),
        }
    }

    /// Checks a buffer's elements against the pointee that was inferred for its parameter.
    pub(super) fn check_contents(&self, parameter: &Parameter) -> Result<()> {
        let (Self::Buffer(Buffer { element: Some(given), .. }, _), Some(wanted)) = (self, parameter.number) else {
            return Ok(());
        };
        // Any data may be read as bytes, and an optimiser moves several numbers as one wider integer.
        let may_be_anything = !wanted.is_float && (wanted.bits == 8 || wanted.bits > given.bits);
        if *given == wanted || may_be_anything {
            return Ok(());
        }
        let given = format!("{}{}", if given.is_float { 'f' } else { 'i' }, given.bits);
        Err(Error::invalid(format!("the kernel takes its elements as {wanted}, and they are {given}"))
            .help("convert them, or if their bits are meant, give those as unsigned integers"))
    }

    pub(super) fn images(&self) -> impl Iterator<Item = &'a Image> {
        let elements = if let Self::Array(elements) = self { &elements[..] } else { std::slice::from_ref(self) };
        elements.iter().filter_map(|element| if let &Self::Image(image) = element { Some(image) } else { None })
    }

    fn description(&self) -> String {
        match self {
            Self::Buffer(..) => "a buffer".into(),
            Self::Null => "null".into(),
            Self::Value(bytes) => format!("a value of {} bytes", bytes.len()),
            Self::Struct(_) => "a struct".into(),
            Self::Local(bytes) => format!("{bytes} bytes of local memory"),
            Self::Image(_) => "an image".into(),
            Self::Sampler(_) => "a sampler".into(),
            Self::Array(elements) => format!("an array of {}", elements.len()),
        }
    }

    /// The bytes of a checked value or struct of this size, with the address of each buffer in it.
    pub(super) fn bytes(&self, size: usize) -> Result<Vec<u8>> {
        let members = match self {
            Self::Value(bytes) => return Ok(bytes[..size].to_vec()),
            Self::Struct(members) => members,
            _ => unreachable!("only a value or a struct passes the check for one"),
        };
        let mut whole = vec![0; size];
        for (offset, member) in members {
            let bytes = match member {
                Self::Value(bytes) => &bytes[..],
                Self::Buffer(buffer, start) => &(buffer.address()? + *start as u64).to_ne_bytes(),
                _ => &[0; 8],
            };
            whole[*offset..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(whole)
    }
}

fn check_members(members: &[(usize, Argument)], size: usize, device: &Device) -> Result<()> {
    for (offset, member) in members {
        let length = match member {
            Argument::Value(bytes) => bytes.len(),
            Argument::Buffer(..) | Argument::Null => member.check(&ParameterKind::Buffer, device).map(|()| 8)?,
            _ => return Err(Error::invalid(format!("a struct cannot hold {}", member.description()))),
        };
        if offset.checked_add(length).is_none_or(|end| end > size) {
            return Err(Error::invalid(format!(
                "the struct has {size} bytes, and is given a member of {length} bytes at offset {offset}"
            )));
        }
    }
    Ok(())
}
