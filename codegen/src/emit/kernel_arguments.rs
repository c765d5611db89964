//! Carries a kernel's `kernel_arg_*` metadata in the forms from which the Khronos translator rebuilds it.
//!
//! | Metadata | Is carried by |
//! |---|---|
//! | `addr_space`, `access_qual`, `base_type` | the parameter's type |
//! | `name` | the parameter's `OpName` |
//! | `type`, `type_qual` | an `OpString` such as `kernel_arg_type.scale.float*,float,` |
//!
//! A reader may ignore those strings, so `volatile` and `restrict` are decorations too.

use spirv::{Decoration, FunctionParameterAttribute};
use spv_infer_ir::{Function, Metadata};
use spv_infer_targets::native::decoration;

use super::Id;
use super::decorations::has;
use super::state::Emitter;
use super::words::MAX_OPERANDS;

/// One text for each parameter, unless the metadata is missing or lists anything else.
fn listed<'f>(kernel: &'f Function, kind: &str) -> Option<&'f [Metadata]> {
    let items = kernel.metadata(kind)?.items();
    let is_complete = items.len() == kernel.params.len() && items.iter().all(|item| item.as_text().is_some());
    (is_complete && kernel.is_kernel()).then_some(items)
}

impl Emitter<'_> {
    pub(super) fn argument_strings(&mut self, kernel: &Function) {
        for kind in ["kernel_arg_type", "kernel_arg_type_qual"] {
            let Some(items) = listed(kernel, kind).filter(|items| !items.is_empty()) else { continue };
            let mut text = format!("{kind}.{}.", kernel.name);
            text.extend(items.iter().filter_map(Metadata::as_text).flat_map(|item| [item, ","]));
            // The string is only information, so one that no instruction can hold is left out.
            if text.len() / 4 + 2 <= MAX_OPERANDS {
                self.string(&text);
            }
        }
    }

    /// Names a kernel's parameters, and decorates those whose qualifiers the IR's attributes do not show.
    pub(super) fn describe_arguments(&mut self, kernel: &Function, ids: &[Id]) {
        let names = listed(kernel, "kernel_arg_name");
        let qualifiers = listed(kernel, "kernel_arg_type_qual");
        let no_alias = FunctionParameterAttribute::NoAlias as u32;
        for (position, (param, &id)) in kernel.params.iter().zip(ids).enumerate() {
            match names.and_then(|names| names[position].as_text()) {
                Some(name) => self.name(id, name),
                None => self.name_value(id, param.name),
            }
            if !self.module.types.is_pointer(param.ty) {
                continue;
            }
            let qualifiers = qualifiers.and_then(|all| all[position].as_text()).unwrap_or_default();
            let is = |wanted| qualifiers.split(' ').any(|qualifier| qualifier == wanted);
            if is("volatile") && !has(&param.decorations, Decoration::Volatile) {
                self.decorate(id, Decoration::Volatile, &[]);
            }
            let is_marked =
                param.no_alias || param.decorations.contains(&decoration(Decoration::FuncParamAttr, &[no_alias]));
            if is("restrict") && !is_marked {
                self.decorate(id, Decoration::FuncParamAttr, &[no_alias]);
            }
        }
    }
}
