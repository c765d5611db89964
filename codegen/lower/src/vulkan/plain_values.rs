//! The block in which a host passes a kernel's plain values: its own, and those that the ABI adds.
//!
//! In `kernel void scale(global float *x, float by)`, `by` is the push constant at offset 0.

use rustc_hash::FxHashMap;
use spv_infer_abi::{Argument, ArgumentKind};
use spv_infer_ir::*;
use spv_infer_targets::native;
use spv_infer_targets::requests::ChannelQuery;

use super::kernel::{KernelBinder, KernelParam, Plain, PlainRole};

impl PlainRole {
    /// The reflection has no way to say that these are anywhere else.
    fn must_be_pushed(&self) -> bool {
        matches!(self, Self::Channel(..) | Self::SamplerFlags(..) | Self::Launch(_))
    }
}

fn block_type(types: &mut Types, members: &[Plain]) -> TypeId {
    types.tuple(&members.iter().map(|plain| plain.ty).collect::<Vec<_>>())
}

impl KernelBinder<'_> {
    /// Plain values are push constants if they fit and `may_push`, and else a buffer. Gives each parameter's value.
    pub(super) fn pass_plain_values(&mut self, b: &mut Builder, may_push: bool) -> Result<FxHashMap<Value, Value>> {
        let all = std::mem::take(&mut self.plain);
        let limit = self.profile.limits.push_constant_bytes;
        let whole = block_type(&mut b.types, &all);
        let fits = may_push && b.types.size(whole) <= limit;
        let (pushed, mut buffered): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| fits || it.role.must_be_pushed());
        let pushed_type = block_type(&mut b.types, &pushed);
        if b.types.size(pushed_type) > limit {
            let message = format!("the kernel's images, samplers and launch need over {limit} bytes of push constants");
            return Err(Diagnostic::of(ErrorKind::Limit, message).help("pass fewer images to it"));
        }
        if self.requests.host.is_clvk && !pushed.is_empty() && !buffered.is_empty() {
            let words = b.types.size(pushed_type) / 4;
            buffered.insert(0, Plain { ty: b.types.array(TypeId::I32, words), role: PlainRole::Padding });
        }
        let mut values = FxHashMap::default();
        self.block(b, None, pushed, &mut values);
        let slot = (!buffered.is_empty()).then(|| self.new_binding());
        self.block(b, slot, buffered, &mut values);
        Ok(values)
    }

    /// `slot` is a buffer's set and binding. Without one, the block is the push constants.
    fn block(
        &mut self,
        b: &mut Builder,
        slot: Option<[u32; 2]>,
        members: Vec<Plain>,
        values: &mut FxHashMap<Value, Value>,
    ) {
        if members.is_empty() {
            return;
        }
        let ty = block_type(&mut b.types, &members);
        let mut global = Global::new(&format!("{}.arguments", b.functions[b.function].name), Space::PUSH_CONSTANT, ty);
        if let Some([set, binding]) = slot {
            global.space = self.profile.memory.plain_values_space;
            global.decorations = native::binding(set, binding);
            if global.space == Space::STORAGE {
                global.decorations.push(native::decoration(spirv::Decoration::NonWritable, &[]));
            }
        }
        let global = b.globals.push(global);
        for (index, plain) in (0..).zip(members) {
            let offset = b.types.member(ty, index).offset;
            let base = b.address_of(global);
            b.origin = Origin::default();
            let at = b.offset(base, offset as i64, &[]);
            values.extend(read(b, &plain, at));
            self.describe(plain.role, slot, offset as u32, b.types.size(plain.ty) as u32);
        }
    }

    fn describe(&mut self, role: PlainRole, slot: Option<[u32; 2]>, offset: u32, size: u32) {
        let (index, name, kind) = match role {
            PlainRole::Value(KernelParam { ordinal, name, .. })
            | PlainRole::Copied(KernelParam { ordinal, name, .. }) => {
                let kind = match (slot, self.profile.memory.plain_values_space) {
                    (None, _) => ArgumentKind::push_constant(offset, size),
                    (Some([set, binding]), Space::UNIFORM) => {
                        ArgumentKind::value_in_uniform_buffer(set, binding, offset, size)
                    }
                    (Some([set, binding]), _) => ArgumentKind::value_in_buffer(set, binding, offset, size),
                };
                (ordinal, Some(name), kind)
            }
            PlainRole::Channel(ordinal, ChannelQuery::Order, _) => {
                (ordinal, None, ArgumentKind::channel_order(offset, size))
            }
            PlainRole::Channel(ordinal, ChannelQuery::DataType, _) => {
                (ordinal, None, ArgumentKind::channel_data_type(offset, size))
            }
            PlainRole::DeviceAddress(KernelParam { ordinal, name, .. }) => {
                (ordinal, Some(name), ArgumentKind::device_address(offset, slot))
            }
            PlainRole::SamplerFlags(ordinal, _) => (ordinal, None, ArgumentKind::sampler_flags(offset)),
            PlainRole::View(ordinal, _) => (ordinal, None, ArgumentKind::buffer_view(offset, slot)),
            PlainRole::Launch(_) | PlainRole::Padding => return,
        };
        self.record(Argument::new(index, name, kind));
    }
}

/// Reads one member of the block. Gives a parameter and its value, if it is one.
fn read(b: &mut Builder, plain: &Plain, at: Value) -> Option<(Value, Value)> {
    let Layout { size, align } = b.types.layout(plain.ty);
    let align = align as u32;
    match plain.role {
        PlainRole::Value(KernelParam { value: param, .. })
        | PlainRole::DeviceAddress(KernelParam { value: param, .. }) => {
            b.origin = b.body[param].origin;
            let value = b.load(plain.ty, at, align);
            Some((param.into(), b.cast(CastOp::Trunc, value, b.body[param].ty)))
        }
        PlainRole::Copied(KernelParam { value: param, .. }) => {
            b.origin = b.body[param].origin;
            let copy = b.alloca(plain.ty);
            let length = b.u32(size as u32);
            b.emit(Op::MemCopy { align, source_align: align }, TypeId::VOID, &[copy, at, length]);
            Some((param.into(), b.cast(CastOp::Space, copy, b.body[param].ty)))
        }
        PlainRole::Channel(_, _, variable) | PlainRole::SamplerFlags(_, variable) | PlainRole::View(_, variable) => {
            let value = b.load(plain.ty, at, align);
            let variable = b.address_of(variable);
            b.store(variable, value, align);
            None
        }
        // The host packs three words, where a vector of three would take the room of four.
        PlainRole::Launch(variable) => {
            let lanes = [0, 4, 8].map(|offset| {
                let lane = b.offset(at, offset, &[]);
                b.load(TypeId::I32, lane, align)
            });
            let value = b.join_lanes(b.globals[variable].ty, &lanes);
            let variable = b.address_of(variable);
            b.store(variable, value, align);
            None
        }
        PlainRole::Padding => None,
    }
}
