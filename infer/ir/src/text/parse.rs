//! Parses a module in the form that `dump` prints, so that a pass can be tested alone.
//!
//! A name may be used before its definition. So the module's lines, and then each function's, are scanned for their
//! names first. The result is not verified.

use rustc_hash::FxHashMap;

use super::dump::{FLAGS, word};
use super::lexer::{Token, Tokens};
use super::parse_code::{Natives, Parser};
use crate::*;

pub fn parse(text: &str, natives: Natives) -> Result<Module> {
    let mut tokens = Tokens::new(text)?;
    tokens.expect("target")?;
    let module = Module::new(&tokens.text()?, DataLayout::parse(&tokens.text()?));
    let (structs, symbols, values, blocks) = Default::default();
    let mut parser = Parser { tokens, module, natives, structs, symbols, values, blocks };
    parser.marks(|parser, mark| {
        match mark {
            "flat" => parser.module.has_flat_pointers = true,
            "program" => parser.module.is_whole_program = true,
            _ => return Err(parser.unknown(mark)),
        }
        Ok(())
    })?;
    parser.tokens.expect("\n")?;
    parser.declare_all()?;
    while parser.tokens.peek().is_some() {
        match parser.tokens.one_of(&["type", "global", "function"], |keyword| keyword)? {
            "type" => parser.tokens.skip_line(),
            "global" => parser.before("\n", Parser::global)?,
            _ => parser.before("\n", Parser::whole_function)?,
        }
    }
    Ok(parser.module)
}

impl Parser<'_> {
    /// Shows `read` the name of each `!mark`. It takes the mark's operands, if there are any.
    fn marks(&mut self, mut read: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        while self.tokens.eat("!") {
            let mark = self.tokens.word()?;
            let has_operands = self.tokens.eat("(");
            read(self, &mark)?;
            if has_operands {
                self.tokens.expect(")")?;
            }
        }
        Ok(())
    }

    fn unknown(&self, mark: &str) -> Diagnostic {
        self.tokens.error(&format!("`!{mark}` means nothing here"))
    }

    fn decoration(&mut self) -> Result<Decoration> {
        let mut decoration = Decoration { kind: self.number()?, operands: Vec::new() };
        while self.tokens.eat(",") {
            decoration.operands.push(self.metadata()?);
        }
        Ok(decoration)
    }

    fn declare_all(&mut self) -> Result<()> {
        let start = self.tokens.position;
        let mut definitions = Vec::new();
        while let Some(first) = self.tokens.peek().cloned() {
            let is = |keyword: &str| first == Token::Word(keyword.into());
            match self.tokens.peek_ahead(1).cloned() {
                Some(Token::Symbol(name, number)) if is("global") => {
                    let id = self.module.globals.push(Global::new(&name, Space::GLOBAL, TypeId::VOID));
                    self.symbols.insert((name, number), Const::Global(id));
                }
                Some(Token::Symbol(name, number)) if is("function") => {
                    let id = self.module.functions.push(Function::new(&name, &[], TypeId::VOID));
                    self.symbols.insert((name, number), Const::Function(id));
                }
                Some(Token::Local(name)) if is("type") => definitions.push((name, self.tokens.position + 3)),
                _ => {}
            }
            self.tokens.skip_line();
        }
        self.define_structs(&definitions)?;
        self.tokens.position = start;
        Ok(())
    }

    /// A struct may lead back to itself through a pointer. So each gets its id and its size first, and then its members.
    fn define_structs(&mut self, definitions: &[(String, usize)]) -> Result<()> {
        for (name, start) in definitions {
            self.tokens.position = *start;
            while !self.tokens.eat("size") {
                self.tokens.take("`size`", |token| (*token != Token::EndOfLine).then_some(()))?;
            }
            let layout = Layout { size: self.before("align", Self::number)?, align: self.number()? };
            let sized =
                self.module.types.structure(StructType { name: None, members: Vec::new(), layout, block: false });
            self.structs.insert(name.clone(), self.module.types.reserve(sized));
        }
        for (name, start) in definitions {
            self.tokens.position = *start;
            let fields = self.struct_type()?;
            self.module.types.define(self.structs[name], Type::Struct(Box::new(fields)));
        }
        self.module.types.refresh();
        Ok(())
    }

    fn struct_type(&mut self) -> Result<StructType> {
        self.tokens.expect("{")?;
        let member = |it: &mut Self| Ok(Member { ty: it.before("at", Self::ty)?, offset: it.number()? });
        let members = self.before("size", |it| it.list("}", member))?;
        let layout = Layout { size: self.before("align", Self::number)?, align: self.number()? };
        let mut fields = StructType { name: None, members, layout, block: false };
        self.marks(|parser, mark| {
            match mark {
                "name" => fields.name = Some(parser.tokens.text()?.into()),
                "block" => fields.block = true,
                _ => return Err(parser.unknown(mark)),
            }
            Ok(())
        })?;
        Ok(fields)
    }

    fn global(&mut self) -> Result<()> {
        let Const::Global(id) = self.before(":", Self::symbol)? else {
            return Err(self.tokens.error("a name is taken"));
        };
        let mut global = self.module.globals[id].clone();
        global.ty = self.before("in", Self::ty)?;
        global.space = Space(self.number()?);
        global.initializer = if self.tokens.eat("=") { Some(self.value()?) } else { None };
        self.marks(|parser, mark| {
            match mark {
                "external" => global.linkage = Linkage::External,
                "constant" => global.is_constant = true,
                "signed" => global.is_signed = true,
                "once" => global.is_link_once = true,
                "align" => global.align = parser.number()?,
                "bindings" => global.bindings = Some(parser.number()?),
                "of" => global.kernel = Some(parser.function()?),
                "decoration" => global.decorations.push(parser.decoration()?),
                _ => return Err(parser.unknown(mark)),
            }
            Ok(())
        })?;
        self.module.globals[id] = global;
        Ok(())
    }

    /// A definition's parameter has a label, and a declaration's has none.
    fn param(&mut self) -> Result<(Option<String>, Param)> {
        let has_label = self.tokens.peek_ahead(1) == Some(&Token::Punctuation(':'));
        let label = if has_label { Some(self.before(":", |it| it.tokens.local())?) } else { None };
        let mut param = Param::new(self.ty()?, label.as_ref().map_or(Name::NONE, |label| self.name(label)));
        self.marks(|parser, mark| {
            match mark {
                "byval" => param.by_value = Some(parser.ty()?),
                "declared" => param.declared = Some(parser.ty()?),
                "hint" => param.hint = Some(parser.ty()?),
                "sret" => param.is_result = true,
                "noalias" => param.no_alias = true,
                "readonly" => param.read_only = true,
                "signext" => param.sign_extend = true,
                "zeroext" => param.zero_extend = true,
                "decoration" => param.decorations.push(parser.decoration()?),
                _ => return Err(parser.unknown(mark)),
            }
            Ok(())
        })?;
        Ok((label, param))
    }

    /// A label without the number that `dump` puts at its end.
    fn name(&mut self, label: &str) -> Name {
        match label.rsplit_once('.').unwrap_or(("", label)) {
            (_, last) if last.parse::<u32>().is_err() => self.module.names.add(label.as_bytes()),
            ("", _) => Name::NONE,
            (name, _) => self.module.names.add(name.as_bytes()),
        }
    }

    fn whole_function(&mut self) -> Result<()> {
        let id = self.before("(", Self::function)?;
        let mut function = self.module.functions[id].clone();
        let labels: Vec<Option<String>>;
        (labels, function.params) = self.before(":", |it| it.list(")", Self::param))?;
        function.result = self.ty()?;
        self.marks(|parser, mark| parser.function_mark(&mut function, mark))?;
        if self.tokens.eat("{") {
            self.tokens.expect("\n")?;
            let mut body = self.declare_values(&function, labels)?;
            self.fill_blocks(&mut body)?;
            function.body = Some(body);
        }
        self.module.functions[id] = function;
        Ok(())
    }

    fn function_mark(&mut self, function: &mut Function, mark: &str) -> Result<()> {
        let stages = [Stage::Kernel, Stage::Compute, Stage::Vertex, Stage::Fragment];
        match (mark, &mut function.entry) {
            ("external", _) => function.linkage = Linkage::External,
            ("variadic", _) => function.variadic = true,
            ("noreturn", _) => function.no_return = true,
            ("inline", _) => function.inlining = Inlining::Always,
            ("noinline", _) => function.inlining = Inlining::Never,
            ("runtime", _) => function.is_runtime = true,
            ("panics", _) => function.may_panic = true,
            ("mode", Some(entry)) => entry.modes.push(self.decoration()?),
            ("decoration", _) => function.decorations.push(self.decoration()?),
            // Passes name the kinds of metadata by literals, and only tests parse.
            ("metadata", _) => {
                function.metadata.push((self.before(",", |it| it.tokens.text())?.leak(), self.metadata()?))
            }
            _ => {
                let stage = stages.into_iter().find(|&stage| word(stage) == mark).ok_or_else(|| self.unknown(mark))?;
                function.entry = Some(Entry { stage, modes: Vec::new() });
            }
        }
        Ok(())
    }

    /// A body that has every block and instruction, though nothing is known of them yet.
    fn declare_values(&mut self, function: &Function, labels: Vec<Option<String>>) -> Result<Body> {
        let mut body = Body::default();
        self.values = FxHashMap::default();
        self.blocks = FxHashMap::default();
        for (label, param) in labels.into_iter().zip(&function.params) {
            let id = body.create(Op::Param, param.ty, Args::new(), Origin { name: param.name, ..Origin::default() });
            self.values.extend(label.map(|label| (label, id)));
            body.params.push(id);
        }
        let start = self.tokens.position;
        while !self.tokens.is_at("}") {
            let is_labelled = self.tokens.peek_ahead(1) == Some(&Token::Punctuation(':'));
            match (self.tokens.peek().cloned(), body.order.last().copied()) {
                (Some(Token::Word(label)), _) if is_labelled => {
                    body.order.push(body.blocks.push(Block::default()));
                    self.blocks.extend(body.order.last().map(|&block| (label, block)));
                }
                (Some(first), Some(block)) => {
                    let id = body.create(Op::Unreachable, TypeId::VOID, Args::new(), Origin::default());
                    body.blocks[block].insts.push(id);
                    if let Token::Local(label) = first {
                        body[id].origin.name = self.name(&label);
                        self.values.insert(label, id);
                    }
                }
                _ => return Err(self.tokens.error("expected a block's label, or the function's end")),
            }
            self.tokens.skip_line();
        }
        self.tokens.position = start;
        Ok(body)
    }

    fn fill_blocks(&mut self, body: &mut Body) -> Result<()> {
        for block in body.order.clone() {
            self.before(":", Self::block)?;
            self.before("\n", |it| it.marks(|parser, mark| parser.block_mark(&mut body.blocks[block], mark)))?;
            for id in body.blocks[block].insts.clone() {
                self.before("\n", |it| it.instruction(&mut body[id]))?;
            }
        }
        self.tokens.expect("}")
    }

    fn block_mark(&mut self, block: &mut Block, mark: &str) -> Result<()> {
        match mark {
            "converges" => block.converges_in = Some(self.block()?),
            "unroll" => {
                let count = self.number()?;
                block.unrolling = Some(if count == 0 { Unrolling::Full } else { Unrolling::Times(count) });
            }
            "selection" => block.merge = Some(Merge::Selection(self.block()?)),
            "loop" => {
                block.merge =
                    Some(Merge::Loop { merge: self.before(",", Self::block)?, continue_target: self.block()? });
            }
            _ => return Err(self.unknown(mark)),
        }
        Ok(())
    }

    fn instruction(&mut self, inst: &mut Inst) -> Result<()> {
        if self.tokens.local().is_ok() {
            self.tokens.expect(":")?;
            inst.ty = self.before("=", Self::ty)?;
        }
        (inst.op, inst.args) = self.operation()?;
        self.marks(|parser, mark| {
            match FLAGS.iter().position(|&flag| flag == mark) {
                Some(bit) => inst.flags = inst.flags | Flags(1 << bit),
                None if mark == "decoration" => inst.decorations.push(parser.decoration()?),
                None => return Err(parser.unknown(mark)),
            }
            Ok(())
        })
    }
}
