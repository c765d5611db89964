//! OpenCL's samplers on Vulkan, which samples volumes and arrays only at normalised coordinates.
//!
//! Where the source's sampler is not normalised, one that is takes its place, and the kernel divides by the image's
//! size. For a literal sampler that is decided here. For an argument the host swaps it, and passes the source's flags, as a
//! specialisation constant or in the push constants.

use rustc_hash::FxHashMap;
use spirv::Dim;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::abi::Abi;
use crate::reflection::{ArgumentKind, RuntimeItem};
use crate::stage1_builtins::opencl::images::Image;
use crate::support::addresses::{load_variable, variable_of};
use crate::support::lanes::with_lanes;
use crate::support::native::{self, binding, core_opcode};

/// Two of a sampler's flags.
const NORMALISED: u32 = 1;
pub(super) const NEAREST: u32 = 0x10;

#[derive(Default)]
pub(super) struct Samplers {
    /// The literal samplers and their flags. A sampler's position is its binding.
    literals: Vec<(u32, GlobalId)>,
    /// For a sampler argument whose flags the host passes, the variable that holds them.
    pub passed_flags: FxHashMap<GlobalId, GlobalId>,
    /// For any other that needs them, the specialisation constant.
    specialised_flags: FxHashMap<GlobalId, Value>,
}

fn is_only_normalised(image: Image) -> bool {
    image.arrayed || image.dim == Dim::Dim3D
}

pub(super) fn needs_normalised_coordinates(module: &Module, body: &Body, inst: &Inst) -> bool {
    core_opcode(inst) == Some(spirv::Op::ImageSampleExplicitLod)
        && Image::of(&module.types, module.type_of(body, inst.args[0])).is_some_and(is_only_normalised)
}

impl Samplers {
    /// The literal sampler with these flags.
    pub fn variable(&mut self, module: &mut Module, flags: u32) -> GlobalId {
        if let Some(&(_, known)) = self.literals.iter().find(|&&(known, _)| known == flags) {
            return known;
        }
        let (ty, decorations) =
            (module.types.opaque("spirv.Sampler", &[], &[]), binding(0, self.literals.len() as u32));
        let variable = Global::new(&format!("sampler.{flags:#x}"), Space::CONSTANT, ty);
        let variable = module.globals.push(Global { decorations, ..variable });
        self.literals.push((flags, variable));
        variable
    }

    /// Takes descriptor set 0.
    pub fn bind(self, abi: &mut Abi) {
        if !self.literals.is_empty() {
            abi.new_set();
        }
        abi.samplers = self;
    }

    pub fn describe(self, abi: &mut Abi) {
        for (binding, (flags, _)) in (0..).zip(self.literals) {
            abi.facts.runtime.push(RuntimeItem::LiteralSampler { set: 0, binding, flags });
        }
    }
}

impl Abi {
    /// `args` are those of the instruction `id`, and start with the image, the sampler and the coordinates.
    pub(super) fn normalise(&mut self, b: &mut Builder, id: InstId, image: Image, args: &mut [Value]) -> Result<()> {
        let [handle, sampler, coordinates, ..] = args else { unreachable!("sampling has these operands") };
        let Some(variable) = variable_of(b, *sampler) else { return Ok(()) };
        let samplers = &mut self.samplers;
        let flags = if let Some(&flags) = samplers.passed_flags.get(&variable) {
            load_variable(b, flags)
        } else if let Some(&flags) = samplers.specialised_flags.get(&variable) {
            flags
        } else if !is_only_normalised(image) {
            return Ok(());
        } else if let Some(&(flags, _)) = samplers.literals.iter().find(|&&(_, literal)| literal == variable) {
            if flags & NORMALISED != 0 {
                return Ok(());
            }
            let normalised = samplers.variable(b, flags | NORMALISED);
            *sampler = load_variable(b, normalised);
            b.u32(flags)
        } else {
            let refusal = b.refuse(
                id,
                "this sampler argument reads a volume or an array, and the host cannot say if it is normalised",
            );
            return Err(refusal.help("add --abi sampler-flags, or use a literal sampler"));
        };
        let [is_normalised, is_nearest] = [NORMALISED, NEAREST].map(|flag| {
            let bit = b.binary_imm(BinOp::And, flags, flag.into());
            b.icmp_imm(IntPredicate::Ne, bit, 0)
        });
        // At a texel's edge, the rounding of the division could choose its neighbour. From its middle it cannot.
        let middle = middle_of_texel(b, image, *coordinates);
        let position = b.select(is_nearest, middle, *coordinates);
        let size = image.size(b, *handle);
        let mut size = b.cast(CastOp::UiToFp, size, b.ty(position));
        if image.arrayed {
            let one = b.float(TypeId::F32, 1.0);
            size = b.insert(size, image.axes(), one);
        }
        let scaled = b.binary(BinOp::FDiv, position, size);
        *coordinates = b.select(is_normalised, *coordinates, scaled);
        Ok(())
    }

    /// The host then swaps the sampler, whatever it reads. So this comes before any access is normalised.
    pub(super) fn ask_for_sampler_flags(&mut self, module: &mut Module) {
        let mut samplers = Vec::new();
        for (_, body) in module.bodies() {
            let accesses = body.code().filter(|(_, inst)| needs_normalised_coordinates(module, body, inst));
            samplers
                .extend(accesses.filter_map(|(_, inst)| module.as_global(body.definition(inst.args[1])?.pointer())));
        }
        for sampler in samplers {
            let is_known = self.samplers.passed_flags.contains_key(&sampler)
                || self.samplers.specialised_flags.contains_key(&sampler);
            if self.items.contains_key(&sampler) && !is_known {
                let (flags, spec_id) = self.new_constant(module, NORMALISED.into());
                self.samplers.specialised_flags.insert(sampler, flags);
                if let ArgumentKind::Sampler { flags_spec_id, .. } = self.item_of(sampler) {
                    *flags_spec_id = Some(spec_id);
                }
            }
        }
    }
}

/// A layer's number stays as it is.
fn middle_of_texel(b: &mut Builder, image: Image, coordinates: Value) -> Value {
    let axes = with_lanes(b, coordinates, image.axes());
    let corner = native::glsl(b, spirv::GlslStd450Op::Floor, &[axes]);
    let half = b.module.float(b.ty(corner), 0.5);
    let middle = b.binary(BinOp::FAdd, corner, half);
    let mut lanes = b.split_lanes(middle);
    if image.arrayed {
        lanes.push(b.extract(coordinates, image.axes()));
    }
    b.join_lanes(b.ty(coordinates), &lanes)
}
