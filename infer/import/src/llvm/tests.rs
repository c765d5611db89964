//! A handle that is misused panics, where the C API would read memory as the wrong class.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

const TEXT: &str = "
    @wide = global i72 u0xAB0000000000000001
    @pair = global { i32, i32 } { i32 1, i32 2 }
    define i32 @f(ptr %p) {
      %v = load i32, ptr %p
      ret i32 %v
    }";

fn panics<T>(misuse: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(misuse)).is_err()
}

#[test]
fn accessors_check_the_class_and_the_index() {
    let context = LlvmContext::new();
    let module = context.parse("test.ll", TEXT.as_bytes()).unwrap();
    let function = module.unit().function("f").unwrap();
    let pair = module.unit().globals().nth(1).unwrap().initializer().unwrap();
    let load = function.code().next().unwrap();
    assert_eq!((load.align(), load.operand(0).name(), pair.element(1).as_u64()), (4, &b"p"[..], Some(2)));
    assert!(panics(|| load.operand(1)));
    assert!(panics(|| load.int_predicate()));
    assert!(panics(|| load.successor_count()));
    assert!(panics(|| load.sync_scope()));
    assert!(panics(|| load.ty().element()));
    assert!(panics(|| function.initializer()));
    assert!(panics(|| pair.blocks()));
    assert!(panics(|| pair.element(2)));
    assert!(panics(|| pair.ty().member(2)));
}

#[test]
fn a_wide_constant_is_read_in_words() {
    let context = LlvmContext::new();
    let module = context.parse("test.ll", TEXT.as_bytes()).unwrap();
    let wide = module.unit().globals().next().unwrap().initializer().unwrap();
    assert_eq!(module.unit().words(wide).unwrap()[..], [1, 0xab]);
}

#[test]
fn a_failed_link_gives_its_reason_and_leaves_the_context_usable() {
    let context = LlvmContext::new();
    let parse = || context.parse("test.ll", TEXT.as_bytes()).unwrap();
    for _ in 0..2 {
        assert!(parse().link(parse()).unwrap_err().contains("multiply defined"));
    }
    assert!(context.parse_lazily(b"not bitcode").is_err());
}
