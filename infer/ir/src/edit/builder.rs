//! Adds instructions and blocks to one function. `fold` has its arithmetic, and `control_flow` its choices and loops.

use std::mem;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::*;

/// Holds a function's body apart from its module, so that both can change, and puts it back when dropped.
/// It dereferences to the module. Arithmetic on constants is folded.
pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub function: FuncId,
    pub body: Body,
    /// New instructions go to the end of this block.
    pub block: BlockId,
    /// New instructions get this origin and these flags.
    pub origin: Origin,
    pub flags: Flags,
    /// Allocas on their way to the entry block.
    allocas: Vec<InstId>,
    scratch: FxHashMap<TypeId, Value>,
    /// Whether blocks or edges have changed since the blocks were last put in order.
    pub(crate) disordered: bool,
    /// How many instructions the body had when it was opened.
    first_length: usize,
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        self.settle();
        self.module.instructions_built = self.instructions_built();
        self.module.functions[self.function].body = Some(mem::take(&mut self.body));
    }
}

impl<'m> Builder<'m> {
    /// Opens a function. A declaration gets its parameters and an empty entry block.
    pub fn new(module: &'m mut Module, function: FuncId) -> Self {
        let mut body = module.functions[function].body.replace(Body::default()).unwrap_or_default();
        if body.order.is_empty() {
            body.order.push(body.blocks.push(Block::default()));
            for param in &module.functions[function].params {
                let id =
                    body.create(Op::Param, param.ty, Args::new(), Origin { name: param.name, ..Origin::default() });
                body.params.push(id);
            }
        }
        let block = body.order[0];
        let first_length = body.insts.len();
        Self {
            module,
            function,
            body,
            block,
            origin: Origin::default(),
            flags: Flags::NONE,
            allocas: Vec::new(),
            scratch: FxHashMap::default(),
            disordered: false,
            first_length,
        }
    }

    /// How many instructions have been made in the whole module, with those that are gone again. Each still takes memory.
    pub fn instructions_built(&self) -> usize {
        self.module.instructions_built + self.body.insts.len().saturating_sub(self.first_length)
    }

    /// Places new allocas and puts the blocks in order. A body that an error left unfinished stays as it is.
    pub fn settle(&mut self) {
        let entry = self.body.order[0];
        self.body.blocks[entry].insts.splice(..0, self.allocas.drain(..));
        // Only a body whose every path ends in a terminator has an order.
        let ends = |block: &Block| block.insts.last().is_some_and(|&last| self.body[last].op.is_terminator());
        let targets_end = |block: &Block| {
            let targets = block.insts.last().map_or(&[][..], |&last| self.body[last].op.targets());
            targets.iter().all(|&target| ends(&self.body.blocks[target]))
        };
        if self.disordered && ends(&self.body.blocks[entry]) && self.body.blocks.values().all(targets_end) {
            self.disordered = false;
            self.body.reorder();
        }
    }

    /// Promises that `Body::order` and the phis are right as they stand.
    pub fn keep_order(&mut self) {
        self.disordered = false;
    }

    pub fn params(&self) -> Vec<Value> {
        self.body.params.iter().map(|&id| id.into()).collect()
    }

    /// Adds a parameter to the end of the signature.
    pub fn add_param(&mut self, param: Param) -> Value {
        let id = self.body.create(Op::Param, param.ty, Args::new(), Origin { name: param.name, ..Origin::default() });
        self.body.params.push(id);
        self.module.functions[self.function].params.push(param);
        id.into()
    }

    /// Empties the signature, and gives what was in it. The old parameters' uses must be replaced.
    pub fn take_params(&mut self) -> Vec<(InstId, Param)> {
        let params = mem::take(&mut self.module.functions[self.function].params);
        mem::take(&mut self.body.params).into_iter().zip(params).collect()
    }

    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self.module.type_of(&self.body, value)
    }

    /// `ty`'s shape, scalar or vector, with integer lanes of this width.
    pub fn int_lanes(&mut self, ty: TypeId, bits: u32) -> TypeId {
        let lane = self.types.int(bits);
        self.types.with_lane(ty, lane)
    }

    /// A refusal that names this function and the instruction.
    pub fn refuse(&self, inst: InstId, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.module, self.function, &self.body, inst)
    }

    /// Appends an instruction exactly as given.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: TypeId, args: &[Value]) -> Value {
        self.disordered |= op.is_terminator();
        let id = self.body.create(op, ty, Args::from_slice(args), self.origin);
        self.body[id].flags = self.flags;
        self.body.blocks[self.block].insts.push(id);
        id.into()
    }

    /// Runs `build` with these flags on what it emits.
    pub fn with_flags<T>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.flags, flags);
        let result = build(self);
        self.flags = outer;
        result
    }

    /// Appends a copy of an instruction, with its flags and decorations, at another type and with other arguments.
    pub fn emit_like(&mut self, like: InstId, ty: TypeId, args: &[Value]) -> Value {
        let id = self.body.insts.push(Inst { ty, args: Args::from_slice(args), ..self.body[like].clone() });
        self.body.blocks[self.block].insts.push(id);
        id.into()
    }

    pub fn decorate(&mut self, value: Value, decoration: Decoration) {
        if let Some(id) = value.as_inst() {
            self.body[id].decorations.push(decoration);
        }
    }

    /// A variable of the function, wherever the builder stands. `pointer` is the result's type.
    pub fn alloca_as(&mut self, pointer: TypeId, ty: TypeId, align: u32) -> Value {
        self.beside_allocas(Op::Alloca { ty, align }, pointer, &[])
    }

    /// An instruction on constants, at the start of the function wherever the builder stands.
    pub fn beside_allocas(&mut self, op: Op, ty: TypeId, args: &[Value]) -> Value {
        let id = self.body.create(op, ty, Args::from_slice(args), self.origin);
        self.allocas.push(id);
        id.into()
    }

    pub fn alloca(&mut self, ty: TypeId) -> Value {
        self.alloca_aligned(ty, self.types.align(ty) as u32)
    }

    /// A variable for a value that is read straight after it is written. All such values of one type share it.
    pub fn scratch(&mut self, ty: TypeId) -> Value {
        let variable = self.scratch.get(&ty).copied().unwrap_or_else(|| self.alloca(ty));
        self.scratch.insert(ty, variable);
        variable
    }

    pub fn alloca_aligned(&mut self, ty: TypeId, align: u32) -> Value {
        let pointer = self.types.ptr(Space::FUNCTION);
        self.alloca_as(pointer, ty, align)
    }

    pub fn load(&mut self, ty: TypeId, pointer: Value, align: u32) -> Value {
        self.emit(Op::Load { align }, ty, &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value, align: u32) {
        self.emit(Op::Store { align }, TypeId::VOID, &[pointer, value]);
    }

    /// A load that has its type's own alignment.
    pub fn load_aligned(&mut self, ty: TypeId, pointer: Value) -> Value {
        self.load(ty, pointer, self.types.align(ty) as u32)
    }

    /// A store that has its type's own alignment.
    pub fn store_aligned(&mut self, pointer: Value, value: Value) {
        self.store(pointer, value, self.types.align(self.ty(value)) as u32);
    }

    /// Loads all of a variable, before pointers are lowered.
    pub fn load_global(&mut self, variable: GlobalId) -> Value {
        let address = self.address_of(variable);
        self.load_aligned(self.globals[variable].ty, address)
    }

    /// A `memcpy` of a constant length. Each pointer comes with its alignment.
    pub fn copy_bytes(&mut self, (to, align): (Value, u32), (from, source_align): (Value, u32), bytes: u64) {
        let length = self.module.int(self.types.size_t(), bytes as i64);
        self.emit(Op::MemCopy { align, source_align }, TypeId::VOID, &[to, from, length]);
    }

    /// `base + constant + Σ index × stride`, in bytes.
    pub fn offset(&mut self, base: Value, constant: i64, terms: &[(Value, i64)]) -> Value {
        let mut args: Args = smallvec![base];
        let mut offset = Offset { constant, strides: smallvec![], spelled: None };
        for &(index, stride) in terms {
            match self.as_signed(index) {
                Some(index) => offset.constant = offset.constant.wrapping_add(index.wrapping_mul(stride)),
                None => {
                    args.push(index);
                    offset.strides.push(stride);
                }
            }
        }
        if offset.constant == 0 && offset.strides.is_empty() {
            return base;
        }
        self.emit(Op::Offset(Box::new(offset)), self.ty(base), &args)
    }

    pub fn view(&mut self, pointer: Value, pointee: TypeId) -> Value {
        self.emit(Op::View(pointee), self.ty(pointer), &[pointer])
    }

    pub fn call(&mut self, callee: FuncId, args: &[Value]) -> Value {
        self.emit(Op::Call(callee), self.functions[callee].result, args)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.disordered = true;
        self.body.blocks.push(Block::default())
    }

    pub fn jump(&mut self, target: BlockId) {
        self.emit(Op::Jump(target), TypeId::VOID, &[]);
    }

    pub fn branch(&mut self, condition: Value, if_true: BlockId, if_false: BlockId) {
        self.emit(Op::Branch([if_true, if_false]), TypeId::VOID, &[condition]);
    }

    pub fn switch(&mut self, selector: Value, default: BlockId, cases: &[(Value, BlockId)]) {
        let args: Args = [selector].into_iter().chain(cases.iter().map(|&(constant, _)| constant)).collect();
        let targets = [default].into_iter().chain(cases.iter().map(|&(_, target)| target)).collect();
        self.emit(Op::Switch(targets), TypeId::VOID, &args);
    }

    pub fn unreachable(&mut self) {
        self.emit(Op::Unreachable, TypeId::VOID, &[]);
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.emit(Op::Return, TypeId::VOID, value.as_slice());
    }

    /// A phi in the current block, which must hold only phis so far.
    pub fn phi(&mut self, ty: TypeId, incoming: &[(BlockId, Value)]) -> Value {
        let args: Args = incoming.iter().map(|&(_, value)| value).collect();
        self.emit(Op::Phi(incoming.iter().map(|&(from, _)| from).collect()), ty, &args)
    }

    /// Adds straight-line code to a finished block, ahead of its terminator.
    pub fn before_terminator<T>(&mut self, block: BlockId, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.block, block);
        let terminator = self.body.blocks[block].insts.pop();
        let result = build(self);
        self.body.blocks[block].insts.extend(terminator);
        self.block = outer;
        result
    }

    /// Adds straight-line code to the start of the function.
    pub fn at_entry<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let entry = self.body.order[0];
        let outer = mem::replace(&mut self.block, entry);
        let rest = mem::take(&mut self.body.blocks[entry].insts);
        let result = build(self);
        self.body.blocks[entry].insts.extend(rest);
        self.block = outer;
        result
    }
}
