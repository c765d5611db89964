//! Tells the integers that are computed from a pointer's address from those that the host may have supplied.

use cranelift_entity::SecondaryMap;

use crate::ir::*;

/// How many instructions one question may look at.
const BUDGET: u32 = 64;

pub struct Integers<'m> {
    module: &'m Module,
    calls: SecondaryMap<FuncId, Vec<(FuncId, &'m Inst)>>,
}

impl<'m> Integers<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut calls = SecondaryMap::<_, Vec<_>>::new();
        for (caller, inst) in module.bodies().flat_map(|(id, body)| body.code().map(move |(_, inst)| (id, inst))) {
            if let Op::Call(callee) = inst.op {
                calls[callee].push((caller, inst));
            }
        }
        Self { module, calls }
    }

    /// Whether, on every path, the integer is one of the module's own addresses, moved or masked.
    pub fn is_own_address(&self, function: FuncId, value: Value) -> bool {
        self.is_derived(function, value, &mut Vec::new(), &mut { BUDGET })
    }

    fn is_derived(&self, function: FuncId, value: Value, open: &mut Vec<(FuncId, Value)>, budget: &mut u32) -> bool {
        let body = self.module.body(function);
        let Some(inst) = body.definition(value).filter(|_| *budget > 0) else { return false };
        *budget -= 1;
        if open.contains(&(function, value)) {
            return true;
        }
        open.push((function, value));
        let mut derived = |function, value| self.is_derived(function, value, open, budget);
        let answer = match inst.op {
            Op::Cast(CastOp::PtrToInt) => true,
            Op::Binary(BinOp::Add | BinOp::And | BinOp::Or) => inst.args.iter().any(|&arg| derived(function, arg)),
            Op::Binary(BinOp::Sub | BinOp::Xor) => inst.args[1].as_const().is_some() && derived(function, inst.args[0]),
            Op::Phi(_) => inst.args.iter().all(|&arg| derived(function, arg)),
            Op::Select => inst.args[1..].iter().all(|&arg| derived(function, arg)),
            Op::Call(callee) => self.module.functions[callee].body.as_ref().is_some_and(|body| {
                body.code().filter(|(_, inst)| inst.op == Op::Return).all(|(_, inst)| derived(callee, inst.args[0]))
            }),
            Op::Param if !self.module.functions[function].is_root() => {
                let position = body.params.iter().position(|&param| value == param.into());
                position.is_some_and(|position| {
                    self.calls[function].iter().all(|(caller, call)| derived(*caller, call.args[position]))
                })
            }
            _ => false,
        };
        open.pop();
        answer
    }
}
