#![no_std]
#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use spv_infer_kernel::texture::{D2, Rgba32f};
use spv_infer_kernel::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    pub scale: f32,
    pub offsets: [u16; 2],
    pub total: u64,
}

#[kernel(workgroup_size = [4, 2])]
pub fn values(flag: u8, mut step: Step, first: &Step, bytes: &[u8], out: &mut [u64; 2]) {
    let Axes { x, y, .. } = global_id();
    step.offsets[x % 2] += u16::from(flag);
    *out = [
        step.total + u64::from(step.offsets[0]) + (first.scale * step.scale) as u64,
        (100 * bytes.len() + 10 * y + x) as u64,
    ];
}

pub mod nested {
    use super::*;

    #[kernel(workgroup_size = 8)]
    pub fn reverse(items: &[Slot<[u16; 3]>], bytes: &[Slot<u8>], #[shared] tile: &[Slot<[u16; 3]>; 8]) {
        let Some(item) = items.get(global_index()) else { return };
        tile[local_index()].set(item.get());
        barrier();
        item.set(tile[7 - local_index()].get());
        bytes[global_index()].set(item.get()[1] as u8);
    }
}

#[kernel(workgroup_size = 32)]
pub fn totals(numbers: &[i32], whole: &[Slot<i32>], real: &[Slot<f32>]) {
    let own = numbers[global_index()];
    let sum = subgroup::sum(own);
    let is_consistent = subgroup::exclusive_sum(own) + own == subgroup::inclusive_sum(own)
        && subgroup::shuffle([subgroup::lane() as u32; 2], 0) == Some([0; 2])
        && subgroup::shuffle(own, 128).is_none()
        && subgroup::ballot(true).count_ones() == subgroup::sum(1u32)
        && subgroup::any(subgroup::max(own) == own);
    let least = subgroup::min(own);
    if subgroup::all(is_consistent) && subgroup::lane() == 0 {
        whole[0].fetch_add(sum);
        whole[1].fetch_min(least);
    }
    real[0].fetch_add(own as f32);
}

#[kernel(workgroup_size = [2, 2])]
pub fn enlarge(small: &Texture2d, sampler: &Sampler, large: &Texture<D2, Rgba32f>) {
    let at = [global_id().x as u32, global_id().y as u32];
    let position = [0, 1].map(|axis| (at[axis] as f32 + 0.5) / large.size()[axis] as f32);
    let [blended, ..] = small.sample_level(sampler, position, 0.0);
    let fetched = small.fetch(at, 0).map_or(-1.0, |texel| texel[0]);
    let [lower_left, _, upper_right, _] = small.gather::<0>(sampler, position);
    large.store(at, [blended, fetched, lower_left, upper_right]);
}

#[kernel]
pub fn look_up(table: &[u32], index: &mut u32) {
    *index = table[*index as usize];
}

#[kernel(workgroup_size = [2, 2])]
pub fn count(total: &Slot<u32>) {
    total.fetch_add(if cfg!(feature = "doubled") { 2 } else { 1 });
}
