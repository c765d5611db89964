//! Prints a whole module in the form that `parse` reads. `docs/testing.md` describes that form.
//!
//! Nothing is cut short, and values, blocks and structs are numbered in order, so two modules that differ only in their
//! ids print alike. Source positions and the hints of TBAA and debug info are left out.

use std::fmt::{self, Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::sigiled;
use crate::*;

pub(super) const FLAGS: [&str; 17] = [
    "reassoc",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "inbounds",
    "volatile",
    "nontemporal",
    "overlap",
    "nsw",
    "nuw",
    "disjoint",
    "exact",
    "bulk",
    "frames",
];

struct Dump<'m> {
    module: &'m Module,
    functions: SecondaryMap<FuncId, String>,
    globals: SecondaryMap<GlobalId, String>,
    /// In the order in which they were first named.
    structs: Vec<TypeId>,
    struct_numbers: FxHashMap<TypeId, usize>,
    /// Those of the function that is being printed.
    values: SecondaryMap<InstId, String>,
    blocks: SecondaryMap<BlockId, usize>,
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut taken = FxHashMap::default();
        let mut dump = Dump {
            module: self,
            functions: symbols(self.live_functions().map(|(id, it)| (id, &*it.name)), &mut taken),
            globals: symbols(self.live_globals().map(|(id, it)| (id, &*it.name)), &mut taken),
            structs: Vec::new(),
            struct_numbers: FxHashMap::default(),
            values: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
        };
        let marks = marks(&[("flat", self.has_flat_pointers), ("program", self.is_whole_program)]);
        writeln!(f, "target {} {}{marks}", quoted(&self.triple), quoted(&self.types.data_layout.text))?;
        let mut text = String::new();
        for (id, global) in self.live_globals() {
            text += &dump.global(id, global);
        }
        for (id, function) in self.live_functions() {
            dump.function(&mut text, id, function)?;
        }
        let mut printed = 0;
        while let Some(&ty) = dump.structs.get(printed) {
            writeln!(f, "type %s{printed} = {}", dump.definition(ty))?;
            printed += 1;
        }
        f.write_str(&text)
    }
}

/// A name that is taken gets `#` and a number.
fn symbols<'m, K: EntityRef>(
    named: impl Iterator<Item = (K, &'m str)>,
    taken: &mut FxHashMap<&'m str, u32>,
) -> SecondaryMap<K, String> {
    let mut symbols = SecondaryMap::new();
    for (id, name) in named {
        let count = taken.entry(name).or_default();
        symbols[id] = sigiled('@', name) + &if *count == 0 { String::new() } else { format!("#{count}") };
        *count += 1;
    }
    symbols
}

fn quoted(text: &str) -> String {
    let spelled = &sigiled('@', text)[1..];
    if spelled.starts_with('"') { spelled.into() } else { format!("\"{spelled}\"") }
}

fn marks(marks: &[(&str, bool)]) -> String {
    marks.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| format!(" !{name}")).collect()
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A variant of an enum, as one word in lower case.
pub(super) fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

impl Dump<'_> {
    fn ty(&mut self, ty: TypeId) -> String {
        match &self.module.types[ty] {
            &Type::Vector(lane, count) => format!("<{count} x {}>", self.ty(lane)),
            &Type::Array(element, count) => format!("[{count} x {}]", self.ty(element)),
            &Type::SpecArray(element, length) => format!("[({}) x {}]", self.value(length.into()), self.ty(element)),
            Type::Ptr(space) => format!("ptr({})", space.0),
            &Type::TypedPtr(space, pointee) => format!("ptr({}, {})", space.0, self.ty(pointee)),
            Type::Opaque(opaque) => {
                let types = list(opaque.types.iter().map(|&ty| self.ty(ty)));
                let Layout { size, align } = opaque.layout;
                format!("target({}, [{types}], [{}], {size}, {align})", quoted(&opaque.name), list(&opaque.numbers))
            }
            Type::Struct(_) => {
                let number = *self.struct_numbers.entry(ty).or_insert(self.structs.len());
                self.structs.extend((number == self.structs.len()).then_some(ty));
                format!("%s{number}")
            }
            Type::Void | Type::Int(_) | Type::Float(_) => self.module.types.show(ty),
        }
    }

    fn definition(&mut self, ty: TypeId) -> String {
        let fields = self.module.types.as_struct(ty).expect("only structs are numbered");
        let members = list(fields.members.iter().map(|member| format!("{} at {}", self.ty(member.ty), member.offset)));
        let name = fields.name.as_ref().map_or(String::new(), |name| format!(" !name({})", quoted(name)));
        let Layout { size, align } = fields.layout;
        format!("{{ {members} }} size {size} align {align}{name}{}", marks(&[("block", fields.block)]))
    }

    fn value(&mut self, value: Value) -> String {
        let module = self.module;
        let Some(id) = value.as_const() else {
            return self.values[value.as_inst().expect("a value is a constant or an instruction")].clone();
        };
        let ty = module.consts.ty(id);
        let literal = match &module.consts[id] {
            Const::Bits(bits) if module.types.is_float(ty) => {
                let decimal = Printer::new(module, &Body::default()).value(value);
                if ty == TypeId::F16 || decimal.contains(['N', 'i']) { format!("{bits:#x}") } else { decimal }
            }
            Const::Bits(bits) if ty == TypeId::BOOL => bits.to_string(),
            Const::Bits(_) => module.as_signed(value).unwrap_or_default().to_string(),
            Const::Wide(words) => format!("wide({})", list(words.iter().map(|word| format!("{word:#x}")))),
            Const::Zero => "zero".into(),
            Const::Undef => "undef".into(),
            Const::Composite(members) => format!("{{ {} }}", list(members.iter().map(|&member| self.value(member)))),
            Const::Global(global) => self.globals[*global].clone(),
            Const::Function(function) => self.functions[*function].clone(),
            Const::Expr(op, args) => format!("({})", self.operation(op, args)),
            Const::Specialised { id, default } => format!("specialised({id}, {default})"),
            Const::Literal(word) => word.to_string(),
            Const::Text(text) => quoted(text),
        };
        // Metadata may name a function or a global that has been removed.
        format!("{} {}", self.ty(ty), if literal.is_empty() { "undef" } else { &literal })
    }

    fn operation(&mut self, op: &Op, args: &[Value]) -> String {
        let blocks = |blocks: &[BlockId]| list(blocks.iter().map(|&block| format!("b{}", self.blocks[block])));
        let (mnemonic, immediates) = match op {
            Op::Binary(op) => (op.name().into(), None),
            Op::Cast(op) => (op.name().into(), None),
            Op::ICmp(predicate) => ("icmp".into(), Some(predicate.name().into())),
            Op::FCmp(predicate) => ("fcmp".into(), Some(predicate.name().into())),
            Op::Phi(sources) => ("phi".into(), Some(blocks(sources))),
            Op::Extract(path) => ("extract".into(), Some(list(path))),
            Op::Insert(path) => ("insert".into(), Some(list(path))),
            Op::Shuffle(lanes) => ("shuffle".into(), Some(list(lanes))),
            &Op::Alloca { ty, align } => ("alloca".into(), Some(format!("{}, {align}", self.ty(ty)))),
            Op::Load { align } => ("load".into(), Some(align.to_string())),
            Op::Store { align } => ("store".into(), Some(align.to_string())),
            Op::Atomic(op, order, scope) => ("atomic".into(), Some(list([op.name(), order.name(), scope.name()]))),
            Op::Fence(order, scope) => ("fence".into(), Some(list([order.name(), scope.name()]))),
            &Op::Meet(Meeting { party, exchange }) => {
                let exchange = if let Exchange::Reduce(op) = exchange { op.name().into() } else { word(exchange) };
                ("meet".into(), Some(list([word(party), exchange])))
            }
            Op::Offset(offset) => {
                let numbers = list([&offset.constant].into_iter().chain(&offset.strides));
                let spelled = offset.spelled.map(|(from, to)| format!(" as {}, {}", self.ty(from), self.ty(to)));
                ("offset".into(), Some(numbers + &spelled.unwrap_or_default()))
            }
            Op::MemCopy { align, source_align } => ("memcopy".into(), Some(list([align, source_align]))),
            Op::MemSet { align } => ("memset".into(), Some(align.to_string())),
            &Op::View(pointee) => ("view".into(), Some(self.ty(pointee))),
            Op::Chain { step } => (if *step { "step" } else { "chain" }.into(), None),
            &Op::Call(callee) => ("call".into(), Some(self.functions[callee].clone())),
            Op::Native(it) => ("native".into(), Some(list([word(it.set), (*it.name).into(), word(it.kind)]))),
            Op::Unsupported(why) => ("unsupported".into(), Some(quoted(why))),
            Op::Jump(_) => ("jump".into(), Some(blocks(op.targets()))),
            Op::Branch(_) => ("branch".into(), Some(blocks(op.targets()))),
            Op::Switch(_) => ("switch".into(), Some(blocks(op.targets()))),
            plain => (word(plain), None),
        };
        let immediates = immediates.map_or(String::new(), |text| format!("<{text}>"));
        format!("{mnemonic}{immediates} {}", list(args.iter().map(|&arg| self.value(arg)))).trim_end().into()
    }

    fn metadata(&mut self, metadata: &Metadata) -> String {
        match metadata {
            Metadata::Null => "null".into(),
            Metadata::Int(number) => number.to_string(),
            Metadata::Text(text) => quoted(text),
            &Metadata::Value(value) => self.value(value),
            Metadata::Node(items) => format!("({})", list(items.iter().map(|item| self.metadata(item)))),
        }
    }

    fn decorations(&mut self, mark: &str, decorations: &[Decoration]) -> String {
        let decoration = |it: &Decoration| {
            let operands: String = it.operands.iter().map(|operand| format!(", {}", self.metadata(operand))).collect();
            format!(" !{mark}({}{operands})", it.kind)
        };
        decorations.iter().map(decoration).collect()
    }

    fn global(&mut self, id: GlobalId, global: &Global) -> String {
        let mut text = format!("global {}: {} in {}", self.globals[id].clone(), self.ty(global.ty), global.space.0);
        text.extend(global.initializer.map(|value| format!(" = {}", self.value(value))));
        text += &marks(&[("external", global.linkage == Linkage::External), ("constant", global.is_constant)]);
        text += &marks(&[("once", global.is_link_once), ("signed", global.is_signed)]);
        text.extend((global.align != 0).then(|| format!(" !align({})", global.align)));
        text.extend(global.bindings.map(|count| format!(" !bindings({count})")));
        let kernel = global.kernel.filter(|&kernel| !self.module.functions[kernel].removed);
        text.extend(kernel.map(|kernel| format!(" !of({})", self.functions[kernel])));
        text + &self.decorations("decoration", &global.decorations) + "\n"
    }

    fn param(&mut self, param: &Param) -> String {
        let mut text = self.ty(param.ty);
        for (mark, pointee) in [("byval", param.by_value), ("declared", param.declared), ("hint", param.hint)] {
            text.extend(pointee.map(|pointee| format!(" !{mark}({})", self.ty(pointee))));
        }
        text += &marks(&[("sret", param.is_result), ("noalias", param.no_alias), ("readonly", param.read_only)]);
        text += &marks(&[("signext", param.sign_extend), ("zeroext", param.zero_extend)]);
        text + &self.decorations("decoration", &param.decorations)
    }

    fn function(&mut self, out: &mut String, id: FuncId, function: &Function) -> fmt::Result {
        let body = function.body.as_ref();
        for (number, (inst, Inst { origin, .. })) in body.iter().flat_map(|body| body.values()).enumerate() {
            let name = self.module.names.text(origin.name).map_or(String::new(), |name| format!("{name}."));
            self.values[inst] = sigiled('%', &format!("{name}{number}"));
        }
        let param = |(position, param)| match body {
            Some(body) => format!("{}: {}", self.values[body.params[position]].clone(), self.param(param)),
            None => self.param(param),
        };
        let params = list(function.params.iter().enumerate().map(param));
        write!(out, "\nfunction {}({params}): {}", self.functions[id].clone(), self.ty(function.result))?;
        *out += &marks(&[
            ("external", function.linkage == Linkage::External),
            ("variadic", function.variadic),
            ("noreturn", function.no_return),
            ("inline", function.inlining == Inlining::Always),
            ("noinline", function.inlining == Inlining::Never),
            ("runtime", function.is_runtime),
            ("panics", function.may_panic),
        ]);
        if let Some(entry) = &function.entry {
            write!(out, " !{}{}", word(entry.stage), self.decorations("mode", &entry.modes))?;
        }
        *out += &self.decorations("decoration", &function.decorations);
        for (kind, metadata) in &function.metadata {
            write!(out, " !metadata({}, {})", quoted(kind), self.metadata(metadata))?;
        }
        match body {
            Some(body) => self.body(out, body),
            None => writeln!(out),
        }
    }

    fn body(&mut self, out: &mut String, body: &Body) -> fmt::Result {
        self.blocks = positions_in(&body.order);
        writeln!(out, " {{")?;
        for &block in &body.order {
            let Block { insts, converges_in, merge, unrolling } = &body.blocks[block];
            write!(out, "b{}:", self.blocks[block])?;
            out.extend(converges_in.map(|other| format!(" !converges(b{})", self.blocks[other])));
            out.extend(unrolling.map(|unrolling| match unrolling {
                Unrolling::Full => " !unroll(0)".into(),
                Unrolling::Times(count) => format!(" !unroll({count})"),
            }));
            match *merge {
                None => writeln!(out),
                Some(Merge::Selection(merge)) => writeln!(out, " !selection(b{})", self.blocks[merge]),
                Some(Merge::Loop { merge, continue_target }) => {
                    writeln!(out, " !loop(b{}, b{})", self.blocks[merge], self.blocks[continue_target])
                }
            }?;
            for &id in insts {
                let inst = &body[id];
                *out += "  ";
                if inst.ty != TypeId::VOID {
                    write!(out, "{}: {} = ", self.values[id].clone(), self.ty(inst.ty))?;
                }
                let flags: Vec<_> =
                    (0..).zip(FLAGS).map(|(bit, name)| (name, inst.flags.has(Flags(1 << bit)))).collect();
                let operation = self.operation(&inst.op, &inst.args);
                writeln!(out, "{operation}{}{}", marks(&flags), self.decorations("decoration", &inst.decorations))?;
            }
        }
        writeln!(out, "}}")
    }
}
