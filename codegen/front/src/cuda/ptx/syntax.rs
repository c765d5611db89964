//! Parses the text of inline PTX.
//!
//! ```text
//! statement = "{" | "}" | label ":" | ".reg" type name ["<" count ">"], ... ";"
//!           | ["@" ["!"] name] opcode operand, ... ";"
//! operand   = atom | list | (atom | list) "|" atom | "[" atom ["+" atom] ["," list] "]"
//! list      = "{" atom, ... "}"
//! atom      = ["!"] name | ["-"] number
//! ```
//!
//! An operand of the `asm` statement is a register with a name such as `$0`. Nothing nests but blocks, and those are
//! not followed here, so the parser needs no stack.

use spv_infer_import::{PTX_STATEMENT, PTX_TEXT};
use spv_infer_ir::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    OpenBlock,
    CloseBlock,
    Declare { ty: String, names: Vec<String> },
    Instruction(PtxInstruction),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PtxInstruction {
    pub guard: Option<Atom>,
    /// With its modifiers, as in `cvt.rn.f16.f32`.
    pub opcode: String,
    pub operands: Vec<PtxOperand>,
    /// The second result, which follows a bar in `d|p`.
    pub second: Option<Atom>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PtxOperand {
    Atom(Atom),
    List(Vec<Atom>),
    /// Only that of a texture or a surface has coordinates.
    Address {
        base: Atom,
        offset: Option<Atom>,
        coordinates: Vec<Atom>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Register(String),
    /// `!p`
    Negated(String),
    Integer(i64),
    /// The bits of a number such as `0f3F800000`.
    Single(u32),
    Double(f64),
}

/// `.reg .b32 r<N>` declares this many registers at most.
const MOST_NUMBERED: i64 = 256;

/// If the text is not in the grammar, the error is its rest, from where that showed.
pub fn parse(text: &str) -> Result<Vec<Statement>, &str> {
    let mut parser = PtxParser { rest: text };
    parser.statements().ok_or(parser.rest)
}

struct PtxParser<'a> {
    rest: &'a str,
}

impl<'a> PtxParser<'a> {
    fn statements(&mut self) -> Option<Vec<Statement>> {
        let mut statements = Vec::new();
        while self.has_more() {
            if self.eat("{") {
                statements.push(Statement::OpenBlock);
            } else if self.eat("}") {
                statements.push(Statement::CloseBlock);
            } else if !self.eat(";") && !self.eat_label() {
                statements.push(if self.eat(".reg") { self.declaration()? } else { self.instruction()? });
                self.expect(";")?;
            }
        }
        Some(statements)
    }

    /// A label is dropped, so that the refusal can name the branch to it, or whatever comes before that.
    fn eat_label(&mut self) -> bool {
        let mut ahead = PtxParser { rest: self.rest };
        let is_label = ahead.word().is_some_and(|word| word.ends_with(':'));
        if is_label {
            self.rest = ahead.rest;
        }
        is_label
    }

    /// Skips spaces and comments.
    fn has_more(&mut self) -> bool {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return !self.rest.is_empty(),
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn is_at(&mut self, token: &str) -> bool {
        self.has_more() && self.rest.starts_with(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_there = self.is_at(token);
        if is_there {
            self.rest = &self.rest[token.len()..];
        }
        is_there
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn word(&mut self) -> Option<&'a str> {
        self.has_more();
        let is_inside = |c: char| c.is_ascii_alphanumeric() || "_$%.:".contains(c);
        let (word, rest) = self.rest.split_at(self.rest.find(|c| !is_inside(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn declaration(&mut self) -> Option<Statement> {
        let ty = self.word()?.strip_prefix('.')?.to_owned();
        let names = self.separated(|parser| {
            let name = parser.word()?;
            if !parser.eat("<") {
                return Some(vec![name.to_owned()]);
            }
            let Atom::Integer(count @ ..=MOST_NUMBERED) = parser.atom()? else { return None };
            parser.expect(">")?;
            Some((0..count).map(|number| format!("{name}{number}")).collect())
        })?;
        Some(Statement::Declare { ty, names: names.concat() })
    }

    fn instruction(&mut self) -> Option<Statement> {
        let guard = if self.eat("@") { Some(self.atom()?) } else { None };
        let opcode = self.word()?.to_owned();
        let mut operands = Vec::new();
        let mut second = None;
        if !self.is_at(";") {
            operands.push(self.operand()?);
            if self.eat("|") {
                second = Some(self.atom()?);
            }
            if self.eat(",") {
                operands.extend(self.separated(Self::operand)?);
            }
        }
        Some(Statement::Instruction(PtxInstruction { guard, opcode, operands, second }))
    }

    fn operand(&mut self) -> Option<PtxOperand> {
        if self.is_at("{") {
            return Some(PtxOperand::List(self.list()?));
        } else if !self.eat("[") {
            return Some(PtxOperand::Atom(self.atom()?));
        }
        let base = self.atom()?;
        let offset = if self.eat("+") || self.is_at("-") { Some(self.atom()?) } else { None };
        let coordinates = if self.eat(",") { self.list()? } else { Vec::new() };
        self.expect("]")?;
        Some(PtxOperand::Address { base, offset, coordinates })
    }

    fn list(&mut self) -> Option<Vec<Atom>> {
        self.expect("{")?;
        let atoms = self.separated(Self::atom)?;
        self.expect("}")?;
        Some(atoms)
    }

    fn atom(&mut self) -> Option<Atom> {
        if self.eat("!") {
            return Some(Atom::Negated(self.word()?.to_owned()));
        } else if self.eat("${") {
            let name = format!("${}", self.word()?);
            return self.expect("}").map(|()| Atom::Register(name));
        }
        let is_negative = self.eat("-");
        let word = self.word()?;
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return (!is_negative).then(|| Atom::Register(word.to_owned()));
        }
        Some(match number(&word.to_ascii_lowercase())? {
            Atom::Integer(value) if is_negative => Atom::Integer(value.wrapping_neg()),
            Atom::Single(bits) if is_negative => Atom::Single(bits ^ 1 << 31),
            Atom::Double(value) if is_negative => Atom::Double(-value),
            positive => positive,
        })
    }
}

fn number(word: &str) -> Option<Atom> {
    let integer = |digits: &str, radix| {
        let value = u64::from_str_radix(digits.strip_suffix('u').unwrap_or(digits), radix).ok()?;
        Some(Atom::Integer(value as i64))
    };
    match word.split_at_checked(2) {
        Some(("0f", digits)) => Some(Atom::Single(u32::from_str_radix(digits, 16).ok()?)),
        Some(("0d", digits)) => Some(Atom::Double(f64::from_bits(u64::from_str_radix(digits, 16).ok()?))),
        Some(("0x", digits)) => integer(digits, 16),
        Some(("0b", digits)) => integer(digits, 2),
        _ if word.contains(['.', 'e']) => Some(Atom::Double(word.parse().ok()?)),
        _ => integer(word, if word.starts_with('0') { 8 } else { 10 }),
    }
}

/// The text of the inline PTX that a declaration stands for.
pub(super) fn ptx_text(function: &Function) -> Option<&str> {
    if &*function.name == PTX_STATEMENT { function.metadata(PTX_TEXT).and_then(Metadata::as_text) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cuda::ptx::syntax::Atom::*;

    fn operands(text: &str) -> Vec<PtxOperand> {
        match parse(text).as_deref() {
            Ok([Statement::Instruction(only)]) => only.operands.clone(),
            _ => panic!("`{text}` is not one instruction"),
        }
    }

    #[test]
    fn numbers_are_read_in_each_base() {
        let numbers =
            [Integer(255), Integer(-8), Integer(5), Integer(0), Single(0xbf80_0000), Double(1.5), Double(2.0)];
        let text = "op 0xFFU, -010, 0b101, 0U, -0f3F800000, 1.5, 0d4000000000000000;";
        assert_eq!(operands(text), numbers.map(PtxOperand::Atom));
    }

    #[test]
    fn an_address_may_have_an_offset() {
        let address =
            PtxOperand::Address { base: Register("$1".into()), offset: Some(Integer(-4)), coordinates: vec![] };
        for text in ["op [$1+-4];", "op [${1} - 4]; // why", "op /* where */ [$1-4];"] {
            assert_eq!(operands(text), std::slice::from_ref(&address));
        }
    }

    #[test]
    fn what_is_not_in_the_grammar_is_rejected() {
        for text in ["op a", "op a,;", "op {a, {b}};", "op [a;", "op 09;", "@ ;", ".reg .b32 r<999>;", "op é;"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
