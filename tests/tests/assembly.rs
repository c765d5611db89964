//! The text of `-S` assembles to the module that it stands for.

use std::process::Command;

use spv_infer::Source;
use spv_infer_tests::case::options;
use spv_infer_tests::tools;

/// The words after the header, whose generator differs.
const HEADER_BYTES: usize = 20;

#[test]
fn special_floats_and_strings_survive_the_assembler() {
    let floats = [
        "half 0xH3555",
        "half 0xH0001",
        "half 0xH8000",
        "half 0xHFC00",
        "half 0xH7E01",
        "float 0x7FF0000000000000",
        "float 0xFFF8000020000000",
        "float 0x36A0000000000000",
        "float -0.0",
        "float 0x3FB99999A0000000",
        "double 0xFFF0000000000000",
        "double 0x7FF8000000000001",
        "double 0x0000000000000003",
        "double 1.0e300",
        "float %chosen",
    ];
    let stores = floats.map(|value| format!("store volatile {value}, ptr addrspace(1) %out")).join("\n");
    let ir = format!(
        r#"target triple = "spir64"
        @"new\0Aline \22quoted\22 back\5Cn \01 \C3\A9" = addrspace(2) constant [10 x i8] c"%d\09'\22\5C\0D\0A\7F\00"
        define spir_kernel void @test(ptr addrspace(1) %out, i32 %value) {{
          %chosen = call float @_Z20__spirv_SpecConstantif(i32 7, float 1.5)
          {stores}
          call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @"new\0Aline \22quoted\22 back\5Cn \01 \C3\A9", i32 %value)
          ret void
        }}
        declare float @_Z20__spirv_SpecConstantif(i32, float)
        declare i32 @printf(ptr addrspace(2), ...)"#
    );
    for target in ["opencl", "vulkan"] {
        let compiled = spv_infer::compile(&[Source::new("test.ll", &*ir)], &options(target, "").unwrap()).unwrap();
        let mut assembler = Command::new(tools::installed("validator/bin/spirv-as").unwrap());
        assembler.args(["--preserve-numeric-ids", "-", "-o", "-"]);
        let assembled = tools::run(&mut assembler, compiled.assembly().as_bytes(), tools::TIMEOUT).unwrap();
        assert!(assembled[HEADER_BYTES..] == compiled.bytes()[HEADER_BYTES..], "{}", compiled.assembly());
    }
}
