//! Turns the source's types, as TBAA, debug info and mangled names give them, into classes.
//!
//! Each struct has one class for the whole module. That is the IR's type of the same name, or else an open row that
//! starts with the listed members.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::{self as ir, HintSource, Module, SourceStruct, SourceType, SourceTypeId, Space, TypeId};

use super::member_names::MemberNames;
use super::terms::{HintedStruct, Terms, is_mere_bytes};
use crate::unify::{Closed, Evidence, Hint, Member, Naming, Open, Parts, Shape, Var};

/// How many structs, one inside another, are followed. Metadata may be cyclic.
const DEEPEST: u32 = 32;
/// A union's variants are searched for this many scalars.
const MOST_LEAVES: usize = 4096;

pub struct Sources {
    /// Whether the classes are for a report, which has all that debug info says and nothing else.
    is_for_report: bool,
    /// The type of a pointer in memory, if the module has only one.
    pointer: Option<TypeId>,
    declared: SecondaryMap<SourceTypeId, PackedOption<TypeId>>,
    /// The least distance to the next member, in any struct that holds it.
    room: SecondaryMap<SourceTypeId, Option<u64>>,
    classes: SecondaryMap<SourceTypeId, PackedOption<Var>>,
    /// The structs whose name another has too, as two files or two scopes of C allow.
    namesakes: FxHashSet<SourceTypeId>,
    /// The structs whose members are still to be placed. They wait, since pointers can lead through all the types.
    pending: Vec<SourceTypeId>,
    pub names: MemberNames,
}

/// A member that is to be placed.
#[derive(Clone, Copy)]
struct Leaf {
    offset: u64,
    size: u64,
    ty: Option<SourceTypeId>,
    name: ir::Name,
    /// Whether another variant of a union has something else there.
    is_ambiguous: bool,
}

impl Sources {
    pub fn new(module: &mut Module, terms: &mut Terms, is_for_report: bool) -> Self {
        let pointer = module.has_flat_pointers.then(|| module.types.ptr(Space::GENERIC));
        let (declared, room, classes, pending) = Default::default();
        let names = MemberNames::new(module, is_for_report);
        let namesakes = namesakes(module);
        let mut sources = Self { is_for_report, pointer, declared, room, classes, namesakes, pending, names };
        if module.source_types.is_empty() {
            return sources;
        }
        let is_from_rust = module.is_from_rust();
        let mut by_name = FxHashMap::default();
        for (ty, _) in module.types.iter().filter(|&(ty, _)| module.types.size(ty) != 0) {
            if let Some(name) = module.types.as_struct(ty).and_then(|fields| fields.name.as_deref()) {
                let source_name = without_clangs_prefix(name);
                // Legalisation adds a copy of a struct whose members it changes, and the code then uses that later one.
                by_name.insert(source_name.unwrap_or(name), ty);
                // A class that is only ever a base has just this type, which lacks the padding at its end.
                if let Some(class) = source_name.and_then(|name| name.strip_suffix(".base")) {
                    by_name.entry(class).or_insert(ty);
                }
                // Rust's debug info leaves out the path.
                if source_name.is_none()
                    && !name.contains('<')
                    && let Some((_, last)) = name.rsplit_once("::")
                {
                    by_name.entry(last).or_insert(ty);
                }
            }
        }
        for (id, ty) in &module.source_types {
            let Some(fields) = ty.as_struct() else { continue };
            // A reference to a class leaves out the padding at its end.
            let slack = if fields.listed_by == Some(HintSource::DebugInfo) { 0 } else { 15 };
            let has_size = |&ty: &TypeId| fields.size.is_none_or(|size| module.types.size(ty).abs_diff(size) <= slack);
            // The IR numbers its namesakes in an order of its own.
            let is_unique = !sources.namesakes.contains(&id) || is_from_rust;
            sources.declared[id] = by_name.get(&*fields.name).copied().filter(|ty| is_unique && has_size(ty)).into();
            for [member, next] in fields.members.array_windows() {
                if let Some(ty) = member.ty.filter(|_| next.offset > member.offset && !fields.is_union) {
                    let room = next.offset - member.offset;
                    sources.room[ty] = Some(sources.room[ty].map_or(room, |known| known.min(room)));
                }
            }
        }
        for (id, _) in &module.source_types {
            if let Some(ty) = sources.declared[id].expand().filter(|_| sources.is_complete(module, id)) {
                sources.declared[id] = None.into();
                if !terms.is_described(ty) {
                    let var = sources.add_row(module, terms, id, HintedStruct::Declared(ty));
                    terms.describe(ty, var);
                }
            }
        }
        sources.place_pending(module, terms);
        sources
    }

    /// Whether a struct's list of members outranks all other evidence, the IR's declarations included.
    pub fn is_complete(&self, module: &Module, id: SourceTypeId) -> bool {
        let listed_by = module.source_types[id].as_struct().and_then(|fields| fields.listed_by);
        self.is_for_report
            && self.pointer.is_some()
            && listed_by == Some(HintSource::DebugInfo)
            && !self.is_flexible(module, id)
    }

    /// Whether a struct ends in an array that may have any length.
    fn is_flexible(&self, module: &Module, id: SourceTypeId) -> bool {
        let last = module.source_types[id].as_struct().and_then(|fields| fields.members.last()?.ty);
        let is_array = |ty: SourceTypeId| module.source_types[ty].as_struct().is_none();
        self.is_for_report
            && !module.is_from_rust()
            && last.is_some_and(|ty| is_array(ty) && self.size(module, ty, 0) == Some(0))
    }

    /// Whether a hint has only a name to tell its struct by, and that name is also another's.
    pub fn may_mean_namesake(&self, module: &Module, body: &ir::Body, hint: &ir::Hint) -> bool {
        if hint.source == HintSource::DebugInfo || !self.namesakes.contains(&hint.pointee) {
            return false;
        }
        let listed_by = module.source_types[hint.pointee].as_struct().and_then(|fields| fields.listed_by);
        let is_accessed = body[hint.cause].args.first() == Some(&hint.pointer.into());
        !(is_accessed && listed_by == Some(HintSource::Tbaa))
    }

    fn place_pending(&mut self, module: &Module, terms: &mut Terms) {
        while let Some(id) = self.pending.pop() {
            self.place_members(module, terms, id);
        }
    }

    /// The class of a type, or of its element if it is an array of structs or of pointers.
    pub fn of(&mut self, module: &Module, terms: &mut Terms, id: SourceTypeId) -> Option<Var> {
        let var = self.class(module, terms, id);
        self.place_pending(module, terms);
        var
    }

    fn class(&mut self, module: &Module, terms: &mut Terms, id: SourceTypeId) -> Option<Var> {
        match module.source_types[id] {
            SourceType::Plain(ty) => Some(terms.of(&module.types, ty)),
            SourceType::Array { element, .. } => self.class(module, terms, element),
            SourceType::Pointer(pointee) => self.pointer_to(module, terms, pointee),
            SourceType::Struct(_) => Some(match (self.classes[id].expand(), self.declared[id].expand()) {
                (Some(var), _) => var,
                (None, Some(ty)) => {
                    let var = terms.of(&module.types, ty);
                    // No other struct of its size, such as a derived class that adds no member, may be taken for it.
                    if self.is_for_report {
                        let name = terms.name(HintedStruct::Declared(ty));
                        terms.table.name_instance(var, name);
                    }
                    self.add_class(terms, id, var)
                }
                (None, None) => self.add_row(module, terms, id, HintedStruct::Source(id)),
            }),
        }
    }

    fn add_class(&mut self, terms: &mut Terms, id: SourceTypeId, var: Var) -> Var {
        terms.table.share(var);
        self.classes[id] = var.into();
        self.pending.push(id);
        var
    }

    fn add_row(&mut self, module: &Module, terms: &mut Terms, id: SourceTypeId, name: HintedStruct) -> Var {
        let fields = module.source_types[id].as_struct().expect("only a struct has a row");
        // TBAA and the IR spell a plain C name alike, so such a struct is none of the declared ones.
        let is_plain = !fields.name.is_empty() && fields.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_unique = !self.namesakes.contains(&id);
        let is_undeclared = is_plain && is_unique && fields.size.is_none() || self.is_complete(module, id);
        let naming = if is_undeclared { Naming::Undeclared } else { Naming::MayBeDeclared };
        let hint = Some(Hint { name: terms.name(name), is_complete: false, naming });
        let size = self.size(module, id, 0).filter(|_| !self.is_flexible(module, id));
        let size = size.and_then(|size| size.try_into().ok()).unwrap_or(0);
        let is_union = fields.is_union && self.is_for_report;
        let var = terms.table.add(Shape::Open(Open { size, hint, is_union, ..Open::default() }));
        self.add_class(terms, id, var)
    }

    fn pointer_to(&mut self, module: &Module, terms: &mut Terms, pointee: Option<SourceTypeId>) -> Option<Var> {
        let pointer = terms.of(&module.types, self.pointer?);
        let Shape::Closed(Closed { parts: Parts::Pointee(unbound), .. }) = terms.table.shape(pointer) else {
            unreachable!("a pointer has a pointee")
        };
        // C spells `void *` as a pointer to bytes too.
        let pointee = pointee.filter(|&ty| module.source_types[ty] != SourceType::Plain(TypeId::I8));
        // TBAA gives a pointee only by its name.
        let is_from_tbaa = |ty: SourceTypeId| {
            module.source_types[ty].as_struct().is_some_and(|it| it.listed_by == Some(HintSource::Tbaa))
        };
        let pointee = pointee.filter(|&ty| !(self.namesakes.contains(&ty) && is_from_tbaa(ty)));
        if let Some(pointee) = pointee.and_then(|ty| self.class(module, terms, ty)) {
            terms.table.unify(unbound, pointee).expect("an unbound variable takes any type");
        }
        Some(pointer)
    }

    /// How many bytes a type has, less any padding at its end.
    fn size(&self, module: &Module, id: SourceTypeId, depth: u32) -> Option<u64> {
        let fields = match module.source_types[id] {
            SourceType::Plain(ty) => return Some(module.types.size(ty)),
            SourceType::Pointer(_) => return Some(module.types.size(module.types.size_t())),
            SourceType::Array { stride, count, .. } => return stride.checked_mul(count),
            SourceType::Struct(ref fields) => fields,
        };
        let with_bytes = fields.members.iter().filter(|member| !member.ty.is_some_and(|ty| is_empty(module, ty, 0)));
        let last = with_bytes.max_by_key(|member| member.offset).filter(|_| depth < DEEPEST && !fields.is_union);
        let end = last
            .and_then(|last| last.offset.checked_add(self.size(module, last.ty?, depth + 1).filter(|&it| it != 0)?));
        match fields.size {
            // More than that is no padding, but the bytes of a virtual base.
            Some(size) if fields.listed_by == Some(HintSource::DebugInfo) => {
                Some(end.filter(|&end| size.abs_diff(end) < 8 && end <= size).unwrap_or(size))
            }
            size => size.or(end).or(self.room[id]),
        }
    }

    fn place_members(&mut self, module: &Module, terms: &mut Terms, id: SourceTypeId) {
        let holder = self.classes[id].expect("a pending struct has a class");
        let fields = module.source_types[id].as_struct().expect("only a struct has members");
        let is_declared = fields.listed_by == Some(HintSource::DebugInfo);
        let evidence = if is_declared { Evidence::DECLARED } else { Evidence::HINTED };
        let leaves = self.disjoint_members(module, fields);
        // The last goes first, since an array takes all the bytes up to the next member.
        for (position, &leaf) in leaves.iter().enumerate().rev() {
            let end = leaves.get(position + 1).map(|next| next.offset).or_else(|| self.size(module, id, 0));
            let var = match leaf.ty {
                Some(ty) if leaf.is_ambiguous && matches!(module.source_types[ty], SourceType::Pointer(_)) => {
                    self.pointer_to(module, terms, None)
                }
                ty => ty.and_then(|ty| self.class(module, terms, ty)),
            };
            let stride = match leaf.ty.map(|ty| &module.source_types[ty]) {
                Some(&SourceType::Array { stride, .. }) => stride as u32,
                _ => 0,
            };
            // It is a `char`, an enum, an array or a union. Code does better with what its accesses show.
            if var.is_none() && !self.is_for_report && end != Some(leaf.offset + 1) {
                continue;
            }
            let var =
                var.unwrap_or_else(|| match end.and_then(|end| end.saturating_sub(leaf.offset).try_into().ok()) {
                    Some(1) => terms.of(&module.types, TypeId::I8),
                    size => terms.table.add(Shape::Open(Open {
                        size: size.unwrap_or(0),
                        is_union: self.is_for_report,
                        ..Open::default()
                    })),
                });
            let name = self.names.of_source(module, leaf.name);
            let evidence = if leaf.is_ambiguous { evidence | Evidence::CLASHED } else { evidence };
            // A member that the IR's struct of this name lacks shows that the two are not the same.
            let _ =
                terms.table.select(holder, leaf.offset as i64, Member { stride, name, ..Member::new(var, evidence) });
        }
        if self.is_complete(module, id) {
            terms.table.complete(holder);
        }
    }

    /// A union's are the scalars of all its variants, the widest first where they overlap.
    fn disjoint_members(&self, module: &Module, fields: &SourceStruct) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        if fields.is_union && self.is_for_report {
            self.add_leaves(module, fields, 0, 0, &mut leaves);
            let is_pointer = |ty| matches!(module.source_types[ty], SourceType::Pointer(_));
            let is_bytes =
                |ty| matches!(module.source_types[ty], SourceType::Plain(ty) if is_mere_bytes(&module.types, ty));
            // An array would hide the scalars of the other variants.
            let goes_last = |leaf: &Leaf| leaf.size > 16 || leaf.ty.is_some_and(is_bytes);
            leaves.sort_by_key(|leaf| (goes_last(leaf), Reverse((leaf.ty.is_some_and(is_pointer), leaf.size))));
        } else if !fields.is_union {
            // A base that is only declared must be empty if a member has its offset.
            let is_declared_only = |ty| module.source_types[ty].as_struct().is_some_and(|it| it.listed_by.is_none());
            for at_offset in fields.members.chunk_by(|a, b| a.offset == b.offset) {
                let has_bytes =
                    |member: &&ir::SourceMember| at_offset.len() == 1 || !member.ty.is_some_and(is_declared_only);
                leaves.extend(at_offset.iter().filter(has_bytes).filter_map(|member| self.leaf(module, member, 0)));
            }
        }
        let mut kept = BTreeMap::<u64, Leaf>::new();
        for leaf in leaves {
            let overlaps = |(_, it): &(&u64, &mut Leaf)| it.offset.saturating_add(it.size) > leaf.offset;
            match kept.range_mut(..leaf.offset.saturating_add(leaf.size)).next_back().filter(overlaps) {
                // TBAA lists each bit-field with the whole of its declared type.
                Some((_, other)) if fields.listed_by == Some(HintSource::Tbaa) => other.ty = None,
                Some((_, other)) => {
                    other.is_ambiguous |= fields.is_union && (other.offset, other.ty) != (leaf.offset, leaf.ty)
                }
                None => _ = kept.insert(leaf.offset, leaf),
            }
        }
        kept.into_values().collect()
    }

    /// `None` for a member that has no bytes, such as an empty base class.
    fn leaf(&self, module: &Module, member: &ir::SourceMember, start: u64) -> Option<Leaf> {
        let size = match member.ty {
            Some(ty) if is_empty(module, ty, 0) => 0,
            ty => ty.and_then(|ty| self.size(module, ty, 0)).unwrap_or(1),
        };
        let offset = start.checked_add(member.offset).filter(|&offset| size != 0 && offset < ir::limits::TYPE_BYTES)?;
        Some(Leaf { offset, size, ty: member.ty, name: member.name, is_ambiguous: false })
    }

    fn add_leaves(&self, module: &Module, fields: &SourceStruct, start: u64, depth: u32, leaves: &mut Vec<Leaf>) {
        for leaf in fields.members.iter().filter_map(|member| self.leaf(module, member, start)) {
            match leaf.ty.map(|ty| &module.source_types[ty]) {
                _ if leaves.len() >= MOST_LEAVES || depth == DEEPEST => return,
                Some(SourceType::Struct(inner)) => self.add_leaves(module, inner, leaf.offset, depth + 1, leaves),
                Some(_) => leaves.push(leaf),
                None => {}
            }
        }
    }
}

/// The source name of a type, if clang has put its kind before that.
pub fn without_clangs_prefix(name: &str) -> Option<&str> {
    ["struct.", "class.", "union."].iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// Whether it is a struct with no data, to which C++ still gives one byte.
fn is_empty(module: &Module, id: SourceTypeId, depth: u32) -> bool {
    let Some(fields) = module.source_types[id].as_struct().filter(|it| it.listed_by.is_some()) else { return false };
    let has_no_data =
        |member: &ir::SourceMember| member.ty.is_some_and(|ty| depth < DEEPEST / 4 && is_empty(module, ty, depth + 1));
    fields.size.is_none_or(|size| size <= 1) && fields.members.iter().all(has_no_data)
}

fn namesakes(module: &Module) -> FxHashSet<SourceTypeId> {
    let mut first_with = FxHashMap::default();
    let mut namesakes = FxHashSet::default();
    for (id, ty) in &module.source_types {
        let Some(fields) = ty.as_struct().filter(|fields| !fields.name.is_empty()) else { continue };
        let first = *first_with.entry(&*fields.name).or_insert(id);
        if first != id {
            namesakes.extend([first, id]);
        }
    }
    namesakes
}
