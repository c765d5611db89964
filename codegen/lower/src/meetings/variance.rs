//! Says which instructions may give each invocation of a group a value of its own.

use cranelift_entity::EntitySet;
use spirv::BuiltIn::*;
use spirv::GroupOperation;
use spv_infer_front::opencl::work_items::built_in_of;
use spv_infer_ir::edit::addresses::may_be_written;
use spv_infer_ir::*;
use spv_infer_targets::meetings::native_scope;
use spv_infer_targets::native::{core_opcode, literal};

use super::divergence::Variance;

pub struct Sources<'a> {
    pub module: &'a Module,
    /// `Workgroup` or `Subgroup`.
    pub group: Scope,
    /// Whether invocations wait for one another's stores, so that two may load different values from one address.
    pub has_spins: bool,
    /// The functions that give equal results for equal arguments.
    pub uniform_functions: &'a EntitySet<FuncId>,
}

/// The functions in which nothing differs between invocations, unless an argument does.
pub fn uniform_functions(module: &Module, graph: &CallGraph) -> EntitySet<FuncId> {
    let mut found = EntitySet::new();
    for id in graph.bottom_up() {
        let Some(body) = &module.functions[id].body else { continue };
        let sources = Sources { module, group: Scope::Workgroup, has_spins: false, uniform_functions: &found };
        if body.code().all(|(_, inst)| inst.ty == TypeId::VOID || sources.of_inst(inst) != Variance::Divergent) {
            found.insert(id);
        }
    }
    found
}

impl Sources<'_> {
    /// The variance of each value of `body`. The parameters of a kernel are the same for all its invocations.
    pub fn of_function(&self, function: &Function, body: &Body) -> impl Fn(InstId) -> Variance {
        let mut divergent_params = EntitySet::new();
        for (param, &id) in function.params.iter().zip(&body.params) {
            if function.entry.is_none() || param.by_value.is_some() && may_be_written(body, id) {
                divergent_params.insert(id);
            }
        }
        move |id| if divergent_params.contains(id) { Variance::Divergent } else { self.of_inst(&body[id]) }
    }

    fn of_inst(&self, inst: &Inst) -> Variance {
        let module = self.module;
        let mut globals = inst.args.iter().filter_map(|&arg| module.as_global(arg)).map(|id| &module.globals[id]);
        if globals.any(|global| self.is_each_one_s_own(global)) {
            return Variance::Divergent;
        }
        match inst.op {
            Op::Alloca { .. } | Op::Atomic(..) | Op::Lane | Op::CallIndirect => Variance::Divergent,
            Op::Load { .. } if inst.flags.has(Flags::VOLATILE) => Variance::Divergent,
            Op::Load { .. } | Op::Call(_) if self.has_spins => Variance::Divergent,
            Op::Call(callee) if !self.uniform_functions.contains(callee) => Variance::Divergent,
            Op::Meet(meeting) => self.of_meeting(meeting),
            Op::Native(Native { kind: NativeKind::Meeting, .. }) => self.of_collective(inst),
            Op::Native(Native { kind: NativeKind::Effect, .. }) => Variance::Divergent,
            _ => Variance::OfOperands,
        }
    }

    fn is_each_one_s_own(&self, global: &Global) -> bool {
        match built_in_of(global) {
            Some(WorkgroupId | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups) => false,
            Some(GlobalSize | GlobalOffset | WorkDim | NumSubgroups | NumEnqueuedSubgroups | SubgroupMaxSize) => false,
            Some(SubgroupId | SubgroupSize) => self.group == Scope::Workgroup,
            _ => [Space::INPUT, Space::OUTPUT, Space::PRIVATE, Space::FUNCTION].contains(&global.space),
        }
    }

    fn of_meeting(&self, Meeting { party, exchange }: Meeting) -> Variance {
        match (party, exchange) {
            (Party::Workgroup, _) => Variance::Uniform,
            _ if self.group == Scope::Workgroup => Variance::Divergent,
            (Party::Masked | Party::Present, Exchange::Ballot) => Variance::Uniform,
            (Party::Masked, Exchange::Reduce(_)) => Variance::OfOperand(0),
            (Party::Masked | Party::Present, Exchange::Shuffle) => Variance::OfOperand(party.argument_count() + 1),
            _ => Variance::Divergent,
        }
    }

    fn of_collective(&self, inst: &Inst) -> Variance {
        use spirv::Op::*;
        let is_reduction =
            inst.args.iter().any(|&arg| literal(self.module, arg) == Some(GroupOperation::Reduce as u32));
        let gives_all_the_same = match core_opcode(inst) {
            Some(GroupAll | GroupAny | GroupBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformBallot) => true,
            Some(GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual) => true,
            _ => is_reduction,
        };
        let covers_group = native_scope(self.module, inst).is_some_and(|scope| scope >= self.group);
        if gives_all_the_same && covers_group { Variance::Uniform } else { Variance::Divergent }
    }
}
