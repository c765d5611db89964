//! The typing rules of what holds for the whole module, which are applied before those of any function.
//!
//! An address in an initialiser is a pointer that was stored there. And a TBAA tag that names both a struct's member
//! and that member's pointee is as good as the struct's declaration.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use super::{Generator, Vars};
use crate::pointees::constraints::{Constraints, Node, Priority, Rule, Subject};

/// After `indirections` more loads, the pointer at `offset` in a `holder` points to a `pointee`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PointerMember {
    holder: StructName,
    offset: u64,
    ty: TypeId,
    indirections: u8,
    pointee: StructName,
}

/// In canonical order.
fn pointer_members(module: &Module) -> Vec<PointerMember> {
    let mut members = FxHashSet::default();
    for (_, body) in module.bodies() {
        // A tag's hints about the address come first, the innermost struct last, and then the one about the value.
        for [address, value] in body.struct_hints.array_windows() {
            let ty = body[value.pointer].ty;
            let is_one_tag = value.source == HintSource::Tbaa && address.cause == value.cause;
            if is_one_tag && address.pointer != value.pointer && module.types.is_pointer(ty) {
                let holder = address.name;
                let offset = address.offset;
                let pointee = value.name;
                members.insert(PointerMember { holder, offset, ty, indirections: value.indirections, pointee });
            }
        }
    }
    let mut members: Vec<PointerMember> = members.into_iter().collect();
    let names = &module.struct_names;
    members.sort_by_key(|it| {
        (&names[it.holder], it.offset, &names[it.pointee], it.holder, it.pointee, it.indirections, it.ty)
    });
    members
}

impl Generator<'_> {
    pub fn declarations(mut self, globals: &[GlobalId]) -> (Constraints, Vars) {
        for member in pointer_members(self.module) {
            let [holder, pointee] = [member.holder, member.pointee].map(|name| self.hinted(name));
            let mut contents = self.member(holder, member.offset, member.ty);
            for _ in 0..member.indirections {
                contents = self.member(contents, 0, member.ty);
            }
            self.constrain(Priority::Declared, Rule::Flow { from: contents, to: pointee });
        }
        for &id in globals {
            let holder = self.global(id);
            let global = &self.module.globals[id];
            if let Some(value) = global.initializer
                && !global.removed
            {
                self.initialiser(holder, 0, value);
            }
        }
        (self.constraints, self.vars)
    }

    fn initialiser(&mut self, holder: Node, offset: u64, value: Value) {
        let module = self.module;
        let Some(ty) = value.as_const().map(|id| module.consts.ty(id)) else { return };
        if !module.types.has_pointers(ty) {
            return;
        }
        if let Some(Const::Composite(members)) = module.as_const(value) {
            for (member, &value) in module.types.members(ty).zip(members) {
                self.initialiser(holder, offset + member.offset, value);
            }
            return;
        }
        let address = match module.constant_address(value) {
            Some((Base::Global(global), 0)) => self.global(global),
            Some((Base::Global(global), bytes)) => {
                let start = self.global(global);
                let inside = self.unbound(Subject::Address);
                self.displace(start, bytes, inside);
                inside
            }
            Some((Base::Function(function), _)) => self.function_address(function),
            Some((Base::Zero, _)) | None => return,
        };
        let contents = self.member(holder, offset, ty);
        self.flow(Some(address), Some(contents));
    }
}
