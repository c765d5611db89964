//! LLVM's own tools as the reference for generated programs.

use std::process::Command;

use super::{WORDS, comma_separated, input};
use crate::tools;

/// Checks that `module` parses and passes LLVM's verifier.
pub fn verify(module: &str) -> Result<(), String> {
    tool("llvm-as-22", &["--disable-output"], module).map(drop)
}

/// The text of `module` after LLVM's pipeline for `level`, which is 0 to 3.
pub fn optimise(module: &str, level: u8) -> Result<String, String> {
    opt(&["-S", &format!("-O{level}")], module)
}

/// The text of `module` with its calls to old intrinsics in today's form.
pub fn upgrade(module: &str) -> Result<String, String> {
    opt(&["-S"], module)
}

/// Runs the kernel `@test` of a generated program, optimised or not, and returns its `out` buffer.
///
/// The module takes the host's data layout. On a 64-bit little-endian host that differs from its own only for
/// integers wider than 64 bits, which the generator therefore keeps out of the types of objects.
pub fn run(module: &str) -> Result<Vec<u32>, String> {
    execute(&with_main(module))
}

/// Whether a module is valid IR for which LLVM cannot make the host's machine code.
pub fn cannot_compile(module: &str) -> bool {
    let program = without_target(module);
    verify(&program).is_ok() && tool("llc-22", &["-O0", "-filetype=null"], &program).is_err()
}

/// Like [`run`], but LLVM's optimiser sees the input too, and so computes most of the result itself.
pub fn fold(module: &str) -> Result<Vec<u32>, String> {
    execute(&optimise(&with_main(module), 2)?)
}

/// A generated program with nothing that ties it to SPIR.
pub fn without_target(module: &str) -> String {
    let portable: Vec<_> = module.lines().filter(|line| !line.starts_with("target ")).collect();
    portable.join("\n").replace("spir_kernel ", "").replace("spir_func ", "")
}

/// Runs a program's `main`, and returns what it prints.
pub fn interpret(program: &str) -> Result<Vec<u8>, String> {
    tool("lli-22", &["-O0"], program)
}

fn with_main(module: &str) -> String {
    let portable = without_target(module);
    let words = comma_separated(input().iter().map(|word| format!("i32 {word}")));
    let size = 4 * WORDS;
    format!(
        "{portable}
@host.in = internal addrspace(1) global [{WORDS} x i32] [{words}], align 128
@host.out = internal addrspace(1) global [{WORDS} x i32] zeroinitializer, align 128
declare i64 @write(i32, ptr addrspace(1), i64)
define i32 @main() {{
  call void @test(ptr addrspace(1) @host.out, ptr addrspace(1) @host.in)
  call i64 @write(i32 1, ptr addrspace(1) @host.out, i64 {size})
  ret i32 0
}}
"
    )
}

fn execute(program: &str) -> Result<Vec<u32>, String> {
    let bytes = interpret(program)?;
    let size = 4 * WORDS;
    if bytes.len() != size {
        return Err(format!("the program wrote {} bytes instead of {size}", bytes.len()));
    }
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

fn opt(arguments: &[&str], module: &str) -> Result<String, String> {
    String::from_utf8(tool("opt-22", arguments, module)?).map_err(|error| error.to_string())
}

fn tool(name: &str, arguments: &[&str], input: &str) -> Result<Vec<u8>, String> {
    tools::run(Command::new(name).args(arguments), input.as_bytes(), tools::TIMEOUT).map_err(|error| error.to_string())
}
