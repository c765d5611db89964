//! Constants.
//!
//! An address is not known until the module is loaded. So an initialiser such as `&table[2]` is an `OpSpecConstantOp`,
//! and a struct that holds it is an `OpSpecConstantComposite`.

use spirv::{Decoration, Op as Spv};
use spv_infer_ir::{CastOp, Const, ConstId, Flags, Op, Type, TypeId, Value};

use super::Id;
use super::state::{Constant, Emitter, Words};
use super::words::MAX_OPERANDS;

impl Emitter<'_> {
    pub(super) fn constant(&mut self, value: Value) -> Id {
        let Some(constant) = value.as_const() else { return self.internal_error("a constant is needed") };
        if self.constants[constant].id == 0 {
            self.constants[constant] = self.define_constant(constant);
        }
        self.constants[constant].id
    }

    fn define_constant(&mut self, constant: ConstId) -> Constant {
        let module = self.module;
        let ty = self.module.consts.ty(constant);
        let mut defined = Constant::default();
        let id = match &module.consts[constant] {
            &Const::Bits(bits) => self.number(ty, bits),
            Const::Zero | Const::Undef => self.null(ty),
            Const::Composite(parts) if parts.len() + 2 > MAX_OPERANDS => {
                self.exceed(format!("a constant has {} members, more than SPIR-V can encode", parts.len()))
            }
            Const::Composite(parts) => {
                let id = self.ty(ty);
                let members = parts.iter().map(|&part| self.constituent(part)).collect();
                let members = self.with_padding(ty, members);
                defined = self.merged(parts);
                let op = if defined.is_late { Spv::SpecConstantComposite } else { Spv::ConstantComposite };
                self.intern(op, Some(id), &members, 0).0
            }
            &Const::Global(global) => {
                defined.is_late = true;
                defined.has_address = true;
                self.variable(global)
            }
            &Const::Function(function) => self.entry_or_function(function),
            Const::Expr(Op::Cast(CastOp::PtrToInt), args)
                if let Some(&Const::Function(function)) = module.as_const(args[0]) =>
            {
                defined.is_late = true;
                self.function_address(function, ty)
            }
            Const::Expr(Op::Native(native), args) => {
                let id = self.native_constant(*native, ty, args);
                defined.is_late = native.name.starts_with("Spec");
                id
            }
            Const::Expr(op, args) => {
                let id = self.expression(op, ty, args);
                defined = Constant { is_late: true, ..self.merged(args) };
                id
            }
            &Const::Specialised { id: spec_id, default } => {
                let (op, literal) = literal(module.types.bits(ty), default, true);
                let ty = self.value_type(ty);
                let (id, _) = self.intern(op, Some(ty), &literal, constant.as_u32());
                self.decorate(id, Decoration::SpecId, &[spec_id]);
                defined.is_late = true;
                id
            }
            &Const::Literal(word) => word,
            Const::Text(text) => self.string(text),
            Const::Wide(_) => self.internal_error("an integer is too wide"),
        };
        Constant { id, ..defined }
    }

    fn merged(&self, parts: &[Value]) -> Constant {
        let parts = || parts.iter().filter_map(|part| part.as_const()).map(|part| self.constants[part]);
        Constant { id: 0, is_late: parts().any(|p| p.is_late), has_address: parts().any(|p| p.has_address) }
    }

    /// A composite takes constants only, and a variable is not one until it has been through an operation.
    fn constituent(&mut self, part: Value) -> Id {
        let id = self.constant(part);
        match (self.module.as_const(part), part.as_const()) {
            (Some(Const::Global(_)), Some(constant)) => {
                let ty = self.ty(self.module.consts.ty(constant));
                self.operation(Spv::Bitcast, ty, &[id])
            }
            (Some(Const::Function(_)), _) => self.fail("the address of a function cannot be stored"),
            _ => id,
        }
    }

    pub(super) fn operation(&mut self, op: Spv, ty: Id, operands: &[Id]) -> Id {
        let operands: Words = [op as u32].into_iter().chain(operands.iter().copied()).collect();
        self.intern(Spv::SpecConstantOp, Some(ty), &operands, 0).0
    }

    fn expression(&mut self, op: &Op, ty: TypeId, args: &[Value]) -> Id {
        let result = self.ty(ty);
        let ids: Words = args.iter().map(|&arg| self.constant(arg)).collect();
        let from = args.first().and_then(|arg| arg.as_const()).map_or(ty, |arg| self.module.consts.ty(arg));
        match *op {
            Op::Cast(cast) if self.module.types.lane(from) != TypeId::BOOL => {
                let steps = self.cast_steps(cast, from, ty);
                steps.into_iter().fold(ids[0], |value, (op, ty)| self.operation(op, ty, &[value]))
            }
            Op::Chain { step } => {
                let mut operands = ids;
                self.renumber_chain(from, step, args, &mut operands);
                self.operation(super::memory::chain_opcode(step, Flags::IN_BOUNDS), result, &operands)
            }
            Op::Binary(op) => self.operation(super::code::binary_opcode(op, ty == TypeId::BOOL), result, &ids),
            _ => self.fail("an initialiser has an expression that SPIR-V cannot evaluate"),
        }
    }

    /// A scalar with these bits, or a vector with them in every lane.
    pub(super) fn number(&mut self, ty: TypeId, bits: u64) -> Id {
        let id = self.value_type(ty);
        if let Type::Vector(lane, count) = self.module.types[ty] {
            let lanes = Words::from_elem(self.number(lane, bits), count as usize);
            return self.intern(Spv::ConstantComposite, Some(id), &lanes, 0).0;
        }
        let (op, literal) = literal(self.module.types.bits(ty), bits, false);
        self.intern(op, Some(id), &literal, 0).0
    }

    pub(super) fn u32(&mut self, value: u32) -> Id {
        self.number(TypeId::I32, value.into())
    }

    pub(super) fn null(&mut self, ty: TypeId) -> Id {
        if matches!(self.module.types[ty], Type::Int(_) | Type::Float(_)) {
            return self.number(ty, 0);
        }
        let id = self.value_type(ty);
        if self.module.types.is_pointer(ty) {
            self.note_variable_pointer(ty);
        }
        let op = if self.types.known[ty].contents.lacks_null { Spv::Undef } else { Spv::ConstantNull };
        self.intern(op, Some(id), &[], 0).0
    }
}

fn literal(width: u64, bits: u64, is_specialised: bool) -> (Spv, Words) {
    let [plain, specialised] = match (width, bits) {
        (1, 0) => [Spv::ConstantFalse, Spv::SpecConstantFalse],
        (1, _) => [Spv::ConstantTrue, Spv::SpecConstantTrue],
        _ => [Spv::Constant, Spv::SpecConstant],
    };
    let bits = bits & u64::MAX >> 64u64.saturating_sub(width.max(1));
    let count = if width == 1 { 0 } else { width.div_ceil(32).min(2) as usize };
    (if is_specialised { specialised } else { plain }, Words::from_slice(&[bits as u32, (bits >> 32) as u32][..count]))
}
