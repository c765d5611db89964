//! SPIR-V-friendly IR: a call to `__spirv_Name` is the instruction `OpName`, with its operands as the grammar lists them.
//!
//! Most go through `by_grammar`, which needs no code for each instruction. Those that the IR has an operation for, such
//! as `__spirv_AtomicIAdd`, become that operation, so that later passes understand them.

mod matrices;
mod signatures;

use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, OperandKind, OperandQuantifier};
use spirv::{Op as Opcode, OpenclStd100Op as Std};
use spv_infer_ir::*;
use spv_infer_targets::lanes::{fold_lanes, truth};
use spv_infer_targets::native;
use spv_infer_targets::native::unsupported;

use crate::call::{BuiltInCall, CallLowering, Declaration, lowering, require};
use crate::opencl::{atomics, convert, images, intel, maths, memory, printing, work_items};
use crate::tables::{AXES, look_up};

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let name = d.name.strip_prefix("__spirv_")?;
    if let Some(name) = name.strip_prefix("ocl_") {
        // A suffix such as `_Rfloat4` names the result type.
        let name = name.split_once("_R").map_or(name, |(name, _)| name);
        return (printing::resolve(module, d))
            .or_else(|| memory::by_name(module, d, name))
            .or_else(|| maths::instruction(module, d, maths::grammar(name)?));
    }
    let (base, suffix) = name.split_once('_').unwrap_or((name, ""));
    if let Ok(built_in) = base.strip_prefix("BuiltIn").unwrap_or(base).parse() {
        return work_items::query(module, d, built_in, look_up(&AXES, suffix));
    }
    let grammar = native::instruction_named(base)?;
    if let Some(lowering) = intel::instruction(module, d, grammar.opcode) {
        return Some(lowering);
    } else if let Some(lowering) = matrices::instruction(module, d, grammar.opcode) {
        return Some(lowering);
    }
    // The IR has no arithmetic on matrices and on `bfloat`.
    let is_foreign = |&ty: &TypeId| module.types.is_bfloat(ty) || matrices::element(&module.types, ty).is_some();
    if d.params.iter().chain([&d.result]).any(is_foreign) && !matches!(grammar.opcode, Opcode::Load | Opcode::Store) {
        return by_grammar(module, d, grammar);
    }
    let convert = |signed| convert::conversion(module, d, suffix, signed);
    match grammar.opcode {
        Opcode::ConvertFToU | Opcode::ConvertUToF | Opcode::UConvert | Opcode::FConvert => convert([false; 2]),
        Opcode::ConvertFToS | Opcode::ConvertSToF | Opcode::SConvert => convert([true; 2]),
        Opcode::SatConvertSToU => convert::conversion(module, d, "sat", [true, false]),
        Opcode::SatConvertUToS => convert::conversion(module, d, "sat", [false, true]),
        Opcode::GenericCastToPtrExplicit => memory::checked_cast(d),
        Opcode::GenericCastToPtr | Opcode::PtrCastToGeneric => {
            d.fits("p:p p:pi").and(lowering(|b, call| b.cast(CastOp::Space, call.args[0], call.ty)))
        }
        Opcode::Load => d.fits("*:p *:pi *:pii").and(lowering(|b, call| access(b, call, 1))),
        Opcode::Store => d.fits("v:p* v:p*i v:p*ii").and(lowering(|b, call| access(b, call, 2))),
        Opcode::Select => d.fits("*:I==").and(lowering(|b, call| {
            let [condition, if_true, if_false] = leading(&call.args);
            let condition = truth(b, condition);
            b.select(condition, if_true, if_false)
        })),
        opcode @ (Opcode::Any | Opcode::All) => d.fits("i:I").and(lowering(move |b, call| {
            let conditions = truth(b, call.args[0]);
            let answer = fold_lanes(b, if opcode == Opcode::Any { BinOp::Or } else { BinOp::And }, conditions);
            b.resize(answer, call.ty, false)
        })),
        // Before SPIR-V 1.5, a broadcast takes only a constant id.
        Opcode::GroupNonUniformBroadcast => {
            by_grammar(module, d, INSTRUCTION_TABLE.get(Opcode::GroupNonUniformShuffle))
        }
        // The image says what the result's type is, whatever the declaration does.
        Opcode::SampledImage => {
            d.fits("h:hh")?;
            let sampled = images::sampled_type(&mut module.types, d.params[0])?;
            lowering(move |b, call| native::pure(b, Opcode::SampledImage, sampled, &call.args))
        }
        Opcode::SpecConstant => d.fits("i:ii f:if").and(lowering(specialised)),
        Opcode::SpecConstantComposite | Opcode::CompositeConstruct => with_result(module, d, |b, call| {
            match !call.args.is_empty()
                && b.types.member_count(call.ty) == call.args.len() as u64
                && b.types.members(call.ty).zip(&call.args).all(|(member, &arg)| member.ty == b.ty(arg))
            {
                true => b.construct(call.ty, &call.args),
                false => {
                    unsupported(b, call.ty, "a composite needs one argument for each member, of that member's type")
                }
            }
        }),
        opcode @ (Opcode::IAddCarry | Opcode::ISubBorrow | Opcode::UMulExtended | Opcode::SMulExtended) => {
            d.fits("?:II v:pII")?;
            with_result(module, d, move |b, call| double_width(b, opcode, call))
        }
        opcode if base.starts_with("Atomic") => atomics::instruction(d, opcode),
        _ => by_grammar(module, d, grammar),
    }
}

/// A load or a store, whose `operands` may be followed by a memory operand and an alignment.
fn access(b: &mut Builder, call: &BuiltInCall, operands: usize) -> Value {
    let number = |index| call.args.get(operands + index).and_then(|&arg| b.as_bits(arg));
    let mask = spirv::MemoryAccess::from_bits_truncate(number(0).unwrap_or(0) as u32);
    let ty = if operands == 1 { call.ty } else { b.ty(call.args[1]) };
    let align = number(1).filter(|align: &u64| align.is_power_of_two()).unwrap_or(b.types.align(ty)) as u32;
    let flags = Flags::VOLATILE.when(mask.contains(spirv::MemoryAccess::VOLATILE))
        | Flags::NON_TEMPORAL.when(mask.contains(spirv::MemoryAccess::NONTEMPORAL));
    let op = if operands == 1 { Op::Load { align } } else { Op::Store { align } };
    b.with_flags(flags, |b| b.emit(op, call.ty, &call.args[..operands]))
}

/// The instructions that give a low and a high half, which some OpenCL drivers cannot link.
fn double_width(b: &mut Builder, opcode: Opcode, call: &BuiltInCall) -> Value {
    let [x, y] = leading(&call.args);
    let ty = b.ty(x);
    if b.ty(y) != ty || !b.types.members(call.ty).map(|member| member.ty).eq([ty; 2]) {
        return unsupported(b, call.ty, &format!("Op{opcode:?} needs one type for its two operands and two results"));
    }
    let (low, high) = match opcode {
        Opcode::IAddCarry => {
            let sum = b.binary(BinOp::Add, x, y);
            (sum, b.icmp(IntPredicate::Ult, sum, x))
        }
        Opcode::ISubBorrow => (b.binary(BinOp::Sub, x, y), b.icmp(IntPredicate::Ult, x, y)),
        Opcode::UMulExtended => (b.binary(BinOp::Mul, x, y), maths::extended(b, Std::u_mul_hi, &call.args)),
        _ => (b.binary(BinOp::Mul, x, y), maths::extended(b, Std::s_mul_hi, &call.args)),
    };
    let high = b.resize(high, ty, false);
    b.construct(call.ty, &[low, high])
}

fn specialised(b: &mut Builder, call: &BuiltInCall) -> Value {
    match (b.as_bits(call.args[0]), b.as_bits(call.args[1])) {
        (Some(id), Some(default)) => b.constant(call.ty, Const::Specialised { id: id as u32, default }),
        _ => unsupported(b, call.ty, "a specialisation constant's id and default must be constants"),
    }
}

/// Lets `emit` see a function that returns through `sret` as one that returns a value.
fn with_result(
    module: &Module,
    d: &Declaration,
    emit: impl Fn(&mut Builder, &BuiltInCall) -> Value + 'static,
) -> Option<CallLowering> {
    let Some(ty) = d.function.params.first().filter(|param| param.is_result).and_then(|param| param.declared) else {
        return lowering(emit);
    };
    let align = module.types.align(ty) as u32;
    lowering(move |b, call| {
        let result = emit(b, &BuiltInCall { args: Args::from_slice(&call.args[1..]), ty });
        b.store(call.args[0], result, align);
        result
    })
}

#[derive(Clone, Copy)]
enum OperandRole {
    Value,
    Condition,
    Literal,
    Pointer(TypeId),
}

fn by_grammar(module: &mut Module, d: &Declaration, grammar: &'static Instruction) -> Option<CallLowering> {
    use Opcode::*;
    let opcode = grammar.opcode;
    let name = grammar.opname;
    // Types, constants, annotations and control flow are not things that a call can stand for.
    let within = |first: Opcode, last: Opcode| (first as u32..=last as u32).contains(&(opcode as u32));
    let structural = rspirv::grammar::reflect::is_block_terminator(opcode)
        || within(SourceContinued, Variable)
        || within(AccessChain, GroupMemberDecorate)
        || within(Phi, Label)
        || within(ModuleProcessed, DecorateId)
        || name.starts_with("Type")
        || name.starts_with("Untyped");
    let skipped = usize::from(d.function.params.first().is_some_and(|param| param.is_result));
    let has_result = grammar.operands.iter().any(|operand| operand.kind == OperandKind::IdResultType);
    let structural = structural && !matches!(opcode, ConstantSampler | GenericPtrMemSemantics);
    require(!structural && (has_result == (d.result != TypeId::VOID || skipped == 1)))?;

    let listed = &grammar.operands[if has_result { 2 } else { 0 }..];
    let required = listed.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
    let open_ended = listed.last().is_some_and(|last| last.quantifier != OperandQuantifier::One)
        || listed.iter().any(|operand| operand.kind == OperandKind::ImageOperands);
    let count = d.params.len() - skipped;
    require(count == required || (count > required && open_ended))?;
    signatures::check(&module.types, d, opcode)?;

    let votes = matches!(opcode, GroupAny | GroupAll | GroupNonUniformAny | GroupNonUniformAll)
        || name.contains("Logical") && opcode != CopyLogical;
    let takes_conditions = votes || opcode == GroupNonUniformBallot;
    let mut operands = Vec::new();
    for (index, param) in d.function.params[skipped..].iter().enumerate() {
        let is_id = match listed.get(index).or(listed.last())?.kind {
            OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => true,
            OperandKind::ImageOperands => index >= listed.len(),
            _ => false,
        };
        let is_scope = listed.get(index).is_some_and(|operand| operand.kind == OperandKind::IdScope);
        operands.push(match is_id {
            false => OperandRole::Literal,
            true if module.types.is_pointer(param.ty) => OperandRole::Pointer(match opcode {
                GroupWaitEvents => module.types.opaque("spirv.Event", &[], &[]),
                // A matrix's stride counts what the pointer points to.
                _ => (param.hint.or(param.by_value))
                    .or_else(|| d.params.iter().chain([&d.result]).find_map(|&ty| matrices::element(&module.types, ty)))
                    .unwrap_or(TypeId::I8),
            }),
            true if takes_conditions && !is_scope && index < required && module.types.is_int(param.ty) => {
                OperandRole::Condition
            }
            true => OperandRole::Value,
        });
    }
    let classifies = signatures::classifies(opcode);
    let gives_condition =
        (votes || classifies || within(IEqual, FUnordGreaterThanEqual)) && module.types.is_int(d.result);
    let op = native::core(opcode, if classifies { NativeKind::Lanewise } else { NativeKind::Effect });
    with_result(module, d, move |b, call| {
        let mut args = Args::new();
        for ((&arg, &operand), number) in call.args.iter().zip(&operands).zip(1..) {
            args.push(match (operand, b.as_bits(arg)) {
                (OperandRole::Value, _) => arg,
                (OperandRole::Condition, _) => truth(b, arg),
                (OperandRole::Pointer(pointee), _) => b.view(arg, pointee),
                (OperandRole::Literal, Some(word)) => b.literal(word as u32),
                (OperandRole::Literal, None) => {
                    return unsupported(b, call.ty, &format!("operand {number} of Op{name} must be a constant"));
                }
            });
        }
        if !gives_condition {
            return b.emit(op.clone(), call.ty, &args);
        }
        let mask = b.types.with_lane(call.ty, TypeId::BOOL);
        let condition = b.emit(op.clone(), mask, &args);
        // As in OpenCL C, each true lane of a vector has all of its bits set.
        b.resize(condition, call.ty, b.types.is_vector(call.ty))
    })
}
