//! Does something once for each object that a pointer may be in, under a switch on the pointer's tag.
//!
//! ```text
//! %p = select i1 %c, ptr @a, ptr @b         %tag = select i1 %c, i32 1, i32 2
//! %x = load i32, ptr %p                =>   %x = if (%tag == 1) load @a else load @b
//! ```

use smallvec::SmallVec;
use spv_infer_core::regions::{Congruence, Form, Object, ObjectId};
use spv_infer_core::storage::{Encoding, MemoryKind};
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::pieces::ChainStart;
use super::state::{Lowerer, RootValue};
use super::tags;

/// One object that a pointer may be in, as the pointer sees it.
#[derive(Clone, Copy)]
pub struct CandidateObject {
    pub object: ObjectId,
    /// The alias by which it is reached, if not by its own variable.
    pub alias: Option<TypeId>,
    /// The type that offsets count in.
    pub ty: TypeId,
    /// The offset of the pointer's root.
    pub start: Congruence,
    pub memory: MemoryKind,
    /// The root's value if it is a typed pointer. Chains then start there, and not at the object's variable.
    typed_root: Option<Value>,
}

impl CandidateObject {
    pub fn is_typed(&self) -> bool {
        self.typed_root.is_some()
    }

    /// Whether offsets count from some element in the middle of an array, and so may be negative.
    pub fn is_relative(&self) -> bool {
        self.typed_root.is_some() && self.memory.space() != Space::FUNCTION
    }
}

/// One arm of a dispatch.
#[derive(Clone, Copy)]
pub enum Arm {
    /// For the candidate at this position.
    Object(usize),
    /// For a pointer that has no object's tag.
    Foreign,
}

impl Arm {
    fn at(position: usize, candidates: &[CandidateObject]) -> Self {
        if position < candidates.len() { Self::Object(position) } else { Self::Foreign }
    }
}

/// What a dispatch chooses between.
pub struct Choice<'a> {
    pub pointer: &'a Form,
    pub candidates: &'a [CandidateObject],
    pub may_be_foreign: bool,
}

impl Lowerer<'_> {
    pub fn candidate(&self, b: &mut Builder, form: &Form, object: ObjectId, start: Congruence) -> CandidateObject {
        let memory = self.context.solution.storage[object].memory;
        let RootValue::Encoded(Encoding::Typed { space, pointee }, pointer) = self.root_value(b, form) else {
            let ty = self.context.objects.variables[object].ty;
            return CandidateObject { object, alias: None, ty, start, memory, typed_root: None };
        };
        // A function's variable is passed whole. Any other typed pointer is to an element of an array.
        let ty = if space == Space::FUNCTION { pointee } else { b.types.array(pointee, 0) };
        CandidateObject { object, alias: None, ty, start: Congruence::default(), memory, typed_root: Some(pointer) }
    }

    pub fn candidates(&self, b: &mut Builder, form: &Form) -> SmallVec<[CandidateObject; 1]> {
        let mut targets = &self.region(form).targets[..];
        // A typed pointer reaches all of its objects alike, so the first stands for them.
        if let RootValue::Encoded(Encoding::Typed { .. }, _) = self.root_value(b, form) {
            targets = targets.get(..1).unwrap_or_default();
        }
        targets.iter().map(|&(object, start)| self.candidate(b, form, object, start)).collect()
    }

    pub fn chain_start(&self, b: &mut Builder, form: &Form, candidate: &CandidateObject) -> ChainStart {
        let variable = self.context.objects.variable(candidate.object, candidate.alias);
        let mut binding_index = None;
        let pointer = if let Some(pointer) = candidate.typed_root {
            pointer
        } else if let Some(global) = variable.global {
            let mut pointee = b.globals[global].ty;
            if let Some(count) = b.globals[global].bindings {
                pointee = b.types.array(pointee, count.into());
                binding_index = Some(self.binding_index(b, form));
            }
            let ty = b.types.typed_ptr(candidate.memory.space(), pointee);
            b.constant(ty, Const::Global(global))
        } else if let Object::Variable((_, alloca)) = self.context.solution.regions.objects[candidate.object] {
            alloca.into()
        } else {
            unreachable!("an object with memory has a variable")
        };
        let mut non_uniform = variable.non_uniform.clone();
        let is_chosen_buffer = matches!(candidate.memory, MemoryKind::Buffer(_)) && self.region(form).targets.len() > 1;
        if candidate.typed_root.is_some() && is_chosen_buffer {
            non_uniform = Some(native::decoration(spirv::Decoration::NonUniform, &[]));
        }
        ChainStart {
            pointer,
            binding_index,
            is_relative: candidate.is_relative(),
            memory: candidate.memory,
            flags: Flags::IN_BOUNDS.when(!form.may_wrap),
            non_uniform,
        }
    }

    fn binding_index(&self, b: &mut Builder, form: &Form) -> Value {
        if let RootValue::BindingIndex(index) = self.root_value(b, form) {
            return index;
        }
        let tag = self.tag(b, form);
        tags::binding_index(b, tag)
    }

    /// Builds each arm of a choice, and gives the `result` that the one which runs gave.
    pub fn dispatch(
        &mut self,
        b: &mut Builder,
        choice: Choice,
        result: TypeId,
        mut build: impl FnMut(&mut Self, &mut Builder, Arm) -> Result<Value>,
    ) -> Result<Value> {
        let Choice { pointer, candidates, may_be_foreign } = choice;
        let arms = candidates.len() + usize::from(may_be_foreign);
        match arms {
            // Only a program with undefined behaviour gets here.
            0 => return Ok(b.undef(result)),
            1 => return build(self, b, Arm::at(0, candidates)),
            _ => {}
        }
        let mut tag = self.tag(b, pointer);
        if candidates.iter().any(|candidate| self.context.solution.is_binding_array[candidate.object]) {
            tag = tags::without_binding_index(b, tag);
        }
        self.switch_on_tag(b, tag, candidates, arms, result, |this, b, position| {
            build(this, b, Arm::at(position, candidates))
        })
    }

    /// There is an arm for each candidate, and perhaps one more for any other tag. `build` is given an arm's position.
    pub fn switch_on_tag(
        &mut self,
        b: &mut Builder,
        tag: Value,
        candidates: &[CandidateObject],
        arms: usize,
        result: TypeId,
        mut build: impl FnMut(&mut Self, &mut Builder, usize) -> Result<Value>,
    ) -> Result<Value> {
        // The last arm is the default, so it needs no case.
        let blocks: Vec<BlockId> = (0..arms).map(|_| b.new_block()).collect();
        let (&default, tested) = blocks.split_last().expect("there are several arms");
        let mut cases = Vec::new();
        for (candidate, &block) in candidates.iter().zip(tested) {
            cases.push((b.u32(self.context.objects.tags.of(candidate.object)), block));
        }
        if let [(only_tag, block)] = cases[..] {
            let is_first = b.icmp(IntPredicate::Eq, tag, only_tag);
            b.branch(is_first, block, default);
        } else {
            b.switch(tag, default, &cases);
        }
        b.join_results(&blocks, result, |b, position| build(self, b, position))
    }
}
