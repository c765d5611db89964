//! LLVM's numbers for the kinds of metadata and of attribute that import reads.

use crate::llvm::LlvmModule;

pub(crate) const OF_FUNCTIONS: &[&str] = &[
    "kernel_arg_addr_space",
    "kernel_arg_access_qual",
    "kernel_arg_type",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
    "kernel_arg_name",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
    "intel_reqd_sub_group_size",
    "spirv.ParameterDecorations",
];

/// LLVM's numbers for the kinds of attached metadata that import reads.
pub(super) struct Kinds {
    pub(crate) of_functions: Vec<(u32, &'static str)>,
    /// `None` if the module never names it, as most do not. That saves a search on each instruction.
    pub decorations: Option<u32>,
    pub non_temporal: u32,
    pub tbaa: u32,
    pub loop_properties: u32,
    pub debug_info: u32,
    pub float_accuracy: u32,
}

impl Kinds {
    pub(super) fn new(unit: LlvmModule) -> Self {
        // LLVM numbers each kind when it first meets the name, so one that is newer than this is not in the module.
        let first_new = unit.metadata_kind("spv-infer.first-new-kind");
        let decorations = unit.metadata_kind("spirv.Decorations");
        Self {
            of_functions: OF_FUNCTIONS.iter().map(|&name| (unit.metadata_kind(name), name)).collect(),
            decorations: (decorations < first_new).then_some(decorations),
            non_temporal: unit.metadata_kind("nontemporal"),
            debug_info: unit.metadata_kind("dbg"),
            loop_properties: unit.metadata_kind("llvm.loop"),
            tbaa: unit.metadata_kind("tbaa"),
            float_accuracy: unit.metadata_kind("fpmath"),
        }
    }
}

macro_rules! attributes {
    ($($name:ident),*) => {
        /// LLVM's number for each attribute.
        pub(super) struct Attributes { $(pub $name: u32),* }

        impl Attributes {
            pub(super) fn new() -> Self {
                Self { $($name: LlvmModule::attribute_kind(stringify!($name))),* }
            }
        }
    };
}

attributes!(
    align,
    byval,
    byref,
    elementtype,
    sret,
    noalias,
    readonly,
    signext,
    zeroext,
    noreturn,
    noinline,
    alwaysinline,
    optnone,
    memory,
    dereferenceable
);
