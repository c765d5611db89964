//! The typing rules of address arithmetic: a GEP is the selection of a member, or of an array's element.
//!
//! The member is selected from the struct that the GEP's type or a hint names, and the base pointer flows to that
//! struct. So a pointer that is used as two structs is cast to one of them, and neither gains the other's members.
//! With no such name, the member is selected from the base's own pointee.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::num::NonZeroU32;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::Generator;
use crate::factors::chosen_offsets;
use crate::pointees::constraints::{IndexedMember, Node, Priority, Rule, Subject};
use crate::pointees::terms::is_mere_bytes;

/// What a GEP says that its base and its result point to.
pub(super) struct Spelled {
    pub source: TypeId,
    pub reached: TypeId,
}

/// A pointer, as a constant number of bytes from one that is not itself such a pointer.
#[derive(Clone, Copy)]
struct Displacement {
    root: Node,
    bytes: i64,
}

/// What the rules of one function's GEPs share.
#[derive(Default)]
struct Addresses {
    /// Chains of constant offsets are summed, since an optimiser splits and joins them as it likes.
    displacements: SecondaryMap<Node, Option<Displacement>>,
    /// The pointers that a hint has made members of a struct.
    is_in_hinted_struct: SecondaryMap<Node, bool>,
}

impl Addresses {
    fn displacement(&self, pointer: Node) -> Displacement {
        self.displacements[pointer].unwrap_or(Displacement { root: pointer, bytes: 0 })
    }
}

impl Generator<'_> {
    /// Front ends spell a stride as an array of bytes. It is a real one only where single bytes of it are indexed.
    pub(super) fn find_byte_arrays(&mut self, body: &Body, insts: &[InstId]) {
        let spelled_base = |id: InstId| match &body[id].op {
            Op::Offset(offset) => Some((body[id].args[0], offset.spelled?.0)),
            _ => None,
        };
        let mut arrays = FxHashSet::default();
        for &id in insts {
            if let Op::Offset(offset) = &body[id].op
                && offset.strides.contains(&1)
            {
                self.byte_array_geps.insert(id);
                self.byte_array_geps.extend(body[id].args[0].as_inst());
                arrays.extend(spelled_base(id));
            }
        }
        if !arrays.is_empty() {
            let is_on_array = |&&id: &&InstId| spelled_base(id).is_some_and(|base| arrays.contains(&base));
            self.byte_array_geps.extend(insts.iter().filter(is_on_array));
        }
    }

    /// An optimiser turns `&s->array[i].x` into `&((Element *)s)[i] + constant`, and drops `inbounds` from both steps.
    /// The first then names a type that is not at its base.
    pub(super) fn find_reassociated_geps(&mut self, body: &Body, insts: &[InstId]) {
        let unbounded = |id: InstId| match &body[id].op {
            Op::Offset(offset) if !body[id].flags.has(Flags::IN_BOUNDS) => Some(&**offset),
            _ => None,
        };
        let is_step = |offset: &Offset| {
            !offset.strides.is_empty() && offset.spelled.is_some_and(|(source, reached)| source == reached)
        };
        let tagged_offsets = LazyCell::new(|| tagged_offsets(body));
        for &id in insts {
            if unbounded(id).is_some_and(|offset| offset.strides.is_empty() && offset.spelled.is_none())
                && let Some(base) = body[id].args[0].as_inst()
                && unbounded(base).is_some_and(is_step)
                && tagged_offsets.get(&id).is_some_and(|offsets| self.contradicts_step(body, base, id, offsets))
            {
                self.reassociated_geps.insert(base);
            }
        }
    }

    /// Whether an access through `address` fits no member of the elements that `step` counts.
    fn contradicts_step(&self, body: &Body, step: InstId, address: InstId, tagged_offsets: &[u64]) -> bool {
        let (Op::Offset(counted), Op::Offset(added)) = (&body[step].op, &body[address].op) else { return false };
        let size = counted.spelled.map_or(0, |(element, _)| self.module.types.size(element));
        let Some(inside) = added.constant.checked_rem_euclid(size as i64) else { return false };
        !tagged_offsets.contains(&(inside as u64))
    }

    /// The types of a GEP, unless it only counts bytes. A slice's `[0 x T]` is taken as `T`.
    pub(super) fn spelled_types(&self, gep: InstId, offset: &Offset) -> Option<Spelled> {
        let types = &self.module.types;
        let (source, reached) = offset.spelled.filter(|_| !self.reassociated_geps.contains(gep))?;
        let source = slice_element(types, source);
        let reached = slice_element(types, reached);
        let counts_bytes = source == TypeId::I8 || is_mere_bytes(types, source) && !self.byte_array_geps.contains(&gep);
        // Rust's library moves any value in chunks of this type.
        let name = types.as_struct(source).and_then(|fields| fields.name.as_deref());
        let is_chunk =
            self.is_for_report && name.is_some_and(|it| it.starts_with("core::mem::maybe_uninit::MaybeUninit<[u8"));
        if counts_bytes || is_chunk || types.size(source) == 0 { None } else { Some(Spelled { source, reached }) }
    }

    /// The constraints come out from the roots inward, and are applied in reverse: so a member has its own shape by
    /// the time that it is looked for in its holder.
    pub(super) fn addresses(&mut self, body: &Body, insts: &[InstId]) {
        let mut addresses = Addresses::default();
        for &id in insts {
            if let Op::Offset(offset) = &body[id].op
                && (offset.strides.is_empty() || self.reassociated_geps.contains(id))
                && self.spelled_types(id, offset).is_none()
                && let Some((base, result)) = self.base_and_result(body, id)
            {
                let Displacement { root, bytes } = addresses.displacement(base);
                addresses.displacements[result] =
                    Some(Displacement { root, bytes: bytes.wrapping_add(offset.constant) });
            }
        }
        self.hints(body, &mut addresses);
        for &id in insts {
            self.cause = id.into();
            match &body[id].op {
                Op::Offset(offset) => self.offset(body, id, offset, &addresses),
                Op::Phi(_) => self.induction(&body[id].args, id, &addresses),
                _ => {}
            }
        }
    }

    /// A vector of addresses has no rule: its lanes are typed where they are extracted.
    fn base_and_result(&mut self, body: &Body, gep: InstId) -> Option<(Node, Node)> {
        if !self.module.types.is_pointer(body[gep].ty) {
            return None;
        }
        self.operand(body[gep].args[0]).zip(self.constraints.node_of(gep))
    }

    fn offset(&mut self, body: &Body, id: InstId, offset: &Offset, addresses: &Addresses) {
        let Some((base, result)) = self.base_and_result(body, id) else { return };
        let types = &self.module.types;
        let name = self.sources.names.of_address(self.module, body[id].origin.name);
        if let Some(Spelled { source, reached }) = self.spelled_types(id, offset) {
            let result = if self.in_debug_info.contains(id) { self.spelled_for(result, reached) } else { result };
            let holder = if source == reached { result } else { self.spelled(source) };
            // A hash table or a node may keep an array just before itself, and is then none of its elements.
            if self.is_for_report && self.steps_back(body, id) {
                self.constrain(Priority::Weak, Rule::Peers(base, holder));
            } else {
                self.constrain(Priority::Named, Rule::Flow { from: base, to: holder });
            }
            let Displacement { root, bytes } = addresses.displacement(base);
            let is_in_array = source == reached && offset.strides[..] == [types.size(source) as i64];
            if self.accessed.contains(id) && is_in_array && !types.is_aggregate(source) && bytes >= 0 {
                self.constraints.arrays.push(IndexedMember { holder: root, offset: bytes, element: result });
            }
            if holder != result && (self.is_for_report || !self.terms.is_shared(types, reached)) {
                let name = name.filter(|_| offset.constant != 0);
                self.constrain(
                    Priority::Normal,
                    Rule::Member { holder, offset: offset.constant, member: result, name },
                );
            }
        } else if offset.strides.is_empty() || self.reassociated_geps.contains(id) {
            if !addresses.is_in_hinted_struct[result] {
                let Displacement { root, bytes } = addresses.displacement(result);
                self.displace(root, bytes, result, name);
            }
        } else if let Some(choices) = chosen_offsets(self.module, body, &body[id]).filter(|_| self.is_for_report) {
            let Displacement { root, bytes } = addresses.displacement(base);
            for choice in choices {
                self.displace(root, bytes.wrapping_add(choice), result, None);
            }
        } else {
            self.index(base, offset, result);
        }
    }

    fn steps_back(&self, body: &Body, gep: InstId) -> bool {
        let is_negation =
            |inst: &Inst| inst.op == Op::Binary(BinOp::Sub) && self.module.as_bits(inst.args[0]) == Some(0);
        body[gep].args[1..].iter().any(|&index| body.definition(index).is_some_and(is_negation))
    }

    /// A node for the type that a GEP reaches, which flows to its result.
    fn spelled_for(&mut self, result: Node, reached: TypeId) -> Node {
        let from = self.spelled(reached);
        self.constrain(Priority::Normal, Rule::Flow { from, to: result });
        from
    }

    /// Records that `to` is `bytes` on from `from`.
    pub(super) fn displace(&mut self, from: Node, bytes: i64, to: Node, name: Option<NonZeroU32>) {
        let member = Rule::Member { holder: from, offset: bytes, member: to, name };
        let rule = if bytes == 0 { Rule::Flow { from, to } } else { member };
        self.constrain(Priority::Normal, rule);
    }

    /// Takes the strides from the outermost array inward. A constant that is less than a stride is a member of that
    /// array's element, and a larger one is where the array starts.
    fn index(&mut self, mut base: Node, offset: &Offset, result: Node) {
        let mut strides: SmallVec<[u64; 2]> = offset.strides.iter().map(|stride| stride.unsigned_abs()).collect();
        strides.sort_unstable_by(|a, b| b.cmp(a));
        strides.dedup();
        let mut rest = offset.constant;
        for (position, &stride) in strides.iter().enumerate() {
            if rest > 0 && rest.unsigned_abs() >= stride {
                let array = self.unbound(Subject::Address);
                self.displace(base, rest, array, None);
                base = array;
                rest = 0;
            }
            let is_last = position + 1 == strides.len() && rest == 0;
            let element = if is_last { result } else { self.unbound(Subject::Address) };
            self.constrain(Priority::Normal, Rule::Element { base, stride, element });
            base = element;
        }
        if base != result {
            self.displace(base, rest, result, None);
        }
    }

    /// `p = phi(start, p + 16)` walks an array with a stride of 16.
    fn induction(&mut self, incoming: &[Value], phi: InstId, addresses: &Addresses) {
        let Some(base) = self.constraints.node_of(phi) else { return };
        for &value in incoming {
            let Some(element) = self.operand(value) else { continue };
            let Displacement { root, bytes } = addresses.displacement(element);
            if root == base && bytes != 0 {
                self.constrain(Priority::Normal, Rule::Element { base, stride: bytes.unsigned_abs(), element });
            }
        }
    }

    fn hints(&mut self, body: &Body, addresses: &mut Addresses) {
        // One access names all the structs that it is in, from the outermost inward.
        let is_same_path = |a: &Hint, b: &Hint| {
            (a.pointer, a.cause) == (b.pointer, b.cause) && b.source == HintSource::Tbaa && a.offset >= b.offset
        };
        let mut paths = Vec::new();
        for path in body.hints.chunk_by(is_same_path) {
            if let Some(node) = self.constraints.node_of(path[0].pointer)
                && self.module.types.is_pointer(body[path[0].pointer].ty)
                && !path.iter().any(|hint| self.sources.may_mean_namesake(self.module, body, hint))
            {
                paths.push((node, path));
            }
        }
        let module = self.module;
        let name_of = |hint: &Hint| module.source_types[hint.pointee].as_struct().map(|fields| &fields.name);
        let size_of = |hint: &Hint| module.source_types[hint.pointee].as_struct().and_then(|fields| fields.size);
        paths.sort_by_key(|&(node, path)| (node, path[0].offset, Reverse(size_of(&path[0])), name_of(&path[0])));
        // An inlined method of an empty base has the same `this`, and often only a declaration of its class.
        paths.dedup_by(|(node, path), (known, before)| {
            let is_only_declared = module.source_types[path[0].pointee].as_struct().is_some_and(|it| it.size.is_none());
            node == known
                && path[0].source == HintSource::DebugInfo
                && is_only_declared
                && size_of(&before[0]).is_some()
        });
        for (pointer, path) in paths {
            self.cause = path[0].cause.into();
            let priority = if path[0].source == HintSource::DebugInfo { Priority::Declared } else { Priority::Named };
            match path {
                [only] if only.offset == 0 => self.pointee_hint(pointer, &body[only.pointer], only.pointee, priority),
                _ => self.member_hint(pointer, body, path, addresses),
            }
        }
    }

    fn pointee_hint(&mut self, mut pointer: Node, inst: &Inst, mut pointee: SourceTypeId, priority: Priority) {
        // Where pointers have address spaces, the source's types do not tell which. These are the likeliest.
        while let SourceType::Pointer(inner) = self.module.source_types[pointee]
            && !self.module.has_flat_pointers
        {
            let Some(inner) = inner else { return };
            let held = self.spelled(match inst.op {
                Op::Alloca { ty, .. } if self.module.types.is_pointer(ty) => ty,
                _ => inst.ty,
            });
            self.constrain(Priority::Normal, Rule::Access { pointer, held });
            pointer = self.contents(held);
            pointee = inner;
        }
        self.points_to(pointer, pointee, priority);
    }

    fn member_hint(&mut self, pointer: Node, body: &Body, path: &[Hint], addresses: &mut Addresses) {
        let mut structs = SmallVec::<[(Node, i64); 2]>::new();
        for hint in path {
            let Some(member) = self.hinted(hint.pointee) else { return };
            let offset = hint.offset as i64;
            if let Some(&(holder, outer)) = structs.last() {
                let offset = outer.wrapping_sub(offset);
                self.constrain(Priority::Normal, Rule::Member { holder, offset, member, name: None });
            }
            structs.push((member, offset));
            // TBAA's name for a struct inside it may not be that of debug info.
            if self.sources.is_complete(self.module, hint.pointee) {
                break;
            }
        }
        if let Some(&(start, _)) = structs.iter().find(|&&(_, offset)| offset == 0) {
            self.constrain(Priority::Named, Rule::Flow { from: pointer, to: start });
        } else if let Some(&(holder, offset)) = structs.last() {
            let name = self.sources.names.of_address(self.module, body[path[0].pointer].origin.name);
            self.constrain(Priority::Normal, Rule::Member { holder, offset, member: pointer, name });
        }
        // The outermost struct that starts at or after the root takes the pointer's place as a member of the root.
        let Displacement { root, bytes } = addresses.displacement(pointer);
        if let Some(&(outermost, offset)) = structs.iter().find(|&&(_, offset)| 0 < offset && offset <= bytes) {
            match bytes - offset {
                0 => self.constrain(Priority::Named, Rule::Flow { from: root, to: outermost }),
                start => self.displace(root, start, outermost, None),
            }
            addresses.is_in_hinted_struct[pointer] = true;
        }
    }
}

/// The offset of each pointer in each struct that TBAA puts it in.
fn tagged_offsets(body: &Body) -> FxHashMap<InstId, SmallVec<[u64; 2]>> {
    let mut offsets = FxHashMap::<_, SmallVec<_>>::default();
    for hint in body.hints.iter().filter(|hint| hint.source == HintSource::Tbaa) {
        offsets.entry(hint.pointer).or_default().push(hint.offset);
    }
    offsets
}

fn slice_element(types: &Types, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, 0) = types[ty] {
        ty = element;
    }
    ty
}
