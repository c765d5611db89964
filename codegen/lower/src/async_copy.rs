//! The copying that `OpGroupAsyncCopy` stands for.

use spv_infer_ir::edit::addresses::unviewed;
use spv_infer_ir::*;

/// Copies the elements `first`, `first + step` and so on. `None` if the operands are not those of the instruction.
pub fn copy_elements(b: &mut Builder, copy: &Inst, first: Value, step: Value) -> Option<()> {
    let &[_, to, from, count, stride, _] = &copy.args[..] else { return None };
    let Op::View(element) = b.body.definition(to)?.op else { return None };
    let [count, stride] = [count, stride].map(|number| b.resize(number, TypeId::I32, false));
    let Layout { size, align } = b.types.layout(element);
    b.for_range(first, count, step, |b, index| {
        let [to, from] = [to, from].map(|end| {
            let is_local = b.types.space(b.ty(end)) == Some(Space::WORKGROUP);
            let index = if is_local { index } else { b.binary(BinOp::Mul, index, stride) };
            b.offset(unviewed(b, end), 0, &[(index, size as i64)])
        });
        let value = b.load(element, from, align as u32);
        b.store(to, value, align as u32);
    });
    Some(())
}
