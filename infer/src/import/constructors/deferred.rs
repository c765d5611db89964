//! Runs the constructors that allocate on the device, since only the heap's own code can say what it then holds.
//!
//! Each kernel starts with them, under a guard such as a function's static has. So they run once, in the first launch:
//!
//! ```text
//! if (__cxa_guard_acquire(&guard)) { first(); second(); __cxa_guard_release(&guard); }
//! ```

use crate::ir::*;

pub const ACQUIRE: &str = "__cxa_guard_acquire";
pub const RELEASE: &str = "__cxa_guard_release";

pub(super) fn run_in_kernels(module: &mut Module, constructors: &[FuncId]) {
    let initializer = Some(module.zero(TypeId::I32));
    let guard = Global { initializer, ..Global::new("constructors.guard", Space::GLOBAL, TypeId::I32) };
    let (guard, pointer) = (module.globals.push(guard), module.types.ptr(Space::GENERIC));
    let [acquire, release] = [(ACQUIRE, TypeId::I32), (RELEASE, TypeId::VOID)].map(|(name, result)| {
        module.functions.push(Function { linkage: Linkage::External, ..Function::new(name, &[pointer], result) })
    });
    let once = module.functions.push(Function::new("constructors", &[], TypeId::VOID));
    let mut b = Builder::new(module, once);
    let guard = b.address_of(guard);
    let guard = b.cast(CastOp::Space, guard, pointer);
    let answer = b.call(acquire, &[guard]);
    let is_first = b.icmp_imm(IntPredicate::Ne, answer, 0);
    b.if_then(is_first, |b| {
        for &constructor in constructors {
            b.call(constructor, &[]);
        }
        b.call(release, &[guard]);
    });
    b.ret(None);
    drop(b);
    for kernel in module.entries() {
        Builder::new(module, kernel).at_entry(|b| b.call(once, &[]));
    }
}
