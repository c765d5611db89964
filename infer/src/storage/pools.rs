//! Gathers the objects that one access must choose among into a *pool*, one array of words that holds them all.
//!
//! An access is a switch with an arm for each object that it may reach. A pointer that has been through an arena or an
//! integer may reach every message string and every variable whose address was kept, and then each access through it
//! has hundreds of arms. With one pool of constants and one of variables, it has two, and one for each buffer.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use ena::unify::InPlaceUnificationTable;
use spv_infer_ir::*;

use super::Solution;
use super::access::Access;
use super::kinds::MemoryKind;
use crate::regions::{Object, ObjectId, Place, Region};

/// An access may choose among this many constants, and this many variables, which then keep their own types.
const MOST_APART: usize = 4;

/// A driver's time to compile grows with the square of the number of arms. So in a module that has more than this many
/// beyond each access's first, any two that meet are pooled.
const MOST_ARMS: usize = 256;

/// Constants stay apart from variables, since a driver copies an array that is written for each invocation.
#[derive(Clone, Copy, PartialEq)]
enum PoolKind {
    Constant,
    Variable,
}

/// An object that may go into a pool.
#[derive(Clone, Copy)]
struct Poolable {
    kind: PoolKind,
    ty: TypeId,
    align: u32,
    contents: Option<Value>,
}

fn poolable(module: &Module, object: Object) -> Option<Poolable> {
    match object {
        Object::Global(id) if MemoryKind::of(module, &module.globals[id]) == MemoryKind::Private => {
            let Global { ty, align, is_constant, initializer: contents, .. } = module.globals[id];
            (is_constant && contents.is_some()).then_some(Poolable { kind: PoolKind::Constant, ty, align, contents })
        }
        Object::Variable((function, id)) if let Op::Alloca { ty, align } = module.body(function)[id].op => {
            Some(Poolable { kind: PoolKind::Variable, ty, align, contents: None })
        }
        _ => None,
    }
}

fn is_frames(module: &Module, object: Object) -> bool {
    matches!(object, Object::Variable((function, id)) if module.body(function)[id].flags.has(Flags::FRAMES))
}

impl Solution {
    pub(super) fn make_pools(&mut self, module: &mut Module, accesses: &[Access]) {
        let arms = |access| self.regions.region(&self.form(module, access)).targets.len().saturating_sub(1);
        let is_crowded = module.has_flat_pointers && accesses.iter().map(arms).sum::<usize>() > MOST_ARMS;
        let groups = self.groups(module, accesses, if is_crowded { 1 } else { MOST_APART });
        if groups.is_empty() {
            return;
        }
        let mut places = SecondaryMap::<ObjectId, Option<Place>>::new();
        for group in groups {
            let pool = self.regions.objects.next_key();
            let (global, offsets) = self.lay_out(module, &group);
            self.regions.objects.push(Object::Global(global));
            self.is_pool[pool] = true;
            for (member, offset) in group.into_iter().zip(offsets) {
                places[member] = Some((pool, offset as i64));
                self.is_pooled[member] = true;
            }
        }
        self.regions.move_objects(&places);
    }

    /// The objects that meet in crowded accesses, directly or by way of others.
    fn groups(&self, module: &Module, accesses: &[Access], most_apart: usize) -> Vec<Vec<ObjectId>> {
        let objects = &self.regions.objects;
        let mut classes = InPlaceUnificationTable::<Class>::new();
        let mut crowded = EntitySet::<ObjectId>::new();
        for _ in objects.keys() {
            classes.new_key(());
        }
        let mut seen = EntitySet::new();
        for access in accesses {
            let form = self.form(module, access);
            let id = self.regions.region_id(&form);
            let region = &self.regions.regions[id];
            let is_double_buffer =
                self.are_alike_arrays(module, region) && !region.offset().plus(form.shift()).is_exact();
            let most_apart = if is_double_buffer { 1 } else { most_apart };
            if region.targets.len() <= most_apart || !seen.insert(id) {
                continue;
            }
            for kind in [PoolKind::Constant, PoolKind::Variable] {
                let is_of_kind = |&id: &ObjectId| poolable(module, objects[id]).is_some_and(|it| it.kind == kind);
                let mut met: Vec<ObjectId> = region.objects().filter(is_of_kind).collect();
                // Only an array of frames that stays apart can be kept short.
                if met.iter().filter(|&&id| is_frames(module, objects[id])).count() <= MOST_APART {
                    met.retain(|&id| !is_frames(module, objects[id]));
                }
                if met.len() > most_apart {
                    for &object in &met {
                        classes.union(Class(met[0].as_u32()), Class(object.as_u32()));
                    }
                    crowded.extend(met);
                }
            }
        }
        let mut groups = BTreeMap::<Class, Vec<ObjectId>>::new();
        for object in crowded.iter() {
            groups.entry(classes.find(Class(object.as_u32()))).or_default().push(object);
        }
        groups.into_values().collect()
    }

    /// Whether a region is only a few variables of one type, as the two arrays are that a loop swaps. GLSL would have one
    /// array, and an index that chooses its half.
    fn are_alike_arrays(&self, module: &Module, region: &Region) -> bool {
        let type_of = |object: ObjectId| {
            let object = self.regions.objects[object];
            let member = poolable(module, object).filter(|_| !is_frames(module, object))?;
            (member.kind == PoolKind::Variable && module.types.align(member.ty).max(member.align.into()) >= 4)
                .then_some(member.ty)
        };
        let mut types = region.objects().map(type_of);
        (2..=MOST_APART).contains(&region.targets.len())
            && types.next().flatten().is_some_and(|first| types.all(|ty| ty == Some(first)))
    }

    /// Adds the variable of a pool, and gives each member's offset in it.
    fn lay_out(&self, module: &mut Module, group: &[ObjectId]) -> (GlobalId, Vec<u64>) {
        let mut members = Vec::new();
        let mut contents = Vec::new();
        let mut layout = Layout { size: 0, align: 4 };
        for &object in group {
            let member = poolable(module, self.regions.objects[object]).expect("only such objects are grouped");
            // Each starts on a word, so that an access which was within one still is.
            let align = module.types.align(member.ty).max(member.align.into()).max(4);
            let offset = layout.size.next_multiple_of(align);
            layout = Layout { size: offset + module.types.size(member.ty).max(1), align: layout.align.max(align) };
            members.push(Member { ty: member.ty, offset });
            contents.extend(member.contents);
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        let offsets = members.iter().map(|member| member.offset).collect();
        let ty = module.types.structure(StructType { name: None, members, layout, block: false });
        let is_constant = !contents.is_empty();
        let initializer = is_constant.then(|| module.constant(ty, Const::Composite(contents.into())));
        let plain = Global::new(if is_constant { "constants" } else { "variables" }, Space::PRIVATE, ty);
        (module.globals.push(Global { is_constant, initializer, ..plain }), offsets)
    }
}
