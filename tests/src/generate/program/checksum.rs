//! Mixing what a program computes into its `out` buffer.

use super::Feature::*;
use super::types::{Type, Value};
use super::{Choose, Generator};

/// The words of `out` that hold checksums. The program may use the rest as memory.
pub const SLOTS: usize = 48;

const MIX: &str = "define internal spir_func void @mix(ptr addrspace(1) %out, i64 %slot, i32 %word) {
  %address = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %slot
  %old = load i32, ptr addrspace(1) %address, align 4
  %scaled = mul i32 %old, 16777619
  %new = add i32 %scaled, %word
  store i32 %new, ptr addrspace(1) %address, align 4
  ret void
}
";

/// A function that hashes `%count` values of the integer type `unit`.
fn hash_function(name: &str, pointer: &Type, unit: &Type) -> String {
    let widen = if unit.bits() == 32 { "bitcast" } else { "zext" };
    format!(
        "define internal spir_func i32 {name}({pointer} %start, i64 %count) {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ 0, %entry ], [ %new, %loop ]
  %address = getelementptr inbounds {unit}, {pointer} %start, i64 %index
  %unit = load {unit}, {pointer} %address, align {}
  %word = {widen} {unit} %unit to i32
  %scaled = mul i32 %old, 16777619
  %new = add i32 %scaled, %word
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %new
}}
",
        unit.size()
    )
}

impl Generator<'_> {
    /// Observes the values in scope from position `start` on.
    pub(super) fn observe_scope(&mut self, start: usize) {
        let instructions = self.instructions;
        let mut seen = Vec::new();
        for index in start..self.function.scope.len() {
            let value = self.function.scope[index].clone();
            if !seen.contains(&(value.name.clone(), value.ty.clone())) {
                self.observe(&value);
                seen.push((value.name, value.ty));
            }
        }
        // `keep` has paid for these.
        self.instructions = instructions;
    }

    /// Mixes a value into `out`. A pointer counts by what it points to, and a large aggregate by a sample.
    pub(super) fn observe(&mut self, value: &Value) {
        match &value.ty {
            Type::Int(bits) => {
                for shift in (0..*bits as u64).step_by(32) {
                    let rest =
                        if shift == 0 { value.clone() } else { self.binary("lshr", value, &value.ty.splat(shift)) };
                    let word = self.resize(&rest, &Type::Int(32), false);
                    self.support.insert(MIX.into());
                    self.names += 1;
                    self.emit(format!(
                        "call spir_func void @mix(ptr addrspace(1) %out, i64 {}, {word})",
                        self.names % SLOTS
                    ));
                }
            }
            Type::Float(_) => {
                let integer = self.cast("fptoui", value, &Type::Int(32));
                self.observe(&integer);
            }
            Type::Pointer(_) => self.observe_pointee(value),
            whole => {
                for index in self.sample(whole) {
                    let part = self.extract_part(value, index);
                    self.observe(&part);
                }
            }
        }
    }

    fn observe_pointee(&mut self, pointer: &Value) {
        let ty = pointer.pointee();
        let only_words = ty.leaves().iter().all(|leaf| *leaf == Type::Int(32)) && pointer.pointer().align() >= 4;
        let word_array = only_words && matches!(ty, Type::Array(_, element) if element.parts().is_empty());
        if !ty.is_aggregate() {
            let value = self.load(pointer);
            self.observe(&value);
        } else if word_array || self.has(Punning) && ty.readable_as_bytes() {
            let unit = Type::Int(if only_words { 32 } else { 8 });
            let name = format!("@hash.{unit}.{}", pointer.ty.suffix());
            self.support.insert(hash_function(&name, &pointer.ty, &unit));
            let call = format!("call spir_func i32 {name}({pointer}, i64 {})", ty.size() / unit.size());
            let hash = self.assign(Type::Int(32), call);
            self.observe(&hash);
        } else {
            for index in self.sample(ty) {
                let part = self.part(pointer, index);
                self.observe(&part);
            }
        }
    }

    fn sample(&mut self, whole: &Type) -> Vec<usize> {
        let mut indices: Vec<_> = (0..whole.parts().len()).collect();
        if whole.leaves().len() > 4 || whole.has_pointers() {
            self.shuffle(&mut indices);
            indices.truncate(if whole.is_aggregate() { 2 } else { 3 });
        }
        indices
    }
}
