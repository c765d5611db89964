//! Safe launches of the kernels of a Rust crate, through the bindings that `spv-infer-build` generates.

use std::collections::HashMap;
use std::marker::PhantomData;

pub use spv_infer_kernel::Size;
use spv_infer_kernel::entry::{Reads, Takes, Value, Writes};
use spv_infer_kernel::texture::{Shape, Texel, Texture};

use crate::reflection::Stage;
use crate::{Adapter, Argument, Device, Error, Image, Kernel, Launch, Module, Outcome, Pod, Result, Sampler};

/// Declares a module with the bindings that the build script made of a library: `bindings!(mod gpu = "kernels");`.
///
/// It has `SPIRV`, `load()`, `load_on(&adapter)`, and `Kernels` with a method for each kernel.
#[macro_export]
macro_rules! bindings {
    ($visibility:vis mod $name:ident = $library:literal) => {
        #[allow(dead_code, unsafe_code, clippy::too_many_arguments)]
        $visibility mod $name {
            include!(concat!(env!("OUT_DIR"), "/", $library, ".rs"));
        }
    };
}

/// Elements on a device. A kernel that writes them borrows them mutably, so no two arguments overlap.
#[derive(Debug)]
pub struct Buffer<T> {
    bytes: crate::Buffer,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes.size().checked_div(size_of::<T>()).unwrap_or(0)
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies the elements to the host.
    pub fn read(&self) -> Result<Vec<T>> {
        self.bytes.read()
    }

    /// Replaces the elements that start at this index.
    pub fn write(&mut self, index: usize, elements: &[T]) -> Result<()> {
        self.bytes.write(index.saturating_mul(size_of::<T>()), elements)
    }
}

/// A crate's kernels on a device.
#[derive(Debug)]
pub struct Loaded {
    device: Device,
    /// Each with the size of its workgroups.
    kernels: HashMap<String, (Kernel, [usize; 3])>,
}

impl Loaded {
    #[doc(hidden)]
    pub fn new(spirv: &[u8], adapter: Option<&Adapter>) -> Result<Self> {
        let module = Module::from_bytes(spirv)?;
        let device = adapter.map_or_else(|| Device::open(&[&module]), |adapter| adapter.open(&[&module]))?;
        let program = device.load(&module)?;
        let mut kernels = HashMap::new();
        for entry in module.reflection().entry_points.iter().filter(|entry| entry.stage == Stage::Compute) {
            let workgroup = entry.workgroup_size.unwrap_or([1; 3]).map(|size| size as usize);
            kernels.insert(entry.name.clone(), (program.kernel(&entry.name)?, workgroup));
        }
        Ok(Self { device, kernels })
    }

    /// The device, which makes images.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A buffer that holds a copy of these elements.
    pub fn buffer<T: Pod>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeroed_buffer(elements.len())?;
        buffer.write(0, elements)?;
        Ok(buffer)
    }

    /// A buffer of this many elements, whose bytes are zero.
    pub fn zeroed_buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Ok(Buffer { bytes: self.device.zeroed_buffer(len.saturating_mul(size_of::<T>()))?, element: PhantomData })
    }

    /// # Safety
    /// The module must have been built from a safe kernel of this name, and the arguments made by [`argument`] for it.
    #[doc(hidden)]
    #[allow(unsafe_code)]
    pub unsafe fn launch<S: Size>(&self, name: &str, size: S, arguments: &[Argument]) -> Result<Outcome> {
        let (kernel, workgroup) =
            self.kernels.get(name).ok_or_else(|| Error::invalid(format!("the module has no kernel `{name}`")))?;
        let size = size.of_launch(*workgroup);
        if !spv_infer_kernel::is_countable(size) {
            return Err(Error::invalid(format!("a launch of {size:?} has 2^32 invocations or more")));
        }
        let launch = Launch::new(size);
        if (0..3).any(|axis| !launch.global[axis].is_multiple_of(workgroup[axis])) {
            return Err(launch.uneven_groups(*workgroup));
        }
        // SAFETY: the caller promises it, and such a kernel checks its own accesses.
        unsafe { kernel.launch(&launch, arguments) }
    }
}

/// What the host passes for a kernel's parameter: `T`, `&Buffer<T>`, `&mut Buffer<T>`, `&Image` or `Sampler`.
pub type Passed<'a, K, const INDEX: usize> = <<K as Takes<INDEX>>::Kind as Pass>::Passed<'a>;

#[doc(hidden)]
pub fn argument<'a, K: Takes<INDEX, Kind: Pass>, const INDEX: usize>(passed: &'a Passed<'_, K, INDEX>) -> Argument<'a> {
    K::Kind::argument(passed)
}

#[doc(hidden)]
pub trait Pass {
    type Passed<'a>;

    fn argument<'a>(passed: &'a Self::Passed<'_>) -> Argument<'a>;
}

impl<T: Pod> Pass for Value<T> {
    type Passed<'a> = T;

    fn argument(value: &T) -> Argument<'_> {
        Argument::value(*value)
    }
}

impl<T: Pod> Pass for Reads<T> {
    type Passed<'a> = &'a Buffer<T>;

    fn argument<'a>(buffer: &'a &Buffer<T>) -> Argument<'a> {
        Argument::buffer(&buffer.bytes)
    }
}

impl<T: Pod> Pass for Writes<T> {
    type Passed<'a> = &'a mut Buffer<T>;

    fn argument<'a>(buffer: &'a &mut Buffer<T>) -> Argument<'a> {
        Argument::buffer(&buffer.bytes)
    }
}

impl<S: Shape, T: Texel> Pass for Texture<S, T> {
    type Passed<'a> = &'a Image;

    fn argument<'a>(image: &'a &Image) -> Argument<'a> {
        Argument::Image(image)
    }
}

impl Pass for spv_infer_kernel::Sampler {
    type Passed<'a> = Sampler;

    fn argument(sampler: &Sampler) -> Argument<'_> {
        // A position runs from 0 to 1.
        Argument::Sampler(Sampler { normalized: true, ..*sampler })
    }
}
