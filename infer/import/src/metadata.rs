//! Imports the metadata that a lowering may need, and source positions.

use spv_infer_ir::{Decoration, Location, LocationId, Metadata, Module, Result, SourceFile};

use crate::llvm::{LLVMValueKind, LlvmInst, Val};
use crate::{Importer, text};

const OF_MODULES: &[&str] = &[
    "llvm.ident",
    "opencl.kernels",
    "opencl.ocl.version",
    "opencl.spir.version",
    "opencl.enable.FP_CONTRACT",
    "spirv.ExecutionMode",
    "spirv.Source",
    "spirv.MemoryModel",
    "hlsl.cbs",
    "nvvm.annotations",
];

/// Where debug info puts the headers of C and C++, and Rust's own crates.
const LIBRARY_FOLDERS: [&[u8]; 5] = [b"/usr/", b"/rustc/", b"library/core/", b"library/alloc/", b"library/std/"];

/// Metadata may be cyclic or shared, so a tree is cut off at this depth and this many nodes.
const DEPTH: u32 = 8;
const NODES: u32 = 1 << 20;

impl<'c> Importer<'c> {
    pub(super) fn metadata(&mut self, module: &mut Module, node: Val<'c>) -> Result<Metadata> {
        let mut budget = NODES;
        self.subtree(module, Some(node), DEPTH, &mut budget)
    }

    fn subtree(
        &mut self,
        module: &mut Module,
        node: Option<Val<'c>>,
        depth: u32,
        budget: &mut u32,
    ) -> Result<Metadata> {
        *budget = budget.saturating_sub(1);
        let Some(node) = node else { return Ok(Metadata::Null) };
        if depth == 0 || *budget == 0 {
            return Ok(Metadata::Null);
        }
        // LLVM unwraps an operand that is a constant.
        if node.kind() != LLVMValueKind::LLVMMetadataAsValueValueKind {
            let value = self.constant(module, node)?;
            return Ok(node.as_u64().map_or(Metadata::Value(value), Metadata::Int));
        }
        if let Some(bytes) = node.metadata_text() {
            return Ok(Metadata::Text(text(bytes)));
        }
        if !node.is_node() {
            return Ok(Metadata::Null);
        }
        let mut items = Vec::new();
        for item in node.node_operands() {
            items.push(self.subtree(module, item, depth - 1, budget)?);
        }
        Ok(Metadata::Node(items))
    }

    pub(super) fn module_metadata(&mut self, module: &mut Module) -> Result<()> {
        for &name in OF_MODULES {
            let nodes = self.unit.named_metadata(name).into_iter();
            let items: Vec<_> = nodes.map(|node| self.metadata(module, node)).collect::<Result<_>>()?;
            if !items.is_empty() {
                module.metadata.push((name, Metadata::Node(items)));
            }
        }
        Ok(())
    }

    /// The metadata and the decorations of a function or a global.
    pub(super) fn attached(&mut self, module: &mut Module, source: Val<'c>) -> Result<Attached> {
        let mut attached = Attached::default();
        for (kind, node) in source.attachments() {
            if Some(kind) == self.kinds.decorations {
                attached.decorations = self.metadata(module, node)?.decorations();
            } else if let Some(&(_, name)) = self.kinds.of_functions.iter().find(|(known, _)| *known == kind) {
                attached.metadata.push((name, self.metadata(module, node)?));
            }
        }
        Ok(attached)
    }

    /// Code that was inlined from an installed library gets the position of its call, which is what its user can act on.
    pub(super) fn location(&mut self, module: &mut Module, inst: LlvmInst<'c>) -> Option<LocationId> {
        let known = || inst.positions().filter(|position| position.line != 0);
        let innermost = known().next()?;
        let is_installed = |file: &[u8]| LIBRARY_FOLDERS.iter().any(|folder| file.starts_with(folder));
        let position = known().find(|position| !is_installed(position.file)).unwrap_or(innermost);
        let file = *self.files.entry(position.file).or_insert_with_key(|&name| {
            let [folder, checksum, embedded] = self.unit.file_details(position);
            module.source_files.push(SourceFile {
                name: text(name),
                folder: text(folder.unwrap_or_default()),
                checksum: text(checksum.unwrap_or_default()),
                text: embedded.filter(|bytes| !bytes.is_empty()).map(text),
            });
            module.names.add(name)
        });
        let location = Location { file, line: position.line, column: position.column };
        Some(*self.locations.entry(location).or_insert_with(|| module.locations.push(location)))
    }
}

#[derive(Default)]
pub(super) struct Attached {
    pub metadata: Vec<(&'static str, Metadata)>,
    pub decorations: Vec<Decoration>,
}
