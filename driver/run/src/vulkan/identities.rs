//! Tells a kernel which of its buffer arguments are null or share a buffer, if it can tell.
//!
//! An argument keeps its default number where it can, since any other costs a pipeline of its own.

use std::sync::{Arc, Weak};

use super::pipeline::Dispatch;
use crate::buffer::BufferMemory;
use crate::checked_launch::CheckedLaunch;
use crate::reflection::{ArgumentKind, Identity, Reflection};
use crate::{Argument, Error, Result};

/// The numbers of the buffers whose addresses a program may have kept. That of a dropped buffer is free again.
#[derive(Default)]
pub struct KeptNumbers(Vec<(Weak<BufferMemory>, u32)>);

/// A buffer that is given to the arguments with these identities, each at an offset.
struct SharedBuffer<'a> {
    memory: &'a Arc<BufferMemory>,
    arguments: Vec<(Identity, usize)>,
}

fn identity(kind: &ArgumentKind) -> Option<Identity> {
    if let ArgumentKind::StorageBuffer { identity, .. } = kind { *identity } else { None }
}

impl KeptNumbers {
    pub fn specialise(&mut self, reflection: &Reflection, call: &CheckedLaunch, dispatch: &mut Dispatch) -> Result<()> {
        self.0.retain(|(memory, _)| memory.strong_count() != 0);
        let mut buffers = Vec::<SharedBuffer>::new();
        for item in call.entry.arguments.iter().flatten() {
            let Some(identity) = identity(&item.kind) else { continue };
            let Some(&Argument::Buffer(buffer, offset)) = call.arguments.get(item.index as usize) else {
                dispatch.specialise(&[identity.number_spec_id], &[0])?;
                continue;
            };
            match buffers.iter_mut().find(|it| Arc::ptr_eq(it.memory, &buffer.memory)) {
                Some(shared) => shared.arguments.push((identity, offset)),
                None => buffers.push(SharedBuffer { memory: &buffer.memory, arguments: vec![(identity, offset)] }),
            }
        }
        let mut taken: Vec<u32> = self.0.iter().map(|&(_, number)| number).collect();
        for SharedBuffer { memory, arguments } in buffers {
            let is_kept = arguments.iter().any(|(identity, _)| identity.is_kept);
            let known = self.0.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(memory)).map(|it| it.1);
            let number = known.map_or_else(|| free_number(reflection, arguments[0].0, &taken), Ok)?;
            taken.push(number);
            if is_kept && known.is_none() {
                self.0.push((Arc::downgrade(memory), number));
            }
            // Within one launch, only the distances between the arguments can be seen.
            let lowest = arguments.iter().map(|&(_, offset)| offset).min().expect("the buffer has an argument");
            let origin = if is_kept || known.is_some() { 0 } else { lowest };
            for (identity, offset) in arguments {
                let spec_ids = [identity.number_spec_id, identity.start_spec_id];
                dispatch.specialise(&spec_ids, &[number as usize, offset - origin])?;
            }
        }
        Ok(())
    }
}

/// The argument's default, or else a number that is no argument's.
fn free_number(reflection: &Reflection, wanted: Identity, taken: &[u32]) -> Result<u32> {
    let items = reflection.entry_points.iter().flat_map(|entry| entry.arguments.iter().flatten());
    let last_default = items.filter_map(|item| identity(&item.kind)).map(|it| it.number).max().unwrap_or(0);
    let mut numbers = [wanted.number].into_iter().chain(last_default + 1..=wanted.highest_number);
    numbers.find(|number| !taken.contains(number)).ok_or_else(|| {
        Error::unsupported("the module may keep the addresses of its buffers, and cannot tell any more of them apart")
            .help("drop the buffers of earlier launches, load the module again, or compile it with 64-bit pointers")
    })
}
