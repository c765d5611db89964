//! Runs a program on the host with its accesses traced, and checks that each lands in its pointer's region.
//!
//! This sees an unsound region directly. Differential execution sees one only if it changes a kernel's output, and
//! cannot run the programs that use the host's own addresses.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Context, Error, Result, ensure};
use arbitrary::Unstructured;
use spv_infer_core::regions::{Object, Regions};
use spv_infer_import::{Input, Purpose};
use spv_infer_ir::{FuncId, InstId, Module, Op, sigiled};

use crate::generate::{self, WORDS, host};

/// The bytes of the memory that belongs to the host, and to none of the module's objects.
const HOST_BYTES: u64 = 64;

/// What an address in the trace is.
enum Probe {
    /// The start of an object of this size. A variable has a new one in each call.
    Object(Object, u64),
    /// The start of the callee's copy of an argument of this size. The copy is an object only once it is lowered.
    Copy(u64),
    Host,
    /// The address of an access through this pointer. A copy or a fill may be of no bytes, at its object's end.
    Access {
        pointer: (FuncId, InstId),
        may_be_empty: bool,
        line: String,
    },
}

/// Returns how many accesses were checked. The last byte also chooses whether LLVM optimises the program first.
pub fn regions(bytes: &[u8]) -> Result<usize> {
    let mut text = generate::program_for_analysis(&mut Unstructured::new(bytes));
    if bytes.last().is_some_and(|last| last % 4 == 1) {
        text = host::optimise(&text, 2).map_err(Error::msg)?;
    }
    check(&text).with_context(|| text.clone())
}

fn check(text: &str) -> Result<usize> {
    let input = Input { name: "generated.ll", bytes: text.as_bytes(), triple: None };
    let module = spv_infer_import::load(&[input], &[], Purpose::Report, &mut |_| {})?;
    let regions = Regions::of(&module)?;
    let mut tracer = Tracer { module: &module, probes: Vec::new(), program: String::new() };
    tracer.instrument(&host::without_target(text))?;
    tracer.add_main()?;
    let trace = match host::interpret(&tracer.program) {
        // The host's code generator lacks a few operations on wide integers.
        Err(_) if host::cannot_compile(&tracer.program) => return Ok(0),
        outcome => outcome.map_err(Error::msg)?,
    };

    // Each probe of memory gives the addresses that it covers now.
    let mut objects = HashMap::new();
    let mut copies = HashMap::new();
    let mut host_memory = 0..0;
    let mut checked = 0;
    for [probe, address] in bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&trace) {
        match &tracer.probes[probe as usize] {
            Probe::Object(object, size) => _ = objects.insert(*object, address..address + size),
            Probe::Copy(size) => _ = copies.insert(probe, address..address + size),
            Probe::Host => host_memory = address..address + HOST_BYTES,
            Probe::Access { pointer, may_be_empty, line } => {
                let form = regions.of_inst(*pointer).context("a pointer has no form")?;
                let region = regions.region(form);
                let covers =
                    |memory: &std::ops::Range<u64>| memory.contains(&address) || *may_be_empty && address == memory.end;
                let is_in_target = region.targets.iter().any(|&(object, start)| {
                    objects.get(&regions.objects[object]).is_some_and(|memory| {
                        covers(memory) && start.plus(form.shift()).contains((address - memory.start) as i64)
                    })
                });
                let is_foreign = covers(&host_memory) && region.may_be_foreign();
                ensure!(is_in_target || is_foreign || copies.values().any(covers), "`{line}` leaves {region:?}");
                checked += 1;
            }
        }
    }
    Ok(checked)
}

/// Rewrites a program's text so that it prints a probe's number and an address at each probe.
struct Tracer<'m> {
    module: &'m Module,
    probes: Vec<Probe>,
    program: String,
}

impl Tracer<'_> {
    fn probe(&mut self, probe: Probe, space: u32, pointer: &str) -> Result<()> {
        let number = self.probes.len();
        self.probes.push(probe);
        writeln!(self.program, "  %traced.{number} = ptrtoint ptr addrspace({space}) {pointer} to i64")?;
        Ok(writeln!(self.program, "  call void @trace(i64 {number}, i64 %traced.{number})")?)
    }

    fn probe_value(&mut self, probe: Probe, (function, id): (FuncId, InstId)) -> Result<()> {
        let inst = &self.module.body(function)[id];
        let space = self.module.types.space(inst.ty).context("only a pointer is traced")?;
        let name = self.module.names.spelling(inst.origin.name).context("the pointer has no name")?;
        self.probe(probe, space.0, &format!("%{name}"))
    }

    fn instrument(&mut self, text: &str) -> Result<()> {
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            writeln!(self.program, "{line}")?;
            if line.starts_with("define ") {
                let is_defined = |id: &FuncId| line.contains(&format!("@{}(", self.module.functions[*id].name));
                let function = self.module.definitions().into_iter().find(is_defined).context("an unknown function")?;
                let body: Vec<&str> = lines.by_ref().take_while(|&line| line != "}").collect();
                self.instrument_body(function, &body)?;
            }
        }
        Ok(())
    }

    fn instrument_body(&mut self, function: FuncId, lines: &[&str]) -> Result<()> {
        let module = self.module;
        let body = self.module.body(function);
        let mut pointers = HashMap::new();
        for (id, inst) in body.values().filter(|(_, inst)| module.types.is_pointer(inst.ty)) {
            pointers.extend(module.names.spelling(inst.origin.name).map(|name| (format!("%{name}"), id)));
        }
        let (label, code) = lines.split_first().context("a function has no block")?;
        writeln!(self.program, "{label}")?;
        for (param, &id) in module.functions[function].params.iter().zip(&body.params) {
            if let Some(ty) = param.by_value {
                self.probe_value(Probe::Copy(module.types.size(ty)), (function, id))?;
            } else if module.functions[function].is_root() && module.types.is_pointer(param.ty) {
                self.probe_value(Probe::Object(Object::Param((function, id)), 4 * WORDS as u64), (function, id))?;
            }
        }
        for line in code {
            let (addresses, may_be_empty) = accessed_pointers(line);
            // An address that import folded into another, or that is a constant, has no instruction of that name.
            for &id in addresses.iter().filter_map(|&name| pointers.get(name)) {
                let pointer = (function, id);
                self.probe_value(Probe::Access { pointer, may_be_empty, line: line.trim().into() }, pointer)?;
            }
            writeln!(self.program, "{line}")?;
            if let Some(&id) = line.split_whitespace().next().and_then(|name| pointers.get(name))
                && let Op::Alloca { ty, .. } = body[id].op
            {
                let site = (function, id);
                self.probe_value(Probe::Object(Object::Variable(site), module.types.size(ty)), site)?;
            }
        }
        Ok(writeln!(self.program, "}}")?)
    }

    /// `links` starts with the address of a cell of the host's, which holds that of its memory, and then has that too.
    fn add_main(&mut self) -> Result<()> {
        let words = generate::input().iter().map(|word| format!("i32 {word}")).collect::<Vec<_>>().join(", ");
        write!(
            self.program,
            "@host.in = internal addrspace(1) global [{WORDS} x i32] [{words}], align 128
@host.out = internal addrspace(1) global [{WORDS} x i32] zeroinitializer, align 128
@host.memory = internal addrspace(1) global {{ [56 x i8], ptr addrspace(1) }} {{ [56 x i8] zeroinitializer, ptr addrspace(1) @host.memory }}, align 128
@host.links = internal addrspace(1) global {{ ptr addrspace(1), ptr addrspace(1), [240 x i8] }} {{ ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @host.memory, i64 56), ptr addrspace(1) @host.memory, [240 x i8] zeroinitializer }}
declare i64 @write(i32, ptr, i64)
define void @trace(i64 %probe, i64 %address) {{
  %record = alloca [2 x i64]
  %second = getelementptr i64, ptr %record, i64 1
  store i64 %probe, ptr %record
  store i64 %address, ptr %second
  call i64 @write(i32 1, ptr %record, i64 16)
  ret void
}}
define i32 @main() {{
"
        )?;
        self.probe(Probe::Host, 1, "@host.memory")?;
        for (id, global) in self.module.live_globals() {
            let probe = Probe::Object(Object::Global(id), self.module.types.size(global.ty));
            self.probe(probe, global.space.0, &sigiled('@', &global.name))?;
        }
        Ok(writeln!(
            self.program,
            "  call void @test(ptr addrspace(1) @host.out, ptr addrspace(1) @host.in, ptr addrspace(1) @host.links,
    i64 ptrtoint (ptr addrspace(1) @host.memory to i64))
  ret i32 0
}}"
        )?)
    }
}

/// The operands that a line of IR accesses memory through, and whether it may access no bytes.
fn accessed_pointers(line: &str) -> (Vec<&str>, bool) {
    let line = line.split_once(" = ").map_or(line.trim(), |(_, instruction)| instruction);
    let last_word = |operand: &str| operand.rfind(' ').map_or(0, |space| space + 1);
    let operands: Vec<&str> = line.split(", ").map(|operand| &operand[last_word(operand)..]).collect();
    let align = line.split(", ").position(|operand| operand.starts_with("align "));
    match (line.split(' ').next(), align) {
        (Some("load" | "store"), Some(align)) => (vec![operands[align - 1]], false),
        (Some("atomicrmw" | "cmpxchg"), _) => (vec![operands[0]], false),
        _ if line.contains("@llvm.mem") => (operands[..2].to_vec(), true),
        _ => (Vec::new(), false),
    }
}
