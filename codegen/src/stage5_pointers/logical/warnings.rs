//! Finds the code whose result depends on something that a Vulkan host has no way to say.
//!
//! A buffer argument is an object of its own, is never null, and has an address only for one launch. A kernel that
//! relies on anything else compiles, and is right unless its host does just that. So it gets a warning, unless
//! the part of the ABI that lets the host say so is there.

use spv_infer_core::ir::*;
use spv_infer_core::solve::is_untyped;
use spv_infer_core::solve::regions::{Object, ObjectId};
use spv_infer_core::solve::storage::{MemoryKind, Solution};
use spv_infer_core::{Diagnostic, Result};

use crate::reflection::Abi;
use crate::target::Profile;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hazard {
    SharedBuffer,
    NullArgument,
    KeptAddress,
    ForeignAddress,
}

/// The first instruction with each hazard.
pub fn find(module: &Module, solution: &Solution, profile: &Profile) -> Result<Vec<Diagnostic>> {
    let (mut seen, mut warnings) = (Vec::new(), Vec::new());
    if profile.host.has(Abi::BufferViews) {
        seen.extend([Hazard::SharedBuffer, Hazard::NullArgument]);
    }
    for (function, body) in module.bodies() {
        let finder = Finder { module, solution, profile, function, body };
        for (id, inst) in body.code() {
            if let Some(hazard) = finder.hazard(inst).filter(|hazard| !seen.contains(hazard)) {
                if hazard == Hazard::KeptAddress && profile.host.has(Abi::LastingAddresses) {
                    let refusal = Diagnostic::new(KEPT_ADDRESS).at(module, function, body, id);
                    return Err(
                        refusal.help("add --feature physical-storage-buffer (64-bit modules only), or store an index")
                    );
                }
                seen.push(hazard);
                warnings.push(describe(hazard).at(module, function, body, id));
            }
        }
    }
    Ok(warnings)
}

const KEPT_ADDRESS: &str = "a buffer argument's address is stored where it outlives the launch";

fn describe(hazard: Hazard) -> Diagnostic {
    match hazard {
        Hazard::SharedBuffer => Diagnostic::new("this takes two buffer arguments to be different buffers")
            .help("if one may be bound to both, add --abi buffer-views; if not, `restrict` on the arguments says so"),
        Hazard::NullArgument => Diagnostic::new("this tests a buffer argument for null, which it never is on Vulkan")
            .help("add --abi buffer-views, or pass a flag that says whether the buffer is there"),
        Hazard::KeptAddress => Diagnostic::new(KEPT_ADDRESS)
            .note("in another kernel, or with other buffers bound, it leads to another buffer")
            .help("store an index into the buffer, or add --abi lasting-addresses --feature physical-storage-buffer"),
        Hazard::ForeignAddress => {
            Diagnostic::new("this pointer is made from bits that the host may have had a part in")
                .note("it is taken to point into one of the module's own objects")
                .help("if the host passes addresses, add --feature physical-storage-buffer")
        }
    }
}

struct Finder<'a> {
    module: &'a Module,
    solution: &'a Solution,
    profile: &'a Profile,
    function: FuncId,
    body: &'a Body,
}

impl Finder<'_> {
    fn hazard(&self, inst: &Inst) -> Option<Hazard> {
        if inst.op.is_access() && !self.profile.pointers.has_device_addresses && self.may_be_foreign(inst.pointer()) {
            return Some(Hazard::ForeignAddress);
        }
        match (&inst.op, &inst.args[..]) {
            (Op::ICmp(_) | Op::Binary(BinOp::Sub), &[left, right]) => {
                let (left, right) = (self.address(left)?, self.address(right)?);
                if self.is_tested_for_null(left, right) || self.is_tested_for_null(right, left) {
                    return Some(Hazard::NullArgument);
                }
                // Pointers that may be in one object are being compared within it.
                let (left, right) = (self.objects(left), self.objects(right));
                let may_alias = |objects: &[ObjectId]| objects.iter().any(|&object| self.may_alias(object));
                let are_apart = !left.iter().any(|object| right.binary_search(object).is_ok());
                (are_apart && may_alias(&left) && may_alias(&right)).then_some(Hazard::SharedBuffer)
            }
            (Op::Store { .. } | Op::Atomic(..), &[place, .., value]) => {
                let is_argument = self.objects(self.address(value)?).iter().any(|&it| self.argument(it).is_some());
                let outlives =
                    |&object: &ObjectId| self.solution.storage[object].memory == MemoryKind::Buffer(Space::STORAGE);
                (is_argument && self.objects(place).iter().any(outlives)).then_some(Hazard::KeptAddress)
            }
            _ => None,
        }
    }

    /// The value itself if it holds pointers, or the pointer that it is the integer of.
    fn address(&self, value: Value) -> Option<Value> {
        match self.body.definition(value) {
            Some(inst) if inst.op == Op::Cast(CastOp::PtrToInt) => Some(inst.pointer()),
            _ => self.module.types.has_pointers(self.module.type_of(self.body, value)).then_some(value),
        }
    }

    fn may_be_foreign(&self, pointer: Value) -> bool {
        let regions = &self.solution.regions;
        regions.of_value(self.module, self.function, pointer).is_some_and(|form| regions.region(&form).may_be_foreign())
    }

    /// In order.
    fn objects(&self, pointer: Value) -> Vec<ObjectId> {
        let regions = &self.solution.regions;
        let form = regions.of_value(self.module, self.function, pointer);
        form.map_or(Vec::new(), |form| regions.region(&form).objects().collect())
    }

    /// A kernel's buffers are the only ones that declare no type.
    fn argument(&self, object: ObjectId) -> Option<&Global> {
        let Object::Global(id) = self.solution.regions.objects[object] else { return None };
        let global = &self.module.globals[id];
        (global.space == Space::STORAGE && is_untyped(&self.module.types, global.ty)).then_some(global)
    }

    fn may_alias(&self, object: ObjectId) -> bool {
        let is_aliased = |decoration: &Decoration| decoration.kind == spirv::Decoration::Aliased as u32;
        self.argument(object).is_some_and(|global| global.decorations.iter().any(is_aliased))
    }

    /// A pointer that the kernel itself may have made null has a test of its own.
    fn is_tested_for_null(&self, pointer: Value, other: Value) -> bool {
        let regions = &self.solution.regions;
        self.module.as_const(other) == Some(&Const::Zero)
            && regions.of_value(self.module, self.function, pointer).is_some_and(|form| {
                let region = regions.region(&form);
                form.is_root() && !region.may_be_number() && region.objects().any(|it| self.argument(it).is_some())
            })
    }
}
