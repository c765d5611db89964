//! Chooses how each function is computed, and links those that come from libclc.
//!
//! `sin` of a `float4` becomes four calls of libclc's scalar `sin`. With the `afn` flag it is the device's own `Sin`.

use rustc_hash::FxHashMap;
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_core::ir::*;
use spv_infer_core::{Result, link_library};

use super::division::Operation;
use super::{conversions, division, floats, fma, integers, vectors};
use crate::stage1_builtins::llvm;
use crate::support::native::{opencl_opcode, unsupported};
use crate::target::{Config, Floats};

static LIBCLC: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclc.bc"));
/// The part of it for `float`, which is quicker to read.
static FLOAT_LIBCLC: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclc-float.bc"));

/// A function of libclc, and the type of its first parameter.
type Key = (Std, TypeId);

pub(crate) struct Library {
    functions: FxHashMap<Key, FuncId>,
    /// The functions from here on are libclc's.
    first_linked: FuncId,
    device: Floats,
    /// OpenCL defines some results that a shader's language leaves to the device.
    has_kernels: bool,
    exact: division::Helpers,
}

impl Library {
    pub fn link(module: &mut Module, config: &Config) -> Result<Self> {
        let mut library = Self {
            functions: FxHashMap::default(),
            first_linked: module.functions.next_key(),
            device: config.profile.floats,
            has_kernels: module.live_functions().any(|(_, function)| function.is_kernel()),
            exact: division::Helpers::default(),
        };
        let Module { functions, types, consts, .. } = module;
        let mut wanted = Vec::new();
        for body in functions.values().filter_map(|function| function.body.as_ref()) {
            for (_, inst) in body.code() {
                let Some((opcode, &first)) = opcode_of(inst).zip(inst.args.first()) else { continue };
                let ty = body.definition(first).map(|it| it.ty).or(first.as_const().map(|id| consts.ty(id)));
                wanted.extend(ty.and_then(|ty| library.key(types, opcode, ty, inst.flags)));
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        if !wanted.is_empty() {
            let symbols: Vec<String> = wanted.iter().flat_map(|&key| symbols(&module.types, key)).collect();
            let has_doubles = wanted.iter().any(|&(_, ty)| module.types.lane(ty) == TypeId::F64);
            let bitcode = if has_doubles { LIBCLC } else { FLOAT_LIBCLC };
            let found = link_library(module, bitcode, &symbols.iter().map(String::as_str).collect::<Vec<_>>())?;
            let chosen = found.chunks(2).map(|candidates| candidates[0].or(candidates[1]));
            library.functions.extend(wanted.into_iter().zip(chosen).filter_map(|(key, id)| Some((key, id?))));
            // libclc's functions were not there for stage 2, and they call intrinsics too.
            llvm::lower(module, config)?;
        }
        Ok(library)
    }

    pub fn lower(&mut self, b: &mut Builder, inst: &Inst) -> Option<Value> {
        let (ty, args) = (inst.ty, &inst.args[..]);
        if let Op::Cast(cast) = inst.op {
            return conversions::lower(b, cast, inst);
        }
        // libclc is written for OpenCL's division and square root, which are correctly rounded only for doubles.
        let lane = b.types.lane(ty);
        let is_corrected = !self.device.has_exact_division;
        let may_need_more = b.function < self.first_linked || lane == TypeId::F64;
        let is_double_builtin = lane == TypeId::F64 && opcode_of(inst).is_some() && !inst.flags.has(Flags::APPROXIMATE);
        let is_exact = is_corrected && may_need_more && (inst.flags.has(Flags::CORRECTLY_ROUNDED) || is_double_builtin);
        if inst.op == Op::Binary(BinOp::FDiv) {
            if is_exact {
                return Some(self.exact.compute(b, Operation::Divide, args));
            }
            let is_relaxed = inst.flags.has(Flags::APPROXIMATE) || inst.flags.has(Flags::RECIPROCAL);
            let is_modest = b.as_bits(args[1]).is_some_and(|bits| f32::from_bits(bits as u32).abs() <= 2f32.powi(126));
            let needs_scaling = is_corrected && lane == TypeId::F32 && !is_relaxed && !is_modest;
            return needs_scaling.then(|| division::divide_in_range(b, args[0], args[1]));
        }
        let opcode = opcode_of(inst)?;
        let first = b.ty(args[0]);
        let value = match (self.key(&mut b.types, opcode, first, inst.flags), opcode) {
            (None, sqrt) if is_exact => Some(self.exact.compute(b, Operation::SquareRoot, args)),
            // Vulkan's `InverseSqrt` of a double need be no better than that of a float.
            (None, rsqrt) if is_exact && lane == TypeId::F64 => {
                let operands = [b.float(ty, 1.0), self.exact.compute(b, Operation::SquareRoot, args)];
                Some(self.exact.compute(b, Operation::Divide, &operands))
            }
            (Some(key), _) => self.functions.get(&key).map(|_| self.compute(b, opcode, key, ty, args)),
            (None, Std::fma) if inst.flags.has(Flags::APPROXIMATE) => floats::lower(b, mad, ty, args),
            (None, Std::fma) if let Some(fused) = fma::on_device(b, args, self.device) => Some(fused),
            (None, Std::fma) if b.function >= self.first_linked => Some(fma::compensated(b, args)),
            (None, Std::fma) => Some(b.map_lanes(ty, args, fma::exact)),
            (None, _) => (vectors::lower(b, opcode, ty, args))
                .or_else(|| integers::lower(b, opcode, ty, args))
                .or_else(|| floats::lower(b, opcode, ty, args)),
        };
        Some(value.unwrap_or_else(|| unsupported(b, ty, &format!("Vulkan has no {opcode:?} for these types"))))
    }

    fn compute(&self, b: &mut Builder, opcode: Std, key: Key, ty: TypeId, args: &[Value]) -> Value {
        let function = self.functions[&key];
        match opcode {
            length | normalize => call(b, function, ty, args),
            distance => {
                let difference = b.binary(BinOp::FSub, args[0], args[1]);
                call(b, function, ty, &[difference])
            }
            frexp | lgamma_r | remquo => {
                let (&out, args) = args.split_last().expect("these take a pointer");
                let (slot, mut seconds) = (b.alloca(TypeId::I32), Vec::new());
                let pointer = b.cast(CastOp::Space, slot, b.functions[function].params[args.len()].ty);
                let first = b.map_lanes(ty, args, |b, lane| {
                    let value = call(b, function, b.types.lane(ty), &[lane, &[pointer]].concat());
                    seconds.push(b.load(TypeId::I32, slot, 4));
                    value
                });
                let second = b.types.with_lane(ty, TypeId::I32);
                let second = b.join_lanes(second, &seconds);
                floats::store_result(b, out, second);
                first
            }
            _ => b.map_lanes(ty, args, |b, lane| call(b, function, b.types.lane(ty), lane)),
        }
    }
}

/// Halves are computed as floats.
fn call(b: &mut Builder, function: FuncId, ty: TypeId, args: &[Value]) -> Value {
    let widen = |(index, &arg): (usize, &Value)| match b.functions[function].params[index].ty {
        ty if b.types.is_int(ty) => b.resize(arg, ty, true),
        ty => b.cast(CastOp::FpExt, arg, ty),
    };
    let args: Args = args.iter().enumerate().map(widen).collect();
    let result = b.call(function, &args);
    if b.types.is_int(ty) { b.resize(result, ty, true) } else { b.cast(CastOp::FpTrunc, result, ty) }
}

fn opcode_of(inst: &Inst) -> Option<Std> {
    if inst.op == Op::Binary(BinOp::FRem) { Some(fmod) } else { opencl_opcode(inst) }
}

impl Library {
    /// The function of libclc that an instruction needs, if any.
    fn key(&self, types: &mut Types, opcode: Std, first: TypeId, flags: Flags) -> Option<Key> {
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

/// The function that mends libclc's, which `codegen/runtime/libclc` may have, and then libclc's own.
fn symbols(types: &Types, (opcode, first): Key) -> [String; 2] {
    let (name, lane) = (format!("{opcode:?}"), if types.lane(first) == TypeId::F64 { "d" } else { "f" });
    let vector = if types.is_vector(first) { format!("Dv{}_", types.lanes(first)) } else { String::new() };
    let rest = match opcode {
        atan2 | atan2pi | fdim | fmod | hypot | maxmag | minmag | pow | powr | remainder => lane,
        ldexp | pown | rootn => "i",
        frexp | lgamma_r => "Pi",
        remquo => &format!("{lane}Pi"),
        _ => "",
    };
    [format!("mended_{name}"), name].map(|name| format!("_Z{}{name}{vector}{lane}{rest}", name.len()))
}
