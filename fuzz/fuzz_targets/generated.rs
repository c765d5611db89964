//! Well-defined programs through the whole compiler, for both targets.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv_infer_tests::oracle::generated(bytes).unwrap());
