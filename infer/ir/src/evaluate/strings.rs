//! Reads constants as the bytes and the strings that memory would hold.

use super::Contents;
use crate::edit::addresses::base_and_offset;
use crate::*;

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
    Contents::of_constant(module, module.consts.ty(constant.as_const()?), constant).ok()?.into_bytes()
}
