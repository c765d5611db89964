//! Textures and samplers. A position may be anything that converts to an array, such as one of glam's vectors.

#[cfg(not(spv_device))]
mod cpu;
#[cfg(spv_device)]
mod device;
mod kinds;

#[cfg(not(spv_device))]
pub use cpu::{Sampler, Texture};
#[cfg(spv_device)]
pub use device::{Sampler, Texture};
use kinds::Level;
pub use kinds::*;

/// The commonest texture: a plane of colours.
pub type Texture2d = Texture<D2>;

impl<S: Shape, T: Texel> Texture<S, T> {
    pub(crate) const KIND: u32 = S::KIND | T::KIND;

    /// The size of its finest level.
    #[inline(always)]
    pub fn size(&self) -> S::Index {
        self.size_of_level(0)
    }

    #[inline(always)]
    fn has(&self, index: S::Index, level: u32) -> bool {
        level < self.levels()
            && std::iter::zip(index.as_ref(), self.size_of_level(level).as_ref()).all(|(at, size)| at < size)
    }
}

impl<S: Indexed, T: Texel> Texture<S, T> {
    /// One texel of a level, or `None` if there is no such texel.
    #[inline(always)]
    pub fn fetch(&self, index: impl Into<S::Index>, level: u32) -> Option<[T::Component; 4]> {
        let index = index.into();
        // SAFETY: the texel is there.
        self.has(index, level).then(|| unsafe { self.read(index, level) })
    }
}

impl<S: Indexed, T: Format> Texture<S, T> {
    /// Writes one texel. Nothing is written outside the texture.
    #[inline(always)]
    pub fn store(&self, index: impl Into<S::Index>, texel: impl Into<[T::Component; 4]>) {
        let index = index.into();
        if self.has(index, 0) {
            // SAFETY: the texel is there.
            unsafe { self.write(index, texel.into()) };
        }
    }
}

impl<S: Shape, T: Filtered> Texture<S, T> {
    /// In a fragment shader, samples the level that suits the pixel.
    #[inline(always)]
    pub fn sample(&self, sampler: &Sampler, at: impl Into<S::Position>) -> [f32; 4] {
        self.filter(sampler, at.into(), Level::Implicit)
    }

    /// The same, with a number added to that level.
    #[inline(always)]
    pub fn sample_bias(&self, sampler: &Sampler, at: impl Into<S::Position>, bias: f32) -> [f32; 4] {
        self.filter(sampler, at.into(), Level::Biased(bias))
    }

    /// In any stage, samples this level.
    #[inline(always)]
    pub fn sample_level(&self, sampler: &Sampler, at: impl Into<S::Position>, level: f32) -> [f32; 4] {
        self.filter(sampler, at.into(), Level::Explicit(level))
    }

    /// In any stage, samples the level that suits these derivatives of the position.
    #[inline(always)]
    pub fn sample_gradients<G: Into<S::Gradient>>(
        &self,
        sampler: &Sampler,
        at: impl Into<S::Position>,
        dx: G,
        dy: G,
    ) -> [f32; 4] {
        self.filter(sampler, at.into(), Level::Gradients(dx.into(), dy.into()))
    }
}

impl<S: Planar, T: Filtered> Texture<S, T> {
    /// One component of the four texels around a position: lower left, lower right, upper right and upper left.
    #[inline(always)]
    pub fn gather<const COMPONENT: usize>(&self, sampler: &Sampler, at: impl Into<S::Position>) -> [f32; 4] {
        const { assert!(COMPONENT < 4, "a texel has four components") };
        self.gather_component(sampler, at.into(), COMPONENT)
    }
}

impl<S: Planar> Texture<S, Depth> {
    /// In a fragment shader, how much of the texture around a position passes the sampler's comparison with `depth`.
    #[inline(always)]
    pub fn sample_compare(&self, sampler: &Sampler, at: impl Into<S::Position>, depth: f32) -> f32 {
        self.compare(sampler, at.into(), depth, false)
    }

    /// The same in any stage, at the finest level.
    #[inline(always)]
    pub fn sample_compare_finest(&self, sampler: &Sampler, at: impl Into<S::Position>, depth: f32) -> f32 {
        self.compare(sampler, at.into(), depth, true)
    }

    /// The comparisons of the four texels that [`gather`](Self::gather) takes.
    #[inline(always)]
    pub fn gather_compare(&self, sampler: &Sampler, at: impl Into<S::Position>, depth: f32) -> [f32; 4] {
        self.gather_comparisons(sampler, at.into(), depth)
    }
}
