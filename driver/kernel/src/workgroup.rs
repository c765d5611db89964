//! Where an invocation of a kernel is, and how it waits for others.

use crate::platform;

/// A place or a size along the three axes of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Axes {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

/// On a device the function is an `extern "C"` one, which is no `Fn`.
macro_rules! axes {
    ($along:path) => {
        Axes { x: $along(0) as usize, y: $along(1) as usize, z: $along(2) as usize }
    };
}

impl Axes {
    #[inline(always)]
    fn index_in(self, size: Self) -> usize {
        // A launch has fewer than 2^32 invocations, so a device needs no 64-bit product.
        (self.x + size.x * (self.y + size.y * self.z)) as u32 as usize
    }
}

/// The invocation's place in the launch.
#[inline(always)]
pub fn global_id() -> Axes {
    axes!(platform::global_id)
}

/// Its place in its workgroup.
#[inline(always)]
pub fn local_id() -> Axes {
    axes!(platform::local_id)
}

/// Its workgroup's place in the launch.
#[inline(always)]
pub fn workgroup_id() -> Axes {
    axes!(platform::group_id)
}

/// The number of invocations in the launch.
#[inline(always)]
pub fn global_size() -> Axes {
    axes!(platform::global_size)
}

/// The number of invocations in a workgroup.
#[inline(always)]
pub fn workgroup_size() -> Axes {
    axes!(platform::local_size)
}

/// The number of workgroups in the launch.
#[inline(always)]
pub fn workgroup_count() -> Axes {
    axes!(platform::num_groups)
}

/// [`global_id`] as one number, in which `x` counts fastest. A `&mut` argument is the element with this index.
#[inline(always)]
pub fn global_index() -> usize {
    global_id().index_in(global_size())
}

/// [`local_id`] as one number.
#[inline(always)]
pub fn local_index() -> usize {
    local_id().index_in(workgroup_size())
}

/// Waits until every invocation of the workgroup has come to a barrier or has ended. Each then sees what the others set.
#[inline(always)]
pub fn barrier() {
    platform::barrier();
}
