//! What the lowering knows of the module, and of the function that it is in.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_core::Site;
use spv_infer_core::regions::{Congruence, ObjectId, RootId};
use spv_infer_core::storage::{Encoding, Shape, Solution, packed};
use spv_infer_ir::*;
use spv_infer_targets::{Requests, native};

use super::objects::Objects;

/// What the lowering of every function needs.
pub(super) struct ModuleFacts {
    pub(super) solution: Solution,
    pub(super) objects: Objects,
    /// The roots of each function's pointer parameters, by their old positions.
    pub(super) params: SecondaryMap<FuncId, Vec<Option<RootId>>>,
    pub(super) has_device_addresses: bool,
    /// Whether one invocation may read through a device address what another has written.
    pub(super) has_coherent_addresses: bool,
    /// Whether a launch may follow the address of a buffer that an earlier one was given.
    pub(super) keeps_addresses: bool,
}

/// What the lowering of one function leaves for the next.
#[derive(Default)]
pub struct ModuleState {
    pub(super) packed_types: FxHashMap<TypeId, TypeId>,
    pub(super) outlined: Outlined,
    /// The function that each shape of access calls, by its representative and its flags too.
    pub(super) outlined_shapes: FxHashMap<(Shape, Site, Flags), OutlinedAccess>,
    pub(super) conversions: Conversions,
    pub(super) own_site: Option<GlobalId>,
    pub(super) requests: Requests,
}

impl ModuleFacts {
    pub(super) fn retype_signature(
        &mut self,
        module: &mut Module,
        id: FuncId,
        packed_types: &mut FxHashMap<TypeId, TypeId>,
    ) {
        let regions = &self.solution.regions;
        let function = &mut module.functions[id];
        let types = &mut module.types;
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
pub(super) fn encoded_type(types: &mut Types, encoding: Encoding) -> Option<TypeId> {
    let words = match encoding {
        Encoding::Typed { space, pointee } => return Some(types.typed_ptr(space, pointee)),
        Encoding::Packed => types.data_layout.pointer_bits / 32,
        Encoding::Parts { has_tag, has_count } => u32::from(has_tag) + u32::from(has_count),
    };
    (words != 0).then(|| types.vector(TypeId::I32, words))
}

/// The state of the walk over one function.
pub struct Lowerer<'a> {
    pub context: &'a ModuleFacts,
    pub shared: &'a mut ModuleState,
    /// What stands for each root that the walk has passed.
    pub roots: SecondaryMap<InstId, RootValue>,
    /// The solver's forms name the input's values, some of which have been replaced since.
    pub(super) replaced: SecondaryMap<InstId, Option<Value>>,
    /// The low 32 bits of each index, once for each block that needs them.
    pub low_words: LowWords,
    /// New phis, whose arguments are still the old pointers, because the walk may not have reached those yet.
    pub(super) open_phis: Vec<(InstId, RootId)>,
}

/// What stands for a root in one function.
#[derive(Clone, Copy, Default)]
pub enum RootValue {
    /// Nothing does, because its region has one object and one offset.
    #[default]
    Constant,
    Encoded(Encoding, Value),
    /// It is the start of one binding in an array of bindings, and this is the index.
    BindingIndex(Value),
}

/// The low words that each block has computed so far.
pub type LowWords = rustc_hash::FxHashMap<(BlockId, Value), Value>;

/// What a function knows of the offset in one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum KnownOffset {
    MultipleOf(u64),
    /// The object's type needs this, as a struct does.
    Exactly(i64),
}

/// The arguments by which the function for an access gets its pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PointerPassing {
    Offset,
    OffsetAndTag,
    /// The offset from a packed root, and that root, which the function takes apart for all its callers.
    OffsetAndRoot,
}

/// All that the code of an access depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AccessKey {
    pub(super) is_store: bool,
    pub(super) passing: PointerPassing,
    /// Whether the pointer may be in none of the objects. The function then takes the number of a panic site.
    pub(super) is_checked: bool,
    pub(super) ty: TypeId,
    pub(super) flags: Flags,
    /// Each object, with the alias that reaches it.
    pub(super) arms: Vec<(ObjectId, Option<TypeId>, KnownOffset)>,
}

#[derive(Clone, Copy)]
pub struct OutlinedAccess {
    pub(super) function: FuncId,
    pub(super) passing: PointerPassing,
    pub(super) is_checked: bool,
}

pub type Outlined = FxHashMap<AccessKey, FuncId>;

/// All that the code of a conversion depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Conversion {
    pub(super) direction: Converting,
    /// Each argument with its own tag, and the offsets that the pointer may have in it.
    pub(super) arguments: Vec<(GlobalId, u32, Congruence)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Converting {
    ToAddress,
    /// A pointer that `may_be_number` stays null as it is, and any other must be in an argument, even a null one.
    ToOwnBits {
        may_be_number: bool,
    },
}

/// Each is a function, which drivers inline.
pub type Conversions = FxHashMap<Conversion, FuncId>;
