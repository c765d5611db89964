//! Every maths function beside the host's, on edge values and seeded ones, in each language and each profile.
//!
//! All languages share most of their code, and the driver's compiler takes most of the time. So OpenCL C's floats run in
//! every profile, and each other kernel in one, by turns. `SPV_INFER_ALL_MATHS` runs every combination.

mod functions;
mod host;
mod judge;
mod kernels;
mod operands;
mod worst_device;

use functions::{FUNCTIONS, Function};
use judge::Judge;
use kernels::{Language, Variant};
use operands::{Float, Operands, operands_of};
use spv_infer_tests::device::{Device, Session};

/// A driver's time grows with the square of a kernel's length.
const FUNCTIONS_IN_A_KERNEL: usize = 8;

const PLAIN: Variant = Variant { device: Device::Vulkan, flags: "", splits_fma: false };
const FUSED: Variant = Variant { flags: "--with fusedMultiplyAdd", ..PLAIN };
const DESKTOP: Variant = Variant { flags: "--profile desktop", splits_fma: true, ..PLAIN };
const ANDROID: Variant = Variant { flags: "--profile android", ..PLAIN };
const MOLTENVK: Variant = Variant { flags: "--profile moltenvk", ..PLAIN };
const WEBGPU: Variant = Variant { device: Device::WebGpu, ..PLAIN };

fn variants(Judge { language, ty }: Judge, turn: usize) -> Vec<Variant> {
    let all: &[Variant] = match ty {
        Float::Single => &[PLAIN, DESKTOP, ANDROID, MOLTENVK, WEBGPU, FUSED],
        Float::Double => &[PLAIN, DESKTOP, FUSED, Variant { flags: "--with shaderFloat64", ..WEBGPU }],
    };
    match (language, ty) {
        _ if std::env::var_os("SPV_INFER_ALL_MATHS").is_some() => all.to_vec(),
        (Language::OpenCl, Float::Single) => all[..5].to_vec(),
        // With each `fma` emulated, these take the driver minutes.
        (Language::Libdevice, Float::Double) => vec![FUSED],
        // The functions that only CUDA has are other code on a device without doubles.
        (Language::Cuda, Float::Single) => vec![all[2 + turn % 3]],
        _ => vec![all[turn % all.len()]],
    }
}

/// A few lines for each function that is wrong.
fn faults(judge: Judge, functions: &[&Function], calls: &[(usize, Operands)], results: &[f64]) -> Vec<String> {
    let mut wrong = vec![Vec::new(); functions.len()];
    for (&(index, x), &found) in calls.iter().zip(results) {
        wrong[index].extend(judge.fault(functions[index], x, found));
    }
    let describe = |(function, wrong): (&&Function, Vec<String>)| {
        let shown: String = wrong.iter().step_by(wrong.len().div_ceil(4)).map(|it| format!("\n    {it}")).collect();
        format!("{} is wrong {} times:{shown}", function.call, wrong.len())
    };
    functions.iter().zip(wrong).filter(|(_, wrong)| !wrong.is_empty()).map(describe).collect()
}

fn check(language: Language, ty: Float) {
    let judge = Judge { language, ty };
    let mut sessions = [Device::Vulkan, Device::WebGpu].map(Session::new);
    let functions: Vec<&Function> = FUNCTIONS.iter().filter(|function| language.has(function)).collect();
    let mut report = Vec::new();
    for (turn, functions) in functions.chunks(FUNCTIONS_IN_A_KERNEL).enumerate() {
        let source = language.source(ty, functions);
        let calls_of = |index| operands_of(functions[index], ty).into_iter().map(move |x| (index, x));
        let calls: Vec<_> = (0..functions.len()).flat_map(calls_of).collect();
        for variant in variants(judge, turn) {
            let session = sessions.iter_mut().find(|session| session.device == variant.device).unwrap();
            let results = kernels::run(session, &variant.compile(&source), ty, &calls);
            let faults = faults(judge, functions, &calls, &results);
            report.extend(faults.iter().map(|fault| format!("{} {}: {fault}", variant.device.target(), variant.flags)));
        }
    }
    assert!(report.is_empty(), "\n{}", report.join("\n"));
}

macro_rules! tests {
    ($($name:ident: $language:ident $ty:ident,)*) => {
        $(#[test] #[ignore = "long"] fn $name() { check(Language::$language, Float::$ty) })*
    };
}

tests! {
    opencl_floats: OpenCl Single,
    opencl_doubles: OpenCl Double,
    libm_floats: C Single,
    libm_doubles: C Double,
    libdevice_floats: Libdevice Single,
    libdevice_doubles: Libdevice Double,
    cuda_floats: Cuda Single,
    cuda_doubles: Cuda Double,
}
