//! What import makes of types, spaces and constants, beside what LLVM says of them.

use cranelift_entity::EntityRef;
use fastrand::Rng;
use spv_infer_ir::*;

use crate::import_text;
use crate::llvm::LlvmContext;

fn random_type(rng: &mut Rng, depth: u32) -> String {
    let scalars = "i1 i7 i8 i16 i24 i32 i48 i64 i65 i128 i200 half float double ptr";
    let scalar = rng.choice(scalars.split(' ').collect::<Vec<_>>()).unwrap();
    match rng.u32(0..if depth == 0 { 2 } else { 4 }) {
        0 => scalar.into(),
        1 => format!("<{} x {scalar}>", rng.choice([1, 2, 3, 4, 5, 8, 16]).unwrap()),
        2 => format!("[{} x {}]", rng.u32(0..4), random_type(rng, depth - 1)),
        _ => {
            format!("{{ {} }}", (0..rng.u32(0..4)).map(|_| random_type(rng, depth - 1)).collect::<Vec<_>>().join(", "))
        }
    }
}

#[test]
fn types_are_laid_out_as_llvm_lays_them_out() {
    let layouts = [
        "e",
        "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1",
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128",
        "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        "e-p0:64:32-i1:32-i8:8:32-f16:32-v96:32",
    ];
    let mut rng = Rng::with_seed(3);
    for layout in layouts {
        let mut text = format!("target datalayout = \"{layout}\"\n");
        for index in 0..300 {
            text += &format!("@g{index} = global {} undef\n", random_type(&mut rng, 2));
        }
        let context = LlvmContext::new();
        let source = context.parse("test.ll", text.as_bytes()).unwrap();
        let mut module = import_text(&text);
        assert_eq!(module.globals.len(), 300);
        for (id, theirs) in module.globals.keys().zip(source.unit().globals()) {
            let ty = module.globals[id].ty;
            let expected = source.unit().layout(theirs.value_type());
            assert_eq!(module.types.layout(ty), expected, "{} in {layout}", theirs.printed());
            // An imported struct has LLVM's offsets, so one that we lay out ourselves must be the same type.
            if module.types.as_struct(ty).is_some() {
                let members: Vec<TypeId> = module.types.members(ty).map(|member| member.ty).collect();
                assert_eq!(module.types.tuple(&members), ty, "{} in {layout}", theirs.printed());
            }
        }
    }
}

#[test]
fn a_constant_address_is_a_base_and_an_offset_or_nothing() {
    let address = |ty: &str, expression: &str| {
        let text = format!("@a = global [9 x i32] undef\n@b = global i32 0\n@c = global {ty} {expression}");
        let module =
            import_text(&text.replace("A", "ptrtoint (ptr @a to i64)").replace("B", "ptrtoint (ptr @b to i64)"));
        module.constant_address(module.globals[GlobalId::new(2)].initializer.unwrap())
    };
    let a = Base::Global(GlobalId::new(0));
    assert_eq!(address("ptr", "getelementptr (i32, ptr @a, i32 -2)"), Some((a, -8)));
    assert_eq!(address("ptr", "inttoptr (i64 sub (i64 A, i64 3) to ptr)"), Some((a, -3)));
    assert_eq!(address("i64", "add (i64 A, i64 5)"), Some((a, 5)));
    assert_eq!(address("i64", "add (i64 5, i64 A)"), Some((a, 5)));
    assert_eq!(
        address("i32", "trunc (i64 sub (i64 A, i64 add (i64 A, i64 1)) to i32)"),
        Some((Base::Zero, 0xffff_ffff))
    );
    assert_eq!(address("i64", "sub (i64 A, i64 B)"), None);
    assert_eq!(address("i64", "sub (i64 5, i64 A)"), None);
    assert_eq!(address("i32", "ptrtoint (ptr @a to i32)"), None);
}

fn space_numbers(triple: &str, params: &str) -> [u32; 5] {
    let module = import_text(&format!("target triple = \"{triple}\"\ndefine void @f({params}) {{ ret void }}"));
    let spaces = [Space::FUNCTION, Space::GLOBAL, Space::CONSTANT, Space::WORKGROUP, Space::GENERIC];
    spaces.map(|space| module.input_spaces.number_of(space))
}

#[test]
fn each_target_gets_its_own_numbers_back() {
    assert_eq!(space_numbers("spir64", "ptr"), [0, 1, 2, 3, 4]);
    assert_eq!(space_numbers("nvptx64-nvidia-cuda", "ptr"), [5, 1, 4, 3, 0]);
    assert_eq!(space_numbers("x86_64-linux-gnu", "ptr"), [0; 5]);
}

#[test]
fn a_number_that_the_input_wrote_is_kept() {
    assert_eq!(space_numbers("x86_64-linux-gnu", "ptr, ptr addrspace(3)"), [0, 0, 0, 3, 0]);
    assert_eq!(space_numbers("spir64", "ptr addrspace(5)"), [0, 5, 2, 3, 4]);
    assert_eq!(space_numbers("spir64", "ptr addrspace(5), ptr addrspace(1)"), [0, 1, 2, 3, 4]);
}
