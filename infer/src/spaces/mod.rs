//! Address-space inference for host and CUDA IR, whose pointers are all in one space.
//!
//! A pointer gets the space of the objects in its region. One that may be in several is generic, and so is one in
//! memory, since all who load it must agree on its representation.
//!
//! ```text
//! %p = alloca i32                    private
//! %q = select i1 %c, %p, @counter    generic, since `@counter` is global
//! ```

mod assign;

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::*;

use crate::regions::{Object, ObjectId, Region, Regions};

struct Spaces {
    regions: Regions,
    /// A function has no space.
    objects: SecondaryMap<ObjectId, Option<Space>>,
    /// Whether an integer may become a pointer again, so that all must be generic addresses.
    has_round_trips: bool,
}

/// Writes each pointer's space into its type, with a conversion wherever two spaces meet.
pub fn assign_spaces(module: &mut Module) -> Result<()> {
    debug_assert!(module.has_flat_pointers, "any other input has its spaces already");
    Spaces::solve(module)?.assign(module)
}

impl Spaces {
    fn solve(module: &Module) -> Result<Self> {
        let regions = Regions::take(module)?;
        let has_round_trips = module.bodies().any(|(function, body)| {
            let mut forms = body.code().filter_map(|(id, _)| regions.of_inst((function, id)));
            forms.any(|form| regions.region(form).may_be_from_integer())
        });
        let mut spaces = Self { regions, objects: SecondaryMap::new(), has_round_trips };
        for (id, &object) in &spaces.regions.objects {
            spaces.objects[id] = best_space(module, object);
        }
        spaces.widen_constants(module);
        Ok(spaces)
    }

    fn of(&self, region: &Region) -> Space {
        let mut spaces = region.objects().map(|object| self.objects[object]);
        // Null alone can be in any space, and every version of OpenCL has the private one.
        let first = spaces.next().unwrap_or(Some(Space::FUNCTION));
        match first {
            Some(space) if !region.may_be_from_integer() && spaces.all(|other| other == first) => space,
            _ => Space::GENERIC,
        }
    }

    /// Moves to the global space each constant that may be written, or that a generic pointer may point to, since a
    /// generic pointer cannot reach the constant space. One such move can make more pointers generic.
    fn widen_constants(&mut self, module: &Module) {
        let mut widened = self.written_or_stored(module);
        loop {
            let generic = self.regions.of_module().filter(|region| self.of(region) == Space::GENERIC);
            widened.extend(generic.flat_map(Region::objects));
            widened.retain(|&object| {
                self.objects[object] == Some(Space::CONSTANT)
                    && matches!(self.regions.objects[object], Object::Global(_))
            });
            if widened.is_empty() {
                return;
            }
            for object in widened.drain(..) {
                self.objects[object] = Some(Space::GLOBAL);
            }
        }
    }

    /// The objects that may be written, or whose address goes where it must be generic.
    fn written_or_stored(&self, module: &Module) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        let mut seen = EntitySet::new();
        for initializer in module.live_globals().filter_map(|(_, global)| global.initializer) {
            module.walk_constant(initializer, &mut |constant| {
                if let &Const::Global(id) = constant {
                    objects.extend(self.regions.object(Object::Global(id)));
                }
            });
        }
        for (function, body) in module.bodies() {
            for (_, inst) in body.code() {
                let writes = matches!(inst.op, Op::Store { .. } | Op::Atomic(..) | Op::MemCopy { .. });
                for (position, &arg) in inst.args.iter().enumerate() {
                    if (writes && position == 0 || self.keeps_input_type(module, inst, position))
                        && let Some(form) = self.regions.of_value(module, function, arg)
                        && seen.insert(self.regions.region_id(&form))
                    {
                        objects.extend(self.regions.region(&form).objects());
                    }
                }
            }
        }
        objects
    }

    /// Whether an operand must keep the type that the input gave it.
    fn keeps_input_type(&self, module: &Module, inst: &Inst, position: usize) -> bool {
        match inst.op {
            Op::Store { .. } | Op::Atomic(..) => position > 0,
            Op::Cast(CastOp::PtrToInt) => self.has_round_trips,
            Op::Call(callee) => module.functions[callee].body.is_none() || module.functions[callee].is_root(),
            Op::Insert(_) | Op::Construct | Op::Cast(CastOp::CheckedSpace) => true,
            _ => false,
        }
    }
}

/// Read-only data that no other module can see may go in the constant space.
fn best_space(module: &Module, object: Object) -> Option<Space> {
    match object {
        Object::Global(global) => {
            let Global { space, is_constant, initializer, linkage, .. } = module.globals[global];
            let is_ours = initializer.is_some() && linkage == Linkage::Internal;
            Some(if is_constant && is_ours && space == Space::GLOBAL { Space::CONSTANT } else { space })
        }
        Object::Variable(_) => Some(Space::FUNCTION),
        Object::Param((function, param)) => module.types.space(module.body(function)[param].ty),
        Object::Function(_) => None,
    }
}
