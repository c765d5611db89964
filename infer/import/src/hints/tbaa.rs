//! Reads the tags of type-based alias analysis (TBAA), in the struct-path format that clang writes by default.
//!
//! ```text
//! %next = load ptr, ptr %p, !tbaa !0
//! !0 = !{!1, !3, i64 16}                        ; a tag: the base type, the accessed type, the offset
//! !1 = !{!"Outer", !4, i64 0, !2, i64 8}        ; a struct: its name, then each member's type and offset
//! !2 = !{!"Inner", !4, i64 0, !3, i64 8}
//! !3 = !{!"p1 _ZTS4Node", !5, i64 0}            ; a pointer, with its depth and its pointee's mangled name
//! ```
//!
//! This says that `%p` is 16 bytes into an `Outer` and 8 bytes into an `Inner`, and that `%next` points to a `Node`. It
//! also lists every member of both structs.

use spv_infer_ir::*;

use super::types::{MAX_TYPE_DEPTH, TYPE_NAME_PREFIX, TypeTable, new_struct, plain_name, struct_mut};
use crate::llvm::{HandleMap, Val};

/// The root of all scalars, which also stands for any array and any union.
const CHAR: &[u8] = b"omnipotent char";

#[derive(Default)]
pub(super) struct TbaaReader<'c> {
    tags: HandleMap<Val<'c>, Tag>,
    structs: HandleMap<Val<'c>, SourceTypeId>,
}

/// What a tag says about each access that has it.
#[derive(Default)]
pub(super) struct Tag {
    /// The structs that the accessed member is in, outermost first, each with the member's offset in it.
    pub enclosing: Vec<(SourceTypeId, u64)>,
    /// What the member points to, if it is a pointer.
    pub pointee: Option<SourceTypeId>,
}

/// A scalar's node looks like that of a struct whose one member is its parent.
struct TypeNode<'c> {
    name: &'c [u8],
    /// In order of offset.
    members: Vec<(u64, Val<'c>)>,
}

impl<'c> TypeNode<'c> {
    fn read(node: Val<'c>) -> Option<Self> {
        let operands = operands(node)?;
        let (name, pairs) = operands.split_first()?;
        let members = pairs.as_chunks().0.iter().map(|&[member, offset]| Some((offset.as_u64()?, member)));
        let members: Vec<_> = members.collect::<Option<_>>()?;
        members.is_sorted_by_key(|&(offset, _)| offset).then_some(Self { name: name.metadata_text()?, members })
    }
}

/// The operands of `node`, if it is a node and has no null among them.
fn operands(node: Val) -> Option<Vec<Val>> {
    if node.is_node() { node.node_operands().collect() } else { None }
}

impl<'c> TbaaReader<'c> {
    /// `accessed` is the type of an access that has the tag.
    pub fn tag(&mut self, types: &mut TypeTable, module: &mut Module, node: Val<'c>, accessed: TypeId) -> &Tag {
        if !self.tags.contains_key(&node) {
            let tag = self.read_tag(types, module, node).unwrap_or_default();
            // A node does not tell a `char` from an array, or give an enum's size. An access does.
            if let Some(&(holder, offset)) = tag.enclosing.last()
                && matches!(accessed, TypeId::I8 | TypeId::I16 | TypeId::I32)
            {
                let number = types.intern(module, SourceType::Plain(accessed));
                let members = &mut struct_mut(module, holder).members;
                let mut rest = members.iter_mut().skip_while(|member| member.offset < offset);
                if let Some(member) = rest.next().filter(|member| member.offset == offset) {
                    member.ty.get_or_insert(number);
                }
            }
            self.tags.insert(node, tag);
        }
        &self.tags[&node]
    }

    fn read_tag(&mut self, types: &mut TypeTable, module: &mut Module, node: Val<'c>) -> Option<Tag> {
        let [base, accessed, offset, ..] = operands(node)?[..] else { return None };
        // Every node on the way from the base type to the accessed type is a struct.
        let mut enclosing = Vec::new();
        let mut current = base;
        let mut offset = offset.as_u64()?;
        while current != accessed {
            if enclosing.len() == MAX_TYPE_DEPTH {
                return None;
            }
            let node = TypeNode::read(current)?;
            enclosing.push((self.read_struct(types, module, current, &node, 0), offset));
            let &(start, member) = node.members.iter().rfind(|&&(start, _)| start <= offset)?;
            current = member;
            offset -= start;
        }
        let pointee = match scalar(types, module, TypeNode::read(accessed)?.name).map(|ty| &module.source_types[ty]) {
            Some(&SourceType::Pointer(pointee)) => pointee,
            _ => None,
        };
        Some(Tag { enclosing, pointee })
    }

    fn read_struct(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        handle: Val<'c>,
        node: &TypeNode<'c>,
        depth: usize,
    ) -> SourceTypeId {
        if let Some(&known) = self.structs.get(&handle) {
            return known;
        }
        let name = plain_name(node.name);
        let first = types.named(module, &name);
        // LLVM keeps one node for equal lists, so this is another struct of that name.
        let is_namesake = struct_mut(module, first).listed_by == Some(HintSource::Tbaa);
        let id = if is_namesake { new_struct(module, &name) } else { first };
        self.structs.insert(handle, id);
        if struct_mut(module, id).listed_by.is_some() {
            return id;
        }
        let mut members = Vec::new();
        for &(offset, member) in &node.members {
            members.push(SourceMember { offset, ty: self.read_member(types, module, member, depth), name: Name::NONE });
        }
        let fields = struct_mut(module, id);
        fields.members = members;
        fields.listed_by = Some(HintSource::Tbaa);
        id
    }

    fn read_member(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        handle: Val<'c>,
        depth: usize,
    ) -> Option<SourceTypeId> {
        let node = TypeNode::read(handle).filter(|node| node.name != CHAR && depth < MAX_TYPE_DEPTH)?;
        if let Some(ty) = scalar(types, module, node.name) {
            return Some(ty);
        }
        match node.members[..] {
            // An enum, whose size is not told, or a struct that has only an array.
            [(0, parent)] if TypeNode::read(parent).is_none_or(|it| it.name == CHAR || it.members.is_empty()) => None,
            _ => Some(self.read_struct(types, module, handle, &node, depth + 1)),
        }
    }
}

/// Reads a name such as `int`, `any pointer`, `p1 float` or `p2 _ZTS4Node`.
fn scalar(types: &mut TypeTable, module: &mut Module, name: &[u8]) -> Option<SourceTypeId> {
    let name = str::from_utf8(name).ok()?;
    if name.ends_with(" pointer") {
        return types.behind_pointers(module, None, 1);
    }
    let Some((depth, pointee)) = name.strip_prefix('p').and_then(|rest| rest.split_once(' ')) else {
        return types.number(module, name);
    };
    let depth = depth.parse::<u8>().ok().filter(|&depth| depth > 0)?;
    let pointee = match pointee.as_bytes().starts_with(TYPE_NAME_PREFIX) {
        true => Some(types.named(module, &plain_name(pointee.as_bytes()))),
        false => types.number(module, pointee),
    };
    types.behind_pointers(module, pointee, depth.into())
}
