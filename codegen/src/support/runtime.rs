//! The runtime that `build.rs` compiles from `codegen/runtime`, and that import links.

use spv_infer_core::Runtime;

/// This leaves room for other variables in the 131,000 bytes that clspv's reflection can describe.
const DEFAULT_HEAP_BYTES: u32 = 96 << 10;

pub fn runtime(heap_bytes: Option<u32>) -> Runtime {
    Runtime {
        names: include!(concat!(env!("OUT_DIR"), "/runtime-names.rs")),
        bitcode: [
            include_bytes!(concat!(env!("OUT_DIR"), "/runtime-64.bc")),
            include_bytes!(concat!(env!("OUT_DIR"), "/runtime-32.bc")),
        ],
        heap_bytes: heap_bytes.unwrap_or(DEFAULT_HEAP_BYTES),
    }
}
