//! Points a child process at the drivers and the validation layer that `scripts/install-test-tools` installs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::tools;

/// Leaves the process only PoCL and lavapipe, whatever else the machine has. PoCL keeps what it compiles in `cache`.
pub fn use_test_drivers(command: &mut Command, cache: &Path) -> Result<()> {
    command
        .env("OCL_ICD_VENDORS", tools::installed("opencl/etc/OpenCL/vendors")?)
        .env("POCL_CACHE_DIR", cache)
        .env("POCL_WORK_GROUP_SPECIALIZATION", "0")
        .env_remove("VK_DRIVER_FILES")
        .env("VK_ICD_FILENAMES", lavapipe()?)
        .env("MESA_SHADER_CACHE_DISABLE", "true");
    Ok(())
}

/// Gives the process Intel's driver in place of PoCL.
pub fn use_intel_driver(command: &mut Command) -> Result<()> {
    command
        .env("OCL_ICD_VENDORS", tools::installed("intel/etc/OpenCL/vendors")?)
        // Like the validation layer, it needs a later C++ library than the system's.
        .env("LD_LIBRARY_PATH", tools::installed("intel/lib")?);
    Ok(())
}

/// Runs a program that launches kernels on the test drivers. It fails if the validation layer has anything to say.
pub fn run_validated(mut command: Command) -> Result<Output> {
    let cache = tempfile::tempdir()?;
    use_test_drivers(&mut command, cache.path())?;
    let validation = Validation::enable(&mut command)?;
    let mut output = command.output()?;
    output.stdout = validation.check(&String::from_utf8_lossy(&output.stdout))?.into_bytes();
    Ok(output)
}

fn lavapipe() -> Result<PathBuf> {
    let manifests = fs::read_dir(tools::installed("vulkan/share/vulkan/icd.d")?)?;
    let manifest = manifests.flatten().find(|entry| entry.file_name().to_string_lossy().starts_with("lvp_icd"));
    Ok(manifest.context("lavapipe is missing: run scripts/install-test-tools")?.path())
}

/// The Khronos validation layer, in one process. It also checks barriers, and reports each object that is not freed.
pub struct Validation(TempDir);

impl Validation {
    pub fn enable(command: &mut Command) -> Result<Self> {
        let validation = Self(tempfile::tempdir()?);
        command
            // The layer needs a later C++ library than the system's, which the process would otherwise have loaded.
            .env("LD_LIBRARY_PATH", tools::installed("layers/lib")?)
            .env("VK_LAYER_PATH", tools::installed("layers/share/vulkan/explicit_layer.d")?)
            .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
            .env("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG")
            .env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn")
            .env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true")
            .env("VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING", "false")
            .env("VK_KHRONOS_VALIDATION_LOG_FILENAME", validation.log());
        Ok(validation)
    }

    fn log(&self) -> PathBuf {
        self.0.path().join("log")
    }

    /// Fails if the layer had anything to say, once the process has ended. Takes its greeting out of that process's output.
    pub fn check(self, output: &str) -> Result<String> {
        let log = fs::read(self.log()).context("the validation layer did not run: run scripts/install-test-tools")?;
        ensure!(log.is_empty(), "the validation layer says:\n{}", String::from_utf8_lossy(&log).trim_end());
        Ok(output.split_inclusive('\n').filter(|line| !line.starts_with("Validation Layer Info")).collect())
    }
}
