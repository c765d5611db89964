//! Lays a zone's units out in a row, and turns the edges between them into predicates.

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::edges::{Cut, retarget};
use spv_infer_ir::edit::ssa::OldGraph;
use spv_infer_ir::*;

use super::predicates::{Predicate, Predicates};
use super::row::{Arrivals, Convergence, RowEmitter, RowLayout, RowPart};
use super::station::Station;
use super::units::RowUnit;
use super::{forms, loops};

pub fn emit(
    b: &mut Builder,
    layout: &RowLayout,
    convergence: Convergence,
    old: &mut OldGraph,
    copies: &mut FxHashMap<Value, Value>,
) {
    let mut emitter = RowEmitter {
        layout,
        convergence,
        predicates: Predicates::default(),
        arrivals: Arrivals::default(),
        pauses: layout.pauses(&b.body),
        sites: FxHashMap::default(),
        copies,
    };
    emitter.enter(b);
    let (once, repeated) = layout.parts.split_at(layout.loop_start.unwrap_or(layout.parts.len()));
    for part in once {
        emitter.units(b, part);
        let results = emitter.pass_station(b, part, false);
        part.deliver(b, &results);
    }
    match repeated {
        [] => {}
        [only] if layout.may_block => loops::until_released(b, &mut emitter, only, old),
        _ => loops::until_all_have_left(b, &mut emitter, repeated, old),
    }
    emitter.leave(b);
}

/// Leads the ends of some cuts to a new block. Gives for each a truth value, which says that control came that way.
fn join(b: &mut Builder, cuts: &[Cut], skipped_from: Option<BlockId>, block: BlockId) -> Vec<Value> {
    cuts.iter().for_each(|cut| retarget(&mut b.body, cut.from, cut.to, block));
    b.block = block;
    let came_by = |own: &Cut| {
        let sources = cuts.iter().map(|cut| cut.from).chain(skipped_from);
        let incoming: Vec<_> = sources.map(|from| (from, b.bool(from == own.from))).collect();
        if let [(_, only)] = incoming[..] { only } else { b.phi(TypeId::BOOL, &incoming) }
    };
    cuts.iter().map(came_by).collect()
}

impl RowEmitter<'_> {
    pub fn arrive(&mut self, from: BlockId, to: BlockId, predicate: Predicate) {
        self.arrivals.entry(to).or_default().push((from, predicate));
    }

    /// `predicate && condition`. Where the predicate is false, OpenCL's drivers may take the condition to be poison, so
    /// it must not be the one that chooses. A GPU, though, can compare and choose in one instruction.
    fn both(&self, b: &mut Builder, predicate: Value, condition: Value) -> Value {
        match (b.as_bits(predicate), self.convergence.warp.profile.environment.is_read_back) {
            (None, false) => b.select_or_zero(condition, predicate),
            _ => b.select_or_zero(predicate, condition),
        }
    }

    /// Whether an invocation is about to run `block`.
    pub fn take(&mut self, b: &mut Builder, block: BlockId) -> Predicate {
        let edges = self.arrivals.remove(&block).unwrap_or_default();
        self.predicates.union(b, edges.iter().map(|(_, predicate)| predicate))
    }

    fn enter(&mut self, b: &mut Builder) {
        let start = b.new_block();
        let values = join(b, &self.layout.entries, None, start);
        let yes = b.bool(true);
        let everyone = self.predicates.given(yes);
        for (entry, predicate) in self.layout.entries.iter().zip(self.predicates.fork(&everyone, &values)) {
            self.arrive(entry.from, entry.to, predicate);
        }
    }

    pub fn units(&mut self, b: &mut Builder, part: &RowPart) {
        for unit in &part.units {
            match unit {
                RowUnit::Flat(block) => self.flat(b, *block),
                RowUnit::Guarded { entries, exits } => self.guarded(b, entries, exits),
            }
        }
        for stop in &part.stops {
            // Nobody gets to the landing before the station.
            let landing = self.sites[&stop.block].1;
            let edges = self.arrivals.get_mut(&landing).expect("the site leads there");
            edges.pop();
            if edges.is_empty() {
                self.arrivals.remove(&landing);
            }
        }
    }

    /// The block goes on the row, with selects for its phis, and without its terminator.
    fn flat(&mut self, b: &mut Builder, block: BlockId) {
        let edges = self.arrivals.get(&block).cloned().unwrap_or_default();
        b.jump(block);
        b.block = block;
        let mut insts = std::mem::take(&mut b.body.blocks[block].insts);
        let terminator = insts.pop().expect("a block has a terminator");
        for id in insts {
            let Inst { op: Op::Phi(sources), args, origin, .. } = b.body[id].clone() else {
                b.body.blocks[block].insts.push(id);
                continue;
            };
            b.origin = origin;
            let value_from = |from: BlockId| args[sources.iter().position(|&it| it == from).expect("the phi lists it")];
            // The first edge needs no test.
            let chosen = edges
                .iter()
                .skip(1)
                .fold(edges.first().map_or(args[0], |it| value_from(it.0)), |other, (from, predicate)| {
                    b.select(predicate.value, value_from(*from), other)
                });
            self.copies.insert(id.into(), chosen);
        }
        let predicate = self.take(b, block);
        let Inst { op, args, origin, .. } = b.body[terminator].clone();
        b.origin = origin;
        match *op.targets() {
            [] => {}
            [if_true, if_false] if if_true != if_false => {
                let opposite = b.not(args[0]);
                let values = [args[0], opposite].map(|condition| self.both(b, predicate.value, condition));
                for (target, way) in [if_true, if_false].into_iter().zip(self.predicates.fork(&predicate, &values)) {
                    self.arrive(block, target, way);
                }
            }
            [target, ..] => {
                self.sites.insert(block, (predicate.clone(), target));
                self.arrive(block, target, predicate);
            }
        }
    }

    fn guarded(&mut self, b: &mut Builder, entries: &[Cut], exits: &[Cut]) {
        let ways: Vec<Predicate> = entries.iter().map(|entry| self.take(b, entry.to)).collect();
        let predicate = self.predicates.union(b, ways.iter());
        let after = b.new_block();
        let skipped_from = (b.as_bits(predicate.value) != Some(1)).then_some(b.block);
        let inside = b.new_block();
        if skipped_from.is_some() {
            b.branch(predicate.value, inside, after)
        } else {
            b.jump(inside)
        }
        b.block = inside;
        dispatch(b, ways.iter().map(|way| way.value).zip(entries.iter().map(|entry| entry.to)));
        let came_by = join(b, exits, skipped_from, after);
        let ways = if exits.len() == 1 { vec![predicate] } else { self.predicates.fork(&predicate, &came_by) };
        for (exit, way) in exits.iter().zip(ways) {
            self.arrive(exit.from, exit.to, way);
        }
    }

    /// Holds a station that everyone leaves at once, and gives each site's result. With `is_fenced`, the group has just
    /// passed a barrier.
    pub fn pass_station(&mut self, b: &mut Builder, part: &RowPart, is_fenced: bool) -> Vec<Value> {
        let everyone = b.bool(true);
        let results = forms::hold(b, &self.station_of(part), everyone, is_fenced);
        for stop in &part.stops {
            let (predicate, landing) = self.sites[&stop.block].clone();
            self.arrive(stop.block, landing, predicate);
        }
        results
    }

    pub fn station_of<'p>(&self, part: &'p RowPart) -> Station<'p> {
        let predicates = part.stops.iter().map(|stop| self.sites[&stop.block].0.value).collect();
        Station { stops: &part.stops, predicates }
    }

    fn leave(&mut self, b: &mut Builder) {
        self.layout.ending.iter().for_each(|&block| self.flat(b, block));
        let ways: Vec<_> = self.layout.targets.iter().map(|it| (self.take(b, it.to).value, it.to)).collect();
        dispatch(b, ways.into_iter());
    }
}

/// Ends the current block by going to the one whose truth value is true. The last needs no test.
fn dispatch(b: &mut Builder, ways: impl Iterator<Item = (Value, BlockId)>) {
    let mut ways = ways.peekable();
    while let Some((is_taken, target)) = ways.next() {
        if ways.peek().is_none() {
            return b.jump(target);
        }
        let otherwise = b.new_block();
        b.branch(is_taken, target, otherwise);
        b.block = otherwise;
    }
    b.unreachable();
}
