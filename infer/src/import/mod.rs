//! Turns LLVM's module into the owned IR. Only what the roots reach is imported.

mod addresses;
mod body;
mod constants;
mod entries;
mod hints;
mod instructions;
mod load;
mod metadata;
mod promote;
mod round_trips;
mod symbols;
mod types;

pub use load::{Destination, Input, LoadOptions, Purpose, is_spirv_triple, is_vulkan_triple, link_library, load};
pub(crate) use metadata::OF_FUNCTIONS as FUNCTION_METADATA;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::ir::{FuncId, GlobalId, Location, LocationId, Module, Name, Numbering, Scope, TypeId, Value};
use crate::llvm::{Bb, HandleMap, Ty, Unit, Val};

/// What has been imported so far. The module is passed beside it, since a `Builder` may hold that.
struct Importer<'c> {
    unit: Unit<'c>,
    numbering: Numbering,
    /// Whether a function's body must be read before it is imported.
    is_lazy: bool,
    /// Each with its depth of nesting.
    types: HandleMap<Ty<'c>, (TypeId, types::Extent)>,
    /// Whether a float format that devices lack, or a pointer of another width, has been seen.
    has_foreign_types: bool,
    constants: HandleMap<Val<'c>, Value>,
    functions: HandleMap<Val<'c>, FuncId>,
    pending_bodies: Vec<(Val<'c>, FuncId)>,
    pending_initializers: Vec<(Val<'c>, GlobalId)>,
    /// The number that stands for each block whose address is taken.
    labels: HandleMap<Bb<'c>, u32>,
    files: FxHashMap<&'c [u8], Name>,
    locations: FxHashMap<Location, LocationId>,
    scopes: Vec<(u32, Scope)>,
    attributes: symbols::Attributes,
    kinds: metadata::Kinds,
    hints: hints::HintReader<'c>,
    /// How many constants are being imported, one inside another.
    depth: u32,
}

impl<'c> Importer<'c> {
    fn new(unit: Unit<'c>, numbering: Numbering, module: &Module) -> Self {
        let scopes = [
            ("singlethread", Scope::Invocation),
            ("subgroup", Scope::Subgroup),
            ("wavefront", Scope::Subgroup),
            ("workgroup", Scope::Workgroup),
            ("block", Scope::Workgroup),
            ("device", Scope::Device),
            ("agent", Scope::Device),
        ];
        Self {
            unit,
            numbering,
            is_lazy: false,
            types: HandleMap::default(),
            has_foreign_types: false,
            constants: HandleMap::default(),
            functions: HandleMap::default(),
            pending_bodies: Vec::new(),
            pending_initializers: Vec::new(),
            labels: HandleMap::default(),
            files: FxHashMap::default(),
            locations: FxHashMap::default(),
            scopes: scopes.map(|(name, scope)| (unit.context.sync_scope(name), scope)).into(),
            attributes: symbols::Attributes::new(),
            kinds: metadata::Kinds::new(unit.context),
            hints: hints::HintReader::new(module),
            depth: 0,
        }
    }

    /// Imports the bodies and initialisers of all that has been named, and of all that they name.
    fn finish(&mut self, module: &mut Module) -> Result<()> {
        let mut scratch = body::Scratch::default();
        while !self.pending_bodies.is_empty() || !self.pending_initializers.is_empty() {
            for (source, function) in std::mem::take(&mut self.pending_bodies) {
                if self.is_lazy {
                    self.unit.materialize(source);
                }
                body::import(self, &mut scratch, module, source, function)
                    .map_err(|error| error.in_function(module, function))?;
            }
            for (source, global) in std::mem::take(&mut self.pending_initializers) {
                module.globals[global].initializer = Some(self.constant(module, source)?);
            }
        }
        Ok(())
    }
}

fn text(bytes: &[u8]) -> Box<str> {
    String::from_utf8_lossy(bytes).into()
}

/// Every definition of a module that a test has written.
#[cfg(test)]
pub(crate) fn import_text(text: &str) -> Module {
    let input = Input { name: "test.ll", bytes: text.as_bytes() };
    let options = LoadOptions { entries: &[], purpose: Purpose::Report };
    load(&[input], options, &mut crate::Timings::start()).unwrap_or_else(|refusal| panic!("{refusal}"))
}
