//! The parser and the instructions of inline PTX. The bytes are tried as text, and as choices for the generator.

#![no_main]

use spv_infer_tests::{generate, oracle};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    oracle::ptx(bytes).unwrap();
    oracle::ptx(generate::ptx_statement(bytes).as_bytes()).unwrap();
});
