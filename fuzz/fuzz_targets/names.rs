//! The parsers of mangled names, built-in names, type names in metadata and printf formats.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv_infer_tests::oracle::names(bytes).unwrap());
