use std::process::Command;

use spv_infer_tests::device::{run_validated, use_test_drivers};

fn program(part: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spv-infer-crate-tests"));
    command.arg(part);
    command
}

#[test]
fn kernels_compute_what_they_do_on_the_cpu() {
    let output = run_validated(program("kernels")).unwrap();
    assert_eq!(output.stdout, b"they agree\n", "{output:?}");
}

#[test]
fn shaders_draw_what_they_do_on_the_cpu() {
    let mut command = program("shaders");
    use_test_drivers(&mut command, &std::env::temp_dir()).unwrap();
    let output = command.output().unwrap();
    assert_eq!(output.stdout, b"they agree\n", "{output:?}");
}
