//! The function that `stack::recursion` has made of a cycle of calls, known by its check of the depth.

use spv_infer_ir::*;

pub struct Recursion {
    pub function: FuncId,
    /// The phi at the head of its loop.
    pub depth: InstId,
    pub most_frames: u64,
}

impl Recursion {
    pub fn find(module: &Module, function: FuncId) -> Option<Self> {
        let body = module.body(function);
        let is_check = |inst: &&Inst| inst.flags.has(Flags::FRAMES) && matches!(inst.op, Op::ICmp(_));
        let [depth, limit] = body.code().map(|(_, inst)| inst).find(is_check)?.operands();
        let depth = depth.as_inst().filter(|&id| matches!(body[id].op, Op::Phi(_)))?;
        Some(Self { function, depth, most_frames: module.as_bits(limit)? })
    }

    /// Whether a frame is surely that of the call under way, or of its caller.
    pub fn is_latest(&self, b: &Builder, frame: Value) -> bool {
        let is_depth = |value: Value| value == self.depth.into();
        let is_one_less = |inst: &Inst| {
            inst.op == Op::Binary(BinOp::Sub) && is_depth(inst.args[0]) && b.as_bits(inst.args[1]) == Some(1)
        };
        b.function == self.function && (is_depth(frame) || b.body.definition(frame).is_some_and(is_one_less))
    }
}
