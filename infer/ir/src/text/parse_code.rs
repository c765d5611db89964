//! Parses types, values and operations.

use rustc_hash::FxHashMap;

use super::dump::word;
use super::lexer::{Token, Tokens};
use crate::*;

/// Gives the opcode of a native instruction, and a lasting copy of its name.
pub type Natives<'a> = &'a dyn Fn(NativeSet, &str) -> Option<(u32, &'static &'static str)>;

pub struct Parser<'a> {
    pub tokens: Tokens,
    pub module: Module,
    pub natives: Natives<'a>,
    pub structs: FxHashMap<String, TypeId>,
    pub symbols: FxHashMap<(String, u32), Const>,
    /// Those of the function that is being read.
    pub values: FxHashMap<String, InstId>,
    pub blocks: FxHashMap<String, BlockId>,
}

impl Parser<'_> {
    /// Items with commas between them, up to and with `end`.
    pub fn list<T, C: FromIterator<T>>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<C> {
        let mut items = Vec::new();
        while !self.tokens.eat(end) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items.into_iter().collect())
    }

    /// An item, and the keyword or the mark that must follow it.
    pub fn before<T>(&mut self, next: &str, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let item = item(self)?;
        self.tokens.expect(next).map(|()| item)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.tokens.number()
    }

    pub fn ty(&mut self) -> Result<TypeId> {
        let ty = if let Some(Token::Local(_)) = self.tokens.peek() {
            let structs = &self.structs;
            let known = |token: &Token| if let Token::Local(name) = token { structs.get(name).copied() } else { None };
            return self.tokens.take("a struct that is defined", known);
        } else if self.tokens.eat("<") {
            let count = self.before("x", Self::number)?;
            Type::Vector(self.before(">", Self::ty)?, count)
        } else if self.tokens.eat("[") {
            self.array()?
        } else {
            self.named_type()?
        };
        Ok(self.module.types.intern(ty))
    }

    fn array(&mut self) -> Result<Type> {
        if !self.tokens.eat("(") {
            let count = self.before("x", Self::number)?;
            return Ok(Type::Array(self.before("]", Self::ty)?, count));
        }
        let length =
            self.before(")", Self::value)?.as_const().ok_or_else(|| self.tokens.error("expected a constant"))?;
        self.tokens.expect("x")?;
        Ok(Type::SpecArray(self.before("]", Self::ty)?, length))
    }

    fn named_type(&mut self) -> Result<Type> {
        Ok(match self.tokens.word()?.as_str() {
            "void" => Type::Void,
            "half" => Type::Float(16),
            "float" => Type::Float(32),
            "double" => Type::Float(64),
            "ptr" if self.tokens.eat("(") => {
                let space = Space(self.number()?);
                let pointee = if self.tokens.eat(",") { Some(self.ty()?) } else { None };
                self.tokens.expect(")")?;
                pointee.map_or(Type::Ptr(space), |pointee| Type::TypedPtr(space, pointee))
            }
            "target" if self.tokens.eat("(") => {
                let name = self.before(",", |it| it.tokens.text())?.into();
                self.tokens.expect("[")?;
                let types = self.before(",", |it| it.list("]", Self::ty))?;
                self.tokens.expect("[")?;
                let numbers = self.before(",", |it| it.list("]", Self::number))?;
                let layout = Layout { size: self.before(",", Self::number)?, align: self.before(")", Self::number)? };
                Type::Opaque(Box::new(OpaqueType { name, types, numbers, layout }))
            }
            word if let Some(Ok(bits @ 1..)) = word.strip_prefix('i').map(str::parse) => Type::Int(bits),
            word => return Err(self.tokens.error(&format!("`{word}` is no type"))),
        })
    }

    pub fn symbol(&mut self) -> Result<Const> {
        self.tokens.take("a function or a global that is declared", |token| match token {
            Token::Symbol(name, number) => self.symbols.get(&(name.clone(), *number)).cloned(),
            _ => None,
        })
    }

    pub fn function(&mut self) -> Result<FuncId> {
        if let Const::Function(id) = self.symbol()? { Ok(id) } else { Err(self.tokens.error("expected a function")) }
    }

    pub fn block(&mut self) -> Result<BlockId> {
        let known = |token: &Token| if let Token::Word(name) = token { self.blocks.get(name).copied() } else { None };
        self.tokens.take("a block of this function", known)
    }

    /// A name, or a type and a literal.
    pub fn value(&mut self) -> Result<Value> {
        if let Some(Token::Local(name)) = self.tokens.peek()
            && !self.structs.contains_key(name)
        {
            let id = self.values.get(name).copied();
            return self.tokens.take("a value that is defined", |_| id.map(Value::from));
        }
        let ty = self.ty()?;
        let constant = match self.tokens.peek().cloned() {
            Some(Token::Symbol(..)) => self.symbol()?,
            Some(Token::Text(_)) => Const::Text(self.tokens.text()?.into()),
            _ if self.tokens.eat("zero") => Const::Zero,
            _ if self.tokens.eat("undef") => Const::Undef,
            _ if self.tokens.eat("{") => Const::Composite(self.list("}", Self::value)?),
            _ if self.tokens.eat("(") => {
                let (op, args) = self.before(")", Self::operation)?;
                Const::Expr(op, args[..].into())
            }
            _ if self.tokens.eat("wide") && self.tokens.eat("(") => Const::Wide(self.list(")", Self::hexadecimal)?),
            _ if self.tokens.eat("specialised") && self.tokens.eat("(") => {
                Const::Specialised { id: self.before(",", Self::number)?, default: self.before(")", Self::number)? }
            }
            Some(Token::Word(word)) if word.starts_with("0x") => Const::Bits(self.hexadecimal()?),
            _ if ty == TypeId::VOID => Const::Literal(self.number()?),
            _ if ty == TypeId::F32 => Const::Bits(self.number::<f32>()?.to_bits().into()),
            _ if self.module.types.is_float(ty) => return self.number().map(|number| self.module.float(ty, number)),
            _ => return self.number().map(|number| self.module.int(ty, number)),
        };
        Ok(self.module.constant(ty, constant))
    }

    fn hexadecimal(&mut self) -> Result<u64> {
        self.tokens.take("a hexadecimal number", |token| match token {
            Token::Word(word) => u64::from_str_radix(word.strip_prefix("0x")?, 16).ok(),
            _ => None,
        })
    }

    pub fn operation(&mut self) -> Result<(Op, Args)> {
        let mnemonic = self.tokens.word()?;
        let op = match plain_op(&mnemonic) {
            Some(op) => op,
            None if self.tokens.eat("<") => self.op_with_immediates(&mnemonic)?,
            None => return Err(self.tokens.error(&format!("`{mnemonic}` is no operation, or lacks its `<`"))),
        };
        let mut args = Args::new();
        if !["\n", "!", ")"].iter().any(|end| self.tokens.is_at(end)) {
            args.push(self.value()?);
            while self.tokens.eat(",") {
                args.push(self.value()?);
            }
        }
        Ok((op, args))
    }

    fn op_with_immediates(&mut self, mnemonic: &str) -> Result<Op> {
        let order = |it: &mut Self| it.tokens.one_of(Ordering::ALL, Ordering::name);
        let scope = |it: &mut Self| it.tokens.one_of(Scope::ALL, Scope::name);
        let atomic = |it: &mut Self| it.tokens.one_of(AtomicOp::ALL, AtomicOp::name);
        let op = match mnemonic {
            "phi" => return self.list(">", Self::block).map(Op::Phi),
            "switch" => return self.list(">", Self::block).map(Op::Switch),
            "extract" => return self.list(">", Self::number).map(Op::Extract),
            "insert" => return self.list(">", Self::number).map(Op::Insert),
            "shuffle" => return self.list(">", Self::number).map(Op::Shuffle),
            "icmp" => Op::ICmp(self.tokens.one_of(IntPredicate::ALL, IntPredicate::name)?),
            "fcmp" => Op::FCmp(self.tokens.one_of(FloatPredicate::ALL, FloatPredicate::name)?),
            "alloca" => Op::Alloca { ty: self.before(",", Self::ty)?, align: self.number()? },
            "load" => Op::Load { align: self.number()? },
            "store" => Op::Store { align: self.number()? },
            "atomic" => Op::Atomic(self.before(",", atomic)?, self.before(",", order)?, scope(self)?),
            "fence" => Op::Fence(self.before(",", order)?, scope(self)?),
            "meet" => {
                use Exchange::*;
                use Party::*;
                let parties = [Workgroup, Named, Arriving, Masked, Present, Yield];
                let party = self.before(",", |it| it.tokens.one_of(&parties, word))?;
                let plain = self.tokens.one_of(&[Nothing, Ballot, Shuffle, Match, Poll], word);
                Op::Meet(Meeting { party, exchange: plain.or_else(|_| atomic(self).map(Reduce))? })
            }
            "offset" => Op::Offset(Box::new(self.offset()?)),
            "memcopy" => Op::MemCopy { align: self.before(",", Self::number)?, source_align: self.number()? },
            "memset" => Op::MemSet { align: self.number()? },
            "view" => Op::View(self.ty()?),
            "call" => Op::Call(self.function()?),
            "native" => Op::Native(self.native()?),
            "unsupported" => Op::unsupported(self.tokens.text()?),
            "jump" => Op::Jump(self.block()?),
            "branch" => Op::Branch([self.before(",", Self::block)?, self.block()?]),
            _ => return Err(self.tokens.error(&format!("`{mnemonic}` is no operation"))),
        };
        self.tokens.expect(">").map(|()| op)
    }

    fn offset(&mut self) -> Result<Offset> {
        let mut offset = Offset { constant: self.number()?, strides: Default::default(), spelled: None };
        while self.tokens.eat(",") {
            offset.strides.push(self.number()?);
        }
        if self.tokens.eat("as") {
            offset.spelled = Some((self.before(",", Self::ty)?, self.ty()?));
        }
        Ok(offset)
    }

    fn native(&mut self) -> Result<Native> {
        use NativeSet::*;
        let set = self.before(",", |it| it.tokens.one_of(&[Core, OpenCl, Glsl, Reflection], word))?;
        let name = self.before(",", |it| it.tokens.word())?;
        let (opcode, name) =
            (self.natives)(set, &name).ok_or_else(|| self.tokens.error("no instruction has this name"))?;
        let kinds = [NativeKind::Lanewise, NativeKind::Pure, NativeKind::Effect, NativeKind::Meeting];
        Ok(Native { set, opcode, name, kind: self.tokens.one_of(&kinds, word)? })
    }

    pub fn metadata(&mut self) -> Result<Metadata> {
        Ok(match self.tokens.peek().cloned() {
            Some(Token::Text(_)) => Metadata::Text(self.tokens.text()?.into()),
            _ if self.tokens.eat("null") => Metadata::Null,
            _ if self.tokens.eat("(") => Metadata::Node(self.list(")", Self::metadata)?),
            _ => self.number().map(Metadata::Int).or_else(|_| self.value().map(Metadata::Value))?,
        })
    }
}

fn plain_op(mnemonic: &str) -> Option<Op> {
    use Op::*;
    let mut plain = [FNeg, Select, Construct, ExtractLane, InsertLane, Lane, Binding, BufferSize, CallIndirect]
        .into_iter()
        .chain([Return, Unreachable, Kill]);
    (BinOp::ALL.iter().find(|op| op.name() == mnemonic).map(|&op| Binary(op)))
        .or_else(|| CastOp::ALL.iter().find(|op| op.name() == mnemonic).map(|&op| Cast(op)))
        .or_else(|| ["chain", "step"].contains(&mnemonic).then_some(Chain { step: mnemonic == "step" }))
        .or_else(|| plain.find(|op| word(op) == mnemonic))
}
