//! On a device, a reference to a texture or a sampler is the pointer that the external names take.

use std::ffi::c_void;
use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::kinds::{Level, Shape, Texel};

/// A texture that the host has bound.
pub struct Texture<S: Shape, T: Texel = f32>(PhantomData<fn() -> (S, T)>);

/// A sampler that the host has bound.
pub struct Sampler(());

type In = *const c_void;
type Out = *mut c_void;

unsafe extern "C" {
    fn spv_sample(kind: u32, texture: In, sampler: In, at: In, texel: Out);
    fn spv_sample_bias(kind: u32, texture: In, sampler: In, at: In, bias: f32, texel: Out);
    fn spv_sample_level(kind: u32, texture: In, sampler: In, at: In, level: f32, texel: Out);
    fn spv_sample_gradients(kind: u32, texture: In, sampler: In, at: In, dx: In, dy: In, texel: Out);
    fn spv_sample_compare(kind: u32, texture: In, sampler: In, at: In, depth: f32) -> f32;
    fn spv_sample_compare_finest(kind: u32, texture: In, sampler: In, at: In, depth: f32) -> f32;
    fn spv_gather(kind: u32, texture: In, sampler: In, at: In, component: u32, texels: Out);
    fn spv_gather_compare(kind: u32, texture: In, sampler: In, at: In, depth: f32, texels: Out);
    fn spv_fetch(kind: u32, texture: In, index: In, level: u32, texel: Out);
    fn spv_store(kind: u32, texture: In, index: In, texel: In);
    fn spv_texture_size(kind: u32, texture: In, level: u32, size: Out);
    fn spv_texture_levels(kind: u32, texture: In) -> u32;
}

#[inline(always)]
fn address<T>(value: &T) -> In {
    std::ptr::from_ref(value).cast()
}

/// The array that a call fills in.
#[inline(always)]
fn filled<T: Zeroable>(call: impl FnOnce(Out)) -> T {
    let mut array = T::zeroed();
    call((&raw mut array).cast());
    array
}

// SAFETY of each call: the handles are the host's, and the shape's arrays have the lengths that its kind implies.
impl<S: Shape, T: Texel> Texture<S, T> {
    /// How many levels of detail it has.
    #[inline(always)]
    pub fn levels(&self) -> u32 {
        unsafe { spv_texture_levels(Self::KIND, address(self)) }
    }

    #[inline(always)]
    pub(super) fn size_of_level(&self, level: u32) -> S::Index {
        filled(|size| unsafe { spv_texture_size(Self::KIND, address(self), level, size) })
    }

    #[inline(always)]
    pub(super) unsafe fn read(&self, index: S::Index, level: u32) -> [T::Component; 4] {
        filled(|texel| unsafe { spv_fetch(Self::KIND, address(self), address(&index), level, texel) })
    }

    #[inline(always)]
    pub(super) unsafe fn write(&self, index: S::Index, texel: [T::Component; 4]) {
        unsafe { spv_store(Self::KIND, address(self), address(&index), address(&texel)) }
    }

    #[inline(always)]
    pub(super) fn filter(&self, sampler: &Sampler, at: S::Position, level: Level<S::Gradient>) -> [f32; 4] {
        let mut filtered = [0.0; 4];
        let texel = (&raw mut filtered).cast();
        let [texture, sampler, at] = [address(self), address(sampler), address(&at)];
        unsafe {
            match level {
                Level::Implicit => spv_sample(Self::KIND, texture, sampler, at, texel),
                Level::Biased(bias) => spv_sample_bias(Self::KIND, texture, sampler, at, bias, texel),
                Level::Explicit(level) => spv_sample_level(Self::KIND, texture, sampler, at, level, texel),
                Level::Gradients(dx, dy) => {
                    spv_sample_gradients(Self::KIND, texture, sampler, at, address(&dx), address(&dy), texel)
                }
            }
        }
        filtered
    }

    #[inline(always)]
    pub(super) fn compare(&self, sampler: &Sampler, at: S::Position, depth: f32, is_finest: bool) -> f32 {
        let sample = if is_finest { spv_sample_compare_finest } else { spv_sample_compare };
        unsafe { sample(Self::KIND, address(self), address(sampler), address(&at), depth) }
    }

    #[inline(always)]
    pub(super) fn gather_component(&self, sampler: &Sampler, at: S::Position, component: usize) -> [f32; 4] {
        let mut texels = [0.0; 4];
        unsafe {
            spv_gather(
                Self::KIND,
                address(self),
                address(sampler),
                address(&at),
                component as u32,
                (&raw mut texels).cast(),
            )
        };
        texels
    }

    #[inline(always)]
    pub(super) fn gather_comparisons(&self, sampler: &Sampler, at: S::Position, depth: f32) -> [f32; 4] {
        filled(|texels| unsafe {
            spv_gather_compare(Self::KIND, address(self), address(sampler), address(&at), depth, texels)
        })
    }
}
