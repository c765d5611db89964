//! Reports on modules that are too long to write out as files, and the views that file tests do not read.

use serde_json::{Value, json};
use spv_infer::{Options, Report, Source};

fn report(functions: &str) -> Report {
    let text = format!("target triple = \"spir64-unknown-unknown\"\n{functions}");
    spv_infer::infer(&[Source::new("report.ll", text)], &Options::default()).unwrap()
}

fn document(functions: &str) -> Value {
    serde_json::from_str(&report(functions).json()).unwrap()
}

#[test]
fn a_pointer_behind_many_loads_has_its_type() {
    let loads: String = (0..40).map(|at| format!("%p{} = load ptr, ptr %p{at}\n", at + 1)).collect();
    let document = document(&format!("define void @f(ptr %p0) {{\n{loads}store half 1.0, ptr %p40\nret void }}"));
    assert_eq!(document["summary"], json!({ "pointers": 41, "casts": 0, "fallbacks": 0 }));
    assert_eq!(document["functions"][0]["pointers"][0]["pointee"], format!("half{}", "*".repeat(40)));
}

#[test]
fn a_long_struct_is_built_from_byte_offsets_in_two_functions() {
    let ty = |at: usize| ["i32", "float", "i16"][at % 3];
    let function = |name: &str, first: usize| {
        let load = |at| format!("%m{at} = getelementptr i8, ptr %p, i64 {}\nload {}, ptr %m{at}\n", 4 * at, ty(at));
        format!(
            "define void @{name}(ptr %p) {{\n{}ret void }}\n",
            (first..500).step_by(2).map(load).collect::<String>()
        )
    };
    let both = "define void @both(ptr %p) { call void @even(ptr %p)\ncall void @odd(ptr %p)\nret void }";
    let document = document(&(function("even", 0) + &function("odd", 1) + both));
    assert_eq!(document["summary"], json!({ "pointers": 503, "casts": 0, "fallbacks": 0 }));
    let members: Vec<Value> = (0..500)
        .map(|at| json!({ "offset": 4 * at, "type": ty(at), "evidence": "accessed", "clashed": false }))
        .collect();
    assert_eq!(document["structs"], json!([{ "type": "%s1", "size": 2000, "members": members }]));
}

#[test]
fn the_summary_has_signatures_and_the_commonest_cause_of_casts_first() {
    let accesses = |types: &[&str]| types.iter().map(|ty| format!("load {ty}, ptr %p\n")).collect::<String>();
    let code = accesses(&["double", "double", "double", "i16", "i64", "i64"]);
    let summary = report(&format!("define void @f(ptr %p) {{\n{code}ret void }}")).summary();
    let headings: Vec<&str> = summary.lines().filter(|line| !line.is_empty() && !line.starts_with(' ')).collect();
    let expected = [
        "void @f(double* %p)",
        "2 casts from double to i64, first of %p in @f",
        "1 cast from double to i16, first of %p in @f",
        "1 pointer, 3 casts, 0 fallbacks",
    ];
    assert_eq!(headings, expected);
}

#[test]
fn why_follows_a_type_through_a_call_and_through_memory() {
    let functions = "
        @saved = global ptr null
        define void @save(ptr %p) { store ptr %p, ptr @saved  ret void }
        define void @use() { %q = load ptr, ptr @saved  store half 1.0, ptr %q  ret void }
        define void @start(ptr %given) { call void @save(ptr %given)  ret void }";
    let why = report(functions).why("start", "given").unwrap();
    let steps = ["points to half", "call void @save(ptr %given)", "store ptr %p, ptr @saved", "store half 1.0, ptr %q"];
    let positions = steps.map(|step| why.find(step).unwrap_or_else(|| panic!("`{step}` is missing in:\n{why}")));
    assert!(positions.is_sorted(), "{why}");
}

#[test]
fn a_callback_takes_the_type_that_is_passed_through_its_slot() {
    let functions = "
        @handler = global ptr @ignore
        define void @ignore(ptr %unused) { ret void }
        define void @notify(ptr %event) {
          store half 1.0, ptr %event
          %handler = load ptr, ptr @handler
          call void %handler(ptr %event)
          ret void
        }";
    assert!(report(functions).text().contains("void @ignore(half* %unused)"));
}

#[test]
fn a_function_in_a_cycle_keeps_its_own_type_against_a_caller() {
    let functions = "
        %tree = type { double, ptr }
        define void @a_walk(ptr %node) {
          %link = getelementptr %tree, ptr %node, i64 0, i32 1
          call void @b_visit()
          ret void
        }
        define void @b_visit() { %other = alloca i16  call void @a_walk(ptr %other)  ret void }";
    assert!(report(functions).text().contains("void @a_walk(%tree* %node)"));
}

#[test]
fn a_padded_initialiser_fills_the_struct_that_the_code_names() {
    let functions = "
        %entry = type { i32, ptr }
        @scale = global half 1.0
        @first = global { i32, [4 x i8], ptr } { i32 1, [4 x i8] zeroinitializer, ptr @scale }
        define ptr @value(ptr %e) { %at = getelementptr %entry, ptr %e, i64 0, i32 1  %p = load ptr, ptr %at  ret ptr %p }
        define ptr @start() { %p = call ptr @value(ptr @first)  ret ptr %p }";
    let text = report(functions).text();
    assert!(text.contains("%entry = { i32, half* }") && text.contains("@first  { i32, [4 x i8], half* }*"), "{text}");
}
