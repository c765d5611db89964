//! Instructions that a lowering chose for the target. The grammar says what each one needs.
//!
//! `OpGroupNonUniformBallot`, for one, brings its capability with no code here that names it.

use rspirv::dr::Operand;
use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, OperandKind};
use smallvec::smallvec;
use spirv::{Capability, Op as Spv};
use spv_infer_ir::*;
use spv_infer_targets::Dialect;
use spv_infer_targets::extensions::RELAXED_PRINTF;

use super::code::LastStep;
use super::needs::Refusal;
use super::state::{Emitter, Words};
use super::{Id, images};

/// The earliest revision of the set that has all of a module's instructions. Hosts know no later one than they need to.
pub fn reflection_set(module: &Module) -> &'static str {
    use spirv::NonsemanticClspvreflectionOp::{NormalizedSamplerMaskPushConstant, WorkgroupVariableSize};
    let has = |wanted: spirv::NonsemanticClspvreflectionOp| {
        module.trailer.iter().any(|&item| {
            matches!(module.as_const(item), Some(Const::Expr(Op::Native(it), _)) if it.set == NativeSet::Reflection && it.opcode == wanted as u32)
        })
    };
    if has(WorkgroupVariableSize) {
        "NonSemantic.ClspvReflection.7"
    } else if has(NormalizedSamplerMaskPushConstant) {
        "NonSemantic.ClspvReflection.6"
    } else {
        "NonSemantic.ClspvReflection.5"
    }
}

fn has_operand(grammar: &Instruction, kind: OperandKind) -> bool {
    grammar.operands.iter().take(2).any(|operand| operand.kind == kind)
}

impl Emitter<'_> {
    pub(super) fn core_grammar(&mut self, opcode: u32) -> &'static Instruction<'static> {
        if let Some(known) = self.grammar.0.get(&opcode) {
            return known;
        }
        let grammar = INSTRUCTION_TABLE.lookup_opcode(opcode).expect("a native comes from the grammar");
        let version = match grammar.opcode {
            Spv::SizeOf => (1, 1),
            Spv::CopyLogical | Spv::PtrEqual | Spv::PtrNotEqual | Spv::PtrDiff => (1, 4),
            _ => (1, 0),
        };
        self.need(|needs| needs.version(version, grammar.opname));
        self.need(|needs| needs.any_capability(grammar.capabilities));
        self.need(|needs| needs.extension(grammar.extensions));
        self.grammar.0.insert(opcode, grammar);
        grammar
    }

    /// The operands that open an extended instruction, or none for a core one.
    fn extended(&mut self, native: Native) -> Option<[u32; 2]> {
        let name = match native.set {
            NativeSet::Core => return None,
            NativeSet::OpenCl => "OpenCL.std",
            NativeSet::Glsl => "GLSL.std.450",
            NativeSet::Reflection => self.reflection_set,
        };
        if !self.imports.contains_key(name) {
            let dialect = if native.set == NativeSet::OpenCl { Dialect::Kernel } else { Dialect::Shader };
            if dialect != self.profile.dialect() {
                self.fail(format!("{name}'s {} does not exist on {}", native.name, self.config.target));
            } else if native.set == NativeSet::Reflection {
                self.need(|needs| needs.extension(&["SPV_KHR_non_semantic_info"]));
            }
            let id = self.fresh();
            self.imports.insert(name, id);
        }
        Some([self.imports[name], native.opcode])
    }

    /// Gives the last step of an instruction with a result, or writes one that has none.
    pub(super) fn native(&mut self, body: &Body, id: InstId, native: Native) -> Option<LastStep> {
        let module = self.module;
        let inst = &body[id];
        if let Some(opening) = self.extended(native) {
            let is_printf = (native.set, native.opcode) == (NativeSet::OpenCl, spirv::OpenclStd100Op::printf as u32);
            if is_printf && module.types.space(module.type_of(body, inst.args[0])) != Some(Space::CONSTANT) {
                self.need(|needs| needs.extension(&[RELAXED_PRINTF]));
            }
            let mut operands = Words::from_slice(&opening);
            operands.extend(inst.args.iter().map(|&arg| self.value(arg)));
            return Some((Spv::ExtInst, operands));
        }
        let grammar = self.core_grammar(native.opcode);
        if grammar.opname.starts_with("Constant") || grammar.opname.starts_with("SpecConstant") {
            return Some((Spv::CopyObject, smallvec![self.native_constant(native, inst.ty, &inst.args)]));
        }
        if grammar.opcode == Spv::CooperativeMatrixLengthKHR {
            return Some((grammar.opcode, smallvec![self.ty(module.type_of(body, inst.args[0]))]));
        }
        let mut operands = self.values(&inst.args);
        if grammar.opcode == Spv::AccessChain {
            return Some(self.matrix_element(module.type_of(body, inst.args[0]), inst.ty, &operands));
        }
        self.local.callees.extend(inst.args.iter().filter_map(|&arg| match module.as_const(arg) {
            Some(&Const::Function(function)) if module.functions[function].entry.is_none() => Some(function),
            _ => None,
        }));
        self.operand_needs(body, inst, grammar);
        let image = inst.args.first().and_then(|&arg| module.types.as_opaque(module.type_of(body, arg)));
        let moves_texels = ["ImageRead", "ImageFetch", "ImageSample", "ImageGather", "ImageWrite"];
        if image.is_some_and(images::is_signed) && moves_texels.iter().any(|name| grammar.opname.starts_with(name)) {
            if grammar.opcode != Spv::ImageWrite {
                let signed = self.signed_int(inst.ty);
                return Some((Spv::Bitcast, smallvec![self.helper(grammar.opcode, signed, &operands)]));
            }
            let [_, _, texel] = leading(&inst.args);
            let signed = self.signed_int(module.type_of(body, texel));
            operands[2] = self.helper(Spv::Bitcast, signed, &[operands[2]]);
        }
        if has_operand(grammar, OperandKind::IdResult) {
            return Some((grammar.opcode, operands));
        }
        self.local.code.put(grammar.opcode, &operands);
        None
    }

    /// The address of one element of a cooperative matrix, as the pointer that the solver chose.
    fn matrix_element(&mut self, matrix_pointer: TypeId, wanted: TypeId, operands: &[Id]) -> LastStep {
        let types = &self.module.types;
        let Type::TypedPtr(space, matrix) = types[matrix_pointer] else { unreachable!("pointers are typed") };
        let element = types.as_opaque(matrix).expect("only a matrix has a native chain").types[0];
        let exact = self.pointer_to(space, element);
        if exact == self.ty(wanted) {
            return (Spv::AccessChain, operands.into());
        }
        (Spv::Bitcast, smallvec![self.helper(Spv::AccessChain, exact, operands)])
    }

    /// What an instruction needs because of its operands' types and values.
    fn operand_needs(&mut self, body: &Body, inst: &Inst, grammar: &Instruction) {
        use Capability::*;
        let module = self.module;
        let types = &self.module.types;
        let kinds = grammar.operands.iter().map(|operand| operand.kind);
        let kinds = kinds.filter(|kind| !matches!(kind, OperandKind::IdResult | OperandKind::IdResultType));
        for (position, (kind, &arg)) in kinds.zip(&inst.args).enumerate() {
            let is_subgroup =
                kind == OperandKind::IdScope && module.as_bits(arg) == Some(spirv::Scope::Subgroup as u64);
            if is_subgroup && self.profile.dialect() == Dialect::Shader {
                self.require(GroupNonUniform);
            }
            let Some(&Const::Literal(word)) = module.as_const(arg) else { continue };
            match kind {
                OperandKind::GroupOperation => {
                    let operation = spirv::GroupOperation::from_u32(word).map(Operand::GroupOperation);
                    let unknown = || Refusal::InNoTarget("a group operation that SPIR-V defines".into());
                    self.need(|needs| needs.operand(&operation.ok_or_else(unknown)?));
                }
                OperandKind::ImageOperands => {
                    let expected = spirv::ImageOperands::from_bits(word)
                        .map(|mask| Operand::ImageOperands(mask).additional_operands().len());
                    if expected != Some(inst.args.len() - position - 1) {
                        self.fail(format!(
                            "the image operands of Op{} are not those that its mask lists",
                            grammar.opname
                        ));
                    }
                    if grammar.opcode == Spv::ImageWrite && word & spirv::ImageOperands::LOD.bits() != 0 {
                        self.require(ImageMipmap);
                    }
                    for operand in spirv::ImageOperands::from_bits_truncate(word).iter() {
                        self.need(|needs| needs.operand(&Operand::ImageOperands(operand)));
                        if (spirv::ImageOperands::SIGN_EXTEND | spirv::ImageOperands::ZERO_EXTEND).contains(operand) {
                            self.need(|needs| needs.version((1, 4), "an image access with an explicit sign"));
                        }
                    }
                }
                _ => {}
            }
        }
        let Some(first) = inst.args.first().map(|&arg| module.type_of(body, arg)) else { return };
        let has_no_format =
            self.profile.dialect() == Dialect::Shader && types.as_opaque(first).is_some_and(images::has_unknown_format);
        self.require(match grammar.opcode {
            Spv::ImageRead if has_no_format => StorageImageReadWithoutFormat,
            Spv::ImageWrite if has_no_format => StorageImageWriteWithoutFormat,
            Spv::Dot if types.is_bfloat(first) => BFloat16DotProductKHR,
            Spv::SDot | Spv::UDot | Spv::SUDot | Spv::SDotAccSat | Spv::UDotAccSat | Spv::SUDotAccSat => {
                match (types.lane(first), types.lanes(first)) {
                    (_, 1) => DotProductInput4x8BitPacked,
                    (TypeId::I8, 4) => DotProductInput4x8Bit,
                    _ => DotProductInputAll,
                }
            }
            _ if grammar.opname.starts_with("Atomic") => return self.note_atomic(first),
            _ => return,
        });
    }

    /// A native instruction outside any function: a constant, a decoration of one, or reflection.
    pub(super) fn native_constant(&mut self, native: Native, ty: TypeId, args: &[Value]) -> Id {
        let operands: Words = args.iter().map(|&arg| self.constant(arg)).collect();
        if let Some([set, number]) = self.extended(native) {
            let head = [self.ty(ty), self.fresh(), set, number];
            self.out.trailer.put_parts(Spv::ExtInst, &head, &operands);
            return head[1];
        }
        let grammar = self.core_grammar(native.opcode);
        if !has_operand(grammar, OperandKind::IdResult) {
            self.out.annotations.put(grammar.opcode, &operands);
            return self.fresh();
        }
        let ty = self.ty(ty);
        self.intern(grammar.opcode, Some(ty), &operands, 0).0
    }
}
