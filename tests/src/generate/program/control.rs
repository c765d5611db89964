//! Control flow: random graphs of blocks that pass values along by phis, and loops that step a pointer.

use super::Feature::*;
use super::types::{Type, Value};
use super::{Choose, Generator, comma_separated};

impl Generator<'_> {
    pub(super) fn start_block(&mut self, label: &str) {
        self.function.body.push(format!("{label}:\n"));
        self.function.block = label.into();
    }

    /// The successors of each of `count` blocks; block `count` is the exit. The first successor is always a later
    /// block, and it is the one taken once the fuel is spent.
    fn graph(&mut self, count: usize) -> Vec<Vec<usize>> {
        let mut graph: Vec<Vec<usize>> = Vec::new();
        for block in 0..count {
            let reached = graph.iter().flatten().any(|&target| target == block + 1);
            let mut targets = vec![block + 1 + if reached { self.below(count - block) } else { 0 }];
            let more = if self.sometimes(Switches, 3) { 2 + self.below(3) } else { usize::from(!self.one_in(4)) };
            for _ in 0..more {
                targets.push(match self.sometimes(Loops, 2) {
                    true if self.has(Irreducible) => self.below(block + 1),
                    true => self.one_of(&[0, block]),
                    false => block + 1 + self.below(count - block),
                });
            }
            graph.push(targets);
        }
        graph
    }

    pub(super) fn region(&mut self) -> Option<()> {
        if self.depth >= 2 {
            return None;
        }
        let count = 1 + self.below(5);
        let graph = self.graph(count);
        let cyclic = graph.iter().enumerate().any(|(block, targets)| targets.iter().any(|&target| target <= block));
        let labels: Vec<_> = (0..=count).map(|_| self.fresh("b")).collect();
        let mut initial: Vec<_> = (0..1 + self.below(3)).map(|_| self.mergeable()).collect();
        let carried = initial.len();
        if cyclic {
            initial.push(Type::Int(32).splat(2 + self.below(10) as u64));
        }

        let mut incoming = vec![Vec::new(); count + 1];
        incoming[0].push((self.function.block.clone(), initial.clone()));
        self.emit(format!("br label %{}", labels[0]));
        let outer = self.function.scope.len();
        let mut headers = Vec::new();
        self.depth += 1;
        for (block, label) in labels.iter().enumerate() {
            self.start_block(label);
            let phis: Vec<_> = initial.iter().map(|value| Value::new(self.fresh("%phi"), value.ty.clone())).collect();
            headers.push((self.function.body.len() - 1, phis.clone()));
            self.function.scope.extend_from_slice(&phis[..carried]);
            let Some(targets) = graph.get(block) else { break };

            self.statements(2);
            let mut state: Vec<_> =
                phis[..carried].iter().map(|phi| self.value(&phi.ty).unwrap_or(phi.clone())).collect();
            state.extend(phis.get(carried).map(|fuel| self.binary("sub", fuel, &fuel.ty.splat(1))));
            self.observe_scope(outer + carried);
            // Leaves a trace of the path taken.
            self.observe(&Type::Int(32).splat(block as u64 + 1));
            let fuel = state.get(carried).filter(|_| targets.iter().any(|&target| target <= block));
            self.branch(&targets.iter().map(|&target| &labels[target]).collect::<Vec<_>>(), fuel);
            for &target in targets {
                incoming[target].push((self.function.block.clone(), state.clone()));
            }
            self.function.scope.truncate(outer);
        }
        self.depth -= 1;

        for ((line, phis), edges) in headers.into_iter().zip(incoming) {
            for (index, phi) in phis.iter().enumerate() {
                let edges = edges.iter().map(|(from, state)| format!("[ {}, %{from} ]", state[index].name));
                self.function.body[line] += &format!("  {} = phi {} {}\n", phi.name, phi.ty, comma_separated(edges));
                self.instructions += 1;
            }
        }
        Some(())
    }

    fn branch(&mut self, targets: &[&String], fuel: Option<&Value>) {
        let first = targets[0];
        if targets.len() == 1 {
            return self.emit(format!("br label %{first}"));
        }
        let mut choice = self.number(&Type::Int(32));
        if let Some(fuel) = fuel {
            choice = self.binary("add", &choice, fuel);
        }
        // Zero takes the first target. Loops make it rarer, so that they go round.
        choice = self.reduce_below(&choice, if fuel.is_some() && targets.len() == 2 { 4 } else { targets.len() });
        let zero = choice.ty.splat(0);
        if let Some(fuel) = fuel {
            let has_fuel = self.test("icmp sgt", fuel, &zero);
            choice = self.select(&has_fuel, &choice, &zero);
        }
        if let [_, second] = targets {
            let (comparison, then, otherwise) = self.one_of(&[("icmp eq", first, *second), ("icmp ne", second, first)]);
            let condition = self.test(comparison, &choice, &zero);
            return self.emit(format!("br {condition}, label %{then}, label %{otherwise}"));
        }
        let cases: String = (1..targets.len()).map(|case| format!(" i32 {case}, label %{}", targets[case])).collect();
        self.emit(format!("switch {choice}, label %{first} [{cases} ]"));
    }

    /// `for (p = begin; p != end; p++)`, or the same from the end.
    pub(super) fn walk_array(&mut self) -> Option<()> {
        let array = if self.depth < 2 { self.find_pointer(|p| matches!(*p.pointee, Type::Array(..))) } else { None }?;
        let parts = array.pointee().parts();
        let element = &parts[0].1;
        let count = 1 + self.below(parts.len().min(6));
        let ty = Type::Pointer(array.pointer().inner(element, element.size()));
        let end = self.assign(ty.clone(), format!("getelementptr inbounds {element}, {array}, i64 {count}"));
        let backwards = self.sometimes(NegativeOffsets, 2);
        let (start, stop, step) = if backwards { (&end, &array, -1) } else { (&array, &end, 1) };
        let (source, step) = if self.sometimes(ByteOffsets, 2) {
            (&Type::Int(8), step * element.size() as i64)
        } else {
            (element, step)
        };

        let before = self.function.block.clone();
        let body = self.fresh("b");
        let after = self.fresh("b");
        self.emit(format!("br label %{body}"));
        self.start_block(&body);
        let line = self.function.body.len() - 1;
        let outer = self.function.scope.len();
        let cursor = Value::new(self.fresh("%phi"), ty.clone());
        let next = self.assign(ty.clone(), format!("getelementptr inbounds {source}, {cursor}, i64 {step}"));
        self.keep(if backwards { next.clone() } else { cursor.clone() });
        self.depth += 1;
        self.statements(3);
        self.depth -= 1;
        self.observe_scope(outer);
        self.function.scope.truncate(outer);
        let done = self.test("icmp eq", &next, stop);
        self.emit(format!("br {done}, label %{after}, label %{body}"));
        let edges = format!("[ {}, %{before} ], [ {}, %{} ]", start.name, next.name, self.function.block);
        self.function.body[line] += &format!("  {} = phi {ty} {edges}\n", cursor.name);
        self.start_block(&after);
        Some(())
    }
}
