//! Checks that the image which a kernel is given suits what the kernel does with it.

use super::image_format::spelling;
use super::image_uses::{ImageUse, ResourceId, TexelType};
use super::parameter::argument_title;
use super::{Argument, Channel, Error, Image, ImageFormat, Parameter, Result};

pub(super) fn check(kernel: &str, parameters: &[Parameter], arguments: &[Argument]) -> Result<()> {
    for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
        let Some(wanted) = &parameter.image else { continue };
        let checked = argument.images().try_for_each(|image| wanted.check(image, arguments));
        checked.map_err(|error| error.about(argument_title(kernel, index, parameter)))?;
    }
    Ok(())
}

impl ImageUse {
    pub(super) fn check(&self, image: &Image, arguments: &[Argument]) -> Result<()> {
        let format = image.format();
        if let Some(shape) = self.shape.filter(|&shape| shape != format.shape) {
            let [wanted, given] = [shape, format.shape].map(spelling);
            return Err(Error::invalid(format!("it takes a {wanted} image, and is given a {given} one")));
        }
        if let Some(texel) = self.texels.first()
            && !self.texels.iter().any(|texel| texel.suits(format.channel))
        {
            return Err(Error::invalid(format!(
                "the kernel takes its texels as {}, and this image's channels are {}",
                texel.name(),
                spelling(format.channel)
            )));
        }
        if let Some(wanted) = self.format.filter(|&wanted| format!("{wanted:?}") != spirv_name(format)) {
            return Err(Error::invalid(format!(
                "it takes an image of the format {wanted:?}, and is given {}",
                spirv_name(format)
            )));
        }
        // Vulkan's launcher asks the device which formats it can blend.
        let is_linear = |source: &ResourceId| match *source {
            ResourceId::Parameter(position) => {
                matches!(arguments.get(position), Some(Argument::Sampler(it)) if it.linear)
            }
            ResourceId::Binding(..) => false,
        };
        if !format.channel.is_read_as_float() && self.samplers.iter().any(is_linear) {
            return Err(Error::invalid("a linear sampler cannot blend integers"));
        }
        Ok(())
    }
}

fn spirv_name(format: &ImageFormat) -> String {
    let channel = match format.channel {
        Channel::Snorm8 => "8Snorm",
        Channel::Snorm16 => "16Snorm",
        Channel::Unorm8 => "8",
        Channel::Unorm16 => "16",
        Channel::I8 => "8i",
        Channel::I16 => "16i",
        Channel::I32 => "32i",
        Channel::U8 => "8ui",
        Channel::U16 => "16ui",
        Channel::U32 => "32ui",
        Channel::F16 => "16f",
        Channel::F32 => "32f",
    };
    format!("{:?}{channel}", format.order)
}

impl TexelType {
    pub(super) fn suits(self, channel: Channel) -> bool {
        match self {
            Self::Float => channel.is_read_as_float(),
            Self::Integer { is_signed } => {
                !channel.is_read_as_float()
                    && is_signed.is_none_or(|is_signed| is_signed == channel.is_signed_integer())
            }
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Float => "floats",
            Self::Integer { is_signed: None } => "integers",
            Self::Integer { is_signed: Some(true) } => "signed integers",
            Self::Integer { is_signed: Some(false) } => "unsigned integers",
        }
    }
}
