//! Imports constants, each once. A constant expression stays one, and `body` spells it out where code uses it.

use spv_infer_ir::limits::within;
use spv_infer_ir::{Args, CastOp, Const, Diagnostic, Module, Op, Result, TypeId, Value, limits, symbol};

use crate::Importer;
use crate::addresses::GepOffset;
use crate::instructions::plain_op;
use crate::llvm::LLVMValueKind::*;
use crate::llvm::{Bb, LLVMOpcode, LLVMTypeKind, Val, is_byte_constant};

impl<'c> Importer<'c> {
    pub(super) fn constant(&mut self, module: &mut Module, source: Val<'c>) -> Result<Value> {
        if let Some(&known) = self.constants.get(&source) {
            return Ok(known);
        }
        self.depth = within(self.depth + 1, limits::NESTING, "the nesting of a constant")?;
        let value = self.new_constant(module, source)?;
        self.depth -= 1;
        self.constants.insert(source, value);
        Ok(value)
    }

    fn new_constant(&mut self, module: &mut Module, source: Val<'c>) -> Result<Value> {
        let ty = self.ty(module, source.ty())?;
        let count = module.types.member_count(ty);
        let kind = if is_byte_constant(source.kind()) { LLVMConstantIntValueKind } else { source.kind() };
        let constant = match kind {
            LLVMConstantIntValueKind | LLVMConstantFPValueKind if !module.types.is_vector(ty) => {
                match &self.unit.words(source).ok_or_else(|| unsupported(source))?[..] {
                    &[bits] => Const::Bits(bits),
                    words => Const::Wide(words.into()),
                }
            }
            LLVMConstantDataArrayValueKind | LLVMConstantDataVectorValueKind => {
                let element = module.types.member(ty, 0).ty;
                let data = source.raw_data();
                let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let elements = data.chunks(data.len() / count as usize);
                Const::Composite(elements.map(|bytes| module.constant(element, Const::Bits(number(bytes)))).collect())
            }
            // A number whose type is a vector is that number in every lane.
            LLVMConstantIntValueKind
            | LLVMConstantFPValueKind
            | LLVMConstantArrayValueKind
            | LLVMConstantStructValueKind
            | LLVMConstantVectorValueKind => Const::Composite(
                (0..count as u32).map(|index| self.constant(module, source.element(index))).collect::<Result<_>>()?,
            ),
            LLVMConstantAggregateZeroValueKind
            | LLVMConstantPointerNullValueKind
            | LLVMConstantTargetNoneValueKind
            | LLVMConstantTokenNoneValueKind => Const::Zero,
            LLVMUndefValueValueKind | LLVMPoisonValueKind => Const::Undef,
            LLVMFunctionValueKind | LLVMGlobalVariableValueKind if self.absent.contains(&source) => Const::Zero,
            LLVMFunctionValueKind => Const::Function(self.function(module, source)?),
            LLVMGlobalAliasValueKind => return self.constant(module, source.aliasee()),
            LLVMGlobalVariableValueKind => {
                let global = self.global(module, source)?;
                let address = module.address_of(global);
                return Ok(module.cast_constant(CastOp::Space, address, ty));
            }
            LLVMBlockAddressValueKind => {
                let label = module.u32(self.label(source.addressed_block()));
                return Ok(module.cast_constant(CastOp::IntToPtr, label, ty));
            }
            LLVMMetadataAsValueValueKind => Const::Text(crate::text(source.metadata_text().unwrap_or_default())),
            LLVMConstantExprValueKind => return self.expression(module, source, ty),
            LLVMGlobalIFuncValueKind => {
                let name = symbol(&self.symbol_name(source));
                return Err(Diagnostic::new(format!("{name} is an ifunc, which only a dynamic linker can resolve"))
                    .help("call one version of it directly, and remove `target_clones` or `ifunc`"));
            }
            _ => return Err(unsupported(source)),
        };
        Ok(module.constant(ty, constant))
    }

    fn expression(&mut self, module: &mut Module, source: Val<'c>, ty: TypeId) -> Result<Value> {
        if let Some(pointer) = self.round_trip_source(source) {
            let pointer = self.constant(module, pointer)?;
            return Ok(module.cast_constant(CastOp::Space, pointer, ty));
        }
        let args: Args = (0..source.operand_count())
            .map(|index| self.constant(module, source.operand(index)))
            .collect::<Result<_>>()?;
        let (op, args) = match (source.constant_opcode(), plain_op(source.constant_opcode())) {
            (LLVMOpcode::LLVMGetElementPtr, _) => {
                let stepped_through = self.ty(module, source.source_type())?;
                let GepOffset { offset, args } = GepOffset::of_gep(module, stepped_through, &args);
                (Op::Offset(Box::new(offset)), args)
            }
            // Only a byte type has a `bitcast` to or from a pointer.
            (_, Some(Op::Cast(CastOp::Bitcast)))
                if module.types.is_pointer(ty)
                    != (source.operand(0).ty().kind() == LLVMTypeKind::LLVMPointerTypeKind) =>
            {
                let op = if module.types.is_pointer(ty) { CastOp::IntToPtr } else { CastOp::PtrToInt };
                return Ok(module.cast_constant(op, args[0], ty));
            }
            (_, Some(Op::Cast(op))) => return Ok(module.cast_constant(op, args[0], ty)),
            (_, Some(op)) => (op, args),
            _ => return Err(unsupported(source)),
        };
        Ok(module.constant(ty, Const::Expr(op, args[..].into())))
    }

    /// The number that stands for a block's address. It is never 0, so that it differs from null.
    pub(super) fn label(&mut self, block: Bb<'c>) -> u32 {
        let next = self.labels.len() as u32 + 1;
        *self.labels.entry(block).or_insert(next)
    }
}

fn unsupported(source: Val) -> Diagnostic {
    Diagnostic::new(format!("the constant `{}` has no meaning on a device", source.printed()))
}
