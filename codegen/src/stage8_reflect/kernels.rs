//! `NonSemantic.ClspvReflection` as JSON.

use rspirv::dr::{Instruction, Operand};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use spirv::NonsemanticClspvreflectionOp::{self as Reflect, *};
use spirv::Op;

use super::{Index, id, text};

const BOUND: &str = "index set binding name";

/// The kind of each fact, and the names of its operands. Those that start with an index are about an argument.
const FACTS: [(Reflect, &str, &str); 19] = [
    (ArgumentStorageBuffer, "storage_buffer", BOUND),
    (ArgumentSampledImage, "sampled_image", BOUND),
    (ArgumentStorageImage, "storage_image", BOUND),
    (ArgumentUniformTexelBuffer, "uniform_texel_buffer", BOUND),
    (ArgumentStorageTexelBuffer, "storage_texel_buffer", BOUND),
    (ArgumentSampler, "sampler", BOUND),
    (ArgumentPodPushConstant, "push_constant", "index offset size name"),
    (ArgumentPointerPushConstant, "device_address", "index offset size name"),
    (ArgumentPodStorageBuffer, "value_in_buffer", "index set binding offset size name"),
    (ArgumentWorkgroup, "local", "index spec_id element_size name"),
    (ImageArgumentInfoChannelOrderPushConstant, "channel_order", "index offset size"),
    (ImageArgumentInfoChannelDataTypePushConstant, "channel_data_type", "index offset size"),
    (SpecConstantWorkgroupSize, "workgroup_size", "spec_ids..."),
    (SpecConstantGlobalOffset, "global_offset", "spec_ids..."),
    (SpecConstantWorkDim, "work_dim", "spec_ids..."),
    (LiteralSampler, "literal_sampler", "set binding flags"),
    (ProgramScopeVariablesStorageBuffer, "program_variables", "set binding contents"),
    (PrintfBufferStorageBuffer, "printf_buffer", "set binding size"),
    (PrintfInfo, "printf_string", "id text argument_sizes..."),
];

/// Adds `arguments` to each kernel's entry point, and `runtime` to the module.
pub(super) fn describe(index: &Index, json: &mut Json) {
    let is_reflection = |it: &&Instruction| text(&it.operands[0]).starts_with("NonSemantic.ClspvReflection");
    let Some(set) = index.module.ext_inst_imports.iter().find(is_reflection).and_then(|it| it.result_id) else {
        return;
    };
    let entries: FxHashMap<_, _> = index.module.entry_points.iter().map(|entry| id(entry, 1)).zip(0usize..).collect();
    let value = |operand: &Operand| {
        let mut definition = index.definitions[&operand.id_ref_any().unwrap_or(0)];
        // An argument's information starts with its name.
        if definition.class.opcode == Op::ExtInst {
            definition = index.definitions[&id(definition, 2)];
        }
        match definition.class.opcode {
            Op::String => json!(text(&definition.operands[0])),
            _ => json!(definition.result_id.map(|constant| index.constant(constant))),
        }
    };
    let mut runtime = Vec::new();
    for fact in index.module.types_global_values.iter().filter(|it| it.class.opcode == Op::ExtInst && id(it, 0) == set)
    {
        let Operand::LiteralExtInstInteger(what) = fact.operands[1] else { continue };
        if what == Kernel as u32 {
            json["entry_points"][entries[&id(fact, 2)]]["arguments"] = json!([]);
        }
        let Some(&(_, kind, fields)) = FACTS.iter().find(|known| known.0 as u32 == what) else { continue };
        let is_argument = fields.starts_with("index");
        let (mut values, mut described) =
            (fact.operands[2 + usize::from(is_argument)..].iter().map(value), json!({ "kind": kind }));
        for field in fields.split(' ') {
            match field.strip_suffix("...") {
                Some(list) => described[list] = values.by_ref().collect(),
                None => described[field] = values.next().into(),
            }
        }
        let kernel = is_argument.then(|| entries[&id(index.definitions[&id(fact, 2)], 2)]);
        let list =
            kernel.and_then(|kernel| json["entry_points"][kernel]["arguments"].as_array_mut()).unwrap_or(&mut runtime);
        let place = list.partition_point(|earlier| earlier["index"].as_u64() <= described["index"].as_u64());
        list.insert(place, described);
    }
    json["runtime"] = runtime.into();
}
