//! Moving data: between registers, and to and from memory.
//!
//! An address stays the pointer that the program passed, in whatever space the instruction names, because the solver
//! finds the spaces. Cache hints are dropped, except those that programs use to see another block's stores.

use spv_infer_ir::*;

use super::refusals;
use super::step::PtxStep;
use super::syntax::{Atom, PtxOperand};
use super::types::{PtxKind, PtxType, reinterpret};
use crate::cuda::operations::formats::concatenate;
use crate::cuda::operations::memory::{Atomic, SCOPES, SPACES, copy_padded};
use crate::idioms::vector_of;
use crate::opencl::barriers::{BUFFERS_AND_SHARED, memory_barrier};
use crate::opencl::memory::is_in_space;

const ORDERS: [(&str, Ordering); 5] = [
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
    ("sc", Ordering::Sequential),
];

/// `mov`, which also packs a list of registers into one, or unpacks one into a list.
pub fn copy(s: &mut PtxStep) -> Option<()> {
    let ty = s.ty()?;
    s.expect_operands(2)?;
    let targets = s.atoms(0)?;
    let sources = s.atoms(1)?;
    let count = targets.len().max(sources.len()) as u32;
    if count == 1 {
        let is_whole = |&value: &Value| s.b.types.bits(s.b.ty(value)) == u64::from(ty.size_in_bits());
        let value = s.held(&sources[0]).filter(is_whole).or_else(|| s.read(1, ty))?;
        return s.write(value, ty);
    }
    let part = PtxType::new(PtxKind::Bits, ty.size_in_bits() / count);
    (matches!(count, 2 | 4) && part.bits >= 8).then_some(())?;
    if let [source] = sources {
        let whole = s.value(source, ty.as_bits())?;
        for (target, index) in targets.iter().zip(0..) {
            let lowered = s.b.binary_imm(BinOp::LShr, whole, (index * part.bits).into());
            let value = part.read(s.b, lowered)?;
            s.assign(target, value, part)?;
        }
        return Some(());
    }
    let parts = s.values(sources, part)?;
    let whole = concatenate(s.b, &parts);
    s.write(whole, ty)
}

/// How many steps of arithmetic are followed back from an address to its pointer.
const MOST_TRACED: u32 = 8;

/// The pointer that an integer was made from. To find it here spares the output a search among the objects.
fn trace(b: &mut Builder, value: Value, steps: u32) -> Option<Value> {
    if b.types.is_pointer(b.ty(value)) {
        return Some(value);
    }
    let inst = b.body.definition(value)?.clone();
    let steps = steps.checked_sub(1)?;
    match inst.op {
        Op::Cast(CastOp::PtrToInt | CastOp::Trunc | CastOp::ZExt) if b.types.bits(inst.ty) >= 32 => {
            trace(b, inst.args[0], steps)
        }
        Op::Binary(BinOp::Add) => {
            let [left, right] = inst.operands();
            let (address, index) = match [left, right].map(|term| comes_from_pointer(b, term, steps)) {
                [true, false] => (left, right),
                [false, true] => (right, left),
                // The distance between two objects leads from one into the other.
                _ => return None,
            };
            let base = trace(b, address, steps)?;
            Some(b.offset(base, 0, &[(index, 1)]))
        }
        _ => None,
    }
}

fn comes_from_pointer(b: &Builder, value: Value, steps: u32) -> bool {
    let is_arithmetic = |inst: &&Inst| matches!(inst.op, Op::Cast(_) | Op::Binary(_) | Op::Select) && steps > 0;
    let operands = b.body.definition(value).filter(is_arithmetic).map_or(&[][..], |inst| &inst.args);
    b.types.is_pointer(b.ty(value)) || operands.iter().any(|&operand| comes_from_pointer(b, operand, steps - 1))
}

/// The pointer that a register holds, as an address in `space`.
fn pointer(s: &mut PtxStep, atom: &Atom, space: Space) -> Option<Value> {
    let value = s.held(atom).or_else(|| s.value(atom, PtxType::U32))?;
    let is_whole = s.b.types.bits(s.b.ty(value)) == u64::from(s.b.types.data_layout.pointer_bits);
    let (steps, own_space) = match space {
        // An address in global memory is the same number as its generic one, so that integer may be any such pointer.
        Space::GLOBAL | Space::GENERIC if is_whole => (1, Some(Space::GENERIC)),
        // `shared_addresses` finds the object.
        Space::WORKGROUP => (MOST_TRACED, Some(space)),
        _ => (MOST_TRACED, None),
    };
    let own_type = own_space.map(|space| s.b.types.ptr(space));
    let found = trace(s.b, value, steps).or_else(|| reinterpret(s.b, value, own_type?, false));
    found.or_else(|| s.fail(refusals::LOST_ADDRESS.to_owned()))
}

fn space(s: &mut PtxStep) -> Space {
    s.choose(&SPACES).unwrap_or(Space::GENERIC)
}

fn address(s: &mut PtxStep, position: usize, space: Space) -> Option<Value> {
    let Some(PtxOperand::Address { base, offset, coordinates }) = s.instruction.operands.get(position) else {
        return s.needs_at(position, "an address in square brackets");
    };
    let base = pointer(s, base, space).filter(|_| coordinates.is_empty())?;
    let Some(offset) = offset else { return Some(base) };
    let offset = s.value(offset, PtxType::S32)?;
    Some(s.b.offset(base, 0, &[(offset, 1)]))
}

fn drop_cache_hints(s: &mut PtxStep) {
    let is_hint = |it: &str| {
        ["weak", "nc", "ca", "cs", "lu", "wb"].contains(&it) || it.starts_with("L1::") || it.starts_with("L2::")
    };
    s.modifiers.retain(|modifier| !is_hint(modifier));
}

/// What the modifiers of a load or a store say.
struct LoadOrStore<'a> {
    ty: PtxType,
    /// The registers that are loaded or stored.
    data: &'a [Atom],
    flags: Flags,
    atomic: Option<(Ordering, Scope)>,
    pointer: Value,
}

impl<'a> LoadOrStore<'a> {
    fn read(s: &mut PtxStep<'a, '_>, position: usize) -> Option<Self> {
        s.expect_operands(2 + usize::from(s.modifiers.contains(&"L2::cache_hint")))?;
        drop_cache_hints(s);
        let ty = s.ty().filter(|ty| ty.bits >= 8)?;
        let count = s.vector_length();
        let skips_cache = s.choose(&["volatile", "mmio", "cg", "cv", "wt"].map(|name| (name, ()))).is_some();
        let atomic = s.choose(&ORDERS).map(|order| (order, s.choose(&SCOPES).unwrap_or(Scope::Device)));
        let space = space(s);
        let pointer = address(s, position, space)?;
        let data = s.list(1 - position, count)?;
        // Halves are moved as bits, which needs less of the device.
        let ty = if ty.is_half() { ty.as_bits() } else { ty };
        Some(Self { ty, data, flags: Flags::VOLATILE.when(skips_cache), atomic, pointer })
    }

    fn align(&self) -> u32 {
        self.ty.size_in_bits() / 8 * self.data.len() as u32
    }

    fn element(&self, b: &mut Builder, index: u32) -> Value {
        b.offset(self.pointer, (index * self.ty.size_in_bits() / 8).into(), &[])
    }
}

pub fn load(s: &mut PtxStep) -> Option<()> {
    let access = LoadOrStore::read(s, 1)?;
    let lane = access.ty.in_ir(&mut s.b.types);
    let b = &mut *s.b;
    let values = if let Some((order, scope)) = access.atomic {
        matches!(order, Ordering::Relaxed | Ordering::Acquire).then_some(())?;
        let each = |index| {
            let element = access.element(b, index);
            b.emit(Op::Atomic(AtomicOp::Load, order, scope), lane, &[element])
        };
        (0..access.data.len() as u32).map(each).collect()
    } else {
        let ty = b.types.vector(lane, access.data.len() as u32);
        let whole = b.with_flags(access.flags, |b| b.load(ty, access.pointer, access.align()));
        b.split_lanes(whole)
    };
    s.assign_all(access.data, values, access.ty)
}

pub fn store(s: &mut PtxStep) -> Option<()> {
    let access = LoadOrStore::read(s, 0)?;
    let values = s.values(access.data, access.ty)?;
    let b = &mut *s.b;
    if let Some((order, scope)) = access.atomic {
        matches!(order, Ordering::Relaxed | Ordering::Release).then_some(())?;
        for (index, value) in (0..).zip(values) {
            let element = access.element(b, index);
            b.emit(Op::Atomic(AtomicOp::Store, order, scope), TypeId::VOID, &[element, value]);
        }
    } else {
        let whole = vector_of(b, &values);
        b.with_flags(access.flags, |b| b.store(access.pointer, whole, access.align()));
    }
    Some(())
}

/// `atom`, and `red`, which gives no result. On a list, each element is atomic by itself.
pub fn atomic(s: &mut PtxStep) -> Option<()> {
    drop_cache_hints(s);
    s.take("noftz");
    let ty = s.ty().filter(|ty| ty.bits >= 16)?;
    let count = s.vector_length();
    let op = s.take_with(|name| Atomic::op_named(name, ty))?;
    let order = s.choose(&ORDERS).unwrap_or(Ordering::Relaxed);
    let scope = s.choose(&SCOPES).unwrap_or(Scope::Device);
    let at = usize::from(s.name == "atom");
    let space = space(s);
    let base = address(s, at, space)?;
    let end = at + 2 + usize::from(op == AtomicOp::CompareExchange);
    s.expect_operands(end)?;
    for index in 0..count as usize {
        let mut args = vec![s.b.offset(base, index as i64 * i64::from(ty.size_in_bits() / 8), &[])];
        for position in at + 1..end {
            let atom = &s.list(position, count)?[index];
            args.push(s.value(atom, ty)?);
        }
        let old = Atomic { op, ty, order, scope }.emit(s.b, &args);
        if s.name == "atom" {
            s.assign(s.atoms(0)?.get(index)?, old, ty)?;
        }
    }
    Some(())
}

/// `fence` and `membar`.
pub fn fence(s: &mut PtxStep) -> Option<()> {
    let usual = if s.name == "membar" { Ordering::Sequential } else { Ordering::AcquireRelease };
    let order = s.choose(&ORDERS).unwrap_or(usual);
    let scope = s.expect_one(&SCOPES)?;
    s.expect_operands(0).filter(|()| order != Ordering::Relaxed)?;
    memory_barrier(s.b, scope, order, BUFFERS_AND_SHARED);
    Some(())
}

/// The second of two operands, as an address in `space`.
fn source_pointer(s: &mut PtxStep, space: Space) -> Option<Value> {
    s.expect_operands(2)?;
    let atom = &s.list(1, 1)?[0];
    pointer(s, atom, space)
}

/// `cvta`
pub fn change_space(s: &mut PtxStep) -> Option<()> {
    let named = s.expect_one(&SPACES)?;
    let ty = s.ty()?;
    let [from, to] = if s.take("to") { [Space::GENERIC, named] } else { [named, Space::GENERIC] };
    let mut pointer = source_pointer(s, from)?;
    // Only an address in shared memory is another number than its generic one.
    if named == Space::WORKGROUP {
        let pointer_type = s.b.types.ptr(to);
        pointer = s.b.cast(CastOp::Space, pointer, pointer_type);
    }
    s.write(pointer, ty)
}

/// `isspacep`
pub fn test_space(s: &mut PtxStep) -> Option<()> {
    let space = s.choose(&SPACES).filter(|&space| space != Space::CONSTANT)?;
    let pointer = source_pointer(s, Space::GENERIC)?;
    let is_there = is_in_space(s.b, pointer, space);
    s.write(is_there, PtxType::PREDICATE)
}

/// `cp.async`
pub fn copy_asynchronously(s: &mut PtxStep) -> Option<()> {
    s.take("async").then_some(())?;
    if s.take("commit_group") || s.take("wait_group") || s.take("wait_all") {
        return Some(());
    }
    drop_cache_hints(s);
    s.take("cg");
    let to = space(s);
    let from = space(s);
    let to = address(s, 0, to)?;
    let from = address(s, 1, from)?;
    let size = s.read(2, PtxType::U32)?;
    let Some(size @ (4 | 8 | 16)) = s.b.as_bits(size) else { return s.needs_at(2, "the constant 4, 8 or 16") };
    let size = size as u32;
    // A last operand says how many bytes to read. The rest are zeros.
    let taken = if s.has_operands(3) { s.b.u32(size) } else { s.expect_operands(4).and(s.read(3, PtxType::U32))? };
    if s.atoms(3).and_then(|atoms| s.held(&atoms[0])).is_some_and(|value| s.b.ty(value) == TypeId::BOOL) {
        return s.needs_at(3, "a number of bytes, and not a predicate,");
    }
    copy_padded(s.b, to, from, size, taken);
    Some(())
}
