use spv_infer_ir::*;

use crate::import_text;

fn hints_of(module: &Module) -> &[Hint] {
    &module.bodies().next().expect("the module defines a function").1.hints
}

fn show(module: &Module, ty: Option<SourceTypeId>) -> String {
    match ty.map(|ty| &module.source_types[ty]) {
        None => "?".into(),
        Some(&SourceType::Plain(ty)) => module.types.show(ty),
        Some(&SourceType::Pointer(pointee)) => show(module, pointee) + "*",
        Some(&SourceType::Array { element, count, .. }) => format!("{}[{count}]", show(module, Some(element))),
        Some(SourceType::Struct(fields)) => fields.name.to_string(),
    }
}

fn members_of(module: &Module, name: &str) -> Vec<String> {
    let mut structs = module.source_types.values().filter_map(SourceType::as_struct);
    let fields = structs.find(|fields| *fields.name == *name).expect("the struct was read");
    fields.members.iter().map(|member| format!("{}: {}", member.offset, show(module, member.ty))).collect()
}

/// Each hint must read as `%p is Name+8`.
fn check(text: &str, source: HintSource, expected: &[&str]) -> Module {
    let module = import_text(text);
    let (_, body) = module.bodies().next().expect("the module defines a function");
    let mut found = Vec::new();
    for hint in &body.hints {
        assert_eq!(hint.source, source);
        let pointer = module.names.spelling(body[hint.pointer].origin.name).expect("the pointer has a name");
        found.push(format!("%{pointer} is {}+{}", show(&module, Some(hint.pointee)), hint.offset));
    }
    assert_eq!(found, expected);
    module
}

const SCALARS: &str = r#"
    !90 = !{!"Simple C/C++ TBAA"}
    !91 = !{!"omnipotent char", !90, i64 0}
    !92 = !{!"int", !91, i64 0}
    !93 = !{!"any pointer", !91, i64 0}
"#;

#[test]
fn a_tag_names_each_struct_on_its_path_and_the_pointee() {
    let text = r#"
        define void @f(ptr %p, ptr %q, ptr %list) {
          %next = load ptr, ptr %p, !tbaa !0
          store ptr %list, ptr %q, !tbaa !4
          ret void
        }
        !0 = !{!1, !3, i64 16}
        !1 = !{!"Outer", !92, i64 0, !2, i64 8, !92, i64 24}
        !2 = !{!"_ZTSN2ns5InnerE", !92, i64 0, !3, i64 8}
        !3 = !{!"p1 _ZTS5Outer", !93, i64 0}
        !4 = !{!5, !5, i64 0}
        !5 = !{!"p2 _ZTS4Node", !93, i64 0}
    "#;
    let expected = ["%p is Outer+16", "%p is ns::Inner+8", "%next is Outer+0", "%list is Node*+0"];
    let module = check(&format!("{text}{SCALARS}"), HintSource::Tbaa, &expected);
    let hints = hints_of(&module);
    assert_eq!(hints[0].pointee, hints[2].pointee, "the plain and the mangled spelling are one name");
    assert_eq!(hints[0].cause, hints[2].pointer, "the load is the cause");
    assert_eq!(members_of(&module, "Outer"), ["0: i32", "8: ns::Inner", "24: i32"]);
    assert_eq!(members_of(&module, "ns::Inner"), ["0: i32", "8: Outer*"]);
}

#[test]
fn an_access_tells_a_char_from_an_array() {
    let text = r#"
        define void @f(ptr %p) {
          store i8 0, ptr %p, !tbaa !0
          ret void
        }
        !0 = !{!1, !91, i64 20}
        !1 = !{!"Item", !92, i64 0, !91, i64 4, !91, i64 20}
    "#;
    let module = check(&format!("{text}{SCALARS}"), HintSource::Tbaa, &["%p is Item+20"]);
    assert_eq!(members_of(&module, "Item"), ["0: i32", "4: ?", "20: i8"]);
}

#[test]
fn a_mangled_name_gives_this_and_the_classes_of_parameters() {
    let pointees = |declaration: &str| {
        let module = import_text(&format!("define {declaration} {{ unreachable }}"));
        let params = &module.functions.values().next().expect("there is a function").params;
        params.iter().map(|param| show(&module, param.source_pointee)).collect::<Vec<_>>().join(", ")
    };
    let this = "ptr dereferenceable(16)";
    assert_eq!(
        pointees(&format!("void @_ZN4bank6Ledger3addEPKNS_7AccountEiPPf({this}, ptr, i32, ptr)")),
        "bank::Ledger, bank::Account, ?, float*"
    );
    assert_eq!(pointees(&format!("i1 @_ZNK3BoxIiEltERKS0_({this}, {this})")), "Box<int>, Box<int>");
    assert_eq!(
        pointees(&format!("void @_ZN4bank5auditERNS_6LedgerE({this})")),
        "bank::Ledger",
        "a namespace is no class"
    );
    assert_eq!(pointees("void @_Z4sortPvPFiS_EPc(ptr, ptr, ptr)"), "?, ?, ?");
    assert_eq!(
        pointees(&format!("void @_ZN6Ledger3putE4PairP7Account({this}, i64, i64, ptr)")),
        "Ledger, ?, ?, ?",
        "the pair is split"
    );
}

#[test]
fn scalars_and_constants_name_no_struct() {
    let text = r#"
        @g = addrspace(1) global i32 0
        define void @f(ptr %p) {
          %a = load i32, ptr %p, !tbaa !0
          %b = load ptr, ptr %p, !tbaa !1
          %c = load i64, ptr %p, !tbaa !3
          %d = load i32, ptr addrspace(1) @g, !tbaa !5
          ret void
        }
        !0 = !{!92, !92, i64 0}
        !1 = !{!2, !2, i64 0}
        !2 = !{!"p1 int", !93, i64 0}
        !3 = !{!4, !4, i64 0}
        !4 = !{!"p1 _ZTS4Node", !93, i64 0}
        !5 = !{!6, !92, i64 0}
        !6 = !{!"One", !92, i64 0}
    "#;
    check(&format!("{text}{SCALARS}"), HintSource::Tbaa, &["%b is i32+0"]);
}

#[test]
fn anonymous_structs_stay_apart() {
    let text = r#"
        define void @f(ptr %p, ptr %q, ptr %r) {
          store i32 0, ptr %p, !tbaa !0
          store i32 0, ptr %q, !tbaa !1
          store i32 0, ptr %r, !tbaa !2
          ret void
        }
        !0 = !{!3, !92, i64 0}
        !1 = !{!3, !92, i64 4}
        !2 = !{!4, !92, i64 0}
        !3 = !{!"", !92, i64 0, !92, i64 4}
        !4 = !{!"", !92, i64 0}
    "#;
    let module = check(&format!("{text}{SCALARS}"), HintSource::Tbaa, &["%p is +0", "%q is +4", "%r is +0"]);
    let hints = hints_of(&module);
    assert_eq!(hints[0].pointee, hints[1].pointee);
    assert_ne!(hints[0].pointee, hints[2].pointee);
}

#[test]
fn tags_of_other_shapes_are_ignored() {
    let text = r#"
        define void @f(ptr %p) {
          %new_format = load i32, ptr %p, !tbaa !0
          %no_depth = load ptr, ptr %p, !tbaa !4
          ret void
        }
        !0 = !{!1, !2, i64 0, i64 4}
        !1 = !{!3, i64 4, !"One", !2, i64 0, i64 4}
        !2 = !{!3, i64 4, !"int"}
        !3 = !{!90, i64 1, !"omnipotent char"}
        !4 = !{!5, !5, i64 0}
        !5 = !{!"p0 _ZTS4Node", !93, i64 0}
    "#;
    check(&format!("{text}{SCALARS}"), HintSource::Tbaa, &[]);
}

/// A module whose function takes `%p` and `%q`, with `records`. Variable `!2N` has the type `!1N`.
fn with_debug_info(records: &str, types: &[&str]) -> String {
    let mut text = format!(
        r#"
        define void @f(ptr %p, ptr %q) !dbg !3 {{
          {records}
          ret void
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "f.c", directory: "")
        !2 = !{{i32 2, !"Debug Info Version", i32 3}}
        !3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, type: !DISubroutineType(types: !{{}}))
        !4 = !DILocation(line: 1, scope: !3)
        "#
    );
    for (index, ty) in types.iter().enumerate() {
        text += &format!("!1{index} = {ty}\n!2{index} = !DILocalVariable(scope: !3, type: !1{index})\n");
    }
    text
}

#[test]
fn variables_name_the_structs_that_they_lead_to() {
    let types = [
        "!DICompositeType(tag: DW_TAG_structure_type, size: 32)",
        r#"!DIDerivedType(tag: DW_TAG_typedef, name: "Near", baseType: !10)"#,
        r#"!DIDerivedType(tag: DW_TAG_typedef, name: "Far", baseType: !11)"#,
        "!DIDerivedType(tag: DW_TAG_const_type, baseType: !12)",
        "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)",
        r#"!DICompositeType(tag: DW_TAG_class_type, name: "List", identifier: "_ZTSN2ns4ListE")"#,
        "!DIDerivedType(tag: DW_TAG_reference_type, baseType: !15, size: 64)",
    ];
    let records = "
        #dbg_value(ptr %p, !24, !DIExpression(), !4)
        #dbg_value(ptr %p, !24, !DIExpression(), !4)
        #dbg_declare(ptr %q, !26, !DIExpression(), !4)
        %r = alloca i32
        #dbg_declare(ptr %r, !25, !DIExpression(), !4)";
    let expected = ["%p is Near+0", "%q is ns::List*+0", "%r is ns::List+0"];
    // A host's alloca is cast to the generic space, and the cast has no name, so this case uses SPIR's numbering.
    let text = format!("target triple = \"spir64\"\n{}", with_debug_info(records, &types));
    check(&text, HintSource::DebugInfo, &expected);
}

#[test]
fn computed_missing_and_cyclic_variables_are_ignored() {
    let types = [
        r#"!DICompositeType(tag: DW_TAG_structure_type, name: "Node", size: 64)"#,
        "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !10, size: 64)",
        "distinct !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)",
        "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)",
    ];
    let records = "
        #dbg_value(ptr %p, !21, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value), !4)
        #dbg_value(ptr %p, !20, !DIExpression(), !4)
        #dbg_value(ptr %p, !22, !DIExpression(), !4)
        #dbg_value(ptr %p, !23, !DIExpression(), !4)
        #dbg_value(ptr null, !21, !DIExpression(), !4)
        #dbg_value(!{}, !21, !DIExpression(), !4)
        #dbg_value(!DIArgList(), !21, !DIExpression(), !4)
        #dbg_value(ptr %q, !21, !DIExpression(), !4)";
    let module = import_text(&with_debug_info(records, &types));
    let structs = hints_of(&module).iter().filter(|hint| module.source_types[hint.pointee].as_struct().is_some());
    assert_eq!(
        structs
            .map(|hint| module.names.spelling(module.bodies().next().unwrap().1[hint.pointer].origin.name))
            .collect::<Vec<_>>(),
        [Some("q".into())]
    );
}
