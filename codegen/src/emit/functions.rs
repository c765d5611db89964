//! Functions: their signatures, blocks, and the ids of their values.

use cranelift_entity::EntityRef;
use spirv::{Capability, Decoration, FunctionControl, FunctionParameterAttribute as Attribute, Op as Spv};
use spv_infer_ir::*;
use spv_infer_targets::Dialect;
use spv_infer_targets::native::{ONLY_ADDRESSED, decoration};

use super::decorations::has;
use super::state::{Emitter, Local, Words};
use super::{Id, Section};

impl<'m> Emitter<'m> {
    /// A function's id. A declaration is written when it is first asked for.
    pub(super) fn function(&mut self, id: FuncId) -> Id {
        if self.functions[id].id == 0 {
            let function = &self.module.functions[id];
            let own = self.fresh();
            self.functions[id].id = own;
            self.identify(function, own);
            if function.body.is_none() {
                let params: Vec<Id> = function.params.iter().map(|_| self.fresh()).collect();
                let mut code = self.header(function, own, &params);
                code.put(Spv::FunctionEnd, &[]);
                self.out.declarations.append(&mut code);
            }
        }
        self.functions[id].id
    }

    fn identify(&mut self, function: &'m Function, id: Id) {
        self.decorate_all(id, &function.decorations);
        if function.entry.is_some() && function.body.is_some() {
            return;
        }
        let is_exported = function.linkage == Linkage::External
            && self.profile.environment.can_link
            && function.metadata(ONLY_ADDRESSED).is_none();
        if (function.body.is_none() || is_exported) && !has(&function.decorations, Decoration::LinkageAttributes) {
            self.link(id, &function.name, function.body.is_some(), function.metadata(LINK_ONCE).is_some());
        }
        if function.linkage == Linkage::External || self.symbols.insert(&function.name) {
            self.name(id, &function.name);
        } else {
            self.name(id, &format!("{}.{id}", function.name));
        }
    }

    pub(super) fn header(&mut self, function: &Function, id: Id, params: &[Id]) -> Section {
        let limit = self.profile.limits.parameters;
        if params.len() > limit {
            self.exceed(format!("a function has {} parameters, and SPIR-V allows {limit}", params.len()));
        }
        let types = [function.result].into_iter().chain(function.params.iter().map(|param| param.ty));
        let types: Words = types.map(|ty| self.value_type(ty)).collect();
        let mut control = match function.inlining {
            Inlining::Unspecified => FunctionControl::NONE,
            Inlining::Always => FunctionControl::INLINE,
            Inlining::Never => FunctionControl::DONT_INLINE,
        };
        if self.profile.has_kernel_extension_for(Capability::OptNoneEXT) && function.metadata(OPT_NONE).is_some() {
            self.require(Capability::OptNoneEXT);
            control |= FunctionControl::OPT_NONE_EXT;
        }
        let mut code = Section::default();
        code.put(Spv::Function, &[types[0], id, control.bits(), self.simple_type(Spv::TypeFunction, &types)]);
        for ((param, &id), &ty) in function.params.iter().zip(params).zip(&types[1..]) {
            code.put(Spv::FunctionParameter, &[ty, id]);
            self.decorate_param(param, id);
        }
        if self.profile.environment.is_read_back && function.is_kernel() {
            self.argument_strings(function);
            self.describe_arguments(function, params);
        } else {
            for (param, &id) in function.params.iter().zip(params) {
                self.name_value(id, param.name);
            }
        }
        code
    }

    fn decorate_param(&mut self, param: &Param, id: Id) {
        let types = &self.module.types;
        self.decorate_all(id, &param.decorations);
        if self.profile.dialect() == Dialect::Shader {
            if types.space(param.ty) == Some(Space::DEVICE_ADDRESS) {
                self.decorate(id, Decoration::Aliased, &[]);
            } else if types.space(param.ty) == Some(Space::STORAGE) {
                self.note_variable_pointer(param.ty);
            }
            self.alias_held_address(id, param.ty);
            return;
        }
        if param.by_value.is_some() && param.copy_align > 1 && !has(&param.decorations, Decoration::Alignment) {
            self.decorate(id, Decoration::Alignment, &[param.copy_align]);
        }
        for attribute in self.attributes(param) {
            let given = decoration(Decoration::FuncParamAttr, &[attribute as u32]);
            if !param.decorations.contains(&given) {
                self.decorate(id, Decoration::FuncParamAttr, &[attribute as u32]);
            }
        }
    }

    pub(super) fn attributes(&self, param: &Param) -> impl Iterator<Item = Attribute> + use<> {
        let types = &self.module.types;
        let is_pointer = types.is_pointer(param.ty);
        let is_int = matches!(types[param.ty], Type::Int(_));
        let attributes = [
            (param.zero_extend && is_int, Attribute::Zext),
            (param.sign_extend && is_int, Attribute::Sext),
            (param.by_value.is_some() && is_pointer, Attribute::ByVal),
            (param.is_result && is_pointer, Attribute::Sret),
            (param.no_alias && is_pointer, Attribute::NoAlias),
            (param.read_only && is_pointer, Attribute::NoWrite),
        ];
        attributes.into_iter().filter_map(|(is_set, attribute)| is_set.then_some(attribute))
    }

    pub(super) fn name_value(&mut self, id: Id, name: Name) {
        if let Some(text) = self.module.names.text(name) {
            self.name(id, &text);
        }
    }

    pub(super) fn definition(&mut self, id: FuncId, body: &Body) -> Result<()> {
        let module = self.module;
        for (ids, count) in [(&mut self.local.values, body.insts.len()), (&mut self.local.labels, body.blocks.len())] {
            ids.clear();
            ids.resize(count, 0);
        }
        self.local.result = Some(module.functions[id].result).filter(|&ty| ty != TypeId::VOID);
        let own = self.function(id);
        let params: Vec<Id> = body.params.iter().map(|&param| self.result(param)).collect();
        let mut opening = self.header(&module.functions[id], own, &params);
        opening.put(Spv::Label, &[self.label(body.order[0])]);
        self.check()?;
        for (position, &block) in body.order.iter().enumerate() {
            if position > 0 {
                let label = self.label(block);
                self.local.code.put(Spv::Label, &[label]);
            }
            let mut line = None;
            for &inst in &body.blocks[block].insts {
                if self.config.line_info {
                    self.line(&body[inst], &mut line);
                }
                self.instruction(body, block, inst);
                self.check().map_err(|error| error.at(module, id, body, inst))?;
            }
        }
        let Local { variables, prologue, code, callees, globals, .. } = &mut self.local;
        code.put(Spv::FunctionEnd, &[]);
        for part in [&mut opening, variables, prologue, code] {
            self.out.definitions.append(part);
        }
        callees.sort_unstable();
        callees.dedup();
        globals.sort_unstable();
        globals.dedup();
        for &callee in callees.iter() {
            self.functions[callee].is_called = true;
        }
        let summary = &mut self.functions[id];
        summary.callees = callees.split_off(0);
        summary.globals = globals.split_off(0);
        summary.arithmetic = std::mem::take(&mut self.local.arithmetic);
        self.local.non_uniform.clear();
        self.local.null_addresses.clear();
        Ok(())
    }

    fn line(&mut self, inst: &Inst, current: &mut Option<Location>) {
        let location = inst.origin.location.expand().map(|id| self.module.locations[id]);
        if location == *current || matches!(inst.op, Op::Phi(_) | Op::Alloca { .. }) {
            return;
        }
        *current = location;
        match location {
            Some(Location { file, line, column }) => {
                let file = self.string(&self.module.names.text(file).unwrap_or_default());
                self.local.code.put(Spv::Line, &[file, line, column]);
            }
            None => self.local.code.put(Spv::NoLine, &[]),
        }
    }

    #[inline]
    pub(super) fn result(&mut self, inst: InstId) -> Id {
        if self.local.values[inst.index()] == 0 {
            self.local.values[inst.index()] = self.fresh();
        }
        self.local.values[inst.index()]
    }

    #[inline]
    pub(super) fn label(&mut self, block: BlockId) -> Id {
        if self.local.labels[block.index()] == 0 {
            self.local.labels[block.index()] = self.fresh();
        }
        self.local.labels[block.index()]
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Id {
        match (value.as_inst(), value.as_const().map(|constant| self.constants[constant])) {
            (Some(inst), _) => self.result(inst),
            (_, Some(known)) if known.id != 0 && !known.has_address && !self.profile.pointers.has_device_addresses => {
                known.id
            }
            _ => self.constant_operand(value),
        }
    }

    fn constant_operand(&mut self, value: Value) -> Id {
        let module = self.module;
        let constant = value.as_const().expect("a value is an instruction or a constant");
        let ty = module.consts.ty(constant);
        if module.types.space(ty) == Some(Space::DEVICE_ADDRESS) {
            return self.null_address(ty);
        }
        let id = self.constant(value);
        if self.constants[constant].has_address {
            module.walk_constant(value, &mut |part| {
                if let &Const::Global(global) = part {
                    self.local.globals.push(global);
                }
            });
        }
        id
    }

    /// A device address has no constants, so its null is computed.
    fn null_address(&mut self, ty: TypeId) -> Id {
        if let Some(&id) = self.local.null_addresses.get(&ty) {
            return id;
        }
        let operands = [self.ty(ty), self.fresh(), self.number(TypeId::I64, 0)];
        self.local.prologue.put(Spv::ConvertUToPtr, &operands);
        self.local.null_addresses.insert(ty, operands[1]);
        operands[1]
    }

    /// An instruction that helps to compute another.
    pub(super) fn helper(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.local.code.put_parts(op, &[ty, id], operands);
        id
    }
}
