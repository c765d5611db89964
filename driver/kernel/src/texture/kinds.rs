//! The shapes of textures, and what their texels are. Each has its bits of the external names' *kind*.

use bytemuck::Pod;

mod sealed {
    pub trait Sealed {}
}

/// An array of up to three numbers.
pub trait Coordinates<T>: Pod + AsRef<[T]> + AsMut<[T]> {}
impl<T: Pod, const N: usize> Coordinates<T> for [T; N] {}

/// How a texture is addressed.
pub trait Shape: sealed::Sealed + 'static {
    #[doc(hidden)]
    const KIND: u32;
    /// Where to sample: from 0 to 1 along each axis, and then a layer. For a cube it is a direction.
    type Position: Coordinates<f32>;
    /// How much a position changes from one pixel to the next.
    type Gradient: Coordinates<f32>;
    /// A texel along each axis, and then a layer. A size has the same form.
    type Index: Coordinates<u32>;
}

/// A shape whose texels have indices, as all but a cube's do.
pub trait Indexed: Shape {}
/// A shape that is made of planes, which can be gathered from and compared with.
pub trait Planar: Shape {}

pub(super) const ARRAYED: u32 = 4;
pub(super) const CUBE: u32 = 3;

macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident = $kind:expr, [$position:literal, $gradient:literal, $index:literal] $(, $also:ident)*;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl sealed::Sealed for $name {}
        $(impl $also for $name {})*

        impl Shape for $name {
            const KIND: u32 = $kind;
            type Position = [f32; $position];
            type Gradient = [f32; $gradient];
            type Index = [u32; $index];
        }
    )*};
}

shapes! {
    /// A row.
    D1 = 0, [1, 1, 1], Indexed;
    /// A plane.
    D2 = 1, [2, 2, 2], Indexed, Planar;
    /// A volume.
    D3 = 2, [3, 3, 3], Indexed;
    /// Layers of planes.
    D2Array = 1 | ARRAYED, [3, 2, 3], Indexed, Planar;
    /// Six faces, in the order +x, -x, +y, -y, +z and -z.
    Cube = CUBE, [3, 3, 2], Planar;
}

/// What a texture holds: `f32`, `i32`, `u32` or [`Depth`] if it is only read, and a [`Format`] if it is written too.
pub trait Texel: sealed::Sealed + 'static {
    #[doc(hidden)]
    const KIND: u32;
    /// The type of each of a texel's four components.
    type Component: Pod;
}

/// Texels that a sampler can filter.
pub trait Filtered: Texel<Component = f32> {}
/// How a storage texture keeps its texels.
pub trait Format: Texel {}

const DEPTH: u32 = 16;
const SIGNED: u32 = 32;
const UNSIGNED: u32 = 64;

/// By SPIR-V's number for the format.
const fn storage(format: u32) -> u32 {
    128 | format << 8
}

macro_rules! texels {
    ($($name:ident = $kind:expr, $component:ty $(, $also:ident)?;)*) => {$(
        impl sealed::Sealed for $name {}
        $(impl $also for $name {})?

        impl Texel for $name {
            const KIND: u32 = $kind;
            type Component = $component;
        }
    )*};
}

macro_rules! formats {
    ($($name:ident = $kind:expr, $component:ty;)*) => {$(
        #[doc = concat!("SPIR-V's format `", stringify!($name), "`.")]
        pub enum $name {}
        texels!($name = $kind, $component, Format;);
    )*};
}

/// Depths, which a sampler can compare.
pub enum Depth {}

texels! {
    f32 = 0, f32, Filtered;
    Depth = DEPTH, f32, Filtered;
    i32 = SIGNED, i32;
    u32 = UNSIGNED, u32;
}

formats! {
    Rgba32f = storage(1), f32;
    Rgba16f = storage(2), f32;
    R32f = storage(3), f32;
    Rgba8 = storage(4), f32;
    Rgba32i = storage(21) | SIGNED, i32;
    R32i = storage(24) | SIGNED, i32;
    Rgba32ui = storage(30) | UNSIGNED, u32;
    Rgba8ui = storage(32) | UNSIGNED, u32;
    R32ui = storage(33) | UNSIGNED, u32;
}

/// Which level is sampled.
#[cfg_attr(not(spv_device), expect(dead_code, reason = "a texture on the CPU has one level"))]
pub(super) enum Level<G> {
    Implicit,
    Biased(f32),
    Explicit(f32),
    Gradients(G, G),
}
