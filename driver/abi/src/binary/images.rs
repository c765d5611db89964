//! Finds how an entry point of a binary module reads and writes its images, and with which samplers.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::index::{Instruction, ModuleIndex};

/// An image and a sampler go by the id of their variable, or of their parameter of the kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageAccess {
    pub image: u32,
    pub sampler: Option<u32>,
    /// The id of the type of one channel, as the instruction has it.
    pub channel: u32,
}

/// An image or a sampler, with the sampler that has been joined to it.
type SampledHandle = (u32, Option<u32>);

/// A handle that passes through memory or a phi is lost, and so are its accesses.
pub fn image_accesses(index: &ModuleIndex, entry_function: u32) -> Vec<ImageAccess> {
    let parameters = |function| index.parameters(function).map(|it| it.word(1));
    let mut pending = vec![(entry_function, parameters(entry_function).map(|id| Some((id, None))).collect::<Vec<_>>())];
    let mut visited = FxHashSet::default();
    let mut accesses = Vec::new();
    while let Some(call) = pending.pop() {
        if !visited.insert(call.clone()) {
            continue;
        }
        let (function, arguments) = call;
        let mut handles: FxHashMap<u32, SampledHandle> =
            parameters(function).zip(arguments).filter_map(|(id, handle)| Some((id, handle?))).collect();
        for inst in index.body(function) {
            let handle = |position| handle_of(index, &handles, inst.word(position));
            let derived = match inst.op {
                Op::Load | Op::CopyObject | Op::AccessChain | Op::InBoundsAccessChain => handle(2),
                Op::SampledImage => handle(2).map(|(image, _)| (image, handle(3).map(|(sampler, _)| sampler))),
                Op::FunctionCall => {
                    let is_handle = |&position: &usize| is_opaque(index.type_of(inst.word(position)));
                    let passed = (3..inst.operands.len()).map(|it| Some(it).filter(is_handle).and_then(handle));
                    pending.push((inst.word(2), passed.collect()));
                    None
                }
                _ => {
                    let access = texel_of(index, inst).and_then(|(position, channel)| {
                        handle(position).map(|(image, sampler)| ImageAccess { image, sampler, channel })
                    });
                    accesses.extend(access.filter(|access| !accesses.contains(access)));
                    None
                }
            };
            handles.extend(derived.map(|handle| (inst.word(1), handle)));
        }
    }
    accesses
}

fn handle_of(index: &ModuleIndex, handles: &FxHashMap<u32, SampledHandle>, id: u32) -> Option<SampledHandle> {
    let variable = index.definition(id);
    let is_binding = variable.op == Op::Variable && variable.word(2) == spirv::StorageClass::UniformConstant as u32;
    handles.get(&id).copied().or(is_binding.then_some((id, None)))
}

fn is_opaque(ty: Instruction) -> bool {
    matches!(ty.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
}

/// If an instruction moves a texel, the position of its image and the type of a channel.
fn texel_of(index: &ModuleIndex, inst: Instruction) -> Option<(usize, u32)> {
    let (position, texel) = match inst.op {
        Op::ImageSampleExplicitLod | Op::ImageFetch | Op::ImageRead => (2, inst.word(1)),
        Op::ImageWrite => (0, inst.word(2)),
        _ => return None,
    };
    let ty = index.type_of(texel);
    Some((position, if ty.op == Op::TypeVector { ty.word(1) } else { ty.word(0) }))
}
