//! Finds the buffer of a pointer that was loaded, passed or returned, by looking its address up.
//!
//! A kernel fills a table with the start and the size of each of its buffers, and passes that to the functions that need it.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::regions::{Object, Region, Regions};
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;

use super::extents;
use crate::panics::returns::passed_to_built_ins;

/// In a program with a heap, nearly any pointer may seem to be a buffer's. Past this many lookups, only exact ones are made.
const MOST_LOOKUPS: usize = 2000;

/// What an address means that is in none of the buffers.
#[derive(Clone, Copy, PartialEq)]
enum Outside {
    /// The pointer can only be a buffer's, so it has strayed from the nearest.
    Stray,
    OtherObject,
}

/// A kernel's parameter, with those that give the bytes on either side of it.
pub struct Buffer {
    pub pointer: Value,
    pub before: Option<Value>,
    pub after: Value,
}

impl Buffer {
    pub fn offset_and_size(&self, b: &mut Builder) -> [Value; 2] {
        let word = b.types.size_t();
        let before = self.before.unwrap_or_else(|| b.zero(word));
        let [before, after] = [before, self.after].map(|bytes| b.resize(bytes, word, false));
        [before, b.binary(BinOp::Add, before, after)]
    }
}

pub struct Lookups {
    pointers: FxHashMap<(FuncId, Value), Outside>,
    /// The functions that use a table, and those of them that are passed one. The others make their own.
    users: EntitySet<FuncId>,
    takers: EntitySet<FuncId>,
    rows: usize,
    search: Option<FuncId>,
}

/// The positions of a kernel's parameters that are buffers, or local memory that the host sizes.
pub fn buffer_params(module: &Module, function: FuncId) -> Vec<usize> {
    let Function { params, entry, .. } = &module.functions[function];
    let is_buffer = |param: &Param| {
        let space = module.types.space(param.ty).filter(|_| param.by_value.is_none());
        space.is_some_and(|space| [Space::GLOBAL, Space::CONSTANT, Space::GENERIC, Space::WORKGROUP].contains(&space))
    };
    (0..params.len()).filter(|&position| entry.is_some() && is_buffer(&params[position])).collect()
}

/// The pointers that an instruction's own is computed from.
pub fn sources_of(inst: &Inst) -> &[Value] {
    match inst.op {
        Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_) => &inst.args[..1],
        Op::Select => &inst.args[1..],
        Op::Phi(_) => &inst.args,
        _ => &[],
    }
}

pub fn with_sources(body: &Body, mut pending: Vec<Value>) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        if found.insert(pointer) {
            pending.extend(body.definition(pointer).map(sources_of).unwrap_or_default());
        }
    }
    found
}

impl Lookups {
    pub fn plan(module: &mut Module) -> Result<Self> {
        let regions = Regions::of(module)?;
        let mut found = pointers_to_look_up(module, &regions);
        if found.len() > MOST_LOOKUPS {
            found.retain(|(_, region)| region.is_exact());
            let message =
                "the program is large, so a pointer that may have been in the heap or in an integer is not checked";
            module.warnings.push(Diagnostic::new(message));
        }
        let may_be_stale = keeps_buffer_pointers(module, &regions);
        let outside = |site, region: &Region| {
            let is_surely_buffers = region.is_exact() && buffer_count(module, &regions, site) == region.targets.len();
            if is_surely_buffers && !may_be_stale { Outside::Stray } else { Outside::OtherObject }
        };
        let pointers: FxHashMap<_, _> = found.into_iter().map(|(site, region)| (site, outside(site, region))).collect();

        let mut users = entity_set(pointers.keys().map(|it| it.0));
        for function in
            module.call_graph().reaching(module, |inst| inst.callee().is_some_and(|it| users.contains(it))).iter()
        {
            users.insert(function);
        }
        let passed = passed_to_built_ins(module);
        let takers = entity_set(users.iter().filter(|&it| !module.functions[it].is_root() && !passed.contains(it)));
        let rows = module.kernels().into_iter().map(|kernel| buffer_params(module, kernel).len()).max().unwrap_or(0);
        let search = (!pointers.is_empty()).then(|| add_search(module, rows));
        Ok(Self { pointers, users, takers, rows, search })
    }

    pub fn has(&self, function: FuncId, pointer: Value) -> bool {
        self.pointers.contains_key(&(function, pointer))
    }

    /// The table of the function that is being built, if it needs one.
    pub fn table_in(&self, b: &mut Builder, buffers: &[Buffer]) -> Option<Value> {
        if self.takers.contains(b.function) {
            let ty = table_pointer(b);
            let name = b.names.add(b"buffers");
            return Some(b.add_param(Param::new(ty, name)));
        } else if !self.users.contains(b.function) {
            return None;
        }
        let word = b.types.size_t();
        let ty = b.types.array(word, 2 * self.rows as u64);
        let table = b.alloca(ty);
        let mut numbers = Vec::new();
        for buffer in buffers {
            let [offset, size] = buffer.offset_and_size(b);
            let address = b.cast(CastOp::PtrToInt, buffer.pointer, word);
            numbers.extend([b.binary(BinOp::Sub, address, offset), size]);
        }
        if buffers.is_empty() {
            // It cannot know its caller's buffers, so one row takes in every address.
            numbers = [0, -1].map(|number| b.int(word, number)).into();
        }
        numbers.resize(2 * self.rows, b.zero(word));
        for (index, number) in numbers.into_iter().enumerate() {
            let place = cell(b, table, index);
            b.store_aligned(place, number);
        }
        let pointer = table_pointer(b);
        Some(b.cast(CastOp::Space, table, pointer))
    }

    pub fn pass_table(&self, b: &mut Builder, id: InstId, table: Option<Value>) {
        if b.body[id].callee().is_some_and(|callee| self.takers.contains(callee)) {
            b.body[id].args.extend(table);
        }
    }

    /// The pointer's offset and its buffer's size, if it is one that is looked up.
    pub fn find(&self, b: &mut Builder, table: Option<Value>, pointer: Value) -> Option<[Value; 2]> {
        let outside = *self.pointers.get(&(b.function, pointer))?;
        let word = b.types.size_t();
        let args = [table?, b.cast(CastOp::PtrToInt, pointer, word), b.bool(outside == Outside::Stray)];
        let found = b.call(self.search?, &args);
        Some([0, 1].map(|index| b.extract(found, index)))
    }
}

/// How many of a pointer's objects are in the table. Local memory has another address once it is cast to the generic space.
fn buffer_count(module: &Module, regions: &Regions, (function, pointer): (FuncId, Value)) -> usize {
    let is_local =
        |function, value| module.types.space(module.type_of(module.body(function), value)) == Some(Space::WORKGROUP);
    let is_buffer = |&object: &_| match regions.objects[object] {
        Object::Param((kernel, param)) => {
            let is_listed =
                buffer_params(module, kernel).iter().any(|&position| module.body(kernel).params[position] == param);
            is_listed && is_local(kernel, param.into()) == is_local(function, pointer)
        }
        _ => false,
    };
    regions
        .of_value(module, function, pointer)
        .map_or(0, |form| regions.region(&form).objects().filter(is_buffer).count())
}

fn pointers_to_look_up<'r>(module: &Module, regions: &'r Regions) -> Vec<((FuncId, Value), &'r Region)> {
    let mut found = Vec::new();
    for (function, body) in module.bodies() {
        let accessed = body.code().flat_map(|(_, inst)| extents::all(module, body, inst)).map(|extent| extent.pointer);
        for pointer in with_sources(body, accessed.collect()) {
            let Some(inst) = body.definition(pointer).filter(|inst| sources_of(inst).is_empty()) else { continue };
            let is_kernels_own = inst.op == Op::Param && module.functions[function].entry.is_some();
            let region = regions.of_value(module, function, pointer).map(|form| regions.region(&form));
            let region = region.filter(|_| !is_kernels_own && buffer_count(module, regions, (function, pointer)) != 0);
            found.extend(region.map(|region| ((function, pointer), region)));
        }
    }
    found
}

/// Whether a pointer into a buffer may be stored where a later launch, which has other buffers, could load it.
fn keeps_buffer_pointers(module: &Module, regions: &Regions) -> bool {
    module.bodies().any(|(function, body)| {
        let region = |value| regions.of_value(module, function, value).map(|form| regions.region(&form));
        let lasts =
            |region: &Region| region.objects().any(|object| !matches!(regions.objects[object], Object::Variable(_)));
        body.code().filter(|(_, inst)| inst.op.is_access()).any(|(_, inst)| {
            inst.stored_value().is_some_and(|it| buffer_count(module, regions, (function, it)) != 0)
                && region(inst.pointer()).is_some_and(lasts)
        })
    })
}

fn table_pointer(module: &mut Module) -> TypeId {
    module.types.ptr(if module.has_flat_pointers { Space::GENERIC } else { Space::FUNCTION })
}

fn cell(b: &mut Builder, table: Value, index: usize) -> Value {
    let word = b.types.size_t();
    b.offset(table, index as i64 * b.types.size(word) as i64, &[])
}

/// Adds a function of a table, an address, and whether to settle for the nearest buffer. An address that is in several
/// buffers, or between two that touch, gets all of their bytes.
fn add_search(module: &mut Module, rows: usize) -> FuncId {
    let word = module.types.size_t();
    let params = [table_pointer(module), word, TypeId::BOOL];
    let result = module.types.tuple(&[word, word]);
    let function = module.functions.push(Function::new("bounds.find", &params, result));
    let b = &mut Builder::new(module, function);
    let [table, address, takes_nearest] = leading(&b.params());
    let [zero, most] = [0, -1].map(|number| b.int(word, number));
    let [mut start, mut end, mut least_distance] = [zero, zero, most];
    let least = |b: &mut Builder, left, right| {
        let is_left = b.icmp(Ult, left, right);
        (b.select(is_left, left, right), b.select(is_left, right, left))
    };
    for row in 0..rows {
        let [own_start, size] = [0, 1].map(|column| {
            let place = cell(b, table, 2 * row + column);
            b.load_aligned(word, place)
        });
        let own_end = b.binary(BinOp::Add, own_start, size);
        let (_, raised) = least(b, address, own_start);
        let (closest, _) = least(b, raised, own_end);
        let (low, high) = least(b, closest, address);
        let distance = b.binary(BinOp::Sub, high, low);

        let both = b.binary(BinOp::Or, distance, least_distance);
        let is_in_both = b.icmp(Eq, both, zero);
        let is_nearer = b.icmp(Ult, distance, least_distance);
        let joined = [least(b, start, own_start).0, least(b, end, own_end).1];
        [start, end] = [(start, own_start, joined[0]), (end, own_end, joined[1])].map(|(old, own, joined)| {
            let nearer = b.select(is_nearer, own, old);
            b.select(is_in_both, joined, nearer)
        });
        least_distance = b.select(is_nearer, distance, least_distance);
    }
    let is_inside = b.icmp(Eq, least_distance, zero);
    let is_known = b.binary(BinOp::Or, is_inside, takes_nearest);
    let size = b.binary(BinOp::Sub, end, start);
    let position = [b.binary(BinOp::Sub, address, start), b.select(is_known, size, most)];
    let position = b.construct(result, &position);
    b.ret(Some(position));
    function
}
