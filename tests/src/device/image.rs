//! Images and samplers, numbered as OpenCL numbers them.

use super::launch::three;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub shape: Shape,
    /// Texels along each axis, then the number of layers for an array.
    pub size: Vec<usize>,
    pub order: Order,
    pub channel: Channel,
    #[serde(with = "hex")]
    pub texels: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    #[serde(rename = "2d")]
    Plane = 0x10f1,
    #[serde(rename = "3d")]
    Volume,
    #[serde(rename = "2d-array")]
    PlaneArray,
    #[serde(rename = "1d")]
    Line,
    #[serde(rename = "1d-array")]
    LineArray,
    /// A texel buffer.
    #[serde(rename = "buffer")]
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    R = 0x10b0,
    Rg = 0x10b2,
    Rgba = 0x10b5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl Image {
    /// Width, height and depth.
    pub(super) fn extent(&self) -> [usize; 3] {
        three(&self.size[..self.size.len() - usize::from(self.is_array())], 1)
    }

    pub(super) fn layers(&self) -> usize {
        if self.is_array() { self.size[self.size.len() - 1] } else { 1 }
    }

    fn is_array(&self) -> bool {
        matches!(self.shape, Shape::LineArray | Shape::PlaneArray)
    }

    pub(super) fn check(&self) -> Result<()> {
        use Channel::*;
        let axes = match self.shape {
            Shape::Line | Shape::Buffer => 1,
            Shape::Plane | Shape::LineArray => 2,
            Shape::Volume | Shape::PlaneArray => 3,
        };
        ensure!(self.size.len() == axes, "this image's size needs {axes} numbers");
        let channels = match self.order {
            Order::R => 1,
            Order::Rg => 2,
            Order::Rgba => 4,
        };
        let channel_bytes = match self.channel {
            Snorm8 | Unorm8 | I8 | U8 => 1,
            Snorm16 | Unorm16 | I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
        };
        let bytes = self.size.iter().product::<usize>() * channels * channel_bytes;
        ensure!(self.texels.len() == bytes, "the image holds {bytes} bytes, but {} are given", self.texels.len());
        Ok(())
    }
}

/// The bits of an OpenCL C `sampler_t`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sampler(pub u32);

impl Sampler {
    pub const NORMALIZED: u32 = 1;
    pub const CLAMP_TO_EDGE: u32 = 2;
    pub const CLAMP: u32 = 4;
    pub const REPEAT: u32 = 6;
    pub const MIRRORED_REPEAT: u32 = 8;
    pub const NEAREST: u32 = 0x10;
    pub const LINEAR: u32 = 0x20;

    pub(super) fn is_normalized(self) -> bool {
        self.0 & Self::NORMALIZED != 0
    }

    pub(super) fn is_linear(self) -> bool {
        self.0 & Self::LINEAR != 0
    }

    pub(super) fn addressing(self) -> u32 {
        self.0 & 0xe
    }
}
