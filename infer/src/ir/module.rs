//! The module: its globals, functions, metadata, and where each instruction came from.

use cranelift_entity::{PrimaryMap, entity_impl};

use super::{Body, Consts, DataLayout, FuncId, Function, InputSpaces, Space, StructName, TypeId, Types, Value};

#[derive(Clone, Debug)]
pub struct Module {
    pub triple: String,
    /// Whether the source target has one space for all memory, so that the solver must tell the spaces apart.
    pub has_flat_pointers: bool,
    /// Whether an imported function has a `catch` clause. Import leaves out the landing pads themselves.
    pub catches_exceptions: bool,
    pub types: Types,
    pub consts: Consts,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub functions: PrimaryMap<FuncId, Function>,
    /// Named metadata that a lowering may need. Each is a node that lists its operands.
    pub metadata: Vec<(&'static str, Metadata)>,
    /// Native instructions that follow the functions, such as reflection.
    pub trailer: Vec<Value>,
    pub names: Names,
    pub locations: PrimaryMap<LocationId, Location>,
    /// The structs that `Body::struct_hints` name.
    pub struct_names: PrimaryMap<StructName, Box<str>>,
    pub(crate) input_spaces: InputSpaces,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Box<str>,
    pub linkage: Linkage,
    pub space: Space,
    /// The type of what it holds. An array of void leaves the element type to the solver.
    pub ty: TypeId,
    /// For an array of bindings, each of type `ty`, how many there are, or 0 if the host decides.
    pub bindings: Option<u32>,
    /// In bytes, or 0 for the type's own.
    pub align: u32,
    pub is_constant: bool,
    /// `None` if it is defined elsewhere.
    pub initializer: Option<Value>,
    pub decorations: Vec<Decoration>,
    /// A removed global keeps its id, and nothing refers to it.
    pub removed: bool,
}

impl Global {
    /// Whether it is the binding of an image or a sampler.
    pub fn holds_handle(&self, types: &Types) -> bool {
        self.space == Space::CONSTANT && self.initializer.is_none() && types.as_opaque(self.ty).is_some()
    }

    /// Whether the host may have written it.
    pub fn is_from_host(&self) -> bool {
        self.initializer.is_none() && ![Space::WORKGROUP, Space::PRIVATE, Space::FUNCTION].contains(&self.space)
    }

    /// An internal variable with no initialiser.
    pub fn new(name: &str, space: Space, ty: TypeId) -> Self {
        Self {
            name: name.into(),
            linkage: Linkage::Internal,
            space,
            ty,
            bindings: None,
            align: 0,
            is_constant: false,
            initializer: None,
            decorations: Vec::new(),
            removed: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    /// Exported if it is defined here, and imported if not.
    External,
}

/// A decoration or an execution mode, in the target's numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decoration {
    pub kind: u32,
    pub operands: Vec<Metadata>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Int(u64),
    Text(Box<str>),
    /// A global, a function or another constant that is not an integer.
    Value(Value),
    Node(Vec<Metadata>),
}

impl Metadata {
    /// A node's operands. Anything else has none.
    pub fn items(&self) -> &[Metadata] {
        if let Self::Node(items) = self { items } else { &[] }
    }

    pub fn as_int(&self) -> Option<u64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_value(&self) -> Option<Value> {
        if let Self::Value(value) = self { Some(*value) } else { None }
    }

    /// Reads a list of nodes that each hold a number and its operands, as `spirv.Decorations` does.
    pub fn decorations(&self) -> Vec<Decoration> {
        let read = |node: &Metadata| {
            let (kind, operands) = node.items().split_first()?;
            Some(Decoration { kind: kind.as_int()? as u32, operands: operands.to_vec() })
        };
        self.items().iter().filter_map(read).collect()
    }
}

/// The source instruction that an instruction is, or was lowered from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub name: Name,
    pub location: cranelift_entity::packed_option::PackedOption<LocationId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocationId(u32);
entity_impl!(LocationId, "location");

/// A place in the program that the IR was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

/// A value's name in the input: text in `Names`, or LLVM's number for a value that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    pub const NONE: Self = Self(0);
    const NUMBERED: u32 = 1 << 31;

    pub fn numbered(number: u32) -> Self {
        Self(number | Self::NUMBERED)
    }

    pub fn number(self) -> Option<u32> {
        (self.0 & Self::NUMBERED != 0).then_some(self.0 ^ Self::NUMBERED)
    }
}

/// All names in one buffer, because a module has one for most instructions and few are ever read.
#[derive(Clone, Debug, Default)]
pub struct Names {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Names {
    pub fn add(&mut self, text: &[u8]) -> Name {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        Name(self.ends.len() as u32)
    }

    /// The text, or the number as text.
    pub fn spelling(&self, name: Name) -> Option<String> {
        self.text(name).map(String::from).or(name.number().map(|number| number.to_string()))
    }

    pub fn text(&self, name: Name) -> Option<std::borrow::Cow<'_, str>> {
        let index = (name.0 as usize).checked_sub(1).filter(|_| name.number().is_none())?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(String::from_utf8_lossy(&self.bytes[start..self.ends[index]]))
    }
}

impl Module {
    pub fn new(triple: &str, data_layout: DataLayout) -> Self {
        Self {
            triple: triple.to_owned(),
            has_flat_pointers: false,
            catches_exceptions: false,
            types: Types::new(data_layout),
            consts: Consts::default(),
            globals: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            metadata: Vec::new(),
            trailer: Vec::new(),
            names: Names::default(),
            locations: PrimaryMap::new(),
            struct_names: PrimaryMap::new(),
            input_spaces: InputSpaces::default(),
        }
    }

    pub fn metadata(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|(name, _)| *name == kind).map(|(_, metadata)| metadata)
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

    /// The function that this one is a copy of, or else itself.
    pub fn original(&self, function: FuncId) -> FuncId {
        self.functions[function].instance_of.unwrap_or(function)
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
