//! clspv's command line, as clvk gives it. clang compiles the OpenCL C.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use super::flags::parse;
use crate::cli::job::{Form, Job};
use crate::cli::usage;
use crate::{Host, Options, Profile, Target};

/// These tune clspv's passes, say what a device has beyond what the output needs, or ask for what is always done.
const WITHOUT_EFFECT: [&str; 16] = [
    "cl-arm-integer-dot-product",
    "cl-no-subgroup-ifp",
    "cluster-pod-kernel-args",
    "decorate-nonuniform",
    "denorm-flush-to-zero=",
    "enable-link-options",
    "enable-printf",
    "hack-",
    "inline-entry-points",
    "long-vector",
    "max-ubo-size=",
    "module-constants-in-storage-buffer",
    "printf-buffer-size=",
    "rewrite-packed-structs",
    "std430-ubo-layout",
    "use-native-builtins=",
];

/// Compiles OpenCL C or LLVM IR to SPIR-V for Vulkan, with the flags of clspv. -D, -I, -w, -Werror and -cl-* go to clang
#[derive(Parser)]
#[command(name = "clspv")]
struct Command {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write [default: a.spv]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The language of the inputs
    #[arg(short = 'x', value_parser = ["cl", "ir"], default_value = "cl")]
    language: String,

    #[arg(long, default_value = "spv")]
    output_format: OutputFormat,

    #[arg(long, value_parser = ["spir", "spir64"], default_value = "spir")]
    arch: String,

    /// The latest SPIR-V that the output may be
    #[arg(long, value_name = "VERSION", default_value = "1.0")]
    spv_version: String,

    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"], default_value = "2")]
    level: String,

    /// Emit the source's lines and names
    #[arg(short = 'g')]
    line_info: bool,

    /// Use the device's own maths functions
    #[arg(long)]
    cl_native_math: bool,

    /// Take the offset of a launch from the host, as clvk gives it
    #[arg(long)]
    global_offset: Option<bool>,

    /// Let the host split a launch, as clvk does
    #[arg(long)]
    cl_arm_non_uniform_work_group_size: bool,

    /// Whether the device has `half`
    #[arg(long)]
    fp16: Option<bool>,

    /// Whether the device has `double`
    #[arg(long)]
    fp64: Option<bool>,

    /// Whether the device has 8-bit integers
    #[arg(long)]
    int8: Option<bool>,

    /// Whether the device has images
    #[arg(long)]
    images: Option<bool>,

    #[arg(long, value_delimiter = ',')]
    no_8bit_storage: Vec<Storage>,

    #[arg(long, value_delimiter = ',')]
    no_16bit_storage: Vec<Storage>,

    /// The widths of float at which the device can be asked to round to the nearest
    #[arg(long, value_name = "WIDTHS", value_delimiter = ',', value_parser = FLOAT_WIDTHS)]
    rounding_mode_rte: Vec<String>,

    /// The widths of float at which the device can be asked to keep subnormal numbers
    #[arg(long, value_name = "WIDTHS", value_delimiter = ',', value_parser = FLOAT_WIDTHS)]
    denorm_preserve: Vec<String>,

    /// The features of OpenCL C 3.0 that the device has
    #[arg(long, value_name = "MACROS", value_delimiter = ',')]
    enable_feature_macros: Vec<String>,

    /// The output uses at most 128 bytes
    #[arg(long, value_name = "BYTES", value_parser = 128..)]
    max_pushconstant_size: Option<i64>,
}

const FLOAT_WIDTHS: [&str; 3] = ["16", "32", "64"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum OutputFormat {
    Spv,
    Bc,
}

#[derive(Clone, Copy, ValueEnum)]
enum Storage {
    Ssbo,
    Ubo,
    Pushconstant,
}

impl Storage {
    fn feature(self, bits: u32) -> String {
        match self {
            Self::Ssbo => format!("storageBuffer{bits}BitAccess"),
            Self::Ubo => format!("uniformAndStorageBuffer{bits}BitAccess"),
            Self::Pushconstant => format!("storagePushConstant{bits}"),
        }
    }
}

pub fn job(words: Vec<OsString>) -> Result<Job, clap::Error> {
    let mut own = Vec::new();
    let mut of_clang = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let name = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
        let is_idle = |known: &&str| if known.ends_with(['=', '-']) { name.starts_with(known) } else { name == *known };
        if WITHOUT_EFFECT.iter().any(is_idle) {
            continue;
        } else if name.starts_with("cl-arm-") || name == "cl-native-math" {
            own.push(word);
        } else if name.starts_with(['D', 'I']) || name.starts_with("cl-") || matches!(name, "w" | "Werror") {
            of_clang.push(if name.starts_with("cl-") { format!("-{name}").into() } else { word });
            of_clang.extend(if matches!(name, "D" | "I") { words.next() } else { None });
        } else {
            own.push(word);
        }
    }
    parse::<Command>(own)?.job(of_clang)
}

impl Command {
    fn job(self, of_clang: Vec<OsString>) -> Result<Job, clap::Error> {
        let mut options = Options::default();
        options.target = Some(Target::VULKAN);
        options.profile = Some(self.profile().map_err(usage)?);
        options.host = if self.is_for_clvk() { Host::Clvk } else { Host::Plain };
        options.unoptimised = self.level == "0";
        options.fast_math = self.cl_native_math;
        options.line_info = self.line_info;
        let is_unoptimised = options.unoptimised || of_clang.iter().any(|flag| flag == "-cl-opt-disable");
        let mut flags: Vec<OsString> = self.clang_flags(is_unoptimised).into_iter().map(OsString::from).collect();
        flags.push(format!("-D__OPENCL_VERSION__={}", opencl_version(&of_clang)).into());
        flags.extend(of_clang.into_iter().filter(|flag| flag != "-cl-opt-disable"));
        let form = if self.output_format == OutputFormat::Bc { Form::Bitcode } else { Form::Binary };
        let output = self.output.unwrap_or_else(|| if form == Form::Bitcode { "a.bc" } else { "a.spv" }.into());
        let job = Job::new(self.inputs, Some(output), None, form, options);
        Ok(Job { clang_flags: (self.language == "cl").then_some(flags), ..job })
    }

    fn is_for_clvk(&self) -> bool {
        self.global_offset == Some(true) || self.cl_arm_non_uniform_work_group_size
    }

    fn profile(&self) -> Result<Profile, crate::Error> {
        let mut present = vec![format!("spirvVersion={}", self.spv_version)];
        present.extend(self.denorm_preserve.iter().map(|bits| format!("shaderDenormPreserveFloat{bits}")));
        let types = [(self.fp16, "shaderFloat16"), (self.fp64, "shaderFloat64"), (self.int8, "shaderInt8")];
        let mut absent: Vec<String> = types.iter().filter(|it| it.0 == Some(false)).map(|it| it.1.into()).collect();
        absent.extend(self.no_8bit_storage.iter().map(|storage| storage.feature(8)));
        absent.extend(self.no_16bit_storage.iter().map(|storage| storage.feature(16)));
        let unlisted = FLOAT_WIDTHS.iter().filter(|&bits| !self.rounding_mode_rte.iter().any(|listed| listed == bits));
        absent.extend(unlisted.map(|bits| format!("shaderRoundingModeRTEFloat{bits}")));
        let profile = present.iter().try_fold(Profile::ANY, |profile, name| profile.with(name))?;
        absent.iter().try_fold(profile, |profile, name| profile.without(name))
    }

    fn clang_flags(&self, is_unoptimised: bool) -> Vec<String> {
        // OpenCL 3.0's optional features are those that are listed.
        let listed = &self.enable_feature_macros;
        let unlisted = OPTIONAL_FEATURES.split_whitespace().map(|name| format!("__opencl_c_{name}"));
        let mut absent: Vec<String> = unlisted.filter(|name| !listed.is_empty() && !listed.contains(name)).collect();
        let lacking = [
            (self.fp16, "cl_khr_fp16"),
            (self.fp64, "cl_khr_fp64 __opencl_c_fp64"),
            (
                self.images,
                "cl_khr_3d_image_writes __opencl_c_3d_image_writes __opencl_c_read_write_images __opencl_c_images",
            ),
        ];
        absent.extend(lacking.iter().filter(|it| it.0 == Some(false)).flat_map(|it| it.1.split(' ')).map(String::from));
        absent.extend(MISSING_EXTENSIONS.split_whitespace().map(String::from));
        absent.extend(LONG_ATOMICS.iter().filter(|_| self.is_for_clvk()).map(|&name| name.into()));
        // Either way clang keeps the body of a C99 `inline` function, which may have no other definition.
        let level = if is_unoptimised { "-O1 -Xclang -disable-llvm-passes" } else { "-O2 -Xclang -flto=full" };
        let usual = format!("-target {} -cl-std=CL1.2 -DVULKAN=100 {level}", self.arch);
        let mut flags: Vec<String> = usual.split(' ').map(String::from).collect();
        flags.extend(self.line_info.then(|| "-g".into()));
        flags.extend(absent.iter().flat_map(|name| ["-Xclang".into(), format!("-cl-ext=-{name}")]));
        flags
    }
}

/// Those that no extension of OpenCL goes with.
const OPTIONAL_FEATURES: &str =
    "device_enqueue pipes generic_address_space program_scope_global_variables atomic_order_seq_cst read_write_images";

/// clang's target for SPIR claims every extension, and a program that tests for one must not find these.
const MISSING_EXTENSIONS: &str = "cl_amd_media_ops cl_amd_media_ops2 cl_intel_subgroups cl_intel_subgroups_short \
    cl_intel_device_side_avc_motion_estimation cl_khr_gl_msaa_sharing cl_khr_depth_images cl_khr_mipmap_image \
    cl_khr_mipmap_image_writes";
const LONG_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

/// clang leaves this macro to the runtime. As with clspv, it follows the language's version.
fn opencl_version(flags: &[OsString]) -> u32 {
    match flags.iter().rev().find_map(|flag| flag.to_str()?.strip_prefix("-cl-std=")).map(str::to_uppercase).as_deref()
    {
        Some("CL1.0") => 100,
        Some("CL1.1") => 110,
        None | Some("CL1.2") => 120,
        Some("CL2.0" | "CLC++" | "CLC++1.0") => 200,
        Some(_) => 300,
    }
}
