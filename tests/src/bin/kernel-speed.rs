//! Times the kernels in `tests/kernels` beside glslang's code on lavapipe, and beside llc's on PoCL.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::Parser;
use spv_infer::Source;
use spv_infer_tests::case::options;
use spv_infer_tests::device::{Argument, Device, Launch, Outcome};
use spv_infer_tests::tools;

#[derive(Parser)]
struct Arguments {
    /// How often to alternate between the two modules. The best time of each counts.
    #[arg(long, default_value_t = 5)]
    rounds: u32,
    /// How often a round repeats each launch.
    #[arg(long, default_value_t = 60)]
    repeats: u32,
}

/// A kernel takes an output, inputs of one size, and a number.
struct Kernel {
    name: &'static str,
    global: &'static [usize],
    local: &'static [usize],
    output_words: u32,
    inputs: usize,
    input_words: u32,
    number: u32,
}

#[rustfmt::skip]
const KERNELS: [Kernel; 3] = [
    Kernel { name: "product", global: &[256, 256], local: &[16, 16], output_words: 1 << 16, inputs: 2, input_words: 1 << 16, number: 256 },
    Kernel { name: "reduction", global: &[1 << 18], local: &[256], output_words: 1 << 10, inputs: 1, input_words: 1 << 20, number: 1 << 20 },
    Kernel { name: "particles", global: &[1 << 16], local: &[64], output_words: 8 << 16, inputs: 1, input_words: 8 << 16, number: 1 << 16 },
];

impl Kernel {
    fn launch(&self, repeats: u32) -> Launch {
        let fraction = |index: u32| ((index.wrapping_mul(0x9e37_79b9) >> 24) as f32 / 256.0).to_bits();
        let mut arguments = vec![Argument::words((0..self.output_words).map(|_| 0))];
        arguments.resize(1 + self.inputs, Argument::words((0..self.input_words).map(fraction)));
        arguments.push(Argument::Value(self.number.to_le_bytes().into()));
        Launch { global: self.global.into(), local: self.local.into(), repeats, ..Launch::new(self.name, arguments) }
    }

    /// A shader is launched by groups, and takes the number as a push constant.
    fn dispatch(&self, repeats: u32) -> Launch {
        let global = self.global.iter().zip(self.local).map(|(all, group)| all / group).collect();
        let push_constants = self.number.to_le_bytes().into();
        Launch { entry: "main".into(), global, push_constants, ..self.launch(repeats) }
    }
}

/// Runs a compiler, given as a command line that lacks only the input and the output.
fn compile_with(command: &str, input: &Path, output: &Path) -> Result<Vec<u8>> {
    let words: Vec<&str> = command.split(' ').collect();
    tools::run(Command::new(words[0]).args(&words[1..]).arg(input).arg("-o").arg(output), &[], tools::TIMEOUT)?;
    Ok(std::fs::read(output)?)
}

fn check_agreement(ours: &Outcome, theirs: &Outcome) -> Result<()> {
    ensure!(ours.words(0).iter().any(|&word| word != 0), "the kernel wrote nothing");
    for (ours, theirs) in ours.words(0).into_iter().zip(theirs.words(0)) {
        let [ours, theirs] = [ours, theirs].map(f32::from_bits);
        ensure!((ours - theirs).abs() <= 1e-4 * theirs.abs().max(1.0), "the results differ: {ours} and {theirs}");
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { rounds, repeats } = Arguments::parse();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels");
    let scratch = tempfile::tempdir()?;
    let bitcode = scratch.path().join("kernel.bc");
    let module = scratch.path().join("peer.spv");
    println!("| Kernel | Driver | Peer | Peer's time | Ours | Ratio |\n|---|---|---|---|---|---|");
    for kernel in &KERNELS {
        let source = folder.join(kernel.name).with_extension("cl");
        let ir = compile_with("clang-22 -target spirv64 -cl-std=CL1.2 -O2 -c -emit-llvm", &source, &bitcode)?;
        let glslang =
            compile_with("glslangValidator -V --target-env vulkan1.1", &source.with_extension("comp"), &module)?;
        let llc = compile_with("llc-22 -filetype=obj -mtriple=spirv64v1.2", &bitcode, &module)?;
        for (device, target, driver, peer, theirs, their_launch) in [
            (Device::Vulkan, "vulkan", "lavapipe", "glslang", glslang, kernel.dispatch(repeats)),
            (Device::OpenCl, "opencl", "PoCL", "llc", llc, kernel.launch(repeats)),
        ] {
            let ours = spv_infer::compile(&[Source::new(kernel.name, ir.clone())], &options(target, "")?);
            let ours = ours.map_err(|error| anyhow!("{error}"))?;
            let theirs = bytemuck::pod_collect_to_vec(&theirs);
            let mut best = [Duration::MAX; 2];
            for _ in 0..rounds {
                let ours = device.execute(ours.words(), &[kernel.launch(repeats)])?.remove(0);
                let theirs = device.execute(&theirs, std::slice::from_ref(&their_launch))?.remove(0);
                check_agreement(&ours, &theirs)?;
                best = [best[0].min(ours.run_time), best[1].min(theirs.run_time)];
            }
            let [ours, theirs] = best.map(|time| time.as_secs_f64() * 1e3);
            println!("| {} | {driver} | {peer} | {theirs:.2} ms | {ours:.2} ms | {:.2} |", kernel.name, ours / theirs);
        }
    }
    Ok(())
}
