//! Gives each `printf` of C or CUDA a format that OpenCL's `printf` takes. A Vulkan host reads the same dialect.
//!
//! ```text
//! printf("%*zu", 4, n)     =>     printf("%4lu", n)
//! ```
//!
//! A format that has no translation is refused. If it is only one of several that a call may be given, it is a panic.

pub(crate) mod strings;
mod translation;

use spv_infer_front::opencl::printing::{print, string_constant};
use spv_infer_ir::edit::addresses::unviewed;
use spv_infer_ir::*;
use spv_infer_targets::native::{opencl_opcode, unsupported};
use spv_infer_targets::{Context, Imported};
use strings::KnownString;
use translation::{Translation, translate};

use crate::panics::traps::{declare_trap, panic_if};
use crate::panics::unsupported::turn_into_panics;

/// The constant strings that each argument of a call may be, from its format on.
type Texts = [Option<Vec<KnownString>>];

pub fn lower(module: &mut Imported, context: &mut Context) -> Result<()> {
    let mut found = strings::find(module)?;
    if found.is_empty() {
        return Ok(());
    }
    let needs_constants = context.config.profile.environment.prints_only_constants;
    let mut has_refused = false;
    module.rewrite_where(
        |_, inst| opencl_opcode(inst) == Some(spirv::OpenclStd100Op::printf),
        |b, id| {
            let texts = found.remove(&(b.function, id)).expect("each printf has been looked at");
            Ok(lower_call(b, id, &texts, needs_constants).unwrap_or_else(|why| {
                has_refused = true;
                Rewrite::Replace(unsupported(b, TypeId::I32, &why))
            }))
        },
    )?;
    if has_refused { turn_into_panics(module, context) } else { Ok(()) }
}

fn lower_call(b: &mut Builder, id: InstId, texts: &Texts, needs_constants: bool) -> Result<Rewrite, String> {
    let args: Vec<Value> = b.body[id].args.iter().map(|&arg| unviewed(b, arg)).collect();
    let Some(formats) = &texts[0] else {
        // Only OpenCL C has its formats in the constant space, and a format with no arguments has no conversions.
        let is_opencl = b.types.space(b.ty(args[0])) == Some(Space::CONSTANT) || args.len() == 1;
        let why = "printf's format must be a constant string";
        return if is_opencl && !needs_constants { Ok(Rewrite::Keep) } else { Err(why.into()) };
    };
    let mut changed = Vec::new();
    let mut refused = Vec::new();
    for format in formats {
        match translate(b, &format.text, &args) {
            Ok(translation) if needs_constants && translation.strings().any(|position| texts[position].is_none()) => {
                refused.push((format, "printf on Vulkan takes only numbers, addresses and constant strings".into()));
            }
            Ok(translation) if translation.is_same_as(b, &format.text, &args) => {}
            Ok(translation) => changed.push((format, translation)),
            Err(why) => refused.push((format, why)),
        }
    }
    if refused.len() == formats.len() {
        return Err(refused.swap_remove(0).1);
    }
    for (format, why) in &refused {
        let is_chosen = format.is_at(b, args[0]);
        let trap = declare_trap(b, why);
        panic_if(b, is_chosen, trap);
    }
    if changed.is_empty() {
        return Ok(Rewrite::Keep);
    }
    let original = (refused.len() + changed.len() < formats.len()).then_some(id);
    Ok(Rewrite::Replace(print_chosen(b, &args, &changed, original)))
}

/// Prints with the translation of whichever format the call is given. `original` serves those that need none.
fn print_chosen(
    b: &mut Builder,
    args: &[Value],
    changed: &[(&KnownString, Translation)],
    original: Option<InstId>,
) -> Value {
    match (changed, original) {
        ([(_, only)], None) => print_translated(b, args, only),
        ([(format, translation), rest @ ..], _) => {
            let is_chosen = format.is_at(b, args[0]);
            b.if_else(is_chosen, |b, is_chosen| {
                vec![match is_chosen {
                    true => print_translated(b, args, translation),
                    false => print_chosen(b, args, rest, original),
                }]
            })[0]
        }
        ([], _) => {
            let original = original.expect("some format is left");
            b.emit_like(original, TypeId::I32, &b.body[original].args.clone())
        }
    }
}

fn print_translated(b: &mut Builder, args: &[Value], translation: &Translation) -> Value {
    let mut passed = vec![string_constant(b, &translation.text)];
    for argument in &translation.arguments {
        let value = args[argument.position];
        passed.push(if b.ty(value) == argument.ty { value } else { b.resize(value, argument.ty, false) });
    }
    print(b, &passed)
}
