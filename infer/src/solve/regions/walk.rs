//! Walks the module: gives each pointer its form, and states what each root's region depends on.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::aggregates::Run;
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
            self.out.results[id] = if module.functions[id].body.is_some() {
                self.roots_for(module.functions[id].result)
            } else {
                RootId::FORGED
            }
            .into();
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

    pub fn form(&self, function: FuncId, value: Value) -> Option<Cow<'_, Form>> {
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
                        let original = (module.original(function), id);
                        let object = *variables
                            .entry((users, original))
                            .or_insert_with(|| self.out.objects.push(Object::Variable(site)));
                        self.object_users[object] = users;
                        self.start_of(object)
                    }
                    Op::Param if module.functions[function].is_root() && !module.types.is_pointer(inst.ty) => {
                        RootId::FORGED
                    }
                    Op::Param if module.functions[function].is_root() => {
                        let object = self.out.objects.push(Object::Param(site));
                        self.object_users[object] = users;
                        self.start_of(object)
                    }
                    Op::Call(callee) => self.out.results[callee].expect("the callee returns pointers"),
                    _ => self.roots_for(inst.ty),
                };
                if matches!(inst.op, Op::Load { .. } | Op::Atomic(..) | Op::Extract(_) | Op::Cast(CastOp::IntToPtr))
                    && module.types.is_pointer(inst.ty)
                {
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
                self.flow_value(caller, arg, Run::all(root, body[param].ty), Congruence::default());
            }
        }
    }

    /// Code that the solver cannot see gets these pointers.
    fn escape(&mut self, function: FuncId, args: &[Value]) {
        for &arg in args {
            self.flow_value(function, arg, Run::EXPOSED, Congruence::default());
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
        let body = module.body(function);
        let own =
            self.out.of_inst(site).filter(|form| form.base == site.1.into()).map(|form| Run::all(form.root, inst.ty));
        let first = inst
            .args
            .first()
            .and_then(|&arg| Some(Run::all(self.form(function, arg)?.root, module.type_of(body, arg))));
        match (&inst.op, own) {
            (Op::Call(callee), _) => self.pass_arguments(site, *callee, &inst.args),
            (Op::CallIndirect, _) => {
                first.into_iter().for_each(|callee| self.depend(callee.root, Dependent::IndirectCall(site)))
            }
            (Op::Return, _) if let Some(root) = self.out.results[function].expand() => {
                self.flow_value(function, inst.args[0], Run::all(root, module.functions[function].result), still)
            }
            (Op::Cast(CastOp::PtrToInt), _) => self.flow_value(function, inst.args[0], Run::EXPOSED, still),
            (Op::Native(_) | Op::Unsupported(_), _) => {
                let is_handle = |it: &Inst| matches!(it.op, Op::View(ty) if module.types.as_opaque(ty).is_some());
                let pointers: Args =
                    inst.args.iter().copied().filter(|&arg| !body.definition(arg).is_some_and(is_handle)).collect();
                self.escape(function, &pointers);
                own.into_iter().for_each(|own| self.connect(Run::all(RootId::FORGED, inst.ty), own, inst.ty, still));
            }
            (_, None) | (Op::Load { .. } | Op::Atomic(..) | Op::Alloca { .. }, _) => {}
            (Op::Cast(CastOp::IntToPtr), Some(own)) => {
                let source = self.source_of_integer(function, inst.args[0]);
                self.flow(source, own.root);
            }
            (Op::Offset(offset), Some(own)) => {
                let stride = offset.strides.iter().fold(0, |all, stride| gcd(all, stride.unsigned_abs()));
                self.flow_value(function, inst.args[0], own, Congruence::new(offset.constant, stride));
            }
            (Op::Extract(path), Some(own)) if let Some(whole) = first => {
                let member = self.member_run(whole, path);
                self.connect(member, own, inst.ty, still);
            }
            (op, Some(own)) => {
                for (position, &arg) in (0..).zip(&inst.args) {
                    let to = match op {
                        Op::Insert(path) if position == 1 => self.member_run(own, path),
                        Op::Construct => self.member_run(own, &[position]),
                        _ => own,
                    };
                    self.flow_value(function, arg, to, still);
                }
                if *op == Op::Cast(CastOp::CheckedSpace) {
                    self.flow(RootId::NULL, own.root);
                }
            }
        }
    }

    fn source_of_integer(&mut self, function: FuncId, number: Value) -> RootId {
        if self.module.as_bits(number).is_some() {
            return RootId::NULL;
        }
        let integers = self.integers.get_or_insert_with(|| Integers::new(self.module));
        if integers.is_own_address(function, number) { RootId::ROUND_TRIP } else { RootId::FORGED }
    }
}
