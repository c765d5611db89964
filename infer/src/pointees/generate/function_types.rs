//! The type variables of each function's parameters and result.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

use crate::pointees::terms::{Terms, is_mere_bytes};
use crate::unify::{Scheme, Table, Var};

#[derive(Clone)]
pub(super) struct Signature {
    /// A variable for each parameter that has pointers, and then for the result if it has.
    pub(super) vars: SmallVec<[Var; 4]>,
    /// `None` until the function has been solved.
    pub(super) scheme: Option<Scheme>,
}

#[derive(Default)]
pub struct Signatures(pub(super) SecondaryMap<FuncId, Option<Signature>>);

impl Signatures {
    pub(super) fn of(&mut self, module: &Module, terms: &mut Terms, id: FuncId, is_for_report: bool) -> &Signature {
        self.0[id].get_or_insert_with(|| {
            let types = &module.types;
            let function = &module.functions[id];
            let params = function.params.iter().map(|param| (param.ty, param.by_value.or(param.declared)));
            let mut vars = SmallVec::new();
            for (ty, declared) in params.chain([(function.result, None)]) {
                if types.is_pointer(ty) {
                    vars.push(match declared {
                        Some(pointee) if is_for_report && is_mere_bytes(types, pointee) => {
                            terms.of_size(types.size(pointee))
                        }
                        Some(pointee) => terms.of(types, pointee),
                        None => terms.table.unbound(),
                    });
                } else if types.has_pointers(ty) {
                    vars.push(terms.of(types, ty));
                }
            }
            Signature { vars, scheme: None }
        })
    }

    /// Gives a function that has been solved its scheme.
    pub fn generalise(&mut self, table: &mut Table, function: FuncId, shares_arrays: bool) -> &Scheme {
        let signature = self.0[function].as_mut().expect("generating a function's constraints makes its signature");
        signature.scheme.insert(table.generalise(&signature.vars, shares_arrays))
    }
}
