//! What the unit tests of passes share: a device, and its instructions for the evaluator.

use spirv::{GlslStd450Op as Glsl, OpenclStd100Op as Cl};
use spv_infer_ir::evaluate::{Datum, Environment, Evaluated};
pub use spv_infer_ir::testing::*;
use spv_infer_ir::*;

use crate::{Api, Config, Target};

/// For plain Vulkan, which lacks the most.
pub fn config() -> Config {
    Config { verify: true, ..Config::new(Target { api: Api::Vulkan, version: None }) }
}

pub fn call(module: &Module, function: FuncId, args: &[u128]) -> u128 {
    call_in(&Natives, module, function, args)
}

struct Natives;

impl Environment for Natives {
    fn native(&self, types: &Types, native: Native, from: TypeId, args: &[&Datum]) -> Evaluated<Datum> {
        let width = types.lane_bits(from);
        let x = args[0].bits()?;
        let y = args.get(1).map_or(Ok(0), |arg| arg.bits())?;
        let number = |bits: u128| Datum::Bits(bits & mask(width));
        Ok(match (native.set, Glsl::from_u32(native.opcode), Cl::from_u32(native.opcode)) {
            _ if *native.name == "UMulExtended" => Datum::Composite([x * y, (x * y) >> width].map(number).into()),
            (NativeSet::Glsl, Some(Glsl::FindUMsb), _) => number(x.checked_ilog2().map_or(u128::MAX, u128::from)),
            (NativeSet::OpenCl, _, Some(Cl::popcount)) => number(x.count_ones().into()),
            (NativeSet::OpenCl, _, Some(Cl::clz)) => number((x.leading_zeros() - (128 - width)).into()),
            (NativeSet::OpenCl, _, Some(Cl::u_mul_hi)) => number((x * y) >> width),
            (NativeSet::OpenCl, _, Some(Cl::s_mul_hi)) => {
                number(((signed(x, width) * signed(y, width)) >> width).cast_unsigned())
            }
            _ => panic!("the tests have no {}", native.name),
        })
    }

    fn garbage(&self) -> Option<u128> {
        Some(GARBAGE)
    }
}
