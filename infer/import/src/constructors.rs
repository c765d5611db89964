//! Lists the functions that a program's start would call.

use spv_infer_ir::*;

use crate::Importer;
use crate::llvm::{LLVMValueKind, Val};

impl Importer<'_> {
    /// Imports the constructors, and returns them in the order in which they run.
    pub(super) fn constructors(&mut self, module: &mut Module) -> Result<Vec<FuncId>> {
        let mut listed = Vec::new();
        for global in self.unit.globals() {
            let Some(contents) = global.initializer() else { continue };
            if global.name() == b"llvm.global_ctors" {
                // Each entry is a priority, a function, and a variable that only matters to a linker.
                listed.extend(elements(contents).map(|entry| (entry.element(0).as_u64(), entry.element(1))));
            } else if let Some(priority) = priority_of_section(global.section()) {
                listed.extend(elements(contents).chain([contents]).map(|function| (Some(priority), function)));
            }
        }
        listed.sort_by_key(|&(priority, _)| priority);
        let mut constructors = Vec::new();
        for source in listed.into_iter().filter_map(|(_, function)| function.as_function()) {
            let function = self.function(module, source)?;
            constructors.push(without_parameters(module, function));
        }
        self.finish(module)?;
        Ok(constructors)
    }
}

/// The elements of a constant array. Any other constant has none.
fn elements(constant: Val<'_>) -> impl Iterator<Item = Val<'_>> {
    let is_array = constant.kind() == LLVMValueKind::LLVMConstantArrayValueKind;
    let count = if is_array { constant.operand_count() } else { 0 };
    (0..count).map(move |index| constant.operand(index))
}

/// When the functions run whose addresses are in this section, if a program's start runs them at all.
fn priority_of_section(section: &[u8]) -> Option<u64> {
    const DEFAULT: u64 = 65_535;
    match str::from_utf8(section).ok()? {
        ".preinit_array" => Some(0),
        ".init_array" | ".ctors" => Some(DEFAULT),
        name if name.starts_with("__DATA,__mod_init_func") || name.starts_with(".CRT$XC") => Some(DEFAULT),
        name => name.strip_prefix(".init_array.")?.parse().ok(),
    }
}

/// glibc passes `argc`, `argv` and the environment to a constructor. A device has none of those, so it passes zeros.
fn without_parameters(module: &mut Module, constructor: FuncId) -> FuncId {
    let params: Vec<TypeId> = module.functions[constructor].params.iter().map(|param| param.ty).collect();
    if params.is_empty() {
        return constructor;
    }
    let name = format!("{}.start", module.functions[constructor].name);
    let caller = module.functions.push(Function::new(&name, &[], TypeId::VOID));
    let mut b = Builder::new(module, caller);
    let zeros: Vec<Value> = params.into_iter().map(|ty| b.zero(ty)).collect();
    b.call(constructor, &zeros);
    b.ret(None);
    caller
}
