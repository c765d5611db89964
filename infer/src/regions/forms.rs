//! Writes each pointer as an affine offset from a root, and makes the roots and the objects.
//!
//! ```text
//! %p = phi ptr ...                                  a root
//! %q = getelementptr [4 x i32], ptr %p, i64 %i      %p + %i × 16
//! %r = getelementptr i8, ptr %q, i64 8              %p + 8 + %i × 16
//! ```

use std::borrow::Cow;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::affine::{Form, LARGEST_SCALED_STRIDE, MOST_TERMS, Term};
use super::answers::Symbol;
use super::propagate::RegionSolver;
use super::ranges::range_of;
use super::root::RootId;
use super::users::Users;
use super::{Object, ObjectId};
use crate::Site;

/// The object of each alloca, by the alloca's site in the function that its own is a copy of.
type AllocaObjects = FxHashMap<(Users, Site), ObjectId>;

impl RegionSolver<'_> {
    pub fn assign_forms(&mut self, users: &SecondaryMap<FuncId, Users>) {
        let module = self.module;
        self.has_local_arguments =
            module.live_globals().any(|(_, it)| matches!(module.types[it.ty], Type::SpecArray(..)));
        // About half of all instructions give pointers.
        let size: usize = module.bodies().map(|(_, body)| body.insts.len()).sum();
        self.out.inst_forms.reserve(size);
        self.out.forms.reserve(size / 2);
        self.graph.reserve(size / 2);
        self.has_several_entries = module.entries().len() > 1;
        for function in module.addressed_functions() {
            self.add_symbol(Object::Function(function));
        }
        for global in module.globals.keys() {
            self.add_symbol(Object::Global(global));
        }
        for (id, function) in module.live_functions() {
            if module.types.has_pointers(function.result) {
                let root = if function.body.is_some() { self.new_roots(function.result) } else { RootId::UNKNOWN };
                self.out.results[id] = root.into();
            }
        }
        let mut variables = AllocaObjects::default();
        for (function, body) in module.bodies() {
            self.assign_forms_in(function, body, users[function], &mut variables);
        }
    }

    pub fn form(&self, function: FuncId, value: Value) -> Option<Cow<'_, Form>> {
        self.out.of_value(self.module, function, value)
    }

    fn add_symbol(&mut self, named: Object) {
        if !self.out.symbols.contains_key(&named) {
            let object = self.out.objects.push(named);
            let start = self.new_root_at(object);
            self.out.symbols.insert(named, Symbol { object, start });
        }
    }

    /// A value comes before its uses, except in a phi, and a phi is a root. So one pass in order is enough.
    fn assign_forms_in(&mut self, function: FuncId, body: &Body, users: Users, variables: &mut AllocaObjects) {
        let start = self.out.inst_forms.len();
        self.out.body_starts[function] = start;
        self.out.inst_forms.resize(start + body.insts.len(), None.into());
        for (id, inst) in body.values() {
            if !self.module.types.has_pointers(inst.ty) {
                continue;
            }
            let form = match self.derived_form((function, id), body, inst) {
                Some(form) => form,
                None => Form::of_root(id.into(), self.root_of((function, id), inst, users, variables)),
            };
            self.out.inst_forms[start + id.index()] = self.out.forms.push(form).into();
        }
    }

    /// The form of an instruction that only moves or casts another pointer. Any other is a root.
    fn derived_form(&mut self, site @ (function, _): Site, body: &Body, inst: &Inst) -> Option<Form> {
        let offset = match &inst.op {
            Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) => {
                let [source] = inst.operands();
                return self.form(function, source).map(Cow::into_owned);
            }
            Op::Offset(offset) if self.module.types.is_pointer(inst.ty) => offset,
            _ => return None,
        };
        let (&base, indices) = inst.args.split_first().expect("an offset has a base");
        let mut form = self.form(function, base)?.into_owned();
        form.constant = form.constant.wrapping_add(offset.constant);
        form.may_wrap |= !inst.flags.has(Flags::IN_BOUNDS);
        // The size of a `local` argument's elements is part of the ABI, and finer strides could change it.
        let may_be_shared = matches!(self.module.types.space(inst.ty), Some(Space::WORKGROUP | Space::GENERIC));
        let keeps_factors = may_be_shared && self.has_local_arguments;
        for (&index, &stride) in indices.iter().zip(&offset.strides) {
            let (index, stride) =
                if keeps_factors { (index, stride) } else { unscaled(self.module, body, index, stride) };
            if stride != 0 {
                // No object is as large as such a stride, so bounds would say nothing.
                let range = if stride.unsigned_abs() < 1 << 32 { range_of(self.module, body, index) } else { None };
                form.terms.push(Term { index, stride, range });
            }
        }
        if form.terms.len() > MOST_TERMS {
            self.out.long_offsets.insert(site, form);
            return None;
        }
        Some(form)
    }

    fn root_of(
        &mut self,
        site @ (function, id): Site,
        inst: &Inst,
        users: Users,
        variables: &mut AllocaObjects,
    ) -> RootId {
        let module = self.module;
        let is_pointer = module.types.is_pointer(inst.ty);
        match inst.op {
            Op::Alloca { .. } => {
                let original = (module.original(function), id);
                let new_object = || self.out.objects.push(Object::Variable(site));
                let object = *variables.entry((users, original)).or_insert_with(new_object);
                self.graph.object_users[object] = users;
                self.new_root_at(object)
            }
            Op::Param if module.functions[function].is_root() => {
                if !is_pointer {
                    return RootId::UNKNOWN;
                }
                let object = self.out.objects.push(Object::Param(site));
                self.graph.object_users[object] = users;
                self.new_root_at(object)
            }
            Op::Call(callee) => self.out.results[callee].expect("the callee returns pointers"),
            // These are the ways in which another entry point's objects could seem to arrive.
            Op::Load { .. } | Op::Atomic(..) | Op::Extract(_) | Op::Cast(CastOp::IntToPtr) if is_pointer => {
                let root = self.new_root();
                if self.has_several_entries {
                    self.graph.set_users(root, users);
                }
                root
            }
            _ => self.new_roots(inst.ty),
        }
    }
}

/// Moves an index's constant factor into its stride, so that no access divides to undo the multiplication.
fn unscaled(module: &Module, body: &Body, index: Value, stride: i64) -> (Value, i64) {
    let unscaled =
        factor_of(module, body, index).and_then(|(inner, factor)| Some((inner, stride.checked_mul(factor)?)));
    unscaled.filter(|(_, stride)| stride.unsigned_abs() <= LARGEST_SCALED_STRIDE).unwrap_or((index, stride))
}

/// A value and a factor whose product, as signed numbers without wrapping, is `index`.
fn factor_of(module: &Module, body: &Body, index: Value) -> Option<(Value, i64)> {
    let mut product = body.definition(index)?;
    let mut promise = Flags::NO_SIGNED_WRAP;
    if let Op::Cast(extension @ (CastOp::SExt | CastOp::ZExt)) = product.op {
        product = body.definition(product.args[0])?;
        // What can be doubled without an unsigned wrap is not negative as a signed number.
        promise = if extension == CastOp::SExt { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
    }
    let factor = match product.op {
        Op::Binary(BinOp::Mul) => module.as_signed(product.args[1])?,
        Op::Binary(BinOp::Shl) => 1 << module.as_bits(product.args[1]).filter(|&shift| shift < 31)?,
        _ => return None,
    };
    // A 64-bit shift loses only bits that are above any offset.
    let is_exact = product.flags.has(promise) || product.op == Op::Binary(BinOp::Shl) && product.ty == TypeId::I64;
    (is_exact && factor >= 2).then_some((product.args[0], factor))
}
