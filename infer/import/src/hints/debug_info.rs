//! Reads the source types of debug info, and the records that tie variables to values.
//!
//! For `Node **list`, a `#dbg_value(ptr %p, ...)` says that `%p` points to a `Node *`. A `#dbg_declare(ptr %p, ...)`
//! gives the variable's address, so there `%p` points to a `Node **`.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::types::{MAX_TYPE_DEPTH, TYPE_NAME_PREFIX, TypeTable, new_struct, plain_name, struct_mut};
use crate::llvm::{DebugStruct, DebugType, HandleMap, Val, VariableRecord};

#[derive(Default)]
pub(super) struct DebugInfoReader<'c> {
    types: HandleMap<Val<'c>, Option<SourceTypeId>>,
    variables: HandleMap<Val<'c>, Option<SourceTypeId>>,
    expressions: HandleMap<Val<'c>, Option<Expression>>,
    /// Rust's names are not unique, and its identifiers are no names.
    by_identifier: FxHashMap<&'c [u8], SourceTypeId>,
    /// The structs that have one's name, by their sizes and the names of their members.
    namesakes: FxHashMap<(SourceTypeId, u64, Vec<&'c [u8]>), SourceTypeId>,
    /// The structs whose members are still to be read. They wait, since pointers can lead through all of a program's types.
    pending: Vec<(SourceTypeId, DebugStruct<'c>)>,
}

/// How a record's value stands for its variable.
#[derive(Clone, Copy)]
enum Expression {
    Same,
    Address,
    /// The value is the part of the variable that starts at this byte.
    Fragment(u64),
}

impl Expression {
    /// The C API cannot read an expression's operations.
    fn read(node: Val) -> Option<Self> {
        let text = node.printed();
        let (_, operations) = text.strip_suffix(')')?.split_once("DIExpression(")?;
        match operations.split(", ").collect::<Vec<_>>()[..] {
            // For a GPU, clang adds the address space that the variable is in.
            [""] | ["DW_OP_constu", _, "DW_OP_swap", "DW_OP_xderef"] => Some(Self::Same),
            ["DW_OP_deref"] => Some(Self::Address),
            ["DW_OP_LLVM_fragment", bit, _] => Some(Self::Fragment(bit.parse::<u64>().ok()? / 8)),
            _ => None,
        }
    }
}

impl<'c> DebugInfoReader<'c> {
    /// What a record's value points to.
    pub fn pointee(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        record: &VariableRecord<'c>,
    ) -> Option<SourceTypeId> {
        let expression =
            (*self.expressions.entry(record.expression).or_insert_with(|| Expression::read(record.expression)))?;
        let ty = self.variable(types, module, record.variable)?;
        match (expression, record.is_address) {
            (Expression::Same, true) | (Expression::Address, false) => Some(ty),
            (Expression::Same, false) | (Expression::Address, true) => pointee_at(module, ty, 0, 0),
            (Expression::Fragment(offset), false) => pointee_at(module, ty, offset, 0),
            (Expression::Fragment(_), true) => None,
        }
    }

    /// The type of a `DIGlobalVariableExpression`.
    pub fn global(&mut self, types: &mut TypeTable, module: &mut Module, node: Val<'c>) -> Option<SourceTypeId> {
        let (variable, expression) = node.global_variable()?;
        let Expression::Same = Expression::read(expression)? else { return None };
        self.variable(types, module, variable)
    }

    pub fn result_pointee(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        subprogram: Val<'c>,
    ) -> Option<SourceTypeId> {
        let ty = self.whole_type(types, module, subprogram.result_type()?)?;
        pointee_at(module, ty, 0, 0)
    }

    fn variable(&mut self, types: &mut TypeTable, module: &mut Module, variable: Val<'c>) -> Option<SourceTypeId> {
        if let Some(&known) = self.variables.get(&variable) {
            return known;
        }
        let ty = variable.variable_type().and_then(|ty| self.whole_type(types, module, ty));
        self.variables.insert(variable, ty);
        ty
    }

    pub fn whole_type(&mut self, types: &mut TypeTable, module: &mut Module, node: Val<'c>) -> Option<SourceTypeId> {
        let ty = self.read_type(types, module, node, &[], 0);
        while let Some((id, fields)) = self.pending.pop() {
            let mut members = Vec::new();
            for element in fields.elements() {
                match element.debug_type() {
                    DebugType::Member { name, offset, ty } => {
                        let ty = self.read_type(types, module, ty, &[], 0);
                        let name = if name.is_empty() { Name::NONE } else { module.names.add(name) };
                        members.push(SourceMember { offset, ty, name });
                    }
                    // A run of bit-fields is one member, whose type only its accesses show.
                    DebugType::BitField(offset)
                        if members.last().is_none_or(|last: &SourceMember| last.ty.is_some()) =>
                    {
                        members.push(SourceMember { offset, ty: None, name: Name::NONE });
                    }
                    // One of Rust's enums has its variants as its only element.
                    DebugType::Struct(variants)
                        if variants.is_union && variants.name.is_empty() && !fields.is_union =>
                    {
                        struct_mut(module, id).is_union |= fields.elements().len() == 1;
                        self.pending.extend(struct_mut(module, id).is_union.then_some((id, variants)));
                    }
                    _ => {}
                }
            }
            members.sort_by_key(|member| member.offset);
            struct_mut(module, id).members = members;
        }
        ty
    }

    /// `typedef` is the name that an anonymous struct takes.
    fn read_type(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        node: Val<'c>,
        typedef: &[u8],
        depth: usize,
    ) -> Option<SourceTypeId> {
        if let Some(&known) = self.types.get(&node) {
            return known;
        }
        if depth == MAX_TYPE_DEPTH {
            return None;
        }
        let mut inner = |module: &mut Module, node, typedef| self.read_type(types, module, node, typedef, depth + 1);
        let ty = match node.debug_type() {
            DebugType::Integer(size @ (1 | 2 | 4 | 8 | 16)) => Ok(SourceType::Plain(module.types.int(8 * size as u32))),
            DebugType::Float(size @ (2 | 4 | 8)) => {
                Ok(SourceType::Plain(module.types.intern(Type::Float(8 * size as u32))))
            }
            DebugType::Complex(size @ (8 | 16)) => {
                let part = module.types.intern(Type::Float(4 * size as u32));
                Ok(SourceType::Plain(module.types.array(part, 2)))
            }
            DebugType::Pointer(pointee) => Ok(SourceType::Pointer(pointee.and_then(|it| inner(module, it, &[])))),
            DebugType::Array { element, size } => {
                inner(module, element, &[]).and_then(|it| array(module, it, size)).ok_or(None)
            }
            DebugType::Qualified(base) => Err(inner(module, base, typedef)),
            DebugType::Typedef { name, base } => Err(inner(module, base, name)),
            DebugType::Struct(fields) => Err(Some(self.read_struct(types, module, fields, typedef))),
            _ => Err(None),
        };
        let id = ty.map_or_else(|known| known, |new| Some(types.intern(module, new)));
        self.types.insert(node, id);
        id
    }

    fn read_struct(
        &mut self,
        types: &mut TypeTable,
        module: &mut Module,
        fields: DebugStruct<'c>,
        typedef: &[u8],
    ) -> SourceTypeId {
        let name = plain_name(if fields.name.is_empty() { typedef } else { fields.name });
        let mut id = match fields.identifier {
            [] => types.named(module, &name),
            // C++'s identifier has the namespaces that the name lacks, and is what TBAA has too.
            mangled if mangled.starts_with(TYPE_NAME_PREFIX) => types.named(module, &plain_name(mangled)),
            other => *self.by_identifier.entry(other).or_insert_with(|| new_struct(module, &name)),
        };
        let Some(size) = fields.size else { return id };
        let is_read = |module: &mut Module, id| struct_mut(module, id).listed_by == Some(HintSource::DebugInfo);
        // Two files or two scopes of C may each have a struct of this name.
        if fields.identifier.is_empty() {
            let name_of = |element: Val<'c>| match element.debug_type() {
                DebugType::Member { name, .. } => name,
                _ => &[],
            };
            let key = (id, size, fields.elements().into_iter().map(name_of).collect());
            let first = id;
            id = *self.namesakes.entry(key).or_insert_with(|| match is_read(module, first) {
                true => new_struct(module, &name),
                false => first,
            });
        }
        if is_read(module, id) {
            return id;
        }
        let new = struct_mut(module, id);
        new.size = fields.size;
        new.is_union = fields.is_union;
        new.listed_by = Some(HintSource::DebugInfo);
        self.pending.push((id, fields));
        id
    }
}

fn size_of(module: &Module, ty: SourceTypeId) -> Option<u64> {
    match module.source_types[ty] {
        SourceType::Plain(ty) => Some(module.types.size(ty)),
        SourceType::Pointer(_) => Some(module.types.size(module.types.size_t())),
        SourceType::Array { stride, count, .. } => stride.checked_mul(count),
        SourceType::Struct(ref fields) => fields.size,
    }
}

/// An array of arrays becomes one long array.
fn array(module: &mut Module, element: SourceTypeId, size: u64) -> Option<SourceType> {
    let element = if let SourceType::Array { element, .. } = module.source_types[element] { element } else { element };
    let stride = size_of(module, element).filter(|&stride| stride != 0 && size < limits::TYPE_BYTES)?;
    Some(match module.source_types[element] {
        SourceType::Plain(number) => SourceType::Plain(module.types.array(number, size / stride)),
        _ => SourceType::Array { element, stride, count: size / stride },
    })
}

/// What the pointer at `offset` in a type points to, if that is the same in each variant that has a pointer there.
fn pointee_at(module: &Module, ty: SourceTypeId, offset: u64, depth: usize) -> Option<SourceTypeId> {
    match &module.source_types[ty] {
        _ if depth == MAX_TYPE_DEPTH / 4 || size_of(module, ty).is_none_or(|size| offset >= size) => None,
        &SourceType::Pointer(pointee) if offset == 0 => pointee,
        &SourceType::Array { element, stride, .. } => pointee_at(module, element, offset % stride, depth + 1),
        SourceType::Struct(fields) => {
            let inside = |it: &SourceMember| pointee_at(module, it.ty?, offset.checked_sub(it.offset)?, depth + 1);
            let mut found = fields.members.iter().filter_map(inside);
            found.next().filter(|&first| found.all(|other| other == first))
        }
        _ => None,
    }
}
