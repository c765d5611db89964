//! What would make an invalid module is refused, and what is just inside a limit is valid.

use spv_infer::{ErrorKind, Source};
use spv_infer_tests::case::options;
use spv_infer_tests::validate::validate;

fn compile(ir: &str) -> Result<(), ErrorKind> {
    let source = Source::new("test.ll", format!("target triple = \"spir64\"\n{ir}"));
    let options = options("opencl", "").unwrap();
    let compiled = spv_infer::compile(&[source], &options).map_err(|error| error.kind())?;
    validate(&compiled, &options).unwrap();
    Ok(())
}

#[test]
fn structs_nest_as_deeply_as_spirv_allows() {
    let nested = |depth: usize| {
        let types: String = (1..depth).map(|level| format!("%s{} = type {{ %s{level} }}\n", level + 1)).collect();
        compile(&format!("%s1 = type {{ i32 }}\n{types}@deep = addrspace(1) global %s{depth} zeroinitializer"))
    };
    assert_eq!((nested(255), nested(256)), (Ok(()), Err(ErrorKind::Limit)));
}

#[test]
fn too_many_variables_are_refused() {
    let variables: String = (0..=65_535).map(|number| format!("@v{number} = addrspace(2) constant i8 0\n")).collect();
    assert_eq!(compile(&variables), Err(ErrorKind::Limit));
}

#[test]
fn an_operand_that_spirv_does_not_define_is_refused() {
    let linked = |linkage: u32| {
        compile(&format!("@g = addrspace(1) global i32 0, !spirv.Decorations !{{!{{i32 41, !\"g\", i32 {linkage}}}}}"))
    };
    assert_eq!((linked(0), linked(9)), (Ok(()), Err(ErrorKind::Unsupported)));

    let image = "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)";
    let without_its_level = format!(
        "declare <4 x float> @__spirv_ImageRead({image}, <2 x i32>, i32)
         define spir_kernel void @test({image} %image) {{
           call <4 x float> @__spirv_ImageRead({image} %image, <2 x i32> zeroinitializer, i32 2)
           ret void
         }}"
    );
    assert_eq!(compile(&without_its_level), Err(ErrorKind::Unsupported));
}
