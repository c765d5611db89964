//! The solver on arbitrary constraint sets.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv_infer_tests::oracle::constraints(bytes).unwrap());
