//! Holds the inputs and the outputs of a stage, and its instructions, to Vulkan's rules.
//!
//! | Vulkan wants | So |
//! |---|---|
//! | no boolean between stages, and a true boolean for `FrontFacing` | the shader works on a copy, which is converted |
//! | an integer or a double between the stages to be `Flat` | it is decorated |
//! | a signed type for a signed attribute | its loads and stores are cast |
//! | each location used once | the later variables move up, if the front end only counted them |
//! | derivatives and `discard` only in a fragment shader | any other use is refused |

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration as Kind, ExecutionMode, Op as Opcode};
use spv_infer_front::opencl::work_items::built_in_of;
use spv_infer_ir::edit::addresses::{relocate, typed_address};
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;
use spv_infer_targets::native::{core_opcode, decoration, find_decoration, mode};
use spv_infer_targets::{Context, Imported, Typed};

fn stage_of(module: &Module, entry: FuncId) -> Stage {
    module.functions[entry].entry.as_ref().expect("it is an entry point").stage
}

pub fn draws(module: &Module) -> bool {
    module.entries().into_iter().any(|entry| matches!(stage_of(module, entry), Stage::Vertex | Stage::Fragment))
}

fn location(global: &Global) -> Option<u64> {
    find_decoration(&global.decorations, Kind::Location)?.operands.first()?.as_int()
}

/// Makes a word of each boolean or byte that has a location.
pub fn widen_variables(module: &mut Imported, _: &mut Context) -> Result<()> {
    let is_narrow =
        |it: &Global| location(it).is_some() && matches!(module.types.lane(it.ty), TypeId::BOOL | TypeId::I8);
    let narrow: Vec<GlobalId> = module.live_globals().filter(|(_, it)| is_narrow(it)).map(|(id, _)| id).collect();
    let mut places = FxHashMap::default();
    for old in narrow {
        let variable = module.globals[old].clone();
        let words = module.types.with_lane(variable.ty, TypeId::I32);
        let initializer = Some(module.zero(variable.ty));
        let copy =
            module.globals.push(Global { initializer, ..Global::new(&variable.name, Space::PRIVATE, variable.ty) });
        let wide = module.globals.push(Global { ty: words, ..variable.clone() });
        places.insert(old, (copy, 0));
        for entry in module
            .entries()
            .into_iter()
            .filter(|&entry| module.globals_reached_from([entry], []).contains(&old))
            .collect::<Vec<_>>()
        {
            let b = &mut Builder::new(module, entry);
            if variable.space == Space::INPUT {
                b.at_entry(|b| convert(b, wide, copy));
                continue;
            }
            b.rewrite(|b, id| {
                if b.body[id].op == Op::Return {
                    convert(b, copy, wide);
                }
                Ok(Rewrite::Keep)
            })?;
        }
    }
    if !places.is_empty() {
        relocate(module, &places);
    }
    Ok(())
}

fn convert(b: &mut Builder, from: GlobalId, to: GlobalId) {
    let ty = b.globals[to].ty;
    let value = b.load_global(from);
    let value = if b.types.lane(ty) == TypeId::BOOL { truth(b, value) } else { b.resize(value, ty, false) };
    let address = b.address_of(to);
    b.store_aligned(address, value);
}

pub fn complete(module: &mut Typed, _: &mut Context) -> Result<()> {
    refuse_outside_fragments(module)?;
    if !draws(module) {
        return Ok(());
    }
    for entry in module.entries() {
        let used: Vec<GlobalId> = module.globals_reached_from([entry], []).into_iter().collect();
        for space in [Space::INPUT, Space::OUTPUT] {
            separate_locations(module, &used, space).map_err(|error| error.in_function(module, entry))?;
        }
        decorate(module, entry, &used);
    }
    retype_variables(module)
}

fn refuse_outside_fragments(module: &Module) -> Result<()> {
    use Opcode::*;
    let needs_fragment = |inst: &Inst| {
        core_opcode(inst).is_some_and(|opcode| {
            matches!(
                opcode,
                ImageSampleImplicitLod | ImageSampleDrefImplicitLod | ImageQueryLod | DemoteToHelperInvocation
            ) || (DPdx as u32..=FwidthCoarse as u32).contains(&(opcode as u32))
        })
    };
    if !module.has(InstKind::Native) || !module.code().any(needs_fragment) {
        return Ok(());
    }
    let mut others = module.entries();
    others.retain(|&entry| stage_of(module, entry) != Stage::Fragment);
    for function in module.call_graph().reached_from(&others) {
        let Some(body) = &module.functions[function].body else { continue };
        if let Some((id, _)) = body.code().find(|(_, inst)| needs_fragment(inst)) {
            let refusal = Diagnostic::new("only a fragment shader has derivatives, and can discard")
                .at(module, function, body, id);
            return Err(refusal.help("in any other stage, a sample must name its level"));
        }
    }
    Ok(())
}

fn decorate(module: &mut Module, entry: FuncId, used: &[GlobalId]) {
    fn is_exact(types: &Types, ty: TypeId) -> bool {
        match types[ty] {
            Type::Int(_) | Type::Float(64) => true,
            Type::Vector(inner, _) | Type::Array(inner, _) => is_exact(types, inner),
            Type::Struct(_) => types.members(ty).any(|member| is_exact(types, member.ty)),
            _ => false,
        }
    }
    let between_stages = if stage_of(module, entry) == Stage::Fragment { Space::INPUT } else { Space::OUTPUT };
    for &id in used {
        let global = &mut module.globals[id];
        if global.space == between_stages && is_exact(&module.types, global.ty) && !is_boolean(global) {
            global
                .decorations
                .retain(|it| ![Kind::NoPerspective, Kind::Centroid].iter().any(|&kind| it.kind == kind as u32));
            global.decorations.push(decoration(Kind::Flat, &[]));
        } else if global.decorations.contains(&decoration(Kind::BuiltIn, &[BuiltIn::FragDepth as u32])) {
            let modes = &mut module.functions[entry].entry.as_mut().expect("it is an entry point").modes;
            modes.push(mode(ExecutionMode::DepthReplacing, &[]));
        }
    }
}

/// Whether Vulkan has it as a boolean, whatever the front end does.
fn is_boolean(global: &Global) -> bool {
    matches!(built_in_of(global), Some(BuiltIn::FrontFacing | BuiltIn::HelperInvocation))
}

fn locations_of(types: &Types, ty: TypeId) -> u64 {
    match types[ty] {
        Type::Array(element, count) => locations_of(types, element).saturating_mul(count),
        Type::Struct(_) => types.members(ty).map(|member| locations_of(types, member.ty)).sum(),
        _ => types.store_size(ty).div_ceil(16),
    }
}

/// clang gives each variable the next location, though a vector of doubles may take two, and a matrix several.
fn separate_locations(module: &mut Module, used: &[GlobalId], space: Space) -> Result<()> {
    let is_placed = |it: &Global| it.space == space && find_decoration(&it.decorations, Kind::Component).is_none();
    let placed = used
        .iter()
        .filter_map(|&id| Some((location(&module.globals[id]).filter(|_| is_placed(&module.globals[id]))?, id)));
    let mut placed: Vec<(u64, GlobalId)> = placed.collect();
    placed.sort_unstable();
    let mut shift = 0;
    for &[(start, first), (next, second)] in placed.array_windows() {
        let ty = module.globals[first].ty;
        let overlap = (start + locations_of(&module.types, ty)).saturating_sub(next);
        // clang 22 has a matrix as an array of its numbers, which is not how a host supplies one.
        let is_flattened = matches!(module.types[ty], Type::Array(element, _) if !module.types.is_vector(element));
        if overlap > 0 && (next != start + 1 || is_flattened || module.has_flat_pointers) {
            let [first, second] = [first, second].map(|id| symbol(&module.globals[id].name));
            let refusal = Diagnostic::new(format!("{first} and {second} both take location {next}"));
            return Err(refusal.help("give each its own locations, and pass a matrix as its rows"));
        }
        shift += overlap;
        let moved = module.globals[second].decorations.iter_mut().filter(|it| it.kind == Kind::Location as u32);
        moved.for_each(|it| *it = decoration(Kind::Location, &[(next + shift) as u32]));
    }
    Ok(())
}

/// Gives each variable that is signed or a boolean that type, which the IR's own code does not compute with.
fn retype_variables(module: &mut Module) -> Result<()> {
    let mut retyped = FxHashMap::default();
    for id in module.globals.keys() {
        let Global { ty, is_signed, removed: false, .. } = module.globals[id] else { continue };
        if is_signed {
            retyped.insert(id, module.types.signed(ty));
        } else if is_boolean(&module.globals[id]) && ty != TypeId::BOOL {
            retyped.insert(id, TypeId::BOOL);
        }
    }
    for (&id, &ty) in &retyped {
        module.globals[id].ty = ty;
    }
    let variable = |module: &Module, inst: &Inst| {
        inst.args.iter().find_map(|&arg| module.as_global(arg).filter(|id| retyped.contains_key(id)))
    };
    module.rewrite_where(
        |module, inst| variable(module, inst).is_some(),
        |b, id| {
            let Inst { op, ty, args, .. } = b.body[id].clone();
            let variable = variable(b, &b.body[id]).expect("it was wanted");
            let address = typed_address(b, variable);
            let held = retyped[&variable];
            match op {
                Op::Load { .. } => {
                    let value = b.load_aligned(held, address);
                    Ok(Rewrite::Replace(if held == TypeId::BOOL {
                        b.resize(value, ty, false)
                    } else {
                        b.emit(Op::Cast(CastOp::Bitcast), ty, &[value])
                    }))
                }
                Op::Store { .. } => {
                    let value = b.emit(Op::Cast(CastOp::Bitcast), held, &args[1..]);
                    b.store_aligned(address, value);
                    Ok(Rewrite::Remove)
                }
                _ => Err(b.refuse(id, "this variable of a stage can only be loaded or stored whole")),
            }
        },
    )
}
