//! OpenCL's samplers on Vulkan, which samples volumes and arrays only at normalised coordinates.
//!
//! Where the source's sampler is not normalised, one that is takes its place, and the kernel divides by the image's
//! size. For a literal sampler that is decided here. For an argument the host swaps it, and passes the source's flags.

use rustc_hash::FxHashMap;
use spirv::{Dim, NonsemanticClspvreflectionOp as Reflect};
use spv_infer_core::ir::*;

use super::abi::{Abi, numbers};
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
    has_warned: bool,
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
        for (index, (flags, _)) in (0..).zip(self.literals) {
            abi.record(Reflect::LiteralSampler, numbers([0, index, flags]));
        }
    }

    /// `args` are those of the instruction `id`, and start with the image, the sampler and the coordinates.
    pub fn normalise(&mut self, b: &mut Builder, id: InstId, image: Image, args: &mut [Value]) {
        let [handle, sampler, coordinates, ..] = args else { unreachable!("sampling has these operands") };
        let Some(variable) = variable_of(b, *sampler) else { return };
        let flags = if let Some(&flags) = self.passed_flags.get(&variable) {
            load_variable(b, flags)
        } else if !is_only_normalised(image) {
            return;
        } else if let Some(&(flags, _)) = self.literals.iter().find(|&&(_, literal)| literal == variable) {
            if flags & NORMALISED != 0 {
                return;
            }
            let normalised = self.variable(b, flags | NORMALISED);
            *sampler = load_variable(b, normalised);
            b.u32(flags)
        } else {
            return self.warn(b, id);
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
    }

    fn warn(&mut self, b: &mut Builder, id: InstId) {
        if !std::mem::replace(&mut self.has_warned, true) {
            let warning = b.refuse(id, "this sampler argument reads a volume or an array, so it must be normalised");
            b.warnings.push(warning.help("if it may not be, add --abi sampler-flags, or use a literal sampler"));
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
