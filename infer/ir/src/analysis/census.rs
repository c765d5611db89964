//! Which kinds of instruction each function has, so that a pass with nothing to find need not read the module.

use cranelift_entity::SecondaryMap;

use crate::*;

#[derive(Clone, Copy)]
pub enum InstKind {
    Phi,
    Switch,
    Alloca,
    Atomic,
    IndirectCall,
    /// A `memcpy`, a `memmove` or a `memset`.
    Transfer,
    /// It has to do with other invocations, or is an instruction of the target.
    Native,
    /// It gives an `i64`.
    Long,
    /// It gives a float, or compares two.
    Float,
}

/// A bit for each kind.
#[derive(Default)]
struct Census {
    functions: SecondaryMap<FuncId, u16>,
    module: u16,
}

impl Module {
    /// Only the functions that have been edited since the last call are read again.
    pub fn has(&self, kind: InstKind) -> bool {
        let version = self.functions.version();
        let census = match self.analyses.latest::<Census>() {
            Some((known, census)) if known == version => census,
            old => {
                let mut census = Census::default();
                for (id, function) in self.functions.iter() {
                    let kept = old.as_ref().filter(|&&(known, _)| !self.functions.is_edited_since(id, known));
                    census.functions[id] = kept.map_or_else(|| self.kinds_in(function), |(_, old)| old.functions[id]);
                    census.module |= census.functions[id];
                }
                self.analyses.keep(version, census)
            }
        };
        census.module & 1 << kind as u16 != 0
    }

    fn kinds_in(&self, function: &Function) -> u16 {
        use InstKind::*;
        let kinds_of = |inst: &Inst| {
            let by_op = match inst.op {
                Op::Phi(_) => Some(Phi),
                Op::Switch(_) => Some(Switch),
                Op::Alloca { .. } => Some(Alloca),
                Op::Atomic(..) => Some(Atomic),
                Op::CallIndirect => Some(IndirectCall),
                Op::MemCopy { .. } | Op::MemSet { .. } => Some(Transfer),
                Op::Native(_) | Op::Meet(_) | Op::Lane | Op::Fence(..) => Some(Native),
                Op::FCmp(_) => Some(Float),
                _ => None,
            };
            let by_type =
                if inst.ty == TypeId::I64 { Some(Long) } else { self.types.is_float(inst.ty).then_some(Float) };
            by_op.map_or(0, |kind| 1 << kind as u16) | by_type.map_or(0, |kind| 1 << kind as u16)
        };
        function.body.iter().flat_map(Body::code).fold(0, |kinds, (_, inst)| kinds | kinds_of(inst))
    }
}
