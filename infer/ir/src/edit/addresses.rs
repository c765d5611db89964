//! Follows and moves addresses.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::*;

/// Follows casts and constant offsets back from a pointer.
pub fn base_and_offset(module: &Module, body: &Body, mut pointer: Value) -> (Value, i64) {
    let mut total = 0i64;
    loop {
        let (op, args) = match (body.definition(pointer), module.as_const(pointer)) {
            (Some(inst), _) => (&inst.op, &inst.args[..]),
            (_, Some(Const::Expr(op, args))) => (op, &args[..]),
            _ => return (pointer, total),
        };
        match op {
            Op::Offset(offset) if offset.strides.is_empty() => total = total.wrapping_add(offset.constant),
            Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_) => {}
            _ => return (pointer, total),
        }
        pointer = args[0];
    }
}

/// Follows casts and all offsets back from a pointer.
pub fn underlying_object(body: &Body, mut pointer: Value) -> Value {
    while let Some(inst) = body.definition(pointer)
        && matches!(inst.op, Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::View(_))
    {
        pointer = inst.pointer();
    }
    pointer
}

/// The pointer under a view, which only a native instruction needed.
pub fn unviewed(b: &Builder, pointer: Value) -> Value {
    b.body.definition(pointer).filter(|inst| matches!(inst.op, Op::View(_))).map_or(pointer, |inst| inst.args[0])
}

/// The operand of `value` if that is the result of this cast, and otherwise `value` itself.
pub fn before_cast(body: &Body, value: Value, cast: CastOp) -> Value {
    body.definition(value).filter(|inst| inst.op == Op::Cast(cast)).map_or(value, |inst| inst.args[0])
}

/// Replaces each key with the place at an offset in another global, which may be in another space.
pub fn relocate(module: &mut Module, places: &FxHashMap<GlobalId, (GlobalId, i64)>) {
    let mut moved = FxHashMap::<Value, Value>::default();
    // A constant comes after those that it is made of.
    let constants: Vec<ConstId> = module.consts.iter().map(|(id, _)| id).collect();
    for id in constants {
        let ty = module.consts.ty(id);
        let changes = |parts: &[Value]| parts.iter().any(|part| moved.contains_key(part));
        let changed = |parts: &[Value]| parts.iter().map(|part| *moved.get(part).unwrap_or(part)).collect();
        let constant = match &module.consts[id] {
            Const::Composite(parts) if changes(parts) => Const::Composite(changed(parts)),
            Const::Expr(op, parts) if changes(parts) => Const::Expr(op.clone(), changed(parts)),
            Const::Global(global) if let Some(&(host, constant)) = places.get(global) => {
                let base = module.address_of(host);
                let pointer = module.types.ptr(module.globals[host].space);
                let offset = Op::Offset(Box::new(Offset { constant, strides: Default::default(), spelled: None }));
                Const::Expr(
                    Op::Cast(CastOp::Space),
                    [module.constant(pointer, Const::Expr(offset, [base].into()))].into(),
                )
            }
            _ => continue,
        };
        moved.insert(id.into(), module.constant(ty, constant));
    }
    for (id, global) in module.globals.iter_mut() {
        global.removed |= places.contains_key(&id);
        global.initializer = global.initializer.map(|value| *moved.get(&value).unwrap_or(&value));
    }
    for function in module.definitions() {
        let mut b = Builder::new(module, function);
        let args = b.body.code().flat_map(|(_, inst)| &inst.args);
        let uses: BTreeSet<Value> = args.copied().filter(|arg| moved.contains_key(arg)).collect();
        let first_new = b.body.insts.next_key();
        let replacements = b.at_entry(|b| uses.into_iter().map(|old| (old, evaluate(b, moved[&old]))).collect());
        b.replace_uses(&replacements, first_new);
    }
}

/// Only initialisers may hold expressions, so an operand's become instructions.
pub fn evaluate(b: &mut Builder, constant: Value) -> Value {
    let (op, parts) = match b.as_const(constant) {
        Some(Const::Expr(op, parts)) => (op.clone(), parts.clone()),
        Some(Const::Composite(parts)) => (Op::Construct, parts.clone()),
        _ => return constant,
    };
    let args: Args = parts.iter().map(|&part| evaluate(b, part)).collect();
    match op {
        Op::Construct => b.construct(b.ty(constant), &args),
        Op::Cast(cast) => b.cast(cast, args[0], b.ty(constant)),
        op => b.emit(op, b.ty(constant), &args),
    }
}

/// Loads all of a variable, once pointers have been lowered.
pub fn load_variable(b: &mut Builder, variable: GlobalId) -> Value {
    b.globals[variable].removed = false;
    let address = typed_address(b, variable);
    b.load_aligned(b.globals[variable].ty, address)
}

/// Stores all of a variable, once pointers have been lowered.
pub fn store_variable(b: &mut Builder, variable: GlobalId, value: Value) {
    let address = typed_address(b, variable);
    b.store_aligned(address, value);
}

/// A global's address, once pointers have been lowered.
pub fn typed_address(module: &mut Module, global: GlobalId) -> Value {
    let pointer = module.types.typed_ptr(module.globals[global].space, module.globals[global].ty);
    module.constant(pointer, Const::Global(global))
}

/// The variable that `value` was loaded from.
pub fn variable_of(module: &Module, body: &Body, value: Value) -> Option<GlobalId> {
    module.as_global(body.definition(value).filter(|inst| matches!(inst.op, Op::Load { .. }))?.args[0])
}

impl Module {
    /// Adds a variable of one word, which starts as zero.
    pub fn add_zeroed_word(&mut self, name: &str, space: Space) -> GlobalId {
        let initializer = Some(self.u32(0));
        self.globals.push(Global { initializer, ..Global::new(name, space, TypeId::I32) })
    }

    /// Whether a constant, or one that it is made of, is `wanted`.
    pub fn any_part(&self, value: Value, wanted: impl Fn(&Const) -> bool) -> bool {
        let mut is_found = false;
        self.walk_constant(value, &mut |part| is_found |= wanted(part));
        is_found
    }
}

/// Whether an invocation may change its copy of a struct that is passed by value.
pub fn may_be_written(body: &Body, param: InstId) -> bool {
    let is_inside = |&arg: &Value| underlying_object(body, arg) == param.into();
    body.code().any(|(_, inst)| match inst.op {
        Op::Load { .. } | Op::Offset(_) | Op::Cast(CastOp::Space) => false,
        Op::MemCopy { .. } => is_inside(&inst.pointer()),
        _ => inst.args.iter().any(is_inside),
    })
}
