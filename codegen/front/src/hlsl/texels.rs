//! clang reaches a texel through a pointer, which Vulkan does not have. Such a pointer is an image, an index and a
//! byte offset, and each access through it reads or writes the whole texel.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ImageFormat, Op as Opcode};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native::effect;

use crate::idioms::add_offset;
use crate::textures::{fetch, texel_type};

#[derive(Clone, Copy)]
pub(super) struct TexelPointer([Value; 3]);

impl TexelPointer {
    /// `args` starts with an image and an index.
    pub fn new(b: &mut Builder, args: &[Value]) -> Self {
        Self([args[0], args[1], b.u32(0)])
    }

    /// The whole texel, as four lanes like those of `like`.
    fn read(self, b: &mut Builder, like: TypeId) -> Value {
        let ty = texel_type(b, self.0[0]);
        let level = b.u32(0);
        let texel = fetch(b, [self.0[0], self.0[1], level], None, ty);
        let four = b.module.types.vector(b.module.types.lane(like), 4);
        convert(b, texel, four, self.0[0])
    }

    pub fn write(self, b: &mut Builder, value: Value) -> Value {
        let value = with_lanes(b, value, 4);
        let ty = texel_type(b, self.0[0]);
        let texel = convert(b, value, ty, self.0[0]);
        effect(b, Opcode::ImageWrite, TypeId::VOID, &[self.0[0], self.0[1], texel])
    }

    /// Which of the texel's lanes the lanes of a value of type `ty` are.
    fn positions(self, b: &mut Builder, ty: TypeId) -> Vec<Value> {
        let first = b.binary_imm(BinOp::UDiv, self.0[2], b.types.size(b.types.lane(ty)) as i64);
        (0..b.types.lanes(ty)).map(|lane| b.binary_imm(BinOp::Add, first, lane.into())).collect()
    }

    pub fn load(self, b: &mut Builder, ty: TypeId) -> Value {
        let texel = self.read(b, ty);
        if b.as_bits(self.0[2]) == Some(0) {
            return with_lanes(b, texel, b.types.lanes(ty));
        }
        let lanes = self.positions(b, ty).into_iter().map(|at| match b.as_bits(at) {
            Some(at) => b.extract(texel, at as u32 % 4),
            None => b.emit(Op::ExtractLane, b.types.lane(ty), &[texel, at]),
        });
        let lanes: Vec<Value> = lanes.collect();
        b.join_lanes(ty, &lanes)
    }

    fn store(self, b: &mut Builder, value: Value) {
        let ty = b.ty(value);
        let image = b.types.as_opaque(b.ty(self.0[0]));
        let format =
            format!("{:?}", image.and_then(|it| ImageFormat::from_u32(it.numbers[5])).unwrap_or(ImageFormat::Unknown));
        // A format's name starts with its channels. clang leaves it unknown for three of them.
        let channels = format.find(|c: char| c.is_ascii_digit()).unwrap_or(3) as u32;
        if b.types.lanes(ty) >= channels && b.as_bits(self.0[2]) == Some(0) {
            self.write(b, value);
            return;
        }
        let mut texel = self.read(b, ty);
        for (lane, at) in b.split_lanes(value).into_iter().zip(self.positions(b, ty)) {
            texel = match b.as_bits(at) {
                Some(at) => b.insert(texel, at as u32 % 4, lane),
                None => b.emit(Op::InsertLane, b.ty(texel), &[texel, lane, at]),
            };
        }
        self.write(b, texel);
    }
}

/// Between a texel's lanes and those that the code names, which may be narrower or of the other kind.
fn convert(b: &mut Builder, value: Value, ty: TypeId, image: Value) -> Value {
    let from = b.types.lane_bits(b.ty(value));
    let to = b.types.lane_bits(ty);
    match b.types.is_float(ty) {
        _ if from == to => b.bitcast(value, ty),
        true => b.resize_float(value, ty),
        false => b.resize(value, ty, b.types.as_opaque(b.ty(image)).is_some_and(|it| it.name.contains("Signed"))),
    }
}

/// Removes the pointers that `sources` give, and those computed from them.
pub(super) fn lower_pointers(b: &mut Builder, sources: &[InstId]) -> Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let sources: FxHashSet<InstId> = sources.iter().copied().collect();
    let mut texels = FxHashMap::<Value, TexelPointer>::default();
    let mut phis = Vec::new();
    let misuse = |b: &Builder, id| {
        b.refuse(id, "a reference to a texel can only be loaded and stored")
            .help("copy the texel to a variable, or for an atomic use a structured buffer")
    };
    b.rewrite(|b, id| {
        let Inst { op, ty, args, .. } = b.body[id].clone();
        if sources.contains(&id) {
            texels.insert(id.into(), TexelPointer::new(b, &args));
            return Ok(Rewrite::Remove);
        }
        let Some(&first) = args.iter().find_map(|arg| texels.get(arg)) else { return Ok(Rewrite::Keep) };
        let is_texel = |index: usize| texels.get(&args[index]).is_some_and(|it| b.ty(it.0[0]) == b.ty(first.0[0]));
        let is_number = |ty| b.types.is_int(ty) || b.types.is_float(ty);
        let texel = match op {
            Op::Load { .. } if is_number(ty) => return Ok(Rewrite::Replace(first.load(b, ty))),
            Op::Store { .. } if is_number(b.ty(args[1])) => {
                first.store(b, args[1]);
                return Ok(Rewrite::Remove);
            }
            Op::Cast(CastOp::Space) => first,
            Op::Offset(offset) => {
                TexelPointer([first.0[0], first.0[1], add_offset(b, first.0[2], &offset, &args[1..])])
            }
            Op::Select if is_texel(1) && is_texel(2) => {
                let [condition, if_true, if_false] = leading(&args);
                TexelPointer(
                    [0, 1, 2].map(|part| b.select(condition, texels[&if_true].0[part], texels[&if_false].0[part])),
                )
            }
            Op::Phi(_) => {
                phis.push(id);
                TexelPointer(first.0.map(|part| b.phi(b.ty(part), &[])))
            }
            _ => return Err(misuse(b, id)),
        };
        texels.insert(id.into(), texel);
        Ok(Rewrite::Remove)
    })?;
    for id in phis {
        let Inst { op: Op::Phi(blocks), args, .. } = b.body[id].clone() else { continue };
        let merged = texels[&id.into()];
        for (block, arg) in blocks.into_iter().zip(args) {
            let incoming =
                texels.get(&arg).filter(|it| b.ty(it.0[0]) == b.ty(merged.0[0])).ok_or_else(|| misuse(b, id))?;
            for (phi, value) in merged.0.into_iter().zip(incoming.0) {
                b.body.add_incoming(phi, block, value);
            }
        }
    }
    let stray = b.body.code().find(|(_, inst)| inst.args.iter().any(|arg| texels.contains_key(arg)));
    stray.map_or(Ok(()), |(id, _)| Err(misuse(b, id)))
}
