//! The typing rule of initialisers: an address in one is a pointer that was stored there.

use super::{Generator, Vars};
use crate::ir::*;
use crate::solve::pointees::constraints::{Constraints, Node, Subject};

impl Generator<'_> {
    pub fn initialisers(mut self, globals: &[GlobalId]) -> (Constraints, Vars) {
        for &id in globals {
            let (holder, global) = (self.global(id), &self.module.globals[id]);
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
        } else if let Some((Base::Global(global), bytes)) = module.constant_address(value) {
            let mut address = self.global(global);
            if bytes != 0 {
                let inside = self.unbound(Subject::Address);
                self.displace(address, bytes, inside);
                address = inside;
            }
            let contents = self.member(holder, offset, ty);
            self.flow(Some(address), Some(contents));
        }
    }
}
