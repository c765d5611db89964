//! Walks the module: gives each pointer its form, and states what each root's region depends on.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::integers::Integers;
use super::memory::{Kind, Span, Touch};
use super::propagate::{Dependent, Solver, Users};
use super::ranges::range_of;
use super::*;

/// Keeps a long chain of GEPs from making each of its addresses longer than the last.
const MOST_TERMS: usize = 4;

fn users_of_functions(module: &Module) -> SecondaryMap<FuncId, Users> {
    let (calls, mut users) = (CallGraph::new(module), SecondaryMap::<FuncId, Users>::new());
    for (_, constant) in module.consts.iter() {
        if let &Const::Function(function) = constant {
            users[function] = Users::Many;
        }
    }
    for id in calls.bottom_up().rev() {
        let function = &module.functions[id];
        if function.is_root() || calls.is_recursive(id) {
            users[id] = users[id].and(if function.entry.is_some() { Users::One(id) } else { Users::Many });
        }
        calls.callees[id].iter().for_each(|&callee| users[callee] = users[callee].and(users[id]));
    }
    users
}

impl Solver<'_> {
    pub fn walk(&mut self) {
        let module = self.module;
        for (_, constant) in module.consts.iter() {
            if let &Const::Function(function) = constant {
                self.name(Object::Function(function));
            }
        }
        module.globals.keys().for_each(|global| self.name(Object::Global(global)));
        for (id, _) in module.live_functions().filter(|(_, function)| module.types.has_pointers(function.result)) {
            self.out.results[id] =
                if module.functions[id].body.is_some() { self.root() } else { RootId::FORGED }.into();
        }
        let (users, mut variables) = (users_of_functions(module), FxHashMap::default());
        module.bodies().for_each(|(function, body)| self.give_forms(function, body, users[function], &mut variables));
        // Most modules never load a pointer, and then memory does not matter.
        let loads_pointer = |inst: &Inst| match inst.op {
            Op::Load { .. } | Op::Atomic(..) | Op::Native(_) | Op::Cast(CastOp::IntToPtr) => {
                module.types.has_pointers(inst.ty)
            }
            Op::Call(callee) => module.functions[callee].body.is_none() && module.types.has_pointers(inst.ty),
            _ => false,
        };
        let follows_memory = module.bodies().any(|(_, body)| body.code().any(|(_, inst)| loads_pointer(inst)));
        for (id, global) in module.live_globals().filter(|_| follows_memory) {
            let object = self.out.named[&Object::Global(id)].0;
            global.initializer.into_iter().for_each(|value| self.initializer(object, 0, value));
        }
        for (function, body) in module.bodies() {
            for (id, inst) in body.code() {
                self.instruction((function, id), inst, users[function]);
                if follows_memory {
                    self.memory_effects((function, id), body, inst);
                }
            }
        }
    }

    fn name(&mut self, named: Object) {
        if !self.out.named.contains_key(&named) {
            let object = self.out.objects.push(named);
            let root = self.start_of(object);
            self.out.named.insert(named, (object, root));
        }
    }

    fn form(&self, function: FuncId, value: Value) -> Option<Cow<'_, Form>> {
        self.out.of_value(self.module, function, value)
    }

    fn give_forms(
        &mut self,
        function: FuncId,
        body: &Body,
        users: Users,
        variables: &mut FxHashMap<(Users, Site), ObjectId>,
    ) {
        let (module, first) = (self.module, self.out.values.len());
        self.out.first_values[function] = first;
        self.out.values.resize(first + body.insts.len(), None.into());
        for (id, inst) in body.values().filter(|(_, inst)| module.types.has_pointers(inst.ty)) {
            let site = (function, id);
            let moved = match &inst.op {
                Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) => {
                    self.form(function, inst.args[0]).map(Cow::into_owned)
                }
                Op::Offset(offset) if module.types.is_pointer(inst.ty) => self.offset_form(site, body, inst, offset),
                _ => None,
            };
            let form = moved.unwrap_or_else(|| {
                let root = match inst.op {
                    Op::Alloca { .. } => {
                        let original = (module.functions[function].instance_of.unwrap_or(function), id);
                        let object = *variables
                            .entry((users, original))
                            .or_insert_with(|| self.out.objects.push(Object::Variable(site)));
                        self.object_users[object] = users;
                        self.start_of(object)
                    }
                    Op::Param if module.functions[function].is_root() => {
                        let object = self.out.objects.push(Object::Param(site));
                        self.object_users[object] = users;
                        self.start_of(object)
                    }
                    Op::Call(callee) => self.out.results[callee].expect("the callee returns pointers"),
                    _ => self.root(),
                };
                if matches!(inst.op, Op::Load { .. } | Op::Atomic(..) | Op::Cast(CastOp::IntToPtr)) {
                    self.root_users[root] = users;
                }
                Form::at(id.into(), root)
            });
            self.out.values[first + id.index()] = self.out.forms.push(form).into();
        }
    }

    fn offset_form(&mut self, site: Site, body: &Body, inst: &Inst, offset: &Offset) -> Option<Form> {
        let mut form = self.form(site.0, inst.args[0])?.into_owned();
        form.constant = form.constant.wrapping_add(offset.constant);
        form.may_wrap |= !inst.flags.has(Flags::IN_BOUNDS);
        for (&index, &stride) in inst.args[1..].iter().zip(&offset.strides).filter(|(_, stride)| **stride != 0) {
            let range = range_of(self.module, body, index).filter(|_| stride.unsigned_abs() < 1 << 32);
            form.terms.push(Term { index, stride, range });
        }
        if form.terms.len() <= MOST_TERMS {
            return Some(form);
        }
        self.out.long_offsets.insert(site, form);
        None
    }

    fn flow_value(&mut self, function: FuncId, value: Value, to: RootId, further: Congruence) {
        if let Some((root, shift)) = self.form(function, value).map(|form| (form.root, form.shift())) {
            self.depend(root, Dependent::Flow(to, shift.plus(further)));
        }
    }

    pub fn pass_arguments(&mut self, (caller, _): Site, callee: FuncId, args: &[Value]) {
        let Some(body) = &self.module.functions[callee].body else {
            // It may also follow any pointer that it finds.
            let is_first = args.iter().any(|&arg| self.form(caller, arg).is_some())
                && !std::mem::replace(&mut self.has_escapes, true);
            for kind in [Kind::LoadData, Kind::StoreData].into_iter().filter(|_| is_first) {
                self.depend(
                    RootId::FORGED,
                    Dependent::Touch(Touch { span: Span::EVERYWHERE, align: 1, kind, value: None }),
                );
            }
            return self.escape(caller, args);
        };
        for (&arg, &param) in args.iter().zip(&body.params) {
            if let Some(root) = self.out.of_inst((callee, param)).map(|form| form.root) {
                self.flow_value(caller, arg, root, Congruence::default());
            }
        }
    }

    /// Code that the solver cannot see gets these pointers.
    fn escape(&mut self, function: FuncId, args: &[Value]) {
        for &arg in args {
            self.flow_value(function, arg, RootId::EXPOSED, Congruence::default());
            for kind in [Kind::LoadData, Kind::StoreData] {
                self.touch_through(function, arg, Touch { span: Span::EVERYWHERE, align: 1, kind, value: None });
            }
        }
    }

    fn instruction(&mut self, site: Site, inst: &Inst, users: Users) {
        let (module, function, still) = (self.module, site.0, Congruence::default());
        for global in inst.args.iter().filter_map(|&arg| module.as_global(arg)) {
            let object = self.out.named[&Object::Global(global)].0;
            let users = if module.globals[global].initializer.is_some() { Users::Many } else { users };
            self.object_users[object] = self.object_users[object].and(users);
        }
        let own_root = self.out.of_inst(site).filter(|form| form.base == site.1.into()).map(|form| form.root);
        match (&inst.op, own_root) {
            (Op::Call(callee), _) => self.pass_arguments(site, *callee, &inst.args),
            (Op::CallIndirect, _) => self
                .form(function, inst.args[0])
                .map(|form| form.root)
                .into_iter()
                .for_each(|root| self.depend(root, Dependent::IndirectCall(site))),
            (Op::Return, _) if let Some(result) = self.out.results[function].expand() => {
                self.flow_value(function, inst.args[0], result, still)
            }
            (Op::Cast(CastOp::PtrToInt), _) => self.flow_value(function, inst.args[0], RootId::EXPOSED, still),
            (Op::Native(_) | Op::Unsupported(_), _) => {
                let is_handle = |arg| {
                    module
                        .body(function)
                        .definition(arg)
                        .is_some_and(|it| matches!(it.op, Op::View(ty) if module.types.as_opaque(ty).is_some()))
                };
                self.escape(function, &inst.args.iter().copied().filter(|&arg| !is_handle(arg)).collect::<Args>());
                own_root.into_iter().for_each(|root| self.flow(RootId::FORGED, root));
            }
            (_, None) | (Op::Load { .. } | Op::Atomic(..) | Op::Alloca { .. }, _) => {}
            (Op::Cast(CastOp::IntToPtr), Some(root)) => {
                let source = match inst.args[0] {
                    number if module.as_bits(number).is_some() => RootId::NULL,
                    number
                        if self
                            .integers
                            .get_or_insert_with(|| Integers::new(module))
                            .is_own_address(function, number) =>
                    {
                        RootId::ROUND_TRIP
                    }
                    _ => RootId::FORGED,
                };
                self.flow(source, root);
            }
            (Op::Offset(offset), Some(root)) => {
                let stride = offset.strides.iter().fold(0, |all, stride| gcd(all, stride.unsigned_abs()));
                self.flow_value(function, inst.args[0], root, Congruence::new(offset.constant, stride));
            }
            (op, Some(root)) => {
                inst.args.iter().for_each(|&arg| self.flow_value(function, arg, root, still));
                if *op == Op::Cast(CastOp::CheckedSpace) {
                    self.flow(RootId::NULL, root);
                }
            }
        }
    }

    fn touch_through(&mut self, function: FuncId, pointer: Value, touch: Touch) {
        let Some(form) = self.form(function, pointer) else { return };
        let scaled = |term: &Term| {
            term.range.map(|(low, high)| {
                ((low * term.stride).min(high * term.stride), (low * term.stride).max(high * term.stride))
            })
        };
        let add =
            |sum: Range, term| scaled(term).map(|range| (sum.0.saturating_add(range.0), sum.1.saturating_add(range.1)));
        let (root, span) = (
            form.root,
            touch.span.after(form.shift(), form.terms.iter().try_fold((form.constant, form.constant), add)),
        );
        self.depend(root, Dependent::Touch(Touch { span, ..touch }));
    }

    fn memory_effects(&mut self, site: Site, body: &Body, inst: &Inst) {
        let (module, function) = (self.module, site.0);
        let run = |kind| {
            let span = module.as_bits(inst.args[2]).map_or(Span::EVERYWHERE, |size| Span::exact(0, size.min(1 << 32)));
            Touch { span, align: 1, kind, value: None }
        };
        let data_kind = |value| if module.as_const(value).is_some() { Kind::StorePlain } else { Kind::StoreData };
        let align = match inst.op {
            Op::Load { align } | Op::Store { align } => align,
            Op::Atomic(..) => 1,
            Op::MemSet { .. } => return self.touch_through(function, inst.args[0], run(data_kind(inst.args[1]))),
            Op::MemCopy { .. } => {
                self.touch_through(function, inst.args[0], run(Kind::StoreData));
                return self.touch_through(function, inst.args[1], run(Kind::LoadData));
            }
            _ => return,
        };
        let moves = |this: &mut Self, ty, value: Option<RootId>, pointer_kind, data_kind| {
            leaves(&module.types, ty, Span::exact(0, 0), &mut |span, is_pointer| {
                let align = if module.types.is_aggregate(ty) || module.types.is_vector(ty) { 1 } else { align };
                let (kind, value) = if is_pointer { (pointer_kind, value) } else { (data_kind, None) };
                this.touch_through(function, inst.args[0], Touch { span, align, kind, value });
            });
        };
        moves(self, inst.ty, self.out.of_inst(site).map(|form| form.root), Kind::LoadPointer, Kind::LoadData);
        if let [_, .., stored] = inst.args[..] {
            let ty = module.type_of(body, stored);
            let root = module.types.has_pointers(ty).then(|| self.root());
            root.into_iter().for_each(|root| self.flow_value(function, stored, root, Congruence::default()));
            moves(
                self,
                ty,
                root,
                Kind::StorePointer,
                if inst.ty == TypeId::VOID { data_kind(stored) } else { Kind::StoreData },
            );
        }
    }

    fn initializer(&mut self, object: ObjectId, offset: u64, value: Value) {
        let (module, Some(id)) = (self.module, value.as_const()) else { return };
        let (ty, mut has_address) = (module.consts.ty(id), false);
        module.walk_constant(value, &mut |constant| {
            has_address |= matches!(constant, Const::Global(_) | Const::Function(_))
        });
        let (mut kind, mut stored) = (Kind::StorePlain, None);
        match (&module.consts[id], module.constant_address(value)) {
            (Const::Undef, _) => return,
            (Const::Composite(members), _) if has_address => {
                return module
                    .types
                    .members(ty)
                    .zip(members)
                    .for_each(|(member, &value)| self.initializer(object, offset + member.offset, value));
            }
            (_, Some((base @ (Base::Global(_) | Base::Function(_)), inside))) => {
                let (target, start) = self.out.named[&Object::at(base).expect("the base is an address")];
                let root = self.root();
                self.object_users[target] = Users::Many;
                self.depend(start, Dependent::Flow(root, Congruence::new(inside, 0)));
                (kind, stored) = (Kind::StorePointer, Some(root));
            }
            _ => {}
        }
        self.touch(
            object,
            Congruence::default(),
            Touch { span: Span::exact(offset, module.types.size(ty)), align: 1, kind, value: stored },
            false,
        );
    }
}

/// Calls `visit` on each pointer in a type, and on each run of other data.
fn leaves(types: &Types, ty: TypeId, at: Span, visit: &mut impl FnMut(Span, bool)) {
    match &types[ty] {
        Type::Void => {}
        _ if types.is_pointer(ty) || !types.has_pointers(ty) => {
            visit(Span { size: types.store_size(ty), ..at }, types.is_pointer(ty))
        }
        Type::Struct(fields) => {
            for &Member { ty, offset } in &fields.members {
                leaves(types, ty, Span::exact(offset, 0).after(at.offset, at.range), visit);
            }
        }
        _ => {
            let element = types.member(ty, 0).ty;
            let last = types.member_count(ty).saturating_sub(1) * types.size(element);
            leaves(types, element, at.after(Congruence::new(0, types.size(element)), Some((0, last as i64))), visit);
        }
    }
}
