//! Modules that carry arbitrary text wherever the compiler parses some.

use arbitrary::Unstructured;
use rspirv::grammar::{Instruction, OperandKind, OperandQuantifier};

use super::bytes::Choose;
use super::{comma_separated, module_header};

#[rustfmt::skip]
const TYPES: [&str; 16] = [
    "i32", "float", "ptr addrspace(1)", "i64", "<4 x float>", "<2 x i32>", "ptr", "i8", "double", "ptr addrspace(3)",
    "ptr addrspace(4)", "<3 x i16>", "half", "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)",
    "target(\"spirv.Sampler\")", "i1",
];

/// The first line of `bytes` chooses a signature, a letter for each type, the result's first. The second is the name
/// of a function that is called, the third a kernel argument's type name, and the fourth a format for `printf`.
/// The letters wrap around, and on later laps an integer argument is a small constant.
pub fn module_with_names(bytes: &[u8]) -> String {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let signature = lines.next().unwrap_or_default();
    let [name, type_name, format] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let escaped = |text: &[u8]| text.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
    let ty = |letter: &u8| TYPES[usize::from(letter.wrapping_sub(b'a')) % TYPES.len()];
    let result = signature.first().filter(|&&letter| letter != b'v').map(ty);
    let letters = signature.iter().skip(1).take(8);
    let params: Vec<&str> = letters.clone().map(ty).collect();
    let args = comma_separated(letters.map(|letter| match usize::from(letter.wrapping_sub(b'a')) / TYPES.len() {
        lap @ 1.. if ty(letter).starts_with('i') && ty(letter) != "i1" => format!("{} {}", ty(letter), lap % 5),
        _ => format!("{} poison", ty(letter)),
    }));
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

/// Input for `module_with_names` that calls an instruction with about as many operands as it takes. Scopes and
/// literals are constants, and the other operands often have the result's type, so that most calls are nearly right.
pub fn instruction_call(instruction: &Instruction, bytes: &[u8]) -> Vec<u8> {
    const CONSTANTS: [u8; 3] = [b'a' + 16, b'a' + 32, b'a' + 48];
    let mut choices = Unstructured::new(bytes);
    let any = |choices: &mut Unstructured| b'a' + choices.below(TYPES.len()) as u8;
    let has_result = instruction.operands.iter().any(|operand| operand.kind == OperandKind::IdResultType);
    let mut input = vec![if has_result { any(&mut choices) } else { b'v' }];
    for operand in instruction.operands {
        let is_left_out = operand.quantifier != OperandQuantifier::One && choices.below(2) == 0;
        input.push(match operand.kind {
            OperandKind::IdResultType | OperandKind::IdResult => continue,
            _ if is_left_out => break,
            OperandKind::IdRef if has_result && choices.below(3) == 0 => input[0],
            OperandKind::IdRef => any(&mut choices),
            _ if choices.below(8) == 0 => any(&mut choices),
            _ => choices.one_of(&CONSTANTS),
        });
    }
    input.extend(format!("\n__spirv_{}\nint*", instruction.opname).bytes());
    input
}
