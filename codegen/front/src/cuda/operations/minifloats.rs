//! Conversions to and from the floats that have no arithmetic: those of 8 bits or fewer, and TensorFloat-32.
//!
//! `codegen/runtime/cuda/minifloats.c` converts each lane, by way of `float`.

use spirv::FPRoundingMode::*;
use spv_infer_ir::*;

use super::floats::limit;
use super::formats::{concatenate, keep_finite, pack, unpack};
use super::modifiers::{Modifiers, Rounding};
use super::types::PtxType;
use crate::tables::look_up;

#[derive(Clone, Copy, PartialEq)]
pub struct Minifloat {
    exponent_bits: u32,
    fraction_bits: u32,
    /// What one takes of its register. All but TensorFloat-32 come in pairs.
    lane_bits: u32,
}

const POWER_OF_TWO: Minifloat = Minifloat::new(8, 0, 8);
const TENSOR_FLOAT: Minifloat = Minifloat::new(8, 10, 32);

const NAMES: [(&str, Minifloat); 7] = [
    ("e4m3x2", Minifloat::new(4, 3, 8)),
    ("e5m2x2", Minifloat::new(5, 2, 8)),
    ("e2m3x2", Minifloat::new(2, 3, 8)),
    ("e3m2x2", Minifloat::new(3, 2, 8)),
    ("e2m1x2", Minifloat::new(2, 1, 4)),
    ("ue8m0x2", POWER_OF_TWO),
    ("tf32", TENSOR_FLOAT),
];

/// The runtime's number for this mode, which follows SPIR-V's.
const TIES_AWAY: u32 = 4;

impl Minifloat {
    const fn new(exponent_bits: u32, fraction_bits: u32, lane_bits: u32) -> Self {
        Self { exponent_bits, fraction_bits, lane_bits }
    }

    /// By the name that PTX and NVVM give a register of them.
    pub fn named(name: &str) -> Option<Self> {
        look_up(&NAMES, name)
    }

    fn lanes(self) -> u32 {
        if self == TENSOR_FLOAT { 1 } else { 2 }
    }

    fn register(self) -> PtxType {
        PtxType { bits: self.lanes() * self.lane_bits, ..PtxType::U32 }
    }

    fn symbol(self, direction: &str) -> String {
        format!("cuda.{direction}.e{}m{}", self.exponent_bits, self.fraction_bits)
    }

    pub(super) fn narrowing_signature(self, from: PtxType, modifiers: Modifiers) -> Option<(Vec<PtxType>, PtxType)> {
        let has_rounding = match (self, modifiers.rounding) {
            (POWER_OF_TWO, rounding) => matches!(rounding, Rounding::Exact(RTZ | RTP)),
            (TENSOR_FLOAT, Rounding::Exact(RTZ) | Rounding::TiesAway) => true,
            (_, rounding) => rounding == Rounding::Exact(RTE),
        };
        let has_source = from == PtxType::F32 || from.is_half() && from.lanes == self.lanes();
        let exists = has_rounding && has_source && modifiers.only_rounds_and_bounds();
        exists.then(|| (vec![from; (self.lanes() / from.lanes) as usize], self.register()))
    }

    /// Of two sources, the first goes to the high lane.
    pub(super) fn narrow(self, b: &mut Builder, from: PtxType, modifiers: Modifiers, sources: &[Value]) -> Value {
        let mode = b.u32(if let Rounding::Exact(mode) = modifiers.rounding { mode as u32 } else { TIES_AWAY });
        let floats: Vec<Value> = sources.iter().rev().flat_map(|&source| unpack(b, source, from)).collect();
        let lane = b.types.int(self.lane_bits);
        let narrow_lane = |float| {
            let mut float = limit(b, float, modifiers);
            // The formats with a shorter exponent always saturate.
            if modifiers.stays_finite && self.exponent_bits == 8 {
                let fraction = i64::from(self.fraction_bits);
                float = keep_finite(b, float, FloatFormat { bits: 1 + 8 + fraction, fraction });
            }
            let code = spv_infer_runtime::call(b, &self.symbol("narrow"), &[float, mode]);
            b.resize(code, lane, false)
        };
        let lanes: Vec<Value> = floats.into_iter().map(narrow_lane).collect();
        concatenate(b, &lanes)
    }

    pub(super) fn widening_signature(self, to: PtxType, modifiers: Modifiers) -> Option<(Vec<PtxType>, PtxType)> {
        let is_exact = matches!(modifiers.rounding, Rounding::Unnamed | Rounding::Exact(RTE));
        let exists = self.lanes() == 2 && to.lanes == 2 && is_exact && modifiers.only_rounds_and_bounds();
        (exists && !modifiers.stays_finite).then(|| (vec![self.register()], to))
    }

    pub(super) fn widen(self, b: &mut Builder, to: PtxType, modifiers: Modifiers, pair: Value) -> Value {
        let word = b.resize(pair, TypeId::I32, false);
        let lanes = [0, self.lane_bits].map(|shift| {
            let code = b.binary_imm(BinOp::LShr, word, shift.into());
            let float = spv_infer_runtime::call(b, &self.symbol("widen"), &[code]);
            limit(b, float, modifiers)
        });
        pack(b, &lanes, to)
    }
}
