//! The instructions of `SPV_INTEL_function_pointers`. In the IR an address is an integer, and only here has a function type.

use spirv::{Capability, Op as Spv, StorageClass};
use spv_infer_ir::{ARGUMENT_ATTRIBUTE, FuncId, Function, TypeId};

use super::Id;
use super::code::LastStep;
use super::state::{Emitter, Words};

impl Emitter<'_> {
    /// A function's address, as a constant integer.
    pub(super) fn function_address(&mut self, function: FuncId, integer: TypeId) -> Id {
        let ty = self.function_pointer_type(&self.module.functions[function], 0);
        let target = self.function(function);
        let (pointer, _) = self.intern(Spv::ConstantFunctionPointerINTEL, Some(ty), &[target], 0);
        let integer = self.ty(integer);
        self.operation(Spv::ConvertPtrToU, integer, &[pointer])
    }

    /// A call to the address that is the first of `args`. `signature` has a parameter for each of those.
    pub(super) fn call_address(&mut self, result: Id, signature: &Function, mut args: Words) -> LastStep {
        let ty = self.function_pointer_type(signature, 1);
        args[0] = self.helper(Spv::ConvertUToPtr, ty, &[args[0]]);
        for (param, position) in signature.params[1..].iter().zip(0..) {
            for attribute in self.attributes(param) {
                self.out.annotations.put(Spv::Decorate, &[result, ARGUMENT_ATTRIBUTE, position, attribute as u32]);
            }
        }
        (Spv::FunctionPointerCallINTEL, args)
    }

    fn function_pointer_type(&mut self, function: &Function, skipped_params: usize) -> Id {
        self.require(Capability::FunctionPointersINTEL);
        let params = function.params[skipped_params..].iter().map(|param| param.ty);
        let types: Words = [function.result].into_iter().chain(params).map(|ty| self.value_type(ty)).collect();
        let signature = self.simple_type(Spv::TypeFunction, &types);
        self.simple_type(Spv::TypePointer, &[StorageClass::CodeSectionINTEL as u32, signature])
    }
}
