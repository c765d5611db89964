//! The sizes of a workgroup and of a launch.

/// A number of invocations: a `usize`, or an array of them for up to three axes.
pub trait Size: Copy {
    /// How many axes it gives.
    #[doc(hidden)]
    const AXES: usize;

    /// With 1 for each axis that it leaves out.
    #[doc(hidden)]
    fn axes(self) -> [usize; 3];

    /// Rounds the last axis, and those left out, up to whole workgroups. To round another would move the elements of `&mut` arguments.
    #[doc(hidden)]
    fn of_launch(self, workgroup: [usize; 3]) -> [usize; 3] {
        let mut axes = self.axes();
        for axis in Self::AXES - 1..3 {
            axes[axis] = axes[axis].checked_next_multiple_of(workgroup[axis]).unwrap_or(usize::MAX);
        }
        axes
    }
}

impl Size for usize {
    const AXES: usize = 1;

    #[inline(always)]
    fn axes(self) -> [usize; 3] {
        [self, 1, 1]
    }
}

impl<const N: usize> Size for [usize; N] {
    const AXES: usize = N;

    #[inline(always)]
    fn axes(self) -> [usize; 3] {
        const { assert!(1 <= N && N <= 3, "a size has one to three axes") };
        std::array::from_fn(|axis| self.get(axis).copied().unwrap_or(1))
    }
}

/// Whether each invocation of such a launch has a `global_index` of its own.
#[doc(hidden)]
pub fn is_countable(size: [usize; 3]) -> bool {
    size.into_iter().try_fold(1, usize::checked_mul).is_some_and(|count| u32::try_from(count).is_ok())
}
