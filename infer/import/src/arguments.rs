//! Gives a kernel the parameters of its source, where a processor's calling convention has changed them.
//!
//! ```text
//! void step(Step s)          on x86-64 is        @step(<2 x float> %s.coerce0, <2 x float> %s.coerce1)
//!                            on AArch64 is       @step([4 x float] %s), or @step(ptr %s) if it is larger
//! ```
//!
//! Debug info lists the source's parameters, and each of those takes the next few of the IR's. A struct then becomes one
//! `byval` parameter, from whose copy the old ones are loaded.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::Importer;
use crate::llvm::{AttributeSlot, LlvmModule, Val};

/// No convention passes a larger struct in pieces, unless all of its members are floats.
const MOST_SPLIT_BYTES: u64 = 16;

/// How the IR has one of the source's parameters.
enum Passing {
    AsItIs,
    /// As a pointer to a copy that the caller made.
    Indirect,
    /// As one parameter for each of these offsets.
    Pieces(Vec<u64>),
}

/// What a kernel's source says of its parameters.
pub(super) struct SourceParams {
    function: FuncId,
    /// Each has no type if it is one that debug info does not describe.
    listed: Option<Vec<Option<SourceTypeId>>>,
    /// The first of the IR's parameters whose attributes show that it stands for a struct.
    suspect: Option<usize>,
}

impl<'c> Importer<'c> {
    pub(super) fn source_params(&mut self, module: &mut Module, source: Val<'c>, function: FuncId) -> SourceParams {
        let nodes = self.debug_node(source).and_then(Val::parameter_types);
        let listed =
            nodes.map(|nodes| nodes.into_iter().map(|node| self.hints.read_type(module, node?)).collect::<Vec<_>>());
        // Where only lines are described, every function seems to have no parameters.
        let listed = listed.filter(|listed| !listed.is_empty());
        let [defined, dead] = ["noundef", "dead_on_return"].map(LlvmModule::attribute_kind);
        let has = |function: Val, position, kind| function.has_attribute(AttributeSlot::Param(position), kind);
        // clang, and rustc when it optimises, mark each number as defined. A piece of a struct may hold padding.
        let marks_numbers = module.is_from_clang()
            || self.unit.functions().any(|it| it.params().next().is_some() && has(it, 0, defined))
                && module.is_from_rust();
        let is_suspect = |(param, position): &(&Param, u32)| {
            // Whatever wrote the IR, x86-64 puts two floats of a struct in a vector.
            let is_pair =
                module.triple.starts_with("x86_64") && matches!(module.types[param.ty], Type::Vector(TypeId::F32, 2));
            let is_piece =
                (marks_numbers || is_pair) && !has(source, *position, defined) && !module.types.is_pointer(param.ty);
            param.by_value.is_none() && (is_piece || has(source, *position, dead))
        };
        let suspect = module.functions[function].params.iter().zip(0..).find(is_suspect).map(|it| it.1 as usize);
        SourceParams { function, listed, suspect }
    }
}

impl SourceParams {
    /// Returns the function to make a kernel of, which is a new one if a parameter has changed.
    pub(super) fn restore(mut self, module: &mut Module) -> Result<FuncId> {
        let has_own_convention =
            !module.has_flat_pointers || ["nvptx", "amdgcn", "spir"].iter().any(|it| module.triple.starts_with(it));
        let matched = self.listed.as_mut().and_then(|listed| {
            let passings = passings(module, self.function, listed)?;
            Some((&listed[..], passings))
        });
        match matched {
            Some((listed, passings))
                if !has_own_convention && passings.iter().any(|it| !matches!(it, Passing::AsItIs)) =>
            {
                Ok(rebuild(module, self.function, listed, &passings))
            }
            Some((listed, _)) if listed.len() == module.functions[self.function].params.len() => {
                for (position, &ty) in listed.iter().enumerate() {
                    module.functions[self.function].params[position].source_type =
                        ty.and_then(|ty| held_type(module, ty));
                }
                Ok(self.function)
            }
            None if let Some(position) = self.suspect.filter(|_| !has_own_convention) => {
                let message = format!(
                    "parameter {position} stands for a struct that is passed by value, and the IR no longer shows its layout"
                );
                let advice = "compile with full debug info (-g), or pass a pointer to the struct";
                Err(Diagnostic::new(message).in_function(module, self.function).help(advice))
            }
            _ => Ok(self.function),
        }
    }
}

/// A pointer's pointee, or else the type itself.
fn held_type(module: &Module, ty: SourceTypeId) -> Option<SourceTypeId> {
    if let SourceType::Pointer(pointee) = module.source_types[ty] { pointee } else { Some(ty) }
}

/// The size of a struct, a vector or a complex number. Rust's references to slices are none, since a kernel takes those as a
/// buffer and a length.
fn struct_size(module: &Module, ty: Option<SourceTypeId>) -> Option<u64> {
    match module.source_types[ty?] {
        SourceType::Plain(ty) => module.types.is_aggregate(ty).then(|| module.types.size(ty)),
        SourceType::Array { stride, count, .. } => stride.checked_mul(count),
        ref other => other.as_struct().filter(|it| !is_wide_pointer(it))?.size,
    }
}

/// Whether the IR has a vector as one of the same lanes.
fn is_kept_vector(module: &Module, ty: Option<SourceTypeId>, param: &Param) -> bool {
    let types = &module.types;
    let Some(&SourceType::Plain(array)) = ty.map(|ty| &module.source_types[ty]) else { return false };
    let has_lanes = matches!(types[array], Type::Array(lane, _) if lane == types.lane(param.ty));
    types.is_vector(param.ty) && has_lanes && types.size(param.ty) == types.size(array)
}

fn is_wide_pointer(fields: &SourceStruct) -> bool {
    fields.name.starts_with(['&', '*'])
}

/// `None` if the source's parameters do not account for just those of the IR.
fn passings(module: &mut Module, function: FuncId, listed: &mut [Option<SourceTypeId>]) -> Option<Vec<Passing>> {
    let params = module.functions[function].params.clone();
    let mut rest = &params[..];
    let mut passings = Vec::new();
    for ty in listed {
        let first = rest.first()?;
        // Zig describes a struct that is passed by value as a pointer to it.
        let held = ty.and_then(|ty| held_type(module, ty));
        if !module.types.is_pointer(first.ty) && struct_size(module, held).is_some() {
            *ty = held;
        }
        let ty = *ty;
        let passing = match struct_size(module, ty)
            .filter(|_| first.by_value.is_none() && !is_kept_vector(module, ty, first))
        {
            Some(size) => struct_passing(module, ty?, size, rest)?,
            None if ty.and_then(|ty| module.source_types[ty].as_struct()).is_some_and(is_wide_pointer) => return None,
            None => Passing::AsItIs,
        };
        rest = &rest[if let Passing::Pieces(offsets) = &passing { offsets.len() } else { 1 }..];
        passings.push(passing);
    }
    rest.is_empty().then_some(passings)
}

fn struct_passing(module: &mut Module, ty: SourceTypeId, size: u64, params: &[Param]) -> Option<Passing> {
    let mut leaves = Vec::new();
    if module.add_leaves(ty, 0, 0, &mut leaves).is_none() {
        leaves.clear();
    }
    let types = &module.types;
    let starts_with_pointer = leaves.first().is_some_and(|leaf| types.is_pointer(leaf.ty));
    if types.is_pointer(params[0].ty) && (!starts_with_pointer || size > MOST_SPLIT_BYTES) {
        return Some(Passing::Indirect);
    }
    // RISC-V passes each of two floats by itself, even those of an array.
    if let [only] = leaves[..]
        && matches!(types[only.ty], Type::Array(_, 2))
    {
        leaves = types.members(only.ty).collect();
    }
    let is_by_member =
        leaves.len() <= params.len() && leaves.iter().zip(params).all(|(leaf, param)| leaf.ty == param.ty);
    if is_by_member && !leaves.is_empty() {
        return Some(Passing::Pieces(leaves.iter().map(|leaf| leaf.offset).collect()));
    }
    // Each piece starts in a register of its own.
    let register = types.size(types.size_t());
    let end = leaves.last().map_or(size, |leaf| leaf.offset + types.size(leaf.ty));
    let mut offsets = Vec::new();
    let mut next = 0;
    while next < end {
        let piece = params.get(offsets.len())?;
        offsets.push(next);
        next = (next + types.size(piece.ty).max(1)).next_multiple_of(register);
    }
    Some(Passing::Pieces(offsets))
}

/// A copy of the function with the source's parameters, which takes the function's name and its place as an entry point.
fn rebuild(module: &mut Module, function: FuncId, listed: &[Option<SourceTypeId>], passings: &[Passing]) -> FuncId {
    let kernel = module.functions.push(module.functions[function].clone());
    let inner = &mut module.functions[function];
    inner.name = format!("{}.body", inner.name).into();
    inner.linkage = Linkage::Internal;
    inner.entry = None;

    let b = &mut Builder::new(module, kernel);
    let first_new = b.body.insts.next_key();
    let mut old = b.take_params().into_iter();
    let mut values = FxHashMap::<Value, Value>::default();
    for (&ty, passing) in listed.iter().zip(passings) {
        let count = if let Passing::Pieces(offsets) = passing { offsets.len() } else { 1 };
        let taken: Vec<(InstId, Param)> = old.by_ref().take(count).collect();
        let source_type = ty.and_then(|ty| held_type(b, ty));
        let Some(size) = struct_size(b, ty).filter(|_| !matches!(passing, Passing::AsItIs)) else {
            values.insert(taken[0].0.into(), b.add_param(Param { source_type, ..taken[0].1.clone() }));
            continue;
        };
        let copy = add_struct(b, source_type, size, taken.first().map_or(Name::NONE, |it| it.1.name));
        match passing {
            Passing::Pieces(offsets) => {
                let mut pointers = Vec::new();
                source_type.and_then(|ty| b.add_leaves(ty, 0, 0, &mut pointers));
                pointers.retain(|leaf| b.types.is_pointer(leaf.ty));
                for ((id, param), &offset) in taken.iter().zip(offsets) {
                    values.insert((*id).into(), b.at_entry(|b| load_piece(b, copy, size, &pointers, offset, param.ty)));
                }
            }
            _ => _ = values.insert(taken[0].0.into(), copy),
        }
    }
    b.replace_uses(&values, first_new);
    undo_bitcasts(b);
    kernel
}

fn add_struct(b: &mut Builder, source_type: Option<SourceTypeId>, size: u64, name: Name) -> Value {
    let mut leaves = Vec::new();
    let is_listed = source_type.and_then(|ty| b.add_leaves(ty, 0, 0, &mut leaves)).is_some();
    let natural = leaves.iter().map(|leaf| b.types.align(leaf.ty)).max().unwrap_or(1);
    let is_natural =
        is_listed && size.is_multiple_of(natural) && leaves.iter().all(|it| it.offset % b.types.align(it.ty) == 0);
    // A packed struct has no alignment, and a union may have any that divides its size.
    let align = if is_natural {
        natural
    } else if is_listed {
        1
    } else {
        1 << size.trailing_zeros().min(3)
    };
    let ty = b.value_type(source_type, Layout { size, align });
    let written = b.names.text(name).map(|name| name.split(".coerce").next().unwrap_or_default().to_owned());
    let name = written.map_or(Name::NONE, |name| b.names.add(name.as_bytes()));
    let pointer = b.types.ptr(Space::GENERIC);
    b.add_param(Param { by_value: Some(ty), copy_align: align as u32, source_type, ..Param::new(pointer, name) })
}

/// A piece may be wider than what is left of its struct. A float is loaded as bits, since it may hold two smaller ones.
fn load_piece(b: &mut Builder, copy: Value, size: u64, pointers: &[Member], offset: u64, ty: TypeId) -> Value {
    if b.types.is_aggregate(ty) {
        let members: Vec<Member> = b.types.members(ty).collect();
        let parts: Vec<Value> =
            members.iter().map(|it| load_piece(b, copy, size, pointers, offset + it.offset, it.ty)).collect();
        return b.construct(ty, &parts);
    }
    let place = b.offset(copy, offset as i64, &[]);
    let present = size.saturating_sub(offset).min(b.types.store_size(ty));
    let align = 1 << (size | offset).trailing_zeros().min(2);
    if let Some(pointer) = pointers.iter().find(|it| it.offset == offset && ty == b.types.size_t()) {
        let pointer = b.load(pointer.ty, place, align);
        return b.cast(CastOp::PtrToInt, pointer, ty);
    } else if present == 0 {
        return b.zero(ty);
    } else if present == b.types.store_size(ty) && ty != TypeId::F64 {
        return b.load(ty, place, align);
    }
    let [loaded, whole] = [8 * present as u32, b.types.bits(ty) as u32].map(|bits| b.types.int(bits));
    let bits = b.load(loaded, place, align);
    let bits = b.resize(bits, whole, false);
    b.bitcast(bits, ty)
}

/// Leaves no `double` that only carries other bits, since a device may lack that type, and no pointer that is made of an integer.
fn undo_bitcasts(b: &mut Builder) {
    let result = b.rewrite(|b, id| {
        let Inst { op, ty, args, .. } = b.body[id].clone();
        let original = |b: &Builder, value| {
            b.body
                .definition(value)
                .filter(|it| it.op == Op::Cast(CastOp::Bitcast) && it.ty == TypeId::F64)
                .map(|it| it.args[0])
        };
        let pointer_in = |b: &Builder, value| {
            b.body
                .definition(value)
                .filter(|it| it.op == Op::Cast(CastOp::PtrToInt) && it.ty == b.types.size_t())
                .map(Inst::pointer)
        };
        Ok(match (op, &args[..]) {
            (Op::Extract(path), &[whole])
                if let (Some(Inst { op: Op::Construct, args: parts, .. }), &[index]) =
                    (b.body.definition(whole), &path[..]) =>
            {
                Rewrite::Replace(parts[index as usize])
            }
            (Op::Cast(CastOp::Bitcast), &[value]) if let Some(bits) = original(b, value) => {
                Rewrite::Replace(b.bitcast(bits, ty))
            }
            (Op::Cast(CastOp::IntToPtr), &[value])
                if let Some(pointer) = pointer_in(b, value).filter(|&it| b.ty(it) == ty) =>
            {
                Rewrite::Replace(pointer)
            }
            (Op::Store { .. }, &[_, value]) if let Some(pointer) = pointer_in(b, value) => {
                b.body[id].args[1] = pointer;
                Rewrite::Keep
            }
            (Op::Store { .. }, &[_, value]) if let Some(bits) = original(b, value) => {
                b.body[id].args[1] = bits;
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        })
    });
    result.expect("nothing here is refused");
}
