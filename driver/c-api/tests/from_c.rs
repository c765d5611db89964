//! Builds the library as a user does, and calls it from C.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use spv_infer_tests::tools;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_the_generated_one() {
    let path = Path::new(CRATE).join("include/spv_infer.h");
    let config = cbindgen::Config::from_root_or_default(CRATE);
    let bindings = cbindgen::Builder::new().with_config(config).with_src(format!("{CRATE}/src/lib.rs")).generate();
    let has_changed = bindings.unwrap().write_to_file(&path);
    assert!(!has_changed, "{} was out of date, and has been written again", path.display());
}

#[test]
#[ignore = "it builds the library"]
fn it_works_beside_another_llvm_and_exports_only_its_own_names() {
    let folder = tempfile::tempdir().unwrap();
    let shell = |line: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&folder).env("CRATE", CRATE).env("ROOT", format!("{CRATE}/../.."));
        command.env("PKG_CONFIG_PATH", "prefix/lib/pkgconfig").env("LD_LIBRARY_PATH", "prefix/lib");
        tools::run(&mut command, &[], Duration::from_secs(1200)).unwrap()
    };
    shell(r#""$ROOT/scripts/install-c-api" prefix dev"#);
    let exported =
        String::from_utf8(shell("nm --dynamic --defined-only --just-symbols prefix/lib/libspvinfer.so")).unwrap();
    assert!(exported.lines().count() >= 8 && exported.lines().all(|name| name.starts_with("spv_infer_")), "{exported}");

    let flags = "-Wall -Werror $(pkg-config --cflags --libs spv-infer)";
    shell(&format!(r#"cc "$CRATE/tests/beside_llvm.c" {flags} -l:libLLVM-15.so.1 -lm -o beside"#));
    shell(r#"llvm-as-22 < "$ROOT/examples/saxpy.ll" > saxpy.bc"#);
    assert_eq!(shell("./beside saxpy.bc"), b"done\n");

    shell(&format!(r#"cc "$ROOT/examples/embed.c" {flags} -o embed"#));
    let source = spv_infer::Source::new("saxpy.bc", fs::read(folder.path().join("saxpy.bc")).unwrap());
    let expected = spv_infer::compile(&[source], &spv_infer::Options::default()).unwrap();
    assert_eq!(shell("./embed saxpy.bc"), expected.bytes());
}
