//! Gives the pointers of host and CUDA IR the address spaces of their regions. A pointer into several is generic,
//! and so is one in memory.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, ObjectId, Region, Regions};

struct Spaces {
    regions: Regions,
    objects: SecondaryMap<ObjectId, Option<Space>>,
    /// Whether an integer may become a pointer again, so that all must be generic addresses.
    has_round_trips: bool,
}

pub fn assign(module: &mut Module) -> Result<()> {
    if !module.has_flat_pointers {
        return Ok(());
    }
    let regions = Regions::solve(module)?;
    let is_from_integer = |(function, body): (_, &Body)| {
        body.code().any(|(id, _)| {
            regions.of_inst((function, id)).is_some_and(|form| regions.region(form).may_be_from_integer())
        })
    };
    let mut spaces =
        Spaces { has_round_trips: module.bodies().any(is_from_integer), regions, objects: SecondaryMap::new() };
    spaces.place_objects(module);
    let mut old_params = FxHashMap::default();
    for (id, function) in module.functions.iter_mut().filter(|(_, function)| !function.is_root()) {
        let Some(body) = &mut function.body else { continue };
        let mut retype = |ty: &mut TypeId, region: Option<&Region>| {
            if let Some(region) = region.filter(|_| module.types.is_pointer(*ty)) {
                *ty = module.types.ptr(spaces.of(region));
            }
        };
        retype(&mut function.result, spaces.regions.results[id].map(|root| &spaces.regions.regions[root]));
        for (param, &inst) in function.params.iter_mut().zip(&body.params).filter(|(param, _)| param.by_value.is_none())
        {
            retype(&mut param.ty, spaces.regions.of_inst((id, inst)).map(|form| spaces.regions.region(form)));
            old_params.insert((id, inst), std::mem::replace(&mut body.insts[inst].ty, param.ty));
        }
    }
    module
        .definitions()
        .into_iter()
        .try_for_each(|function| spaces.retype_body(&mut Builder::new(module, function), &old_params))
}

impl Spaces {
    fn of(&self, region: &Region) -> Space {
        let mut spaces = region.objects().map(|object| self.objects[object]);
        // Null alone can be in any space, and every version of OpenCL has the private one.
        let first = spaces.next().unwrap_or(Some(Space::FUNCTION));
        first.filter(|_| !region.may_be_from_integer() && spaces.all(|space| space == first)).unwrap_or(Space::GENERIC)
    }

    /// Read-only data is in the constant space, unless it may be written, or a generic pointer, which cannot reach
    /// that space, may point to it.
    fn place_objects(&mut self, module: &mut Module) {
        for (id, object) in &self.regions.objects {
            self.objects[id] = match *object {
                Object::Global(global) => {
                    let Global { space, is_constant, initializer, linkage, .. } = module.globals[global];
                    let is_ours = initializer.is_some() && linkage == Linkage::Internal;
                    Some(if is_constant && is_ours && space == Space::GLOBAL { Space::CONSTANT } else { space })
                }
                Object::Variable(_) => Some(Space::FUNCTION),
                Object::Param((function, param)) => module.types.space(module.body(function)[param].ty),
                Object::Function(_) => None,
            };
        }
        let mut widened: Vec<ObjectId> = Vec::new();
        for value in module.live_globals().filter_map(|(_, global)| global.initializer) {
            module.walk_constant(value, &mut |constant| {
                widened.extend(if let &Const::Global(id) = constant {
                    self.regions.object(Object::Global(id))
                } else {
                    None
                })
            });
        }
        for (function, body) in module.bodies() {
            for (_, inst) in body.code() {
                let writes = matches!(inst.op, Op::Store { .. } | Op::Atomic(..) | Op::MemCopy { .. });
                let widens = |&(position, _): &(usize, _)| {
                    writes && position == 0 || self.needs_own_type(module, inst, position)
                };
                let forms = inst
                    .args
                    .iter()
                    .enumerate()
                    .filter(widens)
                    .filter_map(|(_, &arg)| self.regions.of_value(module, function, arg));
                widened.extend(forms.flat_map(|form| self.regions.region(&form).objects()));
            }
        }
        loop {
            widened.extend(
                self.regions.of_module().filter(|region| self.of(region) == Space::GENERIC).flat_map(Region::objects),
            );
            widened.retain(|&object| {
                self.objects[object] == Some(Space::CONSTANT)
                    && matches!(self.regions.objects[object], Object::Global(_))
            });
            if widened.is_empty() {
                break;
            }
            widened.drain(..).for_each(|object| self.objects[object] = Some(Space::GLOBAL));
        }
        for (object, &space) in self.objects.iter() {
            if let (Some(&Object::Global(global)), Some(space)) = (self.regions.objects.get(object), space) {
                module.globals[global].space = space;
            }
        }
    }

    /// Whether an operand must keep the type that the input gave it.
    fn needs_own_type(&self, module: &Module, inst: &Inst, position: usize) -> bool {
        match inst.op {
            Op::Store { .. } | Op::Atomic(..) => position > 0,
            Op::Cast(CastOp::PtrToInt) => self.has_round_trips,
            Op::Call(callee) => module.functions[callee].body.is_none() || module.functions[callee].is_root(),
            Op::Insert(_) | Op::Construct | Op::Cast(CastOp::CheckedSpace) => true,
            _ => false,
        }
    }

    fn retype_body(&self, b: &mut Builder, old_params: &FxHashMap<(FuncId, InstId), TypeId>) -> Result<()> {
        let (function, mut phis, mut needs) = (b.function, Vec::new(), FxHashMap::default());
        let input_type =
            |arg: Value| arg.as_inst().and_then(|id| old_params.get(&(function, id))).copied().unwrap_or(b.ty(arg));
        for (id, inst) in b.body.code() {
            let kept =
                inst.args.iter().enumerate().filter(|&(position, &arg)| {
                    b.types.is_pointer(b.ty(arg)) && self.needs_own_type(b, inst, position)
                });
            needs.extend(kept.map(|(position, &arg)| ((id, position), input_type(arg))));
        }
        b.rewrite(|b, id| {
            let Inst { op, ty, mut args, .. } = b.body[id].clone();
            let space = self
                .regions
                .of_inst((function, id))
                .filter(|_| b.types.is_pointer(ty))
                .map(|form| self.of(self.regions.region(form)));
            let wanted = space.map_or(ty, |space| b.types.ptr(space));
            for (position, arg) in args.iter_mut().enumerate() {
                *arg = b.as_global(*arg).map_or(*arg, |global| b.address_of(global));
                let needed = match op {
                    _ if !b.types.is_pointer(b.ty(*arg)) => None,
                    _ if let Some(&own) = needs.get(&(id, position)) => Some(own),
                    Op::Call(callee) => Some(b.functions[callee].params[position].ty),
                    Op::Return => Some(b.functions[function].result),
                    Op::Select | Op::Offset(_) | Op::View(_) => Some(wanted),
                    _ => None,
                };
                *arg = needed.map_or(*arg, |ty| move_to(b, *arg, ty));
            }
            let given = match op {
                Op::Cast(CastOp::Space) => return Ok(Rewrite::Replace(move_to(b, args[0], wanted))),
                Op::ICmp(_) if b.ty(args[0]) != b.ty(args[1]) => {
                    let typed: Args =
                        args.iter().copied().filter(|&arg| b.as_const(arg) != Some(&Const::Zero)).collect();
                    let common = if let [only] = typed[..] { b.ty(only) } else { b.types.ptr(Space::GENERIC) };
                    args.iter_mut().for_each(|arg| *arg = move_to(b, *arg, common));
                    ty
                }
                Op::Call(callee) => b.functions[callee].result,
                Op::Phi(_) | Op::Select | Op::Offset(_) | Op::View(_) | Op::Cast(CastOp::IntToPtr) => wanted,
                _ => ty,
            };
            phis.extend((space.is_some() && matches!(op, Op::Phi(_))).then_some(id));
            if given != wanted {
                let value = b.emit_like(id, given, &args);
                return Ok(Rewrite::Replace(move_to(b, value, wanted)));
            }
            (b.body[id].args, b.body[id].ty) = (args, wanted);
            Ok(Rewrite::Keep)
        })?;
        super::convert_incoming(b, &phis, move_to);
        Ok(())
    }
}

fn move_to(b: &mut Builder, pointer: Value, ty: TypeId) -> Value {
    if matches!(b.as_const(pointer), Some(Const::Zero | Const::Undef)) {
        b.zero(ty)
    } else {
        b.cast(CastOp::Space, pointer, ty)
    }
}
