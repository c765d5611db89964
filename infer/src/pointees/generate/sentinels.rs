//! Finds the headers of lists and trees, which a cursor may point to though they are no nodes.
//!
//! ```text
//! %header = getelementptr i8, ptr %map, i64 8
//! %found = phi ptr [ %header, %entry ], [ %node, %search ]
//! %is_end = icmp eq ptr %found, %header          so the code uses `%found` as a node only if it is not `%header`
//! ```

use rustc_hash::FxHashSet;
use spv_infer_ir::*;

/// So many values are searched for one comparison's header.
const MOST_SOURCES: usize = 16;

/// Each phi or select, with a member's address that it, or one that it flows to, is compared with.
#[derive(Default)]
pub struct Sentinels(FxHashSet<(Value, Value)>);

impl Sentinels {
    pub fn find(body: &Body, insts: &[InstId]) -> Self {
        let mut sentinels = Self::default();
        for &id in insts {
            if let (Op::ICmp(_), &[first, second]) = (&body[id].op, &body[id].args[..]) {
                sentinels.add(body, first, second);
                sentinels.add(body, second, first);
            }
        }
        sentinels
    }

    fn add(&mut self, body: &Body, cursor: Value, header: Value) {
        let Some(Inst { op: Op::Offset(offset), .. }) = body.definition(header) else { return };
        if !offset.strides.is_empty() {
            return;
        }
        let mut pending = vec![cursor];
        for _ in 0..MOST_SOURCES {
            let Some(value) = pending.pop() else { break };
            if let Some(Inst { op: Op::Phi(_) | Op::Select, args, .. }) = body.definition(value)
                && self.0.insert((value, header))
            {
                pending.extend(args.iter().take(MOST_SOURCES));
            }
        }
    }

    pub fn has(&self, cursor: Value, header: Value) -> bool {
        self.0.contains(&(cursor, header))
    }

    /// Whether a comparison is that of a cursor with its header.
    pub fn tests(&self, first: Value, second: Value) -> bool {
        self.has(first, second) || self.has(second, first)
    }
}
