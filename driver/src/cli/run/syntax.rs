//! How a kernel's argument is written on the command line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::de::value::{Error as NameError, StrDeserializer};

use super::array::{Array, ArraySource};
use super::list;
use super::number::Scalar;
use crate::cli::lowering::parse_size;
use crate::run::{ImageFormat, Sampler, Shape};

pub const FORMS: &str = "\
Arguments:
  f32=2   u8=1,2,3,4               a value or a vector; the types are i8 to i64, u8 to u64, and f16 to f64
  f32:1,2,3   i32:0..8:2,7*3       a buffer of numbers, ranges without their ends, and repeats
  f32:zeros=1024                   a buffer of zeros
  @x.npy   f32:@x.bin              a buffer from NumPy's file, or from raw bytes
  null   arg0   arg0+16            no buffer, or a byte of an earlier argument's
  local:4K                         local memory
  image2d:4x2:rgba:f32:0..32       an image: its shape, size, channels and their type, and a list or a file
  sampler:normalized,repeat,linear a sampler
  '{u32=4; f32:1..5}'              a struct, laid out as in C; or a shader's array of resources";

const SHAPES: [(&str, Shape); 6] = [
    ("image1d", Shape::Line),
    ("image1d_array", Shape::LineArray),
    ("image1d_buffer", Shape::Buffer),
    ("image2d", Shape::Plane),
    ("image2d_array", Shape::PlaneArray),
    ("image3d", Shape::Volume),
];

/// An argument as it was written. Its files are not read yet.
#[derive(Clone, Debug)]
pub enum Given {
    Value(ArraySource),
    Buffer(ArraySource),
    Null,
    /// A byte of the buffer of an earlier argument.
    Alias {
        argument: usize,
        offset: usize,
    },
    Local(usize),
    Image(ImageFormat, ArraySource),
    Sampler(Sampler),
    /// A struct or an array of resources. The parameter says which.
    Group(Vec<Given>),
}

impl Given {
    /// Whether it points past the start of a buffer.
    pub fn needs_view(&self) -> bool {
        match self {
            Self::Alias { offset, .. } => *offset != 0,
            Self::Group(members) => members.iter().any(Self::needs_view),
            _ => false,
        }
    }

    /// Whether it is a struct or an array with a buffer in it.
    pub fn holds_buffer(&self) -> bool {
        let Self::Group(members) = self else { return false };
        members.iter().any(|member| matches!(member, Self::Buffer(_) | Self::Alias { .. }) || member.holds_buffer())
    }

    /// The files that it reads.
    pub fn files(&self) -> Vec<&Path> {
        match self {
            Self::Value(ArraySource::File(_, path))
            | Self::Buffer(ArraySource::File(_, path))
            | Self::Image(_, ArraySource::File(_, path)) => vec![path],
            Self::Group(members) => members.iter().flat_map(Self::files).collect(),
            _ => Vec::new(),
        }
    }
}

impl FromStr for Given {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text == "null" {
            return Ok(Self::Null);
        }
        if let Some(members) = text.strip_prefix('{') {
            let members = members.strip_suffix('}').filter(|members| !members.contains('{'));
            let members =
                members.ok_or("a struct is one pair of braces: list an inner struct's members in its place")?;
            return members.split(';').map(str::parse).collect::<Result<_, _>>().map(Self::Group);
        }
        if let Some(path) = text.strip_prefix('@') {
            return Ok(Self::Buffer(ArraySource::File(None, path.into())));
        }
        if let Some(place) = text.strip_prefix("arg") {
            let (argument, offset) = place.split_once('+').unwrap_or((place, "0"));
            let (Ok(argument), Ok(offset)) = (argument.parse(), offset.parse()) else {
                return Err("an earlier buffer is written as arg0, or arg0+16 for its byte 16".into());
            };
            return Ok(Self::Alias { argument, offset });
        }
        let Some(split) = text.find([':', '=']) else {
            return Err("an argument starts with its type, as in f32=2 for a value, or f32:1,2,3 for a buffer".into());
        };
        let head = &text[..split];
        let rest = &text[split + 1..];
        match head {
            "local" => Ok(Self::Local(parse_size(rest)? as usize)),
            "sampler" => sampler(rest).map(Self::Sampler),
            _ if head.starts_with("image") => image(head, rest),
            _ if text[split..].starts_with('=') => contents(head.parse()?, rest).map(Self::Value),
            _ => contents(head.parse()?, rest).map(Self::Buffer),
        }
    }
}

fn contents(scalar: Scalar, text: &str) -> Result<ArraySource, String> {
    match text.strip_prefix('@') {
        Some(path) => Ok(ArraySource::File(Some(scalar), path.into())),
        None => Array::flat(scalar, list::parse(scalar, text)?).map(ArraySource::List),
    }
}

/// One of the runtime's enumerants, by the name that serde gives it.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    T::deserialize(StrDeserializer::<NameError>::new(name)).map_err(|error| error.to_string())
}

fn sampler(words: &str) -> Result<Sampler, String> {
    let mut sampler = Sampler::default();
    for word in words.split(',') {
        match word {
            "normalized" => sampler.normalized = true,
            "linear" | "nearest" => sampler.linear = word == "linear",
            _ => sampler.addressing = named(word).map_err(|error| error + ", `normalized`, `nearest` or `linear`")?,
        }
    }
    Ok(sampler)
}

fn image(shape: &str, rest: &str) -> Result<Given, String> {
    let Some(&(_, shape)) = SHAPES.iter().find(|(name, _)| *name == shape) else {
        return Err(format!("an image's shape is one of {}", SHAPES.map(|(name, _)| name).join(", ")));
    };
    let [size, order, channel, texels] = rest.splitn(4, ':').collect::<Vec<_>>()[..] else {
        return Err("an image is SHAPE:SIZE:CHANNELS:TYPE:TEXELS, as in image2d:4x2:rgba:f32:zeros=32".into());
    };
    let size: Result<Vec<usize>, _> = size.split('x').map(str::parse).collect();
    let size = size.map_err(|_| "an image's size is written as 640x480")?;
    let format = ImageFormat::new(shape, size, named(order)?, named(channel)?);
    // A normalised channel is written as the integer that it stores.
    let scalar = channel.replace("snorm", "i").replace("unorm", "u").parse()?;
    Ok(Given::Image(format, contents(scalar, texels)?))
}

/// The compiler's error, or the runtime's.
pub(super) type Failure = Box<dyn std::error::Error>;

pub(super) fn pair<K: From<String>, V: FromStr<Err: Display>>(text: &str) -> Result<(K, V), String> {
    let (key, value) = text.split_once('=').ok_or("it has no `=`")?;
    Ok((key.to_owned().into(), value.parse().map_err(|error: V::Err| error.to_string())?))
}
