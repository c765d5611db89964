//! Helper functions. Each is made at its first call; later calls pass it parts and views of other objects.

use super::types::{PRIVATE, Pointer, Type, Value};
use super::{Choose, Feature::*, Frame, Function, Generator, comma_separated};

#[derive(Clone)]
pub struct Helper {
    name: String,
    frame: Frame,
    /// What the helper writes through an `sret` pointer.
    sret: Option<Type>,
    parameters: Vec<Parameter>,
    result: Option<Type>,
}

#[derive(Clone)]
struct Parameter {
    ty: Type,
    byval: bool,
}

impl Helper {
    /// The text that a call and the definition share.
    fn signature(&self, sret: Option<&Value>, values: &[Value]) -> String {
        let marked = |attribute, pointer: &Value| {
            format!("ptr {attribute}({}) align {} {}", pointer.pointee(), pointer.pointee().align(), pointer.name)
        };
        let mut list: Vec<_> = sret.map(|pointer| marked("sret", pointer)).into_iter().collect();
        list.push("ptr addrspace(1) %out, ptr addrspace(1) %in".into());
        for (parameter, value) in self.parameters.iter().zip(values) {
            list.push(if parameter.byval { marked("byval", value) } else { value.to_string() });
        }
        let result = self.result.as_ref().map_or("void".into(), Type::to_string);
        format!("spir_func {result} {}({})", self.name, comma_separated(list))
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
            let arguments =
                helper.parameters.iter().map(|parameter| self.value(&parameter.ty)).collect::<Option<_>>()?;
            (helper, arguments)
        } else {
            let arguments: Vec<_> = (0..1 + self.below(3)).filter_map(|_| self.argument()).collect();
            let frame = if sealed || self.one_in(2) { Frame::Sealed } else { Frame::Empty };
            (self.define_helper(frame, &arguments), arguments)
        };
        let sret = helper.sret.as_ref().and_then(|ty| self.alloca(ty));
        let call = format!("call {}", helper.signature(sret.as_ref(), &arguments));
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

    fn argument(&mut self) -> Option<Value> {
        if self.one_in(3) {
            return self.find(|_| true);
        }
        let pointer = self.find_pointer(|_| true)?;
        Some(if self.one_in(2) { self.any_part(&pointer).unwrap_or(pointer) } else { pointer })
    }

    fn define_helper(&mut self, frame: Frame, arguments: &[Value]) -> Helper {
        let sret = self.function.frame != Frame::Empty && self.sometimes(ByvalAndSret, 3);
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
        let callee = Function { frame, block: "entry".into(), scope: values.clone(), ..Function::default() };
        let caller = std::mem::replace(&mut self.function, callee);

        self.depth += 1;
        self.statements(5);
        self.depth -= 1;
        self.observe_scope(0);
        let sret = helper.sret.as_ref().map(|ty| Value::new("%result", Type::Pointer(Pointer::to(ty, PRIVATE))));
        let result = match &sret {
            Some(pointer) => self.initialise(pointer).and(None),
            None => self.find(|ty| frame == Frame::Empty || !ty.has_pointers()),
        };
        self.emit(result.as_ref().map_or("ret void".into(), |value| format!("ret {value}")));
        helper.result = result.map(|value| value.ty);
        let inlining = self.one_of(&["", " noinline"]);
        self.finish_function(&format!("internal {}{inlining}", helper.signature(sret.as_ref(), &values)));
        self.function = caller;
        self.helpers.push(helper.clone());
        helper
    }
}
