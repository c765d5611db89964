//! Gives a pointer into a buffer argument the bits of the buffer that the host really bound.
//!
//! Two arguments may be one buffer, and one may be null. So where a pointer is packed, its object's tag is replaced by
//! one made from the host's number for the buffer, and where it is unpacked that is undone. A tag that is never packed
//! stays the object's, so a kernel that neither compares nor stores its pointers pays nothing.

use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, ObjectId, Region};
use spv_infer_core::solve::storage::Solution;

use super::bodies::Lowerer;
use crate::support::addresses::load_variable;
use crate::support::native::decoration;

fn view_of(module: &Module, solution: &Solution, object: ObjectId) -> Option<(GlobalId, GlobalId)> {
    let Object::Global(buffer) = solution.regions.objects[object] else { return None };
    Some((buffer, module.globals[buffer].view?))
}

/// How many tags the host's numbers take: one for each buffer of the kernel that has most.
pub fn reserved_tags(module: &Module) -> u32 {
    let binding = |global: &Global| {
        let binding = global.decorations.iter().find(|it| it.kind == spirv::Decoration::Binding as u32)?;
        binding.operands.first()?.as_int()
    };
    let views = module.globals.values().filter(|global| global.view.is_some());
    // No kernel has more buffers than bindings.
    views.filter_map(binding).max().map_or(0, |last| last as u32 + 1)
}

/// A pointer into one argument may be unpacked as one into another that is the same buffer, even if both are `restrict`.
pub fn mark_aliases(module: &mut Module, solution: &Solution) {
    let aliased = decoration(spirv::Decoration::Aliased, &[]);
    for region in solution.regions.of_module().filter(|region| region.targets.len() > 1) {
        let buffers: Vec<_> = region.objects().filter_map(|object| view_of(module, solution, object)).collect();
        for &(buffer, _) in &buffers {
            if buffers.len() > 1 && !module.globals[buffer].decorations.contains(&aliased) {
                module.globals[buffer].decorations.retain(|it| it.kind != spirv::Decoration::Restrict as u32);
                module.globals[buffer].decorations.push(aliased.clone());
            }
        }
    }
}

impl Lowerer<'_> {
    /// For each view in a region, its object's tag and its buffer's. Those that may be written come last.
    fn tags_of_views(&self, b: &mut Builder, region: &Region) -> Vec<(Value, Value)> {
        let (tags, mut views) = (&self.context.objects.tags, Vec::new());
        if tags.format.has_null_objects {
            views.extend(region.objects().filter_map(|it| Some((it, view_of(b, &self.context.solution, it)?))));
        }
        let read_only = decoration(spirv::Decoration::NonWritable, &[]);
        views.sort_by_key(|&(_, (buffer, _))| !b.globals[buffer].decorations.contains(&read_only));
        let mut pairs = Vec::new();
        for (object, (_, view)) in views {
            let words = load_variable(b, view);
            let number = b.extract(words, 1);
            let (is_null, tag) =
                (b.icmp_imm(IntPredicate::Eq, number, 0), b.binary_imm(BinOp::Add, number, tags.base.into()));
            pairs.push((b.u32(tags.of(object)), b.select(is_null, number, tag)));
        }
        pairs
    }

    /// The tag that goes into the bits of a pointer whose object has `tag`.
    pub fn to_packed_tag(&self, b: &mut Builder, region: &Region, tag: Value) -> Value {
        let mut packed = tag;
        for (of_object, of_buffer) in self.tags_of_views(b, region) {
            let is_here = b.icmp(IntPredicate::Eq, tag, of_object);
            packed = b.select(is_here, of_buffer, packed);
        }
        packed
    }

    /// The tag of an object that a pointer with the tag `packed` in its bits is in.
    pub fn to_object_tag(&self, b: &mut Builder, region: &Region, packed: Value) -> Value {
        let mut tag = packed;
        for (of_object, of_buffer) in self.tags_of_views(b, region) {
            let is_here = b.icmp(IntPredicate::Eq, packed, of_buffer);
            tag = b.select(is_here, of_object, tag);
        }
        tag
    }
}
