//! Hints from the source types of variables, which debug records tie to values.
//!
//! For `Node **list`, a `#dbg_value(ptr %p, ...)` says that one load through `%p` leads to a `Node`. A
//! `#dbg_declare(ptr %p, ...)` gives the variable's address, so there it takes two.

use spv_infer_ir::{Module, StructName};

use super::names::{IndirectStruct, MAX_TYPE_DEPTH, NameTable, TYPE_NAME_PREFIX};
use crate::llvm::{DebugType, HandleMap, Val};

#[derive(Default)]
pub(super) struct DebugInfoCache<'c> {
    /// By variable, and by type, the struct that the variable's address leads to.
    pub(super) variables: HandleMap<Val<'c>, Option<IndirectStruct>>,
    pub(super) types: HandleMap<Val<'c>, Option<IndirectStruct>>,
    /// The structs that have neither a name nor a typedef.
    pub(super) anonymous: HandleMap<Val<'c>, StructName>,
}

impl<'c> DebugInfoCache<'c> {
    pub(super) fn variable(
        &mut self,
        names: &mut NameTable,
        module: &mut Module,
        variable: Val<'c>,
    ) -> Option<IndirectStruct> {
        *self.variables.entry(variable).or_insert_with(|| {
            let ty = variable.variable_type()?;
            *self.types.entry(ty).or_insert_with(|| read_type(&mut self.anonymous, names, module, ty))
        })
    }
}

fn read_type<'c>(
    anonymous: &mut HandleMap<Val<'c>, StructName>,
    names: &mut NameTable,
    module: &mut Module,
    mut ty: Val<'c>,
) -> Option<IndirectStruct> {
    let mut indirections = 0;
    let mut nearest_typedef: &[u8] = &[];
    for _ in 0..MAX_TYPE_DEPTH {
        match ty.debug_type() {
            DebugType::Pointer(pointee) => {
                // A typedef of a pointer does not name what it points to.
                nearest_typedef = &[];
                indirections += 1;
                ty = pointee;
            }
            DebugType::Qualified(base) => ty = base,
            DebugType::Typedef { name, base } => {
                nearest_typedef = name;
                ty = base;
            }
            DebugType::Struct { name, identifier } => {
                // C++'s identifier has the namespaces that the name lacks, and is what TBAA has too.
                let own_name = if identifier.starts_with(TYPE_NAME_PREFIX) { identifier } else { name };
                let spelling = if own_name.is_empty() { nearest_typedef } else { own_name };
                let name = if spelling.is_empty() {
                    *anonymous.entry(ty).or_insert_with(|| names.intern(module, spelling))
                } else {
                    names.intern(module, spelling)
                };
                return Some(IndirectStruct { indirections, name });
            }
            DebugType::Other => return None,
        }
    }
    None
}
