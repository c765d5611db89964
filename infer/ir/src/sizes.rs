//! Small sets of widths, in which a device says which types it has.

/// A set of widths or of lengths, each from 1 to 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes(u64);

impl Sizes {
    pub const NONE: Self = Self(0);
    /// Every width that SPIR-V has for a float.
    pub const FLOAT_WIDTHS: Self = Self::of(&[16, 32, 64]);
    /// Every width that SPIR-V has for an integer.
    pub const INTEGER_WIDTHS: Self = Self::of(&[8, 16, 32, 64]);
    /// The lengths of vector that need no capability.
    pub const SHORT_VECTORS: Self = Self::of(&[2, 3, 4]);
    /// Every length that SPIR-V has for a vector.
    pub const VECTOR_LENGTHS: Self = Self::of(&[2, 3, 4, 8, 16]);

    pub const fn of(sizes: &[u32]) -> Self {
        match sizes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << (*first - 1) | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, size: u32) -> bool {
        self.0.checked_shr(size.wrapping_sub(1)).is_some_and(|rest| rest & 1 != 0)
    }

    /// Its members that pass a test.
    pub fn those(self, is_kept: impl Fn(u32) -> bool) -> Self {
        Self::of(&(1..=self.largest()).filter(|&size| self.contains(size) && is_kept(size)).collect::<Vec<_>>())
    }

    pub fn largest(self) -> u32 {
        u64::BITS - self.0.leading_zeros()
    }

    /// The smallest member that is not below `size`.
    pub fn at_least(self, size: u32) -> Option<u32> {
        (size..=self.largest()).find(|&size| self.contains(size))
    }
}

#[cfg(test)]
mod tests {
    use super::Sizes;

    #[test]
    fn a_set_of_sizes_agrees_with_its_list() {
        for list in [&[32][..], &[1, 64], &[8, 16, 32, 64], &[2, 3, 4, 8, 16]] {
            let sizes = Sizes::of(list);
            assert_eq!(Some(&sizes.largest()), list.last());
            for size in (0..200).chain([u32::MAX]) {
                assert_eq!(sizes.contains(size), list.contains(&size));
                assert_eq!(sizes.at_least(size), list.iter().copied().find(|&member| member >= size));
            }
        }
    }
}
