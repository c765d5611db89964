//! Hands out descriptor sets and specialisation ids, and records them as `NonSemantic.ClspvReflection`.
//!
//! A fact such as "argument 0 is the storage buffer at set 0, binding 0" is recorded before the solve. It is written
//! after, because some operands, such as the size of an element, depend on the solver's answers.

use rspirv::grammar::{ExtInstOp, NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE};
use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::images::Samplers;
use super::variables;
use crate::support::native;

pub(crate) struct Abi {
    facts: Vec<(Reflect, Vec<Operand>)>,
    next_set: u32,
    next_spec_id: u32,
    /// The specialisation constants that hold the workgroup size, as a vector.
    pub(super) workgroup_size: Option<Value>,
    pub(super) samplers: Samplers,
    /// For an image argument, the variable that holds each `Channel` number.
    pub(super) channels: FxHashMap<GlobalId, [GlobalId; 2]>,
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
    /// A buffer's first contents, whose pointers the solver gives values.
    Contents(GlobalId),
}

pub(super) fn numbers<const N: usize>(numbers: [u32; N]) -> [Operand; N] {
    numbers.map(Operand::Number)
}

impl Abi {
    pub(super) fn new(module: &Module) -> Self {
        let own_ids = module.consts.iter().filter_map(|(_, constant)| match constant {
            Const::Specialised { id, .. } => Some(id.saturating_add(1)),
            _ => None,
        });
        Self {
            facts: Vec::new(),
            next_set: 0,
            next_spec_id: own_ids.max().unwrap_or(0),
            workgroup_size: None,
            samplers: Samplers::default(),
            channels: FxHashMap::default(),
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

    pub(crate) fn reflect(self, module: &mut Module) -> Result<()> {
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
                    Operand::Contents(buffer) => {
                        let hex = variables::take_contents(module, buffer)?;
                        module.text(&hex)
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
        Ok(())
    }
}
