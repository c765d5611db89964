//! The analysis of regions against the addresses that programs really access.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv_infer_tests::oracle::regions(bytes).map(drop).unwrap());
