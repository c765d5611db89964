//! Writes the inferred address spaces into the types of globals, signatures and values.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::Spaces;
use crate::Site;
use crate::regions::Object;

/// The type that the input gave each operand that must keep it, by its instruction and its position.
type KeptTypes = FxHashMap<(InstId, usize), TypeId>;

impl Spaces {
    pub(super) fn assign(&self, module: &mut Module) -> Result<()> {
        for (id, &object) in &self.regions.objects {
            if let (Object::Global(global), Some(space)) = (object, self.objects[id]) {
                module.globals[global].space = space;
            }
        }
        let functions = module.definitions();
        let kept: Vec<KeptTypes> = functions.iter().map(|&function| self.kept_types(module, function)).collect();
        for &function in &functions {
            // Code outside the module calls a root with the types that the input gave it.
            if !module.functions[function].is_root() {
                self.assign_signature(module, function);
            }
        }
        for (function, kept) in functions.into_iter().zip(kept) {
            let mut b = Builder::new(module, function);
            let mut phis = Vec::new();
            b.rewrite(|b, id| {
                if matches!(b.body[id].op, Op::Phi(_)) && b.types.is_pointer(b.body[id].ty) {
                    phis.push(id);
                }
                Ok(self.assign_inst(b, id, &kept))
            })?;
            b.convert_incoming(&phis, move_to);
        }
        Ok(())
    }

    fn kept_types(&self, module: &Module, function: FuncId) -> KeptTypes {
        let body = module.body(function);
        let mut kept = KeptTypes::default();
        for (id, inst) in body.code() {
            for (position, &arg) in inst.args.iter().enumerate() {
                let ty = module.type_of(body, arg);
                if module.types.is_pointer(ty) && self.keeps_input_type(module, inst, position) {
                    kept.insert((id, position), ty);
                }
            }
        }
        kept
    }

    /// The type of a value that has the type `ty` in the input.
    fn type_of(&self, types: &mut Types, site: Site, ty: TypeId) -> TypeId {
        match self.regions.of_inst(site) {
            Some(form) if types.is_pointer(ty) => types.ptr(self.of(self.regions.region(form))),
            _ => ty,
        }
    }

    fn assign_signature(&self, module: &mut Module, id: FuncId) {
        let types = &mut module.types;
        let function = &mut module.functions[id];
        if let Some(root) = self.regions.results[id].expand()
            && types.is_pointer(function.result)
        {
            function.result = types.ptr(self.of(&self.regions.regions[root]));
        }
        let body = function.body.as_mut().expect("the function is defined");
        for (param, &inst) in function.params.iter_mut().zip(&body.params) {
            if param.by_value.is_none() {
                param.ty = self.type_of(types, (id, inst), param.ty);
                body.insts[inst].ty = param.ty;
            }
        }
    }

    fn assign_inst(&self, b: &mut Builder, id: InstId, kept: &KeptTypes) -> Rewrite {
        let Inst { op, ty, mut args, .. } = b.body[id].clone();
        let wanted = self.type_of(&mut b.module.types, (b.function, id), ty);
        // Where all memory is alike, as on a CPU, a driver cannot answer this itself.
        if op == Op::Cast(CastOp::CheckedSpace) && b.types.space(b.ty(args[0])) != Some(Space::GENERIC) {
            let answer = if b.ty(args[0]) == ty { args[0] } else { b.zero(ty) };
            return Rewrite::Replace(move_to(b, answer, wanted));
        }
        for (position, arg) in args.iter_mut().enumerate() {
            // A global's address is made again, since the global may have moved to another space.
            if let Some(global) = b.as_global(*arg) {
                *arg = b.address_of(global);
            }
            let needed = match op {
                _ if !b.types.is_pointer(b.ty(*arg)) => continue,
                _ if let Some(&own) = kept.get(&(id, position)) => own,
                Op::Call(callee) => b.functions[callee].params[position].ty,
                Op::Return => b.functions[b.function].result,
                Op::Select | Op::Offset(_) | Op::View(_) => wanted,
                _ => continue,
            };
            *arg = move_to(b, *arg, needed);
        }
        let given = match op {
            Op::Cast(CastOp::Space) => return Rewrite::Replace(move_to(b, args[0], wanted)),
            Op::ICmp(_) if b.ty(args[0]) != b.ty(args[1]) => {
                move_to_common_space(b, &mut args);
                ty
            }
            Op::Call(callee) => b.functions[callee].result,
            Op::Phi(_) | Op::Select | Op::Offset(_) | Op::View(_) | Op::Cast(CastOp::IntToPtr) => wanted,
            _ => ty,
        };
        if given != wanted {
            let value = b.emit_like(id, given, &args);
            return Rewrite::Replace(move_to(b, value, wanted));
        }
        b.body[id].args = args;
        b.body[id].ty = wanted;
        Rewrite::Keep
    }
}

/// Two pointers are compared in the generic space, unless one is null and so can take the other's.
fn move_to_common_space(b: &mut Builder, pointers: &mut [Value]) {
    let not_null: Args =
        pointers.iter().copied().filter(|&pointer| b.as_const(pointer) != Some(&Const::Zero)).collect();
    let common = if let [only] = not_null[..] { b.ty(only) } else { b.types.ptr(Space::GENERIC) };
    for pointer in pointers {
        *pointer = move_to(b, *pointer, common);
    }
}

fn move_to(b: &mut Builder, pointer: Value, ty: TypeId) -> Value {
    if matches!(b.as_const(pointer), Some(Const::Zero | Const::Undef)) {
        b.zero(ty)
    } else {
        b.cast(CastOp::Space, pointer, ty)
    }
}
