//! Properties of the solver, read from its JSON report.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use arbitrary::Unstructured;
use serde_json::Value;
use spv_infer::{Source, Target};

use super::{both_targets, compile_or_refuse, compile_valid, describe, options};
use crate::generate::{Constraints, Spelling, WellTyped};
use crate::validate::validate;

struct Answers {
    /// Function, pointer and pointee. A function's instances share its name.
    pointees: BTreeSet<[String; 3]>,
    casts: u64,
}

fn solve(text: &str, target: Target) -> Result<Answers> {
    let report = spv_infer::infer(&[Source::new("generated.ll", text)], &options(target, &[]))?;
    let report: Value = serde_json::from_str(&report.json())?;
    let string = |value: &Value| value.as_str().map(str::to_owned).with_context(|| format!("{value} is no text"));
    let mut pointees = BTreeSet::new();
    for function in report["functions"].as_array().context("no functions")? {
        for pointer in function["pointers"].as_array().context("no pointers")? {
            pointees.insert([string(&function["name"])?, string(&pointer["name"])?, string(&pointer["pointee"])?]);
        }
    }
    Ok(Answers { pointees, casts: report["summary"]["casts"].as_u64().context("no summary")? })
}

/// The fallback is `i8`. So with its own bytes widened, a module must come out with no 8-bit type at all.
pub fn has_no_fallback(text: &str, target: Target) -> Result<()> {
    let mut widened = text.replace("i8", "i16");
    for gep in ["getelementptr", "getelementptr inbounds"] {
        widened = widened.replace(&format!("{gep} i16,"), &format!("{gep} i8,"));
    }
    let Some(compiled) = compile_or_refuse(&widened, &options(target, &[]))? else { return Ok(()) };
    ensure!(!compiled.assembly().contains("OpTypeInt 8 "), "the output for {target} has a fallback:\n{widened}");
    Ok(())
}

/// The solver finds the types of a well-typed program again, in any order and either spelling.
pub fn well_typed(bytes: &[u8]) -> Result<()> {
    let program = WellTyped::generate(&mut Unstructured::new(bytes));
    let order = Some(bytes.iter().map(|&byte| u64::from(byte)).sum());
    for (spelling, order) in [(Spelling::Typed, None), (Spelling::Typed, order), (Spelling::ByteOffsets, order)] {
        let rendering = program.render(spelling, order);
        let has_byte_offsets = spelling == Spelling::ByteOffsets || rendering.text.contains("x i8], ptr");
        let check = || {
            let answers = solve(&rendering.text, Target::OPENCL)?;
            for truth in &rendering.pointees {
                let found =
                    answers.pointees.iter().filter(|answer| answer[0] == truth.function && answer[1] == truth.value);
                let found: Vec<String> = found.map(|answer| opaque(&answer[2])).collect();
                ensure!(!found.is_empty(), "%{} has no pointee", truth.value);
                // With byte offsets, a pointer to a first member is also the pointer to what it is in. A GEP on an
                // array of bytes is such an offset, however it is spelled.
                let is_aggregate = |ty: &str| ty.starts_with(['{', '%', '[', '<']);
                let is_ambiguous = |ty| has_byte_offsets && (is_aggregate(ty) || is_aggregate(&truth.ty));
                let is_right = found.iter().all(|ty| *ty == truth.ty || is_ambiguous(ty));
                let is_known = truth.determined && !found.iter().chain([&truth.ty]).any(|ty| ty.contains("x i8]"));
                ensure!(is_right || !is_known, "%{} points to {found:?}, not {}", truth.value, truth.ty);
            }
            ensure!(spelling != Spelling::Typed || answers.casts == 0, "there are {} casts", answers.casts);
            has_no_fallback(&rendering.text, Target::VULKAN)
        };
        check().with_context(|| rendering.text.clone())?;
    }
    Ok(())
}

/// A type as LLVM writes it, with no pointees. The generator's only such pointers are global, alone or in arrays.
fn opaque(ty: &str) -> String {
    match ty.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).and_then(|rest| rest.split_once(" x ")) {
        _ if ty.ends_with('*') => "ptr addrspace(1)".to_owned(),
        Some((length, element)) => format!("[{length} x {}]", opaque(element)),
        None => ty.to_owned(),
    }
}

/// Whatever the constraints, every pointer gets a pointee that their order does not change, and it compiles.
pub fn constraints(bytes: &[u8]) -> Result<()> {
    let set = Constraints::generate(&mut Unstructured::new(bytes));
    let text = set.render(None);
    let shuffled = set.render(Some(bytes.len() as u64));
    let check = || {
        let first = solve(&text, Target::OPENCL)?;
        let second = solve(&shuffled, Target::OPENCL)?;
        let answered: BTreeSet<_> =
            first.pointees.iter().map(|answer| &answer[..2]).filter(|key| key[1].starts_with('p')).collect();
        let defined = text.lines().filter(|line| line.starts_with("%p") && !line.contains("= type")).count();
        ensure!(answered.len() == defined + 2 * text.matches("define").count(), "a pointer has no pointee");
        let changed: Vec<_> = first.pointees.symmetric_difference(&second.pointees).collect();
        ensure!(changed.is_empty(), "{changed:?} hold in one order and not in this other:\n{shuffled}");
        has_no_fallback(&text, Target::VULKAN)
    };
    check().with_context(|| text.clone())?;
    let [opencl, vulkan] = both_targets(bytes.last().copied().unwrap_or(0));
    compile_valid(&text, &opencl).with_context(|| describe(&opencl, &text))?;
    // Without a feature, Vulkan refuses a pointer that only the host could have written.
    let check = || compile_or_refuse(&text, &vulkan)?.map_or(Ok(()), |compiled| validate(&compiled, &vulkan));
    check().with_context(|| describe(&vulkan, &text))
}
