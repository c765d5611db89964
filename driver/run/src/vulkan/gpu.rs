//! An open device: its queue, its memory, and the owner of each handle that is made on it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;
use spv_infer_abi::features::FeatureSet;

use super::features::enable;
use super::{Adapter, failed};
use crate::reflection::Reflection;
use crate::{Error, ErrorKind, Result, lock};

pub struct Gpu {
    pub(super) device: ash::Device,
    pub(super) adapter: Adapter,
    /// The enabled features, by the reflection's names, and the sets that hold those and the enabled extensions.
    features: BTreeSet<String>,
    sets: BTreeSet<&'static FeatureSet>,
    memory_types: Vec<vk::MemoryType>,
    /// Each allocation holds a clone of this, which counts them.
    allocations: Arc<()>,
    /// Vulkan lets one thread at a time use either.
    queue: Mutex<(vk::Queue, vk::CommandPool)>,
}

/// A handle, which is destroyed when this is dropped.
pub struct Owned<H: Copy> {
    pub handle: H,
    pub gpu: Arc<Gpu>,
    destroy: Destroy<H>,
    /// For memory, its share in the count of allocations.
    counted: Option<Arc<()>>,
}

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks>);

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle is this device's and has one owner. Every submission is waited for, so nothing uses it.
        unsafe { (self.destroy)(&self.gpu.device, self.handle, None) };
    }
}

/// Who uses an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AllocationUse {
    Device,
    /// The host maps it, to copy to or from the device.
    Staging,
}

impl Gpu {
    /// The adapter must have what the modules need.
    pub fn open<'r>(adapter: &Adapter, modules: impl Iterator<Item = &'r Reflection>) -> Result<Arc<Self>> {
        let mut features = BTreeSet::new();
        let mut sets = BTreeSet::new();
        for reflection in modules {
            features.extend(reflection.features.iter().cloned());
            sets.extend(adapter.sets_for(reflection));
        }
        let mut extensions: Vec<_> =
            sets.iter().filter(|set| !adapter.is_core(set)).map(|set| set.extension.as_ptr()).collect();
        // A device that has this extension must be opened with it.
        if adapter.has_extension(ash::khr::portability_subset::NAME) {
            extensions.push(ash::khr::portability_subset::NAME.as_ptr());
        }
        let (core, mut structs) = enable(sets.iter().copied(), |name| features.contains(name));
        let family = adapter.queue_family;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let instance = &adapter.instance.handle;
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        let info = structs.iter_mut().fold(info.enabled_features(&core), vk::DeviceCreateInfo::push_next);
        // SAFETY: the device has each feature and extension, and all that `info` points to outlives the call.
        let device = unsafe { instance.create_device(adapter.handle, &info, None) };
        let device = device.map_err(failed("open the device"))?;

        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { device.get_device_queue(family, 0) };
        // SAFETY: the handle came from this instance.
        let memory = unsafe { instance.get_physical_device_memory_properties(adapter.handle) };
        let memory_types = memory.memory_types_as_slice().to_vec();
        let queue = (queue, vk::CommandPool::null()).into();
        let gpu =
            Self { device, adapter: adapter.clone(), features, sets, memory_types, allocations: Arc::default(), queue };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the family is the queue's.
        let pool = unsafe { gpu.device.create_command_pool(&info.flags(vk::CommandPoolCreateFlags::TRANSIENT), None) };
        lock(&gpu.queue).1 = pool.map_err(failed("make a command pool"))?;
        Ok(Arc::new(gpu))
    }

    pub(super) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.properties.limits
    }

    pub(super) fn has_addresses(&self) -> bool {
        self.features.contains("bufferDeviceAddress")
    }

    /// Features cannot be enabled later than when the device is opened.
    pub(super) fn check_enabled(&self, reflection: &Reflection) -> Result<()> {
        let has_features = reflection.features.iter().all(|feature| self.features.contains(feature));
        let is_enabled = |set: &&FeatureSet| self.adapter.is_core(set) || self.sets.contains(set);
        if !has_features || !self.adapter.sets_for(reflection).iter().all(is_enabled) {
            return Err(Error::invalid("the device was opened without some features that this module needs")
                .help("pass every module to `open`"));
        }
        Ok(())
    }

    /// Takes the result of a call that makes `what`, and the call that destroys it.
    pub(super) fn own<H: Copy>(
        self: &Arc<Self>,
        made: VkResult<H>,
        destroy: Destroy<H>,
        what: &'static str,
    ) -> Result<Owned<H>> {
        Ok(Owned { handle: made.map_err(failed(what))?, gpu: self.clone(), destroy, counted: None })
    }

    pub(super) fn check_size(&self, bytes: u64) -> Result<()> {
        let most = self.adapter.largest_allocation;
        if bytes > most {
            let problem = format!("{bytes} bytes are more than the {most} that the device can allocate at once");
            return Err(Error::new(ErrorKind::OutOfMemory, problem));
        }
        Ok(())
    }

    /// Tries each type of memory that would do, the best first, since the best may be full.
    pub(super) fn allocate(
        self: &Arc<Self>,
        needs: vk::MemoryRequirements,
        place: AllocationUse,
    ) -> Result<Owned<vk::DeviceMemory>> {
        self.check_size(needs.size)?;
        let counted = self.allocations.clone();
        let most = self.limits().max_memory_allocation_count;
        if Arc::strong_count(&counted) - 1 > most as usize {
            let problem = format!("the device allows only {most} buffers and images at once");
            return Err(Error::new(ErrorKind::OutOfMemory, problem));
        }
        let mut made = Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        for index in memory_types(&self.memory_types, needs.memory_type_bits, place) {
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            if self.has_addresses() {
                info = info.push_next(&mut flags);
            }
            // SAFETY: the type is one of the device's, and the size is within its limit.
            made = unsafe { self.device.allocate_memory(&info, None) };
            if made.is_ok() {
                break;
            }
        }
        let mut memory = self.own(made, ash::Device::free_memory, "allocate memory")?;
        memory.counted = Some(counted);
        Ok(memory)
    }

    /// Records commands, runs them, and gives how long that took. Later commands and the host then see their writes.
    ///
    /// # Safety
    ///
    /// `record` must record valid commands, on objects that outlive this call.
    pub(super) unsafe fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<Duration> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let device = &self.device;
        let guard = lock(&self.queue);
        let (queue, pool) = *guard;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ | Access::HOST_WRITE);
        let before = Stage::ALL_COMMANDS;
        let after = Stage::ALL_COMMANDS | Stage::HOST;
        // SAFETY: the lock gives this thread the pool and the queue. The commands have ended when they are freed.
        unsafe {
            let commands = device.allocate_command_buffers(&info).map_err(failed("record commands"))?;
            let time = device.begin_command_buffer(commands[0], &once).and_then(|()| {
                record(device, commands[0]);
                device.cmd_pipeline_barrier(commands[0], before, after, Default::default(), &[barrier], &[], &[]);
                device.end_command_buffer(commands[0])?;
                let start = Instant::now();
                device.queue_submit(
                    queue,
                    &[vk::SubmitInfo::default().command_buffers(&commands)],
                    vk::Fence::null(),
                )?;
                device.queue_wait_idle(queue).map(|()| start.elapsed())
            });
            device.free_command_buffers(pool, &commands);
            time.map_err(failed("run commands"))
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each other handle holds this device, so none is left. A null pool is ignored.
        unsafe {
            self.device.destroy_command_pool(lock(&self.queue).1, None);
            self.device.destroy_device(None);
        }
    }
}

/// The indices of the types that a resource with these bits may have in this place, the best first.
fn memory_types(types: &[vk::MemoryType], allowed: u32, place: AllocationUse) -> Vec<u32> {
    use vk::MemoryPropertyFlags as Flags;
    // A host reads memory that it does not cache very slowly.
    let (required, preferred) = match place {
        AllocationUse::Device => (Flags::empty(), Flags::DEVICE_LOCAL),
        AllocationUse::Staging => (Flags::HOST_VISIBLE | Flags::HOST_COHERENT, Flags::HOST_CACHED),
    };
    // Any other property, such as protection, needs a feature.
    let ordinary = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    let flags = |index: u32| types[index as usize].property_flags;
    let suits = |&index: &u32| allowed >> index & 1 != 0 && flags(index).contains(required);
    let mut indices: Vec<u32> = (0..types.len() as u32).filter(suits).collect();
    indices.retain(|&index| ordinary.contains(flags(index)));
    // The sort is stable, and a driver lists the faster of two like types first.
    indices.sort_by_key(|&index| !flags(index).contains(preferred));
    indices
}

#[test]
fn a_discrete_gpu_keeps_buffers_in_its_own_memory_and_stages_through_the_hosts() {
    use vk::MemoryPropertyFlags as Flags;
    let mapped = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let local = Flags::DEVICE_LOCAL;
    let types = [Flags::empty(), local | Flags::PROTECTED, local, mapped, mapped | Flags::HOST_CACHED, local | mapped];
    let types = types.map(|property_flags| vk::MemoryType { property_flags, heap_index: 0 });
    assert_eq!(memory_types(&types, 0b11_1111, AllocationUse::Device), [2, 5, 0, 3, 4]);
    assert_eq!(memory_types(&types, 0b10_1011, AllocationUse::Device), [5, 0, 3]);
    assert_eq!(memory_types(&types, 0b11_1111, AllocationUse::Staging), [4, 3, 5]);
}
