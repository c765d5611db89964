//! The typing rules of parameters, results and calls. A call flows its arguments into an instance of the callee's
//! scheme.

use smallvec::SmallVec;
use spv_infer_ir::*;

use super::Generator;
use super::function_types::Signatures;
use crate::pointees::constraints::{Node, PolymorphicCall, Priority, Rule, Subject};
use crate::unify::Var;

impl Generator<'_> {
    pub(super) fn signature(&mut self, id: FuncId, signatures: &mut Signatures) {
        let types = &self.module.types;
        let function = &self.module.functions[id];
        let mut vars = signatures.of(self.module, self.terms, id, self.is_for_report).vars.iter().copied();
        for (position, param) in function.params.iter().enumerate() {
            if !types.has_pointers(param.ty) {
                self.constraints.params.push(None);
                continue;
            }
            let var = vars.next().expect("the parameter has pointers");
            let pointer = match &function.body {
                Some(body) => self.bind_value(body.params[position], var),
                None => self.node(Subject::Param(position as u32), var),
            };
            self.constraints.params.push(Some(pointer));
            if !types.is_pointer(param.ty) {
                continue;
            }
            let is_class = param.source_pointee.is_some_and(|ty| self.module.source_types[ty].as_struct().is_some());
            if !is_class && param.declared.is_none() {
                self.refers_to_bytes(pointer, param.dereferenceable);
            }
            if let Some(ty) = param.source_pointee.filter(|_| is_class || param.hint.is_none()) {
                self.points_to(pointer, ty, Priority::Named);
            } else if let Some(hint) = param.hint {
                let hinted = self.spelled(hint);
                // Front ends spell `void *` as a pointer to bytes.
                match hint {
                    TypeId::I8 => self.constrain(Priority::Weak, Rule::Peers(hinted, pointer)),
                    _ => self.flow(Some(pointer), Some(hinted)),
                }
            }
        }
        self.constraints.result = vars.next().map(|var| self.node(Subject::Result, var));
        if let Some((result, ty)) =
            self.constraints.result.zip(function.source_pointee).filter(|_| types.is_pointer(function.result))
        {
            self.points_to(result, ty, Priority::Declared);
        } else if let Some(result) = self.constraints.result {
            self.refers_to_bytes(result, function.result_dereferenceable);
        }
    }

    /// A reference to a class that is not defined has one byte, which says nothing.
    fn refers_to_bytes(&mut self, pointer: Node, size: u32) {
        if size > 1 && self.is_for_report {
            let sized = self.terms.of_size(size.into());
            let sized = self.node(Subject::Address, sized);
            self.constrain(Priority::Named, Rule::Flow { from: pointer, to: sized });
        }
    }

    pub(super) fn call(&mut self, caller: FuncId, (id, inst): (InstId, &Inst), callee: FuncId, all: &mut Signatures) {
        let signature = all.of(self.module, self.terms, callee, self.is_for_report);
        let mut vars = SmallVec::<[Var; 8]>::from_slice(&signature.vars);
        match &signature.scheme {
            Some(scheme) => {
                vars.extend_from_slice(&scheme.quantified);
                self.terms.table.instantiate(&mut vars);
            }
            // A function calls itself at its own types.
            None if callee == caller => {}
            // This call closes a cycle, so the callee has no scheme yet. It is given one type for all its callers.
            None => {
                for &var in &vars {
                    self.terms.table.share(var);
                }
            }
        }
        let (instance, quantified) = vars.split_at(signature.vars.len());
        if !quantified.is_empty() {
            self.constraints.calls.push(PolymorphicCall { inst: id, callee, first_quantified: self.vars.next_key() });
            for &var in quantified {
                self.node(Subject::Quantified, var);
            }
        }
        let mut instance = instance.iter().copied();
        for (position, (param, &arg)) in self.module.functions[callee].params.iter().zip(&inst.args).enumerate() {
            if self.module.types.has_pointers(param.ty)
                && let (Some(var), Some(from)) = (instance.next(), self.operand(arg))
            {
                let to = self.node(Subject::Argument { call: id, position: position as u32 }, var);
                self.flow(Some(from), Some(to));
            }
        }
        let returned = instance.next().map(|var| self.node(Subject::Returned(id), var));
        self.flow(returned, self.constraints.node_of(id));
    }
}
