//! Prints types and instructions for a reader: in a form close to LLVM's, under the names that the input used.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::*;

/// Composites longer than this are cut short.
pub const SHOWN_MEMBERS: usize = 16;
/// And so are chains of pointers longer than this.
const SHOWN_DEPTH: usize = 64;
/// One type spells out no more structs than this, because shared parts can make its text exponentially long.
const SHOWN_STRUCTS: u32 = 256;

fn list(items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = items.take(SHOWN_MEMBERS + 1).collect();
    if let Some(last) = shown.get_mut(SHOWN_MEMBERS) {
        *last = "...".into();
    }
    shown.join(", ")
}

/// How types are spelled for a reader. By default they are spelled as the IR has them.
#[derive(Default)]
pub struct Notation {
    /// The spaces that are shown under another number.
    pub space_numbers: BTreeMap<Space, u32>,
    /// Short names for structs that have none, or that share theirs with another.
    pub struct_names: BTreeMap<TypeId, String>,
    /// Whether the code is the input's own, in which only a constant expression has no name.
    pub is_of_input: bool,
    pub demangles_rust: bool,
}

static PLAIN: Notation = Notation {
    space_numbers: BTreeMap::new(),
    struct_names: BTreeMap::new(),
    is_of_input: false,
    demangles_rust: false,
};

impl Notation {
    pub fn symbol(&self, name: &str) -> String {
        let readable = (self.demangles_rust && is_rust_symbol(name)).then(|| demangled(name)).flatten();
        sigiled('@', readable.as_deref().unwrap_or(name))
    }

    /// What LLVM writes between a pointee and its `*`.
    pub fn suffix(&self, space: Space) -> String {
        match self.space_numbers.get(&space).copied().unwrap_or(space.0) {
            0 => String::new(),
            number => format!(" addrspace({number})"),
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Self::FUNCTION => "private",
            Self::GLOBAL => "global",
            Self::CONSTANT => "constant",
            Self::WORKGROUP => "local",
            Self::GENERIC => "generic",
            Self::INPUT => "input",
            Self::OUTPUT => "output",
            Self::PRIVATE => "static",
            Self::STORAGE => "storage",
            Self::UNIFORM => "uniform",
            Self::PUSH_CONSTANT => "push",
            Self::DEVICE_ADDRESS => "device",
            Self(number) => return write!(f, "addrspace({number})"),
        })
    }
}

impl Types {
    /// A type in LLVM's syntax from before opaque pointers. `{...}` stands for an unnamed struct inside itself.
    pub fn show(&self, ty: TypeId) -> String {
        self.show_in(&PLAIN, ty)
    }

    pub fn show_in(&self, notation: &Notation, ty: TypeId) -> String {
        TypePrinter { types: self, notation, open: Vec::new(), budget: SHOWN_STRUCTS }.show(ty)
    }
}

struct TypePrinter<'a> {
    types: &'a Types,
    notation: &'a Notation,
    /// The pointers and structs that the current type is inside.
    open: Vec<TypeId>,
    /// How many more structs may be spelled out.
    budget: u32,
}

impl TypePrinter<'_> {
    fn show(&mut self, ty: TypeId) -> String {
        match &self.types[ty] {
            Type::Void => "void".into(),
            Type::Int(bits) => format!("i{bits}"),
            Type::Float(16) => "half".into(),
            Type::Float(32) => "float".into(),
            Type::Float(_) => "double".into(),
            Type::Vector(lane, count) => format!("<{count} x {}>", self.show(*lane)),
            Type::Array(element, count) => format!("[{count} x {}]", self.show(*element)),
            Type::SpecArray(element, _) => format!("[? x {}]", self.show(*element)),
            Type::Ptr(space) => format!("ptr{}", self.notation.suffix(*space)),
            Type::TypedPtr(..) if self.open.len() > SHOWN_DEPTH => "...".into(),
            Type::TypedPtr(space, to) => {
                self.open.push(ty);
                let pointee = self.show(*to);
                self.open.pop();
                format!("{pointee}{}*", self.notation.suffix(*space))
            }
            Type::Opaque(opaque) if !opaque.name.contains('.') => sigiled('%', &opaque.name)[1..].into(),
            Type::Opaque(opaque) => {
                let types = opaque.types.iter().map(|&ty| self.show(ty));
                let parts = [format!("{:?}", opaque.name)].into_iter().chain(types);
                format!("target({})", list(parts.chain(opaque.numbers.iter().map(u32::to_string))))
            }
            Type::Struct(fields) => {
                match self.notation.struct_names.get(&ty).map(|it| &**it).or(fields.name.as_deref()) {
                    Some(name) => sigiled('%', name),
                    None if self.open.contains(&ty) || self.budget == 0 => "{...}".into(),
                    None => {
                        self.budget -= 1;
                        self.open.push(ty);
                        let members = list(fields.members.iter().map(|member| self.show(member.ty)));
                        self.open.pop();
                        format!("{{ {members} }}")
                    }
                }
            }
        }
    }
}

/// Prints the values and instructions of one function.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub notation: &'a Notation,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, body: &'a Body) -> Self {
        Self { module, body, notation: &PLAIN }
    }

    pub fn value(self, value: Value) -> String {
        let module = self.module;
        let Some(constant) = value.as_const() else {
            let id = value.as_inst().expect("a value is a constant or an instruction");
            return match module.names.spelling(self.body[id].origin.name) {
                Some(text) => sigiled('%', &text),
                // The input has no such cast: import adds it where it moves a global or a parameter to its space.
                None if self.body[id].op == Op::Cast(CastOp::Space) => self.value(self.body[id].args[0]),
                None if self.notation.is_of_input && matches!(self.body[id].op, Op::Offset(_) | Op::Cast(_)) => {
                    let inst = &self.body[id];
                    format!("({})", self.operation(&inst.op, inst.ty, &inst.args, inst.flags))
                }
                None => format!("%.{}", id.as_u32()),
            };
        };
        let ty = module.consts.ty(constant);
        match &module.consts[constant] {
            &Const::Bits(bits) => match ty {
                TypeId::BOOL => (bits != 0).to_string(),
                TypeId::F16 => format!("{:?}", half::f16::from_bits(bits as u16)),
                TypeId::F32 => format!("{:?}", f32::from_bits(bits as u32)),
                TypeId::F64 => format!("{:?}", f64::from_bits(bits)),
                _ => module.as_signed(value).unwrap_or_default().to_string(),
            },
            Const::Wide(words) => words.iter().rev().fold("0x".into(), |text, word| format!("{text}{word:016x}")),
            Const::Zero if module.types.is_pointer(ty) => "null".into(),
            Const::Zero => "zeroinitializer".into(),
            Const::Undef => "undef".into(),
            Const::Composite(members) => format!("{{ {} }}", list(members.iter().map(|&member| self.value(member)))),
            Const::Global(global) => sigiled('@', &module.globals[*global].name),
            Const::Function(function) => self.notation.symbol(&module.functions[*function].name),
            Const::Expr(op, args) => format!("({})", self.operation(op, ty, args, Flags::NONE)),
            Const::Specialised { id, default } => format!("specialised({id}, {default})"),
            Const::Literal(word) => word.to_string(),
            Const::Text(text) => format!("{text:?}"),
        }
    }

    fn typed(self, value: Value) -> String {
        match self.module.type_of(self.body, value) {
            TypeId::VOID => self.value(value),
            ty => format!("{} {}", self.module.types.show_in(self.notation, ty), self.value(value)),
        }
    }

    pub fn inst(self, id: InstId) -> String {
        let inst = &self.body[id];
        let operation = self.operation(&inst.op, inst.ty, &inst.args, inst.flags);
        match inst.op {
            Op::Param => self.typed(id.into()),
            _ if inst.ty == TypeId::VOID => operation,
            _ => format!("{} = {operation}", self.value(id.into())),
        }
    }

    fn operation(self, op: &Op, ty: TypeId, args: &[Value], flags: Flags) -> String {
        let show = |ty| self.module.types.show_in(self.notation, ty);
        let typed = |args: &[Value]| list(args.iter().map(|&arg| self.typed(arg)));
        let path = |path: &[u32]| list(path.iter().map(u32::to_string));
        let all = typed(args);
        let result = show(ty);
        let pair = || format!("{}, {}", self.typed(args[0]), self.value(args[1]));
        match op {
            Op::Param => "parameter".into(),
            Op::Binary(op) => format!("{} {}", op.name(), pair()),
            Op::FNeg => format!("fneg {all}"),
            Op::ICmp(predicate) => format!("icmp {} {}", predicate.name(), pair()),
            Op::FCmp(predicate) => format!("fcmp {} {}", predicate.name(), pair()),
            Op::Cast(op) => format!("{} {all} to {result}", op.name()),
            Op::Select => format!("select {all}"),
            Op::Phi(_) => format!("phi {result} {}", list(args.iter().map(|&arg| self.value(arg)))),
            Op::Extract(indices) => format!("extractvalue {all}, {}", path(indices)),
            Op::Insert(indices) => format!("insertvalue {all}, {}", path(indices)),
            Op::Construct => format!("construct {result} {all}"),
            Op::ExtractLane => format!("extractelement {all}"),
            Op::InsertLane => format!("insertelement {all}"),
            Op::Shuffle(lanes) => format!("shufflevector {all}, <{}>", path(lanes)),
            Op::Alloca { ty, .. } if args.is_empty() => format!("alloca {}", show(*ty)),
            Op::Alloca { ty, .. } => format!("alloca {}, {all}", show(*ty)),
            Op::Load { .. } => format!("load {result}, {all}"),
            Op::Store { .. } => format!("store {}, {}", self.typed(args[1]), self.typed(args[0])),
            Op::Atomic(op, ordering, _) => format!("atomic {} {all} {}", op.name(), ordering.name()),
            Op::Fence(ordering, _) => format!("fence {}", ordering.name()),
            Op::Meet(meeting) => format!("meet {meeting} {result}({all})"),
            Op::Lane => "lane".into(),
            Op::Offset(offset) => {
                let source = offset.spelled.map_or("i8".into(), |(source, _)| show(source));
                let mut text = format!("getelementptr {source}, {}", self.typed(args[0]));
                for (&index, stride) in args[1..].iter().zip(&offset.strides) {
                    let _ = write!(text, " + {} * {stride}", self.value(index));
                }
                if offset.constant != 0 || offset.strides.is_empty() {
                    let sign = if offset.constant < 0 { '-' } else { '+' };
                    let _ = write!(text, " {sign} {}", offset.constant.unsigned_abs());
                }
                text + " bytes"
            }
            Op::MemCopy { .. } => format!("{} {all}", if flags.has(Flags::OVERLAP) { "memmove" } else { "memcpy" }),
            Op::MemSet { .. } => format!("memset {all}"),
            Op::View(pointee) => format!("view {all} as {}", show(*pointee)),
            Op::Binding => format!("binding {all}"),
            Op::BufferSize => format!("buffersize {all}"),
            Op::Chain { step } => format!("{} {result}, {all}", if *step { "step" } else { "chain" }),
            Op::Call(callee) => {
                format!("call {result} {}({all})", self.notation.symbol(&self.module.functions[*callee].name))
            }
            Op::CallIndirect => format!("call {result} {}({})", self.value(args[0]), typed(&args[1..])),
            Op::Native(native) => format!("{} {result}({all})", native.name),
            Op::Unsupported(_) => format!("{result}({all})"),
            Op::Jump(_) | Op::Branch(_) | Op::Switch(_) => {
                let verb = if matches!(op, Op::Switch(_)) { "switch" } else { "br" };
                format!("{verb} {all} -> {}", list(op.targets().iter().map(BlockId::to_string)))
            }
            Op::Return if args.is_empty() => "ret void".into(),
            Op::Return => format!("ret {all}"),
            Op::Unreachable => "unreachable".into(),
            Op::Kill => "kill".into(),
        }
    }
}
