//! What a vertex or a fragment shader takes and gives, and what only a fragment shader can do.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration as Kind, Op as Opcode};
use spv_infer_ir::*;
use spv_infer_targets::native::{decoration, effect};

use crate::call::{CallLowering, Declaration, lowering};
use crate::opencl::work_items::BuiltInInput;

/// By the last argument of `spv_input_*` and `spv_output_*`.
const INTERPOLATIONS: [Option<Kind>; 4] = [None, Some(Kind::Flat), Some(Kind::NoPerspective), Some(Kind::Centroid)];

pub(super) fn resolve(d: &Declaration, name: &str) -> Option<CallLowering> {
    let number = |built_in, ty| {
        d.fits("i:").and(lowering(move |b, call| {
            let value = BuiltInInput::new(b, built_in, ty).load(b);
            b.resize(value, call.ty, false)
        }))
    };
    let derivative = |opcode| {
        d.fits("f:=")
            .filter(|()| d.result == TypeId::F32)
            .and(lowering(move |b, call| effect(b, opcode, call.ty, &call.args)))
    };
    match name {
        "vertex_index" => number(BuiltIn::VertexIndex, TypeId::I32),
        "instance_index" => number(BuiltIn::InstanceIndex, TypeId::I32),
        "front_facing" => number(BuiltIn::FrontFacing, TypeId::I32),
        "fragment_position" => d.fits("v:p").and(lowering(|b, call| {
            let ty = b.types.vector(TypeId::F32, 4);
            let position = BuiltInInput::new(b, BuiltIn::FragCoord, ty).load(b);
            store_lanes(b, call.args[0], position)
        })),
        "set_position" => d.fits("v:p").and(lowering(|b, call| {
            let position = load_lanes(b, call.args[0], TypeId::F32, 4);
            set_built_in(b, BuiltIn::Position, position)
        })),
        "set_depth" | "set_point_size" if d.params == [TypeId::F32] => {
            let built_in = if name == "set_depth" { BuiltIn::FragDepth } else { BuiltIn::PointSize };
            d.fits("v:f").and(lowering(move |b, call| set_built_in(b, built_in, call.args[0])))
        }
        "dx" => derivative(Opcode::DPdx),
        "dy" => derivative(Opcode::DPdy),
        "discard" => d.fits("v:").and(lowering(|b, _| effect(b, Opcode::DemoteToHelperInvocation, TypeId::VOID, &[]))),
        _ => None,
    }
}

/// An array in memory as a vector. It is read a number at a time, as the program itself most likely wrote it.
pub(super) fn load_lanes(b: &mut Builder, array: Value, lane: TypeId, count: u32) -> Value {
    let load = |index| {
        let place = b.offset(array, 4 * i64::from(index), &[]);
        b.load(lane, place, 4)
    };
    let lanes: Vec<Value> = (0..count).map(load).collect();
    let ty = b.types.vector(lane, count);
    b.join_lanes(ty, &lanes)
}

pub(super) fn store_lanes(b: &mut Builder, array: Value, vector: Value) -> Value {
    for (lane, index) in b.split_lanes(vector).into_iter().zip(0..) {
        let place = b.offset(array, 4 * index, &[]);
        b.store(place, lane, 4);
    }
    vector
}

fn set_built_in(b: &mut Builder, built_in: BuiltIn, value: Value) -> Value {
    let decorations = vec![decoration(Kind::BuiltIn, &[built_in as u32])];
    let known =
        b.live_globals().find(|(_, it)| it.space == Space::OUTPUT && it.decorations == decorations).map(|it| it.0);
    let variable = Global { decorations, ..Global::new(&format!("{built_in:?}"), Space::OUTPUT, b.ty(value)) };
    let variable = known.unwrap_or_else(|| b.globals.push(variable));
    let address = b.address_of(variable);
    b.store_aligned(address, value);
    value
}

/// What the name of `spv_input_f32` and its kin says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Varying {
    space: Space,
    lane: TypeId,
    is_signed: bool,
}

impl Varying {
    fn of(types: &Types, function: &Function) -> Option<Self> {
        let (direction, number) =
            function.name.strip_prefix("spv_")?.split_once('_').filter(|_| function.body.is_none())?;
        let space = match direction {
            "input" => Space::INPUT,
            "output" => Space::OUTPUT,
            _ => return None,
        };
        let lane = match number {
            "f32" => TypeId::F32,
            "i32" | "u32" => TypeId::I32,
            _ => return None,
        };
        let fits = function.params.len() == 4 && types.is_pointer(function.params[0].ty);
        fits.then_some(Self { space, lane, is_signed: number == "i32" })
    }
}

/// Lowers `spv_input_*` and `spv_output_*`, which take an array, a location, a count and an interpolation. Each stage
/// gets its own variables, since only those between the two stages may say how they are interpolated.
pub(crate) fn lower_varyings(module: &mut Module) -> Result<()> {
    let declared = module.live_functions().filter_map(|(id, it)| Some((id, Varying::of(&module.types, it)?)));
    let declared: FxHashMap<FuncId, Varying> = declared.collect();
    if declared.is_empty() {
        return Ok(());
    }
    let mut fragments = module.entries();
    fragments.retain(|&id| module.functions[id].entry.as_ref().is_some_and(|it| it.stage == Stage::Fragment));
    let of_fragments = entity_set(module.call_graph().reached_from(&fragments));
    let mut variables = FxHashMap::default();
    module.rewrite_where(
        |_, inst| inst.callee().is_some_and(|callee| declared.contains_key(&callee)),
        |b, id| {
            let varying = declared[&b.body[id].callee().expect("it is a call")];
            let args = b.body[id].args.clone();
            let numbers: Option<Vec<u32>> = args[1..].iter().map(|&arg| b.as_bits(arg)?.try_into().ok()).collect();
            let Some(&[location, count @ 1..=4, interpolation]) = numbers.as_deref() else {
                return Err(b.refuse(id, "a location, an interpolation and a count from 1 to 4 must be constants"));
            };
            let interpolation = INTERPOLATIONS.get(interpolation as usize);
            let interpolation = *interpolation.ok_or_else(|| b.refuse(id, "an interpolation is from 0 to 3"))?;
            let is_of_fragment = of_fragments.contains(b.function);
            let interpolation = interpolation.filter(|_| is_of_fragment == (varying.space == Space::INPUT));
            let ty = b.types.vector(varying.lane, count);
            let key = (varying, is_of_fragment, location, count, interpolation);
            let variable = *variables.entry(key).or_insert_with(|| {
                let mut decorations = vec![decoration(Kind::Location, &[location])];
                decorations.extend(interpolation.map(|kind| decoration(kind, &[])));
                let name = format!("{}{location}", if varying.space == Space::INPUT { "input" } else { "output" });
                b.globals.push(Global {
                    decorations,
                    is_signed: varying.is_signed,
                    ..Global::new(&name, varying.space, ty)
                })
            });
            let address = b.address_of(variable);
            if varying.space == Space::INPUT {
                let value = b.load_aligned(ty, address);
                store_lanes(b, args[0], value);
            } else {
                let value = load_lanes(b, args[0], varying.lane, count);
                b.store_aligned(address, value);
            }
            Ok(Rewrite::Remove)
        },
    )
}
