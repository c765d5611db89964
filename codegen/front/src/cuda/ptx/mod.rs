//! PTX, NVIDIA's virtual instruction set. A statement is executed symbolically: each register holds a value of the IR.
//!
//! ```text
//! asm("{ .reg .pred p; setp.lt.s32 p, $1, 0; selp.b32 $0, 1, $1, p; }")(%x)    =>    select (%x < 0), 1, %x
//! ```
//!
//! `syntax` parses the text. `execute` is the table that finds each instruction's file, and `step` has what those
//! files are written in. Any other opcode is left to `arithmetic`, which decodes it to an `Operation`.

mod arithmetic;
mod carries;
mod collectives;
mod comparisons;
mod memory;
mod refusals;
mod registers;
mod special;
mod step;
mod syntax;
mod textures;

pub use comparisons::INTEGER_PREDICATES;
use refusals::NO_BRANCHES;
pub use refusals::reason_to_refuse;
use registers::{CARRY, RegisterFile};
pub use special::{launch_value, read as read_special};
use spv_infer_import::{PTX_CONSTRAINTS, quoted_assembly};
use spv_infer_ir::*;
use spv_infer_targets::native::unsupported;
use step::PtxStep;
use syntax::{PtxInstruction, Statement, ptx_text};

use super::operations::types;
use super::operations::types::{PtxType, reinterpret, size_in_bits};
use super::warps::Warp;
use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};

/// A statement that the program wrote.
pub fn inline_statement(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let text = ptx_text(d.function)?;
    let constraints = d.function.metadata(PTX_CONSTRAINTS)?.as_text()?;
    // An input whose constraint is a number starts out in that output's register too.
    let inputs = constraints.split(',').filter(|constraint| !constraint.starts_with(['=', '~']));
    let ties = inputs.map(|constraint| constraint.parse().ok()).collect();
    // LLVM puts a number here, to keep the names of one copy of a statement from another's.
    let numbered = text.replace("${:uid}", "0");
    let statements = match syntax::parse(&numbered) {
        _ if constraints.contains('*') => Err(refusals::MEMORY_OPERAND.to_owned()),
        parsed => parsed.map_err(refusals::of_text),
    };
    if let Ok(statements) = &statements {
        carries::prepare(module, statements);
    }
    let program = InlinePtx { statements, ties, warp: Warp::usual(d.profile) };
    let shown = quoted_assembly(text);
    lowering(move |b, call| {
        let result = b.with_flags(Flags::NONE, |b| program.run(b, call));
        result.unwrap_or_else(|reason| unsupported(b, call.ty, &format!("{shown}: {reason}")))
    })
}

struct InlinePtx {
    /// Or why the text cannot be read.
    statements: Result<Vec<Statement>, String>,
    ties: Vec<Option<usize>>,
    warp: Warp,
}

impl InlinePtx {
    /// The result, or why the statement is refused.
    fn run(&self, b: &mut Builder, call: &BuiltInCall) -> Result<Value, String> {
        let outputs: Vec<TypeId> = match call.ty {
            TypeId::VOID => Vec::new(),
            ty if b.types.as_struct(ty).is_some() => b.types.members(ty).map(|member| member.ty).collect(),
            ty => vec![ty],
        };
        let mut registers = self.bind(b, &outputs, &call.args)?;
        let statements = self.statements.as_ref()?;
        let earlier_carry = carries::restore(b, statements);
        registers.declare(CARRY, 1, earlier_carry);
        for statement in statements {
            match statement {
                Statement::OpenBlock => registers.open_block(),
                Statement::CloseBlock => registers.close_block().ok_or(refusals::OPEN_BLOCK)?,
                Statement::Declare { ty, names } => {
                    let ty =
                        PtxType::parse(ty).ok_or_else(|| format!("a register of the type `.{ty}` is not supported"))?;
                    for name in names {
                        registers.declare(name, ty.size_in_bits(), None);
                    }
                }
                Statement::Instruction(instruction) => guarded(b, &self.warp, &mut registers, instruction)?,
            }
        }
        if let Some(carry) = registers.get(CARRY).filter(|&carry| Some(carry) != earlier_carry) {
            carries::save(b, carry);
        }
        let mut results = Vec::new();
        for (number, &ty) in outputs.iter().enumerate() {
            let name = format!("${number}");
            let value = registers.get(&name).unwrap_or_else(|| b.undef(ty));
            results.push(reinterpret(b, value, ty, false).ok_or_else(|| refusals::of_type(&name))?);
        }
        Ok(match results[..] {
            [] => b.undef(call.ty),
            [only] if b.ty(only) == call.ty => only,
            _ => b.construct(call.ty, &results),
        })
    }

    fn bind(&self, b: &Builder, outputs: &[TypeId], args: &[Value]) -> Result<RegisterFile, String> {
        let mut registers = RegisterFile::default();
        let inputs = args.iter().map(|&arg| (b.ty(arg), Some(arg)));
        for (number, (ty, value)) in outputs.iter().map(|&ty| (ty, None)).chain(inputs).enumerate() {
            let name = format!("${number}");
            registers.declare(&name, size_in_bits(&b.types, ty).ok_or_else(|| refusals::of_type(&name))?, value);
        }
        for (tie, &arg) in self.ties.iter().zip(args) {
            if let Some(output) = tie {
                let name = format!("${output}");
                registers.set(&name, arg).ok_or_else(|| refusals::of_register(&name))?;
            }
        }
        Ok(registers)
    }
}

/// An instruction with one of these names may fault or be seen, so a false guard must skip it. Any other is computed
/// in any case, and its result is then chosen or not.
const SKIPPED: [&str; 19] = [
    "ld",
    "ldu",
    "st",
    "atom",
    "red",
    "cp",
    "suld",
    "sust",
    "div",
    "rem",
    "bar",
    "barrier",
    "shfl",
    "vote",
    "match",
    "redux",
    "activemask",
    "elect",
    "tex",
];

/// Runs an instruction under its guard, if it has one, and updates the registers.
fn guarded(
    b: &mut Builder,
    warp: &Warp,
    registers: &mut RegisterFile,
    instruction: &PtxInstruction,
) -> Result<(), String> {
    let mut parts = instruction.opcode.split('.');
    let name = parts.next().unwrap_or_default();
    let modifiers = parts.collect();
    let mut step = PtxStep { b, warp, registers, instruction, name, modifiers, results: Vec::new(), fault: None };
    let guard = match &instruction.guard {
        Some(atom) => Some(step.value(atom, PtxType::PREDICATE).ok_or_else(|| of_step(&step))?),
        None => None,
    };
    let mut bypass = None;
    if let Some(guard) = guard.filter(|_| SKIPPED.contains(&name)) {
        let [taken, skipped] = [step.b.new_block(), step.b.new_block()];
        step.b.branch(guard, taken, skipped);
        step.b.block = taken;
        bypass = Some(skipped);
    }
    let outcome = match execute(&mut step) {
        Some(()) => check_modifiers(&step),
        None => Err(of_step(&step)),
    };
    let PtxStep { b, registers, mut results, .. } = step;
    // The blocks must be joined even if the statement is about to be refused.
    if let Some(skipped) = bypass {
        let taken = b.block;
        let after = b.new_block();
        b.jump(after);
        b.block = skipped;
        b.jump(after);
        b.block = after;
        for (_, value) in &mut results {
            let ty = b.ty(*value);
            let nothing = b.zero(ty);
            *value = b.phi(ty, &[(taken, *value), (skipped, nothing)]);
        }
    }
    for (name, mut value) in results {
        if let (Some(guard), Some(old)) = (guard, registers.get(name)) {
            let old = reinterpret(b, old, b.ty(value), false).ok_or_else(|| refusals::of_type(name))?;
            value = b.select(guard, value, old);
        }
        registers.set(name, value).ok_or_else(|| refusals::of_register(name))?;
    }
    outcome
}

fn execute(s: &mut PtxStep) -> Option<()> {
    let has_second = matches!(s.name, "setp" | "shfl" | "match" | "elect");
    if s.instruction.second.is_some() && !has_second {
        return None;
    }
    match s.name {
        "mov" => memory::copy(s),
        "ld" | "ldu" => memory::load(s),
        "st" => memory::store(s),
        "atom" | "red" => memory::atomic(s),
        "membar" | "fence" => memory::fence(s),
        "cvta" => memory::change_space(s),
        "isspacep" => memory::test_space(s),
        "cp" => memory::copy_asynchronously(s),
        "set" | "setp" => comparisons::compare(s),
        "testp" => comparisons::test_class(s),
        "selp" | "slct" => comparisons::select(s),
        "shfl" => collectives::shuffle(s),
        "vote" => collectives::vote(s),
        "match" => collectives::match_values(s),
        "redux" => collectives::reduce(s),
        "activemask" | "elect" => collectives::active_lanes(s),
        "bar" | "barrier" => collectives::barrier(s),
        "tex" => textures::sample(s),
        "suld" | "sust" => textures::access_surface(s),
        // These are hints, or are for a debugger or a profiler.
        "prefetch" | "prefetchu" | "nanosleep" | "pmevent" | "brkpt" => {
            s.modifiers.clear();
            Some(())
        }
        "add" | "addc" | "sub" | "subc" if !s.has_floats() => carries::add(s),
        "mul" | "mad" | "madc" if !s.has_floats() => carries::multiply(s),
        _ => arithmetic::compute(s),
    }
}

/// For an instruction that could not be executed.
fn of_step(s: &PtxStep) -> String {
    let opcode = &s.instruction.opcode;
    match s.name {
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" => NO_BRANCHES.to_owned(),
        _ if let Some(fault) = &s.fault => fault.clone(),
        _ if let Some(reason) = reason_to_refuse(opcode) => reason.to_owned(),
        _ => format!("this form of the PTX instruction `{opcode}` is not supported; write it in CUDA C++"),
    }
}

/// Refuses an instruction that was executed, if nothing took one of its modifiers.
fn check_modifiers(s: &PtxStep) -> Result<(), String> {
    let Some(modifier) = s.modifiers.first() else { return Ok(()) };
    let opcode = &s.instruction.opcode;
    let plain = || format!("`.{modifier}` is not supported in the PTX instruction `{opcode}`");
    Err(reason_to_refuse(modifier).map_or_else(plain, str::to_owned))
}
