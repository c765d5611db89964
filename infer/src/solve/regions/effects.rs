//! States how instructions and initialisers touch memory.

use super::aggregates::Run;
use super::memory::{Kind, Span, Touch};
use super::propagate::{Dependent, Solver, Users};
use super::*;

const MOST_COPIED_WORDS: u64 = 32;

impl Solver<'_> {
    pub fn touch_through(&mut self, function: FuncId, pointer: Value, touch: Touch) {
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

    pub fn memory_effects(&mut self, site: Site, body: &Body, inst: &Inst) {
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
            Op::MemCopy { align, source_align } if self.copy_words(function, &inst.args, align.min(source_align)) => {
                return;
            }
            Op::MemCopy { .. } => {
                self.touch_through(function, inst.args[0], run(Kind::StoreData));
                return self.touch_through(function, inst.args[1], run(Kind::LoadData));
            }
            _ => return,
        };
        let moves = |this: &mut Self, ty, root: Option<RootId>, pointer_kind, data_kind| {
            let (align, mut number) = (if module.types.member_count(ty) == 0 { align } else { 1 }, 0);
            leaves(&module.types, ty, Span::exact(0, 0), &mut |span, is_pointer| {
                let value = root.filter(|_| is_pointer).map(|root| this.nth_root(Run::all(root, ty), number));
                let kind = if is_pointer { pointer_kind } else { data_kind };
                number += u32::from(is_pointer);
                this.touch_through(function, inst.args[0], Touch { span, align, kind, value });
            });
        };
        moves(self, inst.ty, self.out.of_inst(site).map(|form| form.root), Kind::LoadPointer, Kind::LoadData);
        if let [_, .., stored] = inst.args[..] {
            let (ty, kind) = (
                module.type_of(body, stored),
                if inst.ty == TypeId::VOID { data_kind(stored) } else { Kind::StoreData },
            );
            let root = module.types.has_pointers(ty).then(|| self.roots_for(ty));
            root.into_iter()
                .for_each(|root| self.flow_value(function, stored, Run::all(root, ty), Congruence::default()));
            moves(self, ty, root, Kind::StorePointer, kind);
        }
    }

    /// Follows a short, aligned copy word by word, so that it exposes no pointer. Gives whether it is one.
    fn copy_words(&mut self, function: FuncId, args: &[Value], align: u32) -> bool {
        let word = u64::from(self.module.types.data_layout.pointer_bits / 8);
        let is_words = |length: &u64| {
            length.is_multiple_of(word) && length / word <= MOST_COPIED_WORDS && u64::from(align) >= word
        };
        let Some(length) = self.module.as_bits(args[2]).filter(is_words) else { return false };
        for offset in (0..length).step_by(word as usize) {
            let touch = Touch {
                span: Span::exact(offset, word),
                align: word as u32,
                kind: Kind::LoadPointer,
                value: Some(self.root()),
            };
            self.touch_through(function, args[1], touch);
            self.touch_through(function, args[0], Touch { kind: Kind::StorePointer, ..touch });
        }
        true
    }

    pub fn initializer(&mut self, object: ObjectId, offset: u64, value: Value) {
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
