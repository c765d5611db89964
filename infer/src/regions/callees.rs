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

use spv_infer_ir::*;

use super::Congruence;
use super::aggregates::MemberRoots;
use super::answers::methods;
use super::propagate::RegionSolver;
use super::root::RootId;
use crate::Site;

impl RegionSolver<'_> {
    /// Takes note of a function in the region of an indirect call.
    pub fn find_callee(&mut self, site @ (caller, id): Site, function: FuncId) {
        let module = self.module;
        let callees = &mut self.out.callees;
        if callees.is_callee(site, function) || callees.is_misfit(site, function) {
            return;
        }
        let body = module.body(caller);
        let args = body[id].call_arguments().iter().map(|&arg| module.type_of(body, arg));
        match Fit::of_call(&module.types, &module.functions[function], args, body[id].ty) {
            Fit::SameBits => {
                callees.fitted.insert(function);
                self.link_call(site, function);
            }
            _ if callees.methods.get_or_insert_with(|| methods(module)).contains(&function) => {}
            fit => _ = callees.others.insert((site, function), fit),
        }
    }

    /// This waits until the other constraints hold, since it depends on what they do not find. Returns whether it
    /// linked any.
    pub fn link_loose_callees(&mut self) -> bool {
        let loose = self.out.callees.others.iter().filter(|&(_, &fit)| fit != Fit::Impossible);
        let cast = loose.filter(|&(&(site, function), &fit)| self.may_be_cast(site, function, fit));
        let mut cast: Vec<_> = cast.map(|(&pair, _)| pair).collect();
        cast.sort_unstable();
        for &(site, function) in &cast {
            self.out.callees.others.remove(&(site, function));
            self.link_call(site, function);
        }
        !cast.is_empty()
    }

    fn may_be_cast(&self, (caller, id): Site, function: FuncId, fit: Fit) -> bool {
        let pointer = self.form(caller, self.module.body(caller)[id].pointer()).expect("a callee is a pointer");
        let is_exact = self.out.region(&pointer).is_exact();
        // Rust's vtables may have any name, and most of their functions are never called.
        let name = &self.module.functions[function].name;
        let is_rust = || rustc_demangle::try_demangle(name).is_ok();
        // Only `std::function` itself calls its two helpers. Were they confused, to destroy one would seem to run it.
        let works_on_host = fit == Fit::Resized && !name.starts_with("_ZNSt");
        is_exact || (works_on_host || !self.out.callees.fitted.contains(&function)) && !is_rust()
    }

    /// Adds the constraints that a direct call of `callee` would have had, once its values were adapted.
    fn link_call(&mut self, site @ (caller, id): Site, callee: FuncId) {
        self.out.callees.linked.insert((site, callee));
        let call = &self.module.body(caller)[id];
        self.pass_arguments(caller, callee, call.call_arguments());
        let returned = self.out.results[callee].expand();
        let returned_type = self.module.functions[callee].result;
        let result = self.out.of_inst(site).map(|form| form.root);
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

    /// The pointers of a value may be made from any integers.
    pub fn make_unknown(&mut self, first: RootId, ty: TypeId) {
        self.flow_each(MemberRoots::of(RootId::UNKNOWN, ty), MemberRoots::of(first, ty), ty, Congruence::ZERO);
    }
}
