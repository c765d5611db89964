//! Small modules that name huge things either compile or are refused by a stated limit.

use spv_infer::{Options, Source, Target};
use spv_infer_tests::validate::validate;

fn kernel(definitions: &str, body: &str) -> String {
    let text = format!(
        "target triple = \"spir64\"\n{definitions}\ndefine spir_kernel void @test(G %out, G %in, i64 %n) {{\n{body}\nret void\n}}"
    );
    text.replace("G ", "ptr addrspace(1) ")
}

fn copy_of(ty: &str) -> String {
    format!("%v = load {ty}, G %in\nstore {ty} %v, G %out")
}

fn check(text: &str, target: Target, refusal: Option<&str>) {
    let mut options = Options::default();
    options.target = Some(target);
    match (spv_infer::compile(&[Source::new("limits.ll", text)], &options), refusal) {
        (Ok(compiled), None) => validate(&compiled, &options).unwrap(),
        (Ok(_), Some(wanted)) => panic!("{target} compiled what should be refused with `{wanted}`"),
        (Err(error), _) => assert!(refusal.is_some_and(|wanted| error.to_string().contains(wanted)), "{error}"),
    }
}

fn check_both(text: &str, refusal: Option<&str>) {
    [Target::OPENCL, Target::VULKAN].into_iter().for_each(|target| check(text, target, refusal));
}

#[test]
fn a_huge_array_is_never_spelled_out() {
    check_both(&kernel("", &copy_of("[500000000 x i32]")), None);
    check_both(&kernel("", &copy_of("[100000000 x ptr addrspace(1)]")), None);
    check_both(&kernel("", &copy_of("[100000000 x i1]")), Some("past the limit of 65536 bytes"));
    check_both(&kernel("", &copy_of("[5000000000 x i8]")), Some("past the limit"));
}

#[test]
fn the_search_for_regions_is_linear_in_a_table_of_addresses() {
    // Passing each address on by itself would take 50 million steps, which is past their limit.
    let count = 10_000;
    let words: String = (0..count).map(|n| format!("@word{n} = private constant i32 {n}\n")).collect();
    let addresses: Vec<String> = (0..count).map(|n| format!("ptr @word{n}")).collect();
    let table = format!("{words}@table = private constant [{count} x ptr] [{}]", addresses.join(", "));
    let body = "%slot = getelementptr ptr, ptr @table, i64 %n\n%word = load ptr, ptr %slot\n%v = load i32, ptr %word";
    check_both(&kernel(&table, &format!("{body}\nstore i32 %v, G %out")), None);
}

#[test]
fn a_table_may_have_more_strings_than_a_module_has_variables() {
    let count = 70_000;
    let words = lines(count, |n| format!("@word{n} = private constant [5 x i8] c\"{n:05}\""));
    let addresses: Vec<String> = (0..count).map(|n| format!("ptr @word{n}")).collect();
    let table = format!("{words}@table = private constant [{count} x ptr] [{}]", addresses.join(", "));
    let body = "%slot = getelementptr ptr, ptr @table, i64 %n\n%word = load ptr, ptr %slot\n%v = load i8, ptr %word";
    let text = kernel(&table, &format!("{body}\nstore i8 %v, ptr %out")).replace("spir64", "x86_64-linux-gnu");
    check(&text.replace(" addrspace(1)", ""), Target::VULKAN, None);
}

#[test]
fn a_huge_variable_is_not_promoted() {
    for ty in ["[20000000 x i32]", "[4000000000 x {}]"] {
        let body = format!("%a = alloca {ty}\n%v = load {ty}, G %in\nstore {ty} %v, ptr %a\n%w = load {ty}, ptr %a");
        let text = kernel("", &format!("{body}\nstore {ty} %w, G %out"));
        check_both(&text.replace("spir64", "nvptx64").replace("spir_kernel", "ptx_kernel"), None);
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "[1 x ".repeat(depth) + "i32" + &"]".repeat(depth);
    check_both(&kernel("", &copy_of(&nested(200))), None);
    check_both(&kernel("", &copy_of(&nested(20_000))), Some("the nesting of a type is past the limit of 512"));
}

#[test]
fn a_type_that_doubles_at_each_level_is_refused() {
    let levels: String = (1..27).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level - 1)).collect();
    check_both(&kernel(&format!("%t0 = type {{ i32 }}\n{levels}"), &copy_of("%t26")), Some("number of members"));
}

#[test]
fn widths_are_limited() {
    check_both(&kernel("", &copy_of("i8192")), None);
    check_both(&kernel("", &copy_of("i8193")), Some("past the limit of 8192"));
    check_both(&kernel("", &copy_of("<4097 x i8>")), Some("past the limit of 4096"));
}

#[test]
fn a_table_may_be_longer_than_an_instruction() {
    let read = |ty| {
        format!(
            "%p = getelementptr {ty}, ptr addrspace(2) @t, i64 %n\n%v = load {ty}, ptr addrspace(2) %p\nstore {ty} %v, G %out"
        )
    };
    let long = format!("@t = internal addrspace(2) constant [70000 x i8] c\"{}\"", "ab".repeat(35_000));
    check_both(&kernel(&long, &read("i8")), None);
    let sparse =
        "@t = internal addrspace(2) constant { i8, [500000000 x i32] } { i8 1, [500000000 x i32] zeroinitializer }";
    check(&kernel(sparse, &read("i16")), Target::VULKAN, None);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn choices_between_objects_are_limited() {
    // Private variables would be pooled.
    let variables = lines(1001, |at| format!("@a{at} = internal addrspace(3) global i32 undef"));
    let choice = |at| format!("%s{} = select i1 %c, L %s{at}, L @a{at}", at + 1);
    let stores = lines(1100, |at| format!("store i32 {at}, L %s1000"));
    let start = "%c = icmp eq i64 %n, 0\n%s0 = getelementptr i32, L @a1000, i64 %n";
    let text =
        kernel(&variables, &format!("{start}\n{}{stores}", lines(1000, choice))).replace("L ", "ptr addrspace(3) ");
    check(&text, Target::OPENCL, None);
    check(&text, Target::VULKAN, Some("choices between objects is past the limit of 1048576"));
}

#[test]
fn choices_between_functions_are_limited() {
    let table = (0..1000).map(|at| format!("ptr @f{at}")).collect::<Vec<_>>().join(", ");
    let functions = lines(1000, |at| format!("define internal void @f{at}() {{ ret void }}"));
    let definitions = format!("@t = internal addrspace(2) constant [1000 x ptr] [{table}]\n{functions}");
    let load = "%p = getelementptr ptr, ptr addrspace(2) @t, i64 %n\n%f = load ptr, ptr addrspace(2) %p\n";
    check_both(&kernel(&definitions, &(load.to_owned() + &"call void %f()\n".repeat(1100))), None);
    // Calls share a switch only if they have one signature.
    let calls = lines(1100, |at| format!("call void %f(i{} 0)", at + 1));
    let text = kernel(&definitions, &(load.to_owned() + &calls));
    check_both(&text, Some("choices between functions is past the limit of 1048576"));
}

#[test]
fn the_search_for_regions_is_linear_in_exposed_objects() {
    let expose = |at| format!("%a{at} = alloca i32\n%x{at} = ptrtoint ptr %a{at} to i64\nstore i64 %x{at}, G %out");
    // Import would fold an `inttoptr` of the very integer that `ptrtoint` gave.
    let store =
        |at| format!("%y{at} = add i64 %x{at}, %n\n%p{at} = inttoptr i64 %y{at} to ptr\nstore i32 1, ptr %p{at}");
    let text = kernel("", &(lines(6000, expose) + &lines(6000, store)));
    check_both(&text, None);
}

#[test]
fn the_search_for_regions_is_limited() {
    let leaves = lines(6000, |at| format!("%p{} = alloca i32", 6000 + at));
    let choice = |at: usize| format!("%p{at} = select i1 %c, ptr %p{}, ptr %p{}", 2 * at, 2 * at + 1);
    let tree = format!("{leaves}%c = icmp eq i64 %n, 0\n{}", lines(5999, |at| choice(5999 - at)));
    let stores = "store i32 1, ptr %p1\n".repeat(6000);
    let text = kernel("", &format!("{tree}{stores}%loaded = load G , G %in\nstore i32 1, G %loaded"));
    check(&text, Target::VULKAN, Some("may point into is past the limit of 33554432"));
}

#[test]
fn copies_for_entry_points_are_limited() {
    let stores = "store i32 1, G %p\n".repeat(5000);
    let helper = format!("define internal void @f(G %p) {{\n{stores}ret void\n}}\n");
    let kernels = lines(1000, |at| format!("define spir_kernel void @k{at}(G %p) {{ call void @f(G %p)\nret void }}"));
    let text = kernel(&(helper + &kernels), "");
    check(&text, Target::OPENCL, None);
    check(&text, Target::VULKAN, Some("copies of helpers is past the limit of 4194304"));
}

#[test]
fn past_the_growth_limit_a_kernel_still_names_only_its_own_buffers() {
    let inner = format!("define internal void @inner(G %p) {{\n{}ret void\n}}\n", "store i32 1, G %p\n".repeat(3000));
    let outer = "define internal void @outer(G %p) { call void @inner(G %p)\nret void }\n";
    let kernels =
        lines(90, |at| format!("define spir_kernel void @k{at}(G %p{at}) {{ call void @outer(G %p{at})\nret void }}"));
    let mut options = Options::default();
    options.target = Some(Target::VULKAN);
    let compiled = spv_infer::compile(&[Source::new("limits.ll", kernel(&(inner + outer + &kernels), ""))], &options);
    let reflection: serde_json::Value = serde_json::from_str(&compiled.unwrap().reflection_json()).unwrap();
    for at in 0..90 {
        assert_eq!(reflection["entry_points"][at]["bindings"][0]["name"], format!("p{at}"));
    }
}

#[test]
fn deep_branches_are_flattened_and_deep_loops_are_refused() {
    let arm = |at: usize| {
        format!(
            "b{at}:\n%c{at} = icmp eq i64 %n, {at}\nbr i1 %c{at}, label %t{at}, label %b{}\nt{at}:\nstore i32 {at}, G %out\nbr label %b1100\n",
            at + 1
        )
    };
    check_both(&kernel("", &format!("br label %b0\n{}b1100:", (0..1100).map(arm).collect::<String>())), None);
    let level =
        |at: usize| format!("b{at}:\nbr label %b{}\ne{}:\nbr i1 %c, label %b{at}, label %e{at}\n", at + 1, at + 1);
    let loops: String = (0..300).map(level).collect();
    let body = format!("%c = icmp eq i64 %n, 0\nbr label %b0\n{loops}b300:\nbr label %e300\ne0:");
    check(&kernel("", &body), Target::VULKAN, Some("the nesting of loops is past the limit of 256"));
}

#[test]
fn a_struct_that_the_solver_builds_stays_within_the_limit_on_members() {
    let store = |at: usize| {
        let ty = ["i16", "float", "i32"][at % 3];
        format!("%m{at} = getelementptr i8, G %out, i64 {}\nstore {ty} zeroinitializer, G %m{at}", 8 * at)
    };
    let text = kernel("", &lines(17_000, store));
    check(&text, Target::OPENCL, None);
    check(&text, Target::VULKAN, None);
}
