//! Module-scope variables.

use spirv::{Decoration, Op as Spv};
use spv_infer_ir::{Const, Global, GlobalId, Linkage, Space, symbol};
use spv_infer_targets::Dialect;

use super::Id;
use super::decorations::has;
use super::state::Emitter;

impl Emitter<'_> {
    pub(super) fn variable(&mut self, id: GlobalId) -> Id {
        let global = &self.module.globals[id];
        let known = self.globals[id];
        if known.id != 0 {
            return known.id;
        }
        if known.is_open {
            let name = symbol(&global.name);
            return self.fail(format!("the initialiser of {name} leads back to it, which SPIR-V cannot express"));
        }
        if let Some(objection) = self.objection(global) {
            return self.fail(format!("{} is in address space {}, {objection}", symbol(&global.name), global.space.0));
        }
        self.globals[id].is_open = true;
        let class = self.class(global.space) as u32;
        let pointer = match global.bindings {
            Some(count) => {
                let array = self.array_of(global.ty, count.into(), self.form_in(global.space));
                self.require_storage(global.space, global.ty);
                self.simple_type(Spv::TypePointer, &[class, array])
            }
            None => self.pointer_to(global.space, global.ty),
        };
        let initializer = self.initializer(global);
        let variable = self.fresh();
        self.out.globals.put_parts(Spv::Variable, &[pointer, variable, class], initializer.as_slice());
        self.globals[id].id = variable;
        self.name(variable, &global.name);
        self.decorate_variable(variable, global);
        variable
    }

    /// Why a variable's storage class cannot hold it.
    fn objection(&self, global: &Global) -> Option<&'static str> {
        let value = global.initializer.filter(|&value| self.module.as_const(value) != Some(&Const::Undef));
        let lacks = |kind| self.profile.dialect() == Dialect::Shader && !has(&global.decorations, kind);
        Some(match global.space {
            Space::FUNCTION | Space::GENERIC => "which has no module-scope variables",
            Space::INPUT | Space::STORAGE | Space::UNIFORM | Space::PUSH_CONSTANT if value.is_some() => {
                "which is filled from outside, so it cannot have an initialiser"
            }
            Space::WORKGROUP
                if !self.profile.memory.has_workgroup_initialisers
                    && value.is_some_and(|value| !self.module.is_all_zeros(value)) =>
            {
                "which Vulkan can initialise only to zero"
            }
            Space::STORAGE | Space::UNIFORM | Space::CONSTANT
                if lacks(Decoration::DescriptorSet) || lacks(Decoration::Binding) =>
            {
                "so it needs a descriptor set and a binding"
            }
            Space::INPUT | Space::OUTPUT if lacks(Decoration::BuiltIn) && lacks(Decoration::Location) => {
                "so it must be a built-in or have a location"
            }
            Space::INPUT | Space::OUTPUT
                if self.profile.environment.keeps_to_wgsl
                    && lacks(Decoration::BuiltIn)
                    && self.module.types.is_aggregate(global.ty) =>
            {
                "where WebGPU has only numbers and vectors"
            }
            _ => return None,
        })
    }

    fn initializer(&mut self, global: &Global) -> Option<Id> {
        let value = global.initializer?;
        match self.module.as_const(value)? {
            Const::Undef | Const::Zero if self.types.known[global.ty].contents.lacks_null => None,
            Const::Undef if matches!(global.space, Space::WORKGROUP | Space::INPUT) => None,
            // To a linker, a variable with no initialiser is an import.
            Const::Undef if !self.profile.environment.can_link => None,
            // No other spelling of zero will do there.
            _ if !self.profile.memory.has_workgroup_initialisers && global.space == Space::WORKGROUP => {
                let ty = self.ty(global.ty);
                Some(self.intern(Spv::ConstantNull, Some(ty), &[], 0).0)
            }
            _ => Some(self.constant(value)),
        }
    }

    fn decorate_variable(&mut self, id: Id, global: &Global) {
        self.decorate_all(id, &global.decorations);
        let has = |kind| has(&global.decorations, kind);
        if self.profile.dialect() == Dialect::Shader {
            return;
        }
        if global.is_constant && !has(Decoration::Constant) {
            self.decorate(id, Decoration::Constant, &[]);
        }
        if global.align != 0 && !has(Decoration::Alignment) {
            self.decorate(id, Decoration::Alignment, &[global.align]);
        }
        if global.linkage == Linkage::External && !has(Decoration::BuiltIn) && !has(Decoration::LinkageAttributes) {
            self.link(id, &global.name, global.initializer.is_some(), global.is_link_once);
        }
    }
}
