//! What the passes that add a panic site have in common.

use spv_infer_abi::PanicSite;
use spv_infer_ir::*;

const OWN_SITE: &str = "spv.site";

/// The private variable in which an invocation notes the number of its site, until its kernel returns.
pub fn find_own_site(module: &Module) -> Option<GlobalId> {
    module.live_globals().rfind(|(_, it)| it.space == Space::PRIVATE && &*it.name == OWN_SITE).map(|(id, _)| id)
}

pub fn own_site(module: &mut Module) -> GlobalId {
    find_own_site(module).unwrap_or_else(|| {
        let initializer = Some(module.u32(0));
        module.globals.push(Global { initializer, ..Global::new(OWN_SITE, Space::PRIVATE, TypeId::I32) })
    })
}

/// A function's name in its source, without what clang or a pass has added for a copy of it.
pub fn readable(name: &str) -> String {
    let name = name.trim_start_matches("__clang_ocl_kern_imp_");
    let name = name.trim_end_matches(".body").trim_end_matches(".frames");
    demangled(name).unwrap_or_else(|| name.to_owned())
}

/// A site in the builder's function, with the line that debug info gives for `inst`.
pub fn site_at(b: &Builder, inst: InstId, cause: &str) -> PanicSite {
    let location = b.body[inst].origin.location.expand().map(|id| b.locations[id]).filter(|it| it.line != 0);
    let mut site = PanicSite::new(readable(&b.functions[b.function].name), cause.into());
    (site.file, site.line) = location.and_then(|it| Some((b.names.text(it.file)?.into(), it.line))).unzip();
    site
}
