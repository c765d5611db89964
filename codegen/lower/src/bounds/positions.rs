//! Computes, beside each pointer that is accessed, where it is in its object.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;

use super::extents::{self, variable_size};
use super::table::{Buffer, Lookups, sources_of, with_sources};

/// Both are of the type `size_t`. An offset before the start has wrapped.
#[derive(Clone, Copy)]
pub struct Position {
    pub offset: Value,
    pub size: Value,
}

impl Position {
    /// The size for a pointer that is not checked.
    pub const UNKNOWN_SIZE: i64 = -1;

    fn at_start(b: &mut Builder, size: Value) -> Self {
        let word = b.ty(size);
        Self { offset: b.zero(word), size }
    }

    fn unknown(b: &mut Builder) -> Self {
        let word = b.types.size_t();
        let size = b.int(word, Self::UNKNOWN_SIZE);
        Self::at_start(b, size)
    }
}

type Positions = FxHashMap<Value, Position>;

/// A pointer that is left out is not checked.
pub fn find(b: &mut Builder, buffers: &[Buffer], lookups: &Lookups) -> Result<Positions> {
    b.body.reorder();
    let accessed = b.body.code().flat_map(|(id, _)| extents::of(b, id)).map(|extent| extent.pointer).collect();
    let needed = with_sources(&b.body, accessed);
    let mut positions = Positions::default();
    let mut phis = Vec::new();
    // These have been defined, and get their positions before the next instruction that may use them.
    let mut defined: Vec<Value> =
        needed.iter().copied().filter(|it| b.body.definition(*it).is_none_or(|inst| inst.op == Op::Param)).collect();
    defined.sort_unstable();
    let traced = traced(b, &needed, buffers, lookups);
    let mut table = None;
    b.rewrite(|b, id| {
        if let Op::Phi(_) = b.body[id].op {
            if traced.contains(&id.into()) {
                let word = b.types.size_t();
                let position = Position { offset: b.phi(word, &[]), size: b.phi(word, &[]) };
                positions.insert(id.into(), position);
                phis.push((id, position));
            }
            return Ok(Rewrite::Keep);
        }
        let table = *table.get_or_insert_with(|| lookups.table_in(b, buffers));
        for pointer in defined.drain(..).filter(|pointer| traced.contains(pointer)) {
            let position = match lookups.find(b, table, pointer) {
                Some([offset, size]) => Position { offset, size },
                None => of_pointer(b, pointer, buffers, &positions),
            };
            positions.insert(pointer, position);
        }
        lookups.pass_table(b, id, table);
        defined.push(id.into());
        Ok(Rewrite::Keep)
    })?;
    for (phi, position) in phis {
        let Inst { op: Op::Phi(blocks), args, .. } = b.body[phi].clone() else { unreachable!("it is a phi") };
        for (&block, arg) in blocks.iter().zip(&args) {
            let incoming = positions.get(arg).copied().unwrap_or_else(|| Position::unknown(b));
            b.body.add_incoming(position.offset, block, incoming.offset);
            b.body.add_incoming(position.size, block, incoming.size);
        }
    }
    Ok(positions)
}

/// Those of the `needed` pointers that may come from an object whose size is known.
fn traced(b: &Builder, needed: &FxHashSet<Value>, buffers: &[Buffer], lookups: &Lookups) -> FxHashSet<Value> {
    let is_origin = |&pointer: &Value| {
        let is_buffer = buffers.iter().any(|it| pointer == it.pointer) || is_binding(b, pointer);
        is_buffer || variable_size(b, pointer).is_some() || lookups.has(b.function, pointer)
    };
    let mut traced: FxHashSet<Value> = needed.iter().copied().filter(is_origin).collect();
    loop {
        let known = traced.len();
        for (id, inst) in b.body.code().filter(|&(id, _)| needed.contains(&id.into())) {
            let is_traced = sources_of(inst).iter().any(|source| traced.contains(source));
            traced.extend(is_traced.then_some(Value::from(id)));
        }
        if traced.len() == known {
            return traced;
        }
    }
}

/// Whether it is the start of a shader's storage buffer, whose size the driver knows.
fn is_binding(b: &Builder, pointer: Value) -> bool {
    let chosen = b.body.definition(pointer).filter(|inst| inst.op == Op::Binding).map(Inst::pointer);
    b.as_global(chosen.unwrap_or(pointer))
        .is_some_and(|id| b.globals[id].space == Space::STORAGE && b.globals[id].bindings.is_some() == chosen.is_some())
}

fn of_pointer(b: &mut Builder, pointer: Value, buffers: &[Buffer], positions: &Positions) -> Position {
    let word = b.types.size_t();
    if let Some(buffer) = buffers.iter().find(|it| it.pointer == pointer) {
        let [offset, size] = buffer.offset_and_size(b);
        return Position { offset, size };
    }
    let mut size = is_binding(b, pointer).then(|| b.emit(Op::BufferSize, TypeId::I32, &[pointer]));
    size = size.or_else(|| variable_size(b, pointer).map(|size| b.int(word, size as i64)));
    if let Some(size) = size {
        let size = b.resize(size, word, false);
        return Position::at_start(b, size);
    }
    let Inst { op, args, .. } = b.body.definition(pointer).expect("it is traced through an instruction").clone();
    let unknown = Position::unknown(b);
    let of = |arg: Value| positions.get(&arg).copied().unwrap_or(unknown);
    match op {
        Op::Select => Position {
            offset: b.select(args[0], of(args[1]).offset, of(args[2]).offset),
            size: b.select(args[0], of(args[1]).size, of(args[2]).size),
        },
        Op::Offset(step) => {
            let mut offset = b.binary_imm(BinOp::Add, of(args[0]).offset, step.constant);
            for (&index, &stride) in args[1..].iter().zip(&step.strides) {
                let index = b.resize(index, word, true);
                let bytes = b.binary_imm(BinOp::Mul, index, stride);
                offset = b.binary(BinOp::Add, offset, bytes);
            }
            Position { offset, ..of(args[0]) }
        }
        _ => of(args[0]),
    }
}
