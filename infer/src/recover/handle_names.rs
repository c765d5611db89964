//! The names that OpenCL's handle types have had, and the built-in functions that take or give one unannounced.

use crate::ir::{Function, TypeId, Types};
use crate::mangle::{Base, SourceType, type_name};

/// A place in a signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Param(usize),
    /// What a parameter points to.
    Pointee(usize),
    Result,
}

#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub ty: TypeId,
    pub certainty: Certainty,
}

/// Old names leave out the access to an image or a pipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Guessed,
    SeenWritten,
    Named,
    Declared,
}

/// Each as a mangled name or metadata spells it, without underscores.
const PLAIN: [(&str, &str); 6] = [
    ("sampler", "spirv.Sampler"),
    ("event", "spirv.Event"),
    ("clkevent", "spirv.DeviceEvent"),
    ("deviceevent", "spirv.DeviceEvent"),
    ("queue", "spirv.Queue"),
    ("reserveid", "spirv.ReserveId"),
];
const ACCESS: [(&str, &str); 3] = [("ro", "read_only"), ("wo", "write_only"), ("rw", "read_write")];

pub(super) fn of_param(
    types: &mut Types,
    function: &Function,
    function_name: &str,
    index: usize,
    source: SourceType,
) -> Option<(Slot, Handle)> {
    let listed = |kind| function.metadata(kind)?.items().get(index)?.as_text();
    let declared = listed("kernel_arg_access_qual").and_then(|text| ACCESS.iter().position(|it| it.1 == text));
    let name = match source.base {
        _ if listed("kernel_arg_type_qual").is_some_and(|text| text.contains("pipe")) => "ocl_pipe",
        Base::Named(name) => name,
        _ => return None,
    };
    let (access, certainty) = match declared {
        Some(access) => (access as u32, Certainty::Declared),
        None if function_name.starts_with("write_image") => (1, Certainty::SeenWritten),
        None => (0, Certainty::Guessed),
    };
    let handle = match name.strip_prefix("__spirv_") {
        Some(name) => friendly(types, name)?,
        None => opencl(types, name.strip_prefix("ocl_").or(name.strip_suffix("_t"))?, access, certainty)?,
    };
    // Some manglings spell an image or a sampler as the pointer that it was.
    let can_be_pointed_to = types.as_opaque(handle.ty)?.name.contains("Event");
    let is_pointee = source.pointers > u32::from(!can_be_pointed_to || name.starts_with("__spirv_"));
    Some((if is_pointee { Slot::Pointee(index) } else { Slot::Param(index) }, handle))
}

fn plain(types: &mut Types, name: &str) -> Option<Handle> {
    let name = name.replace('_', "").to_lowercase();
    let ty = types.opaque(PLAIN.iter().find(|plain| plain.0 == name)?.1, &[], &[]);
    Some(Handle { ty, certainty: Certainty::Named })
}

/// `image2d_array_ro`, `image2darray`, `pipe` and so on.
fn opencl(types: &mut Types, name: &str, access: u32, certainty: Certainty) -> Option<Handle> {
    let named = name.rsplit_once('_').and_then(|(_, suffix)| ACCESS.iter().position(|it| it.0 == suffix));
    let (access, certainty) = named.map_or((access, certainty), |access| (access as u32, Certainty::Named));
    if name.starts_with("pipe") {
        return Some(Handle { ty: types.opaque("spirv.Pipe", &[], &[access]), certainty });
    }
    let dim = match name.get(..7) {
        Some("image1d") if name.contains("buffer") => 5,
        Some("image1d") => 0,
        Some("image2d") => 1,
        Some("image3d") => 2,
        _ => return plain(types, name),
    };
    let [depth, arrayed, multisampled] = ["depth", "array", "msaa"].map(|word| u32::from(name.contains(word)));
    let numbers = [dim, depth, arrayed, multisampled, 0, 0, access];
    Some(Handle { ty: types.opaque("spirv.Image", &[TypeId::VOID], &numbers), certainty })
}

/// `Image__float_1_0_0_0_0_0_0`, `Pipe__1`, `Sampler` and so on.
fn friendly(types: &mut Types, name: &str) -> Option<Handle> {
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
    Some(Handle { ty, certainty: Certainty::Named })
}

/// The handles in a built-in function's signature that its name does not list.
pub(super) fn of_built_in(types: &mut Types, function: &Function, name: &str) -> Vec<(Slot, Handle)> {
    let is_pipe = name.starts_with("__") && name.contains("_pipe");
    let slots: &[(Slot, &str)] = match name {
        _ if function.body.is_some() => &[],
        "__translate_sampler_initializer" | "__spirv_ConstantSampler" => &[(Slot::Result, "sampler")],
        "async_work_group_copy" | "async_work_group_strided_copy" => &[(Slot::Result, "event")],
        "__spirv_GroupAsyncCopy" => &[(Slot::Result, "event"), (Slot::Param(5), "event")],
        "create_user_event" | "__spirv_CreateUserEvent" => &[(Slot::Result, "clkevent")],
        "get_default_queue" | "__spirv_GetDefaultQueue" => &[(Slot::Result, "queue")],
        _ if name.starts_with("__enqueue_kernel_") && name.contains("events") => {
            &[(Slot::Param(0), "queue"), (Slot::Pointee(4), "clkevent"), (Slot::Pointee(5), "clkevent")]
        }
        _ if name.starts_with("__enqueue_kernel_") => &[(Slot::Param(0), "queue")],
        _ if is_pipe && name.contains("reserve") => &[(Slot::Param(0), "pipe"), (Slot::Result, "reserveid")],
        _ if is_pipe && (name.contains("commit") || name.ends_with('4')) => {
            &[(Slot::Param(0), "pipe"), (Slot::Param(1), "reserveid")]
        }
        _ if is_pipe => &[(Slot::Param(0), "pipe")],
        _ => &[],
    };
    let access = u32::from(name.contains("write") || name.ends_with("_wo"));
    slots.iter().filter_map(|&(slot, kind)| Some((slot, opencl(types, kind, access, Certainty::Named)?))).collect()
}
