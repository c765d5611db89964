//! OpenCL's devices, what each has, and the context and the queue of an open one.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use opencl3::command_queue::CommandQueue;
use opencl3::device::{self, Device};
use spv_infer_abi::binary::ModuleIndex;

use super::failed;
use crate::{DeviceKind, Error, ErrorKind, Module, Result};
use spv_infer_options::Target;

/// The capabilities that need an extension of OpenCL.
const EXTENSIONS: [(&str, &str); 3] =
    [("Float64", "cl_khr_fp64"), ("Float16", "cl_khr_fp16"), ("Int64Atomics", "cl_khr_int64_base_atomics")];

pub struct Adapter {
    device: Device,
    /// Such as `SPIR-V_1.0 SPIR-V_1.1`.
    languages: String,
}

impl Adapter {
    pub fn list() -> Result<Vec<Self>> {
        let mut adapters = Vec::new();
        let mut others = Vec::new();
        // The loader fails if it has no driver, and a driver if it has no device.
        for platform in opencl3::platform::get_platforms().unwrap_or_default() {
            for device in platform.get_devices(device::CL_DEVICE_TYPE_ALL).unwrap_or_default() {
                let device = Device::new(device);
                match device.il_version() {
                    Ok(languages) if languages.contains("SPIR-V") => adapters.push(Self { device, languages }),
                    _ => others.extend(device.name()),
                }
            }
        }
        if adapters.is_empty() {
            let problem = match &others[..] {
                [] => "no OpenCL driver is installed".to_owned(),
                names => format!("the OpenCL driver of {} does not read SPIR-V", names.join(" and of ")),
            };
            return Err(Error::new(ErrorKind::NoDevice, problem)
                .help("use Vulkan, or install libOpenCL and a driver that reads SPIR-V, such as Intel's or PoCL"));
        }
        Ok(adapters)
    }

    pub fn description(&self) -> (String, DeviceKind) {
        let is = |bit| self.device.dev_type().is_ok_and(|bits| bits & bit != 0);
        let kind = match (is(device::CL_DEVICE_TYPE_GPU), self.device.host_unified_memory()) {
            (true, Ok(true)) => DeviceKind::IntegratedGpu,
            (true, _) => DeviceKind::DiscreteGpu,
            _ if is(device::CL_DEVICE_TYPE_CPU) => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        (self.device.name().unwrap_or_default(), kind)
    }

    pub fn target(&self) -> Target {
        // The text is as in `OpenCL 3.0 PoCL`.
        let version = self.device.version().unwrap_or_default();
        format!("opencl{}", version.split(' ').nth(1).unwrap_or_default()).parse().unwrap_or(Target::OPENCL)
    }

    pub fn has_program_variables(&self) -> bool {
        self.device.max_global_variable_size().is_ok_and(|bytes| bytes != 0)
    }

    pub fn missing(&self, module: &Module) -> Vec<String> {
        let reflection = module.reflection();
        let mut missing = Vec::new();
        let declares = |capability| reflection.capabilities.iter().any(|it| it == capability);
        let lists = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
        if !lists(&self.languages, &format!("SPIR-V_{}", reflection.spirv_version)) {
            missing.push(format!("SPIR-V {}", reflection.spirv_version));
        }
        let extensions = self.device.extensions().unwrap_or_default();
        for (capability, extension) in EXTENSIONS {
            if declares(capability) && !lists(&extensions, extension) {
                missing.push(extension.into());
            }
        }
        if declares("ImageBasic") && !self.device.image_support().unwrap_or(false) {
            missing.push("images".into());
        }
        let bits = ModuleIndex::new(module.words()).map_or(64, |index| index.pointer_bits());
        if self.device.address_bits().is_ok_and(|has| has != bits) {
            missing.push(format!("{bits}-bit pointers"));
        }
        missing
    }
}

pub struct Context {
    pub(super) device: Device,
    pub(super) queue: CommandQueue,
    pub(super) handle: opencl3::context::Context,
    /// The addresses that the host has taken of buffers that are still alive. Any kernel may reach those.
    pub(super) exposed: Mutex<BTreeSet<usize>>,
}

impl Context {
    pub fn open(adapter: &Adapter) -> Result<Arc<Self>> {
        let handle = opencl3::context::Context::from_device(&adapter.device).map_err(failed("open the device"))?;
        let queue = CommandQueue::create_default(&handle, 0).map_err(failed("make a queue"))?;
        Ok(Arc::new(Self { device: adapter.device, queue, handle, exposed: Mutex::default() }))
    }

    pub(super) fn has_shared_memory(&self) -> bool {
        self.device.svm_mem_capability() & device::CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0
    }
}
