//! The structs in which Vulkan reports and enables features, filled from the one list of them.

use std::ffi::c_void;
use std::{array, mem, ptr};

use ash::vk;
use spv_infer_abi::features::{FeatureSet, ReportedIn};

/// As many as the largest struct has, which is `VkPhysicalDeviceFeatures`.
type FlagArray = [vk::Bool32; 55];

/// Any of the structs. A driver touches only the members that its `s_type` has.
#[repr(C)]
pub struct FlagStruct {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    flags: FlagArray,
}

// SAFETY: it starts as every struct in a chain does, and is no shorter than the one that it stands for.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for FlagStruct {}
// SAFETY: as above.
unsafe impl vk::ExtendsPhysicalDeviceProperties2 for FlagStruct {}
// SAFETY: as above.
unsafe impl vk::ExtendsDeviceCreateInfo for FlagStruct {}

impl FlagStruct {
    fn new(s_type: i32, flags: FlagArray) -> Self {
        Self { s_type: vk::StructureType::from_raw(s_type), p_next: ptr::null_mut(), flags }
    }
}

/// The features of a set that a device has.
///
/// # Safety
/// The device must be the instance's, and must know the set's extension.
pub unsafe fn query(instance: &ash::Instance, device: vk::PhysicalDevice, set: &FeatureSet) -> Vec<&'static str> {
    // SAFETY: each chain holds only a struct that the device knows, and the core's struct is an array of flags.
    let flags: FlagArray = unsafe {
        match set.report {
            ReportedIn::Core => {
                mem::transmute::<vk::PhysicalDeviceFeatures, FlagArray>(instance.get_physical_device_features(device))
            }
            ReportedIn::Features(s_type) => {
                let mut answer = FlagStruct::new(s_type, [vk::FALSE; _]);
                let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut answer);
                instance.get_physical_device_features2(device, &mut chain);
                answer.flags
            }
            ReportedIn::Properties(s_type) => {
                let mut answer = FlagStruct::new(s_type, [vk::FALSE; _]);
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut answer);
                instance.get_physical_device_properties2(device, &mut chain);
                answer.flags
            }
            ReportedIn::SubgroupOperations => {
                let mut answer = vk::PhysicalDeviceSubgroupProperties::default();
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut answer);
                instance.get_physical_device_properties2(device, &mut chain);
                array::from_fn(|bit| answer.supported_operations.as_raw().unbounded_shr(bit as u32) & 1)
            }
            ReportedIn::Extension => [vk::TRUE; _],
        }
    };
    set.features().filter(|&(position, _)| flags[position] == vk::TRUE).map(|(_, name)| name).collect()
}

/// The core's struct and the extensions' structs, with the wanted features set.
pub fn enable<'s>(
    sets: impl Iterator<Item = &'s FeatureSet>,
    is_wanted: impl Fn(&str) -> bool,
) -> (vk::PhysicalDeviceFeatures, Vec<FlagStruct>) {
    let mut core = vk::PhysicalDeviceFeatures::default();
    let mut structs = Vec::new();
    for set in sets {
        let mut flags: FlagArray = [vk::FALSE; _];
        for (position, name) in set.features() {
            flags[position] = is_wanted(name).into();
        }
        match set.report {
            // SAFETY: the struct is an array of flags.
            ReportedIn::Core => core = unsafe { mem::transmute::<FlagArray, vk::PhysicalDeviceFeatures>(flags) },
            ReportedIn::Features(s_type) => structs.push(FlagStruct::new(s_type, flags)),
            ReportedIn::Properties(_) | ReportedIn::SubgroupOperations | ReportedIn::Extension => {}
        }
    }
    (core, structs)
}
