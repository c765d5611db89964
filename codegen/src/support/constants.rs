//! Reads constants as the bytes and the strings that memory would hold.

use spv_infer_core::ir::*;

use super::addresses::base_and_offset;

/// What one instruction can hold.
const MAX_STRING: u64 = 260_000;

pub fn constant_string(b: &Builder, pointer: Value) -> Option<String> {
    let (base, offset) = base_and_offset(b, &b.body, pointer);
    string_at(b, b.as_global(base)?, offset)
}

pub fn string_at(module: &Module, global: GlobalId, offset: i64) -> Option<String> {
    let global = &module.globals[global];
    if !global.is_constant || module.types.size(global.ty) > MAX_STRING {
        return None;
    }
    let bytes = bytes_of(module, global.initializer?)?;
    let text = bytes.get(usize::try_from(offset).ok()?..)?.split(|&byte| byte == 0).next()?;
    Some(String::from_utf8_lossy(text).into_owned())
}

/// A constant as memory holds it, unless it holds an address.
pub fn bytes_of(module: &Module, constant: Value) -> Option<Vec<u8>> {
    let mut bytes = vec![0; module.types.size(module.consts.ty(constant.as_const()?)) as usize];
    write(module, constant, &mut bytes).map(|()| bytes)
}

fn write(module: &Module, constant: Value, bytes: &mut [u8]) -> Option<()> {
    let ty = module.consts.ty(constant.as_const()?);
    let words = match module.as_const(constant)? {
        Const::Zero | Const::Undef => &[],
        Const::Bits(bits) => std::slice::from_ref(bits),
        Const::Wide(words) => &words[..],
        Const::Composite(parts) => {
            let mut parts = parts.iter().zip(module.types.members(ty));
            return parts.try_for_each(|(&part, member)| write(module, part, bytes.get_mut(member.offset as usize..)?));
        }
        _ => return None,
    };
    let source = words.iter().flat_map(|word| word.to_le_bytes()).take(module.types.store_size(ty) as usize);
    for (byte, value) in bytes.iter_mut().zip(source) {
        *byte = value;
    }
    Some(())
}
