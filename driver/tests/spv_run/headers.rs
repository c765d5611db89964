//! The headers for kernels in C and C++, and the header of words.

use super::{Folder, ROOT};

const KERNELS: &str = r#"
#include <spv.hpp>

struct Range { int low, high; };

SPV_KERNEL(reverse)(int *numbers, Range range) {
  spv::workgroup_size(4);
  SPV_SHARED(int, tile, 4);
  spv::Slice all(numbers);
  int own = all[spv::global_id()];
  tile[spv::local_id()] = own < range.low || own > range.high ? all.size() : own;
  spv::barrier();
  int lanes_before = spv::subgroup::exclusive_sum(1) - spv::subgroup::lane();
  all[spv::global_id()] = tile[3 - spv::local_id()] + lanes_before;
}
"#;

impl Folder {
    fn compile_with_headers(&self, line: &str) {
        self.build("clang++-22", &format!("-I{ROOT}/driver/include -Wall -Wextra -Werror -fno-exceptions -g {line}"));
    }
}

#[test]
fn a_kernel_in_cpp_runs_on_a_device_and_on_the_cpu() {
    let folder = Folder::new();
    folder.write("k.cpp", KERNELS);
    folder.compile_with_headers("-O2 -c -emit-llvm k.cpp");
    folder.prints("k.bc --global 8 i32:0..8 i32=1,6 --print 0 --target vulkan", "3 2 1 8 8 6 5 4\n");
    folder.fails("k.bc --global 8 i32:0..7 i32=1,6 --unchecked --target vulkan", 1, "panicked");

    let test = "#include <spv_cpu.hpp>\n#include \"k.cpp\"\nint main() {
        std::vector<int> numbers{0, 1, 2, 3, 4, 5, 6, 7};
        spv::cpu::launch({8}, {4}, SPV_KERNEL_NAME(reverse), numbers, Range{1, 6});
        return numbers != std::vector{3, 2, 1, 8, 8, 6, 5, 4}; }";
    folder.write("test.cpp", test);
    folder.compile_with_headers("-std=c++20 test.cpp -o test");
    folder.build(folder.0.path().join("test"), "");
}

#[test]
fn textures_are_arguments_in_cpp() {
    let folder = Folder::new();
    let source = "#include <spv.hpp>
        SPV_KERNEL(k)(float *out, const spv::Texture2d &given, const spv::Sampler &sampler) {
          const spv::Texture2d &picture = given.argument();
          out[0] = picture.sample_level(sampler.argument(), {0.5f, 0.5f}, 0).r;
          out[1] = picture.fetch({1, 0}).r + picture.size().x;
        }";
    folder.write("k.cpp", source);
    folder.compile_with_headers("-O2 -c -emit-llvm k.cpp");
    folder.prints(
        "k.bc f32:0,0 image2d:2x1:r:f32:2,4 sampler:normalized,clamp-to-edge,linear --print 0 --target vulkan",
        "3 6\n",
    );
}

#[test]
fn a_header_of_words_is_the_module() {
    let folder = Folder::new();
    folder.write("k.c", "#include <spv.h>\nSPV_KERNEL(k)(int *x) { x[spv_global_id(0)] = spv_buffer_size(x); }");
    folder.compile_with_headers("-x c -std=c99 -pedantic -O2 -c -emit-llvm k.c");
    folder.build(env!("CARGO_BIN_EXE_spv-compile"), "k.bc --emit header");
    let host = "#include <stdio.h>\n#include \"k.spv.h\"\nint main(void) { return !fwrite(k_spv, sizeof k_spv, 1, fopen(\"k.spv\", \"w\")); }";
    folder.write("host.c", host);
    folder.build("cc", "host.c -o host");
    folder.build(folder.0.path().join("host"), "");
    folder.prints("k.spv --global 3 i32:0*3 --print 0", "12 12 12\n");
}
