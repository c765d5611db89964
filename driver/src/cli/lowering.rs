//! The options of the programs that emit SPIR-V.

use crate::Options;

#[derive(clap::Args)]
pub struct LoweringOptions {
    /// On Vulkan, use the device's own division, square root, sign operations and half conversions: faster, not exact
    #[arg(long)]
    device_floats: bool,

    /// Compile floats as GLSL's are: the device's own functions and division, fusing, and no care for NaNs or infinities
    #[arg(long)]
    fast_math: bool,

    /// The size of workgroup for each kernel whose source gives none, as in 64 or 8,8 [default: the launch's; 1 on WebGPU]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_workgroup_size)]
    workgroup_size: Option<[u32; 3]>,

    /// On WebGPU, the size of each `local` argument and of CUDA's dynamic shared memory
    #[arg(long, value_name = "BYTES", value_parser = parse_size)]
    local_bytes: Option<u32>,

    /// The most calls of one recursion that may be under way; one more is a panic [default: 64 to 1024, by frame size]
    #[arg(long, value_name = "CALLS")]
    recursion_depth: Option<u32>,

    /// On Vulkan, keep all of a recursion's frames in private memory, and none in a buffer
    #[arg(long)]
    private_frames: bool,

    /// The memory that each function has for allocas of run-time size; to need more is a panic [default: 8K]
    #[arg(long, value_name = "BYTES", value_parser = parse_size)]
    alloca_size: Option<u32>,

    /// The heap that all invocations share, as in 4096, 512K or 64M [default: 96K]
    #[arg(long, value_name = "BYTES", value_parser = parse_size)]
    heap_size: Option<u32>,

    /// Turn undefined functions, throws and instructions that a device lacks into panics, with a warning for each
    #[arg(long)]
    panic_on_unsupported: bool,

    /// Make each access outside a buffer a panic; kernels then take their buffers' sizes
    #[arg(long)]
    check_bounds: bool,

    /// 0 leaves out the passes that only improve the output, and 1 to 3 run them all
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = 0..=3)]
    level: i64,
}

impl LoweringOptions {
    pub fn added_to(self, mut options: Options) -> Options {
        options.device_floats = self.device_floats;
        options.fast_math = self.fast_math;
        options.workgroup_size = self.workgroup_size;
        options.local_bytes = self.local_bytes;
        options.recursion_depth = self.recursion_depth;
        options.private_frames = self.private_frames;
        options.alloca_size = self.alloca_size;
        options.heap_size = self.heap_size;
        options.panic_on_unsupported = self.panic_on_unsupported;
        options.check_bounds = self.check_bounds;
        options.unoptimised = self.level == 0;
        options
    }
}

fn parse_workgroup_size(text: &str) -> Result<[u32; 3], &'static str> {
    match text.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
        Ok(sizes @ ([_] | [_, _] | [_, _, _])) => Ok([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1))),
        _ => Err("give one to three numbers, with commas between them"),
    }
}

pub fn parse_size(text: &str) -> Result<u32, &'static str> {
    let (digits, unit) = match text.strip_suffix(['K', 'M', 'G']) {
        Some(digits) if text.ends_with('K') => (digits, 1 << 10),
        Some(digits) if text.ends_with('M') => (digits, 1 << 20),
        Some(digits) => (digits, 1 << 30),
        None => (text, 1),
    };
    let bytes = digits.parse::<u32>().ok().and_then(|count| count.checked_mul(unit));
    bytes.ok_or("give a number of bytes under 4G, which may end in K, M or G")
}
