//! Dead-code elimination by mark and sweep, for what lowerings leave behind.
//!
//! Marking starts from the instructions that have an effect, or from the module's entry points and exports. So a loop
//! counter that only its own increment uses is removed, and so are two functions that only call each other.

use cranelift_entity::{EntityRef, EntitySet};

use crate::{Body, Const, ConstId, FuncId, GlobalId, InstId, Linkage, Module, Op, Value};

impl Body {
    pub fn remove_dead_code(&mut self) {
        self.keep_only(&self.live_code());
    }

    fn keep_only(&mut self, is_live: &[bool]) {
        for &block in &self.order {
            self.blocks[block].insts.retain(|id| is_live[id.index()]);
        }
    }

    fn live_code(&self) -> Vec<bool> {
        let mut is_live = vec![false; self.insts.len()];
        // One backward sweep finds all but what a phi takes from a later block. That is left to a worklist.
        let mut pending: Vec<InstId> = Vec::new();
        for (id, inst) in self.code().rev() {
            is_live[id.index()] |= inst.has_effect();
            if !is_live[id.index()] {
                continue;
            }
            let is_phi = matches!(inst.op, Op::Phi(_));
            for arg in inst.args.iter().filter_map(|arg| arg.as_inst()) {
                if is_phi { pending.push(arg) } else { is_live[arg.index()] = true }
            }
        }
        while let Some(id) = pending.pop() {
            if !is_live[id.index()] {
                is_live[id.index()] = true;
                pending.extend(self[id].args.iter().filter_map(|arg| arg.as_inst()));
            }
        }
        is_live
    }
}

impl Module {
    /// A function with none does not count as edited.
    pub fn remove_dead_code(&mut self) {
        for function in self.definitions() {
            let body = self.body(function);
            let is_live = body.live_code();
            if body.placed_code().any(|(_, id)| !is_live[id.index()]) {
                self.body_mut(function).keep_only(&is_live);
            }
        }
    }

    /// The globals that some functions and globals name, directly or through other functions and initialisers, in
    /// order of id.
    pub fn globals_reached_from(
        &self,
        functions: impl IntoIterator<Item = FuncId>,
        globals: impl IntoIterator<Item = GlobalId>,
    ) -> Vec<GlobalId> {
        let mut reach = Reach::default();
        for id in functions {
            reach.function(id);
        }
        for id in globals {
            reach.global(self, id);
        }
        reach.follow(self);
        reach.globals.iter().collect()
    }

    /// A function, and those that it calls or names, directly or through other functions and initialisers.
    pub fn functions_reached_from(&self, function: FuncId) -> Vec<FuncId> {
        let mut reach = Reach::default();
        reach.function(function);
        reach.follow(self);
        reach.functions.iter().collect()
    }

    /// Removes the functions and globals that no entry point and no exported definition reaches.
    pub fn remove_unreachable(&mut self) {
        let mut reach = Reach::default();
        for (id, function) in self.live_functions() {
            if function.is_root() {
                reach.function(id);
            }
        }
        self.constructors.iter().for_each(|&id| reach.function(id));
        for (id, global) in self.live_globals() {
            if global.linkage == Linkage::External && global.initializer.is_some() {
                reach.global(self, id);
            }
        }
        reach.follow(self);
        for id in self.functions.keys().filter(|&id| !reach.functions.contains(id)) {
            self.functions[id].removed = true;
            self.functions[id].body = None;
        }
        for (_, global) in self.globals.iter_mut().filter(|(id, _)| !reach.globals.contains(*id)) {
            global.removed = true;
        }
    }
}

/// What has been marked, and what is still to be looked into.
#[derive(Default)]
struct Reach {
    functions: EntitySet<FuncId>,
    globals: EntitySet<GlobalId>,
    constants: EntitySet<ConstId>,
    pending_functions: Vec<FuncId>,
    pending_constants: Vec<ConstId>,
}

impl Reach {
    fn function(&mut self, id: FuncId) {
        if self.functions.insert(id) {
            self.pending_functions.push(id);
        }
    }

    fn global(&mut self, module: &Module, id: GlobalId) {
        self.globals.insert(id);
        self.values(module.globals[id].initializer.as_slice());
    }

    fn values(&mut self, values: &[Value]) {
        let constants = values.iter().filter_map(|value| value.as_const());
        self.pending_constants.extend(constants.filter(|&id| self.constants.insert(id)));
    }

    /// Marks all that the pending functions and constants lead to.
    fn follow(&mut self, module: &Module) {
        loop {
            if let Some(id) = self.pending_constants.pop() {
                match &module.consts[id] {
                    Const::Function(function) => self.function(*function),
                    Const::Global(global) => self.global(module, *global),
                    Const::Composite(parts) | Const::Expr(_, parts) => self.values(parts),
                    _ => {}
                }
            } else if let Some(id) = self.pending_functions.pop() {
                for (_, inst) in module.functions[id].body.iter().flat_map(Body::code) {
                    if let Op::Call(callee) = inst.op {
                        self.function(callee);
                    }
                    self.values(&inst.args);
                }
            } else {
                return;
            }
        }
    }
}
