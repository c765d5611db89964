//! Lists the numbers in a struct for the reflection. A nested one is named by its path, as in `lights[1].colour`.

use spv_infer_abi::{Member, Number};
use spv_infer_ir::{Module, SourceType, SourceTypeId, Type, TypeId, Types};

/// An array of structs is listed up to this many elements.
pub const MOST_ELEMENTS: u64 = 64;
/// Debug info that is not well formed may have a struct inside itself.
const MOST_DEPTH: usize = 8;
pub const MOST_MEMBERS: usize = 4096;

/// By a type of the IR, whose own members have no names.
pub fn of_type(types: &Types, ty: TypeId, offset: u64, name: Option<String>) -> Vec<Member> {
    let mut lane = ty;
    let mut count = 1u64;
    while let Type::Array(inner, _) | Type::Vector(inner, _) = types[lane]
        && types.size(inner) == types.store_size(inner)
    {
        count = count.saturating_mul(types.member_count(lane));
        lane = inner;
    }
    if let Type::Int(_) | Type::Float(_) = types[lane] {
        let number = Number::new(types.is_float(lane), 8 * types.size(lane) as u32);
        return vec![Member::new(name, offset, number, count)];
    }
    let is_array = matches!(types[ty], Type::Array(..));
    let part = |index| {
        let member = types.member(ty, index);
        let path =
            name.as_ref().map(|name| if is_array { format!("{name}[{index}]") } else { format!("{name}.{index}") });
        of_type(types, member.ty, offset + member.offset, path)
    };
    (0..types.member_count(ty).min(if is_array { MOST_ELEMENTS } else { u64::MAX }))
        .flat_map(part)
        .take(MOST_MEMBERS)
        .collect()
}

/// By debug info. Any other type than a struct has none.
pub fn of_source_type(module: &Module, ty: SourceTypeId) -> Vec<Member> {
    let mut members = Vec::new();
    if module.source_types[ty].as_struct().is_some() {
        add(module, ty, 0, &mut Vec::new(), &mut members);
    }
    members
}

fn add(module: &Module, ty: SourceTypeId, offset: u64, path: &mut Vec<String>, members: &mut Vec<Member>) {
    if path.len() > MOST_DEPTH || members.len() >= MOST_MEMBERS {
        return;
    }
    let parts: Vec<(String, u64, SourceTypeId)> = match &module.source_types[ty] {
        &SourceType::Plain(ty) => {
            let name = path.concat().trim_start_matches('.').to_owned();
            return members.extend(of_type(&module.types, ty, offset, Some(name)));
        }
        SourceType::Pointer(_) => return,
        &SourceType::Array { element, stride, count } => {
            (0..count.min(MOST_ELEMENTS)).map(|index| (format!("[{index}]"), index * stride, element)).collect()
        }
        SourceType::Struct(fields) => {
            // Rust's wrappers of one value, such as a vector's, add nothing to a name.
            let is_wrapper = |name: &str| fields.members.len() == 1 && name == "__0";
            let step = |name| match module.names.text(name) {
                Some(name) if !is_wrapper(&name) => format!(".{name}"),
                _ => String::new(),
            };
            fields.members.iter().filter_map(|it| Some((step(it.name), it.offset, it.ty?))).collect()
        }
    };
    for (step, inside, part) in parts {
        path.push(step);
        add(module, part, offset + inside, path, members);
        path.pop();
    }
}
