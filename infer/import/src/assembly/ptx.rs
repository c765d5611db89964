//! Passes inline PTX on to the code generator, which has the instructions that it needs.
//!
//! A statement becomes a call to a declaration, whose metadata holds its text and its constraints.

use spv_infer_ir::*;

use crate::body::BodyImporter;
use crate::llvm::Assembly;
use crate::text;

/// The name of every such declaration.
pub const PTX_STATEMENT: &str = "asm.ptx";
pub const PTX_TEXT: &str = "ptx.text";
pub const PTX_CONSTRAINTS: &str = "ptx.constraints";

impl BodyImporter<'_, '_> {
    pub(super) fn ptx(&mut self, assembly: &Assembly, ty: TypeId, args: &[Value]) -> Value {
        let source = text(assembly.text);
        let constraints = text(assembly.constraints);
        let types: Vec<TypeId> = args.iter().map(|&arg| self.b.ty(arg)).collect();
        let key = format!("{source}\0{constraints}\0{ty:?}{types:?}");
        let callee = self.importer.assembly_functions.get(&key).copied().unwrap_or_else(|| {
            // Panics are lowered long before PTX is read.
            let ending = match source.trim_matches(|c: char| c.is_whitespace() || "{;}".contains(c)) {
                "trap" if ty == TypeId::VOID && args.is_empty() => Some("llvm.trap"),
                "exit" if ty == TypeId::VOID && args.is_empty() => Some("llvm.nvvm.exit"),
                _ => None,
            };
            let callee = self.declare(ending.unwrap_or(PTX_STATEMENT), args, ty);
            let function = &mut self.b.functions[callee];
            function.no_return = ending.is_some();
            function.metadata =
                vec![(PTX_TEXT, Metadata::Text(source)), (PTX_CONSTRAINTS, Metadata::Text(constraints))];
            callee
        });
        self.importer.assembly_functions.insert(key, callee);
        self.b.call(callee, args)
    }
}
