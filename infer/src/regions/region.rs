//! The lattice of the analysis. A region is what is known of a pointer: its objects, and what else it may be.
//!
//! ```text
//! select i1 %c, ptr @a, ptr null        targets {@a + 0}, provenance Number
//! ```
//!
//! Regions are ordered part by part: by inclusion of their objects, by inclusion of the offsets in each, and by
//! [`Provenance`]. Solving only moves a region up, and each part has a finite height, so it ends.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use spv_infer_ir::{Base, FuncId, GlobalId};

use super::Congruence;
use crate::Site;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "object");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Global(GlobalId),
    /// An alloca. The copies of a helper that serve one entry point share theirs.
    Variable(Site),
    /// What a parameter of an entry point or of an exported function points to.
    Param(Site),
    Function(FuncId),
}

impl Object {
    /// The object that a constant address counts from.
    pub fn at(base: Base) -> Option<Self> {
        match base {
            Base::Zero => None,
            Base::Global(global) => Some(Self::Global(global)),
            Base::Function(function) => Some(Self::Function(function)),
        }
    }
}

/// Where a pointer's bits may have come from. Each level allows all that those before it do, so the join of two is
/// the later. A source that the analysis does not understand is `Foreign`, and has every exposed object as a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Provenance {
    /// It is the address of one of its targets, and has been a pointer all along.
    #[default]
    Address,
    /// It may be null, or another constant that is no object's address.
    Number,
    /// It may be made from an integer, or read from bytes that were not stored as a pointer.
    Integer,
    /// Those bits may be an address outside all of the module's objects.
    Foreign,
    /// It may be read from where only the host writes. A foreign address is then expected, and not only possible.
    Host,
}

pub type Targets = SmallVec<[(ObjectId, Congruence); 1]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    /// The objects in order of id, each with the offsets that the pointer may have in it.
    pub targets: Targets,
    pub provenance: Provenance,
    /// It may have been loaded or stored through a pointer that was made from an integer. Such a pointer has every
    /// exposed object as a target, so most of what is found through it is never really there. The same holds of a pointer
    /// that is loaded from a heap, whose blocks are all one object.
    pub(super) is_speculative: bool,
}

impl Region {
    pub(super) fn of_provenance(provenance: Provenance) -> Self {
        Self { provenance, ..Self::default() }
    }

    pub fn may_be_number(&self) -> bool {
        self.provenance >= Provenance::Number
    }

    pub fn may_be_from_integer(&self) -> bool {
        self.provenance >= Provenance::Integer
    }

    pub fn may_be_foreign(&self) -> bool {
        self.provenance >= Provenance::Foreign
    }

    pub fn may_be_from_host(&self) -> bool {
        self.provenance >= Provenance::Host
    }

    /// Whether the pointer was followed all the way, and has been through neither an integer nor a heap.
    pub fn is_exact(&self) -> bool {
        !self.may_be_from_integer() && !self.is_speculative
    }

    /// What holds of the offset whichever the object is.
    pub fn offset(&self) -> Congruence {
        self.targets.iter().map(|&(_, offset)| offset).reduce(Congruence::join).unwrap_or_default()
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + Clone {
        self.targets.iter().map(|&(object, _)| object)
    }

    fn position(&self, object: ObjectId) -> Result<usize, usize> {
        self.targets.binary_search_by_key(&object, |&(known, _)| known)
    }

    pub fn target(&self, object: ObjectId) -> Option<(ObjectId, Congruence)> {
        Some(self.targets[self.position(object).ok()?])
    }

    pub(super) fn offset_mut(&mut self, object: ObjectId) -> Option<&mut Congruence> {
        let position = self.position(object).ok()?;
        Some(&mut self.targets[position].1)
    }

    /// Merges in some targets, which are in order, and whose objects are all new.
    pub(super) fn add_targets(&mut self, added: &[(ObjectId, Congruence)]) {
        let mut unmoved = self.targets.len();
        self.targets.extend_from_slice(added);
        // From the back, so that each old target moves once.
        for (earlier, &target) in added.iter().enumerate().rev() {
            let position = self.targets[..unmoved].partition_point(|&(known, _)| known < target.0);
            self.targets.copy_within(position..unmoved, position + earlier + 1);
            self.targets[position + earlier] = target;
            unmoved = position;
        }
    }
}
