//! What the device and its host allow of the answers.

use spv_infer_ir::*;

use super::kinds::MemoryKind;

#[derive(Clone, Copy)]
pub struct Freedoms {
    /// A pointer to an element of a buffer or of workgroup memory may be chosen at run time.
    pub variable_pointers: bool,
    /// A vector in a buffer need only be aligned like its lanes.
    pub scalar_layout: bool,
    /// The host gives the length of a `local` argument in bytes, and not in elements.
    pub local_lengths_in_bytes: bool,
    pub integer_widths: Sizes,
    pub float_widths: Sizes,
    /// The widths of number that each sort of buffer may hold.
    pub storage_widths: Sizes,
    pub uniform_widths: Sizes,
    pub push_constant_widths: Sizes,
    /// The widths of number that an alias may hold.
    pub alias_widths: Sizes,
    /// The same for an alias through which a narrow number is stored to a kernel's argument.
    pub stored_alias_widths: Sizes,
    /// Workgroup memory may be laid out as a buffer is, and so may have aliases.
    pub workgroup_layout: bool,
    /// A buffer has WGSL's layout, and memory that atomics reach has a type of its own there.
    pub wgsl_types: bool,
}

/// A device with every type, and nothing more.
impl Default for Freedoms {
    fn default() -> Self {
        Self {
            variable_pointers: false,
            scalar_layout: false,
            local_lengths_in_bytes: false,
            integer_widths: Sizes::INTEGER_WIDTHS,
            float_widths: Sizes::FLOAT_WIDTHS,
            storage_widths: Sizes::INTEGER_WIDTHS,
            uniform_widths: Sizes::INTEGER_WIDTHS,
            push_constant_widths: Sizes::INTEGER_WIDTHS,
            alias_widths: Sizes::NONE,
            stored_alias_widths: Sizes::NONE,
            workgroup_layout: false,
            wgsl_types: false,
        }
    }
}

impl Freedoms {
    /// Whether memory of this sort can have this type.
    pub(super) fn allows(&self, types: &Types, ty: TypeId, memory: MemoryKind) -> bool {
        let widths = match memory {
            MemoryKind::Buffer(_) if buffer_align(types, ty, self.scalar_layout).is_none() => return false,
            MemoryKind::Buffer(space) if self.wgsl_types && !has_wgsl_layout(types, ty, space) => return false,
            MemoryKind::Buffer(Space::UNIFORM) => self.uniform_widths,
            MemoryKind::Buffer(Space::PUSH_CONSTANT) => self.push_constant_widths,
            MemoryKind::Buffer(_) => self.storage_widths,
            // Words cannot stand in for these.
            MemoryKind::Interface(_) => return true,
            _ => Sizes::INTEGER_WIDTHS,
        };
        let has_every_type =
            [widths, self.integer_widths] == [Sizes::INTEGER_WIDTHS; 2] && self.float_widths.contains(16);
        has_every_type || self.has_numbers_of(types, ty, widths)
    }

    pub(super) fn has_numbers_of(&self, types: &Types, ty: TypeId, widths: Sizes) -> bool {
        match &types[ty] {
            &Type::Int(bits) => widths.contains(bits) && self.integer_widths.contains(bits),
            &Type::Float(bits) => widths.contains(bits) && self.float_widths.contains(bits),
            &(Type::Vector(part, _) | Type::Array(part, _) | Type::SpecArray(part, _)) => {
                self.has_numbers_of(types, part, widths)
            }
            Type::Struct(fields) => fields.members.iter().all(|member| self.has_numbers_of(types, member.ty, widths)),
            _ => true,
        }
    }
}

/// A type's alignment in a buffer, unless something in it is misplaced. A number is aligned to its size, and so is a
/// vector unless the device has the scalar layout.
pub(super) fn buffer_align(types: &Types, ty: TypeId, is_scalar_layout: bool) -> Option<u64> {
    let align_of = |part| buffer_align(types, part, is_scalar_layout);
    match &types[ty] {
        &Type::Array(element, _) => align_of(element).filter(|align| types.size(element).is_multiple_of(*align)),
        Type::Struct(fields) => {
            let mut largest = 1;
            for member in &fields.members {
                largest = align_of(member.ty).filter(|align| member.offset % align == 0)?.max(largest);
            }
            // In the standard layout nothing may follow a struct before the next multiple of its alignment.
            (is_scalar_layout || fields.layout.size.is_multiple_of(largest)).then_some(largest)
        }
        &Type::Vector(lane, count) if !is_scalar_layout => {
            Some(types.size(lane) * u64::from(count.next_power_of_two()))
        }
        _ => Some(types.size(types.lane(ty)).max(1)),
    }
}

/// WGSL cannot pad the end of an array's element. In a uniform buffer it aligns every array and struct to 16 bytes.
fn has_wgsl_layout(types: &Types, ty: TypeId, space: Space) -> bool {
    let least_align = if space == Space::UNIFORM { 16 } else { 1 };
    match &types[ty] {
        &Type::Array(element, _) => {
            let stride = types.size(element);
            stride.is_multiple_of(least_align)
                && wgsl_size(types, element) == stride
                && has_wgsl_layout(types, element, space)
        }
        Type::Struct(fields) => fields.members.iter().all(|&Member { ty, offset }| {
            let is_placed = offset.is_multiple_of(least_align) && types.size(ty).is_multiple_of(least_align);
            !types.is_aggregate(ty) || is_placed && has_wgsl_layout(types, ty, space)
        }),
        _ => true,
    }
}

/// A struct ends at the first multiple of its alignment that is past its last member.
fn wgsl_size(types: &Types, ty: TypeId) -> u64 {
    match types.as_struct(ty).and_then(|fields| fields.members.last()) {
        Some(last) => {
            (last.offset + wgsl_size(types, last.ty)).next_multiple_of(buffer_align(types, ty, false).unwrap_or(1))
        }
        None => types.size(ty),
    }
}
