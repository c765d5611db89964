//! Turns LLVM's module into the owned IR, by a worklist from the roots outward.
//!
//! Naming a function or a global declares it at once, and queues its body or its initialiser. So if a kernel calls
//! `helper`, which reads `@table`, those three are imported, and nothing else in the module is ever looked at. What a
//! device cannot do becomes an `Op::Unsupported`, which is refused only if it outlives dead code.
//!
//! `load` has the steps in order. This is the only part of the compiler that sees LLVM's handles.

mod addresses;
mod assembly;
mod bfloat;
mod body;
mod branches;
mod calls;
mod constants;
mod constructors;
mod dialect;
mod entries;
mod hints;
mod host_variables;
mod instructions;
mod link;
mod load;
mod loop_allocas;
mod metadata;
mod promote;
mod read;
mod relative_tables;
mod round_trips;
mod runtime;
mod symbols;
mod types;

pub use assembly::{MISSING_FEATURE, PTX_CONSTRAINTS, PTX_STATEMENT, PTX_TEXT, is_x86};
pub use bfloat::{fuse_to_odd, narrow as round_to_bfloat};
pub use calls::quoted_assembly;
pub use constructors::{GUARD_ACQUIRE, GUARD_RELEASE};
pub use dialect::{is_spirv_triple, is_vulkan_triple};
pub use load::{Destination, LoadOptions, Purpose, link_library, load};
pub(crate) use metadata::OF_FUNCTIONS as FUNCTION_METADATA;
pub use read::Input;
pub use runtime::{HEAP, Runtime, STANDARD_STREAMS};
pub use symbols::WARP_LANES;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::ir::{FuncId, GlobalId, Location, LocationId, Module, Name, Numbering, Scope, TypeId, Value};
use crate::llvm::{Bb, HandleMap, Ty, Unit, Val};

/// What has been imported so far. The module is passed beside it, since a `Builder` may hold that.
struct Importer<'c> {
    unit: Unit<'c>,
    numbering: Numbering,
    /// The numbers of spaces that the device lacks, and that the input uses only as other names for all memory.
    generic_spaces: Vec<u32>,
    /// Whether the module is for a device, and not for a report on what was written.
    is_compiled: bool,
    /// Whether the unit is the compiler's own library, whose bodies are read on demand, and not the user's input.
    is_library: bool,
    /// Each with what the limits measure of it.
    types: HandleMap<Ty<'c>, (TypeId, types::Extent)>,
    /// Whether a float format that devices lack, or a pointer of another width, has been seen.
    has_foreign_types: bool,
    constants: HandleMap<Val<'c>, Value>,
    functions: HandleMap<Val<'c>, FuncId>,
    /// The declarations that stand for instructions of inline assembly.
    assembly_functions: FxHashMap<String, FuncId>,
    /// Whether a `cpuid` has been seen.
    asks_for_features: bool,
    /// The weak symbols that are null.
    absent: FxHashSet<Val<'c>>,
    host_sets_variables: bool,
    /// The variables that are of no use until the host has written them.
    host_variables: Vec<GlobalId>,
    /// The table of pointers that stands for each relative one.
    absolute_tables: HandleMap<Val<'c>, Option<Value>>,
    pending_bodies: Vec<(Val<'c>, FuncId)>,
    pending_initializers: Vec<(Val<'c>, GlobalId)>,
    /// The number that stands for each block whose address is taken.
    labels: HandleMap<Bb<'c>, u32>,
    files: FxHashMap<&'c [u8], Name>,
    locations: FxHashMap<Location, LocationId>,
    /// LLVM's number for each name of an atomic's scope.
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
            generic_spaces: Vec::new(),
            is_compiled: false,
            is_library: false,
            types: HandleMap::default(),
            has_foreign_types: false,
            constants: HandleMap::default(),
            functions: HandleMap::default(),
            assembly_functions: FxHashMap::default(),
            asks_for_features: false,
            absent: FxHashSet::default(),
            host_sets_variables: false,
            host_variables: Vec::new(),
            absolute_tables: HandleMap::default(),
            pending_bodies: Vec::new(),
            pending_initializers: Vec::new(),
            labels: HandleMap::default(),
            files: FxHashMap::default(),
            locations: FxHashMap::default(),
            scopes: scopes.map(|(name, scope)| (unit.sync_scope(name), scope)).into(),
            attributes: symbols::Attributes::new(),
            kinds: metadata::Kinds::new(unit),
            hints: hints::HintReader::new(module),
            depth: 0,
        }
    }

    /// Imports the bodies and initialisers of all that has been named, and of all that they name.
    fn finish(&mut self, module: &mut Module) -> Result<()> {
        let mut scratch = body::Scratch::default();
        while !self.pending_bodies.is_empty() || !self.pending_initializers.is_empty() {
            for (source, function) in std::mem::take(&mut self.pending_bodies) {
                if self.is_library {
                    self.unit.materialize(source);
                    module.functions[function].is_runtime = true;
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
