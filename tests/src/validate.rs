//! Validation of a module in the environment that it was compiled for.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use spirv::{AddressingModel, Capability, Op};
use spv_infer::run::Module;
use spv_infer::{Abi, Compiled, Options};

use crate::{module, tools};

const EMBEDDED: &str = "spv-infer reflection:";
/// The fields of the reflection that clspv's instructions cannot say.
const ONLY_IN_JSON: [&str; 12] = [
    "members",
    "buffer_sizes",
    "abi",
    "build_options",
    "variables",
    "panic_sites",
    "may_be_null",
    "identity",
    "steps_back",
    "element",
    "most_bytes",
    "flags_spec_id",
];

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
    if compiled.is_for_browsers() {
        compiled.wgsl()?;
    }
    // A host that has only the `.spv` file must learn the same as one that has the JSON.
    let read = Module::from_bytes(&compiled.bytes())?;
    let written = serde_json::to_value(compiled.reflection())?;
    let mut bytes = compiled.bytes();
    let find = |bytes: &[u8], text: &str| bytes.windows(text.len()).position(|it| it == text.as_bytes());
    let is_embedded = find(&bytes, EMBEDDED).is_some();
    if is_embedded {
        agree(serde_json::to_value(read.reflection())?, written.clone())?;
    }
    // So must one that knows only clspv's instructions, as far as those go.
    let is_described = !is_embedded || find(&bytes, "NonSemantic.ClspvReflection").is_some();
    if is_described && compiled.reflection().abi.iter().all(|&part| part == Abi::Panics) {
        while let Some(start) = find(&bytes, EMBEDDED) {
            bytes[start] = b'_';
        }
        agree(serde_json::to_value(Module::from_bytes(&bytes)?.reflection())?, without_requests(written))?;
    }
    Ok(())
}

fn agree(read: Value, written: Value) -> Result<()> {
    ensure!(read == written, "the words give the reflection\n{read}\nand the compiler gave\n{written}");
    Ok(())
}

fn without_requests(json: Value) -> Value {
    match json {
        Value::Object(members) => {
            let kept = members.into_iter().filter(|(name, _)| !ONLY_IN_JSON.contains(&&**name));
            kept.map(|(name, member)| (name, without_requests(member))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_requests).collect(),
        other => other,
    }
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
