//! Reads OpenCL C's names for types, as in `kernel_arg_type` and `convert_uint4`.

use super::{BaseType, SourceType, is_lane_count, leading_number};

/// Reads names such as `uint4*`, `struct Node*` and `float __attribute__((ext_vector_type(4)))*`.
pub fn type_name(text: &str) -> SourceType<'_> {
    let pointers = text.matches('*').count() as u32;
    let (text, attribute) = text.split_once("__attribute__").unwrap_or((text, ""));
    let mut words = text.split([' ', '*', '(', ')']);
    let is_unsigned = words.clone().any(|word| word == "unsigned");
    // `unsigned` alone means `unsigned int`.
    let word = words.find(|word| !is_qualifier(word)).unwrap_or(if is_unsigned { "int" } else { "" });
    let scalar = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let spelled_lanes = attribute.split_once("vector_type(").map_or(&word[scalar.len()..], |(_, lanes)| lanes);
    let lanes = leading_number(spelled_lanes).map(|(lanes, _)| lanes);
    match scalar_named(scalar.strip_prefix("atomic_").unwrap_or(scalar), is_unsigned) {
        // `int32` is the user's name for something, and not a vector.
        Some(base) if lanes.is_none_or(is_lane_count) && !text.contains('[') => {
            SourceType { base, lanes: lanes.unwrap_or(1), pointers }
        }
        _ => SourceType { base: BaseType::Named(word), lanes: 1, pointers },
    }
}

/// Whether a word comes beside a type's name, and is not the name itself.
fn is_qualifier(word: &str) -> bool {
    let word = word.trim_start_matches('_');
    matches!(word, "" | "const" | "volatile" | "restrict" | "global" | "local" | "constant" | "private" | "generic")
        || matches!(word, "struct" | "union" | "signed" | "unsigned" | "Atomic")
}

fn scalar_named(name: &str, is_unsigned: bool) -> Option<BaseType<'static>> {
    let integer =
        |bits| if is_unsigned || name.starts_with('u') { BaseType::Unsigned(bits) } else { BaseType::Signed(bits) };
    Some(match name {
        "char" | "uchar" => integer(8),
        "short" | "ushort" => integer(16),
        "int" | "uint" => integer(32),
        "long" | "ulong" => integer(64),
        "half" => BaseType::Float(16),
        "float" => BaseType::Float(32),
        "double" => BaseType::Float(64),
        "void" => BaseType::Void,
        "bool" => BaseType::Bool,
        _ => return None,
    })
}

#[test]
fn spellings() {
    for (text, base, lanes, pointers) in [
        ("uint4*", BaseType::Unsigned(32), 4, 1),
        ("const unsigned char *", BaseType::Unsigned(8), 1, 1),
        ("float __attribute__((ext_vector_type(3)))*", BaseType::Float(32), 3, 1),
        ("_Atomic(int)*", BaseType::Signed(32), 1, 1),
        ("struct Node**", BaseType::Named("Node"), 1, 2),
        ("image2d_t", BaseType::Named("image2d_t"), 1, 0),
        ("int32", BaseType::Named("int32"), 1, 0),
    ] {
        assert_eq!(type_name(text), SourceType { base, lanes, pointers }, "{text}");
    }
}
