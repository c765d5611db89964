//! What the evaluator must be told of a program's start: the C++ runtime's bookkeeping, and OpenCL's mangled maths.

use rustc_hash::FxHashSet;
use spv_infer_import::mangle;
use spv_infer_ir::evaluate::{Datum, Environment, Evaluated, Machine, intrinsics};
use spv_infer_ir::*;
use spv_infer_runtime::{GUARD_ACQUIRE, GUARD_RELEASE};

/// The constructor of `std::ios_base::Init`.
pub const STREAMS_INIT: &str = "_ZNSt8ios_base4InitC1Ev";

#[derive(Default)]
pub struct Startup {
    /// The variables that an earlier constructor, which could not be run, may have written.
    pub unknown: FxHashSet<GlobalId>,
}

impl Environment for Startup {
    fn call(&self, machine: &mut Machine, function: &Function, args: &[(TypeId, Datum)]) -> Option<Evaluated<Datum>> {
        let nothing = Datum::Bits(0);
        Some(match (&*function.name, args) {
            // The runtime's guards are atomic, which nothing needs here. The first byte says whether the static is ready.
            (GUARD_ACQUIRE, [(_, guard)]) if function.result == TypeId::I32 => {
                let byte = guard.address().and_then(|guard| machine.load(guard, TypeId::I8));
                byte.map(|byte| Datum::Bits((byte == Datum::Bits(0)).into()))
            }
            (GUARD_RELEASE, [(_, guard)]) => {
                guard.address().and_then(|guard| machine.store(guard, TypeId::I8, &Datum::Bits(1))).map(|()| nothing)
            }
            _ if function.body.is_some() => return None,
            // Destructors never run, and no kernel uses C++'s streams.
            ("__cxa_atexit" | "atexit" | STREAMS_INIT | "llvm.assume", _) => Ok(nothing),
            (name, _) if name.starts_with("llvm.invariant.") => Ok(nothing),
            (name, _) if machine.types().is_float(function.result) => {
                let intrinsic = format!("llvm.{}", mangle::signature(name)?.name);
                Ok(intrinsics::call(machine.types(), &intrinsic, function.result, args).ok()?)
            }
            _ => return None,
        })
    }

    fn is_known(&self, global: GlobalId) -> bool {
        !self.unknown.contains(&global)
    }
}
