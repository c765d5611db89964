//! Makes instructions of the target in the IR.

use rspirv::grammar::{ExtInstOp, GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use spv_infer_core::ir::{Decoration, Metadata, Native, NativeKind, NativeSet, Op};

pub fn core(opcode: spirv::Op, kind: NativeKind) -> Op {
    let name = &INSTRUCTION_TABLE.get(opcode).opname;
    Op::Native(Native { set: NativeSet::Core, opcode: opcode as u32, name, kind })
}

pub fn opencl(opcode: spirv::OpenclStd100Op, kind: NativeKind) -> Op {
    let name = &OPENCL_STD_100_INSTRUCTION_TABLE.get(ExtInstOp::OpenclStd100(opcode)).opname;
    Op::Native(Native { set: NativeSet::OpenCl, opcode: opcode as u32, name, kind })
}

pub fn glsl(opcode: spirv::GlslStd450Op, kind: NativeKind) -> Op {
    let name = &GLSL_STD_450_INSTRUCTION_TABLE.get(ExtInstOp::GlslStd450(opcode)).opname;
    Op::Native(Native { set: NativeSet::Glsl, opcode: opcode as u32, name, kind })
}

pub fn decoration(kind: spirv::Decoration, operands: &[u32]) -> Decoration {
    Decoration { kind: kind as u32, operands: operands.iter().map(|&word| Metadata::Int(word.into())).collect() }
}

pub fn mode(kind: spirv::ExecutionMode, operands: &[u32]) -> Decoration {
    Decoration { kind: kind as u32, ..decoration(spirv::Decoration::BuiltIn, operands) }
}
