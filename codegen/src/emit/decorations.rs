//! Decorations and execution modes, checked against the grammar.

use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::{BuiltIn, Capability, Decoration as Kind, ExecutionMode, FPFastMathMode, LinkageType, Op as Spv};
use spv_infer_ir::{Const, Decoration, InstKind, Metadata, TypeId};
use spv_infer_targets::extensions::{
    GLOBAL_VARIABLE_DECORATIONS, LINK_ONCE_ODR, UNLISTED_CAPABILITY, UNLISTED_DECORATIONS,
};
use spv_infer_targets::{Dialect, native};

use super::Id;
use super::state::{Emitter, Words};
use super::words::encode;

/// The capabilities of the extensions' decorations and modes that change what floats compute.
const OF_FLOAT_RESULTS: [Capability; 8] = [
    Capability::DenormPreserve,
    Capability::DenormFlushToZero,
    Capability::SignedZeroInfNanPreserve,
    Capability::RoundingModeRTE,
    Capability::RoundingModeRTZ,
    Capability::RoundToInfinityINTEL,
    Capability::FloatingPointModeINTEL,
    Capability::FunctionFloatControlINTEL,
];

pub fn has(decorations: &[Decoration], kind: Kind) -> bool {
    native::find_decoration(decorations, kind).is_some()
}

/// Whether a number is a value of its kind of operand, for the enumerations that need no capability of their own.
fn is_defined(kind: Option<OperandKind>, number: u64) -> bool {
    let word = number as u32;
    match kind {
        Some(OperandKind::LinkageType) => LinkageType::from_u32(word).is_some(),
        Some(OperandKind::FPFastMathMode) => FPFastMathMode::from_bits(word).is_some(),
        _ => true,
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn decorate(&mut self, id: Id, kind: Kind, operands: &[u32]) {
        self.out.annotations.put_parts(Spv::Decorate, &[id, kind as u32], operands);
    }

    pub(super) fn link(&mut self, id: Id, name: &str, is_defined: bool, is_link_once: bool) {
        let linkage = match is_defined {
            false => LinkageType::Import,
            true if is_link_once && self.profile.environment.extensions.allows(LINK_ONCE_ODR) => {
                self.need(|needs| needs.extension(&[LINK_ONCE_ODR]));
                LinkageType::LinkOnceODR
            }
            true => LinkageType::Export,
        };
        self.require(Capability::Linkage);
        self.out.annotations.put_text(Spv::Decorate, &[id, Kind::LinkageAttributes as u32], name, &[linkage as u32]);
    }

    pub(super) fn decorate_all(&mut self, id: Id, decorations: &[Decoration]) {
        for (index, decoration) in decorations.iter().enumerate() {
            if UNLISTED_DECORATIONS.contains(&decoration.kind) {
                self.unlisted_decoration(id, decoration);
                continue;
            }
            let Some(kind) = Kind::from_u32(decoration.kind) else {
                self.fail(format!("SPIR-V has no decoration {}", decoration.kind));
                continue;
            };
            let operand = Operand::Decoration(kind);
            let is_repeat = |earlier: &Decoration| {
                use Kind::{CacheControlLoadINTEL, CacheControlStoreINTEL, FuncParamAttr, UserSemantic};
                let may_recur =
                    matches!(kind, FuncParamAttr | UserSemantic | CacheControlLoadINTEL | CacheControlStoreINTEL);
                earlier == decoration || earlier.kind == decoration.kind && !may_recur
            };
            if decorations[..index].iter().any(is_repeat) || self.is_left_out(&operand) {
                continue;
            }
            // A kernel forbids fusing by a mode.
            if kind == Kind::NoContraction && self.profile.dialect() == Dialect::Kernel {
                continue;
            }
            // Intel's front ends say with a number whether a decoration that takes no operand applies.
            if let [Metadata::Int(applies @ (0 | 1))] = decoration.operands[..]
                && operand.additional_operands().is_empty()
            {
                let bare = Decoration { kind: decoration.kind, operands: Vec::new() };
                self.decorate_all(id, (applies == 1).then_some(bare).as_slice());
                continue;
            }
            let (words, has_ids) = self.enumerant(Spv::Decorate, &operand, decoration);
            self.out.annotations.put_parts(if has_ids { Spv::DecorateId } else { Spv::Decorate }, &[id], &words);
        }
    }

    /// One of `UNLISTED_DECORATIONS`. A driver that has only the later extension gets that form of host access.
    fn unlisted_decoration(&mut self, id: Id, given: &Decoration) {
        if !self.profile.environment.extensions.has(GLOBAL_VARIABLE_DECORATIONS) {
            if given.kind == *UNLISTED_DECORATIONS.start() {
                self.decorate_all(id, &[Decoration { kind: Kind::HostAccessINTEL as u32, ..given.clone() }]);
            }
            return;
        }
        self.need(|needs| needs.extension(&[GLOBAL_VARIABLE_DECORATIONS]));
        self.needs.unlisted.insert(UNLISTED_CAPABILITY);
        let mut words = Words::new();
        for operand in &given.operands {
            match operand {
                Metadata::Int(number) => words.push(*number as u32),
                Metadata::Text(text) => words.extend(encode(text)),
                _ => _ = self.fail(format!("decoration {} takes only numbers and strings", given.kind)),
            }
        }
        self.out.annotations.put_parts(Spv::Decorate, &[id, given.kind], &words);
    }

    /// A hint is left out if its extension is not allowed. What changes a result is kept, and so is refused.
    fn is_left_out(&self, operand: &Operand) -> bool {
        let is_about_floats = || operand.required_capabilities().iter().any(|it| OF_FLOAT_RESULTS.contains(it));
        let changes_results = || {
            *operand == Operand::Decoration(Kind::NonUniform) || is_about_floats() && self.module.has(InstKind::Float)
        };
        self.needs.is_out_of_reach(operand) && !changes_results()
    }

    pub(super) fn execution_mode(&mut self, entry: Id, mode: &Decoration) {
        let Some(operand) = ExecutionMode::from_u32(mode.kind).map(Operand::ExecutionMode) else {
            self.fail(format!("SPIR-V has no execution mode {}", mode.kind));
            return;
        };
        if !self.is_left_out(&operand) {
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
                (&Metadata::Int(bits), false) if kind == Some(OperandKind::FPFastMathMode) => {
                    words.push(self.fast_math_mode(FPFastMathMode::from_bits_truncate(bits as u32)));
                }
                (&Metadata::Int(number), false) => {
                    words.push(if is_id { self.u32(number as u32) } else { number as u32 })
                }
                // Metadata names a type by an undefined value of it.
                (&Metadata::Value(value), _) if is_id && self.module.as_const(value) == Some(&Const::Undef) => {
                    let ty = self.module.consts.ty(value.as_const().expect("it is undefined"));
                    // Only a float is ever named, and an `i16` is how the IR holds a `bfloat`.
                    words.push(if ty == TypeId::I16 { self.bfloat_type(1) } else { self.value_type(ty) });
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

    /// Each flag only allows something, so one that needs an extension which the driver lacks is left out.
    fn fast_math_mode(&mut self, given: FPFastMathMode) -> u32 {
        let is_in_reach = |&flag: &FPFastMathMode| !self.needs.is_out_of_reach(&Operand::FPFastMathMode(flag));
        let mut kept: FPFastMathMode = given.iter().filter(is_in_reach).collect();
        if !kept.contains(FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_REASSOC) {
            kept.remove(FPFastMathMode::ALLOW_TRANSFORM);
        }
        for flag in kept {
            self.need(|needs| needs.operand(&Operand::FPFastMathMode(flag)));
        }
        kept.bits()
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
