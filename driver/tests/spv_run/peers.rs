//! `spv-compile` under the names of its peers, as other toolchains call it.

use std::fs;

use super::{Folder, ROOT};

const SUM: &str = "kernel void k(global float *x) { x[0] = x[1] * x[2] + x[3]; }";
const CLOCK: &str = "ulong __attribute__((overloadable)) clock_read_device(void);
    kernel void k(global ulong *x) { *x = clock_read_device(); }";

impl Folder {
    fn with_links(self) -> Self {
        self.build(format!("{ROOT}/scripts/links"), &format!("{} links", env!("CARGO_BIN_EXE_spv-compile")));
        self
    }

    /// The status of a line that starts with a link's name, and all that it printed.
    fn peer(&self, line: &str) -> (i32, String) {
        let (name, flags) = line.split_once(' ').unwrap();
        let output = self.command(self.0.path().join("links").join(name), flags).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn peer_says(&self, line: &str, status: i32, wanted: &str) {
        let (actual, said) = self.peer(line);
        assert!(actual == status && said.contains(wanted), "{line}: {actual}: {said}");
    }
}

#[test]
fn clangs_hip_driver_builds_a_kernel_that_runs() {
    let folder = Folder::new().with_links();
    folder.write(
        "k.hip",
        r#"extern "C" __attribute__((device)) unsigned long _Z13get_global_idj(unsigned);
        extern "C" __attribute__((global)) void scale(float *x, float by) { x[_Z13get_global_idj(0)] *= by; }"#,
    );
    for level in ["-O0", "-O2"] {
        let usual = "--offload=spirv64 --cuda-device-only -nogpuinc -nogpulib --no-gpu-bundle-output";
        folder.build("clang-22", &format!("{usual} {level} -B links k.hip -o k.spv"));
        assert_eq!(folder.read("k.spv")[8..12], [0; 4], "the translator would have named itself as the generator");
        folder.prints("k.spv --global 4 f32:1,2,3,4 f32=2 --print 0", "2 4 6 8\n");
    }
}

#[test]
fn only_the_listed_extensions_are_allowed() {
    let folder = Folder::with(CLOCK).with_links();
    for peer in ["llvm-spirv-22 k.bc -spirv-tools-dis", "llc k.bc -o -"] {
        folder.peer_says(peer, 1, "add --spirv-ext=+SPV_KHR_shader_clock");
        folder.peer_says(&format!("{peer} -spirv-ext=+all,-SPV_KHR_shader_clock"), 1, "SPV_KHR_shader_clock");
        let listed = "--spirv-ext=-all,+SPV_INTEL_token_type,+SPV_KHR_shader_clock";
        folder.peer_says(&format!("{peer} {listed}"), 0, "OpReadClockKHR");
    }
}

#[test]
fn flags_are_obeyed_or_refused_by_name() {
    let folder = Folder::with(SUM).with_links();
    folder.write("flags", "k.bc '--spirv-tools-dis'");
    folder.peer_says("llvm-spirv @flags", 0, " mad ");
    folder.peer_says("llvm-spirv @flags --spirv-fp-contract=off", 0, "ContractionOff");
    folder.peer_says("llvm-spirv @flags -spirv-replace-fmuladd-with-ocl-mad=false", 0, "OpFMul");
    folder.peer_says("llc k.bc -o - -mtriple=spirv32v1.2-unknown-unknown -O0", 0, "Physical32");
    folder.peer_says("llc --version", 0, "LLVM version");
    for line in
        ["llvm-spirv k.bc -r", "llvm-spirv k.bc --spirv-text", "llc k.bc -mtriple=x86_64", "clspv k.cl --pod-ubo"]
    {
        folder.peer_says(line, 1, line.rsplit(' ').next().unwrap());
    }
}

#[test]
fn outputs_have_the_peers_default_names() {
    let folder = Folder::with(SUM).with_links();
    for (line, output) in
        [("llvm-spirv k.bc", "k.spv"), ("llvm-spirv k.bc -o=l.spv", "l.spv"), ("llc -filetype=obj k.bc", "k.o")]
    {
        folder.peer_says(line, 0, "");
        fs::rename(folder.0.path().join(output), folder.0.path().join("made.spv")).unwrap();
        folder.prints("made.spv f32:0,2,3,4 --print 0", "10 2 3 4\n");
    }
}

#[test]
fn dpcpps_host_access_keeps_its_own_numbers() {
    let folder = Folder::new().with_links();
    let variable = r#"@total = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6147, i32 2, !"abc"}}"#;
    folder.write("k.ll", format!("target triple = \"spir64\"\n{variable}"));
    let line = "llvm-spirv k.ll -spirv-tools-dis -spirv-ext=+SPV_INTEL_global_variable_decorations";
    folder.peer_says(line, 0, "OpCapability !6146");
    folder.peer_says(line, 0, &format!("!6147 !2 !{}", u32::from_le_bytes(*b"abc\0")));
}

#[test]
fn clspv_compiles_and_links() {
    let folder = Folder::new().with_links();
    let shared = "inline int sum(int x, int y) { return x + y; }";
    let kernel = "kernel void k(global int *x) { *x = sum(twice(*x), MORE + __OPENCL_VERSION__); }";
    folder.write("k.cl", format!("{shared} int twice(int); {kernel}"));
    folder.write("twice.cl", format!("{shared} int twice(int x) {{ return sum(x, x); }}"));
    let device = "-int8 -fp64=0 -spv-version=1.3 -global-offset -long-vector -max-pushconstant-size=256";
    for line in [
        "twice.cl --output-format=bc -o t.bc",
        "k.cl -D MORE=1 -cl-opt-disable --output-format=bc -o k.bc",
        "k.bc t.bc -x ir -o k.spv",
    ] {
        folder.peer_says(&format!("clspv {line} {device}"), 0, "");
    }
    folder.prints("k.spv i32:20 --print 0", "161\n");
}

#[test]
fn source_text_is_read_only_while_it_is_unchanged() {
    let folder = Folder::with(SUM);
    let assembly = || folder.command(env!("CARGO_BIN_EXE_spv-compile"), "k.bc -g -S").output().unwrap().stdout;
    assert!(String::from_utf8(assembly()).unwrap().contains(SUM));
    folder.write("k.cl", "edited since");
    let stale = String::from_utf8(assembly()).unwrap();
    assert!(stale.contains("OpLine") && !stale.contains("edited since"));
}
