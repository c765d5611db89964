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
mod pieces;
mod plans;
mod roots;
mod state;
mod strays;
mod tags;
#[cfg(test)]
mod tests;
mod words;

use cranelift_entity::SecondaryMap;
use objects::Objects;
use spv_infer_core::storage::Solution;
use spv_infer_core::{Pointees, Stored};
use spv_infer_ir::*;
use spv_infer_targets::meetings::orders_resources;
use spv_infer_targets::{Profile, Requests, Typed};
use state::ModuleFacts;
pub use state::ModuleState;

pub fn lower(stored: Stored, context: &mut spv_infer_targets::Context) -> Result<Typed> {
    let (mut module, pointees, solution) = stored.into_parts();
    lower_module(&mut module, &pointees, solution, &context.config.profile, &mut context.requests)?;
    release(pointees);
    module.compact();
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
    let needs = tags::TagNeeds { has_foreign_pointers, has_device_addresses, keeps_addresses };
    let tags = tags::Tags::assign(module, &solution, needs)?;
    elements::describe(module, pointees, &solution, &tags, requests);
    requests.identities().for_each(|identity| identity.highest_number = tags.highest_number);
    let mut objects = Objects::declare(module, &solution, tags)?;
    aliases::declare(module, &solution, &mut objects, profile.pointers.has_untyped_pointers);
    let has_coherent_addresses = has_device_addresses && module.code().any(|inst| orders_resources(module, inst));
    let params = SecondaryMap::new();
    let mut context =
        ModuleFacts { solution, objects, params, has_device_addresses, has_coherent_addresses, keeps_addresses };
    let mut shared = ModuleState { requests: std::mem::take(requests), ..ModuleState::default() };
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
