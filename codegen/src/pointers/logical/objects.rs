//! Gives each object its variable, with the storage type and in the memory that the solver chose.
//!
//! A kernel's `global float *x` becomes a variable of type `block { [0 x float] }` in a storage buffer. An alloca that
//! another function reaches becomes a private global, which is sound because nothing is recursive.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use spirv::Decoration::{Aliased, NonWritable, Restrict};
use spv_infer_core::regions::{Object, ObjectId};
use spv_infer_core::storage::{MemoryKind, Solution, Storage};
use spv_infer_ir::*;
use spv_infer_targets::native::decoration;

use super::initializers;
use super::tags::Tags;

#[derive(Clone)]
pub struct ObjectVariable {
    /// `None` for a function's own variable, and for an object with no memory.
    pub global: Option<GlobalId>,
    /// The storage type, as a block if it is a buffer's.
    pub ty: TypeId,
    /// For an array of bindings whose index may differ between invocations, the decoration that says so.
    pub non_uniform: Option<Decoration>,
}

pub struct Objects {
    pub variables: PrimaryMap<ObjectId, ObjectVariable>,
    /// By their objects and the types that the solver chose.
    pub aliases: FxHashMap<(ObjectId, TypeId), ObjectVariable>,
    pub tags: Tags,
}

impl Objects {
    pub fn declare(module: &mut Module, solution: &Solution, tags: Tags) -> Result<Self> {
        let mut variables = PrimaryMap::new();
        for (object, storage) in &solution.storage {
            let ty = match storage.memory {
                MemoryKind::Buffer(_) => block(&mut module.types, storage.ty),
                _ => storage.ty,
            };
            let global = match solution.regions.objects[object] {
                Object::Global(id) => {
                    module.globals[id].removed |= solution.is_pooled[object];
                    Some(id)
                }
                Object::Variable((function, alloca)) if storage.memory == MemoryKind::Private => {
                    let Inst { origin, flags, .. } = module.body(function)[alloca];
                    let name = module.names.spelling(origin.name).unwrap_or_default();
                    let name = format!("{}.{name}", module.functions[function].name);
                    let frames_of = flags.has(Flags::FRAMES).then_some(function);
                    Some(module.globals.push(Global { frames_of, ..Global::new(&name, Space::PRIVATE, ty) }))
                }
                _ => None,
            };
            if let Some(id) = global
                && storage.memory != MemoryKind::Nowhere
            {
                check(&module.globals[id], storage)?;
                if module.globals[id].contents.is_some() {
                    module.globals[id].contents = Some(initializers::contents(module, solution, &tags, id)?);
                    module.globals[id].initializer = None;
                } else if let Some(value) = module.globals[id].initializer {
                    module.globals[id].initializer =
                        Some(initializers::convert(module, solution, &tags, id, value, ty)?);
                }
                module.globals[id].space = storage.memory.space();
                module.globals[id].ty = ty;
            }
            variables.push(ObjectVariable { global, ty, non_uniform: None });
        }
        if tags.highest_number != 0 {
            mark_aliases(module, solution);
        }
        let mut objects = Self { variables, aliases: FxHashMap::default(), tags };
        if solution.is_binding_array.values().any(|&is_array| is_array) {
            objects.mark_non_uniform(module, solution);
        }
        Ok(objects)
    }

    /// An object's own variable, or one of its aliases.
    pub fn variable(&self, object: ObjectId, alias: Option<TypeId>) -> &ObjectVariable {
        alias.map_or(&self.variables[object], |alias| &self.aliases[&(object, alias)])
    }

    /// An index travels in a tag, where its decoration is lost. So one such index marks every use of its array.
    fn mark_non_uniform(&mut self, module: &Module, solution: &Solution) {
        for (function, body) in module.bodies() {
            for (id, inst) in body.code().filter(|(_, inst)| inst.op == Op::Binding) {
                if let Some(decoration) = inst.decorations.first()
                    && let Some(form) = solution.regions.of_inst((function, id))
                {
                    for object in solution.regions.region(form).objects() {
                        self.variables[object].non_uniform = Some(decoration.clone());
                    }
                }
            }
        }
    }
}

fn check(global: &Global, storage: &Storage) -> Result<()> {
    let name = || symbol(&global.name);
    match storage.memory {
        MemoryKind::Interface(_) if storage.flattened_by.is_some() => Err(Diagnostic::new(format!(
            "{} is an input or an output, and is accessed as another type than its own",
            name()
        ))),
        MemoryKind::Private if global.is_from_host() => {
            Err(Diagnostic::of(ErrorKind::Undefined, format!("{} is not defined, and Vulkan cannot link", name()))
                .help("pass the file that defines it as one more input"))
        }
        _ => Ok(()),
    }
}

/// A buffer's outermost type must be a struct that is marked as a block.
fn block(types: &mut Types, ty: TypeId) -> TypeId {
    let Some(fields) = types.as_struct(ty) else { return block_around(types, ty, 0) };
    let fields = StructType { block: true, ..fields.clone() };
    types.structure(fields)
}

/// A block whose only member is at this offset.
pub fn block_around(types: &mut Types, ty: TypeId, offset: u64) -> TypeId {
    let layout = Layout { size: offset + types.size(ty), ..types.layout(ty) };
    types.structure(StructType { name: None, members: vec![Member { ty, offset }], layout, block: true })
}

/// A driver takes two variables to be apart unless both say otherwise. That is no matter if neither is written.
pub fn mark_aliased(variable: &mut Global) {
    let has = |kind| variable.decorations.contains(&decoration(kind, &[]));
    if !has(Aliased) && !has(NonWritable) {
        variable.decorations.retain(|it| it.kind != Restrict as u32);
        variable.decorations.push(decoration(Aliased, &[]));
    }
}

/// The variable of an object that has a view or an identity.
pub(super) fn placed_argument(module: &Module, solution: &Solution, object: ObjectId) -> Option<GlobalId> {
    let is_placed = |&id: &GlobalId| module.globals[id].view.is_some() || module.globals[id].identity.is_some();
    solution.regions.bound_argument(module, object).filter(is_placed)
}

/// A pointer into one argument may come back as one into another that is the same buffer, even if both are `restrict`.
pub fn mark_aliases(module: &mut Module, solution: &Solution) {
    for region in solution.regions.of_module().filter(|region| region.targets.len() > 1) {
        let buffers: Vec<_> = region.objects().filter_map(|object| placed_argument(module, solution, object)).collect();
        if buffers.len() > 1 {
            buffers.into_iter().for_each(|buffer| mark_aliased(&mut module.globals[buffer]));
        }
    }
}
