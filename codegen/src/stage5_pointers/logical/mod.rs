//! Lowers pointers for Vulkan's logical addressing, with one mechanism: a pointer is an object and an offset.
//!
//! A GEP becomes nothing. At each access a chain is built from the object's variable, by the solver's plan for its
//! storage type, under a switch if there are several objects. Through phis, calls and memory go only integers.

mod accesses;
mod bodies;
mod dead_stores;
mod device;
mod dispatch;
mod handles;
mod indices;
mod initializers;
mod objects;
mod packing;
mod plans;
mod roots;
mod tags;
#[cfg(test)]
mod tests;
mod transfers;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::RootId;
use spv_infer_core::solve::storage::{Encoding, Solution, packed};
use spv_infer_core::solve::{Addressing, specialise};

use crate::support::native;
use crate::target::Config;
pub use dead_stores::remove_unread_variables;
use objects::Objects;

/// Leaves only the pointers and the accesses that the solver plans for.
pub fn prepare(module: &mut Module, calls: &CallGraph) -> Result<()> {
    handles::make_pointers(module)?;
    specialise(module, calls, Addressing::Logical)?;
    transfers::expand(module)
}

/// What the lowering of every function needs.
struct Context {
    solution: Solution,
    objects: Objects,
    /// The roots of each function's pointer parameters, by their old positions.
    params: SecondaryMap<FuncId, Vec<Option<RootId>>>,
    has_device_addresses: bool,
}

pub fn lower(module: &mut Module, mut solution: Solution, config: &Config) -> Result<()> {
    std::mem::swap(&mut module.types, &mut solution.types);
    let is_foreign = solution.regions.of_module().any(|region| region.may_be_foreign());
    let has_device_addresses =
        config.profile.pointers.has_device_addresses && is_foreign && module.types.data_layout.pointer_bits == 64;
    let objects = Objects::declare(module, &solution, has_device_addresses)?;
    let mut context = Context { solution, objects, params: SecondaryMap::new(), has_device_addresses };
    let mut packed_types = FxHashMap::default();
    let functions = module.definitions();
    functions.iter().for_each(|&function| context.retype_signature(module, function, &mut packed_types));
    for function in functions {
        if let Err(refusal) = bodies::lower(Builder::new(module, function), &context, &mut packed_types) {
            return Err(refusal.reached(module, function));
        }
    }
    spv_infer_core::release(context);
    Ok(())
}

impl Context {
    fn retype_signature(&mut self, module: &mut Module, id: FuncId, packed_types: &mut FxHashMap<TypeId, TypeId>) {
        let (regions, function, types) = (&self.solution.regions, &mut module.functions[id], &mut module.types);
        let params = function.body.iter().flat_map(|body| &body.params).zip(&function.params);
        let roots: Vec<_> = params
            .map(|(&inst, param)| Some(regions.of_inst((id, inst)).filter(|_| types.is_pointer(param.ty))?.root))
            .collect();
        let result = regions.results[id].expand().filter(|_| types.is_pointer(function.result));
        let mut retype = |ty, root: Option<RootId>| match root {
            Some(root) => encoded_type(types, self.solution.encoding(root)),
            None => Some(packed(types, packed_types, ty)),
        };
        function.result = retype(function.result, result).unwrap_or(TypeId::VOID);
        let retyped = |(param, &root): (&Param, &Option<RootId>)| Some(Param::new(retype(param.ty, root)?, param.name));
        function.params = function.params.iter().zip(&roots).filter_map(retyped).collect();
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
