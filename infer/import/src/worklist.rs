//! Imports all that the entry points reach.

use spv_infer_ir::{Module, Result};

use crate::body;
use crate::importer::Importer;

impl<'c> Importer<'c> {
    /// Imports the bodies and initialisers of all that has been named, and of all that they name.
    pub(crate) fn finish(&mut self, module: &mut Module) -> Result<()> {
        let mut scratch = body::BodyTables::default();
        while !self.pending_bodies.is_empty() || !self.pending_initializers.is_empty() {
            for (source, function) in std::mem::take(&mut self.pending_bodies) {
                if self.is_library {
                    self.unit.materialize(source);
                    module.functions[function].is_runtime = true;
                }
                body::import(self, &mut scratch, module, source, function)
                    .map_err(|error| error.in_function(module, function))?;
            }
            for (source, global) in std::mem::take(&mut self.pending_initializers) {
                module.globals[global].initializer = Some(self.constant(module, source)?);
            }
        }
        Ok(())
    }
}
