//! Objects on the heap, which only a program with flat pointers has.

use super::types::{GLOBAL, Pointer, Type, Value};
use super::{Choose, Frame, Generator};

const DECLARATIONS: &str = "declare ptr addrspace(1) @malloc(i64)
declare ptr addrspace(1) @aligned_alloc(i64, i64)
declare ptr addrspace(1) @realloc(ptr addrspace(1), i64)
declare void @free(ptr addrspace(1))
";

/// What `malloc` and `realloc` promise.
const USUAL_ALIGN: usize = 16;

impl Generator<'_> {
    fn allocate(&mut self, ty: &Type) -> Option<Value> {
        self.support.insert(DECLARATIONS.into());
        let call = match ty.align() {
            ..=USUAL_ALIGN => format!("@malloc(i64 {})", ty.size()),
            align => format!("@aligned_alloc(i64 {align}, i64 {})", ty.size()),
        };
        let block = self.assign(Type::Pointer(Pointer::to(ty, GLOBAL)), format!("call ptr addrspace(1) {call}"));
        self.initialise(&block)?;
        Some(block)
    }

    pub(super) fn heap_statement(&mut self) -> Option<()> {
        let ty = Some(self.object_type(3)).filter(|ty| ty.leaves().len() <= 64 && self.may_store(ty))?;
        // Only code that runs once may keep a block for good, or the heap could run out.
        if self.depth == 0 && self.function.frame == Frame::Kernel && self.one_in(2) {
            let block = self.allocate(&ty)?;
            return self.keep(block);
        }
        let mut block = self.allocate(&ty)?;
        self.lend(&block);
        if ty.align() <= USUAL_ALIGN && self.one_in(2) {
            let size = ty.size() + self.below(200);
            block = self.assign(block.ty.clone(), format!("call ptr addrspace(1) @realloc({block}, i64 {size})"));
            self.lend(&block);
        }
        self.emit(format!("call void @free({block})"));
        Some(())
    }

    /// Emits statements that may use `block`, and that leave no pointer to it behind.
    fn lend(&mut self, block: &Value) {
        let frame = std::mem::replace(&mut self.function.frame, Frame::Sealed);
        let outer = self.function.scope.len();
        self.keep(block.clone());
        self.statements(3);
        self.observe_scope(outer);
        self.function.scope.truncate(outer);
        self.function.frame = frame;
    }
}
