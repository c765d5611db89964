//! Chooses, among the functions in an indirect call's region, those that the call is made to.
//!
//! A region holds more functions than a call can really reach, and their signatures are what tells them apart. A function
//! whose types have the same bits as the call's is always a callee. One that fits only loosely is a callee if there is
//! reason to think that the source cast it:
//!
//! | The function | The region is exact | The pointer has been through a heap or an integer |
//! |---|---|---|
//! | is in a vtable | no: a language makes those calls itself | no |
//! | is Rust's | yes | no |
//! | is any other, and gets all its arguments and gives what is expected | yes | yes; in C++'s library, as in the next row |
//! | is any other | yes | yes, if it has the signature of no call that may reach it |
//!
//! Any other function in the region, unless it is in a vtable, is a *misfit*. The call must test for those.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::aggregates::MemberRoots;
use super::answers::{CallTargets, Callees, methods};
use super::calls::{Call, CallId};
use super::graph::Inclusion;
use super::propagate::RegionSolver;
use super::root::RootId;
use super::{Congruence, Object};
use crate::Site;

impl RegionSolver<'_> {
    pub fn add_indirect_call(&mut self, site @ (caller, id): Site, inst: &Inst) {
        let Some(pointer) = self.operand(caller, inst.pointer()).root else { return };
        let args = inst.call_arguments().iter().map(|&arg| self.operand(caller, arg)).collect();
        let call = self.calls.all.push(Call::new(pointer, args, self.operand(caller, id.into())));
        self.calls.sites.push((site, call));
        self.constrain(pointer, Inclusion::IndirectCall(call));
    }

    /// Takes note of a function in the region of an indirect call.
    pub fn find_callee(&mut self, id: CallId, function: FuncId) {
        let module = self.module;
        let calls = &mut self.calls;
        if !calls.examined.insert((id, function)) {
            return;
        }
        let call = &mut calls.all[id];
        let args = call.args.iter().map(|arg| arg.ty);
        match Fit::of_call(&module.types, &module.functions[function], args, call.result.ty) {
            Fit::SameBits => {
                calls.fitted.insert(function);
                self.link_call(id, function);
            }
            _ if calls.methods.get_or_insert_with(|| methods(module)).contains(&function) => {}
            fit => call.misfits.push((function, fit)),
        }
    }

    /// This waits until the other constraints hold, since it depends on what they do not find. Returns whether it
    /// linked any.
    pub fn link_loose_callees(&mut self) -> bool {
        let mut cast = Vec::new();
        for id in self.calls.all.keys() {
            let mut misfits = std::mem::take(&mut self.calls.all[id].misfits);
            let is_cast = |&mut (function, fit): &mut _| fit != Fit::Impossible && self.may_be_cast(id, function, fit);
            cast.extend(misfits.extract_if(.., is_cast).map(|(function, _)| (id, function)));
            self.calls.all[id].misfits = misfits;
        }
        for &(id, function) in &cast {
            self.link_call(id, function);
        }
        !cast.is_empty()
    }

    fn may_be_cast(&self, call: CallId, function: FuncId, fit: Fit) -> bool {
        let is_exact = self.graph.known(self.calls.all[call].pointer).listed.is_exact();
        // Rust's vtables may have any name, and most of their functions are never called.
        let name = &self.module.functions[function].name;
        let is_rust = || rustc_demangle::try_demangle(name).is_ok();
        // Only `std::function` itself calls its two helpers. Were they confused, to destroy one would seem to run it.
        let works_on_host = fit == Fit::Resized && !name.starts_with("_ZNSt");
        is_exact || (works_on_host || !self.calls.fitted.contains(&function)) && !is_rust()
    }

    /// Adds the constraints that a direct call of `callee` would have had, once its values were adapted.
    fn link_call(&mut self, id: CallId, callee: FuncId) {
        self.calls.all[id].linked.push(callee);
        self.pass_arguments(callee, &self.calls.all[id].args.clone());
        let returned = self.out.results[callee].expand();
        let returned_type = self.module.functions[callee].result;
        let call = self.calls.all[id].result;
        let result = call.root;
        if let Some(returned) = returned.filter(|_| call.ty != TypeId::VOID) {
            let to = result
                .filter(|_| returned_type == call.ty)
                .map_or(MemberRoots::EXPOSED, |it| MemberRoots::of(it, call.ty));
            self.flow_each(MemberRoots::of(returned, returned_type), to, returned_type, Congruence::ZERO);
        }
        if let Some(result) = result.filter(|_| returned_type != call.ty) {
            self.make_unknown(result, call.ty);
        }
    }

    pub fn list_callees(&self) -> Callees {
        let mut of_summaries = FxHashMap::default();
        let mut found = Callees::default();
        for &(site, id) in &self.calls.sites {
            let call = &self.calls.all[id];
            let targets = match call.summary {
                None => self.with_targets_of(call, &CallTargets::default()),
                Some(summary) => {
                    let list = || self.with_targets_of(&self.calls.all[summary], &CallTargets::default());
                    self.with_targets_of(call, of_summaries.entry(summary).or_insert_with(list))
                }
            };
            found.0.insert(site, targets);
        }
        found
    }

    fn with_targets_of(&self, call: &Call, others: &CallTargets) -> CallTargets {
        let order = |&function: &FuncId| self.out.symbols[&Object::Function(function)].object;
        let is_new = |function: &FuncId| others.callees.binary_search_by_key(&order(function), order).is_err();
        let has_misfits = others.has_misfits || call.misfits.iter().any(|(function, _)| is_new(function));
        let mut callees: Vec<FuncId> = call.linked.iter().copied().filter(is_new).collect();
        if callees.is_empty() {
            return CallTargets { callees: others.callees.clone(), has_misfits };
        }
        callees.extend(others.callees.iter());
        callees.sort_by_cached_key(order);
        CallTargets { callees: callees.into(), has_misfits }
    }

    /// The pointers of a value may be made from any integers.
    pub fn make_unknown(&mut self, first: RootId, ty: TypeId) {
        self.flow_each(MemberRoots::of(RootId::UNKNOWN, ty), MemberRoots::of(first, ty), ty, Congruence::ZERO);
    }
}
