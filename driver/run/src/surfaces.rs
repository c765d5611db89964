//! Passes an image as a surface of CUDA, which moves a texel's bytes and converts nothing.
//!
//! The kernel takes the unsigned channels that the parameter's name ends in, as `picture.r32ui` does. An image with
//! other channels is copied to one that has those, and copied back after the launch.

use std::sync::Arc;

use super::parameter::argument_title;
use super::{Argument, Channel, Error, Image, ImageFormat, Order, Parameter, Result};

/// For each argument, the copy that stands in for it, if it needs one.
pub(super) struct Copies(Vec<Option<Image>>);

impl Copies {
    pub fn new(kernel: &str, parameters: &[Parameter], arguments: &[Argument]) -> Result<Self> {
        let mut copies = Vec::new();
        // Each image that is a surface, with what the kernel is given for it.
        let mut passed: Vec<(&Image, Image)> = Vec::new();
        for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            let (&Argument::Image(image), Some((order, channel))) = (argument, raw_channels(parameter)) else {
                copies.push(None);
                continue;
            };
            let format = ImageFormat { order, channel, ..image.format().clone() };
            let raw = match passed.iter().find(|(other, _)| is_same(other, image)) {
                Some((_, raw)) if *raw.format() == format => Ok(raw.clone()),
                Some(_) => Err(Error::unsupported("this image is also a surface with another type of texel")),
                None => with_format(image, &format),
            };
            let raw = raw.map_err(|error| error.about(argument_title(kernel, index, parameter)))?;
            copies.push((!is_same(&raw, image)).then(|| raw.clone()));
            passed.push((image, raw));
        }
        Ok(Self(copies))
    }

    pub fn in_place_of<'a>(&'a self, arguments: &[Argument<'a>]) -> Vec<Argument<'a>> {
        let choose = |(copy, given): (&'a Option<Image>, &Argument<'a>)| {
            copy.as_ref().map_or_else(|| given.clone(), Argument::Image)
        };
        self.0.iter().zip(arguments).map(choose).collect()
    }

    pub fn write_back(&self, arguments: &[Argument]) -> Result<()> {
        for pair in self.0.iter().zip(arguments) {
            if let (Some(copy), Argument::Image(image)) = pair {
                image.write(&copy.read::<u8>()?)?;
            }
        }
        Ok(())
    }
}

fn raw_channels(parameter: &Parameter) -> Option<(Order, Channel)> {
    let (_, format) = parameter.name.as_ref()?.strip_suffix("ui")?.rsplit_once('.')?;
    let (letters, bits) = format.split_at(format.find(|c: char| c.is_ascii_digit())?);
    let (_, order) =
        [("r", Order::R), ("rg", Order::Rg), ("rgba", Order::Rgba)].into_iter().find(|it| it.0 == letters)?;
    let (_, channel) =
        [("8", Channel::U8), ("16", Channel::U16), ("32", Channel::U32)].into_iter().find(|it| it.0 == bits)?;
    Some((order, channel))
}

fn is_same(left: &Image, right: &Image) -> bool {
    Arc::ptr_eq(&left.memory, &right.memory)
}

fn with_format(image: &Image, format: &ImageFormat) -> Result<Image> {
    let [given, wanted] = [image.format(), format].map(ImageFormat::texel_bytes);
    if given != wanted {
        return Err(Error::invalid(format!(
            "the kernel moves texels of {wanted} bytes, and this image's have {given}"
        )));
    }
    if image.format() == format { Ok(image.clone()) } else { image.device().image(format, &image.read::<u8>()?) }
}
