//! Passes the arguments that a module has beyond its source's: the buffers in structs, and the sizes of buffers.

use super::error::inconsistent;
use super::parameter::{argument_title, is_added};
use super::{Argument, Error, Parameter, ParameterKind, Result};
use crate::reflection::EntryPoint;

/// An argument for each of `parameters`. A pointer that a struct leaves out is null.
pub(super) fn complete<'a>(
    entry: &EntryPoint,
    parameters: &[Parameter],
    given: &[Argument<'a>],
) -> Result<Vec<Argument<'a>>> {
    let mut given = given.iter().cloned();
    let next = |index| if is_added(entry, index) { Some(Argument::Null) } else { given.next() };
    let mut arguments: Vec<Argument> =
        (0..parameters.len()).map(next).collect::<Option<_>>().ok_or_else(inconsistent)?;
    let checked = |index: u32| Some(index as usize).filter(|&index| index < parameters.len()).ok_or_else(inconsistent);
    for pointer in &entry.struct_buffers {
        let holder = checked(pointer.argument)?;
        let offset = pointer.offset as usize;
        let Some(buffer) = take_pointer(&mut arguments[holder], offset) else {
            let error = Error::invalid(format!("it has a pointer at offset {offset}, and is given a number there"));
            let error = error.help("give a struct whose member at that offset is a buffer, or null");
            return Err(error.about(argument_title(&entry.name, holder, &parameters[holder])));
        };
        arguments[checked(pointer.index)?] = buffer;
    }
    for size in &entry.buffer_sizes {
        let index = checked(size.index)?;
        arguments[index] = size_of(&arguments[checked(size.argument)?], size.is_before, &parameters[index])?;
    }
    Ok(arguments)
}

fn size_of(buffer: &Argument, is_before: bool, parameter: &Parameter) -> Result<Argument<'static>> {
    let bytes = match *buffer {
        Argument::Buffer(_, start) if is_before => start,
        Argument::Buffer(buffer, start) => buffer.size().saturating_sub(start),
        Argument::Local(bytes) if !is_before => bytes,
        _ => 0,
    };
    let too_large =
        |_| Error::unsupported(format!("a buffer has {bytes} bytes, and the kernel counts them in 32 bits"));
    match parameter.kind {
        ParameterKind::Value { size: 4 } => u32::try_from(bytes).map(Argument::value).map_err(too_large),
        _ => Ok(Argument::value(bytes as u64)),
    }
}

/// `None` if the bytes there are a number other than zero, which would be dropped.
fn take_pointer<'a>(holder: &mut Argument<'a>, offset: usize) -> Option<Argument<'a>> {
    let covers = |start: usize, value: &Argument| match (value, offset.checked_sub(start)) {
        (Argument::Value(bytes), Some(skipped)) => bytes.iter().skip(skipped).take(4).any(|&byte| byte != 0),
        _ => false,
    };
    let Argument::Struct(members) = holder else { return (!covers(0, holder)).then_some(Argument::Null) };
    let is_pointer = |member: &Argument| matches!(member, Argument::Buffer(..) | Argument::Null);
    match members.iter().position(|(start, member)| *start == offset && is_pointer(member)) {
        Some(position) => Some(members.remove(position).1),
        None => (!members.iter().any(|(start, member)| covers(*start, member))).then_some(Argument::Null),
    }
}
