//! Shares as few functions as will bring a kernel within its budget, since a shared call is slower than an inlined one.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::*;

use crate::opt::{HOPELESS, words};

/// A kernel with no more instructions than this, once all is inlined, stays as it is.
pub const BUDGET: usize = 16_000;
/// What a shared call takes at each site, in instructions, with the values that must outlast it.
const SITE_SIZE: usize = 32;
/// What a branch counts as. A driver's time grows with the number of blocks more than with their length.
const BRANCH_SIZE: usize = 6;
/// A function is shared if that saves so many instructions at each site. Each is tried in turn, until the size is at most the
/// second number. The first shares nothing, and the last shares even single accesses.
const STEPS: [(usize, usize); 5] =
    [(u32::MAX as usize, BUDGET), (1024, BUDGET), (256, BUDGET), (112, 4 * BUDGET), (48, usize::MAX)];

pub struct Choice {
    /// Callers come before their callees.
    pub shared: Vec<FuncId>,
    /// The other functions that lead to those, which must be inlined.
    pub between: EntitySet<FuncId>,
}

pub fn for_stretch(module: &Module, root: FuncId, blocks: &[BlockId]) -> Option<Choice> {
    let body = module.body(root);
    let own_code = || blocks.iter().flat_map(|&block| &body.blocks[block].insts).map(|&id| &body[id]);
    let callees: Vec<FuncId> = own_code().filter_map(Inst::callee).collect();
    if callees.is_empty() {
        return None;
    }
    let graph = module.call_graph();
    let reached = entity_set(graph.reached_from(&callees));
    let has_body = |&function: &FuncId| reached.contains(function) && module.functions[function].body.is_some();
    let bottom_up: Vec<FuncId> = graph.bottom_up().filter(has_body).collect();
    let code_of = |function: FuncId| module.body(function).code().map(|(_, inst)| inst);
    let all_code = || bottom_up.iter().flat_map(|&function| code_of(function)).chain(own_code());
    if all_code().any(|inst| is_variable_pointer(module, inst)) {
        return None;
    }
    let mut sites = SecondaryMap::<FuncId, usize>::new();
    for callee in all_code().filter_map(Inst::callee) {
        sites[callee] += 1;
    }
    let mut shared = Vec::new();
    for (least_saving, enough) in STEPS {
        let mut sizes = SecondaryMap::<FuncId, usize>::new();
        let mut shared_size = 0;
        shared.clear();
        for &function in &bottom_up {
            let size = size_of(code_of(function), &sizes);
            let pays = size * (sites[function] - 1) > least_saving * sites[function];
            sizes[function] = size.min(HOPELESS + 1);
            if pays && passes_numbers(module, function) {
                shared.push(function);
                shared_size += size;
                sizes[function] = SITE_SIZE;
            }
        }
        let total = size_of(own_code(), &sizes) + shared_size;
        if total > HOPELESS {
            shared.clear();
        } else if total <= enough {
            break;
        }
    }
    let is_shared = entity_set(shared.iter().copied());
    let leading = graph.reaching(module, |inst| inst.callee().is_some_and(|callee| is_shared.contains(callee)));
    let between =
        entity_set(leading.iter().filter(|&function| reached.contains(function) && !is_shared.contains(function)));
    shared.reverse();
    (!shared.is_empty()).then_some(Choice { shared, between })
}

fn size_of<'m>(code: impl Iterator<Item = &'m Inst>, sizes: &SecondaryMap<FuncId, usize>) -> usize {
    let size_of_one = |inst: &Inst| match inst.op {
        Op::Call(callee) => sizes[callee],
        Op::Branch(_) => BRANCH_SIZE,
        _ => 1,
    };
    code.map(size_of_one).sum()
}

/// Such a pointer can be neither computed again nor kept in words.
fn is_variable_pointer(module: &Module, inst: &Inst) -> bool {
    module.types.is_pointer(inst.ty) && matches!(inst.op, Op::Phi(_) | Op::Select | Op::Call(_) | Op::Load { .. })
}

fn passes_numbers(module: &Module, function: FuncId) -> bool {
    let Function { params, result, .. } = &module.functions[function];
    let mut types = params.iter().map(|param| param.ty).chain([*result]).filter(|&ty| ty != TypeId::VOID);
    types.all(|ty| words::count(&module.types, ty).is_some())
}
