//! On the CPU, a texture holds its texels, and is sampled by Vulkan's rules.

use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::kinds::{ARRAYED, CUBE, Filtered, Level, Shape, Texel};
use crate::Slot;

/// A texture of this [`Shape`] and this [`Texel`]. On a device the host binds one, and on the CPU a test makes one.
pub struct Texture<S: Shape, T: Texel = f32> {
    /// The width, the height, and the depth or the number of layers or faces.
    extent: [u32; 3],
    texels: Vec<Slot<[T::Component; 4]>>,
    shape: PhantomData<fn() -> S>,
}

/// How a texture is filtered. On a device the host binds one. On the CPU, a depth passes if it is at most the texel.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    is_linear: bool,
    repeats: bool,
}

impl Sampler {
    /// On the CPU, takes the nearest texel.
    pub const NEAREST: Self = Self { is_linear: false, repeats: false };
    /// On the CPU, blends the texels around a position.
    pub const LINEAR: Self = Self { is_linear: true, repeats: false };

    /// The same sampler, which repeats the texture where it would take the texel at the edge.
    #[must_use]
    pub const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// The texels on either side of a position along one axis, each with its weight.
    fn around(self, position: f32, size: u32) -> [(u32, f32); 2] {
        let at = if self.is_linear { position * size as f32 - 0.5 } else { (position * size as f32).floor() };
        let size = i64::from(size);
        let inside = |index: i64| if self.repeats { index.rem_euclid(size) } else { index.clamp(0, size - 1) } as u32;
        let first = at.floor() as i64;
        let weight = at - at.floor();
        [(inside(first), 1.0 - weight), (inside(first.saturating_add(1)), weight)]
    }
}

impl<S: Shape, T: Texel> Texture<S, T> {
    /// On the CPU, a texture of one level, from its texels row by row. They are kept as they are given, whatever the format.
    pub fn new(size: S::Index, texels: impl IntoIterator<Item = [T::Component; 4]>) -> Self {
        let absent = if S::KIND == CUBE { 6 } else { 1 };
        let extent = std::array::from_fn(|axis| size.as_ref().get(axis).copied().unwrap_or(absent));
        let texels: Vec<_> = texels.into_iter().map(Slot::new).collect();
        let wanted: u128 = extent.into_iter().map(u128::from).product();
        assert!(
            wanted != 0 && texels.len() as u128 == wanted,
            "a texture of {extent:?} is given {} texels",
            texels.len()
        );
        Self { extent, texels, shape: PhantomData }
    }

    /// How many levels of detail it has.
    pub fn levels(&self) -> u32 {
        1
    }

    pub(super) fn size_of_level(&self, _: u32) -> S::Index {
        let mut size = S::Index::zeroed();
        size.as_mut().iter_mut().zip(self.extent).for_each(|(to, from)| *to = from);
        size
    }

    fn slot(&self, index: &[u32]) -> &Slot<[T::Component; 4]> {
        &self.texels
            [index.iter().zip(self.extent).rev().fold(0, |outer, (&at, size)| outer * size as usize + at as usize)]
    }

    pub(super) unsafe fn read(&self, index: S::Index, _: u32) -> [T::Component; 4] {
        self.slot(index.as_ref()).get()
    }

    pub(super) unsafe fn write(&self, index: S::Index, texel: [T::Component; 4]) {
        self.slot(index.as_ref()).set(texel);
    }
}

impl<S: Shape, T: Filtered> Texture<S, T> {
    /// The eight texels around a position, with `x` counting fastest, and their weights. A cube's faces are not blended.
    fn footprint(&self, sampler: Sampler, at: S::Position) -> [([f32; 4], f32); 8] {
        let given: [f32; 3] = std::array::from_fn(|axis| at.as_ref().get(axis).copied().unwrap_or(0.5));
        let at = if S::KIND == CUBE { on_face(given) } else { given };
        let sampler = Sampler { repeats: sampler.repeats && S::KIND != CUBE, ..sampler };
        let mut sides: [_; 3] = std::array::from_fn(|axis| sampler.around(at[axis], self.extent[axis]));
        if S::KIND == CUBE || S::KIND & ARRAYED != 0 {
            let layer = (at[2].round_ties_even() as u32).min(self.extent[2] - 1);
            sides[2] = [(layer, 1.0), (layer, 0.0)];
        }
        std::array::from_fn(|corner| {
            let chosen = [0, 1, 2].map(|axis| sides[axis][corner >> axis & 1]);
            (self.slot(&chosen.map(|(index, _)| index)).get(), chosen.iter().map(|(_, weight)| weight).product())
        })
    }

    fn blend(&self, sampler: &Sampler, at: S::Position, value: impl Fn([f32; 4]) -> f32) -> f32 {
        let weighted = self.footprint(*sampler, at).into_iter().filter(|&(_, weight)| weight != 0.0);
        weighted.map(|(texel, weight)| value(texel) * weight).sum()
    }

    pub(super) fn filter(&self, sampler: &Sampler, at: S::Position, _: Level<S::Gradient>) -> [f32; 4] {
        std::array::from_fn(|component| self.blend(sampler, at, |texel| texel[component]))
    }

    pub(super) fn compare(&self, sampler: &Sampler, at: S::Position, depth: f32, _: bool) -> f32 {
        self.blend(sampler, at, |texel| f32::from(depth <= texel[0]))
    }

    pub(super) fn gather_component(&self, sampler: &Sampler, at: S::Position, component: usize) -> [f32; 4] {
        let around = self.footprint(Sampler { is_linear: true, ..*sampler }, at);
        [2, 3, 1, 0].map(|corner| around[corner].0[component])
    }

    pub(super) fn gather_comparisons(&self, sampler: &Sampler, at: S::Position, depth: f32) -> [f32; 4] {
        self.gather_component(sampler, at, 0).map(|texel| f32::from(depth <= texel))
    }
}

/// Where a direction meets a cube: a position on a face, and that face's number.
fn on_face([x, y, z]: [f32; 3]) -> [f32; 3] {
    let (first_face, major, across, down) = if z.abs() >= x.abs().max(y.abs()) {
        (4.0, z, x * z.signum(), -y)
    } else if y.abs() >= x.abs() {
        (2.0, y, x, z * y.signum())
    } else {
        (0.0, x, -z * x.signum(), -y)
    };
    [0.5 * across / major.abs() + 0.5, 0.5 * down / major.abs() + 0.5, first_face + f32::from(major < 0.0)]
}
