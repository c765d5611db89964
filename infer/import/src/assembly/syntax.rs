//! Reads a statement of x86 assembly, in AT&T's syntax or Intel's, and the constraints that bind its operands.

/// A register is `$0` if the compiler was to choose it, and otherwise has its name without a width, as in `ax`.
pub(super) type RegisterName = String;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum X86Operand {
    /// With the letter that asks for a part of it, as in `${0:k}`.
    Register(RegisterName, Option<char>),
    Immediate(i64),
}

#[derive(Debug, PartialEq)]
pub(super) struct Line {
    pub mnemonic: String,
    /// In Intel's order, which has the destination first.
    pub operands: Vec<X86Operand>,
}

/// The register of each member of the call's result, and of each of its arguments.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Bindings {
    pub outputs: Vec<RegisterName>,
    pub inputs: Vec<RegisterName>,
}

impl Bindings {
    /// `None` if an output is in memory.
    pub fn parse(constraints: &str) -> Option<Self> {
        let mut bindings = Self::default();
        let operands = constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~'));
        for (number, constraint) in operands.enumerate() {
            let code = constraint.trim_start_matches(['=', '&', '%']);
            let register = match code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(name) => without_width(name),
                // An input that is a number shares the register of that output.
                None if let Ok(tied) = code.parse::<usize>() => bindings.outputs.get(tied)?.clone(),
                None => format!("${number}"),
            };
            match (constraint.starts_with('='), code.starts_with('*')) {
                (true, true) => return None,
                (true, false) => bindings.outputs.push(register),
                // The argument is an address, and not the operand's value, so no operand may name it.
                (false, true) => bindings.inputs.push(constraint.into()),
                (false, false) => bindings.inputs.push(register),
            }
        }
        Some(bindings)
    }

    fn operand(&self, text: &str) -> Option<X86Operand> {
        let number = text.strip_prefix("$$").unwrap_or(text);
        let immediate = number.strip_prefix("0x").map_or(number.parse(), |digits| i64::from_str_radix(digits, 16));
        if let Ok(value) = immediate {
            return Some(X86Operand::Immediate(value));
        }
        let Some(reference) = text.strip_prefix('$') else {
            let name = text.strip_prefix('%').unwrap_or(text);
            return name.chars().all(char::is_alphanumeric).then(|| X86Operand::Register(without_width(name), None));
        };
        let reference = reference.trim_matches(['{', '}']);
        let (number, part) = reference.split_once(':').unwrap_or((reference, ""));
        let register = self.outputs.iter().chain(&self.inputs).nth(number.parse().ok()?)?;
        Some(X86Operand::Register(register.clone(), part.chars().next()))
    }

    /// `None` if an operand is neither a register nor a number.
    pub fn lines(&self, text: &str, is_intel: bool) -> Option<Vec<Line>> {
        let mut lines = Vec::new();
        for line in instructions(text) {
            let (mnemonic, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            let operands = rest.split(',').map(str::trim).filter(|operand| !operand.is_empty());
            let mut operands = operands.map(|operand| self.operand(operand)).collect::<Option<Vec<_>>>()?;
            if !is_intel {
                operands.reverse();
            }
            lines.push(Line { mnemonic: mnemonic.to_lowercase(), operands });
        }
        Some(lines)
    }
}

/// The text of each instruction, without comments.
pub(super) fn instructions(text: &str) -> Vec<String> {
    let mut parts = text.split("/*");
    let mut code = parts.next().unwrap_or_default().to_owned();
    code.extend(parts.filter_map(|part| Some(part.split_once("*/")?.1)));
    let uncommented = code.lines().filter_map(|line| line.split('#').next()?.split("//").next());
    let instructions = uncommented.flat_map(|line| line.split(';')).map(str::trim);
    instructions.filter(|instruction| !instruction.is_empty()).map(str::to_owned).collect()
}

fn without_width(name: &str) -> RegisterName {
    let is_general = name.len() == 3 && name.starts_with(['r', 'e']) && name.ends_with(['x', 'i']);
    name[usize::from(is_general)..].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_syntaxes_give_the_destination_first() {
        let bindings = Bindings::parse("=&x,={eax},0,x,~{flags}").unwrap();
        assert_eq!(
            (&bindings.outputs[..], &bindings.inputs[..]),
            (&["$0", "ax"].map(String::from)[..], &["$0", "$3"].map(String::from)[..])
        );
        let register = |name: &str| X86Operand::Register(name.into(), None);
        let expected = [Line {
            mnemonic: "palignr".into(),
            operands: vec![register("$0"), register("$3"), X86Operand::Immediate(12)],
        }];
        assert_eq!(bindings.lines(" palignr $$0xc, $3, ${2} # four words\n", false).unwrap(), expected);
        assert_eq!(bindings.lines("/* a; b */ PALIGNR ${0}, ${3}, 12;", true).unwrap(), expected);
        assert_eq!(bindings.lines("movl ($1), $0", false), None);
    }
}
