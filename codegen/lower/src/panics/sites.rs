//! Tells the host where a kernel panicked. Each site has a number, which it leaves in a variable.
//!
//! ```text
//! if (i >= n) panic_bounds_check(i, n, &location);     =>     if (i >= n) { compare_exchange(&panic, 0, 7); trap(); }
//! ```
//!
//! A panic's arguments are dropped long before this pass. So `describe` reads them first, and each site then calls a
//! trap of its own, whose metadata holds the answer.

use spv_infer_abi::PanicSite;
use spv_infer_front::opencl::printing::{print, string_constant};
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::evaluate::string_at;
use spv_infer_ir::*;
use spv_infer_targets::panic_sites::{own_site, readable, site_at};
use spv_infer_targets::{Context, Imported, Requests};

use super::rust_locations;
use super::traps::{CAUSE, HEAP_IS_FULL, TRAP, declare_trap};

const FUNCTION: &str = "panic.function";
const FILE: &str = "panic.file";
const LINE: &str = "panic.line";
/// The cause of a trap that only ends its invocation, as CUDA's `exit` does. The host is not told of it.
const NORMAL_END: &str = "it ended";
const PLAIN_TRAP: &str = "it reached a trap";
/// What the libraries of Rust and C++ call when they are given no memory.
const ALLOCATION_FAILURES: [&str; 3] = ["handle_alloc_error", "raw_vec::handle_error", "__throw_bad_alloc"];

/// Declares a trap to stand for `call`, which never returns.
pub fn describe(b: &mut Builder, call: InstId) -> FuncId {
    let Op::Call(callee) = b.body[call].op else { unreachable!("a panic is a call") };
    let known_cause = b.functions[callee].metadata(CAUSE).and_then(Metadata::as_text);
    let rust_position = rust_locations::of_call(b, b.function, &b.body, &b.body[call]);
    let callee = readable(&b.functions[callee].name);
    let args = &b.body[call].args[..];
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
        (TRAP | "llvm.ubsantrap", _) => (known_cause.unwrap_or(PLAIN_TRAP).into(), None),
        // The runtime's own panics say their causes.
        ("__spv_panic", &[cause]) if let Some(cause) = text(cause) => (cause, None),
        _ if ALLOCATION_FAILURES.iter().any(|name| callee.contains(name)) => {
            (format!("an allocation was too large, or {HEAP_IS_FULL}"), rust_position)
        }
        _ => (format!("it called `{callee}`"), rust_position),
    };
    let function = readable(&b.functions[b.function].name);
    let trap = declare_trap(b, &cause);
    b.functions[trap].metadata.push((FUNCTION, Metadata::Text(function.into())));
    if let Some((file, line)) = position {
        b.functions[trap].metadata.extend([(FILE, Metadata::Text(file.into())), (LINE, Metadata::Int(line))]);
    }
    trap
}

/// How a site makes itself known.
#[derive(Clone, Copy)]
enum Reporting {
    /// It notes its number in the invocation's own variable, which `vulkan/panics.rs` passes on.
    Private,
    /// The first to be reached leaves its number in this program-scope variable.
    Shared(Option<GlobalId>),
    /// A library has no kernel by which a host could read a variable, and a device may have no variables.
    Printed,
}

pub fn record(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    let profile = &config.profile;
    let mut channel = if profile.memory.has_private_globals {
        Reporting::Private
    } else if profile.memory.has_program_variables && !module.kernels().is_empty() {
        Reporting::Shared(None)
    } else {
        Reporting::Printed
    };
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if &*module.functions[callee].name == TRAP),
        |b, id| {
            let site = site(b, id);
            if site.cause != NORMAL_END {
                channel.report(b, site, requests);
            }
            Ok(Rewrite::Keep)
        },
    )
}

impl Reporting {
    fn report(&mut self, b: &mut Builder, site: PanicSite, requests: &mut Requests) {
        match self {
            Self::Private => {
                let number = b.u32(requests.number_of(site));
                let variable = own_site(b);
                let address = b.address_of(variable);
                b.store(address, number, 4);
            }
            Self::Shared(variable) => {
                let [none, number] = [0, requests.number_of(site)].map(|number| b.u32(number));
                let variable = *variable.get_or_insert_with(|| b.add_zeroed_word(PanicSite::VARIABLE, Space::GLOBAL));
                let address = b.address_of(variable);
                let exchange = Op::Atomic(AtomicOp::CompareExchange, Ordering::Relaxed, Scope::Device);
                b.emit(exchange, TypeId::I32, &[address, none, number]);
            }
            Self::Printed => {
                let format = string_constant(b, &format!("panicked {site}\n").replace('%', "%%"));
                print(b, &[format]);
            }
        }
    }
}

fn site(b: &Builder, call: InstId) -> PanicSite {
    let Op::Call(trap) = b.body[call].op else { unreachable!("a panic is a call") };
    let trap = &b.functions[trap];
    let text = |kind| trap.metadata(kind).and_then(Metadata::as_text);
    let mut site = site_at(b, call, text(CAUSE).unwrap_or(PLAIN_TRAP));
    if let Some(function) = text(FUNCTION) {
        site.function = function.into();
    }
    // A panic's own arguments name its caller, where debug info may name a library function that was inlined.
    if let Some((file, line)) = text(FILE).zip(trap.metadata(LINE).and_then(Metadata::as_int)) {
        site.file = Some(file.into());
        site.line = Some(line as u32);
    }
    site
}
