//! The names that OpenCL's handle types have had, and the built-in functions that take or give one unannounced.
//!
//! `ocl_image2d_ro` in a mangled name, `image2d_t` with `read_only` in metadata, and
//! `__spirv_Image__void_1_0_0_0_0_0_0` all stand for `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`.

use spv_infer_ir::{Function, TypeId, Types};

use crate::mangle::{BaseType, SourceType, type_name};

/// A part of a signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SignaturePart {
    Param(usize),
    /// What a parameter points to.
    Pointee(usize),
    Result,
}

#[derive(Clone, Copy)]
pub(super) struct HandleGuess {
    pub ty: TypeId,
    pub certainty: Certainty,
}

/// A name's word that some part of a function's signature is a handle.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub slot: SignaturePart,
    pub handle: HandleGuess,
}

/// Old names leave out the access to an image or a pipe, so claims on one value may differ. The most certain wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// Nothing says, so it is taken to be read.
    Assumed,
    /// It is passed to `write_image`.
    SeenWritten,
    /// The type's name says.
    Named,
    /// The kernel's metadata says.
    Declared,
}

/// SPIR-V's access qualifiers, with their numbers.
#[derive(Clone, Copy)]
enum AccessQualifier {
    ReadOnly = 0,
    WriteOnly = 1,
    ReadWrite = 2,
}

impl AccessQualifier {
    fn named(name: &str) -> Option<Self> {
        match name {
            "ro" | "read_only" => Some(Self::ReadOnly),
            "wo" | "write_only" => Some(Self::WriteOnly),
            "rw" | "read_write" => Some(Self::ReadWrite),
            _ => None,
        }
    }
}

// SPIR-V's numbers for the shapes of images.
const DIM_1D: u32 = 0;
const DIM_2D: u32 = 1;
const DIM_3D: u32 = 2;
const DIM_BUFFER: u32 = 5;

/// The handle types that have no parameters, each as a mangled name or metadata spells it, without underscores.
const PLAIN: [(&str, &str); 6] = [
    ("sampler", "spirv.Sampler"),
    ("event", "spirv.Event"),
    ("clkevent", "spirv.DeviceEvent"),
    ("deviceevent", "spirv.DeviceEvent"),
    ("queue", "spirv.Queue"),
    ("reserveid", "spirv.ReserveId"),
];

/// The handle that a parameter's source type names, if it names one.
pub(super) fn of_param(
    types: &mut Types,
    function: &Function,
    function_name: &str,
    index: usize,
    source: SourceType,
) -> Option<Claim> {
    let listed = |kind| function.metadata(kind)?.items().get(index)?.as_text();
    let declared = listed("kernel_arg_access_qual").and_then(AccessQualifier::named);
    let name = match source.base {
        _ if listed("kernel_arg_type_qual").is_some_and(|text| text.contains("pipe")) => "ocl_pipe",
        BaseType::Named(name) => name,
        _ => return None,
    };
    let (access, certainty) = match declared {
        Some(access) => (access, Certainty::Declared),
        None if function_name.starts_with("write_image") => (AccessQualifier::WriteOnly, Certainty::SeenWritten),
        None => (AccessQualifier::ReadOnly, Certainty::Assumed),
    };
    let handle = match name.strip_prefix("__spirv_") {
        Some(name) => friendly(types, name)?,
        None => opencl(types, name.strip_prefix("ocl_").or(name.strip_suffix("_t"))?, access, certainty)?,
    };
    // Some manglings spell a handle as the pointer that it was. OpenCL C has real pointers only to events.
    let is_event = types.as_opaque(handle.ty)?.name.contains("Event");
    let own_pointers = if is_event && !name.starts_with("__spirv_") { 0 } else { 1 };
    let slot = if source.pointers > own_pointers { SignaturePart::Pointee(index) } else { SignaturePart::Param(index) };
    Some(Claim { slot, handle })
}

fn plain(types: &mut Types, name: &str) -> Option<HandleGuess> {
    let name = name.replace('_', "").to_lowercase();
    let (_, type_name) = PLAIN.iter().find(|(spelling, _)| *spelling == name)?;
    let ty = types.opaque(type_name, &[], &[]);
    Some(HandleGuess { ty, certainty: Certainty::Named })
}

/// `image2d_array_ro`, `image2darray`, `pipe` and so on.
fn opencl(types: &mut Types, name: &str, access: AccessQualifier, certainty: Certainty) -> Option<HandleGuess> {
    let named = name.rsplit_once('_').and_then(|(_, suffix)| AccessQualifier::named(suffix));
    let (access, certainty) = named.map_or((access, certainty), |access| (access, Certainty::Named));
    if name.starts_with("pipe") {
        return Some(HandleGuess { ty: types.opaque("spirv.Pipe", &[], &[access as u32]), certainty });
    }
    let dim = match name.get(..7) {
        Some("image1d") if name.contains("buffer") => DIM_BUFFER,
        Some("image1d") => DIM_1D,
        Some("image2d") => DIM_2D,
        Some("image3d") => DIM_3D,
        _ => return plain(types, name),
    };
    let [depth, arrayed, multisampled] = ["depth", "array", "msaa"].map(|word| u32::from(name.contains(word)));
    // Whether it is sampled, and its format, are known only at run time.
    let numbers = [dim, depth, arrayed, multisampled, 0, 0, access as u32];
    Some(HandleGuess { ty: types.opaque("spirv.Image", &[TypeId::VOID], &numbers), certainty })
}

/// `Image__float_1_0_0_0_0_0_0`, `Pipe__1`, `Sampler` and so on.
fn friendly(types: &mut Types, name: &str) -> Option<HandleGuess> {
    let (kind, parameters) = name.split_once("__").unwrap_or((name, ""));
    let numbers: Vec<u32> = parameters.split('_').filter_map(|number| number.parse().ok()).collect();
    let ty = match (kind, numbers.len()) {
        ("Image" | "SampledImage", 6 | 7) => {
            let texel = type_name(parameters.split('_').next()?).number(types).unwrap_or(TypeId::VOID);
            types.opaque(&format!("spirv.{kind}"), &[texel], &numbers)
        }
        ("Pipe", 1) => types.opaque("spirv.Pipe", &[], &numbers),
        _ => return plain(types, kind),
    };
    Some(HandleGuess { ty, certainty: Certainty::Named })
}

/// The handles in a built-in function's signature that its name does not list.
pub(super) fn of_built_in(types: &mut Types, function: &Function, name: &str) -> Vec<Claim> {
    let is_pipe = name.starts_with("__") && name.contains("_pipe");
    let slots: &[(SignaturePart, &str)] = match name {
        _ if function.body.is_some() => &[],
        "__translate_sampler_initializer" | "__spirv_ConstantSampler" => &[(SignaturePart::Result, "sampler")],
        "async_work_group_copy" | "async_work_group_strided_copy" => &[(SignaturePart::Result, "event")],
        "__spirv_GroupAsyncCopy" => &[(SignaturePart::Result, "event"), (SignaturePart::Param(5), "event")],
        "create_user_event" | "__spirv_CreateUserEvent" => &[(SignaturePart::Result, "clkevent")],
        "get_default_queue" | "__spirv_GetDefaultQueue" => &[(SignaturePart::Result, "queue")],
        _ if name.starts_with("__enqueue_kernel_") && name.contains("events") => &[
            (SignaturePart::Param(0), "queue"),
            (SignaturePart::Pointee(4), "clkevent"),
            (SignaturePart::Pointee(5), "clkevent"),
        ],
        _ if name.starts_with("__enqueue_kernel_") => &[(SignaturePart::Param(0), "queue")],
        _ if is_pipe && name.contains("reserve") => {
            &[(SignaturePart::Param(0), "pipe"), (SignaturePart::Result, "reserveid")]
        }
        _ if is_pipe && (name.contains("commit") || name.ends_with('4')) => {
            &[(SignaturePart::Param(0), "pipe"), (SignaturePart::Param(1), "reserveid")]
        }
        _ if is_pipe => &[(SignaturePart::Param(0), "pipe")],
        _ => &[],
    };
    let access = if name.contains("write") || name.ends_with("_wo") {
        AccessQualifier::WriteOnly
    } else {
        AccessQualifier::ReadOnly
    };
    let claim = |&(slot, kind): &(SignaturePart, &str)| {
        Some(Claim { slot, handle: opencl(types, kind, access, Certainty::Named)? })
    };
    slots.iter().filter_map(claim).collect()
}
