//! Validation of a module in the environment that it was compiled for.

use crate::{module, tools};
use anyhow::{Context, Result, ensure};
use spirv::{AddressingModel, Capability, Op};
use spv_infer::{Compiled, Options};
use std::process::Command;

const OPTIONAL_POINTERS: [Capability; 4] = [
    Capability::VariablePointers,
    Capability::VariablePointersStorageBuffer,
    Capability::PhysicalStorageBufferAddresses,
    Capability::UntypedPointersKHR,
];

/// Checks that `compiled` is valid for the target in `options`, and uses no pointer feature unasked.
pub fn validate(compiled: &Compiled, options: &Options) -> Result<()> {
    let target = options.target.as_ref().context("validation needs an explicit target")?.to_string();
    spirv_val(compiled.words(), &target, compiled.reflection_json().contains("scalarBlockLayout"))?;
    if target.starts_with("vulkan") && options.features.is_empty() && options.profile.is_none() {
        require_plain_logical(compiled.words())?;
    }
    // A host that has only the `.spv` file must learn the same as one that has the JSON.
    let read = spv_infer::run::Module::from_bytes(&compiled.bytes())?;
    let (read, mut written) = (read.reflection(), compiled.reflection().clone());
    if read.variables.is_empty() && written.abi.is_empty() {
        // The plain ABI has no room for the names of variables.
        written.variables.clear();
    }
    ensure!(*read == written, "the words give the reflection\n{read:?}\nand the compiler gave\n{written:?}");
    Ok(())
}

/// Runs the Khronos validator. `target` is spelled as on the command line.
pub fn spirv_val(words: &[u32], target: &str, scalar_block_layout: bool) -> Result<()> {
    let minor_version = words.get(1).context("the module has no header")? >> 8 & 0xff;
    let environment = match (target, minor_version) {
        ("vulkan", 0) => "vulkan1.0".to_owned(),
        ("vulkan", 1..=3) | ("webgpu", _) => "vulkan1.1".to_owned(),
        ("vulkan", 4..=5) => "vulkan1.2".to_owned(),
        ("vulkan", _) => "vulkan1.3".to_owned(),
        // The validator has no environment for these, so only SPIR-V's own rules apply.
        ("opencl" | "opencl3.0" | "opencl3.1", _) => format!("spv1.{minor_version}"),
        _ => target.to_owned(),
    };
    let mut command = Command::new(tools::installed("validator/bin/spirv-val")?);
    command.args(["--target-env", &environment]).args(scalar_block_layout.then_some("--scalar-block-layout")).arg("-");
    tools::run(&mut command, bytemuck::cast_slice(words), tools::TIMEOUT)
        .with_context(|| format!("validating for {environment}"))?;
    Ok(())
}

fn require_plain_logical(words: &[u32]) -> Result<()> {
    let logical = module::all(words, Op::MemoryModel).all(|model| model[0] == AddressingModel::Logical as u32);
    ensure!(logical, "the addressing model is not Logical, though no feature was given");
    for capability in OPTIONAL_POINTERS {
        let declared = module::all(words, Op::Capability).any(|operands| operands[0] == capability as u32);
        ensure!(!declared, "the module declares {capability:?}, though no feature was given");
    }
    Ok(())
}
