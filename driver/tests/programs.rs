//! `spv-compile` and `spv-infer`, as a user runs them.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const COMPILE: &str = env!("CARGO_BIN_EXE_spv-compile");
const INFER: &str = env!("CARGO_BIN_EXE_spv-infer");
const SAXPY: &str = include_str!("../../examples/saxpy.ll");

struct Folder(TempDir);

impl Folder {
    fn with(input: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.0.path().join("in.ll"), input).unwrap();
        folder
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, program: &str, arguments: &str) -> Output {
        self.command(program, arguments).output().unwrap()
    }

    fn succeeds(&self, program: &str, arguments: &str) -> String {
        let output = self.run(program, arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

#[track_caller]
fn assert_refused(output: &Output, wanted: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(wanted.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn bad_input_is_refused_and_leaves_the_output() {
    let unverified = "define i32 @f() {\n  %a = add i32 %a, 1\n  ret i32 %a\n}";
    let assembly = "define spir_kernel void @k() {\n  call void asm \"nop\", \"\"()\n  ret void\n}";
    let cases: [(&[u8], &[&str]); 6] = [
        (b"", &["empty", "in.ll"]),
        (b"\nint main() {}", &["not valid LLVM IR", "in.ll:2:1"]),
        (b"BC\xc0\xde\x35\x14\x00\x00", &["bitcode is truncated"]),
        (b"\xff\xfe;\0", &["UTF-16"]),
        (unverified.as_bytes(), &["verifier", "%a = add"]),
        (assembly.as_bytes(), &["inline assembly", "@k"]),
    ];
    for (input, wanted) in cases {
        let folder = Folder::with(input);
        fs::write(folder.0.path().join("in.spv"), "old").unwrap();
        assert_refused(&folder.run(COMPILE, "in.ll"), wanted);
        assert_eq!(folder.read("in.spv"), b"old");
    }
    assert_refused(&Folder::with(SAXPY).run(COMPILE, "gone.ll"), &["cannot read gone.ll"]);
    assert_refused(&Folder::with(SAXPY).run(COMPILE, "in.ll --entry nope"), &["@nope", "@saxpy"]);
    assert_refused(&Folder::with(SAXPY).run(INFER, "why in.ll saxpy a"), &["%a is not a pointer"]);
}

#[test]
fn a_crash_in_llvm_is_a_refusal() {
    let overflows_the_stack = format!("@g = global {}", "{".repeat(1 << 23));
    assert_refused(&Folder::with(overflows_the_stack).run(COMPILE, "in.ll"), &["LLVM crashed while reading"]);
}

#[test]
fn a_wrong_command_line_has_status_two() {
    for arguments in ["", "in.ll --target metal", "in.ll --feature teleport"] {
        assert_eq!(Folder::with(SAXPY).run(COMPILE, arguments).status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    for (options, wanted) in [
        ("--profile clvk --host plain", "names its host"),
        ("--with shaderInt64 --without shaderInt64", "both to have shaderInt64 and to lack it"),
        ("--target vulkan --feature subgroups-of-32 --without shaderMaximalReconvergence", "maximal-reconvergence"),
        ("--target opencl --feature variable-pointers", "is Vulkan's"),
        ("--target opencl --profile android", "is Vulkan's"),
        ("--target opencl --device-floats", "is Vulkan's"),
        ("--target opencl --host clvk", "only modules for Vulkan"),
        ("--target vulkan --local-bytes 4", "is WebGPU's"),
        ("--host clvk --abi panics", "does not provide"),
    ] {
        let output = Folder::with(SAXPY).run(COMPILE, &format!("in.ll {options}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(wanted), "{options}: {message}");
    }
}

#[test]
fn a_file_saved_on_windows_and_standard_input_give_the_same_bytes() {
    let clean = Folder::with(SAXPY);
    let windows = Folder::with(format!("\u{feff}{}", SAXPY.replace('\n', "\r\n")));
    clean.succeeds(COMPILE, "in.ll");
    windows.succeeds(COMPILE, "in.ll");
    assert_eq!(clean.read("in.spv"), windows.read("in.spv"));
    let mut child = clean.command(COMPILE, "-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SAXPY.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, clean.read("in.spv"));
}

#[test]
fn a_full_disk_is_reported_and_a_closed_pipe_is_not() {
    let folder = Folder::with(SAXPY);
    assert_refused(&folder.run(COMPILE, "in.ll --reflect /dev/full"), &["cannot write /dev/full"]);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1, "a failed run leaves no file");
    for (program, arguments) in [(COMPILE, "in.ll -S"), (INFER, "dump in.ll")] {
        let full = fs::File::create("/dev/full").unwrap();
        assert_refused(&folder.command(program, arguments).stdout(full).output().unwrap(), &["cannot write"]);
        let (_, closed) = std::io::pipe().unwrap();
        let output = folder.command(program, arguments).stdout(closed).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn reports_come_in_each_format() {
    let folder = Folder::with(
        SAXPY.replace("%y", r#"%"y\22\5C<""#).replace(r#"<".at"#, r#"<.at""#).replace(r#"<".value"#, r#"<.value""#),
    );
    let json: serde_json::Value = serde_json::from_str(&folder.succeeds(INFER, "dump in.ll --format json")).unwrap();
    assert_eq!((&json["format"], &json["version"]), (&"spv-infer-report".into(), &1.into()));
    let pointer = &json["functions"][0]["pointers"][1];
    assert_eq!(
        (&pointer["name"], &pointer["pointee"], &pointer["space"]),
        (&"y\"\\<".into(), &"float".into(), &"global".into())
    );
    assert_eq!(json["summary"], serde_json::json!({"pointers": 4, "casts": 0, "fallbacks": 0}));
    assert!(folder.succeeds(INFER, "dump in.ll --format dot").contains(r#"[label="%\"y\\22\\5C<\"\nfloat"]"#));
    assert!(!folder.succeeds(INFER, "dump in.ll --function saxpy").contains('\x1b'));
    let coloured =
        folder.command(INFER, "dump in.ll").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(coloured.stdout.contains(&0x1b));
}

#[test]
fn the_programs_describe_themselves() {
    let folder = Folder::with(SAXPY);
    for (program, completions) in [(COMPILE, "--completions bash"), (INFER, "completions zsh")] {
        assert!(folder.succeeds(program, "--version").contains(&format!("(LLVM {}.", spv_infer_import::LLVM_RELEASE)));
        assert!(folder.succeeds(program, "--help").contains("Examples:"));
        assert!(folder.succeeds(program, completions).contains("--target"));
    }
    let timings = String::from_utf8(folder.run(COMPILE, "in.ll --timings").stderr).unwrap();
    assert!(["parse and verify", "solve", "emit", "total"].iter().all(|phase| timings.contains(phase)), "{timings}");
}

#[test]
fn no_output_replaces_an_input_or_the_other_output() {
    let folder = Folder::with(SAXPY);
    let path = |name: &str| folder.0.path().join(name);
    symlink("in.ll", path("link")).unwrap();
    symlink("new", path("dangling")).unwrap();
    fs::hard_link(path("in.ll"), path("twin")).unwrap();
    let absolute = format!("in.ll -o {}", path("in.ll").display());
    for arguments in ["in.ll -o ./in.ll", &absolute, "in.ll -o link", "link -o twin", "in.ll --reflect in.ll"] {
        assert_refused(&folder.run(COMPILE, arguments), &["both an input and the output"]);
    }
    let mut redirected = folder.command(COMPILE, "- -o in.ll");
    assert_refused(&redirected.stdin(fs::File::open(path("in.ll")).unwrap()).output().unwrap(), &["both an input"]);
    let appended = fs::File::options().append(true).open(path("in.ll")).unwrap();
    assert_refused(&folder.command(COMPILE, "in.ll -S").stdout(appended).output().unwrap(), &["both an input"]);
    for arguments in ["in.ll -o new --reflect ./new", "in.ll -o dangling --reflect new", "in.ll --reflect in.spv"] {
        assert_refused(&folder.run(COMPILE, arguments), &["two outputs", "--reflect"]);
    }
    assert_eq!(folder.read("in.ll"), SAXPY.as_bytes());
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 4, "a refused run makes no file");
    folder.succeeds(COMPILE, "in.ll -o /dev/null --reflect /dev/null");
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = Folder::with(SAXPY);
    let path = |name: &str| folder.0.path().join(name);
    symlink("real.spv", path("link.spv")).unwrap();
    folder.succeeds(COMPILE, "in.ll -o link.spv");
    let module = folder.read("real.spv");
    fs::write(path("real.spv"), "old").unwrap();
    fs::set_permissions(path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    folder.succeeds(COMPILE, "in.ll -o link.spv");
    assert_eq!(folder.read("real.spv"), module);
    assert_eq!(fs::metadata(path("real.spv")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(path("link.spv").is_symlink());
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let folder = Folder::with(SAXPY);
    let assembly = folder.succeeds(COMPILE, "in.ll -S");
    for (name, descriptor) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3)] {
        fs::write(folder.0.path().join("log"), "earlier\n").unwrap();
        let script = format!("\"$0\" in.ll -S -o {name} {descriptor}>> log");
        assert!(folder.command("sh", "-c").args([&script, COMPILE]).status().unwrap().success());
        assert_eq!(String::from_utf8(folder.read("log")).unwrap(), format!("earlier\n{assembly}"), "{name}");
    }
}

#[test]
fn a_file_of_another_format_is_refused_by_its_name() {
    let two_modules = [&b"BC\xc0\xde"[..], &[0x21, 0x0c, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0].repeat(2)].concat();
    let cases: [(&[u8], &[&str]); 5] = [
        (b"\x7fELF\x02\x01", &["an object file", "-emit-llvm"]),
        (b"!<arch>\n/", &["an archive"]),
        (b"\x03\x02\x23\x07\0\0\x01\0", &["SPIR-V already"]),
        (&two_modules, &["holds 2 modules"]),
        (b"define void @make(i32* sret %result) { ret void }", &["not valid LLVM IR", "pass its bitcode"]),
    ];
    for (input, wanted) in cases {
        assert_refused(&Folder::with(input).run(COMPILE, "in.ll"), wanted);
    }
}

#[test]
fn print_after_shows_the_module_between_passes() {
    let folder = Folder::with(SAXPY);
    let output = folder.run(COMPILE, "in.ll --print-after import --print-after lower-pointers --print-after storage");
    assert!(output.status.success());
    let printed = String::from_utf8(output.stderr).unwrap();
    let (imported, typed) = printed.split_once("; after lower-pointers").unwrap();
    assert!(imported.starts_with("; after import") && imported.contains("%x.1: ptr(1),"), "{imported}");
    assert!(typed.contains("%x.1: ptr(1, float),"), "{typed}");
    assert!(typed.ends_with("; storage does not run for this input, target and level\n"), "{typed}");
    assert_eq!(folder.run(COMPILE, "in.ll --print-after nonsense").status.code(), Some(2));
}
