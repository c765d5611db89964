//! Vulkan's physical devices, and what each of them offers.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ash::{khr, vk};
use spv_infer_abi::features::{FeatureSet, SETS};

use super::{failed, features};
use crate::reflection::Reflection;
use crate::{DeviceKind, Error, ErrorKind, Result};
use spv_infer_options::{Feature, Target, profile};

/// The bindings know no later version. A later device still has all that this one has.
const HIGHEST_VERSION: u32 = vk::API_VERSION_1_3;

pub struct VulkanInstance {
    pub handle: ash::Instance,
    /// It keeps the loader in memory.
    _library: ash::Entry,
}

impl VulkanInstance {
    fn new() -> Result<Self> {
        // SAFETY: the loader's initialisers are taken to be sound, as in any program that links to it.
        let library = unsafe { ash::Entry::load() }.map_err(|_| no_device("the Vulkan loader is not installed"))?;
        // SAFETY: the call has no preconditions.
        let offered = unsafe { library.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        let application = vk::ApplicationInfo::default().api_version(HIGHEST_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // Without this the loader hides the drivers that stand on another API, such as MoltenVK.
        let portability = [khr::portability_enumeration::NAME.as_ptr()];
        if lists(&offered, khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).enabled_extension_names(&portability);
        }
        // SAFETY: all that `info` points to outlives the call.
        let handle = unsafe { library.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_device("no Vulkan driver is installed"),
            _ => failed("start")(error),
        })?;
        Ok(Self { handle, _library: library })
    }
}

impl Drop for VulkanInstance {
    fn drop(&mut self) {
        // SAFETY: each device holds its instance, so none is left.
        unsafe { self.handle.destroy_instance(None) };
    }
}

fn no_device(problem: &str) -> Error {
    Error::new(ErrorKind::NoDevice, problem).help(
        "install the loader and your GPU's driver. On Debian, `apt-get install libvulkan1 mesa-vulkan-drivers` \
         serves Intel's and AMD's GPUs, and the CPU",
    )
}

fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

#[derive(Clone)]
pub struct Adapter {
    pub(super) instance: Arc<VulkanInstance>,
    pub(super) handle: vk::PhysicalDevice,
    pub(super) properties: vk::PhysicalDeviceProperties,
    pub(super) queue_family: u32,
    /// The most bytes of one allocation, and of one buffer.
    pub(super) largest_allocation: u64,
    /// The sizes of subgroup that a kernel may require, and the most subgroups that its workgroup may then have.
    pub(super) subgroup_sizes: Option<(RangeInclusive<u32>, u32)>,
    /// The version of Vulkan that is used, without its patch number.
    version: u32,
    extensions: Vec<vk::ExtensionProperties>,
    /// The features, float controls and subgroup operations that it has.
    offered: Vec<&'static str>,
}

impl Adapter {
    pub fn list() -> Result<Vec<Self>> {
        let instance = Arc::new(VulkanInstance::new()?);
        // SAFETY: the instance is alive. The call fails if a driver is installed without its hardware.
        let handles = unsafe { instance.handle.enumerate_physical_devices() }.unwrap_or_default();
        let adapters: Vec<Self> = handles.into_iter().filter_map(|handle| Self::new(&instance, handle)).collect();
        if adapters.is_empty() {
            return Err(no_device("no Vulkan driver has a device that computes with Vulkan 1.1 or later"));
        }
        Ok(adapters)
    }

    fn new(instance: &Arc<VulkanInstance>, handle: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: the handle came from this instance.
        let (properties, families, extensions) = unsafe {
            (
                instance.handle.get_physical_device_properties(handle),
                instance.handle.get_physical_device_queue_family_properties(handle),
                instance.handle.enumerate_device_extension_properties(handle).ok()?,
            )
        };
        // A family that computes can also copy.
        let queue_family = families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
        let version = vk::make_api_version(0, 1, vk::api_version_minor(properties.api_version), 0).min(HIGHEST_VERSION);
        if version < vk::API_VERSION_1_1 {
            return None;
        }
        let mut adapter = Self {
            instance: instance.clone(),
            handle,
            properties,
            queue_family,
            largest_allocation: 0,
            subgroup_sizes: None,
            version,
            extensions,
            offered: Vec::new(),
        };
        adapter.query_features();
        adapter.query_properties();
        Some(adapter)
    }

    fn query_features(&mut self) {
        let known = SETS.iter().filter(|set| self.knows(set));
        // SAFETY: the handle came from this instance, and the device knows each set.
        self.offered =
            known.flat_map(|set| unsafe { features::query(&self.instance.handle, self.handle, set) }).collect();
    }

    fn query_properties(&mut self) {
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut allocations);
        if self.offers("subgroupSizeControl") {
            chain = chain.push_next(&mut sizes);
        }
        if self.offers("maintenance4") {
            chain = chain.push_next(&mut buffers);
        }
        // SAFETY: the chain holds only structs that the device knows.
        unsafe { self.instance.handle.get_physical_device_properties2(self.handle, &mut chain) };

        self.largest_allocation = allocations.max_memory_allocation_size.min(buffers.max_buffer_size);
        if sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE) {
            let range = sizes.min_subgroup_size..=sizes.max_subgroup_size;
            self.subgroup_sizes = Some((range, sizes.max_compute_workgroup_subgroups));
        }
    }

    pub fn description(&self) -> (String, DeviceKind) {
        let kind = match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        (self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(), kind)
    }

    pub fn target(&self) -> Target {
        format!("vulkan1.{}", vk::api_version_minor(self.version)).parse().unwrap_or(Target::VULKAN)
    }

    pub fn as_profile(&self) -> profile::DeviceFacts {
        let has = |name: &&str| if *name == "subgroupsOf32" { self.has_warps() } else { self.offers(name) };
        let limits = &self.properties.limits;
        profile::DeviceFacts {
            version: vk::api_version_minor(self.version) as u8,
            features: profile::feature_names().filter(has).collect::<Vec<_>>().join(" ").into(),
            limits: [
                limits.max_compute_shared_memory_size.into(),
                limits.max_compute_work_group_invocations.into(),
                limits.max_per_stage_descriptor_storage_buffers.into(),
            ],
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        if feature == Feature::SubgroupsOf32 { self.has_warps() } else { self.offers(feature.ability()) }
    }

    /// Whether the largest block of CUDA can be subgroups of 32, with all that a warp does.
    fn has_warps(&self) -> bool {
        let has_size = self.subgroup_sizes.as_ref().is_some_and(|(sizes, most)| sizes.contains(&32) && *most >= 32);
        let operations = ["BALLOT", "SHUFFLE", "ARITHMETIC"].map(|name| format!("VK_SUBGROUP_FEATURE_{name}_BIT"));
        has_size && operations.iter().all(|name| self.offers(name))
    }

    pub(super) fn is_core(&self, set: &FeatureSet) -> bool {
        vk::api_version_minor(self.version) >= set.core_from
    }

    pub(super) fn has_extension(&self, name: &CStr) -> bool {
        lists(&self.extensions, name)
    }

    fn knows(&self, set: &FeatureSet) -> bool {
        self.is_core(set) || self.has_extension(set.extension)
    }

    fn offers(&self, feature: &str) -> bool {
        self.offered.contains(&feature)
    }

    /// Each feature and extension that a module needs, with its set if the device has it.
    fn needs<'r>(&self, reflection: &'r Reflection) -> impl Iterator<Item = (&'r String, Option<&'static FeatureSet>)> {
        let of_feature = |name: &str| FeatureSet::of_feature(name).filter(|_| self.offers(name));
        let of_extension = |name: &str| FeatureSet::of_spirv_extension(name).filter(|set| self.knows(set));
        let features = reflection.features.iter().map(move |name| (name, of_feature(name)));
        features.chain(reflection.extensions.iter().map(move |name| (name, of_extension(name))))
    }

    pub fn missing(&self, reflection: &Reflection) -> Vec<String> {
        let lacking = self.needs(reflection).filter(|(_, set)| set.is_none());
        let mut missing: Vec<String> = lacking.map(|(name, _)| name.clone()).collect();
        let needed_minor = match reflection.spirv_version.minor {
            ..=3 => 1,
            4 | 5 => 2,
            _ => 3,
        };
        if vk::api_version_minor(self.version) < needed_minor {
            missing.push(format!("Vulkan 1.{needed_minor} for SPIR-V {}", reflection.spirv_version));
        }
        missing
    }

    /// The sets that a module's features and extensions are in.
    pub(super) fn sets_for(&self, reflection: &Reflection) -> BTreeSet<&'static FeatureSet> {
        let sets = self.needs(reflection).filter_map(|(_, set)| set);
        sets.flat_map(|set| [Some(set), set.dependency()]).flatten().collect()
    }
}
