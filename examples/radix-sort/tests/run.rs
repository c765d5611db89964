use std::process::Command;

#[test]
fn the_device_sorts_as_the_cpu_does() {
    let output = spv_infer_tests::device::run_validated(Command::new(env!("CARGO_BIN_EXE_radix-sort"))).unwrap();
    assert!(output.stdout.ends_with(b"sorted 100000 numbers as the CPU does\n"), "{output:?}");
}
