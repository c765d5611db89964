//! Removes what lowerings leave behind: unused instructions, functions and globals.

use cranelift_entity::EntitySet;

use super::{Body, Const, ConstId, FuncId, GlobalId, InstId, Linkage, Module, Op, Value};

impl Body {
    pub fn remove_dead_code(&mut self) {
        let mut live = vec![false; self.insts.len()];
        let mut late: Vec<InstId> = Vec::new();
        // One backward sweep finds all but what a phi takes from a later block.
        for (id, inst) in self.code().rev() {
            let index = id.as_u32() as usize;
            live[index] |= inst.has_effect();
            if live[index] {
                let args = inst.args.iter().filter_map(|arg| arg.as_inst());
                if matches!(inst.op, Op::Phi(_)) {
                    late.extend(args);
                } else {
                    args.for_each(|arg| live[arg.as_u32() as usize] = true);
                }
            }
        }
        while let Some(id) = late.pop() {
            if !std::mem::replace(&mut live[id.as_u32() as usize], true) {
                late.extend(self[id].args.iter().filter_map(|arg| arg.as_inst()));
            }
        }
        for &block in &self.order {
            self.blocks[block].insts.retain(|id| live[id.as_u32() as usize]);
        }
    }
}

impl Module {
    pub fn remove_dead_code(&mut self) {
        self.functions.values_mut().filter_map(|function| function.body.as_mut()).for_each(Body::remove_dead_code);
    }

    /// The globals that a constant names, directly or through functions and initialisers.
    pub fn globals_reached_from(&self, constant: Value) -> impl Iterator<Item = GlobalId> {
        let mut reach = Reach::default();
        reach.values(&[constant]);
        reach.run(self);
        self.globals.keys().filter(move |&id| reach.globals.contains(id))
    }

    /// Removes the functions and globals that no entry point and no exported definition reaches.
    pub fn remove_unreachable(&mut self) {
        let mut reach = Reach::default();
        self.live_functions().filter(|(_, function)| function.is_root()).for_each(|(id, _)| reach.function(id));
        for (id, global) in self.live_globals() {
            if global.linkage == Linkage::External && global.initializer.is_some() {
                reach.global(self, id);
            }
        }
        reach.run(self);
        for (_, function) in self.functions.iter_mut().filter(|(id, _)| !reach.functions.contains(*id)) {
            (function.removed, function.body) = (true, None);
        }
        for (_, global) in self.globals.iter_mut().filter(|(id, _)| !reach.globals.contains(*id)) {
            global.removed = true;
        }
    }
}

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

    fn run(&mut self, module: &Module) {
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
