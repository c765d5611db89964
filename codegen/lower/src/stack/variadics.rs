//! Passes a variadic function's extra arguments in one struct, whose address is its last parameter.
//!
//! ```text
//! sum(2, x, y);      =>      struct { int x; double y; } extra = {x, y};
//!                            sum(2, &extra);
//! ```
//!
//! A front end has usually expanded `va_arg` already, into code that follows its target's ABI. So the struct is laid
//! out as that ABI lays out arguments on the stack, and `va_start` says that no argument is left in a register.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::structs::lay_out;

/// What a target's ABI says of variadic arguments.
struct Convention {
    list_bytes: u64,
    /// The offset in a `va_list` of the pointer to the next argument on the stack.
    cursor: i64,
    /// The words of a `va_list` that say that the registers are used up, by offset.
    counters: &'static [(i64, u32)],
    /// The offsets of its pointers to saved registers.
    save_areas: &'static [i64],
    /// Each argument's alignment is its own, within these bounds.
    least_align: u64,
    most_align: u64,
}

impl Convention {
    /// `None` for a target whose `va_list` is not known here.
    fn of(module: &Module) -> Option<Self> {
        let triple = &module.triple;
        let word = u64::from(module.types.data_layout.pointer_bits / 8);
        let plain = |least_align, most_align| Self {
            list_bytes: word,
            cursor: 0,
            counters: &[],
            save_areas: &[],
            least_align,
            most_align,
        };
        let is_any = |starts: &[&str]| starts.iter().any(|start| triple.starts_with(start));
        Some(if triple.contains("windows") {
            plain(word, word)
        } else if is_any(&["x86_64", "amd64"]) && word == 8 {
            Self { list_bytes: 24, cursor: 8, counters: &[(0, 48), (4, 176)], save_areas: &[16], ..plain(8, 64) }
        } else if is_any(&["aarch64", "arm64"]) && !triple.contains("apple") && word == 8 {
            Self { list_bytes: 32, counters: &[(24, 0), (28, 0)], save_areas: &[8, 16], ..plain(8, 16) }
        } else if is_any(&["i386", "i486", "i586", "i686", "amdgcn"]) {
            plain(4, 4)
        } else if is_any(&["nvptx"]) {
            plain(1, 64)
        } else if is_any(&["wasm"]) {
            plain(4, 64)
        } else if is_any(&["aarch64", "arm", "thumb", "riscv", "spir"]) || triple.is_empty() {
            plain(word, 2 * word)
        } else {
            return None;
        })
    }

    fn align(&self, types: &Types, ty: TypeId) -> u64 {
        types.align(ty).clamp(self.least_align, self.most_align)
    }
}

/// Whether it is an intrinsic that works on a `va_list`.
pub(crate) fn is_on_list(function: &Function) -> bool {
    function.name.starts_with("llvm.va_")
}

/// This follows the lowering of indirect calls, as it changes signatures.
pub fn lower(module: &mut Imported, _: &mut Context) -> Result<()> {
    let is_defined_variadic = |function: &Function| function.variadic && function.body.is_some();
    let is_concerned = |function: &Function| is_defined_variadic(function) || is_on_list(function);
    let Some((first, _)) = module.live_functions().find(|(_, function)| is_concerned(function)) else { return Ok(()) };
    let Some(abi) = Convention::of(module) else {
        let refusal = Diagnostic::new(format!("the variadic arguments of {} are not supported", module.triple));
        return Err(refusal.in_function(module, first).help("compile for x86-64 or AArch64"));
    };
    let space = if module.has_flat_pointers { Space::GENERIC } else { Space::FUNCTION };
    let pointer = module.types.ptr(space);
    let mut extras = FxHashMap::default();
    for function in module.definitions().into_iter().filter(|&id| module.functions[id].variadic).collect::<Vec<_>>() {
        if module.functions[function].entry.is_some() {
            return Err(Diagnostic::new("a kernel cannot be variadic").in_function(module, function));
        }
        extras.insert(function, Builder::new(module, function).add_param(Param::new(pointer, Name::NONE)));
    }
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if is_concerned(&module.functions[callee])),
        |b, id| {
            let Inst { op: Op::Call(callee), ty, args, .. } = b.body[id].clone() else { return Ok(Rewrite::Keep) };
            if extras.contains_key(&callee) {
                let fixed = b.functions[callee].params.len() - 1;
                let packed = pack(b, &abi, &args[fixed..], pointer);
                b.body[id].args = args[..fixed].iter().copied().chain([packed]).collect();
                return Ok(Rewrite::Keep);
            }
            let name = b.functions[callee].name.clone();
            match (name.split('.').nth(1), &args[..]) {
                (Some("va_start"), &[list]) => start(b, &abi, list, extras[&b.function]),
                (Some("va_arg"), &[list]) => return Ok(Rewrite::Replace(next(b, &abi, list, ty, pointer))),
                (Some("va_copy"), &[to, from]) => {
                    let length = b.u32(abi.list_bytes as u32);
                    let align = b.types.align(pointer) as u32;
                    b.emit(Op::MemCopy { align, source_align: align }, TypeId::VOID, &[to, from, length]);
                }
                (Some("va_end"), _) => {}
                // The runtime asks this, in `codegen/runtime/c/arguments.h`. A list that is only a cursor is copied.
                (Some("va_is_indirect"), _) => return Ok(Rewrite::Replace(b.bool(!abi.counters.is_empty()))),
                _ => return Ok(Rewrite::Keep),
            }
            Ok(Rewrite::Remove)
        },
    )?;
    for &function in extras.keys() {
        module.functions[function].variadic = false;
    }
    Ok(())
}

/// The address of a new struct that holds `args`.
fn pack(b: &mut Builder, abi: &Convention, args: &[Value], pointer: TypeId) -> Value {
    if args.is_empty() {
        return b.zero(pointer);
    }
    let parts = args.iter().map(|&arg| (b.ty(arg), abi.align(&b.types, b.ty(arg))));
    let fields = lay_out(&b.types, parts, abi.least_align);
    let ty = b.types.structure(fields.clone());
    let packed = b.alloca(ty);
    for (member, &arg) in fields.members.iter().zip(args) {
        let slot = b.offset(packed, member.offset as i64, &[]);
        b.store(slot, arg, abi.align(&b.types, member.ty) as u32);
    }
    b.cast(CastOp::Space, packed, pointer)
}

fn start(b: &mut Builder, abi: &Convention, list: Value, extra: Value) {
    let null = b.module.zero(b.ty(extra));
    let mut fields = vec![(abi.cursor, extra)];
    fields.extend(abi.counters.iter().map(|&(offset, word)| (offset, b.u32(word))));
    fields.extend(abi.save_areas.iter().map(|&offset| (offset, null)));
    for (offset, value) in fields {
        let field = b.offset(list, offset, &[]);
        b.store_aligned(field, value);
    }
}

/// The `va_arg` instruction.
fn next(b: &mut Builder, abi: &Convention, list: Value, ty: TypeId, pointer: TypeId) -> Value {
    let field = b.offset(list, abi.cursor, &[]);
    let mut cursor = b.load_aligned(pointer, field);
    let align = abi.align(&b.types, ty);
    if align > abi.least_align {
        let address = b.cast(CastOp::PtrToInt, cursor, TypeId::I32);
        let negated = b.imm_binary(BinOp::Sub, 0, address);
        let padding = b.binary_imm(BinOp::And, negated, align as i64 - 1);
        cursor = b.offset(cursor, 0, &[(padding, 1)]);
    }
    let after = b.offset(cursor, b.types.size(ty).next_multiple_of(abi.least_align) as i64, &[]);
    b.store_aligned(field, after);
    b.load(ty, cursor, align as u32)
}
