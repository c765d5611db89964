//! The types that describe a module. The `spv-infer` crate exports them, so they are a stable interface, and the names
//! that serde gives them are version 1 of the JSON.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::optional::*;

/// What a host must know to run a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    pub(crate) version: FormatVersion,
    /// The API that can load the module.
    pub api: Api,
    /// The version of SPIR-V in the module's header.
    pub spirv_version: SpirvVersion,
    /// The capabilities that the module declares, by their names in SPIR-V.
    pub capabilities: Vec<String>,
    /// The extensions of SPIR-V that the module declares.
    pub extensions: Vec<String>,
    /// The features, properties and subgroup operations that a Vulkan device must have, by their names in Vulkan.
    pub features: Vec<String>,
    /// The options that an OpenCL host must give to `clBuildProgram`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub build_options: Vec<String>,
    /// The kernels or shaders.
    pub entry_points: Vec<EntryPoint>,
    /// For kernels on Vulkan, what the host provides besides their arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime: Option<Vec<RuntimeItem>>,
    /// The optional parts of the ABI that the module uses, and that its host must provide.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abi: Vec<Abi>,
    /// The program-scope variables that the host can set and read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,
    /// The places that may panic. One that does stores its position here, counted from 1, in the variable
    /// [`PanicSite::VARIABLE`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub panic_sites: Vec<PanicSite>,
}

impl Reflection {
    /// The build option without which OpenCL may divide a `float`, or take its root, with an error of a few units in the
    /// last place.
    pub const EXACT_DIVISION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

    /// The text that `spv-compile --reflect` writes.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::to_value(self).expect("every key is a string");
        json.sort_all_objects();
        format!("{json:#}\n")
    }
}

/// The version of the JSON. It changes when a field is removed or changes its meaning, so no other can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FormatVersion;

impl FormatVersion {
    const NUMBER: u32 = 1;
}

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::NUMBER.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            Self::NUMBER => Ok(Self),
            other => Err(de::Error::custom(format!("this is reflection version {other}, not {}", Self::NUMBER))),
        }
    }
}

/// An API that loads SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Api {
    /// OpenCL.
    OpenCl,
    /// Vulkan. A module for WebGPU is one for Vulkan too.
    Vulkan,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::OpenCl => "OpenCL",
            Self::Vulkan => "Vulkan",
        })
    }
}

/// A version of SPIR-V. It is written as text, such as `1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpirvVersion {
    /// The number before the point.
    pub major: u8,
    /// The number after the point.
    pub minor: u8,
}

impl fmt::Display for SpirvVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl Serialize for SpirvVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for SpirvVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match text.split_once('.').map(|(major, minor)| (major.parse(), minor.parse())) {
            Some((Ok(major), Ok(minor))) => Ok(Self { major, minor }),
            _ => Err(de::Error::custom(format!("`{text}` is not a version of SPIR-V"))),
        }
    }
}

/// A kernel or a shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name by which the host asks for it.
    pub name: String,
    /// The stage of a pipeline that it serves.
    pub stage: Stage,
    /// The size that it requires, or `None` if the host chooses.
    pub workgroup_size: Option<[u32; 3]>,
    /// The size of subgroup that it requires, if it does. On Vulkan the host must ask for that in its pipeline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subgroup_size: Option<u32>,
    /// The bytes of workgroup memory that it declares, without padding. Each `local` argument adds its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workgroup_bytes: Option<u64>,
    /// How many bytes of push constants it may read.
    pub push_constant_bytes: u32,
    /// The descriptors that it uses, in order of set and binding.
    pub bindings: Vec<Binding>,
    /// For a kernel on Vulkan, its arguments in order. One may have further items with the same index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Vec<Argument>>,
    /// The pointers in its struct arguments, each of which is one more argument after those of the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub struct_buffers: Vec<StructBuffer>,
    /// The sizes of buffers, each of which is one more argument too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buffer_sizes: Vec<BufferSize>,
    /// What a vertex or a fragment shader takes from the stage before it, in order of location.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<StageVariable>,
    /// What it gives to the stage after it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<StageVariable>,
}

/// An argument that the source lacks, which is the size in bytes of another: a `u32` on Vulkan, and a `size_t` on OpenCL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BufferSize {
    /// Its own position among the arguments.
    pub index: u32,
    /// That of the buffer, or of the local memory.
    pub argument: u32,
    /// Whether it counts the bytes before a sub-buffer, and not those from its start on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_before: bool,
}

/// An input or an output of a stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageVariable {
    /// The name of its variable.
    pub name: Option<String>,
    /// Its first location.
    pub location: u32,
    /// The type of its components, unless it is a struct.
    pub number: Option<Number>,
    /// Whether they are signed integers.
    pub is_signed: bool,
    /// How many each of its vectors has.
    pub components: u32,
    /// How many vectors it has, which is 1 unless it is an array.
    pub count: u32,
    /// Whether it is not interpolated.
    pub is_flat: bool,
}

/// A number in a struct, or a run of them that is a vector or an array.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// Its path, such as `light.colour`, if the IR has names.
    pub name: Option<String>,
    /// In bytes, from the start of the struct.
    pub offset: u64,
    /// The type of each number.
    pub number: Number,
    /// How many there are.
    pub count: u64,
}

/// A stage of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// A kernel or a compute shader.
    Compute,
    /// A vertex shader.
    Vertex,
    /// A fragment shader, which HLSL calls a pixel shader.
    Fragment,
}

/// One binding of a descriptor set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    /// The number of the set.
    pub set: u32,
    /// The number of the binding in that set.
    pub binding: u32,
    /// What is bound there.
    #[serde(rename = "type")]
    pub descriptor_type: DescriptorType,
    /// How many descriptors it has, or `None` for an array whose length the host chooses.
    pub count: Option<u32>,
    /// The name of its variable.
    pub name: Option<String>,
    /// What a shader's buffer holds, if that is known to be a struct.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

/// Vulkan's `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is Vulkan's enumerant of the same name")]
pub enum DescriptorType {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
}

/// How the host passes one argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    /// Its position among the kernel's parameters, from 0.
    pub index: u32,
    /// The parameter's name. An image's channel order and data type have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where it goes.
    #[serde(flatten)]
    pub kind: ArgumentKind,
    /// What a struct holds, or each element of a buffer of structs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

/// Where an argument goes. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum ArgumentKind {
    /// A `global` or `constant` pointer.
    #[non_exhaustive]
    StorageBuffer {
        set: u32,
        binding: u32,
        /// Whether the host may pass null, by binding any buffer and saying so in the identity or the view, if there is one.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        may_be_null: bool,
        /// How the host says which buffer this is, if the kernel can tell.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        identity: Option<Identity>,
        /// Whether the kernel steps back from this pointer, so that it may need the bytes before it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        steps_back: bool,
        /// The one type of number that the solver found in it, if it found only one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        element: Option<Number>,
        /// How many of its bytes the kernel can reach, if that is fewer than [`ArgumentKind::MOST_BUFFER_BYTES`].
        #[serde(default, skip_serializing_if = "Option::is_none")]
        most_bytes: Option<u64>,
    },
    /// A `read_only` image.
    #[non_exhaustive]
    SampledImage { set: u32, binding: u32 },
    /// An image that may be written.
    #[non_exhaustive]
    StorageImage { set: u32, binding: u32 },
    /// A `read_only image1d_buffer_t`.
    #[non_exhaustive]
    UniformTexelBuffer { set: u32, binding: u32 },
    /// An `image1d_buffer_t` that may be written.
    #[non_exhaustive]
    StorageTexelBuffer { set: u32, binding: u32 },
    /// A sampler.
    #[non_exhaustive]
    Sampler {
        set: u32,
        binding: u32,
        /// The specialisation constant for its `CLK_*` bits, if it reads a volume or an array. The sampler that is bound
        /// must then take normalised coordinates, whatever they say.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        flags_spec_id: Option<u32>,
    },
    /// A plain value, in the push constants.
    #[non_exhaustive]
    PushConstant { offset: u32, size: u32 },
    /// A plain value, in a storage buffer that it shares with the kernel's others.
    #[non_exhaustive]
    ValueInBuffer { set: u32, binding: u32, offset: u32, size: u32 },
    /// A plain value, in a uniform buffer that it shares with the kernel's others. The buffer's size must be a multiple
    /// of 16.
    #[non_exhaustive]
    ValueInUniformBuffer { set: u32, binding: u32, offset: u32, size: u32 },
    /// A `local` pointer to this many bytes, for which the host does nothing.
    #[non_exhaustive]
    FixedLocal { size: u32 },
    /// A `local` pointer. The specialisation constant is the number of elements.
    #[non_exhaustive]
    Local { spec_id: u32, element_size: u32 },
    /// OpenCL's number for an image's channel order, in the push constants.
    #[non_exhaustive]
    ChannelOrder { offset: u32, size: u32 },
    /// OpenCL's number for an image's channel data type, in the push constants.
    #[non_exhaustive]
    ChannelDataType { offset: u32, size: u32 },
    /// Two words that go with a storage buffer. The first is the pointer's offset in what is bound. The second is 0 for
    /// null, and otherwise says which buffer that is, by a number up to the kernel's count of storage buffer arguments.
    /// They are push constants, or are at this set and binding.
    #[non_exhaustive]
    BufferView { offset: u32, in_buffer: Option<[u32; 2]> },
    /// A pointer, as a 64-bit device address. It is a push constant, or is at this set and binding.
    #[non_exhaustive]
    DeviceAddress { offset: u32, in_buffer: Option<[u32; 2]> },
    /// A sampler's `CLK_*` bits, as a word of the push constants. The sampler that is bound must take normalised
    /// coordinates, whatever they say.
    #[non_exhaustive]
    SamplerFlags { offset: u32 },
}

impl ArgumentKind {
    /// No kernel on Vulkan can reach more of a storage buffer, since its offsets have 32 bits.
    pub const MOST_BUFFER_BYTES: u64 = 0xefff_ffff;
}

/// Something that the host provides to every kernel of a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum RuntimeItem {
    /// The specialisation constants that hold the size of a workgroup along x, y and z.
    #[non_exhaustive]
    WorkgroupSize { spec_ids: [u32; 3] },
    /// The specialisation constants that hold the launch's offset along x, y and z.
    #[non_exhaustive]
    GlobalOffset { spec_ids: [u32; 3] },
    /// The specialisation constant that holds the launch's number of dimensions.
    #[non_exhaustive]
    WorkDim { spec_ids: [u32; 1] },
    /// A sampler that the source spells out, with OpenCL's `CLK_*` bits.
    #[non_exhaustive]
    LiteralSampler { set: u32, binding: u32, flags: u32 },
    /// A storage buffer of program-scope variables, and its first contents in hexadecimal.
    #[non_exhaustive]
    ProgramVariables { set: u32, binding: u32, contents: String },
    /// The storage buffer that `printf` writes to, and its size in bytes.
    #[non_exhaustive]
    PrintfBuffer { set: u32, binding: u32, size: u32 },
    /// A string that records in that buffer name by `id`. A format also has its arguments' sizes in bytes.
    #[non_exhaustive]
    PrintfString { id: u32, text: String, argument_sizes: Vec<u32> },
    /// A storage buffer of variables or tables. It starts with these contents, in hexadecimal, and the rest is zeros.
    #[non_exhaustive]
    VariableBuffer { set: u32, binding: u32, size: u64, contents: String },
    /// Three words of every kernel's push constants, for x, y and z.
    #[non_exhaustive]
    LaunchValue { value: LaunchValue, offset: u32 },
}
