//! AMD's two structs that describe a launch: the dispatch packet, and the implicit arguments of code object version 5.
//!
//! Neither exists here, so each load from one becomes the built-in value that its field holds:
//!
//! ```text
//! load i16, ptr (llvm.amdgcn.implicitarg.ptr() + 12)      =>      blockDim.x
//! ```

use rustc_hash::FxHashMap;
use spirv::BuiltIn::{self, *};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::edges::merge;
use spv_infer_ir::*;
use spv_infer_targets::Profile;

use crate::cuda::block;
use crate::idioms::{add_offset, or_zero};

/// Three numbers in a row: their offset, the size of each, and the value that they are. With none they are zeros.
type LaunchField = (i64, i64, Option<BuiltIn>);

const PACKET: &[LaunchField] = &[(4, 2, Some(WorkgroupSize)), (12, 4, Some(GlobalSize))];
/// The last two are the size of a workgroup that is cut short, and the global offset. HIP has neither.
const IMPLICIT_ARGUMENTS: &[LaunchField] =
    &[(0, 4, Some(NumWorkgroups)), (12, 2, Some(WorkgroupSize)), (18, 2, None), (40, 8, None)];

fn fields_of(function: &Function) -> Option<&'static [LaunchField]> {
    match &*function.name {
        "llvm.amdgcn.dispatch.ptr" => Some(PACKET),
        "llvm.amdgcn.implicitarg.ptr" => Some(IMPLICIT_ARGUMENTS),
        _ => None,
    }
}

/// Where a pointer is in one of the structs. The optimiser may have made the offset a choice between two.
#[derive(Clone, Copy)]
struct PacketPointer {
    fields: &'static [LaunchField],
    offset: Value,
}

pub fn read_dispatch_packets(module: &mut Module, profile: &Profile) -> Result<()> {
    if !module.triple.contains("amd") || module.live_functions().all(|(_, function)| fields_of(function).is_none()) {
        return Ok(());
    }
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        let mut places = FxHashMap::<Value, PacketPointer>::default();
        b.rewrite(|b, id| {
            let inst = b.body[id].clone();
            if let Some(place) = follow(b, &inst, &places) {
                places.insert(id.into(), place);
                return Ok(Rewrite::Remove);
            }
            let (Op::Load { .. }, Some(&place)) = (&inst.op, inst.args.first().and_then(|it| places.get(it))) else {
                return Ok(Rewrite::Keep);
            };
            let refusal = "only a launch's sizes can be read from AMD's dispatch packet and implicit arguments";
            read(b, profile, place, inst.ty).map(Rewrite::Replace).ok_or_else(|| b.refuse(id, refusal))
        })?;
        if let Some((id, _)) = b.body.code().find(|(_, inst)| inst.args.iter().any(|arg| places.contains_key(arg))) {
            let refusal = b.refuse(id, "AMD's dispatch packet and implicit arguments can only be loaded from");
            return Err(refusal.help("use blockDim and gridDim"));
        }
        if !places.is_empty() {
            b.body.remove_dead_code();
        }
    }
    Ok(())
}

/// The place that an instruction gives, if it gives one.
fn follow(b: &mut Builder, inst: &Inst, places: &FxHashMap<Value, PacketPointer>) -> Option<PacketPointer> {
    let place = |position: usize| places.get(&inst.args[position]).copied();
    match &inst.op {
        Op::Call(callee) => Some(PacketPointer { fields: fields_of(&b.functions[*callee])?, offset: b.u32(0) }),
        Op::Cast(CastOp::Space) => place(0),
        Op::Offset(step) => {
            let base = place(0)?;
            Some(PacketPointer { offset: add_offset(b, base.offset, step, &inst.args[1..]), ..base })
        }
        Op::Select => {
            let (first, second) = place(1).zip(place(2)).filter(|(first, second)| first.fields == second.fields)?;
            Some(PacketPointer { offset: b.select(inst.args[0], first.offset, second.offset), ..first })
        }
        // A place that comes round a loop is not known yet, and is refused.
        Op::Phi(sources) => {
            let incoming: Vec<PacketPointer> = (0..sources.len()).map(place).collect::<Option<_>>()?;
            let first = incoming.first().filter(|first| incoming.iter().all(|other| other.fields == first.fields))?;
            let offsets: Vec<_> = sources.iter().copied().zip(incoming.iter().map(|place| place.offset)).collect();
            Some(PacketPointer { offset: merge(b, &offsets), ..*first })
        }
        _ => None,
    }
}

/// `None` if the load is known not to be from a field. One load may take several numbers, as a vector or an integer.
fn read(b: &mut Builder, profile: &Profile, place: PacketPointer, ty: TypeId) -> Option<Value> {
    let size = Some(b.types.store_size(ty) as i64).filter(|size| b.types.is_int(ty) && [2, 4, 8, 12].contains(size))?;
    let integer = b.types.int(8 * size as u32);
    let mut result = b.zero(integer);
    let mut is_field = false;
    for &(start, width, built_in) in place.fields {
        for axis in 0..3 {
            for position in (0..size).step_by(width as usize) {
                let is_here = b.icmp_imm(IntPredicate::Eq, place.offset, start + width * i64::from(axis) - position);
                is_field |= b.as_bits(is_here) != Some(0);
                let Some(built_in) = built_in.filter(|_| b.as_bits(is_here) != Some(0)) else { continue };
                let built_in = if built_in == WorkgroupSize { block::size_built_in(profile) } else { built_in };
                let all = block::load(b, profile, built_in);
                let number = b.extract(all, axis);
                let number = or_zero(b, is_here, number);
                let number = b.resize(number, integer, false);
                let number = b.binary_imm(Shl, number, 8 * position);
                result = b.binary(Or, result, number);
            }
        }
    }
    is_field.then(|| b.bitcast(result, ty))
}
