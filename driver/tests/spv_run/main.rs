//! `spv-run`, as a user runs it, on both test drivers.

mod headers;
mod peers;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use spv_infer_tests::{device, tools};
use tempfile::TempDir;

const RUN: &str = env!("CARGO_BIN_EXE_spv-run");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TARGETS: [&str; 2] = ["vulkan", "opencl"];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::copy(format!("{ROOT}/examples/saxpy.ll"), folder.0.path().join("saxpy.ll")).unwrap();
        folder
    }

    /// With `k.bc`, which is this OpenCL C.
    fn with(source: &str) -> Self {
        let folder = Self::new();
        folder.write("k.cl", source);
        folder.build("clang-22", "-target spir64 -cl-std=CL2.0 -g -O2 -fno-discard-value-names -c -emit-llvm k.cl");
        folder
    }

    fn command(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn build(&self, program: impl AsRef<Path>, line: &str) {
        tools::run(&mut self.command(program, line), &[], tools::TIMEOUT).unwrap();
    }

    fn run(&self, line: &str) -> Output {
        let mut command = self.command(RUN, line);
        if line.contains("--target vulkan") {
            return device::run_validated(command).unwrap();
        }
        device::use_test_drivers(&mut command, self.0.path()).unwrap();
        command.output().unwrap()
    }

    #[track_caller]
    fn prints(&self, line: &str, expected: &str) {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{line}");
    }

    #[track_caller]
    fn prints_on_both(&self, line: &str, expected: &str) {
        for target in TARGETS {
            self.prints(&format!("{line} --target {target}"), expected);
        }
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, wanted: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(wanted), "{line}: {message}");
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

fn numpy(header: &str, data: &[f32]) -> Vec<u8> {
    let data = data.iter().flat_map(|number| number.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(format!("{header:<117}\n").bytes()).chain(data).collect()
}

#[test]
fn ir_and_spirv_run() {
    let folder = Folder::new();
    let arguments = "--global 4 f32=2 f32:1..5 f32:10*4";
    let result = "x: 1 2 3 4\ny: 12 14 16 18\n";
    folder.prints(&format!("saxpy.ll {arguments}"), result);
    folder.prints_on_both(&format!("saxpy.ll {arguments}"), result);
    for target in TARGETS {
        folder.build(env!("CARGO_BIN_EXE_spv-compile"), &format!("saxpy.ll --target {target}"));
        folder.prints(&format!("saxpy.spv {arguments} --print 2"), "12 14 16 18\n");
    }
}

#[test]
fn a_module_is_not_compiled_again_and_knows_its_source_names() {
    let folder = Folder::new();
    folder.write("k.cu", "__attribute__((global)) void twice(int *x) { *x *= 2; }");
    folder.build("clang-22", "--cuda-device-only -nocudainc -nocudalib -O2 -c -emit-llvm k.cu -o k.bc");
    folder.build(env!("CARGO_BIN_EXE_spv-compile"), "k.bc --target vulkan");
    folder.prints("k.spv --kernel twice i32:21 --print 0", "42\n");
    folder.fails("k.spv --kernel thrice i32:21", 1, "it has twice(int*)");
    folder.fails("k.spv i32:21 --heap-size 4096", 1, "the flags for compiling would do nothing");
}

#[test]
fn modules_that_a_release_compiled_still_run() {
    let folder = Folder::new();
    for name in ["opencl.spv", "opencl-abi.spv", "vulkan.spv", "vulkan-abi.spv"] {
        folder.write(name, fs::read(format!("{ROOT}/driver/tests/inputs/stored/{name}")).unwrap());
        folder.prints(&format!("{name} -k sum -g 4 -l 4 i32:0 local:16 i32=20 --print 0"), "got 20\n37\n");
        let image = "image2d:2x1:rgba:unorm8:0*4,255*4";
        folder.prints(&format!("{name} -k sample f32:0 {image} sampler:clamp-to-edge --print 0"), "1\n");
    }
    for name in ["opencl-abi.spv", "vulkan-abi.spv"] {
        let sum = "-k sum -g 4 -l 4 i32:0 local:16 i32=20 --set more=i32=8 --print 0";
        folder.prints(&format!("{name} {sum}"), "got 20\n42\n");
        folder.prints(&format!("{name} -k compare i32:0 null --print 0"), "-1\n");
        folder.fails(&format!("{name} -k fail i32=1"), 1, "panicked in `fail`");
    }
    folder.prints("vulkan-abi.spv -k compare i32:0*3 arg0+8 --print 0", "2 0 0\n");
}

#[test]
fn arguments_must_suit_the_kernel() {
    let folder = Folder::with(
        "kernel void k(global float *out, read_only image2d_t in) { *out = read_imagef(in, (int2)(0, 0)).x + *out; }",
    );
    let image = "image2d:1x1:r:f32:2";
    folder.prints_on_both(&format!("k.bc f32:1 {image} --print 0"), "3\n");
    folder.prints_on_both(&format!("k.bc u32:0 {image} --print 0"), &format!("{}\n", 2f32.to_bits()));
    for target in TARGETS {
        for (arguments, wanted) in [
            (format!("f64:1 {image}"), "takes its elements as f32, and they are f64"),
            (format!("i32:1 {image}"), "takes its elements as f32, and they are i32"),
            ("f32:1 image3d:1x1x1:r:f32:2".to_owned(), "a 2d image, and is given a 3d one"),
            ("f32:1 image2d:1x1:r:i32:2".to_owned(), "takes its texels as"),
        ] {
            folder.fails(&format!("k.bc {arguments} --target {target}"), 1, wanted);
        }
    }
}

#[test]
fn a_kernel_reaches_the_bytes_before_a_pointer_or_is_refused() {
    let folder = Folder::with(
        "kernel void back(global int *all, global int *inside, int n) { *all = inside[1 - n]; }
         kernel void on(global int *all, global int *inside, int n) { *all = inside[n]; }",
    );
    let arguments = "i32:0..72 arg0+256 i32=3 --save 0=all.bin";
    let first = || i32::from_le_bytes(*folder.read("all.bin").first_chunk().unwrap());
    folder.prints(&format!("k.bc -k back {arguments} --target vulkan"), "");
    assert_eq!(first(), 62);
    folder.build(env!("CARGO_BIN_EXE_spv-compile"), "k.bc --target vulkan");
    folder.fails(&format!("k.spv -k back {arguments}"), 1, "--abi buffer-views");
    folder.prints(&format!("k.spv -k on {arguments}"), "");
    assert_eq!(first(), 67);
}

#[test]
fn a_struct_may_hold_a_buffer_that_is_only_compared() {
    let folder = Folder::with(
        "struct S { global int *none, *same; };
         kernel void k(global int *out, struct S s) { out[0] = !s.none; out[1] = s.same == out; }",
    );
    folder.prints_on_both("k.bc i32:0,0 {null;arg0} --print 0", "1 1\n");
}

#[test]
fn sizes_make_the_launch() {
    let folder = Folder::with(
        "kernel void k(global uint *n) { atomic_inc(n); atomic_max(n + 1, get_global_id(1)); n[2] = get_num_groups(0); }",
    );
    folder.prints_on_both("k.bc u32:zeros=3", "n: 1 0 1\n");
    folder.prints_on_both("k.bc u32:zeros=3 --groups 3 --local 4,2 --offset 0,5", "n: 24 6 3\n");
    folder.prints("k.bc u32:zeros=3 --global 70001 --local 1 --target vulkan", "n: 70001 0 70001\n");
    folder.fails("k.bc u32:zeros=3 --groups 3", 1, "give it with --local");
}

#[test]
fn files_go_in_and_come_out() {
    let folder = Folder::new();
    folder.write("x.bin", [1f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat());
    folder.write("y.npy", numpy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }", &[1.0; 4]));
    folder.prints("saxpy.ll -g 4 f32=3 f32:@x.bin @y.npy --save y=z.npy --save 1=w.bin", "");
    assert_eq!(folder.read("w.bin"), folder.read("x.bin"));
    assert!(String::from_utf8_lossy(&folder.read("z.npy")).contains("'shape': (2, 2"));
    folder.prints("saxpy.ll f32=0 f32:0 @z.npy --print y", "4 7 10 13\n");

    // A shape that fills the shortest header is written with a longer one.
    let shape = "1,".repeat(31);
    folder.write("deep.npy", numpy(&format!("{{'descr':'<f4','fortran_order':False,'shape':({shape})}}"), &[5.0]));
    folder.prints("saxpy.ll f32=1 f32:1 @deep.npy --save y=deeper.npy", "");
    folder.prints("saxpy.ll f32=0 f32:0 @deeper.npy --print y", "6\n");

    folder.fails("saxpy.ll f32=0 f32:0 @y.npy --save y=./y.npy", 1, "both an input and the output");
    folder.fails("saxpy.ll f32=0 f32:0 i32:@y.npy", 1, "it holds f32, not i32");
    folder.fails("saxpy.ll f32=0 f32:0 @x.bin", 1, "raw bytes need a type");
    for (header, problem) in [
        ("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2), }", "Fortran"),
        ("{'descr': '>f4', 'fortran_order': False, 'shape': (4,), }", "big-endian"),
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (5,), }", "do not agree with its shape"),
    ] {
        folder.write("bad.npy", numpy(header, &[0.0; 4]));
        folder.fails("saxpy.ll f32=0 f32:0 @bad.npy", 1, problem);
    }
}

#[test]
fn every_kind_of_argument_is_passed() {
    let folder = Folder::with(
        "struct S { char c; global int *p; short s; };
         kernel void k(global int *out, global int *again, global int *none, local int *room, int3 v, struct S s) {
           room[1] = v.z; barrier(CLK_LOCAL_MEM_FENCE);
           out[0] = room[1]; *again = !none; *s.p += s.c + s.s;
         }",
    );
    let line = "k.bc i32:zeros=3 arg0+8 null local:16 i32=1,2,3 {i8=-1;i32:5;i16=300}";
    folder.prints(&format!("{line} --target vulkan"), "out: 3 0 1\ns.1: 304\n");
    let aligned = "k.bc i32:zeros=3 arg0 null local:16 i32=1,2,3 {i8=-1;i32:5;i16=300}";
    folder.prints(&format!("{aligned} --target opencl --print 0 --print 5.1"), "1 0 0\n304\n");
}

#[test]
fn images_are_passed() {
    let folder = Folder::with(
        "kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
           int x = get_global_id(0);
           write_imagef(out, (int2)(x, 0), read_imagef(in, s, (float2)(x + 1.5f, 0.5f)));
         }",
    );
    let line = "k.bc -g 2 image2d:2x1:rgba:unorm8:0*4,255*4 sampler:clamp-to-edge image2d:2x1:rgba:f32:zeros=8";
    folder.prints_on_both(&format!("{line} --print out"), "1 1 1 1 1 1 1 1\n");
}

#[test]
fn variables_printing_and_panics_reach_the_user() {
    let folder = Folder::with(
        "global int more, total;
         kernel void add(int n) { total = n + more; printf(\"got %d\\n\", n); }
         kernel void fail(int n) { if (n) __builtin_trap(); }",
    );
    folder.prints_on_both("k.bc -k add i32=4 --set more=i32=3 --get total=i32", "got 4\ntotal: 7\n");
    for target in TARGETS {
        folder.fails(&format!("k.bc -k fail i32=1 --target {target}"), 1, "panicked in `fail`");
    }
    folder.fails("k.bc -k add i32=4 --set more=f32=3", 1, "holds i32 or u32, and is given f32");
    folder.fails("k.bc -k add i32=4 --set more=i32:3", 1, "is given a buffer's address");
    folder.fails("k.bc i32=1", 1, "choose one with --kernel: add, fail");
}

#[test]
fn a_struct_of_floats_is_checked_and_lost_text_is_an_error() {
    let folder = Folder::with(
        "typedef struct { float x, y; } Point;
         kernel void swap(global Point *p) { p->x = p->y + 1; }
         kernel void count(void) { printf(\"%d\\n\", 7); }",
    );
    for target in TARGETS {
        folder.fails(&format!("k.bc -k swap f64:1 --target {target}"), 1, "takes its elements as f32");
    }
    folder.fails("k.bc -k count -g 200000 --target vulkan", 1, "the rest is lost");
}

#[test]
fn mistakes_say_what_to_do() {
    let folder = Folder::new();
    for target in TARGETS {
        for (arguments, wanted) in [
            ("f32=2", "takes 3 arguments, and is given 1"),
            ("i32=2 f32:1 f32:1", "argument 0 (`a`) of `saxpy`: it takes f32, and is given i32"),
            ("f32:2 f32:1 f32:1", "as in f32=2"),
            ("f32=2 f32=1 f32:1", "as in f32:1,2,3"),
            ("f32=2,3 f32:1 f32:1", "takes a value of 4 bytes"),
            ("f32=2 f32:1 f32:1 --print z", "there are x, y"),
        ] {
            folder.fails(&format!("saxpy.ll {arguments} --target {target}"), 1, wanted);
        }
    }
    folder.fails("saxpy.ll 2", 2, "starts with its type");
    folder.fails("saxpy.ll --device nonesuch", 1, "llvmpipe");

    let mut without = folder.command(RUN, "saxpy.ll");
    without.env("VK_DRIVER_FILES", "none.json").env("OCL_ICD_VENDORS", "none");
    let message = String::from_utf8(without.output().unwrap().stderr).unwrap();
    assert!(message.contains("no Vulkan driver") && message.contains("apt-get install"), "{message}");
}

#[test]
fn devices_are_listed_and_chosen() {
    let folder = Folder::new();
    let list = String::from_utf8(folder.run("--list").stdout).unwrap();
    assert!(list.starts_with("0  vulkan") && list.contains("\n1  opencl"), "{list}");
    for (choice, line) in ["LLVMpipe", "1"].into_iter().zip(list.lines()) {
        let output = folder.run(&format!("saxpy.ll f32=2 f32:1 f32:1 --print y --time --device {choice}"));
        let (_, name) = line.split_once(" CPU ").unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("least, on {}", name.trim())), "{output:?}");
        assert_eq!(output.stdout, b"3\n");
    }
}

#[test]
fn the_zig_example_runs() {
    let folder = Folder::new();
    fs::copy(format!("{ROOT}/examples/grey.zig"), folder.0.path().join("grey.zig")).unwrap();
    let build = "build-obj -O ReleaseFast -fno-emit-bin -femit-llvm-bc=grey.bc --global-cache-dir cache grey.zig";
    folder.build(tools::installed("zig/bin/zig").unwrap(), build);
    // White has a light of 62, and pure red one of 19. The last pixel is past the count.
    let line = "grey.bc --kernel grey --global 4 u16:0xffff,0xf800,0,0xf800 u32=3 --print 0";
    folder.prints_on_both(line, &format!("{} {} 0 {}\n", 31 << 11 | 62 << 5 | 31, 9 << 11 | 19 << 5 | 9, 0xf800));
}

#[test]
fn a_stray_access_is_a_panic_with_its_line() {
    let folder = Folder::with("kernel void k(global int *x, int at) {\n  x[at] = 1;\n}");
    for target in TARGETS {
        folder.fails(&format!("k.bc i32:0,0 i32=2 --target {target}"), 1, "k.cl:2");
    }
    folder.fails("k.bc null i32=2 --unchecked --target opencl", 1, "the driver crashed");
}
