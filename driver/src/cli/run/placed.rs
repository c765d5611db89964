//! An argument whose files are read, and whose buffers and images are on the device.

use super::array::{Array, ArrayLayout};
use super::number::NumberClass;
use super::syntax::Given;
use crate::reflection::Variable;
use crate::run::{Argument, Buffer, Device, Error, Image, Parameter, ParameterKind, Sampler};

const POINTER_BYTES: usize = 8;

pub enum Placed {
    Value(Array),
    Buffer(Buffer, ArrayLayout),
    Null,
    Alias(Buffer, usize),
    Local(usize),
    Image(Image, ArrayLayout),
    Sampler(Sampler),
    Group(Vec<Placed>),
}

impl Placed {
    /// `earlier` holds the arguments before this one.
    pub fn new(device: &Device, given: &Given, earlier: &[Placed]) -> Result<Self, Error> {
        Ok(match given {
            Given::Value(contents) => Self::Value(contents.load().map_err(Error::invalid)?),
            Given::Buffer(contents) => {
                let Array { layout, bytes } = contents.load().map_err(Error::invalid)?;
                let mut buffer = device.buffer(&bytes)?;
                buffer.element = (layout.scalar.class != NumberClass::Unsigned && layout.scalar.bytes > 1)
                    .then(|| layout.scalar.number());
                Self::Buffer(buffer, layout)
            }
            Given::Null => Self::Null,
            &Given::Alias { argument, offset } => match earlier.get(argument) {
                Some(Self::Buffer(buffer, _)) => Self::Alias(buffer.clone(), offset),
                _ => {
                    return Err(Error::invalid(format!(
                        "argument {argument} is not an earlier one with its own buffer"
                    )));
                }
            },
            &Given::Local(bytes) => Self::Local(bytes),
            Given::Image(format, contents) => {
                let Array { layout, bytes } = contents.load().map_err(Error::invalid)?;
                // NumPy puts the slowest axis first, and has no axis for a single channel.
                let channels = Some(format.channels()).filter(|&channels| channels > 1);
                let shape = format.size.iter().rev().copied().chain(channels);
                Self::Image(device.image(format, &bytes)?, ArrayLayout::new(layout.scalar, shape))
            }
            &Given::Sampler(sampler) => Self::Sampler(sampler),
            Given::Group(members) => {
                Self::Group(members.iter().map(|member| Self::new(device, member, earlier)).collect::<Result<_, _>>()?)
            }
        })
    }

    /// Refuses what has the right size for the parameter and the wrong type. The launch checks all else.
    pub fn check_type(&self, parameter: &Parameter) -> Result<(), Error> {
        match (self, &parameter.kind, parameter.number) {
            (Self::Value(_), ParameterKind::Buffer, _) => {
                Err(Error::invalid("it takes a buffer, and is given a value")
                    .help("write a buffer with a colon, as in f32:1,2,3, or give null"))
            }
            (Self::Buffer(..), ParameterKind::Value { .. }, _) => {
                Err(Error::invalid(format!("it takes {}, and is given a buffer", parameter.kind))
                    .help("write a value with an equals sign, as in f32=2"))
            }
            (Self::Value(Array { layout: ArrayLayout { scalar, .. }, .. }), _, Some(wanted))
                if scalar.number() != wanted =>
            {
                Err(Error::invalid(format!("it takes {wanted}, and is given {scalar}")))
            }
            _ => Ok(()),
        }
    }

    /// Unsigned integers stand for any bits, and anything may be given to bytes.
    pub fn check_variable(&self, variable: &Variable) -> Result<(), Error> {
        let (Self::Value(array), Some(wanted)) = (self, variable.element) else { return Ok(()) };
        let scalar = array.layout.scalar;
        if scalar.number() == wanted || scalar.to_string().starts_with('u') || wanted.bits == 8 {
            return Ok(());
        }
        Err(Error::invalid(format!("the variable `{}` holds {wanted}, and is given {scalar}", variable.name)))
    }

    /// What to pass to a parameter of this kind. `None` stands for a member of a struct, or a variable.
    pub fn argument(&self, kind: Option<&ParameterKind>) -> Argument<'_> {
        match self {
            Self::Value(array) => {
                let mut bytes = array.bytes.clone();
                let lane = array.layout.scalar.bytes;
                // A vector of three takes the room of four.
                if bytes.len() == 3 * lane
                    && matches!(kind, Some(ParameterKind::Value { size, .. }) if *size == 4 * lane)
                {
                    bytes.resize(4 * lane, 0);
                }
                Argument::Value(bytes)
            }
            Self::Buffer(buffer, _) => Argument::buffer(buffer),
            Self::Null => Argument::Null,
            Self::Alias(buffer, offset) => Argument::Buffer(buffer, *offset),
            Self::Local(bytes) => Argument::Local(*bytes),
            Self::Image(image, _) => Argument::Image(image),
            Self::Sampler(sampler) => Argument::Sampler(*sampler),
            Self::Group(elements) if matches!(kind, Some(ParameterKind::Array { .. })) => {
                Argument::Array(elements.iter().map(|element| element.argument(None)).collect())
            }
            Self::Group(members) => {
                let mut laid_out = Vec::new();
                let mut end = 0usize;
                for member in members {
                    let (size, align) = match member {
                        Self::Value(array) => (array.bytes.len(), array.layout.scalar.bytes),
                        _ => (POINTER_BYTES, POINTER_BYTES),
                    };
                    let offset = end.next_multiple_of(align);
                    laid_out.push((offset, member.argument(None)));
                    end = offset + size;
                }
                Argument::Struct(laid_out)
            }
        }
    }

    /// Its buffers and images, each with what its name has after the argument's: nothing, or `.1` for a member.
    pub fn memories(&self) -> Vec<(String, &Self)> {
        match self {
            Self::Buffer(..) | Self::Image(..) => vec![(String::new(), self)],
            Self::Group(members) => {
                let held = members.iter().enumerate().filter(|(_, member)| !member.memories().is_empty());
                held.map(|(position, member)| (format!(".{position}"), member)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Copies one of the `memories` to the host.
    pub fn read(&self) -> Result<Array, Error> {
        match self {
            Self::Buffer(buffer, layout) => Ok(Array { layout: layout.clone(), bytes: buffer.read()? }),
            Self::Image(image, layout) => Ok(Array { layout: layout.clone(), bytes: image.read()? }),
            _ => unreachable!("only buffers and images are memories"),
        }
    }
}
