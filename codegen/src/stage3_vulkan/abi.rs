//! Hands out descriptor sets and specialisation ids, and notes for the reflection what each is for.
//!
//! Most of that is known before the solve. `finish` adds what depends on the solver's answers, such as the size of an
//! element.

use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

use super::samplers::Samplers;
use super::variables::{self, VariableBuffers};
use crate::reflection::{ArgumentKind, LaunchValue};
use crate::support::host_facts::HostFacts;
use crate::support::native;
use crate::target::Host;

pub(crate) struct Abi {
    pub(crate) facts: HostFacts,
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
    pub(super) variable_buffers: VariableBuffers,
    /// For the variable of an argument, the positions of its kernel in `facts` and of its item in that kernel.
    pub(super) items: FxHashMap<GlobalId, [usize; 2]>,
}

/// What a kernel can ask of an image's channels. Vulkan has no such query, so the host passes the answers.
#[derive(Clone, Copy)]
pub(super) enum Channel {
    Order,
    DataType,
}

impl Abi {
    pub(super) fn new(module: &Module, host: Host, facts: HostFacts) -> Self {
        let own_ids = module.consts.iter().filter_map(|(_, constant)| match constant {
            Const::Specialised { id, .. } => Some(id.saturating_add(1)),
            _ => None,
        });
        Self {
            facts,
            host,
            next_set: 0,
            next_spec_id: own_ids.max().unwrap_or(0),
            workgroup_size: None,
            samplers: Samplers::default(),
            channels: FxHashMap::default(),
            launch_values: Vec::new(),
            variable_buffers: VariableBuffers::default(),
            items: FxHashMap::default(),
        }
    }

    pub(super) fn new_set(&mut self) -> u32 {
        self.next_set += 1;
        self.next_set - 1
    }

    /// A new 32-bit specialisation constant, and its id.
    pub(crate) fn new_constant(&mut self, module: &mut Module, default: u64) -> (Value, u32) {
        let id = self.next_spec_id;
        self.next_spec_id = id.wrapping_add(1);
        (module.constant(TypeId::I32, Const::Specialised { id, default }), id)
    }

    /// What the reflection says of the argument that has this variable.
    pub(crate) fn item_of(&mut self, variable: GlobalId) -> &mut ArgumentKind {
        let [kernel, item] = self.items[&variable];
        &mut self.facts.kernels[kernel].arguments[item].kind
    }

    pub(crate) fn finish(mut self, module: &mut Module) -> HostFacts {
        variables::describe(module, &mut self);
        for (&array, &[kernel, item]) in &self.items {
            if let ArgumentKind::Local { element_size, .. } = &mut self.facts.kernels[kernel].arguments[item].kind
                && !self.host.is_clvk
            {
                let element = module.types.member(module.globals[array].ty, 0).ty;
                *element_size = module.types.size(element).max(1) as u32;
            }
        }
        for kernel in &mut self.facts.kernels {
            kernel.arguments.sort_by_key(|argument| argument.index);
        }
        if let Some(size) = self.workgroup_size {
            let words = [spirv::Decoration::BuiltIn as u32, spirv::BuiltIn::WorkgroupSize as u32];
            let [kind, built_in] = words.map(|word| module.literal(word));
            let decorate =
                Const::Expr(native::core(spirv::Op::Decorate, NativeKind::Effect), [size, kind, built_in].into());
            let decorate = module.constant(TypeId::VOID, decorate);
            module.trailer.push(decorate);
        }
        self.facts
    }
}
