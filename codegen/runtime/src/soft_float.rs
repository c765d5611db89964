//! Calls the functions in the folder `soft_float`. Each works on one lane, and takes and gives it as a *word*: an `i32`
//! or an `i64` with the float's bits at its low end. `link` must follow.

use spirv::FPRoundingMode as Mode;
use spv_infer_ir::*;

use crate::linker::{Library, call_declared};

/// Gives the functions that it defined.
pub fn link(module: &mut Module) -> Result<Vec<FuncId>> {
    let library = Library::soft_float();
    library.link(module, &[], |symbol| library.find(symbol))
}

/// A half goes by way of a pair, so that the device needs no 16-bit integers.
pub fn to_word(b: &mut Builder, value: Value) -> Value {
    match b.ty(value) {
        TypeId::F16 => {
            let pair = b.types.vector(TypeId::F16, 2);
            let twice = b.splat(value, pair);
            b.bitcast(twice, TypeId::I32)
        }
        TypeId::I64 | TypeId::F64 => b.bitcast(value, TypeId::I64),
        TypeId::F32 => b.bitcast(value, TypeId::I32),
        _ => b.resize(value, TypeId::I32, false),
    }
}

/// `ty` is a float, or the integer that holds one.
pub fn from_word(b: &mut Builder, word: Value, ty: TypeId) -> Value {
    if ty == TypeId::F16 {
        let low = b.resize(word, TypeId::I32, false);
        let pair = b.types.vector(TypeId::F16, 2);
        let halves = b.bitcast(low, pair);
        return b.extract(halves, 0);
    }
    let integer = b.int_lanes(ty, b.types.lane_bits(ty));
    let bits = b.resize(word, integer, false);
    b.bitcast(bits, ty)
}

fn call(b: &mut Builder, name: &str, operands: &[Value], numbers: &[u32]) -> Value {
    let mut args: Args = operands.iter().map(|&operand| to_word(b, operand)).collect();
    args.extend(numbers.iter().map(|&number| b.u32(number)));
    let word = b.ty(args[0]);
    call_declared(b, &format!("soft.{name}.f{}", b.types.bits(word)), &args, word)
}

/// `divide`, `root` or `fma`, of `float` or of `double`.
pub fn compute(b: &mut Builder, name: &str, operands: &[Value], mode: Mode) -> Value {
    call(b, name, operands, &[mode as u32])
}

/// From a `float` or a `double`.
pub fn narrow(b: &mut Builder, value: Value, to: FloatFormat, mode: Mode) -> Value {
    call(b, "narrow", &[value], &[to.exponent_bits(), to.fraction as u32, mode as u32])
}

/// From an integer of at most 64 bits.
pub fn from_integer(b: &mut Builder, value: Value, is_signed: bool, to: FloatFormat, mode: Mode) -> Value {
    let is_long = b.types.bits(b.ty(value)) > 32 || to.bits > 32;
    let word = b.resize(value, if is_long { TypeId::I64 } else { TypeId::I32 }, is_signed);
    call(b, "from.integer", &[word], &[is_signed.into(), to.exponent_bits(), to.fraction as u32, mode as u32])
}

/// From a half, or the low bits of an integer, to a `float`.
pub fn widen_half(b: &mut Builder, half: Value) -> Value {
    let word = call(b, "widen", &[half], &[]);
    b.bitcast(word, TypeId::F32)
}

/// From a `float` to the word of a `double`.
pub fn widen_float(b: &mut Builder, float: Value) -> Value {
    let word = to_word(b, float);
    let long = b.resize(word, TypeId::I64, false);
    call(b, "widen", &[long], &[])
}
