//! Chooses how each function is computed, and links those that come from the runtime.
//!
//! `sin` of a `float4` becomes four calls of the scalar function in `codegen/runtime/elementary`. With the `afn`
//! flag it is the device's own `Sin`.

use rustc_hash::FxHashMap;
use spirv::GlslStd450Op as Glsl;
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_front::{fuse_to_odd, recognise_library_calls};
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;
use spv_infer_targets::native::{self, core_opcode, glsl, opencl_opcode, unsupported};
use spv_infer_targets::{Config, Floats};

use super::{constant_operands, conversions, elementary, floats, integers, vectors};

pub(crate) struct Maths<'c> {
    config: &'c Config,
    /// The functions from here on are a library's.
    first_linked: FuncId,
    /// OpenCL defines some results that a shader's language leaves to the device.
    has_kernels: bool,
    /// The sine and the cosine of each angle in each block, which come from one call.
    circular: FxHashMap<(FuncId, BlockId, Value), [Value; 2]>,
}

impl<'c> Maths<'c> {
    pub fn new(module: &Module, config: &'c Config) -> Self {
        let has_kernels = !module.kernels().is_empty();
        Self { config, first_linked: module.functions.next_key(), has_kernels, circular: FxHashMap::default() }
    }

    /// Lowers the instructions of OpenCL in these functions. `other` is asked first, for those that are not maths.
    pub fn rewrite(
        &mut self,
        module: &mut Module,
        functions: Vec<FuncId>,
        other: &mut dyn FnMut(&mut Builder, InstId, &Inst) -> Option<Value>,
    ) -> Result<()> {
        for function in functions {
            if !module.body(function).code().any(|(_, inst)| self.is_lacking(&module.types, inst)) {
                continue;
            }
            Builder::new(module, function).rewrite(|b, id| {
                if !self.is_lacking(&b.types, &b.body[id]) {
                    return Ok(Rewrite::Keep);
                }
                let inst = b.body[id].clone();
                let flags = Flags(inst.flags.0 & Flags::FAST.0);
                Ok(match b.with_flags(flags, |b| other(b, id, &inst).or_else(|| self.lower(b, &inst))) {
                    None => Rewrite::Keep,
                    Some(_) if inst.ty == TypeId::VOID => Rewrite::Remove,
                    Some(value) => Rewrite::Replace(value),
                })
            })?;
        }
        Ok(())
    }

    /// Links what has been called, and lowers that in its turn, until nothing is missing.
    pub fn link(&mut self, module: &mut Module) -> Result<()> {
        loop {
            let lowered = entity_set(module.definitions());
            let functions = elementary::link(module)?;
            if soft_float::link(module)?.is_empty() && functions.is_empty() {
                return Ok(());
            }
            recognise_library_calls(module, self.config)?;
            let linked = module.definitions().into_iter().filter(|&id| !lowered.contains(id)).collect();
            self.rewrite(module, linked, &mut |_, _, _| None)?;
        }
    }

    /// Whether Vulkan may lack the instruction, or its form of it may fall short.
    fn is_lacking(&self, types: &Types, inst: &Inst) -> bool {
        let device = &self.config.profile.floats;
        match inst.op {
            Op::Native(_) => true,
            Op::Binary(BinOp::FRem) => !inst.flags.has(Flags::APPROXIMATE),
            Op::Binary(BinOp::FDiv) => !device.has_exact_division,
            Op::Cast(CastOp::FpTrunc) if conversions::narrows_to_nearest_half(types, inst) => !device.rounds_halves,
            Op::Cast(_) => {
                conversions::saturates(inst) || conversions::rounding(inst).is_some() && !device.has_rounding_modes
            }
            _ => false,
        }
    }

    fn lower(&mut self, b: &mut Builder, inst: &Inst) -> Option<Value> {
        if let Op::Cast(cast) = inst.op {
            return conversions::lower(b, cast, inst);
        } else if let Some(opcode) = core_opcode(inst) {
            return floats::classify(b, opcode, inst);
        } else if inst.op == Op::Binary(BinOp::FDiv) {
            return self.divide(b, inst);
        }
        let opcode = if inst.op == Op::Binary(BinOp::FRem) { fmod } else { opencl_opcode(inst)? };
        let value = self.function(b, opcode, inst);
        Some(value.unwrap_or_else(|| unsupported(b, inst.ty, &format!("Vulkan has no {opcode:?} for these types"))))
    }

    /// `None` where the device's division will do.
    fn divide(&self, b: &mut Builder, inst: &Inst) -> Option<Value> {
        let device = self.config.profile.floats;
        let [x, y] = inst.operands();
        if inst.flags.has(Flags::CORRECTLY_ROUNDED) {
            let by_constant = constant_operands::quotient(b, device, x, y);
            return Some(by_constant.unwrap_or_else(|| elementary::map_exactly(b, device, "divide", &[x, y])));
        }
        let is_relaxed = inst.flags.has(Flags::APPROXIMATE) || inst.flags.has(Flags::RECIPROCAL);
        let is_modest = b.as_bits(y).is_some_and(|bits| f32::from_bits(bits as u32).abs() <= 2f32.powi(126));
        (b.types.lane(inst.ty) == TypeId::F32 && !is_relaxed && !is_modest).then(|| divide_in_range(b, x, y))
    }

    fn function(&mut self, b: &mut Builder, given: Std, inst: &Inst) -> Option<Value> {
        let device = self.config.profile.floats;
        let ty = inst.ty;
        let args = &inst.args[..];
        let lane = b.types.lane(b.ty(args[0]));
        let (opcode, is_native) = floats::precise_form(given);
        let is_approximate = is_native || inst.flags.has(Flags::APPROXIMATE);
        // OpenCL's roots of doubles are precise whatever `!fpmath` says, and Vulkan's need be no better than a float's.
        let is_precise = inst.flags.has(Flags::CORRECTLY_ROUNDED) || lane == TypeId::F64;
        let corrects_root = is_precise && !is_approximate && !device.has_exact_division;
        match opcode {
            // The library ignores its estimates of infinities, NaNs and zeros, so `special_values` need not guard them.
            _ if is_native && b.function >= self.first_linked => {
                b.with_flags(Flags::FAST, |b| floats::lower(b, given, ty, args))
            }
            sqrt if corrects_root => Some(elementary::map_exactly(b, device, "sqrt", args)),
            rsqrt if corrects_root && lane == TypeId::F64 => Some(elementary::map(b, device, "rsqrt", ty, args)),
            sqrt | rsqrt => floats::lower(b, opcode, ty, args),
            fma if is_approximate => floats::lower(b, mad, ty, args),
            fma => Some(fused_multiply_add(b, device, args)),
            pow | pown if let Some(power) = constant_operands::power(b, device, args[0], args[1]) => Some(power),
            // Even OpenCL's relaxed maths keeps the remainder exact.
            fmod if self.has_kernels && !device.has_exact_remainder => {
                Some(elementary::lower(b, device, opcode, ty, args))
            }
            // The squares of halves would overflow too soon.
            hypot if lane == TypeId::F16 => Some(elementary::lower(b, device, opcode, ty, args)),
            _ if is_approximate && lane != TypeId::F64 && floats::is_in_hardware(opcode) => {
                in_place(b, given, ty, args)
            }
            sin | cos => {
                let place = (b.function, b.block, args[0]);
                let both =
                    self.circular.entry(place).or_insert_with(|| elementary::sine_and_cosine(b, device, args[0]));
                Some(both[usize::from(opcode == cos)])
            }
            _ if elementary::has(opcode, lane) => Some(elementary::lower(b, device, opcode, ty, args)),
            _ => in_place(b, given, ty, args),
        }
    }
}

/// With the device's instructions, and no call.
fn in_place(b: &mut Builder, opcode: Std, ty: TypeId, args: &[Value]) -> Option<Value> {
    (vectors::lower(b, opcode, ty, args))
        .or_else(|| integers::lower(b, opcode, ty, args))
        .or_else(|| floats::lower(b, opcode, ty, args))
}

/// With one rounding, which Vulkan's `Fma` need not have.
fn fused_multiply_add(b: &mut Builder, device: Floats, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    let bits = b.types.lane_bits(ty);
    // A flag that allows reassociation would let the driver split it.
    b.with_flags(Flags::NONE, |b| match bits {
        _ if device.fma_instruction_widths.contains(bits) => {
            b.emit(native::core(spirv::Op::FmaKHR, NativeKind::Lanewise), ty, args)
        }
        _ if device.fused_widths.contains(bits) => glsl(b, Glsl::Fma, args),
        16 => b.map_lanes(ty, args, |b, halves| {
            conversions::through_float(b, halves, |b, floats| fuse_to_odd(b, floats[0], floats[1], floats[2]))
        }),
        _ => elementary::map(b, device, "fma", ty, args),
    })
}

/// The device's division, for any divisor. Vulkan bounds its error only up to 2^126, so a larger one is scaled down.
fn divide_in_range(b: &mut Builder, x: Value, y: Value) -> Value {
    let magnitude = glsl(b, Glsl::FAbs, &[y]);
    let is_large = b.fcmp_imm(FloatPredicate::Ogt, magnitude, 2f64.powi(126));
    let one = b.module.float(b.ty(x), 1.0);
    let scale = b.select_float(is_large, 0.25, one);
    let [x, y] = [x, y].map(|value| b.binary(BinOp::FMul, value, scale));
    b.binary(BinOp::FDiv, x, y)
}
