use std::path::Path;
use std::process::Command;

use spv_infer_tests::{device, tools};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn draw(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scene"));
    device::use_test_drivers(command.current_dir(folder).args(arguments), folder).unwrap();
    String::from_utf8(tools::run(&mut command, &[], tools::TIMEOUT).unwrap()).unwrap()
}

#[test]
fn rust_draws_what_glsl_does() {
    let folder = tempfile::tempdir().unwrap();
    assert!(draw(folder.path(), &[]).contains("GLSL differs by at most"));
    let length = folder.path().join("scene.png").metadata().unwrap().len();
    assert!(length > 20_000, "a picture of {length} bytes has no torus");
}

#[test]
#[ignore = "it builds spv-compile"]
fn cpp_builds_with_cmake_and_draws_the_same_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &mut Command| tools::run(command, &[], std::time::Duration::from_secs(1200)).unwrap();
    run(Command::new(env!("CARGO")).args(["build", "--locked", "-p", "spv-infer", "--bin", "spv-compile"]));
    let compiler = Path::new(env!("CARGO_BIN_EXE_scene")).with_file_name("spv-compile");
    let settings =
        [format!("-DSpvInfer_DIR={CRATE}/../../driver/cmake"), format!("-DSPV_COMPILE={}", compiler.display())];
    run(Command::new("cmake").current_dir(&folder).args(settings).arg(format!("{CRATE}/cpp")));
    run(Command::new("cmake").current_dir(&folder).args(["--build", "."]));
    assert!(draw(folder.path(), &["shaders.spv"]).contains("shaders.spv differs by at most 0 in 255"));
}
