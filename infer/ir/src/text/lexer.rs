//! Splits the IR's text into tokens, and walks them. A `;` starts a comment.

use std::str::FromStr;

use crate::{Diagnostic, ErrorKind, Result, SourcePosition};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A keyword, a number or a block's label.
    Word(String),
    Text(String),
    /// `%name`
    Local(String),
    /// `@name`, with the number after its `#` or 0.
    Symbol(String, u32),
    Punctuation(char),
    EndOfLine,
}

pub struct Tokens {
    /// Each with its line.
    tokens: Vec<(Token, u32)>,
    pub position: usize,
}

impl Tokens {
    pub fn new(text: &str) -> Result<Self> {
        let mut tokens = Vec::new();
        for (mut rest, line) in text.lines().map(str::trim_start).zip(1..) {
            let count = tokens.len();
            while !rest.is_empty() && !rest.starts_with(';') {
                let token = take_token(&mut rest).ok_or_else(|| at_line("a name or a string is malformed", line))?;
                tokens.push((token, line));
                rest = rest.trim_start();
            }
            tokens.extend((tokens.len() > count).then_some((Token::EndOfLine, line)));
        }
        Ok(Self { tokens, position: 0 })
    }

    pub fn peek(&self) -> Option<&Token> {
        self.peek_ahead(0)
    }

    pub fn peek_ahead(&self, distance: usize) -> Option<&Token> {
        self.tokens.get(self.position + distance).map(|(token, _)| token)
    }

    pub fn error(&self, message: &str) -> Diagnostic {
        at_line(message, self.tokens.get(self.position).or(self.tokens.last()).map_or(1, |&(_, line)| line))
    }

    /// Takes the next token, if `read` makes something of it. `what` completes "expected".
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&Token) -> Option<T>) -> Result<T> {
        let found = self.peek().and_then(read).ok_or_else(|| self.error(&format!("expected {what}")))?;
        self.position += 1;
        Ok(found)
    }

    pub fn is_at(&self, text: &str) -> bool {
        match self.peek() {
            Some(Token::Word(word)) => word == text,
            Some(Token::Punctuation(mark)) => text.chars().eq([*mark]),
            Some(Token::EndOfLine) => text == "\n",
            _ => false,
        }
    }

    /// Takes a keyword or a mark, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(&format!("expected {text:?}"))) }
    }

    pub fn word(&mut self) -> Result<String> {
        self.take("a word", |token| if let Token::Word(word) = token { Some(word.clone()) } else { None })
    }

    pub fn text(&mut self) -> Result<String> {
        self.take("a string", |token| if let Token::Text(text) = token { Some(text.clone()) } else { None })
    }

    pub fn local(&mut self) -> Result<String> {
        self.take("a name with %", |token| if let Token::Local(name) = token { Some(name.clone()) } else { None })
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.take("a number", |token| if let Token::Word(word) = token { word.parse().ok() } else { None })
    }

    /// The one of `choices` whose name is next.
    pub fn one_of<T: Copy, N: AsRef<str>>(&mut self, choices: &[T], name: impl Fn(T) -> N) -> Result<T> {
        let found = choices.iter().copied().find(|&choice| self.is_at(name(choice).as_ref()));
        self.take("another word", |_| found)
    }

    pub fn skip_line(&mut self) {
        while self.peek().is_some() && !self.eat("\n") {
            self.position += 1;
        }
    }
}

fn at_line(message: &str, line: u32) -> Diagnostic {
    let position = SourcePosition { file: "IR".into(), line_and_column: Some((line, 1)) };
    Diagnostic::of(ErrorKind::InvalidInput, message).at_position(position)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-$._".contains(c)
}

fn take_token(rest: &mut &str) -> Option<Token> {
    let first = rest.chars().next()?;
    if first == '"' {
        return take_name(rest).map(Token::Text);
    } else if is_in_word(first) {
        return take_name(rest).map(Token::Word);
    }
    *rest = &rest[first.len_utf8()..];
    Some(match first {
        '%' => Token::Local(take_name(rest)?),
        '@' => {
            let name = take_name(rest)?;
            let Some(after) = rest.strip_prefix('#') else { return Some(Token::Symbol(name, 0)) };
            *rest = after;
            Token::Symbol(name, take_name(rest)?.parse().ok()?)
        }
        mark => Token::Punctuation(mark),
    })
}

/// A plain name, or one in quotes, in which `\` and two hexadecimal digits stand for a byte.
fn take_name(rest: &mut &str) -> Option<String> {
    let Some(quoted) = rest.strip_prefix('"') else {
        let name;
        (name, *rest) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        return (!name.is_empty()).then(|| name.into());
    };
    let inside;
    (inside, *rest) = quoted.split_once('"')?;
    let mut pieces = inside.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
