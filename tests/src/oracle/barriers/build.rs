//! Takes a kernel through clang and LLVM's optimiser, with or without the `convergent` attribute.

use std::fs;

use anyhow::{Context, Error, Result};

use crate::case::front_end;
use crate::generate::barriers::syntax::{Dialect, Kernel};
use crate::generate::host;

/// How a kernel is written, optimised and compiled.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub dialect: Dialect,
    pub level: u8,
    /// A kernel that needs the attribute keeps it in any case.
    pub drops_convergent: bool,
    /// Whether the host hears of panics.
    pub reports_panics: bool,
}

impl Build {
    /// The periods have no common factor, so every combination comes up.
    pub fn of_seed(seed: u64) -> Self {
        use Dialect::*;
        Self {
            dialect: [Plain, Cuda, Hip, Cuda, Opencl, Plain, Cuda][(seed % 7) as usize],
            level: [2, 1, 3, 0, 2][(seed % 5) as usize],
            drops_convergent: seed % 2 == 1,
            reports_panics: seed % 3 != 2,
        }
    }

    pub fn is_convergent(self, kernel: &Kernel) -> bool {
        kernel.needs_convergence || !self.drops_convergent
    }

    /// The flags of `spv-compile`.
    pub fn flags(self) -> String {
        let entry = (self.dialect == Dialect::Plain).then_some("--entry test");
        entry.into_iter().chain((!self.reports_panics).then_some("--host plain")).collect::<Vec<_>>().join(" ")
    }

    /// The kernel's optimised IR, as text.
    pub fn ir(self, kernel: &Kernel) -> Result<String> {
        let is_convergent = self.is_convergent(kernel);
        let options = match self.dialect {
            Dialect::Plain if is_convergent => "-target x86_64-linux-gnu -DCONVERGENT=__attribute__((convergent))",
            Dialect::Plain => "-target x86_64-linux-gnu -DCONVERGENT=",
            Dialect::Cuda => "-nocudainc -nocudalib --cuda-feature=+ptx80",
            Dialect::Hip if kernel.warp_size == 64 => "--offload-arch=gfx90a",
            Dialect::Hip => "--offload-arch=gfx1100",
            Dialect::Opencl => "-cl-std=CL2.0",
        };
        let command = format!("clang-22 -O{} {options}", self.level);
        if is_convergent || self.dialect == Dialect::Plain || self.level == 0 {
            return clang(kernel, &command);
        }
        optimise_without_convergent(&clang(kernel, &format!("{command} -Xclang -disable-llvm-passes"))?, self.level)
    }
}

fn clang(kernel: &Kernel, command: &str) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(format!("kernel.{}", kernel.dialect.extension()));
    fs::write(&path, kernel.source())?;
    let command: Vec<_> = command.split(' ').map(String::from).collect();
    let ir = String::from_utf8(front_end::output(&path, &command)?)?;
    // The same seed must give the same IR.
    Ok(ir.replace(&format!("{}/", folder.path().display()), ""))
}

/// An intrinsic always has its own attributes, and LLVM threads no jumps for a GPU. So while the optimiser runs, the
/// GPU's intrinsics go by other names, and the module has no triple.
fn optimise_without_convergent(ir: &str, level: u8) -> Result<String> {
    let triple = ir.lines().find(|line| line.starts_with("target triple")).context("the IR has no triple")?;
    let disguised = ir
        .replace(triple, "")
        .replace(" convergent", "")
        .replace("@llvm.nvvm.", "@disguised.nvvm.")
        .replace("@llvm.amdgcn.", "@disguised.amdgcn.");
    let optimised = host::optimise(&disguised, level).map_err(Error::msg)?;
    Ok(format!("{triple}\n{}", optimised.replace("@disguised.", "@llvm.")))
}
