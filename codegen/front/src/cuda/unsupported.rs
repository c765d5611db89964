//! The functions of CUDA and HIP that no device of ours can run, and why.

use spv_infer_targets::native::unsupported;

use crate::call::{CallLowering, lowering};

pub(super) const NO_GRID_SYNC: &str =
    "grid-wide synchronisation is not supported, as blocks need not run at once; split the kernel in two there";

pub(super) const NO_LAUNCHES: &str = "a launch from the device is not supported; launch that kernel from the host";

/// The functions of CUDA's device runtime and of OCKL that no device can serve, by the start of their names.
pub(super) const REFUSED: [(&str, &str); 7] = [
    ("cudaCG", NO_GRID_SYNC),
    ("__ockl_grid_", NO_GRID_SYNC),
    ("__ockl_multi_grid_", NO_GRID_SYNC),
    ("cudaLaunchDevice", NO_LAUNCHES),
    ("cudaGetParameterBuffer", NO_LAUNCHES),
    ("__cudaCDP", NO_LAUNCHES),
    ("__cudaPushCallConfiguration", NO_LAUNCHES),
];

pub(super) fn refusal(name: &str, why: &str) -> Option<CallLowering> {
    let message = format!("@{name}: {why}");
    lowering(move |b, call| unsupported(b, call.ty, &message))
}
