//! The linker. A symbol that a module leaves undefined takes a library's definition, if the two have one type.
//!
//! Only the bodies that those reach are read, and a library is not opened at all unless it has one of the names.

use spv_infer_import::{LinkTarget, read_library};
use spv_infer_ir::*;

#[derive(Clone, Copy)]
pub struct Library {
    /// All that it defines, in order.
    names: &'static [&'static str],
    bitcode: &'static [u8],
}

macro_rules! library {
    ($name:literal) => {
        Library {
            names: include!(concat!(env!("OUT_DIR"), "/", $name, ".rs")),
            bitcode: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bc")),
        }
    };
}

static RUNTIME: [Library; 2] = [library!("runtime-64"), library!("runtime-32")];
static SOFT_FLOAT: Library = library!("soft-float");
static ELEMENTARY: [Library; 4] = [
    library!("elementary-32"),
    library!("elementary-32-fused"),
    library!("elementary-64"),
    library!("elementary-64-fused"),
];

impl Library {
    /// The standard libraries, and the instructions of x86 and PTX, for the module's width of pointer.
    pub fn runtime(module: &Module) -> Self {
        RUNTIME[usize::from(module.types.data_layout.pointer_bits == 32)]
    }

    pub fn soft_float() -> Self {
        SOFT_FLOAT
    }

    /// No name is in two of these.
    pub fn elementary() -> [Self; 4] {
        ELEMENTARY
    }

    #[cfg(test)]
    pub(crate) fn names(self) -> &'static [&'static str] {
        self.names
    }

    pub fn find(self, name: &str) -> Option<&'static str> {
        Some(self.names[self.names.binary_search(&name).ok()?])
    }

    /// Defines what the module leaves undefined. `name_of` gives the library's name for a symbol that it should define.
    /// `overrides` holds functions of the module that the library is to call in place of its own.
    ///
    /// Gives the functions that now have bodies. Those may call intrinsics, which the caller must lower.
    pub fn link(
        self,
        module: &mut Module,
        overrides: &[(&'static str, FuncId)],
        name_of: impl Fn(&str) -> Option<&'static str>,
    ) -> Result<Vec<FuncId>> {
        let functions = module.live_functions().filter(|(_, function)| function.body.is_none());
        let functions = functions.filter_map(|(id, it)| Some((name_of(&it.name)?, LinkTarget::Function(id))));
        let globals = module.live_globals().filter(|(_, it)| it.initializer.is_none() && it.space == Space::GLOBAL);
        let globals = globals.filter_map(|(id, it)| Some((name_of(&it.name)?, LinkTarget::Global(id))));
        let mut symbols: Vec<(&str, LinkTarget)> = functions.chain(globals).collect();
        if symbols.is_empty() {
            return Ok(Vec::new());
        }
        symbols.extend(overrides.iter().map(|&(name, id)| (name, LinkTarget::Function(id))));
        read_library(module, self.bitcode, &symbols)
    }

    /// For a caller that needs the function's signature. It is linked on its first use.
    pub fn function(self, module: &mut Module, name: &str) -> Option<FuncId> {
        self.find(name)?;
        latest_named(module, name).filter(|&id| module.functions[id].body.is_some()).or_else(|| {
            read_library(module, self.bitcode, &[(name, LinkTarget::New)])
                .expect("the compiler's own library is valid")
                .pop()
        })
    }
}

/// A function that a pass added is near the end.
fn latest_named(module: &Module, name: &str) -> Option<FuncId> {
    module.functions.iter().rfind(|(_, function)| &*function.name == name && !function.removed).map(|(id, _)| id)
}

/// Calls a function that is linked or lowered later. Each name must stand for one signature.
pub fn call_declared(b: &mut Builder, name: &str, args: &[Value], result: TypeId) -> Value {
    let callee = latest_named(b, name).unwrap_or_else(|| {
        let params: Vec<TypeId> = args.iter().map(|&arg| b.ty(arg)).collect();
        b.functions.push(Function { linkage: Linkage::External, ..Function::new(name, &params, result) })
    });
    b.call(callee, args)
}

/// Calls a function that the runtime is known to have.
pub fn call(b: &mut Builder, name: &str, args: &[Value]) -> Value {
    let callee = Library::runtime(b).function(b, name).expect("the runtime defines this function");
    b.call(callee, args)
}
