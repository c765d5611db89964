//! Checks each claim that `docs/architecture.md` makes about who may know what.

mod imports;

use std::fs;
use std::path::{Path, PathBuf};

/// Each crate's folder and name, with the project's crates that it may depend on.
const CRATES: [(&str, &str, &str); 16] = [
    ("infer/ir", "ir", ""),
    ("infer/import", "import", "ir"),
    ("infer", "core", "ir"),
    ("driver/abi", "abi", ""),
    ("codegen/targets", "targets", "ir core abi"),
    ("codegen/runtime", "runtime", "ir import"),
    ("codegen/front", "front", "ir import core abi targets runtime"),
    ("codegen/lower", "lower", "ir import core abi targets runtime front"),
    ("codegen", "codegen", "ir core abi targets"),
    ("driver/options", "options", "ir abi targets"),
    ("driver/kernel/macros", "kernel-macros", ""),
    ("driver/kernel", "kernel", "kernel-macros"),
    ("driver/run", "run", "ir abi options kernel"),
    ("driver", "", "ir import core abi targets runtime front lower codegen options run"),
    ("driver/build", "build", ""),
    ("driver/c-api", "c", "import"),
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The Rust files under a folder, by their paths from the root.
fn files_in(folder: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root().join(folder)).unwrap() {
        let path = format!("{folder}/{}", entry.unwrap().file_name().display());
        if root().join(&path).is_dir() {
            files.extend(files_in(&path));
        } else if path.ends_with(".rs") {
            files.push(path);
        }
    }
    files
}

fn product_files() -> impl Iterator<Item = String> {
    CRATES.iter().flat_map(|(folder, ..)| files_in(&format!("{folder}/src")))
}

/// Without those of tests and of build scripts.
fn dependencies(folder: &str) -> Vec<String> {
    let manifest = read(&format!("{folder}/Cargo.toml"));
    let sections = manifest.split("\n[").filter_map(|section| section.split_once('\n'));
    let own = sections.filter(|(title, _)| *title == "dependencies]" || title.ends_with(".dependencies]"));
    own.flat_map(|(_, lines)| lines.lines())
        .filter_map(|line| Some(line.split_once([' ', '.'])?.0.to_owned()))
        .collect()
}

#[test]
fn crates_depend_only_on_those_below_them() {
    for (folder, _, allowed) in CRATES {
        for dependency in dependencies(folder) {
            if let Some(name) = dependency.strip_prefix("spv-infer-") {
                assert!(allowed.split(' ').any(|it| it == name), "{folder} depends on {dependency}");
            }
        }
    }
}

#[test]
fn only_import_knows_llvm_and_infer_knows_no_spirv() {
    for (folder, name, _) in CRATES {
        let has = |wanted: &str| dependencies(folder).iter().any(|it| it == wanted);
        assert_eq!(has("inkwell"), name == "import", "{folder}");
        assert!(!folder.starts_with("infer") || !has("spirv") && !has("rspirv"), "{folder}");
    }
}

/// Each word may occur only in files whose paths start with one of its places.
#[test]
fn some_words_keep_to_their_places() {
    let of_vulkan: &[&str] = &["codegen/targets", "codegen/lower/src/vulkan", "codegen/lower/src/wgsl"];
    let rules: [(&str, &[&str]); 7] = [
        (
            "allow(unsafe_code)",
            &["infer/import/src/llvm", "driver/run", "driver/kernel", "driver/src/cli/run", "driver/c-api"],
        ),
        ("inkwell::", &["infer/import/src/llvm"]),
        ("Api::", &["codegen/targets", "codegen/src/reflect.rs", "driver"]),
        ("is_clvk", of_vulkan),
        ("keeps_to_wgsl", &[of_vulkan, &["codegen/src/emit"]].concat()),
        (".dialect()", &["codegen/targets", "codegen/front", "codegen/src/emit"]),
        ("opt::", &["codegen/lower/src/opt", "driver/src/pipeline/passes.rs"]),
    ];
    let mut strays = Vec::new();
    for file in product_files().filter(|file| !file.ends_with("tests.rs")) {
        let text = read(&file);
        let (code, _tests) = text.split_once("#[cfg(test)]\nmod tests {").unwrap_or((&text, ""));
        for (word, places) in rules {
            if code.contains(word) && !places.iter().any(|place| file.starts_with(place)) {
                strays.push(format!("{file} has `{word}`"));
            }
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn the_optimiser_is_what_o0_leaves_out() {
    let pipeline = read("driver/src/pipeline/passes.rs");
    let passes: Vec<_> = pipeline.lines().filter(|line| line.trim_start().starts_with("pass(")).collect();
    assert!(passes.iter().any(|pass| pass.contains("opt::")));
    for pass in passes {
        assert_eq!(pass.contains("opt::"), pass.contains("OPTIMISING"), "{pass}");
    }
}

#[test]
fn codegen_is_thin() {
    let lines: usize = files_in("codegen/src").iter().map(|file| read(file).lines().count()).sum();
    assert!(lines <= 10_000, "codegen/src has {lines} lines");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for (folder, ..) in CRATES {
        let prefix = format!("{folder}/src/");
        let files = files_in(&format!("{folder}/src"));
        let sources = files.iter().map(|file| (&file[prefix.len()..], read(file)));
        assert_eq!(imports::circle(sources), None, "in {folder}");
    }
}

#[test]
fn a_circle_is_found_through_a_parent_and_a_glob() {
    let circle = |second: &str| {
        let lib = "mod a; mod b; pub use a::A; pub use b::B;";
        let files = [("lib.rs", lib), ("a.rs", "pub struct A(super::B);"), ("b.rs", second)];
        imports::circle(files.into_iter().map(|(name, text)| (name, text.to_owned())))
    };
    assert_eq!(circle("use crate::*; pub struct B(Box<A>);").as_deref(), Some("a -> b -> a"));
    assert_eq!(circle("use crate::*; pub enum B { A }"), None);
}

#[test]
fn a_name_from_another_crate_makes_no_circle() {
    let circle = |lib: &str| {
        let files = [("lib.rs", format!("mod a; use a::A; {lib}")), ("a.rs", "pub struct A(crate::B);".to_owned())];
        imports::circle(files.into_iter())
    };
    assert_eq!(circle("pub use other::B;"), None);
    assert_eq!(circle("define!(B);").as_deref(), Some(" -> a -> "));
}

#[test]
fn the_architecture_page_names_real_files() {
    let page = read("docs/architecture.md");
    let is_path =
        |span: &&str| ["infer/", "codegen/", "driver/", "tests/", "examples/"].iter().any(|it| span.starts_with(it));
    let paths: Vec<&str> = page.split('`').filter(is_path).collect();
    assert!(paths.len() > 40);
    let missing: Vec<_> = paths.into_iter().filter(|path| !root().join(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}
