//! What a program that uses the library can learn from an error without reading its text.

use spv_infer::{Error, ErrorKind, Options, Source, Target};

fn refusal(text: &str, target: Target, entries: &[&str]) -> Error {
    let mut options = Options::default();
    options.target = Some(target);
    options.entries = entries.iter().map(|name| name.to_string()).collect();
    spv_infer::compile(&[Source::new("dir:1/in.ll", text)], &options).expect_err("the input must be refused")
}

fn kernel(declarations: &str, body: &str) -> String {
    format!("{declarations}\ndefine spir_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}")
}

#[test]
fn each_cause_has_its_kind() {
    let parameters = vec!["i32"; 300].join(", ");
    let cases = [
        (ErrorKind::InvalidInput, Target::OPENCL, String::new()),
        (ErrorKind::InvalidInput, Target::OPENCL, "int main() {}".into()),
        (ErrorKind::InvalidInput, Target::OPENCL, kernel("", "%a = add i32 %a, 1")),
        (ErrorKind::InvalidOption, Target::VULKAN, "define void @f() { ret void }".into()),
        (ErrorKind::Unsupported, Target::OPENCL, kernel("", r#"call void asm "nop", ""()"#)),
        (ErrorKind::Undefined, Target::VULKAN, kernel("declare void @f()", "call void @f()")),
        (ErrorKind::Limit, Target::OPENCL, kernel("", "%a = load i100000, ptr addrspace(1) %p")),
        (ErrorKind::Limit, Target::OPENCL, format!("define spir_func void @f({parameters}) {{ ret void }}")),
    ];
    for (kind, target, text) in cases {
        let error = refusal(&text, target, &[]);
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert_eq!(refusal(&kernel("", ""), Target::OPENCL, &["absent"]).kind(), ErrorKind::InvalidOption);
    assert_eq!("metal".parse::<Target>().unwrap_err().kind(), ErrorKind::InvalidOption);
}

#[test]
fn a_syntax_error_has_its_line_in_the_source() {
    let error = refusal("\n\n  int main() {}", Target::OPENCL, &[]);
    assert_eq!((error.file(), error.line(), error.column()), (Some("dir:1/in.ll"), Some(3), Some(3)));
    assert_eq!((error.function(), error.instruction()), (None, None));
}

#[test]
fn a_refused_instruction_has_its_function_and_its_source_line() {
    let text = r#"
        declare void @absent()
        define spir_kernel void @_Z4workv() !dbg !3 {
          call void @absent(), !dbg !4
          ret void
        }
        !llvm.dbg.cu = !{!1}
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}
        !1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
        !2 = !DIFile(filename: "work.c", directory: "")
        !3 = distinct !DISubprogram(name: "work", file: !2, spFlags: DISPFlagDefinition, unit: !1)
        !4 = !DILocation(line: 7, column: 5, scope: !3)"#;
    let error = refusal(text, Target::VULKAN, &[]);
    assert_eq!((error.file(), error.line(), error.column()), (Some("work.c"), Some(7), Some(5)));
    assert_eq!((error.function(), error.instruction()), (Some("_Z4workv"), Some("call void @absent()")));

    let error = refusal(&text.replace(", !dbg !4", ""), Target::VULKAN, &[]);
    assert_eq!((error.file(), error.line(), error.column()), (Some("dir:1/in.ll"), None, None));
}

#[test]
#[cfg(feature = "wgsl")]
fn a_module_with_wide_types_has_no_wgsl() {
    for (feature, ty, multiply) in [("shaderFloat64", "double", "fmul"), ("shaderInt64", "i64", "mul")] {
        let body = format!(
            "%x = load {ty}, ptr addrspace(1) %p
             %square = {multiply} {ty} %x, %x
             store {ty} %square, ptr addrspace(1) %p"
        );
        let mut options = Options::default();
        options.target = Some(Target::WEBGPU);
        options.profile = Some(spv_infer::Profile::WEBGPU.with(feature).unwrap());
        let module = spv_infer::compile(&[Source::new("square.ll", kernel("", &body))], &options).unwrap();
        assert!(!module.is_for_browsers());
        let message = module.wgsl().unwrap_err().to_string();
        assert!(message.contains(&format!("leave out --with {feature}")), "{message}");
    }
}

#[test]
#[cfg(feature = "wgsl")]
fn a_vertex_shader_that_wgsl_cannot_say_is_named() {
    let set_position = "%at = alloca [4 x float]\ncall void @spv_set_position(ptr %at)";
    let set_size = format!("{set_position}\ncall void @spv_set_point_size(float 2.0)");
    for (body, fault) in [("", "`place` sets no position"), (&set_size, "`place` sets the size of a point")] {
        let text = format!(
            "target triple = \"x86_64-unknown-linux-gnu\"
             declare void @spv_set_position(ptr)
             declare void @spv_set_point_size(float)
             define void @spv_entry_vertex_place() {{\n{body}\nret void\n}}"
        );
        let mut options = Options::default();
        options.target = Some(Target::WEBGPU);
        let module = spv_infer::compile(&[Source::new("place.ll", text)], &options).unwrap();
        let message = module.wgsl().unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
}
