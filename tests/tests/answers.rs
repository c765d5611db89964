//! The answers that programs read: the graph of types, the header for C, and the metadata for LLVM.

use std::process::Command;
use std::time::Duration;

use spv_infer::answers::{Answers, Evidence, Function, Kind, Struct, TypeId};
use spv_infer::{Options, Report, Source};
use spv_infer_tests::tools::run;

fn tool(command: &str, input: &str) -> String {
    let mut words = command.split(' ');
    let mut command = Command::new(words.next().unwrap());
    String::from_utf8(run(command.args(words), input.as_bytes(), Duration::from_secs(60)).unwrap()).unwrap()
}

fn sources(flags: &str, source: &str) -> [Source; 1] {
    let command = format!("clang-22 -target x86_64-linux-gnu -S -emit-llvm -fno-discard-value-names {flags} - -o -");
    [Source::new("input.ll", tool(&command, source))]
}

fn report(flags: &str, source: &str) -> Report {
    spv_infer::infer(&sources(flags, source), &Options::default()).unwrap()
}

fn function<'a>(answers: &'a Answers, name: &str) -> &'a Function {
    answers.functions.iter().find(|function| function.name == name).unwrap()
}

fn fields(answers: &Answers, id: TypeId) -> &Struct {
    let Kind::Struct(fields) = &answers[id].kind else { panic!("{} is no struct", answers[id].text) };
    fields
}

const ACCOUNTS: &str = "
    struct Account { int number; float balance; struct Account *next; double spare; union { long whole; double real; } rate; };
    float total(struct Account *a) { return a->balance + a->next->number + a->rate.whole * a->rate.real; }
    void ignore(void *anything) {}";

fn unused_members(report: &Report) -> Vec<String> {
    let mut unused = Vec::new();
    for ty in &report.answers().types {
        let Kind::Struct(fields) = &ty.kind else { continue };
        for member in fields.members.iter().filter(|member| !member.used) {
            unused.push(format!("{} at byte {}", ty.text, member.offset));
        }
    }
    unused
}

#[test]
fn the_manuals_analysis_finds_a_member_that_is_never_used() {
    let manual = include_str!("../../docs/reports.md");
    let example = manual.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert!(include_str!("answers.rs").contains(example));
    for flags in ["-x c -O2", "-x c -O0", "-x c -O2 -g"] {
        let unused = unused_members(&report(flags, ACCOUNTS));
        assert_eq!(unused, ["%struct.Account at byte 16"], "{flags}");
    }
}

#[test]
fn the_graph_has_each_members_evidence_and_closes_its_cycles() {
    let answers = report("-x c -O2", ACCOUNTS).answers();
    let account = function(&answers, "total").pointers[0].pointee_id;
    let members = &fields(&answers, account).members;
    let found: Vec<_> = members.iter().take(4).map(|it| (it.offset, it.name.as_deref(), it.evidence)).collect();
    let accessed = Evidence::Accessed;
    assert_eq!(
        found,
        [
            (0, None, accessed),
            (4, Some("balance"), accessed),
            (8, Some("next"), accessed),
            (16, None, Evidence::Hinted)
        ]
    );
    assert!(matches!(answers[members[2].ty].kind, Kind::Pointer { pointee: Some(it), .. } if it == account));
    assert!(matches!(answers[function(&answers, "ignore").pointers[0].pointee_id].kind, Kind::Unknown));
    assert!(answers.types.iter().enumerate().all(|(position, ty)| ty.id == TypeId(position)));
    assert!(answers.caps.is_empty());
}

#[test]
fn a_struct_that_only_names_join_is_marked_as_guessed_and_open() {
    let source = "struct Pen { long id; float width; int colour; };
        float width(struct Pen *pen) { return pen->width; }
        float both(struct Pen *pen) { return pen->width * pen->colour; }";
    let answers = report("-x c -O2 -fno-strict-aliasing", source).answers();
    let [first, second] = ["width", "both"].map(|name| &function(&answers, name).pointers[0]);
    assert_eq!((first.pointee_id, first.class, first.guessed), (second.pointee_id, second.class, true));
    let pen = fields(&answers, first.pointee_id);
    assert_eq!((pen.members.len(), pen.guessed, pen.open), (2, true, true));

    let answers = report("-x c -O2 -fno-strict-aliasing -fdiscard-value-names", source).answers();
    let [first, second] = ["width", "both"].map(|name| &function(&answers, name).pointers[0]);
    assert!(first.class != second.class && !first.guessed);
}

#[test]
fn a_call_names_its_instance_or_its_targets() {
    let source = "
        struct Shape { virtual float area(); virtual float girth(); };
        struct Disc : Shape { float radius; float area() override; float girth() override; };
        float Disc::area() { return radius * radius; }
        float Disc::girth() { return radius; }
        extern \"C\" {
        __attribute__((noinline)) void *same(void *volatile p) { return p; }
        float run(int *n, double *x) { Disc disc; Shape *shape = &disc; return shape->girth() + *(int *)same(n) + *(double *)same(x); }
        }";
    let answers = report("-x c++ -O0", source).answers();
    let calls = &function(&answers, "run").calls;
    let targets = calls.iter().find_map(|call| call.targets.as_ref()).unwrap();
    assert!(targets.inferred.contains(&"_ZN4Disc5girthEv".into()), "{targets:?}");
    assert!(!targets.inferred.contains(&"_ZN4Disc4areaEv".into()), "{targets:?}");
    assert_eq!(targets.candidates, 2);
    let of_same = calls.iter().filter(|call| call.callee.as_deref() == Some("same"));
    let pointees: Vec<&str> =
        of_same.map(|call| &*answers.functions[call.instance.unwrap()].pointers[0].pointee).collect();
    assert_eq!(pointees, ["i32", "double"]);
}

#[test]
fn a_virtual_call_reaches_its_slot_in_each_vtable_even_after_a_downcast() {
    let source = "
        struct Shape { virtual float area(); virtual float girth(); };
        struct Disc : Shape { float radius; float area() override; float girth() override; };
        struct Dot : Shape { float girth() override; };
        float Shape::area() { return 0; }
        float Shape::girth() { return 1; }
        float Disc::area() { return 2; }
        float Disc::girth() { return 3; }
        float Dot::girth() { return 4; }
        float measure(Shape *shape, bool is_disc) { return shape->girth() + (is_disc ? ((Disc *)shape)->radius : 0); }";
    for flags in ["-x c++ -O0", "-x c++ -O2"] {
        let answers = report(flags, source).answers();
        let targets = function(&answers, "_Z7measureP5Shapeb").calls[0].targets.as_ref().unwrap();
        assert_eq!(targets.inferred, ["_ZN5Shape5girthEv", "_ZN4Disc5girthEv", "_ZN3Dot5girthEv"], "{flags}");
    }
}

#[test]
fn a_member_is_used_however_the_code_reaches_it() {
    let source = "
        struct tree { struct tree *left, *right; int key; };
        struct row { short cells[3]; double total; };
        struct outer { int spare; struct { short x, y; } inner; struct entry { short a; float b; } entries[2]; };
        struct tree *below(struct tree *t, int key) { return key < t->key ? t->left : t->right; }
        double cell(struct row *r, int i) { return r->cells[i] + r->total; }
        float deep(struct outer *o, int i) { return o->inner.x + o->inner.y + o->entries[i].a * o->entries[i].b; }";
    for flags in ["-x c -O0", "-x c -O0 -g", "-x c -O2 -g"] {
        assert_eq!(unused_members(&report(flags, source)), ["%struct.outer at byte 0"], "{flags}");
    }
}

#[test]
fn a_templates_method_is_named_without_the_arguments() {
    let source =
        "template <class T> struct List { T *last; void add(T *item) { last = item; } }; template struct List<int>;";
    let answers = report("-x c++ -O0", source).only_function("List::add").unwrap().answers();
    assert_eq!(answers.functions[0].name, "_ZN4ListIiE3addEPi");
}

#[test]
fn a_report_says_which_caps_it_reached() {
    let members: String = (0..200).map(|at| format!("p[{at}] = {at}; ")).collect();
    let report = report("-x c -O1 -fno-strict-aliasing", &format!("void fill(volatile short *p) {{ {members} }}"));
    let caps: Vec<_> = report.answers().caps.iter().map(|cap| (cap.name, cap.count)).collect();
    assert_eq!(caps, [("schemes", 1)]);
    assert!(report.text().contains("caps reached: schemes (1)"));
}

#[test]
fn the_header_compiles_and_has_the_sources_offsets() {
    let check = |header: String, assertions: &str| {
        let command = "clang-22 -target x86_64-linux-gnu -ffreestanding -fsyntax-only -Werror -Wno-pragma-once-outside-header -x c -";
        tool(command, &(header + assertions));
    };
    let assertions = "_Static_assert(offsetof(struct Account, next) == 8, \"\"); float use(struct Account *a) { return total(a->next) + a->balance; }";
    for flags in ["-x c -O2", "-x c -O0", "-x c -O2 -g"] {
        check(report(flags, ACCOUNTS).header(), assertions);
    }
    let tail_padding = "struct Base { virtual void f(); int tag; }; struct Derived : Base { int more; int sum(); };
        int Derived::sum() { return tag + more; }";
    check(report("-x c++ -O2", tail_padding).header(), "_Static_assert(offsetof(struct Derived, more) == 12, \"\");");
    let odd = r#"
        %"a */ b\0A??/" = type { i128, <3 x float>, [2 x [3 x ptr]], i24, half, {} }
        %int = type { %"a */ b\0A??/", ptr }
        define [2 x i32] @"main"(ptr byval(%int) %for, <2 x ptr> %NULL, { ptr, i64 } %"9", ...) { unreachable }
        define void @"x\22\5C"(i1 %size_t) { ret void }"#;
    check(spv_infer::infer(&[Source::new("odd.ll", odd)], &Options::default()).unwrap().header(), "");
}

#[test]
fn opt_accepts_the_annotated_input_and_it_can_be_annotated_again() {
    let input =
        "define float @f(ptr %0) {\n %2 = getelementptr i8, ptr %0, i64 4\n %3 = load float, ptr %2\n ret float %3 }";
    let annotate = |text: String| spv_infer::annotate(&[Source::new("input.ll", text)], &Options::default()).unwrap();
    let annotated = annotate(input.into());
    let text = tool("opt-22 -S -passes=verify", &annotated);
    let node = |reference: &str| text.lines().find_map(|line| line.strip_prefix(&format!("{reference} = "))).unwrap();
    let attached = text.lines().find_map(|line| line.split_once("i64 4, !spv.infer.pointee ")).unwrap().1;
    let id = node(attached).trim_start_matches("!{").trim_end_matches('}');
    assert!(text.contains(&format!("!{{{id}, !\"float\", !\"float\", i64 4, i64 32}}")), "{text}");
    assert!(text.contains("!spv.infer.signature") && text.contains("!\"accessed\", i64 0}"));
    assert_eq!(annotate(annotated.clone()), annotated);
}

#[test]
fn why_takes_a_members_name_and_a_functions_source_name() {
    let source = "namespace bank { struct Ledger { int count; double total; void add(double); }; }
        void bank::Ledger::add(double sum) { total += sum; count++; }";
    let report = report("-x c++ -O2", source);
    let member = report.why("%struct.bank::Ledger", "total").unwrap();
    assert!(member.contains("has double total at byte 8\n  it is accessed\n  uses that agree:\n"), "{member}");
    assert_eq!(report.why("%\"struct.bank::Ledger\"", "9").unwrap(), member);
    assert!(report.why("%struct.bank::Ledger", "4").unwrap_err().to_string().contains("no known member"));
    assert!(report.why("%Ledger", "0").unwrap_err().to_string().contains("no struct is called %Ledger"));
    for name in ["bank::Ledger::add", "Ledger::add", "add", "bank::Ledger::add(double)"] {
        assert!(report.why(name, "this").unwrap().contains("points to %\"struct.bank::Ledger\""));
    }
}
