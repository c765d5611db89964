//! Passes the sizes of the buffers that a kernel asks them of.

use crate::error::inconsistent;
use crate::reflection::EntryPoint;
use crate::{Argument, Error, Parameter, ParameterKind, Result};

/// Gives the arguments, and then the sizes. A sub-buffer's is from its start, and null has none.
pub(crate) fn add<'a>(
    entry: &EntryPoint,
    parameters: &[Parameter],
    given: &[Argument<'a>],
) -> Result<Vec<Argument<'a>>> {
    let mut arguments = given.to_vec();
    for &index in &entry.buffer_sizes {
        let bytes = match given.get(index as usize).ok_or_else(inconsistent)? {
            Argument::Buffer(buffer, start) => buffer.size().saturating_sub(*start),
            _ => 0,
        };
        let too_large = |_| {
            Error::unsupported(format!("argument {index} has {bytes} bytes, and the kernel counts them in 32 bits"))
        };
        arguments.push(match parameters.get(arguments.len()).map(|parameter| &parameter.kind) {
            Some(ParameterKind::Value { size: 4 }) => Argument::value(u32::try_from(bytes).map_err(too_large)?),
            Some(ParameterKind::Value { size: 8 }) => Argument::value(bytes as u64),
            _ => return Err(inconsistent()),
        });
    }
    Ok(arguments)
}
