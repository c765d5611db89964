//! Modules that carry arbitrary text wherever the compiler parses some.

use super::{comma_separated, module_header};

#[rustfmt::skip]
const TYPES: [&str; 16] = [
    "i32", "float", "ptr addrspace(1)", "i64", "<4 x float>", "<2 x i32>", "ptr", "i8", "double", "ptr addrspace(3)",
    "ptr addrspace(4)", "<3 x i16>", "half", "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)",
    "target(\"spirv.Sampler\")", "i1",
];

/// The first line of `bytes` chooses a signature, a letter for each type, the result's first. The second is the name
/// of a function that is called, the third a kernel argument's type name, and the fourth a format for `printf`.
pub fn module_with_names(bytes: &[u8]) -> String {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let signature = lines.next().unwrap_or_default();
    let [name, type_name, format] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let escaped = |text: &[u8]| text.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
    let ty = |letter: &u8| TYPES[usize::from(letter.wrapping_sub(b'a')) % TYPES.len()];
    let result = signature.first().filter(|&&letter| letter != b'v').map(ty);
    let params: Vec<&str> = signature.iter().skip(1).take(8).map(ty).collect();
    let args = comma_separated(params.iter().map(|ty| format!("{ty} poison")));
    let call = format!("call spir_func {} @\"{}\"({args})", result.unwrap_or("void"), escaped(name));
    let call = result.map_or(call.clone(), |ty| format!("%r = {call}\nstore {ty} %r, ptr addrspace(1) %out"));
    format!(
        "{}@format = internal addrspace(2) constant [{} x i8] c\"{}\\00\"
declare spir_func {} @\"{}\"({})
declare spir_func i32 @printf(ptr addrspace(2), ...)
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !kernel_arg_type !0 !kernel_arg_base_type !0 {{
{call}
call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 1, <2 x float> zeroinitializer)
ret void
}}
!0 = !{{!\"int*\", !\"{}\"}}
",
        module_header(),
        format.len() + 1,
        escaped(format),
        result.unwrap_or("void"),
        escaped(name),
        comma_separated(params),
        escaped(type_name),
    )
}
