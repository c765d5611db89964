//! Moves objects into another once the regions are solved, so that what was a choice of object is a choice of offset.
//!
//! ```text
//! {@a + 0, @b + 4n}, with @a at 0 and @b at 16 in @pool       {@pool + 4n}
//! ```
//!
//! Each region still holds all that it did, and no pointer gains a target, as it would if they were solved again.

use cranelift_entity::SecondaryMap;

use super::answers::Regions;
use super::{Congruence, Object, ObjectId};

/// An object, and an offset in it.
pub type Place = (ObjectId, i64);

impl Regions {
    /// `places` says where each object that moves now starts.
    pub fn move_objects(&mut self, places: &SecondaryMap<ObjectId, Option<Place>>) {
        for region in self.regions.shared.values_mut() {
            if region.objects().all(|object| places[object].is_none()) {
                continue;
            }
            for (object, offset) in &mut region.targets {
                if let Some((pool, start)) = places[*object] {
                    *object = pool;
                    *offset = offset.plus(Congruence::exactly(start));
                }
            }
            region.targets.sort_by_key(|&(object, _)| object);
            region.targets.dedup_by(|(object, offset), (kept, all)| {
                if object == kept {
                    *all = all.join(*offset);
                }
                object == kept
            });
        }
    }

    /// Where a global starts, or a function whose address is taken.
    pub fn place_of(&self, named: Object) -> Option<Place> {
        let (object, offset) = self.regions[self.symbols.get(&named)?.start].targets[0];
        Some((object, offset.constant))
    }
}
