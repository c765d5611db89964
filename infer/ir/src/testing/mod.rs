//! What the unit tests of every crate share: seeded inputs, and a way to build a function and run it without a device.

pub mod oracle;

use crate::evaluate::numbers::sign_extended;
use crate::evaluate::{Contents, Datum, Environment, Machine};
use crate::*;

/// What an operation gives where its result is undefined, so that code which relies on one is caught.
pub const GARBAGE: u128 = 0x5a5a_a5a5_1234_fedc_9696_6969_c3c3_3c3c;

/// A SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.word() % bound
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// An integer of this width, whose runs of ones and zeros make carries, ties and extremes common.
    pub fn bits(&mut self, width: u32) -> u128 {
        let noise = u128::from(self.word()) << 64 | u128::from(self.word());
        let low = mask(self.below(u64::from(width) + 1) as u32);
        let lower = mask(self.below(4) as u32);
        mask(width)
            & self.one_of(&[noise, noise & low, noise | low, noise & !low, noise | !low, low, !low, low ^ lower])
    }
}

/// The lowest `width` bits.
pub fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

pub fn signed(bits: u128, width: u32) -> i128 {
    sign_extended(bits, width.into())
}

pub fn empty_module(pointer_bits: u32) -> Module {
    Module::new("spirv", DataLayout::parse(&format!("p0:{pointer_bits}:{pointer_bits}-i64:64")))
}

pub fn new_function(module: &mut Module, params: &[TypeId], result: TypeId) -> FuncId {
    module.functions.push(Function::new("tested", params, result))
}

/// A function that returns what `build` makes of its parameters.
pub fn define(module: &mut Module, params: &[TypeId], build: impl FnOnce(&mut Builder, &[Value]) -> Value) -> FuncId {
    let function = new_function(module, params, TypeId::VOID);
    let mut b = Builder::new(module, function);
    let params = b.params();
    let result = build(&mut b, &params);
    b.functions[function].result = b.ty(result);
    b.ret(Some(result));
    function
}

/// Runs a function. Each value is at most 128 bits wide, and is given as its bits, with the first member or lane lowest.
pub fn call_in(environment: &dyn Environment, module: &Module, function: FuncId, args: &[u128]) -> u128 {
    let mut types = module.types.clone();
    let whole = types.int(128);
    let convert = |datum: &Datum, from, to| {
        let mut memory = Contents::zeros(&types, 16);
        memory.write(&types, 0, from, datum).and_then(|()| memory.read(&types, 0, to)).unwrap()
    };
    let Function { params, result, .. } = &module.functions[function];
    let args = params.iter().zip(args).map(|(param, &bits)| (param.ty, convert(&Datum::Bits(bits), whole, param.ty)));
    let datum = Machine::new(module, environment, &mut { u64::MAX }).call(function, args.collect()).unwrap();
    convert(&datum, *result, whole).bits().unwrap()
}
