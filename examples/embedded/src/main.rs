//! The program holds the SPIR-V and its reflection, and needs neither the compiler nor LLVM to run.

static MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/saxpy.spv"));
static REFLECTION: &str = include_str!(concat!(env!("OUT_DIR"), "/saxpy.json"));

fn main() {
    println!("{} bytes of SPIR-V, to be bound like this:\n{REFLECTION}", MODULE.len());
}

#[test]
fn the_build_script_compiled_the_kernel() {
    assert!(MODULE.starts_with(&0x0723_0203_u32.to_le_bytes()));
    assert!(REFLECTION.contains(r#""api": "vulkan""#) && REFLECTION.contains(r#""name": "saxpy""#));
}
