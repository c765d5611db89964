//! The module and its global variables.

use std::any::Any;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;

use crate::arena::Analyses;
use crate::*;

#[derive(Clone, Debug)]
pub struct Module {
    pub triple: String,
    /// Whether the source target has one space for all memory, so that the solver must tell the spaces apart.
    pub has_flat_pointers: bool,
    /// Whether an imported function has a `catch` clause. Import leaves out the landing pads themselves.
    pub catches_exceptions: bool,
    /// Whether nothing but its entry points is visible from outside. If not, it is a library.
    pub is_whole_program: bool,
    /// The functions that run before any other, in order, until a pass has dealt with them.
    pub constructors: Vec<FuncId>,
    pub types: Types,
    pub consts: Consts,
    pub globals: Arena<GlobalId, Global>,
    pub functions: Arena<FuncId, Function>,
    /// Named metadata that a lowering may need. Each is a node that lists its operands.
    pub metadata: Vec<(&'static str, Metadata)>,
    /// Native instructions that follow the functions, such as reflection.
    pub trailer: Vec<Value>,
    pub names: Names,
    pub locations: PrimaryMap<LocationId, Location>,
    /// The files that `locations` name.
    pub source_files: Vec<SourceFile>,
    /// Whether any access has a TBAA tag.
    pub has_tbaa: bool,
    /// Whether the input has no data layout of its own. LLVM then aligns an access to an `i64` to only 4 bytes.
    pub has_default_layout: bool,
    pub source_types: PrimaryMap<SourceTypeId, SourceType>,
    /// What import or the latest pass has to warn of.
    pub warnings: Vec<Diagnostic>,
    pub input_spaces: InputSpaces,
    /// How many instructions the builders that are done have made.
    pub(crate) instructions_built: usize,
    pub(crate) analyses: Analyses,
}

#[derive(Clone, Debug, Default)]
pub struct Global {
    pub name: Box<str>,
    pub linkage: Linkage,
    pub space: Space,
    /// The type of what it holds. An array of void leaves the element type to the solver.
    pub ty: TypeId,
    /// The same, by debug info.
    pub source_type: Option<SourceTypeId>,
    /// For an array of bindings, each of type `ty`, how many there are, or 0 if the host decides.
    pub bindings: Option<u32>,
    /// In bytes, or 0 for the type's own.
    pub align: u32,
    pub is_constant: bool,
    /// `None` if it is defined elsewhere.
    pub initializer: Option<Value>,
    pub decorations: Vec<Decoration>,
    /// Whether its own file exported it, if it has since become internal.
    pub was_exported: bool,
    /// For an input or an output of a stage, whether its integers are signed.
    pub is_signed: bool,
    /// Whether other modules may define it too, and the linker then keeps one definition.
    pub is_link_once: bool,
    /// Whether it is of no use until the host has written it.
    pub awaits_host: bool,
    /// Whether the host may put addresses of its own in it, over its initialiser.
    pub takes_host_pointers: bool,
    /// For a buffer that the host fills from the reflection, its first bytes. They come from the initialiser when
    /// pointers are lowered, and leave out the zeros at the end.
    pub contents: Option<Vec<u8>>,
    /// For a buffer argument that the host may pass at an offset, as null, or twice, the variable that holds two words:
    /// that offset, and a number that says which buffer it is.
    pub view: Option<GlobalId>,
    /// For a buffer argument with no view whose address the kernel looks at, what the host says of that address.
    pub identity: Option<IdentityConstants>,
    /// For a buffer argument, the kernel that takes it.
    pub kernel: Option<FuncId>,
    /// For another variable on a buffer's binding, the variable that has the buffer's storage type.
    pub alias_of: Option<GlobalId>,
    /// For what was an alloca with `Flags::FRAMES`, the function that had it.
    pub frames_of: Option<FuncId>,
    /// A removed global keeps its id, and nothing refers to it.
    pub removed: bool,
}

/// A file that debug info names.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: Box<str>,
    pub folder: Box<str>,
    /// A hash of its text, in hexadecimal. It may be empty.
    pub checksum: Box<str>,
    pub text: Option<Box<str>>,
}

/// Two specialisation constants. Their defaults say that an argument is the start of a buffer of its own.
#[derive(Clone, Copy, Debug)]
pub struct IdentityConstants {
    /// The host's number for the buffer, or 0 for null.
    pub number: Value,
    pub default_number: u32,
    /// Where the binding starts in that buffer, in bytes.
    pub start: Value,
}

impl Global {
    /// Whether it is workgroup memory with an explicit layout. All such variables start at one address.
    pub fn is_workgroup_block(&self, types: &Types) -> bool {
        self.space == Space::WORKGROUP && types.as_struct(self.ty).is_some_and(|fields| fields.block)
    }

    /// Whether it is the binding of an image or a sampler.
    pub fn holds_handle(&self, types: &Types) -> bool {
        self.space == Space::CONSTANT && self.initializer.is_none() && types.as_opaque(self.ty).is_some()
    }

    /// Whether the host may have written it.
    pub fn is_from_host(&self) -> bool {
        let is_own = [Space::WORKGROUP, Space::PRIVATE, Space::FUNCTION].contains(&self.space);
        self.takes_host_pointers || self.initializer.is_none() && !is_own
    }

    /// An internal variable with no initialiser.
    pub fn new(name: &str, space: Space, ty: TypeId) -> Self {
        Self { name: name.into(), space, ty, ..Self::default() }
    }
}

impl Module {
    pub fn new(triple: &str, data_layout: DataLayout) -> Self {
        Self {
            triple: triple.to_owned(),
            has_flat_pointers: false,
            catches_exceptions: false,
            is_whole_program: false,
            constructors: Vec::new(),
            types: Types::new(data_layout),
            consts: Consts::default(),
            globals: Arena::default(),
            functions: Arena::default(),
            metadata: Vec::new(),
            trailer: Vec::new(),
            names: Names::default(),
            locations: PrimaryMap::new(),
            source_files: Vec::new(),
            has_tbaa: false,
            has_default_layout: false,
            source_types: PrimaryMap::new(),
            warnings: Vec::new(),
            input_spaces: InputSpaces::default(),
            instructions_built: 0,
            analyses: Analyses::default(),
        }
    }

    pub fn metadata(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|(name, _)| *name == kind).map(|(_, metadata)| metadata)
    }

    /// Whether rustc wrote any of it.
    pub fn is_from_rust(&self) -> bool {
        self.producers().any(|it| it.starts_with("rustc"))
    }

    /// Whether clang wrote all of it.
    pub fn is_from_clang(&self) -> bool {
        self.producers().next().is_some() && self.producers().all(|it| it.contains("clang version"))
    }

    /// Whether that release of clang wrote any of it.
    pub fn is_from_clang_release(&self, major: u32) -> bool {
        self.producers().any(|it| it.contains(&format!("clang version {major}.")))
    }

    fn producers(&self) -> impl Iterator<Item = &str> {
        let nodes = self.metadata("llvm.ident").into_iter().flat_map(Metadata::items);
        nodes.flat_map(Metadata::items).filter_map(Metadata::as_text)
    }

    pub fn live_functions(&self) -> impl Iterator<Item = (FuncId, &Function)> {
        self.functions.iter().filter(|(_, function)| !function.removed)
    }

    pub fn live_globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> {
        self.globals.iter().filter(|(_, global)| !global.removed)
    }

    pub fn bodies(&self) -> impl Iterator<Item = (FuncId, &Body)> {
        self.functions.iter().filter_map(|(id, function)| Some((id, function.body.as_ref()?)))
    }

    /// The functions that have a body now, for a loop that edits the module.
    pub fn definitions(&self) -> Vec<FuncId> {
        self.bodies().map(|(id, _)| id).collect()
    }

    pub fn entries(&self) -> Vec<FuncId> {
        self.bodies().map(|(id, _)| id).filter(|&id| self.functions[id].entry.is_some()).collect()
    }

    pub fn kernels(&self) -> Vec<FuncId> {
        self.bodies().map(|(id, _)| id).filter(|&id| self.functions[id].is_kernel()).collect()
    }

    /// The instructions of every function.
    pub fn code(&self) -> impl Iterator<Item = &Inst> {
        self.bodies().flat_map(|(_, body)| body.code()).map(|(_, inst)| inst)
    }

    /// The result of an analysis. It is kept, and computed again only after a function or a global has been edited.
    pub fn analysis<A: Any + Send + Sync>(&self, compute: impl FnOnce(&Self) -> Result<A>) -> Result<Arc<A>> {
        let version = self.functions.version() + self.globals.version();
        match self.analyses.latest() {
            Some((known, result)) if known == version => Ok(result),
            _ => Ok(self.analyses.keep(version, compute(self)?)),
        }
    }

    /// The same, for a caller that goes on to change the result.
    pub fn take_analysis<A: Any + Send + Sync>(&self, compute: impl Fn(&Self) -> Result<A>) -> Result<A> {
        let shared = self.analysis(&compute)?;
        self.analyses.forget::<A>();
        Arc::into_inner(shared).map_or_else(|| compute(self), Ok)
    }

    /// The function that this one is a copy of, or else itself.
    pub fn original(&self, function: FuncId) -> FuncId {
        self.functions[function].instance_of.unwrap_or(function)
    }

    /// Adds an internal copy of a function, which nothing calls yet.
    pub fn copy_function(&mut self, function: FuncId) -> FuncId {
        let copy = self.functions[function].clone();
        let instance_of = Some(self.original(function));
        self.functions.push(Function { instance_of, entry: None, linkage: Linkage::Internal, ..copy })
    }

    pub fn body(&self, function: FuncId) -> &Body {
        self.functions[function].body.as_ref().expect("the function is defined")
    }

    pub fn body_mut(&mut self, function: FuncId) -> &mut Body {
        self.functions[function].body.as_mut().expect("the function is defined")
    }

    #[inline]
    pub fn type_of(&self, body: &Body, value: Value) -> TypeId {
        match value.as_const() {
            Some(id) => self.consts.ty(id),
            None => body.definition(value).map_or(TypeId::VOID, |inst| inst.ty),
        }
    }
}

/// What a load or an atomic gives, or else what a store writes.
pub fn accessed_type(module: &Module, body: &Body, access: &Inst) -> TypeId {
    access.stored_value().map_or(access.ty, |value| module.type_of(body, value))
}
