//! Gives handle types back to the values of an old module that are images, samplers, events, pipes or queues.
//!
//! Values that flow into one another form a class. A class changes type only if nothing treats it as a real pointer
//! or integer. Declarations take no part: each is copied for the types that it is called with.

use ena::unify::{InPlaceUnificationTable, UnifyKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::handle_names::{Handle, Slot};
use crate::Result;
use crate::ir::*;
use crate::mangle::signature;

const SAMPLER_LITERAL: &str = "__translate_sampler_initializer";

type Evidence = FxHashMap<FuncId, Vec<(Slot, Handle)>>;

/// A handle used to be a pointer, and in SPIR 1.2 a sampler was an `i32`.
pub(super) fn may_hide(types: &Types, ty: TypeId) -> bool {
    ty == TypeId::I32 || types.is_pointer(ty)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FuncId, InstId),
    Result(FuncId),
    /// The memory at an offset from a pointer, which is a constant or else belongs to the function.
    Cell(Option<FuncId>, Value, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Class(u32);

impl UnifyKey for Class {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "Class"
    }
}

#[derive(Default)]
struct Flow {
    classes: InPlaceUnificationTable<Class>,
    nodes: FxHashMap<Node, Class>,
    claims: Vec<(Node, Handle)>,
    /// Values that are computed, or computed with.
    plain: Vec<Node>,
    /// An image, and the result of joining it to a sampler.
    sampled: Vec<(Node, Node)>,
    answers: FxHashMap<u32, Handle>,
}

pub(super) fn retype(module: &mut Module, evidence: &[(FuncId, Slot, Handle)]) -> Result<()> {
    let mut of_function = Evidence::default();
    evidence.iter().for_each(|&(id, slot, handle)| of_function.entry(id).or_default().push((slot, handle)));
    let mut flow = Flow::default();
    for (id, body) in module.bodies() {
        let params: Vec<Value> = body.params.iter().map(|&param| param.into()).collect();
        flow.claim(module, id, of_function.get(&id), &params, Node::Result(id));
        body.code().for_each(|(inst, _)| flow.visit(module, id, inst, &of_function));
    }
    flow.decide(&mut module.types);
    for id in module.definitions() {
        flow.retype_definitions(module, id);
    }
    let mut declarations = Declarations { evidence: of_function, copies: FxHashMap::default(), sampler_literal: None };
    module.definitions().into_iter().try_for_each(|id| flow.retype_uses(module, id, &mut declarations))
}

fn cell(module: &Module, function: FuncId, mut pointer: Value) -> Node {
    let (body, mut total) = (module.body(function), 0i64);
    while let Some(inst) = body.definition(pointer) {
        match &inst.op {
            Op::Offset(offset) => total = total.wrapping_add(offset.constant),
            Op::Cast(CastOp::Space | CastOp::Bitcast) => {}
            &Op::Alloca { ty, .. } if may_hide(&module.types, element(&module.types, ty)) => {
                return Node::Cell(Some(function), pointer, 0);
            }
            _ => break,
        }
        pointer = inst.args[0];
    }
    Node::Cell(pointer.as_inst().map(|_| function), pointer, total)
}

fn element(types: &Types, ty: TypeId) -> TypeId {
    if let Type::Array(inner, _) = types[ty] { element(types, inner) } else { ty }
}

fn with_element(types: &mut Types, ty: TypeId, handle: TypeId) -> TypeId {
    if types.is_aggregate(ty) { types.map_members(ty, |types, it| with_element(types, it.ty, handle)) } else { handle }
}

impl Flow {
    fn class(&mut self, node: Node) -> Class {
        let class = *self.nodes.entry(node).or_insert_with(|| self.classes.new_key(()));
        self.classes.find(class)
    }

    fn claim(
        &mut self,
        module: &Module,
        at: FuncId,
        slots: Option<&Vec<(Slot, Handle)>>,
        args: &[Value],
        result: Node,
    ) {
        for &(slot, handle) in slots.into_iter().flatten() {
            let node = match slot {
                Slot::Param(index) => args[index].as_inst().map(|arg| Node::Value(at, arg)),
                Slot::Pointee(index) => args.get(index).map(|&arg| cell(module, at, arg)),
                Slot::Result => Some(result),
            };
            self.claims.extend(node.map(|node| (node, handle)));
        }
    }

    fn visit(&mut self, module: &Module, at: FuncId, id: InstId, evidence: &Evidence) {
        let body = module.body(at);
        let (inst, own) = (&body[id], Node::Value(at, id));
        let node = |value: Value| {
            value.as_inst().filter(|&id| may_hide(&module.types, body[id].ty)).map(|id| Node::Value(at, id))
        };
        let mut join = |value: Value, other: Node| {
            if let Some(node) = node(value) {
                let (first, second) = (self.class(node), self.class(other));
                self.classes.union(first, second);
            }
        };
        let mut computed_with = &[][..];
        match (&inst.op, &inst.args[..]) {
            (Op::Phi(_), values) | (Op::Select, [_, values @ ..]) => values.iter().for_each(|&value| join(value, own)),
            (Op::Cast(CastOp::Space | CastOp::Bitcast), &[value]) if module.types.is_pointer(inst.ty) => {
                join(value, own)
            }
            (Op::Return, &[value]) => join(value, Node::Result(at)),
            (Op::Load { .. } | Op::Store { .. }, [pointer, stored @ ..]) => {
                join(stored.first().copied().unwrap_or(id.into()), cell(module, at, *pointer));
                computed_with = std::slice::from_ref(pointer);
            }
            (&Op::Call(callee), args) => match &module.functions[callee].body {
                Some(called) => {
                    args.iter().zip(&called.params).for_each(|(&arg, &param)| join(arg, Node::Value(callee, param)));
                    join(id.into(), Node::Result(callee));
                }
                None => {
                    self.claim(module, at, evidence.get(&callee), args, own);
                    if signature(&module.functions[callee].name).is_some_and(|it| it.name == "__spirv_SampledImage") {
                        self.sampled.extend(args.first().and_then(|&image| node(image)).zip(node(id.into())));
                    }
                }
            },
            (_, args) => {
                self.plain.push(own);
                computed_with = args;
            }
        }
        self.plain.extend(computed_with.iter().filter_map(|&value| node(value)));
    }

    fn decide(&mut self, types: &mut Types) {
        let plain: FxHashSet<u32> = std::mem::take(&mut self.plain).into_iter().map(|it| self.class(it).0).collect();
        for (node, handle) in std::mem::take(&mut self.claims) {
            let class = self.class(node).0;
            if !plain.contains(&class) && self.answers.get(&class).is_none_or(|best| best.certainty < handle.certainty)
            {
                self.answers.insert(class, handle);
            }
        }
        for (image, joined) in std::mem::take(&mut self.sampled) {
            let (image, joined) = (self.class(image).0, self.class(joined).0);
            let Some(&handle) = self.answers.get(&image).filter(|_| !plain.contains(&joined)) else { continue };
            let Some(image) = types.as_opaque(handle.ty).cloned() else { continue };
            let ty = types.opaque("spirv.SampledImage", &image.types, &image.numbers);
            self.answers.insert(joined, Handle { ty, ..handle });
        }
    }

    fn answer(&mut self, node: Node) -> Option<TypeId> {
        let class = self.classes.find(*self.nodes.get(&node)?);
        self.answers.get(&class.0).map(|handle| handle.ty)
    }

    fn retype_definitions(&mut self, module: &mut Module, id: FuncId) {
        let Module { functions, types, .. } = module;
        let function = &mut functions[id];
        let Some(body) = &mut function.body else { return };
        body.edit_values(|value, inst| {
            if may_hide(types, inst.ty) {
                inst.ty = self.answer(Node::Value(id, value)).unwrap_or(inst.ty);
            }
            if let Op::Alloca { ty, align } = &mut inst.op
                && may_hide(types, element(types, *ty))
                && let Some(handle) = self.answer(Node::Cell(Some(id), value.into(), 0))
            {
                (*ty, *align) = (with_element(types, *ty, handle), (*align).max(types.align(handle) as u32));
            }
        });
        for (param, &value) in function.params.iter_mut().zip(&body.params) {
            if param.ty != body[value].ty {
                *param = Param { decorations: param.decorations.clone(), ..Param::new(body[value].ty, param.name) };
            }
        }
        if may_hide(types, function.result) {
            function.result = self.answer(Node::Result(id)).unwrap_or(function.result);
        }
    }

    /// Brings constants, casts and declarations in line with the new types.
    fn retype_uses(&mut self, module: &mut Module, function: FuncId, declarations: &mut Declarations) -> Result<()> {
        let stores = module.body(function).code().filter(|(_, inst)| matches!(inst.op, Op::Store { .. }));
        let stored: FxHashMap<InstId, TypeId> =
            stores.filter_map(|(id, inst)| Some((id, self.answer(cell(module, function, inst.args[0]))?))).collect();
        let mut b = Builder::new(module, function);
        let code: Vec<InstId> = b.body.code().map(|(id, _)| id).collect();
        for id in code {
            for position in 0..b.body[id].args.len() {
                let inst = &b.body[id];
                let wanted = match (&inst.op, position) {
                    (Op::Phi(_) | Op::Cast(_), _) | (Op::Select, 1..) => Some(inst.ty),
                    (Op::Store { .. }, 1) => stored.get(&id).copied(),
                    (Op::Return, _) => Some(b.functions[function].result),
                    (&Op::Call(callee), _) => declarations.wanted(&b, callee, position),
                    _ => None,
                };
                let (arg, wanted) = (inst.args[position], wanted.filter(|&ty| b.types.as_opaque(ty).is_some()));
                if let Some(ty) = wanted.filter(|&ty| arg.as_const().is_some() && b.ty(arg) != ty) {
                    b.body[id].args[position] = b.at_entry(|b| declarations.constant(b, arg, ty));
                }
            }
        }
        b.rewrite(|b, id| {
            let Inst { op, ty, args, .. } = b.body[id].clone();
            let is_handle = b.types.as_opaque(ty).is_some();
            let constant = args.first().and_then(|&arg| b.as_global(arg)).map(|global| &b.globals[global]);
            let flags = constant.filter(|global| global.is_constant && global.ty == TypeId::I32);
            Ok(match (op, flags.and_then(|global| global.initializer)) {
                (Op::Cast(_), _) if is_handle => Rewrite::Replace(args[0]),
                (Op::Load { .. }, Some(flags)) if is_handle => Rewrite::Replace(declarations.constant(b, flags, ty)),
                (Op::Call(callee), _) if b.functions[callee].body.is_none() => {
                    let params: Vec<TypeId> = args.iter().map(|&arg| b.ty(arg)).collect();
                    b.body[id].op = Op::Call(declarations.at_types(b, callee, params, ty));
                    Rewrite::Keep
                }
                _ => Rewrite::Keep,
            })
        })
    }
}

struct Declarations {
    evidence: Evidence,
    copies: FxHashMap<(FuncId, Vec<TypeId>, TypeId), FuncId>,
    sampler_literal: Option<FuncId>,
}

impl Declarations {
    /// The type that a function wants for an argument.
    fn wanted(&self, module: &Module, callee: FuncId, position: usize) -> Option<TypeId> {
        let function = &module.functions[callee];
        if function.body.is_some() {
            return function.params.get(position).map(|param| param.ty);
        }
        self.evidence.get(&callee)?.iter().find(|(slot, _)| *slot == Slot::Param(position)).map(|(_, handle)| handle.ty)
    }

    fn constant(&mut self, b: &mut Builder, value: Value, ty: TypeId) -> Value {
        match b.as_const(value) {
            Some(Const::Zero) => b.zero(ty),
            Some(Const::Undef) => b.undef(ty),
            Some(Const::Bits(_)) => {
                let declare = || b.functions.push(Function::new(SAMPLER_LITERAL, &[TypeId::I32], ty));
                let literal = *self.sampler_literal.get_or_insert_with(declare);
                b.emit(Op::Call(literal), ty, &[value])
            }
            _ => b.emit(Op::unsupported("the address of a variable is used as a handle"), ty, &[]),
        }
    }

    fn at_types(&mut self, module: &mut Module, callee: FuncId, mut params: Vec<TypeId>, result: TypeId) -> FuncId {
        let function = &module.functions[callee];
        params.truncate(function.params.len());
        if function.result == result && function.params.iter().map(|param| param.ty).eq(params.iter().copied()) {
            return callee;
        }
        *self.copies.entry((callee, params, result)).or_insert_with_key(|(_, params, _)| {
            let mut copy = Function { result, ..module.functions[callee].clone() };
            for (param, &ty) in copy.params.iter_mut().zip(params).filter(|(param, ty)| param.ty != **ty) {
                *param = Param::new(ty, param.name);
            }
            module.functions.push(copy)
        })
    }
}
