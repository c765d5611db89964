//! Finds the accesses that may be less aligned than they claim.
//!
//! x86, AArch64 and WebAssembly let any access be misaligned, so C that is written for them reads a file with
//! `*(uint32_t *)cursor`. The IR then claims an alignment of 4, and a device that believed it would round the address down.
//!
//! A pointer's *granule* is the largest power of two that divides every step that led to it: 1 after `cursor++`, however
//! many steps of 4 follow. It is found by forward data flow, in which all of memory is one node. A claim is lowered to
//! the granule unless the pointer's region proves it, so only code that may really be misaligned pays.
//!
//! The region of a pointer that has been through a heap or an integer proves nothing, and one string there would slow all
//! accesses. So such a pointer is believed if it leads to a record that holds pointers, unless the module is seen to
//! misalign such a record. Rust has other means to read misaligned data, so there it is always believed, and only the
//! accesses to integers are checked at all. So it is with the offset that a host gives a buffer argument.

use cranelift_entity::{SecondaryMap, entity_impl};
use rustc_hash::FxHashSet;
use spv_infer_ir::*;

use crate::adjacency::Adjacency;
use crate::regions::{Congruence, Regions};
use crate::storage::Access;
use crate::{Site, gcd, known_factor};

/// No access needs more than this from its alignment, so larger granules are not recorded.
const WIDEST: u64 = 16;

/// Something that holds pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct AlignmentNode(u32);
entity_impl!(AlignmentNode);

impl AlignmentNode {
    const MEMORY: Self = Self(0);
}

/// After memory, each function has a node for its result, and then one for each instruction.
struct AlignmentNodes {
    results: SecondaryMap<FuncId, u32>,
    count: u32,
}

impl AlignmentNodes {
    fn new(module: &Module) -> Self {
        let mut nodes = Self { results: SecondaryMap::new(), count: 1 };
        for (function, body) in module.bodies() {
            nodes.results[function] = nodes.count;
            nodes.count += 1 + body.insts.len() as u32;
        }
        nodes
    }

    fn result(&self, function: FuncId) -> AlignmentNode {
        AlignmentNode(self.results[function])
    }

    fn value(&self, (function, id): Site) -> AlignmentNode {
        AlignmentNode(self.results[function] + 1 + id.as_u32())
    }
}

/// The accesses whose pointers move in smaller steps than they claim, each with its granule.
#[derive(Default)]
pub struct Misalignments(Vec<(Access, u64)>);

impl Misalignments {
    pub fn find(module: &Module) -> Self {
        let triple = &module.triple;
        if !is_x86(triple) && !["aarch64", "arm64", "wasm"].iter().any(|name| triple.starts_with(name)) {
            return Self::default();
        }
        let nodes = AlignmentNodes::new(module);
        let flows = Flows::of(module, &nodes);
        let edges = Adjacency::new(nodes.count as usize, flows.edges.iter().copied());
        let own_granules = spread(&edges, flows.steps, SecondaryMap::with_default(WIDEST as u8));
        let viewed_granules = spread(&edges, flows.view_steps, own_granules.clone());
        let with_granule = |access: Access| {
            let granules = if module.types.is_int(access.ty) { &viewed_granules } else { &own_granules };
            let granule = u64::from(granules[nodes.value((access.site.0, access.pointer.as_inst()?))]);
            (!access.is_atomic && granule < needed_alignment(module, &access).min(WIDEST)).then_some((access, granule))
        };
        Self(Access::all(module).into_iter().filter_map(with_granule).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lowers each claim that is neither proved nor believed.
    pub fn lower_claims(self, module: &mut Module, regions: &Regions) {
        let form_of = |access: &Access| {
            regions.of_value(module, access.site.0, access.pointer).expect("an access goes through a pointer")
        };
        let mut unproved = self.0;
        let starts = regions.regions.map(|region| (!region.targets.is_empty()).then(|| region.offset()));
        for (access, granule) in &mut unproved {
            let form = form_of(access);
            let offsets = starts[regions.region_id(&form)].map(|start| start.plus(form.shift()));
            *granule = offsets.map_or(WIDEST, alignment_of).max(*granule);
        }
        unproved.retain(|(access, granule)| *granule < needed_alignment(module, access));

        let is_exact = |access: &Access| regions.region(&form_of(access)).is_exact();
        let of_pointers = unproved.iter().map(|(access, _)| access).filter(|it| module.types.has_pointers(it.ty));
        let mut records = FxHashSet::default();
        if !of_pointers.clone().any(is_exact) {
            records.extend(of_pointers.map(|access| form_of(access).root));
        }
        if is_rust(module) {
            unproved.retain(|(access, _)| is_exact(access) && module.types.is_int(access.ty));
        } else {
            unproved.retain(|(access, _)| !records.contains(&form_of(access).root));
        }

        for (Access { site: (function, id), .. }, granule) in unproved {
            if let Op::Load { align } | Op::Store { align } = &mut module.body_mut(function)[id].op {
                *align = granule as u32;
            }
        }
    }
}

/// A claim may be above what the type needs, and only that much of it matters.
fn needed_alignment(module: &Module, access: &Access) -> u64 {
    module.types.align(access.ty).min(access.align.into())
}

fn alignment_of(offsets: Congruence) -> u64 {
    gcd(gcd(WIDEST, offsets.stride), offsets.constant.unsigned_abs())
}

/// Whether rustc wrote every input that names its compiler.
fn is_rust(module: &Module) -> bool {
    let is_rustc =
        |node: &Metadata| node.items().iter().filter_map(Metadata::as_text).any(|it| it.starts_with("rustc"));
    module.metadata("llvm.ident").is_some_and(|list| list.items().iter().all(is_rustc))
}

#[derive(Default)]
struct Flows {
    edges: Vec<(AlignmentNode, AlignmentNode)>,
    /// The granule that a node has at most, by a step of its own.
    steps: Vec<(AlignmentNode, u64)>,
    /// The same for the steps that apply a host's offset.
    view_steps: Vec<(AlignmentNode, u64)>,
}

impl Flows {
    fn of(module: &Module, nodes: &AlignmentNodes) -> Self {
        let mut flows = Self::default();
        for value in module.live_globals().filter_map(|(_, global)| global.initializer) {
            if module.types.has_pointers(module.consts.ty(value.as_const().expect("an initialiser is a constant"))) {
                module.walk_constant(value, &mut |part| {
                    if let Const::Expr(Op::Offset(offset), _) = part {
                        flows.steps.push((AlignmentNode::MEMORY, gcd(WIDEST, offset.constant.unsigned_abs())));
                    }
                });
            }
        }
        for (function, body) in module.bodies() {
            for (id, _) in body.code() {
                flows.add(module, nodes, body, (function, id));
            }
        }
        flows
    }

    fn add(&mut self, module: &Module, nodes: &AlignmentNodes, body: &Body, site @ (function, id): Site) {
        let inst = &body[id];
        let here = nodes.value(site);
        let gives_pointers = module.types.has_pointers(inst.ty);
        let mut edge = |from: AlignmentNode, to: AlignmentNode| self.edges.push((from, to));
        let node_of = |value: Value| {
            let holder = value.as_inst().filter(|&it| module.types.has_pointers(body[it].ty))?;
            Some(nodes.value((function, holder)))
        };
        let sources = inst.args.iter().filter_map(|&arg| node_of(arg));
        match &inst.op {
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
                if let Some(stored) = inst.stored_value().and_then(node_of) {
                    edge(stored, AlignmentNode::MEMORY);
                }
                if gives_pointers {
                    edge(AlignmentNode::MEMORY, here);
                }
            }
            Op::Return => sources.for_each(|source| edge(source, nodes.result(function))),
            &Op::Call(callee) if let Some(called) = &module.functions[callee].body => {
                for (&arg, &param) in inst.args.iter().zip(&called.params) {
                    if let Some(source) = node_of(arg) {
                        edge(source, nodes.value((callee, param)));
                    }
                }
                if gives_pointers {
                    edge(nodes.result(callee), here);
                }
            }
            // The integer may be stored, and loaded as a pointer.
            Op::Cast(CastOp::PtrToInt) => sources.for_each(|source| edge(source, AlignmentNode::MEMORY)),
            Op::Cast(CastOp::IntToPtr) if inst.args[0].as_inst().is_some() => {
                self.steps.push((here, gcd(WIDEST, known_factor(module, body, inst.args[0]))));
            }
            op if gives_pointers => {
                sources.for_each(|source| edge(source, here));
                if let Op::Offset(offset) = op {
                    let is_view = module.as_global(inst.pointer()).is_some_and(|id| module.globals[id].view.is_some());
                    let steps = if is_view { &mut self.view_steps } else { &mut self.steps };
                    steps.push((here, granule_of(module, body, offset, &inst.args[1..])));
                }
            }
            _ => {}
        }
    }
}

/// Lowers the granules of all that these steps flow to.
fn spread(
    edges: &Adjacency<AlignmentNode, AlignmentNode>,
    mut steps: Vec<(AlignmentNode, u64)>,
    mut granules: SecondaryMap<AlignmentNode, u8>,
) -> SecondaryMap<AlignmentNode, u8> {
    while let Some((node, granule)) = steps.pop() {
        if granule < granules[node].into() {
            granules[node] = granule as u8;
            steps.extend(edges.of(node).iter().map(|&next| (next, granule)));
        }
    }
    granules
}

fn granule_of(module: &Module, body: &Body, offset: &Offset, indices: &[Value]) -> u64 {
    let step = |(&index, stride): (&Value, &i64)| stride.unsigned_abs().wrapping_mul(known_factor(module, body, index));
    indices.iter().zip(&offset.strides).map(step).fold(gcd(WIDEST, offset.constant.unsigned_abs()), gcd)
}
