//! The extensions of SPIR-V that a driver takes.
//!
//! One that it *has* is used wherever that helps. One that it only *allows* is declared if the input cannot do without it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::{Capability, Decoration, ExecutionMode};

use crate::Version;

/// Intel's first form of host access, which DPC++ writes. The grammar has only its successor.
pub const GLOBAL_VARIABLE_DECORATIONS: &str = "SPV_INTEL_global_variable_decorations";
/// Its capability, and its decorations, of which the first is host access.
pub const UNLISTED_CAPABILITY: u32 = 6146;
pub const UNLISTED_DECORATIONS: RangeInclusive<u32> = 6147..=6149;

pub const LINK_ONCE_ODR: &str = "SPV_KHR_linkonce_odr";
pub const STORAGE_BUFFER_CLASS: &str = "SPV_KHR_storage_buffer_storage_class";
pub const RELAXED_PRINTF: &str = "SPV_EXT_relaxed_printf_string_address_space";

/// Those that bring no instruction, capability, decoration or mode of the grammar.
const OTHERS: [&str; 5] =
    [LINK_ONCE_ODR, GLOBAL_VARIABLE_DECORATIONS, RELAXED_PRINTF, STORAGE_BUFFER_CLASS, "SPV_KHR_non_semantic_info"];

/// Extensions that a version of SPIR-V took in.
const PROMOTED: [(&str, Version); 12] = [
    ("SPV_KHR_16bit_storage", (1, 3)),
    ("SPV_KHR_variable_pointers", (1, 3)),
    ("SPV_KHR_shader_draw_parameters", (1, 3)),
    (STORAGE_BUFFER_CLASS, (1, 3)),
    ("SPV_KHR_float_controls", (1, 4)),
    ("SPV_KHR_no_integer_wrap_decoration", (1, 4)),
    ("SPV_KHR_8bit_storage", (1, 5)),
    ("SPV_KHR_physical_storage_buffer", (1, 5)),
    ("SPV_EXT_descriptor_indexing", (1, 5)),
    ("SPV_KHR_non_semantic_info", (1, 6)),
    ("SPV_KHR_integer_dot_product", (1, 6)),
    ("SPV_EXT_demote_to_helper_invocation", (1, 6)),
];

/// Every extension's name, in order.
static NAMES: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    const PAST_LAST_ENUMERANT: u32 = 1 << 13;
    let numbered = |number| {
        let capability = Capability::from_u32(number).map(Operand::Capability);
        let decoration = Decoration::from_u32(number).map(Operand::Decoration);
        [capability, decoration, ExecutionMode::from_u32(number).map(Operand::ExecutionMode)]
    };
    let enumerants = (0..PAST_LAST_ENUMERANT).flat_map(numbered).flatten();
    let mut names: Vec<&str> = enumerants.flat_map(|enumerant| enumerant.required_extensions()).collect();
    names.extend(INSTRUCTION_TABLE.iter().flat_map(|instruction| instruction.extensions));
    names.extend(OTHERS);
    names.sort_unstable();
    names.dedup();
    assert!(names.len() <= NameSet::CAPACITY);
    names
});

pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().copied()
}

/// The version from which an extension is part of SPIR-V itself.
pub fn promoted_in(name: &str) -> Option<Version> {
    PROMOTED.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// Those of which one brings a capability.
pub fn of_capability(capability: Capability) -> Vec<&'static str> {
    // The grammar also names an extension that brings this core capability to shaders.
    if capability == Capability::Groups { Vec::new() } else { Operand::Capability(capability).required_extensions() }
}

/// Whether no single vendor owns it.
pub fn is_shared(name: &str) -> bool {
    name.starts_with("SPV_KHR_") || name.starts_with("SPV_EXT_")
}

/// By default a driver is known to have none, and allows each that no single vendor owns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extensions {
    present: NameSet,
    absent: NameSet,
    /// Whether it allows only those that it has.
    pub is_closed: bool,
}

impl Extensions {
    /// `name` must be one of [`names`].
    pub fn set(&mut self, name: &str, is_present: bool) {
        self.present.set(name, is_present);
        self.absent.set(name, !is_present);
    }

    pub fn has(&self, name: &str) -> bool {
        self.present.contains(name)
    }

    pub fn allows(&self, name: &str) -> bool {
        self.has(name) || !self.is_closed && is_shared(name) && !self.absent.contains(name)
    }

    /// Whether it has an extension that brings this capability.
    pub fn has_one_for(&self, capability: Capability) -> bool {
        !self.present.is_empty() && of_capability(capability).iter().any(|name| self.has(name))
    }

    /// The best of these alternatives, if it allows any.
    pub fn choose(&self, alternatives: &[&'static str]) -> Option<&'static str> {
        let allowed = alternatives.iter().copied().filter(|name| self.allows(name));
        allowed.min_by_key(|name| (!self.has(name), !name.starts_with("SPV_KHR_"), !is_shared(name)))
    }

    /// How the user says that the driver has an extension.
    pub fn advice(&self, name: &str) -> String {
        let flag = if self.is_closed { "--spirv-ext=+" } else { "--with " };
        format!("if your device has it, add {flag}{name}")
    }
}

/// A bit for each of `NAMES`.
#[derive(Clone, Copy, Debug, Default)]
struct NameSet([u128; 2]);

impl NameSet {
    const CAPACITY: usize = 256;

    fn is_empty(&self) -> bool {
        self.0 == [0; 2]
    }

    fn contains(&self, name: &str) -> bool {
        // Most compiles name no extension, and so never list them all.
        !self.is_empty() && NAMES.binary_search(&name).is_ok_and(|at| self.0[at / 128] >> (at % 128) & 1 != 0)
    }

    fn set(&mut self, name: &str, is_member: bool) {
        let at = NAMES.binary_search(&name).expect("the extension is known");
        self.0[at / 128] &= !(1 << (at % 128));
        self.0[at / 128] |= u128::from(is_member) << (at % 128);
    }
}
