//! Passes the buffers in a struct as the arguments that the module has for them.

use super::error::inconsistent;
use super::parameter::argument_title;
use super::{Argument, Error, Parameter, Result};
use crate::reflection::EntryPoint;

/// Gives the arguments without their structs' pointers, and then those. A pointer that a struct leaves out is null.
pub(super) fn take_out<'a>(
    entry: &EntryPoint,
    parameters: &[Parameter],
    given: &[Argument<'a>],
) -> Result<Vec<Argument<'a>>> {
    let mut arguments = given.to_vec();
    for pointer in &entry.struct_buffers {
        let index = pointer.argument as usize;
        let offset = pointer.offset as usize;
        if index >= given.len() || pointer.index as usize != arguments.len() {
            return Err(inconsistent());
        }
        let Some(buffer) = take_pointer(&mut arguments[index], offset) else {
            let error = Error::invalid(format!("it has a pointer at offset {offset}, and is given a number there"));
            let error = error.help("give a struct whose member at that offset is a buffer, or null");
            return Err(error.about(argument_title(&entry.name, index, &parameters[index])));
        };
        arguments.push(buffer);
    }
    Ok(arguments)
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
