//! Where everything goes in one dispatch, worked out from the module before the driver is involved.

use crate::device::{Argument, Slot};
use ash::vk::DescriptorType;

#[derive(Default)]
pub struct Plan {
    pub resources: Vec<Resource>,
    /// Each resource's descriptor, by index into `resources`.
    pub descriptors: Vec<(Slot, DescriptorType, usize)>,
    pub addresses: Vec<Address>,
    pub push_constants: Vec<u8>,
    pub spec_constants: Vec<(u32, Vec<u8>)>,
    pub groups: [usize; 3],
}

pub struct Resource {
    pub contents: Argument,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The launch's argument at this index.
    Argument(usize),
    /// Program-scope variables, which last from one launch to the next.
    Variables,
    Printf,
    Input,
}

/// A place that receives the device address of the resource `of`, added to `addend`.
pub struct Address {
    pub of: usize,
    pub addend: u64,
    /// The resource that holds the address, or else the push constants.
    pub within: Option<usize>,
    pub offset: usize,
}

impl Plan {
    pub fn add(&mut self, contents: Argument, role: Role) -> usize {
        self.resources.push(Resource { contents, role });
        self.resources.len() - 1
    }

    pub fn bind(&mut self, slot: Slot, kind: DescriptorType, contents: Argument, role: Role) -> usize {
        let resource = self.add(contents, role);
        self.descriptors.push((slot, kind, resource));
        resource
    }

    /// Writes into the buffer `within`, or else into the push constants, which grow to fit.
    pub fn write(&mut self, within: Option<usize>, offset: usize, bytes: &[u8]) {
        let block = match within.map(|resource| &mut self.resources[resource].contents) {
            Some(Argument::Buffer(block)) => block,
            Some(_) => unreachable!("only buffers hold values"),
            None => &mut self.push_constants,
        };
        block.resize(block.len().max(offset + bytes.len()), 0);
        block[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn write_address(&mut self, within: Option<usize>, offset: usize, of: usize, addend: u64) {
        self.write(within, offset, &[0; 8]);
        self.addresses.push(Address { of, addend, within, offset });
    }
}
