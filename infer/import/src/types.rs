//! Imports types, each once, and holds them to the limits. Sizes and offsets are LLVM's own, from the data layout.

use spv_infer_ir::limits::within;
use spv_infer_ir::{Diagnostic, Member, Module, OpaqueType, Result, Space, StructType, Type, TypeId, limits};

use crate::Importer;
use crate::importer::Extent;
use crate::llvm::LLVMTypeKind::*;
use crate::llvm::{Ty, byte_type_bits};

/// The width of a float format that devices lack. Such a value is moved as an integer, but cannot be computed with.
pub(super) fn foreign_float_bits(ty: Ty) -> Option<u32> {
    match ty.kind() {
        LLVMBFloatTypeKind => Some(16),
        LLVMX86_FP80TypeKind => Some(80),
        LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => Some(128),
        LLVMVectorTypeKind => foreign_float_bits(ty.element()),
        _ => None,
    }
}

pub(super) fn is_bfloat(ty: Ty) -> bool {
    foreign_float_bits(ty) == Some(16)
}

impl<'c> Importer<'c> {
    #[inline]
    pub(super) fn ty(&mut self, module: &mut Module, ty: Ty<'c>) -> Result<TypeId> {
        match self.types.get(&ty) {
            Some(&(id, _)) => Ok(id),
            None => Ok(self.nested_type(module, ty, 0)?.0),
        }
    }

    /// `above` counts the types that this one is inside, which bounds the recursion before any depth is known.
    fn nested_type(&mut self, module: &mut Module, ty: Ty<'c>, above: u32) -> Result<(TypeId, Extent)> {
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        within(above, limits::NESTING, "the nesting of a type")?;
        let mut extent = Extent::default();
        let mut inner = |this: &mut Self, module: &mut Module, ty| -> Result<TypeId> {
            let (id, below) = this.nested_type(module, ty, above + 1)?;
            extent.depth = extent.depth.max(within(below.depth + 1, limits::NESTING, "the nesting of a type")?);
            extent.members =
                within(extent.members + below.members.max(1), limits::TYPE_MEMBERS, "a type's number of members")?;
            Ok(id)
        };
        let imported = match ty.kind() {
            LLVMVoidTypeKind | LLVMLabelTypeKind | LLVMMetadataTypeKind | LLVMTokenTypeKind | LLVMFunctionTypeKind => {
                Type::Void
            }
            LLVMIntegerTypeKind => {
                Type::Int(within(ty.int_bits(), limits::INTEGER_BITS, "an integer's width in bits")?)
            }
            _ if let Some(bits) = byte_type_bits(ty) => {
                Type::Int(within(bits, limits::INTEGER_BITS, "an integer's width in bits")?)
            }
            LLVMHalfTypeKind => Type::Float(16),
            LLVMFloatTypeKind => Type::Float(32),
            LLVMDoubleTypeKind => Type::Float(64),
            LLVMPointerTypeKind if self.generic_spaces.contains(&ty.space()) => Type::Ptr(Space::GENERIC),
            LLVMPointerTypeKind => {
                self.has_foreign_types |= self.is_odd_pointer(module, ty);
                if !self.is_library {
                    module.input_spaces.note_written(ty.space());
                }
                Type::Ptr(self.numbering.space(ty.space()))
            }
            LLVMVectorTypeKind => Type::Vector(
                inner(self, module, ty.element())?,
                within(ty.lanes(), limits::VECTOR_LANES, "a vector's length")?,
            ),
            LLVMArrayTypeKind => {
                let length = within(ty.array_length(), limits::TYPE_BYTES - 1, "an array's length")?;
                Type::Array(inner(self, module, ty.element())?, length)
            }
            LLVMStructTypeKind => {
                let types: Vec<_> =
                    (0..ty.member_count()).map(|index| inner(self, module, ty.member(index))).collect::<Result<_>>()?;
                let offset = |index| self.unit.member_offset(ty, index);
                let members = (0..).zip(types).map(|(index, ty)| Member { ty, offset: offset(index) }).collect();
                Type::Struct(Box::new(StructType {
                    name: ty.struct_name(),
                    members,
                    layout: self.unit.layout(ty),
                    block: false,
                }))
            }
            LLVMTargetExtTypeKind if !ty.is_scalable() => Type::Opaque(Box::new(OpaqueType {
                name: ty.target_name().unwrap_or_default(),
                types: (0..ty.target_type_count())
                    .map(|index| match ty.target_type(index) {
                        part if part.kind() == LLVMBFloatTypeKind => Ok(module.types.bfloat(1)),
                        part => inner(self, module, part),
                    })
                    .collect::<Result<_>>()?,
                numbers: (0..ty.target_number_count()).map(|index| ty.target_number(index)).collect(),
                layout: self.unit.layout(ty),
            })),
            _ => {
                self.has_foreign_types = true;
                let refusal = || Diagnostic::new("scalable vectors and matrix tiles have no meaning on a device");
                Type::Int(foreign_float_bits(ty).ok_or_else(refusal)?)
            }
        };
        let id = module.types.intern(imported);
        within(module.types.size(id), limits::TYPE_BYTES - 1, "a type's size in bytes")?;
        self.types.insert(ty, (id, extent));
        Ok((id, extent))
    }

    /// Whether this is a pointer that the source target stores in fewer or more bytes than the others.
    pub(super) fn is_odd_pointer(&self, module: &Module, ty: Ty<'c>) -> bool {
        ty.kind() == LLVMPointerTypeKind
            && self.unit.layout(ty).size * 8 != u64::from(module.types.data_layout.pointer_bits)
    }
}
