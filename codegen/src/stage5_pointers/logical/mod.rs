//! Lowers pointers for Vulkan's logical addressing, with one mechanism: a pointer is an object and an offset.
//!
//! A GEP becomes nothing. At each access a chain is built from the object's variable, by the solver's plan for its
//! storage type, under a switch if there are several objects. Through phis, calls and memory go only integers.
//!
//! ```text
//! %p = select i1 %c, ptr @a, ptr @b       %tag = select i1 %c, i32 1, i32 2
//! %v = load i32, ptr %p                   switch %tag: load from a chain into @a, or from one into @b
//! ```

mod accesses;
mod addresses;
mod aliases;
mod bodies;
mod dead_stores;
mod device;
mod dispatch;
mod elements;
mod fences;
mod handles;
mod identities;
mod indices;
mod initializers;
mod merging;
mod objects;
mod outlining;
mod packing;
mod plans;
mod qualifiers;
mod roots;
mod runs;
mod strays;
mod tags;
#[cfg(test)]
mod tests;
mod transfers;
mod trimming;
mod words;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::Pointees;
use spv_infer_core::solve::regions::RootId;
use spv_infer_core::solve::storage::{Encoding, Solution, packed};

use crate::stage3_vulkan::{Abi, orders_resources};
use crate::support::host_facts::HostFacts;
use crate::support::native;
use crate::target::Profile;
pub use dead_stores::remove_unread_variables;
pub use fences::narrow_barriers;
pub use handles::make_pointers as make_handles_pointers;
pub use identities::assign as assign_identities;
pub use merging::merge_accesses;
use objects::Objects;
pub use qualifiers::qualify_buffers;
pub use transfers::expand as expand_transfers;
pub use trimming::trim_tables;

/// What the lowering of every function needs.
struct Context {
    solution: Solution,
    objects: Objects,
    /// The roots of each function's pointer parameters, by their old positions.
    params: SecondaryMap<FuncId, Vec<Option<RootId>>>,
    has_device_addresses: bool,
    /// Whether one invocation may read through a device address what another has written.
    has_coherent_addresses: bool,
    /// Whether a launch may follow the address of a buffer that an earlier one was given.
    keeps_addresses: bool,
}

/// What the lowering of one function leaves for the next.
#[derive(Default)]
pub struct Shared {
    packed_types: FxHashMap<TypeId, TypeId>,
    outlined: outlining::Outlined,
    conversions: addresses::Conversions,
    own_site: Option<GlobalId>,
    facts: HostFacts,
}

/// Whether some pointer may be an address that the host wrote, and the device can follow it.
fn has_device_addresses(module: &Module, solution: &Solution, profile: &Profile) -> bool {
    let can_follow = profile.pointers.has_device_addresses && module.types.data_layout.pointer_bits == 64;
    can_follow && solution.regions.of_module().any(|region| region.may_be_foreign())
}

pub fn lower(
    module: &mut Module,
    pointees: &Pointees,
    solution: Solution,
    profile: &Profile,
    abi: &mut Abi,
) -> Result<()> {
    let has_foreign_pointers = solution.regions.of_module().any(|region| region.may_be_foreign());
    let has_device_addresses = has_device_addresses(module, &solution, profile);
    let keeps_addresses = abi.facts.identities().any(|identity| identity.is_kept);
    if module.has_flat_pointers && !has_device_addresses {
        runs::join(module, &solution)?;
    }
    let needs = tags::Needs { has_foreign_pointers, has_device_addresses, keeps_addresses };
    let tags = tags::Tags::assign(module, &solution, needs)?;
    elements::describe(module, pointees, &solution, &tags, abi);
    abi.facts.identities().for_each(|identity| identity.highest_number = tags.highest_number);
    let mut objects = Objects::declare(module, &solution, tags)?;
    aliases::declare(module, &solution, &mut objects, profile.pointers.has_untyped_pointers);
    let mut code = module.bodies().flat_map(|(_, body)| body.code());
    let has_coherent_addresses = has_device_addresses && code.any(|(_, inst)| orders_resources(module, inst));
    drop(code);
    let params = SecondaryMap::new();
    let mut context =
        Context { solution, objects, params, has_device_addresses, has_coherent_addresses, keeps_addresses };
    let mut shared = Shared { facts: std::mem::take(&mut abi.facts), ..Shared::default() };
    let functions = module.definitions();
    // A call is lowered to its callee's new signature, so all of those come first.
    for &function in &functions {
        context.retype_signature(module, function, &mut shared.packed_types);
    }
    for function in functions {
        if let Err(refusal) = bodies::lower(Builder::new(module, function), &context, &mut shared) {
            return Err(refusal.reached(module, function));
        }
    }
    abi.facts = shared.facts;
    spv_infer_core::release(context);
    Ok(())
}

impl Context {
    fn retype_signature(&mut self, module: &mut Module, id: FuncId, packed_types: &mut FxHashMap<TypeId, TypeId>) {
        let (regions, function, types) = (&self.solution.regions, &mut module.functions[id], &mut module.types);
        let body = function.body.as_ref().expect("the function is defined");
        let mut retype = |types: &mut Types, ty, root: Option<RootId>| match root {
            Some(root) => encoded_type(types, self.solution.encoding(root)),
            None => Some(packed(types, packed_types, ty)),
        };
        let result = if types.is_pointer(function.result) { regions.results[id].expand() } else { None };
        function.result = retype(types, function.result, result).unwrap_or(TypeId::VOID);
        let mut roots = Vec::with_capacity(body.params.len());
        for (param, &inst) in std::mem::take(&mut function.params).into_iter().zip(&body.params) {
            let root =
                if types.is_pointer(param.ty) { regions.of_inst((id, inst)).map(|form| form.root) } else { None };
            // A pointer whose object and offset are both known needs no parameter.
            if let Some(ty) = retype(types, param.ty, root) {
                function.params.push(Param::new(ty, param.name));
            }
            roots.push(root);
        }
        // SPIR-V takes pointer parameters to be distinct from each other and from every global.
        let spaces: Vec<Space> = function.params.iter().filter_map(|param| types.space(param.ty)).collect();
        for param in
            function.params.iter_mut().filter(|param| types.is_pointer(param.ty) && spaces != [Space::FUNCTION])
        {
            param.decorations.push(native::decoration(spirv::Decoration::Aliased, &[]));
        }
        self.params[id] = roots;
    }
}

/// The type of the value that stands for a pointer with this encoding, unless the pointer needs none.
fn encoded_type(types: &mut Types, encoding: Encoding) -> Option<TypeId> {
    let words = match encoding {
        Encoding::Typed { space, pointee } => return Some(types.typed_ptr(space, pointee)),
        Encoding::Packed => types.data_layout.pointer_bits / 32,
        Encoding::Parts { has_tag, has_count } => u32::from(has_tag) + u32::from(has_count),
    };
    (words != 0).then(|| types.vector(TypeId::I32, words))
}
