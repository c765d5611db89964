//! Gives each object its variable and its tag.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, ObjectId};
use spv_infer_core::solve::storage::{MemoryKind, Solution};
use spv_infer_core::{Diagnostic, ErrorKind, Result, symbol};

use super::initializers;
use super::packing::Format;

/// The index into an array of bindings takes a tag's upper half.
pub const ELEMENT_SHIFT: u32 = 16;
/// With device addresses about, tags are upper halves that no such address has.
const BEYOND_ADDRESSES: u32 = 0xfff0_0000;

#[derive(Clone, Copy)]
pub struct Variable {
    /// `None` for a function's own variable, and for an object with no memory.
    pub global: Option<GlobalId>,
    /// The storage type, as a block if it is a buffer's.
    pub ty: TypeId,
    pub tag: u32,
}

pub struct Objects {
    pub variables: PrimaryMap<ObjectId, Variable>,
    /// The arrays of bindings that some index into may differ between invocations.
    pub non_uniform: SecondaryMap<ObjectId, Option<Decoration>>,
    pub format: Format,
}

impl Objects {
    pub fn place(module: &mut Module, solution: &Solution, has_device_addresses: bool) -> Result<Self> {
        let (tags, format) = number(module, solution)?;
        let mut objects = Self { variables: PrimaryMap::new(), non_uniform: SecondaryMap::new(), format };
        for (object, storage) in &solution.storage {
            let ty = if matches!(storage.memory, MemoryKind::Buffer(_)) {
                block(&mut module.types, storage.ty)
            } else {
                storage.ty
            };
            let global = match solution.regions.objects[object] {
                Object::Global(id) => Some(id),
                Object::Variable((function, alloca)) if storage.memory == MemoryKind::Private => {
                    let name = module.names.spelling(module.body(function)[alloca].origin.name).unwrap_or_default();
                    let name = format!("{}.{name}", module.functions[function].name);
                    Some(module.globals.push(Global::new(&name, Space::PRIVATE, ty)))
                }
                _ => None,
            };
            objects.variables.push(Variable {
                global,
                ty,
                tag: tags[object] + if has_device_addresses { BEYOND_ADDRESSES } else { 0 },
            });
        }
        for (object, storage) in solution.storage.iter().filter(|(_, storage)| storage.memory != MemoryKind::Nowhere) {
            let Variable { global: Some(id), ty, .. } = objects.variables[object] else { continue };
            check(&module.globals[id], storage.memory, storage.flattened_by.is_some())?;
            if let Some(value) = module.globals[id].initializer {
                module.globals[id].initializer =
                    Some(initializers::convert(module, solution, &objects, id, value, ty)?);
            }
            (module.globals[id].space, module.globals[id].ty) = (storage.memory.space(), ty);
        }
        for (function, body) in module.bodies().filter(|_| solution.is_binding_array.values().any(|&is_array| is_array))
        {
            for (id, inst) in body.code().filter(|(_, inst)| inst.op == Op::Binding && !inst.decorations.is_empty()) {
                let regions = solution.regions.of_inst((function, id)).map(|form| solution.regions.region(form));
                regions
                    .iter()
                    .flat_map(|region| region.objects())
                    .for_each(|object| objects.non_uniform[object] = inst.decorations.first().cloned());
            }
        }
        Ok(objects)
    }
}

fn check(global: &Global, memory: MemoryKind, is_flat: bool) -> Result<()> {
    let name = symbol(&global.name);
    match memory {
        MemoryKind::Interface(_) if is_flat => Err(Diagnostic::new(format!(
            "{name} is an input or an output, and is accessed as another type than its own"
        ))),
        MemoryKind::Private if global.is_from_host() => {
            Err(Diagnostic::of(ErrorKind::Undefined, format!("{name} is not defined, and Vulkan cannot link"))
                .help("pass the file that defines it as one more input"))
        }
        _ => Ok(()),
    }
}

fn block(types: &mut Types, ty: TypeId) -> TypeId {
    let wrapper =
        || StructType { name: None, members: vec![Member { ty, offset: 0 }], layout: types.layout(ty), block: true };
    let fields = types.as_struct(ty).map_or_else(wrapper, |fields| StructType { block: true, ..fields.clone() });
    types.structure(fields)
}

/// The objects whose addresses are packed get the lowest tags, since a 32-bit pointer has few bits for them.
fn number(module: &Module, solution: &Solution) -> Result<(SecondaryMap<ObjectId, u32>, Format)> {
    let regions = &solution.regions;
    let mut packed = EntitySet::<ObjectId>::new();
    let is_narrow = module.types.data_layout.pointer_bits == 32;
    if is_narrow {
        let plain = regions.regions.values().filter(|region| region.may_be_number());
        plain
            .chain(solution.inspected.iter().map(|&root| &regions.regions[root]))
            .flat_map(|region| region.objects())
            .for_each(|object| _ = packed.insert(object));
        for value in module.live_globals().filter_map(|(_, global)| global.initializer) {
            module.walk_constant(value, &mut |constant| {
                if let &Const::Global(id) = constant {
                    regions.object(Object::Global(id)).into_iter().for_each(|object| _ = packed.insert(object));
                }
            });
        }
    }
    let (first, rest): (Vec<ObjectId>, Vec<ObjectId>) =
        regions.objects.keys().partition(|&object| packed.contains(object));
    let format = Format::new(is_narrow.then_some(first.len() as u32));
    if first.iter().any(|&object| {
        module.types.size(solution.storage[object].ty) > format.capacity() || solution.is_binding_array[object]
    }) {
        let message = format!(
            "32-bit pointers to {} objects are kept in memory or made integers, which leaves each {} bytes",
            first.len(),
            format.capacity()
        );
        return Err(Diagnostic::of(ErrorKind::Limit, message).help("compile the source for a 64-bit target"));
    }
    if solution.is_binding_array.values().any(|&is_array| is_array) && regions.objects.len() >= 1 << ELEMENT_SHIFT {
        return Err(Diagnostic::of(
            ErrorKind::Limit,
            format!("a module with an array of bindings may have at most {} objects", (1 << ELEMENT_SHIFT) - 1),
        ));
    }
    let mut tags = SecondaryMap::new();
    first.into_iter().chain(rest).zip(1..).for_each(|(object, tag)| tags[object] = tag);
    Ok((tags, format))
}
