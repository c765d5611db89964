//! Tells what each call calls: an instance, or the functions that a pointer may hold.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::Report;
use super::answers::{Call, Targets};
use super::vtables::Vtables;

/// The types of a function's parameters, and then that of its result.
type Signature = Vec<TypeId>;

pub struct Calls<'r> {
    report: &'r Report,
    /// The position of each instance in the report.
    positions: FxHashMap<FuncId, usize>,
    /// How many functions of each signature have their addresses taken.
    candidates: FxHashMap<Signature, usize>,
    vtables: Vtables,
}

fn signature_of(function: &Function) -> Signature {
    function.params.iter().map(|param| param.ty).chain([function.result]).collect()
}

impl<'r> Calls<'r> {
    pub fn new(report: &'r Report, positions: FxHashMap<FuncId, usize>) -> Self {
        let mut candidates = FxHashMap::default();
        let mut addressed: Vec<FuncId> = report.module.addressed_functions().collect();
        addressed.sort_unstable();
        addressed.dedup();
        for function in addressed {
            *candidates.entry(signature_of(&report.module.functions[function])).or_default() += 1;
        }
        Self { report, positions, candidates, vtables: Vtables::new(&report.module) }
    }

    pub fn of(&self, function: FuncId) -> Vec<Call> {
        let module = &self.report.module;
        let mut calls = Vec::new();
        for (id, inst) in module.body(function).code() {
            let callee = match inst.op {
                Op::Call(callee) if !module.functions[callee].name.starts_with("llvm.") => Some(callee),
                Op::CallIndirect => None,
                _ => continue,
            };
            calls.push(Call {
                instruction: self.report.instruction((function, id)),
                result: module.names.spelling(inst.origin.name),
                callee: callee.map(|callee| module.functions[callee].name.to_string()),
                instance: callee.and_then(|callee| self.positions.get(&callee).copied()),
                targets: callee.is_none().then(|| self.targets(function, inst)),
            });
        }
        calls
    }

    fn targets(&self, function: FuncId, call: &Inst) -> Targets {
        let Report { module, pointees, .. } = self.report;
        let body = module.body(function);
        let arguments = call.call_arguments().iter().map(|&arg| module.type_of(body, arg));
        let signature: Signature = arguments.chain([call.ty]).collect();
        let class = pointees.answer_for_operand(module, function, call.pointer()).map(|answer| answer.class);
        let reached: Vec<FuncId> = match self.vtables.targets(module, body, call) {
            Some(methods) => methods.iter().copied().collect(),
            None => class.and_then(|class| pointees.facts.functions.get(&class)).cloned().unwrap_or_default(),
        };
        let fits = |function: &&Function| {
            let own = signature_of(function);
            own == signature
                || function.variadic && own.last() == signature.last() && signature.starts_with(&own[..own.len() - 1])
        };
        let inferred =
            reached.into_iter().map(|id| &module.functions[id]).filter(fits).map(|it| it.name.to_string()).collect();
        Targets { inferred, candidates: self.candidates.get(&signature).copied().unwrap_or(0) }
    }
}
