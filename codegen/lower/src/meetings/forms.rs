//! Holds a station's meetings. Those of one *form* differ only in their operands, and become one instruction.
//!
//! The whole group executes each form. An invocation that is not at one of its sites passes operands that change nothing:
//!
//! ```text
//! if (c) sum = reduce_add(x); else return;      =>      sum = reduce_add(c ? x : 0); if (!c) return;
//! ```

use spirv::{GroupOperation, Op as Opcode};
use spv_infer_ir::*;
use spv_infer_targets::meetings::{identity, meet, reduction_identity};
use spv_infer_targets::native::{core_opcode, effect};

use super::station::{Station, Stop};

/// What an operand means to the other invocations.
#[derive(Clone, Copy)]
enum FormOperand {
    /// It is part of the form.
    Fixed,
    /// Nothing, unless one of them asks for it.
    Own,
    /// It counts towards their results, unless it is this identity.
    Share(Value),
    /// All must pass the same integer.
    Agreed,
}

/// Whether an operand of a native meeting is a scope, a literal, or something else that must be a constant.
fn is_fixed(module: &Module, inst: &Inst, position: usize) -> bool {
    let Some(opcode) = core_opcode(inst) else { return false };
    let is_literal = matches!(module.as_const(inst.args[position]), Some(Const::Literal(_)));
    position == 0
        || position >= 3
        || is_literal
        || matches!(opcode, Opcode::ControlBarrier)
        || position == 2 && matches!(opcode, Opcode::GroupNonUniformQuadSwap | Opcode::GroupNonUniformQuadBroadcast)
}

pub fn is_same_form(module: &Module, body: &Body, left: &Inst, right: &Inst) -> bool {
    let is_alike = |(position, (&a, &b)): (usize, (&Value, &Value))| {
        a == b || !is_fixed(module, left, position) && module.type_of(body, a) == module.type_of(body, b)
    };
    left.op == right.op
        && left.ty == right.ty
        && left.args.len() == right.args.len()
        && left.args.iter().zip(&right.args).enumerate().all(is_alike)
}

/// For each stop, the position of the first that has its form.
pub fn form_numbers(b: &Builder, stops: &[Stop]) -> Vec<usize> {
    let mut firsts = Vec::new();
    let number_of = |(position, stop): (usize, &Stop)| {
        let known =
            firsts.iter().copied().find(|&it: &usize| is_same_form(b, &b.body, &stops[it].meeting, &stop.meeting));
        firsts.extend(known.is_none().then_some(position));
        known.unwrap_or(position)
    };
    stops.iter().enumerate().map(number_of).collect()
}

/// `None` if an absent invocation has nothing harmless to pass, and must skip the instruction.
fn roles(b: &mut Builder, inst: &Inst) -> Option<Vec<FormOperand>> {
    use Opcode::*;
    let mut roles = vec![FormOperand::Own; inst.args.len()];
    if let Op::Meet(Meeting { party, exchange }) = inst.op {
        match exchange {
            Exchange::Ballot | Exchange::Poll => roles[party.argument_count()] = FormOperand::Share(b.bool(false)),
            Exchange::Reduce(op) => roles[party.argument_count()] = FormOperand::Share(reduction_identity(b, op)),
            Exchange::Nothing | Exchange::Shuffle | Exchange::Match => {}
        }
        return Some(roles);
    }
    let opcode = core_opcode(inst)?;
    for (position, role) in roles.iter_mut().enumerate() {
        *role = match opcode {
            _ if is_fixed(b, inst, position) => FormOperand::Fixed,
            GroupBroadcast | GroupNonUniformRotateKHR if position == 2 => FormOperand::Agreed,
            GroupBroadcast | GroupNonUniformRotateKHR => FormOperand::Own,
            GroupNonUniformShuffle | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp => FormOperand::Own,
            GroupNonUniformShuffleDown | GroupNonUniformQuadSwap | GroupNonUniformQuadBroadcast => FormOperand::Own,
            _ => FormOperand::Share(identity(b, opcode, b.ty(inst.args[position]))?),
        };
    }
    (opcode != GroupNonUniformElect).then_some(roles)
}

/// Whether an invocation that is not at this meeting can execute it, and change nothing.
pub fn can_be_joined(b: &mut Builder, inst: &Inst) -> bool {
    roles(b, inst).is_some()
}

/// Gives each stop's result. With `is_fenced`, the group has just passed a barrier that orders all memory.
pub fn hold(b: &mut Builder, station: &Station, released: Value, is_fenced: bool) -> Vec<Value> {
    let stops = station.stops;
    let numbers = form_numbers(b, stops);
    let mut results = Vec::new();
    let mut barriers = Vec::new();
    for (position, stop) in stops.iter().enumerate() {
        b.origin = stop.meeting.origin;
        let result = match stop.meeting.op {
            _ if numbers[position] != position => results[numbers[position]],
            Op::Meet(Meeting { party, exchange: Exchange::Nothing }) => {
                let party =
                    if matches!(party, Party::Masked | Party::Present) { Party::Present } else { Party::Workgroup };
                if !is_fenced && !barriers.contains(&party) {
                    barriers.push(party);
                    meet(b, party, Exchange::Nothing, TypeId::VOID, &[]);
                }
                b.undef(TypeId::VOID)
            }
            _ => {
                let members: Vec<&Stop> =
                    stops.iter().zip(&numbers).filter(|it| *it.1 == position).map(|it| it.0).collect();
                hold_form(b, station, &members, released)
            }
        };
        results.push(result);
    }
    results
}

fn hold_form(b: &mut Builder, station: &Station, members: &[&Stop], released: Value) -> Value {
    let like = &members[0].meeting;
    let is_member = |stop: &Stop| members.iter().any(|member| member.block == stop.block);
    let known_roles = roles(b, like);
    let mut args = Args::new();
    for (position, &first) in like.args.iter().enumerate() {
        let role = known_roles.as_ref().map_or(FormOperand::Own, |roles| roles[position]);
        let is_constant = first.as_const().is_some() && members.iter().all(|it| it.meeting.args[position] == first);
        let brought = |b: &mut Builder, absent| {
            station.value(b, absent, |_, stop| is_member(stop).then(|| stop.meeting.args[position]))
        };
        args.push(match role {
            FormOperand::Share(identity) => {
                let share = brought(b, identity);
                b.select(released, share, identity)
            }
            _ if is_constant => first,
            FormOperand::Fixed => first,
            FormOperand::Own | FormOperand::Agreed => {
                let zero = b.module.zero(b.ty(first));
                let own = brought(b, zero);
                if let FormOperand::Agreed = role { agree(b, like.args[0], own) } else { own }
            }
        });
    }
    let emit = |b: &mut Builder| b.with_flags(like.flags, |b| b.emit(like.op.clone(), like.ty, &args));
    if known_roles.is_some() {
        return emit(b);
    }
    let is_here = station.is_at(b, is_member);
    let takes_part = b.binary(BinOp::And, is_here, released);
    b.if_else(takes_part, |b, takes_part| vec![if takes_part { emit(b) } else { b.undef(like.ty) }])[0]
}

/// The integer of those that have one, where the others have 0.
fn agree(b: &mut Builder, scope: Value, own: Value) -> Value {
    let reduce = b.literal(GroupOperation::Reduce as u32);
    b.map_lanes(b.ty(own), &[own], |b, lane| effect(b, Opcode::GroupUMax, b.ty(lane[0]), &[scope, reduce, lane[0]]))
}
