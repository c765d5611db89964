//! What mangled names and `kernel_arg_*` metadata say about source types, which LLVM's own types have lost.
//!
//! LLVM has only `ptr` for the parameter of `_Z3sumPU3AS1Dv4_j`, whose metadata calls it `uint4*`. Both of those are read
//! as the same [`SourceType`]: one pointer to four unsigned lanes of 32 bits.

mod itanium;
mod type_name;

pub use itanium::{MangledSignature, signature};
use spv_infer_ir::{TypeId, Types};
pub use type_name::type_name;

/// `base`, in a vector of `lanes`, behind some pointers. Qualifiers are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceType<'a> {
    pub base: BaseType<'a>,
    pub lanes: u32,
    pub pointers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseType<'a> {
    Void,
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// A struct, an enum, or a handle such as `ocl_image2d_ro`.
    Named(&'a str),
    Unknown,
}

impl<'a> SourceType<'a> {
    const fn of(base: BaseType<'a>) -> Self {
        Self { base, lanes: 1, pointers: 0 }
    }

    pub fn is_signed(self) -> bool {
        matches!(self.base, BaseType::Signed(_))
    }

    /// The number or vector behind the pointers, as memory holds it.
    pub fn number(self, types: &mut Types) -> Option<TypeId> {
        let lane = match self.base {
            BaseType::Bool => TypeId::I8,
            BaseType::Signed(bits) | BaseType::Unsigned(bits) => types.int(bits),
            BaseType::Float(16) => TypeId::F16,
            BaseType::Float(32) => TypeId::F32,
            BaseType::Float(_) => TypeId::F64,
            _ => return None,
        };
        Some(types.vector(lane, self.lanes))
    }
}

/// Splits off the decimal number that starts `text`.
fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

fn is_lane_count(lanes: u32) -> bool {
    matches!(lanes, 2 | 3 | 4 | 8 | 16)
}
