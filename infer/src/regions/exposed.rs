//! Applies effects and calls through the pointers that may be any exposed object.
//!
//! A program with a heap has thousands of such pointers, and thousands of exposed objects. So only one root lists those
//! objects, and each kind of access through it has a *summary*, which all accesses of that kind share:
//!
//! ```text
//! store ptr %a, ptr %p                    %a and %b flow into one root, which is stored to each exposed object
//! store ptr %b, ptr %q
//! ```
//!
//! That loses nothing, since each of those pointers may be at any offset in each of those objects.

use super::aggregates::MemberRoots;
use super::calls::{Call, CallId, Operand};
use super::graph::{Inclusion, Visit};
use super::propagate::RegionSolver;
use super::root::RootId;
use super::slots::{Effect, EffectKind};
use super::users::Users;
use super::{Congruence, Provenance};

/// A region with no more targets than this is never widened.
const FEW_TARGETS: usize = 64;

impl RegionSolver<'_> {
    /// Exposes the targets of a root that has many, and lets it be any exposed object. That costs precision, and makes
    /// them implicit. Returns whether it did, in which case the root will be visited again.
    pub fn widen(&mut self, &Visit { root, ref news, ref all, .. }: &Visit) -> bool {
        let has_many = news.listed.targets.len().max(all.listed.targets.len()) > FEW_TARGETS;
        // Any other pointer has a space to keep to, or might come to name another kernel's buffers.
        let may_be_anything = self.module.has_flat_pointers && !self.has_several_entries;
        if !has_many || !may_be_anything || root.is_built_in() || self.exposed_lists.values().any(|&it| it == root) {
            return false;
        }
        for (from, to) in [(root, RootId::EXPOSED), (RootId::ROUND_TRIP, root)] {
            self.graph.include(to, &self.graph.known(from).clone(), Congruence::ZERO);
            self.flow(from, to);
        }
        self.graph.visit_afresh(root);
        true
    }

    /// The root that lists the exposed objects that `users` can see, each at any offset.
    pub fn exposed_list(&mut self, users: Users) -> RootId {
        if let Some(&known) = self.exposed_lists.get(&users) {
            return known;
        }
        let list = self.new_root();
        self.graph.set_users(list, users);
        self.raise(list, Provenance::Integer);
        self.constrain(RootId::EXPOSED, Inclusion::Flow { to: list, shift: Congruence::ANY });
        self.exposed_lists.insert(users, list);
        list
    }

    pub fn apply_to_exposed(&mut self, effect: Effect, users: Users) {
        let list = self.exposed_list(users);
        let kind = Effect { span: effect.span_in_object(Congruence::ANY), value: None, ..effect };
        let summary = match self.memory.summaries.get(&(list, kind)) {
            Some(&known) => known,
            None => {
                let value = effect.value.map(|_| self.new_root());
                self.affect(list, Effect { value, ..effect });
                self.memory.summaries.insert((list, kind), value);
                value
            }
        };
        match summary.zip(effect.value) {
            Some((summary, value)) if effect.kind == EffectKind::LoadPointer => self.flow(summary, value),
            Some((summary, value)) => self.flow(value, summary),
            None => {}
        }
    }

    pub fn call_exposed(&mut self, call: CallId, users: Users) {
        let list = self.exposed_list(users);
        let summary = self.summary_of(call, list);
        self.calls.all[call].summary = Some(summary);
        for position in 0..self.calls.all[call].args.len() {
            self.flow_between(self.calls.all[call].args[position], self.calls.all[summary].args[position]);
        }
        self.flow_between(self.calls.all[summary].result, self.calls.all[call].result);
    }

    fn flow_between(&mut self, from: Operand, to: Operand) {
        if let Some(root) = to.root {
            self.flow_operand(from, MemberRoots::of(root, to.ty));
        }
    }

    fn summary_of(&mut self, call: CallId, list: RootId) -> CallId {
        let Call { ref args, result, .. } = self.calls.all[call];
        let key = (list, std::iter::once(&result).chain(args).map(|operand| operand.ty).collect::<Vec<_>>());
        if let Some(&known) = self.calls.summaries.get(&key) {
            return known;
        }
        let mut operands = key.1.iter().map(|&ty| {
            let root = self.module.types.has_pointers(ty).then(|| self.new_roots(ty));
            Operand { ty, root, shift: Congruence::ZERO }
        });
        let result = operands.next().expect("the result's type is the first");
        let args = operands.collect();
        let summary = self.calls.all.push(Call::new(list, args, result));
        self.calls.summaries.insert(key, summary);
        self.constrain(list, Inclusion::IndirectCall(summary));
        summary
    }
}
