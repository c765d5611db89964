//! Helper functions. Each is made at its first call; later calls pass it parts and views of other objects.

use super::Feature::*;
use super::types::{PRIVATE, Pointer, Type, Value};
use super::{Choose, Frame, Function, Generator, comma_separated};

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub frame: Frame,
    /// What the helper writes through an `sret` pointer.
    sret: Option<Type>,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
}

#[derive(Clone)]
pub struct Parameter {
    pub ty: Type,
    byval: bool,
}

impl Helper {
    /// The text that a call and the definition share.
    pub fn signature(&self, callee: &str, fuel: &str, sret: Option<&Value>, values: &[Value]) -> String {
        let marked = |attribute, pointer: &Value| {
            format!("ptr {attribute}({}) align {} {}", pointer.pointee(), pointer.pointee().align(), pointer.name)
        };
        let mut list: Vec<_> = sret.map(|pointer| marked("sret", pointer)).into_iter().collect();
        list.push(format!("ptr addrspace(1) %out, ptr addrspace(1) %in, i32 {fuel}"));
        for (parameter, value) in self.parameters.iter().zip(values) {
            list.push(if parameter.byval { marked("byval", value) } else { value.to_string() });
        }
        let result = self.result.as_ref().map_or("void".into(), Type::to_string);
        format!("spir_func {result} {callee}({})", comma_separated(list))
    }
}

impl Generator<'_> {
    pub(super) fn call_statement(&mut self) -> Option<()> {
        if self.depth >= 2 {
            return None;
        }
        let sealed = self.function.frame == Frame::Sealed;
        let known: Vec<_> =
            self.helpers.iter().filter(|helper| !sealed || helper.frame == Frame::Sealed).cloned().collect();
        // Only the kernel calls a helper again, which bounds the depth of calls and so the running time.
        let (helper, arguments) = if self.function.frame == Frame::Kernel && !known.is_empty() && !self.one_in(3) {
            let helper = self.one_of(&known);
            let arguments = self.arguments_for(&helper)?;
            (helper, arguments)
        } else {
            let arguments: Vec<_> = (0..1 + self.below(3)).filter_map(|_| self.argument()).collect();
            let frame = if sealed || self.one_in(2) { Frame::Sealed } else { Frame::Empty };
            (self.define_helper(frame, &arguments), arguments)
        };
        let sret = helper.sret.as_ref().and_then(|ty| self.alloca(ty));
        let fuel = if self.function.is_helper { "%fuel".into() } else { self.first_fuel() };
        let call = format!("call {}", helper.signature(&helper.name, &fuel, sret.as_ref(), &arguments));
        match helper.result {
            Some(ty) => {
                let result = self.assign(ty, call);
                self.keep(result)
            }
            None => {
                self.emit(call);
                self.keep(sret?)
            }
        }
    }

    /// How deep recursion may go. It comes from the input, so that no optimiser can unfold the calls.
    fn first_fuel(&mut self) -> String {
        if !self.has(Recursion) {
            return "0".into();
        }
        let index = self.below(3);
        let address = self.fresh("%v");
        self.emit(format!("{address} = getelementptr i32, ptr addrspace(1) %in, i64 {index}"));
        self.assign(Type::Int(32), format!("load i32, ptr addrspace(1) {address}, align 4")).name
    }

    pub(super) fn arguments_for(&mut self, helper: &Helper) -> Option<Vec<Value>> {
        helper.parameters.iter().map(|parameter| self.value(&parameter.ty)).collect()
    }

    fn argument(&mut self) -> Option<Value> {
        if self.one_in(3) {
            return self.find(|_| true);
        }
        let pointer = self.find_pointer(|_| true)?;
        Some(if self.one_in(2) { self.any_part(&pointer).unwrap_or(pointer) } else { pointer })
    }

    fn define_helper(&mut self, frame: Frame, arguments: &[Value]) -> Helper {
        let may_recurse = self.has(Recursion) && !self.one_in(3);
        let sret = !may_recurse && self.function.frame != Frame::Empty && self.sometimes(ByvalAndSret, 3);
        let sret = sret.then(|| self.object_type(2)).filter(|ty| !ty.has_pointers());
        let parameters = arguments.iter().map(|argument| {
            let copyable = matches!(argument.ty, Type::Pointer(Pointer { space: PRIVATE, aligned: true, .. }));
            Parameter {
                ty: argument.ty.clone(),
                byval: copyable && frame == Frame::Sealed && self.sometimes(ByvalAndSret, 2),
            }
        });
        let parameters = parameters.collect();
        let mut helper = Helper { name: self.fresh("@helper"), frame, sret, parameters, result: None };
        let values: Vec<_> = arguments.iter().map(|value| Value::new(self.fresh("%arg"), value.ty.clone())).collect();
        let callee =
            Function { frame, block: "entry".into(), scope: values.clone(), is_helper: true, ..Function::default() };
        let caller = std::mem::replace(&mut self.function, callee);

        let may_return = |ty: &Type| frame == Frame::Empty || !ty.has_pointers();
        // A recursive call needs the result's type before the body is done, so it is that of a parameter.
        let like_result = if may_recurse { self.find(may_return) } else { None };
        if may_recurse {
            helper.result = like_result.as_ref().map(|value| value.ty.clone());
            self.open_helpers.push(helper.clone());
        }
        self.depth += 1;
        self.statements(if may_recurse { 8 } else { 5 });
        self.open_helpers.pop_if(|open| open.name == helper.name);
        self.depth -= 1;
        self.observe_scope(0);
        let sret = helper.sret.as_ref().map(|ty| Value::new("%result", Type::Pointer(Pointer::to(ty, PRIVATE))));
        let result = match &sret {
            Some(pointer) => self.initialise(pointer).and(None),
            None if may_recurse => like_result.and_then(|like| self.find(|ty| *ty == like.ty)),
            None => self.find(may_return),
        };
        self.emit(result.as_ref().map_or("ret void".into(), |value| format!("ret {value}")));
        helper.result = result.map(|value| value.ty);
        let inlining = self.one_of(&["", " noinline"]);
        self.finish_function(&format!(
            "internal {}{inlining}",
            helper.signature(&helper.name, "%fuel", sret.as_ref(), &values)
        ));
        self.function = caller;
        self.helpers.push(helper.clone());
        helper
    }
}
