//! Chooses how each function is computed, and links those that come from soft float or from libclc.
//!
//! `sin` of a `float4` becomes four calls of libclc's scalar `sin`. With the `afn` flag it is the device's own `Sin`.

use spirv::OpenclStd100Op::{self as Std, *};
use spirv::{FPRoundingMode, GlslStd450Op as Glsl};
use spv_infer_front::{fuse_to_odd, llvm};
use spv_infer_ir::*;
use spv_infer_runtime::{Library, call_declared, soft_float};
use spv_infer_targets::Config;
use spv_infer_targets::native::{core_opcode, glsl, opencl_opcode, unsupported};

use super::{conversions, floats, fma, integers, vectors};

/// Sets the functions that are wanted of libclc apart from the input's own declarations.
const LIBCLC_PREFIX: &str = "libclc.";

pub(crate) struct Maths<'c> {
    config: &'c Config,
    /// The functions from here on are a library's.
    first_linked: FuncId,
    /// OpenCL defines some results that a shader's language leaves to the device.
    has_kernels: bool,
    needs_libclc_for_doubles: bool,
}

impl<'c> Maths<'c> {
    pub fn new(module: &Module, config: &'c Config) -> Self {
        let has_kernels = !module.kernels().is_empty();
        Self { config, first_linked: module.functions.next_key(), has_kernels, needs_libclc_for_doubles: false }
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
            let libclc = Library::libclc(self.needs_libclc_for_doubles);
            let from_libclc = libclc.link(module, &[], |symbol| libclc.find(symbol.strip_prefix(LIBCLC_PREFIX)?))?;
            if soft_float::link(module)?.is_empty() && from_libclc.is_empty() {
                return Ok(());
            }
            llvm::lower(module, self.config)?;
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
        let device = self.config.profile.floats;
        let ty = inst.ty;
        let args = &inst.args[..];
        if let Op::Cast(cast) = inst.op {
            return conversions::lower(b, cast, inst);
        } else if let Some(opcode) = core_opcode(inst) {
            return floats::classify(b, opcode, inst);
        }
        // libclc is written for OpenCL's division and square root, which are correctly rounded only for doubles.
        let lane = b.types.lane(ty);
        let is_corrected = !device.has_exact_division;
        let may_need_more = b.function < self.first_linked || lane == TypeId::F64;
        let is_double_builtin = lane == TypeId::F64 && opcode_of(inst).is_some() && !inst.flags.has(Flags::APPROXIMATE);
        let is_exact = is_corrected && may_need_more && (inst.flags.has(Flags::CORRECTLY_ROUNDED) || is_double_builtin);
        if inst.op == Op::Binary(BinOp::FDiv) {
            if is_exact {
                return Some(exact(b, "divide", args));
            }
            let is_relaxed = inst.flags.has(Flags::APPROXIMATE) || inst.flags.has(Flags::RECIPROCAL);
            let is_modest = b.as_bits(args[1]).is_some_and(|bits| f32::from_bits(bits as u32).abs() <= 2f32.powi(126));
            let needs_scaling = is_corrected && lane == TypeId::F32 && !is_relaxed && !is_modest;
            return needs_scaling.then(|| divide_in_range(b, args[0], args[1]));
        }
        let opcode = opcode_of(inst)?;
        let first = b.ty(args[0]);
        let value = match (self.key(&mut b.types, opcode, first, inst.flags), opcode) {
            (None, sqrt) if is_exact => Some(exact(b, "root", args)),
            // Vulkan's `InverseSqrt` of a double need be no better than that of a float.
            (None, rsqrt) if is_exact && lane == TypeId::F64 => {
                let operands = [b.float(ty, 1.0), exact(b, "root", args)];
                Some(exact(b, "divide", &operands))
            }
            (Some(key), _) => {
                self.needs_libclc_for_doubles |= b.types.lane(key.1) == TypeId::F64;
                symbol(&b.types, key).map(|name| call_libclc(b, &name, opcode, ty, args))
            }
            (None, Std::fma) if inst.flags.has(Flags::APPROXIMATE) => floats::lower(b, mad, ty, args),
            (None, Std::fma) if let Some(fused) = fma::on_device(b, args, device) => Some(fused),
            (None, Std::fma) if b.function >= self.first_linked => Some(fma::compensated(b, args)),
            (None, Std::fma) => Some(exact(b, "fma", args)),
            (None, _) => (vectors::lower(b, opcode, ty, args))
                .or_else(|| integers::lower(b, opcode, ty, args))
                .or_else(|| floats::lower(b, opcode, ty, args)),
        };
        Some(value.unwrap_or_else(|| unsupported(b, ty, &format!("Vulkan has no {opcode:?} for these types"))))
    }

    /// The function of libclc that an instruction needs, if any.
    fn key(&self, types: &mut Types, opcode: Std, first: TypeId, flags: Flags) -> Option<LibclcFunction> {
        let lane = if types.lane(first) == TypeId::F64 { TypeId::F64 } else { TypeId::F32 };
        let (precise, is_native) = floats::precise_form(opcode);
        let accepts_hardware = (is_native || flags.has(Flags::APPROXIMATE)) && lane == TypeId::F32;
        match precise {
            // Even OpenCL's relaxed maths keeps the remainder exact.
            fmod if self.has_kernels => Some((fmod, lane)),
            _ if accepts_hardware && floats::is_in_hardware(precise) => None,
            length | distance | normalize => {
                Some((if precise == normalize { normalize } else { length }, types.with_lane(first, lane)))
            }
            acos | acosh | acospi | asin | asinh | asinpi | atan | atan2 | atanh | atanpi | atan2pi | cbrt | cos
            | cosh | cospi | erfc | erf | exp | exp2 | exp10 | expm1 | fdim | fmod | frexp | hypot | ilogb | ldexp
            | lgamma | lgamma_r | log | log2 | log10 | log1p | logb | maxmag | minmag | pow | pown | powr
            | remainder | remquo | rootn | sin | sinh | sinpi | tan | tanh | tanpi | tgamma => Some((precise, lane)),
            _ => None,
        }
    }
}

/// A function of libclc, and the type of its first parameter.
type LibclcFunction = (Std, TypeId);

fn opcode_of(inst: &Inst) -> Option<Std> {
    if inst.op == Op::Binary(BinOp::FRem) { Some(fmod) } else { opencl_opcode(inst) }
}

/// A correctly rounded `divide`, `root` or `fma`. A `float` is wide enough to round halves only once.
fn exact(b: &mut Builder, name: &str, args: &[Value]) -> Value {
    let in_software = |b: &mut Builder, operands: &[Value]| {
        let word = soft_float::compute(b, name, operands, FPRoundingMode::RTE);
        b.bitcast(word, b.ty(operands[0]))
    };
    b.map_lanes(b.ty(args[0]), args, |b, operands| match b.ty(operands[0]) {
        TypeId::F16 => conversions::through_float(b, operands, |b, floats| match *floats {
            [x, y, z] => b.with_flags(Flags::NONE, |b| fuse_to_odd(b, x, y, z)),
            _ => in_software(b, floats),
        }),
        _ => in_software(b, operands),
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

fn call_libclc(b: &mut Builder, name: &str, opcode: Std, ty: TypeId, args: &[Value]) -> Value {
    match opcode {
        length | normalize => call(b, name, ty, args),
        distance => {
            let difference = b.binary(BinOp::FSub, args[0], args[1]);
            call(b, name, ty, &[difference])
        }
        frexp | lgamma_r | remquo => {
            let (&out, args) = args.split_last().expect("these take a pointer");
            let slot = b.alloca(TypeId::I32);
            let generic = b.types.ptr(Space::GENERIC);
            let pointer = b.cast(CastOp::Space, slot, generic);
            let mut seconds = Vec::new();
            let first = b.map_lanes(ty, args, |b, lane| {
                let value = call(b, name, b.types.lane(ty), &[lane, &[pointer]].concat());
                seconds.push(b.load(TypeId::I32, slot, 4));
                value
            });
            let second = b.types.with_lane(ty, TypeId::I32);
            let second = b.join_lanes(second, &seconds);
            floats::store_result(b, out, second);
            first
        }
        _ => b.map_lanes(ty, args, |b, lane| call(b, name, b.types.lane(ty), lane)),
    }
}

/// libclc computes halves as floats, and all its integers have 32 bits.
fn call(b: &mut Builder, name: &str, ty: TypeId, args: &[Value]) -> Value {
    let computed = |types: &mut Types, ty| match types.lane(ty) {
        TypeId::F16 => types.with_lane(ty, TypeId::F32),
        _ if types.is_int(ty) => TypeId::I32,
        _ => ty,
    };
    let convert = |b: &mut Builder, value, ty| {
        if b.types.is_int(ty) { b.resize(value, ty, true) } else { b.resize_float(value, ty) }
    };
    let mut passed = Args::new();
    for &arg in args {
        let given = b.ty(arg);
        let wanted = computed(&mut b.types, given);
        passed.push(convert(b, arg, wanted));
    }
    let result = computed(&mut b.types, ty);
    let result = call_declared(b, name, &passed, result);
    convert(b, result, ty)
}

/// The function that mends libclc's, if `codegen/runtime/libclc` has one, or else libclc's own.
fn symbol(types: &Types, (opcode, first): LibclcFunction) -> Option<String> {
    let name = format!("{opcode:?}");
    let lane = if types.lane(first) == TypeId::F64 { "d" } else { "f" };
    let vector = if types.is_vector(first) { format!("Dv{}_", types.lanes(first)) } else { String::new() };
    let rest = match opcode {
        atan2 | atan2pi | fdim | fmod | hypot | maxmag | minmag | pow | powr | remainder => lane,
        ldexp | pown | rootn => "i",
        frexp | lgamma_r => "Pi",
        remquo => &format!("{lane}Pi"),
        _ => "",
    };
    let mangled = [format!("mended_{name}"), name].map(|name| format!("_Z{}{name}{vector}{lane}{rest}", name.len()));
    mangled.iter().find_map(|name| Library::libclc(true).find(name)).map(|name| format!("{LIBCLC_PREFIX}{name}"))
}
