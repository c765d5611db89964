//! What clvk, which runs OpenCL programs on Vulkan, needs beyond the plain ABI.
//!
//! | clvk | So |
//! |---|---|
//! | numbers a kernel's sets by counting those that are not empty | no kernel leaves the arguments' set empty ahead of another |
//! | has room for three sets | a fourth is refused |
//! | binds the `printf` buffer for every kernel of a module that has one | every kernel may print |
//! | does not pad `printf`'s arguments, and stops at a format with no `%` | sizes are whole words, and such a format is printed by `%s` |
//! | takes a `local` argument's size to be whole elements | the element is a byte, and the kernel divides |
//! | knows no program-scope variables | they are described as constant data |
//! | stages push constants and buffered values in one array | buffered values start after the push constants |
//! | answers `clGetKernelArgInfo` and `CL_KERNEL_LOCAL_MEM_SIZE` from the reflection | that has types, qualifiers and sizes |

use spv_infer_ir::*;
use spv_infer_targets::Requests;

const MOST_SETS: u32 = 3;

/// OpenCL's `CL_KERNEL_ARG_ADDRESS_*`, in the order of LLVM's spaces: private, global, constant and local.
const ADDRESS_QUALIFIERS: [u32; 4] = [0x119e, 0x119b, 0x119d, 0x119c];
const ACCESS_QUALIFIERS: [(&str, u32); 4] =
    [("read_only", 0x11a0), ("write_only", 0x11a1), ("read_write", 0x11a2), ("none", 0x11a3)];
const TYPE_QUALIFIERS: [(&str, u32); 3] = [("const", 1), ("restrict", 2), ("volatile", 4)];

pub(super) fn check_sets(requests: &Requests) -> Result<()> {
    if !requests.host.is_clvk || requests.next_set <= MOST_SETS {
        return Ok(());
    }
    let message = "clvk has three descriptor sets, and this needs four: samplers, arguments, variables and printf";
    Err(Diagnostic::of(ErrorKind::Limit, message).help("pass the samplers or the variables as arguments"))
}

pub(super) fn refuse_empty_set() -> Diagnostic {
    Diagnostic::new("clvk cannot bind variables or printf for a kernel with no arguments, beside one with buffers")
        .help("give it an argument that is not `local`, or build it as a program of its own")
}

/// The name of an argument's type, and its address, access and type qualifiers, if the kernel has the metadata for them.
pub(crate) fn argument_details(kernel: &Function, ordinal: u32) -> Option<(String, [u32; 3])> {
    let item = |kind| kernel.metadata(kind)?.items().get(ordinal as usize);
    let address = *ADDRESS_QUALIFIERS.get(item("kernel_arg_addr_space")?.as_int()? as usize)?;
    let access = item("kernel_arg_access_qual")?.as_text()?;
    let (_, access) = *ACCESS_QUALIFIERS.iter().find(|(name, _)| *name == access)?;
    let mut qualifiers = 0;
    for word in item("kernel_arg_type_qual")?.as_text()?.split(' ') {
        qualifiers |= TYPE_QUALIFIERS.iter().find(|(name, _)| *name == word).map_or(0, |&(_, bit)| bit);
    }
    Some((item("kernel_arg_type")?.as_text()?.into(), [address, access, qualifiers]))
}
