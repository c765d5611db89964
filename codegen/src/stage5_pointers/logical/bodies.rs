//! Rewrites one function. Each instruction that gives a pointer goes, and leaves an anchor if it was a root.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Form, RootId};
use spv_infer_core::solve::storage::{Encoding, MemoryKind, packed};

use super::anchors::Anchor;
use super::{Context, carried_type, packing};

pub struct Lowerer<'a> {
    pub context: &'a Context,
    packed_types: &'a mut FxHashMap<TypeId, TypeId>,
    pub anchors: SecondaryMap<InstId, Anchor>,
    /// The solver's forms name the input's values, some of which have been replaced since.
    replaced: SecondaryMap<InstId, Option<Value>>,
    pub low_words: FxHashMap<(BlockId, Value), Value>,
    /// New phis, whose arguments are still the old pointers.
    phis: Vec<(InstId, RootId)>,
}

pub fn lower(mut b: Builder, context: &Context, packed_types: &mut FxHashMap<TypeId, TypeId>) -> Result<()> {
    let (anchors, replaced, low_words, phis) = Default::default();
    let mut lowerer = Lowerer { context, packed_types, anchors, replaced, low_words, phis };
    lowerer.params(&mut b);
    b.rewrite(|b, id| {
        let rewrite = lowerer.instruction(b, id)?;
        if let Rewrite::Replace(value) = rewrite {
            lowerer.replaced[id] = Some(value);
        }
        Ok(rewrite)
    })?;
    for (phi, root) in std::mem::take(&mut lowerer.phis) {
        let Inst { op: Op::Phi(sources), args, origin, .. } = b.body[phi].clone() else { continue };
        b.origin = origin;
        let carry =
            |(source, pointer)| b.before_terminator(source, |b| lowerer.carry(b, &lowerer.form(b, pointer), root));
        let carried = sources.into_iter().zip(args).filter_map(carry).collect();
        b.body[phi].args = carried;
    }
    Ok(())
}

impl<'a> Lowerer<'a> {
    pub fn form(&self, b: &Builder, pointer: Value) -> Cow<'a, Form> {
        self.context.solution.regions.of_value(b, b.function, pointer).expect("the solver saw every pointer")
    }

    pub fn current(&self, value: Value) -> Value {
        value.as_inst().and_then(|id| self.replaced[id]).unwrap_or(value)
    }

    fn packed_type(&mut self, b: &mut Builder, ty: TypeId) -> TypeId {
        packed(&mut b.types, self.packed_types, ty)
    }

    /// A value as memory holds it. An aggregate's instruction gives that already.
    fn packed_value(&mut self, b: &mut Builder, value: Value) -> Value {
        let ty = b.ty(value);
        if b.types.is_pointer(ty) {
            return self.pack(b, &self.form(b, value));
        }
        if value.as_const().is_some() && b.types.has_pointers(ty) {
            let ty = self.packed_type(b, ty);
            return b.zero(ty);
        }
        value
    }

    fn settle(&mut self, id: InstId, root: RootId, carried: Option<Value>) -> Rewrite {
        self.anchors[id] =
            carried.map_or(Anchor::Known, |value| Anchor::Carried(self.context.solution.encoding(root), value));
        Rewrite::Remove
    }

    fn params(&mut self, b: &mut Builder) {
        for (id, &root) in std::mem::take(&mut b.body.params).into_iter().zip(&self.context.params[b.function]) {
            let Some(root) = root else {
                b.body[id].ty = self.packed_type(b, b.body[id].ty);
                b.body.params.push(id);
                continue;
            };
            let ty = carried_type(&mut b.types, self.context.solution.encoding(root));
            let param = ty.map(|ty| b.body.create(Op::Param, ty, Args::new(), b.body[id].origin));
            b.body.params.extend(param);
            self.settle(id, root, param.map(Value::from));
        }
    }

    fn instruction(&mut self, b: &mut Builder, id: InstId) -> Result<Rewrite> {
        let inst = &b.body[id];
        if !b.types.has_pointers(inst.ty) && !inst.args.iter().any(|&arg| b.types.has_pointers(b.ty(arg))) {
            return Ok(Rewrite::Keep);
        }
        let (solution, function) = (&self.context.solution, b.function);
        let root = b.types.is_pointer(inst.ty).then(|| self.form(b, id.into()).root);
        if let (Op::Offset(_) | Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast), Some(root)) = (&inst.op, root)
        {
            let carried = solution.regions.long_offsets.get(&(function, id)).and_then(|form| self.carry(b, form, root));
            return Ok(self.settle(id, root, carried));
        }
        let mut inst = inst.clone();
        inst.ty = self.packed_type(b, inst.ty);
        let value = match (&inst.op, root) {
            (Op::Alloca { align, .. }, Some(root)) => {
                let storage = solution.storage[solution.regions.regions[root].targets[0].0];
                (b.body[id].op, b.body[id].ty) =
                    (Op::Alloca { ty: storage.ty, align: *align }, b.types.typed_ptr(Space::FUNCTION, storage.ty));
                return Ok(if storage.memory == MemoryKind::Function { Rewrite::Keep } else { Rewrite::Remove });
            }
            (Op::Binding, _) => {
                self.anchors[id] = Anchor::Element(self.narrow(b, inst.args[1]));
                return Ok(Rewrite::Remove);
            }
            (Op::Phi(_), Some(root)) => {
                let phi = carried_type(&mut b.types, solution.encoding(root)).map(|ty| b.emit_like(id, ty, &inst.args));
                self.phis.extend(phi.and_then(Value::as_inst).map(|phi| (phi, root)));
                return Ok(self.settle(id, root, phi));
            }
            (Op::Select, Some(root)) => {
                let [if_true, if_false] =
                    [1, 2].map(|position| self.carry(b, &self.form(b, inst.args[position]), root));
                let chosen = if_true.zip(if_false).map(|(if_true, if_false)| b.select(inst.args[0], if_true, if_false));
                return Ok(self.settle(id, root, chosen));
            }
            (&Op::Call(callee), _) => {
                let args: Args = inst
                    .args
                    .iter()
                    .zip(&self.context.params[callee])
                    .filter_map(|(&arg, &root)| self.pass(b, arg, root))
                    .collect();
                let result = b.emit_like(id, b.functions[callee].result, &args);
                return Ok(root.map_or(Rewrite::Replace(result), |root| {
                    self.settle(id, root, Some(result).filter(|_| b.ty(result) != TypeId::VOID))
                }));
            }
            (Op::Return, _) => {
                let root =
                    solution.regions.results[function].expand().filter(|_| b.types.is_pointer(b.ty(inst.args[0])));
                b.body[id].args = self.pass(b, inst.args[0], root).into_iter().collect();
                return Ok(Rewrite::Keep);
            }
            (&Op::ICmp(predicate), _) => {
                self.compare(b, predicate, [&self.form(b, inst.args[0]), &self.form(b, inst.args[1])])
            }
            (Op::Cast(CastOp::IntToPtr), _) => packing::from_integer(b, inst.args[0]),
            (Op::Cast(CastOp::PtrToInt), _) => {
                let packed = self.packed_value(b, inst.args[0]);
                packing::to_integer(b, packed, inst.ty)
            }
            (Op::Cast(CastOp::CheckedSpace), _) => self.checked_space(b, inst.args[0], b.body[id].ty),
            (Op::Load { .. } | Op::Store { .. } | Op::Atomic(..), _) => {
                inst.args[1..].iter_mut().for_each(|arg| *arg = self.packed_value(b, *arg));
                self.access(b, id, &inst)?
            }
            (Op::BufferSize, _) => self.buffer_size(b, inst.args[0])?,
            (Op::Native(_), _) => {
                let handle = |(position, &arg): (usize, &Value)| match b.body.definition(arg).map(|view| &view.op) {
                    Some(&Op::View(ty)) if b.types.as_opaque(ty).is_some() => Some((position, ty)),
                    _ => None,
                };
                let handles: Vec<_> = inst.args.iter().enumerate().filter_map(handle).collect();
                if root.is_some()
                    || inst.args.iter().filter(|&&arg| b.types.has_pointers(b.ty(arg))).count() != handles.len()
                {
                    return Err(b.refuse(id, "Vulkan has no form of this instruction, which takes or gives a pointer"));
                }
                self.use_handles(b, id, &mut inst.args, &handles)?
            }
            _ => {
                let args: Args = inst.args.iter().map(|&arg| self.packed_value(b, arg)).collect();
                b.emit_like(id, inst.ty, &args)
            }
        };
        if root.is_some() {
            self.anchors[id] = Anchor::Carried(Encoding::Packed, value);
        }
        Ok(if root.is_some() || inst.ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(value) })
    }

    /// An argument or a result. `root` is the one that it flows into, if it is a pointer.
    fn pass(&mut self, b: &mut Builder, value: Value, root: Option<RootId>) -> Option<Value> {
        match root {
            Some(root) => self.carry(b, &self.form(b, value), root),
            None => Some(self.packed_value(b, value)),
        }
    }

    /// The pointer if its object is in `ty`'s address space, and else null.
    fn checked_space(&mut self, b: &mut Builder, pointer: Value, ty: TypeId) -> Value {
        let form = self.form(b, pointer);
        let (tag, packed, mut matches) = (self.tag(b, &form), self.pack(b, &form), b.bool(false));
        for object in self.region(&form).objects() {
            let space = match self.context.solution.storage[object].memory {
                MemoryKind::Workgroup => Space::WORKGROUP,
                MemoryKind::Buffer(_) => Space::GLOBAL,
                _ => Space::FUNCTION,
            };
            if b.types.space(ty) == Some(space) {
                let is_here = b.icmp_imm(IntPredicate::Eq, tag, self.context.objects.variables[object].tag.into());
                matches = b.binary(BinOp::Or, matches, is_here);
            }
        }
        let null = b.module.zero(b.ty(packed));
        b.select(matches, packed, null)
    }
}
