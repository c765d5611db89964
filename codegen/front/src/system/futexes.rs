//! Makes Linux's `futex` return at once, so that a lock which would sleep spins instead.
//!
//! A wait may always end for no reason, so its caller tests the word again. Nobody sleeps, and so a wake finds nobody.

use spv_infer_ir::*;

/// `FUTEX_WAIT`, `FUTEX_WAKE`, and their forms with a set of bits.
const COMMANDS: [u64; 4] = [0, 1, 9, 10];
/// The bits of an operation that are no flags.
const COMMAND_MASK: u64 = 0x7f;

/// `SYS_futex`, by how a triple starts.
const NUMBERS: [(&str, u64); 6] =
    [("x86_64", 202), ("aarch64", 98), ("riscv64", 98), ("i386", 240), ("i686", 240), ("arm", 240)];

pub fn lower(module: &mut Module) -> Result<()> {
    let is_syscall = |function: &Function| function.body.is_none() && &*function.name == "syscall";
    let Some((syscall, _)) = module.live_functions().find(|(_, function)| is_syscall(function)) else { return Ok(()) };
    let Some(&(_, futex)) = NUMBERS.iter().find(|(start, _)| module.triple.starts_with(start)) else { return Ok(()) };
    let waits_or_wakes = |module: &Module, inst: &Inst| match inst.args[..] {
        [number, _word, operation, ..] if inst.op == Op::Call(syscall) && module.types.is_int(inst.ty) => {
            let command = module.as_bits(operation).map(|operation| operation & COMMAND_MASK);
            module.as_bits(number) == Some(futex) && command.is_some_and(|command| COMMANDS.contains(&command))
        }
        _ => false,
    };
    module.rewrite_where(waits_or_wakes, |b, id| {
        let ty = b.body[id].ty;
        Ok(Rewrite::Replace(b.zero(ty)))
    })
}
