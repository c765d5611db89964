//! The solver's answers as data. Their JSON is a stored format, which `docs/reports.md` describes: fields may only be added.

#![warn(missing_docs)]

use serde::Serialize;

/// The answers for one module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answers {
    pub(super) format: &'static str,
    pub(super) version: u32,
    /// `physical` or `logical`.
    pub addressing: &'static str,
    /// Whether they are about the module that is compiled, and not about the input as it was written.
    pub lowered: bool,
    /// Each struct that a pointer reaches, as text.
    pub structs: Vec<StructText>,
    /// For a lowered Vulkan module, its objects.
    pub objects: Option<Vec<Object>>,
    /// The address of each global. It is empty where `objects` lists them.
    pub globals: Vec<Pointer>,
    /// Each instance of each function that is defined.
    pub functions: Vec<Function>,
    /// The totals.
    pub summary: Summary,
    /// Each type, at the position that its id gives.
    pub types: Vec<Type>,
    /// The limits that the solver reached. If there is none, none has cost any precision.
    pub caps: Vec<Cap>,
}

impl std::ops::Index<TypeId> for Answers {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

/// A position in [`Answers::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct TypeId(pub usize);

/// A node of the graph of types.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Type {
    /// Its own id.
    pub id: TypeId,
    /// As the rest of the report spells it.
    pub text: String,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
    /// What it is made of.
    #[serde(flatten)]
    pub kind: Kind,
}

/// What a type is made of.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the variants' fields say it all")]
pub enum Kind {
    /// Nothing says what is there.
    Unknown,
    Void,
    Integer {
        bits: u32,
    },
    Float {
        bits: u32,
    },
    /// It has no pointee if it is in a value that the solver does not type, such as a constant.
    Pointer {
        #[serde(rename = "pointee_id")]
        pointee: Option<TypeId>,
        space: String,
    },
    /// It has no length if the host gives that.
    Array {
        #[serde(rename = "element_id")]
        element: TypeId,
        length: Option<u64>,
    },
    Vector {
        #[serde(rename = "element_id")]
        element: TypeId,
        length: u32,
    },
    Struct(Struct),
    /// A handle, such as an image.
    Opaque,
}

/// A struct, with the members that there is evidence for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Struct {
    /// In order of offset. One may lie in the padding at the end of the one before it.
    pub members: Vec<Member>,
    /// Whether it is a union or one of Rust's enums. Its members are then drawn from all its variants.
    pub union: bool,
    /// Whether nothing gives its size, so that it may have more members after these.
    pub open: bool,
    /// Whether some of its uses are one struct only because their names are alike.
    pub guessed: bool,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// In bytes.
    pub offset: u64,
    /// Its type.
    #[serde(rename = "type_id")]
    pub ty: TypeId,
    /// From debug info, or from the name of a GEP.
    pub name: Option<String>,
    /// The strongest reason to believe in it.
    pub evidence: Evidence,
    /// Whether any code loads it, stores it or takes its address.
    pub used: bool,
    /// Whether some other evidence gives its bytes another type.
    pub clashed: bool,
}

/// A reason to believe in a member, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// The code only takes its address, or moves its bytes in a way that would suit other types too.
    Guessed,
    /// TBAA lists it.
    Hinted,
    /// The code loads or stores it at this type.
    Accessed,
    /// A type of the IR, or one in debug info, lists it.
    Declared,
}

impl Evidence {
    /// As the JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Guessed => "guessed",
            Self::Hinted => "hinted",
            Self::Accessed => "accessed",
            Self::Declared => "declared",
        }
    }
}

/// A struct's name, with the text of its members' types. Where the uses of one declared struct have different pointees in
/// a member, this gives `i8*` for it, and [`Answers::types`] has each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StructText {
    /// Its name, or its members if it has none.
    #[serde(rename = "type")]
    pub ty: String,
    /// In bytes.
    pub size: u64,
    /// In order of offset.
    pub members: Vec<MemberText>,
}

/// A member, with the text of its type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MemberText {
    /// In bytes.
    pub offset: u64,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: String,
    /// The strongest reason to believe in it.
    pub evidence: Evidence,
    /// Whether some other evidence gives its bytes another type.
    pub clashed: bool,
}

/// One instance of a function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Function {
    /// Its name in the IR, without the `@`.
    pub name: String,
    /// Its name in the source, if that is another.
    pub demangled: Option<String>,
    /// The same for all the instances of a polymorphic function.
    pub scheme: Option<String>,
    /// As text.
    pub signature: String,
    /// Its parameters and results that are pointers.
    pub pointers: Vec<Pointer>,
    /// The uses that a pointer's type does not fit.
    pub casts: Vec<Cast>,
    /// Each of its parameters, whether or not it is a pointer.
    pub parameters: Vec<Parameter>,
    /// The type of what it returns.
    #[serde(rename = "result_id")]
    pub result: Option<TypeId>,
    /// Whether it takes more arguments than it has parameters.
    pub variadic: bool,
    /// Its calls, apart from those to LLVM's intrinsics.
    pub calls: Vec<Call>,
}

/// A parameter of a function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name or number in the input.
    pub name: String,
    /// Its own type, which is a pointer's if it is one.
    #[serde(rename = "type_id")]
    pub ty: TypeId,
}

/// A value, or a global's address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Pointer {
    /// Its name or number in the input, with no sigil and no escapes.
    pub name: String,
    /// Its own type, as text.
    #[serde(rename = "type")]
    pub ty: String,
    /// What it points to, as text.
    pub pointee: String,
    /// Such as `private`, `global` or `generic`.
    pub space: String,
    /// The cause, if the pointee is a fallback.
    pub fallback: Option<String>,
    /// For a lowered Vulkan module, how it is represented at run time.
    pub form: Option<Form>,
    /// What it points to.
    pub pointee_id: TypeId,
    /// Two pointers have the same number if their pointees were unified.
    pub class: usize,
    /// Whether the only evidence for its pointee would suit other types too.
    pub guessed: bool,
}

/// A call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// As text.
    pub instruction: String,
    /// The name of its result, if it has one.
    pub result: Option<String>,
    /// For a direct call, the callee's name.
    pub callee: Option<String>,
    /// The position in [`Answers::functions`] of the instance that it calls, if that is there.
    pub instance: Option<usize>,
    /// For an indirect call, the functions of the module that it may call.
    pub targets: Option<Targets>,
}

/// The functions that an indirect call may call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Targets {
    /// The functions of the call's signature whose addresses were unified with its pointer. These are likely, and not certain to be all.
    pub inferred: Vec<String>,
    /// How many functions of the call's signature have their addresses taken.
    pub candidates: usize,
}

/// A use that a pointer's type does not fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Cast {
    /// The pointer's name.
    pub pointer: String,
    /// Its pointee.
    pub from: String,
    /// The pointee that the use needs.
    pub to: String,
    /// The use.
    pub instruction: String,
    /// Its `file:line:column`.
    pub source: Option<String>,
    /// Why the pointer has its type.
    pub cause: String,
}

/// A global, an alloca or a buffer of a Vulkan module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// With its function, if it is an alloca.
    pub name: String,
    /// Such as `private` or `storage`.
    pub space: String,
    /// Its storage type.
    pub storage: String,
    /// The access that did not fit the object's own type.
    pub flattened_by: Option<String>,
    /// The types of the other variables on its memory.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

/// How a pointer is represented at run time on Vulkan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Form {
    /// `chain`, `offset`, `typed` or `tag`.
    pub kind: &'static str,
    /// Up to eight of the objects that it may point into.
    pub objects: Vec<String>,
    /// The instruction at which the pointer came to need a tag.
    pub tagged_by: Option<String>,
}

/// The totals of a report.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is a count")]
pub struct Summary {
    pub pointers: usize,
    pub casts: usize,
    pub fallbacks: usize,
}

/// A limit that the solver reached.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cap {
    /// One of the names in `docs/reports.md`.
    pub name: &'static str,
    /// How often.
    pub count: usize,
}
