//! Constraint generation: one walk over a function applies the typing rules.
//!
//! ```text
//! %slot = getelementptr i8, ptr %list, i64 8       Member { holder: list, offset: 8, member: slot }
//! %next = load ptr, ptr %slot                      Access { pointer: slot, held: ptr to c }, Flow { c, next }
//! ```
//!
//! | File | Has the rules for |
//! |---|---|
//! | `instructions` | every instruction that has no file of its own. A new typing rule goes here |
//! | `accesses` | loads, stores and atomics |
//! | `lanes` | vectors of pointers, in a report |
//! | `addresses` | GEPs, and the hints of TBAA and debug info |
//! | `sentinels` | the phis and comparisons that have no rule, in a report |
//! | `signatures` | parameters, results and calls |
//! | `declarations` | globals' initialisers, and their types in debug info |

mod accesses;
mod addresses;
mod declarations;
mod function_types;
mod instructions;
mod lanes;
mod sentinels;
mod signatures;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use function_types::Signatures;
use rustc_hash::FxHashSet;
use sentinels::Sentinels;
use spv_infer_ir::*;

use super::constraints::{Constraint, Constraints, Node, Priority, Rule, Subject};
use super::order::SolveOrder;
use super::sources::Sources;
use super::terms::{Terms, is_mere_bytes};
use crate::unify::{Closed, Parts, Shape, Var};

/// The type variable of each node, in one instance of a function.
pub type Vars = PrimaryMap<Node, Var>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    Followed,
    /// Only the function's own evidence is wanted, since its callees are not solved yet.
    Ignored,
}

pub struct Generator<'a> {
    module: &'a Module,
    terms: &'a mut Terms,
    sources: &'a mut Sources,
    is_for_report: bool,
    globals: &'a SecondaryMap<GlobalId, PackedOption<Var>>,
    constraints: Constraints,
    vars: Vars,
    /// The GEPs whose type is to be believed even if it is an array of bytes.
    byte_array_geps: FxHashSet<InstId>,
    /// The GEPs whose type is not to be believed.
    reassociated_geps: EntitySet<InstId>,
    sentinels: Sentinels,
    /// In a report, the addresses that are loaded from or stored to.
    accessed: EntitySet<InstId>,
    /// The values whose only use is to be stored.
    only_stored: EntitySet<InstId>,
    /// The accesses for which TBAA names a member.
    tagged: EntitySet<InstId>,
    /// In a report, the values whose types debug info gives. It outranks a GEP.
    in_debug_info: EntitySet<InstId>,
    /// The instruction whose rule is being applied.
    cause: PackedOption<InstId>,
}

impl<'a> Generator<'a> {
    pub fn new(
        module: &'a Module,
        terms: &'a mut Terms,
        sources: &'a mut Sources,
        is_for_report: bool,
        globals: &'a SecondaryMap<GlobalId, PackedOption<Var>>,
    ) -> Self {
        Self {
            module,
            terms,
            sources,
            is_for_report,
            globals,
            constraints: Default::default(),
            vars: Default::default(),
            byte_array_geps: Default::default(),
            reassociated_geps: Default::default(),
            sentinels: Default::default(),
            accessed: Default::default(),
            only_stored: Default::default(),
            tagged: Default::default(),
            in_debug_info: Default::default(),
            cause: None.into(),
        }
    }

    pub fn function(
        mut self,
        function: FuncId,
        order: &SolveOrder,
        all: &mut Signatures,
        calls: Calls,
    ) -> (Constraints, Vars) {
        let Some(body) = &self.module.functions[function].body else {
            self.signature(function, all);
            return (self.constraints, self.vars);
        };
        let insts = order.instructions(self.module, body);
        self.constraints.values = vec![None.into(); body.insts.len()];
        self.constraints.list.reserve(2 * insts.len());
        self.constraints.subjects.reserve(2 * insts.len());
        self.vars.reserve(2 * insts.len());
        self.signature(function, all);
        self.find_byte_arrays(body, &insts);
        if self.is_for_report {
            self.accessed
                .extend(body.code().filter(|(_, it)| it.op.is_access()).filter_map(|(_, it)| it.pointer().as_inst()));
            self.find_copies(body);
            self.sentinels = Sentinels::find(body, &insts);
            self.find_reassociated_geps(body, &insts);
            self.in_debug_info
                .extend(body.hints.iter().filter(|it| it.source == HintSource::DebugInfo).map(|it| it.pointer));
        }
        for &id in &insts {
            if body[id].op != Op::Param && self.module.types.has_pointers(body[id].ty) {
                self.define(id, &body[id]);
            }
        }
        self.addresses(body, &insts);
        for &id in &insts {
            self.cause = id.into();
            match body[id].op {
                Op::Call(_) if calls == Calls::Ignored => {}
                Op::Call(callee) => self.call(function, (id, &body[id]), callee, all),
                Op::CallIndirect => self.constraints.indirect_calls.push(id),
                _ if self.is_for_report && self.lanes(body, id) => {}
                _ => self.instruction(body, id),
            }
        }
        (self.constraints, self.vars)
    }

    fn node(&mut self, subject: Subject, var: Var) -> Node {
        self.constraints.subjects.push(subject);
        self.vars.push(var)
    }

    fn unbound(&mut self, subject: Subject) -> Node {
        let var = self.terms.table.unbound();
        self.node(subject, var)
    }

    fn spelled(&mut self, ty: TypeId) -> Node {
        let var = self.terms.of(&self.module.types, ty);
        self.node(Subject::Spelled(self.cause.expand()), var)
    }

    fn hinted(&mut self, ty: SourceTypeId) -> Option<Node> {
        let var = self.sources.of(self.module, self.terms, ty)?;
        Some(self.node(Subject::Hinted, var))
    }

    /// Records that `pointer` leads to a `ty`. That may be the first member of a larger struct.
    fn points_to(&mut self, pointer: Node, ty: SourceTypeId, priority: Priority) {
        // C spells `void *` as a pointer to bytes too.
        let is_byte = self.module.source_types[ty] == SourceType::Plain(TypeId::I8);
        let Some(hinted) = self.hinted(ty).filter(|_| !is_byte) else { return };
        if matches!(self.terms.table.shape(self.vars[hinted]), Shape::Open(_))
            || self.terms.table.shape(self.vars[hinted]).is_bounded()
        {
            self.constrain(priority, Rule::Flow { from: pointer, to: hinted });
        } else {
            self.constrain(priority, Rule::Member { holder: pointer, offset: 0, member: hinted, name: None });
        }
    }

    fn bind_value(&mut self, inst: InstId, var: Var) -> Node {
        let node = self.node(Subject::Value(inst), var);
        self.constraints.values[inst.index()] = node.into();
        node
    }

    /// The node of an operand. A number has none, and neither has a constant such as null, which fits any type.
    fn operand(&mut self, value: Value) -> Option<Node> {
        match self.module.as_const(value) {
            None => self.constraints.node_of(value.as_inst()?),
            // rustc makes one constant of all that have the same bytes, whatever their types.
            Some(&Const::Global(global)) if self.is_for_report && self.is_constant_bytes(global) => None,
            Some(&Const::Global(global)) => Some(self.global(global)),
            Some(&Const::Function(function)) => Some(self.function_address(function)),
            Some(_) => None,
        }
    }

    fn is_constant_bytes(&self, global: GlobalId) -> bool {
        let global = &self.module.globals[global];
        global.is_constant
            && is_mere_bytes(&self.module.types, global.ty)
            && (global.name.starts_with("anon.") || global.name.starts_with("alloc_"))
    }

    fn function_address(&mut self, function: FuncId) -> Node {
        let var = self.terms.of_address(function);
        self.node(Subject::Address, var)
    }

    fn global(&mut self, global: GlobalId) -> Node {
        if let Some(&node) = self.constraints.globals.get(&global) {
            return node;
        }
        let node = self.node(Subject::Global(global), self.globals[global].expect("every global has a variable"));
        self.constraints.globals.insert(global, node);
        node
    }

    /// The node that a value flows to when it is stored as a `held`, and from when it is loaded.
    fn contents(&mut self, held: Node) -> Node {
        match self.terms.table.shape(self.vars[held]) {
            Shape::Closed(Closed { parts: Parts::Pointee(pointee), .. }) => self.node(Subject::Stored(held), pointee),
            _ => held,
        }
    }

    fn constrain(&mut self, priority: Priority, rule: Rule) {
        self.constraints.list.push(Constraint { rule, priority, cause: self.cause });
    }

    fn flow(&mut self, from: Option<Node>, to: Option<Node>) {
        if let (Some(from), Some(to)) = (from, to) {
            self.constrain(Priority::Normal, Rule::Flow { from, to });
        }
    }

    /// Records that a `ty` lies at `offset` in `holder`, and gives its contents.
    fn member(&mut self, holder: Node, offset: u64, ty: TypeId) -> Node {
        let member = self.spelled(ty);
        self.constrain(Priority::Normal, Rule::Member { holder, offset: offset as i64, member, name: None });
        self.contents(member)
    }
}
