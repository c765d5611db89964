//! Puts each member of a `cbuffer` where HLSL does.
//!
//! clang makes each member a variable, and pads the buffer's struct as if a `float3` took 12 bytes. Its data layout says
//! 16. So the offsets are worked out again, and a member that has such a vector inside it is read into a copy.

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::relocate;
use spv_infer_ir::*;
use spv_infer_targets::Requests;
use spv_infer_targets::members::of_type;

/// For the contents of each buffer, the same type with HLSL's offsets.
pub(super) fn packed_contents(types: &mut Types) -> FxHashMap<TypeId, TypeId> {
    let buffers = types.iter().filter_map(|(id, _)| types.as_opaque(id)).filter(|it| &*it.name == "spirv.VulkanBuffer");
    let contents: Vec<TypeId> = buffers.filter_map(|it| it.types.first().copied()).collect();
    contents.into_iter().map(|ty| (ty, packed(types, ty).0)).collect()
}

/// The type, and how many bytes it takes.
fn packed(types: &mut Types, ty: TypeId) -> (TypeId, u64) {
    match types[ty].clone() {
        Type::Vector(..) => (ty, types.store_size(ty)),
        Type::Array(element, count) => {
            let element = packed(types, element).0;
            (types.array(element, count), types.size(element).saturating_mul(count))
        }
        // clang has made all of a constant buffer's padding explicit.
        Type::Struct(mut fields) if fields.layout.align == 1 => {
            fields.layout.size = 0;
            for member in &mut fields.members {
                let (ty, size) = packed(types, member.ty);
                *member = Member { ty, offset: fields.layout.size };
                fields.layout.size += size;
            }
            let size = fields.layout.size;
            (types.structure(*fields), size)
        }
        _ => (ty, types.size(ty)),
    }
}

/// For the variable that holds each `cbuffer`'s handle, the variables that stand for its members, and their places.
pub(super) type Blocks = FxHashMap<GlobalId, Vec<(GlobalId, Member)>>;

pub(super) fn find(module: &Module, packed: &FxHashMap<TypeId, TypeId>) -> Blocks {
    let global = |item: &Metadata| module.as_global(item.as_value()?);
    let block = |node: &Metadata| {
        let (handle, variables) = node.items().split_first()?;
        let handle = global(handle)?;
        let types = &module.types;
        let contents = *packed.get(types.as_opaque(module.globals[handle].ty)?.types.first()?)?;
        let is_padding = |ty| types.as_opaque(ty).is_some_and(|opaque| &*opaque.name == "spirv.Padding");
        let places: Vec<Member> = match types.as_opaque(contents) {
            Some(layout) => {
                let members = types.members(*layout.types.first()?).zip(layout.numbers.iter().skip(1));
                members.map(|(member, &offset)| Member { offset: offset.into(), ..member }).collect()
            }
            None => types.as_struct(contents)?.members.iter().filter(|it| !is_padding(it.ty)).copied().collect(),
        };
        Some((
            handle,
            variables.iter().zip(places).filter_map(|(variable, place)| Some((global(variable)?, place))).collect(),
        ))
    };
    module.metadata("hlsl.cbs").into_iter().flat_map(Metadata::items).filter_map(block).collect()
}

/// A `cbuffer`'s members are in the buffer whose handle is stored to its variable. `map` has retyped the module since.
pub(super) fn place(module: &mut Module, blocks: Blocks, map: &TypeMap, requests: &mut Requests) -> Result<()> {
    let members = |module: &Module, inst: &Inst| match inst.op {
        Op::Store { .. } => Some((blocks.get(&module.as_global(inst.args[0])?)?, module.as_global(inst.args[1])?)),
        _ => None,
    };
    let mut places = FxHashMap::default();
    module.rewrite_where(
        |module, inst| members(module, inst).is_some(),
        |b, id| {
            let (members, buffer) = members(b, &b.body[id]).expect("it was wanted");
            let mut described = Vec::new();
            for &(variable, Member { ty, offset }) in members {
                let laid_out = map.get(ty);
                let Global { ref name, ty: written, .. } = b.globals[variable];
                described.extend(of_type(&b.types, laid_out, offset, Some(name.to_string())));
                if has_same_offsets(&b.types, written, laid_out) {
                    places.insert(variable, (buffer, offset as i64));
                    continue;
                }
                let copy = Global::new(name, Space::PRIVATE, written);
                let initializer = Some(b.undef(written));
                let copy = b.globals.push(Global { initializer, ..copy });
                places.insert(variable, (copy, 0));
                let [to, start] = [copy, buffer].map(|global| b.address_of(global));
                let from = b.offset(start, offset as i64, &[]);
                unpack(b, (to, written), (from, laid_out));
            }
            requests.describe_binding(&b.globals[buffer], described);
            Ok(Rewrite::Remove)
        },
    )?;
    relocate(module, &places);
    Ok(())
}

fn has_same_offsets(types: &Types, written: TypeId, laid_out: TypeId) -> bool {
    match (&types[written], &types[laid_out]) {
        (&Type::Array(left, _), &Type::Array(right, _)) => {
            types.size(left) == types.size(right) && has_same_offsets(types, left, right)
        }
        (Type::Struct(left), Type::Struct(right)) => {
            let mut pairs = left.members.iter().zip(&right.members).filter(|(it, _)| types.size(it.ty) != 0);
            pairs.all(|(left, right)| left.offset == right.offset && has_same_offsets(types, left.ty, right.ty))
        }
        _ => true,
    }
}

/// Copies between two layouts of one type.
pub(super) fn unpack(b: &mut Builder, (to, written): (Value, TypeId), (from, laid_out): (Value, TypeId)) {
    if !b.types.is_aggregate(written) {
        let align = b.types.size(b.types.lane(written)) as u32;
        let value = b.load(written, from, align);
        return b.store(to, value, align);
    }
    for index in 0..b.types.member_count(written).min(b.types.member_count(laid_out)) {
        let [target, source] = [(to, written), (from, laid_out)].map(|(start, ty)| {
            let member = b.types.member(ty, index);
            (b.offset(start, member.offset as i64, &[]), member.ty)
        });
        unpack(b, target, source);
    }
}
