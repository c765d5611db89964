//! Constructors for the passes. The types are `non_exhaustive`, so that a later release may add to them, and no other
//! crate can spell them out.

use crate::*;

/// A field after the `;` starts with its default.
macro_rules! constructors {
    ($type:ident: $($name:ident => $($variant:ident)? { $($field:ident: $ty:ty),* $(; $($rest:ident),*)? })*) => {
        #[doc(hidden)]
        impl $type {$(
            pub fn $name($($field: $ty),*) -> Self {
                Self $(::$variant)? { $($field,)* $($($rest: Default::default()),*)? }
            }
        )*}
    };
}

constructors! { ArgumentKind:
    storage_buffer => StorageBuffer { set: u32, binding: u32, may_be_null: bool; identity, steps_back, element, most_bytes }
    sampled_image => SampledImage { set: u32, binding: u32 }
    storage_image => StorageImage { set: u32, binding: u32 }
    uniform_texel_buffer => UniformTexelBuffer { set: u32, binding: u32 }
    storage_texel_buffer => StorageTexelBuffer { set: u32, binding: u32 }
    sampler => Sampler { set: u32, binding: u32; flags_spec_id }
    push_constant => PushConstant { offset: u32, size: u32 }
    value_in_buffer => ValueInBuffer { set: u32, binding: u32, offset: u32, size: u32 }
    value_in_uniform_buffer => ValueInUniformBuffer { set: u32, binding: u32, offset: u32, size: u32 }
    fixed_local => FixedLocal { size: u32 }
    local => Local { spec_id: u32, element_size: u32 }
    channel_order => ChannelOrder { offset: u32, size: u32 }
    channel_data_type => ChannelDataType { offset: u32, size: u32 }
    buffer_view => BufferView { offset: u32, in_buffer: Option<[u32; 2]> }
    device_address => DeviceAddress { offset: u32, in_buffer: Option<[u32; 2]> }
    sampler_flags => SamplerFlags { offset: u32 }
}

constructors! { RuntimeItem:
    workgroup_size => WorkgroupSize { spec_ids: [u32; 3] }
    global_offset => GlobalOffset { spec_ids: [u32; 3] }
    work_dim => WorkDim { spec_ids: [u32; 1] }
    literal_sampler => LiteralSampler { set: u32, binding: u32, flags: u32 }
    program_variables => ProgramVariables { set: u32, binding: u32, contents: String }
    printf_buffer => PrintfBuffer { set: u32, binding: u32, size: u32 }
    printf_string => PrintfString { id: u32, text: String, argument_sizes: Vec<u32> }
    variable_buffer => VariableBuffer { set: u32, binding: u32, size: u64, contents: String }
    launch_value => LaunchValue { value: LaunchValue, offset: u32 }
}

constructors! { VariablePlace:
    in_buffer => InBuffer { set: u32, binding: u32, offset: u64 }
    copied => Copied { kernel: String, index: u32 }
}

constructors! { Argument: new => { index: u32, name: Option<String>, kind: ArgumentKind; members } }
constructors! { Member: new => { name: Option<String>, offset: u64, number: Number, count: u64 } }
constructors! { Identity: new => { number_spec_id: u32, start_spec_id: u32, number: u32, is_kept: bool; highest_number } }
constructors! { PanicSite: new => { function: String, cause: String; file, line } }
constructors! { BufferSize: new => { index: u32, argument: u32, is_before: bool } }
constructors! { StructBuffer: new => { index: u32, argument: u32, offset: u32 } }
constructors! { Variable: new => { name: String, size: u64, place: VariablePlace; demangled, element } }
