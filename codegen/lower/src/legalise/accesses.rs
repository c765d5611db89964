//! Splits the loads and stores of types that cannot be in memory, and on OpenCL those that are under-aligned.
//!
//! A load of `i24` becomes loads of an `i16` and an `i8`, which are joined by shifts. An under-aligned `float` is
//! copied to an aligned variable, and loaded from there.

use spv_infer_core::Misalignments;
use spv_infer_core::regions::Regions;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use super::reslicing::reslice;
use super::{Rules, is_empty};

/// The largest aggregate that is loaded or stored member by member.
const MAX_SPLIT_BYTES: u64 = 1 << 16;

#[inline]
pub fn needs_split(types: &Types, ty: TypeId, align: u32, rules: Rules, stored: &TypeMap) -> bool {
    // Under logical addressing, the plan for an access deals with any alignment.
    stored.changes(ty) || !rules.profile.has_logical_pointers() && u64::from(align) < types.align(ty)
}

/// Makes each access claim only the alignment that it surely has. Under logical addressing the solver does this.
pub fn lower_unproved_alignments(module: &mut Imported, _: &mut Context) -> Result<()> {
    let misalignments = Misalignments::find(module);
    if !misalignments.is_empty() {
        let regions = Regions::of(module)?;
        misalignments.lower_claims(module, &regions);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct PartAddress<'a> {
    base: Value,
    offset: u64,
    /// Of the base.
    align: u32,
    rules: Rules<'a>,
    stored: &'a TypeMap,
}

enum Splitting {
    Whole,
    Nothing,
    Members,
    /// As these integers, one after another.
    Pieces(Vec<TypeId>),
    /// By a copy to or from a variable that is aligned.
    Copied,
}

pub fn split(b: &mut Builder, id: InstId, rules: Rules, stored: &TypeMap) -> Result<Rewrite> {
    let Inst { op, ty, args, flags, .. } = b.body[id].clone();
    let (Op::Load { align } | Op::Store { align }) = op else { return Ok(Rewrite::Keep) };
    let moved = accessed_type(b, &b.body, &b.body[id]);
    if stored.changes(moved) && b.types.size(moved) > MAX_SPLIT_BYTES {
        let message = format!("a value that must be split is past the limit of {MAX_SPLIT_BYTES} bytes");
        return Err(Diagnostic::of(ErrorKind::Limit, message)
            .at(b, b.function, &b.body, id)
            .help("copy it with memcpy"));
    }
    let address = PartAddress { base: args[0], offset: 0, align, rules, stored };
    Ok(b.with_flags(flags, |b| match args.get(1) {
        Some(&value) => {
            address.store(b, value);
            Rewrite::Remove
        }
        None => Rewrite::Replace(address.load(b, ty)),
    }))
}

/// The integers that cover some bytes, none wider than a word.
pub fn pieces(bytes: u64) -> Vec<TypeId> {
    let rest = [(2, TypeId::I16), (1, TypeId::I8)].into_iter().filter(|(size, _)| bytes & size != 0);
    std::iter::repeat_n(TypeId::I32, bytes as usize / 4).chain(rest.map(|piece| piece.1)).collect()
}

impl PartAddress<'_> {
    fn at(self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    fn align(self) -> u32 {
        1 << (u64::from(self.align.max(1)) | self.offset).trailing_zeros()
    }

    fn pointer(self, b: &mut Builder) -> Value {
        b.with_flags(Flags::IN_BOUNDS, |b| b.offset(self.base, self.offset as i64, &[]))
    }

    fn plan(self, types: &Types, ty: TypeId) -> Splitting {
        let lane = types.lane(ty);
        let has_whole_lanes = types.is_vector(ty) && !self.rules.is_odd_in_memory(types, lane);
        if !needs_split(types, ty, self.align(), self.rules, self.stored) {
            Splitting::Whole
        } else if is_empty(types, ty) {
            Splitting::Nothing
        } else if !self.stored.changes(ty) {
            if has_whole_lanes && u64::from(self.align()) >= types.align(lane) {
                Splitting::Members
            } else {
                Splitting::Copied
            }
        } else if types.is_aggregate(ty) || has_whole_lanes {
            Splitting::Members
        } else {
            match pieces(types.store_size(ty)) {
                // A number that the layout pads is changed only where it is declared.
                whole if whole == [ty] => Splitting::Whole,
                pieces => Splitting::Pieces(pieces),
            }
        }
    }

    fn load(self, b: &mut Builder, ty: TypeId) -> Value {
        match self.plan(&b.types, ty) {
            Splitting::Whole => {
                let address = self.pointer(b);
                b.load(ty, address, self.align())
            }
            Splitting::Nothing => b.undef(ty),
            Splitting::Members => {
                let members: Vec<Member> = b.types.members(ty).collect();
                let values: Vec<Value> =
                    members.iter().map(|member| self.at(member.offset).load(b, member.ty)).collect();
                b.emit(Op::Construct, ty, &values)
            }
            Splitting::Pieces(pieces) => {
                let mut next = self;
                let mut load = |&piece: &TypeId| {
                    let value = next.load(b, piece);
                    next = next.at(b.types.store_size(piece));
                    value
                };
                let values: Vec<Value> = pieces.iter().map(&mut load).collect();
                let lanes = reslice(b, &values, &vec![b.types.lane(ty); b.types.lanes(ty) as usize]);
                b.join_lanes(ty, &lanes)
            }
            Splitting::Copied => {
                let variable = b.scratch(ty);
                let address = self.pointer(b);
                let own = b.types.align(ty) as u32;
                b.copy_bytes((variable, own), (address, self.align()), b.types.store_size(ty));
                b.load(ty, variable, own)
            }
        }
    }

    fn store(self, b: &mut Builder, value: Value) {
        let ty = b.ty(value);
        match self.plan(&b.types, ty) {
            Splitting::Whole => {
                let address = self.pointer(b);
                b.store(address, value, self.align());
            }
            Splitting::Nothing => {}
            Splitting::Members => {
                for index in 0..b.types.member_count(ty) {
                    let member = b.extract(value, index as u32);
                    self.at(b.types.member(ty, index).offset).store(b, member);
                }
            }
            Splitting::Pieces(pieces) => {
                let lanes = b.split_lanes(value);
                let mut next = self;
                for piece in reslice(b, &lanes, &pieces) {
                    next.store(b, piece);
                    next = next.at(b.types.store_size(b.ty(piece)));
                }
            }
            Splitting::Copied => {
                let variable = b.scratch(ty);
                let address = self.pointer(b);
                let own = b.types.align(ty) as u32;
                b.store(variable, value, own);
                b.copy_bytes((address, self.align()), (variable, own), b.types.store_size(ty));
            }
        }
    }
}
