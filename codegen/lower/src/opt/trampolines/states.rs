//! Builds a trampoline. A state starts at each shared function, after each call of one, and wherever two states would join.
//!
//! A loop that holds a shared call always goes round by way of the dispatch. So the graph stays reducible, and a lane that waits
//! in the loop never holds up another that is in the call.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::edges::{cut, split_incoming, take_incoming};
use spv_infer_ir::edit::inline::inline_calls;
use spv_infer_ir::*;

use super::choice::Choice;
use super::stack::{Part, Stack};
use super::stretches::{Stretches, divide_at_joins};

struct Trampoline<'m> {
    b: Builder<'m>,
    stack: Stack,
    stretches: &'m Stretches,
    /// The variable that holds the next state.
    state: Value,
    dispatch: BlockId,
    /// The first block of the stretch's own code, and then of each shared function.
    starts: Vec<BlockId>,
}

/// A call that has been cut out from between two blocks.
struct Site {
    /// The position of its callee's start.
    callee: usize,
    before: BlockId,
    after: BlockId,
    call: InstId,
}

pub fn build(
    module: &mut Module,
    root: FuncId,
    stretches: &mut Stretches,
    head: BlockId,
    choice: &Choice,
) -> Result<()> {
    // Only these copies are inlined, and not the calls that they make of each other.
    let copy_of = |&function: &FuncId| module.functions.push(module.functions[function].clone());
    let copies: Vec<FuncId> = choice.shared.iter().map(copy_of).collect();
    let mut trampoline = Trampoline::new(Builder::new(module, root), stretches, head, &copies);
    inline_calls(&mut trampoline.b, &entity_set(choice.between.iter().chain(copies.iter().copied())))?;
    for copy in copies {
        trampoline.b.functions[copy].removed = true;
    }
    let sites = trampoline.cut_out(&choice.shared)?;
    trampoline.connect(&sites)
}

impl<'m> Trampoline<'m> {
    fn new(mut b: Builder<'m>, stretches: &'m mut Stretches, head: BlockId, shared: &[FuncId]) -> Self {
        let stack = Stack::new(&mut b);
        let to_word = b.types.typed_ptr(Space::FUNCTION, TypeId::I32);
        let state = b.alloca_as(to_word, TypeId::I32, 4);
        let sources = Cfg::new(&b.body).predecessors[head].to_vec();
        let way_in = cut(&mut b, &sources, head);
        let dispatch = b.new_block();
        stretches.move_head(head, way_in.from);
        stretches.leave_out(dispatch);
        let starts: Vec<BlockId> = [way_in.to].into_iter().chain(shared.iter().map(|_| b.new_block())).collect();
        let mut this = Self { b, stack, stretches, state, dispatch, starts };
        let first = this.b.u32(0);
        this.reopen(way_in.from);
        this.go_to(first);

        // Until the states are known, a switch keeps every part reachable.
        let b = &mut this.b;
        b.block = dispatch;
        let cases: Vec<_> = (0..).zip(&this.starts).map(|(number, &start)| (b.u32(number), start)).collect();
        let selector = b.load_aligned(TypeId::I32, state);
        b.switch(selector, this.starts[0], &cases[1..]);

        for (&function, start) in shared.iter().zip(this.starts.clone().into_iter().skip(1)) {
            this.b.block = start;
            let params = this.b.functions[function].params.iter().map(|param| param.ty);
            let types: Vec<TypeId> = [TypeId::I32].into_iter().chain(params).collect();
            let passed = this.stack.take(&mut this.b, &types);
            let result = this.b.call(function, &passed[1..]);
            if this.b.functions[function].result != TypeId::VOID {
                this.stack.pass(&mut this.b, &[result]);
            }
            this.go_to(passed[0]);
        }
        this.b.settle();
        this
    }

    /// Ends the current block.
    fn go_to(&mut self, state: Value) {
        self.b.store_aligned(self.state, state);
        self.b.jump(self.dispatch);
    }

    /// Takes the terminator off a block, and goes on there.
    fn reopen(&mut self, block: BlockId) {
        self.b.body.blocks[block].insts.pop();
        self.b.block = block;
    }

    fn cut_out(&mut self, shared: &[FuncId]) -> Result<Vec<Site>> {
        let positions: FxHashMap<FuncId, usize> = shared.iter().copied().zip(1..).collect();
        let blocks = self.starts.iter().flat_map(|&start| self.stretches.blocks_from(&self.b.body, start));
        let inside = entity_set(blocks.flat_map(|block| self.b.body.blocks[block].insts.iter().copied()));
        let mut sites = Vec::new();
        self.b.rewrite(|b, call| {
            let Some(&callee) =
                b.body[call].callee().filter(|_| inside.contains(call)).and_then(|it| positions.get(&it))
            else {
                return Ok(Rewrite::Keep);
            };
            let site = Site { callee, before: b.block, after: b.new_block(), call };
            b.jump(site.after);
            b.block = site.after;
            let ty = b.body[call].ty;
            let result = (ty != TypeId::VOID).then(|| self.stack.take(b, &[ty])[0]);
            sites.push(site);
            Ok(result.map_or(Rewrite::Remove, Rewrite::Replace))
        })?;
        self.b.settle();
        Ok(sites)
    }

    fn connect(mut self, sites: &[Site]) -> Result<()> {
        let mut parts = self.parts(sites);
        let blocks: Vec<BlockId> = parts.iter().flat_map(|part| part.blocks.iter().copied()).collect();
        let jumped_to = entity_set(self.starts.iter().copied().chain(sites.iter().map(|site| site.after)));
        let mut heads = entity_set(jumped_to.iter());
        let state_of = divide_at_joins(&self.b.body, &blocks, &mut heads);
        let states: Vec<BlockId> = blocks.iter().copied().filter(|&block| heads.contains(block)).collect();
        let numbers: FxHashMap<BlockId, Value> = states.iter().zip(0..).map(|(&it, at)| (it, self.b.u32(at))).collect();

        let cfg = Cfg::new(&self.b.body);
        let mut earlier = EntitySet::new();
        let mut entries = Vec::new();
        for part in &mut parts {
            for block in part.blocks.clone() {
                if jumped_to.contains(block) {
                    entries.push(block);
                } else if heads.contains(block) {
                    let mut sources = Vec::from_iter(BTreeSet::from_iter(cfg.predecessors[block].iter().copied()));
                    let is_own = |&source: &BlockId| state_of[source] == Some(block);
                    if sources.iter().all(|source| earlier.contains(*source) || is_own(source)) {
                        sources.retain(|source| !is_own(source));
                    }
                    let entry = self.reroute(block, &sources, numbers[&block]);
                    entries.push(entry);
                    part.blocks.push(entry);
                }
                earlier.insert(block);
            }
        }
        for site in sites {
            self.reopen(site.before);
            let passed = [&[numbers[&site.after]], &self.b.body[site.call].args[..]].concat();
            self.stack.pass(&mut self.b, &passed);
            self.go_to(numbers[&self.starts[site.callee]]);
        }
        self.reopen(self.dispatch);
        let state = self.b.load_aligned(TypeId::I32, self.state);
        self.stack.keep_in_memory(&mut self.b, state);
        search(&mut self.b, state, 0, &entries);
        self.stack.keep_values(&mut self.b, &parts)
    }

    fn parts(&self, sites: &[Site]) -> Vec<Part> {
        let callees: FxHashMap<BlockId, usize> = sites.iter().map(|site| (site.before, site.callee)).collect();
        let part = |&start: &BlockId| {
            let blocks = self.stretches.blocks_from(&self.b.body, start);
            Part { callees: blocks.iter().filter_map(|block| callees.get(block).copied()).collect(), blocks }
        };
        self.starts.iter().map(part).collect()
    }

    /// Sends the edges from `sources` to `target` through the dispatch. Gives the block at which they come back.
    fn reroute(&mut self, target: BlockId, sources: &[BlockId], state: Value) -> BlockId {
        let phis: Vec<InstId> = self.b.body.phis(target).collect();
        for edge in split_incoming(&mut self.b, sources, target) {
            let values: Vec<Value> = phis.iter().map(|&phi| take_incoming(&mut self.b.body, phi, edge)).collect();
            self.reopen(edge);
            self.stack.pass(&mut self.b, &values);
            self.go_to(state);
        }
        let again = self.b.new_block();
        self.b.block = again;
        let types: Vec<TypeId> = phis.iter().map(|&phi| self.b.body[phi].ty).collect();
        for (&phi, value) in phis.iter().zip(self.stack.take(&mut self.b, &types)) {
            self.b.body.add_incoming(phi.into(), again, value);
        }
        self.b.jump(target);
        again
    }
}

/// Ends the current block with a binary search among the states from `first` on. Mesa would test a switch's cases in turn.
fn search(b: &mut Builder, state: Value, first: usize, entries: &[BlockId]) {
    if let [only] = entries {
        return b.jump(*only);
    }
    let (low, high) = entries.split_at(entries.len() / 2);
    let is_low = b.icmp_imm(IntPredicate::Ult, state, (first + low.len()) as i64);
    let halves = [b.new_block(), b.new_block()];
    b.branch(is_low, halves[0], halves[1]);
    b.block = halves[0];
    search(b, state, first, low);
    b.block = halves[1];
    search(b, state, first + low.len(), high);
}
