//! Program-scope variables outlive a launch, so they share one buffer, which the runtime fills once.
//!
//! `global int a; global float b;` become the members at 0 and 4 of one struct, and each use becomes an offset into it.
//! A host that binds variables takes two more buffers: one of large constants, and one of the variables that it may put
//! its own addresses in.

use rustc_hash::FxHashMap;
use spirv::Decoration;
use spv_infer_abi::{RuntimeItem, VariablePlace};
use spv_infer_ir::edit::addresses::relocate;
use spv_infer_ir::*;
use spv_infer_targets::requests::is_program_variable;
use spv_infer_targets::{Requests, native};

use crate::structs::lay_out;

/// clspv's reflection holds the contents as one string of hexadecimal digits, which is one instruction.
const MOST_DESCRIBED_BYTES: u64 = 131_000;
/// Offsets are 32-bit, and a packed pointer's have a bias.
const MOST_BYTES: u64 = 0xe000_0000;
/// A driver may copy a private array for each invocation, and is slow to compile a long one.
const LARGEST_PRIVATE_TABLE: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum VariableGroup {
    Variables,
    HostPointers,
    Tables,
}

impl VariableGroup {
    fn of(module: &Module, global: &Global, binds_tables: bool) -> Option<Self> {
        if is_program_variable(global) {
            return Some(if global.takes_host_pointers { Self::HostPointers } else { Self::Variables });
        }
        let is_table = global.is_constant && global.initializer.is_some() && global.decorations.is_empty();
        let is_large = module.types.size(global.ty) > LARGEST_PRIVATE_TABLE;
        let is_shared = [Space::GLOBAL, Space::CONSTANT].contains(&global.space);
        (binds_tables && is_table && is_large && is_shared).then_some(Self::Tables)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Variables => "program_variables",
            Self::HostPointers => "host_pointers",
            Self::Tables => "constant_tables",
        }
    }
}

pub(super) fn merge(module: &mut Module, requests: &mut Requests) -> Result<()> {
    let is_bound = requests.binds_variables();
    let mut places = FxHashMap::default();
    for group in [VariableGroup::Variables, VariableGroup::HostPointers, VariableGroup::Tables] {
        let in_group =
            module.live_globals().filter(|(_, global)| VariableGroup::of(module, global, is_bound) == Some(group));
        let variables: Vec<GlobalId> = in_group.map(|(id, _)| id).collect();
        if variables.is_empty() {
            continue;
        }
        let globals = variables.iter().map(|&id| &module.globals[id]);
        let parts = globals.map(|global| (global.ty, module.types.align(global.ty).max(global.align.into())));
        let fields = lay_out(&module.types, parts, 4);
        check_size(fields.layout.size, is_bound, requests)?;
        let buffer = declare(module, group, &variables, &fields);
        let [set, binding] = requests.bind_variables(module, buffer);
        for (&id, &Member { offset, .. }) in variables.iter().zip(&fields.members) {
            places.insert(id, (buffer, offset as i64));
            if group != VariableGroup::Tables {
                requests.add_variable(module, &module.globals[id], VariablePlace::in_buffer(set, binding, offset));
            }
        }
    }
    if !places.is_empty() {
        relocate(module, &places);
    }
    Ok(())
}

fn check_size(bytes: u64, is_bound: bool, requests: &Requests) -> Result<()> {
    let (limit, advice) = match (is_bound, requests.host.is_clvk) {
        (true, _) => (MOST_BYTES, "pass the large ones as buffers"),
        (false, true) => (MOST_DESCRIBED_BYTES, "make them constant, or pass the large ones as buffers"),
        (false, false) => (MOST_DESCRIBED_BYTES, "add --abi variables, or pass the large ones as buffers"),
    };
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("program-scope variables take {bytes} bytes, and reflection can describe {limit}");
    let refusal = Diagnostic::of(ErrorKind::Limit, message).note("a heap counts too, and --heap-size sets it");
    Err(refusal.help(advice).lifted_by(Remedy::BindVariables))
}

fn declare(module: &mut Module, group: VariableGroup, variables: &[GlobalId], fields: &StructType) -> GlobalId {
    let ty = module.types.structure(fields.clone());
    let values = variables.iter().map(|&id| module.globals[id].initializer.expect("each has an initialiser"));
    let initializer = Some(module.constant(ty, Const::Composite(values.collect())));
    let access = if group == VariableGroup::Tables { Decoration::NonWritable } else { Decoration::Coherent };
    module.globals.push(Global {
        initializer,
        decorations: vec![native::decoration(access, &[])],
        takes_host_pointers: group == VariableGroup::HostPointers,
        contents: Some(Vec::new()),
        ..Global::new(group.name(), Space::STORAGE, ty)
    })
}

/// The first contents are known only now that the pointers in them have their bits.
pub(super) fn describe(module: &Module, requests: &mut Requests) {
    let Some(set) = requests.variable_set else { return };
    let is_sized = requests.binds_variables() || requests.host.is_clvk;
    for (binding, &(buffer, declared_size)) in (0..).zip(&requests.variable_buffers) {
        let mut bytes = module.globals[buffer].contents.clone().expect("the host fills this buffer");
        requests.runtime.push(if is_sized {
            let size = module.types.size(module.globals[buffer].ty);
            RuntimeItem::variable_buffer(set, binding, size, hex::encode(bytes))
        } else {
            bytes.resize(declared_size.max(4) as usize, 0);
            RuntimeItem::program_variables(set, binding, hex::encode(bytes))
        });
    }
}
