//! Hints from the tags of type-based alias analysis (TBAA), in the struct-path format that clang writes by default.
//!
//! ```text
//! %next = load ptr, ptr %p, !tbaa !0
//! !0 = !{!1, !3, i64 16}                        ; a tag: the base type, the accessed type, the offset
//! !1 = !{!"Outer", !4, i64 0, !2, i64 8}        ; a struct: its name, then each member's type and offset
//! !2 = !{!"Inner", !4, i64 0, !3, i64 8}
//! !3 = !{!"p1 _ZTS4Node", !5, i64 0}            ; a pointer, with its depth and its pointee's mangled name
//! ```
//!
//! This says that `%p` is 16 bytes into an `Outer` and 8 bytes into an `Inner`, and that `%next` points to a `Node`.

use spv_infer_ir::{Module, StructName};

use super::names::{IndirectStruct, MAX_TYPE_DEPTH, NameTable, TYPE_NAME_PREFIX};
use crate::llvm::{HandleMap, Val};

#[derive(Default)]
pub(super) struct TbaaCache<'c> {
    pub(super) tags: HandleMap<Val<'c>, Tag>,
    pub(super) structs: HandleMap<Val<'c>, Option<StructNode<'c>>>,
}

/// What a tag says about each access that has it.
#[derive(Default)]
pub(super) struct Tag {
    /// The structs that the accessed member is in, outermost first, each with the member's offset in it.
    pub(super) enclosing: Vec<(StructName, u64)>,
    /// Where the member leads, if it is a pointer to a struct.
    pub(super) pointee: Option<IndirectStruct>,
}

pub(super) struct StructNode<'c> {
    pub(super) name: StructName,
    /// Each member's offset and type node, in order of offset.
    pub(super) members: Vec<(u64, Val<'c>)>,
}

impl<'c> TbaaCache<'c> {
    pub(super) fn tag(&mut self, names: &mut NameTable, module: &mut Module, node: Val<'c>) -> &Tag {
        if !self.tags.contains_key(&node) {
            let tag = self.read_tag(names, module, node).unwrap_or_default();
            self.tags.insert(node, tag);
        }
        &self.tags[&node]
    }

    pub(super) fn read_tag(&mut self, names: &mut NameTable, module: &mut Module, node: Val<'c>) -> Option<Tag> {
        let [base, accessed, offset, ..] = operands(node)?[..] else { return None };
        // A scalar's node looks like that of a struct with one member. Only the path tells them apart: every node on
        // the way from the base type to the accessed type is a struct.
        let mut enclosing = Vec::new();
        let mut current = base;
        let mut offset = offset.as_u64()?;
        while current != accessed {
            if enclosing.len() == MAX_TYPE_DEPTH {
                return None;
            }
            let node = self.structs.entry(current).or_insert_with(|| read_struct(names, module, current)).as_ref()?;
            enclosing.push((node.name, offset));
            let starts_before = node.members.partition_point(|&(start, _)| start <= offset);
            let &(start, member) = node.members[..starts_before].last()?;
            current = member;
            offset -= start;
        }
        Some(Tag { enclosing, pointee: read_pointer(names, module, accessed) })
    }
}

/// The operands of `node`, if it is a node and has no null among them.
pub(super) fn operands(node: Val) -> Option<Vec<Val>> {
    if node.is_node() { node.node_operands().collect() } else { None }
}

pub(super) fn read_struct<'c>(names: &mut NameTable, module: &mut Module, node: Val<'c>) -> Option<StructNode<'c>> {
    let operands = operands(node)?;
    let (spelling, pairs) = operands.split_first()?;
    let mut members = Vec::new();
    for &[member, offset] in pairs.as_chunks().0 {
        members.push((offset.as_u64()?, member));
    }
    if !members.is_sorted_by_key(|&(offset, _)| offset) {
        return None;
    }
    Some(StructNode { name: names.intern(module, spelling.metadata_text()?), members })
}

/// Reads a name such as `p2 _ZTS4Node`. One such as `p1 int` or `any pointer` names no struct.
pub(super) fn read_pointer(names: &mut NameTable, module: &mut Module, node: Val) -> Option<IndirectStruct> {
    let spelling = str::from_utf8(operands(node)?.first()?.metadata_text()?).ok()?;
    let (depth, pointee) = spelling.strip_prefix('p')?.split_once(' ')?;
    let indirections = depth.parse::<u8>().ok()?.checked_sub(1)?;
    if !pointee.as_bytes().starts_with(TYPE_NAME_PREFIX) {
        return None;
    }
    Some(IndirectStruct { indirections, name: names.intern(module, pointee.as_bytes()) })
}
