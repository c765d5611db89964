//! The formats of images. The enumerants have OpenCL's numbers, which kernels see on Vulkan too.

use serde::{Deserialize, Serialize};

use super::launch::three;
use super::{Error, Result};

/// The axes of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// `image2d_t`.
    #[serde(rename = "2d")]
    Plane = 0x10f1,
    /// `image3d_t`.
    #[serde(rename = "3d")]
    Volume,
    /// `image2d_array_t`.
    #[serde(rename = "2d-array")]
    PlaneArray,
    /// `image1d_t`.
    #[serde(rename = "1d")]
    Line,
    /// `image1d_array_t`.
    #[serde(rename = "1d-array")]
    LineArray,
    /// `image1d_buffer_t`, which Vulkan calls a texel buffer.
    #[serde(rename = "buffer")]
    Buffer,
}

/// The channels of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is OpenCL's channel order of the same name")]
pub enum Order {
    R = 0x10b0,
    Rg = 0x10b2,
    Rgba = 0x10b5,
}

/// The type of one channel. A kernel reads the normalised integers as floats from -1 or 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its type and its bits")]
pub enum Channel {
    Snorm8 = 0x10d0,
    Snorm16,
    Unorm8,
    Unorm16,
    I8 = 0x10d7,
    I16,
    I32,
    U8,
    U16,
    U32,
    F16,
    F32,
}

impl Channel {
    pub(super) fn is_read_as_float(self) -> bool {
        !self.is_signed_integer() && !matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    pub(super) fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32)
    }
}

/// The name that users write for a shape, an order or a channel.
pub(super) fn spelling(value: impl Serialize) -> String {
    serde_json::to_value(value).and_then(serde_json::from_value).expect("it is written as text")
}

/// All that describes an image but its texels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImageFormat {
    /// Its axes.
    pub shape: Shape,
    /// The texels along each axis, the width first, and then the number of layers if it is an array.
    pub size: Vec<usize>,
    /// The channels of a texel.
    pub order: Order,
    /// The type of a channel.
    pub channel: Channel,
}

impl ImageFormat {
    /// See the fields.
    pub fn new(shape: Shape, size: impl Into<Vec<usize>>, order: Order, channel: Channel) -> Self {
        Self { shape, size: size.into(), order, channel }
    }

    /// How many bytes its texels take, with nothing between rows. It fails if the size does not suit the shape.
    pub fn bytes(&self) -> Result<usize> {
        let axes = match self.shape {
            Shape::Line | Shape::Buffer => 1,
            Shape::Plane | Shape::LineArray => 2,
            Shape::Volume | Shape::PlaneArray => 3,
        };
        if self.size.len() != axes || self.size.iter().any(|&size| size == 0 || u32::try_from(size).is_err()) {
            let size = &self.size;
            return Err(Error::invalid(format!(
                "this image's size is {axes} numbers from 1 to 2^32 - 1, not {size:?}"
            )));
        }
        let bytes = self.size.iter().try_fold(self.texel_bytes(), |all, &size| all.checked_mul(size));
        bytes.ok_or_else(|| Error::invalid(format!("an image of {:?} texels is too large", self.size)))
    }

    pub(super) fn texel_bytes(&self) -> usize {
        use Channel::*;
        let channel_bytes = match self.channel {
            Snorm8 | Unorm8 | I8 | U8 => 1,
            Snorm16 | Unorm16 | I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
        };
        self.channels() * channel_bytes
    }

    #[doc(hidden)]
    pub fn channels(&self) -> usize {
        match self.order {
            Order::R => 1,
            Order::Rg => 2,
            Order::Rgba => 4,
        }
    }

    /// Width, height and depth.
    pub(super) fn extent(&self) -> [usize; 3] {
        three(&self.size[..self.size.len() - usize::from(self.is_array())], 1)
    }

    pub(super) fn layers(&self) -> usize {
        if self.is_array() { self.size[self.size.len() - 1] } else { 1 }
    }

    pub(super) fn is_array(&self) -> bool {
        matches!(self.shape, Shape::LineArray | Shape::PlaneArray)
    }

    pub(super) fn refusal(&self) -> Error {
        let Self { shape, size, order, channel } = self;
        let [shape, order, channel] = [spelling(shape), spelling(order), spelling(channel)];
        Error::unsupported(format!("the device has no {shape} image of {size:?} texels of {order} {channel}"))
    }
}
