//! Checks the invariants that every pass may assume and must keep:
//!
//! - a block holds phis, then other instructions, then exactly one terminator;
//! - a phi has one value for each distinct predecessor;
//! - a value is defined once, and dominates its uses;
//! - operands and results have the types that their operation asks for;
//! - an access through a typed pointer has the pointee's type;
//! - nothing refers to a removed function or global.

use cranelift_entity::SecondaryMap;

use crate::*;

/// A broken invariant.
struct Fault {
    inst: Option<InstId>,
    problem: &'static str,
}

impl Fault {
    fn at(inst: InstId, problem: &'static str) -> Self {
        Self { inst: Some(inst), problem }
    }
}

/// Where an instruction stands. Parameters are at index 0 of the entry block, and a block's code counts from 1.
#[derive(Clone, Copy)]
struct CodePosition {
    block: BlockId,
    index: usize,
}

type Positions = SecondaryMap<InstId, Option<CodePosition>>;

pub fn verify(module: &Module) -> Result<()> {
    for (function, body) in module.bodies() {
        if let Err(Fault { inst, problem }) = check_body(module, function, body) {
            return Err(match inst {
                Some(inst) => Diagnostic::internal(problem).at(module, function, body, inst),
                None => Diagnostic::internal(problem).in_function(module, function),
            });
        }
    }
    Ok(())
}

fn check_body(module: &Module, function: FuncId, body: &Body) -> Result<(), Fault> {
    let signature = module.functions[function].params.iter().map(|param| param.ty);
    if !signature.eq(body.params.iter().map(|&param| body[param].ty)) {
        return Err(Fault { inst: None, problem: "the parameters differ from the signature" });
    }
    let positions = check_blocks(body)?;
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    let is_available = |value: Value, used: CodePosition| match module.as_const(value) {
        Some(Const::Global(global)) => !module.globals[*global].removed,
        Some(Const::Function(function)) => !module.functions[*function].removed,
        Some(_) => true,
        None => match value.as_inst().and_then(|id| positions[id]) {
            None => false,
            Some(defined) if defined.block == used.block => defined.index < used.index,
            // Structured control flow has blocks that nothing reaches, and everything dominates those.
            Some(_) if used.block != body.order[0] && dominators.parent(used.block).is_none() => true,
            Some(defined) => dominators.dominates(defined.block, used.block),
        },
    };
    for (id, inst) in body.code() {
        let position = positions[id].expect("every instruction of a block has a position");
        if let Op::Phi(from) = &inst.op {
            let mut listed = from.clone();
            let mut actual = cfg.predecessors[position.block].to_vec();
            listed.sort_unstable();
            actual.sort_unstable();
            if listed != actual || from.len() != inst.args.len() {
                return Err(Fault::at(id, "a phi does not list its block's predecessors"));
            }
        }
        for (number, &arg) in inst.args.iter().enumerate() {
            let used = match &inst.op {
                // A phi uses each value at the end of the block that it comes from.
                Op::Phi(from) => CodePosition { block: from[number], index: usize::MAX },
                _ => position,
            };
            if !is_available(arg, used) {
                return Err(Fault::at(id, "an operand is not defined here"));
            }
        }
        if !is_well_typed(module, function, body, inst) {
            return Err(Fault::at(id, "an instruction is ill-typed"));
        }
    }
    Ok(())
}

/// Checks the shape of each block, and returns where each instruction is.
fn check_blocks(body: &Body) -> Result<Positions, Fault> {
    let mut positions = Positions::new();
    for &param in &body.params {
        positions[param] = Some(CodePosition { block: body.order[0], index: 0 });
    }
    for &block in &body.order {
        let insts = &body.blocks[block].insts;
        let phi_count = body.phis(block).count();
        if insts.is_empty() {
            return Err(Fault { inst: None, problem: "a block is empty" });
        }
        for (index, &id) in (1..).zip(insts) {
            let op = &body[id].op;
            let is_misplaced =
                op.is_terminator() != (index == insts.len()) || matches!(op, Op::Phi(_)) != (index <= phi_count);
            if is_misplaced || positions[id].is_some() {
                return Err(Fault::at(id, "an instruction is out of place"));
            }
            positions[id] = Some(CodePosition { block, index });
        }
    }
    Ok(positions)
}

fn is_well_typed(module: &Module, function: FuncId, body: &Body, inst: &Inst) -> bool {
    let types = &module.types;
    let ty = inst.ty;
    let args: Vec<TypeId> = inst.args.iter().map(|&arg| module.type_of(body, arg)).collect();
    let points_to =
        |pointer, ty| types.is_pointer(pointer) && types.pointee(pointer).is_none_or(|pointee| pointee == ty);
    let is_mask_of = |mask, ty| types.lane(mask) == TypeId::BOOL && types.lanes(mask) == types.lanes(ty);
    match (&inst.op, &args[..]) {
        (Op::Binary(op), &[a, b]) => a == ty && b == ty && types.is_int(ty) == (*op < BinOp::FAdd),
        (Op::FNeg, &[a]) => a == ty,
        (Op::ICmp(_) | Op::FCmp(_), &[a, b]) => a == b && is_mask_of(ty, a),
        (Op::Cast(CastOp::Bitcast), &[a]) => types.bits(a) == types.bits(ty),
        (Op::Cast(CastOp::Trunc | CastOp::FpTrunc), &[a]) => {
            types.lanes(a) == types.lanes(ty) && types.bits(a) >= types.bits(ty)
        }
        (Op::Cast(CastOp::ZExt | CastOp::SExt), &[a]) => {
            types.lanes(a) == types.lanes(ty) && types.bits(a) < types.bits(ty)
        }
        (Op::Cast(_), &[a]) => types.lanes(a) == types.lanes(ty),
        (Op::Select, &[condition, a, b]) => {
            a == ty && b == ty && (condition == TypeId::BOOL || is_mask_of(condition, ty))
        }
        (Op::Phi(_), _) => args.iter().all(|&arg| arg == ty),
        (Op::Extract(path), &[composite]) => types.member_at(composite, path).ty == ty,
        (Op::Insert(path), &[composite, member]) => composite == ty && types.member_at(ty, path).ty == member,
        (Op::Construct, _) => types.members(ty).map(|member| member.ty).eq(args.iter().copied()),
        (Op::ExtractLane, &[vector, index]) => types.lane(vector) == ty && types.is_int(index),
        (Op::InsertLane, &[vector, lane, index]) => vector == ty && types.lane(ty) == lane && types.is_int(index),
        (Op::Shuffle(lanes), &[a, b]) => {
            a == b && types.lane(a) == types.lane(ty) && types.lanes(ty) as usize == lanes.len()
        }
        (Op::Alloca { ty: held, .. }, _) => points_to(ty, *held),
        (Op::Load { .. }, &[pointer]) => points_to(pointer, ty),
        (Op::Store { .. } | Op::Atomic(AtomicOp::Store, ..), &[pointer, value]) => points_to(pointer, value),
        (Op::Atomic(..), &[pointer, ref values @ ..]) => {
            points_to(pointer, ty) && values.iter().all(|&value| value == ty)
        }
        (Op::Offset(offset), &[base, ref indices @ ..]) => {
            types.lane(base) == types.lane(ty) && indices.len() == offset.strides.len() && types.has_pointers(ty)
        }
        (Op::MemCopy { .. }, &[to, from, length]) => {
            types.is_pointer(to) && types.is_pointer(from) && types.is_int(length)
        }
        (Op::MemSet { .. }, &[to, byte, length]) => types.is_pointer(to) && byte == TypeId::I8 && types.is_int(length),
        (Op::View(_) | Op::Chain { .. }, &[base, ..]) => types.is_pointer(base) && types.space(base) == types.space(ty),
        (Op::Binding, &[base, index]) => types.is_pointer(base) && types.is_pointer(ty) && types.is_int(index),
        (Op::BufferSize, &[pointer]) => types.is_pointer(pointer) && ty == TypeId::I32,
        (Op::Call(callee), _) => {
            let callee = &module.functions[*callee];
            let fixed = if callee.variadic { args.get(..callee.params.len()).unwrap_or(&args) } else { &args };
            !callee.removed
                && callee.result == ty
                && callee.params.iter().map(|param| param.ty).eq(fixed.iter().copied())
        }
        (Op::Branch(_), &[condition]) => condition == TypeId::BOOL,
        (Op::Switch(targets), _) => targets.len() == args.len() && args.iter().all(|&arg| arg == args[0]),
        (Op::Return, _) => args.first().copied().unwrap_or(TypeId::VOID) == module.functions[function].result,
        (Op::Meet(meeting), _) => args.len() == meeting.argument_count(),
        (Op::Lane, []) => ty == TypeId::I32,
        (Op::CallIndirect | Op::Native(_) | Op::Unsupported(_), _) => true,
        (Op::Fence(..) | Op::Jump(_) | Op::Unreachable | Op::Kill, []) => true,
        _ => false,
    }
}

/// Checks a rule of one phase. `problem` says what is wrong with an instruction, if anything is.
pub fn verify_each(module: &Module, problem: impl Fn((FuncId, InstId), &Inst) -> Option<&'static str>) -> Result<()> {
    for (function, body) in module.bodies() {
        for (id, inst) in body.values() {
            if let Some(problem) = problem((function, id), inst) {
                return Err(Diagnostic::internal(problem).at(module, function, body, id));
            }
        }
    }
    Ok(())
}
