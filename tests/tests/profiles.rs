//! Profiles that come from a file, and what other tools make of a profile's output. `cases/profiles` has the rest.

use std::process::Command;

use spv_infer::{Compiled, Options, Profile, Source};
use spv_infer_tests::generate::{bytes_from_seed, program};
use spv_infer_tests::tools;
use spv_infer_tests::validate::validate;

fn compile(ir: &str, profile: Profile) -> Result<Compiled, spv_infer::Error> {
    let mut options = Options::default();
    options.target = Some(spv_infer::Target::VULKAN);
    options.profile = Some(profile);
    let compiled = spv_infer::compile(&[Source::new("test.ll", ir)], &options)?;
    validate(&compiled, &options).unwrap();
    Ok(compiled)
}

fn copy(ty: &str) -> String {
    format!(
        "target triple = \"spir64\"
         define spir_kernel void @test(ptr addrspace(1) %out, {ty} %value) {{
           store {ty} %value, ptr addrspace(1) %out
           ret void
         }}"
    )
}

const DEVICE: &str = r#"{"capabilities": {"device": {
    "extensions": {"VK_KHR_8bit_storage": 1},
    "features": {
        "VkPhysicalDeviceFeatures": {"shaderInt64": true, "shaderInt16": false, "shaderFloat64": false},
        "VkPhysicalDeviceVulkan12Features": {"shaderInt8": false}
    },
    "properties": {"VkPhysicalDeviceProperties": {"apiVersion": 4202641, "deviceName": "Small", "limits": {
        "maxComputeSharedMemorySize": 16384, "maxComputeWorkGroupInvocations": 256,
        "maxPerStageDescriptorStorageBuffers": 8
    }}}
}}}"#;

#[test]
fn vulkaninfo_describes_a_device() {
    let profile = Profile::from_vulkaninfo(DEVICE.as_bytes()).unwrap();
    assert_eq!(profile.to_string(), "Small");
    let features = |ty| compile(&copy(ty), profile.clone()).unwrap().reflection().features.clone();
    assert_eq!(features("i64"), ["shaderInt64"]);
    assert!(features("i8").is_empty() && features("i16").is_empty());
    let saved_on_windows = format!("\u{feff}{}", DEVICE.replace('\n', "\r\n"));
    assert_eq!(Profile::from_vulkaninfo(saved_on_windows.as_bytes()).unwrap(), profile);
}

#[test]
fn other_files_and_names_are_refused() {
    for (json, problem) in [("Vulkan Instance", "expected value"), ("{}", "has no maxCompute")] {
        let message = Profile::from_vulkaninfo(json.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(problem) && message.contains("vulkaninfo --json"), "{message}");
    }
    assert!(Profile::DESKTOP.without("int64").unwrap_err().to_string().contains("shaderInt64"));
}

#[test]
fn spirv_cross_turns_moltenvk_output_into_metal() {
    let examples = ["saxpy", "ageing"].map(|name| format!("{}/../examples/{name}.ll", env!("CARGO_MANIFEST_DIR")));
    let examples = examples.iter().map(|path| std::fs::read_to_string(path).unwrap());
    let generated = (0..30).map(|seed| program(&mut arbitrary::Unstructured::new(&bytes_from_seed(seed))));
    let mut translated = 0;
    for ir in examples.chain(generated) {
        let compiled = match compile(&ir, Profile::MOLTENVK) {
            Err(refusal) if refusal.to_string().contains("which the") => continue,
            outcome => outcome.unwrap(),
        };
        let mut command = Command::new("spirv-cross");
        command.args(["-", "--msl", "--msl-version", "30000"]);
        let metal = tools::run(&mut command, &compiled.bytes(), tools::TIMEOUT).unwrap();
        assert!(String::from_utf8_lossy(&metal).contains("kernel void"));
        translated += 1;
    }
    assert!(translated >= 10, "only {translated} programs suit the profile");
}
