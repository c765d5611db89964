//! Generates the load and store constraints: which bytes each instruction and each initialiser reads or writes, and
//! whether as a pointer or as other data.
//!
//! ```text
//! store { ptr, i32 } %pair, ptr %p        stores a pointer in 8 bytes at %p, and data in 4 bytes at %p + 8
//! ```

use spv_infer_ir::*;

use super::aggregates::MemberRoots;
use super::answers::Symbol;
use super::graph::Inclusion;
use super::propagate::RegionSolver;
use super::root::RootId;
use super::slots::{Effect, EffectKind};
use super::spans::Span;
use super::users::Users;
use super::{Congruence, Interval, Object, ObjectId};
use crate::Site;

/// A longer copy is taken as one of plain data, which exposes the pointers in it.
const MOST_COPIED_WORDS: u64 = 32;

/// A value that is loaded or stored.
struct TransferEffect {
    ty: TypeId,
    align: u32,
    /// The first of its roots, if it holds pointers.
    root: Option<RootId>,
    /// What happens to its pointers, and to the rest of it.
    of_pointers: EffectKind,
    of_data: EffectKind,
}

impl RegionSolver<'_> {
    /// States an effect whose span counts from `pointer`.
    pub fn add_effect(&mut self, function: FuncId, pointer: Value, effect: Effect) {
        let Some(form) = self.form(function, pointer) else { return };
        let root = form.root;
        let span = effect.span.moved(form.shift(), form.range());
        self.affect(root, Effect { span, ..effect });
    }

    pub fn add_effects(&mut self, site @ (function, _): Site, body: &Body, inst: &Inst) {
        match inst.op {
            Op::Load { align } | Op::Store { align } => self.add_access(site, body, inst, align),
            Op::Atomic(..) => self.add_access(site, body, inst, 1),
            Op::MemSet { .. } => {
                let [destination, byte, length] = inst.operands();
                self.add_effect(function, destination, self.bulk_effect(store_of(byte), length));
            }
            Op::MemCopy { align, source_align } => self.add_copy(function, inst, align.min(source_align)),
            _ => {}
        }
    }

    /// A load, a store, or an atomic, which may be both.
    fn add_access(&mut self, site @ (function, _): Site, body: &Body, inst: &Inst, align: u32) {
        let is_read = inst.ty != TypeId::VOID;
        if is_read {
            let root = self.out.of_inst(site).map(|form| form.root);
            let of_pointers = EffectKind::LoadPointer;
            let of_data = EffectKind::LoadData;
            self.add_transfer(
                function,
                inst.pointer(),
                TransferEffect { ty: inst.ty, align, root, of_pointers, of_data },
            );
        }
        let Some(stored) = inst.stored_value() else { return };
        let ty = self.module.type_of(body, stored);
        let operand = self.operand(function, stored);
        let mut root = operand.root;
        // A pointer that is at an offset from its own root needs another, for what is stored.
        if operand.shift != Congruence::ZERO {
            let first = self.new_roots(ty);
            self.flow_operand(operand, MemberRoots::of(first, ty));
            root = Some(first);
        }
        // An atomic that also reads may combine its operand with what was there.
        let of_data = if is_read { EffectKind::StoreData } else { store_of(stored) };
        let of_pointers = EffectKind::StorePointer;
        self.add_transfer(function, inst.pointer(), TransferEffect { ty, align, root, of_pointers, of_data });
    }

    fn add_transfer(&mut self, function: FuncId, pointer: Value, transfer: TransferEffect) {
        let types = &self.module.types;
        // The alignment is that of the whole value, and says less of its members.
        let align = if types.member_count(transfer.ty) == 0 { transfer.align } else { 1 };
        let mut pointers_seen = 0;
        visit_leaves(types, transfer.ty, Span::at(0, 0), &mut |span, leaf| {
            let mut effect = Effect { span, align, kind: transfer.of_data, value: None };
            if types.is_pointer(leaf) {
                effect.kind = transfer.of_pointers;
                effect.value =
                    transfer.root.map(|root| self.nth_root(MemberRoots::of(root, transfer.ty), pointers_seen));
                pointers_seen += 1;
            }
            self.add_effect(function, pointer, effect);
        });
    }

    fn add_copy(&mut self, function: FuncId, inst: &Inst, align: u32) {
        let [destination, source, length] = inst.operands();
        let word = u64::from(self.module.types.data_layout.pointer_bits / 8);
        match self.module.as_bits(length) {
            // A short, aligned copy is how a struct is assigned. Following each word as a pointer exposes nothing.
            Some(bytes) if bytes.is_multiple_of(word) && bytes / word <= MOST_COPIED_WORDS && word <= align.into() => {
                for offset in (0..bytes).step_by(word as usize) {
                    let span = Span::at(offset, word);
                    let value = Some(self.new_root());
                    let load = Effect { span, align: word as u32, kind: EffectKind::LoadPointer, value };
                    self.add_effect(function, source, load);
                    self.add_effect(function, destination, Effect { kind: EffectKind::StorePointer, ..load });
                }
            }
            _ => {
                self.add_effect(function, destination, self.bulk_effect(EffectKind::StoreData, length));
                self.add_effect(function, source, self.bulk_effect(EffectKind::LoadData, length));
            }
        }
    }

    fn bulk_effect(&self, kind: EffectKind, length: Value) -> Effect {
        match self.module.as_bits(length) {
            // No object is larger than this.
            Some(bytes) => Effect { span: Span::at(0, bytes.min(1 << 32)), ..Effect::anywhere(kind) },
            None => Effect::anywhere(kind),
        }
    }

    /// States that `object` starts out with the constant `value` at `offset`.
    pub fn add_initializer(&mut self, object: ObjectId, offset: u64, value: Value) {
        let module = self.module;
        let id = value.as_const().expect("an initialiser is a constant");
        let ty = module.consts.ty(id);
        let mut named = Vec::new();
        module.walk_constant(value, &mut |part| match *part {
            Const::Global(global) => named.push(Object::Global(global)),
            Const::Function(function) => named.push(Object::Function(function)),
            _ => {}
        });
        let span = Span::at(offset, module.types.size(ty));
        let store = |kind, value| Effect { span, align: 1, kind, value };
        match (&module.consts[id], module.constant_address(value)) {
            (Const::Undef, _) => {}
            (_, Some((base, inside))) if let Some(target) = Object::at(base) => {
                let root = self.new_root();
                self.flow_from_initializer(target, root, Congruence::exactly(inside));
                self.apply_initial(object, store(EffectKind::StorePointer, Some(root)));
            }
            (_, number) if number.is_some() || named.is_empty() => {
                self.apply_initial(object, store(EffectKind::StoreNumber, None));
            }
            (Const::Composite(members), _) => {
                for (member, &value) in module.types.members(ty).zip(members) {
                    self.add_initializer(object, offset + member.offset, value);
                }
            }
            // Any other arithmetic, such as the distance between two objects, is as if code had computed it.
            _ => {
                for target in named {
                    self.flow_from_initializer(target, RootId::EXPOSED, Congruence::ZERO);
                }
                self.apply_initial(object, store(EffectKind::StoreData, None));
            }
        }
    }

    fn flow_from_initializer(&mut self, named: Object, to: RootId, shift: Congruence) {
        let Symbol { object, start } = self.out.symbols[&named];
        // Any entry point may read an initialiser.
        self.graph.object_users[object] = Users::Many;
        self.constrain(start, Inclusion::Flow { to, shift });
    }
}

/// How a value that is no pointer is stored. Only one that is computed can hold the bits of an address.
fn store_of(value: Value) -> EffectKind {
    if value.as_const().is_some() { EffectKind::StoreNumber } else { EffectKind::StoreData }
}

/// Calls `visit` on each pointer in a type, and on each largest part that holds none. `start` is where the type is.
/// All the elements of an array are visited as one, with a stride.
fn visit_leaves(types: &Types, ty: TypeId, start: Span, visit: &mut impl FnMut(Span, TypeId)) {
    if types.is_pointer(ty) || !types.has_pointers(ty) {
        visit(Span { size: types.store_size(ty), ..start }, ty);
    } else if let Some(fields) = types.as_struct(ty) {
        for member in &fields.members {
            visit_leaves(types, member.ty, Span::at(member.offset, 0).moved(start.offset, start.range), visit);
        }
    } else {
        let element = types.member(ty, 0).ty;
        let stride = types.size(element);
        let last = types.member_count(ty).saturating_sub(1) * stride;
        let elements = start.moved(Congruence::new(0, stride), Some(Interval::new(0, last as i64)));
        visit_leaves(types, element, elements, visit);
    }
}
