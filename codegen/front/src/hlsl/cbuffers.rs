//! Puts each member of a `cbuffer` where HLSL does.
//!
//! clang makes each member a variable, whose own type may have other offsets than `packing` gives. Such a member is read
//! into a copy.

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::relocate;
use spv_infer_ir::*;
use spv_infer_targets::Requests;
use spv_infer_targets::members::{MOST_ELEMENTS, MOST_MEMBERS, of_type};

use super::packing::{is_padding, padded_elements};

/// Whether the type is one that `is_sought`, or holds one.
fn holds(types: &Types, ty: TypeId, is_sought: &impl Fn(&Type) -> bool) -> bool {
    is_sought(&types[ty])
        || match &types[ty] {
            &Type::Array(element, _) => holds(types, element, is_sought),
            Type::Struct(fields) => fields.members.iter().any(|member| holds(types, member.ty, is_sought)),
            _ => false,
        }
}

/// clang 22 has two faults that leave too little in the IR to mend them.
pub(super) fn refuse_miscompiled(module: &Module, blocks: &Blocks) -> Result<()> {
    if !module.is_from_clang_release(22) {
        return Ok(());
    }
    let types = &module.types;
    // It numbers the members of a struct as if there were no padding among them.
    let is_padded_struct = |ty: &Type| matches!(ty, Type::Struct(it) if it.name.is_some() && it.members.iter().any(|it| is_padding(types, it.ty)));
    // It gives a matrix as a flat array, whose count shows that each column fills a row only if it is 4 by 4.
    let is_small_matrix = |ty: &Type| match *ty {
        Type::Array(lane, count) if !types.is_aggregate(lane) && !types.is_vector(lane) => {
            count > 1 && (count != 16 || types.size(lane) < 4)
        }
        _ => false,
    };
    for (handle, global) in module.globals.iter() {
        let Some(members) = blocks.get(&handle) else { continue };
        let contents = types.as_opaque(global.ty).expect("it holds a buffer's handle").types[0];
        if holds(types, contents, &is_small_matrix) {
            let buffer = global.name.trim_end_matches(".cb");
            let message = format!("clang 22 does not pad a matrix in the cbuffer `{buffer}`");
            return Err(Diagnostic::new(message).help("use clang 23, or a 4 by 4 matrix, or an array of vectors"));
        }
        let mut variables = members.iter().map(|&(variable, _)| &module.globals[variable]);
        if let Some(Global { name, .. }) = variables.find(|it| holds(types, it.ty, &is_padded_struct)) {
            let message =
                format!("clang 22 reads the wrong members of `{name}`, a cbuffer's struct with padding in it");
            return Err(Diagnostic::new(message).help("use clang 23, or fill each gap with a member of your own"));
        }
    }
    Ok(())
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
        let places: Vec<Member> = match types.as_opaque(contents) {
            Some(layout) => {
                let members = types.members(*layout.types.first()?).zip(layout.numbers.iter().skip(1));
                members.map(|(member, &offset)| Member { offset: offset.into(), ..member }).collect()
            }
            None => types.as_struct(contents)?.members.iter().filter(|it| !is_padding(types, it.ty)).copied().collect(),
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
                describe(&b.types, laid_out, offset, name, &mut described);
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

/// Lists a value's numbers for the reflection, without what clang has added for padding.
pub(super) fn describe(types: &Types, ty: TypeId, offset: u64, name: &str, described: &mut Vec<spv_infer_abi::Member>) {
    let subscript = |(index, element)| (format!("{name}[{index}]"), element);
    let parts: Vec<(String, Member)> = match (padded_elements(types, ty), &types[ty]) {
        (Some(elements), _) => elements.take(MOST_ELEMENTS as usize).enumerate().map(subscript).collect(),
        (_, &Type::Array(element, _)) if types.is_aggregate(element) => {
            types.members(ty).take(MOST_ELEMENTS as usize).enumerate().map(subscript).collect()
        }
        (_, Type::Struct(fields)) => {
            let members = fields.members.iter().filter(|member| types.size(member.ty) != 0);
            members.enumerate().map(|(index, &member)| (format!("{name}.{index}"), member)).collect()
        }
        _ => return described.extend(of_type(types, ty, offset, Some(name.into()))),
    };
    for (path, part) in parts {
        if described.len() < MOST_MEMBERS {
            describe(types, part.ty, offset + part.offset, &path, described);
        }
    }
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
