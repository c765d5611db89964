//! Signed operations on signed types, for a reader that goes by an operand's type and not by the opcode.
//!
//! The IR's integers have no sign, and are written as unsigned. So `OpSDiv` gets a bitcast on each side.

use smallvec::smallvec;
use spirv::{GlslStd450Op as Glsl, ImageOperands, Op as Spv};
use spv_infer_ir::{Body, Const, Inst, TypeId};

use super::code::LastStep;
use super::state::{Emitter, Words};

impl Emitter<'_> {
    pub(super) fn with_signed_types(&mut self, body: &Body, inst: &Inst, (op, mut operands): LastStep) -> LastStep {
        use Glsl::{FindSMsb, SAbs, SClamp, SMax, SMin, SSign};
        let is_signed_function =
            |number| matches!(Glsl::from_u32(number), Some(SAbs | SSign | SMin | SMax | SClamp | FindSMsb));
        let (signed_operands, is_result_signed) = match op {
            Spv::SDiv | Spv::SRem => (0..2, true),
            Spv::ShiftRightArithmetic | Spv::SConvert => (0..1, true),
            Spv::ConvertSToF => (0..1, false),
            Spv::ConvertFToS => (0..0, true),
            // The first two operands are the set and the function.
            Spv::ExtInst if is_signed_function(operands[1]) => (2..operands.len(), true),
            Spv::ImageSampleImplicitLod | Spv::ImageSampleExplicitLod => {
                return (op, self.with_signed_offset(inst, 2, operands));
            }
            Spv::ImageSampleDrefImplicitLod
            | Spv::ImageSampleDrefExplicitLod
            | Spv::ImageGather
            | Spv::ImageDrefGather => {
                return (op, self.with_signed_offset(inst, 3, operands));
            }
            _ => return (op, operands),
        };
        for (operand, &arg) in operands[signed_operands].iter_mut().zip(&inst.args) {
            let signed = self.signed_int(self.module.type_of(body, arg));
            *operand = self.helper(Spv::Bitcast, signed, &[*operand]);
        }
        if !is_result_signed {
            return (op, operands);
        }
        let signed = self.signed_int(inst.ty);
        (Spv::Bitcast, smallvec![self.helper(op, signed, &operands)])
    }

    /// An offset in texels comes last. It must stay a constant, so it cannot be cast.
    fn with_signed_offset(&mut self, inst: &Inst, mask_position: usize, mut operands: Words) -> Words {
        let module = self.module;
        let has_offset = operands.get(mask_position).is_some_and(|mask| mask & ImageOperands::CONST_OFFSET.bits() != 0);
        let last = inst.args.len() - 1;
        if has_offset && let Some(Const::Composite(lanes)) = module.as_const(inst.args[last]) {
            let lane = self.signed_int(TypeId::I32);
            let vector = self.simple_type(Spv::TypeVector, &[lane, lanes.len() as u32]);
            let numbers = lanes.iter().map(|&it| module.as_bits(it).unwrap_or(0) as u32);
            let signed: Words = numbers.map(|it| self.intern(Spv::Constant, Some(lane), &[it], 0).0).collect();
            operands[last] = self.intern(Spv::ConstantComposite, Some(vector), &signed, 0).0;
        }
        operands
    }
}
