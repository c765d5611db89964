//! Generates the inclusion constraints between values. Those that go through memory are in `effects`.
//!
//! | Instruction | Constraint |
//! |---|---|
//! | `q = phi(a, b)`, `select`, `insertvalue` and the like | `q ⊇ a` and `q ⊇ b` |
//! | `call f(a)`, `ret a` | `f`'s parameter, or its result, `⊇ a` |
//! | `ptrtoint a` | the exposed objects `⊇ a` |
//! | `q = inttoptr n` | `q ⊇` the exposed objects, at any offset, unless `outside` finds that `n` is the host's |
//! | code that cannot be seen | its arguments are exposed, it may read and write them, and its result is unknown |

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::aggregates::MemberRoots;
use super::calls::Operand;
use super::propagate::{IntegerCast, RegionSolver};
use super::root::RootId;
use super::slots::{Effect, EffectKind};
use super::users::Users;
use super::{Congruence, Object, Provenance};
use crate::Site;

/// What code that cannot be seen may do to an object.
const ANY_EFFECTS: [Effect; 2] = [Effect::anywhere(EffectKind::LoadData), Effect::anywhere(EffectKind::StoreData)];

/// Whether an instruction gives a pointer that depends on what memory holds, or on which objects are exposed.
fn depends_on_memory(module: &Module, inst: &Inst) -> bool {
    let may_read = match inst.op {
        Op::Load { .. } | Op::Atomic(..) | Op::Native(_) | Op::Cast(CastOp::IntToPtr) => true,
        Op::Call(callee) => module.functions[callee].body.is_none(),
        // Its callee may turn out to be undefined, or to take an integer as a pointer.
        Op::CallIndirect => return true,
        _ => false,
    };
    may_read && module.types.has_pointers(inst.ty)
}

impl RegionSolver<'_> {
    pub fn add_constraints(&mut self, users: &SecondaryMap<FuncId, Users>) {
        let module = self.module;
        // Most kernels never load a pointer, and then what memory holds does not matter.
        let follows_memory = module.code().any(|inst| depends_on_memory(module, inst));
        if follows_memory {
            for (id, global) in module.live_globals() {
                if let Some(value) = global.initializer {
                    self.add_initializer(self.out.symbols[&Object::Global(id)].object, 0, value);
                }
            }
        }
        for (function, body) in module.bodies() {
            for (id, inst) in body.code() {
                self.note_global_users(inst, users[function]);
                self.add_flows((function, id), body, inst);
                if follows_memory {
                    self.add_effects((function, id), body, inst);
                }
            }
        }
    }

    fn note_global_users(&mut self, inst: &Inst, users: Users) {
        let module = self.module;
        for global in inst.args.iter().filter_map(|&arg| module.as_global(arg)) {
            let object = self.out.symbols[&Object::Global(global)].object;
            // A defined variable outlasts a launch, so one kernel may leave its address for another. A binding does not.
            let users = if module.globals[global].initializer.is_some() { Users::Many } else { users };
            self.graph.object_users[object] = self.graph.object_users[object].join(users);
        }
    }

    fn add_flows(&mut self, site @ (function, id): Site, body: &Body, inst: &Inst) {
        // An instruction that only moves another root has its form, and needs no constraint.
        let own_root = self.out.of_inst(site).filter(|form| form.base == id.into()).map(|form| form.root);
        match inst.op {
            Op::Call(callee) => {
                let args: SmallVec<[Operand; 8]> = inst.args.iter().map(|&arg| self.operand(function, arg)).collect();
                self.pass_arguments(callee, &args);
            }
            Op::CallIndirect => self.add_indirect_call(site, inst),
            Op::Return => {
                if let Some(root) = self.out.results[function].expand() {
                    let [value] = inst.operands();
                    self.flow_value(function, value, MemberRoots::of(root, self.module.functions[function].result));
                }
            }
            Op::Cast(CastOp::PtrToInt) => self.flow_value(function, inst.pointer(), MemberRoots::EXPOSED),
            // It only reads characters. If its strings were exposed, they could not stay in the constant space.
            Op::Native(Native { set: NativeSet::OpenCl, name: &"printf", .. }) => {}
            Op::Native(_) | Op::Unsupported(_) => {
                for &arg in &inst.args {
                    if !self.is_handle(body, arg) {
                        self.escape(self.operand(function, arg));
                    }
                }
                if let Some(root) = own_root {
                    self.make_unknown(root, inst.ty);
                }
            }
            _ => {
                if let Some(root) = own_root {
                    self.add_sources(function, body, inst, root);
                }
            }
        }
    }

    /// States where the pointers in the result of `inst` come from. `root` is the first of its roots.
    fn add_sources(&mut self, function: FuncId, body: &Body, inst: &Inst, root: RootId) {
        let result = MemberRoots::of(root, inst.ty);
        match &inst.op {
            // An alloca's root has its object from the start, and what is loaded is an effect on memory.
            Op::Alloca { .. } | Op::Load { .. } | Op::Atomic(..) => {}
            Op::Cast(CastOp::IntToPtr) => {
                let [integer] = inst.operands();
                if self.module.as_bits(integer).is_some() {
                    self.raise(root, Provenance::Number);
                } else {
                    self.raise(root, Provenance::Integer);
                    self.integer_casts.push(IntegerCast { function, integer, root });
                }
            }
            Op::Cast(CastOp::CheckedSpace) => {
                self.flow_value(function, inst.pointer(), result);
                self.flow(RootId::NUMBER, root);
            }
            Op::Offset(offset) => {
                let shift = Congruence::of_sum(offset.constant, offset.strides.iter().copied());
                self.flow_moved_value(function, inst.pointer(), result, shift);
            }
            Op::Extract(path) => {
                let [composite] = inst.operands();
                let first = self.form(function, composite).expect("a member's pointers are the composite's").root;
                let member = self.member_roots(MemberRoots::of(first, self.module.type_of(body, composite)), path);
                self.flow_each(member, result, inst.ty, Congruence::ZERO);
            }
            Op::Insert(path) => {
                let [composite, member] = inst.operands();
                self.flow_value(function, composite, result);
                let replaced = self.member_roots(result, path);
                self.flow_value(function, member, replaced);
            }
            Op::Construct => {
                for (position, &member) in (0..).zip(&inst.args) {
                    let filled = self.member_roots(result, &[position]);
                    self.flow_value(function, member, filled);
                }
            }
            // A phi, a select, a shuffle and their kin give one of their arguments.
            _ => {
                for &arg in &inst.args {
                    self.flow_value(function, arg, result);
                }
            }
        }
    }

    pub fn pass_arguments(&mut self, callee: FuncId, args: &[Operand]) {
        let Some(body) = &self.module.functions[callee].body else {
            return self.pass_to_undefined(args);
        };
        for (position, &param) in body.params.iter().enumerate() {
            let ty = body[param].ty;
            let root = self.out.of_inst((callee, param)).map(|form| form.root);
            let arg = args.get(position).copied();
            match (arg, root) {
                (Some(arg), Some(root)) if arg.ty == ty => {
                    self.flow_operand(arg, MemberRoots::of(root, ty));
                }
                // An indirect call may pass a pointer for an integer, or the reverse.
                (Some(arg), _) => {
                    self.flow_operand(arg, MemberRoots::EXPOSED);
                    if let Some(root) = root {
                        self.make_unknown(root, ty);
                    }
                }
                (None, Some(root)) => self.raise(root, Provenance::Number),
                (None, None) => {}
            }
        }
        // A variadic function reads the rest through memory that only `llvm.va_start` knows.
        if self.module.functions[callee].variadic {
            self.pass_to_undefined(args.get(body.params.len()..).unwrap_or_default());
        }
    }

    fn pass_to_undefined(&mut self, args: &[Operand]) {
        // Such a function may follow any pointer that it finds, and so may reach every exposed object.
        if !self.has_escapes && args.iter().any(|arg| arg.root.is_some()) {
            self.has_escapes = true;
            for effect in ANY_EFFECTS {
                self.affect(RootId::UNKNOWN, effect);
            }
        }
        for &arg in args {
            self.escape(arg);
        }
    }

    /// Code that the solver cannot see gets this value.
    fn escape(&mut self, value: Operand) {
        let Some(root) = value.root else { return };
        self.flow_operand(value, MemberRoots::EXPOSED);
        for effect in ANY_EFFECTS {
            self.affect(root, effect);
        }
    }

    /// An image or a sampler is a pointer to its binding, but no instruction can keep that address.
    fn is_handle(&self, body: &Body, value: Value) -> bool {
        let Some(&Inst { op: Op::View(pointee), .. }) = body.definition(value) else { return false };
        self.module.types.as_opaque(pointee).is_some()
    }
}
