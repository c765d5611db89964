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
mod registers;
mod special;
mod step;
mod syntax;
mod textures;

use spv_infer_core::ir::*;
use spv_infer_core::{PTX_CONSTRAINTS, quoted_assembly};

use super::NO_GRID_SYNC;
use super::operations::types::{self, Type, reinterpret, size_in_bits};
use super::warps::Warp;
use crate::stage1_builtins::call::{Call, Declaration, Lowering, lowering};
use crate::support::native::unsupported;
use crate::support::warps::ptx_text;
pub use comparisons::INTEGER_PREDICATES;
use registers::{CARRY, Registers};
pub use special::launch_value;
use step::Step;
use syntax::{Instruction, Statement};

const NO_TENSOR_CORES: &str = "tensor-core instructions are not supported; compile the program's path without them";
const NO_CLOCK: &str = "a device's clock cannot be read; time the launch from the host";
const NO_CLUSTERS: &str = "clusters of blocks are not supported; compile for an architecture before sm_90";

/// Why a statement or an intrinsic is refused, by a part of its text.
const REASONS: [(&str, &str); 13] = [
    ("mma.", NO_TENSOR_CORES),
    ("ldmatrix", NO_TENSOR_CORES),
    ("stmatrix", NO_TENSOR_CORES),
    ("movmatrix", NO_TENSOR_CORES),
    ("tcgen05", NO_TENSOR_CORES),
    ("envreg", NO_GRID_SYNC),
    ("reserved_smem", "a tile of more than 32 threads is not supported; use the block, or tiles of a warp"),
    ("clock", NO_CLOCK),
    ("globaltimer", NO_CLOCK),
    ("cluster", NO_CLUSTERS),
    ("mbarrier", "barriers in memory are not supported; use __syncthreads"),
    ("cube", "cube maps are not supported; use a layered texture"),
    ("tld4", "gathering from a texture is not supported; read the four texels"),
];

pub fn reason_to_refuse(text: &str) -> Option<&'static str> {
    REASONS.iter().find(|(part, _)| text.contains(part)).map(|&(_, reason)| reason)
}

/// A statement that the program wrote.
pub fn inline_statement(d: &Declaration) -> Option<Lowering> {
    let (text, constraints) = (ptx_text(d.function)?, d.function.metadata(PTX_CONSTRAINTS)?.as_text()?);
    // An input whose constraint is a number starts out in that output's register too.
    let inputs = constraints.split(',').filter(|constraint| !constraint.starts_with(['=', '~']));
    let ties = inputs.map(|constraint| constraint.parse().ok()).collect();
    let is_plain = !constraints.contains('*');
    let statements = syntax::parse(text).filter(|_| is_plain);
    Program { statements, ties, warp: Warp::usual(d.profile), shown: quoted_assembly(text) }.lowering()
}

/// The PTX that one of `nvvm_collectives` is another name for. Its results are numbered first, and then its parameters.
pub fn translation(d: &Declaration, text: &str) -> Option<Lowering> {
    let (statements, shown) = (syntax::parse(&format!("{text};")), format!("@{}", d.name));
    Program { statements, ties: Vec::new(), warp: Warp::usual(d.profile), shown }.lowering()
}

struct Program {
    /// `None` if the text could not be parsed.
    statements: Option<Vec<Statement>>,
    ties: Vec<Option<usize>>,
    warp: Warp,
    /// What a refusal calls it.
    shown: String,
}

impl Program {
    fn lowering(self) -> Option<Lowering> {
        lowering(move |b, call| {
            let mut culprit = None;
            let result = b.with_flags(Flags::NONE, |b| self.run(b, call, &mut culprit));
            result.unwrap_or_else(|| unsupported(b, call.ty, &self.refusal(culprit)))
        })
    }

    fn refusal(&self, culprit: Option<&Instruction>) -> String {
        let reason = match (culprit, reason_to_refuse(&format!("{culprit:?} {}", self.shown))) {
            (_, Some(reason)) => reason.to_owned(),
            (Some(Instruction { opcode, .. }), _) => {
                format!("this form of the PTX instruction `{opcode}` is not supported; write it in CUDA C++")
            }
            (None, _) => "this is not straight-line PTX on registers; write it in CUDA C++".to_owned(),
        };
        format!("{}: {reason}", self.shown)
    }

    /// If an instruction is why there is no result, it is left in `culprit`.
    fn run<'a>(&'a self, b: &mut Builder, call: &Call, culprit: &mut Option<&'a Instruction>) -> Option<Value> {
        let outputs: Vec<TypeId> = match call.ty {
            TypeId::VOID => Vec::new(),
            ty if b.types.as_struct(ty).is_some() => b.types.members(ty).map(|member| member.ty).collect(),
            ty => vec![ty],
        };
        let mut registers = self.bind(b, &outputs, &call.args)?;
        for statement in self.statements.as_ref()? {
            match statement {
                Statement::OpenBlock => registers.open_block(),
                Statement::CloseBlock => registers.close_block()?,
                Statement::Declare { ty, names } => {
                    for name in names {
                        registers.declare(name, Type::parse(ty)?.size_in_bits(), None);
                    }
                }
                Statement::Instruction(instruction) => {
                    *culprit = Some(instruction);
                    guarded(b, &self.warp, &mut registers, instruction)?;
                    *culprit = None;
                }
            }
        }
        let mut results = Vec::new();
        for (number, &ty) in outputs.iter().enumerate() {
            let value = registers.get(&format!("${number}")).unwrap_or_else(|| b.undef(ty));
            results.push(reinterpret(b, value, ty, false)?);
        }
        Some(match results[..] {
            [] => b.undef(call.ty),
            [only] if b.ty(only) == call.ty => only,
            _ => b.construct(call.ty, &results),
        })
    }

    fn bind(&self, b: &Builder, outputs: &[TypeId], args: &[Value]) -> Option<Registers> {
        let mut registers = Registers::default();
        registers.declare(CARRY, 1, None);
        let inputs = args.iter().map(|&arg| (b.ty(arg), Some(arg)));
        for (number, (ty, value)) in outputs.iter().map(|&ty| (ty, None)).chain(inputs).enumerate() {
            registers.declare(&format!("${number}"), size_in_bits(&b.types, ty)?, value);
        }
        for (tie, &arg) in self.ties.iter().zip(args) {
            if let Some(output) = tie {
                registers.set(&format!("${output}"), arg)?;
            }
        }
        Some(registers)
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
fn guarded(b: &mut Builder, warp: &Warp, registers: &mut Registers, instruction: &Instruction) -> Option<()> {
    let mut parts = instruction.opcode.split('.');
    let (name, modifiers) = (parts.next()?, parts.collect());
    let mut step = Step { b, warp, registers, instruction, name, modifiers, results: Vec::new() };
    let guard = match &instruction.guard {
        Some(atom) => Some(step.value(atom, Type::PREDICATE)?),
        None => None,
    };
    let mut bypass = None;
    if let Some(guard) = guard.filter(|_| SKIPPED.contains(&name)) {
        let [taken, skipped] = [step.b.new_block(), step.b.new_block()];
        step.b.branch(guard, taken, skipped);
        (step.b.block, bypass) = (taken, Some(skipped));
    }
    let is_understood = execute(&mut step).is_some() && step.modifiers.is_empty();
    let Step { b, registers, mut results, .. } = step;
    // The blocks must be joined even if the statement is about to be refused.
    if let Some(skipped) = bypass {
        let (taken, after) = (b.block, b.new_block());
        b.jump(after);
        b.block = skipped;
        b.jump(after);
        b.block = after;
        for (_, value) in &mut results {
            let (ty, nothing) = (b.ty(*value), b.module.zero(b.ty(*value)));
            *value = b.phi(ty, &[(taken, *value), (skipped, nothing)]);
        }
    }
    for (name, mut value) in results {
        if let (Some(guard), Some(old)) = (guard, registers.get(name)) {
            let old = reinterpret(b, old, b.ty(value), false)?;
            value = b.select(guard, value, old);
        }
        registers.set(name, value)?;
    }
    is_understood.then_some(())
}

fn execute(s: &mut Step) -> Option<()> {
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
