//! Fills in the pointers inside the chosen pointees, from their cells. Cycles become recursive structs.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::cells::{Cells, Owner, Place, is_named_struct};
use super::choose::Choices;
use super::constraints::NodeId;
use crate::ir::{Type, TypeId, Types};

pub struct Elaborator<'a> {
    pub types: &'a mut Types,
    choices: &'a Choices,
    cells: &'a mut Cells,
    fallback: TypeId,
    pointees: SecondaryMap<NodeId, Option<TypeId>>,
    /// Each struct that holds pointers, by its opaque form and the cells of those pointers.
    structs: FxHashMap<(TypeId, Vec<Option<NodeId>>), TypeId>,
    /// Structs whose members are still to be filled in: the new id, the opaque form and its place.
    pending: Vec<(TypeId, TypeId, Place)>,
    /// The opaque form of each type that was made.
    pub erased: FxHashMap<TypeId, TypeId>,
}

impl<'a> Elaborator<'a> {
    pub fn new(types: &'a mut Types, choices: &'a Choices, cells: &'a mut Cells, fallback: TypeId) -> Self {
        let (pointees, structs, erased) = Default::default();
        Self { types, choices, cells, fallback, pointees, structs, pending: Vec::new(), erased }
    }

    pub fn finished_pointee(&mut self, node: NodeId) -> TypeId {
        let pointee = self.pointee(node);
        while let Some((reserved, opaque, (owner, start))) = self.pending.pop() {
            let Type::Struct(mut fields) = self.types[opaque].clone() else { continue };
            fields
                .members
                .iter_mut()
                .for_each(|member| member.ty = self.fill(member.ty, (owner, start + member.offset)));
            self.types.define(reserved, Type::Struct(fields));
        }
        pointee
    }

    fn chosen(&self, node: NodeId) -> TypeId {
        self.choices[node].map_or(self.fallback, |choice| choice.pointee)
    }

    /// A chain of pointers to pointers is followed to its end and filled in from there, so that nothing recurses.
    fn pointee(&mut self, node: NodeId) -> TypeId {
        if !self.types.has_pointers(self.chosen(node)) {
            return self.chosen(node);
        }
        let (mut chain, mut positions, mut next) = (Vec::new(), FxHashMap::default(), Some(node));
        while let Some(link) = next.filter(|&link| self.pointees[link].is_none()) {
            if let Some(start) = positions.insert(link, chain.len()) {
                // Only a struct can be recursive.
                for member in chain.split_off(start) {
                    let wrapped = self.types.tuple(&[self.chosen(member)]);
                    self.pointees[member] = Some(self.fill(wrapped, (Owner::Node(member), 0)));
                }
                break;
            }
            chain.push(link);
            let mut inner = self.chosen(link);
            while let Type::Array(element, _) | Type::Vector(element, _) = self.types[inner] {
                inner = element;
            }
            next = self.cells.at((Owner::Node(link), 0)).filter(|_| self.types.is_pointer(inner));
        }
        for link in chain.into_iter().rev() {
            self.pointees[link] = Some(self.fill(self.chosen(link), (Owner::Node(link), 0)));
        }
        self.pointees[node].expect("the chain starts at this node")
    }

    fn fill(&mut self, opaque: TypeId, place: Place) -> TypeId {
        let filled = match self.types[opaque] {
            _ if !self.types.has_pointers(opaque) => return opaque,
            Type::Ptr(space) => {
                let pointee = self.cells.at(place).map_or(self.fallback, |cell| self.pointee(cell));
                let mut element = pointee;
                while let Type::Array(inner, _) = self.types[element] {
                    element = inner;
                }
                // A cycle may pass through this struct, and only a pointer straight to a struct can close one.
                let may_recur = self.types.as_struct(element).is_some() && self.types.has_pointers(element);
                Type::TypedPtr(space, if may_recur { element } else { pointee })
            }
            Type::Array(element, count) => Type::Array(self.fill(element, place), count),
            Type::SpecArray(element, count) => Type::SpecArray(self.fill(element, place), count),
            Type::Vector(lane, count) => Type::Vector(self.fill(lane, place), count),
            _ => return self.structure(opaque, place),
        };
        let filled = self.types.intern(filled);
        self.erased.insert(filled, opaque);
        filled
    }

    fn structure(&mut self, opaque: TypeId, place: Place) -> TypeId {
        let place = if is_named_struct(self.types, opaque) { (Owner::Struct(opaque), 0) } else { place };
        let mut cells = Vec::new();
        self.own_cells(opaque, place, &mut cells);
        *self.structs.entry((opaque, cells)).or_insert_with(|| {
            let reserved = self.types.reserve(opaque);
            self.pending.push((reserved, opaque, place));
            self.erased.insert(reserved, opaque);
            reserved
        })
    }

    /// The cells in a type that no named struct owns.
    fn own_cells(&mut self, ty: TypeId, place: Place, found: &mut Vec<Option<NodeId>>) {
        if self.types.is_pointer(ty) {
            found.push(self.cells.at(place));
        } else if self.types.has_pointers(ty) && !is_named_struct(self.types, ty) {
            let count = if self.types.as_struct(ty).is_some() { self.types.member_count(ty) } else { 1 };
            for member in (0..count).map(|index| self.types.member(ty, index)).collect::<Vec<_>>() {
                self.own_cells(member.ty, (place.0, place.1 + member.offset), found);
            }
        }
    }
}
