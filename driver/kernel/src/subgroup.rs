//! What the lanes of a subgroup do together. A device chooses how many there are, and the CPU has one.
//!
//! An operation takes in the lanes that have not ended. Integers wrap.

use bytemuck::Pod;

/// The value of an external name on a device, and else of `$alone`, which is right for a subgroup of one lane.
macro_rules! together {
    ($name:expr, ($($argument:ident: $type:ty),*) -> $result:ty, $alone:expr) => {{
        #[cfg(spv_device)]
        {
            unsafe extern "C" {
                #[link_name = concat!("spv_subgroup_", $name)]
                safe fn external($($argument: $type),*) -> $result;
            }
            external($($argument),*)
        }
        #[cfg(not(spv_device))]
        {
            $(let _ = &$argument;)*
            $alone
        }
    }};
}

/// The invocation's place in its subgroup.
#[inline(always)]
pub fn lane() -> usize {
    together!("lane", () -> usize, 0)
}

/// The most lanes that a subgroup has. The last of a workgroup may have fewer.
#[inline(always)]
pub fn size() -> usize {
    together!("size", () -> usize, 1)
}

/// The subgroup's place in its workgroup.
#[inline(always)]
pub fn id() -> usize {
    together!("id", () -> usize, crate::local_index())
}

/// The number of subgroups in the workgroup.
#[inline(always)]
pub fn count() -> usize {
    together!("count", () -> usize, (0..3).map(crate::platform::local_size).product::<u32>() as usize)
}

/// Whether the condition holds in every lane.
#[inline(always)]
pub fn all(condition: bool) -> bool {
    let vote = u32::from(condition);
    together!("all", (vote: u32) -> u32, vote) != 0
}

/// Whether it holds in any lane.
#[inline(always)]
pub fn any(condition: bool) -> bool {
    let vote = u32::from(condition);
    together!("any", (vote: u32) -> u32, vote) != 0
}

/// A bit for each lane in which it holds.
#[inline(always)]
pub fn ballot(condition: bool) -> u128 {
    let vote = u32::from(condition);
    let mut words = [0; 4];
    let mask = &mut words;
    together!("ballot", (vote: u32, mask: &mut [u32; 4]) -> (), mask[0] = vote);
    words.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
}

/// The value that another lane passes, or `None` if there is no such lane or it has ended.
#[inline(always)]
pub fn shuffle<T: Pod>(mut value: T, lane: usize) -> Option<T> {
    const { assert!(size_of::<T>().is_multiple_of(4), "a value that is shuffled is a whole number of words") };
    let is_present = lane < 128 && ballot(true) >> lane & 1 != 0;
    let from = if is_present { lane } else { self::lane() } as u32;
    for bytes in bytemuck::bytes_of_mut(&mut value).as_chunks_mut().0 {
        let word = u32::from_ne_bytes(*bytes);
        *bytes = together!("shuffle_u32", (word: u32, from: u32) -> u32, word).to_ne_bytes();
    }
    is_present.then_some(value)
}

/// A way to combine the lanes' values.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Operation {
    Sum,
    InclusiveSum,
    ExclusiveSum,
    Product,
    Min,
    Max,
}

/// A number that lanes can combine.
pub trait Number: Pod {
    #[doc(hidden)]
    fn combined(self, operation: Operation) -> Self;
}

macro_rules! numbers {
    ($($type:ident)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn combined(self, operation: Operation) -> Self {
                let value = self;
                macro_rules! by {
                    ($name:literal, $alone:expr) => {
                        together!(concat!($name, "_", stringify!($type)), (value: $type) -> $type, $alone)
                    };
                }
                match operation {
                    Operation::Sum => by!("sum", value),
                    Operation::InclusiveSum => by!("inclusive_sum", value),
                    Operation::ExclusiveSum => by!("exclusive_sum", Self::default()),
                    Operation::Product => by!("product", value),
                    Operation::Min => by!("min", value),
                    Operation::Max => by!("max", value),
                }
            }
        }
    )*};
}

numbers!(u32 i32 f32 u64 i64 f64);

/// The sum of all the lanes' values.
#[inline(always)]
pub fn sum<T: Number>(value: T) -> T {
    value.combined(Operation::Sum)
}

/// The sum over this lane and those before it.
#[inline(always)]
pub fn inclusive_sum<T: Number>(value: T) -> T {
    value.combined(Operation::InclusiveSum)
}

/// The sum over the lanes before this one.
#[inline(always)]
pub fn exclusive_sum<T: Number>(value: T) -> T {
    value.combined(Operation::ExclusiveSum)
}

/// The product of all the lanes' values.
#[inline(always)]
pub fn product<T: Number>(value: T) -> T {
    value.combined(Operation::Product)
}

/// The least of them.
#[inline(always)]
pub fn min<T: Number>(value: T) -> T {
    value.combined(Operation::Min)
}

/// The greatest of them.
#[inline(always)]
pub fn max<T: Number>(value: T) -> T {
    value.combined(Operation::Max)
}

/// The bits that are set in every lane.
#[inline(always)]
pub fn and(bits: u32) -> u32 {
    together!("and_u32", (bits: u32) -> u32, bits)
}

/// The bits that are set in any lane.
#[inline(always)]
pub fn or(bits: u32) -> u32 {
    together!("or_u32", (bits: u32) -> u32, bits)
}

/// The bits that are set in an odd number of lanes.
#[inline(always)]
pub fn xor(bits: u32) -> u32 {
    together!("xor_u32", (bits: u32) -> u32, bits)
}
