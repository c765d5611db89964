//! Gives Rust's `HashMap` fixed keys. Its `std` asks the system for random ones, which a device cannot do.
//!
//! The keys only make collisions hard to provoke, and no program may depend on their values.

use spv_infer_ir::*;

pub fn fix(module: &mut Module) {
    let gives_keys = |&id: &FuncId| {
        let name = &module.functions[id].name;
        name.contains("3std3sys") && name.contains("19hashmap_random_keys")
    };
    let sources: Vec<FuncId> = module.definitions().into_iter().filter(gives_keys).collect();
    for &function in &sources {
        module.functions[function].body = None;
        let b = &mut Builder::new(module, function);
        // A 32-bit target returns the pair through memory.
        if let [place] = b.params()[..]
            && b.types.is_pointer(b.ty(place))
        {
            let pair = b.types.array(TypeId::I32, 4);
            let zeros = b.zero(pair);
            b.store_aligned(place, zeros);
        }
        let ty = b.functions[function].result;
        let keys = (ty != TypeId::VOID).then(|| b.zero(ty));
        b.ret(keys);
    }
    if !sources.is_empty() {
        module.remove_unreachable();
    }
}
