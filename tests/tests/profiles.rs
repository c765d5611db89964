//! Output needs no more than its profile has. No option narrows a profile, so these tests drive the pipeline itself.

use spv_infer_codegen::{Api, Config, Profile, Sizes, Target, disassemble};
use spv_infer_core::{Destination, Diagnostic, ErrorKind, Input, LoadOptions, Purpose, Timings};
use spv_infer_tests::device::{Argument, Device, Launch};
use spv_infer_tests::validate::spirv_val;

const VULKAN: Target = Target { api: Api::Vulkan, version: None };

/// Compiles the body of `test(ptr %out, ptr %in)`, and gives the words.
fn compile(body: &str, profile: Profile) -> Result<Vec<u32>, Diagnostic> {
    let ir = format!(
        "target triple = \"spir64\"
         define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {{ {body} \n ret void }}"
    );
    let destination = |_: &str| Destination {
        can_link: false,
        addressing: profile.pointers.addressing,
        host_sets_variables: false,
        runtime: spv_infer_codegen::runtime(None),
    };
    let options = LoadOptions { entries: &[], purpose: Purpose::Compile(&destination) };
    let timings = &mut Timings::start();
    let module = spv_infer_core::load(&[Input { name: "test.ll", bytes: ir.as_bytes() }], options, timings)?;
    let config = Config {
        target: VULKAN,
        profile,
        reserves: Default::default(),
        panics_on_unsupported: false,
        line_info: false,
        verify: true,
    };
    spv_infer_codegen::compile(module, config, timings, &mut |_, _| {}).map(|output| output.words)
}

fn only_words() -> Profile {
    let mut profile = Profile::of(VULKAN);
    profile.integers.widths = Sizes::of(&[32]);
    profile
}

/// Each buffer is indexed at several widths and so is stored as words. The narrow and the wide values are then made
/// by the lowering of pointers.
const MIXED_WIDTHS: &str = "
    %in.16 = getelementptr i8, ptr addrspace(1) %in, i64 16
    %zero = load i32, ptr addrspace(1) %in.16
    %five = add i32 %zero, 5
    %one = add i32 %zero, 1
    %in.0 = getelementptr i32, ptr addrspace(1) %in, i32 %zero
    %first = load i32, ptr addrspace(1) %in.0
    %in.5 = getelementptr i8, ptr addrspace(1) %in, i32 %five
    %byte = load i8, ptr addrspace(1) %in.5
    %in.6 = getelementptr i8, ptr addrspace(1) %in, i64 6
    %short = load i16, ptr addrspace(1) %in.6
    %long = load i64, ptr addrspace(1) %in.0, align 4
    %in.8 = getelementptr i8, ptr addrspace(1) %in, i64 8
    %other = load i64, ptr addrspace(1) %in.8, align 4

    %byte.third = sdiv i8 %byte, 3
    %short.down = ashr i16 %short, 3
    %byte.long = sext i8 %byte to i64
    %product = mul i64 %long, %other
    %sum = add i64 %product, %byte.long
    %quotient = udiv i64 %long, 1000003
    %is.less = icmp slt i64 %long, %other
    %least = select i1 %is.less, i64 %long, i64 %other

    %out.0 = getelementptr i32, ptr addrspace(1) %out, i32 %zero
    store i32 %first, ptr addrspace(1) %out.0
    %out.1 = getelementptr i8, ptr addrspace(1) %out, i32 %one
    store i8 %byte.third, ptr addrspace(1) %out.1
    %out.2 = getelementptr i8, ptr addrspace(1) %out.0, i64 2
    store i16 %short.down, ptr addrspace(1) %out.2
    %out.8 = getelementptr i8, ptr addrspace(1) %out.0, i64 8
    store i64 %sum, ptr addrspace(1) %out.8, align 4
    %out.16 = getelementptr i8, ptr addrspace(1) %out.0, i64 16
    store i64 %quotient, ptr addrspace(1) %out.16, align 4
    %out.24 = getelementptr i8, ptr addrspace(1) %out.0, i64 24
    store i64 %least, ptr addrspace(1) %out.24, align 4";

#[test]
fn integers_that_the_device_lacks_go_after_pointers_are_lowered() {
    let capabilities = ["OpCapability Int8", "OpCapability Int16", "OpCapability Int64"];
    let usual = disassemble(&compile(MIXED_WIDTHS, Profile::of(VULKAN)).unwrap());
    assert!(capabilities.iter().all(|capability| usual.contains(capability)), "{usual}");

    let words = compile(MIXED_WIDTHS, only_words()).unwrap();
    spirv_val(&words, "vulkan", false).unwrap();
    let assembly = disassemble(&words);
    assert!(!capabilities.iter().any(|capability| assembly.contains(capability)), "{assembly}");

    let cases: [[u64; 2]; 3] =
        [[0x8123_f467_89ab_cdef, 0x7fed_cba9_ffff_ffff], [u64::MAX; 2], [0x7001_0500_0000_0001, 3]];
    let launch = |&[long, other]: &[u64; 2]| {
        let input = Argument::Buffer(bytemuck::cast_slice(&[long, other, 0]).to_vec());
        Launch::new("test", vec![Argument::words([0; 8]), input])
    };
    let outcomes = Device::Vulkan.execute(&words, &cases.each_ref().map(launch)).unwrap();
    for ([long, other], outcome) in cases.into_iter().zip(outcomes) {
        let (byte, short) = ((long >> 40) as i8, (long >> 48) as i16);
        let expected = [
            long & 0xff | u64::from((byte / 3) as u8) << 8 | u64::from((short >> 3) as u16) << 16,
            long.wrapping_mul(other).wrapping_add_signed(byte.into()),
            long / 1_000_003,
            (long as i64).min(other as i64) as u64,
        ];
        assert_eq!(outcome.words(0), bytemuck::cast_slice::<u64, u32>(&expected));
    }
}

#[test]
fn memory_of_a_width_that_the_device_lacks_is_refused() {
    let copy = "%byte = load i8, ptr addrspace(1) %in \n store i8 %byte, ptr addrspace(1) %out";
    let refusal = compile(copy, only_words()).unwrap_err();
    assert_eq!((refusal.kind(), refusal.function()), (ErrorKind::Unsupported, Some("test")), "{refusal}");
}
