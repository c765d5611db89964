//! The structurizer on arbitrary graphs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv_infer_tests::oracle::structured(bytes).unwrap());
