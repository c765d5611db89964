//! What the code that the attributes generate calls.
//!
//! Every argument of an entry point is one pointer. A [`Kind`] makes a [`Place`] of it, or of what the CPU is given, and
//! what the user's function takes is borrowed from that place.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use bytemuck::Pod;

use crate::texture::{Sampler, Shape, Texel, Texture};
use crate::{Slot, global_index};

// Only an entry point calls these, and a build for the CPU has none.
unsafe extern "C" {
    pub fn spv_workgroup_size(x: usize, y: usize, z: usize);
    pub fn spv_set_position(position: &[f32; 4]);
    fn spv_buffer_size(buffer: *mut u8) -> usize;
    fn spv_value_argument(argument: *mut u8, size: usize, align: usize);
    fn spv_texture_argument(argument: *mut u8, kind: u32);
    fn spv_sampler_argument(argument: *mut u8);
    fn spv_uniform_buffer(size: usize, set: u32, binding: u32) -> *mut u8;
    fn spv_read_only_buffer(set: u32, binding: u32) -> *mut u8;
    fn spv_storage_buffer(set: u32, binding: u32) -> *mut u8;
    fn spv_texture(kind: u32, set: u32, binding: u32) -> *mut u8;
    fn spv_sampler(set: u32, binding: u32) -> *mut u8;
    fn spv_push_constants(size: usize) -> *mut u8;
}

/// A kernel's parameter, counted without its shared memory.
pub trait Takes<const INDEX: usize> {
    type Kind: Kind;
}

/// Some bytes, or a texture or a sampler.
pub struct Place {
    start: *mut u8,
    bytes: usize,
}

impl Place {
    fn of<T: ?Sized>(value: &T) -> Self {
        Self { start: std::ptr::from_ref(value).cast_mut().cast(), bytes: size_of_val(value) }
    }

    /// # Safety
    /// `start` must be a buffer's.
    #[inline(always)]
    unsafe fn of_buffer(start: *mut u8) -> Self {
        // SAFETY: the caller promises it. Otherwise each `Option` of a reference into the buffer would test its address.
        unsafe { std::hint::assert_unchecked(!start.is_null()) };
        // SAFETY: the caller promises it.
        Self { start, bytes: unsafe { spv_buffer_size(start) } }
    }

    #[inline(always)]
    fn of_handle(start: *mut u8) -> Self {
        Self { start, bytes: 0 }
    }

    #[inline(always)]
    fn elements<T>(&self) -> *mut [T] {
        const { assert!(size_of::<T>() != 0, "a device holds nothing whose size is 0") };
        const { assert!(align_of::<T>() <= 16, "a device aligns nothing to more than 16 bytes") };
        std::ptr::slice_from_raw_parts_mut(self.start.cast(), self.bytes / size_of::<T>())
    }
}

/// What a host passes for a parameter.
pub trait Kind {
    /// What the entry point's pointer is declared to point to, so that debug info describes it.
    type Pointee;
    type OnCpu<'a>;

    fn on_cpu(given: &mut Self::OnCpu<'_>) -> Place;

    /// # Safety
    /// It must be given a parameter of the entry point that it is inlined into.
    unsafe fn on_device(argument: *mut Self::Pointee) -> Place;
}

pub struct Value<T>(PhantomData<T>);
pub struct Reads<T>(PhantomData<T>);
pub struct Writes<T>(PhantomData<T>);

impl<T: Pod> Kind for Value<T> {
    type Pointee = T;
    type OnCpu<'a> = T;

    fn on_cpu(given: &mut T) -> Place {
        Place::of(given)
    }

    #[inline(always)]
    unsafe fn on_device(argument: *mut T) -> Place {
        // SAFETY: the caller promises it.
        unsafe { spv_value_argument(argument.cast(), size_of::<T>(), align_of::<T>()) };
        Place { start: argument.cast(), bytes: size_of::<T>() }
    }
}

impl<T: Pod> Kind for Reads<T> {
    type Pointee = T;
    type OnCpu<'a> = &'a [T];

    fn on_cpu(given: &mut &[T]) -> Place {
        Place::of(*given)
    }

    #[inline(always)]
    unsafe fn on_device(argument: *mut T) -> Place {
        // SAFETY: the caller promises it.
        unsafe { Place::of_buffer(argument.cast()) }
    }
}

impl<T: Pod> Kind for Writes<T> {
    type Pointee = T;
    type OnCpu<'a> = &'a mut [T];

    fn on_cpu(given: &mut &mut [T]) -> Place {
        Place { bytes: size_of_val(*given), start: given.as_mut_ptr().cast() }
    }

    #[inline(always)]
    unsafe fn on_device(argument: *mut T) -> Place {
        // SAFETY: the caller promises it.
        unsafe { Place::of_buffer(argument.cast()) }
    }
}

impl<S: Shape, T: Texel> Kind for Texture<S, T> {
    type Pointee = u8;
    type OnCpu<'a> = &'a Self;

    fn on_cpu(given: &mut &Self) -> Place {
        Place::of(*given)
    }

    #[inline(always)]
    unsafe fn on_device(argument: *mut u8) -> Place {
        // SAFETY: the caller promises it.
        unsafe { spv_texture_argument(argument, Self::KIND) };
        Place::of_handle(argument)
    }
}

impl Kind for Sampler {
    type Pointee = u8;
    type OnCpu<'a> = &'a Self;

    fn on_cpu(given: &mut &Self) -> Place {
        Place::of(*given)
    }

    #[inline(always)]
    unsafe fn on_device(argument: *mut u8) -> Place {
        // SAFETY: the caller promises it.
        unsafe { spv_sampler_argument(argument) };
        Place::of_handle(argument)
    }
}

/// What a parameter of a kernel or a shader may be a shared reference to.
#[diagnostic::on_unimplemented(
    note = "it must be `T`, `[T]`, `Slot<T>` or `[Slot<T>]` with `T: Pod`, a `Texture` or a `Sampler`"
)]
pub trait Resource: Sealed {
    type Kind: Kind;

    /// # Safety
    /// The host must bind what the type stands for.
    unsafe fn binding(set: u32, binding: u32) -> Place;

    /// # Safety
    /// The place must come from `Kind` or from `binding`, and what it was made of must still be there.
    unsafe fn borrow(place: &Place) -> &Self;
}

/// A kernel's `run_on_cpu` is safe, and relies on these implementations.
mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

impl<T: Pod> Sealed for T {}
impl<T: Pod> Sealed for [T] {}
impl<T: Pod> Sealed for Slot<T> {}
impl<T: Pod> Sealed for [Slot<T>] {}
impl<S: Shape, T: Texel> Sealed for Texture<S, T> {}
impl Sealed for Sampler {}

impl<T: Pod> Resource for T {
    type Kind = Reads<T>;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        Place { start: unsafe { spv_uniform_buffer(size_of::<T>(), set, binding) }, bytes: size_of::<T>() }
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn borrow(place: &Place) -> &T {
        // SAFETY: the caller promises it.
        unsafe { &<[T]>::borrow(place)[0] }
    }
}

impl<T: Pod> Resource for [T] {
    type Kind = Reads<T>;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        unsafe { Place::of_buffer(spv_read_only_buffer(set, binding)) }
    }

    #[inline(always)]
    unsafe fn borrow(place: &Place) -> &[T] {
        // SAFETY: nothing writes a buffer that is passed to be read, and any bytes are a `T`.
        unsafe { &*place.elements() }
    }
}

impl<T: Pod> Resource for [Slot<T>] {
    type Kind = Writes<T>;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        unsafe { Place::of_buffer(spv_storage_buffer(set, binding)) }
    }

    #[inline(always)]
    unsafe fn borrow(place: &Place) -> &[Slot<T>] {
        // SAFETY: a buffer that is passed to be written is reached in no other way.
        unsafe { &*place.elements() }
    }
}

impl<T: Pod> Resource for Slot<T> {
    type Kind = Writes<T>;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        unsafe { <[Self]>::binding(set, binding) }
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn borrow(place: &Place) -> &Self {
        // SAFETY: the caller promises it.
        unsafe { &<[Self]>::borrow(place)[0] }
    }
}

impl<S: Shape, T: Texel> Resource for Texture<S, T> {
    type Kind = Self;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        Place::of_handle(unsafe { spv_texture(Self::KIND, set, binding) })
    }

    #[inline(always)]
    unsafe fn borrow(place: &Place) -> &Self {
        // SAFETY: the caller promises it.
        unsafe { &*place.start.cast() }
    }
}

impl Resource for Sampler {
    type Kind = Self;

    #[inline(always)]
    unsafe fn binding(set: u32, binding: u32) -> Place {
        // SAFETY: the caller promises it.
        Place::of_handle(unsafe { spv_sampler(set, binding) })
    }

    #[inline(always)]
    unsafe fn borrow(place: &Place) -> &Self {
        // SAFETY: the caller promises it.
        unsafe { &*place.start.cast() }
    }
}

/// The invocation's own element, if there are that many.
///
/// # Safety
/// The place must come from `Writes<T>`, and each invocation may call this once for it.
#[inline(always)]
#[allow(clippy::mut_from_ref, reason = "each invocation has another element")]
pub unsafe fn own_element<T: Pod>(place: &Place) -> Option<&mut T> {
    let elements = place.elements::<T>();
    let index = global_index();
    // SAFETY: the element is there, and no other invocation has this index.
    (index < elements.len()).then(|| unsafe { &mut *elements.cast::<T>().add(index) })
}

/// # Safety
/// The host must supply that many bytes.
#[inline(always)]
pub unsafe fn push_constants<T: Pod>() -> Place {
    // SAFETY: the caller promises it.
    Place { start: unsafe { spv_push_constants(size_of::<T>()) }, bytes: size_of::<T>() }
}

/// What a workgroup can share.
///
/// # Safety
/// Zeros must be a value of it.
#[diagnostic::on_unimplemented(note = "shared memory is a `Slot`, or an array of them")]
pub unsafe trait Shareable: Sync + Sized {}

// SAFETY: zeros are a value of any `Pod`.
unsafe impl<T: Pod> Shareable for Slot<T> {}
// SAFETY: they are a value of each element.
unsafe impl<T: Shareable, const N: usize> Shareable for [T; N] {}

/// A workgroup's memory, which starts as zeros.
pub struct Shared<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives only shared references to a `T`, which is `Sync`.
unsafe impl<T: Shareable> Sync for Shared<T> {}

impl<T: Shareable> Shared<T> {
    pub const fn zeroed() -> Self {
        Self(UnsafeCell::new(MaybeUninit::zeroed()))
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: zeros are a `T`.
        unsafe { (*self.0.get()).assume_init_ref() }
    }
}

/// Two parameters with one binding could be a slice that is only read, and slots that write the same bytes.
pub const fn assert_distinct(mut bindings: &[[u32; 2]]) {
    while let [first, rest @ ..] = bindings {
        let mut others = rest;
        while let [other, rest @ ..] = others {
            assert!(first[0] != other[0] || first[1] != other[1], "two parameters have the same binding");
            others = rest;
        }
        bindings = rest;
    }
}
