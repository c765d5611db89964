//! Says why a statement is refused, by the first thing in it that cannot be compiled.

use crate::cuda::unsupported::NO_GRID_SYNC;

pub const MEMORY_OPERAND: &str = "an operand in memory is not supported; pass its address in a register";
pub const OPEN_BLOCK: &str = "this closes a block that it did not open; write the whole block as one statement";
pub const LOST_ADDRESS: &str =
    "the address cannot be traced to a pointer; pass the pointer itself, with the constraint `l`";
pub const NO_BRANCHES: &str = "a statement may not branch, call or end the thread; write that in CUDA C++";
const NO_TENSOR_CORES: &str = "tensor-core instructions are not supported; compile the program's path without them";
const NO_CLOCK: &str = "a device's clock cannot be read; time the launch from the host";
const NO_CLUSTERS: &str = "clusters of blocks are not supported; compile for an architecture before sm_90";

/// Why an opcode, a special register or an intrinsic is refused, by a part of its name.
const REASONS: [(&str, &str); 13] = [
    ("mma.", NO_TENSOR_CORES),
    ("ldmatrix", NO_TENSOR_CORES),
    ("stmatrix", NO_TENSOR_CORES),
    ("movmatrix", NO_TENSOR_CORES),
    ("tcgen05", NO_TENSOR_CORES),
    ("envreg", NO_GRID_SYNC),
    ("reserved_smem", "a tile of more than 32 threads is not supported; use the block, or tiles of a warp"),
    ("clock", NO_CLOCK),
    ("globaltimer", NO_CLOCK),
    ("cluster", NO_CLUSTERS),
    ("mbarrier", "barriers in memory are not supported; use __syncthreads"),
    ("cube", "cube maps are not supported; use a layered texture"),
    ("tld4", "gathering from a texture is not supported; read the four texels"),
];

pub fn reason_to_refuse(text: &str) -> Option<&'static str> {
    REASONS.iter().find(|(part, _)| text.contains(part)).map(|&(_, reason)| reason)
}

/// `rest` starts where the parser stopped.
pub fn of_text(rest: &str) -> String {
    match rest.split_whitespace().next() {
        Some(word) => format!("the PTX cannot be read at `{word}`"),
        None => "the PTX ends in the middle of an instruction".to_owned(),
    }
}

/// For an operand of the `asm` statement whose type no register can hold.
pub fn of_type(name: &str) -> String {
    format!("the operand `{name}` must be a predicate, or have 8, 16, 32 or 64 bits")
}

/// For a name that is read or written, and that the statement does not have.
pub fn of_register(name: &str) -> String {
    match name.strip_prefix('%') {
        Some(special) if let Some(reason) = reason_to_refuse(special) => reason.to_owned(),
        Some(_) => format!("`{name}` is not declared in this statement, and is no special register that is supported"),
        None => format!("`{name}` is not declared in this statement; declare it there, or pass it as an operand"),
    }
}
