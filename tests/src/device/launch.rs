//! What to run and what came of it, in a form that can be sent to the runner.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use spv_infer::run::{ImageFormat, Sampler};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub entry: String,
    /// Work items in each of one to three dimensions. A shader fixes its own group size, so there it counts groups.
    pub global: Vec<usize>,
    /// When empty, the kernel's required size, or else the runtime's choice.
    pub local: Vec<usize>,
    pub offset: Vec<usize>,
    pub arguments: Vec<Argument>,
    /// Pointers that the host writes into buffers and values.
    pub addresses: Vec<Address>,
    /// For a shader: where each argument is bound. Past the end, argument `n` is binding `n` of set 0.
    pub slots: Vec<Slot>,
    /// For a shader: the push constant block.
    pub push_constants: Vec<u8>,
    /// On Vulkan: values by SpecId.
    pub spec_constants: Vec<(u32, Vec<u8>)>,
    /// Program variables to set beforehand, with their bytes.
    pub set_variables: Vec<(String, Vec<u8>)>,
    /// Program variables to read afterwards.
    pub read_variables: Vec<String>,
    /// Whether a panic is an outcome, and not a failure.
    pub may_panic: bool,
    /// How often to run it again. The drivers make machine code in the first run, so only later ones time the kernel.
    pub repeats: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    Buffer(#[serde(with = "hex")] Vec<u8>),
    /// A pointer to this byte of an earlier argument's buffer.
    Within {
        argument: usize,
        offset: usize,
    },
    /// A null buffer pointer.
    Null,
    Value(Vec<u8>),
    /// Local memory of this many bytes.
    Local(usize),
    Image(ImageFormat, #[serde(with = "hex")] Vec<u8>),
    Sampler(Sampler),
}

/// The eight bytes at `offset` in the argument `holder` point to byte `target_offset` of the argument `target`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Address {
    pub holder: usize,
    pub offset: usize,
    pub target: usize,
    pub target_offset: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    /// The index in an array of resources.
    pub element: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// The arguments as the launch left them.
    pub arguments: Vec<Argument>,
    /// The bytes of each of the launch's `read_variables`.
    pub variables: Vec<Vec<u8>>,
    pub printed: String,
    /// The error's text, if the kernel panicked.
    pub panic: Option<String>,
    /// Wall time of the kernel's quickest run, without transfers.
    pub run_time: Duration,
}

impl Launch {
    /// A launch of one work item.
    pub fn new(entry: impl Into<String>, arguments: Vec<Argument>) -> Self {
        Self {
            entry: entry.into(),
            global: vec![1],
            local: Vec::new(),
            offset: Vec::new(),
            arguments,
            addresses: Vec::new(),
            slots: Vec::new(),
            push_constants: Vec::new(),
            spec_constants: Vec::new(),
            set_variables: Vec::new(),
            read_variables: Vec::new(),
            may_panic: false,
            repeats: 0,
        }
    }

    /// `out`, 64 zero words, and `in`, the words 1 to 64.
    pub fn default_arguments() -> Vec<Argument> {
        vec![Argument::words([0; 64]), Argument::words(1..=64)]
    }
}

impl Argument {
    /// A buffer of 32-bit words.
    pub fn words(words: impl IntoIterator<Item = u32>) -> Self {
        Self::Buffer(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    /// The contents of a buffer, a value or an image. Other arguments have none.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Buffer(bytes) | Self::Value(bytes) | Self::Image(_, bytes) => bytes,
            Self::Within { .. } | Self::Null | Self::Local(_) | Self::Sampler(_) => &[],
        }
    }
}

impl Outcome {
    /// An argument's contents as 32-bit words.
    pub fn words(&self, argument: usize) -> Vec<u32> {
        self.arguments[argument].bytes().chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()
    }
}
