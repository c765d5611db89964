//! Gives each struct the IR's offsets: by decorations on Vulkan, and by packing and padding on OpenCL.
//!
//! For OpenCL, `{ i8 at 0, i32 at 8 }` gets seven bytes of padding as a member, and every index of the `i32` moves from
//! 1 to 2.

use spirv::{Decoration, Op as Spv};
use spv_infer_ir::{StructType, Type, TypeId};
use spv_infer_targets::MemoryLayout;
use spv_infer_targets::native::COHERENT_BLOCK;

use super::Id;
use super::state::{Emitter, Natural, TypeForm, Words};

impl Emitter<'_> {
    pub(super) fn struct_type(&mut self, ty: TypeId, fields: &StructType, form: TypeForm) -> Id {
        let mut members: Vec<Id> = fields.members.iter().map(|member| self.ty_as(member.ty, form)).collect();
        let id = self.fresh();
        // A struct that holds a boolean is never in memory, so it has no layout to keep.
        if self.profile.memory.layout == MemoryLayout::Natural
            && !fields.members.iter().any(|member| self.types.known[member.ty].contents.has_bool)
        {
            members = self.padded(ty, id, fields, members);
        } else if form == TypeForm::LaidOut {
            for (index, member) in fields.members.iter().enumerate() {
                let offset = self.byte_count(member.offset);
                self.out.annotations.put(Spv::MemberDecorate, &[id, index as u32, Decoration::Offset as u32, offset]);
                if fields.block && fields.name.as_deref() == Some(COHERENT_BLOCK) {
                    self.out.annotations.put(Spv::MemberDecorate, &[id, index as u32, Decoration::Coherent as u32]);
                }
            }
            if fields.block {
                self.decorate(id, Decoration::Block, &[]);
            }
        }
        let limit = self.profile.limits.struct_members;
        if members.len() > limit {
            self.exceed(format!("a struct has {} members, and SPIR-V allows {limit}", members.len()));
        }
        let nesting = 1 + fields.members.iter().map(|member| self.types.known[member.ty].nesting).max().unwrap_or(0);
        self.types.known[ty].nesting = nesting;
        if nesting > self.profile.limits.struct_nesting {
            self.exceed(format!(
                "structs nest more deeply than the {} levels that SPIR-V allows",
                self.profile.limits.struct_nesting
            ));
        }
        self.out.globals.put_parts(Spv::TypeStruct, &[id], &members);
        self.name(id, fields.name.as_deref().unwrap_or_default());
        if self.config.line_info {
            self.name_members(id, fields, self.types.known[ty].positions.clone().as_deref());
        }
        id
    }

    /// The struct's alignment if it needs no packing, or else 1.
    fn struct_alignment(&self, fields: &StructType) -> u64 {
        let align_of = |ty| self.types.known[ty].natural.align.max(1);
        let align = fields.members.iter().map(|member| align_of(member.ty)).max().unwrap_or(1);
        let is_aligned = fields.members.iter().all(|member| member.offset % align_of(member.ty) == 0);
        if is_aligned && fields.layout.size.is_multiple_of(align) && fields.layout.align > 1 { align } else { 1 }
    }

    fn padded(&mut self, ty: TypeId, id: Id, fields: &StructType, members: Vec<Id>) -> Vec<Id> {
        let align = self.struct_alignment(fields);
        let is_packed = align == 1 && fields.members.iter().any(|member| self.types.known[member.ty].natural.align > 1);
        if is_packed {
            self.decorate(id, Decoration::CPacked, &[]);
        }
        let mut padded = Vec::new();
        let mut positions = Vec::new();
        let mut end = 0u64;
        let tail = (None, fields.layout.size, Natural { size: 0, align });
        let placed =
            fields.members.iter().zip(members).map(|(m, id)| (Some(id), m.offset, self.types.known[m.ty].natural));
        for (member, offset, natural) in placed.chain([tail]).collect::<Vec<_>>() {
            let unpadded = if is_packed { end } else { end.next_multiple_of(natural.align.max(1)) };
            if offset < unpadded {
                self.fail("a struct's members overlap at the sizes that OpenCL gives them");
            } else if offset > unpadded {
                padded.push(self.padding(offset - end));
            }
            positions.push(padded.len() as u32);
            padded.extend(member);
            end = offset.saturating_add(natural.size);
        }
        if padded.len() != fields.members.len() {
            self.types.has_padding = true;
            self.types.known[ty].positions = Some(positions.into());
        }
        padded
    }

    fn padding(&mut self, bytes: u64) -> Id {
        self.array_of(TypeId::I8, bytes, TypeForm::Plain)
    }

    pub(super) fn natural_layout(&mut self, ty: TypeId) -> Natural {
        let types = &self.module.types;
        let whole = |size| Natural { size, align: size };
        match &types[ty] {
            &Type::Vector(lane, count) => whole(types.size(lane) * u64::from(count.next_power_of_two())),
            &Type::Array(element, count) => {
                let element = self.types.known[element].natural;
                Natural { size: element.size.saturating_mul(count), align: element.align }
            }
            Type::Struct(fields) => Natural { size: fields.layout.size, align: self.struct_alignment(fields) },
            _ => whole(types.size(ty)),
        }
    }

    /// The position of one of the IR's members among those that were written.
    #[inline]
    pub(super) fn position(&self, ty: TypeId, index: u32) -> u32 {
        self.types.known[ty].positions.as_ref().map_or(index, |positions| positions[index as usize])
    }

    /// The operands that make a composite from its members, with zeros for any padding.
    pub(super) fn with_padding(&mut self, ty: TypeId, members: Words) -> Words {
        let (Some(positions), Some(fields)) = (self.types.known[ty].positions.clone(), self.module.types.as_struct(ty))
        else {
            return members;
        };
        let mut padded = Words::new();
        let mut end = 0;
        for (index, &position) in positions.iter().enumerate() {
            let member = fields.members.get(index);
            let offset = member.map_or(fields.layout.size, |member| member.offset);
            if position as usize > padded.len() {
                let bytes = self.padding(offset - end);
                padded.push(self.intern(Spv::ConstantNull, Some(bytes), &[], 0).0);
            }
            padded.extend(members.get(index).copied());
            end = offset + member.map_or(0, |member| self.types.known[member.ty].natural.size);
        }
        padded
    }
}
