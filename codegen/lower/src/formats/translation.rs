//! Rewrites one of C's formats in OpenCL's dialect, which has no `*`, no numbered arguments and few length modifiers.
//!
//! OpenCL's `long` always has 64 bits, so the length of an integer comes from its argument's type.

use spv_infer_ir::*;

const FLAGS: &str = "-+ #0";
/// Only OpenCL has `hl`. The longer of two that start alike is first.
const LENGTHS: [&str; 11] = ["hh", "hl", "h", "ll", "l", "j", "z", "t", "L", "q", "Z"];

#[derive(Default)]
pub struct Translation {
    pub text: String,
    pub arguments: Vec<PrintedValue>,
}

/// What one conversion prints.
pub struct PrintedValue {
    /// Among the call's arguments, of which the format is the first.
    pub position: usize,
    /// An integer is resized to this.
    pub ty: TypeId,
    is_string: bool,
}

impl Translation {
    /// The positions of the arguments that are printed with `%s`.
    pub fn strings(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter(|argument| argument.is_string).map(|argument| argument.position)
    }

    pub fn is_same_as(&self, b: &Builder, format: &str, args: &[Value]) -> bool {
        self.text == format && self.arguments.iter().all(|argument| argument.ty == b.ty(args[argument.position]))
    }
}

/// The error says why there is no translation.
pub fn translate(b: &Builder, format: &str, args: &[Value]) -> Result<Translation, String> {
    let mut reader = FormatReader { b, args, rest: format, last_taken: 0, out: Translation::default() };
    while let Some((plain, rest)) = reader.rest.split_once('%') {
        reader.out.text += plain;
        reader.rest = rest;
        reader.conversion().map_err(|what| format!("printf cannot print {format:?}, which has {what}"))?;
    }
    reader.out.text += reader.rest;
    Ok(reader.out)
}

struct FormatReader<'a, 'm> {
    b: &'a Builder<'m>,
    args: &'a [Value],
    rest: &'a str,
    /// The position of the last argument that was taken without a number.
    last_taken: usize,
    out: Translation,
}

impl<'a> FormatReader<'a, '_> {
    /// Translates what follows a `%`.
    fn conversion(&mut self) -> Result<(), &'static str> {
        let start = self.rest;
        let number = self.argument_number();
        let options = self.options()?;
        let lanes = if self.skip("v") { Some(self.digits()) } else { None };
        let length = LENGTHS.into_iter().find(|length| self.skip(length)).unwrap_or("");
        let Some(letter) = self.rest.chars().next().filter(char::is_ascii_alphabetic) else {
            // C leaves any but `%%` undefined, as in "100%\n". It is printed as it was written.
            if !self.skip("%") {
                self.rest = start;
            }
            self.out.text += "%%";
            return Ok(());
        };
        self.rest = &self.rest[1..];
        match letter {
            'n' => return Err("%n"),
            'c' | 's' if length == "l" => return Err("wide characters"),
            _ if !"diouxXfFeEgGaAcsp".contains(letter) => return Err("a conversion that devices lack"),
            _ => {}
        }
        let position = self.take(number)?;
        let mut ty = self.b.ty(self.args[position]);
        let is_integer = "diouxX".contains(letter) && lanes.is_none();
        let length = match length {
            _ if lanes.is_some() => length,
            _ if !is_integer => "",
            "hh" | "h" | "" => length,
            _ if self.b.types.bits(ty) == 64 => "l",
            _ => "",
        };
        if is_integer && length != "l" && ty == TypeId::I64 {
            ty = TypeId::I32;
        }
        let lanes = lanes.map_or(String::new(), |count| format!("v{count}"));
        self.out.text += &format!("%{options}{lanes}{length}{letter}");
        self.out.arguments.push(PrintedValue { position, ty, is_string: letter == 's' });
        Ok(())
    }

    /// The flags, the width and the precision.
    fn options(&mut self) -> Result<String, &'static str> {
        // `'` groups digits, which the "C" locale does not.
        let flags = self.run_of(|c| FLAGS.contains(c) || c == '\'');
        let width = self.count()?.unwrap_or(0);
        let mut options = String::new();
        for flag in flags.chars().chain((width < 0).then_some('-')) {
            if flag != '\'' && !options.contains(flag) {
                options.push(flag);
            }
        }
        if width != 0 {
            options += &width.unsigned_abs().to_string();
        }
        // A negative precision is none.
        if self.skip(".")
            && let precision @ 0.. = self.count()?.unwrap_or(0)
        {
            options += &format!(".{precision}");
        }
        Ok(options)
    }

    /// A width or a precision, from its digits or from the argument of a `*`.
    fn count(&mut self) -> Result<Option<i64>, &'static str> {
        if !self.skip("*") {
            return Ok(self.digits().parse().ok());
        }
        let number = self.argument_number();
        let position = self.take(number)?;
        self.b.as_signed(self.args[position]).map(Some).ok_or("a `*` whose argument is not a constant")
    }

    /// Reads the `2$` of `%2$d`.
    fn argument_number(&mut self) -> Option<usize> {
        let start = self.rest;
        let number = self.digits().parse().ok().filter(|_| self.skip("$"));
        if number.is_none() {
            self.rest = start;
        }
        number
    }

    /// The position of the argument with this number, or else of the next.
    fn take(&mut self, number: Option<usize>) -> Result<usize, &'static str> {
        self.last_taken += usize::from(number.is_none());
        let position = number.unwrap_or(self.last_taken);
        if (1..self.args.len()).contains(&position) { Ok(position) } else { Err("a conversion with no argument") }
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self) -> &'a str {
        self.run_of(|c| c.is_ascii_digit())
    }

    fn run_of(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (run, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        run
    }
}
