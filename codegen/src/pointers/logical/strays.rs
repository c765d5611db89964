//! Reports an access through a pointer that leads to none of the module's objects.
//!
//! Regions often cannot tell the module's own pointers from those that a host wrote, or that an earlier launch left.
//! The tag can, so the switch on it gets one more arm:
//!
//! ```text
//! switch tag: case 1: load @a; case 2: load @b; default: note the site, and give 0
//! ```
//!
//! Panics have become returns by now, so the invocation goes on, and its kernel reports the site at its end.

use spv_infer_ir::edit::addresses::{load_variable, typed_address};
use spv_infer_ir::*;
use spv_infer_targets::panic_sites::{own_site, site_at};

use super::state::Lowerer;

const CAUSE: &str = "it followed a pointer that is null, or the host's own, or into a buffer that only an earlier \
    launch was given; the last two take --feature physical-storage-buffer";

impl Lowerer<'_> {
    /// The number of the site for the access `id`.
    pub fn stray_site(&mut self, b: &mut Builder, id: InstId) -> Value {
        let number = self.shared.requests.number_of(site_at(b, id, CAUSE));
        b.u32(number)
    }

    fn site_variable(&mut self, b: &mut Builder) -> GlobalId {
        *self.shared.own_site.get_or_insert_with(|| own_site(b))
    }

    /// Gives what stands for the result, which has the type `ty`.
    pub fn note_stray(&mut self, b: &mut Builder, site: Value, ty: TypeId) -> Value {
        let variable = self.site_variable(b);
        let address = typed_address(b, variable);
        b.store(address, site, 4);
        b.undef(ty)
    }

    /// The same without a branch, for an access that has been made harmless.
    pub fn note_stray_unless(&mut self, b: &mut Builder, is_known: Value, site: Value) {
        let variable = self.site_variable(b);
        let earlier = load_variable(b, variable);
        let site = b.select(is_known, earlier, site);
        self.note_stray(b, site, TypeId::VOID);
    }
}
