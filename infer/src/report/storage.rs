//! The part of a report that only logical addressing has: objects' storage types and pointers' forms.

use spv_infer_ir::{GlobalId, Space, Type, TypeId, sigiled};

use super::{Report, answers};
use crate::regions::{Object, ObjectId};
use crate::storage::{Encoding, Solution};
use crate::{MemberPath, Site, first_members};

/// A pointer into more objects names only this many.
const MOST_NAMED: usize = 8;

impl Report {
    /// Objects and encodings belong to the lowered module, so only a report on that has them.
    pub(super) fn shown_storage(&self) -> Option<&Solution> {
        if self.is_lowered { self.storage.as_ref() } else { None }
    }

    fn object_name(&self, solution: &Solution, object: ObjectId) -> String {
        let function = |id| sigiled('@', &self.module.functions[id].name);
        match solution.regions.objects[object] {
            Object::Global(id) => sigiled('@', &self.module.globals[id].name),
            Object::Variable((id, inst)) | Object::Param((id, inst)) => {
                format!("{} of {}", self.value_name(id, inst.into()), function(id))
            }
            Object::Function(id) => function(id),
        }
    }

    /// What the storage type of a pointer's object has at its offset. Of several objects, this takes the first.
    pub(super) fn stored_pointee(&self, solution: &Solution, site: Site) -> Option<TypeId> {
        let types = &self.module.types;
        let form = solution.regions.of_inst(site)?;
        if !types.is_pointer(self.module.body(site.0)[site.1].ty) {
            return None;
        }
        let &(object, start) = solution.regions.region(form).targets.first()?;
        let storage = Some(solution.storage[object].ty).filter(|&ty| ty != TypeId::VOID)?;
        let strides: Vec<i64> = form.terms.iter().map(|term| term.stride).chain([start.stride as i64]).collect();
        let Some(path) = MemberPath::to_offset(types, storage, start.constant.wrapping_add(form.constant), &strides)
        else {
            // It points inside a number, which is accessed whole.
            return first_members(types, storage).last();
        };
        let inferred = self.pointees.of_value(site);
        let is_array = |ty| matches!(types[ty], Type::Array(..) | Type::SpecArray(..));
        let exact = first_members(types, path.end).find(|&ty| Some(ty) == inferred);
        exact.or_else(|| first_members(types, path.end).find(|&ty| !is_array(ty)))
    }

    pub(super) fn pointee_of_global(&self, global: GlobalId) -> Option<TypeId> {
        let Some(solution) = &self.storage else { return Some(self.pointees.of_global(global)) };
        Some(solution.storage[solution.regions.place_of(Object::Global(global))?.0].ty)
    }

    pub(super) fn objects(&self) -> Option<Vec<answers::Object>> {
        let solution = self.shown_storage()?;
        let holds_data = |object: &ObjectId| {
            solution.storage[*object].memory.holds_data() && solution.storage[*object].memory.space() != Space::INPUT
        };
        let describe = |object| {
            let storage = solution.storage[object];
            let flattened_by = storage.flattened_by.map(|site| {
                format!("`{}` in {}", self.instruction(site), sigiled('@', &self.module.functions[site.0].name))
            });
            answers::Object {
                name: self.object_name(solution, object),
                space: storage.memory.space().to_string(),
                storage: self.show(storage.ty),
                flattened_by,
                aliases: solution.aliases[object].iter().map(|&alias| self.show(alias)).collect(),
            }
        };
        Some(solution.storage.keys().filter(holds_data).map(describe).collect())
    }

    pub(super) fn form(&self, site: Site) -> Option<answers::Form> {
        let solution = self.shown_storage()?;
        let form = solution.regions.of_inst(site)?;
        let kind = match solution.encoding(form.root) {
            Encoding::Typed { .. } => "typed",
            Encoding::Parts { has_tag: false, has_count: false } => "chain",
            Encoding::Parts { has_tag: false, .. } => "offset",
            _ => "tag",
        };
        let objects = solution
            .regions
            .region(form)
            .objects()
            .take(MOST_NAMED)
            .map(|object| self.object_name(solution, object))
            .collect();
        let tagged_by = match form.base.as_inst() {
            Some(root) if kind == "tag" => Some(self.instruction((site.0, root))),
            _ => None,
        };
        Some(answers::Form { kind, objects, tagged_by })
    }
}
