//! The bytes that an instruction touches.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;
use spv_infer_targets::native::{core_opcode, opencl_opcode};

pub struct Extent {
    pub pointer: Value,
    pub is_written: bool,
    span: Span,
}

enum Span {
    Fixed(u64),
    Bytes(Value),
    /// As `vload4` has it: `length` bytes at `index × stride`.
    Indexed {
        index: Value,
        stride: u64,
        length: u64,
    },
    /// As an asynchronous copy has it: `count` elements, which are `step` elements apart.
    Strided {
        count: Value,
        step: Option<Value>,
        element: u64,
    },
}

impl Extent {
    /// Both are of the type `size_t`, and the start counts from the pointer.
    pub fn start_and_length(&self, b: &mut Builder) -> (Value, Value) {
        let word = b.types.size_t();
        let zero = b.zero(word);
        match self.span {
            Span::Fixed(length) => (zero, b.int(word, length as i64)),
            Span::Bytes(length) => (zero, b.resize(length, word, false)),
            Span::Indexed { index, stride, length } => {
                let index = b.resize(index, word, true);
                (b.binary_imm(BinOp::Mul, index, stride as i64), b.int(word, length as i64))
            }
            Span::Strided { count, step, element } => {
                let mut elements = b.resize(count, word, false);
                if let Some(step) = step {
                    let step = b.resize(step, word, false);
                    let gaps = b.binary_imm(BinOp::Sub, elements, 1);
                    let last = b.binary(BinOp::Mul, gaps, step);
                    let spanned = b.binary_imm(BinOp::Add, last, 1);
                    let is_empty = b.icmp_imm(IntPredicate::Eq, elements, 0);
                    elements = b.select(is_empty, zero, spanned);
                }
                (zero, b.binary_imm(BinOp::Mul, elements, element as i64))
            }
        }
    }
}

/// Without those that are plainly inside a variable.
pub fn of(b: &Builder, id: InstId) -> Vec<Extent> {
    let mut extents = all(b, &b.body, &b.body[id]);
    extents.retain(|extent| {
        let Span::Fixed(length) = extent.span else { return true };
        let (base, offset) = base_and_offset(b, &b.body, extent.pointer);
        u64::try_from(offset).ok().zip(variable_size(b, base)).is_none_or(|(offset, size)| offset + length > size)
    });
    extents
}

/// If the pointer is the start of a variable whose size is fixed.
pub fn variable_size(b: &Builder, pointer: Value) -> Option<u64> {
    if let Some(Inst { op: Op::Alloca { ty, .. }, args, .. }) = b.body.definition(pointer) {
        return args.is_empty().then(|| b.types.size(*ty));
    }
    let global = &b.globals[b.as_global(pointer)?];
    let is_defined = global.initializer.is_some() || global.space == Space::WORKGROUP;
    Some(b.types.size(global.ty)).filter(|&size| is_defined && size != 0)
}

pub fn all(module: &Module, body: &Body, inst: &Inst) -> Vec<Extent> {
    let extent = |position: usize, is_written, span| Extent { pointer: inst.args[position], is_written, span };
    match inst.op {
        Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
            let length = module.types.store_size(accessed_type(module, body, inst));
            vec![extent(0, inst.stored_value().is_some(), Span::Fixed(length))]
        }
        Op::MemSet { .. } => vec![extent(0, true, Span::Bytes(inst.args[2]))],
        Op::MemCopy { .. } => {
            vec![extent(1, false, Span::Bytes(inst.args[2])), extent(0, true, Span::Bytes(inst.args[2]))]
        }
        Op::Native(_) => (0..inst.args.len()).filter_map(|position| of_operand(module, body, inst, position)).collect(),
        _ => Vec::new(),
    }
}

/// A pointer that a native instruction takes is viewed as one to its element.
fn of_operand(module: &Module, body: &Body, inst: &Inst, position: usize) -> Option<Extent> {
    let pointer = inst.args[position];
    let Op::View(pointee) = body.definition(pointer)?.op else { return None };
    let element = module.types.size(pointee);
    if core_opcode(inst) == Some(spirv::Op::GroupAsyncCopy) {
        let is_shared = module.types.space(module.type_of(body, pointer)) == Some(Space::WORKGROUP);
        let span = Span::Strided { count: inst.args[3], step: (!is_shared).then_some(inst.args[4]), element };
        return Some(Extent { pointer, is_written: position == 1, span });
    }
    let opcode = opencl_opcode(inst).filter(|&opcode| opcode != Std::prefetch && opcode != Std::printf)?;
    let is_written = inst.ty == TypeId::VOID;
    if !(Std::vloadn as u32..=Std::vstorea_halfn_r as u32).contains(&(opcode as u32)) {
        return Some(Extent { pointer, is_written: true, span: Span::Fixed(module.types.store_size(pointee)) });
    }
    let lanes = u64::from(module.types.lanes(if is_written { module.type_of(body, inst.args[0]) } else { inst.ty }));
    let is_padded = matches!(opcode, Std::vloada_halfn | Std::vstorea_halfn | Std::vstorea_halfn_r);
    let stride = element * if is_padded { lanes.next_power_of_two() } else { lanes };
    Some(Extent {
        pointer,
        is_written,
        span: Span::Indexed { index: inst.args[position - 1], stride, length: element * lanes },
    })
}
