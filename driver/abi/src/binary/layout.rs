//! The sizes of a binary module's types, and whether their explicit layout follows Vulkan's standard rules.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::index::{Instruction, ModuleIndex};

#[derive(Clone, Copy, Default)]
struct ExplicitLayout {
    /// The bytes up to the end of the last number.
    extent: u64,
    /// `None` if something in the type breaks the rules.
    align: Option<u64>,
}

/// The layout of each type, under one set of rules.
pub struct Layouts(FxHashMap<u32, ExplicitLayout>);

impl Layouts {
    pub fn of_storage(index: &ModuleIndex) -> Self {
        Self::new(index, 1)
    }

    /// `aggregate_align` is the least alignment of an array or a struct.
    fn new(index: &ModuleIndex, aggregate_align: u64) -> Self {
        let mut layouts = Self(FxHashMap::default());
        // The parts of a type come before it.
        for &ty in index.preamble() {
            let plain = |extent: u64| ExplicitLayout { extent, align: Some(extent.next_power_of_two()) };
            let layout = match ty.op {
                Op::TypeInt | Op::TypeFloat => plain(u64::from(ty.word(1) / 8)),
                Op::TypePointer | Op::TypeForwardPointer => plain(8),
                Op::TypeVector => plain(layouts.extent(ty.word(1)).min(8) * u64::from(ty.word(2))),
                Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => layouts.array(index, ty, aggregate_align),
                Op::TypeStruct => layouts.members(index, ty, aggregate_align),
                _ => continue,
            };
            // No buffer is this large, and the sums of such sizes cannot overflow.
            layouts.0.insert(ty.word(0), ExplicitLayout { extent: layout.extent.min(1 << 48), ..layout });
        }
        layouts
    }

    fn get(&self, ty: u32) -> ExplicitLayout {
        self.0.get(&ty).copied().unwrap_or_default()
    }

    pub fn extent(&self, ty: u32) -> u64 {
        self.get(ty).extent
    }

    fn array(&self, index: &ModuleIndex, ty: Instruction, aggregate_align: u64) -> ExplicitLayout {
        let element = self.get(ty.word(1));
        let count = match ty.op {
            Op::TypeMatrix => ty.word(2),
            Op::TypeArray => index.number(ty.word(2)).unwrap_or(1),
            _ => 0,
        };
        // An array of bindings has no stride.
        let stride = index.decoration(ty.word(0), Decoration::ArrayStride).map(u64::from);
        let align = element.align.map(|align| align.max(aggregate_align));
        let last = u64::from(count.saturating_sub(1)).saturating_mul(stride.or(align).unwrap_or(0));
        ExplicitLayout {
            extent: if count == 0 { 0 } else { last.saturating_add(element.extent) },
            align: align.filter(|&align| stride.is_none_or(|stride| stride.is_multiple_of(align))),
        }
    }

    fn members(&self, index: &ModuleIndex, ty: Instruction, aggregate_align: u64) -> ExplicitLayout {
        let offset = |member| u64::from(index.member_decoration(ty.word(0), member, Decoration::Offset).unwrap_or(0));
        let mut members: Vec<(u64, u32)> = (0..).map(offset).zip(ty.words_from(1).iter().copied()).collect();
        members.sort_by_key(|&(start, _)| start);
        let mut whole = ExplicitLayout { extent: 0, align: Some(aggregate_align) };
        let mut first_free = 0;
        for (start, member) in members {
            let ExplicitLayout { extent, align } = self.get(member);
            let member = index.definition(member);
            whole.extent = start + extent;
            let Some(align) = align else {
                whole.align = None;
                continue;
            };
            // A vector aligns like its lanes, as long as it crosses no more 16-byte lines than it must.
            let is_placed = match member.op {
                Op::TypeVector if extent > 16 => start.is_multiple_of(16),
                Op::TypeVector => start.is_multiple_of(self.extent(member.word(1))) && start % 16 + extent <= 16,
                _ => start.is_multiple_of(align),
            };
            whole.align = whole.align.filter(|_| is_placed && start >= first_free).map(|widest| widest.max(align));
            first_free = if member.op == Op::TypeVector { whole.extent } else { whole.extent.next_multiple_of(align) };
        }
        whole
    }
}

/// The device feature, if any, that the module's buffers need.
pub fn feature(index: &ModuleIndex, storage: &Layouts) -> Option<&'static str> {
    use StorageClass::*;
    let uniform = Layouts::new(index, 16);
    let mut needed = None;
    for pointer in index.all(Op::TypePointer) {
        let class = StorageClass::from_u32(pointer.word(1));
        let pointee = pointer.word(2);
        let is_laid_out = matches!(class, Some(Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer));
        if is_laid_out && storage.get(pointee).align.is_none() {
            return Some("scalarBlockLayout");
        }
        // Before SPIR-V 1.3 a storage buffer is in this class too, with `BufferBlock`.
        let is_uniform = class == Some(Uniform) && index.is_block(pointee);
        if is_uniform && uniform.get(pointee).align.is_none() {
            needed = Some("uniformBufferStandardLayout");
        }
    }
    needed
}
