//! A launch's work items, as the dispatches that cover them.
//!
//! Vulkan's workgroups all have one size, and their number is limited. If the module allows it, a launch that breaks
//! either rule is split into regions. Ten work items in groups of four are a region of two groups, and one of a group
//! of two.

use super::Program;
use super::pipeline::Dispatch;
use crate::checked_launch::CheckedLaunch;
use crate::error::inconsistent;
use crate::launch::check_workgroup;
use crate::reflection::{Abi, LaunchValue, RuntimeItem};
use crate::{Error, Result};

pub struct Grid<'a> {
    /// `None` for a shader.
    items: Option<&'a [RuntimeItem]>,
    call: &'a CheckedLaunch<'a>,
    local: [usize; 3],
    stretches: [Vec<Stretch>; 3],
}

/// Workgroups of one size, in a row along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    first_group: usize,
    groups: usize,
    size: usize,
}

fn stretches(global: usize, local: usize, most_groups: usize) -> Vec<Stretch> {
    let whole = global / local;
    let stretch = |first_group| Stretch { first_group, groups: most_groups.min(whole - first_group), size: local };
    let mut stretches: Vec<Stretch> = (0..whole).step_by(most_groups).map(stretch).collect();
    if !global.is_multiple_of(local) {
        stretches.push(Stretch { first_group: whole, groups: 1, size: global % local });
    }
    stretches
}

impl<'a> Grid<'a> {
    pub fn new(program: &'a Program, call: &'a CheckedLaunch) -> Result<Self> {
        let launch = call.launch;
        let limits = program.gpu().limits();
        let reflection = program.module.reflection();
        let global = launch.global_size();
        let offset = launch.global_offset();
        let most_along = limits.max_compute_work_group_size.map(|size| size as usize);
        let most = limits.max_compute_work_group_invocations as usize;
        let local = call.local.unwrap_or_else(|| choose_workgroup(global, most_along, most));
        check_workgroup(local, most_along, most)?;
        check_subgroups(program, call, local)?;
        let items = reflection.runtime.as_deref();
        if items.is_none() && offset != [0; 3] {
            return Err(Error::invalid("a shader's launch has no offset"));
        }
        let can_split = items.is_some() && reflection.abi.contains(&Abi::AnySize);
        let most_groups = limits.max_compute_work_group_count.map(|count| count as usize);
        for axis in 0..3 {
            if offset[axis].checked_add(global[axis]).is_none_or(|end| u32::try_from(end).is_err()) {
                return Err(Error::unsupported("on Vulkan, the ids and the sizes of a launch have 32 bits"));
            }
            if !can_split && !global[axis].is_multiple_of(local[axis]) {
                return Err(launch.uneven_groups(local).help("or compile it with --abi any-size"));
            }
            let groups = global[axis] / local[axis];
            let most = most_groups[axis];
            if !can_split && groups > most {
                return Err(Error::unsupported(format!(
                    "the launch has {groups} workgroups in a row, of at most {most}"
                ))
                .help("use larger workgroups, or compile it with --abi any-size"));
            }
        }
        let stretches = [0, 1, 2].map(|axis| stretches(global[axis], local[axis], most_groups[axis]));
        Ok(Self { items, call, local, stretches })
    }

    pub fn regions(&self) -> impl Iterator<Item = [Stretch; 3]> {
        let [xs, ys, zs] = &self.stretches;
        zs.iter().flat_map(move |&z| ys.iter().flat_map(move |&y| xs.iter().map(move |&x| [x, y, z])))
    }

    /// `arguments` with the sizes of one region.
    pub fn dispatch(&self, region: &[Stretch; 3], arguments: &Dispatch) -> Result<Dispatch> {
        let mut dispatch = Dispatch { groups: region.map(|it| it.groups as u32), ..arguments.clone() };
        let launch = self.call.launch;
        for item in self.items.unwrap_or_default() {
            match item {
                RuntimeItem::WorkgroupSize { spec_ids, .. } => {
                    dispatch.specialise(spec_ids, &region.map(|it| it.size))?
                }
                RuntimeItem::GlobalOffset { spec_ids, .. } => dispatch.specialise(spec_ids, &launch.global_offset())?,
                RuntimeItem::WorkDim { spec_ids, .. } => dispatch.specialise(spec_ids, &[launch.global.len()])?,
                &RuntimeItem::LaunchValue { value, offset, .. } => {
                    let words = self.value(value, region)?.map(|size| size as u32);
                    let place = dispatch.push_constants.get_mut(offset as usize..offset as usize + size_of_val(&words));
                    place.ok_or_else(inconsistent)?.copy_from_slice(bytemuck::bytes_of(&words));
                }
                // The rest last as long as the program.
                _ => {}
            }
        }
        Ok(dispatch)
    }

    fn value(&self, value: LaunchValue, region: &[Stretch; 3]) -> Result<[usize; 3]> {
        let global = self.call.launch.global_size();
        let offset = self.call.launch.global_offset();
        let local = self.local;
        Ok(match value {
            LaunchValue::GlobalOffset => offset,
            LaunchValue::EnqueuedLocalSize => local,
            LaunchValue::GlobalSize => global,
            LaunchValue::RegionOffset => [0, 1, 2].map(|axis| offset[axis] + region[axis].first_group * local[axis]),
            LaunchValue::NumWorkgroups => [0, 1, 2].map(|axis| global[axis].div_ceil(local[axis])),
            LaunchValue::RegionGroupOffset => region.map(|it| it.first_group),
            _ => return Err(inconsistent()),
        })
    }
}

fn check_subgroups(program: &Program, call: &CheckedLaunch, local: [usize; 3]) -> Result<()> {
    let Some(size) = call.entry.subgroup_size else { return Ok(()) };
    let items: usize = local.iter().product();
    match &program.gpu().adapter.subgroup_sizes {
        Some((sizes, most)) if sizes.contains(&size) && size.is_power_of_two() => {
            if items.div_ceil(size as usize) > *most as usize {
                return Err(Error::unsupported(format!("a workgroup may have only {most} subgroups of {size}")));
            }
            Ok(())
        }
        _ => Err(Error::unsupported(format!("the kernel requires subgroups of {size}, which the device lacks"))),
    }
}

/// A workgroup that divides the launch. It has up to 256 work items, which fills a subgroup of any GPU, and it is a tile
/// if the launch has rows.
fn choose_workgroup(global: [usize; 3], most_along: [usize; 3], most: usize) -> [usize; 3] {
    let largest_divisor =
        |size: usize, limit: usize| (1..=limit).rev().find(|&it| size.is_multiple_of(it)).unwrap_or(1);
    let mut local = [1; 3];
    let room = most.min(256);
    // The width is chosen twice: first to leave room for a height, and last to take all the room that is left.
    for (axis, limit) in [(0, 16), (1, room), (2, room), (0, room)] {
        local[axis] = 1;
        let left = room / local.iter().product::<usize>();
        local[axis] = largest_divisor(global[axis], limit.min(left).min(most_along[axis]));
    }
    local
}

#[test]
fn a_chosen_workgroup_divides_the_launch_and_fits_the_device() {
    let choose = |global| choose_workgroup(global, [128, 128, 64], 128);
    assert_eq!(choose([1 << 20, 1, 1]), [128, 1, 1]);
    assert_eq!(choose([1920, 1080, 1]), [16, 8, 1]);
    assert_eq!(choose([1000, 2, 1]), [50, 2, 1]);
    assert_eq!(choose([1, 1, 4096]), [1, 1, 64]);
    assert_eq!(choose([131, 1, 1]), [1, 1, 1]);
}

#[test]
fn stretches_cover_each_work_item_once() {
    for (global, local, most) in
        (1..40).flat_map(|global| (1..7).flat_map(move |local| (1..5).map(move |most| (global, local, most))))
    {
        let mut covered = Vec::new();
        for Stretch { first_group, groups, size } in stretches(global, local, most) {
            assert!((1..=most).contains(&groups) && (1..=local).contains(&size));
            covered.extend((first_group..first_group + groups).flat_map(|group| group * local..group * local + size));
        }
        assert_eq!(covered, (0..global).collect::<Vec<_>>());
    }
}
