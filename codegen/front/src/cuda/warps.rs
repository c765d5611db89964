//! The few meetings in which every operation of a warp is written. `codegen/lower/src/meetings` lowers them.

use spv_infer_import::WARP_LANES;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::meetings::meet;

/// Compilers fold the size of a warp into the code, so it cannot follow the device.
pub const USUAL_LANES: u32 = 32;

#[derive(Clone, Copy)]
pub struct Warp {
    /// 32, or 64 for HIP that was compiled for such a device.
    pub lanes: u32,
    pub profile: Profile,
}

/// The lanes that an operation waits for.
#[derive(Clone, Copy)]
pub enum Members {
    Masked(Value),
    /// Those that come to it in lockstep, as on AMD's devices and on NVIDIA's before Volta.
    Present,
}

impl Members {
    pub fn meet(self, b: &mut Builder, exchange: Exchange, ty: TypeId, operands: &[Value]) -> Value {
        match self {
            Self::Masked(mask) => meet(b, Party::Masked, exchange, ty, &[&[mask], operands].concat()),
            Self::Present => meet(b, Party::Present, exchange, ty, operands),
        }
    }
}

impl Warp {
    /// CUDA's.
    pub fn usual(profile: &Profile) -> Self {
        Self { lanes: USUAL_LANES, profile: *profile }
    }

    pub fn of(module: &Module, profile: &Profile) -> Self {
        let stated = module.functions.values().find_map(|function| function.metadata(WARP_LANES)?.as_int());
        Self { lanes: stated.map_or(USUAL_LANES, |lanes| lanes as u32), profile: *profile }
    }

    /// The thread's lane.
    pub fn position(&self, b: &mut Builder) -> Value {
        b.emit(Op::Lane, TypeId::I32, &[])
    }

    /// `__syncwarp`.
    pub fn synchronise(&self, b: &mut Builder, members: Members) -> Value {
        members.meet(b, Exchange::Nothing, TypeId::VOID, &[])
    }

    /// The word of the lane `source`, which must be less than the size of the warp.
    pub fn shuffle(&self, b: &mut Builder, members: Members, word: Value, source: Value) -> Value {
        members.meet(b, Exchange::Shuffle, TypeId::I32, &[word, source])
    }

    /// An integer with a bit for each lane, which is set if that lane is a member and its `vote` is true.
    pub fn ballot(&self, b: &mut Builder, members: Members, vote: Value) -> Value {
        let ty = b.types.int(self.lanes);
        let voters = members.meet(b, Exchange::Ballot, ty, &[vote]);
        match members {
            Members::Masked(mask) => b.binary(BinOp::And, voters, mask),
            Members::Present => voters,
        }
    }

    /// The members that have not ended.
    pub fn active(&self, b: &mut Builder, members: Members) -> Value {
        let yes = b.bool(true);
        self.ballot(b, members, yes)
    }
}
