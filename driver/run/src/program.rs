//! A module on a device, and its kernels.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use super::checked_launch::CheckedLaunch;
use super::parameter::argument_title;
use super::{
    Argument, Backend, Device, Error, Launch, Module, Outcome, Panic, Parameter, Result, added_arguments, lock, opencl,
    vulkan,
};

/// A module that a device has loaded. It holds the module's variables, which keep their values between launches.
#[derive(Clone)]
pub struct Program {
    pub(super) device: Device,
    pub(super) module: Module,
    pub(super) backend: Arc<Backend<vulkan::Program, OnceLock<opencl::Program>>>,
    /// The values that variables have been given, by their names, while OpenCL's driver has not seen the module.
    pub(super) early_values: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// A launch holds this until it has asked for a panic, so that it is not given another thread's.
    turn: Arc<Mutex<()>>,
}

impl Device {
    /// Loads one of the modules that the device was opened for. Each load has its own copy of the module's variables.
    pub fn load(&self, module: &Module) -> Result<Program> {
        self.adapter().check(module)?;
        let backend = match &*self.backend {
            Backend::Vulkan(gpu) => Backend::Vulkan(vulkan::Program::load(gpu, module)?),
            Backend::OpenCl(context) if module.is_trusted => {
                Backend::OpenCl(opencl::Program::load(context, module)?.into())
            }
            Backend::OpenCl(_) => Backend::OpenCl(OnceLock::new()),
        };
        Ok(Program {
            device: self.clone(),
            module: module.clone(),
            backend: backend.into(),
            early_values: Arc::default(),
            turn: Arc::default(),
        })
    }
}

impl Program {
    /// Has OpenCL's driver build the module, unless it has already. The caller holds the `turn`.
    fn build<'a>(&self, built: &'a OnceLock<opencl::Program>) -> Result<&'a opencl::Program> {
        if let Some(program) = built.get() {
            return Ok(program);
        }
        let program = opencl::Program::load(self.device.backend.opencl(), &self.module)?;
        let program = built.get_or_init(|| program);
        let early_values = std::mem::take(&mut *lock(&self.early_values));
        for (name, bytes) in early_values {
            self.set_variable(&name, &Argument::Value(bytes))?;
        }
        Ok(program)
    }

    /// A kernel or a compute shader, by its name in the module or in its source.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let passed = self.module.passed_parameters(name)?;
        let parameters = self.module.parameters(name)?;
        Ok(Kernel { program: self.clone(), name: name.to_owned(), passed, parameters })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Program").field("device", &self.device).finish_non_exhaustive()
    }
}

/// An entry point of a [`Program`], which it keeps loaded.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Program,
    name: String,
    /// All that the module has.
    passed: Vec<Parameter>,
    /// Those that the source has.
    parameters: Vec<Parameter>,
}

impl Kernel {
    /// What a launch takes, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Runs the kernel, and waits for it to finish. A launch of no work items does nothing.
    ///
    /// A panic is an error, unless the module was compiled for a [lesser host](spv_infer_options::Host). The other invocations have then run to their
    /// ends, and the buffers hold what they wrote.
    ///
    /// # Safety
    ///
    /// The module must be valid SPIR-V, and its reflection true. The kernel must stay inside its buffers, with these arguments and sizes. A driver for the CPU runs it in this process,
    /// and only a module that was compiled with `check_bounds` checks its own accesses.
    #[allow(unsafe_code)]
    pub unsafe fn launch(&self, launch: &Launch, arguments: &[Argument]) -> Result<Outcome> {
        check_count(&self.name, self.parameters(), arguments.len())?;
        let entry = self.program.module.entry_point(&self.name)?;
        let arguments = &added_arguments::complete(entry, &self.passed, arguments)?;
        self.check(arguments)?;
        let local = launch.checked_local(entry.workgroup_size)?;
        if launch.global.contains(&0) {
            return Ok(Outcome::default());
        }
        let surfaces = super::surfaces::Copies::new(&self.name, &self.passed, arguments)?;
        let passed = surfaces.in_place_of(arguments);
        super::image_checks::check(&self.name, &self.passed, &passed)?;
        let call = CheckedLaunch { entry, parameters: &self.passed, arguments: &passed, launch, local };
        let _turn = lock(&self.program.turn);
        let outcome = match &*self.program.backend {
            Backend::Vulkan(program) => program.launch(&call)?,
            Backend::OpenCl(built) => self.program.build(built)?.launch(&call)?,
        };
        surfaces.write_back(arguments)?;
        let was_heap_full = self.program.take_full_heap()?;
        let Some(mut panic) = self.program.take_panic()? else { return Ok(Outcome { was_heap_full, ..outcome }) };
        if let Some(cause) = panic.message.as_mut().filter(|cause| was_heap_full && !cause.contains("--heap-size")) {
            *cause += "; the heap was full in this launch, and --heap-size makes it larger";
        }
        Err(Panic { printed: outcome.printed, ..panic }.into())
    }

    fn check(&self, arguments: &[Argument]) -> Result<()> {
        for (index, (argument, parameter)) in arguments.iter().zip(&self.passed).enumerate() {
            let checked =
                argument.check(&parameter.kind, &self.program.device).and_then(|()| argument.check_contents(parameter));
            checked.map_err(|error| error.about(argument_title(&self.name, index, parameter)))?;
        }
        Ok(())
    }
}

#[doc(hidden)]
pub fn check_count(kernel: &str, parameters: &[Parameter], given: usize) -> Result<()> {
    let wanted = parameters.len();
    if wanted == given {
        return Ok(());
    }
    let describe = |parameter: &Parameter| match &parameter.name {
        Some(name) => format!("`{name}`, {}", parameter.kind),
        None => parameter.kind.to_string(),
    };
    let plural = if wanted == 1 { "" } else { "s" };
    let error = Error::invalid(format!("`{kernel}` takes {wanted} argument{plural}, and is given {given}"));
    let list: Vec<String> = parameters.iter().map(describe).collect();
    Err(if list.is_empty() { error } else { error.help(format!("pass {}", list.join("; then "))) })
}
