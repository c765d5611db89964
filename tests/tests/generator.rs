//! The generators are oracles for other tests, so LLVM checks them here.

use arbitrary::Unstructured;
use spv_infer_tests::generate::{Spelling, WORDS, WellTyped, bytes_from_seed, host, program_with_heap, shrink};

fn program_from(bytes: &[u8]) -> String {
    program_with_heap(&mut Unstructured::new(bytes))
}

/// An optimiser that meets undefined behaviour or poison tends to change the result.
fn check_well_defined(module: &str) -> Result<(), String> {
    let expected = host::run(module)?;
    for level in [1, 2] {
        if host::run(&host::optimise(module, level)?)? != expected {
            return Err(format!("-O{level} changes the result"));
        }
    }
    Ok(())
}

/// `GENERATOR_SEEDS=100..600` checks other seeds.
#[test]
fn optimisation_keeps_the_result_of_a_program() {
    let seeds = std::env::var("GENERATOR_SEEDS").unwrap_or("0..12".into());
    let (start, end) = seeds.split_once("..").expect("a range of seeds");
    let failures: Vec<_> = (start.parse().unwrap()..end.parse().unwrap())
        .filter_map(|seed| {
            let error = check_well_defined(&program_from(&bytes_from_seed(seed))).err()?;
            Some(format!("seed {seed}: {error}"))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn input_may_end_anywhere() {
    assert_eq!(host::run(&program_from(&[])).unwrap(), [0; WORDS]);
    assert_eq!(program_from(&[0; 500]), program_from(&[]));
    for seed in 0..20 {
        host::verify(&program_from(&bytes_from_seed(seed)[..10 * seed as usize])).unwrap();
    }
}

#[test]
fn programs_are_moderate_and_reach_the_hard_constructs() {
    let programs: Vec<_> = (0..1500).map(|seed| program_from(&bytes_from_seed(seed))).collect();
    let moderate = programs.iter().filter(|text| (50..=400).contains(&text.lines().count())).count();
    assert!(moderate >= 1200, "only {moderate} programs are of moderate size");
    let constructs = "phi ptr;phi %struct;switch;inttoptr;addrspacecast;byval;sret;ret ptr;store ptr;null;<{;x ptr;x i1>;\
                      i200;memcpy;memmove;memset;cmpxchg;with.overflow;vector.reduce;getelementptr inbounds (;@free(ptr addrspace(1) %;\
                      @realloc(ptr addrspace(1) %;icmp sgt i32 %fuel;%callee;\
                      define internal spir_func i64 @callback;load volatile i32";
    for construct in constructs.split(';') {
        assert!(programs.iter().any(|text| text.contains(construct)), "no program has `{construct}`");
    }
}

#[test]
fn shrinking_keeps_the_fault_and_little_else() {
    let fails = |bytes: &[u8]| program_from(bytes).contains("inttoptr");
    let bytes = (0..).map(bytes_from_seed).find(|bytes| fails(bytes)).unwrap();
    let small = shrink(&bytes, fails);
    assert!(fails(&small));
    assert!(program_from(&small).lines().count() < 50, "{}", program_from(&small));
}

#[test]
fn every_rendering_of_a_well_typed_program_verifies() {
    let mut reordered = 0;
    for seed in 0..20 {
        let program = WellTyped::generate(&mut Unstructured::new(&bytes_from_seed(seed)));
        let typed = program.render(Spelling::Typed, None);
        let shuffled = program.render(Spelling::Typed, Some(seed));
        let bytes = program.render(Spelling::ByteOffsets, Some(seed));
        for rendering in [&typed, &shuffled, &bytes] {
            host::verify(&rendering.text).unwrap_or_else(|error| panic!("{error}\n{}", rendering.text));
        }
        assert_eq!(typed.pointees, shuffled.pointees);
        assert!(typed.pointees.iter().zip(&bytes.pointees).all(|(typed, bytes)| typed.determined >= bytes.determined));
        reordered += usize::from(typed.text != shuffled.text);
    }
    assert!(reordered >= 10);
}
