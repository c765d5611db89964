//! Rewrites one function, in a single walk. Each instruction that gives a pointer goes.
//!
//! A GEP leaves nothing, because the solver's form for it already says `root + constant + Σ index × stride`. Any other
//! such instruction is a *root*, and leaves the value that encodes it. With `@table` an array of floats:
//!
//! ```text
//! %p = phi ptr [@table, %entry], [%next, %loop]        %p = phi i32 [0, %entry], [%next, %loop]
//! %x = load float, ptr %p                         =>   %x = load float, chain(@table, %p)
//! %next = getelementptr i8, ptr %p, i64 4              %next = add i32 %p, 1
//! ```

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::regions::{Form, RootId};
use spv_infer_core::storage::{Encoding, MemoryKind, packed};
use spv_infer_ir::*;

use super::accesses::HandleOperand;
use super::packing;
use super::state::{Lowerer, ModuleFacts, ModuleState, RootValue, encoded_type};

pub fn lower(mut b: Builder, context: &ModuleFacts, shared: &mut ModuleState) -> Result<()> {
    let mut lowerer = Lowerer {
        context,
        shared,
        roots: SecondaryMap::new(),
        replaced: SecondaryMap::new(),
        low_words: FxHashMap::default(),
        open_phis: Vec::new(),
    };
    lowerer.params(&mut b);
    b.rewrite(|b, id| {
        let rewrite = lowerer.instruction(b, id)?;
        if let Rewrite::Replace(value) = rewrite {
            lowerer.replaced[id] = Some(value);
        }
        Ok(rewrite)
    })?;
    lowerer.close_phis(&mut b);
    Ok(())
}

impl<'a> Lowerer<'a> {
    pub fn form(&self, b: &Builder, pointer: Value) -> Cow<'a, Form> {
        self.context.solution.regions.of_value(b, b.function, pointer).expect("the solver saw every pointer")
    }

    /// What one of the input's values has become.
    pub fn current(&self, value: Value) -> Value {
        value.as_inst().and_then(|id| self.replaced[id]).unwrap_or(value)
    }

    fn packed_type(&mut self, b: &mut Builder, ty: TypeId) -> TypeId {
        packed(&mut b.types, &mut self.shared.packed_types, ty)
    }

    /// A value as memory holds it, with each pointer as its bits.
    fn packed_value(&mut self, b: &mut Builder, value: Value) -> Value {
        let ty = b.ty(value);
        if b.types.is_pointer(ty) {
            self.address(b, &self.form(b, value))
        } else if value.as_const().is_some() && b.types.has_pointers(ty) {
            // An operand with an address in it is built by instructions, so a constant's pointers are null.
            let ty = self.packed_type(b, ty);
            b.zero(ty)
        } else {
            // The instruction that gives an aggregate has packed its pointers already.
            value
        }
    }

    /// Records the value that encodes the root `id`, if it needs one, and removes the instruction.
    fn define_root(&mut self, id: InstId, root: RootId, encoded: Option<Value>) -> Rewrite {
        self.roots[id] = match encoded {
            Some(value) => RootValue::Encoded(self.context.solution.encoding(root), value),
            None => RootValue::Constant,
        };
        Rewrite::Remove
    }

    /// The signature has been retyped already. This brings the body's parameters in line with it.
    fn params(&mut self, b: &mut Builder) {
        for (id, &root) in std::mem::take(&mut b.body.params).into_iter().zip(&self.context.params[b.function]) {
            let Some(root) = root else {
                b.body[id].ty = self.packed_type(b, b.body[id].ty);
                b.body.params.push(id);
                continue;
            };
            let ty = encoded_type(&mut b.types, self.context.solution.encoding(root));
            let param = ty.map(|ty| b.body.create(Op::Param, ty, Args::new(), b.body[id].origin));
            b.body.params.extend(param);
            self.define_root(id, root, param.map(Value::from));
        }
        debug_assert_eq!(b.body.params.len(), b.functions[b.function].params.len());
    }

    /// Encodes each phi's incoming pointers, at the ends of the blocks that they come from.
    fn close_phis(&mut self, b: &mut Builder) {
        for (phi, root) in std::mem::take(&mut self.open_phis) {
            let Inst { op: Op::Phi(sources), args, origin, .. } = b.body[phi].clone() else {
                unreachable!("only phis are left open")
            };
            b.origin = origin;
            for (position, (source, pointer)) in sources.into_iter().zip(args).enumerate() {
                let encoded = b.before_terminator(source, |b| self.encode(b, &self.form(b, pointer), root));
                b.body[phi].args[position] = encoded.expect("a root that has a phi needs a value");
            }
        }
    }

    fn instruction(&mut self, b: &mut Builder, id: InstId) -> Result<Rewrite> {
        let inst = &b.body[id];
        if b.types.is_pointer(inst.ty) {
            return self.pointer_instruction(b, id, self.form(b, id.into()).root);
        }
        if !b.types.has_pointers(inst.ty) && !inst.args.iter().any(|&arg| b.types.has_pointers(b.ty(arg))) {
            return Ok(Rewrite::Keep);
        }
        let value = match inst.op {
            Op::Return => {
                let returned = inst.args[0];
                let is_pointer = b.types.is_pointer(b.ty(returned));
                let root = if is_pointer { self.context.solution.regions.results[b.function].expand() } else { None };
                b.body[id].args = self.pass(b, returned, root).into_iter().collect();
                return Ok(Rewrite::Keep);
            }
            Op::Call(callee) => self.call(b, id, callee),
            _ => self.on_packed_values(b, id)?,
        };
        Ok(if b.body[id].ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(value) })
    }

    /// An instruction whose result is a pointer with this root.
    fn pointer_instruction(&mut self, b: &mut Builder, id: InstId, root: RootId) -> Result<Rewrite> {
        let solution = &self.context.solution;
        let encoded = match b.body[id].op {
            // These are part of a form, unless the form grew so long that the solver started a new root here.
            Op::Offset(_) | Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) => {
                solution.regions.long_offsets.get(&(b.function, id)).and_then(|form| self.encode(b, form, root))
            }
            Op::Alloca { align, .. } => {
                let object = solution.regions.regions[root].objects().next().expect("an alloca is an object");
                let storage = solution.storage[object];
                b.body[id].op = Op::Alloca { ty: storage.ty, align };
                b.body[id].ty = b.types.typed_ptr(Space::FUNCTION, storage.ty);
                // A variable that another function reaches has become a global.
                return Ok(if storage.memory == MemoryKind::Function { Rewrite::Keep } else { Rewrite::Remove });
            }
            Op::Binding => {
                let [_array, index] = b.body[id].operands();
                self.roots[id] = RootValue::BindingIndex(self.narrow(b, index));
                return Ok(Rewrite::Remove);
            }
            Op::Phi(_) => encoded_type(&mut b.types, solution.encoding(root)).map(|ty| {
                let phi = b.emit_like(id, ty, &b.body[id].args.clone());
                self.open_phis.extend(phi.as_inst().map(|phi| (phi, root)));
                phi
            }),
            Op::Select => {
                let [condition, if_true, if_false] = b.body[id].operands();
                let [if_true, if_false] = [if_true, if_false].map(|it| self.encode(b, &self.form(b, it), root));
                if_true.zip(if_false).map(|(if_true, if_false)| b.select(condition, if_true, if_false))
            }
            Op::Call(callee) => {
                let result = self.call(b, id, callee);
                (b.ty(result) != TypeId::VOID).then_some(result)
            }
            _ => {
                let address = self.on_packed_values(b, id)?;
                let region = &solution.regions.regions[root];
                let is_known = solution.encoding(root) == Encoding::Parts { has_tag: false, has_count: false };
                if !is_known {
                    self.roots[id] = RootValue::Encoded(Encoding::Packed, self.own_bits_from(b, region, address));
                }
                return Ok(Rewrite::Remove);
            }
        };
        Ok(self.define_root(id, root, encoded))
    }

    /// An instruction that treats pointers as data. Any that it gives are packed.
    fn on_packed_values(&mut self, b: &mut Builder, id: InstId) -> Result<Value> {
        let mut inst = b.body[id].clone();
        inst.ty = self.packed_type(b, inst.ty);
        Ok(match inst.op {
            Op::ICmp(predicate) => {
                let [left, right] = inst.operands().map(|pointer| self.form(b, pointer));
                self.compare(b, predicate, &left, &right)
            }
            Op::Cast(CastOp::IntToPtr) => packing::from_integer(b, inst.args[0]),
            Op::Cast(CastOp::PtrToInt) => {
                let packed = self.packed_value(b, inst.pointer());
                packing::to_integer(b, packed, inst.ty)
            }
            Op::Cast(CastOp::CheckedSpace) => self.checked_space(b, inst.pointer(), b.body[id].ty),
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
                for value in &mut inst.args[1..] {
                    *value = self.packed_value(b, *value);
                }
                self.access(b, id, &inst)?
            }
            Op::BufferSize => self.buffer_size(b, inst.pointer())?,
            Op::Native(_) => {
                let handles = HandleOperand::all(b, &inst);
                let pointers = inst.args.iter().filter(|&&arg| b.types.has_pointers(b.ty(arg))).count();
                if b.types.is_pointer(b.body[id].ty) || pointers != handles.len() {
                    return Err(b.refuse(id, "Vulkan has no form of this instruction, which takes or gives a pointer"));
                }
                self.use_handles(b, id, &mut inst.args, &handles)?
            }
            _ => {
                let args: Args = inst.args.iter().map(|&arg| self.packed_value(b, arg)).collect();
                b.emit_like(id, inst.ty, &args)
            }
        })
    }

    fn call(&mut self, b: &mut Builder, id: InstId, callee: FuncId) -> Value {
        let mut args = Args::new();
        for (arg, &root) in b.body[id].args.clone().into_iter().zip(&self.context.params[callee]) {
            args.extend(self.pass(b, arg, root));
        }
        b.emit_like(id, b.functions[callee].result, &args)
    }

    /// An argument or a result. `root` is the one that it flows into, if it is a pointer.
    fn pass(&mut self, b: &mut Builder, value: Value, root: Option<RootId>) -> Option<Value> {
        match root {
            Some(root) => self.encode(b, &self.form(b, value), root),
            None => Some(self.packed_value(b, value)),
        }
    }

    /// The packed pointer if its object is in `ty`'s address space, and else null.
    fn checked_space(&mut self, b: &mut Builder, pointer: Value, ty: TypeId) -> Value {
        let form = self.form(b, pointer);
        let tag = self.tag(b, &form);
        let packed = self.address(b, &form);
        let mut is_in_space = b.bool(false);
        for object in self.region(&form).objects() {
            let space = match self.context.solution.storage[object].memory {
                MemoryKind::Workgroup => Space::WORKGROUP,
                MemoryKind::Buffer(_) => Space::GLOBAL,
                _ => Space::FUNCTION,
            };
            if b.types.space(ty) == Some(space) {
                let is_here = b.icmp_imm(IntPredicate::Eq, tag, self.context.objects.tags.of(object).into());
                is_in_space = b.binary(BinOp::Or, is_in_space, is_here);
            }
        }
        b.select_or_zero(is_in_space, packed)
    }
}
