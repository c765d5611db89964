//! Finds the values of an old module that are handles, by union-find over its data flow.
//!
//! Values that flow into one another form a class. Here `%image`, the variable and `%loaded` are one:
//!
//! ```text
//! store ptr addrspace(1) %image, ptr %variable
//! %loaded = load ptr addrspace(1), ptr %variable
//! call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %loaded)
//! ```
//!
//! A class is a handle if a signature claims that one of its members is, and nothing treats any as a real pointer or
//! integer. Declarations join no class, since one may be called with handles of several types.

use ena::unify::InPlaceUnificationTable;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;

use super::handle_names::{Claim, HandleGuess, SignaturePart};
use crate::mangle::signature;

pub(super) type Claims = FxHashMap<FuncId, Vec<Claim>>;

/// A handle used to be a pointer, and in SPIR 1.2 a sampler was an `i32`.
pub(super) fn may_hide_handle(types: &Types, ty: TypeId) -> bool {
    ty == TypeId::I32 || types.is_pointer(ty)
}

/// Whether a variable of this type may be one handle, or an array of them.
pub(super) fn may_hold_handles(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Array(element, _) => may_hold_handles(types, element),
        _ => may_hide_handle(types, ty),
    }
}

/// Something that may hold a handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Value(FuncId, InstId),
    Result(FuncId),
    /// The memory at an offset from `base`, which belongs to `function` unless it is a constant.
    Memory {
        function: Option<FuncId>,
        base: Value,
        offset: i64,
    },
}

impl Holder {
    /// All of a variable that `may_hold_handles`. The elements of an array share one node.
    pub(super) fn variable(function: FuncId, alloca: Value) -> Self {
        Self::Memory { function: Some(function), base: alloca, offset: 0 }
    }

    pub(super) fn pointee(module: &Module, function: FuncId, pointer: Value) -> Self {
        let body = module.body(function);
        let mut base = pointer;
        let mut offset = 0i64;
        while let Some(inst) = body.definition(base) {
            match &inst.op {
                Op::Offset(step) => offset = offset.wrapping_add(step.constant),
                Op::Cast(CastOp::Space | CastOp::Bitcast) => {}
                &Op::Alloca { ty, .. } if may_hold_handles(&module.types, ty) => return Self::variable(function, base),
                _ => return Self::Memory { function: Some(function), base, offset },
            }
            base = inst.pointer();
        }
        Self::Memory { function: None, base, offset }
    }
}

/// The type of each node that is a handle.
pub(super) struct HandleTypes(FxHashMap<Holder, TypeId>);

impl HandleTypes {
    pub(super) fn infer(module: &mut Module, claims: &Claims) -> Self {
        let mut classes = Classes::default();
        for (function, body) in module.bodies() {
            let params: Vec<Value> = body.params.iter().map(|&param| param.into()).collect();
            for &claim in claims.get(&function).into_iter().flatten() {
                classes.add_claim(module, function, claim, &params, Holder::Result(function));
            }
            for (id, _) in body.code() {
                classes.add_instruction(module, function, id, claims);
            }
        }
        classes.decide(&mut module.types)
    }

    pub(super) fn get(&self, node: Holder) -> Option<TypeId> {
        self.0.get(&node).copied()
    }
}

#[derive(Default)]
struct Classes {
    table: InPlaceUnificationTable<Class>,
    nodes: FxHashMap<Holder, Class>,
    claimed: Vec<(Holder, HandleGuess)>,
    /// Values that are computed, or computed with, and so are no handles.
    computed: Vec<Holder>,
    /// An image, and the result of joining it to a sampler.
    sampled: Vec<(Holder, Holder)>,
}

/// The node of a value, unless it is a constant or has a type that no handle ever had.
fn node_of(module: &Module, function: FuncId, value: Value) -> Option<Holder> {
    let id = value.as_inst()?;
    may_hide_handle(&module.types, module.body(function)[id].ty).then_some(Holder::Value(function, id))
}

impl Classes {
    fn class(&mut self, node: Holder) -> Class {
        let class = *self.nodes.entry(node).or_insert_with(|| self.table.new_key(()));
        self.table.find(class)
    }

    fn unite(&mut self, first: Option<Holder>, second: Holder) {
        if let Some(first) = first {
            let first = self.class(first);
            let second = self.class(second);
            self.table.union(first, second);
        }
    }

    /// Applies a claim on a signature to the values in `function` that fill it.
    fn add_claim(&mut self, module: &Module, function: FuncId, claim: Claim, args: &[Value], result: Holder) {
        let node = match claim.slot {
            SignaturePart::Param(index) => args[index].as_inst().map(|arg| Holder::Value(function, arg)),
            SignaturePart::Pointee(index) => args.get(index).map(|&arg| Holder::pointee(module, function, arg)),
            SignaturePart::Result => Some(result),
        };
        if let Some(node) = node {
            self.claimed.push((node, claim.handle));
        }
    }

    fn add_instruction(&mut self, module: &Module, function: FuncId, id: InstId, claims: &Claims) {
        let inst = &module.body(function)[id];
        let own = Holder::Value(function, id);
        let node = |value| node_of(module, function, value);
        match (&inst.op, &inst.args[..]) {
            (Op::Phi(_), values) | (Op::Select, [_, values @ ..]) => {
                for &value in values {
                    self.unite(node(value), own);
                }
            }
            (Op::Cast(CastOp::Space | CastOp::Bitcast), &[value]) if module.types.is_pointer(inst.ty) => {
                self.unite(node(value), own)
            }
            (Op::Return, &[value]) => self.unite(node(value), Holder::Result(function)),
            (Op::Load { .. } | Op::Store { .. }, _) => {
                let moved = inst.stored_value().unwrap_or(id.into());
                self.unite(node(moved), Holder::pointee(module, function, inst.pointer()));
                self.computed.extend(node(inst.pointer()));
            }
            (&Op::Call(callee), args) if let Some(called) = &module.functions[callee].body => {
                for (&arg, &param) in args.iter().zip(&called.params) {
                    self.unite(node(arg), Holder::Value(callee, param));
                }
                self.unite(node(id.into()), Holder::Result(callee));
            }
            (&Op::Call(callee), args) => {
                for &claim in claims.get(&callee).into_iter().flatten() {
                    self.add_claim(module, function, claim, args, own);
                }
                if signature(&module.functions[callee].name).is_some_and(|it| it.name == "__spirv_SampledImage") {
                    self.sampled.extend(args.first().and_then(|&image| node(image)).zip(node(id.into())));
                }
            }
            (_, args) => {
                self.computed.push(own);
                self.computed.extend(args.iter().filter_map(|&arg| node(arg)));
            }
        }
    }

    fn decide(mut self, types: &mut Types) -> HandleTypes {
        let computed: FxHashSet<Class> =
            std::mem::take(&mut self.computed).into_iter().map(|it| self.class(it)).collect();
        let mut handles = FxHashMap::<Class, HandleGuess>::default();
        for (node, handle) in std::mem::take(&mut self.claimed) {
            let class = self.class(node);
            if !computed.contains(&class) && handles.get(&class).is_none_or(|best| best.certainty < handle.certainty) {
                handles.insert(class, handle);
            }
        }
        // A sampled image has the parameters of its image.
        for (image, sampled) in std::mem::take(&mut self.sampled) {
            let image = self.class(image);
            let sampled = self.class(sampled);
            if !computed.contains(&sampled)
                && let Some(&handle) = handles.get(&image)
                && let Some(image_type) = types.as_opaque(handle.ty).cloned()
            {
                let ty = types.opaque("spirv.SampledImage", &image_type.types, &image_type.numbers);
                handles.insert(sampled, HandleGuess { ty, ..handle });
            }
        }
        let answer = |(node, class)| Some((node, handles.get(&self.table.find(class))?.ty));
        HandleTypes(self.nodes.into_iter().filter_map(answer).collect())
    }
}
