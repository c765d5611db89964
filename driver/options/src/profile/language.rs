//! The SPIR-V that a device's driver reads: its version and its extensions.

use spv_infer_ir::Diagnostic;
use spv_infer_targets::extensions;

use crate::names::invalid_option;

/// The limit that `--with` sets to a version.
pub const VERSION: &str = "spirvVersion";

const LATEST_MINOR_VERSION: u8 = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Language {
    /// The latest minor version.
    pub version: Option<u8>,
    /// Each extension that was added or taken away.
    pub extensions: Vec<(&'static str, bool)>,
    /// Whether it has no extensions but those that were added.
    pub is_closed: bool,
}

impl Language {
    pub const UNKNOWN: Self = Self { version: None, extensions: Vec::new(), is_closed: false };

    pub fn set_version(&mut self, text: &str) -> Result<(), Diagnostic> {
        let minor = text.strip_prefix("1.").and_then(|minor| minor.parse().ok());
        let minor = minor.filter(|&minor| minor <= LATEST_MINOR_VERSION).ok_or_else(|| {
            invalid_option(format!("`{text}` is no version of SPIR-V, from 1.0 to 1.{LATEST_MINOR_VERSION}"))
        })?;
        match self.version.replace(minor) {
            Some(other) if other != minor => {
                Err(invalid_option(format!("{VERSION} is set to both 1.{other} and {text}")))
            }
            _ => Ok(()),
        }
    }

    pub fn set_extension(&mut self, name: &str, is_present: bool) -> Result<(), Diagnostic> {
        let Some(name) = extensions::names().find(|&known| known == name) else {
            return Err(invalid_option(format!("SPIR-V's grammar has no extension `{name}`")));
        };
        if self.extensions.contains(&(name, !is_present)) {
            return Err(invalid_option(format!("the device is said both to have {name} and to lack it")));
        }
        self.extensions.push((name, is_present));
        Ok(())
    }

    pub fn apply(&self, profile: &mut spv_infer_targets::Profile) {
        if let Some(minor) = self.version {
            profile.limit_version((1, minor));
        }
        let environment = &mut profile.environment;
        environment.extensions.is_closed = self.is_closed;
        for &(name, is_present) in &self.extensions {
            environment.extensions.set(name, is_present);
        }
        let has_them_in_core = environment.lowest_version >= (1, 6);
        environment.has_non_semantic_sets &=
            has_them_in_core || environment.extensions.allows("SPV_KHR_non_semantic_info");
    }
}
