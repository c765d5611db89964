//! Hands out descriptor sets and specialisation ids, and records them as `NonSemantic.ClspvReflection`.
//!
//! A fact such as "argument 0 is the storage buffer at set 0, binding 0" is recorded before the solve. It is written
//! after, because some operands, such as the size of an element, depend on the solver's answers.

use rspirv::grammar::{ExtInstOp, NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE};
use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::ir::*;

use super::samplers::Samplers;
use super::{clvk, variables};
use crate::reflection::{LaunchValue, RuntimeItem};
use crate::support::host_facts::HostFacts;
use crate::support::native;
use crate::target::Host;

pub(crate) struct Abi {
    facts: Vec<(Reflect, Vec<Operand>)>,
    /// What those instructions cannot say.
    pub(super) more: HostFacts,
    pub(super) host: Host,
    pub(super) next_set: u32,
    next_spec_id: u32,
    /// The specialisation constants that hold the workgroup size, as a vector.
    pub(super) workgroup_size: Option<Value>,
    pub(super) samplers: Samplers,
    /// For an image argument, the variable that holds each `Channel` number.
    pub(super) channels: FxHashMap<GlobalId, [GlobalId; 2]>,
    /// The variables that hold what the host says of a split launch, in the order of their push constants.
    pub(super) launch_values: Vec<(LaunchValue, GlobalId)>,
    /// The buffers of variables that are described with their sizes, and the set and binding of each.
    pub(super) variable_buffers: Vec<(GlobalId, [u32; 2])>,
}

/// What a kernel can ask of an image's channels. Vulkan has no such query, so the host passes the answers.
#[derive(Clone, Copy)]
pub(super) enum Channel {
    Order,
    DataType,
}

#[derive(Clone)]
pub(super) enum Operand {
    Number(u32),
    Text(String),
    /// An earlier fact.
    Fact(usize),
    Function(FuncId),
    /// The size of an array's elements, which the solver decides.
    ElementSize(GlobalId),
    /// All of a buffer's first contents, whose pointers the solver gives values, and their length in bytes.
    Contents(GlobalId, u64),
    /// A variable, once it has its storage type.
    Variable(GlobalId),
}

pub(super) fn numbers<const N: usize>(numbers: [u32; N]) -> [Operand; N] {
    numbers.map(Operand::Number)
}

impl Abi {
    pub(super) fn new(module: &Module, host: Host) -> Self {
        let own_ids = module.consts.iter().filter_map(|(_, constant)| match constant {
            Const::Specialised { id, .. } => Some(id.saturating_add(1)),
            _ => None,
        });
        Self {
            facts: Vec::new(),
            more: HostFacts::default(),
            host,
            next_set: 0,
            next_spec_id: own_ids.max().unwrap_or(0),
            workgroup_size: None,
            samplers: Samplers::default(),
            channels: FxHashMap::default(),
            launch_values: Vec::new(),
            variable_buffers: Vec::new(),
        }
    }

    pub(super) fn new_set(&mut self) -> u32 {
        self.next_set += 1;
        self.next_set - 1
    }

    /// A new 32-bit specialisation constant, and its id.
    pub(super) fn new_constant(&mut self, module: &mut Module, default: u64) -> (Value, u32) {
        let id = self.next_spec_id;
        self.next_spec_id = id.wrapping_add(1);
        (module.constant(TypeId::I32, Const::Specialised { id, default }), id)
    }

    pub(super) fn record(&mut self, what: Reflect, operands: impl IntoIterator<Item = Operand>) -> Operand {
        self.facts.push((what, operands.into_iter().collect()));
        Operand::Fact(self.facts.len() - 1)
    }

    /// Writes the instructions, and gives the facts that are left.
    pub(crate) fn reflect(mut self, module: &mut Module) -> HostFacts {
        clvk::record_workgroup_variables(module, &mut self);
        for &(buffer, [set, binding]) in &self.variable_buffers {
            let size = module.types.size(module.globals[buffer].ty);
            let contents = variables::contents_in_hex(&module.globals[buffer], 0);
            self.more.runtime.push(RuntimeItem::VariableBuffer { set, binding, size, contents });
        }
        let mut written = Vec::new();
        for (what, operands) in self.facts {
            let mut args = Vec::new();
            for operand in operands {
                args.push(match operand {
                    Operand::Number(number) => module.u32(number),
                    Operand::Text(text) => module.text(&text),
                    Operand::Fact(index) => written[index],
                    Operand::Function(id) => module.constant(TypeId::VOID, Const::Function(id)),
                    Operand::ElementSize(array) => {
                        let element = module.types.member(module.globals[array].ty, 0).ty;
                        module.u32(module.types.size(element).max(1) as u32)
                    }
                    Operand::Contents(buffer, size) => {
                        let hex = variables::contents_in_hex(&module.globals[buffer], size);
                        module.text(&hex)
                    }
                    Operand::Variable(id) => {
                        let pointer = module.types.typed_ptr(module.globals[id].space, module.globals[id].ty);
                        module.constant(pointer, Const::Global(id))
                    }
                });
            }
            let grammar =
                NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE.get(ExtInstOp::NonsemanticClspvreflection(what));
            let (name, kind) = (&grammar.opname, NativeKind::Effect);
            let op = Op::Native(Native { set: NativeSet::Reflection, opcode: what as u32, name, kind });
            written.push(module.constant(TypeId::VOID, Const::Expr(op, args.into())));
        }
        module.trailer.extend(written);
        if let Some(size) = self.workgroup_size {
            let words = [spirv::Decoration::BuiltIn as u32, spirv::BuiltIn::WorkgroupSize as u32];
            let [kind, built_in] = words.map(|word| module.literal(word));
            let decorate =
                Const::Expr(native::core(spirv::Op::Decorate, NativeKind::Effect), [size, kind, built_in].into());
            let decorate = module.constant(TypeId::VOID, decorate);
            module.trailer.push(decorate);
        }
        self.more
    }
}
