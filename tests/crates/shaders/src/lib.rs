#![forbid(unsafe_code)]

use spv_infer_kernel::texture::{D2, Depth};
use spv_infer_kernel::*;

#[derive(Varyings)]
pub struct Passed {
    pub uv: [f32; 2],
    #[flat]
    pub constant: f32,
    pub signed: i32,
    pub is_set: bool,
}

pub const fn passed(uv: [f32; 2]) -> Passed {
    Passed { uv, constant: 0.25, signed: -3, is_set: true }
}

/// One triangle that covers the picture.
#[vertex]
pub fn cover() -> ([f32; 4], Passed) {
    let uv = [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0]][vertex_index() as usize];
    ([2.0 * uv[0] - 1.0, 1.0 - 2.0 * uv[1], 0.5, 1.0], passed(uv))
}

#[fragment]
pub fn inputs(from: Passed, #[binding(0, 0)] numbers: &[f32], #[binding(0, 1)] last: &[f32; 5]) -> [f32; 4] {
    let [x, y, ..] = fragment_position();
    if x > 3.0 && y < 1.0 {
        discard();
    }
    let signed = if from.is_set && is_front_facing() { from.signed as f32 } else { 9.0 };
    [from.uv[0] + from.constant, signed + last[4], numbers[x as usize] + numbers.len() as f32, y]
}

#[fragment]
pub fn textures(
    from: Passed,
    #[binding(0, 2)] first: &Texture2d,
    #[binding(0, 3)] second: &Texture2d,
    #[binding(0, 4)] sampler: &Sampler,
) -> [f32; 4] {
    let chosen = if from.uv[0] < 0.5 { first } else { second };
    let fetched = first.fetch(from.uv.map(|it| (4.0 * it) as u32), 0).map_or(-1.0, |texel| texel[0]);
    let gradients = second.sample_gradients(sampler, from.uv, [0.0; 2], [0.0; 2]);
    [chosen.sample(sampler, from.uv)[0], first.gather::<1>(sampler, from.uv)[1], fetched, gradients[2]]
}

#[fragment]
pub fn shadows(
    from: Passed,
    #[binding(0, 5)] depths: &Texture<D2, Depth>,
    #[binding(0, 6)] comparing: &Sampler,
) -> [f32; 4] {
    let depth = from.uv[0];
    let gathered = depths.gather_compare(comparing, from.uv, depth);
    let finest = depths.sample_compare_finest(comparing, from.uv, depth);
    [depths.sample_compare(comparing, from.uv, depth), finest, gathered[0], depths.size()[0] as f32]
}

#[fragment]
pub fn slopes(from: Passed) -> [f32; 4] {
    [dx(from.uv[0]), dy(from.uv[0]), dx(from.uv[1]), dy(from.uv[1])]
}
