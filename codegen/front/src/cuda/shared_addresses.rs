//! Gives shared memory addresses of 32 bits, as a GPU does.
//!
//! A kernel keeps such an address in an `unsigned`, steps it, swizzles it, and hands it to PTX. The low half of a
//! pointer here would not say which variable it is in. So each variable gets a window of numbers:
//!
//! ```text
//! ptrtoint (@second + 8)      =>      3 × WINDOW + 8
//! inttoptr %address           =>      %address is near 3 × WINDOW ? @second + (%address - 3 × WINDOW) : @first + ...
//! ```
//!
//! This is done only in a module that makes a pointer to shared memory from an integer.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::addresses::underlying_object;
use spv_infer_ir::*;
use spv_infer_targets::native::unsupported;

/// Far more than a block's memory. A variable starts in the middle of its window, so an address may step before it.
const WINDOW: i64 = 1 << 20;
const MOST_VARIABLES: usize = (1 << 11) - 1;

const NO_VARIABLE: &str = "this address in shared memory does not come from a `__shared__` variable; \
                           take it with `__cvta_generic_to_shared`";

type SharedVariables = BTreeSet<GlobalId>;

pub fn number(module: &mut Module) -> Result<()> {
    if !module.triple.starts_with("nvptx") || !module.code().any(|inst| makes_pointer(module, inst)) {
        return Ok(());
    }
    let candidates = candidates(module);
    let all: Vec<GlobalId> = candidates.values().flatten().copied().collect::<SharedVariables>().into_iter().collect();
    let windows = Windows::new(module, all);
    for function in module.definitions() {
        let candidates = &candidates[function];
        Builder::new(module, function).rewrite(|b, id| {
            let inst = b.body[id].clone();
            let is_constant = inst.args.first().is_some_and(|&arg| b.as_bits(arg).is_some());
            let is_known = !is_constant && !candidates.is_empty() && windows.count <= MOST_VARIABLES;
            Ok(match (makes_pointer(b, &inst), makes_address(b, &b.body, &inst)) {
                (true, _) if is_known => Rewrite::Replace(windows.pointer(b, inst.args[0], candidates)),
                (_, true) if is_known => Rewrite::Replace(windows.address(b, inst.args[0], inst.ty, candidates)),
                (true, _) if is_narrow(b, inst.args[0]) => Rewrite::Replace(unsupported(b, inst.ty, NO_VARIABLE)),
                _ => Rewrite::Keep,
            })
        })?;
    }
    Ok(())
}

fn makes_pointer(module: &Module, inst: &Inst) -> bool {
    inst.op == Op::Cast(CastOp::IntToPtr) && is_shared_pointer(module, inst.ty)
}

fn makes_address(module: &Module, body: &Body, inst: &Inst) -> bool {
    inst.op == Op::Cast(CastOp::PtrToInt) && is_shared_pointer(module, module.type_of(body, inst.args[0]))
}

fn is_shared_pointer(module: &Module, ty: TypeId) -> bool {
    module.types[ty] == Type::Ptr(Space::WORKGROUP)
}

fn is_narrow(b: &Builder, address: Value) -> bool {
    let extension = b.body.definition(address).filter(|inst| inst.op == Op::Cast(CastOp::ZExt));
    let address = extension.map_or(address, |inst| inst.args[0]);
    b.types.bits(b.ty(address)) < b.types.data_layout.pointer_bits.into()
}

/// The shared variable that a pointer is plainly an offset from.
fn variable_of(module: &Module, body: &Body, pointer: Value) -> Option<GlobalId> {
    module
        .as_global(underlying_object(body, pointer))
        .filter(|&global| module.globals[global].space == Space::WORKGROUP)
}

/// For each function, the variables whose addresses its kernels may take. Those of other kernels are left out, since
/// to name one would add it to the block's memory.
fn candidates(module: &Module) -> SecondaryMap<FuncId, SharedVariables> {
    let graph = module.call_graph();
    let mut candidates = SecondaryMap::<FuncId, SharedVariables>::new();
    for (root, function) in module.live_functions().filter(|(_, function)| function.is_root()) {
        // Memory that a kernel is passed has no window.
        if function.params.iter().any(|param| is_shared_pointer(module, param.ty)) {
            return SecondaryMap::new();
        }
        let reached = graph.reached_from(&[root]);
        let mut named = SharedVariables::new();
        // `None` stands for a pointer that may be in any variable.
        let mut taken = Vec::new();
        for body in reached.iter().flat_map(|&id| &module.functions[id].body) {
            for (_, inst) in body.code() {
                let globals = inst.args.iter().filter_map(|&arg| module.as_global(arg));
                named.extend(globals.filter(|&global| module.globals[global].space == Space::WORKGROUP));
                if makes_address(module, body, inst) {
                    taken.push(variable_of(module, body, inst.args[0]));
                }
            }
        }
        let taken = taken.into_iter().collect::<Option<SharedVariables>>().unwrap_or(named);
        for function in reached {
            candidates[function].extend(&taken);
        }
    }
    candidates
}

struct Windows {
    /// The address of each variable's first byte.
    starts: SecondaryMap<GlobalId, i64>,
    /// In bytes. It is 0 for the `extern __shared__` arrays, which are all one memory and so have one window.
    sizes: SecondaryMap<GlobalId, i64>,
    count: usize,
}

impl Windows {
    fn new(module: &Module, variables: Vec<GlobalId>) -> Self {
        let mut windows = Self { starts: SecondaryMap::new(), sizes: SecondaryMap::new(), count: variables.len() };
        for (variable, number) in variables.into_iter().zip(2..) {
            let size = module.types.size(module.globals[variable].ty) as i64;
            windows.sizes[variable] = size;
            windows.starts[variable] = if size == 0 { WINDOW } else { number * WINDOW };
        }
        windows
    }

    fn address(&self, b: &mut Builder, pointer: Value, ty: TypeId, candidates: &SharedVariables) -> Value {
        let mut variables: Vec<GlobalId> = match variable_of(b, &b.body, pointer) {
            Some(variable) => vec![variable],
            None => candidates.iter().copied().collect(),
        };
        // The first is chosen if no other is, and so needs no size.
        variables.sort_by_key(|&variable| self.sizes[variable]);
        let whole = b.types.size_t();
        let bits = b.cast(CastOp::PtrToInt, pointer, whole);
        let mut chosen = None;
        for &variable in &variables {
            if variables.len() > 1 {
                self.keep_apart(b, variable);
            }
            let base = b.address_of(variable);
            let base = b.cast(CastOp::PtrToInt, base, whole);
            let offset = b.binary(Sub, bits, base);
            let is_inside = b.icmp_imm(IntPredicate::Ule, offset, self.sizes[variable]);
            let offset = b.resize(offset, TypeId::I32, false);
            let address = b.binary_imm(Add, offset, self.starts[variable]);
            chosen = Some(chosen.map_or(address, |other| b.select(is_inside, address, other)));
        }
        b.resize(chosen.expect("there is a candidate"), ty, false)
    }

    /// Pads a variable, so that the pointer to its end is not also the start of the next.
    fn keep_apart(&self, module: &mut Module, variable: GlobalId) {
        let Global { ty, initializer, .. } = module.globals[variable];
        if self.sizes[variable] != 0 && module.types.size(ty) as i64 == self.sizes[variable] && initializer.is_none() {
            module.globals[variable].ty = module.types.tuple(&[ty, TypeId::I32]);
        }
    }

    fn pointer(&self, b: &mut Builder, address: Value, candidates: &SharedVariables) -> Value {
        let address = b.resize(address, TypeId::I32, false);
        let mut chosen = None;
        for &variable in candidates {
            let offset = b.binary_imm(Sub, address, self.starts[variable]);
            let position = b.binary_imm(Add, offset, WINDOW / 2);
            let is_inside = b.icmp_imm(IntPredicate::Ult, position, WINDOW);
            let base = b.address_of(variable);
            let pointer = b.offset(base, 0, &[(offset, 1)]);
            chosen = Some(chosen.map_or(pointer, |other| b.select(is_inside, pointer, other)));
        }
        chosen.expect("there is a candidate")
    }
}
