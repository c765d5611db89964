//! The sizes of a launch, and what came of it.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Error, Pod, Result};

/// How many work items run a kernel, and how they are grouped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub(super) global: Vec<usize>,
    pub(super) local: Option<Vec<usize>>,
    pub(super) offset: Option<Vec<usize>>,
    pub(super) spec_constants: BTreeMap<u32, Vec<u8>>,
}

/// What a launch gives besides the contents of its buffers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// What `printf` wrote on Vulkan. An OpenCL driver writes that to standard output itself.
    pub printed: String,
    /// Whether `printf` ran out of room, so that the end of its text is missing.
    pub is_printed_cut_short: bool,
    /// Whether the heap had no room for a block, and the kernel went on with the null that it was given.
    pub was_heap_full: bool,
    /// From handing the launch to the driver until it had finished. A kernel's first launch may include compiling it.
    pub time: Duration,
}

impl Launch {
    /// Whether Vulkan may be unable to dispatch it in one piece. A size of workgroup that is left open may turn out to be 1.
    #[doc(hidden)]
    pub fn may_need_splitting(&self) -> bool {
        const LEAST_LIMIT: usize = 65_535;
        let local = |axis: usize| self.local.as_ref().and_then(|sizes| sizes.get(axis)).map_or(1, |&size| size.max(1));
        self.global.iter().enumerate().any(|(axis, size)| size % local(axis) != 0 || size / local(axis) > LEAST_LIMIT)
    }

    /// A launch of this many work items in each of one to three dimensions.
    pub fn new(global: impl Into<Vec<usize>>) -> Self {
        Self { global: global.into(), local: None, offset: None, spec_constants: BTreeMap::new() }
    }

    /// Sets the size of a workgroup. Without it, a kernel gets the size that it requires, or one that suits the device.
    #[must_use]
    pub fn local(self, local: impl Into<Vec<usize>>) -> Self {
        Self { local: Some(local.into()), ..self }
    }

    /// Sets the global id of the first work item.
    #[must_use]
    pub fn offset(self, offset: impl Into<Vec<usize>>) -> Self {
        Self { offset: Some(offset.into()), ..self }
    }

    /// On Vulkan, sets one of the program's own specialisation constants. A `bool` takes four bytes.
    #[must_use]
    pub fn specialise<T: Pod>(mut self, id: u32, value: T) -> Self {
        self.spec_constants.insert(id, bytemuck::bytes_of(&value).to_vec());
        self
    }

    /// Checks that the sizes agree with each other and with the kernel. Gives the workgroup's size if either has one.
    pub(super) fn checked_local(&self, required: Option<[u32; 3]>) -> Result<Option<[usize; 3]>> {
        let dimensions = self.global.len();
        if !(1..=3).contains(&dimensions) {
            return Err(Error::invalid(format!("a launch has one to three dimensions, not {dimensions}")));
        }
        for (what, sizes) in [("local size", &self.local), ("offset", &self.offset)] {
            if let Some(sizes) = sizes.as_ref().filter(|sizes| sizes.len() != dimensions) {
                let global = &self.global;
                return Err(Error::invalid(format!(
                    "the {what} {sizes:?} and the global size {global:?} differ in their dimensions"
                )));
            }
        }
        let given = self.local.as_deref().map(|local| three(local, 1));
        let required = required.map(|sizes| sizes.map(|size| size as usize));
        match (given, required) {
            (Some(given), Some(required)) if given != required => {
                Err(Error::invalid(format!("the kernel requires workgroups of {required:?}, not {given:?}"))
                    .help("leave the local size out"))
            }
            _ if given.or(required).is_some_and(|local| local.contains(&0)) => {
                Err(Error::invalid("a workgroup has at least one work item along each axis"))
            }
            _ => Ok(given.or(required)),
        }
    }

    pub(super) fn global_size(&self) -> [usize; 3] {
        three(&self.global, 1)
    }

    pub(super) fn global_offset(&self) -> [usize; 3] {
        three(self.offset.as_deref().unwrap_or_default(), 0)
    }

    pub(super) fn uneven_groups(&self, local: [usize; 3]) -> Error {
        let global = self.global_size();
        Error::invalid(format!("workgroups of {local:?} do not divide the global size {global:?}"))
            .help("round the global size up to a multiple, and have the kernel ignore the work items past the end")
    }
}

/// Extends a size to three dimensions.
pub(super) fn three(sizes: &[usize], fill: usize) -> [usize; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(fill))
}

/// Checks a workgroup against a device's most work items along each axis, and in all.
pub(super) fn check_workgroup(local: [usize; 3], most_along: [usize; 3], most: usize) -> Result<()> {
    if (0..3).any(|axis| local[axis] > most_along[axis]) || local.into_iter().fold(1, usize::saturating_mul) > most {
        return Err(Error::unsupported(format!("a workgroup of {local:?} is too large for the device"))
            .help(format!("it allows {most} work items, and {most_along:?} along the axes")));
    }
    Ok(())
}

pub(super) fn check_local_memory(bytes: u64, most: u64) -> Result<()> {
    if bytes > most {
        return Err(Error::unsupported(format!("the launch needs {bytes} bytes of local memory, of {most}")));
    }
    Ok(())
}
