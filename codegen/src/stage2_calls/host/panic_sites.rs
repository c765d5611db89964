//! Tells the host where a kernel panicked. Each site has a number, and the first to be reached leaves it in a variable.
//!
//! ```text
//! if (i >= n) panic_bounds_check(i, n, &location);     =>     if (i >= n) { compare_exchange(&panic, 0, 7); trap(); }
//! ```
//!
//! A panic's arguments are dropped long before this pass. So `describe` reads them first, and each site then calls a
//! trap of its own, whose metadata holds the answer.

use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use crate::reflection::PanicSite;
use crate::stage2_calls::messages::TRAP;
use crate::stage2_calls::traps::{CAUSE, declare_trap};
use crate::support::addresses::base_and_offset;
use crate::support::constants::{bytes_of, string_at};
use crate::support::host_facts::HostFacts;
use crate::support::kernels::kernels;

const FUNCTION: &str = "panic.function";
const FILE: &str = "panic.file";
const LINE: &str = "panic.line";
/// The cause of a trap that only ends its invocation, as CUDA's `exit` does. The host is not told of it.
const NORMAL_END: &str = "it ended";

fn readable(name: &str) -> String {
    demangled(name).unwrap_or_else(|| name.to_owned())
}

/// Declares a trap to stand for `call`, which never returns.
pub fn describe(b: &mut Builder, call: InstId) -> FuncId {
    let Op::Call(callee) = b.body[call].op else { unreachable!("a panic is a call") };
    let (callee, args) = (readable(&b.functions[callee].name), &b.body[call].args[..]);
    let text = |pointer| {
        let (base, offset) = base_and_offset(b, &b.body, pointer);
        string_at(b, b.as_global(base)?, offset)
    };
    let (cause, position) = match (callee.as_str(), args) {
        ("__assert_fail" | "__assertfail", &[condition, file, line, ..]) => {
            let cause = text(condition).map_or("an assertion failed".into(), |it| format!("`{it}` does not hold"));
            (cause, text(file).zip(b.as_bits(line)))
        }
        ("llvm.nvvm.exit" | "llvm.amdgcn.endpgm", _) => (NORMAL_END.into(), None),
        (TRAP | "llvm.ubsantrap", _) => ("it reached a trap".into(), None),
        _ => (format!("it called `{callee}`"), args.last().and_then(|&last| rust_location(b, last))),
    };
    let function = readable(&b.functions[b.function].name);
    let trap = declare_trap(b, &cause);
    b.functions[trap].metadata.push((FUNCTION, Metadata::Text(function.into())));
    if let Some((file, line)) = position {
        b.functions[trap].metadata.extend([(FILE, Metadata::Text(file.into())), (LINE, Metadata::Int(line))]);
    }
    trap
}

/// Rust's `Location` is a constant that holds a file name's address and length, a line and a column.
fn rust_location(b: &Builder, pointer: Value) -> Option<(String, u64)> {
    let location = &b.globals[b.as_global(base_and_offset(b, &b.body, pointer).0)?];
    let Const::Composite(parts) = b.as_const(location.initializer?)? else { return None };
    let &[name, numbers] = &parts[..] else { return None };
    let (Base::Global(name), offset) = b.constant_address(name)? else { return None };
    let (file, numbers) = (string_at(b, name, offset)?, bytes_of(b, numbers)?);
    let (length, rest) = numbers.split_at_checked(b.types.size(b.types.size_t()) as usize)?;
    let is_location = rest.len() == 8 && u32::from_le_bytes(*length.first_chunk()?) as usize == file.len();
    is_location.then_some((file, u32::from_le_bytes(*rest.first_chunk()?).into()))
}

pub fn record(module: &mut Module, facts: &mut HostFacts) -> Result<()> {
    if kernels(module).is_empty() {
        return Ok(());
    }
    let (mut variable, mut numbers) = (None, FxHashMap::default());
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if &*module.functions[callee].name == TRAP),
        |b, id| {
            let site = site(b, id);
            if site.cause == NORMAL_END {
                return Ok(Rewrite::Keep);
            }
            let number = *numbers.entry(site).or_insert_with_key(|site| {
                facts.panic_sites.push(site.clone());
                facts.panic_sites.len() as u32
            });
            let (none, number) = (b.u32(0), b.u32(number));
            let variable = *variable.get_or_insert_with(|| {
                let plain = Global::new(PanicSite::VARIABLE, Space::GLOBAL, TypeId::I32);
                b.globals.push(Global { initializer: Some(none), ..plain })
            });
            let (address, op) = (b.address_of(variable), AtomicOp::CompareExchange);
            b.emit(Op::Atomic(op, Ordering::Relaxed, Scope::Device), TypeId::I32, &[address, none, number]);
            Ok(Rewrite::Keep)
        },
    )
}

fn site(b: &Builder, call: InstId) -> PanicSite {
    let Op::Call(trap) = b.body[call].op else { unreachable!("a panic is a call") };
    let trap = &b.functions[trap];
    let text = |kind| trap.metadata(kind).and_then(Metadata::as_text).map(str::to_owned);
    // A panic's own arguments name its caller, where debug info may name a library function that was inlined.
    let given = text(FILE).zip(trap.metadata(LINE).and_then(Metadata::as_int).map(|line| line as u32));
    let location = b.body[call].origin.location.expand().map(|id| b.locations[id]).filter(|it| it.line != 0);
    let (file, line) = given.or(location.and_then(|it| Some((b.names.text(it.file)?.into(), it.line)))).unzip();
    PanicSite {
        function: text(FUNCTION).unwrap_or_else(|| readable(&b.functions[b.function].name)),
        cause: text(CAUSE).unwrap_or_else(|| "it reached a trap".into()),
        file,
        line,
    }
}
