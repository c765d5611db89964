//! Writes kernels that call the functions, in each language, and runs them.

use spirv::{Decoration, GlslStd450Op, Op};
use spv_infer::Source;
use spv_infer_tests::case::{front_end, options};
use spv_infer_tests::device::{Argument, Device, Launch, Session};
use spv_infer_tests::validate::validate;

use crate::functions::{Function, In};
use crate::operands::{Float, Operands};

const WORKGROUP_SIZE: usize = 64;
/// A work item's numbers: which function to call, `a` to `d`, and `n` in two halves. The result replaces the first.
const RECORD: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    OpenCl,
    C,
    /// With NVIDIA's code for each function.
    Libdevice,
    /// With `-nocudalib`.
    Cuda,
}

impl Language {
    pub fn has(self, function: &Function) -> bool {
        match function.languages {
            In::All => true,
            In::OpenCl => self == Self::OpenCl,
            In::CAndCuda => self != Self::OpenCl,
            In::Cuda => matches!(self, Self::Libdevice | Self::Cuda),
        }
    }

    /// One kernel, which calls any of `functions`.
    pub fn source(self, ty: Float, functions: &[&Function]) -> Source {
        let (name, suffix) = if ty == Float::Single { ("float", "##f") } else { ("double", "") };
        let (file, build, start) = match self {
            Self::OpenCl => ("maths.cl", "", "#define F(name) name\nkernel void test(global T *all)".into()),
            Self::C => ("maths.c", "-target x86_64-linux-gnu -fhosted -fno-math-errno", c_prelude(suffix)),
            Self::Libdevice => ("maths.cu", CUDA_BUILD, cuda_prelude(suffix)),
            Self::Cuda => ("maths.cu", &*format!("{CUDA_BUILD} -nocudalib"), cuda_prelude(suffix)),
        };
        let case = |(index, function): (usize, &&Function)| format!("case {index}: *all = {}; break;\n", function.call);
        let cases: String = functions.iter().enumerate().map(case).collect();
        let text = format!(
            "#define T {name}\n#define T2 {name}2\n{start} {{
               all += {RECORD} * (unsigned)get_global_id(0);
               T a = all[1], b = all[2], c = all[3], d = all[4], t, u;
               int n = (int)all[5] * 65536 + (int)all[6], k;
               switch ((int)all[0]) {{ {cases} }}
             }}"
        );
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(file);
        std::fs::write(&path, text).unwrap();
        let command: Vec<String> = format!("clang-22 -O1 -w {build}").split_whitespace().map(String::from).collect();
        front_end::source(&path, &command).unwrap()
    }
}

/// NVIDIA's headers take seconds to read.
const CUDA_BUILD: &str = "-nocudainc -include __clang_cuda_builtin_vars.h";

fn c_prelude(suffix: &str) -> String {
    format!(
        "#define _GNU_SOURCE\n#include <math.h>\n#define F(name) name{suffix}\n#define get_global_id spv_global_id
         T F(sinpi)(T), F(cospi)(T), F(rsqrt)(T);
         unsigned long spv_global_id(unsigned);
         void test(T *all)"
    )
}

fn cuda_prelude(suffix: &str) -> String {
    format!(
        "#define __device__ __attribute__((device))\n#include <__clang_cuda_libdevice_declares.h>
         #define F(name) __nv_##name{suffix}\n#define FP_ILOGBNAN (-2147483647 - 1)
         #define get_global_id(axis) (blockIdx.x * blockDim.x + threadIdx.x)
         extern \"C\" __attribute__((global)) void test(T *all)"
    )
}

/// A way to compile a kernel.
#[derive(Clone, Copy)]
pub struct Variant {
    pub device: Device,
    pub flags: &'static str,
    /// Whether each `Fma` becomes a product and a sum, as on AMD's GPUs before RDNA 2.
    pub splits_fma: bool,
}

impl Variant {
    pub fn compile(self, source: &Source) -> Vec<u32> {
        let flags = format!("--entry test --workgroup-size {WORKGROUP_SIZE} {}", self.flags);
        let options = options(self.device.target(), &flags).unwrap();
        let compiled = spv_infer::compile(std::slice::from_ref(source), &options).unwrap_or_else(|it| panic!("{it}"));
        validate(&compiled, &options).unwrap();
        if self.splits_fma { split_fma(compiled.words()) } else { compiled.words().to_vec() }
    }
}

fn split_fma(words: &[u32]) -> Vec<u32> {
    const BOUND: usize = 3;
    let first_word = |op: Op, count: u32| count << 16 | op as u32;
    let (header, mut rest) = words.split_at(5);
    let mut output = header.to_vec();
    let mut decorations = Vec::new();
    let mut first_decoration = None;
    while let Some(&first) = rest.first() {
        let inst = rest.split_off(..first as usize >> 16).unwrap();
        if first & 0xffff == Op::Decorate as u32 {
            first_decoration.get_or_insert(output.len());
        }
        match *inst {
            [_, ty, id, _, op, x, y, z] if first == first_word(Op::ExtInst, 8) && op == GlslStd450Op::Fma as u32 => {
                let product = output[BOUND];
                output[BOUND] += 1;
                output.extend([
                    first_word(Op::FMul, 5),
                    ty,
                    product,
                    x,
                    y,
                    first_word(Op::FAdd, 5),
                    ty,
                    id,
                    product,
                    z,
                ]);
                decorations.extend([first_word(Op::Decorate, 3), product, Decoration::NoContraction as u32]);
            }
            _ => output.extend(inst),
        }
    }
    let (before, after) = output.split_at(first_decoration.unwrap());
    [before, &decorations, after].concat()
}

/// Gives the result of each call, which is a function's position in the kernel and its operands.
pub fn run(session: &mut Session, words: &[u32], ty: Float, calls: &[(usize, Operands)]) -> Vec<f64> {
    let record = |&(index, x): &(usize, Operands)| -> [f64; RECORD] {
        [index as f64, x.a, x.b, x.c, x.d, (x.n >> 16).into(), (x.n & 0xffff).into()]
    };
    let mut numbers: Vec<f64> = calls.iter().flat_map(record).collect();
    let items = calls.len().next_multiple_of(WORKGROUP_SIZE);
    numbers.resize(items * RECORD, 0.0);
    let bytes = match ty {
        Float::Single => bytemuck::cast_slice(&numbers.iter().map(|&it| it as f32).collect::<Vec<_>>()).to_vec(),
        Float::Double => bytemuck::cast_slice(&numbers).to_vec(),
    };
    let launch = Launch::new("test", vec![Argument::Buffer(bytes)]);
    let launch = Launch { global: vec![items], local: vec![WORKGROUP_SIZE], ..launch };
    let outcome = session.execute(words, launch).unwrap();
    let bytes = outcome.arguments[0].bytes();
    let result = |record: &[u8]| match ty {
        Float::Single => bytemuck::pod_read_unaligned::<f32>(&record[..4]).into(),
        Float::Double => bytemuck::pod_read_unaligned::<f64>(&record[..8]),
    };
    bytes.chunks(bytes.len() / items).take(calls.len()).map(result).collect()
}
