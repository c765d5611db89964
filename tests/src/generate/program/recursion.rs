//! Calls to the helpers that are still being defined: the current one, or one that called it.
//!
//! Each helper has a parameter `%fuel`. Such a call is made only while that is positive, and passes on one less.

use super::calls::Helper;
use super::types::{Type, Value};
use super::{Choose, Frame, Generator};

impl Generator<'_> {
    pub(super) fn recursive_call(&mut self) -> Option<()> {
        let mut open = self.open_helpers.clone();
        open.retain(|helper| self.function.frame != Frame::Sealed || helper.frame == Frame::Sealed);
        let helper = self.any_of(&open)?;
        let arguments = self.arguments_for(&helper)?;
        let fallback = match &helper.result {
            Some(ty) => Some(self.value(ty)?),
            None => None,
        };
        let callee = if self.one_in(3) { self.pointer_to(&helper) } else { helper.name.clone() };

        let fuel = Value::new("%fuel", Type::Int(32));
        let has_fuel = self.test("icmp sgt", &fuel, &fuel.ty.splat(0));
        let less = self.binary("sub", &fuel, &fuel.ty.splat(1));
        let before = self.function.block.clone();
        let calling = self.fresh("b");
        let after = self.fresh("b");
        self.emit(format!("br {has_fuel}, label %{calling}, label %{after}"));
        self.start_block(&calling);
        let result = self.fresh("%v");
        let assignment = if fallback.is_some() { format!("{result} = ") } else { String::new() };
        self.emit(format!("{assignment}call {}", helper.signature(&callee, &less.name, None, &arguments)));
        self.emit(format!("br label %{after}"));
        self.start_block(&after);
        let Value { name, ty } = fallback?;
        let merged = self.assign(ty.clone(), format!("phi {ty} [ {name}, %{before} ], [ {result}, %{calling} ]"));
        self.keep(merged)
    }

    /// A choice between `helper` and a function that only calls it.
    fn pointer_to(&mut self, helper: &Helper) -> String {
        let parameters = helper.parameters.iter().enumerate();
        let values: Vec<_> = parameters.map(|(index, it)| Value::new(format!("%p{index}"), it.ty.clone())).collect();
        let twin = format!("{}.twin", helper.name);
        let [own, call] = [&twin, &helper.name].map(|name| helper.signature(name, "%fuel", None, &values));
        let body = match &helper.result {
            Some(ty) => format!("%result = call {call}\n  ret {ty} %result"),
            None => format!("call {call}\n  ret void"),
        };
        self.support.insert(format!("define internal {own} {{\n  {body}\n}}\n"));
        let condition = self.condition();
        let pointer = self.fresh("%callee");
        self.emit(format!("{pointer} = select {condition}, ptr {twin}, ptr {}", helper.name));
        pointer
    }
}
