//! A recursive-descent parser for the part of the Itanium C++ mangling that free functions, such as OpenCL's
//! built-ins, use.
//!
//! ```text
//! _Z 5fract Dv4_f P U3AS1 S_        fract(float4, global float4 *)
//! ```
//!
//! A name is its length and its text. Each type that is not built in is remembered as a *substitution*, which a later
//! one can refer to by number: `S_` is the first, here `float4`, and `S0_` the second.

use super::{BaseType, SourceType, is_lane_count, leading_number};

/// Bounds the recursion, on a name that nests without end.
const MAX_DEPTH: u32 = 32;

#[derive(Debug, PartialEq, Eq)]
pub struct MangledSignature<'a> {
    pub name: &'a str,
    /// Stops at the first parameter that cannot be read.
    pub params: Vec<SourceType<'a>>,
    /// Whether `params` holds them all.
    pub complete: bool,
}

/// `None` unless `symbol` is the mangled name of a function outside any namespace.
pub fn signature(symbol: &str) -> Option<MangledSignature<'_>> {
    let mut parser = Demangler { rest: symbol.strip_prefix("_Z")?, substitutions: Vec::new(), template: Vec::new() };
    // `L` marks a function that is `static`.
    parser.eat("L");
    let name = parser.source_name()?;
    let mut params = Vec::new();
    let complete = parser.params(&mut params).is_some();
    Some(MangledSignature { name, params, complete })
}

struct Demangler<'a> {
    rest: &'a str,
    substitutions: Vec<SourceType<'a>>,
    /// The function's own template arguments, which `T_`, `T0_` and so on refer to.
    template: Vec<SourceType<'a>>,
}

const UNKNOWN: SourceType = SourceType::of(BaseType::Unknown);

impl<'a> Demangler<'a> {
    /// Takes `prefix` if it comes next, and returns whether it did.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Takes the text up to `end`, and `end` itself.
    fn until(&mut self, end: char) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    fn source_name(&mut self) -> Option<&'a str> {
        let (length, rest) = leading_number(self.rest)?;
        let (name, rest) = rest.split_at_checked(length as usize)?;
        self.rest = rest;
        Some(name)
    }

    fn params(&mut self, params: &mut Vec<SourceType<'a>>) -> Option<()> {
        if self.eat("I") {
            // A template's name is a substitution, and its result type comes ahead of its parameters.
            self.substitutions.push(UNKNOWN);
            self.template = self.template_args(0)?;
            self.ty(0)?;
        }
        while !self.is_past_params() {
            params.push(self.ty(0)?);
        }
        Some(())
    }

    /// A list may end in `v` for `(void)` or `z` for `...`. LLVM tells clones apart with a suffix such as `.1`.
    fn is_past_params(&self) -> bool {
        let rest = self.rest.strip_prefix(['v', 'z']).unwrap_or(self.rest);
        rest.is_empty() || rest.starts_with('.')
    }

    fn template_args(&mut self, depth: u32) -> Option<Vec<SourceType<'a>>> {
        let mut args = Vec::new();
        while !self.eat("E") {
            // A literal is `L`, its type, its value and `E`.
            let is_literal = self.eat("L");
            args.push(self.ty(depth + 1)?);
            if is_literal {
                self.until('E')?;
            }
        }
        Some(args)
    }

    /// The index in `S_`, `S0_`, `T1_` and so on, after the letter.
    fn index(&mut self, radix: u32) -> Option<usize> {
        match self.until('_')? {
            "" => Some(0),
            digits => usize::from_str_radix(digits, radix).ok()?.checked_add(1),
        }
    }

    fn remember(&mut self, ty: SourceType<'a>) -> SourceType<'a> {
        self.substitutions.push(ty);
        ty
    }

    fn ty(&mut self, depth: u32) -> Option<SourceType<'a>> {
        if depth > MAX_DEPTH {
            return None;
        }
        if let Some(&(_, base)) = BUILT_IN.iter().find(|(code, _)| self.eat(code)) {
            return Some(SourceType::of(base));
        }
        // `P` is a pointer, and `R` and `O` are references.
        let ty = if self.eat("P") || self.eat("R") || self.eat("O") {
            let pointee = self.ty(depth + 1)?;
            SourceType { pointers: pointee.pointers + 1, ..pointee }
        } else if self.eat("U7_Atomic") {
            self.ty(depth + 1)?
        } else if self.rest.starts_with(['U', 'r', 'V', 'K']) {
            self.skip_qualifiers()?;
            self.ty(depth + 1)?
        } else if self.eat("Dv") {
            let lanes = self.until('_')?.parse().ok().filter(|&lanes| is_lane_count(lanes))?;
            SourceType { lanes, ..self.ty(depth + 1)? }
        } else if self.eat("T") {
            let index = self.index(10)?;
            *self.template.get(index)?
        } else if self.eat("N") {
            // A name in a namespace tells us nothing, but each of its prefixes takes a substitution's number.
            while !self.eat("E") {
                self.name(depth)?;
            }
            return Some(UNKNOWN);
        } else {
            return self.name(depth);
        };
        Some(self.remember(ty))
    }

    /// Skips address spaces, `const` and the like. Together they make one substitution.
    fn skip_qualifiers(&mut self) -> Option<()> {
        while self.eat("U") {
            self.source_name()?;
        }
        while self.eat("r") || self.eat("V") || self.eat("K") {}
        Some(())
    }

    /// A substitution or a source name, with any template arguments.
    fn name(&mut self, depth: u32) -> Option<SourceType<'a>> {
        let named = if self.eat("S") {
            let index = self.index(36)?;
            *self.substitutions.get(index)?
        } else {
            let name = self.source_name()?;
            self.remember(SourceType::of(BaseType::Named(name)))
        };
        if !self.eat("I") {
            return Some(named);
        }
        self.template_args(depth)?;
        Some(self.remember(UNKNOWN))
    }
}

const BUILT_IN: [(&str, BaseType); 17] = [
    ("f", BaseType::Float(32)),
    ("i", BaseType::Signed(32)),
    ("j", BaseType::Unsigned(32)),
    ("v", BaseType::Void),
    ("b", BaseType::Bool),
    ("c", BaseType::Signed(8)),
    ("a", BaseType::Signed(8)),
    ("h", BaseType::Unsigned(8)),
    ("s", BaseType::Signed(16)),
    ("t", BaseType::Unsigned(16)),
    ("l", BaseType::Signed(64)),
    ("m", BaseType::Unsigned(64)),
    ("x", BaseType::Signed(64)),
    ("y", BaseType::Unsigned(64)),
    ("d", BaseType::Float(64)),
    ("Dh", BaseType::Float(16)),
    ("DF16_", BaseType::Float(16)),
];

#[cfg(test)]
mod tests {
    use super::*;

    fn params(symbol: &str) -> Vec<(BaseType<'_>, u32, u32)> {
        let signature = signature(symbol).unwrap();
        assert!(signature.complete, "{symbol}");
        signature.params.iter().map(|ty| (ty.base, ty.lanes, ty.pointers)).collect()
    }

    #[test]
    fn substitutions_and_qualifiers() {
        let float = BaseType::Float(32);
        let uint = BaseType::Unsigned(32);
        assert_eq!(params("_Z5fractDv4_fPU3AS1S_"), [(float, 4, 0), (float, 4, 1)]);
        assert_eq!(params("_Z1fPU3AS4VU7_AtomicjS_S1_"), [(uint, 1, 1), (uint, 1, 0), (uint, 1, 1)]);
        assert_eq!(params("_Z1fIjEfPT_N1a1bES0_"), [(uint, 1, 1), (BaseType::Unknown, 1, 0), (uint, 1, 0)]);
        assert_eq!(params("_Z1fPU3AS111ocl_image2d"), [(BaseType::Named("ocl_image2d"), 1, 1)]);
        assert_eq!(params("_Z12get_work_dimv"), []);
    }

    #[test]
    fn broken_names_are_not_followed() {
        for symbol in ["sin", "_Z", "_Z9f", "_Z1é", "_Z99999999999f"] {
            assert_eq!(signature(symbol), None);
        }
        for symbol in ["_Z1fS_", "_Z1fDv5_f", "_Z1fN", "_Z1fI", &format!("_Z1f{}i", "P".repeat(100_000))] {
            assert!(!signature(symbol).unwrap().complete);
        }
    }
}
