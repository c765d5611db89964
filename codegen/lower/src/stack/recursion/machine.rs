//! Builds the state machine of one cycle: a loop around a switch, with the blocks of all its functions as cases.
//!
//! An argument or a result passes through a variable, which is read as soon as its state is entered. So one variable
//! serves every depth. The values that the copied code defines are not yet valid after a call: `frames` mends that.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::by_value::copy_in_callee;
use spv_infer_ir::*;

use super::arrays::{element, new_array};
use super::switches::StateSwitch;
use crate::panics::traps::{declare_trap, panic_if};
use crate::stack::allocas::free_on_return;

pub struct StateMachine<'m> {
    pub b: Builder<'m>,
    /// The head of the loop, which ends in the switch.
    pub dispatch: BlockId,
    /// The phis of `dispatch`: the case to take, and how many calls are waiting.
    state: Value,
    pub depth: Value,
    /// What each call needs, which `dispatch` computes once: the callee's depth, and where its return looks for a state.
    deeper: Value,
    resume_slot: Value,
    exit: BlockId,
    /// For a call that is too deep. Its cause is set with the limit.
    pub trap: FuncId,
    members: FxHashMap<FuncId, CycleMember>,
    /// The functions that start the machine, each with the machine's parameter for each of its own.
    entries: Vec<(FuncId, Vec<usize>)>,
    /// For each depth, the state at which the call that waits there goes on.
    resume_states: Value,
    /// The arrays with an element for each depth. Their length is set last.
    pub arrays: Vec<InstId>,
    /// The comparisons with that length.
    pub depth_checks: Vec<InstId>,
    /// The ids of the instructions of each function that has a switch of its own, in order, with that switch's block.
    homes: Vec<(Range<InstId>, BlockId)>,
    /// The blocks that end in a recursive call.
    pub calling_blocks: Vec<BlockId>,
    /// The edges that closed a loop in the functions as they were, from the latch to the header, with their function's switch.
    pub back_edges: Vec<(BlockId, BlockId, StateSwitch)>,
}

#[derive(Clone)]
struct CycleMember {
    switch: StateSwitch,
    start: BlockId,
    state: Value,
    arguments: Vec<Passing>,
    result: Option<Value>,
}

#[derive(Clone, Copy)]
enum Passing {
    /// It passes through this variable.
    Variable(Value),
    /// Every recursive call passes it on unchanged, so it is this parameter of the machine.
    Invariant(Value),
}

impl<'m> StateMachine<'m> {
    /// Takes the bodies of `members`. `entries` are those of them that the rest of the module calls.
    pub fn build(module: &'m mut Module, members: &[FuncId], entries: &[FuncId]) -> Self {
        let bodies: Vec<Body> = members.iter().map(|&member| take_body(module, member)).collect();
        let (function, entries) = declare(module, entries);
        let trap = declare_trap(module, "");
        let mut b = Builder::new(module, function);
        b.body.insts.reserve(2 * bodies.iter().map(|body| body.insts.len()).sum::<usize>());
        let dispatch = b.new_block();
        let exit = b.new_block();
        let first = std::mem::replace(&mut b.block, dispatch);
        let state = b.phi(TypeId::I32, &[]);
        let depth = b.phi(TypeId::I32, &[]);
        let resume_states = new_array(&mut b, TypeId::I32, 4);
        let deeper = b.binary_imm(BinOp::Add, depth, 1);
        let resume_slot = element(&mut b, resume_states, depth);
        let switches = StateSwitch::for_members(&mut b, state, members, &bodies);
        let mut machine = Self {
            b,
            dispatch,
            state,
            depth,
            deeper,
            resume_slot,
            exit,
            trap,
            members: FxHashMap::default(),
            entries,
            resume_states,
            arrays: Vec::from_iter(resume_states.as_inst()),
            depth_checks: Vec::new(),
            homes: Vec::new(),
            calling_blocks: Vec::new(),
            back_edges: Vec::new(),
        };
        for ((&member, body), switch) in members.iter().zip(&bodies).zip(switches) {
            let invariant = if members.len() == 1 { invariant_params(member, body) } else { Vec::new() };
            machine.declare_member(member, &invariant, switch);
        }
        machine.b.block = first;
        machine.start();
        let first_calls = first_calls(&bodies);
        for (&member, body) in members.iter().zip(bodies) {
            machine.copy(member, body, first_calls[&member]);
        }
        machine.stop();
        machine
    }

    /// A new case of a switch, and the number that selects it.
    pub fn new_state(&mut self, switch: StateSwitch) -> (BlockId, Value) {
        let block = self.b.new_block();
        (block, switch.add_case(&mut self.b, block))
    }

    /// The block that dominates all the states of this instruction's function and no others, if there is one.
    pub fn home(&self, id: InstId) -> Option<BlockId> {
        let (ids, block) = self.homes.get(self.homes.partition_point(|(ids, _)| ids.end <= id))?;
        ids.contains(&id).then_some(*block)
    }

    /// Ends the current block by going round the loop.
    pub fn go_to(&mut self, state: Value, depth: Value) {
        self.b.body.add_incoming(self.state, self.b.block, state);
        self.b.body.add_incoming(self.depth, self.b.block, depth);
        self.b.jump(self.dispatch);
    }

    fn declare_member(&mut self, id: FuncId, invariant: &[bool], switch: StateSwitch) {
        let (start, state) = self.new_state(switch);
        let mut arguments = Vec::new();
        for (position, param) in self.b.functions[id].params.clone().into_iter().enumerate() {
            arguments.push(match invariant.get(position) {
                Some(true) => Passing::Invariant(self.b.body.params[position].into()),
                _ => Passing::Variable(self.b.alloca(param.ty)),
            });
        }
        let ty = self.b.functions[id].result;
        let result = (ty != TypeId::VOID).then(|| self.b.alloca(ty));
        self.members.insert(id, CycleMember { switch, start, state, arguments, result });
    }

    /// Goes from the machine's entry to the function that its caller chose.
    fn start(&mut self) {
        let params = self.b.params();
        let zero = self.b.u32(0);
        let mut blocks = vec![self.b.block];
        if self.entries.len() > 1 {
            let cases: Vec<_> = (0..self.entries.len()).map(|it| (self.b.u32(it as u32), self.b.new_block())).collect();
            self.b.switch(params[params.len() - 1], cases[0].1, &cases[1..]);
            blocks = cases.into_iter().map(|(_, block)| block).collect();
        }
        for (block, (entry, positions)) in blocks.into_iter().zip(self.entries.clone()) {
            self.b.block = block;
            let state = self.pass_arguments(entry, &positions.iter().map(|&at| params[at]).collect::<Args>());
            self.go_to(state, zero);
        }
    }

    /// Returns the result of each entry that has one. Only that of the chosen one is defined.
    fn stop(&mut self) {
        self.b.block = self.exit;
        let mut results = Vec::new();
        for (entry, _) in self.entries.clone() {
            if let Some(variable) = self.members[&entry].result {
                results.push(self.b.load_aligned(self.b.functions[entry].result, variable));
            }
        }
        let ty = self.b.functions[self.b.function].result;
        let result = if results.len() > 1 { Some(self.b.construct(ty, &results)) } else { results.pop() };
        self.b.ret(result);
    }

    /// Gives the state at which `callee` starts.
    fn pass_arguments(&mut self, callee: FuncId, args: &[Value]) -> Value {
        let CycleMember { state, arguments, .. } = self.members[&callee].clone();
        for (argument, &value) in arguments.into_iter().zip(args) {
            if let Passing::Variable(variable) = argument {
                self.b.store_aligned(variable, value);
            }
        }
        state
    }

    /// A recursion that goes too deep is blamed on `call`.
    fn copy(&mut self, function: FuncId, old: Body, call: Origin) {
        let member = self.members[&function].clone();
        let first_inst = self.b.body.insts.len();
        let first_block = self.b.body.blocks.len();
        let new_inst = |id: InstId| InstId::new(first_inst + id.index());
        let new_block = |block: BlockId| BlockId::new(first_block + block.index());
        let mut invariants = FxHashMap::default();
        for (&param, argument) in old.params.iter().zip(&member.arguments) {
            if let &Passing::Invariant(value) = argument {
                invariants.insert(param, value);
            }
        }
        for mut inst in old.insts.values().cloned() {
            for arg in &mut inst.args {
                if let Some(id) = arg.as_inst() {
                    *arg = invariants.get(&id).copied().unwrap_or(new_inst(id).into());
                }
            }
            for target in inst.op.targets_mut() {
                *target = new_block(*target);
            }
            self.b.body.insts.push(inst);
        }
        if member.switch.block != self.dispatch {
            self.homes.push((InstId::new(first_inst)..self.b.body.insts.next_key(), member.switch.block));
        }
        for _ in old.blocks.keys() {
            self.b.new_block();
        }
        let moved = |hint: &Hint| Hint { pointer: new_inst(hint.pointer), cause: new_inst(hint.cause), ..*hint };
        self.b.body.hints.extend(old.hints.iter().map(moved));

        // The check comes first, since a frame that is past the limit must not be written.
        self.b.block = member.start;
        self.b.origin = call;
        self.check_depth();
        for (&param, &argument) in old.params.iter().zip(&member.arguments) {
            if let Passing::Variable(variable) = argument {
                self.turn_into_read(new_inst(param), variable);
            }
        }
        self.b.jump(new_block(old.order[0]));

        // A call cuts its block, whose edges then leave from the last piece.
        let mut last_pieces = FxHashMap::default();
        for &block in &old.order {
            self.b.block = new_block(block);
            for id in old.blocks[block].insts.iter().map(|&id| new_inst(id)) {
                self.b.origin = Origin { name: Name::NONE, ..self.b.body[id].origin };
                match self.b.body[id].op {
                    Op::Call(callee) if self.members.contains_key(&callee) => self.call(id, callee, member.switch),
                    Op::Return => self.return_from(id, member.result),
                    _ => self.b.body.blocks[self.b.block].insts.push(id),
                }
            }
            last_pieces.insert(block, self.b.block);
            // The blocks are in reverse postorder, so only a back edge leads to one that is done.
            for &target in old.successors(block).iter().filter(|target| last_pieces.contains_key(target)) {
                self.back_edges.push((self.b.block, new_block(target), member.switch));
            }
        }
        for (id, _) in old.code() {
            if let Op::Phi(sources) = &mut self.b.body[new_inst(id)].op {
                for source in sources {
                    *source = last_pieces[source];
                }
            }
        }
    }

    /// Appends `id` as a load of `variable`, so that its uses need no change.
    fn turn_into_read(&mut self, id: InstId, variable: Value) {
        let Inst { ty, origin, .. } = self.b.body[id];
        let op = Op::Load { align: self.b.types.align(ty) as u32 };
        let args = Args::from_slice(&[variable]);
        self.b.body[id] = Inst { op, ty, args, flags: Flags::NONE, origin, decorations: Default::default() };
        self.b.body.blocks[self.b.block].insts.push(id);
    }

    /// The callee checks, since a program has far fewer functions than calls.
    fn check_depth(&mut self) {
        let overflows = self.b.icmp(IntPredicate::Uge, self.depth, self.depth);
        self.depth_checks.extend(overflows.as_inst());
        panic_if(&mut self.b, overflows, self.trap);
    }

    fn call(&mut self, id: InstId, callee: FuncId, switch: StateSwitch) {
        self.calling_blocks.push(self.b.block);
        let (resume, resume_state) = self.new_state(switch);
        self.b.store_aligned(self.resume_slot, resume_state);
        let state = self.pass_arguments(callee, &self.b.body[id].args.clone());
        self.go_to(state, self.deeper);

        self.b.block = resume;
        if let Some(variable) = self.members[&callee].result {
            self.turn_into_read(id, variable);
        }
    }

    fn return_from(&mut self, id: InstId, result: Option<Value>) {
        if let Some(variable) = result {
            let [value] = self.b.body[id].operands();
            self.b.store_aligned(variable, value);
        }
        let is_outermost = self.b.icmp_imm(IntPredicate::Eq, self.depth, 0);
        let inner = self.b.new_block();
        self.b.branch(is_outermost, self.exit, inner);
        self.b.block = inner;
        let shallower = self.b.binary_imm(BinOp::Sub, self.depth, 1);
        let slot = element(&mut self.b, self.resume_states, shallower);
        let state = self.b.load_aligned(TypeId::I32, slot);
        self.go_to(state, shallower);
    }

    /// Makes each entry a call of the machine, and removes the other functions.
    pub fn finish(mut self) {
        self.b.settle();
        self.b.body.remove_dead_code();
        self.b.body.compact();
        let machine = self.b.function;
        let module = &mut *self.b.module;
        for &member in self.members.keys() {
            module.functions[member].removed = true;
        }
        let types: Vec<TypeId> = module.functions[machine].params.iter().map(|param| param.ty).collect();
        let result_count = self.entries.iter().filter(|(entry, _)| self.members[entry].result.is_some()).count();
        let mut results_seen = 0;
        for (number, (entry, positions)) in (0..).zip(&self.entries) {
            module.functions[*entry].removed = false;
            let mut b = Builder::new(module, *entry);
            let mut args: Vec<Value> = types.iter().map(|&ty| b.undef(ty)).collect();
            for (&position, param) in positions.iter().zip(b.params()) {
                args[position] = param;
            }
            if self.entries.len() > 1 {
                args[types.len() - 1] = b.u32(number);
            }
            let mut result = b.call(machine, &args);
            let has_result = self.members[entry].result.is_some();
            if has_result && result_count > 1 {
                result = b.extract(result, results_seen);
                results_seen += 1;
            }
            b.ret(has_result.then_some(result));
        }
    }
}

/// Where each function is first called in these bodies.
fn first_calls(bodies: &[Body]) -> FxHashMap<FuncId, Origin> {
    let mut found = FxHashMap::default();
    for (_, inst) in bodies.iter().flat_map(Body::code) {
        if let Some(callee) = inst.callee() {
            found.entry(callee).or_insert(Origin { name: Name::NONE, ..inst.origin });
        }
    }
    found
}

/// A function's body, once it does for itself what a call stack would do for it.
fn take_body(module: &mut Module, function: FuncId) -> Body {
    let params = module.functions[function].params.clone();
    let mut b = Builder::new(module, function);
    copy_in_callee(&mut b, &(0..params.len()).filter(|&at| params[at].by_value.is_some()).collect::<Vec<_>>());
    free_on_return(&mut b);
    drop(b);
    module.functions[function].params = params;
    let mut body = module.functions[function].body.take().expect("a function that calls is defined");
    body.reorder();
    body
}

/// Declares the machine's function. The entries share its parameters where their types allow, and with several
/// entries a last parameter chooses one.
fn declare(module: &mut Module, entries: &[FuncId]) -> (FuncId, Vec<(FuncId, Vec<usize>)>) {
    let mut params = Vec::new();
    let mut results = Vec::new();
    let mut placed = Vec::new();
    let mut by_type = FxHashMap::<(TypeId, usize), usize>::default();
    for &entry in entries {
        let mut counts = FxHashMap::<TypeId, usize>::default();
        let mut positions = Vec::new();
        for param in &module.functions[entry].params {
            let count = counts.entry(param.ty).or_default();
            let position = *by_type.entry((param.ty, *count)).or_insert(params.len());
            if position == params.len() {
                params.push(Param::new(param.ty, param.name));
            }
            positions.push(position);
            *count += 1;
        }
        placed.push((entry, positions));
        results.extend(Some(module.functions[entry].result).filter(|&ty| ty != TypeId::VOID));
    }
    if entries.len() > 1 {
        params.push(Param::new(TypeId::I32, Name::NONE));
    }
    let result = if results.len() > 1 { module.types.tuple(&results) } else { results.pop().unwrap_or(TypeId::VOID) };
    let name = format!("{}.frames", module.functions[entries[0]].name);
    (module.functions.push(Function { params, ..Function::new(&name, &[], result) }), placed)
}

/// For each parameter of a function that calls only itself, whether every such call passes it on.
fn invariant_params(function: FuncId, body: &Body) -> Vec<bool> {
    let mut invariant = vec![true; body.params.len()];
    for (_, call) in body.code().filter(|(_, inst)| inst.op == Op::Call(function)) {
        for (position, &param) in body.params.iter().enumerate() {
            invariant[position] &= call.args[position] == param.into();
        }
    }
    invariant
}
