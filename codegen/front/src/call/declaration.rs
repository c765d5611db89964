//! A declared function, as the families of built-ins see it.
//!
//! For `_Z3maxDv4_ii` the name is `max`, the shape is `I:Ii`, and the mangling says that both parameters are signed.

use spv_infer_import::mangle;
use spv_infer_import::mangle::SourceType;
use spv_infer_ir::{Function, Type, TypeId, Types};
use spv_infer_targets::{Config, Profile};

pub struct Declaration<'a> {
    /// Without its mangling.
    pub name: &'a str,
    pub mangled: bool,
    pub function: &'a Function,
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub profile: &'a Profile,
    source: Vec<SourceType<'a>>,
    /// A letter for the result, a colon, and a letter for each parameter.
    shape: Vec<u8>,
}

impl<'a> Declaration<'a> {
    pub fn new(types: &Types, function: &'a Function, config: &'a Config) -> Self {
        let signature = mangle::signature(&function.name);
        let params: Vec<TypeId> = function.params.iter().map(|param| param.ty).collect();
        let letter = |&ty: &TypeId| match types[ty] {
            Type::Void => b'v',
            Type::Int(..=64) => b'i',
            Type::Float(_) => b'f',
            Type::Vector(..) if types.is_int(ty) && types.lane_bits(ty) <= 64 => b'I',
            Type::Vector(..) if types.is_float(ty) => b'F',
            Type::Ptr(_) => b'p',
            Type::Opaque(_) => b'h',
            _ => b'?',
        };
        Self {
            name: signature.as_ref().map_or(&function.name, |signature| signature.name),
            mangled: signature.is_some(),
            function,
            shape: [letter(&function.result), b':'].into_iter().chain(params.iter().map(letter)).collect(),
            params,
            result: function.result,
            profile: &config.profile,
            source: signature.map(|signature| signature.params).unwrap_or_default(),
        }
    }

    /// `Some` if the signature fits one of the patterns, which are parted by spaces and look like `F:Fp`.
    ///
    /// `v` is void, `p` a pointer and `h` a handle. `i` and `f` are a scalar integer and float, `I` and `F` also admit
    /// vectors, `n` admits any of those four, `=` the result's type, and `*` anything. A final `+` admits more
    /// parameters.
    pub fn fits(&self, patterns: &str) -> Option<()> {
        let admits = |(index, wanted): (usize, u8)| match (wanted, self.shape[index]) {
            (b'*', _) => true,
            (b'=', _) => self.params[index - "v:".len()] == self.result,
            (b'n', actual) => b"iIfF".contains(&actual),
            (_, actual) => wanted == actual || wanted == actual.to_ascii_uppercase(),
        };
        let fits = |pattern: &str| {
            let fixed = pattern.trim_end_matches('+');
            (fixed.len() == self.shape.len() || (fixed != pattern && fixed.len() < self.shape.len()))
                && fixed.bytes().enumerate().all(admits)
        };
        require(patterns.split(' ').any(fits))
    }

    /// Whether the source type of a parameter, or of what it points to, is a signed integer.
    pub fn is_signed(&self, param: usize) -> bool {
        self.source.get(param).is_some_and(|ty| ty.is_signed())
    }

    /// The number or vector that the mangled name says a parameter points to.
    pub fn pointee(&self, types: &mut Types, param: usize) -> Option<TypeId> {
        self.source.get(param).filter(|ty| ty.pointers == 1)?.number(types)
    }
}

/// With `?`, leaves a declaration to the next family unless the condition holds.
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
