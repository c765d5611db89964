//! The types of images, samplers and the other handles.

use rspirv::dr::Operand;
use rspirv::grammar::{Instruction, OperandKind};
use spirv::{AccessQualifier, Capability, Dim, ImageFormat, Op as Spv};
use spv_infer_ir::{COOPERATIVE_MATRIX, OpaqueType, TypeId};
use spv_infer_targets::{Dialect, Sizes, native};

use super::Id;
use super::state::{Emitter, Words};

const STORAGE_IMAGE: u32 = 2;

pub fn has_null(opaque: &OpaqueType) -> bool {
    matches!(
        &*opaque.name,
        "spirv.Event" | "spirv.DeviceEvent" | "spirv.Queue" | "spirv.ReserveId" | COOPERATIVE_MATRIX
    )
}

/// Whether an image's texels are signed integers, which the IR has no type for.
pub fn is_signed(opaque: &OpaqueType) -> bool {
    opaque.name.starts_with("spirv.Signed")
}

/// Whether a shader reads and writes an image without a sampler.
pub fn is_storage_image(opaque: &OpaqueType) -> bool {
    opaque.numbers.get(4) == Some(&STORAGE_IMAGE)
}

pub fn has_unknown_format(opaque: &OpaqueType) -> bool {
    opaque.numbers.get(5) == Some(&(ImageFormat::Unknown as u32))
}

/// The capabilities to index an array of these handles: dynamically, and with an index that invocations do not share.
pub fn indexing_capabilities(opaque: &OpaqueType) -> [Capability; 2] {
    use Capability::*;
    match (opaque.numbers.first() == Some(&(Dim::DimBuffer as u32)), is_storage_image(opaque)) {
        (true, true) => [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing],
        (true, false) => [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing],
        (false, true) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        (false, false) => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
    }
}

impl Emitter<'_> {
    pub(super) fn handle_type(&mut self, opaque: &OpaqueType) -> Id {
        let (op, operands) = match (opaque.name.strip_prefix("spirv.").unwrap_or_default(), &opaque.numbers[..]) {
            ("Image" | "SignedImage", _) => return self.image_type(opaque),
            ("SampledImage" | "SignedSampledImage", _) => (Spv::TypeSampledImage, Some(self.image_type(opaque))),
            ("Pipe", &[access @ 0..=2]) => (Spv::TypePipe, Some(access)),
            ("Int32", &[1]) => return self.signed_int(TypeId::I32),
            ("Int32", &[lanes @ 2..=4]) => {
                let lane = self.signed_int(TypeId::I32);
                return self.simple_type(Spv::TypeVector, &[lane, lanes]);
            }
            ("BFloat16", &[lanes]) => return self.bfloat_type(lanes),
            (name, _) => return self.type_by_grammar(name, opaque),
        };
        self.core_grammar(op as u32);
        self.simple_type(op, operands.as_slice())
    }

    pub(super) fn bfloat_type(&mut self, lanes: u32) -> Id {
        self.require(Capability::BFloat16TypeKHR);
        let lane = self.simple_type(Spv::TypeFloat, &[16, spirv::FPEncoding::BFloat16KHR as u32]);
        if !Sizes::VECTOR_LENGTHS.contains(lanes) {
            return if lanes == 1 { lane } else { self.fail(format!("SPIR-V has no vector of {lanes} lanes")) };
        } else if !Sizes::SHORT_VECTORS.contains(lanes) {
            self.require(Capability::Vector16);
        }
        self.simple_type(Spv::TypeVector, &[lane, lanes])
    }

    /// `target("spirv.Name", types, numbers)` is `OpTypeName`, with those operands in that order.
    fn type_by_grammar(&mut self, name: &str, opaque: &OpaqueType) -> Id {
        let count = opaque.types.len() + opaque.numbers.len();
        // The core's numbers and aggregates are LLVM's own types.
        let is_handle =
            |it: &&Instruction| !(Spv::TypeVoid as u32..Spv::TypeSampler as u32).contains(&(it.opcode as u32));
        let fits = |it: &&Instruction| it.operands.len() == count + 1 && (count == 0 || !it.capabilities.is_empty());
        let Some(grammar) = native::instruction_named(&format!("Type{name}")).filter(is_handle).filter(fits) else {
            return self.fail(format!("the type `{}` has no equivalent in SPIR-V", opaque.name));
        };
        self.core_grammar(grammar.opcode as u32);
        let mut operands: Words = opaque.types.iter().map(|&ty| self.value_type(ty)).collect();
        for (&number, operand) in opaque.numbers.iter().zip(&grammar.operands[1 + operands.len()..]) {
            let is_id = matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope);
            operands.push(if is_id { self.u32(number) } else { number });
        }
        if opaque.types.iter().any(|&ty| self.module.types.is_bfloat(ty)) {
            self.require(Capability::BFloat16CooperativeMatrixKHR);
        }
        self.simple_type(grammar.opcode, &operands)
    }

    pub(super) fn signed_int(&mut self, like: TypeId) -> Id {
        let lane = self.simple_type(Spv::TypeInt, &[self.module.types.lane_bits(like), 1]);
        self.shaped_like(like, lane)
    }

    fn image_type(&mut self, opaque: &OpaqueType) -> Id {
        use Capability::*;
        let malformed = "an image type has parameters that SPIR-V does not define";
        let (&[texel], &[dim, 0..=2, arrayed @ 0..=1, multisampled @ 0..=1, sampled @ 0..=2, format, ref access @ ..]) =
            (&opaque.types[..], &opaque.numbers[..])
        else {
            return self.fail(malformed);
        };
        let access = AccessQualifier::from_u32(access.first().copied().unwrap_or(0));
        let (Some(dim), Some(format), Some(access)) = (Dim::from_u32(dim), ImageFormat::from_u32(format), access)
        else {
            return self.fail(malformed);
        };
        let is_plain = texel == TypeId::VOID && (multisampled, sampled) == (0, 0);
        if !self.profile.environment.has_typed_images && !is_plain {
            self.fail(format!("{} has no image with a sampled type or with several samples", self.config.target));
        }
        if self.profile.environment.keeps_to_wgsl && arrayed == 1 {
            // naga panics without the type of a texel's index within its layer.
            let word = self.ty(TypeId::I32);
            self.simple_type(Spv::TypeVector, &[word, 2]);
        }
        let is_storage = sampled == STORAGE_IMAGE;
        match dim {
            Dim::Dim1D if is_storage => self.require(Image1D),
            Dim::DimBuffer if is_storage => self.require(ImageBuffer),
            Dim::DimCube if arrayed == 1 => self.require(if is_storage { ImageCubeArray } else { SampledCubeArray }),
            _ => self.need(|needs| needs.operand(&Operand::Dim(dim))),
        }
        self.need(|needs| needs.operand(&Operand::ImageFormat(format)));
        let is_signed = is_signed(opaque) && self.module.types.is_int(texel);
        let mut operands = Words::from_slice(&[if is_signed { self.signed_int(texel) } else { self.ty(texel) }]);
        operands.extend_from_slice(&opaque.numbers[..6]);
        match self.profile.dialect() {
            Dialect::Shader => {
                if is_storage && multisampled == 1 {
                    self.require(StorageImageMultisample);
                    if arrayed == 1 {
                        self.require(ImageMSArray);
                    }
                }
                if texel == TypeId::I64 {
                    self.require(Int64ImageEXT);
                }
            }
            Dialect::Kernel => {
                operands.push(access as u32);
                self.require(ImageBasic);
                if access == AccessQualifier::ReadWrite {
                    self.require(ImageReadWrite);
                }
            }
        }
        self.simple_type(Spv::TypeImage, &operands)
    }
}
