//! Computes at run time the constants that WGSL refuses.
//!
//! It has no infinity and no NaN, and a browser drops the sign of a constant zero. It also refuses a division by a constant
//! zero and a shift by too much, even on a path that never runs. So their bits are joined with a zero that is loaded from a
//! variable, which a driver then folds:
//!
//! ```text
//! fcmp oeq %x, +inf       =>       %bits = or (load @spv.zero), 0x7f800000
//!                                  fcmp oeq %x, (bitcast %bits)
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::addresses::{load_variable, typed_address};
use spv_infer_ir::*;

struct Constants {
    /// Those that are, or hold, an infinity, a NaN or a negative zero.
    unwritable: EntitySet<ConstId>,
    zero: Option<GlobalId>,
}

pub fn lower(module: &mut Module) -> Result<()> {
    let mut constants = Constants { unwritable: EntitySet::new(), zero: None };
    // The parts of a constant come before it.
    for (id, constant) in module.consts.iter() {
        let is_refused = match (constant, module.consts.ty(id)) {
            (&Const::Bits(bits), TypeId::F32) => !f32::from_bits(bits as u32).is_finite() || bits == 1 << 31,
            (&Const::Bits(bits), TypeId::F64) => !f64::from_bits(bits).is_finite(),
            (Const::Composite(parts), _) => parts.iter().any(|&part| constants.is_unwritable(part)),
            _ => false,
        };
        if is_refused {
            constants.unwritable.insert(id);
        }
    }
    constants.store_initialisers(module);
    for function in module.definitions() {
        constants.compute_operands(&mut Builder::new(module, function));
    }
    Ok(())
}

/// Whether some lane of the right operand is a constant that makes the operation undefined.
fn has_undefined_lane(module: &Module, inst: &Inst) -> bool {
    let Op::Binary(op @ (UDiv | SDiv | URem | SRem | Shl | LShr | AShr)) = inst.op else { return false };
    let is_shift = matches!(op, Shl | LShr | AShr);
    let width = module.types.lane_bits(inst.ty);
    module.any_part(inst.args[1], |lane| match *lane {
        Const::Bits(bits) if is_shift => bits >= width.into(),
        Const::Bits(0) | Const::Zero | Const::Undef => !is_shift,
        _ => false,
    })
}

/// WGSL evaluates such an operation itself, and refuses one that overflows or is outside its domain.
fn is_constant_expression(module: &Module, inst: &Inst) -> bool {
    let is_word =
        |arg: &Value| arg.as_const().is_some_and(|id| [TypeId::I32, TypeId::F32].contains(&module.consts.ty(id)));
    let computes =
        matches!(inst.op, Op::Binary(_) | Op::Cast(_) | Op::Native(Native { kind: NativeKind::Lanewise, .. }));
    computes && inst.args.iter().all(|arg| is_word(arg) && module.as_bits(*arg).is_some())
}

impl Constants {
    fn is_unwritable(&self, value: Value) -> bool {
        value.as_const().is_some_and(|id| self.unwritable.contains(id))
    }

    /// A private variable starts with zeros in those places, and each entry point stores what belongs there.
    fn store_initialisers(&mut self, module: &mut Module) {
        let mut stores = Vec::new();
        for id in module.globals.keys() {
            let Global { space: Space::PRIVATE, removed: false, initializer: Some(value), .. } = module.globals[id]
            else {
                continue;
            };
            let mut found = |path: &[u32], number| stores.push((id, path.to_vec(), number));
            module.globals[id].initializer = Some(self.without_refused(module, value, &mut Vec::new(), &mut found));
        }
        for entry in module.entries() {
            Builder::new(module, entry).at_entry(|b| {
                for (variable, path, number) in &stores {
                    let ty = b.ty(*number);
                    let mut pointer = typed_address(b, *variable);
                    if !path.is_empty() {
                        let args: Args = [pointer].into_iter().chain(path.iter().map(|&index| b.u32(index))).collect();
                        let typed = b.types.typed_ptr(Space::PRIVATE, ty);
                        pointer = b.emit(Op::Chain { step: false }, typed, &args);
                    }
                    b.store(pointer, *number, 4);
                }
            });
        }
    }

    fn without_refused(
        &self,
        module: &mut Module,
        value: Value,
        path: &mut Vec<u32>,
        found: &mut impl FnMut(&[u32], Value),
    ) -> Value {
        let Some(id) = value.as_const().filter(|_| self.is_unwritable(value)) else { return value };
        let ty = module.consts.ty(id);
        let Const::Composite(mut parts) = module.consts[id].clone() else {
            found(path, value);
            return module.zero(ty);
        };
        for (index, part) in (0..).zip(&mut parts) {
            path.push(index);
            *part = self.without_refused(module, *part, path, found);
            path.pop();
        }
        module.constant(ty, Const::Composite(parts))
    }

    fn compute_operands(&mut self, b: &mut Builder) {
        let mut places = Vec::new();
        for (id, inst) in b.body.code() {
            for (position, &arg) in inst.args.iter().enumerate() {
                if self.is_unwritable(arg)
                    || position == 1 && has_undefined_lane(b, inst)
                    || position == 0 && is_constant_expression(b, inst)
                {
                    places.push((id, position));
                }
            }
        }
        if places.is_empty() {
            return;
        }
        b.at_entry(|b| {
            let zero = self.load_zero(b);
            let mut computed = FxHashMap::default();
            for (id, position) in places {
                let constant = b.body[id].args[position];
                b.body[id].args[position] =
                    *computed.entry(constant).or_insert_with(|| self.compute(b, constant, zero));
            }
        });
    }

    fn load_zero(&mut self, b: &mut Builder) -> Value {
        let variable = *self.zero.get_or_insert_with(|| b.add_zeroed_word("spv.zero", Space::PRIVATE));
        load_variable(b, variable)
    }

    fn compute(&self, b: &mut Builder, constant: Value, zero: Value) -> Value {
        let ty = b.ty(constant);
        if b.types.is_int(b.types.lane(ty)) {
            let zero = b.resize(zero, b.types.lane(ty), false);
            let zeros = b.splat(zero, ty);
            return b.emit(Op::Binary(Or), ty, &[zeros, constant]);
        }
        if let Some(Const::Composite(parts)) = b.as_const(constant).cloned() {
            let computed = |&part| if self.is_unwritable(part) { self.compute(b, part, zero) } else { part };
            let parts: Args = parts.iter().map(computed).collect();
            return b.construct(ty, &parts);
        }
        let bits = b.as_bits(constant).expect("it is a float");
        let count = b.types.lane_bits(ty) / 32;
        let words: Args = (0..count).map(|word| b.binary_imm(Or, zero, (bits >> (32 * word)) as u32 as i64)).collect();
        let all_words = b.types.vector(TypeId::I32, count);
        let joined = b.join_lanes(all_words, &words);
        b.bitcast(joined, ty)
    }
}
