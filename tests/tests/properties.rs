//! The checks that the fuzz targets make, on seeded input. `PROPTEST_CASES` asks for more cases.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use spv_infer::Target;
use spv_infer_tests::device::{Device, Session};
use spv_infer_tests::generate::{bytes_from_seed, instruction_call};
use spv_infer_tests::oracle::{self, Variant};

fn cases_or(usual: u32) -> u32 {
    std::env::var("PROPTEST_CASES").map_or(usual, |_| Config::default().cases)
}

fn holds(cases: u32, check: impl Fn(&[u8]) -> anyhow::Result<()>) {
    let cases = cases_or(cases);
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 0..1500), |bytes| {
        check(&bytes).map_err(|error| TestCaseError::fail(format!("{error:#}")))
    });
    if let Err(error) = outcome {
        panic!("{}", error.to_string().split("minimal failing input").next().unwrap_or_default());
    }
}

#[test]
fn erased_types_are_found_again() {
    holds(200, oracle::well_typed);
}

#[test]
fn any_constraints_have_one_answer_in_every_order() {
    holds(100, oracle::constraints);
}

#[test]
fn the_check_for_fallbacks_can_fail() {
    let unused = "target triple = \"spir64\"\ndefine spir_kernel void @test(ptr addrspace(1) %unused) { ret void }";
    assert!(oracle::has_no_fallback(unused, Target::OPENCL).is_err());
    assert!(oracle::has_no_fallback(unused, Target::VULKAN).is_ok());
}

#[test]
fn any_graph_is_structured() {
    holds(150, oracle::structured);
}

#[test]
fn generated_programs_compile() {
    holds(60, oracle::generated);
}

#[test]
fn printed_ir_parses_to_the_same() {
    holds(12, oracle::generated_round_trips);
}

#[test]
fn mutated_programs_compile_or_are_refused() {
    holds(60, oracle::mutated);
}

#[test]
fn arbitrary_names_break_nothing() {
    holds(100, oracle::names);
}

#[test]
fn ptx_that_is_nearly_right_breaks_nothing() {
    let cases = cases_or(400);
    let mut accepted = 0;
    let mut failures = Vec::new();
    for seed in 0..cases {
        let input = spv_infer_tests::generate::ptx_statement(&bytes_from_seed(seed.into()));
        match std::panic::catch_unwind(|| oracle::ptx(input.as_bytes())) {
            Ok(Ok(is_accepted)) => accepted += u32::from(is_accepted),
            Ok(Err(error)) => failures.push(format!("{input}: {}", error.root_cause())),
            Err(_) => failures.push(format!("{input}: a panic")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(accepted > cases / 5, "only {accepted} of {cases} statements got past the parser and the table");
}

#[test]
fn instructions_called_at_any_types_break_nothing() {
    let mut failures = Vec::new();
    for (instruction, index) in rspirv::grammar::INSTRUCTION_TABLE.iter().zip(0..) {
        for round in 0..cases_or(3) {
            let input = instruction_call(instruction, &bytes_from_seed(index << 32 | u64::from(round)));
            match std::panic::catch_unwind(|| oracle::names(&input)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => failures.push(format!("{}: {}", input.escape_ascii(), error.root_cause())),
                Err(_) => failures.push(format!("{}: a panic", input.escape_ascii())),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_access_lands_in_its_region() {
    let mut checked = 0;
    for seed in 0..cases_or(60) {
        let outcome = oracle::regions(&bytes_from_seed(seed.into()));
        checked += outcome.unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
    }
    assert!(checked > 0, "no access was traced");
}

#[test]
fn host_and_drivers_agree() {
    let mut sessions = [Device::OpenCl, Device::Vulkan].map(Session::new);
    for seed in 0..20 {
        let outcome = oracle::differential(&bytes_from_seed(seed), Variant::of_seed(seed), &mut sessions);
        outcome.unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
    }
}
