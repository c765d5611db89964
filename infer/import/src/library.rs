//! Reads some definitions of a library into a module that has been imported already. No other body is read.

use spv_infer_ir::*;

use crate::Importer;
use crate::dialect::numbering;
use crate::llvm::{LlvmContext, Val};

/// What stands for a symbol of the library in the module.
#[derive(Clone, Copy)]
pub enum LinkTarget {
    /// A new function.
    New,
    /// A function that gets the library's body if it has none, and otherwise serves the library in place of its own.
    /// It is left alone if the two signatures differ.
    Function(FuncId),
    Global(GlobalId),
}

/// Adds these symbols and all that they reach, as internal definitions. Gives the functions that were found.
pub fn read_library(
    module: &mut Module,
    bitcode: &'static [u8],
    symbols: &[(&str, LinkTarget)],
) -> Result<Vec<FuncId>> {
    let context = LlvmContext::new();
    let library = context.parse_lazily(bitcode).map_err(Diagnostic::internal)?;
    let unit = library.unit();
    let mut reader = Importer { is_library: true, ..Importer::new(unit, numbering(unit, &unit.triple(), &[]), module) };
    let first_function = module.functions.len();
    let first_global = module.globals.len();
    let mut found = Vec::new();
    for &(name, place) in symbols {
        match (place, unit.function(name), unit.global(name)) {
            (LinkTarget::New, Some(source), _) => found.push(reader.function(module, source)?),
            (LinkTarget::Function(id), Some(source), _) if reader.has_signature(module, source, id)? => {
                reader.functions.insert(source, id);
                if module.functions[id].body.is_none() {
                    reader.pending_bodies.push((source, id));
                    module.functions[id].name = name.into();
                    module.functions[id].linkage = Linkage::Internal;
                    found.push(id);
                }
            }
            (LinkTarget::Global(id), _, Some(source)) => reader.define_global(module, source, id)?,
            _ => {}
        }
    }
    reader.finish(module)?;
    for id in module.functions.keys().skip(first_function) {
        if module.functions[id].body.is_some() {
            module.functions[id].linkage = Linkage::Internal;
        }
    }
    for global in module.globals.values_mut().skip(first_global) {
        global.linkage = Linkage::Internal;
    }
    Ok(found)
}

impl<'c> Importer<'c> {
    fn has_signature(&mut self, module: &mut Module, source: Val<'c>, id: FuncId) -> Result<bool> {
        let params = source.params().map(|param| self.ty(module, param.ty())).collect::<Result<Vec<_>>>()?;
        let result = self.ty(module, source.value_type().result())?;
        let own = &module.functions[id];
        Ok(own.params.iter().map(|param| param.ty).eq(params)
            && own.result == result
            && own.variadic == source.value_type().is_variadic())
    }

    /// A library's own code names none of these, so each needs only its contents.
    fn define_global(&mut self, module: &mut Module, source: Val<'c>, id: GlobalId) -> Result<()> {
        assert!(source.is_constant_global(), "a library exports no variable");
        self.pending_initializers.extend(source.initializer().map(|contents| (contents, id)));
        module.globals[id].ty = self.ty(module, source.value_type())?;
        module.globals[id].is_constant = true;
        module.globals[id].linkage = Linkage::Internal;
        Ok(())
    }
}
