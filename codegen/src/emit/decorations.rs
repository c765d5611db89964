//! Decorations and execution modes, checked against the grammar.

use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::{BuiltIn, Capability, Decoration as Kind, ExecutionMode, LinkageType, Op as Spv};
use spv_infer_ir::{Decoration, Metadata};
use spv_infer_targets::native;

use super::Id;
use super::needs::is_vendor_only;
use super::state::{Emitter, Words};
use super::words::encode;

pub fn has(decorations: &[Decoration], kind: Kind) -> bool {
    native::find_decoration(decorations, kind).is_some()
}

/// Whether a number is a value of its kind of operand, for the enumerations that need no capability of their own.
fn is_defined(kind: Option<OperandKind>, number: u64) -> bool {
    let word = number as u32;
    match kind {
        Some(OperandKind::LinkageType) => LinkageType::from_u32(word).is_some(),
        Some(OperandKind::FPFastMathMode) => spirv::FPFastMathMode::from_bits(word).is_some(),
        _ => true,
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn decorate(&mut self, id: Id, kind: Kind, operands: &[u32]) {
        self.out.annotations.put_parts(Spv::Decorate, &[id, kind as u32], operands);
    }

    pub(super) fn link(&mut self, id: Id, name: &str, is_defined: bool) {
        let linkage = if is_defined { LinkageType::Export } else { LinkageType::Import };
        self.require(Capability::Linkage);
        self.out.annotations.put_text(Spv::Decorate, &[id, Kind::LinkageAttributes as u32], name, &[linkage as u32]);
    }

    /// A vendor's decorations are tuning hints for that vendor's hardware, and are left out.
    pub(super) fn decorate_all(&mut self, id: Id, decorations: &[Decoration]) {
        for (index, decoration) in decorations.iter().enumerate() {
            let Some(kind) = Kind::from_u32(decoration.kind) else {
                self.fail(format!("SPIR-V has no decoration {}", decoration.kind));
                continue;
            };
            let operand = Operand::Decoration(kind);
            let is_repeat = |earlier: &Decoration| {
                earlier == decoration
                    || earlier.kind == decoration.kind && !matches!(kind, Kind::FuncParamAttr | Kind::UserSemantic)
            };
            if decorations[..index].iter().any(is_repeat) || is_vendor_only(&operand) {
                continue;
            }
            let (words, has_ids) = self.enumerant(Spv::Decorate, &operand, decoration);
            self.out.annotations.put_parts(if has_ids { Spv::DecorateId } else { Spv::Decorate }, &[id], &words);
        }
    }

    pub(super) fn execution_mode(&mut self, entry: Id, mode: &Decoration) {
        let Some(operand) = ExecutionMode::from_u32(mode.kind).map(Operand::ExecutionMode) else {
            self.fail(format!("SPIR-V has no execution mode {}", mode.kind));
            return;
        };
        if !is_vendor_only(&operand) {
            let (words, has_ids) = self.enumerant(Spv::ExecutionMode, &operand, mode);
            self.out.modes.put_parts(if has_ids { Spv::ExecutionModeId } else { Spv::ExecutionMode }, &[entry], &words);
        }
    }

    /// The enumerant's number and its operands, and whether those are ids.
    fn enumerant(&mut self, op: Spv, operand: &Operand, given: &Decoration) -> (Words, bool) {
        let first = given.operands.first().and_then(Metadata::as_int);
        if self.admitted.insert((op, given.kind, first)) {
            self.admit(operand, first.unwrap_or(0) as u32);
        }
        let expected = operand.additional_operands();
        let is_fixed = expected.iter().all(|operand| operand.quantifier == OperandQuantifier::One);
        if is_fixed && expected.len() != given.operands.len() {
            self.fail(format!("{operand} takes {} operands, not {}", expected.len(), given.operands.len()));
        }
        let mut words = Words::from_slice(&[given.kind]);
        let mut has_ids = false;
        for (index, item) in given.operands.iter().enumerate() {
            let kind = expected.get(index).or(expected.last()).map(|operand| operand.kind);
            let is_id = matches!(kind, Some(OperandKind::IdRef | OperandKind::IdScope));
            has_ids |= is_id;
            match (item, kind == Some(OperandKind::LiteralString)) {
                (&Metadata::Int(number), false) if !is_defined(kind, number) => {
                    words.push(self.fail(format!("{operand} has the operand {number}, which SPIR-V does not define")));
                }
                (&Metadata::Int(number), false) => {
                    words.push(if is_id { self.u32(number as u32) } else { number as u32 })
                }
                (&Metadata::Value(value), _) if is_id => words.push(self.constant(value)),
                (Metadata::Text(text), true) => words.extend(encode(text)),
                _ => {
                    words.push(self.fail(format!("{operand} has an operand of the wrong kind: operand {}", index + 1)))
                }
            }
        }
        if has_ids {
            self.need(|needs| needs.version((1, 2), &operand.to_string()));
        }
        (words, has_ids)
    }

    fn admit(&mut self, operand: &Operand, first: u32) {
        use ExecutionMode::*;
        let version = match operand {
            Operand::Decoration(Kind::MaxByteOffset) => (1, 1),
            Operand::ExecutionMode(Initializer | Finalizer | SubgroupSize | SubgroupsPerWorkgroup) => (1, 1),
            Operand::Decoration(Kind::UserSemantic) => (1, 4),
            _ => (1, 0),
        };
        self.need(|needs| needs.version(version, &operand.to_string()));
        if version < (1, 4) {
            self.need(|needs| needs.operand(operand));
        }
        // No capability stands for this mode's extension.
        if *operand == Operand::ExecutionMode(MaximallyReconvergesKHR) {
            self.need(|needs| needs.extension(&operand.required_extensions()));
        }
        let inner = match operand {
            Operand::Decoration(Kind::BuiltIn) => BuiltIn::from_u32(first).map(Operand::BuiltIn),
            Operand::Decoration(Kind::FuncParamAttr) => {
                spirv::FunctionParameterAttribute::from_u32(first).map(Operand::FunctionParameterAttribute)
            }
            Operand::Decoration(Kind::FPRoundingMode) => {
                spirv::FPRoundingMode::from_u32(first).map(Operand::FPRoundingMode)
            }
            _ => return,
        };
        match inner {
            Some(inner) => self.need(|needs| needs.operand(&inner)),
            None => _ = self.fail(format!("SPIR-V has no {operand} {first}")),
        }
    }
}
