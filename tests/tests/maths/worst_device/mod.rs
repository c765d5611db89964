//! A sample of `scripts/check-maths`, which runs the C files of this folder.

use std::process::Command;

/// About 130,000 trials of each function, beside its edges.
const STRIDE: &str = "32749";

fn check(width: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/check-maths");
    let output = Command::new(script).args([width, STRIDE]).output().unwrap();
    let [report, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "\n{report}{errors}");
    assert_eq!(report.matches("\nsqrt ").count(), 2, "it must run with and without fusing:\n{report}");
}

#[test]
fn floats_keep_their_bounds() {
    check("32");
}

#[test]
fn doubles_keep_their_bounds() {
    check("64");
}
