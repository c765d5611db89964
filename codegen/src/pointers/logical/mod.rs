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
mod device;
mod dispatch;
mod elements;
mod indices;
mod initializers;
mod objects;
mod outlining;
mod packing;
mod plans;
mod roots;
mod strays;
mod tags;
#[cfg(test)]
mod tests;
mod words;

use cranelift_entity::SecondaryMap;
use objects::Objects;
use rustc_hash::FxHashMap;
use spv_infer_core::regions::RootId;
use spv_infer_core::storage::{Encoding, Solution, packed};
use spv_infer_core::{Pointees, Stored};
use spv_infer_ir::*;
use spv_infer_targets::meetings::orders_resources;
use spv_infer_targets::{Profile, Requests, Typed, native};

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
    requests: Requests,
}

pub fn lower(stored: Stored, context: &mut spv_infer_targets::Context) -> Result<Typed> {
    let (mut module, pointees, solution) = stored.into_parts();
    lower_module(&mut module, &pointees, solution, &context.config.profile, &mut context.requests)?;
    release(pointees);
    Ok(Typed::new(module))
}

fn lower_module(
    module: &mut Module,
    pointees: &Pointees,
    solution: Solution,
    profile: &Profile,
    requests: &mut Requests,
) -> Result<()> {
    let has_foreign_pointers = solution.regions.of_module().any(|region| region.may_be_foreign());
    let has_device_addresses = profile.follows_addresses(module, &solution);
    let keeps_addresses = requests.identities().any(|identity| identity.is_kept);
    let needs = tags::Needs { has_foreign_pointers, has_device_addresses, keeps_addresses };
    let tags = tags::Tags::assign(module, &solution, needs)?;
    elements::describe(module, pointees, &solution, &tags, requests);
    requests.identities().for_each(|identity| identity.highest_number = tags.highest_number);
    let mut objects = Objects::declare(module, &solution, tags)?;
    aliases::declare(module, &solution, &mut objects, profile.pointers.has_untyped_pointers);
    let has_coherent_addresses = has_device_addresses && module.code().any(|inst| orders_resources(module, inst));
    let params = SecondaryMap::new();
    let mut context =
        Context { solution, objects, params, has_device_addresses, has_coherent_addresses, keeps_addresses };
    let mut shared = Shared { requests: std::mem::take(requests), ..Shared::default() };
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
    *requests = shared.requests;
    spv_infer_ir::release(context);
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
