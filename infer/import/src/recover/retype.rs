//! Gives handles their types, and brings the constants, casts and declarations around them into line.
//!
//! In SPIR 1.2, `read_imagef(%image, i32 18, ...)` takes a sampler's flags. That constant becomes a call of
//! `__translate_sampler_initializer(i32 18)`, as clang writes it today.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::classes::{Claims, HandleTypes, Holder, may_hide_handle, may_hold_handles};
use super::handle_names::SignaturePart;

const SAMPLER_LITERAL: &str = "__translate_sampler_initializer";

pub(super) fn apply(module: &mut Module, claims: &Claims, handles: &HandleTypes) -> Result<()> {
    // Every signature must be new before any call is looked at.
    for function in module.definitions() {
        retype_definitions(module, function, handles);
    }
    let mut uses = UseRetyper { claims, handles, declarations: FxHashMap::default(), sampler_literal: None };
    for function in module.definitions() {
        uses.retype(module, function)?;
    }
    Ok(())
}

fn retype_definitions(module: &mut Module, id: FuncId, handles: &HandleTypes) {
    let function = &mut module.functions[id];
    let types = &mut module.types;
    let Some(body) = &mut function.body else { return };
    body.edit_values(|value, inst| {
        if may_hide_handle(types, inst.ty) {
            inst.ty = handles.get(Holder::Value(id, value)).unwrap_or(inst.ty);
        }
        if let Op::Alloca { ty, align } = &mut inst.op
            && may_hold_handles(types, *ty)
            && let Some(handle) = handles.get(Holder::variable(id, value.into()))
        {
            *ty = with_element(types, *ty, handle);
            *align = (*align).max(types.align(handle) as u32);
        }
    });
    for (param, &value) in function.params.iter_mut().zip(&body.params) {
        // The attributes of a pointer mean nothing on a handle.
        if param.ty != body[value].ty {
            *param = Param { decorations: param.decorations.clone(), ..Param::new(body[value].ty, param.name) };
        }
    }
    if may_hide_handle(types, function.result) {
        function.result = handles.get(Holder::Result(id)).unwrap_or(function.result);
    }
}

/// `ty`, or the innermost elements of that array, replaced by `handle`.
fn with_element(types: &mut Types, ty: TypeId, handle: TypeId) -> TypeId {
    if types.is_aggregate(ty) { types.map_members(ty, |types, it| with_element(types, it.ty, handle)) } else { handle }
}

/// A declaration, and the types that it is called with.
#[derive(PartialEq, Eq, Hash)]
struct CallType {
    callee: FuncId,
    params: Vec<TypeId>,
    result: TypeId,
}

struct UseRetyper<'a> {
    claims: &'a Claims,
    handles: &'a HandleTypes,
    /// A copy of each declaration for each new signature.
    declarations: FxHashMap<CallType, FuncId>,
    sampler_literal: Option<FuncId>,
}

impl UseRetyper<'_> {
    fn retype(&mut self, module: &mut Module, function: FuncId) -> Result<()> {
        let mut constants = Vec::new();
        for (id, inst) in module.body(function).code() {
            for (position, &arg) in inst.args.iter().enumerate() {
                if let Some(constant) = arg.as_const()
                    && let Some(ty) = self.wanted_type(module, function, inst, position)
                    && module.types.as_opaque(ty).is_some()
                    && module.consts.ty(constant) != ty
                {
                    constants.push((id, position, ty));
                }
            }
        }
        let mut b = Builder::new(module, function);
        for (id, position, ty) in constants {
            let constant = b.body[id].args[position];
            b.body[id].args[position] = b.at_entry(|b| self.constant_handle(b, constant, ty));
        }
        b.rewrite(|b, id| Ok(self.rewrite(b, id)))
    }

    /// The type that an instruction now needs for one of its arguments, where that may have changed.
    fn wanted_type(&self, module: &Module, function: FuncId, inst: &Inst, position: usize) -> Option<TypeId> {
        match (&inst.op, position) {
            (Op::Phi(_) | Op::Cast(_), _) | (Op::Select, 1..) => Some(inst.ty),
            (Op::Store { .. }, 1) => self.handles.get(Holder::pointee(module, function, inst.pointer())),
            (Op::Return, _) => Some(module.functions[function].result),
            (&Op::Call(callee), _) if module.functions[callee].body.is_some() => {
                Some(module.functions[callee].params.get(position)?.ty)
            }
            (Op::Call(callee), _) => {
                let claim =
                    self.claims.get(callee)?.iter().find(|claim| claim.slot == SignaturePart::Param(position))?;
                Some(claim.handle.ty)
            }
            _ => None,
        }
    }

    fn rewrite(&mut self, b: &mut Builder, id: InstId) -> Rewrite {
        let inst = &b.body[id];
        let ty = inst.ty;
        let is_handle = b.types.as_opaque(ty).is_some();
        match inst.op {
            // A handle has no address space to cast.
            Op::Cast(_) if is_handle => Rewrite::Replace(inst.pointer()),
            Op::Load { .. } if is_handle && let Some(flags) = sampler_flags(b, inst.pointer()) => {
                Rewrite::Replace(self.constant_handle(b, flags, ty))
            }
            Op::Call(callee) if b.functions[callee].body.is_none() => {
                let fixed_args = inst.args.iter().take(b.functions[callee].params.len());
                let call = CallType { callee, params: fixed_args.map(|&arg| b.ty(arg)).collect(), result: ty };
                b.body[id].op = Op::Call(self.declaration_for(b, call));
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        }
    }

    fn constant_handle(&mut self, b: &mut Builder, constant: Value, ty: TypeId) -> Value {
        match b.as_const(constant) {
            Some(Const::Zero) => b.zero(ty),
            Some(Const::Undef) => b.undef(ty),
            Some(Const::Bits(_)) => {
                let declare = || b.functions.push(Function::new(SAMPLER_LITERAL, &[TypeId::I32], ty));
                let literal = *self.sampler_literal.get_or_insert_with(declare);
                b.emit(Op::Call(literal), ty, &[constant])
            }
            _ => b.emit(Op::unsupported("the address of a variable is used as a handle"), ty, &[]),
        }
    }

    fn declaration_for(&mut self, module: &mut Module, call: CallType) -> FuncId {
        let declared = &module.functions[call.callee];
        if declared.result == call.result && declared.params.iter().map(|param| &param.ty).eq(&call.params) {
            return call.callee;
        }
        *self.declarations.entry(call).or_insert_with_key(|call| {
            let mut copy = Function { result: call.result, ..module.functions[call.callee].clone() };
            for (param, &ty) in copy.params.iter_mut().zip(&call.params) {
                if param.ty != ty {
                    *param = Param::new(ty, param.name);
                }
            }
            module.functions.push(copy)
        })
    }
}

/// SPIR 1.2 keeps a program-scope sampler in a constant `i32`.
fn sampler_flags(module: &Module, pointer: Value) -> Option<Value> {
    let global = &module.globals[module.as_global(pointer)?];
    if global.is_constant && global.ty == TypeId::I32 { global.initializer } else { None }
}
