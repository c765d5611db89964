//! Finds devices, and opens one.

use std::fmt;
use std::sync::Arc;

use super::device_kind::DeviceKind;
use super::{Backend, Error, ErrorKind, Module, Result, opencl, vulkan};
use crate::reflection::Abi;
use crate::reflection::Api;
use spv_infer_options::{Feature, Options, Profile, Target, profile};

/// A device that a driver offers, and that is not open yet.
#[derive(Clone)]
pub struct Adapter {
    name: String,
    kind: DeviceKind,
    backend: Arc<Backend<vulkan::Adapter, opencl::Adapter>>,
}

impl Adapter {
    /// The devices of one API that can run SPIR-V, GPUs first. If there is none, the error says what to install.
    pub fn list(api: Api) -> Result<Vec<Self>> {
        let new = |(name, kind), backend| Self { name, kind, backend: Arc::new(backend) };
        let mut adapters: Vec<Self> = if api == Api::OpenCl {
            opencl::Adapter::list()?.into_iter().map(|it| new(it.description(), Backend::OpenCl(it))).collect()
        } else {
            vulkan::Adapter::list()?.into_iter().map(|it| new(it.description(), Backend::Vulkan(it))).collect()
        };
        adapters.sort_by_key(Self::kind);
        Ok(adapters)
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a GPU.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The API through which it is reached.
    pub fn api(&self) -> Api {
        if matches!(*self.backend, Backend::Vulkan(_)) { Api::Vulkan } else { Api::OpenCl }
    }

    /// The target to compile for.
    pub fn target(&self) -> Target {
        match &*self.backend {
            Backend::Vulkan(adapter) => adapter.target(),
            Backend::OpenCl(adapter) => adapter.target(),
        }
    }

    /// Whether it can run a module that was compiled with this feature.
    pub fn has(&self, feature: Feature) -> bool {
        matches!(&*self.backend, Backend::Vulkan(adapter) if adapter.has(feature))
    }

    /// The options that suit it, with every part of the ABI. Add the entries, if the IR has no kernels.
    pub fn options(&self) -> Options {
        // Variable pointers change only how the output is written, and drivers are better tested without them.
        let features = [Feature::PhysicalStorageBuffer, Feature::MaximalReconvergence];
        let mut features: Vec<Feature> = features.into_iter().filter(|&feature| self.has(feature)).collect();
        // A subgroup that need not rejoin after a branch could leave some of a warp's lanes out of a shuffle.
        if self.has(Feature::SubgroupsOf32) && self.has(Feature::MaximalReconvergence) {
            features.push(Feature::SubgroupsOf32);
        }
        let profile = match &*self.backend {
            Backend::Vulkan(adapter) => Some(Profile::of_device(&self.name, adapter.as_profile())),
            Backend::OpenCl(adapter) if adapter.has_program_variables() => None,
            Backend::OpenCl(_) => Profile::ANY.without(profile::PROGRAM_VARIABLES).ok(),
        };
        let mut options = Options::default();
        options.target = Some(self.target());
        options.features = features;
        options.profile = profile;
        options.abi = Abi::ALL.into();
        options
    }

    /// Checks that it has all that a module needs. The error names what is missing.
    pub fn check(&self, module: &Module) -> Result<()> {
        let reflection = module.reflection();
        let name = &self.name;
        if reflection.api != self.api() {
            let wanted = reflection.api;
            let api = self.api();
            let target = self.target();
            return Err(Error::unsupported(format!("the module is for {wanted}, and {name} is a device of {api}"))
                .help(format!("compile it with --target {target}")));
        }
        let missing = match &*self.backend {
            Backend::Vulkan(adapter) => adapter.missing(reflection),
            Backend::OpenCl(adapter) => adapter.missing(module),
        };
        if !missing.is_empty() {
            return Err(Error::unsupported(format!("{name} lacks {}, which the module needs", missing.join(", ")))
                .help("choose another device, update its driver, or change the kernel or its flags to do without"));
        }
        Ok(())
    }

    /// Opens the device to run these modules. On Vulkan it gets the features that they need, and no others.
    pub fn open(&self, modules: &[&Module]) -> Result<Device> {
        modules.iter().try_for_each(|module| self.check(module))?;
        let backend = match &*self.backend {
            Backend::Vulkan(adapter) => {
                Backend::Vulkan(vulkan::Gpu::open(adapter, modules.iter().map(|module| module.reflection()))?)
            }
            Backend::OpenCl(adapter) => Backend::OpenCl(opencl::Context::open(adapter)?),
        };
        Ok(Device { adapter: self.clone(), backend: backend.into() })
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Adapter").field("name", &self.name).field("api", &self.api()).finish_non_exhaustive()
    }
}

/// An open device. A clone is the same device, which closes when nothing that was made on it is left.
#[derive(Clone)]
pub struct Device {
    adapter: Adapter,
    pub(super) backend: Arc<Backend<Arc<vulkan::Gpu>, Arc<opencl::Context>>>,
}

impl Device {
    /// Opens the best device that can run all these modules. [`Adapter::list`] gives the choice to the caller.
    pub fn open(modules: &[&Module]) -> Result<Self> {
        let first =
            modules.first().ok_or_else(|| Error::invalid("a device is chosen by the modules that it will run"))?;
        let mut refusal = None;
        for adapter in Adapter::list(first.reflection().api)? {
            match adapter.open(modules) {
                Ok(device) => return Ok(device),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| Error::new(ErrorKind::NoDevice, "there is no device")))
    }

    /// What was opened.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub(super) fn check_owns(&self, owner: &Self) -> Result<()> {
        if !Arc::ptr_eq(&self.backend, &owner.backend) {
            return Err(Error::invalid("it was made on another `Device` than the kernel's"));
        }
        Ok(())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.adapter).finish()
    }
}
