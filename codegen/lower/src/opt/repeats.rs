//! Makes a function of a sequence of wide vector instructions that a module repeats very often.
//!
//! ```text
//! %a = load <16 x i32>, %p
//! %b = shuffle %a              =>       call @repeated(%p, %q)
//! store %b, %q
//! ```
//!
//! A CPU's optimiser unrolls and inlines such code freely, since each is one instruction there. Here each becomes one for every
//! lane. As a function, the sequence can be shared by a trampoline.

use std::collections::hash_map::Entry;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::ssa::for_each_use;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

const FEWEST_LANES: u32 = 8;
/// A shorter sequence, counted in lanes, is hardly longer than a shared call.
const SHORTEST: usize = 64;
/// All the copies of a sequence must have this many lanes.
const FEWEST_IN_ALL: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Input(usize, TypeId),
    /// The position of an earlier instruction of the sequence.
    Earlier(usize),
    Constant(Value),
}

/// What two copies have in common.
type Shape = Vec<(Op, TypeId, Flags, Vec<Source>)>;

struct Sequence {
    function: FuncId,
    insts: Vec<InstId>,
    inputs: Args,
}

pub fn outline(module: &mut Imported, _: &mut Context) -> Result<()> {
    if !module.types.iter().any(|(ty, _)| module.types.lanes(ty) >= FEWEST_LANES) {
        return Ok(());
    }
    let mut positions = FxHashMap::<Shape, usize>::default();
    let mut groups = Vec::<(Shape, usize, Vec<Sequence>)>::new();
    for (function, body) in module.bodies() {
        for (insts, lanes) in closed_sequences(module, body) {
            let (shape, inputs) = shape_of(module, body, &insts);
            let sequence = Sequence { function, insts, inputs };
            match positions.entry(shape) {
                Entry::Occupied(known) => groups[*known.get()].2.push(sequence),
                Entry::Vacant(new) => {
                    groups.push((new.key().clone(), lanes, vec![sequence]));
                    new.insert(groups.len() - 1);
                }
            }
        }
    }
    for (shape, lanes, copies) in groups {
        if lanes * (copies.len() - 1) >= FEWEST_IN_ALL {
            replace(module, &shape, copies);
        }
    }
    Ok(())
}

/// The unbroken sequences of wide instructions whose results are used nowhere else, each with its count of lanes.
fn closed_sequences(module: &Module, body: &Body) -> Vec<(Vec<InstId>, usize)> {
    let lanes_of = |id: InstId| {
        let ty = match body[id].op {
            Op::Store { .. } => accessed_type(module, body, &body[id]),
            Op::Load { .. } | Op::Shuffle(_) | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select => body[id].ty,
            _ => return None,
        };
        Some(module.types.lanes(ty) as usize)
            .filter(|&lanes| lanes >= FEWEST_LANES as usize && body[id].decorations.is_empty())
    };
    let runs = body.order.iter().flat_map(|&block| body.blocks[block].insts.split(|&id| lanes_of(id).is_none()));
    let counted = runs.map(|run| (run.to_vec(), run.iter().filter_map(|&id| lanes_of(id)).sum()));
    let sequences: Vec<(Vec<InstId>, usize)> = counted.filter(|&(_, lanes)| lanes >= SHORTEST).collect();
    if sequences.is_empty() {
        return sequences;
    }
    let mut owners = SecondaryMap::<InstId, Option<usize>>::new();
    for (position, (insts, _)) in sequences.iter().enumerate() {
        insts.iter().for_each(|&id| owners[id] = Some(position));
    }
    let mut is_open = vec![false; sequences.len()];
    for_each_use(body, |value, used| {
        if let Some(owner) = owners[value] {
            is_open[owner] |= owners[used.user] != Some(owner);
        }
    });
    sequences.into_iter().zip(is_open).filter(|&(_, is_open)| !is_open).map(|(sequence, _)| sequence).collect()
}

fn shape_of(module: &Module, body: &Body, insts: &[InstId]) -> (Shape, Args) {
    let mut inputs = Args::new();
    let mut sources = FxHashMap::<Value, Source>::default();
    let mut shape = Shape::new();
    for (position, &id) in insts.iter().enumerate() {
        let Inst { op, ty, flags, args, .. } = &body[id];
        let source_of = |&arg: &Value| {
            *sources.entry(arg).or_insert_with(|| {
                if arg.as_const().is_some() {
                    return Source::Constant(arg);
                }
                inputs.push(arg);
                Source::Input(inputs.len() - 1, module.type_of(body, arg))
            })
        };
        shape.push((op.clone(), *ty, *flags, args.iter().map(source_of).collect()));
        sources.insert(id.into(), Source::Earlier(position));
    }
    (shape, inputs)
}

fn replace(module: &mut Module, shape: &Shape, copies: Vec<Sequence>) {
    let model = module.body(copies[0].function);
    let origin = model[copies[0].insts[0]].origin;
    let types: Vec<TypeId> = copies[0].inputs.iter().map(|&input| module.type_of(model, input)).collect();
    let function = module.functions.push(Function::new("repeated", &types, TypeId::VOID));
    let mut b = Builder::new(module, function);
    b.origin = Origin { name: Name::NONE, ..origin };
    let params = b.params();
    let mut results = Vec::new();
    for (op, ty, flags, sources) in shape {
        let value_of = |&source: &Source| match source {
            Source::Input(position, _) => params[position],
            Source::Earlier(position) => results[position],
            Source::Constant(constant) => constant,
        };
        let args: Args = sources.iter().map(value_of).collect();
        results.push(b.with_flags(*flags, |b| b.emit(op.clone(), *ty, &args)));
    }
    b.ret(None);
    drop(b);

    // The last instruction of each copy becomes the call.
    for copies in copies.chunk_by(|left, right| left.function == right.function) {
        let body = module.body_mut(copies[0].function);
        let mut removed = entity_set([]);
        for Sequence { insts, inputs, .. } in copies {
            let (&last, others) = insts.split_last().expect("a sequence has instructions");
            removed.extend(others.iter().copied());
            let call = &mut body[last];
            (call.op, call.ty, call.flags) = (Op::Call(function), TypeId::VOID, Flags::NONE);
            call.args = inputs.clone();
        }
        body.blocks.values_mut().for_each(|block| block.insts.retain(|&id| !removed.contains(id)));
    }
}
