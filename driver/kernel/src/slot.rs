//! Memory that many invocations may write.

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU16, AtomicU32};

use bytemuck::Pod;

/// A value that any invocation may get and set through a shared reference.
///
/// Each access is a relaxed atomic for every four bytes. So a race is no undefined behaviour, though a larger value may then
/// have parts of two. A [`barrier`](crate::barrier), or the end of the launch, orders the accesses.
#[repr(transparent)]
#[derive(Default)]
pub struct Slot<T>(UnsafeCell<T>);

// SAFETY: every access is atomic, all accesses of one slot are in the same pieces, and any mix of bytes is a `T`.
unsafe impl<T: Pod> Sync for Slot<T> {}

/// Runs `$body` with `$piece` as the widest atomic, up to a word, that `T` is aligned for.
macro_rules! in_pieces {
    ($piece:ident, $body:expr) => {
        match align_of::<T>() {
            1 => {
                type $piece = AtomicU8;
                $body
            }
            2 => {
                type $piece = AtomicU16;
                $body
            }
            _ => {
                type $piece = AtomicU32;
                $body
            }
        }
    };
}

impl<T: Pod> Slot<T> {
    /// A slot of one's own, as a test passes to a kernel.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The same elements as slots.
    pub fn from_mut_slice(values: &mut [T]) -> &[Self] {
        // SAFETY: the layouts are the same, and nothing else can reach the values while the slots are borrowed.
        unsafe { &*(std::ptr::from_mut(values) as *const [Self]) }
    }

    /// Reads the value.
    #[inline(always)]
    pub fn get(&self) -> T {
        let mut value = T::zeroed();
        in_pieces!(Piece, {
            // SAFETY: `in_pieces` chose the type.
            for (to, from) in bytemuck::cast_slice_mut(std::slice::from_mut(&mut value))
                .iter_mut()
                .zip(unsafe { self.pieces::<Piece>() })
            {
                *to = from.load(Relaxed);
            }
        });
        value
    }

    /// Writes the value.
    #[inline(always)]
    pub fn set(&self, value: T) {
        in_pieces!(Piece, {
            // SAFETY: `in_pieces` chose the type.
            for (to, &from) in unsafe { self.pieces::<Piece>() }.iter().zip(bytemuck::cast_slice(&[value])) {
                to.store(from, Relaxed);
            }
        });
    }

    /// # Safety
    /// `A` must be an atomic integer of the size that `in_pieces` chooses.
    #[inline(always)]
    unsafe fn pieces<A>(&self) -> &[A] {
        // SAFETY: a `T` is aligned for the pieces, is a whole number of them, and has no padding.
        unsafe { std::slice::from_raw_parts(self.0.get().cast(), size_of::<T>() / size_of::<A>()) }
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Slot<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.get().fmt(f)
    }
}

macro_rules! atomics {
    ($number:ty, $atomic:ty: $($name:ident)*) => {
        /// Atomic updates, which are relaxed. Each returns the value that it replaced.
        impl Slot<$number> {
            /// The slot as one of the standard library's atomics, for the stronger orderings.
            #[inline(always)]
            pub fn as_atomic(&self) -> &$atomic {
                // SAFETY: the value is one word.
                unsafe { &self.pieces()[0] }
            }

            /// Sets `new` if the value is `current`. The result is `Ok` if it was.
            #[inline(always)]
            pub fn compare_exchange(&self, current: $number, new: $number) -> Result<$number, $number> {
                self.as_atomic().compare_exchange(current, new, Relaxed, Relaxed)
            }

            $(
                #[doc = concat!("As [`", stringify!($atomic), "::", stringify!($name), "`].")]
                #[inline(always)]
                pub fn $name(&self, value: $number) -> $number {
                    self.as_atomic().$name(value, Relaxed)
                }
            )*
        }
    };
}

atomics!(u32, AtomicU32: swap fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or fetch_xor);
atomics!(i32, AtomicI32: swap fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or fetch_xor);

impl Slot<f32> {
    /// Adds atomically, and returns the value that it replaced.
    #[inline(always)]
    pub fn fetch_add(&self, value: f32) -> f32 {
        // SAFETY: the value is one word.
        let bits: &AtomicU32 = unsafe { &self.pieces()[0] };
        f32::from_bits(bits.update(Relaxed, Relaxed, |old| (f32::from_bits(old) + value).to_bits()))
    }
}
