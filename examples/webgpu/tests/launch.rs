use std::process::Command;

#[test]
fn wgpu_runs_the_kernel() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_webgpu-kernel"));
    let cache = std::env::temp_dir();
    spv_infer_tests::device::use_test_drivers(&mut command, &cache).unwrap();
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "y: [10.5, 20.5, 30.5, 40.5]\n", "{output:?}");
}
