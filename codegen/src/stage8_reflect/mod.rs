//! What a host must know to run a module, read back from its words. `docs/vulkan.md` describes the JSON.

mod features;
mod kernels;
mod layout;

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::{self, Instruction, Operand};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use spirv::{Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

const VERSION: u32 = 1;

/// Describes words that `emit` gave.
pub fn reflect(words: &[u32]) -> Json {
    let (mut module, trailer) = crate::stage7_emit::read(words).expect("the emitter writes well-formed modules");
    module.types_global_values.extend(trailer);
    let index = Index::new(&module);
    let (major, minor) = module.header.as_ref().map_or((1, 0), |header| header.version());
    let first_operands =
        |list: &[Instruction]| -> Vec<String> { list.iter().map(|it| text(&it.operands[0])).collect() };
    let is_vulkan = index.has(spirv::Capability::Shader);
    let mut json = json!({
        "version": VERSION,
        "api": if is_vulkan { "vulkan" } else { "opencl" },
        "spirv_version": format!("{major}.{minor}"),
        "capabilities": first_operands(&module.capabilities),
        "extensions": first_operands(&module.extensions),
        "features": if is_vulkan { features::needed(&index) } else { BTreeSet::new() },
        "entry_points": module.entry_points.iter().map(|entry| index.entry_point(entry)).collect::<Json>(),
    });
    kernels::describe(&index, &mut json);
    json
}

fn text(operand: &Operand) -> String {
    if let Operand::LiteralString(text) = operand { text.clone() } else { operand.to_string() }
}

struct Index<'m> {
    module: &'m dr::Module,
    definitions: FxHashMap<Word, &'m Instruction>,
    names: FxHashMap<Word, &'m str>,
    /// By target, member and kind, each decoration's operands.
    decorations: FxHashMap<(Word, Option<u32>, Decoration), &'m [Operand]>,
    /// The functions and variables that each function names.
    uses: FxHashMap<Word, BTreeSet<Word>>,
}

impl<'m> Index<'m> {
    fn new(module: &'m dr::Module) -> Self {
        let definitions = module.types_global_values.iter().chain(&module.debug_string_source);
        let definitions: FxHashMap<_, _> = definitions.filter_map(|it| Some((it.result_id?, it))).collect();
        let name = |it: &'m Instruction| match &it.operands[..] {
            [Operand::IdRef(id), Operand::LiteralString(name)] => Some((*id, &name[..])),
            _ => None,
        };
        let decoration = |it: &'m Instruction| match &it.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(kind), rest @ ..] => Some(((*id, None, *kind), rest)),
            [Operand::IdRef(id), Operand::LiteralBit32(member), Operand::Decoration(kind), rest @ ..] => {
                Some(((*id, Some(*member), *kind), rest))
            }
            _ => None,
        };
        let uses = |function: &dr::Function| {
            let code = function.blocks.iter().flat_map(|block| &block.instructions);
            let callees = code.clone().filter(|it| it.class.opcode == Op::FunctionCall).map(|it| id(it, 0));
            let operands = code.flat_map(|it| &it.operands).filter_map(Operand::id_ref_any);
            let variables = operands.filter(|id| definitions.get(id).is_some_and(|it| it.class.opcode == Op::Variable));
            Some((function.def_id()?, callees.chain(variables).collect()))
        };
        Self {
            module,
            names: module.debug_names.iter().filter_map(name).collect(),
            decorations: module.annotations.iter().filter_map(decoration).collect(),
            uses: module.functions.iter().filter_map(uses).collect(),
            definitions,
        }
    }

    fn has(&self, capability: spirv::Capability) -> bool {
        self.module.capabilities.iter().any(|it| it.operands[0] == Operand::Capability(capability))
    }

    fn decoration(&self, id: Word, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, kind)).map(|operands| operands.first().map_or(0, number))
    }

    /// A constant's value, or its default.
    fn constant(&self, id: Word) -> u32 {
        self.definitions.get(&id).and_then(|it| it.operands.first()).map_or(0, number)
    }

    fn pointee(&self, variable: &Instruction) -> Word {
        variable.result_type.map_or(0, |pointer| id(self.definitions[&pointer], 1))
    }

    fn variables_of(&self, function: Word) -> Vec<&'m Instruction> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![function]);
        while let Some(next) = pending.pop() {
            pending.extend(self.uses.get(&next).into_iter().flatten().filter(|&&used| seen.insert(used)));
        }
        seen.iter().filter_map(|id| self.definitions.get(id).copied()).collect()
    }

    fn entry_point(&self, entry: &Instruction) -> Json {
        let (function, variables) = (id(entry, 1), self.variables_of(id(entry, 1)));
        let stage = match entry.operands[0] {
            Operand::ExecutionModel(ExecutionModel::Vertex) => "vertex",
            Operand::ExecutionModel(ExecutionModel::Fragment) => "fragment",
            _ => "compute",
        };
        let wanted = [Operand::IdRef(function), Operand::ExecutionMode(ExecutionMode::LocalSize)];
        let size = self.module.execution_modes.iter().find_map(|mode| mode.operands.strip_prefix(&wanted));
        let pushed = variables.iter().filter(|it| it.operands[0] == Operand::StorageClass(StorageClass::PushConstant));
        // Several views of one binding count once.
        let bindings: BTreeMap<_, _> = variables.iter().rev().filter_map(|it| self.binding(it)).collect();
        json!({
            "name": text(&entry.operands[2]),
            "stage": stage,
            "workgroup_size": size.map(|size| size.iter().map(number).collect::<Json>()),
            "push_constant_bytes": pushed.map(|it| layout::size(self, self.pointee(it))).max().unwrap_or(0),
            "bindings": bindings.into_values().collect::<Json>(),
        })
    }

    fn binding(&self, variable: &Instruction) -> Option<([u32; 2], Json)> {
        let slot =
            [Decoration::DescriptorSet, Decoration::Binding].map(|it| self.decoration(variable.result_id?, None, it));
        let (slot, outer) = ([slot[0]?, slot[1]?], self.definitions[&self.pointee(variable)]);
        let (count, ty) = match outer.class.opcode {
            Op::TypeArray => (Some(self.constant(id(outer, 1))), self.definitions[&id(outer, 0)]),
            Op::TypeRuntimeArray => (None, self.definitions[&id(outer, 0)]),
            _ => (Some(1), outer),
        };
        let kind = match ty.class.opcode {
            Op::TypeSampler => "sampler",
            Op::TypeSampledImage => "combined_image_sampler",
            Op::TypeImage => match (ty.operands[1] == Operand::Dim(Dim::DimBuffer), number(&ty.operands[5]) == 2) {
                (false, false) => "sampled_image",
                (false, true) => "storage_image",
                (true, false) => "uniform_texel_buffer",
                (true, true) => "storage_texel_buffer",
            },
            _ if variable.operands[0] == Operand::StorageClass(StorageClass::Uniform) => "uniform_buffer",
            _ => "storage_buffer",
        };
        let name = self.names.get(&variable.result_id?);
        Some((slot, json!({ "set": slot[0], "binding": slot[1], "type": kind, "count": count, "name": name })))
    }
}

fn id(instruction: &Instruction, operand: usize) -> Word {
    instruction.operands[operand].id_ref_any().unwrap_or(0)
}

fn number(operand: &Operand) -> u32 {
    match *operand {
        Operand::LiteralBit32(number) => number,
        Operand::LiteralBit64(number) => number as u32,
        _ => 0,
    }
}
