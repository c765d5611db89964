//! Imports the metadata that a lowering may need, and source positions.

use super::{Importer, text};
use crate::Result;
use crate::ir::{Decoration, Location, LocationId, Metadata, Module};
use crate::llvm::{Context, LLVMValueKind, Val};

const OF_MODULES: &[&str] = &[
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

pub(crate) const OF_FUNCTIONS: &[&str] = &[
    "kernel_arg_addr_space",
    "kernel_arg_access_qual",
    "kernel_arg_type",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
    "kernel_arg_name",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
    "intel_reqd_sub_group_size",
    "spirv.ParameterDecorations",
];

/// Metadata may be cyclic or shared, so a tree is cut off at this depth and this many nodes.
const DEPTH: u32 = 8;
const NODES: u32 = 1 << 20;

pub(super) struct Kinds {
    of_functions: Vec<(u32, &'static str)>,
    pub decorations: u32,
    pub non_temporal: u32,
    pub tbaa: u32,
}

impl Kinds {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            of_functions: OF_FUNCTIONS.iter().map(|&name| (context.metadata_kind(name), name)).collect(),
            decorations: context.metadata_kind("spirv.Decorations"),
            non_temporal: context.metadata_kind("nontemporal"),
            tbaa: context.metadata_kind("tbaa"),
        }
    }
}

impl<'c> Importer<'c> {
    pub(super) fn metadata(&mut self, module: &mut Module, node: Val<'c>) -> Result<Metadata> {
        self.subtree(module, Some(node), DEPTH, &mut { NODES })
    }

    fn subtree(
        &mut self,
        module: &mut Module,
        node: Option<Val<'c>>,
        depth: u32,
        budget: &mut u32,
    ) -> Result<Metadata> {
        *budget = budget.saturating_sub(1);
        let Some(node) = node.filter(|_| depth > 0 && *budget > 0) else { return Ok(Metadata::Null) };
        Ok(if node.kind() != LLVMValueKind::LLVMMetadataAsValueValueKind {
            let value = self.constant(module, node)?;
            let is_int = value.as_const().is_some_and(|id| module.types.is_int(module.consts.ty(id)));
            module.as_bits(value).filter(|_| is_int).map_or(Metadata::Value(value), Metadata::Int)
        } else if let Some(bytes) = node.metadata_text() {
            Metadata::Text(text(bytes))
        } else if node.is_node() {
            Metadata::Node(
                node.node_operands()
                    .map(|item| self.subtree(module, item, depth - 1, budget))
                    .collect::<Result<_>>()?,
            )
        } else {
            Metadata::Null
        })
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
        for (kind, node) in self.unit.context.attachments(source) {
            if kind == self.kinds.decorations {
                attached.decorations = self.metadata(module, node)?.decorations();
            } else if let Some(&(_, name)) = self.kinds.of_functions.iter().find(|(known, _)| *known == kind) {
                attached.metadata.push((name, self.metadata(module, node)?));
            }
        }
        Ok(attached)
    }

    pub(super) fn location(&mut self, module: &mut Module, inst: Val<'c>) -> Option<LocationId> {
        let line = Some(inst.line()).filter(|&line| line != 0)?;
        let file = *self.files.entry(inst.file()).or_insert_with_key(|file| module.names.add(file));
        let location = Location { file, line, column: inst.column() };
        Some(*self.locations.entry(location).or_insert_with(|| module.locations.push(location)))
    }
}

#[derive(Default)]
pub(super) struct Attached {
    pub metadata: Vec<(&'static str, Metadata)>,
    pub decorations: Vec<Decoration>,
}
