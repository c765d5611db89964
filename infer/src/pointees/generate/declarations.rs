//! The typing rules of what holds for the whole module, which are applied before those of any function.
//!
//! An address in an initialiser is a pointer that was stored there.

use spv_infer_ir::*;

use super::{Generator, Vars};
use crate::pointees::constraints::{Constraints, Node, Priority, Subject};

impl Generator<'_> {
    pub fn declarations(mut self, globals: &[GlobalId]) -> (Constraints, Vars) {
        for &id in globals {
            let holder = self.global(id);
            let global = &self.module.globals[id];
            if let Some(ty) = global.source_type.filter(|_| !global.removed) {
                self.points_to(holder, ty, Priority::Declared);
            }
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
                self.displace(start, bytes, inside, None);
                inside
            }
            Some((Base::Function(function), _)) => self.function_address(function),
            Some((Base::Zero, _)) | None => return,
        };
        let contents = self.member(holder, offset, ty);
        self.flow(Some(address), Some(contents));
    }
}
