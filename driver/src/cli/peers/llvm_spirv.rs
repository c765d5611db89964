//! The Khronos translator's command line, from LLVM IR to SPIR-V.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use spv_infer_targets::Contraction;

use super::flags::options_for;
use crate::Target;
use crate::cli::job::{Form, Job};
use crate::cli::usage;

/// Compiles LLVM IR to SPIR-V for OpenCL, with the flags of the Khronos translator
#[derive(Parser)]
#[command(name = "llvm-spirv")]
pub struct Command {
    /// LLVM bitcode or text
    #[arg(default_value = "-")]
    input: PathBuf,

    /// Where to write [default: the input with the extension .spv]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The extensions that the output may use, as in -all,+SPV_EXT_optnone
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    spirv_ext: Vec<String>,

    /// The latest SPIR-V that the output may be
    #[arg(long, value_name = "VERSION")]
    spirv_max_version: Option<String>,

    /// Import the unknown intrinsics that start with one of these, or else all
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',', num_args = 0..=1, require_equals = true, default_missing_value = "llvm.")]
    spirv_allow_unknown_intrinsics: Vec<String>,

    /// Whether the driver may fuse products and sums; `on` is as the IR says
    #[arg(long, value_name = "MODE", default_value = "on")]
    spirv_fp_contract: FpContract,

    /// If false, llvm.fmuladd is a product and a sum
    #[arg(long)]
    spirv_replace_fmuladd_with_ocl_mad: Option<bool>,

    /// Write SPIR-V assembly
    #[arg(long)]
    spirv_tools_dis: Option<bool>,

    #[arg(long, hide = true)]
    spirv_preserve_auxdata: Option<bool>,
    #[arg(short, hide = true)]
    reverse: bool,
    #[arg(long, hide = true, value_parser = ["function", "global"])]
    spirv_builtin_format: Option<String>,

    // Debug info becomes lines and names, whichever set of instructions is asked for.
    #[arg(long, hide = true)]
    spirv_debug_info_version: Option<String>,
    #[arg(long, hide = true)]
    spirv_allow_extra_diexpressions: Option<bool>,
    // Maths is always `OpenCL.std`'s, and a kernel's types are always kept as strings.
    #[arg(long, hide = true, value_parser = ["none", "OpenCL.std"])]
    spirv_ext_inst: Option<String>,
    #[arg(long, hide = true)]
    preserve_ocl_kernel_arg_type_metadata_through_string: Option<bool>,
    #[arg(long, hide = true)]
    spirv_mem2reg: Option<bool>,
    #[arg(long, hide = true)]
    spirv_lower_const_expr: Option<bool>,
    // These are for the other direction.
    #[arg(long, hide = true)]
    spirv_target_env: Option<String>,
    #[arg(long, hide = true)]
    spirv_gen_kernel_arg_name_md: Option<bool>,
    #[arg(long, hide = true)]
    spirv_emit_function_ptr_addr_space: Option<bool>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FpContract {
    On,
    Off,
    Fast,
}

impl Command {
    pub fn job(self) -> Result<Job, clap::Error> {
        if self.reverse {
            return Err(usage("-r is not supported: spv-compile only turns LLVM IR into SPIR-V"));
        } else if self.spirv_preserve_auxdata == Some(true) {
            return Err(usage(
                "--spirv-preserve-auxdata is not supported: the output keeps no attributes or metadata of LLVM's",
            ));
        }
        let mut options = options_for(&self.spirv_ext, self.spirv_max_version.as_deref())?;
        options.target = Some(Target::OPENCL);
        options.peer.follows_debug_info = true;
        options.peer.imported_intrinsics = self.spirv_allow_unknown_intrinsics;
        options.peer.splits_fmuladd = self.spirv_replace_fmuladd_with_ocl_mad == Some(false);
        options.peer.contraction = match self.spirv_fp_contract {
            FpContract::On => Contraction::ByFlags,
            FpContract::Off => Contraction::Never,
            FpContract::Fast => Contraction::Always,
        };
        let form = if self.spirv_tools_dis == Some(true) { Form::Assembly } else { Form::Binary };
        let extension = if form == Form::Binary { Some("spv") } else { None };
        Ok(Job::new(vec![self.input], self.output, extension, form, options))
    }
}
