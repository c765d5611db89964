//! Suits variables to WGSL, where an atomic is a type, and workgroup memory always starts as zeros.
//!
//! The solver has made each object that atomics reach an array of words, which naga retypes. No buffer is coherent:
//! a barrier orders it within one workgroup, and nothing orders it between two.

use cranelift_entity::EntitySet;
use spirv::Decoration::{Aliased, Coherent, NonWritable, Restrict, Volatile};
use spv_infer_ir::*;

pub fn lower(module: &mut Module) -> Result<()> {
    let mut has_atomics = EntitySet::new();
    for (_, body) in module.bodies() {
        let atomics = body.code().filter(|(_, inst)| matches!(inst.op, Op::Atomic(..)));
        has_atomics.extend(atomics.filter_map(|(_, inst)| chain_root(module, body, inst.pointer())));
    }
    for id in module.globals.keys() {
        let dropped = || {
            [Aliased, Coherent, Restrict, Volatile].into_iter().chain(has_atomics.contains(id).then_some(NonWritable))
        };
        module.globals[id].decorations.retain(|it| dropped().all(|kind| it.kind != kind as u32));
        let Global { space, ty, initializer, .. } = module.globals[id];
        if space == Space::WORKGROUP && initializer.is_some_and(|value| module.is_all_zeros(value)) {
            module.globals[id].initializer = Some(module.undef(ty));
        }
    }
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Load { .. } | Op::Store { .. }),
        |b, id| {
            let pointer = b.body[id].pointer();
            let stored = b.body[id].stored_value();
            let is_whole = b.types.pointee(b.ty(pointer)).is_some_and(|ty| b.types.is_aggregate(ty));
            if !is_whole || !chain_root(b, &b.body, pointer).is_some_and(|it| has_atomics.contains(it)) {
                return Ok(Rewrite::Keep);
            }
            Ok(access_by_words(b, pointer, stored).map_or(Rewrite::Remove, Rewrite::Replace))
        },
    )
}

fn chain_root(module: &Module, body: &Body, mut pointer: Value) -> Option<GlobalId> {
    while let Some(chain) = body.definition(pointer).filter(|inst| matches!(inst.op, Op::Chain { .. })) {
        pointer = chain.args[0];
    }
    module.as_global(pointer)
}

/// Stores `stored` to an array of words, or else loads that array.
fn access_by_words(b: &mut Builder, array: Value, stored: Option<Value>) -> Option<Value> {
    let Type::TypedPtr(space, ty) = b.types[b.ty(array)] else { unreachable!("pointers are typed") };
    let word_pointer = b.types.typed_ptr(space, TypeId::I32);
    let mut loaded = Vec::new();
    for index in 0..b.types.member_count(ty) as u32 {
        let position = b.u32(index);
        let pointer = b.emit(Op::Chain { step: false }, word_pointer, &[array, position]);
        match stored {
            Some(whole) => {
                let word = b.extract(whole, index);
                b.store(pointer, word, 4);
            }
            None => loaded.push(b.load(TypeId::I32, pointer, 4)),
        }
    }
    stored.is_none().then(|| b.construct(ty, &loaded))
}
