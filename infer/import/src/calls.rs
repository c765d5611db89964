//! Imports calls. Intrinsics stay calls to declarations, except those that copy or fill memory and those that only
//! inform an optimiser.

use spv_infer_ir::{Args, Builder, Decoration, Fit, Flags, Metadata, Op, Result, Type, TypeId, Value, symbol};

use crate::addresses::GepOffset;
use crate::body::BodyImporter;
use crate::llvm::{Assembly, LLVMTypeKind, LlvmInst, Val};
use crate::text;
use crate::types::{foreign_float_bits, is_bfloat};

/// The prefixes of the intrinsics that only inform an optimiser.
const OPTIMISER_HINTS: &[&[u8]] =
    &[b"llvm.lifetime.", b"llvm.dbg.", b"llvm.experimental.convergence.", b"llvm.experimental.noalias.scope.decl"];

/// SPIR-V's `FPMaxErrorDecorationINTEL`. It has the bits of a `float`, which counts units in the last place.
pub const MAX_ERROR: u32 = 6170;

/// How much of a statement of assembly its refusal quotes.
const QUOTED_CHARACTERS: usize = 100;

impl<'c> BodyImporter<'_, 'c> {
    /// Returns the result, or `None` if the call is dropped.
    pub(super) fn call(&mut self, inst: LlvmInst<'c>, ty: TypeId) -> Result<Option<Value>> {
        self.note_convergence(inst);
        let called = inst.callee();
        let function = called.as_function();
        let intrinsic = function.and_then(intrinsic_name);
        if intrinsic.is_some_and(|name| OPTIMISER_HINTS.iter().any(|hint| name.starts_with(hint))) {
            return Ok(None);
        }
        if self.importer.is_compiled
            && intrinsic.is_some_and(|name| name.starts_with(b"llvm.load.relative."))
            && let Some(pointer) = self.load_relative(inst, ty)?
        {
            return Ok(Some(pointer));
        }
        // The module has tested that this call is not made.
        if function.is_some_and(|function| self.importer.absent.contains(&function)) {
            return Ok(Some(self.b.undef(ty)));
        }
        let mut args = self.values(inst.operands().take(inst.argument_count() as usize))?;
        if let Some(address) = self.structured_address(inst, intrinsic.unwrap_or_default(), ty, &args)? {
            return Ok(Some(address));
        }
        if inst.call_type().is_variadic() {
            self.load_extra_structs(inst, &mut args)?;
        }
        if let Some(name) = intrinsic.filter(|_| self.foreign_use(inst).is_some())
            && let Some(result) = self.intrinsic_through_float(inst, &text(name), ty, &args)
        {
            return Ok(Some(result));
        }
        let op = if let Some(function) = function {
            if function.value_type() != inst.call_type() {
                return self.call_at_another_type(inst, function, ty, &args).map(Some);
            }
            self.direct_call(inst, function, intrinsic, &mut args)?
        } else if let Some(assembly) = called.as_assembly() {
            if does_nothing(inst, &assembly) {
                return Ok(None);
            }
            if self.importer.is_compiled
                && let Some(result) = self.assembly(&assembly, ty, &args)
            {
                return Ok(Some(result));
            }
            Op::unsupported(assembly_refusal(&assembly))
        } else {
            args.insert(0, self.value(called)?);
            let call = self.b.emit(Op::CallIndirect, ty, &args);
            if self.importer.is_compiled {
                let signed = self.signed_arguments(inst);
                self.b.mark_signed_arguments(call, &signed);
                self.mark_by_value_arguments(inst, call)?;
            }
            return Ok(Some(call));
        };
        let result = self.b.emit(op, ty, &args);
        if intrinsic.is_some_and(|name| name.starts_with(b"llvm.fpbuiltin.")) {
            self.note_max_error(inst, result);
        }
        Ok(Some(result))
    }

    /// `llvm.structured.gep` is a GEP without the first index, and `llvm.structured.alloca` is an alloca.
    fn structured_address(
        &mut self,
        inst: LlvmInst<'c>,
        name: &[u8],
        ty: TypeId,
        args: &[Value],
    ) -> Result<Option<Value>> {
        let Some(name) = name.strip_prefix(b"llvm.structured.") else { return Ok(None) };
        let attribute = self.importer.attributes.elementtype;
        let stated =
            if args.is_empty() { inst.result_type_attribute(attribute) } else { inst.argument_type(0, attribute) };
        let Some(stated) = stated else { return Ok(None) };
        let whole = self.importer.ty(&mut self.b, stated)?;
        let b = &mut self.b;
        Ok(match args {
            [] if name.starts_with(b"alloca") => Some(b.alloca_as(ty, whole, b.types.align(whole) as u32)),
            [base, indices @ ..] if name.starts_with(b"gep") && is_path(b, whole, indices) => {
                let operands = [&[*base, b.u32(0)], indices].concat();
                let GepOffset { offset, args } = GepOffset::of_gep(b, whole, &operands);
                Some(b.with_flags(Flags::IN_BOUNDS, |b| b.emit(Op::Offset(Box::new(offset)), ty, &args)))
            }
            _ => None,
        })
    }

    fn note_max_error(&mut self, inst: LlvmInst<'c>, call: Value) {
        let bound = inst.text_attribute("fpbuiltin-max-error").map(text);
        if let Some(units) = bound.and_then(|bound| bound.trim_end_matches('f').parse::<f32>().ok()) {
            let operands = vec![Metadata::Int(units.to_bits().into())];
            self.b.decorate(call, Decoration { kind: MAX_ERROR, operands });
        }
    }

    fn mark_by_value_arguments(&mut self, inst: LlvmInst<'c>, call: Value) -> Result<()> {
        for position in 0..inst.argument_count() {
            if let Some(pointee) = inst.argument_type(position, self.importer.attributes.byval) {
                let pointee = self.importer.ty(&mut self.b, pointee)?;
                self.b.mark_by_value_argument(call, position, pointee);
            }
        }
        Ok(())
    }

    /// A callee with a wider parameter sees these extended by their signs.
    fn signed_arguments(&self, inst: LlvmInst<'c>) -> Vec<usize> {
        let is_signed = |&position: &u32| inst.argument_number(position, self.importer.attributes.signext).is_some();
        (0..inst.argument_count()).filter(is_signed).map(|position| position as usize).collect()
    }

    /// No parameter says that an extra argument of a variadic call is `byval`, so it becomes the value itself.
    fn load_extra_structs(&mut self, inst: LlvmInst<'c>, args: &mut Args) -> Result<()> {
        for position in inst.call_type().param_count()..inst.argument_count() {
            if let Some(ty) = inst.argument_type(position, self.importer.attributes.byval) {
                let ty = self.importer.ty(&mut self.b, ty)?;
                let align = inst.argument_number(position, self.importer.attributes.align).unwrap_or(1) as u32;
                args[position as usize] = self.b.load(ty, args[position as usize], align);
            }
        }
        Ok(())
    }

    /// Records the block whose convergence token the call takes, if it takes one.
    fn note_convergence(&mut self, inst: LlvmInst<'c>) {
        // The operands are the arguments, then those of any bundles, and last the callee.
        let first_bundled = inst.argument_count();
        if first_bundled + 1 < inst.operand_count()
            && let Some(token) = inst.operand(first_bundled).as_instruction()
            && token.ty().kind() == LLVMTypeKind::LLVMTokenTypeKind
        {
            let block = self.b.block;
            let token_block = self.block(token.block());
            self.b.body.blocks[block].converges_in.get_or_insert(token_block);
        }
    }

    fn call_at_another_type(
        &mut self,
        inst: LlvmInst<'c>,
        function: Val<'c>,
        ty: TypeId,
        args: &[Value],
    ) -> Result<Value> {
        if let Some(why) = self.foreign_use(inst).filter(|_| function.is_declaration()) {
            return Ok(self.unsupported(why, ty, args));
        }
        let callee = self.importer.function(&mut self.b, function)?;
        let arg_types = args.iter().map(|&arg| self.b.ty(arg));
        if Fit::of_call(&self.b.types, &self.b.functions[callee], arg_types, ty) != Fit::Impossible {
            let signed = self.signed_arguments(inst);
            return Ok(self.b.adapted_call(callee, args, &signed, ty));
        }
        let name = symbol(&text(function.name()));
        let why = format!("{name} is called with another type than its own, and the values cannot be converted");
        Ok(self.unsupported(&why, ty, args))
    }

    fn direct_call(
        &mut self,
        inst: LlvmInst<'c>,
        function: Val<'c>,
        intrinsic: Option<&[u8]>,
        args: &mut Args,
    ) -> Result<Op> {
        if let Some(name) = intrinsic {
            if let Some(op) = self.memory_intrinsic(inst, name, args) {
                return Ok(op);
            }
            self.restores_stack |= name.starts_with(b"llvm.stackrestore");
        }
        // A definition may only be moving such a value, and is refused itself if it does more.
        if let Some(why) = self.foreign_use(inst)
            && function.is_declaration()
            && !intrinsic.is_some_and(takes_floats_as_bits)
            && !(intrinsic.is_none() && self.may_pass_bfloats(inst, function))
        {
            let of_bfloats = "an import can take or give `bfloat` only on a device that has SPV_KHR_bfloat16";
            return Ok(Op::unsupported(if intrinsic.is_none() && has_only_bfloats(inst) { of_bfloats } else { why }));
        }
        Ok(Op::Call(self.importer.function(&mut self.b, function)?))
    }

    fn may_pass_bfloats(&self, inst: LlvmInst<'c>, callee: Val<'c>) -> bool {
        has_only_bfloats(inst) && (self.importer.links_bfloats || text(callee.name()).contains("__spirv_"))
    }

    /// The operation for a `memcpy`, a `memmove` or a `memset`, whose last argument then becomes a flag.
    fn memory_intrinsic(&mut self, inst: LlvmInst<'c>, name: &[u8], args: &mut Args) -> Option<Op> {
        let align = |position| inst.argument_number(position, self.importer.attributes.align).unwrap_or(1) as u32;
        let may_overlap = name.starts_with(b"llvm.memmove.");
        let op = if may_overlap || name.starts_with(b"llvm.memcpy.") {
            Op::MemCopy { align: align(0), source_align: align(1) }
        } else if name.starts_with(b"llvm.memset.") {
            Op::MemSet { align: align(0) }
        } else {
            return None;
        };
        let is_volatile = args.pop() == Some(self.b.bool(true));
        self.b.flags = Flags::OVERLAP.when(may_overlap) | Flags::VOLATILE.when(is_volatile);
        Some(op)
    }
}

/// Whether each index names a part of the type before it. A release that does not know the intrinsic has not checked.
fn is_path(b: &Builder, whole: TypeId, indices: &[Value]) -> bool {
    let part = |ty: TypeId, &index: &Value| {
        let position = match b.types[ty] {
            Type::Struct(_) => b.as_bits(index).filter(|&position| position < b.types.member_count(ty))?,
            Type::Array(..) | Type::Vector(..) if matches!(b.types[b.ty(index)], Type::Int(_)) => 0,
            _ => return None,
        };
        Some(b.types.member(ty, position).ty)
    };
    indices.iter().try_fold(whole, part).is_some()
}

/// Whether a call passes no other floats that devices lack.
fn has_only_bfloats(call: LlvmInst) -> bool {
    call.operands().map(Val::ty).chain([call.ty()]).all(|ty| is_bfloat(ty) || foreign_float_bits(ty).is_none())
}

fn intrinsic_name(function: Val<'_>) -> Option<&[u8]> {
    let name = function.name();
    if name.starts_with(b"llvm.") && function.is_declaration() { Some(name) } else { None }
}

/// These only move their floats, or are lowered by a vocabulary that has the format.
fn takes_floats_as_bits(intrinsic: &[u8]) -> bool {
    let starts = ["llvm.nvvm.", "llvm.masked.", "llvm.vector.reverse.", "llvm.arithmetic.fence.", "llvm.amdgcn.read"];
    starts.iter().any(|start| intrinsic.starts_with(start.as_bytes()))
}

/// An empty statement only holds back an optimiser. One that is not volatile, and writes no memory, only gives a result.
fn does_nothing(call: LlvmInst, assembly: &Assembly) -> bool {
    // `*` marks an operand in memory.
    let may_write = assembly.constraints.contains(&b'*') || text(assembly.constraints).contains("~{memory}");
    let has_result = call.ty().kind() != LLVMTypeKind::LLVMVoidTypeKind;
    let is_harmless = assembly.text.is_empty() || has_result && !assembly.is_volatile && !may_write;
    is_harmless && call.as_value().users().next().is_none()
}

pub(super) fn assembly_refusal(assembly: &Assembly) -> String {
    format!("inline assembly has no meaning in SPIR-V: {}", quoted_assembly(&text(assembly.text)))
}

/// A statement of assembly as a message shows it.
pub fn quoted_assembly(source: &str) -> String {
    let mut quoted = source.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = quoted.char_indices().nth(QUOTED_CHARACTERS) {
        quoted.replace_range(end.., "...");
    }
    format!("asm(\"{quoted}\")")
}
