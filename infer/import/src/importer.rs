//! The state of one import, and its worklist.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::{FuncId, GlobalId, Location, LocationId, Module, Name, Numbering, Scope, TypeId, Value};

use crate::hints;
use crate::kinds::{Attributes, Kinds};
use crate::llvm::{Bb, HandleMap, LlvmModule, Ty, Val};

/// What has been imported so far. The module is passed beside it, since a `Builder` may hold that.
pub(crate) struct Importer<'c> {
    pub unit: LlvmModule<'c>,
    pub numbering: Numbering,
    /// The numbers of spaces that the device lacks, and that the input uses only as other names for all memory.
    pub generic_spaces: Vec<u32>,
    /// Whether the module is for a device, and not for a report on what was written.
    pub is_compiled: bool,
    /// Whether the unit is the compiler's own library, whose bodies are read on demand, and not the user's input.
    pub is_library: bool,
    /// Each with what the limits measure of it.
    pub types: HandleMap<Ty<'c>, (TypeId, Extent)>,
    /// Whether a float format that devices lack, or a pointer of another width, has been seen.
    pub has_foreign_types: bool,
    pub constants: HandleMap<Val<'c>, Value>,
    pub functions: HandleMap<Val<'c>, FuncId>,
    /// The declarations that stand for instructions of inline assembly.
    pub assembly_functions: FxHashMap<String, FuncId>,
    /// Whether a `cpuid` has been seen.
    pub asks_for_features: bool,
    /// Whether any loop that has hints is not forbidden to unroll.
    pub may_unroll_some_loop: bool,
    /// The weak symbols that are null.
    pub absent: FxHashSet<Val<'c>>,
    /// In a report, the symbols that are called by their numbers.
    pub unnamed: HandleMap<Val<'c>, usize>,
    pub host_sets_variables: bool,
    pub is_fast_math: bool,
    pub links_bfloats: bool,
    /// The table of pointers that stands for each relative one.
    pub absolute_tables: HandleMap<Val<'c>, Option<Value>>,
    pub pending_bodies: Vec<(Val<'c>, FuncId)>,
    pub pending_initializers: Vec<(Val<'c>, GlobalId)>,
    /// The number that stands for each block whose address is taken.
    pub labels: HandleMap<Bb<'c>, u32>,
    pub files: FxHashMap<&'c [u8], Name>,
    pub locations: FxHashMap<Location, LocationId>,
    /// LLVM's number for each name of an atomic's scope.
    pub scopes: Vec<(u32, Scope)>,
    pub attributes: Attributes,
    pub kinds: Kinds,
    pub hints: hints::HintReader<'c>,
    /// How many constants are being imported, one inside another.
    pub depth: u32,
}

impl<'c> Importer<'c> {
    pub(crate) fn new(unit: LlvmModule<'c>, numbering: Numbering, module: &Module) -> Self {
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
            may_unroll_some_loop: false,
            absent: FxHashSet::default(),
            unnamed: HandleMap::default(),
            host_sets_variables: false,
            is_fast_math: false,
            links_bfloats: false,
            absolute_tables: HandleMap::default(),
            pending_bodies: Vec::new(),
            pending_initializers: Vec::new(),
            labels: HandleMap::default(),
            files: FxHashMap::default(),
            locations: FxHashMap::default(),
            scopes: scopes.map(|(name, scope)| (unit.sync_scope(name), scope)).into(),
            attributes: Attributes::new(),
            kinds: Kinds::new(unit),
            hints: hints::HintReader::new(module),
            depth: 0,
        }
    }
}

/// What the limits measure of a type, beside its size.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(crate) depth: u32,
    /// With those of nested structs. The elements of an array count as one.
    pub(crate) members: u32,
}
