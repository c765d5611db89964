//! What the program that launches the kernels does for them, beyond binding their arguments.

use spv_infer_abi::Abi;

#[derive(Clone, Copy, Debug, Default)]
pub struct Host {
    /// One bit for each part of the ABI that the module must use, whether or not its result depends on that.
    provided: u32,
    /// Whether it reads the module's own reflection, and gives whatever that asks for.
    pub answers_requests: bool,
    /// clvk reads the reflection in ways of its own, which `lower/src/vulkan/clvk.rs` lists.
    pub is_clvk: bool,
    /// The size of workgroup with which it launches each kernel that requires none.
    pub workgroup_size: Option<[u32; 3]>,
    /// The bytes that it gives each `local` argument, where it cannot say so at the launch.
    pub local_bytes: Option<u32>,
}

impl Host {
    pub fn add(&mut self, part: Abi) {
        self.provided |= 1 << part as u32;
        // A panic is reported in a variable.
        if part == Abi::Panics {
            self.add(Abi::Variables);
        }
    }

    pub fn has(self, part: Abi) -> bool {
        self.provided & 1 << part as u32 != 0
    }

    pub fn hears_panics(self) -> bool {
        self.answers_requests || self.has(Abi::Panics)
    }

    pub fn parts(self) -> impl Iterator<Item = Abi> {
        Abi::ALL.iter().copied().filter(move |&part| self.has(part))
    }
}
