//! Makes instructions of the target in the IR.

use rspirv::grammar::{
    ExtInstOp, GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, Instruction, OPENCL_STD_100_INSTRUCTION_TABLE,
    OperandKind,
};
use spv_infer_ir::*;

/// The name of a block whose members are decorated as `Coherent`.
pub const COHERENT_BLOCK: &str = "spv.coherent";

/// The metadata of a declaration that stands for a call to the address in its first argument, with the other arguments.
pub const CALLS_ADDRESS: &str = "calls-address";

/// The metadata of a function that other modules know only by its address, and that therefore exports no name.
pub const ONLY_ADDRESSED: &str = "only-addressed";

/// The metadata of an intrinsic that the module may import, since the driver knows it.
pub const IMPORTED_INTRINSIC: &str = "imported-intrinsic";

/// The grammar says which instructions are meetings, whatever `kind` is.
pub fn core(opcode: spirv::Op, kind: NativeKind) -> Op {
    let grammar = INSTRUCTION_TABLE.get(opcode);
    let kind = if is_executed_by_group(grammar) { NativeKind::Meeting } else { kind };
    Op::Native(Native { set: NativeSet::Core, opcode: opcode as u32, name: &grammar.opname, kind })
}

fn is_executed_by_group(grammar: &Instruction) -> bool {
    use spirv::Op::*;
    let is_result = |kind| matches!(kind, OperandKind::IdResultType | OperandKind::IdResult);
    let first = grammar.operands.iter().map(|operand| operand.kind).find(|&kind| !is_result(kind));
    // These name a scope too, but need no other invocation.
    let is_alone = matches!(grammar.opcode, MemoryBarrier | ReadClockKHR)
        || (GroupNonUniformInverseBallot as u32..=GroupNonUniformBallotFindMSB as u32)
            .contains(&(grammar.opcode as u32));
    first == Some(OperandKind::IdScope) && !is_alone
}

pub fn opencl(opcode: spirv::OpenclStd100Op, kind: NativeKind) -> Op {
    let name = &OPENCL_STD_100_INSTRUCTION_TABLE.get(ExtInstOp::OpenclStd100(opcode)).opname;
    Op::Native(Native { set: NativeSet::OpenCl, opcode: opcode as u32, name, kind })
}

pub fn glsl_op(opcode: spirv::GlslStd450Op, kind: NativeKind) -> Op {
    let name = &GLSL_STD_450_INSTRUCTION_TABLE.get(ExtInstOp::GlslStd450(opcode)).opname;
    Op::Native(Native { set: NativeSet::Glsl, opcode: opcode as u32, name, kind })
}

pub fn decoration(kind: spirv::Decoration, operands: &[u32]) -> Decoration {
    Decoration { kind: kind as u32, operands: operands.iter().map(|&word| Metadata::Int(word.into())).collect() }
}

pub fn mode(kind: spirv::ExecutionMode, operands: &[u32]) -> Decoration {
    Decoration { kind: kind as u32, ..decoration(spirv::Decoration::BuiltIn, operands) }
}

pub fn effect(b: &mut Builder, opcode: spirv::Op, ty: TypeId, args: &[Value]) -> Value {
    b.emit(core(opcode, NativeKind::Effect), ty, args)
}

pub fn pure(b: &mut Builder, opcode: spirv::Op, ty: TypeId, args: &[Value]) -> Value {
    b.emit(core(opcode, NativeKind::Pure), ty, args)
}

/// Stands for a value of type `ty` that cannot be compiled.
pub fn unsupported(b: &mut Builder, ty: TypeId, why: &str) -> Value {
    b.emit(Op::unsupported(why), ty, &[])
}

/// Emits an instruction of `GLSL.std.450` that works lane by lane, and whose result is like its first operand.
pub fn glsl(b: &mut Builder, opcode: spirv::GlslStd450Op, args: &[Value]) -> Value {
    b.emit(glsl_op(opcode, NativeKind::Lanewise), b.ty(args[0]), args)
}

pub fn core_opcode(inst: &Inst) -> Option<spirv::Op> {
    let Op::Native(Native { set: NativeSet::Core, opcode, .. }) = inst.op else { return None };
    spirv::Op::from_u32(opcode)
}

pub fn opencl_opcode(inst: &Inst) -> Option<spirv::OpenclStd100Op> {
    let Op::Native(Native { set: NativeSet::OpenCl, opcode, .. }) = inst.op else { return None };
    spirv::OpenclStd100Op::from_u32(opcode)
}

pub fn glsl_opcode(inst: &Inst) -> Option<spirv::GlslStd450Op> {
    let Op::Native(Native { set: NativeSet::Glsl, opcode, .. }) = inst.op else { return None };
    spirv::GlslStd450Op::from_u32(opcode)
}

/// Whether it is one of LLVM's intrinsics, and must therefore be lowered or refused.
pub fn is_intrinsic(function: &Function) -> bool {
    function.name.starts_with("llvm.") && function.metadata(IMPORTED_INTRINSIC).is_none()
}

pub fn find_decoration(decorations: &[Decoration], kind: spirv::Decoration) -> Option<&Decoration> {
    decorations.iter().find(|decoration| decoration.kind == kind as u32)
}

pub fn literal(module: &Module, value: Value) -> Option<u32> {
    if let Some(&Const::Literal(word)) = module.as_const(value) { Some(word) } else { None }
}

pub fn binding(set: u32, binding: u32) -> Vec<Decoration> {
    use spirv::Decoration::{Binding, DescriptorSet};
    vec![decoration(DescriptorSet, &[set]), decoration(Binding, &[binding])]
}

/// A core instruction by any name that it has had. One may pass from a vendor to another, to Khronos, or into the core.
pub fn instruction_named(name: &str) -> Option<&'static Instruction<'static>> {
    let find = |name: &str| INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name);
    find(name).or_else(|| {
        let stem = name.strip_suffix(owner_of(name)?)?;
        ["", "KHR", "EXT", "ALTERA"].into_iter().find_map(|owner| find(&format!("{stem}{owner}")))
    })
}

/// The suffix that the name of an extension's instruction has.
pub fn owner_of(name: &str) -> Option<&'static str> {
    let owners = ["KHR", "EXT", "INTEL", "ALTERA", "AMD", "AMDX", "NV", "ARM", "QCOM"];
    owners.into_iter().find(|owner| name.ends_with(owner))
}

/// The opcode of an instruction, and the grammar's own copy of its name, for the IR's parser.
pub fn named(set: NativeSet, name: &str) -> Option<(u32, &'static &'static str)> {
    let table = match set {
        NativeSet::Core => {
            return INSTRUCTION_TABLE.iter().find(|it| it.opname == name).map(|it| (it.opcode as u32, &it.opname));
        }
        NativeSet::OpenCl => &OPENCL_STD_100_INSTRUCTION_TABLE,
        NativeSet::Glsl => &GLSL_STD_450_INSTRUCTION_TABLE,
        NativeSet::Reflection => &rspirv::grammar::NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE,
    };
    table.iter().find(|it| it.opname == name).map(|it| (it.opcode.into(), &it.opname))
}
