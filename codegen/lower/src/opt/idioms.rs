//! Writes a few operations in the form that a GPU's compiler knows.
//!
//! | LLVM writes | A driver needs | To |
//! |---|---|---|
//! | `or disjoint %i, 3` | `add %i, 3` | see that two accesses are neighbours, and join them |
//! | `%a < %b ? %a : %b`, with no NaNs | `FMin` | clamp for free, as part of another instruction |

use spirv::GlslStd450Op as Glsl;
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Legal, native};

pub fn rewrite(module: &mut Legal, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        let body = module.body(function);
        let changes: Vec<_> = body.code().filter_map(|(id, inst)| Some((id, better_form(body, inst)?))).collect();
        for (id, (op, operands, flags)) in changes {
            let inst = &mut module.body_mut(function)[id];
            inst.op = op;
            inst.args = Args::from_slice(&operands);
            inst.flags = flags;
        }
    }
    Ok(())
}

fn better_form(body: &Body, inst: &Inst) -> Option<(Op, [Value; 2], Flags)> {
    match (&inst.op, &inst.args[..]) {
        (Op::Binary(BinOp::Or), &[left, right]) if inst.flags.has(Flags::DISJOINT) && right.as_const().is_some() => {
            Some((Op::Binary(BinOp::Add), [left, right], Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP))
        }
        (Op::Select, &[condition, if_true, if_false]) if inst.flags.has(Flags::NO_SIGNED_ZEROS) => {
            let test = body.definition(condition).filter(|test| test.flags.has(Flags::NO_NANS))?;
            let [lesser, greater] = match (&test.op, &test.args[..]) {
                (Op::FCmp(Olt | Ole | Ult | Ule), &[left, right]) => [left, right],
                (Op::FCmp(Ogt | Oge | Ugt | Uge), &[left, right]) => [right, left],
                _ => return None,
            };
            let forms = [([lesser, greater], Glsl::FMin), ([greater, lesser], Glsl::FMax)];
            let (operands, function) = forms.into_iter().find(|&(arms, _)| arms == [if_true, if_false])?;
            Some((native::glsl_op(function, NativeKind::Lanewise), operands, inst.flags))
        }
        _ => None,
    }
}
