//! Holds the compiler against LLVM's own table of target-independent intrinsics. Each is either called by a file test
//! that compiles, or listed in `docs/limits.md` with the reason why it is refused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use spv_infer_import::LLVM_RELEASE;
use spv_infer_tests::case::Case;
use spv_infer_tests::tools;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each word of a text that starts with `llvm.`.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"._*".contains(c)).filter(|word| word.starts_with("llvm."))
}

fn llvms_table() -> BTreeSet<String> {
    let prefix = env::var_os(format!("LLVM_SYS_{LLVM_RELEASE}1_PREFIX")).map(PathBuf::from);
    let program = prefix.map_or(format!("llvm-config-{LLVM_RELEASE}").into(), |prefix| prefix.join("bin/llvm-config"));
    let folder = String::from_utf8(tools::run(Command::new(program).arg("--includedir"), &[], tools::TIMEOUT).unwrap());
    // Those of each target are in a header of their own.
    let header = fs::read_to_string(Path::new(folder.unwrap().trim()).join("llvm/IR/IntrinsicEnums.inc")).unwrap();
    names_in(&header).map(String::from).collect()
}

/// The intrinsic that a name with type suffixes stands for, which is the longest that starts it.
fn without_suffixes<'t>(table: &'t BTreeSet<String>, mut name: &str) -> Option<&'t String> {
    while !table.contains(name) {
        name = name.rsplit_once('.')?.0;
    }
    table.get(name)
}

#[test]
fn each_intrinsic_is_lowered_or_is_a_documented_limit() {
    let table = llvms_table();
    assert!(table.len() > 400 && table.contains("llvm.ctpop"), "the header lists only {}", table.len());

    let mut lowered = BTreeSet::new();
    for case in Case::find_all(&Path::new(ROOT).join("cases")).unwrap() {
        let text = String::from_utf8_lossy(&fs::read(&case.path).unwrap()).into_owned();
        if case.path.extension().is_some_and(|extension| extension == "ll") && !text.contains("REFUSED") {
            let calls = text.lines().filter(|line| line.contains("call ") && !line.trim_start().starts_with(';'));
            lowered.extend(calls.flat_map(names_in).filter_map(|name| without_suffixes(&table, name)));
        }
    }
    let limits = fs::read_to_string(Path::new(ROOT).join("../docs/limits.md")).unwrap();
    let section = limits.split("\n## ").find(|section| section.starts_with("Intrinsics that are refused")).unwrap();
    let rows = section.lines().filter(|row| LLVM_RELEASE >= 23 || !row.starts_with("| In LLVM 23"));
    let patterns: Vec<&str> = rows.flat_map(names_in).collect();
    let matches =
        |pattern: &str, name: &str| pattern.strip_suffix('*').map_or(pattern == name, |it| name.starts_with(it));
    let is_listed = |name: &str| patterns.iter().any(|pattern| matches(pattern, name));

    let forgotten: Vec<_> = table.iter().filter(|name| !lowered.contains(name) && !is_listed(name)).collect();
    assert!(forgotten.is_empty(), "neither tested nor listed: {forgotten:?}");
    let outdated: Vec<_> = lowered.iter().filter(|name| is_listed(name)).collect();
    assert!(outdated.is_empty(), "listed as refused, though lowered: {outdated:?}");
    let unknown: Vec<_> = patterns.iter().filter(|pattern| !table.iter().any(|name| matches(pattern, name))).collect();
    assert!(unknown.is_empty(), "listed, though LLVM has none: {unknown:?}");
}
